"""Applying operations, and converting between types."""

import ast
from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

import numpy as np

from tomlplay.base.faults import Fault
from tomlplay.language.checking.scope import Checked, Scope, loaded
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.units import Named
from tomlplay.language.library import operators
from tomlplay.language.library.collections import CollectionType
from tomlplay.language.library.data import DataType
from tomlplay.language.library.operations import Operation
from tomlplay.language.library.values import Single
from tomlplay.language.syntax.source import Span
from tomlplay.schema import types
from tomlplay.schema.types import EntityType, ValueType, with_article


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


def hold(values: Sequence[Checked]) -> tuple[list[Checked], tuple[ir.Assign, ...]]:
    """Stand-ins for values that must be worked out only once, and what to run before they are read."""
    stand_ins, assignments = [], []
    for value in values:
        if value.is_constant or value.variable:
            stand_ins.append(value)
        else:
            variable, span = ir.Variable("", value.type, ir.Role.TEMPORARY), value.node.span
            assignments.append(ir.Assign(span, variable, value.node))
            stand_ins.append(value.carried_by(loaded(variable, span, present=value.present)))
    return stand_ins, tuple(assignments)


def holding(values: Sequence[Checked], span: Span, body: Callable[[list[Checked]], Checked]) -> Checked:
    """Check `body` with stand-ins for `values`."""
    stand_ins, assignments = hold(values)
    result = body(stand_ins)
    return result.as_node(ir.Let(span, result.type, assignments, result.node)) if assignments else result


def check_as(scope: Scope, node: ast.expr, want: ValueType, what: str = "this") -> Checked:
    return coerce(scope, scope.value(node, want), want, scope.span(node), what)


def check_branch(scope: Scope, node: ast.expr, want: ValueType | None) -> Checked:
    if want is types.NOTHING:
        return scope.builder.visitor.action(scope, node)
    return check_as(scope, node, want) if want and want.base else scope.value(node)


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
    nodes = tuple(coerce(scope, branch, common, span).node for branch in branches)
    known = [branch.options for branch in branches if branch.options is not None]
    options = frozenset().union(*known) if len(known) == len(branches) else None
    return Branches(common, nodes, all(branch.present for branch in branches), options)


def switch(scope: Scope, selector: Checked, branches: Sequence[Checked], span: Span) -> Checked:
    unified = unify(scope, branches, span)
    return unified.chosen_by(ir.Switch(span, unified.type, selector.node, unified.nodes))


def common_type(scope: Scope, found: Sequence[ValueType], span: Span) -> ValueType:
    common = found[0]
    for other in found[1:]:
        if isinstance(common, EntityType) and isinstance(other, EntityType):
            common = EntityType(family=scope.game.union(common.family, other.family))
        elif {common.plain, other.plain} == {types.NUMBER, types.BOOL}:
            common = types.NUMBER
        elif common.plain != other.plain:
            message = f"these must have one type, but one is {common.plain} and another is {other.plain}"
            raise Fault(message, span.place)
        elif common != other:
            common = types.COLOR if types.COLOR in (common, other) else common.plain
    return common


def local_type(first: ValueType) -> ValueType:
    """The type that a local takes from its first value."""
    return first if first in (types.PREFAB, types.COLOR) else first.plain


def stored_type(first: ValueType, span: Span) -> ValueType:
    """The same for a var or an event's field."""
    if isinstance(first, DataType):
        raise Fault(f"{first} from `data` cannot be stored", span.place, "store an index or a key, and look it up")
    if isinstance(first, CollectionType):
        raise Fault(f"{first} of a component cannot be stored", span.place, "store one of its items, or its len(...)")
    return local_type(first)


def stored(value: Checked) -> ir.Expression:
    """An entity is stored as its id."""
    node = value.node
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
    return coerce(scope, value, types.NUMBER, span) if value.type is types.BOOL else value


def coerce(scope: Scope, value: Checked, want: ValueType, span: Span, what: str = "this") -> Checked:
    """`value` as the type `want`. A bool serves as a number, and a number as a size."""
    found = value.type
    if isinstance(want, EntityType) and isinstance(found, EntityType):
        return _narrow_entity(value, want, span, what)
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


def _encoded(scope: Scope, value: Checked, want: ValueType, span: Span) -> Checked:
    name = str(value.value) if value.is_constant else ""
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
            "text": "compare it with ==",
        }
        hint = "write count(...) > 0" if found == types.PREFAB else hints.get(found.plain.name, "")
    elif want is types.VECTOR and found is types.NUMBER:
        hint = "write both parts, as in [x, y]"
    elif want is types.VECTOR and isinstance(found, EntityType):
        hint = "take its .position"
    elif want is types.NUMBER and found.paired:
        hint = "take its .x, its .y or its length(...)"
    elif want is types.TEXT:
        hint = "to fill a value into text, write f'{value}'"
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
