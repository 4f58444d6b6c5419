"""Platformer: a fox in sunny highlands. Pixel art, drawn at half its on-screen size and doubled."""

from random import Random

from . import songs
from .draw import Paint, Picture
from .motifs import pine, ridge
from .output import Folder
from .platformer_sprites import (
    INK,
    PALETTE,
    canvas,
    climbing_fox,
    coin,
    flag,
    flyer,
    fox,
    goal,
    heart,
    lift,
    sliding_fox,
    walker,
)
from .synth import boom, burst, jingle, mix, sweep

WIDTH, HEIGHT = 480, 270
DECORATIONS = (
    "....g....... .g..g...g... .g.gG..gg..g .Gg.G..gG.gG ..GGGG.GG.G.",
    "..p......... .pyp.....w.. ..p.....wyw. ..G......w.. g.G.g....G.. .gGg...g.G.g ..G.....gGg.",
    "....rrrr.... ..rrwrrrrr.. .rrrrrrwwrr. .rwrrrrrrrr. .RRRRRRRRRR. ....wwwe.... ....wwwe.... ....wwee....",
    "....eeee.... ..eewweeee.. .eeweeeeeeE. eeeeeeeeeEEE eeeeeeeEEEEE EEEEEEEEEEEE",
    "tttttttttttt tTTTTTwTTTTb tTTTTTwwTTTb tTwwwwwwwTTb tTTTTTwwTTTb tTTTTTwTTTTb bbbbbbbbbbbb" + " .....Tb....." * 5,
)


def turf(picture: Picture, x: int, top: int) -> None:
    """One column of grass."""
    depth = (5, 6, 6, 5, 4, 4, 5, 5, 6, 7, 6, 5, 4, 5, 5, 4)[x]
    for height, colour in ((depth + 1, "#6a3c30"), (depth, PALETTE["G"]), (depth - 2, PALETTE["g"]), (1, "#c4f26a")):
        picture.box(x, top, 1, height, colour)


def earth(grass: bool, left: bool = False, right: bool = False, seed: int = 1) -> Picture:
    picture, rng = canvas(16, 16, "#9a5f3e"), Random(seed)
    for x, y in ((2, 2), (10, 4), (5, 9), (12, 12), (1, 13)):
        picture.box(x + rng.randrange(2), y, rng.choice([2, 3]), 2, "#834c36")
        picture.box(x + 1, y - 1, 1, 1, "#b87a4e")
    if grass:
        for x in range(16):
            turf(picture, x, 0)
    for present, x, inward in ((left, 0, 1), (right, 15, 14)):
        if present:
            picture.box(x, 0, 1, 16, "#5a3230")
            if grass:
                picture.box(x, 1, 1, 5, "#2c7a48")
                for corner in ((x, 0), (inward, 0), (x, 1)):
                    picture.image.putpixel(corner, (0, 0, 0, 0))
    return picture


def stone() -> Picture:
    picture = canvas(16, 16, "#4c5070")
    for x, y in ((0, 0), (-8, 8), (8, 8)):
        picture.box(x, y, 15, 7, "#8b93b0")
        picture.box(x, y, 15, 1, "#b9c2d8")
        picture.box(x, y + 6, 15, 1, "#6f7698")
        picture.box(x + 10, y + 3, 2, 1, "#6f7698")
    return picture


def tileset() -> list[list[Picture]]:
    ends = ((True, False), (False, False), (False, True), (True, True))
    ground = [earth(grass, left, right) for grass in (True, False) for left, right in ends]
    plank = canvas(16, 16).pixels(
        "tttttttttttttttb TbTTTTTTTTTTTbTb TTTTTtttTTTTTTTb bbbbbbbbbbbbbbbb kkkkkkkkkkkkkkkk", PALETTE
    )
    spikes = canvas(16, 16)
    for x in (1, 6, 11):
        spikes.pixels(".w.. .w.. .we. .we. wweE wweE wweE rrRR", PALETTE, x, 8)
    crate = canvas(16, 16, PALETTE["b"])
    crate.box(1, 1, 14, 14, PALETTE["t"])
    crate.box(3, 3, 10, 10, "#a8683c")
    crate.line([(3, 3), (12, 12)], PALETTE["t"], 2)
    crate.line([(12, 3), (3, 12)], PALETTE["t"], 2)
    water = canvas(16, 16, "#3f9ae0").pixels("ww..... ....... ....www", {"w": "#6cbcf0"}, 3, 8)
    surface = canvas(16, 16)
    surface.image.paste(water.image.crop((0, 5, 16, 16)), (0, 5))
    surface.pixels("..wwww....wwww.. wwccccwwwwccccww cccccccccccccccc", {"w": "#ffffff", "c": "#8fd6f8"}, 0, 3)
    bush, fence = canvas(16, 16), canvas(16, 16)
    for colour, shrink in (("G", 0), ("g", 2)):
        for x, y, radius in ((4, 13, 4), (11, 13, 4), (8, 10, 5)):
            bush.dot(x, y - shrink, radius - shrink, PALETTE[colour])
    bush.pixels("r..... ...... .....r ..r...", PALETTE, 5, 10)
    for y in (9, 13):
        fence.box(0, y, 16, 1, PALETTE["T"])
    for x in (2, 10):
        fence.pixels(".t." + " ttT" * 9, PALETTE, x, 6)
    props = [canvas(16, 16).pixels(art, PALETTE, 2, 16 - len(art.split())) for art in DECORATIONS]
    props[2:] = [prop.outline(INK) for prop in props[2:]]
    cave = canvas(16, 16)
    cave.image = stone().image
    cave.box(0, 0, 16, 16, "#2b2140a0")
    variant = earth(False, seed=4).pixels(".ee. eeeE .EE.", PALETTE, 7, 6)
    others = [stone(), plank, spikes.outline(INK), crate, variant, surface, water, cave]
    return [ground, others, [*props, bush, fence, canvas(16, 16)]]


