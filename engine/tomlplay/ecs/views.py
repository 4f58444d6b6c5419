"""What systems see of the entities' fields."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np

from tomlplay.base.arrays import Array, Mask, Selector
from tomlplay.base.faults import Fault, suggest
from tomlplay.ecs.components import Position
from tomlplay.ecs.ids import Ids
from tomlplay.ecs.layout import ALIVE, ID, PREFAB
from tomlplay.ecs.schedule import System
from tomlplay.ecs.storage import Storage
from tomlplay.ecs.tables import Rows, Selection, as_rows, row_count
from tomlplay.ecs.tracking import ColumnTracker, column_name
from tomlplay.ecs.values import Names, Numeric, Pair, shown
from tomlplay.schema import types
from tomlplay.schema.containers import CopyOnRead
from tomlplay.schema.declarations import Component, Entity, Field
from tomlplay.schema.types import Family, Stored, ValueType
from tomlplay.spatial import nearest, within

C = TypeVar("C", bound=Component)


class _Game(types.Vocabulary, Protocol):
    def family(self, prefab: str | Family) -> Family: ...


class _Run(Protocol):
    system: System | None

    def count_pairs(self, amount: int) -> None: ...


class _State(Protocol):
    storage: Storage
    epoch: int
    tracker: ColumnTracker | None

    @property
    def run(self) -> _Run: ...


class Scene(Protocol):
    """What views need of a World."""

    @property
    def game(self) -> _Game: ...
    @property
    def internal(self) -> _State: ...


class StaleView(RuntimeError):
    def __init__(self) -> None:
        super().__init__(
            "this view was kept past the system that asked for it, and rows move between systems; "
            "call world.query or world.entities again each tick, and keep entity ids if you must keep something"
        )


class Objects:
    """A column of lists or dicts. Its items are the entities' own, so they can be changed in place or assigned."""

    def __init__(self, columns: Columns, field: Field) -> None:
        self._columns, self._field = columns, field

    def _part(self, chosen: int | np.integer | Selector) -> Fields:
        world, rows = self._columns.world, self._columns.where
        if isinstance(chosen, int | np.integer):
            row = range(rows.start, rows.stop)[chosen] if isinstance(rows, slice) else rows.item(chosen)
            return EntityFields(world, world.internal.storage.id_of(row))
        return Columns(world, as_rows(rows)[chosen])

    def __len__(self) -> int:
        return row_count(self._columns.selection)

    def __getitem__(self, chosen: int | np.integer | Selector) -> Any:
        return self._part(chosen).get(self._field)

    def __setitem__(self, chosen: int | np.integer | Selector, value: object) -> None:
        self._part(chosen).set(self._field, value)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))


def _has_shape(value: object, shape: ValueType) -> bool:
    """Whether the lists in a value are nested no deeper than a type's, going by the first item of each."""
    if not isinstance(value, list):
        return not isinstance(value, dict) or isinstance(shape, types.MapOf | types.TableOf)
    if isinstance(shape, types.ListOf):
        return not value or _has_shape(value[0], shape.item)
    return shape.paired or shape is types.ANY


def _cell(value_type: types.Owned, value: object) -> CopyOnRead:
    is_list = isinstance(value_type.shape, types.ListOf)
    if is_list and isinstance(value, tuple | np.ndarray):
        value = value.tolist() if isinstance(value, np.ndarray) else list(value)
    if value is not None and not isinstance(value, list if is_list else dict):
        raise TypeError(f"this field holds a {'list' if is_list else 'dict'}, and cannot be set to {value!r:.60}")
    return CopyOnRead(copy.deepcopy(value))


