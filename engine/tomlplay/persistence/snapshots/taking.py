"""Takes the whole state of a running game as a snapshot."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from tomlplay.base import symbols
from tomlplay.base.faults import Fault
from tomlplay.ecs.events import join_fields
from tomlplay.ecs.layout import BIRTH, GIVEN, ID, PREFAB, Layout
from tomlplay.ecs.plan import Var
from tomlplay.ecs.tables import Selection, Table, as_rows, row_count
from tomlplay.ecs.world import World
from tomlplay.input.state import Input, InputEvent
from tomlplay.persistence.snapshots.columns import packed_columns
from tomlplay.persistence.snapshots.format import (
    VERSION,
    PackedField,
    SavedEvents,
    SavedInput,
    SavedPointer,
    SavedScene,
    SavedTable,
    SavedVar,
    Snapshot,
)
from tomlplay.persistence.snapshots.owned import texts_of
from tomlplay.persistence.snapshots.resources import pack_resources
from tomlplay.persistence.snapshots.sizing import COPIES, check_snapshot_fits
from tomlplay.persistence.snapshots.waiting import pack_waiting
from tomlplay.runtime.game import Game
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType
from tomlplay.schema.conforming import first_keys, to_text
from tomlplay.schema.declarations import Field, Home
from tomlplay.schema.types import ValueType

IDENTITY = (ID, BIRTH, PREFAB)
"""What is hashed of every entity apart from its components and vars."""


def take(game: Game, *, copies: int = COPIES) -> Snapshot:
    """Call it between ticks. Raises a fault unless that many `copies` of it fit in the limit `memory`."""
    run, plan = game.run, game.plan
    check_snapshot_fits(run, copies)
    return {
        "version": VERSION,
        "tick": run.tick,
        "seed": run.seed,
        "tick_rate": float(plan.tick_rate),
        "next_id": run.next_id,
        "entries": run.entries,
        "finished": run.finished,
        "vars": _vars(plan.vars, run.vars),
        "input": _input(run.input),
        "bindings": rebound_keys(game),
        "called": sorted(plan.called),
        **pack_resources(plan, run.resources),
        "scenes": [_scene(world) for world in run.worlds],
    }


def rebound_keys(game: Game) -> dict[str, list[str]]:
    """The keys of each action that has others than the game's files give it."""
    present = game.run.input.bindings
    return {action: list(keys) for action, keys in present.items() if tuple(keys) != game.plan.bindings.get(action)}


def event_queues(world: World) -> dict[str, dict[str, ValueType]]:
    """The fields of what can wait in each of a scene's event queues."""
    queues: dict[str, dict[str, ValueType]] = {queue: {"id": types.ENTITY} for queue in world.scene.destroyed_listeners}
    for event, listeners in world.scene.listeners.items():
        queues |= dict.fromkeys(listeners, world.game.events.get(event, {}))
    return queues


def _scene(world: World) -> SavedScene:
    plan, view, stored_names = world.game, world.view, world.game.app.stored_names
    tables = [each for table in world.internal.storage.tables for each in _tables(world, table)]
    living = [name for table in tables if table["count"] for name in table["fields"]["prefab"]["names"] if name]
    resources = pack_resources(plan, world.internal.resources)
    saved: SavedScene = {
        "name": world.scene.name,
        "serial": world.serial,
        "ticks": world.ticks,
        "view": [float(number) for number in (*view.area, *view.corner, view.zoom)],
        "vars": _vars(world.scene.vars, world.vars),
        "mail": _events(world),
        "resources": resources["resources"],
        "cosmetic": resources["cosmetic"],
        "stripped": world.internal.storage.stripped,
        "area": list(world.scene.area),
        "prefabs": {
            name: sorted(map(stored_names.__getitem__, plan.prefabs[name].components.values())) for name in living
        },
        "prefab_vars": {name: sorted(field.key for field in plan.prefabs[name].vars.values()) for name in living},
        "tables": tables,
    }
    if world.internal.room is not None:
        saved["room"], saved["closed"] = world.internal.room, world not in world.scenes
    if world.entered or len(world.arrivals):
        saved["entered"], saved["arrivals"] = world.entered, world.arrivals.tolist()
    if waiting := pack_waiting(world):
        saved["waiting"] = {name: matches for name, (matches, _) in waiting.items()}
        saved["outlines"] = {name: outlines for name, (_, outlines) in waiting.items()}
    return saved


