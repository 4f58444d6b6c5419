"""Snake: a garden lawn, hedged with leaves and walled with brick."""

import math
from itertools import pairwise
from random import Random

from . import songs
from .draw import Picture, arc, faded, polar, soften
from .output import Folder
from .synth import boom, burst, jingle, mix, sweep

INK = "#0c2119"


def head(skin: tuple[str, str] = ("#ffffff", "#e6e6e6"), scale: int = 2) -> Picture:
    picture = Picture(20, 20, scale=scale)
    for fork in (8.6, 11.4):
        picture.line([(16, 10), (18, 10), (19.3, fork)], "#ff6a7a", 0.9)
    picture.shape(soften([(0.6, 1), (12, 0.2), (18, 6), (18, 14), (12, 19.8), (0.6, 19)]), skin, "#3a4a40", 0.6)
    for y in (5.6, 14.4):
        picture.shape(arc(9.5, y, 3.3, 3.1), "#ffffff", "#3a4a40", 0.55)
        picture.dot(10.4, y, 2, "#101418")
        picture.dot(11, y - 0.8, 0.65, "#ffffff")
        picture.dot(15.2, 10 + (y - 10) * 0.42, 0.55, "#3a4a40")
    return picture


def segment() -> Picture:
    picture = Picture(20, 20)
    picture.shape(
        soften([(0.7, 0.7), (19.3, 0.7), (19.3, 19.3), (0.7, 19.3)], 0.2), ("#e2e2e2", "#b8b8b8"), "#3a4a40", 0.6
    )
    picture.shape(soften([(10, 3.5), (16.5, 10), (10, 16.5), (3.5, 10)], 0.12), "#909890")
    picture.dot(10, 10, 2.1, "#ffffff")
    return picture


def apple(scale: int = 2) -> Picture:
    picture = Picture(20, 20, scale=scale)
    body = soften(
        [(10, 6.6), (14, 3.4), (19.4, 7), (18, 16), (13, 19.8), (10, 18.4), (7, 19.8), (2, 16), (0.6, 7), (6, 3.4)]
    )
    picture.shape(body, ("#ff7a66", "#e0203c"), "#4a0c1c", 0.6)
    picture.line([(10, 6.5), (9.2, 1.8)], "#b07a44", 1.3)
    picture.shape(soften([(10, 4.4), (12, 0.4), (17, 0.8), (14.5, 4.6)], 0.2), "#9cf05a")
    picture.oval(5.8, 9.4, 1.4, 2.2, "#ffffffb0")
    return picture


def board() -> Picture:
    picture, rng = Picture(640, 640, "#17392b"), Random(1)
    for row in range(32):
        for column in range(row % 2, 32, 2):
            picture.image.paste("#1b4131", (column * 40, row * 40, column * 40 + 40, row * 40 + 40))
    for _ in range(90):
        x, y = 20 * rng.randrange(32) + 10, 20 * rng.randrange(32) + 14
        for lean in (-1, 0, 1):
            picture.line([(x + lean * 1.5, y), (x + lean * 3.5, y - 6 + abs(lean) * 1.5)], "#28583e", 1.1)
    return picture


def wall() -> Picture:
    """Thin, because the outermost cells are still in play."""
    strip = Picture(640, 6, "#4a2418")
    for index, x in enumerate(range(0, 640, 20)):
        strip.box(x + 0.6, 0, 18.8, 5, ("#f5ad6e", "#c96a3a") if index % 2 else ("#e8935a", "#b5552f"), 1.2)
    picture = Picture(640, 640)
    for turn in range(4):
        picture.stamp(strip, *polar(320, 320, 317, 90 * turn - 90), angle=90 * turn)
    return picture.halo("#000000", 2.5, 1.1)


