"""What systems see of the columns."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from tomlplay.base import symbols
from tomlplay.base.faults import Fault, suggest
from tomlplay.ecs.components import Position
from tomlplay.ecs.tables import Layout, Rows, as_rows
from tomlplay.schema import types
from tomlplay.schema.containers import CopyOnRead, own_value
from tomlplay.schema.declarations import Component, Entity, Field
from tomlplay.spatial import nearest, within

if TYPE_CHECKING:
    from tomlplay.ecs.world import World

C = TypeVar("C", bound=Component)


class Point(NamedTuple):
    """A vector's value: two numbers, or two arrays."""

    x: Any
    y: Any


class StaleView(RuntimeError):
    def __init__(self) -> None:
        super().__init__(
            "this view was kept past the system that asked for it, and rows move between systems; "
            "call world.query or world.entities again each tick, and keep entity ids if you must keep something"
        )


class Names:
    """A column of names, such as images or choices. Compare it with a string to get a mask."""

    def __init__(self, codes: Any, value_type: types.Symbol) -> None:
        self.codes = codes
        self._kind = value_type

    table = symbols.NAMES
    """The name of each code."""

    def __eq__(self, name: object) -> Any:
        return self.codes == symbols.known_code(str(name))

    def __ne__(self, name: object) -> Any:
        return self.codes != symbols.known_code(str(name))

    __hash__ = None  # type: ignore[assignment]

    def __getitem__(self, chosen: Any) -> Any:
        return shown(self._kind, self.codes[chosen])

    def distinct(self) -> list[tuple[Any, Any]]:
        """Each value in the column, with what selects its rows: a mask, or `slice(None)` for all."""
        codes = self.codes
        if not len(codes):
            return []
        if len(codes) == 1 or not np.count_nonzero(codes != codes[0, ...]):
            return [(self._kind.value_of(codes.item(0)), slice(None))]
        present = sorted(np.bincount(codes).nonzero()[0].tolist(), key=symbols.NAMES.__getitem__)
        return [(self._kind.value_of(code), codes == code) for code in present]


class Objects:
    """A column of lists or dicts. Its items are the entities' own, so they can be changed in place or assigned."""

    def __init__(self, columns: Columns, field: Field) -> None:
        self._columns, self._field = columns, field
        self._slots = as_rows(columns.where)

    def _part(self, chosen: Any) -> Columns:
        if self._columns.epoch != self._columns.world.epoch:
            raise StaleView
        slots = self._slots[chosen]
        return Columns(self._columns.world, slots if np.ndim(slots) else int(slots))

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, chosen: Any) -> Any:
        return self._part(chosen).get(self._field)

    def __setitem__(self, chosen: Any, value: Any) -> None:
        self._part(chosen).set(self._field, value)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))


def _has_shape(value: object, shape: types.ValueType) -> bool:
    """Whether the lists in a value are nested no deeper than a kind's, going by the first item of each."""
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


