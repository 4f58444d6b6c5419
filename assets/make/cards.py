"""Deep Deck: a brass diver among the creatures of the deep."""

import math
from collections.abc import Callable, Sequence
from random import Random

from . import songs
from .draw import Paint, Picture, Point, arc, faded, polar, soften, star
from .motifs import nebula, ridge
from .output import Folder
from .synth import Samples, after, boom, burst, jingle, mix, sweep

INK = "#061722"
BRASS, STEEL = ("#ffe09a", "#b9782c"), ("#f2fafc", "#8aa6b8")
WIDTH, HEIGHT = 1120, 700


def stroke(picture: Picture, points: Sequence[Point], paint: Paint, width: float) -> None:
    picture.line(points, INK, width + 3)
    picture.line(points, paint, width)


def strand(x: float, top: float, bottom: float, sway: float, phase: float) -> list[Point]:
    heights = [top + (bottom - top) * step / 30 for step in range(31)]
    return [(x + sway * math.sin(step / 4 + phase), y) for step, y in enumerate(heights)]


def eye(picture: Picture, x: float, y: float, radius: float, white: str = "#fffbe8") -> None:
    picture.dot(x, y, radius, white, INK)
    picture.dot(x - radius * 0.3, y, radius * 0.52, INK)
    picture.dot(x - radius * 0.45, y - radius * 0.25, radius * 0.17, "#ffffff")


def teeth(picture: Picture, start: Point, end: Point, count: int, length: float) -> None:
    for tooth in range(count):
        x, y = (a + (b - a) * tooth / (count - 1) for a, b in zip(start, end, strict=True))
        half = abs(length) / 4
        picture.shape([(x - half, y), (x, y + length), (x + half, y)], "#fffbe8", INK, 0.6)


def far_fish(picture: Picture, x: float, y: float) -> None:
    picture.oval(x, y, 7, 2.5, "#0a3c5870")
    picture.shape([(x + 5, y), (x + 11, y - 3), (x + 11, y + 3)], "#0a3c5870")


def sea() -> Picture:
    picture, rng = Picture(WIDTH, HEIGHT, ("#146a84", "#0c4463", "#072740"), scale=1), Random(4)
    nebula(picture, 3, "#3fc8c0", 0.2)
    for x in range(120, WIDTH, 170):
        ray = [(x, 0), (x + rng.uniform(30, 70), 0), (x - 20, 520), (x - 170, 520)]
        picture.shape(ray, ("#c8fff420", "#c8fff400"))
    for _ in range(26):
        far_fish(picture, rng.gauss(470, 60), rng.gauss(190, 30))
    picture.shape(ridge(WIDTH, 370, HEIGHT, 36, 2, 7), ("#0b4260", "#072a44"))
    for x in (18, 44, 76, 380, 404, 1050, 1078, 1104):
        top = rng.uniform(290, 340) if 100 < x < 1000 else rng.uniform(110, 260)
        picture.line(strand(x, top, 480, 9, rng.uniform(0, 6)), ("#17806e", "#083848"), 9)
    picture.shape(ridge(WIDTH, 452, HEIGHT, 12, 5, 5), ("#1b5468", "#082232", "#04121c"))
    for _ in range(60):
        size = rng.uniform(2, 9)
        picture.oval(rng.uniform(0, WIDTH), rng.uniform(480, 690), size, size / 2, "#5fa8b018")
    picture.vignette("#020a12", 0.6)
    return picture


