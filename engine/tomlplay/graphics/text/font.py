"""A font as a game names it: one typeface, and those that stand in for the letters that it lacks."""

import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from tomlplay.graphics.text import system
from tomlplay.graphics.text.bidi import Levels, levels_of, line_levels
from tomlplay.graphics.text.characters import cluster_bounds
from tomlplay.graphics.text.lines import Line, split_lines, whole_and_levels
from tomlplay.graphics.text.shaping import Glyph, Shaper
from tomlplay.graphics.text.typefaces import Typeface
from tomlplay.graphics.text.wrapping import Wrapper

LINE_HEIGHT = 1.25
"""In ems."""
_BASELINE = 0.96  # ems


class _PlainAdvances(dict[str, int]):
    """Of the characters that need no shaping: the letters of a built-in typeface, which is not kerned."""

    def __init__(self, face: Typeface) -> None:
        self._face = face

    def __missing__(self, character: str) -> int:
        glyph = self._face.is_built_in and self._face.glyph_of(character)
        if not glyph or unicodedata.category(character)[0] in "CM":
            raise KeyError(character)
        return self.setdefault(character, self._face.font.get_glyph_h_advance(glyph))


class Font:
    """Lengths are in `typefaces.EM`."""

    def __init__(self, faces: Sequence[Typeface], language: str) -> None:
        self.main = main = faces[0]
        bottom, top = (0, 0) if main.is_built_in else main.heights_of("H")
        self.baseline = (LINE_HEIGHT + bottom + top) / 2 if top else _BASELINE
        """Ems from the top of a line down to its baseline, such that capitals are in its middle."""
        self._shaper = Shaper(faces, language)
        self._plain = _PlainAdvances(main)
        self._width = lru_cache(4096)(self._measure)
        self.wrap = lru_cache(4096)(self._wrap)
        self.carets = lru_cache(16)(self._carets)

    def width(self, line: str) -> int:
        return self._width(line.whole, line.levels) if type(line) is Line else self._width(line)

    def _measure(self, line: str, levels: Levels | None = None) -> int:
        try:
            return sum(map(self._plain.__getitem__, line))
        except KeyError:
            return sum(glyph.advance for glyph in self._shaper.shape(line, levels or levels_of(line)))

    def glyphs(self, line: str, levels: Levels | None, *, as_drawn: bool = False) -> list[Glyph]:
        """From left to right. `as_drawn`, the system's fonts may serve, so that no layout may rest on the result."""
        try:
            main, plain = self.main, self._plain
            if levels is None:
                return [Glyph(main, main.glyph_of(each), index, plain[each]) for index, each in enumerate(line)]
        except KeyError:
            pass
        return self._shaper.shape(line, levels, system.face_for if as_drawn else None)

    def _wrap(self, text: str, room: float, break_words: bool) -> tuple[str, ...]:
        return tuple(line for each in split_lines(text) for line in self._wrap_paragraph(each, room, break_words))

    def _wrap_paragraph(self, paragraph: str, room: float, break_words: bool) -> tuple[str, ...]:
        if self.width(paragraph) <= room:
            return (paragraph,)
        levels, advances = levels_of(paragraph), [0] * len(paragraph)
        for glyph in self.glyphs(paragraph, levels):
            advances[glyph.start] += glyph.advance
        return tuple(Wrapper(paragraph, levels, advances, self.width).lines(room, break_words)) or ("",)

    def _carets(self, line: str, as_drawn: bool) -> tuple[dict[int, float], int]:
        """For each index between clusters, the edge that the cluster before it ends at; and the line's width."""
        line, levels = whole_and_levels(line)
        bounds, pen, spans = cluster_bounds(line), 0, dict[int, tuple[int, int]]()
        for glyph in self.glyphs(line, levels, as_drawn=as_drawn):
            place = bisect_left(bounds, glyph.start + 1) - 1
            spans[place] = spans.get(place, (pen,))[0], (pen := pen + glyph.advance)
        directions = line_levels(line, levels) if levels else bytes(len(line))
        carets = dict.fromkeys(bounds, 0.0)
        for first, last in pairwise([*sorted(spans), len(bounds) - 1]):  # a ligature is shared among its clusters
            start, end = spans[first][:: -1 if directions[bounds[first]] % 2 else 1]
            if first == 0:
                carets[0] = start
            for place in range(first + 1, last + 1):
                carets[bounds[place]] = start + (end - start) * (place - first) / (last - first)
        return carets, pen