def _cells(value_type: types.Owned, value: object) -> CopyOnRead | Array:
    """A copy of one value for all rows, or an array with a copy for each."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, Objects) or (isinstance(value, list) and not _has_shape(value, value_type.shape)):
        return np.array([_cell(value_type, item) for item in value], object)
    return _cell(value_type, value)


def storable(value_type: ValueType, value: Any, world: Scene) -> Any:
    """The stored form of a value that a system gives."""
    if isinstance(value_type, types.Owned):
        return _cells(value_type, value)
    if value_type.paired:
        is_one_side = value_type is types.SIZE and (isinstance(value, np.ndarray) or not isinstance(value, Iterable))
        x, y = (value, value) if is_one_side else value
        return storable(types.NUMBER, x, world), storable(types.NUMBER, y, world)
    if isinstance(value, Names):
        return value.codes
    if isinstance(value, Group):
        return value.ids
    if isinstance(value, list):
        value = np.array(value, object if value_type.plain is types.TEXT else value_type.dtype)
    is_text = isinstance(value, str) or (isinstance(value, np.ndarray) and value.dtype.kind in "OU")
    if value_type.base is types.TEXT and is_text:
        return value_type.encode(value, world.game)
    if isinstance(value, np.ndarray):
        return value.astype(value_type.dtype, copy=False)
    return value_type.zero.__class__(0 if value is None else value)


class Fields:
    """Where a view of a component reads and writes."""

    __slots__ = ("world",)
    world: Scene

    def read(self, field: Field, axis: int = 0) -> Any:
        raise NotImplementedError

    def write(self, field: Field, stored: Stored, axis: int | None = None) -> None:
        raise NotImplementedError

    def get(self, field: Field) -> Any:
        if field.type.paired:
            return Pair(self, field)
        return shown(field.type, self.read(field)) if isinstance(field.type, types.Symbol) else self.read(field)

    def set(self, field: Field, value: object) -> None:
        """Assign a value as a system gives it."""
        self.write(field, storable(field.type, value, self.world))

    def _refuse_unless_finite(self, field: Field, stored: Stored, axis: int | None) -> None:
        system = self.world.internal.run.system
        if field.type.dtype is np.float64 and system and not system.built_in:
            parts: Iterable[tuple[int, Any]] = enumerate(stored) if isinstance(stored, tuple) else [(axis or 0, stored)]
            for number, part in parts:
                if not (math.isfinite(part) if isinstance(part, float) else np.isfinite(part).all()):
                    raise FloatingPointError(f"{column_name(field, number)} cannot be set to NaN or infinity")


class Columns(Fields):
    """The fields of some rows, as arrays. It is good until the system that got it returns."""

    __slots__ = ("epoch", "selection", "tracker")

    def __init__(self, world: Scene, selection: Selection) -> None:
        self.world, self.selection, self.epoch = world, selection, world.internal.epoch
        self.tracker: ColumnTracker | None = None
        """Set where a plugin's system has asked for a whole table."""

    @property
    def where(self) -> Selection:
        if self.epoch != self.world.internal.epoch:
            raise StaleView
        return self.selection

    def read(self, field: Field, axis: int = 0) -> Array:
        values = self.world.internal.storage.read(field, where := self.where, axis)
        if self.tracker and self.world.internal.tracker and isinstance(where, slice):
            self.tracker.track(field, axis, where, values)
        return values

    def write(self, field: Field, stored: Stored, axis: int | None = None) -> None:
        where = self.where
        self._refuse_unless_finite(field, stored, axis)
        self.world.internal.storage.write(field, where, stored, axis)
        if self.tracker and isinstance(where, slice):
            for part in field.type.axes if axis is None else [axis]:
                self.tracker.assigned(field, part, where)

    def get(self, field: Field) -> Any:
        return Objects(self, field) if isinstance(field.type, types.Owned) else super().get(field)


class EntityFields(Fields):
    """The fields of one entity, as plain values. It follows the entity from row to row."""

    __slots__ = ("_epoch", "_row", "entity")

    def __init__(self, world: Scene, entity: int, row: int = -1) -> None:
        self.world, self.entity = world, entity
        self._row, self._epoch = row, world.internal.epoch

    @property
    def row(self) -> int:
        if self._epoch != self.world.internal.epoch or self._row < 0:
            self._row, self._epoch = self.world.internal.storage.index.find_one(self.entity), self.world.internal.epoch
            if self._row < 0:
                raise LookupError(f"entity {self.entity} is gone")
        return self._row

    def read(self, field: Field, axis: int = 0) -> Any:
        return self.world.internal.storage.read_one(field, self.row, axis)

    def write(self, field: Field, stored: Stored, axis: int | None = None) -> None:
        self._refuse_unless_finite(field, stored, axis)
        self.world.internal.storage.write(field, self.row, stored, axis)

    def plain(self, field: Field) -> object:
        """A value as `World.add_component` takes it."""
        value = self.get(field)
        if field.type is types.TIMER:
            return field.type.decode(value, self.world.game)
        return (
            self.read(field) if isinstance(field.type, types.Symbol) else tuple(value) if field.type.paired else value
        )

    def set(self, field: Field, value: object) -> None:
        if not isinstance(field.type, types.Owned):
            super().set(field, value)
        elif value is not self.read(field):  # as it is after `+=`
            self.write(field, _cell(field.type, value))