def diver() -> Picture:
    picture, suit = Picture(200, 200), ("#e8894a", "#9c4526")
    picture.box(46, 72, 26, 62, STEEL, 11, INK)
    stroke(picture, arc(76, 70, 18, 26, 180, 280), "#3c5666", 5)
    for hip, foot in ((84, 74), (108, 116)):
        stroke(picture, [(hip, 138), (foot, 178)], suit, 21)
        picture.box(foot - 13, 177, 36, 16, BRASS, 6, INK)
    picture.box(68, 78, 58, 68, suit, 18, INK)
    picture.box(68, 126, 58, 10, "#4a2c20", 2, INK)
    picture.box(92, 124, 14, 14, BRASS, 2, INK)
    stroke(picture, [(112, 158), (178, 62)], "#c9a06a", 4)
    picture.shape([(194, 38), (188, 72), (179, 62), (165, 61)], STEEL, INK)
    stroke(picture, [(92, 98), (112, 118), (140, 114)], suit, 16)
    picture.dot(143, 113, 10, "#4a2c20", INK)
    picture.oval(97, 82, 33, 11, BRASS, INK)
    picture.box(90, 6, 14, 12, BRASS, 3, INK)
    picture.dot(97, 48, 35, BRASS, INK)
    picture.dot(108, 48, 22, BRASS[::-1], INK)
    picture.dot(108, 48, 16, ("#c8fff4", "#1c7c9c"), INK)
    picture.line(arc(108, 48, 11, 11, 200, 260), "#ffffff", 3)
    picture.oval(71, 48, 5, 10, "#1c7c9c", INK)
    for turn in range(0, 360, 45):
        picture.dot(*polar(108, 48, 19.5, turn), 1.4, INK)
    return picture


def crab() -> Picture:
    picture, red = Picture(200, 200), ("#ff8a6a", "#b82f3c")
    for side in (-1, 1):
        for leg in range(3):
            joints = ((40, 140), (84 - leg * 13, 142 + leg * 9), (92 - leg * 19, 180 + leg * 4))
            stroke(picture, [(100 + side * x, y) for x, y in joints], red, 7)
        stroke(picture, [(100 + side * 44, 124), (100 + side * 72, 106), (100 + side * 68, 80)], red, 10)
        x = 100 + side * 66
        picture.shape([(x, 66), *arc(x, 60, 25, 31, -65, 245)], red, INK)
        stroke(picture, [(100 + side * 17, 110), (100 + side * 20, 84)], red, 6)
    picture.oval(100, 134, 58, 37, red, INK)
    for x in (80, 120):
        eye(picture, x, 80, 11)
    for x, y in ((66, 122), (78, 112), (126, 114), (138, 126)):
        picture.dot(x, y, 3.5, "#ffc8a8")
    picture.line(arc(98, 150, 17, 10, 200, 340), INK, 3)
    return picture


def jelly() -> Picture:
    picture = Picture(200, 200)
    for index, x in enumerate(range(56, 150, 15)):
        picture.line(strand(x, 96, 186 - index % 2 * 24, 6, index), ("#ffb8ec", "#9a7cff90"), 7 - index % 2 * 3)
    frill = [(164 - step * 2, 98 + 7 * abs(math.sin(step * math.pi / 10.67))) for step in range(65)]
    picture.shape([*arc(100, 96, 64, 76, 180, 360), *frill], ("#ffd0f4", "#b45cdc"), INK)
    picture.line(arc(100, 92, 50, 60, 215, 260), "#ffffffc0", 5)
    for x in (74, 112):
        eye(picture, x, 74, 10)
    return picture.halo("#ff9cec", 6, 0.6)


def puffer() -> Picture:
    picture = Picture(200, 200)
    picture.shape(soften([(150, 100), (200, 62), (190, 100), (200, 138)]), "#e8903c", INK)
    picture.shape(star(94, 102, 86, 60, 20), "#fff0c8", INK)
    picture.dot(94, 102, 66, ("#e8a830", "#ffd860", "#fff6dc"), INK)
    for x, y in ((100, 54), (122, 64), (108, 76), (136, 86), (80, 50)):
        picture.dot(x, y, 5, "#a8661c")
    picture.shape(soften([(104, 112), (146, 96), (142, 140)]), "#e8903c", INK)
    eye(picture, 66, 88, 15)
    picture.line([(48, 78), (84, 66)], INK, 5)
    picture.oval(36, 116, 9, 11, "#ff8a6a", INK)
    picture.oval(35, 116, 3.5, 5, INK)
    return picture


