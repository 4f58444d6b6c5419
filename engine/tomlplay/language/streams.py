"""Goes through the members of a group, for one match or for many."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tomlplay.base.faults import Fault
from tomlplay.ecs.events import join
from tomlplay.language import calls, expressions, functions, names, narrowing
from tomlplay.language.coercion import blamed, named
from tomlplay.language.effects import ALIVE, BORN, Access
from tomlplay.language.forms import arguments, family_named, name_of
from tomlplay.language.frames import Frame, Run, item, narrow, spread
from tomlplay.language.scope import Expr, Formula, Scope, slot_reader
from tomlplay.schema.types import BOOL, EntityType, Family, ValueType

_LANES_AT_ONCE = 1 << 17  # bounds the memory of a group that is gone through for each of many matches

Reduce = Callable[[Frame, Any, Any, int], Any]
"""(the matches' frame, the members' values, the match that each member is for, the number of matches) -> an array."""


@dataclass(eq=False)
class Stream:
    """A group's members, oldest first, for each lane of a frame."""

    open: Callable[[Frame], tuple[Frame, Any]]
    """Gives a frame with a lane for each member, and the outer lane that each belongs to."""
    element: Expr
    family: Family | None
    """What is gone through for each outer lane, if it is a whole prefab."""
    plain: bool = False
    """A prefab's name and nothing more."""


@dataclass(eq=False)
class Summary:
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
        return formula_stream(scope, formula, {}, node)
    if isinstance(node, ast.Attribute) and (own := names.own_group(scope, node)):
        return formula_stream(scope, own[1], {"self": own[0]}, node)
    if isinstance(node, ast.Call) and (formula := scope.level.formula(name_of(node))) and formula.takes:
        nodes = arguments(scope, node, formula.takes).items()
        return formula_stream(scope, formula, {name: calls.parameter(scope, part) for name, part in nodes}, node)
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
        slots, count = frame.world.storage.members(family, by_id=True), frame.size or 1
        frame.world.run.count_combinations(len(slots) * count)
        return np.repeat(np.arange(count), len(slots)), slots if count == 1 else np.tile(slots, count)

    scope.unit.accesses += [Access(resource, "read", None, family, f"the group {family}") for resource in (ALIVE, BORN)]
    return _members(scope, family, everyone)


def formula_stream(scope: Scope, formula: Formula, given: dict[str, Expr], node: ast.AST) -> Stream:
    stand_ins, work_out = named(scope, list(given.values()))
    inner = expressions.formula_scope(scope, formula, dict(zip(given, stand_ins, strict=True)), node)
    stream = _stream(inner, formula.parsed.body)
    if work_out is None:
        return stream

    def open_stream(frame: Frame) -> tuple[Frame, Any]:
        work_out(frame)
        return stream.open(frame)

    return replace(stream, open=open_stream, plain=False)


def _members(scope: Scope, family: Family | None, find: Callable[[Frame], tuple[Any, Any]]) -> Stream:
    slot = scope.unit.new_slot()

    def open_stream(frame: Frame) -> tuple[Frame, Any]:
        owners, slots = find(frame)
        inner = frame.subset(owners)
        inner.values[slot] = slots
        return inner, owners

    return Stream(open_stream, slot_reader(EntityType(family=family), slot, present=True), family, family is not None)


def _filtered(scope: Scope, node: ast.GeneratorExp) -> Stream:
    clause = node.generators[0]
    if len(node.generators) > 1 or clause.is_async or not isinstance(clause.target, ast.Name):
        raise scope.fault(node, "write a group as: VALUE for NAME in GROUP if CONDITION")
    source, name = _stream(scope, clause.iter), clause.target.id
    if source.element.slot is None or not isinstance(source.element.kind, EntityType):
        raise scope.fault(clause.iter, "what follows 'in' must be a group of entities")
    scope.check_new_name(name, scope.place(clause.target), hides=name)
    inner = scope.but(names={**scope.names, name: source.element}, identity=(*scope.identity, source.element.slot))
    conditions = []
    for test in clause.ifs:
        condition = expressions.compile_as(inner, test, BOOL, "a condition")
        conditions.append(condition.run)
        inner = narrowing.assuming(inner, condition, True)

    def open_stream(frame: Frame) -> tuple[Frame, Any]:
        members, owners = source.open(frame)
        kept = narrow(members, conditions)
        return kept, owners if kept is members else owners[kept.lanes]

    return Stream(
        open_stream, narrowing.narrowed(inner, node.elt, expressions.compile_value(inner, node.elt)), source.family
    )


def summarize(scope: Scope, node: ast.expr) -> Summary:
    unit = scope.unit
    first_slot, first_read, first_access = unit.size, len(unit.slots_read), len(unit.accesses)
    stream = _stream(scope, node)
    shared = all(slot >= first_slot for slot in unit.slots_read[first_read:])
    return Summary(stream, shared, unit.accesses[first_access:])


def entities_of(scope: Scope, node: ast.expr, call: ast.Call) -> Summary:
    summary = summarize(scope, node)
    element = summary.stream.element
    if not isinstance(element.kind, EntityType) or not element.present:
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


def reduced(
    scope: Scope,
    summary: Summary,
    element: Expr,
    kind: ValueType,
    fold: Reduce,
    call: ast.Call,
    decisive: bool | None = None,
) -> Expr:
    stream = summary.stream

    def run(frame: Frame) -> Any:
        if frame.size is None:
            return item(fold(frame, *_values(stream, element, frame, decisive), 1), 0)
        width = frame.world.storage.count(stream.family) if stream.family else 1
        step = max(1, _LANES_AT_ONCE // max(1, width))
        if step >= frame.size:
            return fold(frame, *_values(stream, element, frame, decisive), frame.size)
        total = frame.world.run.combinations + width * frame.size
        frame.world.game.limits.check("pairs", total, "combinations of entities in one tick")
        parts = [frame.subset(np.arange(start, min(start + step, frame.size))) for start in range(0, frame.size, step)]
        return join([(part.size or 0, placed(part)) for part in parts], kind.dtype)

    placed = blamed(run, scope.place(call))
    return Expr(kind, scope.unit.remember(placed, summary.reads) if summary.shared else placed, among=element.among)


def shared_members(scope: Scope, summary: Summary, call: ast.Call) -> Run:
    stream = summary.stream

    def everyone(frame: Frame) -> Any:
        slots, memo = frame.world.storage.members(stream.family, by_id=True), frame.turn.memo
        if memo.setdefault(everyone, slots) is not slots:  # listed anew, since this rule spawns or destroys
            memo[everyone] = slots
            frame.world.run.count_combinations(len(slots))
        return slots

    if stream.plain:
        return blamed(everyone, scope.place(call))
    run = blamed(lambda frame: _values(stream, stream.element, frame)[0], scope.place(call))
    return scope.unit.remember(run, summary.reads)
