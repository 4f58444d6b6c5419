"""What differs between the state that was recorded and the state now, in the game's own words."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from itertools import islice

import numpy as np

from tomlplay.base.arrays import Mask
from tomlplay.ecs.tables import Rows
from tomlplay.ecs.world import World
from tomlplay.persistence.excerpts import ABSENT, first_difference, path_text
from tomlplay.persistence.snapshots.data import canonical, to_bytes
from tomlplay.persistence.snapshots.format import (
    SavedResources,
    SavedScene,
    Snapshot,
)
from tomlplay.persistence.snapshots.hashing import canonical_tables
from tomlplay.persistence.snapshots.taking import take
from tomlplay.persistence.state import entity_fields, prefab_of, vars_of
from tomlplay.runtime.game import Game
from tomlplay.schema.declarations import Field, Home

_MOST_LINES = 8
_LONGEST_WHOLE = 80  # characters of a list or table; of a longer one, the first part that differs is told
_INNER_PARTS = {
    "next_id": "the number of entities made so far",
    "entries": "the number of scenes entered so far",
    "seed": "the seed",
    "tick_rate": "the tick rate",
    "finished": "whether the game has quit",
    "input": "the input",
    "view": "the view",
    "mail": "the waiting events",
    "waiting": "the matches that are at a wait",
    "ticks": "the scene's time",
}


def differences(then: Game, now: Game) -> list[str]:
    old, new = take(then), take(now)
    lines = list(islice(_visible(then, now, old, new), _MOST_LINES + 1)) or list(_inner(old, new))
    return [*lines[:_MOST_LINES], "and more"] if len(lines) > _MOST_LINES else lines


def _visible(then: Game, now: Game, old: Snapshot, new: Snapshot) -> Iterator[str]:
    old_names, new_names = ([world.scene.name for world in game.run.scenes] for game in (then, now))
    yield from _compare("", {"the list of open scenes": old_names}, {"the list of open scenes": new_names})
    yield from _compare("", vars_of(then), vars_of(now))
    old_rooms, new_rooms = ([" ".join(key).strip() for key in sorted(game.run.remembered)] for game in (then, now))
    yield from _compare("", {"the list of remembered scenes": old_rooms}, {"the list of remembered scenes": new_rooms})
    if (old_names, old_rooms) != (new_names, new_rooms):
        return
    for worlds, *scenes in zip(
        zip(then.run.worlds, now.run.worlds, strict=True), old["scenes"], new["scenes"], strict=True
    ):
        if _tables_differ(*scenes):
            yield from _entities(*worlds)


def _entities(then: World, now: World) -> Iterator[str]:
    old_ids, new_ids = (
        world.internal.storage.ids[world.internal.storage.members(None, by_id=True)] for world in (then, now)
    )
    shared = np.intersect1d(old_ids, new_ids, assume_unique=True)
    old_rows, new_rows = then.internal.storage.find(shared), now.internal.storage.find(shared)
    suspect = then.internal.storage.prefabs[old_rows] != now.internal.storage.prefabs[new_rows]
    for field in _fields(then) & _fields(now):
        held = then.internal.storage.has(field, old_rows)
        suspect |= held != now.internal.storage.has(field, new_rows)
        held &= ~suspect
        suspect[held] = _differs(field, then, old_rows[held], now, new_rows[held])
    for entity in np.setdiff1d(old_ids, new_ids)[:_MOST_LINES].tolist():
        yield f"{_name(then, then.internal.storage.find_one(entity))} was there, and is not now"
    for entity in np.setdiff1d(new_ids, old_ids)[:_MOST_LINES].tolist():
        yield f"{_name(now, now.internal.storage.find_one(entity))} is there now, and was not"
    # One of each prefab is compared in any case, since a new component or var shows in no shared column.
    suspect[np.unique(now.internal.storage.prefabs[new_rows], return_index=True)[1]] = True
    for old_row, new_row in zip(old_rows[suspect].tolist(), new_rows[suspect].tolist(), strict=True):
        if (name := _name(then, old_row)) != _name(now, new_row):
            yield f"{name} is now {_name(now, new_row)}"
        else:
            yield from _compare(f"{name}: ", entity_fields(then, old_row), entity_fields(now, new_row))


def _fields(world: World) -> set[Field]:
    return {field for layout in world.internal.storage.layouts for field in layout.fields}


def _differs(field: Field, then: World, old_rows: Rows, now: World, new_rows: Rows) -> Mask | bool:
    if field.home is Home.OBJECT:  # those are compared as they are shown
        return True
    axes = [
        then.internal.storage.read(field, old_rows, axis) != now.internal.storage.read(field, new_rows, axis)
        for axis in field.type.axes
    ]
    return np.asarray(np.any(axes, axis=0))


def _name(world: World, row: int) -> str:
    return f"{prefab_of(world, row)} {world.internal.storage.id_of(row)}"


def _compare(prefix: str, old: Mapping[str, object], new: Mapping[str, object]) -> Iterator[str]:
    def text(value: object) -> str:
        return "absent" if value is ABSENT else json.dumps(value, ensure_ascii=False)

    for name in {**old, **new}:
        if (then := old.get(name, ABSENT)) != (now := new.get(name, ABSENT)):
            is_long = max(len(text(then)), len(text(now))) > _LONGEST_WHOLE
            keys, then, now = first_difference(then, now) if is_long else ([], then, now)
            yield f"{prefix}{name}{path_text(keys)} was {text(then):.200}, and is now {text(now):.200}"


def _inner(old: Snapshot, new: Snapshot) -> Iterator[str]:
    """The parts of the state that no expression reads."""
    yield from _inner_parts(old, new)
    for before, after in zip(old["scenes"], new["scenes"], strict=False):
        yield from _inner_parts(before, after)
        if _tables_differ(before, after):
            yield "there is a difference in what systems keep with the entities, or in the chance that they draw"


def _inner_parts(before: SavedResources, after: SavedResources) -> Iterator[str]:
    """Of two snapshots, or of two scenes."""
    for key, words in _INNER_PARTS.items():
        if _data_differs(before.get(key), after.get(key)):
            yield f"there is a difference in {words}"
    old, new = before["resources"], after["resources"]
    for name in dict.fromkeys([*sorted(old), *sorted(new)]):
        if _data_differs(old.get(name), new.get(name)):
            then, now = old.get(name, {}), new.get(name, {})
            changed = [key for key in sorted({*then, *now}) if _data_differs(then.get(key), now.get(key))]
            yield f"there is a difference in what a system keeps in {name}: {', '.join(changed)}"


def _data_differs(old: object, new: object) -> bool:
    return to_bytes(canonical(old)) != to_bytes(canonical(new))


def _tables_differ(old: SavedScene, new: SavedScene) -> bool:
    return to_bytes(canonical_tables(old)) != to_bytes(canonical_tables(new))
