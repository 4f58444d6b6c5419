"""Moves entities by keyboard or gamepad."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Literal

import numpy as np

from tomlplay import ActionName, App, Between, Component, Fault, Flag, Names, Number, Phase, Velocity, World

_WAYS = ("left", "right", "up", "down")
_WORDS = (*_WAYS, "diagonal")
_ARRAYS_FROM = 5  # fewer entities than this are quicker one by one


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
    diagonal: Literal["same-speed", "faster", "none"] = "same-speed"
    """With both axes held: keep the same speed, take the full speed on each, or follow only the stronger one."""
    enabled: Flag = True
    """While false, the velocity is left alone."""

    requires: ClassVar[tuple[type[Component], ...]] = (Velocity,)

    @classmethod
    def check(cls, given: dict[str, Any]) -> None:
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


def _approach(present: Any, wanted: Any, most: Any) -> Any:
    """`present` changed by no more than `most` towards `wanted`, or all the way where `most` is 0."""
    change = wanted - present
    if type(change) is float:
        return wanted if most == 0 or abs(change) <= most else present + math.copysign(most, change)
    return np.where((most == 0) | (abs(change) <= most), wanted, present + np.copysign(most, change))


def _columns(world: World) -> list[tuple[Any, ...]]:
    """For each table, its columns of words and its others. Short ones are read as plain values."""
    tables = []
    for control, velocity in world.query(Control, Velocity):
        words: list[Any] = [getattr(control, name) for name in _WORDS]
        others: list[Any] = [control.enabled, control.speed, control.acceleration, *velocity.value]
        if len(others[0]) < _ARRAYS_FROM:
            words, others = [column.codes.data for column in words], [column.data for column in others]
        tables.append((words, *others))
    return tables


def _alike(words: list[Names], rows: Any) -> list[tuple[Any, list[str]]]:
    """Split rows into those that agree on each of these columns, with their values."""
    if not words:
        return [(rows, [])]
    return [
        (part, [word, *rest])
        for word, chosen in words[0][rows].distinct()
        for part, rest in _alike(words[1:], rows[chosen])
    ]


def _steer(world: World, rows: Any, words: Sequence[str], speed: Any, acceleration: Any, x: Any, y: Any) -> None:
    """Steer one row, or an array of rows that have the same words."""
    left, right, up, down, diagonal = words
    across, downward = _push(world, left, right, up, down, diagonal)
    speed, most = speed[rows], acceleration[rows] * world.dt
    if left or right:
        x[rows] = _approach(x[rows], across * speed, most)
    if up or down:
        y[rows] = _approach(y[rows], downward * speed, most)


def steer_by_input(world: World) -> None:
    for words, enabled, speed, acceleration, x, y in world.cached(_columns, Control):
        if type(enabled) is memoryview:
            (left, right, up, down, diagonal), name = words, Names.table
            for row, on in enumerate(enabled):
                if on:
                    own = name[left[row]], name[right[row]], name[up[row]], name[down[row]], name[diagonal[row]]
                    _steer(world, row, own, speed, acceleration, x, y)
        else:
            for rows, shared in _alike(words, enabled.nonzero()[0]):
                _steer(world, rows, shared, speed, acceleration, x, y)


def plugin(app: App) -> None:
    app.add_component("control", Control)
    app.add_system(Phase.TIMERS, steer_by_input, needs=Control)  # after widgets take their input, before the rules
