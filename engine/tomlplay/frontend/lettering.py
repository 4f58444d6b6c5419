"""Turns text into quads. Letters are drawn at the size that they have on the monitor, and spaced as `fonts` says."""

import math
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tomlplay.core import fonts
from tomlplay.core.canvas import NATURAL, Rect, Text, simplified
from tomlplay.frontend.atlas import Atlas, plain_block
from tomlplay.frontend.quads import Quads
from tomlplay.frontend.shaders import FILTER, PICTURE

_LARGEST = 256  # pixels for an em; larger letters are stretched from these
_SMALL = 40  # pixels for an em, under which letters are placed to a fraction of a pixel
_FRACTIONS = 3
_SHADOW = 0.06  # ems down and to the right
_CROWDED = 1 << 23  # texels of letters, as text that keeps changing size leaves behind
_LINES_KEPT = 4096
_SYSTEM_FONTS = (
    "DejaVuSans.ttf", "NotoSansCJK-Regular.ttc", "DroidSansFallbackFull.ttf", "segoeui.ttf", "seguisym.ttf",
    "msyh.ttc", "malgun.ttf", "Nirmala.ttf", "Arial Unicode.ttf",
)  # fmt: skip
_UNCHANGING = {"width": NATURAL, "height": NATURAL, "angle": 0, "frame": 0, "outline": 0, "radius": 0, "flags": 0}


class _Line(NamedTuple):
    """The letters' centres, in texels from the start of the baseline."""

    letters: int
    x: Any
    y: Any
    picture: Any
    page: Any


class Lettering:
    def __init__(self, atlas: Atlas) -> None:
        self._atlas = atlas
        self.forget()

    def forget(self) -> None:
        """Forget where letters lie in the atlas."""
        self._glyph = cache(self._draw_glyph)
        self._line = lru_cache(_LINES_KEPT)(self._set_line)
        self._texels = 0

    @property
    def crowded(self) -> bool:
        """Whether the atlas should be cleared."""
        return self._texels > _CROWDED

    def to_quads(self, text: Text, pixels: float, origin: tuple[float, float], visible: Rect) -> Iterator[Quads]:
        """One unit of the text's space is `pixels` wide, and its point (0, 0) lies at the pixel `origin`."""
        em = text.size * pixels
        if not 1 <= em < 1e6 or text.opacity <= 0:
            return
        stretch = max(em / _LARGEST, 1)
        size = round(em * 4) / 4 if em < _SMALL else round(em / stretch)
        rim = round(min(text.outline * pixels / stretch, size / 2) * 4) / 4 if text.outline > 0 else 0
        coats = [(text.shadow, rim, max(1, round(em * _SHADOW)))] if text.shadow else []
        coats += [(text.outline_color, rim, 0)] if rim else []
        coats += [(text.color, 0, 0)]

        shown = []
        for index, line in enumerate(text.lines):
            width, margin = fonts.text_width(line, text.font, text.size), 2 * text.size
            left = text.x - text.align * width
            baseline = text.top + index * fonts.line_height(text.size) + fonts.BASELINE * text.size
            across = visible.left - margin - width < left < visible.left + visible.width + margin
            if across and visible.top - margin < baseline < visible.top + visible.height + margin:
                x, y = round(left * pixels + origin[0]), round(baseline * pixels + origin[1])
                shown.append((line, x - origin[0], y - origin[1]))

        scale, needs = stretch / pixels, PICTURE if stretch == 1 else PICTURE | FILTER
        shared = {**_UNCHANGING, "scale": scale, "opacity": text.opacity, "layer": text.layer}
        for color, stroke, drop in coats:
            for line, start, level in shown:
                row = self._line(line, text.font, size, em / stretch, stroke)
                if row.letters:
                    places = {
                        "x": row.x * scale + (start + drop) / pixels,
                        "y": row.y * scale + (level + drop) / pixels,
                    }
                    columns = {**shared, **places, "color": color, "picture": row.picture, "page": row.page}
                    yield Quads(row.letters, columns, text.clip, needs)

    def _set_line(self, line: str, font: str, size: float, em: float, stroke: float) -> _Line:
        letters, pen, fractions = [], 0.0, _FRACTIONS if size < _SMALL else 1
        for character in fonts.composed(line):
            whole, part = divmod(round(pen * fractions), fractions)
            if glyph := self._glyph(character, font, size, stroke, part / fractions):
                letters.append((whole + glyph[0], *glyph[1:]))
            pen += fonts.advance(character, font) * em
        if not letters:
            return _Line(0, 0, 0, 0, 0)
        x, y, picture, page = np.array(letters).T
        one_page = len({letter[3] for letter in letters}) == 1
        return _Line(len(letters), x, y, picture.astype(np.int32), simplified(page[0]) if one_page else page)

    def _draw_glyph(
        self, character: str, font: str, size: float, stroke: float, shift: float
    ) -> tuple[float, float, int, float] | None:
        """A letter's centre from the pen, its picture and its page, or None if it leaves no ink."""
        if fonts.is_blank(character):
            return None
        face = _face_for(character, font, size)
        left, top, right, bottom = face.getbbox(character, anchor="ls", stroke_width=stroke)
        left, top = math.floor(left) - 2, math.floor(top) - 2
        ink = Image.new("L", (math.ceil(right) + 3 - left, math.ceil(bottom) + 2 - top))
        ImageDraw.Draw(ink).text((shift - left, -top), character, 255, face, "ls", stroke_width=stroke)
        self._texels += (ink.width + 6) * (ink.height + 6)
        picture = self._atlas.add(plain_block(ink))
        return left + ink.width / 2, top + ink.height / 2, picture, float(self._atlas.table[picture, 3])


def _face_for(character: str, font: str, size: float) -> ImageFont.FreeTypeFont:
    if holder := fonts.font_with(character, font):
        return fonts.face(holder, size)
    for name in _SYSTEM_FONTS:
        if (face := _system_face(name)) and fonts.has_glyph(face, character):
            # Layout cannot depend on what a machine has installed, so a wide letter shrinks to the room that it got.
            room, width = fonts.advance(character, font) * face.size, face.getlength(character)
            return face.font_variant(size=max(1, size * room / width if 0 < room < width else size))
    return fonts.face("regular", size)


@cache
def _system_face(name: str) -> ImageFont.FreeTypeFont | None:
    try:
        return ImageFont.truetype(name, 48, layout_engine=ImageFont.Layout.BASIC)
    except OSError:
        return None
