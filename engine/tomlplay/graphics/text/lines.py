"""Lines of text, and what some need besides their own characters in order to be drawn."""

import re
from typing import Self

from tomlplay.graphics.text.bidi import Levels, levels_of


class Line(str):
    """A line that was cut from a paragraph with right-to-left text, or the start of one that is being revealed."""

    whole: str
    """All of the line, as a plain text."""
    levels: Levels | None
    """Of `whole`, as its paragraph decided them."""

    def __new__(cls, shown: str, whole: str, levels: Levels | None) -> Self:
        line = super().__new__(cls, shown)
        line.whole, line.levels = whole, levels
        return line

    def __getnewargs__(self) -> tuple[str, str, Levels | None]:  # type: ignore[override]
        return str(self), self.whole, self.levels


def split_lines(text: str) -> list[str]:
    """The lines of a text as it is written."""
    if type(text) is Line:
        return [text]
    return text.split("\n") if text.isascii() else re.split("[\n\x85\u2028\u2029]", text)


def whole_and_levels(line: str) -> tuple[str, Levels | None]:
    """All that decides how a line is shaped."""
    return (line.whole, line.levels) if isinstance(line, Line) else (line, levels_of(line))
