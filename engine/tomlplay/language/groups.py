"""The calls that count, pick from and sum up a group."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from tomlplay.ecs.components import Position
from tomlplay.language import data, expressions, maths, operators
from tomlplay.language.builtins import fraction, whole_below
from tomlplay.language.coercion import apply, blamed, coerce
from tomlplay.language.effects import Access
from tomlplay.language.forms import arguments, form, name_of
from tomlplay.language.frames import Frame, finite, refuse, spread
from tomlplay.language.scope import Expr, Formula, Scope
from tomlplay.language.streams import Summary, entities_of, formula_stream, reduced, shared_members, summarize
from tomlplay.schema import types
from tomlplay.schema.declarations import fields_of
from tomlplay.schema.types import BOOL, NUMBER, VECTOR, ValueType
from tomlplay.spatial import nearest

_POSITION = fields_of(Position)["value"]


def check_formula(scope: Scope, formula: Formula, given: dict[str, Expr]) -> None:
    """Compile a formula that nothing reads, as a value or else as a group, only to find its faults."""
    scope = expressions.begin(scope, formula.parsed)
    body = scope.parsed.body
    if formula.takes:  # its parameters have no types until it is called
        return
    if isinstance(body, ast.GeneratorExp):
        formula_stream(scope, formula, given, body)
    else:
        expressions.expand_formula(scope, formula, given, body, None)


def _nth(slots: Any, owners: Any, count: int, drawn: Any = 0.0) -> Any:
    """For each match, the member that is `drawn` of the way through its own, or none."""
    sizes = np.bincount(owners, minlength=count)
    picks = sizes.cumsum() - sizes + whole_below(drawn, sizes)
    return np.append(slots, -1)[np.where(sizes > 0, picks, -1)]


def _group(scope: Scope, call: ast.Call) -> ast.expr:
    return arguments(scope, call, ["group"])["group"]


@form("count(group)")
def _count(scope: Scope, call: ast.Call, want: ValueType | None) -> Expr:
    """How many entities are in the group."""
    summary = summarize(scope, _group(scope, call))
    family = summary.stream.family
    if summary.stream.plain and family:
        return Expr(NUMBER, lambda frame: float(frame.world.storage.count(family)))

    def fold(frame: Frame, values: Any, owners: Any, count: int) -> Any:
        return np.bincount(owners, minlength=count).astype(np.float64)

    return reduced(scope, summary, _entities_only(scope, summary, call), NUMBER, fold, call)


def _entities_only(scope: Scope, summary: Summary, call: ast.Call) -> Expr:
    if summary.stream.element.kind is BOOL:
        raise scope.fault(call, "count(...) counts members, not true values", "write: s for s in GROUP if CONDITION")
    return summary.stream.element


@form("first(group)")
def _first(scope: Scope, call: ast.Call, want: ValueType | None) -> Expr:
    """The oldest entity of the group, or none."""
    summary = entities_of(scope, _group(scope, call), call)
    element = summary.stream.element
    if summary.shared:
        members = shared_members(scope, summary, call)
        return Expr(
            element.kind, lambda frame: slots.item(0) if len(slots := members(frame)) else -1, among=element.among
        )
    return reduced(scope, summary, element, element.kind, lambda frame, *found: _nth(*found), call)


@form("pick(group)")
def _pick(scope: Scope, call: ast.Call, want: ValueType | None) -> Expr:
    """An entity of the group at even odds, or none. Also an item of a list in `data`."""
    node, drawn = _group(scope, call), fraction(scope)
    if isinstance(node, ast.Attribute | ast.Subscript) or (isinstance(node, ast.Name) and scope.level.data(node.id)):
        values, place = expressions.compile_value(scope, node), scope.place(call)
        index = apply(NUMBER, lambda count, part: maths.floor(count * part), [data.length(values, place), drawn], place)
        return data.subscript(scope, values, index, place)
    summary = entities_of(scope, node, call)
    element = summary.stream.element

    def fold(frame: Frame, slots: Any, owners: Any, count: int) -> Any:
        return _nth(slots, owners, count, drawn.run(frame))

    if not summary.shared:
        return reduced(scope, summary, element, element.kind, fold, call)
    members = shared_members(scope, summary, call)

    def run(frame: Frame) -> Any:
        slots = members(frame)
        if not len(slots):
            return -1
        index = whole_below(drawn.run(frame), len(slots))
        return slots.item(index) if type(index) is int else slots[index]

    return Expr(element.kind, run, among=element.among)


@form("nearest(group, point)")
def _nearest(scope: Scope, call: ast.Call, want: ValueType | None) -> Expr:
    """The entity of the group whose centre is nearest to the point (the oldest, in a tie), or none."""
    given = arguments(scope, call, ["group", "point"])
    summary = entities_of(scope, given["group"], call)
    point, element = expressions.compile_as(scope, given["point"], VECTOR, "the point").run, summary.stream.element
    scope.unit.accesses.append(Access(_POSITION.key, "read", None, element.family, "the group's positions"))

    def fold(frame: Frame, slots: Any, owners: Any, count: int) -> Any:
        offsets = [
            frame.world.storage.read(_POSITION, slots, axis) - spread(part, count, np.float64)[owners]
            if len(slots)
            else slots
            for axis, part in enumerate(point(frame))
        ]
        squares, least = offsets[0] * offsets[0] + offsets[1] * offsets[1], np.full(count, np.inf)
        np.minimum.at(least, owners, squares)
        best = squares == least[owners]
        return _nth(slots[best], owners[best], count)

    if not summary.shared:
        return reduced(scope, summary, element, element.kind, fold, call)
    members = shared_members(scope, summary, call)

    def run(frame: Frame) -> Any:
        slots, target = members(frame), point(frame)
        if len(slots) < 2:
            return slots.item(0) if len(slots) else -1
        count = max(np.size(target[0]), np.size(target[1]))
        x, y = (frame.world.storage.read(_POSITION, slots, axis) for axis in (0, 1))
        count_combinations = frame.world.run.count_combinations
        count_combinations(len(slots))
        target_x, target_y = spread(target, count, np.float64)
        found = slots[nearest(x, y, target_x, target_y, count_combinations)]
        return found.item(0) if count == 1 else found

    return Expr(element.kind, blamed(run, scope.place(call)), among=element.among)


@form("sum(value for s in group)")
def _sum(scope: Scope, call: ast.Call, want: ValueType | None) -> Expr:
    """The total of numbers or vectors, added oldest first."""
    summary, place = summarize(scope, _group(scope, call)), scope.place(call)
    element = operators.numeric(scope, summary.stream.element, place)
    element = element if element.kind is VECTOR else coerce(scope, element, NUMBER, place, "what sum() adds")

    def fold(frame: Frame, values: Any, owners: Any, count: int) -> Any:
        if type(values) is tuple:
            return tuple(fold(frame, axis, owners, count) for axis in values)
        return finite(np.bincount(owners, values, count).astype(np.float64))

    return reduced(scope, summary, element, element.kind, fold, call)


def _extreme(scope: Scope, call: ast.Call, ufunc: np.ufunc, pairwise: Callable[[Any, Any], Any]) -> Expr:
    place, name = scope.place(call), name_of(call)
    if len(call.args) > 1 and not call.keywords:
        values = [operators.numeric(scope, expressions.compile_value(scope, node), place) for node in call.args]
        values = [v if v.kind is VECTOR else coerce(scope, v, NUMBER, place, f"each value of {name}()") for v in values]
        paired = any(value.kind is VECTOR for value in values)
        pairwise = operators.per_axis(pairwise) if paired else pairwise
        return apply(VECTOR if paired else NUMBER, lambda *given: reduce(pairwise, given), values, place)
    if len(call.args) == 1 and isinstance(call.args[0], ast.Name) and not scope.level.formula(call.args[0].id):
        raise scope.fault(call, f"{name}(...) needs two or more values, or: VALUE for s in GROUP")
    summary = summarize(scope, _group(scope, call))
    element = coerce(scope, summary.stream.element, NUMBER, place, f"what {name}() compares")

    def fold(frame: Frame, values: Any, owners: Any, count: int) -> Any:
        sizes = np.bincount(owners, minlength=count)
        refuse(sizes == 0, f"{name}(...) of an empty group has no value", "test first with count(...) > 0")
        return ufunc.reduceat(values, sizes.cumsum() - sizes) + 0.0

    return reduced(scope, summary, element, NUMBER, fold, call)


@form("min(a, b, ...)")
def _min(scope: Scope, call: ast.Call, want: ValueType | None) -> Expr:
    """The least of the values, or of `value for s in group`."""
    return _extreme(scope, call, np.minimum, maths.minimum)


@form("max(a, b, ...)")
def _max(scope: Scope, call: ast.Call, want: ValueType | None) -> Expr:
    """The greatest of the values, or of `value for s in group`."""
    return _extreme(scope, call, np.maximum, maths.maximum)


def _quantified(scope: Scope, call: ast.Call, sought: bool) -> Expr:
    summary = summarize(scope, _group(scope, call))
    element = coerce(scope, summary.stream.element, types.BOOL, scope.place(call), f"what {name_of(call)}() tests")

    def fold(frame: Frame, values: Any, owners: Any, count: int) -> Any:
        return (np.bincount(owners[values == sought], minlength=count) > 0) == sought

    return reduced(scope, summary, element, BOOL, fold, call, sought)


@form("any(condition for s in group)")
def _any(scope: Scope, call: ast.Call, want: ValueType | None) -> Expr:
    """Whether the condition holds for some member."""
    return _quantified(scope, call, True)


@form("all(condition for s in group)")
def _all(scope: Scope, call: ast.Call, want: ValueType | None) -> Expr:
    """Whether the condition holds for every member. True for an empty group."""
    return _quantified(scope, call, False)
