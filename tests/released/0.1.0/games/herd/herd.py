from collections import deque
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from tomlplay import App, Component, Phase, Velocity, World


class Grazing(Component):
    """Wanders about."""

    pace: float = 30
    mood: Literal["calm", "wild"] = "calm"
    likes: list[str] = []


class Marked(Component):
    """Given while the game runs."""

    when: float = 0


@dataclass
class Visit:
    tick: int
    place: tuple[float, float]


@dataclass
class Meadow:
    grass: np.ndarray = field(default_factory=lambda: np.zeros((2, 3)))
    visits: deque[Visit] = field(default_factory=lambda: deque(maxlen=3))
    seen: set[int] = field(default_factory=set)
    tally: dict[str, int] = field(default_factory=dict)


def graze(world: World) -> None:
    if world.tick % 20:
        return
    sheep, meadow = world.group(Grazing).by_id(), world.resource(Meadow)
    grazing = sheep.view(Grazing)
    speed = grazing.pace * np.where(grazing.mood == "wild", 4, 1)
    sheep.view(Velocity).x = (world.random("way", sheep) - 0.5) * speed
    chosen = int(sheep.ids[world.tick // 20 % len(sheep)])
    world.add_component(chosen, Marked, when=world.time)
    meadow.grass[world.tick % 2, world.tick % 3] += 0.25
    meadow.visits.append(Visit(world.tick, (1.5, world.time)))
    meadow.seen.add(chosen)
    for food in world.component(chosen, Grazing).likes:
        meadow.tally[food] = meadow.tally.get(food, 0) + 1
    world.emit("bleated", loudness=2)


def plugin(app: App) -> None:
    app.add_component("grazing", Grazing)
    app.add_component("marked", Marked)
    app.add_resource(Meadow)
    app.add_event("bleated", loudness=float)
    app.add_system(Phase.FORCES, graze)
