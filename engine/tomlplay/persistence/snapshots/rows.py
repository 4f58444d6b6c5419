"""Rebuilds a scene's entities from a snapshot, checking every value on the way in."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from tomlplay.base import symbols
from tomlplay.base.arrays import Array, Selector
from tomlplay.base.faults import Fault
from tomlplay.ecs.components import Position
from tomlplay.ecs.ids import Ids
from tomlplay.ecs.layout import BIRTH, GIVEN, ID, Layout
from tomlplay.ecs.plan import GamePlan, Var
from tomlplay.ecs.storage import Batch
from tomlplay.ecs.tables import NO_ROWS, Rows, Selection
from tomlplay.ecs.world import World
from tomlplay.persistence.snapshots.format import (
    PackedField,
    SavedScene,
    SavedTable,
    SavedVar,
)
from tomlplay.persistence.snapshots.owned import object_of
from tomlplay.persistence.snapshots.strays import Strays
from tomlplay.runtime.load import Loaded
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType, copier, holds_entities
from tomlplay.schema.conforming import from_text
from tomlplay.schema.declarations import Field, Home
from tomlplay.schema.types import Part, Stored, ValueType


class Gap(NamedTuple):
    """Fields of one prefab's entities that the snapshot has no value for."""

    world: World
    prefab: str
    ids: Ids
    fields: list[Field]


class _Part(NamedTuple):
    """Those of a saved table's entities that have one layout now."""

    table: SavedTable
    chosen: slice | Rows
    batch: Batch


def whole(value: object, low: int = 0, high: int = 1 << 62) -> int:
    if not isinstance(value, int) or isinstance(value, bool) or not low <= value < high:
        raise ValueError("this is not a whole number in range")
    return value


def picked(columns: list[Part], chosen: Selector) -> Stored:
    """Some rows of an unpacked field."""
    parts = [column[chosen] if isinstance(column, np.ndarray) else column for column in columns]
    return (parts[0], parts[1]) if len(parts) == 2 else parts[0]


class Unpacker:
    def __init__(self, plan: GamePlan, tick_rate: float, next_id: int, scenes: Sequence[SavedScene] = ()) -> None:
        self.plan, self._scenes = plan, scenes
        self.next_id = next_id
        self.pace = plan.tick_rate / tick_rate
        """Ticks of this game for each of the snapshot's."""
        self.differences: dict[str, None] = {}
        if self.pace != 1:
            self.differ("the tick rate has changed")

    @cached_property
    def strays(self) -> Strays:
        """A plugin can put any entity in a var, and its saves must come back as they were."""
        tables = [] if self.plan.app.modules else [table for scene in self._scenes for table in scene["tables"]]
        found = []
        for table in tables:
            if whole(table["count"]):
                ids, names, indexes = _identities(table)
                found += [(name, ids[indexes == index]) for index, name in enumerate(names)]
        return Strays(found)

    def differ(self, message: str) -> None:
        self.differences[message] = None

    def unpack(self, packed: PackedField | None, value_type: ValueType, count: int) -> list[Part] | None:
        """For each axis, one value or an array. None if what was saved does not suit the type."""
        if packed is None or packed["kind"] != value_type.name or "objects" in packed:
            return None
        if isinstance(value_type, CollectionType):
            texts, indexes = names_of(packed, count)
            if None in (held := [from_text(value_type, text, self.plan) for text in texts]):
                return None
            rows = map(held.__getitem__, np.broadcast_to(indexes, count).tolist())
            return [np.fromiter(map(copier(value_type), rows), object, count)]
        if value_type.dtype is object or isinstance(value_type, types.Symbol):
            names, indexes = names_of(packed, count)
            try:
                return [np.array([self._stored(value_type, name) for name in names], value_type.dtype)[indexes]]
            except Fault:
                return None
        columns = [checked_column(values, value_type.dtype, count) for values in packed["values"]]
        if len(columns) != len(value_type.axes):
            raise ValueError("a vector has two columns, and all else one")
        return [np.ceil(columns[0] * self.pace)] if value_type is types.TIMER and self.pace != 1 else [*columns]

    def unpack_texts(self, packed: PackedField | None, count: int) -> list[str] | None:
        """Texts that are the engine's own, and so may be of any length."""
        if packed is None:
            return None
        texts, indexes = names_of(packed, count)
        return [texts[index] for index in np.broadcast_to(indexes, count).tolist()]

    def unpack_field(self, packed: PackedField | None, field: Field, count: int) -> list[Part] | None:
        """The same for a field of entities, which may live in objects."""
        is_text = packed is not None and ("objects" in packed or isinstance(field.type, types.Owned))
        if not (packed and is_text and packed["kind"] == field.type.name and field.home is Home.OBJECT):
            return self.unpack(packed, field.type, count)
        names, indexes = names_of(packed.get("tagged", packed), count)
        return [np.array([object_of(name, field.component or object) for name in names], object)[indexes]]

    def unpack_var(self, saved: SavedVar, var: Var) -> Stored | None:
        """A var in stored form. None if what was saved does not suit the type."""
        value, value_type = saved["value"], var.type
        if isinstance(value, str):
            packed = PackedField(kind=saved["kind"], names=[value], values=[0])
        else:
            packed = PackedField(kind=saved["kind"], values=[*value] if isinstance(value, list) else [value])
        if (columns := self.unpack(packed, value_type, 1)) is None:
            return None
        if isinstance(value_type, CollectionType):
            held = var.updated(cast(Array, columns[0])[0], saved.get("first_keys", []))
            return cast(Stored, self.strays.cleared(value_type, held))
        parts = tuple(np.asarray(part, value_type.dtype).item() for part in columns)
        return parts if value_type.paired else self.strays.cleared(value_type, parts[0])

    def _stored(self, value_type: ValueType, name: str) -> object:
        if value_type.dtype is object:
            self.plan.limits.check("text", len(name), "characters in one text")
            return name
        if isinstance(value_type, types.Fixed) and name:
            json.loads(name)
        return value_type.encode(name, self.plan) if name else 0


