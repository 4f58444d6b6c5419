"""Bodies that trail behind an entity on a grid, each part stepping into the cell of the one before."""

from typing import Annotated, Any

import numpy as np

from tomlplay import HIDDEN, Between, Component, Flag, Group, Number, Position, PrefabName, Vector, World


class Trail(Component):
    """Parts that follow an entity with a `grid`, cell by cell. They are destroyed with it."""

    prefab: PrefabName
    """What each part is."""
    length: Annotated[Number, Between(0)] = 0
    """How many parts it should have. Missing ones appear at its end as it moves; spare ones vanish from there."""
    vacated: Annotated[Vector, HIDDEN] = (0, 0)
    """The cell that its end last left."""
    has_room: Annotated[Flag, HIDDEN] = False
    """Whether a new part can go there."""


class TrailParts:
    """Every part's id and that of its leader, sorted by leader and then from front to back."""

    def __init__(self) -> None:
        self.parts: Any = np.empty(0, np.int64)
        self.leaders: Any = np.empty(0, np.int64)

    def span(self, leaders: Any) -> tuple[Any, Any]:
        return self.leaders.searchsorted(leaders), self.leaders.searchsorted(leaders, "right")

    def keep(self, kept: Any) -> None:
        self.parts, self.leaders = self.parts[kept], self.leaders[kept]


def _living(world: World) -> tuple[TrailParts, Group]:
    """The record of parts, with those that rules have destroyed struck out, and the parts themselves."""
    record = world.resource(TrailParts)
    parts, alive = world.find(record.parts)
    if len(parts) < len(alive):
        record.keep(alive)
    return record, parts


def lengths(world: World, leaders: Group) -> Any:
    """How many parts follow each entity."""
    start, end = _living(world)[0].span(leaders.ids)
    return end - start


def follow(world: World, leaders: Group, to_x: Any, to_y: Any) -> None:
    """Bring the parts along behind entities that are about to step to these places."""
    record, parts = _living(world)
    start, end = record.span(leaders.ids)
    counts = end - start
    left_x, left_y = leaders.view(Position).value
    if total := int(counts.sum()):
        last = counts.cumsum()[counts > 0] - 1
        first = last + 1 - counts[counts > 0]
        position = parts[np.repeat(end - counts.cumsum(), counts) + np.arange(total)].view(Position)
        shifted = []
        for along, left in ((position.x, left_x), (position.y, left_y)):
            ahead = np.concatenate((along[:1], along[:-1]))
            ahead[first] = left[counts > 0]
            left[counts > 0] = along[last]
            shifted.append(ahead)
        position.value = tuple(shifted)
    trail = leaders.view(Trail)
    trail.vacated = left_x, left_y
    trail.has_room = (left_x != to_x) | (left_y != to_y)


def fit(world: World, leaders: Group) -> None:
    """Drop spare parts, and add one where a trail is too short and has room."""
    record, parts = _living(world)
    start, end = record.span(leaders.ids)
    wanted = np.floor(leaders.view(Trail).length).clip(0)
    if (end - start == wanted).all():
        return
    spare = (end - start - wanted).clip(0).astype(np.intp)
    if spare.any():
        world.destroy(parts[np.repeat(end - spare.cumsum(), spare) + np.arange(spare.sum())])
        leaders[spare > 0].view(Trail).has_room = False
    growing = leaders[(end - start < wanted) & leaders.view(Trail).has_room].by_id()
    trail = growing.view(Trail)
    trail.has_room = False
    for prefab, rows in trail.prefab.distinct():
        ids, place = growing[rows].ids, tuple(growing[rows].view(Trail).vacated)
        at = record.span(ids)[1]
        record.parts = np.insert(record.parts, at, world.spawn(prefab, len(ids), position=place).ids)
        record.leaders = np.insert(record.leaders, at, ids)


def tend_trails(world: World) -> None:
    record = world.resource(TrailParts)
    for leaders in world.tables(Trail):
        fit(world, leaders[np.arange(len(leaders))])
    led = world.find(record.leaders)[1]
    if not led.all():
        world.destroy(record.parts[~led])
        record.keep(led)
