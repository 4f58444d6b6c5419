"""Acceleration, drag, top speed and spin."""

from typing import Annotated

import numpy as np

from tomlplay import App, Component, Number, Phase, Size, Vector, Velocity, World
from tomlplay.fields import Between
from tomlplay.systems.sprites import Sprite


class Acceleration(Component):
    """Changes an entity's velocity steadily, as gravity or an engine does."""

    requires = (Velocity,)

    value: Vector = (0, 0)
    """Pixels per second gained each second."""


class Drag(Component):
    """Slows an entity down, and the more so the faster it goes."""

    requires = (Velocity,)

    value: Size = (0, 0)
    """How quickly: at 1 about a third of the speed is left after a second. Write [across, down] for two rates."""


class TopSpeed(Component):
    """Keeps an entity from going too fast."""

    requires = (Velocity,)

    value: Annotated[Number, Between(0)]
    """Pixels per second, in any direction."""


class Spin(Component):
    """Turns an entity's sprite steadily."""

    requires = (Sprite,)

    value: Number = 0
    """Degrees per second, clockwise."""


def accelerate(world: World) -> None:
    for velocity, acceleration in world.query(Velocity, Acceleration):
        gain, (x, y) = acceleration.value, velocity.value
        x += gain.x * world.dt
        y += gain.y * world.dt


def slow_down(world: World) -> None:
    for velocity, drag in world.query(Velocity, Drag):
        rate, (x, y) = drag.value, velocity.value
        x /= 1 + rate.x * world.dt  # unlike subtracting, this never turns an entity round
        y /= 1 + rate.y * world.dt


def limit_speed(world: World) -> None:
    for velocity, top_speed in world.query(Velocity, TopSpeed):
        (x, y), limit = velocity.value, np.maximum(top_speed.value, 0)
        speed = np.sqrt(x * x + y * y)
        if len(fast := (speed > limit).nonzero()[0]):
            share = limit[fast] / speed[fast]
            x[fast] *= share
            y[fast] *= share


def spin(world: World) -> None:
    for sprite, rate in world.query(Sprite, Spin):
        sprite.angle += rate.value * world.dt


def plugin(app: App) -> None:
    app.require("sprites")
    app.add_component("acceleration", Acceleration)
    app.add_component("drag", Drag)
    app.add_component("top_speed", TopSpeed)
    app.add_component("spin", Spin)
    app.add_system(Phase.FORCES, accelerate, needs=Acceleration)
    app.add_system(Phase.FORCES, slow_down, needs=Drag)
    app.add_system(Phase.FORCES, limit_speed, needs=TopSpeed)
    app.add_system(Phase.FORCES, spin, needs=Spin)
