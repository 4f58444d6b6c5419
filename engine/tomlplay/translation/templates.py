"""Recovers from the IR how a text is written: a string of a file, an f-string, or texts added with `+`."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from tomlplay.base.faults import Fault
from tomlplay.language.ir import nodes as ir
from tomlplay.language.syntax.parsing import SourceMap, parse_expression
from tomlplay.language.syntax.source import Code
from tomlplay.language.syntax.templates import split_template

_PLAIN_F_STRING = re.compile(r"""[fF]('{3}|"{3}|'|")(.*)\1""", re.DOTALL)


class Blank(NamedTuple):
    written: str
    """With its braces."""
    spec: str
    value: ir.Expression


Pieces = list[str | Blank]


def unfolded(node: ir.Expression) -> ir.Expression:
    while isinstance(node, ir.Constant) and node.origin:
        node = node.origin
    return node


def pieces_of(node: ir.Join) -> Pieces:
    span = node.span
    code = span.code.part(span.start, span.end)
    if found := _as_template(code, node):
        return found
    if (quoted := _PLAIN_F_STRING.fullmatch(code.text)) and (found := _as_template(code.part(*quoted.span(2)), node)):
        return found
    with suppress(Fault, ValueError):  # as for `text += more`, which is no expression
        source, body = parse_expression(code)
        if isinstance(body, ast.BinOp | ast.JoinedStr):
            return list(_from_syntax(source, body, node))
    return [Blank(f"{{text{number}}}", "", piece) for number, piece in enumerate(node.pieces, 1)]


def _as_template(code: Code, node: ir.Join) -> Pieces:
    """Empty unless the code is the template that the node was made from."""
    found: Pieces = []
    try:
        for piece, value in zip(split_template(code), node.pieces, strict=True):
            if not isinstance(piece, str):
                found.append(_blank(piece.expression.text, piece.format.text if piece.format else "", value))
            elif isinstance(value, ir.Constant) and value.value == piece:
                found.append(piece)
            else:
                return []
    except (Fault, ValueError):
        return []
    return found


def _blank(expression: str, spec: str, value: ir.Expression) -> Blank:
    return Blank(f"{{{expression}:{spec}}}" if spec else f"{{{expression}}}", spec, value)


def _from_syntax(source: SourceMap, syntax: ast.expr, value: ir.Expression) -> Iterator[str | Blank]:
    match syntax, unfolded(value):
        case ast.Constant(str(text)), _:
            yield text
        case ast.BinOp(left, ast.Add(), right), ir.Join(pieces=[first, second]):
            yield from _from_syntax(source, left, first)
            yield from _from_syntax(source, right, second)
        case ast.JoinedStr(parts), ir.Join(pieces=pieces):
            for part, piece in zip(parts, pieces, strict=True):
                yield from _from_syntax(source, part, piece)
        case ast.FormattedValue(inner), shown:
            yield _blank(ast.unparse(inner), shown.spec if isinstance(shown, ir.Show) else "", value)
        case _:
            yield _blank(source.span(syntax).quote, "", value)
