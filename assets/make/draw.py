"""A small vector canvas. Coordinates are on-screen pixels, y points down and angles are degrees clockwise."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageColor, ImageDraw, ImageFilter

Point = tuple[float, float]
Field = NDArray[np.float64]
Paint = str | tuple[str, ...]  # one colour, or the stops of a gradient from top to bottom
CLEAR = "#00000000"


def polar(x: float, y: float, radius: float, angle: float) -> Point:
    return x + radius * math.cos(math.radians(angle)), y + radius * math.sin(math.radians(angle))


def arc(x: float, y: float, rx: float, ry: float, start: float = 0, end: float = 360, steps: int = 64) -> list[Point]:
    return [(x + rx * math.cos(a), y + ry * math.sin(a)) for a in np.radians(np.linspace(start, end, steps + 1))]


def star(x: float, y: float, outer: float, inner: float, tips: int = 5, turn: float = -90) -> list[Point]:
    return [polar(x, y, inner if i % 2 else outer, turn + i * 180 / tips) for i in range(2 * tips)]


def rounded(left: float, top: float, right: float, bottom: float, radius: float) -> list[Point]:
    x0, y0, x1, y1 = left + radius, top + radius, right - radius, bottom - radius
    corners = [(x1, y1), (x0, y1), (x0, y0), (x1, y0)]
    return [point for i, (x, y) in enumerate(corners) for point in arc(x, y, radius, radius, 90 * i, 90 * i + 90, 10)]


def soften(points: Sequence[Point], cut: float = 0.25) -> list[Point]:
    """Round a closed shape by cutting its corners, first by `cut` of each side."""
    ring = np.array(points, dtype=float)
    for share in (cut, 0.25, 0.25):
        side = np.roll(ring, -1, axis=0) - ring
        ring = np.stack([ring + side * share, ring + side * (1 - share)], axis=1).reshape(-1, 2)
    return [(x, y) for x, y in ring]


def mirrored(half: Sequence[Point], axis_y: float) -> list[Point]:
    return [*half, *((x, 2 * axis_y - y) for x, y in reversed(half))]


def faded(colour: str, opacity: float) -> str:
    return f"{colour[:7]}{round(255 * min(1, max(0, opacity))):02x}"


def clouds(width: int, height: int, seed: int, size: float, roughness: float = 1.6) -> Field:
    """Noise from 0 to 1 that tiles both ways, with features about `size` pixels across."""
    frequency = np.hypot(np.fft.fftfreq(height)[:, None], np.fft.rfftfreq(width)) * size
    spectrum = np.fft.rfft2(np.random.default_rng(seed).normal(size=(height, width)))
    field = np.fft.irfft2(spectrum / (1 + frequency**2) ** (roughness / 1.5), (height, width))
    return np.asarray((field - field.min()) / np.ptp(field), dtype=np.float64)


def _shade(paint: Paint, position: Field) -> Image.Image:
    stops = np.array([ImageColor.getcolor(c, "RGBA") for c in ([paint] if isinstance(paint, str) else paint)])
    channels = [np.interp(position, np.linspace(0, 1, len(stops)), stops[:, i]) for i in range(4)]
    return Image.fromarray(np.dstack(channels).round().astype(np.uint8))


class Picture:
    """Stored at `scale` times its on-screen size. `crisp` turns smoothing off, for pixel art."""

    def __init__(self, width: int, height: int, fill: Paint = CLEAR, scale: int = 2, crisp: bool = False) -> None:
        self.width, self.height, self.scale = width, height, scale
        self.image = _shade(fill, np.linspace(0, 1, height * scale)[:, None]).resize((width * scale, height * scale))
        self.samples = 1 if crisp else 4
        self.atop = False  # while true, new paint lands only on what is already there

    def shape(self, points: Sequence[Point], paint: Paint, edge: Paint | None = None, width: float = 1.2) -> None:
        if edge:
            self.line([*points, points[0]], edge, 2 * width)
        self._paint(points, paint, 0)

    def line(self, points: Sequence[Point], paint: Paint, width: float = 1) -> None:
        self._paint(points, paint, width)

    def oval(self, x: float, y: float, rx: float, ry: float, paint: Paint, edge: Paint | None = None) -> None:
        self.shape(arc(x, y, rx, ry), paint, edge)

    def dot(self, x: float, y: float, radius: float, paint: Paint, edge: Paint | None = None) -> None:
        self.oval(x, y, radius, radius, paint, edge)

    def box(
        self, x: float, y: float, width: float, height: float, paint: Paint, radius: float = 0, edge: str | None = None
    ) -> None:
        last = 1 if self.samples == 1 else 0  # crisp shapes include their far edge
        self.shape(rounded(x, y, x + width - last, y + height - last, radius), paint, edge)

    def glow(self, x: float, y: float, radius: float, colour: str, strength: float = 1) -> None:
        reach = round(radius * self.scale)
        steps = np.linspace(-1, 1, 2 * reach)
        light = np.clip(1 - np.hypot(steps, steps[:, None]), 0, 1)
        layer = _shade((faded(colour, 0), faded(colour, strength)), light**2 * (3 - 2 * light))
        self._blend(layer, round(x * self.scale) - reach, round(y * self.scale) - reach)

    def wash(self, field: Field, paint: Paint) -> None:
        """Cover the picture with a gradient's colours, chosen by a field of values from 0 to 1."""
        self._blend(_shade(paint, field).resize(self.image.size, Image.Resampling.BICUBIC), 0, 0)

    def vignette(self, colour: str, strength: float) -> None:
        steps = np.linspace(-1, 1, 128)
        self.wash((steps**2 + steps[:, None] ** 2) ** 1.5 / 2.83, (faded(colour, 0), faded(colour, strength)))

    def stamp(self, other: "Picture", x: float, y: float, zoom: float = 1, angle: float = 0) -> None:
        size = (round(other.width * zoom * self.scale), round(other.height * zoom * self.scale))
        layer = other.image.rotate(-angle, Image.Resampling.BICUBIC, expand=True)
        size = (layer.width * size[0] // other.image.width, layer.height * size[1] // other.image.height)
        layer = layer.resize(size, Image.Resampling.LANCZOS)
        self._blend(layer, round(x * self.scale - size[0] / 2), round(y * self.scale - size[1] / 2))

    def halo(self, colour: str, radius: float, strength: float = 1) -> Self:
        blurred = self.image.getchannel("A").filter(ImageFilter.GaussianBlur(radius * self.scale))
        return self._underlay(colour, blurred.point(lambda value: min(255, round(value * strength))))

    def outline(self, colour: str) -> Self:
        """Add a one-pixel border, as pixel art has."""
        cross = ImageFilter.Kernel((3, 3), [0, 1, 0, 1, 1, 1, 0, 1, 0], scale=1)
        padded = self.image.getchannel("A").crop((-1, -1, self.image.width + 1, self.image.height + 1))
        return self._underlay(colour, padded.filter(cross).crop((1, 1, padded.width - 1, padded.height - 1)))

    def pixels(self, rows: str, palette: dict[str, str], x: int = 0, y: int = 0) -> Self:
        """Plot pixel art: one word a row, one letter a pixel, and a dot for none."""
        for down, row in enumerate(rows.split()):
            for across, letter in enumerate(row):
                if letter != ".":
                    self.box(x + across, y + down, 1, 1, palette[letter])
        return self

    def flip(self) -> Self:
        self.image = self.image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        return self

    def trim(self) -> Self:
        """Clear the outermost pixels, so that a sheet's cells never leak into each other."""
        ImageDraw.Draw(self.image).rectangle((0, 0, self.image.width - 1, self.image.height - 1), outline=CLEAR)
        return self

    def _underlay(self, colour: str, mask: Image.Image) -> Self:
        under = Image.new("RGBA", self.image.size, colour)
        under.putalpha(mask)
        self.image = Image.alpha_composite(under, self.image)
        return self

    def _paint(self, points: Sequence[Point], paint: Paint, stroke: float) -> None:
        path = np.array(points, dtype=float) * self.scale
        margin = stroke * self.scale / 2 + 1
        corner = np.floor(path.min(axis=0) - margin).astype(int)
        width, height = (int(n) for n in np.ceil(path.max(axis=0) + margin) - corner)
        mask = Image.new("L", (width * self.samples, height * self.samples))
        pen = ImageDraw.Draw(mask)
        fine = [(x, y) for x, y in np.round((path - corner) * self.samples)]
        if stroke:
            thickness = max(1, round(stroke * self.scale * self.samples))
            pen.line(fine, 255, thickness)
            for joint in fine if thickness > 2 else []:
                pen.circle(joint, (thickness - 1) / 2, 255)
        else:
            pen.polygon(fine, 255)
        layer = _shade(paint, np.linspace(0, 1, height)[:, None]).resize((width, height))
        layer.putalpha(ImageChops.multiply(layer.getchannel("A"), mask.reduce(self.samples)))
        self._blend(layer, int(corner[0]), int(corner[1]))

    def _blend(self, layer: Image.Image, left: int, top: int) -> None:
        area = (left, top, left + layer.width, top + layer.height)
        under = self.image.crop(area)
        blended = Image.alpha_composite(under, layer)
        if self.atop:
            blended.putalpha(under.getchannel("A"))
        self.image.paste(blended, area)
