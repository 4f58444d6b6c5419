"""Mothlight's people, creatures and things, as pixel art."""

from .draw import Picture

INK = "#1b1630"
PALETTE = {
    "k": INK,
    "w": "#f7f1e1",
    "g": "#9aa3bd",
    "d": "#565a7c",
    "y": "#ffd04a",
    "o": "#e0902e",
    "r": "#e5534b",
    "R": "#9c2f45",
    "b": "#5fb4e8",
    "B": "#35599c",
    "n": "#a8703f",
    "N": "#69412f",
    "s": "#f5c39a",
    "v": "#c9a8f0",
    "V": "#7d58b8",
    "e": "#6fd6a0",
    "E": "#2c8070",
}

# In a figure, H is the hat, h the hair, C the coat and c its shade.
FRONT = """...HHHHHH... ..HHHHHHHH.. HHHHHHHHHHHH .chhhhhhhhc. ..hskssksh.. ..hskssksh.. ...ffffff...
    ..CCCffCCC.. .CcCCcCCCcC. .scCCcCCCcs. ..CCCcCCCC.. ..cccccccc.."""
BACK = """...HHHHHH... ..HHHHHHHH.. HHHHHHHHHHHH .cHHHHHHHHc. ..cccccccc.. ..hhhhhhhh.. ...hhhhhh...
    ..CCChhCCC.. .CcCCCCCCcC. .scCCCCCCcs. ..CCCCCCCC.. ..cccccccc.."""
SIDE = """...HHHHHH... ..HHHHHHHH.. HHHHHHHHHHH. Hchhhhhhhc.. ..hhhssks... ..hhsssksss. ..h.sssss...
    ...CCCCCC... ...CCcCCC... ...CCcsCC... ...CCCCCC... ...cccccc..."""
STRIDES = ("...BB..BB... ...BB..BB...", "...BB..BB... ...BB.......", "...BB..BB... .......BB...")
PEOPLE = {  # hat, hair, coat, shade and chin
    "tansy": ("#ffd04a", "#b5482f", "#ffd04a", "#e0902e", "#f5c39a"),
    "odo": ("#35599c", "#f7f1e1", "#35599c", "#263c73", "#f7f1e1"),
    "marl": ("#e5534b", "#3a2a33", "#6fd6a0", "#2c8070", "#f5c39a"),
    "pip": ("#69412f", "#69412f", "#f08fb0", "#b0567e", "#f5c39a"),
    "hermit": ("#7d58b8", "#9aa3bd", "#7d58b8", "#513884", "#9aa3bd"),
}

# The left half of each frame.
CREATURES = {
    "crab": (
        ".r.r... .rrr.w. ..r..k. ..rrrrr .rrrrrr .Rrrrrk ..RRRRR .R.R... R......",
        "....... .rr..w. .rr..k. ..rrrrr .rrrrrr .Rrrrrk ..RRRRR ..R.R.. ..R....",
    ),
    "beetle": (
        "....w.. ....w.. .....dd d..bbbB .dbwbbB ..bbbbB ddbbbbB ..BbbbB .d.BBBB d...dyd .....dd",
        ".....w. ....w.. .....dd ...bbbB ddbwbbB ..bbbbB .dbbbbB d.BbbbB ..dBBBB ..d.dyd .....dd",
    ),
    "moth": (
        "....w.. vv...w. vvvv..w vVyvvwr vVVvvww .vvvvww ..VVVww .vvvV.w .vvV..w",
        "....w.. .....w. ...v..w ..vvvwr ..vyvww ..vVvww ...VVww ...vV.w ....V.w",
    ),
}
THINGS = {
    "heart": ".rr...rr. rwrr.rrrr rrrrrrrrr rrrrrrrrR .rrrrrrR. ..rrrrR.. ...rrR... ....R....",
    "heart-lost": ".dd...dd. dddd.dddd ddddddddd ddddddddd .ddddddd. ..ddddd.. ...ddd... ....d....",
    "coin": "..yyy.. .ywyyo. ywyoyyo yyyoyyo yyyoyyo .yyyyo. ..ooo..",
    "tonic": "...nn... ...nn... ...gg... ..gwwg.. .grrrrg. grwrrrrg grrrrrRg grrrrRRg .gggggg.",
    "key": ".yyy........ yy.yy....... y...yyyyyyyy yo.ooooooyoy .ooo.....o.o",
    "boat": ".....w..... .....ww.... ....wwww... ...wwwwww.. .....n..... rrrrrrrrrrr .rwwwwwwwr. ..RRRRRRR..",
    "whetstone": "......gwg. ....ggwggg ..ggwggggd ggwggggdd. gggggddd.. .gdddd.... ..dd......",
    "jumper": "..bbb..bbb.. .bbbbBBbbbb. bbbbbbbbbbbb bbwbwbwbwbbb bb.bbbbbb.bb BB.wbwbwb.BB ...bbbbbb... ...BBBBBB...",
    "oil": "...dd... ..d..d.. ..dddd.. .dyyyyd. .dywwyd. .dywwyd. .dyooyd. .dddddd.",
    "charm": "...wwww... .wwvwwvww. wvwvwwvwvw wvwvwwvwvw .wvvwwvvw. ..wvvvvw.. ...wwww... ..vvvvvv..",
    "flame": "....r... ...rr... ...ror.. .r.roor. .rrooor. rrooyorr rooyyyor royywyor .roywor. ..rrrr..",
}
CHEST_BASE = "yyyyyyyyyyyy yNNNNyyNNNNy ynnnnooNnnny ynnnnnnnnnny yNNNNNNNNNNy oooooooooooo"
CHEST_LIDS = (
    "............ .ynnnnnnnny. ynnnnnnnnnny ynnnnnnnnnny yNNNNNNNNNNy",
    ".yNNNNNNNNy. .yNNNNNNNNy. .yyyyyyyyyy. ykkkkkkkkkky ykkkkkkkkkky",
)


