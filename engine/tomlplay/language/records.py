"""A checked table of settings, and the views of it that work its values out on demand."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from tomlplay.base import symbols
from tomlplay.base.arrays import Indices, Mask
from tomlplay.base.faults import Fault, Place
from tomlplay.ecs.group import Group
from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.values import shown
from tomlplay.ecs.views import storable
from tomlplay.ecs.world import World
from tomlplay.language import matching
from tomlplay.language.backends.array.frames import Frame
from tomlplay.language.backends.plugins import argument
from tomlplay.language.backends.turns import Turn
from tomlplay.language.checking.bindings import Repetition
from tomlplay.language.evaluation import Evaluator, Procedure
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library.values import Value, item, lane_count, spread
from tomlplay.language.rules import Program
from tomlplay.schema.declarations import Entity, Field
from tomlplay.schema.settings import Settings
from tomlplay.schema.types import EntityType, Symbol, as_number

Getter = Callable[["RecordSource"], object]


class Assignable(NamedTuple):
    """A key that names a var."""

    new_value: ir.Variable
    store: Procedure


@dataclass(eq=False)
class Record:
    declaration: type[Settings]
    game: GamePlan
    scene: str | None
    place: Place
    written: Mapping[str, Place]
    """Where each key that is not left to its default is."""
    inputs: ir.Inputs
    getters: dict[str, Getter] = field(default_factory=dict)
    constants: dict[str, object] = field(default_factory=dict)
    varying: set[str] = field(default_factory=set)
    """The keys that hold code or a changing expression, at any depth."""
    assignable: dict[str, Assignable] = field(default_factory=dict)
    values: dict[str, ir.Expression] = field(default_factory=dict)
    """Of the keys that hold one value, as their base types."""
    items: dict[str, list[ir.Expression]] = field(default_factory=dict)
    """The same for the keys that hold a list or table of values."""
    repetition: Repetition | None = None
    binding: ir.Block = ()
    """What gives values to the names of its `each`, and of those around it. Checks follow it, and it is never run."""

    @cached_property
    def list_items(self) -> Evaluator:
        assert self.repetition is not None
        return Evaluator(self.game, self.repetition.values)

    def view(self, world: World | None) -> Settings:
        """With no world, only the keys that do not vary can be read."""
        if world is None:
            return self._fixed_view
        views = world.internal.settings_views
        return views.get(self) or views.setdefault(self, self._new_view(world))

    @cached_property
    def _fixed_view(self) -> Settings:
        return self._new_view(cast(World, None))

    def _new_view(self, world: World) -> Settings:
        return self.declaration(RecordSource(self, Frame(Turn(world), {ir.MATCH_KEY: 0}, 1), single=True))

    def view_within(self, outer: RecordSource) -> Settings:
        return self.declaration(RecordSource(self, outer.frame, single=outer.single))


class RecordSource:
    """What stands behind a `Settings`. Unless it is `single`, it has a lane for each of many matches."""

    __slots__ = ("frame", "record", "single")

    def __init__(self, record: Record, frame: Frame, *, single: bool) -> None:
        self.record, self.frame, self.single = record, frame, single

    def get(self, field: Field) -> object:
        record = self.record
        if field.name in record.constants:
            return record.constants[field.name]
        self.frame.turn.begin_again()
        try:
            value = record.getters[field.name](self)
        except AttributeError:
            if self.frame.world is not None:
                raise
            message = f"{field.name} depends on the game's state, but its plugin reads it while the game loads"
            hint = f"write the value itself, or have the plugin test varies('{field.name}') first"
            raise Fault(message, self.place_of(field.name), hint) from None
        return as_number(value, whole=True) if field.whole and isinstance(value, float) else value

    def set(self, field: Field, value: object) -> None:
        if field.name not in self.record.assignable:
            raise AttributeError(f"'{field.name}' cannot be assigned: only a Variable that is written in the file can")
        (new_value, store), frame = self.record.assignable[field.name], self.frame
        frame.values[new_value] = storable(new_value.type, value, frame.world)
        if self.single:
            store(frame.world, frame.values)
        else:
            store.for_many(frame)

    def has(self, name: str) -> bool:
        return name in self.record.written

    def varies(self, name: str) -> bool:
        return name in self.record.varying

    def place_of(self, name: str) -> Place:
        return self.record.written.get(name, self.record.place)

    def type_of(self, name: str) -> str:
        return self.record.assignable[name].new_value.type.name

    def bind(self, given: Mapping[str, object]) -> RecordSource:
        world, bound = self.frame.world, dict[ir.Variable, Value]()
        for name, value in given.items():
            variable = self.record.inputs.values[name]
            if isinstance(variable.type, EntityType):
                bound[variable] = (
                    value.rows if isinstance(value, Group) else world.internal.storage.find_one(int(cast(int, value)))
                )
            else:
                bound[variable] = storable(variable.type, value, world)
        count = lane_count(*bound.values())
        frame = Frame(self.frame.turn, self.frame.values | bound, self.frame.size if count is None else count)
        return RecordSource(self.record, frame, single=self.single and count is None)

    def for_each(self) -> RecordSource:
        inputs, outer = self.record.inputs, Frame(self.frame.turn, self.frame.values, 1)
        if not inputs.each:
            return self
        if len(inputs.each) > 1:
            nobody = outer.subset(np.empty(0, np.intp))
            nobody.values |= {binding.variable: np.empty(0, np.intp) for binding in inputs.each}
            frame = next(matching.combinations(outer, inputs, self.game.limits.pairs), nobody)
        else:
            members = outer.world.internal.storage.members(inputs.each[0].family, by_id=True)
            frame = Frame(outer.turn, outer.values | {inputs.each[0].variable: members}, len(members))
        return RecordSource(self.record, frame, single=False)

    @property
    def has_list(self) -> bool:
        return self.record.repetition is not None

    def for_each_item(self) -> list[RecordSource]:
        record, frame = self.record, self.frame
        if record.repetition is None:
            return [self]
        frame.turn.begin_again()
        variables = record.repetition.variables
        values = cast(list[Value], record.list_items.for_one(frame.turn, frame.values))
        lanes = (
            dict(zip(variables, values[at : at + len(variables)], strict=True))
            for at in range(0, len(values), len(variables))
        )
        return [RecordSource(record, Frame(frame.turn, frame.values | lane, 1), single=True) for lane in lanes]

    @property
    def item_key(self) -> str:
        repetition, frame, parts = self.record.repetition, self.frame, []
        for variable in repetition.variables if repetition else ():
            value: object = frame.values[variable]
            if isinstance(variable.type, EntityType):
                value = frame.world.internal.storage.id_of(cast(int, value))
            elif isinstance(variable.type, Symbol):
                value = symbols.NAMES[cast(int, value)]
            if repetition and variable.name not in repetition.counters:
                parts.append(value)
        return _canonical(parts)

    def where(self, chosen: int | Indices | Mask) -> RecordSource:
        if isinstance(chosen, int | np.integer) and not isinstance(chosen, bool):
            return RecordSource(self.record, Frame(self.frame.turn, self.lane(int(chosen)), 1), single=True)
        picks = np.asarray(chosen)
        lanes = np.broadcast_to(picks, self.match_count).nonzero()[0] if picks.dtype == bool else picks
        return RecordSource(self.record, self.frame.subset(lanes), single=False)

    def lane(self, number: int) -> dict[ir.Variable, Value]:
        return {variable: item(value, number) for variable, value in self.frame.values.items()}

    @property
    def constants(self) -> Mapping[str, object]:
        return self.record.constants

    @property
    def game(self) -> GamePlan:
        return self.record.game

    @property
    def match_count(self) -> int:
        return self.frame.size

    @property
    def bound(self) -> list[Entity | Group]:
        frame, variables = self.frame, (binding.variable for binding in self.record.inputs.entities)
        return [cast(Entity | Group, argument(frame.world, each.type, frame.values[each])) for each in variables]


def _canonical(value: object) -> str:
    """The same text for equal values, however they came about."""
    if isinstance(value, dict):
        return _canonical(list(value.items()))
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_canonical, value))}]"
    return repr(str(value) if isinstance(value, str) else float(cast(float, value)) + 0.0)


def value_getter(game: GamePlan, node: ir.Expression) -> Getter:
    """`node` gives a value in stored form."""
    evaluator, value_type = Evaluator(game, node), node.type

    def get(source: RecordSource) -> object:
        frame = source.frame
        if source.single:
            return shown(value_type, evaluator.for_one(frame.turn, frame.values))
        return shown(
            value_type, evaluator.for_many(frame) if frame.size else spread(value_type.zero, 0, value_type.dtype)
        )

    return get


def condition_getter(game: GamePlan, node: ir.Expression) -> Getter:
    """Many matches give a mask, even where they all agree."""
    holds = value_getter(game, node)
    return lambda source: (
        holds(source) if source.single else spread(cast(Value, holds(source)), source.match_count, bool)
    )


def actions_getter(actions: Program) -> Getter:
    def run(source: RecordSource) -> None:
        world = source.frame.world
        for lane in range(source.match_count):
            world.internal.random_calls += 1  # so that running them twice in a tick gives new random numbers
            actions.run_once(world, source.lane(lane) | {ir.MATCH_KEY: world.internal.random_calls})

    return lambda source: lambda: run(source)
