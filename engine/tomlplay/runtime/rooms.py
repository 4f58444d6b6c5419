"""What outlasts a change of scene: the scenes that are remembered, the entities that are kept, and the values given."""

import numpy as np

from tomlplay.base.faults import Fault
from tomlplay.ecs import hooks
from tomlplay.ecs.ids import NO_IDS, Ids
from tomlplay.ecs.run import SceneRequest
from tomlplay.ecs.world import World


def move_kept(left: World, opened: World) -> None:
    _move(left, opened, np.sort(hooks.kept_entities(left).ids))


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
