"""Swarm: a lone mage holds out in a moonlit ruin."""

import math
from random import Random

from . import songs
from .draw import Picture, arc, clouds, faded, mirrored, polar, soften, star
from .motifs import gem, heart, pine, ridge, starfield
from .output import Folder
from .synth import after, boom, burst, jingle, mix, sweep

INK, GOLD, ICE = "#0b0a18", "#ffd45e", ("#d8fcff", "#45d6ff", "#1a7ce0")
KINDS = ("bat", "slime", "skull", "imp")
UPGRADES = {
    "damage": "#d8443e",
    "rate": "#d88a1c",
    "multishot": "#8a4fe0",
    "speed": "#22a868",
    "magnet": "#2a80e0",
    "health": "#d8448a",
}


def ground() -> Picture:
    picture, rng = Picture(512, 512, "#12141f", scale=1), Random(2)
    for row in range(8):
        for column in range(8):
            colour, gap = rng.choice(["#1a1e2d", "#1c2131", "#191c2a", "#1e2233"]), rng.uniform(1.2, 2.4)
            x, y, cracked = column * 64 + row % 2 * 32, row * 64, rng.random() < 0.2
            for left in (x, x - 512):
                picture.box(left + gap, y + gap, 64 - 2 * gap, 64 - 2 * gap, colour, 7)
                picture.line([(left + 9, y + gap + 1), (left + 55, y + gap + 1)], "#ffffff08", 1.5)
                if cracked:
                    picture.line(
                        [(left + 20, y + 3), (left + 28, y + 18), (left + 22, y + 27), (left + 33, y + 40)],
                        "#12141f",
                        1.4,
                    )
    picture.wash((clouds(512, 512, 5, 130, 2) - 0.5) * 4, ("#16302c00", "#16302cb0"))
    for _ in range(46):
        tuft_x, tuft_y = rng.uniform(10, 502), rng.uniform(12, 508)
        for lean in (-1, 0, 1):
            picture.line([(tuft_x + lean * 2, tuft_y), (tuft_x + lean * 5, tuft_y - 8 + 2 * abs(lean))], "#22423c", 1.4)
    return picture


def mage(frame: int, walking: bool, scale: int = 2) -> Picture:
    picture, swing = Picture(48, 48, scale=scale), math.sin(frame * math.tau / 6)
    step, top = (4 * swing, -1.5 * abs(swing)) if walking else (0, 0.6 * swing)
    picture.oval(23, 44, 12, 2.6, "#00000070")
    for way in (-1, 1):
        picture.oval(23 + way * (3.5 + step if step > 0 else 3.5 + 1.8 * step), 42.5, 3.2, 2.2, "#c98a4a", INK)
    robe = [(19, 23 + top), (27, 23 + top), (33, 41 + top), (11 - abs(step) / 2, 41 + top)]
    picture.shape(soften(robe, 0.1), ("#ffffff", "#a8c0f0"), INK)
    picture.line([(14, 39 + top), (31, 39 + top)], GOLD, 1.6)
    picture.box(17, 26 + top, 12, 3.5, "#f0504a", 1.7)
    picture.oval(24, 22 + top, 7, 5.5, "#ffd2a8", INK)
    for x in (24, 28.4):
        picture.oval(x, 23 + top, 1, 1.5, INK)
    picture.oval(23, 17.5 + top, 13, 3, "#3f74f0", INK)
    hat = [(15.5, 18 + top), (18, 9 + top), (11 - swing, 5 + top), (24, 3 + top), (30.5, 18 + top)]
    picture.shape(soften(hat, 0.12), ("#8fc0ff", "#3f74f0"), INK, 1)
    picture.line([(17.5, 15.5 + top), (28.5, 15.5 + top)], GOLD, 2)
    picture.line([(37, 42 + top), (39, 20 + top)], "#c98a4a", 2)
    picture.dot(37.5, 31 + top, 2.2, "#ffd2a8", INK)
    picture.glow(39, 17 + top, 8, GOLD)
    picture.dot(39, 17 + top, 3.4, ("#ffffff", GOLD))
    return picture.trim()


