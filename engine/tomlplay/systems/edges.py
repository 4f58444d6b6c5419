"""What happens at the edges of the field."""

from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from tomlplay import App, Component, Group, Phase, Position, Velocity, World
from tomlplay.arrays import Floats, Indices, Mask
from tomlplay.fields import Choice
from tomlplay.systems.collider import extents

_NO_ROWS = np.empty(0, np.intp)


class Edges(Component):
    """What an entity does at the edges of the field."""

    value: Choice[Literal["wrap", "seamless", "bounce", "clamp", "destroy"]]
    """`wrap`: its centre comes back in at the opposite edge. `seamless`: the same, and while it straddles an edge it
    is drawn, and collides, on both sides. `clamp`: its collider is put back inside. `bounce`: the same, and its
    velocity turns inward. `destroy`: it is gone once wholly beyond an edge and not heading in."""


def with_mode(group: Group, mode: str) -> Mask:
    """A mask of those whose `edges` are so."""
    chosen = group.view(Edges).value == mode
    return chosen & group.has(Edges) if np.count_nonzero(chosen) else chosen


class _Axis(NamedTuple):
    """One axis of one table. The arrays are the columns themselves."""

    place: Floats
    paths: tuple[Floats, ...]
    """The last displacement along this axis, and along the other."""
    speed: Floats | None
    """None if the table has no velocity."""
    size: Floats | float
    length: float
    chosen: Mask | None
    """A mask of the rows that have the mode; None for all."""
    rows: Indices
    """Those of the table, for the mode that destroys; otherwise none."""


def _axes_by_mode(world: World) -> dict[str, list[_Axis]]:
    found: dict[str, list[_Axis]] = {}
    for table in world.tables(Edges):
        position, modes = table.view(Position), table.view(Edges).value
        speeds = table.view(Velocity).value if table.all_have(Velocity) else (None, None)
        paths, lengths = tuple(position.moved), (world.width, world.height)
        axes = list(zip(position.value, (paths, paths[::-1]), speeds, extents(table), lengths, strict=True))
        for mode, chosen in modes.distinct():
            mask, rows = None if isinstance(chosen, slice) else chosen, table.rows if mode == "destroy" else _NO_ROWS
            found.setdefault(mode, []).extend(_Axis(*axis, mask, rows) for axis in axes)
    return found


def has_mode(world: World, mode: str) -> bool:
    """Whether any entity's `edges` are so. This reads no column, so ask it before `with_mode`."""
    return mode in world.cached(_axes_by_mode, Edges)


@cache
def _bits(length: float) -> int:
    return int(np.float64(length).view(np.uint64))


def _outside(places: Floats, length: float) -> Mask:
    """Which are negative, -0.0 included, or have reached `length`.

    Read as unsigned integers, floats keep their order and the negative ones come last, so one pass finds both kinds.
    Two comparisons would add a quarter to a tick that moves and wraps 100,000 entities.
    """
    outside: Mask = places.view(np.uint64) >= _bits(length)
    return outside


def _indices(mask: Mask, chosen: Mask | None) -> Indices:
    return (mask if chosen is None else mask & chosen).nonzero()[0]


def _wrap(axis: _Axis) -> None:
    place, length = axis.place, axis.length
    if len(crossed := _indices(_outside(place, length), axis.chosen)):
        crossed = crossed[place[crossed].nonzero()]  # -0.0 lies inside
        wrapped = place[crossed]
        wrapped -= np.floor(wrapped / length) * length
        wrapped[_outside(wrapped, length)] = 0.0  # rounding can land on the far edge, or just outside
        place[crossed] = wrapped
        for path in axis.paths:
            path[crossed] = 0.0


def _keep_inside(axis: _Axis, *, bounce: bool) -> None:
    place, (path, _), speed, size, length, chosen, _ = axis
    low = np.minimum(size, length) / 2
    inside = np.minimum(np.maximum(place, low), length - low)
    if len(rows := _indices(place != inside, chosen)):
        push = inside[rows] - place[rows]
        if bounce and speed is not None:
            speed[rows] = np.copysign(speed[rows], push)
        # The path now ends where the entity was put, unless it was outside to begin with.
        path[rows] = np.where(np.abs(push) <= np.abs(path[rows]), path[rows] + push, 0.0)
        place[rows] = inside[rows]


def keep_in_field(world: World) -> None:
    for mode, axes in world.cached(_axes_by_mode, Edges).items():
        for axis in axes:
            if mode in ("wrap", "seamless"):
                _wrap(axis)
            elif mode != "destroy":
                _keep_inside(axis, bounce=mode == "bounce")


def destroy_beyond_edges(world: World) -> None:
    for place, _, speed, size, length, chosen, rows in world.cached(_axes_by_mode, Edges).get("destroy", ()):
        half, heading = size / 2, 0.0 if speed is None else speed
        gone = _indices(((place < -half) & (heading <= 0)) | ((place > length + half) & (heading >= 0)), chosen)
        if len(gone):
            world.destroy(Group(world, rows[gone]))


def plugin(app: App) -> None:
    app.add_component("edges", Edges)
    app.add_system(Phase.MOVEMENT, destroy_beyond_edges, before=["move"], needs=Edges)
    app.add_system(Phase.EDGES, keep_in_field, needs=Edges)
