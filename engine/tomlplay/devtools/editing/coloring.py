"""The colours of the code inside strings, and the colours that a file names. Both follow the text as it is now."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Literal, NamedTuple

from tomlplay.base.faults import Fault
from tomlplay.devtools.editing import builtins, shapes
from tomlplay.devtools.editing.files import File, Range
from tomlplay.devtools.editing.lexing import KEYWORDS, Lexeme, lex
from tomlplay.devtools.editing.model import Model
from tomlplay.devtools.editing.scanning import scan
from tomlplay.graphics.colors import parse_color
from tomlplay.schema import types

Style = Literal[
    "keyword", "number", "string", "comment", "operator", "function", "method", "property", "class", "variable"
]

_STYLES: dict[str, Style] = {"number": "number", "comment": "comment", "text": "string", "format": "string"}
_HEX = re.compile(r"""(?<=['"])#\w+(?=\\?['"])""")
_END = Lexeme("other", 0, "")


class Highlight(NamedTuple):
    range: Range
    """It lies within one line."""
    style: Style


class Swatch(NamedTuple):
    range: Range
    """Without the quotes."""
    color: int
    """0xRRGGBBAA"""


def highlights(model: Model, shape: shapes.Shape, file: File) -> Iterator[Highlight]:
    for token in scan(file.text).tokens:
        string = token.string
        is_template = bool(string) and shape.at(token.keys).type not in shapes.CODE
        if not string or (is_template and "{" not in string):
            continue
        lexemes, depth = [_END, *lex(string, is_template=is_template), _END], 0
        for (before, lexeme), after in zip(pairwise(lexemes), lexemes[2:], strict=False):
            is_outside = is_template and depth == 0 and lexeme.kind == "text"
            depth += (lexeme.kind == "open") - (lexeme.kind == "close")
            if not is_outside and not lexeme.text.isspace():
                is_trigger = shape.at(token.keys).type is shapes.TRIGGER and before is _END
                style = "function" if is_trigger else _style(model, before, lexeme, after)
                start, end = token.offset_of(lexeme.start), token.offset_of(lexeme.end)
                for line in re.compile(r"[^\r\n]+").finditer(file.text, start, end):
                    yield Highlight(Range(file, *line.span()), style)


def _style(model: Model, before: Lexeme, lexeme: Lexeme, after: Lexeme) -> Style:
    if lexeme.kind != "name":
        return _STYLES.get(lexeme.kind, "string" if lexeme.text[-1] in "'\"" else "operator")
    if before.text == ".":
        return "method" if after.text == "(" else "property"
    if lexeme.text in KEYWORDS:
        return "keyword"
    if after.text == "(":
        return "function"
    if lexeme.text in model.game.prefabs and after.text != ".":
        return "class"
    return "keyword" if lexeme.text in builtins.ENGINE_NAMES else "variable"


def swatches(shape: shapes.Shape, file: File, named: list[Range]) -> Iterator[Swatch]:
    """`named` are the texts that the checker has taken for colours."""
    found = {each.start: each for each in named}
    for token in scan(file.text).tokens:
        if (string := token.string) and shape.at(token.keys).type is types.COLOR and "{" not in string:
            found[token.offset_of(0)] = Range(file, token.offset_of(0), token.offset_of(len(string)))
        elif string and "#" in string:
            found |= {match.start(): Range(file, *match.span()) for match in _HEX.finditer(file.text, *token[:2])}
    for _, where in sorted(found.items()):
        with suppress(Fault):
            yield Swatch(where, parse_color(where.text))
