"""The calls that count, pick from and sum up a group."""

import ast
from typing import Literal

from tomlplay.language.checking import collections
from tomlplay.language.checking.builtins import random_number
from tomlplay.language.checking.conversions import apply, check_as, coerce, numeric
from tomlplay.language.checking.forms import Forms, arguments, name_of
from tomlplay.language.checking.queries import CheckedQuery, check_query
from tomlplay.language.checking.scope import Checked, Scope
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library import maths
from tomlplay.language.library.operations import Operation
from tomlplay.schema.types import BOOL, NUMBER, VECTOR, EntityType, ValueType

FORMS = Forms()


def _group(scope: Scope, call: ast.Call) -> ast.expr:
    return arguments(scope, call, ["group"])["group"]


def _entities(scope: Scope, node: ast.expr, call: ast.Call) -> CheckedQuery:
    found = check_query(scope, node)
    if not isinstance(found.element.type, EntityType) or not found.element.present:
        raise scope.fault(node, f"{name_of(call)}(...) needs a group of entities, as in: s for s in GROUP if CONDITION")
    return found


def _one_of(
    scope: Scope, call: ast.Call, how: Literal["first", "pick", "nearest"], group: CheckedQuery, by: Checked | None
) -> Checked:
    node = ir.Reduce(scope.span(call), group.element.type, how, group.query, by.node if by else None)
    return Checked(node, among=group.element.among)


@FORMS.add("count(group)")
def _count(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """How many entities are in the group."""
    query, element = check_query(scope, _group(scope, call))
    if element.type is BOOL:
        raise scope.fault(call, "count(...) counts members, not true values", "write: s for s in GROUP if CONDITION")
    return Checked(ir.Reduce(scope.span(call), NUMBER, "count", query))


@FORMS.add("first(group)")
def _first(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """The oldest entity of the group, or none."""
    return _one_of(scope, call, "first", _entities(scope, _group(scope, call), call), None)


@FORMS.add("pick(group)")
def _pick(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """An entity of the group at even odds, or none. Also an item of a list in `data`."""
    node, span = _group(scope, call), scope.span(call)
    fraction = random_number(scope, span)
    is_data = isinstance(node, ast.Name) and scope.is_declared(node.id) and scope.level.data(node.id)
    if not (is_data or isinstance(node, ast.Attribute | ast.Subscript)):
        return _one_of(scope, call, "pick", _entities(scope, node, call), fraction)
    values = scope.value(node)
    index = apply(NUMBER, maths.NUMBER_BELOW, [collections.item_count(values, span), fraction], span)
    return collections.subscript(scope, values, index, span)


@FORMS.add("nearest(group, point)")
def _nearest(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """The entity of the group whose centre is nearest to the point (the oldest, in a tie), or none."""
    given = arguments(scope, call, ["group", "point"])
    group = _entities(scope, given["group"], call)
    return _one_of(scope, call, "nearest", group, check_as(scope, given["point"], VECTOR, "the point"))


@FORMS.add("sum(value for s in group)")
def _sum(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """The total of numbers or vectors, added oldest first."""
    group, span = check_query(scope, _group(scope, call)), scope.span(call)
    element = numeric(scope, group.element, span)
    element = element if element.type is VECTOR else coerce(scope, element, NUMBER, span, "what sum() adds")
    return Checked(ir.Reduce(span, element.type, "sum", group.giving(element)))


def _extreme(scope: Scope, call: ast.Call, name: Literal["min", "max"], operation: Operation) -> Checked:
    span = scope.span(call)
    if len(call.args) > 1 and not call.keywords:
        values = [numeric(scope, scope.value(node), span) for node in call.args]
        values = [v if v.type is VECTOR else coerce(scope, v, NUMBER, span, f"each value of {name}()") for v in values]
        paired = any(value.type is VECTOR for value in values)
        return apply(VECTOR if paired else NUMBER, operation.per_axis if paired else operation, values, span)
    if len(call.args) == 1 and isinstance(call.args[0], ast.Name) and not scope.formula(call.args[0].id):
        raise scope.fault(call, f"{name}(...) needs two or more values, or: VALUE for s in GROUP")
    group = check_query(scope, _group(scope, call))
    element = coerce(scope, group.element, NUMBER, span, f"what {name}() compares")
    return Checked(ir.Reduce(span, NUMBER, name, group.giving(element)))


@FORMS.add("min(a, b, ...)")
def _min(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """The least of the values, or of `value for s in group`."""
    return _extreme(scope, call, "min", maths.MINIMUM)


@FORMS.add("max(a, b, ...)")
def _max(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """The greatest of the values, or of `value for s in group`."""
    return _extreme(scope, call, "max", maths.MAXIMUM)


def _quantified(scope: Scope, call: ast.Call, name: Literal["any", "all"]) -> Checked:
    group, span = check_query(scope, _group(scope, call)), scope.span(call)
    element = coerce(scope, group.element, BOOL, span, f"what {name}() tests")
    return Checked(ir.Reduce(span, BOOL, name, group.giving(element)))


@FORMS.add("any(condition for s in group)")
def _any(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """Whether the condition holds for some member."""
    return _quantified(scope, call, "any")


@FORMS.add("all(condition for s in group)")
def _all(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """Whether the condition holds for every member. True for an empty group."""
    return _quantified(scope, call, "all")
