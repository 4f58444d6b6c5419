"""Glazier: stained glass in the window of a chapel at night."""

from random import Random

from . import songs
from .draw import Picture, Point, arc, clouds, faded, polar
from .output import Folder
from .synth import Samples, after, boom, burst, jingle, mix, sweep

LEAD, GOLD = "#0b0d14", "#f2c879"
STONE = ("#7d7a86", "#4d4c5c")
GLASS = ("#ff5d73", "#ffb43c", "#c3e84e", "#35d6a4", "#58b4ff", "#b388ff", "#ffd9e8")
WIDTH, HEIGHT = 800, 720
CELL, COLUMNS, ROWS = 28, 10, 20
LEFT, TOP = 260, 136  # the well's corner


def lancet(left: float, top: float, width: float, bottom: float, rise: float) -> list[Point]:
    """A window whose pointed arch stands `rise` above `top`."""
    side = [(x - left, y) for x, y in arc(left + width * 0.75, top, width * 0.75, rise / 0.943, 180, 250.5, 24)]
    arch = [(left + x, y) for x, y in side] + [(left + width - x, y) for x, y in reversed(side)]
    return [(left, bottom), *arch, (left + width, bottom)]


def window(picture: Picture, left: float, top: float, width: float, bottom: float, rise: float) -> None:
    picture.shape(lancet(left - 13, top, width + 26, bottom + 6, rise + 15), STONE, LEAD, 1.5)
    picture.shape(lancet(left - 2, top, width + 4, bottom + 2, rise + 2), ("#0c1226", "#121c38", "#182648"), LEAD, 2)
    picture.box(left - 21, bottom + 4, width + 42, 11, STONE, 2, LEAD)


def rose(picture: Picture, x: float, y: float, radius: float) -> None:
    picture.glow(x, y, radius * 1.9, GOLD, 0.3)
    picture.dot(x, y, radius, "#27407e", STONE)
    for petal in range(12):
        turn = petal * 30
        corners = ((0.25, 0), (0.7, -14), (0.96, 0), (0.7, 14))
        colour = GLASS[(0, 4, 1, 3)[petal % 4]]
        picture.shape([polar(x, y, radius * far, turn + aside) for far, aside in corners], colour, LEAD)
    picture.dot(x, y, radius * 0.27, ("#fff3cf", GOLD), LEAD)


def candle(picture: Picture, x: float, height: float) -> None:
    top = HEIGHT - 18 - height
    picture.glow(x, top - 10, 110, "#ff9d3c", 0.16)
    picture.box(x - 7, top, 14, height, ("#fff0cc", "#a8865c"), 3, LEAD)
    picture.glow(x, top - 11, 22, "#ffd27a", 0.7)
    picture.shape([(x, top - 23), *arc(x, top - 8, 4.5, 6, -20, 200)], ("#ffb43c", "#fffbe8"))


