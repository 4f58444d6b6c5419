"""Applying operations, and converting between types."""

import ast
from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

import numpy as np

from tomlplay.base.faults import Fault, Reported
from tomlplay.language.checking.inference import Slot
from tomlplay.language.checking.mentions import Typed
from tomlplay.language.checking.ownership import as_collection, fixed, fixed_value, owned, referable, use
from tomlplay.language.checking.scope import Checked, Scope, loaded
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.units import Named
from tomlplay.language.library import collections, lists, operators
from tomlplay.language.library.operations import Operation
from tomlplay.language.library.values import Single
from tomlplay.language.syntax.source import Span
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType, ListType, RecordType, TableType, TupleType, Unknown, all_parts
from tomlplay.schema.types import EntityType, ValueType, with_article

AS_TEXT_HINT = "to fill a value into text, write f'{value}'"


def fold(node: ir.Apply) -> ir.Constant:
    """The value of an operation on constants, or its fault."""
    with np.errstate(all="ignore"):
        value = node.operation.run(*(cast(ir.Constant, argument).value for argument in node.arguments))
    return ir.Constant(node.span, node.type, cast(Single, value), node)


def apply(result: ValueType, operation: Operation, arguments: Sequence[Checked], span: Span) -> Checked:
    """Worked out now if the arguments are constant."""
    node = ir.Apply(span, result, operation, tuple([argument.node for argument in arguments]))
    try:
        return Checked(fold(node) if all(argument.is_constant for argument in arguments) else node)
    except Fault:  # only if it runs: it may be in a branch that is never taken
        return Checked(node)


def hold(values: Sequence[Checked], *, copying: bool = True) -> tuple[list[Checked], tuple[ir.Assign, ...]]:
    """Stand-ins for values that must be worked out only once, and what to run before they are read.

    Without `copying`, a new list may go on sharing its items, so the stand-in itself must not be kept.
    """
    stand_ins, assignments = [], []
    for value in values:
        if value.is_constant or value.variable:
            stand_ins.append(value)
        else:
            variable, span = ir.Variable("", value.type, ir.Role.TEMPORARY), value.node.span
            assignments.append(ir.Assign(span, variable, (referable(value) if copying else value).node))
            stand_ins.append(value.carried_by(loaded(variable, span, present=value.present)))
    return stand_ins, tuple(assignments)


def holding(
    values: Sequence[Checked], span: Span, body: Callable[[list[Checked]], Checked], *, copying: bool = True
) -> Checked:
    """Check `body` with stand-ins for `values`."""
    stand_ins, assignments = hold(values, copying=copying)
    result = body(stand_ins)
    return result.as_node(ir.Let(span, result.type, assignments, result.node)) if assignments else result


def check_as(scope: Scope, node: ast.expr, want: ValueType, what: str = "this") -> Checked:
    return coerce(scope, scope.value(node, want), want, scope.span(node), what)


def check_branch(scope: Scope, node: ast.expr, want: ValueType | None) -> Checked:
    if want is types.NOTHING:
        return scope.builder.visitor.action(scope, node)
    if want and want.base:
        return check_as(scope, node, want)
    return scope.value(node, want if isinstance(want, CollectionType) else None)


class Branches(NamedTuple):
    """Alternatives that have been given one type."""

    type: ValueType
    nodes: tuple[ir.Expression, ...]
    present: bool
    options: frozenset[str] | None

    def chosen_by(self, node: ir.Expression) -> Checked:
        return Checked(node, self.present, self.options)


def unify(scope: Scope, branches: Sequence[Checked], span: Span) -> Branches:
    common = common_type(scope, [branch.type for branch in branches], span)
    nodes = tuple(referring(scope, branch, common, span).node for branch in branches)
    known = [branch.options for branch in branches if branch.options is not None]
    options = frozenset().union(*known) if len(known) == len(branches) else None
    return Branches(common, nodes, all(branch.present for branch in branches), options)


def switch(scope: Scope, selector: Checked, branches: Sequence[Checked], span: Span) -> Checked:
    unified = unify(scope, branches, span)
    return unified.chosen_by(ir.Switch(span, unified.type, selector.node, unified.nodes))


def common_type(scope: Scope, found: Sequence[ValueType], span: Span) -> ValueType:
    common = found[0]
    for other in found[1:]:
        is_counted = {common.plain, other.plain} == {types.NUMBER, types.BOOL}
        if (both := types.NUMBER if is_counted else joined(scope, common, other)) is None:
            message = f"these must have one type, but one is {common.plain} and another is {other.plain}"
            raise Fault(message, span.place, AS_TEXT_HINT * (types.TEXT in (common.plain, other.plain)))
        common = both
    return common


