"""Sounds and pictures that every game may use."""

from .draw import Picture, soften, star
from .output import Folder
from .synth import burst, jingle, mix, sweep


def icon() -> Picture:
    """A play button between the brackets of a TOML table."""
    picture = Picture(128, 128)
    picture.box(4, 4, 120, 120, ("#5b48e0", "#241a6a"), 28)
    for outer, inner in ((23, 36), (105, 92)):
        picture.line([(inner, 33), (outer, 33), (outer, 95), (inner, 95)], "#ffffff", 10)
    picture.shape(soften([(47, 36), (93, 64), (47, 92)], 0.12), ("#ffe873", "#ff9f2e"))
    return picture


def make(out: Folder) -> None:
    particle, spark = Picture(32, 32), Picture(32, 32)
    for _ in range(2):
        particle.glow(16, 16, 15.5, "#ffffff")
    spark.glow(16, 16, 11, "#ffffff", 0.7)
    spark.shape(star(16, 16, 15, 3.2, 4), "#ffffff")
    for name, picture in (("particle", particle), ("spark", spark), ("icon", icon())):
        out.picture(name, picture)
    out.sound("click", mix(sweep("sine", 1100, 600, 0.05, 60), 0.3 * burst(0.02, 2000, 6000, 150)), 0.4)
    out.sound("move", sweep("triangle", 660, 700, 0.06, 45), 0.3)
    out.sound("confirm", jingle("bell", "G5 D6", 0.06, 0.16), 0.4)
    out.sound("back", jingle("triangle", "D5 G4", 0.06, 0.12), 0.4)
