"""Breakout: glossy bricks over a neon horizon."""

from random import Random

from . import songs
from .draw import Picture, arc, faded
from .motifs import heart, starfield
from .output import Folder
from .synth import after, boom, burst, jingle, mix, sweep

INK, PINK, CYAN = "#12082b", "#ff4fa3", "#43e8ff"
CAPSULES = {
    "wide": ("#62b8ff", "#1f5fe0"),
    "multi": ("#ffb347", "#e8650f"),
    "slow": ("#4fe08a", "#0f9460"),
    "life": ("#ff7ab0", "#e0206a"),
}


def background() -> Picture:
    picture, rng = Picture(800, 600, ("#0b0620", "#150a35", "#241048", "#4a1560", "#4a1560"), scale=1), Random(4)
    starfield(picture, 8, 150, 0.55)
    picture.glow(400, 440, 280, PINK, 0.22)
    sun = Picture(240, 240, scale=1)
    sun.dot(120, 120, 112, ("#a04a62", "#7a2270", "#5a1868"))
    for band in range(7):
        sun.image.paste("#00000000", (0, 70 + band * 16, 240, 72 + band * 17))
    picture.stamp(sun, 400, 410)
    for colour, height in (("#2c1052", 125), ("#1c0a3c", 75)):
        peaks = [(float(x), 460 - height * abs(x - 400) / 400 * rng.uniform(0.35, 1)) for x in range(-20, 821, 40)]
        picture.shape([*peaks, (820, 462), (-20, 462)], colour)
        picture.line(peaks, faded(PINK, 0.25), 1.2)
    picture.box(0, 460, 800, 140, ("#220c44", "#0b0620"))
    for line in range(-18, 19):
        picture.line([(400 + line * 24, 460), (400 + line * 110, 600)], (faded(PINK, 0.3), faded(CYAN, 0.14)), 1.2)
    for line in range(8):
        picture.box(0, 460 + round(2.7 * line**2), 800, 1, faded(PINK, 0.4 - line * 0.035))
    return picture


def brick(face: tuple[str, ...] = ("#f0f0f0", "#cfcfcf")) -> Picture:
    picture = Picture(64, 24)
    picture.box(1, 1, 62, 22, ("#ffffff", "#c4c4c4", "#808080"), 4)
    picture.box(3.5, 3.5, 57, 16, face, 2)
    picture.atop = True
    picture.box(5, 4.5, 54, 5.5, ("#ffffffe0", "#ffffff30"), 2)
    return picture


def cracked_brick() -> Picture:
    picture = brick(("#d8d8d8", "#b0b0b0"))
    picture.line([(25, 0), (29, 7), (25, 12), (33, 16), (31, 24)], "#303030", 1.6)
    for branch in (
        [(29, 7), (38, 9), (44, 5), (52, 8)],
        [(25, 12), (17, 11), (11, 17)],
        [(33, 16), (42, 15), (47, 23)],
    ):
        picture.line(branch, "#404040", 1.1)
    return picture


def steel_brick() -> Picture:
    picture = Picture(64, 24)
    picture.box(1, 1, 62, 22, ("#d5def0", "#3a4260"), 2)
    picture.box(3, 3, 58, 18, ("#8d99b8", "#59648a"), 1)
    for left in range(14, 45, 8):
        picture.shape([(left + 6, 6), (left + 10, 6), (left + 4, 18), (left, 18)], "#3a426090")
    for x in (7.5, 56.5):
        for y in (7.5, 16.5):
            picture.dot(x, y, 1.8, ("#ffffff", "#2a3050"))
    return picture


def paddle(width: int) -> Picture:
    picture = Picture(width, 20)
    picture.box(1, 1, width - 2, 18, ("#ffb0d6", PINK, "#a01462"), 9)
    picture.box(15, 1, width - 30, 18, INK)
    picture.box(17, 1, width - 34, 18, ("#ffffff", "#cdd3f0", "#6d70a8"), 2)
    picture.box(26, 7, width - 52, 6, ("#e0fdff", CYAN), 3, "#24306a")
    return picture


def capsule(kind: str) -> Picture:
    picture = Picture(48, 24)
    picture.box(2, 2, 44, 20, CAPSULES[kind], 10, "#ffffff")
    picture.box(8, 3.5, 32, 5, "#ffffff40", 2.5)
    if kind == "wide":
        picture.line([(16, 12), (32, 12)], "#ffffff", 3)
        for way in (-1, 1):
            picture.shape([(24 + way * 14, 12), (24 + way * 6, 6), (24 + way * 6, 18)], "#ffffff")
    elif kind == "multi":
        for x, y in ((15, 14), (24, 9.5), (33, 14)):
            picture.dot(x, y, 4, "#ffffff")
    elif kind == "slow":
        picture.line(arc(24, 12, 7, 7), "#ffffff", 2)
        picture.line([(24, 8), (24, 12), (27, 14)], "#ffffff", 1.8)
    else:
        picture.stamp(heart(18, "#ffffff", "#ffffff"), 24, 12)
    return picture


def make(out: Folder) -> None:
    out.picture("background", background())
    out.picture("brick", brick())
    out.picture("brick-cracked", cracked_brick())
    out.picture("brick-steel", steel_brick())
    out.picture("paddle", paddle(104))
    out.picture("paddle-wide", paddle(160))
    ball = Picture(16, 16)
    ball.dot(8, 8, 7.5, ("#b8f8ff", "#2fb8f0"))
    ball.dot(7.6, 7.2, 5.6, "#ffffff")
    out.picture("ball", ball)
    for kind in CAPSULES:
        out.picture(f"capsule-{kind}", capsule(kind))
    out.picture("heart", heart(24, ("#ff8fc0", "#f0287a"), "#ffffff"))
    out.sound("paddle", mix(sweep("square", 220, 225, 0.11, 25), sweep("sine", 440, 450, 0.11, 25)), 0.45)
    out.sound("wall", sweep("triangle", 330, 320, 0.07, 40), 0.35)
    out.sound("brick", mix(jingle("bell", "A5 E6", 0.03, 0.14), 0.6 * burst(0.1, 2000, 8000, 40)), 0.45)
    out.sound("crack", mix(sweep("triangle", 590, 520, 0.08, 35), burst(0.07, 700, 3000, 50)), 0.45)
    out.sound("steel", mix(*(sweep("sine", ring, ring, 0.22, 22) for ring in (740, 1190, 1930, 2710))), 0.35)
    out.sound("launch", sweep("pulse", 260, 880, 0.15, 12), 0.4)
    out.sound("power-up", jingle("pulse", "A4 E5 A5 C#6 E6 A6", 0.045), 0.45)
    out.sound("lose", mix(sweep("saw", 440, 70, 0.6, 4, 0.05), 0.6 * boom(0.4, 400)), 0.5)
    out.sound("level-up", jingle("saw", "A4 C5 E5 G5+D5 . A5+E5+C#5", 0.1, 0.55), 0.55)
    out.sound("game-over", mix(jingle("saw", "E5 C5 B4 A4+E4+A3", 0.2, 0.7), after(0.6, 0.5 * boom(0.8, 250))))
    out.music(songs.breakout())
