"""Turns text into quads. Glyphs are drawn at the size that they have on the monitor, where shaping has put them."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from operator import attrgetter
from typing import TypeAlias

import numpy as np

from tomlplay.base.arrays import Array, Floats
from tomlplay.frontends.rendering.atlas import Atlas
from tomlplay.frontends.rendering.glyphs import glyph_block
from tomlplay.frontends.rendering.quads import PIXELATED, Quads, joined
from tomlplay.frontends.rendering.shaders import FILTER, PICTURE
from tomlplay.frontends.rendering.snapping import HALF, PixelGrid
from tomlplay.graphics.canvas import BLACK, NATURAL, WHITE, PerItem, Rect, Text, Words, simplified
from tomlplay.graphics.colors import packed
from tomlplay.graphics.text.bidi import Levels
from tomlplay.graphics.text.font import LINE_HEIGHT, Font
from tomlplay.graphics.text.font_set import FontSet
from tomlplay.graphics.text.lines import Line, whole_and_levels
from tomlplay.graphics.text.raster import has_colors, is_crisp
from tomlplay.graphics.text.typefaces import EM, Typeface

_LARGEST = 256  # pixels for an em; larger letters are stretched from these
_SMALL = 40  # pixels for an em, under which letters are placed to a fraction of a pixel
_FRACTIONS = 3
_SHADOW = 0.06  # ems down and to the right
_CROWDED = 1 << 23  # texels of letters, as text that keeps changing size leaves behind
_LINES_KEPT = 4096
_UNCHANGING = {"width": NATURAL, "height": NATURAL, "angle": 0, "frame": 0, "outline": 0, "radius": 0}
_INHERITED = ("x", "y", "angle", "scale", "opacity", "layer")  # by letters, from their sprite
style_of = attrgetter("font", "size", "shadow", "outline", "outline_color", "layer", "clip")
"""Texts that agree on this can become quads together."""

_Setting: TypeAlias = tuple[Font, float, float, float, float, bool]
"""A font; texels for an em, as drawn and as spaced; `Text.align`; the rim; and whether this is a rim or a shadow."""


class Lettering:
    def __init__(self, atlas: Atlas) -> None:
        self._atlas = atlas
        self.forget()

    def forget(self) -> None:
        """Forget where letters lie in the atlas."""
        self._glyph = cache(self._draw_glyph)
        self._line = lru_cache(_LINES_KEPT)(self._set_line)
        self._words = lru_cache(_LINES_KEPT)(lambda words, *rest: list(self._set_words(Words(*words), *rest)))
        self._texels = 0
        self._colored: list[int] = []

    @property
    def crowded(self) -> bool:
        """Whether the atlas should be cleared."""
        return self._texels > _CROWDED

    def to_quads(self, texts: list[Text], fonts: FontSet, grid: PixelGrid, visible: Rect) -> Quads | None:
        """For texts of one style, counted from the surface's corner. `visible` is in the texts' own space."""
        style, pixels = texts[0], grid.pixels
        font, em = fonts[style.font], style.size * pixels
        if not 1 <= em < 1e6:
            return None
        stretch = max(em / _LARGEST, 1)
        size = round(em * 4) / 4 if em < _SMALL else round(em / stretch)
        rim = round(min(style.outline * pixels / stretch, size / 2) * 4) / 4 if style.outline > 0 else 0
        coats: list[tuple[int | None, float, int]] = []
        coats += [(style.shadow, rim, max(1, round(em * _SHADOW)))] if style.shadow else []
        coats += [(style.outline_color, rim, 0)] if rim else []
        coats += [(None, 0, 0)]

        lines, looks = [], list[float]()
        for text in texts:
            if not (shown := _lines_in_view(text, font, visible)):
                continue
            origin = [float(grid.origin_at(text.anchor, axis)) for axis in (0, 1)]
            for color, stroke, drop in coats:
                setting = font, size, em / stretch, text.align, stroke, color is not None
                for line, left, baseline in shown:
                    lines.append(self._glyphs(line, setting))
                    looks += left * pixels + origin[0], baseline * pixels + origin[1]
                    looks += drop, text.color if color is None else color, text.opacity
        if not (count := sum(map(len, lines))):
            return None
        x, y, picture, page, lefts, baselines, drops, colors, opacities = _per_glyph(lines, looks)
        scale = stretch / pixels
        columns: dict[str, PerItem] = {
            **_UNCHANGING,
            "x": x * scale + (np.floor(lefts + HALF) + drops) / pixels,
            "y": y * scale + (np.floor(baselines + HALF) + drops) / pixels,
            "color": self._tints(colors, picture),
            "flags": PIXELATED * is_crisp(font.main, size),
            "opacity": opacities,
            "picture": picture.astype(np.int32),
            "page": simplified(page),
            "scale": scale,
            "layer": style.layer,
        }
        return Quads(count, columns, style.clip, PICTURE if stretch == 1 else PICTURE | FILTER)

    def with_words(self, sprites: Quads, words: Sequence[Words], fonts: FontSet, pixels: float) -> Quads:
        """The sprites, each followed by its letters, so that one batch keeps them in order."""
        rows = np.atleast_1d(sprites.columns.pop("row")).tolist()
        places = dict(zip(rows, range(sprites.count), strict=True))
        columns = {name: np.broadcast_to(sprites.columns[name], sprites.count) for name in _INHERITED}
        lines, looks = [], list[float]()
        for each in words:
            if (place := places.get(each.row)) is not None:
                on_any_row = 0, each.text, tuple(each.lines), *each[3:]
                zoom = abs(columns["scale"].item(place)) * pixels
                for letters, look in self._words(on_any_row, fonts[each.font], zoom, pixels):
                    lines.append(letters)
                    looks += place, *look
        if not (count := sum(map(len, lines))):
            return sprites
        x, y, picture, page, owners, lefts, baselines, scale, colors, flags = _per_glyph(lines, looks)
        owner = {name: column[owners.astype(np.intp)] for name, column in columns.items()}
        across, down, turn = (x + lefts) * scale, (y + baselines) * scale, np.radians(owner["angle"])
        # Upright letters lie on whole pixels, and all round alike only if their sprite's centre does.
        centre_x, centre_y = (
            np.where(turn, owner[axis], np.floor(owner[axis] * pixels + HALF) / pixels) for axis in "xy"
        )
        own: dict[str, PerItem] = {
            **_UNCHANGING,
            **owner,
            "x": centre_x + across * np.cos(turn) - down * np.sin(turn),
            "y": centre_y + across * np.sin(turn) + down * np.cos(turn),
            "color": self._tints(colors, picture),
            "flags": flags.astype(np.int32),
            "picture": picture.astype(np.int32),
            "page": page,
            "scale": scale,
        }
        order = np.concatenate((np.arange(sprites.count), owners)).argsort(kind="stable")
        return joined([sprites, Quads(count, own, sprites.clip)]).take(order)

    def _set_words(
        self, words: Words, font: Font, zoom: float, pixels: float
    ) -> Iterator[tuple[Floats, tuple[float, ...]]]:
        """Each line's glyphs; and its start in texels from the sprite's centre, units for a texel, colour and flags."""
        if not 1 <= words.size * zoom < 1e6:
            return
        # A sprite's scale may change each frame, so letters are drawn only at doublings of their plain size.
        em = min(words.size * pixels * 2 ** math.ceil(math.log2(zoom / pixels)), _LARGEST)
        size, texels = round(em * 4) / 4, em / words.size
        rim, height = round(min(words.outline * texels, _LARGEST / 2) * 4) / 4, LINE_HEIGHT * words.size
        top = words.y - len(words.lines) * height / 2 + font.baseline * words.size
        flags = PIXELATED * is_crisp(font.main, words.size * zoom)
        for color, stroke in [(BLACK, rim)] * bool(rim) + [(packed(words.color), 0)]:
            for index, line in enumerate(words.lines):
                left = words.x - font.width(line) * words.size / EM / 2
                start = round(left * texels, 0), round((top + index * height) * texels, 0)
                glyphs = self._glyphs(line, (font, size, em, 0.5, stroke, bool(stroke)))
                yield glyphs, (*start, zoom / pixels / texels, color, flags)

    def _tints(self, colors: Floats, pictures: Floats) -> Array:
        """Glyphs with colours of their own take only the text's opacity."""
        tints = colors.astype(np.uint32)
        if self._colored:
            tints[np.isin(pictures, self._colored)] |= WHITE & ~0xFF
        return tints

    def _glyphs(self, line: str, setting: _Setting) -> Floats:
        if type(line) is not Line:
            return self._line(line, None, setting)[0]
        glyphs, starts = self._line(line.whole, line.levels, setting)
        return glyphs if len(line) == len(line.whole) else glyphs[np.less(starts, len(line))]

    def _set_line(self, line: str, levels: Levels | None, setting: _Setting) -> tuple[Floats, list[int]]:
        """For each glyph: the x and y of its centre in texels from the baseline's start, its picture and its page.

        Apart from those, the index of each one's character.
        """
        font, size, em, align, stroke, is_beneath = setting
        levels = levels or whole_and_levels(line)[1]
        shaped = font.glyphs(line, levels, as_drawn=True)
        # The system's fonts may leave some of the measured room unused.
        pen = align * (font.width(Line(line, line, levels) if levels else line) - sum(each.advance for each in shaped))
        placed, starts = [], []
        for face, glyph, start, advance, x, y, scale in shaped:
            if face:
                fractions = _FRACTIONS if size < _SMALL and not face.pixel else 1
                whole, part = divmod(math.floor((pen + x) * em / EM * fractions + HALF), fractions)
                if drawn := self._glyph(face, glyph, size * scale, stroke, part / fractions, is_beneath):
                    placed.append((whole + drawn[0], drawn[1] - round(y * em / EM), drawn[2], drawn[3]))
                    starts.append(start)
            pen += advance
        return np.array(placed, np.float64).reshape(-1, 4), starts

    def _draw_glyph(
        self, face: Typeface, glyph: int, size: float, stroke: float, shift: float, is_beneath: bool
    ) -> tuple[float, float, int, float] | None:
        """A glyph's centre from the pen, its picture and its page, or None if it leaves no ink."""
        colored = has_colors(face, glyph)
        if (colored and is_beneath) or not (drawn := glyph_block(face, glyph, size, shift, stroke)):
            return None
        x, y, block = drawn
        self._texels += (block.width + 6) * (block.height + 6)
        picture = self._atlas.add(block)
        self._colored += [picture] * colored
        return x, y, picture, float(self._atlas.table[picture, 3])


def _per_glyph(lines: list[Floats], looks: list[float]) -> list[Floats]:
    """The columns of the lines' glyphs, and then those of `looks`, which has as many numbers for each line."""
    per_line = np.array(looks, np.float64).reshape(len(lines), -1).T
    return [*np.concatenate(lines).T, *per_line.repeat(list(map(len, lines)), axis=1)]


def _lines_in_view(text: Text, font: Font, visible: Rect) -> list[tuple[str, float, float]]:
    """Each line that may be seen, with the start of its baseline."""
    (low_x, low_y, across, down), size, shown = visible, text.size, []
    for index, line in enumerate(text.lines if text.opacity > 0 else ()):
        width, margin = font.width(line) * size / EM, 2 * size
        left = text.x - text.align * width
        baseline = text.top + (index * LINE_HEIGHT + font.baseline) * size
        if -margin - width < left - low_x < across + margin and -margin < baseline - low_y < down + margin:
            shown.append((line, left, baseline))
    return shown
