"""What happens at the edges of the field."""

from typing import Any, Literal

import numpy as np

from tomlplay import App, Component, Group, Phase, Position, Velocity, World
from tomlplay.systems.collider import extents


class Edges(Component):
    """What an entity does at the edges of the field."""

    value: Literal["wrap", "seamless", "bounce", "clamp", "destroy"]
    """`wrap`: its centre comes back in at the opposite edge. `seamless`: the same, and while it straddles an edge it
    is drawn, and collides, on both sides. `clamp`: its collider is put back inside. `bounce`: the same, and its
    velocity turns inward. `destroy`: it is gone once wholly beyond an edge and not heading in."""


def _wrapped(place: Any, length: float) -> Any:
    place = place - np.floor(place / length) * length
    return np.where((place >= 0) & (place < length), place, 0.0)  # rounding can land on the far edge, or just outside


def _wrap(world: World, table: Group, chosen: Any) -> None:
    position = table.view(Position)
    x, y = position.x, position.y
    outside = (x < 0) | (x >= world.width) | (y < 0) | (y >= world.height)
    rows = (outside if type(chosen) is slice else outside & chosen).nonzero()[0]
    if len(rows):
        table[rows].view(Position).value = _wrapped(x[rows], world.width), _wrapped(y[rows], world.height)


def _keep_inside(world: World, table: Group, chosen: Any, *, bounce: bool) -> None:
    position, sizes = table.view(Position), extents(table)
    speeds = tuple(table.view(Velocity).value) if bounce and table[:1].has(Velocity).all() else (None, None)
    for place, moved, speed, size, length in zip(
        position.value, position.moved, speeds, sizes, (world.width, world.height), strict=True
    ):
        low = np.minimum(size, length) / 2
        inside = np.minimum(np.maximum(place, low), length - low)
        rows = (place != inside if type(chosen) is slice else (place != inside) & chosen).nonzero()[0]
        if len(rows):
            push = inside[rows] - place[rows]
            if speed is not None:
                speed[rows] = np.copysign(speed[rows], push)
            # The path now ends where the entity was put, unless it jumped here.
            moved[rows] = np.where(np.abs(push) <= np.abs(moved[rows]), moved[rows] + push, 0.0)
            place[rows] = inside[rows]


def keep_in_field(world: World) -> None:
    for table in world.tables(Edges):
        for mode, chosen in table.view(Edges).value.distinct():  # type: ignore[attr-defined]
            if mode in ("wrap", "seamless"):
                _wrap(world, table, chosen)
            elif mode != "destroy":
                _keep_inside(world, table, chosen, bounce=mode == "bounce")


def destroy_beyond_edges(world: World) -> None:
    for table in world.tables(Edges):
        doomed: Any = table.view(Edges).value == "destroy"
        if not np.count_nonzero(doomed):
            continue
        speeds = table.view(Velocity).value if table[:1].has(Velocity).all() else (0.0, 0.0)
        leaving: Any = False
        for place, speed, size, length in zip(
            table.view(Position).value, speeds, extents(table), (world.width, world.height), strict=True
        ):
            half = size / 2
            leaving |= ((place < -half) & (speed <= 0)) | ((place > length + half) & (speed >= 0))
        if np.count_nonzero(doomed := doomed & leaving):
            world.destroy(table[doomed])


def plugin(app: App) -> None:
    app.add_component("edges", Edges)
    app.add_system(Phase.MOVEMENT, destroy_beyond_edges, before=["move"], needs=Edges)
    app.add_system(Phase.EDGES, keep_in_field, needs=Edges)
