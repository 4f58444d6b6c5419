"""Cuts a paragraph into lines. Lengths are in `typefaces.EM`."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from tomlplay.graphics.text.bidi import Levels
from tomlplay.graphics.text.breaks import SPACES, Breaks
from tomlplay.graphics.text.characters import cluster_bounds
from tomlplay.graphics.text.lines import Line
from tomlplay.graphics.text.typefaces import EM

_SLACK = EM // 4  # by which a line may be narrower alone than within its paragraph


class Wrapper:
    """Finds each line's end from the paragraph's advances, and then measures that line, whose ends may shape anew.

    Places are indices into the bounds of the paragraph's clusters.
    """

    def __init__(
        self, paragraph: str, levels: Levels | None, advances: Sequence[int], width_of: Callable[[str], int]
    ) -> None:
        self._paragraph, self._levels, self._width_of = paragraph, levels, width_of
        self._bounds = cluster_bounds(paragraph)
        self._last = len(self._bounds) - 1
        self._breaks = Breaks(paragraph, self._bounds)
        edges = [0, *accumulate(accumulate(advances), max)]  # marks can move the pen back
        self._edges = [edges[index] for index in self._bounds]

    def lines(self, room: float, break_words: bool) -> Iterator[str]:
        start = 0
        while start < self._last:
            end = self._end(start, room, self._breaks.allows) or self._end(start, room, self._breaks.parts_syllables)
            if not end and break_words:
                end = self._end(start, room, lambda place: True) or self._past_spaces(start + 1)
            elif not end:
                later = range(self._past_spaces(start) + 1, self._last)
                end = next(filter(self._breaks.allows, later), self._last)
            yield self._line(start, end)
            start = end

    def _end(self, start: int, room: float, allows: Callable[[int], bool]) -> int:
        """The last place that is allowed and to which a line fits, or 0."""
        first_letter, limit = self._past_spaces(start), self._edges[start] + room + _SLACK
        end = self._past_spaces(bisect_right(self._edges, limit, start) - 1)
        while end > first_letter:
            if end == self._last or allows(end):
                if (excess := self._width_of(self._line(start, end)) - room) <= 0:
                    return end
                while self._is_space(end - 1):
                    end -= 1
                limit = self._edges[end] - max(excess - _SLACK, 1)
                end = min(self._past_spaces(max(bisect_right(self._edges, limit, start) - 1, start)) + 1, end)
            end -= 1
        return 0

    def _is_space(self, place: int) -> bool:
        return place < self._last and self._paragraph[self._bounds[place] : self._bounds[place + 1]] in SPACES

    def _past_spaces(self, place: int) -> int:
        while self._is_space(place):
            place += 1
        return place

    def _line(self, start: int, end: int) -> str:
        first = self._bounds[start]
        line = self._paragraph[first : self._bounds[end]].rstrip(SPACES)
        if self._levels is None:
            return line
        return Line(line, line, Levels(self._levels.base, self._levels.each[first : first + len(line)]))
