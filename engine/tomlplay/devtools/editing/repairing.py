"""Makes half-typed code whole enough to check, with a marker in place of the word at the cursor."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from tomlplay.base.faults import Fault
from tomlplay.devtools.editing import shapes
from tomlplay.devtools.editing.lexing import Opening, lex, open_at_end
from tomlplay.language.syntax import parsing
from tomlplay.language.syntax.source import Code
from tomlplay.schema import types
from tomlplay.schema.types import ValueType

MARKER = "_the_cursor_"
_MISSING_INSIDE = ("", " else 0", ": 0")
_MISSING_AFTER = ("", ": pass", " else 0")
_MOST_ARGUMENTS = 4  # that are made up for a call that has too few


def word_start(text: str, end: int) -> int:
    start = end
    while start and (text[start - 1].isalnum() or text[start - 1] == "_"):
        start -= 1
    return start


@dataclass
class Cursor:
    """A place in one piece of code."""

    code: str
    index: int
    type: ValueType
    """One of `shapes.CODE`."""

    @staticmethod
    def within(string: str, index: int, wanted: ValueType | None) -> "tuple[Cursor, int] | None":
        """For a string of a file, with where the code starts in it. None outside its `{...}`."""
        if wanted in shapes.CODE:
            return Cursor(string, index, wanted), 0
        opened = open_at_end(string[:index], is_template=True)
        if len(opened) < 2:
            return None
        start = end = opened[1].start + 1
        depth = 0
        for lexeme in lex(string[start - 1 :], is_template=True):
            depth += (lexeme.kind == "open") - (lexeme.kind == "close")
            if depth == 0 or (depth == 1 and lexeme.kind == "format"):
                break
            end = start - 1 + lexeme.end
        return (Cursor(string[start:end], index - start, shapes.EXPRESSION), start) if index <= end else None

    @cached_property
    def opened(self) -> list[Opening]:
        return open_at_end(self.code[: self.index])

    @property
    def in_text(self) -> bool:
        return bool(self.opened) and self.opened[-1].is_text

    @property
    def in_comment(self) -> bool:
        return bool(self.opened) and self.opened[-1].text == "#"

    @cached_property
    def word(self) -> tuple[int, int]:
        """What a completion replaces: a name, or all that is in the quotes."""
        rest = re.compile(r"[\w./-]*" if self.in_text else r"\w*").match(self.code, self.index)
        start = self.opened[-1].argument_start if self.in_text else word_start(self.code, self.index)
        return start, rest.end() if rest else self.index

    def repairs(self) -> Iterator[str]:
        """Code that can be parsed, and has the marker. The nearest to what is written comes first."""
        return self._parsable(self._guesses())

    def last_resorts(self) -> Iterator[str]:
        """For a mistake before the cursor: only the names and dots that lead up to it, on a line of their own."""
        start = self.word[0]
        while self.code[start - 1 : start] == "." and word_start(self.code, start - 1) < start - 1:
            start = word_start(self.code, start - 1)
        chain, (head, _, line) = self.code[start : self.word[0]] + MARKER, self.code[:start].rpartition("\n")
        if self.in_text or line.endswith("."):
            return iter(())
        return self._parsable([f"{head}\n{line[: len(line) - len(line.lstrip())]}{chain}", chain])

    def _parsable(self, guesses: Iterable[str]) -> Iterator[str]:
        parsers: dict[ValueType, Callable[[Code], object]] = {
            types.ACTIONS: parsing.parse_statements,
            types.EACH: parsing.parse_each_item,
        }
        for code in dict.fromkeys(guesses):
            with suppress(Fault):
                parsers.get(self.type, parsing.parse_expression)(Code.alone(code, ""))
                yield code

    def _guesses(self) -> Iterator[str]:
        before, after = self.code[: self.word[0]] + MARKER, self.code[self.word[1] :]
        line = before + after.partition("\n")[0]
        yield before + after
        for text in line, before:
            closers = [each.closer for each in reversed(open_at_end(text)) if each.text != "#"]
            yield from (text + "".join(closers) + missing for missing in _MISSING_AFTER)
            for number in range(min(len(closers), 3)):
                inner, outer = text + "".join(closers[:number]), "".join(closers[number:])
                fillers = *_MISSING_INSIDE, *(", 0" * count for count in range(1, _MOST_ARGUMENTS))
                yield from (inner + filler + outer + missing for filler in fillers for missing in _MISSING_AFTER[:2])