def enemy(kind: str, frame: int) -> Picture:
    picture, beat = Picture(24, 24), math.sin(frame * math.pi / 2)
    eyes, eye_level = INK, 12.0
    if kind == "bat":
        for way in (-1, 1):
            wing = [(2, 9), (7, 5 + 2 * beat), (10.3, 8 + 4 * beat), (10, 15 + 2 * beat), (7, 13.5 + beat), (3, 17)]
            picture.shape([(12 + way * x, y) for x, y in wing], "#9a58f0", INK, 0.9)
            picture.shape([(12 + way * 4.6, 10), (12 + way * 4, 3.5), (12, 9)], "#c896ff", INK, 0.8)
        picture.oval(12, 12.5, 5.2, 5.6, ("#c896ff", "#9a58f0"), INK)
    elif kind == "slime":
        dome = arc(12, 17, 9.3 + 0.7 * beat, 13 - 1.5 * beat, 180, 360) + arc(12, 17, 9.3 + 0.7 * beat, 4.4, 0, 180)
        picture.shape(dome, ("#c0f86a", "#35b04a"), INK)
        picture.oval(8.5, 9 + beat, 2, 1.3, "#ffffffc0")
        eye_level = 14 + beat / 2
    elif kind == "skull":
        picture.box(7.5, 13, 9, 7.5 + beat, "#cfc4ac", 2, INK)
        picture.oval(12, 10, 8.6, 7.4, ("#fffaf0", "#d8ceb8"), INK)
        for x in (10.4, 13.6):
            picture.line([(x, 18), (x, 20.5 + beat)], INK, 0.9)
        picture.shape([(12, 13), (13.2, 15.4), (10.8, 15.4)], INK)
        eye_level = 10.5
    else:
        for way in (-1, 1):
            picture.shape([(12 + way * 8, 11), (12 + way * 9, 2.5), (12 + way * 3, 7)], "#ffe0a0", INK, 0.9)
            picture.oval(12 + way * 4.5, 20 + way * beat, 2.6, 1.7, "#c02438", INK)
        picture.oval(12, 13, 8.6, 7.4, ("#ff7a52", "#e02840"), INK)
        picture.line([(9.5, 17), (14.5, 17)], INK, 1.2)
        eyes = "#fff27a"
    gap, size = {"bat": (2.3, 1.4), "skull": (3.7, 2.5)}.get(kind, (3.5, 2))
    for way in (-1, 1):
        brow = arc(12 + way * gap, eye_level, size, size * 1.15, -20 - way * 22, 200 - way * 22, 16)
        picture.shape(brow, eyes)
    return picture.trim()


def boss(frame: int) -> Picture:
    picture, phase = Picture(96, 96), frame * math.pi / 2
    for arm in range(6):
        path = [
            (26 + arm * 8.8 + (arm - 2.5) * i * 0.25 + 3 * math.sin(phase + arm * 2 + i / 4), 60 + i * 1.6)
            for i in range(19)
        ]
        for colour, extra in ((INK, 1.3), ("#a82a78", 0)):
            for index, (x, y) in enumerate(path):
                picture.dot(x, y, 5.5 - index / 4.5 + extra, colour)
    for way in (-1, 1):
        horn = [(14, 24), (29, 17), (31, 3), (31, 3), (43, 20), (28, 40)]
        picture.shape(soften([(48 + way * x, y) for x, y in horn]), ("#fff6dc", "#d0a060"), INK, 1.5)
    picture.shape(arc(48, 44, 31, 28), ("#ff6a9a", "#c02a78", "#7a1c66"), INK, 1.6)
    picture.shape(arc(48, 35, 18, 14, -20, 200), "#fff6dc", INK, 1.5)
    picture.dot(48, 39.5, 8, (GOLD, "#ff7a2e"))
    picture.oval(48, 39.5, 2.4, 6.6, INK)
    picture.shape([(28, 26), (48, 30), (68, 26), (66, 31), (48, 35), (30, 31)], "#5a1250")
    picture.shape(arc(48, 55, 18, 10 + 1.5 * math.sin(phase), 0, 180), INK)
    for tooth in range(33, 62, 6):
        picture.shape([(tooth, 55), (tooth + 5, 55), (tooth + 2.5, 60.5)], "#fff6dc")
    return picture.trim()


