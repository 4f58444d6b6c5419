"""Moves entities by their velocity."""

from typing import Any

import numpy as np

from tomlplay import App, Fault, Phase, Position, Velocity, World


def _axes(world: World) -> list[tuple[Any, ...]]:
    rate = np.array(world.game.tick_rate, float)  # numpy would convert a plain number at every call
    return [
        (*axis, rate)
        for position, velocity in world.query(Position, Velocity)
        for axis in zip(position.value, position.moved, velocity.value, strict=True)
    ]


@np.errstate(over="raise")
def move(world: World) -> None:
    try:
        for place, path, speed, rate in world.cached(_axes):
            # Dividing by the rate is exact wherever a speed is a multiple of it; multiplying by dt is not.
            np.divide(speed, rate, path)
            if len(place) > 1:
                place += path
            else:  # numpy takes a slow road to change an array of one in place
                place[0] += path[0]
    except FloatingPointError:
        raise Fault("an entity has moved so far that its position overflows to infinity") from None


def plugin(app: App) -> None:
    app.add_component("velocity", Velocity)
    app.add_system(Phase.MOVEMENT, move, needs=Velocity)
