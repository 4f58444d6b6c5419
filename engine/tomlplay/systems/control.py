"""Moves entities by keyboard or gamepad."""

import math
from typing import Annotated, Any, ClassVar, Literal

import numpy as np

from tomlplay import ActionName, App, Between, Component, Fault, Flag, Group, Names, Number, Phase, Velocity, World

_WAYS = ("left", "right", "up", "down")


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
    if type(change) is np.ndarray:
        return np.where((most == 0) | (abs(change) <= most), wanted, present + np.copysign(most, change))
    return wanted if most == 0 or abs(change) <= most else present + math.copysign(most, change)


def _steer(world: World, control: Control, velocity: Velocity, words: list[str]) -> None:
    left, right, up, down, _ = words
    x, y = _push(world, *words)
    speed, most = control.speed, control.acceleration * world.dt
    if left or right:
        velocity.x = _approach(velocity.x, x * speed, most)
    if up or down:
        velocity.y = _approach(velocity.y, y * speed, most)


def _alike(group: Group, fields: tuple[str, ...]) -> list[tuple[Group, list[str]]]:
    """Split a group into those that agree on each of these fields, with their values."""
    if not fields:
        return [(group, [])]
    names: Names = getattr(group.view(Control), fields[0])
    return [(part, [name, *rest]) for name, rows in names.distinct() for part, rest in _alike(group[rows], fields[1:])]


def steer_by_input(world: World) -> None:
    fields = (*_WAYS, "diagonal")
    for table in world.tables(Control, Velocity):
        if len(table) == 1:  # single values cost far less than arrays of one
            entity = table.ids.item(0)
            if (control := world.component(entity, Control)).enabled:
                _steer(world, control, world.component(entity, Velocity), [getattr(control, name) for name in fields])
        else:
            for group, words in _alike(table[table.view(Control).enabled], fields):
                _steer(world, group.view(Control), group.view(Velocity), words)


def plugin(app: App) -> None:
    app.add_component("control", Control)
    app.add_system(Phase.TIMERS, steer_by_input, needs=Control)  # after widgets take their input, before the rules
