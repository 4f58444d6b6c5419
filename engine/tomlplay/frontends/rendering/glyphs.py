"""Readies glyphs for the atlas."""

import numpy as np

from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.frontends.rendering.atlas import Block
from tomlplay.graphics.text.raster import Ink, draw_glyph
from tomlplay.graphics.text.typefaces import EM, Typeface
from tomlplay.media.images import AssetBudget, Embedded
from tomlplay.media.texels import load_texels, resampled

_MARGIN = 2  # clear texels: the atlas's rim, and one in which an edge can fade when the glyph is turned
_LARGEST_PNG = 1024  # pixels along a side; a font's own are 160 or less


def glyph_block(face: Typeface, glyph: int, size: float, shift: float, rim: float) -> tuple[float, float, Block] | None:
    """A glyph's centre from the pen, and its texels. None if it leaves no ink."""
    ink = draw_glyph(face, glyph, size, shift, rim) or _from_png(face, glyph, size)
    if ink is None:
        return None
    rows, columns = ink.pixels.shape[:2]
    height, width = rows + 2 * _MARGIN, columns + 2 * _MARGIN
    texels = np.zeros((height, width, 4), np.uint8)
    texels[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN] = np.atleast_3d(ink.pixels)  # coverage alone stands for white
    block = Block(1, 1, width, height, [(0, 0, width - 2, height - 2, texels.view(np.uint32)[..., 0])])
    return ink.left + columns / 2, ink.top + rows / 2, block


def _from_png(face: Typeface, glyph: int, size: float) -> Ink | None:
    """Some fonts of emoji hold pictures, and no outlines."""
    if not (png := face.font.get_glyph_color_png(glyph)) or not (extents := face.font.get_glyph_extents(glyph)):
        return None
    left, top, width, height = (round(side * size / EM) for side in extents)
    if not (0 < width <= _LARGEST_PNG and 0 < -height <= _LARGEST_PNG):
        return None
    try:
        texels = next(load_texels(Embedded("a glyph", png.data), AssetBudget(Limits(image_side=_LARGEST_PNG))))
    except Fault:
        return None
    return Ink(left, -top, resampled(texels, width, -height))
