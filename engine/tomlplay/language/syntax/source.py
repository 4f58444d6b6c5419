"""Code, and stretches of it, that know where they are written."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from tomlplay.base.faults import Place, Source

_LONGEST_EXCERPT = 60  # characters


class Code(NamedTuple):
    """One string of a game file."""

    text: str
    locate: Callable[[int], Place]
    """Where a character of the text is written."""

    @staticmethod
    def alone(text: str, name: str) -> Code:
        """Code that is in no file. Faults call its source `name`."""
        source = Source(name, text)
        return Code(text, lambda index: Place(source, index))

    def part(self, start: int, end: int) -> Code:
        return Code(self.text[start:end], lambda index: self.locate(start + index))

    @property
    def span(self) -> Span:
        return Span(self, 0, len(self.text))


class Span(NamedTuple):
    """The characters of some code from `start` up to `end`."""

    code: Code
    start: int
    end: int

    @staticmethod
    def at(place: Place) -> Span:
        """For a value that is not written as code, such as a number in TOML."""
        return Span(Code("", lambda index: place), 0, 0)

    @property
    def place(self) -> Place:
        return self.code.locate(self.start)

    @property
    def quote(self) -> str:
        """The text on one line, to show to a person."""
        return " ".join(self.code.text[self.start : self.end].split())

    @property
    def excerpt(self) -> str:
        """The same, cut to a length that suits a message."""
        text = self.quote
        return text if len(text) <= _LONGEST_EXCERPT else text[: _LONGEST_EXCERPT - 3] + "..."