def canvas(width: int = 16, height: int = 16, fill: str = "#00000000") -> Picture:
    return Picture(width, height, fill, scale=1, crisp=True)


def sprite(rows: str, palette: dict[str, str] = PALETTE, side: int = 16) -> Picture:
    """The drawing in the middle of a square, with an outline."""
    lines = rows.split()
    picture = canvas(side, side).pixels(rows, palette, (side - len(lines[0])) // 2, (side - len(lines)) // 2)
    return picture.outline(INK)


def figure(name: str, pose: str = FRONT, stride: int = 0) -> Picture:
    return sprite(f"{pose} {STRIDES[stride]}", PALETTE | dict(zip("HhCcf", PEOPLE[name], strict=True)))


def hero() -> list[list[Picture]]:
    right, down, left, up = ([figure("tansy", pose, n) for n in (0, 1, 0, 2)] for pose in (SIDE, FRONT, SIDE, BACK))
    return [right, down, [frame.flip() for frame in left], up]


def creature(name: str) -> list[Picture]:
    return [sprite(" ".join(row + row[::-1] for row in half.split())) for half in CREATURES[name]]


def chest() -> list[Picture]:
    return [sprite(f"{lid} {CHEST_BASE}") for lid in CHEST_LIDS]


def queen(spread: float) -> Picture:
    """`spread` is how far her wings are open, up to 1."""
    picture = canvas(48, 36)
    for side in (-1, 1):
        for reach, y, radius, colour in (
            (9, 26, 7, "V"),
            (9, 26, 3, "v"),
            (12, 14, 10, "v"),
            (13, 14, 6, "V"),
            (13, 14, 4, "y"),
            (13, 14, 2, "k"),
        ):
            picture.oval(24 + side * reach * spread, y, radius * spread, radius, PALETTE[colour])
    picture.oval(24, 22, 4, 10, PALETTE["w"])
    picture.dot(24, 11, 5, PALETTE["w"])
    picture.pixels("y.yy.y yyyyyy oooooo ...... ...... rr..rr rR..Rr", PALETTE, 21, 4)
    picture.pixels(".oo. oyyo oyyo .oo. .... gggg .... gggg", PALETTE, 22, 19)
    return picture.outline(INK)


def swing(stage: int) -> Picture:
    """The sweep of a boathook, to the right."""
    picture = canvas(24, 24)
    for y in range(1, min(23, 12 + 11 * stage)):
        bulge = 1 - ((y - 11.5) / 11) ** 2
        thickness = max(1, round(bulge * (6, 6, 2)[stage]))
        picture.box(round(9 + 11 * bulge) - thickness, y, thickness, 1, "#fff7d6")
    if stage < 2:
        picture.line([(3, 12), (17, 8 + 9 * stage)], PALETTE["n"], 1.5)
    return picture