def _cells(value_type: types.Owned, value: Any) -> Any:
    """A copy of one value for all rows, or an array with a copy for each."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, Objects) or (isinstance(value, list) and not _has_shape(value, value_type.shape)):
        return np.array([_cell(value_type, item) for item in value], object)
    return _cell(value_type, value)


def shown(value_type: types.ValueType, stored: Any) -> Any:
    """A stored value as systems see it. Colours stay packed, timers stay in ticks and entities are ids."""
    if isinstance(value_type, types.Symbol):
        return Names(stored, value_type) if type(stored) is np.ndarray else value_type.value_of(stored)
    return Point(*stored) if type(stored) is tuple else stored


def storable(value_type: types.ValueType, value: Any, world: World) -> Any:
    """The stored form of a value that a system gives."""
    if type(value_type) is types.Owned:
        return _cells(value_type, value)
    if value_type.paired:
        x, y = (value, value) if value_type is types.SIZE and not isinstance(value, tuple | list | Pair) else value
        return storable(types.NUMBER, x, world), storable(types.NUMBER, y, world)
    if isinstance(value, Names):
        return value.codes
    if isinstance(value, Group):
        return value.ids
    if isinstance(value, list):
        value = np.array(value, object if value_type.plain is types.TEXT else value_type.dtype)
    if value_type.base is types.TEXT and (
        isinstance(value, str) or getattr(value, "dtype", np.dtype(int)).kind in "OU"
    ):
        return value_type.encode(value, world.game)
    if type(value) is np.ndarray:
        return value.astype(value_type.dtype, copy=False)
    return type(value_type.zero)(0 if value is None else value)


class Columns:
    """The fields of one slot, of a slice of slots, or of an array of them."""

    __slots__ = ("epoch", "where", "world")

    def __init__(self, world: World, where: Any) -> None:
        self.world = world
        self.where = where
        self.epoch = world.epoch

    def read(self, column: str) -> Any:
        where, world = self.where, self.world
        if self.epoch != world.epoch:
            raise StaleView
        values = world.columns[column]
        return (
            values[where] if type(where) is slice else values.item(where) if type(where) is int else values.take(where)
        )

    def write(self, column: str, value: Any, resets: tuple[str, ...]) -> None:
        if self.epoch != self.world.epoch:
            raise StaleView
        columns, system = self.world.columns, self.world.run.system
        if system and not system.built_in and columns[column].dtype.kind == "f" and not np.isfinite(value).all():
            raise FloatingPointError(f"{column.replace('.value', '')} cannot be set to NaN or infinity")
        columns[column][self.where] = value
        for name in resets:
            columns[name][self.where] = 0

    def get(self, field: Field) -> Any:
        if len(field.columns) == 2:
            return Pair(self, field)
        if type(field.type) is types.Owned:
            if type(self.where) is not int:
                return Objects(self, field)
            self.read(field.key)  # which refuses a stale view
            return own_value(self.world.columns[field.key], self.where)
        return shown(field.type, self.read(field.key)) if isinstance(field.type, types.Symbol) else self.read(field.key)

    def set(self, field: Field, value: Any) -> None:
        """Assign a value as a system gives it."""
        if type(field.type) is not types.Owned or type(self.where) is not int:
            self.store(field, storable(field.type, value, self.world))
        elif value is not self.get(field):  # as it is after `+=`
            self.store(field, _cell(field.type, value))

    def store(self, field: Field, stored: Any) -> None:
        """Write a field in its stored form, and clear what depends on it. Systems and tools all write through this."""
        if isinstance(field.type, types.Choice) or type(field.type) is types.Fixed:
            self.world.storage.derived.clear()
        if field.type.paired:
            stored = stored[0], np.array(stored[1])  # y may be a view of the x that is written first
        for column, part in zip(field.columns, stored if field.type.paired else (stored,), strict=True):
            self.write(column, part, field.resets)


class Pair:
    """A vector field. `x` and `y` can be read and assigned."""

    __slots__ = ("_columns", "_field")

    def __init__(self, columns: Columns, field: Field) -> None:
        self._columns = columns
        self._field = field

    @property
    def x(self) -> Any:
        return self._columns.read(self._field.columns[0])

    @x.setter
    def x(self, value: Any) -> None:
        self._columns.write(self._field.columns[0], value, self._field.resets)

    @property
    def y(self) -> Any:
        return self._columns.read(self._field.columns[1])

    @y.setter
    def y(self, value: Any) -> None:
        self._columns.write(self._field.columns[1], value, self._field.resets)

    def __iter__(self) -> Iterator[Any]:
        read, (x, y) = self._columns.read, self._field.columns
        return iter((read(x), read(y)))

    def __repr__(self) -> str:
        return f"[{self.x}, {self.y}]"


class Group:
    """Some entities of a scene, in a fixed order. It is good until the system that got it returns.

    Where it is a whole table, its fields are the columns themselves. Otherwise reading a field gives a copy, so
    assign the whole field back.
    """

    __slots__ = ("_columns",)

    def __init__(self, world: World, where: slice | Rows) -> None:
        self._columns = Columns(world, where)

    @staticmethod
    def of(view: Component) -> Group:
        """The entities behind a view from `world.query`."""
        where = view._source.where
        return Group(view._source.world, np.array([where]) if type(where) is int else where)

    @property
    def rows(self) -> Rows:
        """Row numbers, unique in the scene, for use as indices during this system."""
        columns = self._columns
        if columns.epoch != columns.world.epoch:
            raise StaleView
        return as_rows(columns.where)

    slots = rows
    """The name of `rows` in version 0.1."""

    @property
    def is_table(self) -> bool:
        """Whether its fields are the columns themselves, rather than copies."""
        return type(self._columns.where) is slice

    @property
    def ids(self) -> Any:
        return self._columns.read("id")

    @property
    def alive(self) -> Any:
        return self._columns.read("alive")

    @property
    def prefabs(self) -> Names:
        return Names(self._columns.read("prefab"), types.PREFAB)

    def view(self, component: type[C]) -> C:
        """A component of these entities, which must all have it."""
        rows = self._columns.world.storage
        if component not in rows.components:  # so that an empty group reads as empty columns
            rows.add_columns(Layout(frozenset([component]), frozenset()))
        return component(self._columns)

    def has(self, component: type[Component]) -> Any:
        """A mask of those that have the component."""
        return self._columns.world.storage.layouts_with(component).take(self._columns.read("layout"))

    def all_have(self, component: type[Component]) -> bool:
        columns = self._columns
        if type(columns.where) is slice and len(self):  # a slice never spans two tables
            layout = columns.world.storage.layouts[columns.world.columns["layout"].item(columns.where.start)]
            return component in layout.components
        return bool(np.count_nonzero(self.has(component)) == len(self))

    def is_a(self, prefab: str | types.Family) -> Any:
        """A mask of those that are the prefab or extend it."""
        return self._columns.world.game.family(prefab).mask[self._columns.read("prefab")]

    def var(self, name: str) -> Any:
        """A per-entity var, or a timer in ticks."""
        return self._columns.get(self._var(name)) if len(self) else np.empty(0)

    def set_var(self, name: str, value: Any) -> None:
        if len(self):
            self._columns.set(self._var(name), value)

    def by_id(self) -> Group:
        """The same entities, oldest first."""
        return Group(self._columns.world, self._columns.world.storage.by_id(self.rows))

    def within(self, point: Any, radius: float) -> Group:
        """Those whose centre is less than `radius` from a point, oldest first."""
        x, y = (np.array([part], np.float64) for part in point)
        return self[within(*self._centres(), x, y, radius, self._columns.world.run.count_pairs)[1]].by_id()

    def nearest(self, x: Any, y: Any) -> Group:
        """For each point, the member whose centre is nearest; the oldest, in a tie. The group must not be empty."""
        if not len(self):
            raise ValueError("an empty group has no nearest member: test it first with len(...)")
        ordered, points = self.by_id(), (np.array(part, np.float64, copy=None, ndmin=1) for part in (x, y))
        return ordered[nearest(*ordered._centres(), next(points), next(points), self._columns.world.run.count_pairs)]

    def pairs(self, radius: float, other: Group | None = None) -> tuple[Rows, Rows]:
        """Indices into this group and the other of the pairs less than `radius` apart. Alone, each pair comes once."""
        count = self._columns.world.run.count_pairs
        if other is None:
            return within(*self._centres(), None, None, radius, count)
        return within(*other._centres(), *self._centres(), radius, count)

    def _centres(self) -> tuple[Any, Any]:
        position = self.view(Position)
        return position.x, position.y

    def _var(self, name: str) -> Field:
        layouts = self._columns.world.storage.layouts
        held = [layouts[number].vars for number in np.bincount(self._columns.read("layout")).nonzero()[0]]
        shared = {field.name: field for field in frozenset.intersection(*held)}
        if name not in shared:
            raise Fault(f"not all of these entities have a var '{name}'", hint=suggest(name, sorted(shared)))
        return shared[name]

    def __len__(self) -> int:
        where = self._columns.where
        return int(where.stop - where.start) if type(where) is slice else len(where)

    def __getitem__(self, chosen: Any) -> Group:
        """Those picked by a mask, a slice or an array of indices."""
        where = self._columns.where
        if type(chosen) is slice:
            return self if chosen == slice(None) else Group(self._columns.world, self.rows[chosen])
        # This short cut checks no bounds and takes no negative index, so it is not for a plugin's system.
        if type(where) is slice and type(chosen) is np.ndarray and self._columns.world.lent is None:
            slots = (chosen.nonzero()[0] if chosen.dtype == bool else chosen) + where.start
        else:
            slots = self.rows[np.array([chosen]) if isinstance(chosen, int | np.integer) else chosen]
        return Group(self._columns.world, slots)

    def __iter__(self) -> Iterator[Entity]:
        return map(Entity, self.ids.tolist())