def _tables(world: World, table: Table) -> Iterator[SavedTable]:
    """A snapshot has a table for each layout. Where several share their rows, `places` says how they mingle."""
    app, parts = world.game.app, list(world.internal.storage.by_layout(table))
    for layout, rows in parts or [(Layout(table.components, frozenset(), table.destroyed), table.span)]:
        fields = (*IDENTITY, *sorted(layout.fields, key=app.stored_key)) if parts else ()
        fields = tuple(field for field in fields if not _is_left_out(world, field, rows))
        yield {
            "components": sorted(app.stored_names[component] for component in layout.components),
            "vars": sorted(field.key for field in layout.vars),
            "buried": layout.destroyed,
            "count": row_count(rows),
            "fields": {app.stored_key(field): _packed_field(world, field, rows) for field in fields},
            "given": _packed_field(world, GIVEN, rows) if parts else None,
            "places": (as_rows(rows) - table.start).astype(np.int64) if len(parts) > 1 else 0,
        }


def _is_left_out(world: World, field: Field, rows: Selection) -> bool:
    return field.sparse and not any(world.internal.storage.read(field, rows, axis).any() for axis in field.type.axes)


def _packed_field(world: World, field: Field, rows: Selection) -> PackedField:
    if field.home is not Home.OBJECT:
        return packed_columns(field.type, [world.internal.storage.read(field, rows, axis) for axis in field.type.axes])
    try:
        texts, tagged = texts_of(world.internal.storage.peek_objects(field, rows))
    except TypeError as error:
        app = world.game.app
        name = next(name for name, component in app.components.items() if component is field.component)
        plugin, part = app.owners["component", name], "attributes" if field.hidden else f"'{field.name}'"
        raise Fault(
            f"the component '{name}' of the plugin '{plugin}' cannot be saved: in its {part}, {error}"
        ) from None
    packed = packed_columns(types.TEXT, [np.array(texts, object)]) | {"kind": field.type.name}
    if not isinstance(field.type, types.Owned):
        packed["objects"] = True
    elif tagged != texts:
        packed["tagged"] = packed_columns(types.TEXT, [np.array(tagged, object)])
    return packed


def _events(world: World) -> dict[str, SavedEvents]:
    declared = event_queues(world) if world.internal.events.queues else {}
    saved: dict[str, SavedEvents] = {}
    for queue, batches in world.internal.events.queues.items():
        joined = join_fields(batches, declared[queue])
        if queue in world.scene.destroyed_listeners:
            joined["id"].sort()
        fields = {
            name: packed_columns(value_type, list(joined[name]) if value_type.paired else [joined[name]])
            for name, value_type in declared[queue].items()
        }
        saved[queue] = {"count": int(world.internal.events.counts[queue]), "fields": fields}
    return saved


def _vars(declared: Mapping[str, Var], values: Mapping[str, Any]) -> dict[str, SavedVar]:
    def plain(value_type: ValueType, value: Any) -> float | str | list[float]:
        if isinstance(value_type, types.Symbol):
            return symbols.NAMES[int(value)]
        if isinstance(value_type, CollectionType):
            return to_text(value_type, value)
        if value_type.paired:
            return [float(value[0]), float(value[1])]
        scalar: float | str = type(value_type.zero)(value)  # Python's own, in place of numpy's
        return scalar

    def saved(var: Var) -> SavedVar:
        whole = SavedVar(kind=var.type.name, value=plain(var.type, values[var.name]))
        return whole | {"first_keys": keys} if (keys := first_keys(var.first)) else whole

    return {name: saved(var) for name, var in declared.items() if name in values}


def _input(state: Input) -> SavedInput:
    def place(event: InputEvent) -> SavedPointer:
        return [float(part) for part in event.point] if event.point else None, event.on_screen

    return {
        "down": sorted(state.down),
        "axes": {key: float(amount) for key, amount in state.axes.items()},
        "pointer": place(state.pointer),
        "latest_pointer": place(state.latest_pointer),
        "waiting": [(event.kind, event.key, *place(event)) for event in state.waiting],
        "muted": bool(state.muted),
    }