def bolt() -> Picture:
    picture = Picture(20, 10)
    picture.shape(soften(mirrored([(19, 3.6), (14, 1.2), (1, 4.9)], 5), 0.2), "#ffb02e")
    picture.oval(13.5, 5, 4.2, 1.9, "#fffbe0")
    return picture.halo("#ff9a2e", 0.8)


def life(size: int) -> Picture:
    return heart(size, ("#ff8a8a", "#f02850"), "#fff0f0")


def upgrade(name: str) -> Picture:
    picture, colour = Picture(64, 64), UPGRADES[name]
    picture.box(2, 2, 60, 60, colour, 13, "#ffffffb0")
    picture.box(2, 2, 60, 60, (faded(INK, 0.1), faded(INK, 0.7)), 13)
    if name == "damage":
        picture.shape(star(32, 32, 25, 12, 8), ("#ffe873", "#ff8a2e"), INK)
        picture.shape(star(32, 32, 14, 6.5, 8), "#ffffff")
    elif name == "rate":
        picture.shape([(38, 8), (17, 36), (29, 36), (25, 56), (47, 26), (34, 26)], ("#ffffff", GOLD), INK)
    elif name == "multishot":
        for angle in (-82, -45, -8):
            picture.stamp(bolt(), *polar(14, 50, 25, angle), 1.7, angle)
    elif name == "speed":
        for x, shade in ((12, "#a8f5c8"), (30, "#ffffff")):
            picture.shape(mirrored([(x + 24, 32), (x + 10, 15), (x, 15), (x + 12, 32)], 32), shade, INK)
    elif name == "magnet":
        horseshoe = [(20, 17), *arc(32, 35, 12, 12, 180, 0), (44, 17)]
        picture.line(horseshoe, INK, 12.5)
        picture.line(horseshoe, ("#ff7a6a", "#e02840"), 10)
        for x in (15, 39):
            picture.box(x, 12, 10, 10, "#ffffff", 1, INK)
    else:
        picture.stamp(life(48), 32, 33)
        picture.line([(32, 27), (32, 41)], "#ffffff", 4)
        picture.line([(25, 34), (39, 34)], "#ffffff", 4)
    return picture


