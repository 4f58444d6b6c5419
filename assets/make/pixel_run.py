"""Pixel Run: a little robot gathers fallen stars in a meadow at dusk."""

import math
from random import Random

from . import songs
from .draw import Picture, arc, clouds, faded, polar, soften, star
from .motifs import pine, ridge, starfield
from .output import Folder
from .synth import jingle, mix, sweep

INK, CORAL, SHELL, GOLD = "#241a45", ("#ff8f70", "#ee4f68"), ("#ffffff", "#c9d0f2"), ("#fff07a", "#ffb020")
# Blue stars and yellow bananas stay apart in every common kind of colour blindness.
STARLIGHT = ("#d2f4ff", "#5cb8ff")


def robot(facing: str, frame: int) -> Picture:
    if facing == "left":
        return robot("right", frame).flip()
    picture, side = Picture(64, 64), facing == "right"
    swing = math.sin(frame * math.tau / 10)
    top = 14 - 2 * abs(swing)

    def limb(start: tuple[float, float], end: tuple[float, float], colour: str) -> None:
        picture.line([start, end], INK, 6.2)
        picture.line([start, end], colour, 3.8)

    picture.oval(32, 59, 15, 3.5, "#10082a55")
    for sign in (-1, 1):
        lift = max(0, sign * swing) * 4
        x = 32 + sign * (9 * swing + 1.5) if side else 32 + sign * 5.5
        limb((32 + (0 if side else sign * 5), top + 34), (x, 55 - lift), "#9aa3d6")
        picture.box(x - 4 + side, 54 - lift, 8 + side, 5, CORAL, 2.4, INK)
        if not side:
            limb((32 + sign * 9, top + 27), (32 + sign * 14.5, top + 33 + sign * swing * 4), "#eef0ff")
    if side:
        limb((32, top + 28), (32 + 12 * swing, top + 33), "#9aa3d6")
        picture.box(19, top + 25, 8, 10, "#3fd6c6", 2.5, INK)
    picture.box(23 + side, top + 22, 18 - 2 * side, 15, CORAL, 5, INK)
    if side:
        limb((32, top + 28), (32 - 10 * swing, top + 34), "#eef0ff")
    elif facing == "down":
        picture.shape(star(32, top + 31, 4.4, 2), GOLD)
    else:
        picture.box(26, top + 26, 12, 9, "#3fd6c6", 2.5, INK)
    bobble = 32 + 2 * swing - 3 * side
    picture.line([(32, top), (bobble, top - 6)], INK, 2)
    picture.dot(bobble, top - 6.5, 2.8, GOLD, INK)
    if not side:
        picture.box(13, top + 8, 38, 9, CORAL, 3, INK)
    picture.box(16.5 + side, top, 31 - side, 24, SHELL, 8, INK)
    if facing == "up":
        for vent in range(3):
            picture.line([(26, top + 8 + 4 * vent), (38, top + 8 + 4 * vent)], "#8f98cc", 1.8)
        return picture
    picture.box(30 if side else 20, top + 4, 16.5 if side else 24, 16, ("#1c1748", "#3b3488"), 5.5)
    for x in (39,) if side else (25, 35):
        picture.box(x, top + 7.5, 4, 6, "#6ffff0", 1.5)
    picture.line(arc(42 if side else 32, top + 15, 2.8, 2.2, 30, 150, 8), "#6ffff0", 1.2)
    if side:
        picture.dot(24, top + 12, 3.4, CORAL, INK)
    return picture


def smiling_star(scale: int = 2) -> Picture:
    picture = Picture(40, 40, scale=scale)
    picture.shape(soften(star(20, 21.5, 19, 9.8), 0.14), STARLIGHT, "#12246e")
    for x in (16, 24):
        picture.oval(x, 20.5, 1.4, 2.1, "#12246e")
        picture.oval(x + (x - 20) * 0.6, 24, 1.9, 1.2, "#ffffffc0")
    picture.line(arc(20, 23.5, 2.4, 2.2, 20, 160, 8), "#12246e", 1.1)
    picture.line([(19.6, 8.5), (17.6, 13)], "#ffffffd0", 1.5)
    return picture.halo("#eaf8ff", 1.2, 0.9).trim()


def banana() -> Picture:
    picture = Picture(40, 40)
    picture.shape([(28, 10), (27.5, 3), (32, 2.5), (33, 10)], "#7a9a2e", INK)
    body = soften([(28, 7), (33, 6), (40, 19), (31, 35), (14, 38), (2, 30), (2, 26), (17, 25), (26, 18)])
    picture.shape(body, ("#ffe94d", "#ffd830", "#f5b420"), INK, 1.4)
    picture.atop = True
    picture.line(arc(13, 13, 21.5, 20.5, -10, 115), "#c98f1a", 1.1)
    picture.dot(2.5, 28, 3.2, "#5a3418")
    picture.atop = False
    for x, y, brow in ((21, 26, [(17, 20.5), (23, 23)]), (29, 22, [(26.5, 20), (31, 15.5)])):
        picture.dot(x, y, 2.5, "#ffffff", INK)
        picture.dot(x - 0.3, y + 0.4, 1.3, "#d61f45")
        picture.line(brow, INK, 1.9)
    return picture


