"""Things that can be read and assigned: vars, locals and the fields of entities."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from tomlplay.base import symbols
from tomlplay.base.faults import Fault, Place
from tomlplay.ecs.events import join
from tomlplay.ecs.plan import Var
from tomlplay.ecs.world import World
from tomlplay.language.coercion import apply, coerce, plain, with_names
from tomlplay.language.effects import ALIVE, Access, var_resource
from tomlplay.language.flow import UNKNOWN, Flow, Stored
from tomlplay.language.frames import Frame, LaneFault, Part, Run, finite, ids_at, rank_order, refuse, rows_with
from tomlplay.language.scope import Expr, Local, Scope, slot_reader
from tomlplay.schema import types
from tomlplay.schema.declarations import Field, var_field
from tomlplay.schema.types import EntityType, Family, ValueType


class Target:
    kind: ValueType
    place: Place

    def read(self, scope: Scope) -> Expr:
        raise NotImplementedError

    def peek(self, scope: Scope) -> Expr:
        """Read the old value on the way to a new one, which is no use of a local."""
        return self.read(scope)

    def assign(self, scope: Scope, value: Expr) -> Run:
        """`value` has the target's kind."""
        raise NotImplementedError

    def add(self, scope: Scope, amount: Expr) -> Run | None:
        """Add to a number without looking at it, where the target allows that."""
        return None

    def axis(self, number: int) -> Target:
        return Axis(self, number, self.place)

    def pinned(self, scope: Scope, body: Callable[[Target], Run]) -> Run:
        """`body(target)`, with whatever picks the target worked out only once."""
        return body(self)


def from_id(scope: Scope, kind: ValueType, stored: Run, origin: Flow | None = None) -> Expr:
    """An expression for a stored value. A stored entity is an id, which finds nothing once the entity is gone."""
    if not isinstance(kind, EntityType):
        return Expr(kind, stored, origin=origin)
    scope.unit.accesses.append(Access(ALIVE, "read", None, kind.family))
    return Expr(kind, lambda frame: rows_with(frame.world, stored(frame)))


def to_id(value: Expr) -> Run:
    run = value.run
    return (lambda frame: ids_at(frame.world, run(frame))) if isinstance(value.kind, EntityType) else run


@dataclass(eq=False)
class Axis(Target):
    whole: Target
    number: int
    place: Place
    kind: ValueType = types.NUMBER

    def read(self, scope: Scope) -> Expr:
        vector, number = self.whole.read(scope).run, self.number
        return Expr(types.NUMBER, lambda frame: vector(frame)[number])

    def assign(self, scope: Scope, value: Expr) -> Run:
        def swap(new: Any, old: Any) -> Any:
            return (old[0], new) if self.number else (new, old[1])

        vector = apply(types.VECTOR, swap, [value, plain(scope, self.whole.peek(scope), self.place)], self.place)
        return self.whole.assign(scope, coerce(scope, vector, self.whole.kind, self.place))

    def pinned(self, scope: Scope, body: Callable[[Target], Run]) -> Run:
        return self.whole.pinned(scope, lambda whole: body(replace(self, whole=whole)))


class LocalTarget(Target):
    def __init__(self, local: Local, place: Place) -> None:
        self.local, self.kind, self.place = local, local.kind, place

    def read(self, scope: Scope) -> Expr:
        self.local.read = True
        return self.peek(scope)

    def peek(self, scope: Scope) -> Expr:
        scope.unit.slots_read.append(self.local.slot)
        reader = slot_reader(self.kind, self.local.slot)
        return scope.assigned.get(self.local, reader).carried_by(reader)

    def assign(self, scope: Scope, value: Expr) -> Run:
        slot, run = self.local.slot, value.run
        scope.assigned[self.local] = value

        def store(frame: Frame) -> None:
            frame.values[slot] = run(frame)

        return store


