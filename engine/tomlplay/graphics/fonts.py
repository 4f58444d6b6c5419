"""Measures and wraps text from the metrics of built-in and shipped fonts, so that layout is the same on every machine.

A font is one of `FONTS`, or a file of the game whose code is running. Sizes are in pixels for one em.
"""

import re
import unicodedata
from bisect import bisect_right
from itertools import pairwise

from tomlplay.graphics.text.characters import UNPRINTED, cluster_bounds
from tomlplay.graphics.text.font import LINE_HEIGHT
from tomlplay.graphics.text.font_set import current_fonts
from tomlplay.graphics.text.lines import Line, whole_and_levels
from tomlplay.graphics.text.lines import split_lines as split_lines
from tomlplay.graphics.text.typefaces import BUILT_IN, EM

FONTS = tuple(BUILT_IN)
"""The names of the built-in fonts. Any other font is named by its file."""

_SPELLING = re.compile("[\u200c\u200d\U000e0020-\U000e007f]")  # unseen, but part of some words and flags


def line_height(size: float) -> float:
    """The distance from one line to the next."""
    return size * LINE_HEIGHT


def text_width(line: str, font: str = "regular", size: float = 20) -> float:
    """The width of one line."""
    return current_fonts.get()[font].width(line) * size / EM


def measure(text: str, font: str = "regular", size: float = 20) -> tuple[float, float]:
    """The width and height of a text, which may hold line breaks."""
    lines = split_lines(text)
    return max(text_width(line, font, size) for line in lines), len(lines) * line_height(size)


def wrap(text: str, width: float, font: str = "regular", size: float = 20, *, break_words: bool = True) -> list[str]:
    """The lines of `text`, broken by Unicode's rules to fit `width`. Draw them as they are, not joined or sliced, since
    they know their paragraph's direction. A word too long for a line is broken between letters, or else overflows."""
    room = width * EM / size + 1e-4 if size > 0 else float("inf")
    return list(current_fonts.get()[font].wrap(str(text), room, break_words))


def is_right_to_left(line: str) -> bool:
    """Whether a line, or the paragraph that `wrap` cut it from, starts at the right."""
    levels = whole_and_levels(line)[1]
    return bool(levels and levels.base)


def letters(text: str) -> list[str]:
    """A text in the pieces that a reader takes for letters: one with its accents, a conjunct or an emoji is one."""
    return [text[start:end] for start, end in pairwise(cluster_bounds(text))]


def first_letters(line: str, length: int) -> str:
    """The whole letters in `line[:length]`. They are measured and drawn as they will be once the rest is there."""
    if length >= len(line):
        return line
    bounds = cluster_bounds(line)
    return Line(line[: bounds[bisect_right(bounds, max(length, 0)) - 1]], *whole_and_levels(line))


def carets(
    line: str, font: str = "regular", size: float = 20, *, as_drawn: bool = False
) -> tuple[dict[int, float], float]:
    """For each index between letters, how far from the line's left end a caret stands; and the line's width.

    `as_drawn` takes in the fonts of this machine, which draw what the game's lack. Use it only for painting.
    """
    places, width = current_fonts.get()[font].carets(str(line), as_drawn)
    return {index: x * size / EM for index, x in places.items()}, width * size / EM


def one_line(text: str) -> str:
    """`text` on one line, without control characters or marks that turn the direction of writing."""
    spaced = (" " if character.isspace() else character for character in text)
    return "".join(each for each in spaced if unicodedata.category(each) not in UNPRINTED or _SPELLING.match(each))


def composed(line: str) -> str:
    """`line` with each letter and its accent as one character, where Unicode has one."""
    return unicodedata.normalize("NFC", line)