def meadow() -> Picture:
    picture, rng = Picture(1000, 700, ("#28577a", "#1f6f6e", "#24786a"), scale=1), Random(1)
    patches = clouds(1000, 700, 4, 240, 4)
    for level, colour in ((0.5, "#4fc79a"), (0.68, "#7be0a4")):
        picture.wash((patches - level) * 160, (faded(colour, 0), faded(colour, 0.1)))
    for _ in range(190):
        x, y = rng.uniform(0, 1000), rng.uniform(0, 700)
        colour = rng.choice(["#63d0a255", "#12485555"])
        for lean in (-4, 0, 4):
            picture.shape(
                [(x + lean / 2 - 1.4, y), (x + lean * 1.4, y - 11 + abs(lean)), (x + lean / 2 + 1.4, y)], colour
            )
    for _ in range(22):
        x, y, colour = rng.uniform(0, 1000), rng.uniform(0, 700), rng.choice(["#b9a8ff90", "#ff9ec490", "#a8e6ff90"])
        for _ in range(3):
            x, y = x + rng.uniform(-18, 18), y + rng.uniform(-14, 14)
            for angle in range(0, 360, 72):
                picture.dot(*polar(x, y, 3, angle), 1.9, colour)
    for shade, inset in (("#164a5c", 4), ("#12384f", -12)):
        edge = [(x, y) for x in range(0, 1001, 38) for y in (inset - 8, 708 - inset)]
        for x, y in edge + [(x, y) for y in range(0, 701, 38) for x in (inset - 8, 1008 - inset)]:
            picture.dot(x + rng.uniform(-6, 6), y + rng.uniform(-6, 6), rng.uniform(20, 32), shade)
    picture.vignette("#0c1c3c", 0.45)
    return picture


def hills(sky: tuple[str, ...], sun: str) -> Picture:
    picture, rng = Picture(1000, 700, sky, scale=1), Random(2)
    starfield(picture, 3, 200)
    picture.glow(820, 540, 330, sun, 0.55)
    picture.dot(820, 545, 72, ("#fff6cf", sun))
    picture.shape(ridge(1000, 555, 700, 26, 5, 6), ("#8a4a9c", "#54398a"))
    for _ in range(46):
        pine(picture, rng.uniform(0, 1000), 630, rng.uniform(50, 100), "#3c3a80")
    picture.shape(ridge(1000, 605, 700, 12, 8), ("#2b6288", "#24436e"))
    picture.shape(ridge(1000, 648, 702, 9, 3), ("#2c9480", "#1a5a64"))
    for x, y, zoom, angle in ((75, 110, 1.5, -16), (925, 150, 1.8, 14), (895, 350, 1, -8), (90, 340, 0.9, 18)):
        picture.glow(x, y, 48 * zoom, "#8fd4ff", 0.35)
        picture.stamp(smiling_star(), x, y, zoom, angle)
    return picture


def make(out: Folder) -> None:
    out.sheet("player", [[robot(way, frame) for frame in range(10)] for way in ("right", "down", "left", "up")])
    out.picture("star", smiling_star())
    out.picture("banana", banana())
    out.picture("play", meadow())
    title = hills(("#17123f", "#2b1f68", "#58308a", "#c8588e", "#ffb27a"), "#ffb070")
    title.stamp(robot("right", 2), 230, 605, 2)
    title.stamp(banana(), 95, 610, 1.6, -15)
    for step in range(3):
        title.stamp(smiling_star(), 360 + 75 * step, 635, 1, 12 * step - 12)
    out.picture("title", title)
    win, rng = hills(("#231a5e", "#3d2f94", "#8446a8", "#f07c8e", "#ffe08a"), "#ffd070"), Random(6)
    for x, y, colour in ((205, 190, "#6ffff0"), (810, 80, "#ff9ec4"), (830, 260, "#ffe066"), (150, 440, "#ff9ec4")):
        win.glow(x, y, 85, colour, 0.25)
        for angle in range(0, 360, 18):
            reach = rng.uniform(42, 66)
            win.line([polar(x, y, reach * 0.45, angle), polar(x, y, reach * 0.85, angle)], faded(colour, 0.7), 2)
            win.dot(*polar(x, y, reach, angle), 2.2, colour)
    for row in range(3):
        for column in range(9 - 2 * row):
            win.stamp(smiling_star(), 364 + 34 * (column + row), 675 - 22 * row, 1.15, rng.uniform(-30, 30))
    win.stamp(robot("down", 0), 500, 572, 2)
    out.picture("win", win)
    out.sound("star", jingle("bell", "E6 G6 C7", 0.05, 0.22), 0.45)
    out.sound("banana", mix(sweep("triangle", 700, 140, 0.35, 5, 0.12), sweep("sine", 160, 60, 0.12)))
    out.sound("start", jingle("pulse", "C5 E5 G5 C6", 0.07), 0.5)
    out.sound("win", jingle("pulse", "G4 C5 E5 G5+E5 . E5 A5+F5 . B5+G5 . C6+G5+E5+C4", 0.1, 0.55))
    out.music(songs.pixel_run())
