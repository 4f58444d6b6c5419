"""Tables of settings: compiled once, and read through views that work their values out on demand."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from tomlplay.base.faults import Fault, Place, Report, Reported
from tomlplay.ecs.views import Group, shown, storable
from tomlplay.ecs.world import World
from tomlplay.language import expressions, names, narrowing
from tomlplay.language.coercion import coerce, plain
from tomlplay.language.flow import Flow, Known, Literal, OneOf
from tomlplay.language.frames import Frame, Run, Turn, ids_at, narrow, spread
from tomlplay.language.scope import Expr, Level, Scope, Unit, slot_reader
from tomlplay.language.statements import compile_actions
from tomlplay.language.syntax import parse_expression
from tomlplay.language.targets import Target
from tomlplay.language.triggers import Bindings
from tomlplay.loading.checking.reader import (
    TABLE_NODES,
    code_of,
    codes_of,
    default_node,
    entries,
    field_nodes,
    list_items,
    read_field,
)
from tomlplay.loading.files.tree import Node
from tomlplay.schema import types
from tomlplay.schema.declarations import Entity, Field, Settings, fields_of, value_type_of
from tomlplay.schema.types import BOOL, EntityType, ValueType

Getter = Callable[[Frame], Any]


class _Assignable(NamedTuple):
    kind: ValueType
    slot: int
    store: Run


@dataclass(eq=False)
class Record:
    declaration: type[Settings]
    node: Node
    written: dict[str, Node]
    bindings: Bindings
    provided: dict[str, tuple[int, ValueType]] = field(default_factory=dict)
    getters: dict[str, Getter] = field(default_factory=dict)
    constants: dict[str, Any] = field(default_factory=dict)
    varying: set[str] = field(default_factory=set)
    """The keys that hold code or a changing expression, at any depth."""
    assignable: dict[str, _Assignable] = field(default_factory=dict)
    flows: dict[str, Flow] = field(default_factory=dict)
    """Of the keys that hold one value."""
    item_flows: dict[str, list[Flow]] = field(default_factory=dict)
    """Of the keys that hold a list or table of values."""

    def view(self, frame: Frame) -> Settings:
        return self.declaration(_Source(self, frame))


class _Source:
    __slots__ = ("frame", "record")

    def __init__(self, record: Record, frame: Frame) -> None:
        self.record = record
        self.frame = frame

    def get(self, field: Field) -> Any:
        record = self.record
        if field.name in record.constants:
            return record.constants[field.name]
        self.frame.turn.memo.clear()  # the world may have changed since the last read
        return record.getters[field.name](self.frame)

    def set(self, field: Field, value: Any) -> None:
        if field.name not in self.record.assignable:
            raise AttributeError(f"'{field.name}' cannot be assigned: only a Variable that is written in the file can")
        kind, slot, store = self.record.assignable[field.name]
        self.frame.values[slot] = storable(kind, value, self.frame.world)
        store(self.frame)

    def has(self, name: str) -> bool:
        return name in self.record.written

    def varies(self, name: str) -> bool:
        return name in self.record.varying

    def place_of(self, name: str) -> Place:
        return self.record.written[name].place if name in self.record.written else self.record.node.key_place

    def bind(self, values: dict[str, Any]) -> _Source:
        old, size = self.frame, self.frame.size
        slots = list(old.values)
        for name, value in values.items():
            slot, kind = self.record.provided[name]
            if isinstance(kind, EntityType):
                slots[slot] = value.rows if isinstance(value, Group) else old.world.storage.find_one(int(value))
            else:
                slots[slot] = storable(kind, value, old.world)
            sample = slots[slot][0] if kind.paired else slots[slot]
            size = len(sample) if isinstance(sample, np.ndarray) else size
        return _Source(self.record, Frame(old.world, old.turn, slots, size))

    def for_each(self) -> _Source:
        bindings, world = self.record.bindings, self.frame.world
        if not bindings.each:
            return self
        groups = [world.storage.members(family, by_id=True) for family in bindings.each]
        total = math.prod(map(len, groups))
        if len(groups) > 1:
            world.run.count_combinations(total)
            groups = [axis.ravel() for axis in np.meshgrid(*groups, indexing="ij")]
        frame = Frame(world, self.frame.turn, list(self.frame.values), total)
        different = np.ones(total, bool)
        for number, (slot, members) in enumerate(zip(bindings.entities, groups, strict=True)):
            frame.values[slot] = members
            for earlier in groups[:number]:
                different &= members != earlier
        return _Source(self.record, frame if different.all() else frame.subset(different.nonzero()[0]))

    def where(self, chosen: Any) -> _Source:
        if isinstance(chosen, int | np.integer) and not isinstance(chosen, bool):
            return _Source(self.record, self.frame.lane(int(chosen)))
        chosen = np.asarray(chosen)
        lanes = np.broadcast_to(chosen, self.match_count).nonzero()[0] if chosen.dtype == bool else chosen
        return _Source(self.record, self.frame.subset(lanes))

    @property
    def match_count(self) -> int:
        return 1 if self.frame.size is None else self.frame.size

    @property
    def bound(self) -> list[Any]:
        world, values = self.frame.world, [self.frame.values[slot] for slot in self.record.bindings.entities]
        return [Entity(world.storage.id_of(slots)) if type(slots) is int else Group(world, slots) for slots in values]


def _getter(scope: Scope, value: Expr, place: Place) -> Getter:
    if value.kind is types.TIMER:
        value = plain(scope, value, place)
    kind, run = value.kind, value.run

    def get(frame: Frame) -> Any:
        if frame.size == 0:
            return shown(kind, spread(kind.zero, 0, kind.dtype))
        result = run(frame)
        return ids_at(frame.world, result) if isinstance(kind, EntityType) else shown(kind, result)

    return get


def _conditions(scope: Scope, node: Node, what: str) -> Getter:
    runs = []
    for code in codes_of(node, what, scope.unit.report):
        with scope.unit.report.catching():
            condition = expressions.compile_code(scope, code, BOOL, "a condition")
            runs.append(condition.run)
            scope = narrowing.assuming(scope, condition, True)

    def get(frame: Frame) -> Any:
        if frame.size is None:
            return all(run(frame) for run in runs)
        kept, holds = narrow(frame, runs), np.zeros(frame.size, bool)
        holds[slice(None) if kept is frame else kept.lanes] = True
        return holds

    return get


def _where_it_holds(scope: Scope, node: Node) -> Scope:
    """The scope of the keys beside a `when`. A unit of its own keeps the keys of chance in the order of the keys."""
    unit = Unit(scope.level, "", Report())
    unit.size, unit.tested = scope.unit.size, scope.unit.tested
    inner = scope.but(unit=unit)
    with unit.report.catching():
        for code in codes_of(node, "when", unit.report):
            inner = narrowing.assuming(inner, expressions.compile_code(inner, code, BOOL), True)
    scope.unit.failed_test |= unit.report.count > 0
    return inner.but(unit=scope.unit)


def _actions(scope: Scope, node: Node, what: str) -> Getter:
    body = compile_actions(scope, codes_of(node, what, scope.unit.report))

    def run(frame: Frame) -> None:
        for single in [frame] if frame.size is None else map(frame.lane, range(frame.size)):
            values = list(single.values)
            frame.world.draws += 1  # so that running them twice in a tick draws anew
            values[scope.key_slot] = frame.world.draws
            body(Frame(frame.world, Turn(), values))

    return lambda frame: lambda: run(frame)


def _variable(scope: Scope, node: Node, record: Record, name: str) -> Getter:
    parsed = parse_expression(code_of(node, name))
    scope = expressions.begin(scope, parsed)
    target = names.resolve(scope, parsed.body)
    if not isinstance(target, Target) or isinstance(target.kind, EntityType):
        raise Fault(f"{name} must name a var that can be assigned", node.place)
    slot, kind = scope.unit.new_slot(), target.kind.plain
    store = target.assign(scope, coerce(scope, slot_reader(kind, slot), target.kind, node.place))
    record.assignable[name] = _Assignable(kind, slot, store)
    return _getter(scope, plain(scope, target.read(scope), node.place), node.place)


def _compile(scope: Scope, node: Node, record: Record, owner: Field, kind: ValueType, what: str) -> Getter | Expr:
    report = scope.unit.report
    if isinstance(kind, types.TableOf):
        inner = compile_record(scope, node, kind.declaration, what)
        record.varying.update([owner.name] if inner.varying else [])
        return inner.view
    if kind in (types.CONDITION, types.ACTIONS):
        record.varying.add(owner.name)
        return (_conditions if kind is types.CONDITION else _actions)(scope, node, what)
    if not isinstance(kind, types.MapOf | types.ListOf):
        value = read_field(scope, node, owner, kind, what)
        record.varying.update([] if value.constant else [owner.name])
        return plain(scope, value, node.place) if kind is types.ANY else value
    keyed = isinstance(kind, types.MapOf)
    nodes: dict[Any, Node]
    if isinstance(kind, types.ListOf):
        nodes = dict(enumerate(list_items(node, kind)))
    else:
        flags = node.value if kind.item in (BOOL, types.ANY) and isinstance(node.value, dict) else ()
        nodes = entries(node, what, report, flags=flags)
    parts = {}
    for key, entry in nodes.items():
        with report.catching(entry.place):
            part = _compile(
                scope, entry, record, owner, kind.item, f"{what}.{key}" if keyed else f"each item of {what}"
            )
            if isinstance(part, Expr):
                record.item_flows.setdefault(owner.name, []).append(plain(scope, part, entry.place).flow)
            parts[key] = _getter(scope, part, entry.place) if isinstance(part, Expr) else part
    if keyed:
        return lambda frame: {key: get(frame) for key, get in parts.items()}
    return lambda frame: [get(frame) for get in parts.values()]


def compile_record(scope: Scope, node: Node, declaration: type[Settings], what: str) -> Record:
    report, fields = scope.unit.report, fields_of(declaration)
    scope.game.count_node(TABLE_NODES)
    faults_before = report.count
    record = Record(declaration, node, field_nodes(declaration, node, what, report), Bindings(scope))
    for name, annotation in declaration.provides.items():
        slot, kind = record.provided[name] = scope.unit.new_slot(), value_type_of(annotation)
        if name not in scope.level.names() and name not in scope.game.prefabs:
            entity = isinstance(kind, EntityType)
            scope = scope.but(names={**scope.names, name: slot_reader(kind, slot, bound=entity)})
            scope = scope.but(identity=(*scope.identity, slot)) if entity else scope
    record.bindings.scope = scope
    for name, each in fields.items():
        if each.type is types.EACH:
            record.constants[name] = name in record.written
            for code in codes_of(record.written.get(name), name, report):
                record.bindings.bind_each(code)
    outer = inner = record.bindings.scope
    if "when" in record.written and fields["when"].type is types.CONDITION:
        inner = _where_it_holds(outer, record.written["when"])
    for name, each in fields.items():
        scope = outer if name == "when" else inner
        if name not in record.written and each in scope.game.defaults:
            record.constants.setdefault(name, scope.game.defaults[each])
            continue
        with report.catching(node.key_place):
            entry = record.written.get(name) or default_node(each, what, node.key_place)
            if entry is None or each.type is types.EACH:
                record.constants.setdefault(name, None)
            elif each.type is types.VARIABLE:
                record.varying.add(name)
                record.getters[name] = _variable(scope, entry, record, name)
            else:
                _keep(
                    scope, record, name, _compile(scope, entry, record, each, each.type, f"{what}.{name}"), entry.place
                )
            if name in record.constants and name not in record.written:
                scope.game.defaults[each] = record.constants[name]
    if report.count == faults_before:
        with report.catching(node.key_place):
            # With no world, reading a key that varies fails, as the docs of `validate` say.
            record.view(Frame(None, Turn(), [0] * scope.unit.size)).validate()  # type: ignore[arg-type]
    return record


def _keep(scope: Scope, record: Record, name: str, value: Getter | Expr, place: Place) -> None:
    if not isinstance(value, Expr):
        record.getters[name] = value
        return
    record.flows[name] = plain(scope, value, place).flow
    if value.constant and value.kind is not types.TIMER:
        record.constants[name] = shown(value.kind, value.value)
    else:
        record.getters[name] = _getter(scope, value, place)


def flow_of(settings: Settings, key: str) -> Flow:
    """Of a key's value, or of any item in it."""
    record: Record = settings._source.record
    if key in record.item_flows:
        return OneOf(tuple(record.item_flows[key]))
    return record.flows.get(key) or Literal(record.constants[key])


