"""Rebuilds a scene's entities from a snapshot, checking every value on the way in."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tomlplay.base import symbols
from tomlplay.base.faults import Fault
from tomlplay.ecs.components import Position
from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.tables import Layout, as_rows
from tomlplay.ecs.views import Columns
from tomlplay.ecs.world import World
from tomlplay.language.frames import Frame, Turn
from tomlplay.language.spawning import GIVEN, SELF_SLOT
from tomlplay.persistence.snapshots.owned import cell_of
from tomlplay.persistence.snapshots.taking import IDENTITY, Snapshot
from tomlplay.schema import types
from tomlplay.schema.declarations import Component, Field
from tomlplay.schema.types import ValueType

if TYPE_CHECKING:
    from tomlplay.runtime.load import Loaded


class Gap(NamedTuple):
    """Fields of one prefab's entities that the snapshot has no value for."""

    world: World
    prefab: str
    ids: Any
    fields: list[Field]


def whole(value: Any, low: int = 0, high: int = 1 << 62) -> int:
    if type(value) is not int or not low <= value < high:
        raise ValueError("this is not a whole number in range")
    return value


class Unpacker:
    def __init__(self, plan: GamePlan, tick_rate: float, next_id: int) -> None:
        self.plan = plan
        self.next_id = next_id
        self.pace = plan.tick_rate / tick_rate
        """Ticks of this game for each of the snapshot's."""
        self.differences: dict[str, None] = {}
        if self.pace != 1:
            self.differ("the tick rate has changed")

    def differ(self, message: str) -> None:
        self.differences[message] = None

    def unpack(self, packed: Snapshot | None, value_type: ValueType, count: int) -> list[Any] | None:
        """For each of a field's columns, one value or an array. None if what was saved does not suit the kind."""
        if packed is None or packed["kind"] != value_type.name:
            return None
        coded = value_type.dtype is object or isinstance(value_type, types.Symbol)
        columns = [_checked(values, np.int32 if coded else value_type.dtype, count) for values in packed["values"]]
        if len(columns) != 1 + value_type.paired:
            raise ValueError("a vector has two columns, and all else one")
        if value_type is types.TIMER and self.pace != 1:
            return [np.ceil(columns[0] * self.pace)]
        if not coded:
            return columns
        if not all(type(name) is str for name in packed["names"]):
            raise ValueError("names are text")
        try:
            return [
                np.array([self._stored(value_type, name) for name in packed["names"]], value_type.dtype)[columns[0]]
            ]
        except Fault:
            return None

    def unpack_var(self, saved: Snapshot, value_type: ValueType) -> Any:
        """A var in stored form. None if what was saved does not suit the kind."""
        value = saved["value"]
        packed = {"kind": saved["kind"], "values": value if isinstance(value, list) else [value]}
        if isinstance(value, str):
            packed |= {"names": [value], "values": [0]}
        if (columns := self.unpack(packed, value_type, 1)) is None:
            return None
        parts = tuple(np.asarray(part, value_type.dtype).item() for part in columns)
        return parts if value_type.paired else parts[0]

    def _stored(self, value_type: ValueType, name: str) -> Any:
        if isinstance(value_type, types.Owned):
            return cell_of(name, value_type)
        if value_type.dtype is object:
            self.plan.limits.check("text", len(name), "characters in one text")
            return name
        if isinstance(value_type, types.Fixed) and name:
            json.loads(name)
        return value_type.encode(name, self.plan) if name else 0


def _checked(values: Any, dtype: Any, count: int) -> Any:
    if type(values) is np.ndarray:
        if values.dtype != dtype or values.shape != (count,):
            raise ValueError("a column has one value of its type for each row")
    else:
        values = dtype(values)
    if values.ndim > (values.size == count) or (dtype is np.float64 and not np.isfinite(values).all()):
        raise ValueError("a column holds finite numbers")
    return values


def restore_rows(world: World, saved: Snapshot, unpacker: Unpacker) -> list[Gap]:
    """Storage keep their order, so that even a system that depends on it carries on as it would have."""
    rows, gaps = world.storage, []
    for table in saved["tables"]:
        gaps += _restore_table(world, table, saved, unpacker)
    slots = np.concatenate([np.empty(0, np.intp), *(as_rows(table.span) for table in rows.tables)])
    slots = slots[world.columns["id"][slots].argsort(kind="stable")]
    ids = world.columns["id"][slots]
    if len(ids) and (ids[0] < 1 or ids[-1] >= unpacker.next_id or (ids[1:] == ids[:-1]).any()):
        raise ValueError("each entity has an id of its own")
    rows.index.append(ids, slots, len(ids))
    rows.stripped = bool(saved["stripped"])
    if rows.unsettled:
        rows.settle()
    rows.changed()
    return gaps