def eel() -> Picture:
    picture, green, rng = Picture(200, 200), ("#a8d860", "#2f7c50"), Random(1)
    spine = [*arc(100, 84, 44, 38, -110, 70), *arc(118, 150, 36, 29, 250, 100)]
    picture.line([(x + 7, y - 6) for x, y in spine], "#f0c848", 34)
    stroke(picture, spine, green, 34)
    for x, y in spine[::5]:
        picture.dot(x + rng.uniform(-9, 9), y + rng.uniform(-9, 9), rng.uniform(2, 4), "#1f5c40")
    picture.shape([(80, 48), (28, 48), (32, 78), (80, 66)], "#6a1830")
    teeth(picture, (26, 49), (58, 53), 5, 11)
    teeth(picture, (34, 76), (60, 68), 4, -10)
    picture.shape(soften([(104, 50), (70, 62), (18, 76), (30, 90), (96, 72)]), green, INK)
    picture.shape(soften([(112, 30), (66, 16), (8, 38), (12, 52), (100, 62)]), ("#b8e070", "#78b45a"), INK)
    eye(picture, 56, 35, 8, "#ffe060")
    picture.shape(soften([(50, 200), (70, 160), (130, 168), (176, 156), (196, 200)], 0.12), ("#5a7484", "#22384a"), INK)
    return picture


def angler() -> Picture:
    picture, skin = Picture(200, 200, scale=3), ("#8c74c0", "#30245c")
    picture.shape(soften([(160, 118), (200, 66), (192, 118), (200, 170)]), "#c0588c", INK)
    picture.shape(star(116, 98, 62, 42, 11), "#c0588c", INK)
    picture.shape([(112, 126), *arc(104, 120, 72, 64, 200, 520)], skin, INK)
    picture.shape([(110, 126), (38, 99), (38, 142)], "#2a0818")
    teeth(picture, (41, 99), (96, 120), 6, 19)
    picture.shape(soften([(122, 122), (18, 138), (34, 176), (110, 186)], 0.15), ("#5c4894", "#30245c"), INK)
    teeth(picture, (32, 139), (88, 130), 6, -20)
    picture.shape(soften([(126, 132), (170, 118), (158, 166)]), "#c0588c", INK)
    eye(picture, 92, 88, 12, "#c8fff4")
    picture.line([(76, 80), (108, 70)], INK, 5)
    stroke(picture, arc(64, 52, 34, 38, 15, -165), "#8c74c0", 3)
    picture.glow(31, 48, 31, "#fff0a0")
    picture.dot(31, 48, 9, ("#ffffff", "#ffe060"))
    return picture


def card(frame: tuple[str, str]) -> Picture:
    picture = Picture(140, 196, scale=3)
    picture.box(2, 2, 136, 192, frame, 11, INK)
    picture.box(8, 9, 124, 25, "#0a2838", 6)
    picture.box(8, 38, 124, 80, ("#2c9cb0", "#124c70"), 6, INK)
    picture.glow(70, 78, 40, "#c8fff4", 0.4)
    picture.box(8, 123, 124, 64, ("#fff8e4", "#e8d8b0"), 6, INK)
    return picture


def bubble() -> Picture:
    picture = Picture(96, 96)
    picture.dot(48, 48, 44, ("#e8ffff", "#5cc8ec"), "#0a4460")
    picture.line(arc(48, 48, 35, 35, 200, 250), "#ffffff", 5)
    return picture


def sights() -> Picture:
    picture = Picture(130, 130)
    for turn in range(0, 360, 90):
        stroke(picture, arc(65, 65, 50, 50, turn + 18, turn + 72), "#ff4a4a", 5)
        stroke(picture, [polar(65, 65, 38, turn), polar(65, 65, 60, turn)], "#ffffff", 5)
    return picture