@dataclass(frozen=True)
class _VarChanges:
    """Commits, in order, the changes to a var that its rule never reads."""

    name: str
    in_scene: bool
    kind: ValueType

    def __call__(self, world: World, parts: list[Part]) -> None:
        values, order = (world.vars if self.in_scene else world.run.vars), rank_order(parts)
        given = join([(count, value) for count, _, (value, _, _) in parts], self.kind.dtype)
        if not all(add for _, _, (_, add, _) in parts):
            adding = join([(count, add) for count, _, (_, add, _) in parts], np.bool_)[order]
            last = (~adding).nonzero()[0][-1]
            pick = order.item(last)
            values[self.name] = tuple(axis.item(pick) for axis in given) if self.kind.paired else given.item(pick)
            order = order[last + 1 :]
        if len(order):
            amounts = given.take(order)
            amounts[0] += values[self.name]
            values[self.name] = _finite_at(np.add.accumulate(amounts).item(-1), parts[-1][2][2])


def _finite_at(value: Any, place: Place) -> Any:
    try:
        return finite(value)
    except Fault as fault:
        raise fault.at(place) from None


class VarTarget(Target):
    def __init__(self, var: Var, in_scene: bool, place: Place) -> None:
        self.var, self.in_scene, self.kind, self.place = var, in_scene, var.type, place

    def _access(self, scope: Scope, mode: Literal["read", "set", "add"]) -> Access:
        scope.unit.accesses.append(Access(var_resource(self.var.name), mode))
        return scope.unit.accesses[-1]

    def read(self, scope: Scope) -> Expr:
        name = self.var.name
        self._access(scope, "read")
        scope.level.usage.read.add(self.var)
        origin = Stored(self.var, initial=scope.starting == ("scene" if self.in_scene else "game"))
        if self.in_scene:
            return from_id(scope, self.kind, lambda frame: frame.world.vars[name], origin)
        return from_id(scope, self.kind, lambda frame: frame.world.run.vars[name], origin)

    def assign(self, scope: Scope, value: Expr) -> Run:
        scope.flows.write(self.var, value.flow)
        return self._change(scope, to_id(value), adding=False)

    def add(self, scope: Scope, amount: Expr) -> Run | None:
        scope.flows.write(self.var, UNKNOWN)
        return self._change(scope, amount.run, adding=True)

    def _change(self, scope: Scope, run: Run, *, adding: bool) -> Run:
        name, in_scene, place = self.var.name, self.in_scene, self.place
        commit = _VarChanges(name, in_scene, self.kind)
        self._access(scope, "add" if adding else "set")

        def change(frame: Frame) -> None:
            value = run(frame)
            if frame.turn.log is not None:  # matches run out of order only if the rule never reads the var
                frame.put_off(commit, (value, adding, place))
            else:
                values = frame.world.vars if in_scene else frame.world.run.vars
                values[name] = _finite_at(values[name] + value, place) if adding else value

        return change


@dataclass(frozen=True)
class _ColumnSums:
    """Commits, in order, additions to a column that their rule never reads."""

    field: Field
    axis: int

    def __call__(self, world: World, parts: list[Part]) -> None:
        order = rank_order(parts)
        slots = join([(count, slots) for count, _, (slots, _, _) in parts], np.intp)[order]
        amounts = join([(count, amounts) for count, _, (_, amounts, _) in parts], np.float64)[order]
        world.storage.accumulate(self.field, slots, amounts, self.axis)
        _finite_at(world.storage.read(self.field, slots, self.axis), parts[-1][2][2])


