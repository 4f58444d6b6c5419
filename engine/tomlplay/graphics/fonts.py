"""Measures and wraps text from the packaged fonts' own metrics, so that layout is the same on every machine.

A line is as wide as the sum of its characters' advances. Sizes are in pixels for one em.
"""

import re
import unicodedata
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

_FILES = {
    "regular": ("font_source_sans_pro", "SourceSansPro-Regular.ttf"),
    "bold": ("font_source_sans_pro", "SourceSansPro-Bold.ttf"),
    "display": ("font_fredoka_one", "FredokaOne-Regular.ttf"),
}
FONTS = tuple(_FILES)
"""The names of the fonts."""
BASELINE = 0.96
"""Ems from the top of a line down to its baseline."""

_LINE_HEIGHT = 1.25  # ems
_UNITS = 1000  # to an em in the fonts' own grid, so that advances are whole numbers
_PROBE_SIZE = 24  # pixels: enough to tell a letter from the box that stands for a missing one
_INVISIBLE = {"Cc", "Cf", "Cs", "Zl", "Zp"}  # Unicode's categories
_JOINERS = "\u200c\u200d"  # unseen, but part of the spelling in some scripts
_WORDS = re.compile(r" *[^ ]+")


def line_height(size: float) -> float:
    """The distance from one line to the next."""
    return size * _LINE_HEIGHT


def text_width(line: str, font: str = "regular", size: float = 20) -> float:
    """The width of one line."""
    return _line_units(line, font) * size / _UNITS


def measure(text: str, font: str = "regular", size: float = 20) -> tuple[float, float]:
    """The width and height of a text, which may hold line breaks."""
    lines = text.split("\n")
    return max(text_width(line, font, size) for line in lines), len(lines) * line_height(size)


def wrap(text: str, width: float, font: str = "regular", size: float = 20) -> list[str]:
    """The lines of `text`, broken at spaces to fit `width`. A word too long for a line is broken anywhere."""
    room = width * _UNITS / size + 1e-6 if size > 0 else float("inf")
    return [line for paragraph in text.split("\n") for line in _wrap_paragraph(paragraph, room, font)]


def _wrap_paragraph(paragraph: str, room: float, font: str) -> list[str]:
    if _line_units(paragraph, font) <= room:
        return [paragraph]
    lines, used = [""], 0
    for word in _WORDS.findall(paragraph):
        if lines[-1] and used + _line_units(word, font) > room:
            lines.append("")
            word, used = word.lstrip(" "), 0
        for character in word:
            units = _units(character, font)
            if units and lines[-1] and used + units > room:
                lines.append("")
                used = 0
            lines[-1] += character
            used += units
    return lines


def advance(character: str, font: str) -> float:
    """The ems that a character takes along its line."""
    return _units(character, font) / _UNITS


def is_blank(character: str) -> bool:
    """Whether a character leaves no ink: a space or a control character."""
    return character.isspace() or unicodedata.category(character) in _INVISIBLE


def one_line(text: str) -> str:
    """`text` on one line, without control characters or marks that turn the direction of writing."""
    spaced = (" " if character.isspace() else character for character in text)
    return "".join(each for each in spaced if each in _JOINERS or unicodedata.category(each) not in _INVISIBLE)


def composed(line: str) -> str:
    """`line` as it is measured and drawn: a letter and its accent are one character."""
    return unicodedata.normalize("NFC", line)


@lru_cache(maxsize=4096)
def _line_units(line: str, font: str) -> int:
    return sum(_units(character, font) for character in composed(line))


@cache
def _units(character: str, font: str) -> int:
    if character == "\t":
        return 4 * _units(" ", font)
    if unicodedata.category(character) in {*_INVISIBLE, "Mn", "Me"}:  # the last two are accents
        return 0
    if holder := font_with(character, font):
        return round(face(holder, _UNITS).getlength(character))
    return _UNITS if unicodedata.east_asian_width(character) in "WF" else _UNITS * 2 // 3


@cache
def font_with(character: str, font: str) -> str | None:
    """`font` if it has the character, or else a packaged font that does, or None."""
    if " " <= character <= "~":
        return font
    return next((name for name in (font, "bold") if has_glyph(face(name, _PROBE_SIZE), character)), None)


def has_glyph(typeface: "FreeTypeFont", character: str) -> bool:
    """Whether a typeface draws the character as something other than its sign for a missing one."""
    return bytes(typeface.getmask(character)) != bytes(typeface.getmask("\uffff"))


@lru_cache(maxsize=64)
def face(font: str, size: float) -> "FreeTypeFont":
    """A packaged font at one size."""
    from PIL import ImageFont

    package, name = _FILES[font]
    path = Path(import_module(package).font_directory, name)
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
