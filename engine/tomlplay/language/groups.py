"""Groups of entities, and the calls that sum them up."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from tomlplay.core import kinds, spatial
from tomlplay.core.components import Position
from tomlplay.core.declarations import fields_of
from tomlplay.core.faults import Fault
from tomlplay.core.kinds import BOOL, NUMBER, VECTOR, EntityKind, Family, Kind
from tomlplay.core.mail import join
from tomlplay.language import data, expressions, functions, maths, operators
from tomlplay.language.builtins import fraction, whole_below
from tomlplay.language.coercion import apply, blamed, coerce
from tomlplay.language.effects import ALIVE, BORN, Access
from tomlplay.language.forms import arguments, family_named, form, name_of
from tomlplay.language.frames import Frame, Run, finite, item, narrow, refuse, spread
from tomlplay.language.scope import Expr, Formula, Scope, slot_reader

_LANES_AT_ONCE = 1 << 17  # bounds the memory of a group that is gone through for each of many matches
_POSITION = fields_of(Position)["value"]

Reduce = Callable[[Frame, Any, Any, int], Any]
"""(the matches' frame, the members' values, the match that each member is for, the number of matches) -> an array."""


@dataclass
class Stream:
    """A group's members, oldest first, for each lane of a frame."""

    open: Callable[[Frame], tuple[Frame, Any]]
    """Gives a frame with a lane for each member, and the outer lane that each belongs to."""
    element: Expr
    family: Family | None
    """What is gone through for each outer lane, if it is a whole prefab."""
    plain: bool = False
    """A prefab's name and nothing more."""


@dataclass
class _Summary:
    stream: Stream
    shared: bool
    """The same for every match."""
    reads: list[Access]


def _names_prefab(scope: Scope, node: ast.expr) -> bool:
    """Whether it is a prefab's name, or could be a misspelt one."""
    if isinstance(node, ast.Name):
        return node.id in scope.game.prefabs or not scope.knows(node.id)
    return isinstance(node, ast.Constant)


def _stream(scope: Scope, node: ast.expr) -> Stream:
    scope = expressions.deeper(scope, node).but(operands=None, actions=False)
    if isinstance(node, ast.GeneratorExp):
        return _filtered(scope, node)
    if isinstance(node, ast.Name) and node.id not in scope.names and (formula := scope.level.formula(node.id)):
        inner = expressions.formula_scope(scope, formula, {}, node)
        return _stream(inner, inner.parsed.body)
    if isinstance(node, ast.Call):
        find = functions.compile_members(scope, node)
        return _members(scope, None, find)
    if isinstance(node, ast.ListComp):
        raise scope.fault(node, "write a group without the square brackets")
    if not _names_prefab(scope, node):
        hint = "write a prefab's name, or: VALUE for s in PREFAB if CONDITION"
        raise scope.fault(node, f"a group is needed here, and {scope.source(node)} is not one", hint)
    family = family_named(scope, node)

    def everyone(frame: Frame) -> tuple[Any, Any]:
        slots, count = frame.world.rows.members(family, by_id=True), frame.size or 1
        frame.world.run.count_combinations(len(slots) * count)
        return np.repeat(np.arange(count), len(slots)), slots if count == 1 else np.tile(slots, count)

    scope.unit.accesses += [Access(resource, "read", None, family, f"the group {family}") for resource in (ALIVE, BORN)]
    return _members(scope, family, everyone)


def _members(scope: Scope, family: Family | None, find: Callable[[Frame], tuple[Any, Any]]) -> Stream:
    slot = scope.unit.new_slot()

    def open_stream(frame: Frame) -> tuple[Frame, Any]:
        owners, slots = find(frame)
        inner = frame.subset(owners)
        inner.values[slot] = slots
        return inner, owners

    return Stream(open_stream, slot_reader(EntityKind(family=family), slot, present=True), family, family is not None)


