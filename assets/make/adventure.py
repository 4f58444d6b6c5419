"""Mothlight: an island at dusk, whose lighthouse has gone dark."""

from random import Random

from . import adventure_sprites as sprites
from . import songs
from .adventure_sprites import INK, PALETTE, canvas
from .draw import Picture
from .output import Folder
from .synth import boom, burst, jingle, mix, sweep

GROUNDS = {"grass": ("#3f7d5c", "#4f9466", "#356c55"), "sand": ("#c9ab7c", "#dcc293", "#b3946c")}


def speckled(colours: tuple[str, ...], side: int = 16, seed: int = 1, dash: int = 2) -> Picture:
    picture, rng = canvas(side, side, colours[0]), Random(seed)
    for _ in range(side * side // 36):
        picture.box(rng.randrange(side - dash + 1), rng.randrange(side), dash, 1, rng.choice(colours[1:]))
    return picture


def courses(face: str, light: str, joint: str, length: int = 8) -> Picture:
    """Bricks, slates or planks."""
    picture = canvas(fill=face)
    for row in range(4):
        picture.box(0, row * 4, 16, 1, light)
        picture.box(0, row * 4 + 3, 16, 1, joint)
        for x in range(2 + row % 2 * length // 2, 16, length):
            picture.box(x, row * 4, 1, 4, joint)
    return picture


def lump(dark: str, middle: str, light: str, radius: float, trunk: bool = False) -> Picture:
    picture, y = canvas(), 7 if trunk else 9
    if trunk:
        picture.box(6, 10, 4, 5, PALETTE["N"])
    picture.oval(8, y, radius, radius - 1, dark)
    picture.oval(7.5, y - 1, radius - 1.2, radius - 2.2, middle)
    return picture.pixels(".ll... l..... ....l. ...l..", {"l": light}, 4, y - 3).outline(INK)


def plaster(rows: str = "", y: int = 0) -> Picture:
    picture = speckled(("#d9cdb8", "#c4b6a4"))
    picture.box(0, 0, 16, 2, "#8f8090")
    picture.box(0, 14, 16, 2, PALETTE["d"])
    return picture.pixels(rows, PALETTE, 3, y)


def masonry() -> Picture:
    return courses("#6f7596", "#8a91b0", "#3d3d5e")


def stairs(shades: tuple[str, ...]) -> Picture:
    picture = masonry()
    picture.box(1, 1, 14, 15, INK)
    for step, shade in enumerate(shades):
        picture.box(2, 2 + step * 3.5 // 1, 12, 3, shade)
    return picture


def tiles() -> list[list[Picture]]:
    water = ("#27508c", "#3a6cab", "#214479")
    surf = speckled(water, dash=4)
    surf.pixels("wwwwwwwwwwwwwwww bwwwbbbbbwwwwbbb .bbb.....bbbb...", PALETTE)
    steps = ("#14111f", "#33324f", "#565a7c", "#9aa3bd")
    shelf = courses("#69412f", "#69412f", "#3f2824", 16)
    shelf.pixels(".n...n...... rrr.eee..yy. rwr.ewe.yyyy rrr.eee.yyyy", PALETTE, 2, 3)
    shelf.pixels("bb.ww...n... bb.ww..vvv.. bb.ww..vvv..", PALETTE, 3, 12)
    counter = courses("#c98f52", "#dba667", "#a8703f", 16)
    counter.box(0, 11, 16, 5, PALETTE["N"])
    return [
        [
            lump("#1d4a48", "#2a6652", "#58a56e", 7, trunk=True),
            lump("#565a7c", "#7f86a6", "#b5bcd2", 6),
            speckled(water, dash=4),
            surf,
            speckled(("#a48d6c", "#b8a27e", "#8d785f")),
            canvas().pixels(
                ".w........ wyw....... .w........ .E.....v.. ......vyv. .......v.. .......E..", PALETTE, 3, 4
            ),
            courses("#8f6240", "#9c6e48", "#69412f", 16),
            masonry(),
        ],
        [
            courses("#a8454c", "#c45d58", "#6e2c43", 4),
            plaster(),
            plaster("NNNNNNNNNN NyyyNNyyyN NywyNNyyyN NNNNNNNNNN NoyyNNyyoN NoooNNoooN NNNNNNNNNN", 4),
            plaster(".NNNNNNNN. " + "NkkkkkkkkN " * 7 + "NooooooooN " * 2 + "NyyyyyyyyN " * 3, 3),
            shelf,
            counter,
            stairs(steps),
            stairs(("#fff0c0", "#c9c2b8", "#9aa3bd", "#565a7c")),
        ],
        [
            speckled(("#6b5a63", "#7d6a70", "#594a58")),
            courses("#3f4470", "#565d8f", "#262645"),
            *(canvas() for _ in range(6)),
        ],
    ]


def gate() -> Picture:
    picture = canvas()
    for x in range(1, 16, 3):
        picture.box(x, 0, 2, 16, PALETTE["d"])
        picture.box(x, 0, 1, 16, PALETTE["g"])
    for y in (2, 12):
        picture.box(0, y, 16, 2, PALETTE["d"])
    return picture.pixels("yyyyyy yykkyy yykkyy yyykyy oooooo", PALETTE, 5, 6)


def lighthouse(lit: bool) -> Picture:
    picture = canvas(32, 64)
    for y in range(20, 63):
        half = 7 + (y - 20) // 8
        face, shade = (("#f7f1e1", "#b9b2c4"), ("#e5534b", "#9c2f45"))[(y - 20) // 9 % 2]
        picture.box(16 - half, y, 2 * half, 1, face)
        picture.box(12 + half, y, 4, 1, shade)
    picture.box(10, 9, 12, 9, "#fff0a0" if lit else "#2b3157")
    for x in (10, 21):
        picture.box(x, 9, 1, 9, PALETTE["d"])
    picture.box(6, 18, 20, 2, PALETTE["d"])
    picture.shape([(16, 1), (25, 9), (7, 9)], PALETTE["R"])
    picture.box(13, 54, 6, 9, PALETTE["N"])
    picture.box(15, 32, 2, 4, INK)
    return picture.outline(INK)


def title() -> Picture:
    picture, rng = Picture(272, 200, ("#120f2b", "#2c2558", "#8a4f7d", "#f0a070"), scale=1, crisp=True), Random(4)
    for _ in range(70):
        picture.box(rng.randrange(272), rng.randrange(110), 1, 1, rng.choice(("#f7f1e1", "#7f86a6")))
    picture.box(0, 150, 272, 50, ("#35407c", "#141a3c"))
    for _ in range(90):
        picture.box(rng.randrange(272), rng.randrange(151, 200), rng.randint(3, 10), 1, "#6a62a0")
    for x, y in ((22, 146), (52, 150)):
        picture.pixels("...k... ..kk... .kkkk.. ...k... kkkkkky .kkkkk.", PALETTE, x, y)
    picture.shape([(186, 200), (196, 172), (198, 156), (272, 150), (272, 200)], ("#33324f", INK))
    picture.shape([(196, 160), (198, 153), (272, 147), (272, 158)], "#356c55")
    picture.stamp(lighthouse(lit=False), 244, 122)
    picture.stamp(sprites.figure("tansy", sprites.BACK), 212, 147)
    picture.glow(44, 78, 46, "#ffd04a", 0.45)
    picture.stamp(sprites.queen(1), 44, 76)
    for x, y in ((76, 100), (18, 110), (216, 84)):
        picture.stamp(sprites.creature("moth")[0], x, y)
    return picture


def make(out: Folder) -> None:
    out.picture("title", title())
    out.sheet("tiles", tiles())
    for name, colours in GROUNDS.items():
        out.picture(name, speckled(colours, 64))
    out.picture("boards", courses("#8f6240", "#9c6e48", "#69412f", 16))
    out.picture("gate", gate())
    out.sheet("lighthouse", [[lighthouse(lit=False), lighthouse(lit=True)]])
    out.sheet("hero", sprites.hero())
    for name in sprites.PEOPLE.keys() - {"tansy"}:
        out.picture(name, sprites.figure(name))
    for name in sprites.CREATURES:
        out.sheet(name, [sprites.creature(name)])
    for name, rows in sprites.THINGS.items():
        out.picture(name, sprites.sprite(rows, side=14))
    out.sheet("chest", [sprites.chest()])
    out.sheet("queen", [[sprites.queen(spread) for spread in (1, 0.85, 0.65, 0.85)]])
    out.sheet("swing", [[sprites.swing(stage) for stage in range(3)]])
    out.sound("swing", burst(0.12, 900, 5000, 22), 0.25)
    out.sound("hit", mix(sweep("square", 320, 120, 0.09, 20), burst(0.06, 600, 4000, 40)), 0.4)
    out.sound("hurt", sweep("saw", 420, 110, 0.28, 8, 0.06), 0.5)
    out.sound("coin", jingle("bell", "B5 E6", 0.05, 0.15), 0.3)
    out.sound("found", jingle("triangle", "E5 G5 B5 E6+B5", 0.09, 0.4), 0.5)
    out.sound("heal", jingle("sine", "G5 B5 D6 G6", 0.05, 0.25), 0.4)
    out.sound("gate", boom(0.5, 400), 0.5)
    out.sound("dust", sweep("triangle", 900, 300, 0.18, 12, 0.1), 0.3)
    out.sound("screech", sweep("saw", 500, 1300, 0.5, 4, 0.12), 0.4)
    out.sound("faint", jingle("reed", "B4 G4 F#4 E4+B3", 0.22, 0.8))
    out.sound("win", jingle("bell", "G4 B4 D5 G5 . D5 G5+B5+D6", 0.14, 1.2))
    out.music(songs.island())
    out.music(songs.deep(), "deep")
    out.music(songs.battle(), "battle")
