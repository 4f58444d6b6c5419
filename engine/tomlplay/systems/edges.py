"""What happens at the edges of the field."""

from typing import Any, Literal, NamedTuple

import numpy as np

from tomlplay import App, Component, Group, Phase, Position, Velocity, World
from tomlplay.systems.collider import extents

_FEW = 50  # among so few entities, most ticks see none cross an edge, and that is quick to find out
_ZERO = np.array(0.0)  # numpy would convert a plain number at every call


class Edges(Component):
    """What an entity does at the edges of the field."""

    value: Literal["wrap", "seamless", "bounce", "clamp", "destroy"]
    """`wrap`: its centre comes back in at the opposite edge. `seamless`: the same, and while it straddles an edge it
    is drawn, and collides, on both sides. `clamp`: its collider is put back inside. `bounce`: the same, and its
    velocity turns inward. `destroy`: it is gone once wholly beyond an edge and not heading in."""


def with_mode(group: Group, mode: str) -> Any:
    """A mask of those whose `edges` are so."""
    chosen: Any = group.view(Edges).value == mode
    return chosen & group.has(Edges) if np.count_nonzero(chosen) else chosen


class _Axis(NamedTuple):
    """One axis of one table. The arrays are the columns themselves."""

    place: Any
    paths: tuple[Any, Any]
    """The last displacement along this axis, and along the other."""
    speed: Any
    """None if the table has no velocity."""
    size: Any
    length: float
    chosen: Any
    """A mask of the rows that have the mode; None for all."""
    slots: Any


def _axes_by_mode(world: World) -> dict[str, list[_Axis]]:
    found: dict[str, list[_Axis]] = {}
    for table in world.tables(Edges):
        position, modes = table.view(Position), table.view(Edges).value
        speeds = table.view(Velocity).value if table.all_have(Velocity) else (None, None)
        paths, lengths = tuple(position.moved), (world.width, world.height)
        axes = list(zip(position.value, (paths, paths[::-1]), speeds, extents(table), lengths, strict=True))
        for mode, chosen in modes.distinct():  # type: ignore[union-attr]
            mask, slots = None if type(chosen) is slice else chosen, table.rows if mode == "destroy" else None
            found.setdefault(mode, []).extend(_Axis(*axis, mask, slots) for axis in axes)
    return found


def _keeping(world: World) -> tuple[list[tuple[Any, int, _Axis]], list[tuple[_Axis, bool]]]:
    """The axes that wrap, with the bits of their places and length; and the walled ones, with whether they bounce.

    A few bits are read as plain values.
    """
    modes, found = world.cached(_axes_by_mode, Edges), []
    for axis in modes.get("wrap", []) + modes.get("seamless", []):
        bits = _bits(axis.place)
        found.append((bits.data if len(bits) < _FEW else bits, _bits(np.array(axis.length, float)).item(), axis))
    return found, [(axis, mode == "bounce") for mode in ("clamp", "bounce") for axis in modes.get(mode, ())]


def _bits(numbers: Any) -> Any:
    """Read as whole numbers, floats keep their order and the negative ones come last: one test finds both edges."""
    return numbers.view(np.uint64)


def _rows(mask: Any, chosen: Any) -> Any:
    return (mask if chosen is None else mask & chosen).nonzero()[0]


def _wrap(axis: _Axis, bits: Any, end: Any) -> None:
    place, paths, _, _, length, chosen, _ = axis
    if not len(rows := _rows(bits >= end, chosen)):
        return
    outside = place[rows]
    if np.count_nonzero(outside) < len(rows):  # -0.0 has the bits of a negative number, but lies inside
        rows, outside = rows[outside != 0], outside[outside != 0]
    outside -= np.floor(outside / length) * length
    outside[_bits(outside) >= end] = _ZERO  # rounding can land on the far edge, or just outside
    place[rows] = outside
    paths[0][rows] = paths[1][rows] = _ZERO


def _keep_inside(axis: _Axis, *, bounce: bool) -> None:
    place, (path, _), speed, size, length, chosen, _ = axis
    low = np.minimum(size, length) / 2
    inside = np.minimum(np.maximum(place, low), length - low)
    if len(rows := _rows(place != inside, chosen)):
        push = inside[rows] - place[rows]
        if bounce and speed is not None:
            speed[rows] = np.copysign(speed[rows], push)
        # The path now ends where the entity was put, unless it was outside to begin with.
        path[rows] = np.where(np.abs(push) <= np.abs(path[rows]), path[rows] + push, 0.0)
        place[rows] = inside[rows]


def keep_in_field(world: World) -> None:
    wrapping, walled = world.cached(_keeping, Edges)
    for bits, end, axis in wrapping:
        if type(bits) is not memoryview or max(bits) >= end:
            _wrap(axis, np.asarray(bits), np.array(end, np.uint64))
    for axis, bounce in walled:
        _keep_inside(axis, bounce=bounce)


def destroy_beyond_edges(world: World) -> None:
    for place, _, speed, size, length, chosen, slots in world.cached(_axes_by_mode, Edges).get("destroy", ()):
        half, heading = size / 2, 0.0 if speed is None else speed
        rows = _rows(((place < -half) & (heading <= 0)) | ((place > length + half) & (heading >= 0)), chosen)
        if len(rows):
            world.destroy(Group(world, slots[rows]))


def plugin(app: App) -> None:
    app.add_component("edges", Edges)
    app.add_system(Phase.MOVEMENT, destroy_beyond_edges, before=["move"], needs=Edges)
    app.add_system(Phase.EDGES, keep_in_field, needs=Edges)