@dataclass(eq=False)
class ColumnTarget(Target):
    owner: Expr
    family: Family | None
    field: Field
    part: int | None
    kind: ValueType
    place: Place
    label: str
    """As written, such as `a.position`."""
    certain: bool
    """Whether every prefab of the family has the field."""

    def axis(self, number: int) -> Target:
        if self.kind is not types.VECTOR:
            return super().axis(number)
        return replace(self, part=number, kind=types.NUMBER)

    def pinned(self, scope: Scope, body: Callable[[Target], Run]) -> Run:
        def compiled(owners: list[Expr]) -> Expr:
            return Expr(types.NOTHING, body(replace(self, owner=owners[0])))

        return with_names(scope, [self.owner], compiled).run

    def _access(self, scope: Scope, mode: Literal["read", "write", "add"]) -> Access:
        scope.unit.accesses.append(Access(self.field.key, mode, self.owner.subject, self.family, self.label))
        return scope.unit.accesses[-1]

    def _holders(self, scope: Scope) -> Family | None:
        return self.family if self.owner.among is None else scope.game.family_of(self.owner.among, str(self.family))

    def _locator(self) -> Run:
        """Gives the owner's slots, having made sure that it has the field."""
        run, present, certain = self.owner.run, self.owner.present, self.certain
        field, label, place = self.field, self.label, self.place

        def checked(frame: Frame) -> Any:
            slots, rows = run(frame), frame.world.storage
            try:
                if not present:
                    hint = "test it first with alive(...)"
                    refuse(slots < 0, f"{label} cannot be reached: its entity is none, or is gone", hint)
                if (rows.stripped or not certain) and not np.all(
                    have := rows.has_one(field, slots) if type(slots) is int else rows.has(field, slots)
                ):
                    lacking = slots if type(slots) is int else slots[~have][0]
                    prefab = symbols.NAMES[rows.prefabs[lacking]]
                    raise LaneFault(f"{label} cannot be reached: this {prefab} does not have it", np.logical_not(have))
            except Fault as fault:
                raise frame.blame(fault, place) from None
            return slots

        return checked

    def _bound_slot(self) -> int:
        """The slot of the frame that holds the owner, if that needs no checks; else 0, which holds no entity."""
        return (self.owner.present and self.certain and self.owner.slot) or 0

    def read(self, scope: Scope) -> Expr:
        self._access(scope, "read")
        scope.level.usage.read.add(self.field)
        locate, slot, field, axis = self._locator(), self._bound_slot(), self.field, self.part or 0

        def one(frame: Frame) -> Any:
            storage = frame.world.storage
            slots = frame.values[slot] if slot and not storage.stripped else locate(frame)
            if type(slots) is int:
                return storage.read_one(field, slots, axis)
            return storage.read(field, frame.turn.where(slots), axis, copy=True)

        def two(frame: Frame) -> Any:
            storage = frame.world.storage
            slots = frame.values[slot] if slot and not storage.stripped else locate(frame)
            if type(slots) is int:
                return storage.read_one(field, slots, 0), storage.read_one(field, slots, 1)
            where = frame.turn.where(slots)
            return storage.read(field, where, 0, copy=True), storage.read(field, where, 1, copy=True)

        # Systems change components, but leave vars to the rules.
        is_var = self.field is var_field(self.field.name, self.field.type) and not self.field.type.paired
        is_new = scope.starting == "entity" and self.owner.subject is not None
        origin = Stored(self.field, self._holders(scope), is_new) if is_var else None
        return from_id(scope, self.kind, two if self.kind.paired else one, origin)

    def assign(self, scope: Scope, value: Expr) -> Run:
        self._access(scope, "write")
        scope.flows.write(self.field, value.flow, self._holders(scope), site=scope.site(self.place))
        locate, run, slot, field, axis = self._locator(), to_id(value), self._bound_slot(), self.field, self.part

        def store(frame: Frame) -> None:
            given, storage = run(frame), frame.world.storage
            slots = frame.values[slot] if slot and not storage.stripped else locate(frame)
            storage.write(field, frame.turn.where(slots), given, axis)

        return store

    def add(self, scope: Scope, amount: Expr) -> Run | None:
        access, unit = self._access(scope, "add"), scope.unit
        scope.flows.write(self.field, UNKNOWN, self.family)
        locate, run, field, axis, place = self._locator(), amount.run, self.field, self.part or 0, self.place
        slot, commit = self._bound_slot(), _ColumnSums(field, axis)

        def increase(frame: Frame) -> None:
            turn, storage = frame.turn, frame.world.storage
            slots = frame.values[slot] if slot and not frame.world.storage.stripped else locate(frame)
            given = run(frame)
            if turn.log is not None and access in unit.strategy.put_off:
                frame.put_off(commit, (slots, given, place))
                return
            slots = turn.where(slots)
            old = storage.read_one(field, slots, axis) if type(slots) is int else storage.read(field, slots, axis)
            try:
                storage.write(field, slots, finite(old + given), axis)
            except Fault as fault:
                raise frame.blame(fault, place) from None

        return increase