def _filtered(scope: Scope, node: ast.GeneratorExp) -> Stream:
    clause = node.generators[0]
    if len(node.generators) > 1 or clause.is_async or not isinstance(clause.target, ast.Name):
        raise scope.fault(node, "write a group as: VALUE for NAME in GROUP if CONDITION")
    source, name = _stream(scope, clause.iter), clause.target.id
    if source.element.slot is None or not isinstance(source.element.kind, EntityKind):
        raise scope.fault(clause.iter, "what follows 'in' must be a group of entities")
    scope.check_new_name(name, scope.place(clause.target), hides=name)
    inner = scope.but(names={**scope.names, name: source.element}, identity=(*scope.identity, source.element.slot))
    conditions = [expressions.compile_as(inner, test, BOOL, "a condition").run for test in clause.ifs]

    def open_stream(frame: Frame) -> tuple[Frame, Any]:
        members, owners = source.open(frame)
        kept = narrow(members, conditions)
        return kept, owners if kept is members else owners[kept.lanes]

    return Stream(open_stream, expressions.compile_value(inner, node.elt), source.family)


def _summary(scope: Scope, node: ast.expr) -> _Summary:
    unit = scope.unit
    first_slot, first_read, first_access = unit.size, len(unit.slots_read), len(unit.accesses)
    stream = _stream(scope, node)
    shared = all(slot >= first_slot for slot in unit.slots_read[first_read:])
    return _Summary(stream, shared, unit.accesses[first_access:])


def check_formula(scope: Scope, formula: Formula, given: dict[str, Expr]) -> None:
    """Compile a formula that nothing reads, as a value or else as a group, only to find its faults."""
    scope = expressions.begin(scope, formula.parsed)
    body = scope.parsed.body
    if formula.takes:  # its parameters have no types until it is called
        return
    if isinstance(body, ast.GeneratorExp):
        inner = expressions.formula_scope(scope, formula, given, body)
        _stream(inner, inner.parsed.body)
    else:
        expressions.expand_formula(scope, formula, given, body, None)


def _entities(scope: Scope, node: ast.expr, call: ast.Call) -> _Summary:
    summary = _summary(scope, node)
    element = summary.stream.element
    if not isinstance(element.kind, EntityKind) or not element.present:
        raise scope.fault(node, f"{name_of(call)}(...) needs a group of entities, as in: s for s in GROUP if CONDITION")
    return summary


def _values(stream: Stream, element: Expr, frame: Frame, decisive: bool | None = None) -> tuple[Any, Any]:
    """A value for each member, and its outer lane. Members after one that gives `decisive` cannot fault."""
    members, owners = stream.open(frame)
    try:
        values = element.run(members) if members.size else element.kind.zero
    except Fault:
        if decisive is None:
            raise
        values, decided = np.full(len(owners), decisive), -1
        for lane, owner in enumerate(owners.tolist()):
            if owner != decided:
                values[lane] = element.run(members.lane(lane))
                decided = owner if values[lane] == decisive else -1
    return spread(values, len(owners), element.kind.dtype), owners