def names_of(packed: PackedField, count: int) -> tuple[list[str], Array]:
    (indexes,) = packed["values"]
    if not all(isinstance(name, str) for name in packed["names"]):
        raise ValueError("names are text")
    return packed["names"], checked_column(indexes, np.int32, count)


def checked_column(values: Any, dtype: type, count: int) -> Array:
    """A column from untrusted data. One value for all rows becomes a numpy scalar, which serves as an array."""
    if isinstance(values, np.ndarray):
        if values.dtype != dtype or values.shape != (count,):
            raise ValueError("a column has one value of its type for each row")
    else:
        values = dtype(values)
    if values.ndim > (values.size == count) or (dtype is np.float64 and not np.isfinite(values).all()):
        raise ValueError("a column holds finite numbers")
    return cast(Array, values)


def restore_rows(world: World, saved: SavedScene, unpacker: Unpacker) -> list[Gap]:
    """Rows keep their order, so that even a system that depends on it carries on as it would have."""
    classes = component_classes(world.game)
    parts = [part for table in saved["tables"] for part in _parts(world, table, saved, classes, unpacker)]
    ids = np.sort(np.concatenate([np.empty(0, np.int64), *(part.batch.ids for part in parts)]))
    if len(ids) and (ids[0] < 1 or ids[-1] >= unpacker.next_id or (ids[1:] == ids[:-1]).any()):
        raise ValueError("each entity has an id of its own")
    placed = zip(parts, world.internal.storage.load([part.batch for part in parts]), strict=True)
    world.internal.storage.stripped = bool(saved["stripped"])
    return [gap for part, rows in placed if len(part.batch.ids) for gap in _write(world, part, rows, unpacker)]


def component_classes(plan: GamePlan) -> dict[str, type]:
    """By the names that snapshots use."""
    return {plan.app.stored_names[component]: component for component in plan.app.components.values()}


def _identities(table: SavedTable) -> tuple[Ids, list[str], Array]:
    """Of a table that has entities: their ids, the names of their prefabs, and each one's index into those."""
    count, ids = table["count"], table["fields"][ID.key]["values"][0]
    if count > 1 and not isinstance(ids, np.ndarray):
        raise ValueError("each entity has an id of its own")
    names, indexes = names_of(table["fields"]["prefab"], count)
    if indexes.min() < 0 or indexes.max() >= len(names):
        raise ValueError("each entity has a prefab")
    return np.broadcast_to(checked_column(ids, np.int64, count), count), names, np.broadcast_to(indexes, count)