def _restore_table(world: World, table: Snapshot, scene: Snapshot, unpacker: Unpacker) -> list[Gap]:
    count, fields = whole(table["count"]), table["fields"]
    if not count:
        _keep_place(world, table)
        return []
    if count > 1 and type(fields["id"]["values"][0]) is not np.ndarray:
        raise ValueError("each entity has an id of its own")
    names = fields["prefab"]["names"]
    indexes = np.broadcast_to(_checked(fields["prefab"]["values"][0], np.int32, count), count)
    if indexes.min() < 0 or indexes.max() >= len(names):
        raise ValueError("each entity has a prefab")
    by_layout: dict[Layout, list[int]] = {}
    for index, name in enumerate(names):
        if name in world.game.prefabs:
            by_layout.setdefault(_layout(world.game, name, table, scene, unpacker), []).append(index)
        else:
            unpacker.differ(f"there is no longer a prefab '{name}'")
    codes = np.array([symbols.code_of(name) if name in world.game.prefabs else 0 for name in names], np.int32)[indexes]
    if not table["buried"] and not codes.all():
        ids = np.broadcast_to(_checked(fields["id"]["values"][0], np.int64, count), count)
        world.tell_resources_of_destroyed(np.sort(ids[codes == 0]))
    gaps = []
    for layout, members in by_layout.items():
        chosen = slice(None) if len(members) == len(names) else np.isin(indexes, members)
        span = _add_rows(world, layout, codes[chosen])
        missing = []
        for field in (*IDENTITY[:2], *layout.fields.values()):
            columns = unpacker.unpack(fields.get(field.key), field.type, count)
            if columns is None:
                missing.append(field)
            for column, values in zip(field.columns, columns or (), strict=False):
                world.columns[column][span] = values[chosen] if np.ndim(values) else values
        (given,) = unpacker.unpack(table.get("given"), GIVEN.type, count) or [0]
        world.columns[GIVEN.key][span] = given[chosen] if np.ndim(given) else given
        ids = world.columns["id"][span]
        holder = next(held for held in world.storage.tables if held.start <= span.start < held.start + held.capacity)
        holder.in_id_order = bool(holder.start == span.start and (ids[1:] > ids[:-1]).all())
        for name in [names[index] for index in members] if missing else ():
            unpacker.differ(f"the prefab '{name}' has new or changed fields")
            gaps.append(Gap(world, name, ids[codes[chosen] == symbols.code_of(name)], missing))
    return gaps


def _add_rows(world: World, layout: Layout, codes: Any) -> slice:
    rows = world.storage
    table, start, number = rows.extend(layout, len(codes))
    span = slice(start, start + len(codes))
    for column, values in (("prefab", codes), ("layout", number), ("alive", not layout.destroyed)):
        world.columns[column][span] = values
    counts = np.bincount(codes)
    for code in counts.nonzero()[0].tolist():
        table.prefabs.add(code)
        if not layout.destroyed:
            rows.population[code] = rows.population.get(code, 0) + counts.item(code)
            rows.living += counts.item(code)
    return span


def component_classes(plan: GamePlan) -> dict[str, type[Component]]:
    """By the names that snapshots use."""
    return {component.__name__: component for component in plan.app.components.values()}


def _keep_place(world: World, table: Snapshot) -> None:
    """An empty table still decides where its future rows come among the others."""
    components = component_classes(world.game)
    fields = {field.key: field for prefab in world.game.prefabs.values() for field in prefab.vars.values()}
    if components.keys() >= set(table["components"]) and fields.keys() >= set(table["vars"]):
        parts = frozenset(components[name] for name in table["components"])
        world.storage.extend(Layout(parts, frozenset(fields[key] for key in table["vars"]), bool(table["buried"])), 0)


def _layout(plan: GamePlan, name: str, table: Snapshot, scene: Snapshot, unpacker: Unpacker) -> Layout:
    """What the prefab has now, with whatever was added or removed while the game ran."""
    prefab, components, had = plan.prefabs[name], component_classes(plan), set(table["components"])
    then, now = set(scene["prefabs"][name]), {component.__name__ for component in prefab.components.values()}
    names = ((had - (then - now)) | (now - then) | {Position.__name__}) & components.keys()
    left_out = set(scene.get("prefab_vars", {}).get(name, ())) - set(table["vars"])  # by a scene's spawn
    own = frozenset(field for field in prefab.vars.values() if field.key not in left_out)
    if names != had or {field.key for field in own} != set(table["vars"]):
        unpacker.differ(f"the prefab '{name}' has other components or vars now")
    return Layout(frozenset(map(components.__getitem__, names)), own, bool(table["buried"]))


def fill_fields(loaded: Loaded, world: World, prefab: str, ids: Any, fields: list[Field]) -> None:
    """Give fields of a prefab's entities the values that they would get on spawning. `index` counts them by age."""
    slots = world.storage.index.find(np.sort(ids))
    if not len(slots := slots[slots >= 0]):
        return
    numbers = world.columns["layout"][slots]
    layouts = [world.storage.layouts[number] for number in np.bincount(numbers).nonzero()[0]]
    template = loaded.level(world.scene.name).template(prefab, frozenset().union(*(it.components for it in layouts)))
    columns, constants = Columns(world, slots), dict(template.constants)
    for field in fields:
        if field.columns[0] in constants:
            columns.store(
                field, tuple(map(constants.get, field.columns)) if field.type.paired else constants[field.key]
            )
    values = [world.columns["birth"][slots], np.arange(len(slots), dtype=float), slots]
    frame = Frame(world, Turn(), values + [None] * (template.slots - SELF_SLOT - 1), len(slots))
    for field, run in (*template.early, *template.late):
        if field in fields:
            columns.store(field, run(frame))
