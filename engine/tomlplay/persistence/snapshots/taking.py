"""The whole state of a running game as plain data. It holds names, never codes or slots, so any process can read it."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from tomlplay.base import symbols
from tomlplay.base.faults import Fault
from tomlplay.ecs.events import join_fields
from tomlplay.ecs.plan import DESTROYED, Var
from tomlplay.ecs.tables import Rows, Table
from tomlplay.ecs.world import World
from tomlplay.input.state import Input, InputEvent
from tomlplay.language.spawning import GIVEN
from tomlplay.persistence.snapshots.data import byte_parts, canonical
from tomlplay.persistence.snapshots.owned import texts_of
from tomlplay.persistence.snapshots.resources import pack_resources
from tomlplay.persistence.snapshots.sizing import COPIES, check_snapshot_fits
from tomlplay.schema import types
from tomlplay.schema.declarations import Field
from tomlplay.schema.types import ValueType

if TYPE_CHECKING:
    from tomlplay.runtime.game import Game

Snapshot = dict[str, Any]

IDENTITY = [
    Field("id", "id", ValueType("id", np.int64, 0)),
    Field("birth", "birth", ValueType("birth", np.uint64, 0)),
    Field("prefab", "prefab", types.PREFAB),
]
"""The columns that every entity has apart from its components."""

_NOT_STATE = ("area", "bindings", "called", "cosmetic", "given", "prefab_vars", "prefabs", "stripped")


def take(game: Game, *, copies: int = COPIES) -> Snapshot:
    """Call it between ticks. Raises a fault unless that many `copies` of it fit in the limit `memory`."""
    run, plan = game.run, game.plan
    check_snapshot_fits(run, copies)
    return {
        "tick": run.tick,
        "seed": run.seed,
        "tick_rate": float(plan.tick_rate),
        "next_id": run.next_id,
        "entries": run.entries,
        "finished": run.finished,
        "vars": _vars(plan.vars, run.vars),
        "input": _input(run.input),
        "bindings": rebound_keys(game),
        "called": sorted(plan.called),  # a script's `do` can have woken systems that the game itself never needs
        **pack_resources(plan, run.resources),
        "scenes": [_scene(world) for world in run.scenes],
    }


def rebound_keys(game: Game) -> dict[str, list[str]]:
    """The keys of each action that has others than the game's files give it."""
    present = game.run.input.bindings
    return {action: list(keys) for action, keys in present.items() if tuple(keys) != game.plan.bindings.get(action)}


def essence(snapshot: Snapshot) -> Snapshot:
    """What decides a game's future, in the one form that all equal states share."""
    scenes = []
    for scene in snapshot["scenes"]:
        tables = sorted((table for table in scene["tables"] if table["count"]), key=_layout_key)
        scenes.append(canonical(_state_only(scene) | {"tables": []}) | {"tables": list(map(_by_id, tables))})
    return canonical(_state_only(snapshot) | {"scenes": []}) | {"scenes": scenes}  # type: ignore[no-any-return]


def digest(snapshot: Snapshot) -> str:
    hashed = hashlib.sha256()
    for part in byte_parts(essence(snapshot)):
        hashed.update(part)
    return hashed.hexdigest()[:32]


def event_queues(world: World) -> dict[str, dict[str, ValueType]]:
    """The fields of what can wait in each of a scene's mailboxes."""
    boxes: dict[str, dict[str, ValueType]] = {box: {"id": types.ENTITY} for box in world.scene.notes.get(DESTROYED, ())}
    for event, listeners in world.scene.listeners.items():
        boxes |= dict.fromkeys(listeners, world.game.events.get(event, {}))
    return boxes


def _state_only(part: Snapshot) -> Snapshot:
    return {key: value for key, value in part.items() if key not in _NOT_STATE}


def _layout_key(table: Snapshot) -> Any:
    return table["components"], table["vars"], table["buried"]


def _by_id(table: Snapshot) -> Snapshot:
    (ids,) = table["fields"]["id"]["values"]
    order = ids.argsort(kind="stable") if type(ids) is np.ndarray and (ids[1:] < ids[:-1]).any() else slice(None)

    def plain(values: Any) -> Any:
        return _shrunk(canonical(values[order]), copy=False) if type(values) is np.ndarray else canonical(values)

    fields = {key: field | {"values": list(map(plain, field["values"]))} for key, field in table["fields"].items()}
    return _state_only(table) | {"fields": fields}


