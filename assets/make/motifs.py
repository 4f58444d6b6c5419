"""Things that more than one game draws."""

import math
from random import Random

from .draw import Paint, Picture, Point, clouds, faded, polar, soften, star


def starfield(picture: Picture, seed: int, count: int, brightness: float = 0.8) -> None:
    rng = Random(seed)
    for index in range(count):
        x, y = rng.uniform(0, picture.width), rng.uniform(0, picture.height)
        colour = rng.choice(["#ffffff", "#bcd8ff", "#ffe6c8"])
        picture.dot(x, y, rng.uniform(0.4, 1.1), faded(colour, rng.uniform(0.2, 1) * brightness))
        if index % 30 == 0:
            picture.glow(x, y, 9, colour, 0.3 * brightness)
            picture.shape(star(x, y, 6, 0.9, 4), faded(colour, brightness))


def nebula(picture: Picture, seed: int, colour: str, strength: float) -> None:
    field = clouds(picture.width // 4, picture.height // 4, seed, 220, 1.45)
    picture.wash(field**2.2, (faded(colour, 0), faded(colour, strength)))


def planet(radius: int, seed: int, bands: tuple[str, ...], air: str, night: str) -> Picture:
    centre = radius + radius // 3
    picture = Picture(2 * centre, 2 * centre, scale=1)
    picture.dot(centre, centre, radius, bands[0])
    picture.atop = True
    picture.wash(clouds(24, 160, seed, 30), bands)
    picture.glow(centre - radius * 0.6, centre - radius * 0.7, radius, air, 0.5)
    for _ in range(2):
        picture.glow(centre + radius * 0.55, centre + radius * 0.6, radius * 1.8, night)
    return picture.halo(air, radius / 12, 0.55)


def ridge(width: int, level: float, bottom: float, height: float, seed: int, waves: int = 3) -> list[Point]:
    """A range of hills whose two ends meet."""
    rng = Random(seed)
    phases = [(n, rng.uniform(0, math.tau)) for n in range(1, waves + 1)]
    crest = [
        (float(x), level + height * sum(math.sin(x / width * math.tau * n + phase) / n for n, phase in phases))
        for x in range(-4, width + 5, 2)
    ]
    return [*crest, (width + 4, bottom), (-4, bottom)]


def pine(picture: Picture, x: float, foot: float, height: float, paint: Paint) -> None:
    picture.box(x - height * 0.04, foot - height * 0.3, max(2, height * 0.08), height * 0.3, paint)
    for tier in range(4):
        base, spread = foot - height * (0.12 + 0.18 * tier), height * (0.27 - 0.05 * tier)
        picture.shape([(x - spread, base), (x, base - height * 0.35), (x + spread, base)], paint)


def heart(size: int, paint: Paint, edge: str) -> Picture:
    picture = Picture(size, size)
    outline = [(0.5, 0.3), (0.5, 0.3), (0.64, 0.08), (0.94, 0.16), (0.94, 0.54), (0.5, 0.9), (0.5, 0.9)]
    outline += [(0.06, 0.54), (0.06, 0.16), (0.36, 0.08)]
    picture.shape(soften([(x * size, y * size) for x, y in outline]), paint, edge, size / 22)
    picture.oval(size * 0.28, size * 0.32, size * 0.09, size * 0.07, "#ffffffb0")
    return picture


def gem(picture: Picture, x: float, y: float, rx: float, ry: float, shades: tuple[str, str, str], edge: str) -> None:
    """A cut stone; `shades` run from light to dark."""
    top, right, bottom, left, peak = (x, y - ry), (x + rx, y), (x, y + ry), (x - rx, y), (x - rx / 8, y - ry / 8)
    picture.shape([top, right, bottom, left], shades[1], edge, max(0.7, rx / 12))
    picture.shape([top, peak, left], shades[0])
    picture.shape([right, bottom, peak], shades[2])
    picture.shape(star(*peak, rx * 0.5, rx * 0.11, 4), "#ffffff")


def explosion(fire: str, ring: str, seed: int, frames: int = 12) -> list[Picture]:
    pictures = []
    for frame in range(frames):
        rng, picture = Random(seed), Picture(96, 96)
        age = (frame + 0.7) / frames
        spread, left = 1 - (1 - age) ** 2.5, 1 - age
        picture.glow(48, 48, 22 + 24 * spread, fire, left)
        picture.line([polar(48, 48, 44 * spread, a) for a in range(0, 361, 6)], faded(ring, left**1.5), 0.5 + 3 * left)
        puffs = [(polar(48, 48, rng.uniform(8, 27) * spread, a), rng.uniform(8, 14)) for a in range(0, 360, 30)]
        for colour, size in (
            (fire, math.sin(math.pi * age**0.6)),
            ("#ffd166", 0.95 - age * 1.3),
            ("#ffffff", 0.7 - age * 1.7),
        ):
            for (x, y), radius in puffs if size > 0 else []:
                picture.dot(x, y, radius * size, faded(colour, left * 2.2))
        for _ in range(16):
            angle, reach = rng.uniform(0, 360), rng.uniform(28, 45) * spread
            streak = [polar(48, 48, reach - 9 * left, angle), polar(48, 48, reach, angle)]
            picture.line(streak, faded("#fff1c2", left * 2), 1.4)
        pictures.append(picture.trim())
    return pictures
