"""Asteroids: faceted rocks and a white dart against a teal and indigo nebula."""

import math
from random import Random

import numpy as np

from . import songs
from .draw import Picture, arc, faded, mirrored, polar, soften
from .motifs import explosion, nebula, planet, starfield
from .output import Folder
from .synth import after, boom, hiss, jingle, mix, sweep

INK, TEAL, AMBER = "#070c16", "#5ff2e0", "#ffa53d"
ROCKS = (("#dcc0a0", "#43322f"), ("#b8cddc", "#2a374c"), ("#e89a68", "#48242a"))  # lit and shaded


def ship(flame: float) -> Picture:
    picture = Picture(64, 64)
    if flame:
        for colour, size in (("#ff5a2e", 1), (AMBER, 0.8), ("#fff6d8", 0.5)):
            tip = (22 - flame * size, 32)
            picture.shape(
                soften([(25, 32 - 5 * size), (17, 32 - 6 * size), tip, tip, (17, 32 + 6 * size), (25, 32 + 5 * size)]),
                colour,
            )
        picture.halo("#ff7a2e", 1.6)
    picture.box(19, 28, 8, 8, "#66748f", 1.5, INK)
    picture.shape(mirrored([(42, 28), (23, 16.5), (16, 16), (23, 28)], 32), ("#ffc266", "#f0702a"), INK, 1)
    picture.shape(mirrored([(52, 32), (41, 26.5), (24, 24.5), (22, 29)], 32), "#ffffff", INK, 1)
    picture.shape([(52, 32), (41, 37.5), (24, 39.5), (22, 35), (22, 32)], "#b9c7de")
    picture.shape(soften(mirrored([(46, 31.5), (37, 28), (31, 29.5)], 32)), ("#c8fff8", "#109aa8"), INK, 0.7)
    return picture.trim()


def rock(seed: int, lit: str, shaded: str) -> Picture:
    picture, rng = Picture(112, 112), Random(seed)
    angles = [index * 30 + rng.uniform(-8, 8) for index in range(12)]
    rim = [polar(56, 56, rng.uniform(44, 54), angle) for angle in angles]
    crown = [polar(54, 53, rng.uniform(24, 35), angle + 10) for angle in angles[::2]]
    picture.shape(rim, lit, faded(lit, 0.85), 1)
    picture.shape(crown, faded(shaded, 0.33))
    for index in range(6):
        near, far = crown[index], crown[(index + 1) % 6]
        first, middle, last = (rim[(2 * index + step) % 12] for step in range(3))
        for facet in ([near, first, middle], [near, middle, far], [far, middle, last]):
            away = math.cos(math.radians(angles[2 * index] - 25))
            picture.shape(facet, faded(shaded, 0.45 + 0.33 * away + rng.uniform(-0.12, 0.12)))
    for angle, reach, radius in (
        (0, 20, 11),
        (52, 33, 4),
        (150, 32, 6.5),
        (178, 21, 2.5),
        (205, 35, 3.5),
        (285, 9, 2.5),
    ):
        x, y = polar(54, 53, reach, angle + seed * 70)
        bowl = [polar(x, y, radius * rng.uniform(0.85, 1.15), turn) for turn in range(0, 360, 45)]
        picture.shape([(across + 1, down + 1.5) for across, down in bowl], faded(lit, 0.7))
        picture.shape(bowl, (faded(shaded, 0.85), faded(shaded, 0.5)))
    return picture


def saucer() -> Picture:
    picture = Picture(56, 32)
    picture.oval(28, 25, 11, 5, "#ff5f9e", INK)
    picture.oval(28, 19.5, 26, 7.5, ("#e6dcff", "#8a72d0", "#40307a"), INK)
    picture.shape(arc(28, 15, 12, 13, 180, 360) + arc(28, 15, 12, 3, 0, 180), ("#d8fff0", "#2aa89a"), INK, 0.9)
    picture.oval(28, 12, 5.5, 4.5, "#1c6a4a")
    for x in (25.8, 30.2):
        picture.dot(x, 11.5, 1.3, "#f0ff7a")
    for x, y in arc(28, 18, 21, 5.5, 20, 160, 4):
        picture.dot(x, y, 1.7, "#ffe873")
    return picture


def shot(colour: str) -> Picture:
    picture = Picture(20, 10)
    picture.oval(10, 5, 7.5, 2.4, colour)
    picture.oval(12, 5, 4.8, 1.4, "#ffffff")
    return picture.halo(colour, 1.2, 1.4)


def make(out: Folder) -> None:
    sky = Picture(960, 720, ("#050912", "#0a1422", "#070b16"), scale=1)
    nebula(sky, 23, "#0f8a96", 0.36)
    nebula(sky, 28, "#3c3cb8", 0.34)
    starfield(sky, 9, 420, 0.6)
    sky.stamp(planet(210, 7, ("#0c2434", "#17485a", "#10303f", "#24606a"), "#2a8a94", INK), 905, 720)
    sky.vignette("#02040a", 0.5)
    out.picture("starfield", sky)
    out.sheet("ship", [[ship(flame) for flame in (0, 15, 20, 17)]])
    life = Picture(28, 28)
    life.stamp(ship(0), 14, 15.5, 0.7, -90)
    out.picture("life", life)
    for number, colours in enumerate(ROCKS, 1):
        out.picture(f"rock-{number}", rock(number, *colours))
    out.picture("saucer", saucer())
    out.picture("shot", shot(TEAL))
    out.picture("saucer-shot", shot("#ff5f9e"))
    out.sheet("explosion", [explosion("#ff8a2e", TEAL, 5)])
    out.sound("shot", sweep("pulse", 1500, 260, 0.14, 18), 0.35)
    out.sound("saucer-shot", sweep("square", 900, 420, 0.18, 12, 0.15), 0.3)
    out.sound("saucer", sweep("triangle", 620, 620, 0.7, 1.5, 0.18), 0.3)
    rumble = hiss(0.3, 50, 380)
    out.sound("thrust", rumble * np.hanning(len(rumble)), 0.35)
    out.sound("rock-large", boom(0.7, 350))
    out.sound("rock-small", boom(0.3, 1200), 0.5)
    out.sound("die", mix(boom(1.1, 600), 0.4 * sweep("saw", 700, 50, 0.9, 4)), 0.7)
    out.sound("wave", jingle("reed", "C5 G5 C6 . G5 C6+G5", 0.08, 0.35), 0.5)
    out.sound("extra-life", jingle("bell", "G5 C6 E6 G6 C7", 0.06, 0.3), 0.5)
    out.sound("game-over", mix(jingle("reed", "G4 Eb4 D4 C4+G3+C3", 0.22, 0.7), after(0.66, 0.4 * boom(0.7, 200))))
    out.music(songs.asteroids())
