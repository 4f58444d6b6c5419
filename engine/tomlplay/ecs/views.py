"""What systems see of the entities' fields."""

from __future__ import annotations

import copy
import math
import reprlib
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Protocol, cast

import numpy as np

from tomlplay.base.arrays import Array, Selector
from tomlplay.ecs.copies import Copies
from tomlplay.ecs.ids import Ids
from tomlplay.ecs.layout import ID
from tomlplay.ecs.schedule import System
from tomlplay.ecs.storage import Storage
from tomlplay.ecs.tables import Selection, as_rows, row_count
from tomlplay.ecs.tracking import ColumnTracker, column_name
from tomlplay.ecs.values import Names, Pair, shown
from tomlplay.schema import types
from tomlplay.schema.collections import Collection, CollectionType
from tomlplay.schema.conforming import conformed
from tomlplay.schema.containers import CopyOnRead
from tomlplay.schema.declarations import Field, Home
from tomlplay.schema.types import Family, Part, Scalar, Stored, ValueType


class _Game(types.Vocabulary, Protocol):
    def family(self, prefab: str | Family) -> Family: ...


class _Run(Protocol):
    system: System | None

    def count_pairs(self, amount: int) -> None: ...


class _State(Protocol):
    storage: Storage
    epoch: int
    tracker: ColumnTracker | None
    copies: Copies | None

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

    def __repr__(self) -> str:
        return reprlib.repr(list(islice(self, reprlib.aRepr.maxlist + 1)))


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


def _collections(value_type: CollectionType, value: object, world: Scene) -> Collection | Array:
    """An array of objects has one for each row. Anything else is one for all."""
    if isinstance(value, np.ndarray) and value.dtype.hasobject:
        return np.fromiter((conformed(value_type, each, world.game) for each in value), object, len(value))
    given = value.ids if isinstance(value, SelectedEntities) else value
    return cast(Collection, conformed(value_type, given, world.game))


def storable(value_type: ValueType, value: Any, world: Scene) -> Stored:
    """The stored form of a value that a system gives."""
    if isinstance(value_type, types.Owned):
        return _cells(value_type, value)
    if isinstance(value_type, CollectionType):
        return _collections(value_type, value, world)
    if value_type.paired:
        is_one_side = value_type is types.SIZE and (isinstance(value, np.ndarray) or not isinstance(value, Iterable))
        try:
            x, y = (value, value) if is_one_side else value
        except (TypeError, ValueError):
            given = f"an array of the shape {value.shape}" if isinstance(value, np.ndarray) else f"{value!r:.60}"
            raise TypeError(f"a vector is (x, y), or for many (xs, ys), but this is {given}") from None
        return cast(Part, storable(types.NUMBER, x, world)), cast(Part, storable(types.NUMBER, y, world))
    if isinstance(value, Names):
        return value.codes
    if isinstance(value, SelectedEntities):
        return value.ids
    if isinstance(value, list):
        value = np.array(value, object if value_type.plain is types.TEXT else value_type.dtype)
    is_text = isinstance(value, str) or (isinstance(value, np.ndarray) and value.dtype.kind in "OU")
    if value_type.base is types.TEXT and is_text:
        return value_type.encode(value, world.game)
    if isinstance(value, np.ndarray):
        return value.astype(value_type.dtype, copy=False)
    return cast(Scalar, value_type.zero.__class__(0 if value is None else value))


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
        is_coded = isinstance(field.type, types.Symbol) or field.type is types.COLOR
        return self._get_coded(field) if is_coded else self.read(field)

    def _get_coded(self, field: Field) -> object:
        return shown(field.type, self.read(field))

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
        state, where = self.world.internal, self.selection
        if self.epoch != state.epoch:
            raise StaleView
        values = state.storage.read(field, where, axis)
        if state.copies is None:
            return values
        if field.home is Home.COLUMN and isinstance(where, slice):
            if self.tracker and state.tracker:
                self.tracker.track(field, axis, where, values)
        elif (field.component or field.home is Home.VAR) and not isinstance(field.type, types.Symbol | CollectionType):
            return state.copies.lend(self, field, axis, where, values)
        return values

    def write(self, field: Field, stored: Stored, axis: int | None = None) -> None:
        where = self.where
        self._refuse_unless_finite(field, stored, axis)
        self.world.internal.storage.write(field, where, stored, axis)
        if copies := self.world.internal.copies:
            for part in field.type.axes if axis is None else [axis]:
                copies.assigned(self, field, part)
                if self.tracker and isinstance(where, slice):
                    self.tracker.assigned(field, part, where)

    def _get_coded(self, field: Field) -> object:
        if isinstance(field.type, types.Owned):
            return Objects(self, field)
        return Names(self.read(field), field.type) if isinstance(field.type, types.Symbol) else self.read(field)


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


class SelectedEntities:
    """The part of a `Group` that lets it be assigned to a field, as its ids."""

    __slots__ = ("_columns",)

    def __init__(self, world: Scene, where: Selection) -> None:
        self._columns = Columns(world, where)

    @property
    def ids(self) -> Ids:
        """The entities' ids."""
        return self._columns.read(ID)
