"""From a string of a game file to a syntax tree that can point back into the file."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tomlplay.core.faults import Fault, Place

_MAX_CHARACTERS = 200_000  # far above the limit on nodes; it keeps the parser from being handed megabytes

_SLIPS = [
    (r"[“”‘’]", "curly quotes are not quotes: type straight ones, ' or \""),
    (r"&&", "write 'and' in place of &&"),
    (r"\|\|", "write 'or' in place of ||"),
    (r"!(?!=)", "write 'not' in place of !"),
    (r"\+\+|--\s*$", "write 'x += 1' or 'x -= 1'"),
    (r"=>|=<", "write >= or <="),
    (r"\belse\s+if\b", "write 'elif' in place of 'else if'"),
    (r"\?.*:", "write 'a if condition else b'"),
    ("[\u00a0\u2007\u202f]", "there is a non-breaking space here: type an ordinary one"),
    (r"[−–—]", "this dash is not a minus sign: type -"),
    (r"\bthen\b", "write 'if condition:' and put the actions on indented lines below it"),
]


@dataclass(frozen=True, eq=False)
class Code:
    text: str
    locate: Callable[[int], Place]
    """Where a character of the text is written."""

    def part(self, start: int, end: int) -> Code:
        return Code(self.text[start:end], lambda index: self.locate(start + index))


class Parsed:
    """A syntax tree. `prefix` and `suffix` are put around the code for Python's parser alone."""

    def __init__(self, code: Code, prefix: str, suffix: str, mode: str) -> None:
        self.code = code
        self._prefix = len(prefix)
        self._text = prefix + code.text.replace("\r", " ").replace("\f", " ") + suffix
        if len(code.text) > _MAX_CHARACTERS:
            raise Fault(f"this code is past the limit of {_MAX_CHARACTERS:,} characters", code.locate(0))
        if not code.text.strip() and mode == "eval":
            raise Fault("an expression is needed here, but this is empty", code.locate(0))
        try:
            with warnings.catch_warnings(action="ignore"):
                tree: Any = ast.parse(self._text, mode=mode)
        except SyntaxError as error:
            raise self._syntax_fault(error, mode) from None
        except (RecursionError, MemoryError):
            raise Fault("this code is nested past the limit on depth", code.locate(0)) from None
        except ValueError:
            raise Fault("this code holds a character that cannot be read", code.locate(0)) from None
        self.body = tree.body

    @cached_property
    def _lines(self) -> list[tuple[int, str]]:
        return [(match.start(), match[0]) for match in re.finditer("^.*$", self._text, re.MULTILINE)]

    def _index(self, line: int, byte: int) -> int:
        start, text = self._lines[min(line, len(self._lines)) - 1]
        column = byte if text.isascii() else len(text.encode()[:byte].decode(errors="ignore"))
        return max(0, min(start + column - self._prefix, len(self.code.text)))

    def place(self, node: Any) -> Place:
        return self.code.locate(self._index(node.lineno, node.col_offset))

    def name_place(self, node: ast.Attribute) -> Place:
        """Where the name after the dot starts."""
        return self.code.locate(max(0, self._index(node.end_lineno or 1, node.end_col_offset or 0) - len(node.attr)))

    def source(self, node: Any) -> str:
        start, end = self._index(node.lineno, node.col_offset), self._index(node.end_lineno, node.end_col_offset)
        return " ".join(self.code.text[start:end].split())

    def _syntax_fault(self, error: SyntaxError, mode: str) -> Fault:
        start, line = self._lines[min(error.lineno or 1, len(self._lines)) - 1]
        index = max(0, min(start + (error.offset or 1) - 1 - self._prefix, len(self.code.text.rstrip())))
        if "too many" in error.msg:
            return Fault("this code is nested past the limit on depth", self.code.locate(index))
        slips = [*_SLIPS, (r"(?<![=!<>+*/-])=(?!=)", "to compare, write ==")] if mode == "eval" else _SLIPS
        hint = next((hint for pattern, hint in slips if re.search(pattern, line)), "")
        reason = re.sub(r"^invalid syntax\.? ?|\(detected at line \d+\)| on line \d+", "", error.msg).strip()
        return Fault(f"this code cannot be read{': ' if reason else ''}{reason}", self.code.locate(index), hint)


def parse_expression(code: Code) -> Parsed:
    # The brackets let an expression span lines, and let a group be written bare.
    return Parsed(code, "(", "\n)", "eval")


def parse_statements(code: Code) -> Parsed:
    first = next((line for line in code.text.split("\n") if line.strip() and not line.strip().startswith("#")), "")
    if not first[:1].isspace():
        return Parsed(code, "", "", "exec")
    parsed = Parsed(code, "if 1:\n", "", "exec")  # lets the whole block be indented
    parsed.body = [*parsed.body[0].body, *parsed.body[0].orelse, *parsed.body[1:]]
    return parsed


def split_template(code: Code) -> list[str | tuple[Code, Code | None]]:
    """The literal pieces of a text, and the expression and format of each `{...}` in it."""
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
_INSIDE = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[][(){}:'"]""")


def _find_end(code: Code, start: int) -> tuple[int, int]:
    """The index of the colon before a format (0 if there is none), and of the closing brace."""
    depth = 0
    for match in _INSIDE.finditer(code.text, start):
        if match[0] in ("'", '"'):
            break
        if match[0] == "}" and depth <= 0:
            return 0, match.start()
        if match[0] == ":" and depth == 0 and (end := code.text.find("}", match.end())) >= 0:
            return match.start(), end
        depth += (match[0] in ("(", "[", "{")) - (match[0] in (")", "]", "}"))
    else:
        if (end := code.text.find("}", start)) >= 0:  # a bracket is left open, which the parser will point at
            return 0, end
    raise Fault("this { is never closed", code.locate(start - 1), "close it with }, or write {{ for a brace")