def pinned(settings: Settings, sample: Callable[[Flow], list[Known]], given: dict[str, Any]) -> Any:
    """A view of the table that can be read with no world: each key that varies has the value `given`, or a `sample`."""
    record: Record = settings._source.record
    constants = record.constants | given
    for name in record.varying - given.keys():
        each = fields_of(record.declaration)[name]
        if name in record.flows:
            constants[name] = shown(each.type, _sampled(settings, each, sample(record.flows[name])))
        elif isinstance(each.type, types.MapOf) and isinstance(each.type.item, types.TableOf):
            constants[name] = {key: pinned(inner, sample, {}) for key, inner in getattr(settings, name).items()}
        else:
            constants[name] = each.default
    return replace(record, constants=constants, varying=set()).view(settings._source.frame)


def _sampled(settings: Settings, field: Field, found: list[Known]) -> Any:
    for value in [*(each.value for each in found), field.default]:
        with suppress(Fault):
            return field.type.encode(value, settings.game)
    raise Reported


def compile_settings(
    level: Level, node: Node, declaration: type[Settings], path: str, report: Report, *, named: bool = False
) -> Callable[[World], Any]:
    """Gives a view of the table, or if `named` a dict of views."""
    what = path.rpartition(".")[2]
    if named:
        makers = {}
        for name, entry in entries(node, what, report).items():
            with report.catching(entry.place):
                makers[name] = compile_settings(level, entry, declaration, f"{path}.{name}", report)
        return lambda world: {name: make(world) for name, make in makers.items()}
    unit = Unit(level, path, report)
    record = compile_record(Scope(unit), node, declaration, what)
    unit.finish()
    return lambda world: record.view(Frame(world, Turn(), [0, *[None] * (unit.size - 1)]))
