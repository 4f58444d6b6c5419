"""Makes the entities that a map places."""

import numpy as np

from tomlplay import World
from tomlplay.systems.tilemap.model import Spawn
from tomlplay.systems.tilemap.values import moved


def spawn_all(world: World, spawns: list[Spawn], position: tuple[float, float]) -> None:
    ids: dict[int, int] = {}
    for index, spawn in enumerate(spawns):
        if count := len(spawn.x):
            values = spawn.values | {name: moved(spawn.values[name], position) for name in spawn.points}
            made = world.spawn(spawn.prefab, count, position=(spawn.x + position[0], spawn.y + position[1]), **values)
            ids[index] = made.ids.item(0)
    for index, spawn in enumerate(spawns):
        for var, target in spawn.references.items():
            value = [ids[each] for each in target] if isinstance(target, list) else ids[target]
            world.find(np.array([ids[index]]))[0].set_var(var, value)
