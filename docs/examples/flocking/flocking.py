"""Flocking: each bird steers by the birds near it. Shows spatial queries, and sums over pairs as array work."""

import numpy as np

from tomlplay import App, Component, Number, Phase, Position, Velocity, World
from tomlplay.arrays import Floats


class Flocks(Component):
    """Flies with other entities that flock."""

    requires = (Velocity,)

    sight: Number = 24
    """How far it sees, in pixels."""
    speed: Number = 120
    """The speed that it keeps, in pixels per second."""
    cohesion: Number = 2
    """How hard it heads for the middle of the birds that it sees."""
    alignment: Number = 4
    """How quickly it takes on their velocity."""
    separation: Number = 900
    """How hard it turns away from those that are close."""


def flock(world: World) -> None:
    birds = world.group(None, Flocks)
    if not len(birds):
        return
    position, velocity, flocks = birds.view(Position), birds.view(Velocity), birds.view(Flocks)
    one, other = birds.pairs(float(flocks.sight.max()))

    def total(values: Floats, sign: float) -> Floats:
        """For each bird, the sum over its pairs. The other bird of a pair gets the value times `sign`."""
        return np.bincount(one, values, len(birds)) + sign * np.bincount(other, values, len(birds))

    across, down = (place.take(other) - place.take(one) for place in position.value)
    closeness = 1 / (across * across + down * down + 1)
    seen = np.maximum(total(np.ones(len(one)), 1), 1)
    steered = []
    for offset, speed in zip((across, down), velocity.value, strict=True):
        pull = flocks.cohesion * total(offset, -1) + flocks.alignment * total(speed.take(other) - speed.take(one), -1)
        push = flocks.separation * total(offset * closeness, -1)
        steered.append(speed + (pull / seen - push) * world.dt)
    scale = flocks.speed / np.maximum(np.sqrt(steered[0] * steered[0] + steered[1] * steered[1]), 1e-9)
    velocity.value = steered[0] * scale, steered[1] * scale


def plugin(app: App) -> None:
    app.add_component("flocks", Flocks)
    app.add_system(Phase.FORCES, flock, needs=Flocks)