def wall() -> Picture:
    picture, rng = Picture(WIDTH, HEIGHT, "#12131c", scale=1), Random(3)
    for course in range(HEIGHT // 40):
        for left in range(-40 * (course % 2), WIDTH, 80):
            grey = rng.randint(34, 44)
            shades = tuple(f"#{level:02x}{level + 1:02x}{level + 14:02x}" for level in (grey, grey - 6))
            picture.box(left + 1, course * 40 + 1, 78, 38, shades, 3)
    picture.wash(clouds(WIDTH // 2, HEIGHT // 2, 5, 60), ("#05060c70", "#05060c00"))
    picture.vignette("#04050a", 0.8)
    picture.box(0, HEIGHT - 18, WIDTH, 18, ("#34333f", "#16161e"))
    for x, height in ((62, 44), (88, 70), (114, 30), (686, 36), (712, 66), (738, 48)):
        candle(picture, x, height)
    return picture


def background() -> Picture:
    picture = wall()
    right, bottom = LEFT + COLUMNS * CELL, TOP + ROWS * CELL
    window(picture, LEFT, TOP, COLUMNS * CELL, bottom, 112)
    for column in range(1, COLUMNS):
        picture.box(LEFT + column * CELL, TOP, 1, ROWS * CELL, "#8fb0ff14")
    for row in range(1, ROWS):
        picture.box(LEFT, TOP + row * CELL, COLUMNS * CELL, 1, "#8fb0ff14")
    rose(picture, 400, 80, 42)
    for x in (322, 478):
        rose(picture, x, 104, 20)
    picture.box(LEFT - 2, TOP - 8, right - LEFT + 4, 6, STONE, 0, LEAD)
    window(picture, 70, 170, 120, 262, 62)
    window(picture, 610, 170, 120, 410, 62)
    return picture


def title() -> Picture:
    """Two finished windows, with room for the menu between them."""
    picture, rng = wall(), Random(11)
    for left in (60, 628):
        picture.glow(left + 56, 400, 230, "#7f9cff", 0.16)
        window(picture, left, 250, 4 * CELL, 250 + 12 * CELL, 74)
        rose(picture, left + 56, 218, 27)
        for row in range(12):
            for column in range(4):
                picture.stamp(pane(rng.choice(GLASS)), left + (column + 0.5) * CELL, 250 + (row + 0.5) * CELL)
    rose(picture, 400, 84, 58)
    return picture


def pane(colour: str = "#ffffff") -> Picture:
    """A square of cut glass in its lead. White takes a tint."""
    picture = Picture(CELL, CELL, LEAD)
    near, far, inner, outer = 1.2, CELL - 1.2, 7, CELL - 7
    picture.box(near, near, far - near, far - near, colour, 3)
    picture.shape([(near, near), (inner, inner), (inner, outer), (near, far)], "#00000018")
    picture.shape([(far, near), (far, far), (outer, outer), (outer, inner)], "#00000048")
    picture.shape([(near, far), (inner, outer), (outer, outer), (far, far)], "#00000066")
    picture.box(inner, inner, outer - inner, outer - inner, ("#00000038", "#00000010"))
    picture.line([(9.5, 15), (15, 9.5)], colour, 1.8)
    picture.line([(11, 18.5), (18.5, 11)], faded(colour, 0.7), 0.8)
    return picture


def ghost() -> Picture:
    picture = Picture(CELL, CELL)
    picture.box(2.5, 2.5, CELL - 5, CELL - 5, "#ffffff22", 3)
    picture.line([(3, 3), (CELL - 3, 3), (CELL - 3, CELL - 3), (3, CELL - 3), (3, 3)], "#ffffffb0", 1.5)
    return picture


def chink(pitch: float, seconds: float) -> Samples:
    """Struck glass, whose overtones are not harmonic."""
    return mix(*(sweep("sine", pitch * over, pitch * over, seconds, 6 / seconds) / over for over in (1, 2.32, 4.25)))


def shatter(seconds: float) -> Samples:
    rng = Random(2)
    shards = (after(rng.uniform(0, seconds), 0.3 * chink(rng.uniform(1500, 3200), 0.12)) for _ in range(16))
    return mix(0.7 * burst(seconds, 3000, 11000, 12), *shards)


def make(out: Folder) -> None:
    out.picture("background", background())
    out.picture("title", title())
    out.picture("pane", pane())
    out.picture("ghost", ghost())
    out.sound("move", chink(880, 0.04), 0.14)
    out.sound("turn", mix(chink(1175, 0.08), after(0.025, chink(1568, 0.08))), 0.22)
    out.sound("hold", jingle("triangle", "A5 D5", 0.05, 0.12), 0.35)
    out.sound("land", mix(sweep("sine", 190, 110, 0.1, 30), 0.35 * chink(700, 0.1)), 0.4)
    out.sound("drop", mix(boom(0.2, 500), 0.4 * chink(1400, 0.16)), 0.5)
    out.sound("clear", mix(0.6 * shatter(0.3), jingle("bell", "D5 A5 D6", 0.06, 0.3)), 0.5)
    out.sound("clear-four", mix(0.7 * shatter(0.45), jingle("bell", "D5 F#5 A5 D6 F#6 A6+D6", 0.06, 0.6)))
    out.sound("level-up", after(0.1, jingle("reed", "A4+E5 D5+A5 F#5+A5+D6", 0.13, 0.5)), 0.5)
    out.sound("game-over", mix(jingle("bell", "A4 F4 E4 D4+A3+D3", 0.3, 1.2), 0.4 * shatter(0.6)))
    out.music(songs.falling_blocks())
