"""Reads a finished text by the grammar of the place that shows it, and builds it again from translations."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from tomlplay.base.faults import Fault
from tomlplay.language.ir.traversal import deep_recursion
from tomlplay.language.library.numbers import FORMAT
from tomlplay.schema.types import escape_braces
from tomlplay.translation.entries import Entry, Filling, canonical
from tomlplay.translation.phrases import Cell, Hole, Phrase, Series, Wildcard

_NUMBER = re.compile(r"[-+]? *[0-9][0-9,_]*(\.[0-9]+)?([eE][-+][0-9]+)?%?")
_MOST_STEPS = 100_000  # for one text, which stays as it is if they do not suffice
_LONGEST_ITEM = 8  # separators inside one item of a series
_LONGEST_UNSEPARATED = 80  # characters


class _Reading(NamedTuple):
    cost: int
    """How many letters no known text accounts for. The reading with the fewest counts."""
    text: str


class _Match(NamedTuple):
    cost: int
    fillings: tuple[Filling, ...]


class _Rules(NamedTuple):
    """A cell's values, sorted for reading."""

    literals: dict[str, Phrase]
    templates: list[Phrase]
    series: list[Series]


@lru_cache(maxsize=4096)
def _rules_of(cell: Cell) -> _Rules:
    phrases = sorted((it for it in cell.values if isinstance(it, Phrase)), key=lambda it: (-len(it.fixed_text), it.key))
    literals = {phrase.fixed_text: phrase for phrase in phrases if not phrase.holes}
    series = [value for value in cell.values if isinstance(value, Series)]
    return _Rules(literals, [phrase for phrase in phrases if phrase.holes], series)


class _TooLong(Exception):
    pass


@deep_recursion()
def translate(cell: Cell, text: str, entries: Mapping[str, Entry], typed: Container[str]) -> str:
    """`entries` go by canonical key. `typed` has what the player is known to have typed, casefolded."""
    with suppress(_TooLong, RecursionError):
        # Maps, plugins and the saves of another version can put in texts that the code does not lead to.
        for is_open in (False, True):
            if reading := _Parser(entries, typed, is_open).read(cell, text):
                return reading.text
    return text


def _unpadded(text: str, spec: str) -> str:
    parts = FORMAT.fullmatch(spec)
    if not (parts and parts["width"]):
        return text
    layout = parts["layout"]
    fill, side = (layout[0], layout[1]) if layout[1:2] in tuple("<>^=") else (" ", "^")
    return (text.lstrip(fill) if side in ">=" else text.rstrip(fill) if side == "<" else text.strip(fill)) or text[-1:]


def _number_in(text: str) -> float | None:
    if not _NUMBER.fullmatch(text := text.strip()):
        return None
    return float(re.sub("[ ,_%]", "", text)) / (100 if text.endswith("%") else 1)


