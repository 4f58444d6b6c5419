"""Finds the `{...}` in a string of a game file."""

import re
from typing import NamedTuple

from tomlplay.base.faults import Fault
from tomlplay.language.syntax.parsing import check_length
from tomlplay.language.syntax.source import Code

_BRACES = re.compile(r"\{\{|\}\}|[{}]")
_INSIDE = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[][(){}:'"]""")


class Placeholder(NamedTuple):
    """`{expression}` or `{expression:format}`."""

    expression: Code
    format: Code | None


def split_template(code: Code) -> list[str | Placeholder]:
    """The literal pieces of a text, and the placeholders between them."""
    if "{" in code.text:
        check_length(code)
    text, pieces, position = code.text, list[str | Placeholder](), 0
    while match := _BRACES.search(text, position):
        pieces.append(text[position : match.start()])
        position = match.end()
        if len(match[0]) == 2:
            pieces.append(match[0][0])
        elif match[0] == "}":
            raise Fault("this } closes nothing", code.locate(match.start()), "write }} for a brace")
        else:
            colon, end = _find_end(code, position)
            pieces.append(Placeholder(code.part(position, colon or end), code.part(colon + 1, end) if colon else None))
            position = end + 1
    return [piece for piece in (*pieces, text[position:]) if piece != ""]


def _find_end(code: Code, start: int) -> tuple[int, int]:
    """The index of the colon before a format (0 if there is none), and of the closing brace."""
    depth = tables = colon = 0
    for match in _INSIDE.finditer(code.text, start):
        if match[0] == "}" and not tables:
            return 0, match.start()
        if match[0] == ":" and depth == tables == 0:
            colon = match.start()
        if colon or match[0] in ("'", '"'):
            break
        tables += (match[0] == "{") - (match[0] == "}")
        depth += (match[0] in ("(", "[")) - (match[0] in (")", "]"))
    if colon and (end := code.text.find("}", colon)) >= 0:
        return colon, end
    raise Fault("this { is never closed", code.locate(start - 1), "close it with }, or write {{ for a brace")