def _parts(
    world: World, table: SavedTable, scene: SavedScene, classes: dict[str, type], unpacker: Unpacker
) -> Iterator[_Part]:
    count, plan = whole(table["count"]), world.game
    if not count:  # an empty table still decides where its future rows come among the others
        if classes.keys() >= set(table["components"]):
            layout = Layout(
                frozenset(classes[name] for name in table["components"]), frozenset(), bool(table["buried"])
            )
            yield _Part(table, NO_ROWS, Batch(layout, np.empty(0, np.int64), np.empty(0, np.int32), NO_ROWS))
        return
    ids, names, indexes = _identities(table)
    places = np.broadcast_to(checked_column(table["places"], np.int64, count), count)
    by_layout: dict[Layout, list[int]] = {}
    codes = np.full(len(names), -1, np.int32)
    for index, name in enumerate(names):
        if name in plan.prefabs or not name:
            by_layout.setdefault(_layout(plan, name, table, scene, classes, unpacker), []).append(index)
            codes[index] = symbols.code_of(name)
        else:
            unpacker.differ(f"there is no longer a prefab '{name}'")
    prefabs = codes[indexes]
    if not table["buried"] and codes.min() < 0:
        world.internal.tell_resources_of_destroyed(np.sort(ids[prefabs < 0]))
    for layout, members in by_layout.items():
        chosen = slice(None) if len(members) == len(names) else np.isin(indexes, members).nonzero()[0]
        yield _Part(table, chosen, Batch(layout, ids[chosen], prefabs[chosen], places[chosen]))


def _layout(
    plan: GamePlan, name: str, table: SavedTable, scene: SavedScene, classes: dict[str, type], unpacker: Unpacker
) -> Layout:
    """What the prefab has now, with whatever was added or removed while the game ran."""
    had, prefab = set(table["components"]), plan.prefabs.get(name)
    then = set(scene["prefabs"][name] if prefab else ())
    now = {plan.app.stored_names[component] for component in (prefab.components.values() if prefab else ())}
    names = ((had - (then - now)) | (now - then) | {plan.app.stored_names[Position]}) & classes.keys()
    left_out = set(scene["prefab_vars"].get(name, ())) - set(table["vars"])  # by a scene's spawn
    own = frozenset(field for field in (prefab.vars.values() if prefab else ()) if field.key not in left_out)
    if names != had or {field.key for field in own} != set(table["vars"]):
        unpacker.differ(f"{_holder(name)} has other components or vars now")
    return Layout(frozenset(map(classes.__getitem__, names)), own, bool(table["buried"]))


def _holder(prefab: str) -> str:
    return f"the prefab '{prefab}'" if prefab else "an entity that a plugin made"


def _write(world: World, part: _Part, rows: Selection, unpacker: Unpacker) -> Iterator[Gap]:
    table, chosen, (layout, ids, prefabs, _) = part
    missing = []
    for field in (GIVEN, BIRTH, *layout.fields):
        packed = table["given"] if field is GIVEN else table["fields"].get(world.game.app.stored_key(field))
        if (columns := unpacker.unpack_field(packed, field, table["count"])) is not None:
            value = picked(columns, chosen)
            if field.home is Home.VAR and holds_entities(field.type):
                value = unpacker.strays.cleared_field(world.game, field, prefabs, value)
            world.internal.storage.write(field, rows, value, initial=True)
        elif field.sparse and field.component and world.game.app.stored_names[field.component] in table["components"]:
            world.internal.storage.write(field, rows, field.type.zero, initial=True)
        elif field is not GIVEN:
            missing.append(field)
    for name in sorted(symbols.NAMES[code] for code in set(prefabs.tolist())) if missing else ():
        unpacker.differ(f"{_holder(name)} has new or changed fields")
        yield Gap(world, name, ids[prefabs == symbols.code_of(name)], missing)


def fill_fields(loaded: Loaded, world: World, prefab: str, ids: Ids, fields: list[Field]) -> None:
    """Give fields of a prefab's entities the values that they would get on spawning. `index` counts them by age."""
    rows = world.internal.storage.index.find(np.sort(ids))
    if not len(rows := rows[rows >= 0]):
        return
    if prefab:
        components = frozenset[type]().union(
            *(layout.components for layout in world.internal.storage.layouts_among(rows))
        )
        loaded.level(world.scene.name).spawner(prefab, components).fill(world, rows, fields)
        for reset in filter(None, (field.resets for field in fields)):
            world.internal.storage.write(reset, rows, reset.type.zero)
        return
    for field in fields:
        with suppress(Fault):  # one with no default stays at zero
            if field.component:
                world.internal.storage.write(field, rows, world.scene.defaults(world, field.component, {})[field])
