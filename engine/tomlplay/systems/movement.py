"""Moves entities by their velocity."""

import sys

import numpy as np

from tomlplay import App, Fault, Phase, Position, Velocity, World
from tomlplay.arrays import Floats

_OVERFLOW_RAISES = sys.platform != "emscripten"  # WebAssembly has no floating-point flags


def _axes(world: World) -> list[tuple[Floats, Floats, Floats]]:
    """The position, the last displacement and the velocity along each axis of each table."""
    return [
        axis
        for position, velocity in world.query(Position, Velocity)
        for axis in zip(position.value, position.moved, velocity.value, strict=True)
    ]


@np.errstate(over="raise")
def move(world: World) -> None:
    rate = float(world.game.tick_rate)  # dividing by it is exact for a speed that is a multiple; times dt is not
    try:
        for place, path, speed in world.cached(_axes, Velocity):
            place += np.divide(speed, rate, out=path)
            if not _OVERFLOW_RAISES and np.isinf(place).any():
                raise FloatingPointError
    except FloatingPointError:
        raise Fault("an entity has moved so far that its position overflows to infinity") from None


def plugin(app: App) -> None:
    app.add_component("velocity", Velocity)
    app.add_system(Phase.MOVEMENT, move, needs=Velocity)
