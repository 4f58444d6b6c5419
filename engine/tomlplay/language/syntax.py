"""From a string of a game file to a syntax tree that can point back into the file."""

from __future__ import annotations

import ast
import re
import warnings
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

from tomlplay.base.faults import Fault, Place, Source
from tomlplay.language import slips

_MAX_CHARACTERS = 200_000  # far above the limit on nodes; it keeps the parser from being handed megabytes


@dataclass(eq=False, frozen=True)
class Code:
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


def _check_length(code: Code) -> None:
    if len(code.text) > _MAX_CHARACTERS:
        raise Fault(f"this string is past the limit of {_MAX_CHARACTERS:,} characters", code.locate(0))


class Parsed:
    """A syntax tree. `prefix` and `suffix` are put around the code for Python's parser alone."""

    def __init__(self, code: Code, prefix: str, suffix: str, mode: str) -> None:
        self.code = code
        self._prefix = len(prefix)
        self._text = prefix + code.text.replace("\r", " ").replace("\f", " ") + suffix
        _check_length(code)
        if not code.text.strip() and mode == "eval":
            raise Fault("an expression is needed here, but this is empty", code.locate(0))
        try:
            with warnings.catch_warnings(action="ignore"):
                tree: Any = ast.parse(self._text, mode=mode)
        except SyntaxError as error:
            position = self._line_start(error.lineno or 1) + (error.offset or 1) - 1 - self._prefix
            position = max(0, min(position, len(code.text.rstrip())))
            raise self.fault(slips.explain(code.text, position, error.msg)) from None
        except ValueError:  # Python 3.11 gives this for a null character
            raise self.fault(slips.explain(code.text, max(0, code.text.find("\0")), "")) from None
        except (RecursionError, MemoryError):
            raise Fault(slips.TOO_DEEP, code.locate(0)) from None
        self.body = tree.body

    def fault(self, slip: slips.Slip) -> Fault:
        return Fault(slip.message, self.code.locate(slip.position), slip.hint)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self._text))]

    @cached_property
    def _byte_offsets(self) -> list[int]:
        return [0, *accumulate(len(character.encode()) for character in self._text)]

    def _line_start(self, line: int) -> int:
        return self._line_starts[min(line, len(self._line_starts)) - 1]

    def _index(self, line: int, byte: int) -> int:
        """The parser counts columns in bytes of UTF-8."""
        start = self._line_start(line)
        index = (
            start + byte if self._text.isascii() else bisect_left(self._byte_offsets, self._byte_offsets[start] + byte)
        )
        return max(0, min(index - self._prefix, len(self.code.text)))

    def place(self, node: Any) -> Place:
        return self.code.locate(self._index(node.lineno, node.col_offset))

    def name_place(self, node: ast.Attribute) -> Place:
        """Where the name after the dot starts."""
        return self.code.locate(max(0, self._index(node.end_lineno or 1, node.end_col_offset or 0) - len(node.attr)))

    def source(self, node: Any) -> str:
        start, end = self._index(node.lineno, node.col_offset), self._index(node.end_lineno, node.end_col_offset)
        return " ".join(self.code.text[start:end].split())


def parse_expression(code: Code) -> Parsed:
    # The brackets let an expression span lines, and let a group be written bare.
    parsed = Parsed(code, "(", "\n)", "eval")
    takes_in_bracket = (parsed.body.lineno, parsed.body.col_offset) == (1, 0)
    if (
        takes_in_bracket
        and not isinstance(parsed.body, ast.GeneratorExp)
        and (slip := slips.find_misspelling(code.text))
    ):
        raise parsed.fault(slip)  # as in `a) or (b`
    return parsed


def parse_statements(code: Code) -> Parsed:
    first = next((line for line in code.text.split("\n") if line.strip() and not line.strip().startswith("#")), "")
    if not first[:1].isspace():
        return Parsed(code, "", "", "exec")
    parsed = Parsed(code, "with _:\n", "", "exec")  # lets the whole block be indented
    parsed.body = [*parsed.body[0].body, *parsed.body[1:]]
    return parsed


def split_template(code: Code) -> list[str | tuple[Code, Code | None]]:
    """The literal pieces of a text, and the expression and format of each `{...}` in it."""
    if "{" in code.text:
        _check_length(code)
    text, pieces, position = code.text, list[str | tuple[Code, Code | None]](), 0
    while match := _BRACES.search(text, position):
        pieces.append(text[position : match.start()])
        position = match.end()
        if len(match[0]) == 2:
            pieces.append(match[0][0])
        elif match[0] == "}":
            raise Fault("this } closes nothing", code.locate(match.start()), "write }} for a brace")
        else:
            colon, end = _find_end(code, position)
            pieces.append((code.part(position, colon or end), code.part(colon + 1, end) if colon else None))
            position = end + 1
    return [piece for piece in (*pieces, text[position:]) if piece != ""]


_BRACES = re.compile(r"\{\{|\}\}|[{}]")
_INSIDE = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[][()}:'"]""")


def _find_end(code: Code, start: int) -> tuple[int, int]:
    """The index of the colon before a format (0 if there is none), and of the closing brace."""
    depth = colon = 0
    for match in _INSIDE.finditer(code.text, start):
        if match[0] == "}":
            return 0, match.start()
        if match[0] == ":" and depth == 0:
            colon = match.start()
        if colon or match[0] in ("'", '"'):
            break
        depth += (match[0] in ("(", "[")) - (match[0] in (")", "]"))
    if colon and (end := code.text.find("}", colon)) >= 0:
        return colon, end
    raise Fault("this { is never closed", code.locate(start - 1), "close it with }, or write {{ for a brace")
