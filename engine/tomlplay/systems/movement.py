"""Moves entities by their velocity."""

import numpy as np

from tomlplay import App, Fault, Phase, Position, Velocity, World


@np.errstate(over="raise")
def _advance(position: Position, velocity: Velocity, tick_rate: float) -> None:
    moved = position.moved
    # Dividing by the rate is exact wherever a speed is a multiple of it; multiplying by dt is not.
    for place, path, speed in ((position.x, moved.x, velocity.x), (position.y, moved.y, velocity.y)):
        np.divide(speed, tick_rate, out=path)
        place += path


def move(world: World) -> None:
    for position, velocity in world.query(Position, Velocity):
        try:
            _advance(position, velocity, world.game.tick_rate)
        except FloatingPointError:
            raise Fault("an entity has moved so far that its position overflows to infinity") from None


def plugin(app: App) -> None:
    app.add_component("velocity", Velocity)
    app.add_system(Phase.MOVEMENT, move, needs=Velocity)