def _scene(world: World) -> Snapshot:
    plan, view = world.game, world.view
    tables = [_table(world, table) for table in world.storage.tables]
    living = [name for table in tables if table["count"] for name in table["fields"]["prefab"]["names"]]
    return {
        "name": world.scene.name,
        "serial": world.serial,
        "ticks": world.ticks,
        "view": [float(number) for number in (*view.area, *view.corner, view.zoom)],
        "vars": _vars(world.scene.vars, world.vars),
        "mail": _mail(world),
        **pack_resources(plan, world.resources),
        "stripped": world.storage.stripped,
        # What the files gave, to tell an edit from a change that was made while running.
        "area": list(world.scene.area),
        "prefabs": {name: sorted(part.__name__ for part in plan.prefabs[name].components.values()) for name in living},
        "prefab_vars": {name: sorted(field.key for field in plan.prefabs[name].vars.values()) for name in living},
        "tables": tables,
    }


def _table(world: World, table: Table) -> Snapshot:
    layout = table.layout
    fields = (*IDENTITY, *layout.fields.values()) if table.count else ()
    return {
        "components": sorted(component.__name__ for component in layout.components),
        "vars": sorted(field.key for field in layout.vars),
        "buried": layout.destroyed,
        "count": table.count,
        "fields": {field.key: pack_field(world, field, table.span) for field in fields},
        "given": pack_field(world, GIVEN, table.span) if table.count else None,
    }


def pack_field(world: World, field: Field, where: slice | Rows) -> Snapshot:
    columns = [world.columns[name][where] for name in field.columns]
    if not isinstance(field.type, types.Owned):
        return _packed(field.type, columns)
    try:
        return _packed(field.type, [np.array(texts_of(columns[0].tolist()), object)])
    except TypeError as error:
        app = world.game.app
        name = next(name for name, component in app.components.items() if component is field.type.component)
        plugin = app.owners["component", name]
        raise Fault(
            f"the component '{name}' of the plugin '{plugin}' cannot be saved: in its '{field.name}', {error}"
        ) from None


def _packed(value_type: ValueType, columns: list[Any]) -> Snapshot:
    """A field of many rows. Texts and names become indexes into a sorted list of them."""
    if value_type.dtype is object:
        names = sorted(set(columns[0].tolist()))
        indexes = types.map_distinct(dict(zip(names, range(len(names)), strict=True)).get, columns[0], np.int32)
        return {"kind": value_type.name, "names": names, "values": [_shrunk(indexes)]}
    values = [_shrunk(column) for column in columns]
    if not isinstance(value_type, types.Symbol):
        return {"kind": value_type.name, "values": values}
    if type(values[0]) is int:
        return {"kind": value_type.name, "names": [symbols.NAMES[values[0]]], "values": [0]}
    codes = sorted(np.bincount(values[0]).nonzero()[0].tolist(), key=symbols.NAMES.__getitem__)
    index_of = np.zeros(max(codes) + 1, np.int32)
    index_of[codes] = np.arange(len(codes))
    return {"kind": value_type.name, "names": [symbols.NAMES[code] for code in codes], "values": [index_of[values[0]]]}


def _shrunk(column: Any, *, copy: bool = True) -> Any:
    """One value where every row has the same bits, as most do."""
    if len(column) > 1:
        bits = column.view(f"u{column.itemsize}")
        if bits[0] != bits[-1] or np.count_nonzero(bits != bits[0]):
            return column.copy() if copy else column
    return column.item(0)


def _mail(world: World) -> Snapshot:
    declared, mail = event_queues(world) if world.events.queues else {}, {}
    for box, batches in world.events.queues.items():
        joined = join_fields(batches, declared[box])
        if box in world.scene.notes.get(DESTROYED, ()):
            joined["id"].sort()
        fields = {
            name: _packed(value_type, list(joined[name]) if value_type.paired else [joined[name]])
            for name, value_type in declared[box].items()
        }
        mail[box] = {"count": int(world.events.counts[box]), "fields": fields}
    return mail


def _vars(declared: Mapping[str, Var], values: Mapping[str, Any]) -> Snapshot:
    def plain(value_type: ValueType, value: Any) -> Any:
        if isinstance(value_type, types.Symbol):
            return symbols.NAMES[value]
        return [float(value[0]), float(value[1])] if value_type.paired else type(value_type.zero)(value)

    return {
        name: {"kind": var.type.name, "value": plain(var.type, values[name])}
        for name, var in declared.items()
        if name in values
    }


def _input(state: Input) -> Snapshot:
    def place(event: InputEvent) -> list[Any]:
        return [event.point and [float(part) for part in event.point], event.on_screen]

    return {
        "down": sorted(state.down),
        "axes": {key: float(amount) for key, amount in state.axes.items()},
        "pointer": place(state.pointer),
        "latest_pointer": place(state.latest_pointer),
        "waiting": [[event.kind, event.key, *place(event)] for event in state.waiting],
        "muted": bool(state.muted),
    }
