"""Filling values into text."""

from collections.abc import Sequence
from typing import cast

from tomlplay.base.faults import Fault
from tomlplay.language.checking.conversions import plain
from tomlplay.language.checking.scope import Checked, Scope
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library import collections, text
from tomlplay.language.library.collections import CollectionType
from tomlplay.language.syntax.source import Span
from tomlplay.schema.types import BOOL, NUMBER, TEXT, VECTOR, EntityType


def as_text(scope: Scope, value: Checked, spec: str, span: Span) -> Checked:
    value = plain(scope, value, span)
    if isinstance(value.type, EntityType):
        value = Checked(ir.Show(span, TEXT, value.node, "", None))
    elif isinstance(value.type, CollectionType) and collections.can_show(value.type):
        listed = ir.Show(span, TEXT, value.node, "", collections.collection_formatter(value.type, scope.game))
        value = join(scope, [Checked(listed)], span)  # which holds it to the limit on length
    elif value.type not in (TEXT, NUMBER, BOOL, VECTOR):
        raise Fault(f"{value.type} cannot be shown as text", span.place)
    if value.type is TEXT and not spec:
        return value
    try:
        formatter = text.checked_formatter(value.type, spec, scope.game.limits)
    except Fault as fault:
        raise fault.at(span.place) from None
    node = ir.Show(span, TEXT, value.node, spec, formatter)
    return Checked(ir.Constant(span, TEXT, formatter(value.value), node) if value.is_constant else node)


def as_any(scope: Scope, value: Checked, span: Span) -> Checked:
    """For a plugin that takes whichever type is written."""
    return as_text(scope, value, "", span) if isinstance(value.type, CollectionType) else plain(scope, value, span)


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
