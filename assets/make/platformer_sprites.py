"""The platformer's characters and objects, all facing right."""

import math

from .draw import CLEAR, Paint, Picture, star

INK = "#2b2140"
PALETTE = {
    "k": INK,
    "w": "#fffaf0",
    "e": "#c5cbe0",
    "E": "#8b93b0",
    "o": "#ff8a34",
    "O": "#d05a24",
    "y": "#ffdc4a",
    "Y": "#e89a20",
    "r": "#f04a54",
    "R": "#b02a4a",
    "p": "#ffa8c0",
    "g": "#7ed44e",
    "G": "#3fa04c",
    "s": "#2f9cf0",
    "v": "#a468e8",
    "V": "#6a3cb0",
    "t": "#f0c07a",
    "T": "#cc8e50",
    "b": "#7a4632",
}
FOX_HEAD = """
    .O.....O...
    .oo...oo...
    .opo..opo..
    .oooooooo..
    oooooooooo.
    ooookoooko.
    woookoooko.
    wwwooowwwwk
    .wwwwwwwww.
    ..ssssss...
"""
FOX_FROM_BEHIND = """
    .O......O.
    .oo....oo.
    .oOo..oOo.
    .oooooooo.
    oooooooooo
    oooooooooo
    woooooooow
    wwOooooOww
    ..ssssss..
    ..ooosso..
    ..oooooo..
    ..oooooo..
"""
FOX_TAILS = ("ww... wwo.. oooo. Ooooo .OOoo", "..... ww... wwooo wOooo ..OO.")
BEETLE = """
    ............
    ..vvvvv.....
    .vvpvvvvv...
    vvppvvvvrrr.
    vvvvvvvrwwrw
    vvvvvvVrwkrk
    VvvvvVVrrrrr
    VVVVVVVRRRR.
"""
WASP = """
    ........k..k
    ...ykyk.yyy.
    ..yykykywwyw
    wyyykykywkyk
    ..YYkYkYyyyy
    ...YkYk.YYY.
"""


def canvas(width: int, height: int, fill: Paint = CLEAR) -> Picture:
    return Picture(width, height, fill, scale=1, crisp=True)


def fox(pose: str, frame: int) -> Picture:
    picture = canvas(20, 20)
    dip = int(frame in (3, 4, 5)) if pose == "idle" else int(pose == "run" and frame % 3 == 0)
    if pose == "run":
        angles = [frame * math.tau / 6 + offset for offset in (0, math.pi)]
        feet = [(10 + round(3.4 * math.cos(a)), 17 - (math.sin(a) < -0.1)) for a in angles]
    elif pose == "jump":
        feet = [(13, 15), (7, 17)] if frame < 3 else [(14, 17), (7, 16)]
    else:
        feet = [(12, 17), (9, 17)]
    for (x, y), hip, colour in zip(feet, (12, 9), "Oo", strict=True):
        for thickness in (0, 1):
            picture.line([(hip + thickness, 14), (x + thickness, y)], PALETTE[colour])
        picture.box(x, y, 2, 1, PALETTE["b"])
    tail = frame < 3 if pose == "jump" else frame // (1 if pose == "run" else 3) % 2
    picture.pixels(FOX_TAILS[tail], PALETTE, 3, 10)
    picture.pixels("ooowww oOowww oooww.", PALETTE, 8, 12 + dip)
    picture.pixels(FOX_HEAD, PALETTE, 6, 2 + dip)
    if pose == "idle" and frame == 5:
        picture.pixels("o...o", PALETTE, 10, 7 + dip)  # a blink
    return picture.outline(INK)