def hillside(left: float, right: float) -> list[Picture]:
    """A slope with these heights at its two edges, and the tile beneath, into which its grass hangs."""
    picture, tiles = canvas(16, 32), [canvas(16, 16), canvas(16, 16)]
    for y in 0, 16:
        picture.image.paste(earth(False).image, (0, y))
    for x in range(16):
        top = int(16 - 16 * left - (right - left) * (x + 0.5))
        picture.image.paste((0, 0, 0, 0), (x, 0, x + 1, top))
        turf(picture, x, top)
    for tile, y in zip(tiles, (0, -16), strict=True):
        tile.image.paste(picture.image, (0, y))
    return tiles


def ladder(is_top: bool) -> Picture:
    picture = canvas(16, 16)
    for y in 1, 9:
        picture.pixels("tttttttt TTTTTTTT", PALETTE, 4, y + 1)
    for x in 2, 12:
        picture.pixels("tT " * 16, PALETTE, x, 0)
        for y in 2, 10:
            picture.box(x + 1, y, 1, 1, PALETTE["b"])
    if is_top:
        picture.pixels("wwwwwwwwwwwwww tttttttttttttt TbTTTTTTTTTTbT bbbbbbbbbbbbbb", PALETTE | {"w": "#ffe0a8"}, 1, 0)
    return picture.outline(INK)


def slopes_and_ladders() -> list[list[Picture]]:
    heights = (0, 1), (1, 0), (0, 0.5), (0.5, 1), (1, 0.5), (0.5, 0)
    columns = [*(hillside(*pair) for pair in heights), [ladder(True), ladder(False)]]
    return [list(row) for row in zip(*columns, strict=True)]


def dusk() -> Picture:
    picture, rng = canvas(WIDTH, HEIGHT, ("#171a4a", "#343a86", "#7460b0", "#e898a8")), Random(5)
    for _ in range(90):
        picture.box(rng.randrange(WIDTH), int(rng.triangular(0, 150, 0)), 1, 1, rng.choice(["#ffffff", "#ffffff70"]))
    for radius, colour in ((30, "#ffffff10"), (22, "#ffffff20"), (15, "#fffaf0")):
        picture.dot(350, 62, radius, colour)
    for x, y, radius in (345, 57, 3), (356, 66, 4), (345, 69, 2):
        picture.dot(x, y, radius, "#dfe0ee")
    return picture


def sky(shades: Paint, sun: tuple[int, int]) -> Picture:
    picture = canvas(WIDTH, HEIGHT, shades)
    for radius, colour in ((38, "#ffffff18"), (28, "#ffffff30"), (19, "#fff8d0")):
        picture.dot(*sun, radius, colour)
    return picture


def cloud_layer() -> Picture:
    picture = canvas(WIDTH, HEIGHT)
    for x, y, size in ((55, 62, 1), (170, 100, 0.6), (275, 48, 0.8), (410, 108, 1.1)):
        cloud = canvas(100, 40)
        for colour, rise in (("#d5ecfc", 0), ("#ffffff", 3)):
            for across, up, radius in ((-26, 1, 9), (-12, 7, 13), (6, 10, 16), (23, 3, 11), (34, 0, 6)):
                cloud.dot(50 + across * size + rise / 2, 39 - up * size - rise, radius * size - rise / 2, colour)
        picture.image.alpha_composite(cloud.image, (x - 50, y - 40))
    return picture


