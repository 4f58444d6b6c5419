"""Moves entities by their velocity."""

import math
from contextvars import Context
from typing import Any

import numpy as np

from tomlplay import App, Fault, Phase, Position, Velocity, World

_OVERFLOW_RAISES = Context()  # entering this takes a tenth of the time that `np.errstate` does
_OVERFLOW_RAISES.run(np.seterr, all="ignore", over="raise")


def _axes(world: World) -> list[tuple[Any, ...]]:
    """A lone entity is read as plain values. Arrays get the rate as an array, which numpy need not convert."""
    rate = float(world.game.tick_rate)
    return [
        (*axis, np.array(rate)) if len(axis[0]) > 1 else (*(column.data for column in axis), rate)
        for position, velocity in world.query(Position, Velocity)
        for axis in zip(position.value, position.moved, velocity.value, strict=True)
    ]


def _advance(axes: list[tuple[Any, ...]]) -> None:
    # Dividing by the rate is exact wherever a speed is a multiple of it; multiplying by dt is not.
    for place, path, speed, rate in axes:
        if type(place) is memoryview:
            path[0] = step = speed[0] / rate
            place[0] = end = place[0] + step
            if math.isinf(end):
                raise FloatingPointError
        else:
            place += np.divide(speed, rate, path)


def move(world: World) -> None:
    try:
        _OVERFLOW_RAISES.copy().run(_advance, world.cached(_axes, Velocity))
    except FloatingPointError:
        raise Fault("an entity has moved so far that its position overflows to infinity") from None


def plugin(app: App) -> None:
    app.add_component("velocity", Velocity)
    app.add_system(Phase.MOVEMENT, move, needs=Velocity)
