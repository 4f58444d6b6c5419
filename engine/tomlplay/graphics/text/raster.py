"""Draws one glyph, for any frontend to put in a texture. Sizes are in pixels."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tomlplay.graphics.text.typefaces import EM, Typeface

Bytes: TypeAlias = NDArray[np.uint8]

_SMALL = 28  # pixels for an em, under which the tops of small letters are moved to a pixel's edge
_LONGEST, _LARGEST = 16 * EM, 32 * EM * EM  # of a glyph; only a damaged font has more
_POINT_SAMPLES = 3  # along a pixel's side, of which a pixel font takes the middle one
_RIM_SAMPLES = 160  # along an em, which make a rim's edge smooth


class Ink(NamedTuple):
    left: int
    """From the pen."""
    top: int
    """Down from the baseline."""
    pixels: Bytes
    """Rows of coverage; or for a glyph with colours of its own, rows of premultiplied red, green, blue and alpha."""


def is_crisp(face: Typeface, size: float) -> bool:
    """Whether it is a pixel font, at a size that has room for each of its squares."""
    return face.pixel * size >= 0.98 * EM


def has_colors(face: Typeface, glyph: int) -> bool:
    """Whether a glyph keeps its own colours, as an emoji does."""
    own = face.font.face
    return bool(
        own.glyph_has_color_paint(glyph) or own.get_glyph_color_layers(glyph) or face.font.get_glyph_color_png(glyph)
    )


def draw_glyph(face: Typeface, glyph: int, size: float, shift: float = 0, rim: float = 0) -> Ink | None:
    """None if it leaves no ink. It is moved right by `shift`, and grown on every side by `rim`."""
    extents = face.font.get_glyph_extents(glyph)
    if not extents or not 0 < max(map(abs, extents)) <= _LONGEST or abs(extents.width * extents.height) > _LARGEST:
        return None
    if has_colors(face, glyph):
        return _painted(face, glyph, size)
    if is_crisp(face, size):
        left, top, fine = _coverage(face, glyph, size, size, 0, _POINT_SAMPLES, reach := math.ceil(rim))
        middle = slice(_POINT_SAMPLES // 2, None, _POINT_SAMPLES)
        squares = np.where(fine[middle, middle] > 127, 255, 0).astype(np.uint8)
        return Ink(left, top, _dilated(squares, [reach] * (reach + 1)))
    height = size
    if size < _SMALL and not face.pixel and (small := face.heights_of("x")[1] * size) > 4:
        height *= math.floor(small + 0.65) / small
    samples = min(math.ceil(_RIM_SAMPLES / size), 4) if rim else 1
    left, top, fine = _coverage(face, glyph, size, height, shift, samples, math.ceil(rim))
    if rim:
        radius = rim * samples
        fine = _dilated(fine, [round(math.sqrt(max(radius**2 - row**2, 0))) for row in range(round(radius) + 1)])
        fine = fine.reshape(len(fine) // samples, samples, -1, samples).mean((1, 3)).round().astype(np.uint8)
    return Ink(left, top, fine)


def _coverage(face: Typeface, glyph: int, width: float, height: float, shift: float, samples: int, margin: int) -> Ink:
    """With `samples` values along each side of a pixel, and at least `margin` clear pixels around."""
    import uharfbuzz as hb

    x, y, across, down = face.font.get_glyph_extents(glyph)
    left, right = math.floor(x * width / EM) - margin, math.ceil((x + across) * width / EM + shift) + margin
    top, bottom = math.floor(-y * height / EM) - margin, math.ceil(-(y + down) * height / EM) + margin
    columns, rows = max(right - left, 1) * samples, max(bottom - top, 1) * samples
    raster = hb.RasterDraw()
    raster.transform = width * samples / EM, 0, 0, -height * samples / EM, shift * samples, 0
    raster.extents = hb.RasterExtents(left * samples, top * samples, columns, rows, 0)
    raster.draw_glyph(face.font, glyph)
    return Ink(left, top, np.frombuffer(raster.render().buffer, np.uint8).reshape(rows, -1)[:, :columns])


def _painted(face: Typeface, glyph: int, size: float) -> Ink | None:
    """None for a glyph that is a PNG, which the frontend decodes."""
    import uharfbuzz as hb

    raster = hb.RasterPaint()
    raster.transform = size / EM, 0, 0, -size / EM, 0, 0
    raster.set_glyph_extents(face.font.get_glyph_extents(glyph))
    if not (raster.paint_glyph_or_fail(face.font, glyph) and (image := raster.render()) and image.buffer):
        return None
    left, top, columns, rows, _ = image.extents
    return Ink(left, top, np.frombuffer(image.buffer, np.uint8).reshape(rows, -1, 4)[:, :columns, [2, 1, 0, 3]])


def _dilated(pixels: Bytes, reaches: list[int]) -> Bytes:
    """Spread by a shape that reaches so far to each side, in each row from its middle outward."""
    result, widened, reached = pixels.copy(), pixels.copy(), 0
    for row, reach in reversed(list(enumerate(reaches))):
        for step in range(reached + 1, reach + 1):
            np.maximum(widened[:, step:], pixels[:, :-step], out=widened[:, step:])
            np.maximum(widened[:, :-step], pixels[:, step:], out=widened[:, :-step])
        reached, kept = reach, len(pixels) - row
        np.maximum(result[row:], widened[:kept], out=result[row:])
        np.maximum(result[:kept], widened[row:], out=result[:kept])
    return result
