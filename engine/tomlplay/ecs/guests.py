"""Lets a pushed scene read and change the entities below it that its vars, or the game's, lead to.

Code reaches an entity by its row in the scene that runs. So while such code runs, those entities are copied in.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from tomlplay.ecs.ids import NO_IDS, Ids
from tomlplay.ecs.world import World
from tomlplay.schema.collections import CollectionType, Item, RecordType, holds_entities
from tomlplay.schema.types import ValueType


@contextmanager
def hosting(world: World) -> Iterator[None]:
    state, scenes = world.internal, world.scenes
    if len(state.guests) or world is scenes[0] or not (invited := _invited(world, scenes[: scenes.index(world)])):
        yield
        return
    for owner, ids in invited.items():
        state.storage.copy_in(owner.internal.storage, ids, as_guests=True)
    state.guests = np.concatenate(list(invited.values()))
    try:
        yield
    finally:
        for owner, ids in invited.items():
            are_alive = state.storage.find(ids) >= 0
            is_home = owner.internal.storage.find(ids) >= 0
            state.storage.copy_back(owner.internal.storage, ids[are_alive & is_home])
            owner.destroy(ids[~are_alive])
            owner.internal.settle()
        state.storage.dismiss(state.guests)
        state.guests = NO_IDS
        state.settle()


def _invited(world: World, below: Sequence[World]) -> dict[World, Ids]:
    """Those that the vars hold, and those that their own vars and fields hold in turn."""
    holders = (world.game.vars, world.game_vars), (world.scene.vars, world.vars)
    sought = [
        entity
        for declared, values in holders
        for name, value in values.items()
        if holds_entities(declared[name].type)
        for entity in _ids_in(declared[name].type, value)
    ]
    found: dict[World, Ids] = {}
    while len(wanted := np.unique(np.array(sought, np.int64))):
        sought = []
        for owner in below:
            storage, had = owner.internal.storage, found.get(owner, NO_IDS)
            if len(new := np.setdiff1d(wanted[storage.find(wanted) >= 0], had)):
                found[owner], rows = np.union1d(had, new), storage.find(new)
                for field in {
                    it for layout in storage.layouts_among(rows) for it in layout.fields if holds_entities(it.type)
                }:
                    for value in storage.read(field, rows[storage.has(field, rows)]):
                        sought += _ids_in(field.type, value)
    return found


def _ids_in(value_type: ValueType, value: Item) -> Iterator[int]:
    if isinstance(value_type, RecordType):
        for key, part in value_type.fields:
            yield from _ids_in(part, value[key]) if holds_entities(part) else ()
    elif isinstance(value_type, CollectionType):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _ids_in(value_type.parts["item"], item)
    else:
        yield int(value)