def harpoon(picture: Picture) -> None:
    stroke(picture, [(9, 63), (50, 22)], "#d8ac70", 4)
    picture.shape([(66, 6), (56, 38), (50, 22), (34, 16)], STEEL, INK)


def shell(picture: Picture) -> None:
    picture.box(25, 54, 22, 10, "#e8a898", 3, INK)
    for turn in (-140, -40, -120, -60, -100, -80):
        rib = [(36, 60), *arc(*polar(36, 58, 37, turn), 7.5, 7.5, turn - 90, turn + 90)]
        picture.shape(rib, ("#fff0e0", "#f0988c"), INK, 0.8)


def flare(picture: Picture) -> None:
    picture.glow(44, 26, 26, "#ff9d3c")
    stroke(picture, [(16, 62), (38, 34)], "#e8484a", 9)
    picture.shape(star(44, 26, 22, 8, 8), ("#ffffff", "#ffc84a"))


def anchor(picture: Picture) -> None:
    for part in (arc(36, 38, 25, 25, 10, 170), [(36, 18), (36, 62)], [(24, 26), (48, 26)], arc(36, 12, 6, 6)):
        stroke(picture, part, STEEL, 4.5)
    for x in (11, 61):
        picture.shape([(x - 7, 47), (x, 34), (x + 7, 47)], STEEL, INK)


def trident(picture: Picture) -> None:
    stroke(picture, arc(36, 20, 18, 22, 0, 180), BRASS, 4)
    stroke(picture, [(36, 14), (36, 68)], BRASS, 4)
    for x, y in ((18, 8), (36, 3), (54, 8)):
        picture.shape([(x - 6, y + 14), (x, y), (x + 6, y + 14)], BRASS, INK)


def mine(picture: Picture) -> None:
    for turn in range(0, 360, 45):
        stroke(picture, [(36, 36), polar(36, 36, 29, turn)], "#c8d4dc", 5)
    picture.dot(36, 36, 22, ("#6c8090", "#222e3c"), INK)
    picture.dot(36, 36, 6, "#ff5a4a", INK)


def riptide(picture: Picture) -> None:
    stroke(picture, [polar(36, 38, turn / 30, turn) for turn in range(0, 940, 10)], ("#ffffff", "#7fd8ff"), 5)


def spines(picture: Picture) -> None:
    picture.shape(star(36, 36, 33, 13, 16), ("#d0ff80", "#58a840"), INK, 0.8)
    picture.dot(36, 36, 15, ("#9a68d0", "#48287c"), INK)


def ink(picture: Picture) -> None:
    for x, y, radius in ((20, 42, 15), (50, 44, 17), (34, 28, 19), (35, 48, 15), (60, 18, 5), (10, 18, 3)):
        picture.dot(x, y, radius, ("#40306c", "#140c2c"))
    for x in (28, 43):
        eye(picture, x, 36, 6)


def coral(picture: Picture) -> None:
    branches = [[(36, 65), (36, 10)], [(36, 54), (15, 42), (11, 22)], [(36, 48), (56, 38), (61, 16)]]
    branches += [[(36, 32), (24, 20)], [(36, 28), (47, 17)], [(36, 62), (60, 54)]]
    for paint, width in ((INK, 10), ("#ff8a8c", 7)):
        for branch in branches:
            picture.line(branch, paint, width)


def kelp(picture: Picture) -> None:
    for x, top in ((20, 22), (52, 16), (36, 8)):
        stroke(picture, strand(x, top, 64, 4, x), ("#b8f070", "#2f9c60"), 7)


def tooth(picture: Picture) -> None:
    picture.shape([(14, 18), (58, 18), (48, 42), (33, 68), (26, 40)], ("#ffffff", "#d8d0b8"), INK)
    picture.shape(soften([(4, 26), (14, 4), (36, 10), (58, 4), (68, 26), (36, 18)]), "#a8845c", INK)