def mountains() -> Picture:
    picture = canvas(WIDTH, HEIGHT)
    for peak, top in ((130, 128), (330, 135), (40, 104), (225, 92), (410, 116)):
        for x in (peak - WIDTH, peak, peak + WIDTH):
            spread = (HEIGHT - top) * 1.05
            picture.shape([(x - spread, HEIGHT), (x, top), (x + spread, HEIGHT)], "#a3c4ea")
            picture.shape(
                [(x - spread, HEIGHT), (x, top), (x - 8, top + 34), (x + 6, top + 60), (x - 22, HEIGHT)], "#8aacdf"
            )
            cap = [(0, 0), (23, 22), (13, 19), (8, 27), (0, 20), (-9, 28), (-13, 19), (-23, 22)]
            picture.shape([(x + across, top + down) for across, down in cap], "#f4faff")
            picture.shape([(x + across, top + down) for across, down in [(0, 0), (-5, 24), *cap[5:]]], "#cfe2f8")
    picture.atop = True
    picture.box(0, 140, WIDTH, 130, ("#d8f0f000", "#d8f0f0e0"))
    return picture


def forest(level: int, height: int, count: int, trees: str, land: Paint, seed: int) -> Picture:
    picture, rng = canvas(WIDTH, HEIGHT), Random(seed)
    hill = ridge(WIDTH, level, HEIGHT, 9, seed, 4)
    for x, y in rng.sample(hill[2 : WIDTH // 2], count):
        tall = rng.uniform(0.6, 1) * height
        for shift in (-WIDTH, 0, WIDTH):
            pine(picture, x + shift, y + 4, tall, trees)
    picture.shape(hill, land)
    return picture


def make(out: Folder) -> None:
    frames = range(6)
    sheets = {
        "tiles": tileset(),
        "slopes": slopes_and_ladders(),
        "hero-moves": [
            [climbing_fox(reach, reach // 2) for reach in (2, 1, -1, -2, -1, 1)],
            [climbing_fox(0, sway) for sway in (0, 1, 1, 0, -1, -1)],
            [sliding_fox(frame) for frame in frames],
        ],
        "hero": [[fox(pose, frame) for frame in frames] for pose in ("idle", "run", "jump")],
        "walker": [[walker(frame) for frame in range(4)]],
        "flyer": [[flyer(frame) for frame in range(4)]],
        "coin": [[coin(frame) for frame in frames]],
        "checkpoint": [[flag(raised, frame) for frame in range(4)] for raised in (False, True)],
        "goal": [[goal()]],
        "platform": [[lift()]],
        "heart": [[heart()]],
        "sky": [[sky(("#3f8fe8", "#6cbcf5", "#b5e6f8", "#fdf0d0"), (385, 58))]],
        "sunset": [[sky(("#3a2f78", "#d8608a", "#ffb070", "#ffe0a0"), (130, 112))]],
        "dusk": [[dusk()]],
        "clouds": [[cloud_layer()]],
        "mountains": [[mountains()]],
        "hills": [[forest(205, 26, 60, "#7cc0b4", ("#8fd0b4", "#7cc0b4"), 3)]],
        "forest": [[forest(243, 58, 26, "#55a398", "#4c968e", 6)]],
    }
    for name, rows in sheets.items():
        out.sheet(name, rows, zoom=2)
    out.sound("jump", sweep("pulse", 260, 720, 0.16, 10), 0.35)
    out.sound("land", mix(burst(0.07, 80, 600, 45), sweep("sine", 130, 70, 0.07, 30)), 0.3)
    out.sound("slide", burst(0.45, 500, 2600, 6), 0.25)
    out.sound("rung", mix(sweep("sine", 330, 240, 0.05, 50), 0.3 * burst(0.03, 600, 2000, 90)), 0.2)
    out.sound("coin", jingle("square", "C6 F6 A6", 0.04, 0.18), 0.35)
    out.sound("stomp", mix(sweep("square", 420, 90, 0.12, 16), 0.7 * boom(0.14, 900)), 0.5)
    out.sound("hurt", mix(sweep("saw", 620, 130, 0.35, 6, 0.14), burst(0.1, 400, 3000, 25)), 0.5)
    out.sound("checkpoint", jingle("bell", "F5 A5 C6 F6+C6", 0.08, 0.4), 0.5)
    out.sound("win", jingle("pulse", "C5 F5 A5 C6 . Bb5+D5 . C6+E5 . F6+A5+F4", 0.1, 0.55), 0.55)
    out.sound("game-over", jingle("pulse", "C5 . A4 . G4 E4 F4+F3", 0.13, 0.5), 0.5)
    out.music(songs.platformer())