class Group:
    """Some entities of a scene, in a fixed order. It is good until the system that got it returns.

    Where it is a whole table, its components' fields are the columns themselves. Otherwise reading a field gives a
    copy, so assign the whole field back.
    """

    __slots__ = ("_columns",)

    def __init__(self, world: Scene, where: Selection) -> None:
        self._columns = Columns(world, where)

    @staticmethod
    def of(view: Component) -> Group:
        """The entities behind a view from `world.query`."""
        source = view._source
        return Group(source.world, np.array([source.row]) if isinstance(source, EntityFields) else source.where)

    @property
    def rows(self) -> Rows:
        """Row numbers, unique in the scene, for use as indices during this system."""
        return as_rows(self._columns.where)

    slots = rows
    """The name of `rows` in version 0.1."""

    @property
    def is_table(self) -> bool:
        """Whether its fields are the columns themselves, rather than copies."""
        return isinstance(self._columns.selection, slice)

    @property
    def ids(self) -> Ids:
        """The entities' ids."""
        return self._columns.read(ID)

    @property
    def alive(self) -> Mask:
        """A mask of those that have not been destroyed since the group was made."""
        return self._columns.read(ALIVE)

    @property
    def prefabs(self) -> Names:
        """The name of each one's prefab."""
        return Names(self._columns.read(PREFAB), types.PREFAB)

    def view(self, component: type[C]) -> C:
        """A component of these entities, which must all have it."""
        if not issubclass(component, Component):
            hint = f"take one entity at a time with world.entities({component.__name__})"
            raise Fault(f"{component.__name__} is held as objects, and has no columns", hint=hint)
        return component.view_of(self._columns)

    def has(self, component: type) -> Mask:
        """A mask of those that have the component."""
        return self._columns.world.internal.storage.has(component, self._columns.where)

    def all_have(self, component: type) -> bool:
        """Whether every one has the component."""
        where = self._columns.where
        if isinstance(where, slice) and len(self):
            return component in self._columns.world.internal.storage.layout_of(where.start).components
        return bool(np.count_nonzero(self.has(component)) == len(self))

    def is_a(self, prefab: str | Family) -> Mask:
        """A mask of those that are the prefab or extend it."""
        return self._columns.world.game.family(prefab).mask.take(self._columns.read(PREFAB))

    def var(self, name: str) -> Any:
        """A per-entity var, or a timer in ticks."""
        return self._columns.get(self._var(name)) if len(self) else np.empty(0)

    def set_var(self, name: str, value: object) -> None:
        """Assign a per-entity var: one value for all, or an array."""
        if len(self):
            self._columns.set(self._var(name), value)

    def by_id(self) -> Group:
        """The same entities, oldest first."""
        return Group(self._columns.world, self._columns.world.internal.storage.by_id(self.rows))

    def within(self, point: Iterable[float], radius: float) -> Group:
        """Those whose centre is less than `radius` from a point, oldest first."""
        x, y = (np.array([part], np.float64) for part in point)
        return self[within(*self._centres(), x, y, radius, self._columns.world.internal.run.count_pairs)[1]].by_id()

    def nearest(self, x: Numeric, y: Numeric) -> Group:
        """For each point, the member whose centre is nearest; the oldest, in a tie. The group must not be empty."""
        if not len(self):
            raise ValueError("an empty group has no nearest member: test it first with len(...)")
        ordered, points = self.by_id(), (np.array(part, np.float64, copy=None, ndmin=1) for part in (x, y))
        return ordered[
            nearest(*ordered._centres(), next(points), next(points), self._columns.world.internal.run.count_pairs)
        ]

    def pairs(self, radius: float, other: Group | None = None) -> tuple[Rows, Rows]:
        """Indices into this group and the other of the pairs less than `radius` apart. Alone, each pair comes once."""
        count = self._columns.world.internal.run.count_pairs
        if other is None:
            return within(*self._centres(), None, None, radius, count)
        return within(*other._centres(), *self._centres(), radius, count)

    def _centres(self) -> tuple[Array, Array]:
        position = self.view(Position)
        return position.x, position.y

    def _var(self, name: str) -> Field:
        held = [layout.vars for layout in self._columns.world.internal.storage.layouts_among(self._columns.where)]
        shared = {field.name: field for field in frozenset.intersection(*held)}
        if name not in shared:
            raise Fault(f"not all of these entities have a var '{name}'", hint=suggest(name, sorted(shared)))
        return shared[name]

    def __len__(self) -> int:
        """How many there are."""
        return row_count(self._columns.selection)

    def __getitem__(self, chosen: int | np.integer | Sequence[int] | Selector) -> Group:
        """Those picked by a mask, a slice or an array of indices."""
        world, where = self._columns.world, self._columns.where
        if isinstance(chosen, slice):
            return self if chosen == slice(None) else Group(world, self.rows[chosen])
        # This short cut checks no bounds and takes no negative index, so it is not for a plugin's system.
        if isinstance(where, slice) and isinstance(chosen, np.ndarray) and world.internal.tracker is None:
            return Group(world, (chosen.nonzero()[0] if chosen.dtype == bool else chosen) + where.start)
        return Group(world, self.rows[np.array([chosen]) if isinstance(chosen, int | np.integer) else chosen])

    def __iter__(self) -> Iterator[Entity]:
        """Their ids."""
        return map(Entity, self.ids.tolist())