def joined(scope: Scope, first: ValueType, second: ValueType) -> ValueType | None:
    """The type that values of both can be given, if there is one."""
    if isinstance(first, EntityType) and isinstance(second, EntityType):
        return EntityType(family=scope.game.union(first.family, second.family))
    if first is second or isinstance(second, Unknown):
        return first
    first, second = collections.collection_type(first), collections.collection_type(second)
    if isinstance(first, Unknown):
        return second
    if isinstance(first, CollectionType) and first.__class__ is second.__class__:
        others = second.parts
        if first.parts.keys() != others.keys():
            return None
        parts = {name: both for name, part in first.parts.items() if (both := joined(scope, part, others[name]))}
        return first.with_parts(parts) if len(parts) == len(others) else None
    for vector, other in (first, second), (second, first):
        if vector is types.VECTOR and isinstance(other, ListType) and other.item in (types.NUMBER, Unknown()):
            return other.with_parts({"item": types.NUMBER})
    if first.plain != second.plain:
        return None
    return first if first == second else types.COLOR if types.COLOR in (first, second) else first.plain


def local_type(first: ValueType) -> ValueType:
    """The type that a local takes from its first value."""
    return first if first in (types.PREFAB, types.COLOR) else first.plain


def stored_type(first: ValueType) -> ValueType:
    """The same for a var, an event's field, a parameter or the items of a collection."""
    return local_type(collections.collection_type(first))


def stored(value: Checked) -> ir.Expression:
    """An entity is stored as its id, and a collection as a copy."""
    node = owned(value).node
    if not isinstance(node.type, EntityType):
        return node
    return ir.Constant(node.span, node.type, 0) if value.is_constant else ir.EntityId(node.span, node.type, node)


def retrieved(node: ir.Expression) -> Checked:
    """The inverse of `stored`."""
    return Checked(ir.FindEntity(node.span, node.type, node) if isinstance(node.type, EntityType) else node)


def present(entity: Checked, span: Span, refusal: str = "") -> Checked:
    """The entity, which must not be none. By default it is on the way to what `span` holds."""
    if entity.present:
        return entity
    refusal = refusal or f"{span.excerpt} cannot be reached: its entity is none, or is gone"
    return Checked(ir.Present(span, entity.type, entity.node, refusal), present=True)


def plain(scope: Scope, value: Checked, span: Span) -> Checked:
    """A coded value as its base type."""
    coded = value.type
    return value if coded.base is None else apply(coded.base, operators.decoding(coded, scope.game), [value], span)


def numeric(scope: Scope, value: Checked, span: Span) -> Checked:
    """The same, and a bool as a number."""
    value = plain(scope, value, span)
    return coerce(scope, value, types.NUMBER, span) if value.type in (types.BOOL, Unknown()) else value


def coerce(scope: Scope, value: Checked, want: ValueType, span: Span, what: str = "this") -> Checked:
    """`value` as the type `want`. A bool serves as a number, and a number as a size."""
    found = value.type
    if isinstance(want, EntityType) and isinstance(found, EntityType):
        return _narrow_entity(value, want, span, what)
    if isinstance(found, Unknown) != isinstance(want, Unknown):
        if isinstance(found, Unknown):
            scope.inference.guess(found, want)
        else:
            scope.inference.guess(cast(Unknown, want), stored_type(found))
        known = want if isinstance(found, Unknown) else found
        if not any(isinstance(part, Unknown) for part in all_parts(known)):
            raise Reported  # the next pass knows its type
    elif isinstance(want, CollectionType):
        return _as_collection(scope, as_collection(value), want, span, what)
    if found is want or found == want or want is types.ANY:
        return value
    value = plain(scope, value, span)
    if value.type is types.BOOL and want.plain is types.NUMBER:
        value = apply(types.NUMBER, operators.BOOL_AS_NUMBER, [value], span)
    if value.type is types.NUMBER and want is types.SIZE:
        value = apply(types.VECTOR, operators.BOTH_SIDES, [value], span)
    if value.type != want.plain:
        raise mismatch(want, found, span, what)
    return value if want.base is None else _encoded(scope, value, want, span)


def referring(scope: Scope, value: Checked, want: ValueType, span: Span, what: str = "this") -> Checked:
    """`coerce`, for a collection that goes on being the same one, so that what is put in either is in both."""
    if isinstance(want, CollectionType):
        admit(scope, want, value.type, span)
    return referable(coerce(scope, value, want, span, what))


