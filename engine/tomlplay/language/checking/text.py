"""Filling values into text."""

from collections.abc import Sequence
from functools import partial
from typing import cast

from tomlplay.base.faults import Fault
from tomlplay.language.checking.conversions import plain
from tomlplay.language.checking.ownership import as_collection, use
from tomlplay.language.checking.scope import Checked, Scope
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library import strings, text
from tomlplay.language.library.data import DataType
from tomlplay.language.syntax.source import Span
from tomlplay.schema.collections import CollectionType, Unknown
from tomlplay.schema.types import BOOL, NUMBER, TEXT, VECTOR, EntityType, ValueType


def as_text(scope: Scope, value: Checked, spec: str, span: Span) -> Checked:
    value = as_collection(plain(scope, value, span))
    if isinstance(value.type, Unknown):  # it is an item of a list that is always empty, so it can only fault
        return Checked(flow.Do(span, TEXT, (ir.Evaluate(span, value.node),), ir.Constant(span, TEXT, "")))
    if isinstance(value.type, CollectionType):
        return use(TEXT, strings.showing(value.type, partial(_item_formatter, scope, spec, span)), [value], span)
    if isinstance(value.type, EntityType):
        value = Checked(ir.Show(span, TEXT, value.node, "", None))
    elif value.type not in (TEXT, NUMBER, BOOL, VECTOR):
        raise Fault(f"{value.type} cannot be shown as text", span.place)
    if value.type is TEXT and not spec:
        return value
    formatter = _formatter(scope, spec, span, value.type)
    node = ir.Show(span, TEXT, value.node, spec, formatter)
    return Checked(ir.Constant(span, TEXT, formatter(value.value), node) if value.is_constant else node)


def _formatter(scope: Scope, spec: str, span: Span, value_type: ValueType) -> text.Formatter:
    try:
        return text.checked_formatter(value_type, spec, scope.game.limits)
    except Fault as fault:
        raise fault.at(span.place) from None


def _item_formatter(scope: Scope, spec: str, span: Span, value_type: ValueType) -> text.Formatter:
    """A format is for the numbers in a collection."""
    return _formatter(scope, spec if value_type in (NUMBER, VECTOR) else "", span, value_type)


def as_any(scope: Scope, value: Checked, span: Span) -> Checked:
    """For a plugin that takes whichever type is written."""
    return (
        as_text(scope, value, "", span)
        if isinstance(value.type, CollectionType | DataType | Unknown)
        else plain(scope, value, span)
    )


def join(scope: Scope, pieces: Sequence[Checked], span: Span) -> Checked:
    node = ir.Join(span, TEXT, tuple(piece.node for piece in pieces))
    if not all(piece.is_constant for piece in pieces):
        return Checked(node)
    texts = [cast(str, piece.value) for piece in pieces]
    try:
        text.check_length(scope.game.limits, sum(map(len, texts)))
    except Fault as fault:
        raise fault.at(span.place) from None
    return Checked(ir.Constant(span, TEXT, "".join(texts), node))