def leaf(picture: Picture, x: float, y: float, length: float, angle: float, colour: str) -> None:
    tip = polar(x, y, length, angle)
    left, right = (polar(x, y, length * 0.55, angle + turn) for turn in (-34, 34))
    picture.shape(soften([(x, y), left, tip, tip, right]), colour, faded(INK, 0.35), 1)
    picture.line([(x, y), polar(x, y, length * 0.85, angle)], faded(INK, 0.3), 1.5)


def menu() -> Picture:
    picture, rng = Picture(640, 640, ("#12352a", "#0d261f"), scale=1), Random(3)
    picture.glow(320, 260, 380, "#2c7a4e", 0.4)
    for colour, length in (("#16452f", 105), ("#1f6340", 76), ("#35904f", 48)):
        for along in range(-10, 660, 36):
            for stem, angle in (((along, -14), 90), ((-14, along), 0), ((654, along), 180), ((along, 654), -90)):
                leaf(picture, *stem, length * rng.uniform(0.6, 1.1), angle + rng.uniform(-45, 45), colour)
    spine = [(float(x), 596 + 13 * math.sin(x / 30)) for x in range(90, 452, 2)]
    for colour, extra in ((INK, 2), ("#7fdc4f", 0)):
        for index, (x, y) in enumerate(spine):
            picture.dot(x, y, min(15, 2 + index / 4) + extra, colour)
    for x, y in spine[30::12]:
        picture.shape(arc(x, y, 8, 9, steps=4), "#3fa045")
        picture.dot(x, y, 2.4, "#eaffb0")
    picture.stamp(head(("#a2f06a", "#6fcc48"), scale=4), 462, 598, 2.4, -14)
    picture.stamp(apple(scale=4), 528, 585, 2.2, 10)
    return picture


def cover() -> Picture:
    """A close view of a game, for the launcher."""
    picture = Picture(640, 440, "#17392b", scale=1)
    for row in range(11):
        for column in range(row % 2, 16, 2):
            picture.image.paste("#1f4a37", (column * 40, row * 40, column * 40 + 40, row * 40 + 40))
    bends = [(70, 350), (150, 380), (260, 340), (190, 230), (110, 130), (230, 60), (340, 170), (370, 290), (440, 230)]
    spine = [(float(x), float(y)) for x, y in bends]
    for _ in range(6):  # cutting corners again and again leaves a smooth curve
        cuts = [
            (x + (to_x - x) * share, y + (to_y - y) * share)
            for (x, y), (to_x, to_y) in pairwise(spine)
            for share in (0.25, 0.75)
        ]
        spine = [spine[0], *cuts, spine[-1]]
    for colour, extra in ((INK, 3), ("#7fdc4f", 0)):
        for index, (x, y) in enumerate(spine):
            picture.dot(x, y, min(28, 4 + index / 4) + extra, colour)
    for x, y in spine[90:-30:30]:
        picture.shape(arc(x, y, 15, 16, steps=4), "#3fa045")
        picture.dot(x, y, 4.5, "#eaffb0")
    picture.stamp(head(("#a2f06a", "#6fcc48"), scale=8), 450, 222, 4.6, -38)
    picture.stamp(apple(scale=8), 550, 135, 4.2, 10)
    return picture


def make(out: Folder) -> None:
    for name, picture in (("head", head()), ("segment", segment()), ("food", apple())):
        out.picture(name, picture)
    out.picture("board", board())
    out.picture("wall", wall())
    out.picture("menu", menu())
    out.picture("cover", cover())
    out.sound("eat", mix(0.7 * burst(0.06, 900, 4000, 45), sweep("triangle", 380, 980, 0.12, 12)), 0.5)
    out.sound("toxic", mix(sweep("square", 420, 150, 0.5, 4, 0.16), sweep("sine", 445, 160, 0.5, 4, 0.1)), 0.45)
    out.sound("die", mix(boom(0.25, 500), jingle("square", ". B4 G4 F4 E4+E3", 0.12, 0.35)))
    out.sound("level-up", jingle("bell", "E5 G5 B5 E6 . D6 E6+B5", 0.075, 0.4))
    out.music(songs.snake())