def admit(scope: Scope, have: ValueType, want: ValueType, span: Span, slot: Slot = None) -> None:
    """Learn from the fact that a value of one type is put where another is wanted, which is a collection's `slot`."""
    inference = scope.inference
    have, want = inference.resolved(have), inference.resolved(want)
    try:
        if isinstance(want, Unknown):
            inference.learn(want.slot, stored_type(have))
        elif isinstance(have, Unknown):
            inference.guess(have, want)
        elif isinstance(have, EntityType) and isinstance(want, EntityType) and slot:
            family = scope.game.union(want.family, have.family)
            if family is not want.family:
                inference.learn(slot, EntityType(family=family))
    except Fault as fault:
        raise fault.at(span.place) from None
    if isinstance(want, ListType) and (have is types.VECTOR or isinstance(have, TupleType)):
        for part in have.parts.values() if isinstance(have, TupleType) else [types.NUMBER]:
            admit(scope, part, want.item, span, (want.origin, "item"))
    elif isinstance(want, CollectionType) and isinstance(have, CollectionType) and have.__class__ is want.__class__:
        for name in filter(want.parts.__contains__, have.parts):
            admit(scope, have.parts[name], want.parts[name], span, (want.origin, name))


def _as_collection(scope: Scope, value: Checked, want: CollectionType, span: Span, what: str) -> Checked:
    admit(scope, value.type, want, span)
    have, want = scope.inference.resolved(value.type), cast(CollectionType, scope.inference.resolved(want))
    if have == want:
        return value
    if (convert := collections.converter(have, want, scope.game)) is None:
        raise mismatch(want, have, span, what)
    if written := fixed_value(value.node):
        try:
            return fixed(want, convert(written.value), span)
        except Fault as fault:
            raise fault.at(span.place) from None
    return use(
        want, collections.converting(have, convert) if isinstance(have, CollectionType) else lists.LISTED, [value], span
    )


def _encoded(scope: Scope, value: Checked, want: ValueType, span: Span) -> Checked:
    name = str(value.value) if value.is_constant else ""
    if value.is_constant and want.base is types.TEXT:
        scope.mention(span, Typed(name, want))
    if isinstance(want, types.Symbol):
        scope.refer(span, Named(want.name, name))
    node = ir.Apply(span, want, operators.encoding(want, scope.game), (value.node,))
    if not value.is_constant:
        return Checked(node)
    try:
        return Checked(fold(node), options=frozenset([name]) if want == types.PREFAB else None)
    except Fault as fault:
        raise fault.at(span.place) from None


def mismatch(want: ValueType, found: ValueType, span: Span, what: str) -> Fault:
    hint = ""
    if found == types.PREFAB and isinstance(want, EntityType):
        hint = "bind an entity of that prefab with `each` or in `on`, or take one with first(...) or nearest(...)"
    elif want is types.BOOL:
        hints = {
            "number": "write true or false, or compare it, as in x != 0",
            "entity": "write alive(...)",
            "text": "compare it with ==, or for an empty one write len(...) == 0",
            "list": "to ask whether it has any items, write len(...) > 0, or len(...) == 0 for none",
            "table": "to ask whether it has any keys, write len(...) > 0, or len(...) == 0 for none",
        }
        hint = "write count(...) > 0" if found == types.PREFAB else hints.get(found.plain.name, "")
    elif isinstance(want, RecordType) and isinstance(found, RecordType | TableType):
        hint = "write out each of its keys, and no others"
    elif isinstance(want, ListType) and stored_type(found) == want.item:
        hint = "for a list of one, put it in square brackets; to add it to a list, write .append(...)"
    elif want is types.VECTOR and isinstance(found, ListType):
        hint = "two numbers in brackets make a vector; for a list of two, write list([a, b]) there"
    elif isinstance(found, ListType) and found.item.plain == want.plain:
        hint = "take one of its items, as in [0], or each in turn with `for`"
    elif want is types.VECTOR and found is types.NUMBER:
        hint = "write both parts, as in [x, y]"
    elif want is types.VECTOR and isinstance(found, EntityType):
        hint = "take its .position"
    elif want is types.NUMBER and found is types.TEXT:
        hint = "for the number that a text spells, write number(...)"
    elif want is types.NUMBER and found.paired:
        hint = "take its .x, its .y or its length(...)"
    elif want is types.TEXT:
        hint = AS_TEXT_HINT
    shown = found if found == types.PREFAB or found is types.COLOR else found.plain
    return Fault(f"{what} must be {types.NUMBER if want is types.TIMER else want}, but it is {shown}", span.place, hint)


def _narrow_entity(value: Checked, want: EntityType, span: Span, what: str) -> Checked:
    have, family = value.family, want.family
    if family is None or (have is not None and have.codes <= family.codes):
        return value
    if have is not None and have.codes.isdisjoint(family.codes):
        raise Fault(f"{what} must be {with_article(family)}, but it is {with_article(have)}", span.place)
    refusal = f"{what} must be {with_article(family)}, but this entity is not"
    return Checked(ir.Narrow(span, want, value.node, family, refusal), value.present)
