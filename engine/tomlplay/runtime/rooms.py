"""What outlasts a change of scene: the scenes that are remembered, the entities that are kept, and the values given."""

import numpy as np

from tomlplay.base.faults import Fault
from tomlplay.ecs import hooks
from tomlplay.ecs.ids import NO_IDS, Ids
from tomlplay.ecs.resources import EntryValues
from tomlplay.ecs.run import SceneRequest
from tomlplay.ecs.world import World
from tomlplay.schema.collections import CollectionType
from tomlplay.schema.conforming import from_text, to_text


def move_kept(left: World, opened: World) -> None:
    _move(left, opened, np.sort(hooks.kept_entities(left).ids))


def move_arrivals(left: World, opened: World) -> None:
    """For a restart. The kept entities that the scene made itself are made again."""
    _move(left, opened, np.intersect1d(left.arrivals, hooks.kept_entities(left).ids))


def _move(source: World, target: World, ids: Ids) -> None:
    if len(ids):
        target.internal.storage.copy_in(source.internal.storage, ids, as_guests=False)
        target.arrivals = np.union1d(target.arrivals, ids)
        source.internal.remove(ids)
        for world in source, target:
            world.internal.settle()


def remember(world: World) -> World | None:
    """For a scene that has been left. Gives the one, if any, that is over for good."""
    if world.internal.room is None:
        return world
    remembered, key = world.internal.run.remembered, (world.scene.name, world.internal.room)
    replaced, remembered[key] = remembered.get(key), world
    world.game.limits.check("rooms", len(remembered), "remembered scenes", world.scene.place)
    return replaced


def give_values(world: World, request: SceneRequest) -> None:
    for name, value in request.values.items():
        if name not in world.scene.vars:
            raise Fault(f"the scene '{world.scene.name}' has no var '{name}' to set", request.place)
        world.set(name, value)
        value_type = world.scene.vars[name].type
        plain = to_text(value_type, world.vars[name]) if isinstance(value_type, CollectionType) else world.get(name)
        world.resource(EntryValues).given[name] = value_type.name, tuple(plain) if value_type.paired else plain


def given_values(world: World) -> dict[str, object]:
    """Those that the scene was entered with, and still has vars for."""
    values = {}
    for name, (kind, plain) in world.resource(EntryValues).given.items():
        if (var := world.scene.vars.get(name)) and var.type.name == kind:
            values[name] = from_text(var.type, plain, world.game) if isinstance(var.type, CollectionType) else plain
    return {name: value for name, value in values.items() if value is not None}


def find_room(fresh: World) -> World | None:
    """For a scene that has just had its vars set: itself as it is remembered, if it is."""
    if fresh.scene.room is None:
        return None
    fresh.internal.room = fresh.scene.room(fresh)
    earlier = fresh.internal.run.remembered.get((fresh.scene.name, fresh.internal.room))
    return earlier if earlier and earlier.internal.room is not None else None


def come_back(fresh: World, earlier: World) -> None:
    """Put a remembered scene in the place of the fresh one on top."""
    run = fresh.internal.run
    run.scenes[-1] = run.remembered.pop((earlier.scene.name, str(earlier.internal.room)))
    earlier.internal.serial, earlier.entered, earlier.arrivals = fresh.serial, earlier.ticks, NO_IDS
    earlier.internal.reseed()
    _move(fresh, earlier, fresh.arrivals)
