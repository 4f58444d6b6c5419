"""Nexus Defense: steel drones swarm over a glowing reactor in deep space."""

from . import songs
from .draw import Picture, arc, faded, polar, soften, star
from .motifs import explosion, gem, nebula, planet, starfield
from .output import Folder
from .synth import after, boom, jingle, mix, sweep

INK, CYAN, PINK = "#0a0e22", "#4fd8ff", "#ffb3de"
BLUE, RED = ("#b8f4ff", "#2fa8ff", "#1450d8"), ("#ffc0a8", "#ff4545", "#b80f35")


def ship(visor: tuple[str, str, str], crystal: bool = False) -> Picture:
    picture = Picture(60, 60)
    for x in (2, 43):
        for y in (2, 43):
            picture.box(x, y, 15, 15, ("#7482ad", "#394468"), 4.5, INK)
            picture.dot(x + (5 if x < 30 else 10), y + (5 if y < 30 else 10), 2.6, visor[:2])
    hull = soften([(17, 4), (43, 4), (56, 17), (56, 43), (43, 56), (17, 56), (4, 43), (4, 17)], 0.12)
    picture.shape(hull, ("#b9a3b8", "#54405f") if crystal else ("#f2f6ff", "#aab6d8", "#6a78a6"), INK, 1.4)
    picture.line([(19, 7), (41, 7)], "#ffffffb0", 1.4)
    picture.box(26, 5, 8, 9, visor[1:], 1.5)
    picture.shape(soften([(8, 17), (52, 17), (50, 34), (30, 39), (10, 34)], 0.16), visor, INK, 1.8)
    picture.line([(14, 21), (31, 21)], "#ffffffd0", 1.8)
    picture.line([(36, 21), (38, 21)], "#ffffffd0", 1.8)
    for x in range(20, 41, 5):
        picture.line([(x, 45), (x, 50)], "#2a3256", 2.2)
    if crystal:
        picture.glow(30, 34, 27, "#ff2050", 0.85)
        for x, y, rx, ry in ((19, 44, 5.5, 10), (41, 44, 5.5, 10), (30, 35, 11, 21)):
            gem(picture, x, y, rx, ry, ("#ff9aa8", "#ff1f4b", "#99062e"), "#fff0f4")
    return picture


def space(width: int, height: int) -> Picture:
    picture = Picture(width, height, ("#080b20", "#111740", "#0c0f2c"), scale=1)
    nebula(picture, 11, "#6a35c8", 0.42)
    nebula(picture, 14, "#1580b8", 0.3)
    starfield(picture, 4, 260, 0.65)
    return picture


def reactor(picture: Picture, x: float, y: float, radius: float, light: float) -> None:
    picture.glow(x, y, radius * 1.1, "#2f7dff", 0.9 * light)
    for size, pieces, width in ((1, 3, 0.012), (0.88, 24, 0.04), (0.7, 6, 0.07), (0.54, 2, 0.015)):
        for piece in range(pieces):
            start, reach = piece * 360 / pieces + size * 90, radius * size
            outer = arc(x, y, reach, reach, start, start + 290 / pieces, 40)
            inner = arc(x, y, reach - radius * width, reach - radius * width, start + 290 / pieces, start, 40)
            picture.shape(outer + inner, faded(CYAN, 0.7 * light))
    corners = [polar(x, y, radius * 0.38, angle) for angle in range(-90, 271, 60)]
    for index, shade in enumerate(("#8feaff", "#3f9cf0", "#2562cf", "#3a8ae8", "#74d8ff", "#d8faff")):
        picture.shape([(x, y), corners[index], corners[index + 1]], faded(shade, light))
    picture.glow(x, y, radius * 0.3, "#ffffff", light)


def header() -> Picture:
    picture = Picture(640, 160)
    fleet = [(48, 100, 0.65, BLUE), (128, 44, 0.8, RED), (192, 116, 0.9, BLUE)]
    fleet += [(452, 46, 0.9, BLUE), (510, 118, 0.8, RED), (592, 62, 0.65, RED)]
    for first, second in ((0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5)):
        picture.line([fleet[first][:2], fleet[second][:2]], PINK, 2)
    picture.halo("#ff5fc0", 3, 2.5)
    core = Picture(640, 160)
    reactor(core, 320, 80, 72, 1)
    picture.stamp(core, 320, 80)
    picture.shape(star(320, 80, 46, 3, 4), "#ffffffd0")
    for x, y, zoom, visor in fleet:
        picture.stamp(ship(visor, crystal=x == 452), x, y, zoom, (x - 320) / 22)
    return picture


def make(out: Folder) -> None:
    for name, visor in (("blue", BLUE), ("red", RED)):
        out.picture(f"ship-{name}", ship(visor))
        out.picture(f"ship-{name}-crystal", ship(visor, crystal=True))
    out.sheet("explosion", [explosion("#ff6a3d", CYAN, 1)])
    out.picture("header", header())
    field = space(800, 600)
    for x in range(0, 801, 50):
        field.line([(x, 0), (x, 600)], "#4fd8ff0e")
        field.line([(0, x), (800, x)], "#4fd8ff0e")
    reactor(field, 400, 300, 200, 0.17)
    field.vignette("#02030c", 0.7)
    out.picture("field", field)
    menu = space(800, 660)
    menu.stamp(planet(300, 2, ("#0c2a6e", "#1d62b8", "#123d8a", "#52b4e0"), CYAN, INK), 740, 790)
    menu.stamp(planet(34, 5, ("#5a3a8e", "#c07ac8"), PINK, INK), 80, 440)
    menu.vignette("#02030c", 0.5)
    out.picture("menu", menu)
    out.sound("link", mix(sweep("sine", 520, 1040, 0.14, 14), 0.4 * sweep("sine", 790, 1570, 0.14, 14)), 0.25)
    out.sound("explode", mix(boom(0.5, 900), 0.3 * sweep("saw", 1400, 180, 0.14, 16)))
    out.sound("crystal", mix(jingle("bell", "D6 G#6 D7", 0.06, 0.5), 0.6 * sweep("saw", 147, 139, 0.5, 5)), 0.5)
    out.sound("game-over", mix(boom(1.2, 400), after(0.2, jingle("saw", "A4 F4 E4 D4+A3+D3", 0.22, 0.8))))
    out.music(songs.nexus_defense())