def climbing_fox(reach: int, sway: int) -> Picture:
    """Seen from behind. One paw reaches up as the opposite foot does."""
    picture = canvas(20, 20)
    for paw, foot, lift in (3, 11, reach), (15, 7, -reach):
        picture.box(paw, 9 - lift, 2, 3 + lift // 2 + (lift > 0), PALETTE["O"])
        picture.box(paw, 8 - lift, 2, 1, PALETTE["b"])
        picture.box(min(paw + 1, 13), 11, 3, 2, PALETTE["O"])
        picture.box(foot, 13, 2, 4 - lift // 2, PALETTE["O"])
        picture.box(foot, 17 - lift // 2, 2, 1, PALETTE["b"])
    picture.pixels(FOX_FROM_BEHIND, PALETTE, 5, 2)
    return picture.pixels(".OO. OooO .oo. .ww. .ww.", PALETTE, 8 + sway, 13).outline(INK)


def sliding_fox(frame: int) -> Picture:
    """On its belly, with its tail and scarf streaming."""
    picture = canvas(20, 20)
    picture.pixels(FOX_TAILS[frame % 2], PALETTE, 1, 10)
    picture.pixels("..oooooo .ooooooo bOOowwww bOOwwwww", PALETTE, 2, 15)
    picture.pixels(FOX_HEAD, PALETTE, 8, 8)
    picture.pixels(("ss.. .sss", ".... ssss")[frame // 3], PALETTE, 5, 14)
    return picture.pixels("wwwoooobb", PALETTE, 10, 18).outline(INK)


def walker(frame: int) -> Picture:
    picture = canvas(16, 16)
    for leg in range(3):
        picture.box(3 + 3 * leg + (frame + 2 * leg) % 4 // 2, 12, 2, 2, PALETTE["R"])
    return picture.pixels(BEETLE, PALETTE, 2, 4 + frame % 2).outline(INK)


def flyer(frame: int) -> Picture:
    picture = canvas(16, 16)
    wings = ("ww.ww wwwww .wewe ..ee.", "..... www.. wwwww .weee", "..... ..... wwww. wweee")[(0, 1, 2, 1)[frame]]
    return picture.pixels(wings, PALETTE, 4, 3).pixels(WASP, PALETTE, 2, 6).outline(INK)


def coin(frame: int) -> Picture:
    picture = canvas(12, 12)
    faces = (
        "..yyyy.. .ywwyyy. ywyyYyyY ywyyYyyY yyyyYyyY yyyyYyyY .yyyyyY. ..YYYY..",
        "...yy... ..wwyy.. .wyyYyY. .wyyYyY. .yyyYyY. .yyyYyY. ..yyyY.. ...YY...",
        "...yy... ...wy... ..wyyY.. ..wyyY.. ..yyyY.. ..yyyY.. ...yY... ...YY...",
        "...wY... " * 8,
    )
    picture.pixels(faces[min(frame, 6 - frame)], PALETTE, 2, 2).outline("#7a4220")
    return picture.flip() if frame > 3 else picture


def flag(raised: bool, frame: int) -> Picture:
    picture = canvas(24, 32)
    for x in range(9):
        ripple = round(math.sin(x * 0.7 - frame * math.pi / 2) * min(1, x / 3)) if raised else x // 2
        top = (6 if raised else 16) + ripple + x // 3
        picture.box(13 + x, top, 1, 8 - 2 * (x // 3), PALETTE["r" if raised else "E"])
    picture.pixels("we " * 24, PALETTE, 11, 5)
    picture.pixels(".yy. ywyY .YY." if raised else ".ee. eeeE .EE.", PALETTE, 10, 2)
    return picture.pixels(".eeee. eeeeEE", PALETTE, 9, 28).outline(INK)


def goal() -> Picture:
    """The fox's den: a lit doorway under a star."""
    picture = canvas(32, 48)
    picture.box(2, 14, 28, 50, PALETTE["E"], 13)
    picture.box(2, 14, 27, 50, PALETTE["e"], 13)
    for y in (27, 34, 41):
        picture.box(2, y, 28, 1, PALETTE["E"])
    picture.box(7, 20, 18, 40, PALETTE["b"], 8)
    picture.box(8, 21, 16, 40, ("#ff9a34", "#ffe873", "#fffaf0"), 7)
    picture.pixels("..gggggg. .ggGGgGG. ggG...... gG....... G........ g........", PALETTE, 3, 15)
    picture.shape(star(16, 8, 6.5, 3), PALETTE["y"])
    return picture.outline(INK)


def lift() -> Picture:
    picture = canvas(48, 8, INK)
    for y, colour in enumerate("ttTTTb", 1):
        picture.box(1, y, 46, 1, PALETTE[colour])
    for x in (1, 21, 41):
        picture.pixels("wwwwww eeeeee eeEEee eeEEee eeeeee EEEEEE", PALETTE, x, 1)
    return picture


def heart() -> Picture:
    art = ".rr..rr. rwrrrrrr rprrrrrR rrrrrrrR .rrrrrR. ..rrrR.. ...RR..."
    return canvas(12, 12).pixels(art, PALETTE, 2, 2).outline(INK)
