"""Cuts code that may be half typed, or a text with `{...}` in it, into lexemes."""

import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

_CODE = re.compile(
    r"""(?P<comment>\#.*)|(?P<open>f?['"]|[\[({])|(?P<close>[])}])|(?P<name>[^\W\d]\w*)"""
    r"""|(?P<number>\.?\d(?:[eE][-+]|[\w.])*)|(?P<operator>[-+*/%<>=!]+)|(?P<other>\s+|.)"""
)
_FORMAT = re.compile(r"(?P<format>:[^}]*)")
_TEXTS = {
    "": re.compile(r"(?P<text>(?:[^{]|\{\{)++)|(?P<open>\{)"),
    **{quote: re.compile(rf"(?P<text>(?:[^\\\n{quote}]|\\.?)++)|(?P<close>.|\n)") for quote in "'\""},
    **{
        f"f{quote}": re.compile(rf"(?P<text>(?:[^\\\n{quote}{{]|\\.?|\{{\{{)++)|(?P<open>\{{)|(?P<close>.|\n)")
        for quote in "'\""
    },
}
"""By what opens the text. A string of the game's file is opened by nothing."""
KEYWORDS = {*keyword.kwlist, "true", "false"}


class Lexeme(NamedTuple):
    kind: str
    """A group's name in the patterns above."""
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass
class Opening:
    """A bracket, a quote or a comment that is still open."""

    text: str
    start: int
    argument_start: int
    """Just after it, or after the last comma in it."""
    commas: int = 0

    @property
    def is_text(self) -> bool:
        return self.text in _TEXTS

    @property
    def closer(self) -> str:
        return {"(": ")", "[": "]", "{": "}"}.get(self.text, self.text[-1:])


def lex(text: str, *, is_template: bool) -> Iterator[Lexeme]:
    opened, position = [""] if is_template else [], 0
    while position < len(text):
        is_filled_in = len(opened) > 1 and opened[-2] in _TEXTS and opened[-1] == "{"
        pattern = _TEXTS.get(opened[-1], _CODE) if opened else _CODE
        match = (is_filled_in and _FORMAT.match(text, position)) or pattern.match(text, position)
        assert match is not None and match.lastgroup is not None
        if match.lastgroup == "open":
            opened.append(match[0])
        elif match.lastgroup == "close":
            del opened[-1:]
        yield Lexeme(match.lastgroup, position, match[0])
        position = match.end()


def open_at_end(text: str, *, is_template: bool = False) -> list[Opening]:
    """Outermost first. A comment, or the format in a `{...}`, is open as "#"."""
    opened, last = [Opening("", 0, 0)] if is_template else [], None
    for last in lex(text, is_template=is_template):
        if last.kind == "open":
            opened.append(Opening(last.text, last.start, last.end))
        elif last.kind == "close":
            del opened[-1:]
        elif last.text == "," and last.kind == "other" and opened:
            opened[-1].commas += 1
            opened[-1].argument_start = last.end
    if last and last.kind in ("comment", "format"):
        opened.append(Opening("#", last.start, last.start))
    return opened
