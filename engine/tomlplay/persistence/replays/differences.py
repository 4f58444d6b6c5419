"""What differs between the state that was recorded and the state now, in the game's own words."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from tomlplay.ecs.world import World
from tomlplay.persistence.snapshots.data import to_bytes
from tomlplay.persistence.snapshots.taking import Snapshot, essence, take
from tomlplay.persistence.state import entity_fields, prefab_of, vars_of

if TYPE_CHECKING:
    from tomlplay.runtime.game import Game

_MOST_LINES = 8
_INNER_PARTS = {
    "next_id": "the number of entities made so far",
    "entries": "the number of scenes entered so far",
    "seed": "the seed",
    "tick_rate": "the tick rate",
    "finished": "whether the game has quit",
    "input": "the input",
    "view": "the view",
    "mail": "the waiting events",
    "ticks": "the scene's time",
}


def differences(then: Game, now: Game) -> list[str]:
    old, new = essence(take(then)), essence(take(now))
    lines = list(islice(_visible(then, now, old, new), _MOST_LINES + 1)) or list(_inner(old, new))
    return [*lines[:_MOST_LINES], "and more"] if len(lines) > _MOST_LINES else lines


def _visible(then: Game, now: Game, old: Snapshot, new: Snapshot) -> Iterator[str]:
    old_names, new_names = ([world.scene.name for world in game.run.scenes] for game in (then, now))
    yield from _compare("", {"the list of open scenes": old_names}, {"the list of open scenes": new_names})
    yield from _compare("", vars_of(then), vars_of(now))
    if old_names != new_names:
        return
    for worlds, *scenes in zip(
        zip(then.run.scenes, now.run.scenes, strict=True), old["scenes"], new["scenes"], strict=True
    ):
        if to_bytes(scenes[0]["tables"]) != to_bytes(scenes[1]["tables"]):
            yield from _entities(*worlds)


def _entities(then: World, now: World) -> Iterator[str]:
    old_ids, new_ids = (world.columns["id"][world.storage.members(None, by_id=True)] for world in (then, now))
    shared = np.intersect1d(old_ids, new_ids, assume_unique=True)
    old_slots, new_slots = then.storage.find(shared), now.storage.find(shared)
    suspect = np.zeros(len(shared), bool)
    for name in then.columns.keys() & now.columns.keys():
        suspect |= then.columns[name][old_slots] != now.columns[name][new_slots]
    for entity in np.setdiff1d(old_ids, new_ids)[:_MOST_LINES].tolist():
        yield f"{_name(then, then.storage.find(entity))} was there, and is not now"
    for entity in np.setdiff1d(new_ids, old_ids)[:_MOST_LINES].tolist():
        yield f"{_name(now, now.storage.find(entity))} is there now, and was not"
    # One of each prefab is compared in any case, since a new component or var shows in no shared column.
    suspect[np.unique(now.columns["prefab"][new_slots], return_index=True)[1]] = True
    for old_slot, new_slot in zip(old_slots[suspect].tolist(), new_slots[suspect].tolist(), strict=True):
        if (name := _name(then, old_slot)) != _name(now, new_slot):
            yield f"{name} is now {_name(now, new_slot)}"
        else:
            yield from _compare(f"{name}: ", entity_fields(then, old_slot), entity_fields(now, new_slot))


def _name(world: World, slot: int) -> str:
    return f"{prefab_of(world, slot)} {world.columns['id'][slot]}"


def _compare(prefix: str, old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    def text(values: dict[str, Any], name: str) -> str:
        return json.dumps(values[name], ensure_ascii=False)[:200] if name in values else "absent"

    for name in old | new:
        if (name in old, old.get(name)) != (name in new, new.get(name)):
            yield f"{prefix}{name} was {text(old, name)}, and is now {text(new, name)}"


def _inner(old: Snapshot, new: Snapshot) -> Iterator[str]:
    """The parts of the state that no expression reads."""
    for before, after in ((old, new), *zip(old["scenes"], new["scenes"], strict=False)):
        for key, words in _INNER_PARTS.items():
            if to_bytes(before.get(key)) != to_bytes(after.get(key)):
                yield f"there is a difference in {words}"
        for name in before["resources"] | after["resources"]:
            if to_bytes(before["resources"].get(name)) != to_bytes(after["resources"].get(name)):
                yield f"there is a difference in what a system keeps in {name}"
        if to_bytes(before.get("tables")) != to_bytes(after.get("tables")):
            yield "there is a difference in what systems keep with the entities, or in the chance that they draw"