def title() -> Picture:
    picture, rng = Picture(1280, 720, ("#0b0a1e", "#1a1440", "#3a1c56", "#7a2a5e", "#7a2a5e"), scale=1), Random(7)
    starfield(picture, 2, 240, 0.6)
    picture.glow(1095, 165, 240, "#b8a8ff", 0.35)
    picture.dot(1095, 165, 78, ("#fff6e0", "#cdbde8"))
    for x, y, radius in ((1070, 140, 15), (1122, 185, 20), (1075, 200, 8), (1120, 125, 7)):
        picture.dot(x, y, radius, "#8a78b838")
    shadow = Picture(24, 24)
    for way in (-1, 1):
        wing = [
            (0, 11),
            (1.4, 8.5),
            (2, 11),
            (6, 7),
            (12, 11),
            (9, 11),
            (7.5, 13.5),
            (5.5, 12.5),
            (3.5, 14.5),
            (2, 14),
            (0, 17),
        ]
        shadow.shape([(12 + way * x, y) for x, y in wing], "#150f30")
    for _ in range(34):
        along = rng.random()
        picture.stamp(
            shadow,
            1060 + 170 * along + rng.gauss(0, 50),
            140 + 330 * along + rng.gauss(0, 35),
            1.7 - along,
            rng.uniform(-30, 30),
        )
    picture.shape(ridge(1280, 545, 720, 18, 4, 6), "#2c1648")
    for _ in range(60):
        trunk = rng.uniform(0, 1280)
        pine(picture, trunk, 610, rng.uniform(50, 90) + (abs(trunk - 640) / 640) ** 2 * 170, "#1a1034")
    picture.shape(ridge(1280, 592, 722, 5, 2), ("#1c1836", "#0e0e1c"))
    picture.glow(660, 640, 190, "#ffb04a", 0.4)
    horde = [enemy(kind, frame) for kind in KINDS for frame in range(4)]
    picture.stamp(boss(0), 170, 520, 2)
    for y in range(596, 730, 17):
        for column in range(0, 1300, 34):
            across = column + rng.uniform(-12, 12)
            if abs(across - 640) > 170 + rng.uniform(0, 130):
                picture.stamp(
                    rng.choice(horde), across, y + rng.uniform(-6, 6), 1 + (y - 590) / 130, rng.uniform(-12, 12)
                )
    picture.box(0, 420, 1280, 300, ("#120e2800", "#120e2830", "#120e2878", "#120e2820"))
    picture.stamp(mage(0, False, scale=4), 640, 635, 2.7)
    for x, y, angle in ((750, 620, 2), (810, 650, 14), (535, 630, 176), (478, 610, 186)):
        picture.stamp(bolt(), x, y, 1.7, angle)
    picture.vignette(INK, 0.55)
    return picture


def make(out: Folder) -> None:
    out.picture("ground", ground())
    out.picture("title", title())
    out.sheet("hero", [[mage(frame, walking) for frame in range(6)] for walking in (False, True)])
    for kind in KINDS:
        out.sheet(kind, [[enemy(kind, frame) for frame in range(4)]])
    out.sheet("boss", [[boss(frame) for frame in range(4)]])
    out.picture("bolt", bolt())
    jewel = Picture(16, 16)
    gem(jewel, 8, 8, 5.2, 6.8, ICE, INK)
    out.picture("gem", jewel)
    out.picture("heart", life(24))
    for name in UPGRADES:
        out.picture(f"upgrade-{name}", upgrade(name))
    # The first four play many times a second, so they are short and quiet.
    out.sound("shot", sweep("triangle", 1100, 450, 0.07, 35), 0.18)
    out.sound("hit", burst(0.04, 500, 2500, 80), 0.18)
    out.sound("kill", mix(sweep("sine", 420, 110, 0.09, 25), 0.5 * burst(0.06, 300, 1800, 50)), 0.25)
    out.sound("gem", jingle("sine", "F#6 B6", 0.03, 0.08), 0.2)
    out.sound("hurt", mix(sweep("saw", 260, 80, 0.2, 12), boom(0.16, 700)), 0.55)
    out.sound("heal", jingle("triangle", "D5 F#5 A5 D6", 0.06, 0.25), 0.45)
    out.sound("level-up", jingle("bell", "B4 F#5 B5 D#6 F#6 B6+F#6", 0.06, 0.5), 0.55)
    out.sound("boss", mix(sweep("saw", 110, 62, 1.1, 2, 0.07), sweep("saw", 156, 87, 1.1, 2, 0.05), boom(1, 300)))
    out.sound("win", jingle("square", "F#4 B4 D5 G5+D5 . A5+E5 . B5+F#5+D#5", 0.11, 0.6), 0.55)
    out.sound("game-over", mix(boom(0.9, 350), after(0.15, jingle("square", "F#4 D4 C#4 B3+F#3+B2", 0.2, 0.7))))
    out.music(songs.swarm())
