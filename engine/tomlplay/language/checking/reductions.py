"""The calls that count, pick from and sum up a group. `sequences` does the same for lists."""

import ast
from typing import Literal, cast

from tomlplay.language.checking import collections, iteration, sequences
from tomlplay.language.checking.builtins import random_number
from tomlplay.language.checking.conversions import apply, check_as, coerce, holding, numeric
from tomlplay.language.checking.forms import Forms, arguments, name_of
from tomlplay.language.checking.groups import group_form
from tomlplay.language.checking.literals import ANY_LIST
from tomlplay.language.checking.queries import CheckedQuery, check_query
from tomlplay.language.checking.scope import Checked, Scope
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import holds_object, walk
from tomlplay.language.library import maths
from tomlplay.language.library.data import DataList
from tomlplay.language.library.operations import Operation
from tomlplay.schema.types import BOOL, NUMBER, VECTOR, EntityType, ValueType

FORMS = Forms()


def _group(scope: Scope, call: ast.Call) -> ast.expr:
    return arguments(scope, call, ["group"])["group"]


def _is_group(scope: Scope, node: ast.expr) -> bool:
    """Here a text in quotes is always a prefab's name."""
    return isinstance(node, ast.Constant) or group_form(scope, node) is not None


def _is_of_entities(scope: Scope, node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) or group_form(scope, node) == "members"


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
    """How many entities are in the group, or how many items in a list."""
    if not _is_group(scope, node := _group(scope, call)):
        return sequences.count(scope, node, scope.span(call))
    query, element = check_query(scope, node)
    if element.type is BOOL:
        raise scope.fault(call, "count(...) counts members, not true values", "write: s for s in GROUP if CONDITION")
    return Checked(ir.Reduce(scope.span(call), NUMBER, "count", query))


@FORMS.add("first(group, default=...)")
def _first(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """The oldest entity of the group, or none. Also the first item of a list, or the default if it has none."""
    given = arguments(scope, call, ["group", "default"], ["default"])
    if "default" in given or not _is_of_entities(scope, given["group"]):
        return sequences.first(scope, given["group"], given.get("default"), scope.span(call))
    return _one_of(scope, call, "first", _entities(scope, given["group"], call), None)


@FORMS.add("pick(group)")
def _pick(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """An entity of the group at even odds, or none. Also an item of a list, or a key of a table."""
    node, span = _group(scope, call), scope.span(call)
    fraction = random_number(scope, span)
    if _is_of_entities(scope, node):
        return _one_of(scope, call, "pick", _entities(scope, node, call), fraction)
    values = scope.value(node, ANY_LIST)
    if isinstance(values.type, DataList) or values.type.paired:
        index = apply(NUMBER, maths.NUMBER_BELOW, [collections.item_count(values, span), fraction], span)
        return cast(Checked, collections.subscript(scope, values, index, span))
    return sequences.pick(scope, iteration.items_of(scope, values, span), fraction, span)


@FORMS.add("nearest(group, point)")
def _nearest(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """The entity of the group whose centre is nearest to the point (the oldest, in a tie), or none."""
    given = arguments(scope, call, ["group", "point"])
    group = _entities(scope, given["group"], call)
    return _one_of(scope, call, "nearest", group, check_as(scope, given["point"], VECTOR, "the point"))


@FORMS.add("sum(value for s in group)")
def _sum(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """The total of numbers or vectors, added oldest first. Also that of a list."""
    if not _is_group(scope, node := _group(scope, call)):
        return sequences.total(scope, node, scope.span(call))
    group, span = check_query(scope, node), scope.span(call)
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
    if member := _extreme_member(scope, call, name):
        return member
    if call.keywords or len(call.args) != 1 or group_form(scope, call.args[0]) != "values":
        return sequences.extreme(scope, call, name)
    group = check_query(scope, _group(scope, call))
    element = coerce(scope, group.element, NUMBER, span, f"what {name}() compares")
    return Checked(ir.Reduce(span, NUMBER, name, group.giving(element)))


def _extreme_member(scope: Scope, call: ast.Call, name: Literal["min", "max"]) -> Checked | None:
    """For `key=` on a group, if the key is a number. That needs no list, and can use an index."""
    named, span = {each.arg: each.value for each in call.keywords}, scope.span(call)
    match call.args, named.get("key"):
        case [group], ast.Lambda(ast.arguments([], [parameter], None, [], [], None, []), body) if (
            named.keys() <= {"key", "default"} and group_form(scope, group) == "members"
        ):
            target = ast.copy_location(ast.Name(parameter.arg), parameter)
            keys = ast.copy_location(ast.GeneratorExp(body, [ast.comprehension(target, group, [], 0)]), call)
        case _:
            return None
    if (key := check_query(scope.aside(), keys).element).type is not NUMBER or any(map(holds_object, walk(key.node))):
        return None
    query, member = check_query(scope, keys).query, check_query(scope.aside(), group).element
    found = ir.Reduce(span, member.type, "argmin" if name == "min" else "argmax", query)
    if "default" not in named:
        refusal = f"{name}(...) of an empty list or group has no value", f"write {name}(..., default=VALUE)"
        return Checked(ir.Present(span, member.type, found, *refusal), among=member.among)

    def or_default(held: list[Checked]) -> Checked:
        is_found = Checked(ir.Alive(span, BOOL, held[0].node))
        return sequences.either(scope, is_found, held[0], scope.value(named["default"], member.type), span)

    return holding([Checked(found, among=member.among)], span, or_default)


@FORMS.add("min(a, b, ...)")
def _min(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """The least of the values, of a list, or of `value for s in group`. It takes `key=` and `default=`."""
    return _extreme(scope, call, "min", maths.MINIMUM)


@FORMS.add("max(a, b, ...)")
def _max(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """The greatest of the values, of a list, or of `value for s in group`. It takes `key=` and `default=` too."""
    return _extreme(scope, call, "max", maths.MAXIMUM)


def _quantified(scope: Scope, call: ast.Call, name: Literal["any", "all"]) -> Checked:
    if not _is_group(scope, node := _group(scope, call)):
        return sequences.quantified(scope, node, name, scope.span(call))
    group, span = check_query(scope, node), scope.span(call)
    element = coerce(scope, group.element, BOOL, span, f"what {name}() tests")
    return Checked(ir.Reduce(span, BOOL, name, group.giving(element)))


@FORMS.add("any(condition for s in group)")
def _any(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """Whether the condition holds for some member, or for some item of a list."""
    return _quantified(scope, call, "any")


@FORMS.add("all(condition for s in group)")
def _all(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """Whether the condition holds for every member or item. True if there are none."""
    return _quantified(scope, call, "all")
