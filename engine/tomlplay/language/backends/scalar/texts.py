"""Writes the Python that makes a text of values."""

import ast

from tomlplay.language.backends.scalar.emitter import Term
from tomlplay.language.backends.scalar.values import Writer
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library.numbers import EXPONENT_FROM
from tomlplay.language.library.text import entity_text
from tomlplay.schema.types import NUMBER


def write_text(writer: Writer, node: ir.Show | ir.Join) -> Term:
    pieces = [_piece(writer, each) for each in (node.pieces if isinstance(node, ir.Join) else [node])]
    joined = writer.emitter.compute(
        lambda *texts: ast.JoinedStr([ast.FormattedValue(each, -1) for each in texts]), *pieces
    )
    return writer.addressing.account_for(joined)


def _piece(writer: Writer, node: ir.Expression) -> Term:
    """A text, or an int that reads as it. It is not yet counted against the limits."""
    emitter = writer.emitter
    if not isinstance(node, ir.Show):
        return writer.single(node)
    if node.formatter is None:
        return emitter.call(entity_text, writer.addressing.world, writer.single(node.value))
    if node.value.type is not NUMBER or node.spec or not writer.meter.nesting:
        return emitter.call(node.formatter, writer.value(node.value))
    if writer.integers.gives(node.value):
        return writer.integer(node.value)
    number, piece = writer.single(node.value), emitter.variable("t")
    is_long = (number >= EXPONENT_FROM) | (number <= -EXPONENT_FROM)
    with emitter.branch(emitter.negate(number.method("is_integer")) | is_long) as rest:
        emitter.assign(piece, emitter.call(node.formatter, number))
    with emitter.otherwise(rest):
        emitter.assign(piece, number.method("__trunc__"))
    return emitter.read(piece)