def _reduced(
    scope: Scope,
    summary: _Summary,
    element: Expr,
    kind: Kind,
    fold: Reduce,
    call: ast.Call,
    decisive: bool | None = None,
) -> Expr:
    stream = summary.stream

    def run(frame: Frame) -> Any:
        if frame.size is None:
            return item(fold(frame, *_values(stream, element, frame, decisive), 1), 0)
        width = frame.world.rows.count(stream.family) if stream.family else 1
        step = max(1, _LANES_AT_ONCE // max(1, width))
        if step >= frame.size:
            return fold(frame, *_values(stream, element, frame, decisive), frame.size)
        total = frame.world.run.combinations + width * frame.size
        frame.world.game.limits.check("pairs", total, "combinations of entities in one tick")
        parts = [frame.subset(np.arange(start, min(start + step, frame.size))) for start in range(0, frame.size, step)]
        return join([(part.size or 0, placed(part)) for part in parts], kind.dtype)

    placed = blamed(run, scope.place(call))
    return Expr(kind, scope.unit.remember(placed, summary.reads) if summary.shared else placed)


def _shared_members(scope: Scope, summary: _Summary, call: ast.Call) -> Run:
    stream = summary.stream

    def everyone(frame: Frame) -> Any:
        slots, memo = frame.world.rows.members(stream.family, by_id=True), frame.turn.memo
        if memo.setdefault(everyone, slots) is not slots:  # listed anew, since this rule spawns or destroys
            memo[everyone] = slots
            frame.world.run.count_combinations(len(slots))
        return slots

    if stream.plain:
        return blamed(everyone, scope.place(call))
    run = blamed(lambda frame: _values(stream, stream.element, frame)[0], scope.place(call))
    return scope.unit.remember(run, summary.reads)


def _nth(slots: Any, owners: Any, count: int, drawn: Any = 0.0) -> Any:
    """For each match, the member that is `drawn` of the way through its own, or none."""
    sizes = np.bincount(owners, minlength=count)
    picks = sizes.cumsum() - sizes + whole_below(drawn, sizes)
    return np.append(slots, -1)[np.where(sizes > 0, picks, -1)]


def _group(scope: Scope, call: ast.Call) -> ast.expr:
    return arguments(scope, call, ["group"])["group"]


@form("count(group)")
def _count(scope: Scope, call: ast.Call, want: Kind | None) -> Expr:
    """How many entities are in the group."""
    summary = _summary(scope, _group(scope, call))
    family = summary.stream.family
    if summary.stream.plain and family:
        return Expr(NUMBER, lambda frame: float(frame.world.rows.count(family)))

    def fold(frame: Frame, values: Any, owners: Any, count: int) -> Any:
        return np.bincount(owners, minlength=count).astype(np.float64)

    return _reduced(scope, summary, _entities_only(scope, summary, call), NUMBER, fold, call)


def _entities_only(scope: Scope, summary: _Summary, call: ast.Call) -> Expr:
    if summary.stream.element.kind is BOOL:
        raise scope.fault(call, "count(...) counts members, not true values", "write: s for s in GROUP if CONDITION")
    return summary.stream.element


@form("first(group)")
def _first(scope: Scope, call: ast.Call, want: Kind | None) -> Expr:
    """The oldest entity of the group, or none."""
    summary = _entities(scope, _group(scope, call), call)
    element = summary.stream.element
    if summary.shared:
        members = _shared_members(scope, summary, call)
        return Expr(element.kind, lambda frame: slots.item(0) if len(slots := members(frame)) else -1)
    return _reduced(scope, summary, element, element.kind, lambda frame, *found: _nth(*found), call)


@form("pick(group)")
def _pick(scope: Scope, call: ast.Call, want: Kind | None) -> Expr:
    """An entity of the group at even odds, or none. Also an item of a list in `data`."""
    node, drawn = _group(scope, call), fraction(scope)
    if isinstance(node, ast.Attribute | ast.Subscript) or (isinstance(node, ast.Name) and scope.level.data(node.id)):
        values, place = expressions.compile_value(scope, node), scope.place(call)
        index = apply(NUMBER, lambda count, part: maths.floor(count * part), [data.length(values, place), drawn], place)
        return data.subscript(scope, values, index, place)
    summary = _entities(scope, node, call)
    element = summary.stream.element

    def fold(frame: Frame, slots: Any, owners: Any, count: int) -> Any:
        return _nth(slots, owners, count, drawn.run(frame))

    if not summary.shared:
        return _reduced(scope, summary, element, element.kind, fold, call)
    members = _shared_members(scope, summary, call)

    def run(frame: Frame) -> Any:
        slots = members(frame)
        if not len(slots):
            return -1
        index = whole_below(drawn.run(frame), len(slots))
        return slots.item(index) if type(index) is int else slots[index]

    return Expr(element.kind, run)


@form("nearest(group, point)")
def _nearest(scope: Scope, call: ast.Call, want: Kind | None) -> Expr:
    """The entity of the group whose centre is nearest to the point (the oldest, in a tie), or none."""
    given = arguments(scope, call, ["group", "point"])
    summary = _entities(scope, given["group"], call)
    point, element = expressions.compile_as(scope, given["point"], VECTOR, "the point").run, summary.stream.element
    scope.unit.accesses.append(Access(_POSITION.key, "read", None, element.family, "the group's positions"))

    def fold(frame: Frame, slots: Any, owners: Any, count: int) -> Any:
        offsets = [
            frame.world.columns[column][slots] - spread(part, count, np.float64)[owners] if len(slots) else slots
            for column, part in zip(_POSITION.columns, point(frame), strict=True)
        ]
        squares, least = offsets[0] * offsets[0] + offsets[1] * offsets[1], np.full(count, np.inf)
        np.minimum.at(least, owners, squares)
        best = squares == least[owners]
        return _nth(slots[best], owners[best], count)

    if not summary.shared:
        return _reduced(scope, summary, element, element.kind, fold, call)
    members = _shared_members(scope, summary, call)

    def run(frame: Frame) -> Any:
        slots, target = members(frame), point(frame)
        if len(slots) < 2:
            return slots.item(0) if len(slots) else -1
        count = max(np.size(target[0]), np.size(target[1]))
        x, y = (frame.world.columns[column][slots] for column in _POSITION.columns)
        count_combinations = frame.world.run.count_combinations
        count_combinations(len(slots))
        target_x, target_y = spread(target, count, np.float64)
        found = slots[spatial.nearest(x, y, target_x, target_y, count_combinations)]
        return found.item(0) if count == 1 else found

    return Expr(element.kind, blamed(run, scope.place(call)))


@form("sum(value for s in group)")
def _sum(scope: Scope, call: ast.Call, want: Kind | None) -> Expr:
    """The total of numbers or vectors, added oldest first."""
    summary, place = _summary(scope, _group(scope, call)), scope.place(call)
    element = operators.numeric(scope, summary.stream.element, place)
    element = element if element.kind is VECTOR else coerce(scope, element, NUMBER, place, "what sum() adds")

    def fold(frame: Frame, values: Any, owners: Any, count: int) -> Any:
        if type(values) is tuple:
            return tuple(fold(frame, axis, owners, count) for axis in values)
        return finite(np.bincount(owners, values, count).astype(np.float64))

    return _reduced(scope, summary, element, element.kind, fold, call)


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
    summary = _summary(scope, _group(scope, call))
    element = coerce(scope, summary.stream.element, NUMBER, place, f"what {name}() compares")

    def fold(frame: Frame, values: Any, owners: Any, count: int) -> Any:
        sizes = np.bincount(owners, minlength=count)
        refuse(sizes == 0, f"{name}(...) of an empty group has no value", "test first with count(...) > 0")
        return ufunc.reduceat(values, sizes.cumsum() - sizes) + 0.0

    return _reduced(scope, summary, element, NUMBER, fold, call)


@form("min(a, b, ...)")
def _min(scope: Scope, call: ast.Call, want: Kind | None) -> Expr:
    """The least of the values, or of `value for s in group`."""
    return _extreme(scope, call, np.minimum, maths.minimum)


@form("max(a, b, ...)")
def _max(scope: Scope, call: ast.Call, want: Kind | None) -> Expr:
    """The greatest of the values, or of `value for s in group`."""
    return _extreme(scope, call, np.maximum, maths.maximum)


def _quantified(scope: Scope, call: ast.Call, sought: bool) -> Expr:
    summary = _summary(scope, _group(scope, call))
    element = coerce(scope, summary.stream.element, kinds.BOOL, scope.place(call), f"what {name_of(call)}() tests")

    def fold(frame: Frame, values: Any, owners: Any, count: int) -> Any:
        return (np.bincount(owners[values == sought], minlength=count) > 0) == sought

    return _reduced(scope, summary, element, BOOL, fold, call, sought)


@form("any(condition for s in group)")
def _any(scope: Scope, call: ast.Call, want: Kind | None) -> Expr:
    """Whether the condition holds for some member."""
    return _quantified(scope, call, True)


@form("all(condition for s in group)")
def _all(scope: Scope, call: ast.Call, want: Kind | None) -> Expr:
    """Whether the condition holds for every member. True for an empty group."""
    return _quantified(scope, call, False)