class _Parser:
    """Top-down and memoized. With `is_open`, every cell can also hold any text."""

    def __init__(self, entries: Mapping[str, Entry], typed: Container[str], is_open: bool) -> None:
        self._entries, self._typed, self._is_open = entries, typed, is_open
        self._readings: dict[tuple[Cell, str], _Reading | None] = {}
        self._steps = 0

    def read(self, cell: Cell, text: str) -> _Reading | None:
        self._spend(1)
        if (cell, text) not in self._readings:
            self._readings[cell, text] = None  # a cell that leads straight back to itself adds nothing
            best = None
            for reading in filter(None, self._alternatives(cell, text)):
                best = reading if best is None or reading.cost < best.cost else best
                if not best.cost:
                    break
            self._readings[cell, text] = best
        return self._readings[cell, text]

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MOST_STEPS:
            raise _TooLong

    def _alternatives(self, cell: Cell, text: str) -> Iterable[_Reading | None]:
        rules, may_be_typed = _rules_of(cell), Wildcard.TYPED in cell.values
        is_typed = text.casefold() in self._typed
        if (may_be_typed and is_typed) or (Wildcard.NUMBER in cell.values and _number_in(text) is not None):
            yield _Reading(0, text)
        if phrase := rules.literals.get(text):
            yield _Reading(0, self._built(phrase, ()))
        for template in rules.templates:
            first, last = template.parts[0], template.parts[-1]
            if text.startswith(first if isinstance(first, str) else "") and (
                not isinstance(last, str) or text.endswith(last)
            ):
                match = self._match(template, text, 0, 0, {})
                yield match and _Reading(match.cost, self._built(template, match.fillings))
        is_open = self._is_open or Wildcard.ANYTHING in cell.values
        if is_open and not (may_be_typed or is_typed):
            yield self._looked_up(text)
        yield from (self._series(series, text) for series in rules.series)
        if is_open or may_be_typed:
            yield _Reading(sum(map(str.isalpha, text)), text)

    def _looked_up(self, text: str) -> _Reading | None:
        if entry := self._entries.get(canonical(escape_braces(text))):
            return _Reading(0, entry.fill((), {}))
        if not text.isupper():  # or the game may have put it in capitals
            return None
        self._spend(len(self._entries) // 10)
        entry = next((it for key, it in self._entries.items() if key.upper() == text and not it.placeholders), None)
        return _Reading(0, entry.fill((), {}).upper()) if entry else None

    def _built(self, phrase: Phrase, fillings: tuple[Filling, ...]) -> str:
        pairs = list(zip(phrase.holes, fillings, strict=True))
        if entry := self._entries.get(canonical(phrase.key)):
            markers = {hole.written: filling.shown for hole, filling in pairs if hole.is_marker}
            with suppress(Fault):  # `check` reports it
                return phrase.case(entry.fill([filling for hole, filling in pairs if not hole.is_marker], markers))
        rest = iter(fillings)
        return "".join(part if isinstance(part, str) else next(rest).shown for part in phrase.parts)

    def _match(
        self, template: Phrase, text: str, index: int, start: int, memo: dict[tuple[int, int], _Match | None]
    ) -> _Match | None:
        """Of the parts from `index` on, with the text from `start` on."""
        self._spend(1)
        if index == len(template.parts):
            return _Match(0, ()) if start == len(text) else None
        if isinstance(hole := template.parts[index], str):
            is_there = text.startswith(hole, start)
            return self._match(template, text, index + 1, start + len(hole), memo) if is_there else None
        if (index, start) in memo:
            return memo[index, start]
        best, ends = None, _ends(template.parts[index + 1 : index + 3], text, start)
        grows = template in hole.cell.values  # as in `log = log + line`, where the short part is the one to try first
        for end in reversed(ends) if grows else ends:
            if grows and not self._match(template, text, index + 1, end, memo):
                continue
            head = self._filling(hole, text[start:end])
            rest = head and self._match(template, text, index + 1, end, memo)
            if head and rest and (best is None or head.cost + rest.cost < best.cost):
                best = _Match(head.cost + rest.cost, head.fillings + rest.fillings)
                if best.cost == (head.cost if grows else 0):
                    break
        memo[index, start] = best
        return best

    def _filling(self, hole: Hole, text: str) -> _Match | None:
        bare = _unpadded(text, hole.spec) if hole.spec else text
        if hole.is_number:
            self._spend(1)
            number = _number_in(bare)
            is_whole = number is not None and (hole.spec or text == text.strip())
            return _Match(0, (Filling(number, text, hole.spec),)) if is_whole else None
        if not (reading := self.read(hole.cell, bare)):
            return None
        number = _number_in(bare) if Wildcard.TYPED not in hole.cell.values else None
        shown = text if reading.text == bare else format(reading.text, hole.spec)
        return _Match(reading.cost, (Filling(bare if number is None else number, shown, hole.spec),))

    def _series(self, series: Series, text: str) -> _Reading | None:
        if not text:
            return _Reading(0, "")
        separator, joint = series.separator.fixed_text, self._built(series.separator, ())
        ends = [
            *(it.start() for it in re.finditer(f"(?={re.escape(separator)})", text[:-1] if not separator else text))
        ]
        ends.append(len(text))
        reach = _LONGEST_ITEM if separator else _LONGEST_UNSEPARATED
        best: dict[int, _Reading] = {}  # for the text up to each end
        for number, end in enumerate(ends):
            for earlier in range(number - 1, max(number - reach, -1) - 1, -1):
                before = best.get(ends[earlier]) if earlier >= 0 else _Reading(0, "")
                start = ends[earlier] + len(separator) if earlier >= 0 else 0
                item = self.read(series.items, text[start:end]) if before and start <= end else None
                if before and item and (end not in best or before.cost + item.cost <= best[end].cost - bool(item.cost)):
                    best[end] = _Reading(before.cost + item.cost, before.text + joint * (earlier >= 0) + item.text)
        return best.get(len(text))


def _ends(following: tuple[str | Hole, ...], text: str, start: int) -> list[int] | range:
    """Where a hole can end, given the next two parts."""
    if not following:
        return [len(text)]
    if not isinstance(literal := following[0], str):
        return range(start, len(text) + 1)
    if len(following) == 1:
        return [end] if (end := len(text) - len(literal)) >= start else []
    return [start + found.start() for found in re.finditer(f"(?={re.escape(literal)})", text[start:])]