def tank(picture: Picture) -> None:
    picture.box(26, 5, 14, 12, STEEL, 2, INK)
    picture.box(19, 15, 28, 52, ("#ffe060", "#e08c20"), 11, INK)
    picture.box(19, 34, 28, 7, INK)
    for x, y, radius in ((56, 28, 3), (53, 16, 4), (63, 8, 5)):
        picture.dot(x, y, radius, "#e8ffff")


def compass(picture: Picture) -> None:
    picture.dot(36, 36, 30, BRASS, INK)
    picture.dot(36, 36, 23, "#fff8e4", INK)
    for turn, colour in ((-60, "#e8484a"), (120, "#30506c")):
        picture.shape([polar(36, 36, 21, turn), polar(36, 36, 6, turn + 90), polar(36, 36, 6, turn - 90)], colour)


def pearl(picture: Picture) -> None:
    picture.shape(arc(36, 46, 31, 20, 0, 180), ("#fff0e0", "#f0988c"), INK)
    picture.dot(36, 32, 19, ("#8c80b8", "#140c2c"), INK)
    picture.dot(29, 25, 4.5, faded("#ffffff", 0.85))


EMBLEMS = (harpoon, shell, flare, anchor, trident, mine, riptide, spines, ink, coral, kelp, tooth, tank, compass, pearl)
PLAIN, UPGRADED = ("#8fb8c4", "#46708a"), ("#ffe9a0", "#d8922c")


def emblem(draw: Callable[[Picture], None]) -> Picture:
    picture = Picture(72, 72, scale=3)
    draw(picture)
    return picture


def title() -> Picture:
    picture = sea()
    picture.stamp(diver(), 200, 350, 1.5, -4)
    picture.stamp(angler(), 920, 370, 1.75, -6)
    picture.stamp(jelly(), 1010, 110, 0.55, 12)
    picture.stamp(crab(), 860, 610, 0.6)
    for place, draw in enumerate((shell, trident, anchor), -1):
        face = card(UPGRADED if draw is anchor else PLAIN)
        face.stamp(emblem(draw), 70, 78)
        picture.stamp(face, 200 + 74 * place, 630 + 12 * abs(place), 0.85, 14 * place)
    return picture


def gurgle(count: int, low: float) -> Samples:
    rng = Random(count)
    pitches = (low * rng.uniform(1, 2.2) for _ in range(count))
    return mix(*(after(0.05 * n, sweep("sine", pitch, pitch * 1.9, 0.07, 25)) for n, pitch in enumerate(pitches)))


def make(out: Folder) -> None:
    for paint in (sea, title, diver, crab, jelly, puffer, eel, angler, bubble, sights):
        out.picture(paint.__name__, paint())
    for draw in EMBLEMS:
        out.picture(draw.__name__, emblem(draw))
    out.picture("card", card(PLAIN))
    out.picture("card-upgraded", card(UPGRADED))
    out.sound("deal", burst(0.07, 1500, 6000, 45), 0.18)
    out.sound("hit", mix(boom(0.22, 600), 0.5 * sweep("triangle", 320, 90, 0.12, 20)), 0.55)
    out.sound("block", mix(sweep("bell", 520, 500, 0.25, 16), 0.4 * burst(0.04, 1000, 5000, 70)), 0.4)
    out.sound("venom", gurgle(4, 180), 0.4)
    out.sound("daze", sweep("triangle", 900, 420, 0.4, 6, 0.08), 0.3)
    out.sound("heal", jingle("sine", "G5 B5 E6", 0.06), 0.35)
    out.sound("might", jingle("reed", "E3+B3 E4+B4", 0.09), 0.4)
    out.sound("sink", gurgle(10, 300), 0.45)
    out.sound("take", jingle("bell", "E5 B5 E6", 0.06, 0.4), 0.45)
    out.sound("win", jingle("bell", "E5 G#5 B5 E6 . B5 E6+G#6+B5", 0.13, 1))
    out.sound("game-over", mix(jingle("triangle", "B4 G4 F#4 E4+E3", 0.3, 1), 0.3 * gurgle(14, 160)))
    out.music(songs.cards())
