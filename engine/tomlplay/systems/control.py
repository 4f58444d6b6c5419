"""Moves entities by keyboard or gamepad."""

import math
from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np

from tomlplay import ActionName, App, Component, Fault, Flag, Names, Number, Phase, Velocity, World
from tomlplay.arrays import Floats, Indices, Mask
from tomlplay.fields import Between, Choice

_WAYS = ("left", "right", "up", "down")
_WORDS = (*_WAYS, "diagonal")


class Control(Component):
    """Lets a player move the entity. An axis with no action keeps its velocity, so gravity can have the other."""

    left: ActionName = ""
    """The action that moves it left."""
    right: ActionName = ""
    """The action that moves it right."""
    up: ActionName = ""
    """The action that moves it up."""
    down: ActionName = ""
    """The action that moves it down."""
    speed: Number = 200
    """Pixels per second. A stick that is pushed part of the way gives that share of it."""
    acceleration: Annotated[Number, Between(0)] = 0
    """How quickly it speeds up and stops, in pixels per second squared. 0 is at once."""
    diagonal: Choice[Literal["same-speed", "faster", "none"]] = "same-speed"
    """With both axes held: keep the same speed, take the full speed on each, or follow only the stronger one."""
    enabled: Flag = True
    """While false, the velocity is left alone."""

    requires: ClassVar[tuple[type[Component], ...]] = (Velocity,)

    @classmethod
    def check(cls, given: Mapping[str, object]) -> None:
        if given.keys().isdisjoint(_WAYS):
            raise Fault("control names no action to move by", hint='add some: left = "left", right = "right"')


def _push(world: World, left: str, right: str, up: str, down: str, diagonal: str) -> tuple[float, float]:
    """The share of the speed that the player asks for on each axis."""
    strength = world.input.strength
    x, y = strength(right) - strength(left), strength(down) - strength(up)
    if diagonal == "none":
        return (x, 0.0) if abs(x) >= abs(y) else (0.0, y)
    length = math.sqrt(x * x + y * y)
    return (x / length, y / length) if length > 1 and diagonal == "same-speed" else (x, y)


class _Table(NamedTuple):
    """One table's columns."""

    words: list[Names]
    enabled: Mask
    speed: Floats
    acceleration: Floats
    x: Floats
    y: Floats


def _tables(world: World) -> list[_Table]:
    return [
        _Table([getattr(own, name) for name in _WORDS], own.enabled, own.speed, own.acceleration, *velocity.value)
        for own, velocity in world.query(Control, Velocity)
    ]


def _alike(words: list[Names], rows: Indices) -> list[tuple[Indices, list[str]]]:
    """Split rows into groups that agree on every column, and give each group with its words."""
    groups: list[tuple[Indices, list[str]]] = [(rows, [])]
    for column in words:
        if len(values := column.distinct()) == 1:
            for _, shared in groups:
                shared.append(values[0][0])
        else:
            groups = [
                (part[chosen], [*shared, word]) for part, shared in groups for word, chosen in column[part].distinct()
            ]
    return groups


def _approach(present: Floats, wanted: Floats, most: Floats) -> Floats:
    """`present` changed by no more than `most` towards `wanted`, or all the way where `most` is 0."""
    if not np.count_nonzero(most):
        return wanted
    change = wanted - present
    return np.where((most == 0) | (abs(change) <= most), wanted, present + np.copysign(most, change))


def steer_by_input(world: World) -> None:
    for words, enabled, speeds, accelerations, x, y in world.cached(_tables, Control):
        for rows, (left, right, up, down, diagonal) in _alike(words, enabled.nonzero()[0]):
            across, downward = _push(world, left, right, up, down, diagonal)
            speed, most = speeds[rows], accelerations[rows] * world.dt
            if left or right:
                x[rows] = _approach(x[rows], across * speed, most)
            if up or down:
                y[rows] = _approach(y[rows], downward * speed, most)


def plugin(app: App) -> None:
    app.add_component("control", Control)
    app.add_system(Phase.TIMERS, steer_by_input, needs=Control)  # after widgets take their input, before the rules
