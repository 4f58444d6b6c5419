"""Bodies that trail behind an entity on a grid, each part stepping into the cell of the one before."""

from typing import Annotated

import numpy as np

from tomlplay import Component, Flag, Group, Number, Position, PrefabName, Vector, World
from tomlplay.arrays import Floats, Indices, Ints, concat_ranges
from tomlplay.fields import HIDDEN, Between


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
    """Every part's id and that of its leader, sorted by leader and then from front to back.

    Parts that go, or come one at a time, are only noted, and the arrays take them all in at the next `settle`.
    """

    def __init__(self) -> None:
        self.parts: Ints = np.empty(0, np.int64)
        self.leaders: Ints = np.empty(0, np.int64)
        self._added: dict[int, list[int]] = {}  # by leader
        self._gone: set[int] = set()

    def settle(self) -> None:
        added, gone, self._added, self._gone = self._added, self._gone, {}, set()
        if added:
            self.append(*np.array([(leader, part) for leader in sorted(added) for part in added[leader]]).T)
        if gone:
            kept = ~np.isin(self.parts, list(gone))
            self.parts, self.leaders = self.parts[kept], self.leaders[kept]

    def behind(self, leader: int) -> list[int]:
        own = self.parts[self.leaders.searchsorted(leader) : self.leaders.searchsorted(leader, "right")].tolist()
        return [part for part in own + self._added.get(leader, []) if part not in self._gone]

    def add(self, leader: int, part: int) -> None:
        self._added.setdefault(leader, []).append(part)

    def span(self, leaders: Ints) -> tuple[Indices, Indices]:
        self.settle()
        return self.leaders.searchsorted(leaders), self.leaders.searchsorted(leaders, "right")

    def before(self, ends: Indices, counts: Indices) -> Ints:
        """The ids of so many parts before each of these places in the record."""
        return self.parts[concat_ranges(ends - counts, counts)]

    def append(self, leaders: Ints, parts: Ints) -> None:
        """Put each part last behind its leader. The leaders are in order of id."""
        at = self.span(leaders)[1]
        self.parts, self.leaders = np.insert(self.parts, at, parts), np.insert(self.leaders, at, leaders)

    def forget(self, entities: Ints | int) -> None:
        self._gone.update(entities.tolist() if isinstance(entities, np.ndarray) else [entities])
        if len(self._gone) > len(self.parts):
            self.settle()

    def rejoin(self, earlier: "TrailParts", revived: Ints) -> None:
        """Put parts that have come back behind their leaders again."""
        earlier.settle()
        back = np.isin(earlier.parts, revived)
        self.append(earlier.leaders[back], earlier.parts[back])


def lengths(world: World, leaders: Group) -> Indices:
    """How many parts follow each entity."""
    start, end = world.resource(TrailParts).span(leaders.ids)
    return end - start


def follow(world: World, leaders: Group, to_x: Floats, to_y: Floats) -> None:
    """Bring the parts along behind entities that are about to step to these places."""
    record = world.resource(TrailParts)
    start, end = record.span(leaders.ids)
    counts = end - start
    left_x, left_y = (axis.copy() for axis in leaders.view(Position).value)
    if counts.any():
        last = counts.cumsum()[counts > 0] - 1
        first = last + 1 - counts[counts > 0]
        position = world.find(record.before(end, counts))[0].view(Position)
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
    record = world.resource(TrailParts)
    start, end = record.span(leaders.ids)
    wanted = np.floor(leaders.view(Trail).length).clip(0)
    spare = (end - start - wanted).clip(0).astype(np.intp)
    if spare.any():
        world.destroy(record.before(end, spare))
        leaders[spare > 0].view(Trail).has_room = False
    growing = leaders[(end - start < wanted) & leaders.view(Trail).has_room].by_id()
    trail = growing.view(Trail)
    trail.has_room = False
    for prefab, rows in trail.prefab.distinct():
        ids, place = growing[rows].ids, tuple(growing[rows].view(Trail).vacated)
        record.append(ids, world.spawn(prefab, len(ids), position=place).ids)


def grow_one(world: World, leader: int, count: float) -> None:
    """Lengthen and `fit` it, in a time that does not depend on the other trails."""
    record, trail = world.resource(TrailParts), world.component(leader, Trail)
    trail.length = length = max(float(trail.length) + count, 0)
    parts, wanted = record.behind(leader), int(length)
    if len(parts) > wanted:
        trail.has_room = False
        world.destroy(np.array(parts[wanted:]))
    elif len(parts) < wanted and trail.has_room:
        trail.has_room = False
        record.add(leader, world.spawn(str(trail.prefab), position=trail.vacated).ids.item())


def grow_together(world: World, leaders: Group, counts: Floats) -> bool:
    """`grow_one` for each in turn, but at once. Gives False, and does nothing, where that might differ."""
    trail, present = leaders.view(Trail), lengths(world, leaders)
    longer = np.maximum(trail.length + counts, 0)
    growing = leaders[(present < np.floor(longer)) & trail.has_room]
    prefabs = [prefab for prefab, _ in growing.view(Trail).prefab.distinct()]
    if (present > longer).any() or len(prefabs) > 1 or len(np.unique(leaders.ids)) < len(leaders):
        return False
    if prefabs:
        parts = world.spawn_singly(prefabs[0], len(growing), position=tuple(growing.view(Trail).vacated))
        if not len(parts):
            return False
        order = growing.ids.argsort()
        world.resource(TrailParts).append(growing.ids[order], parts.ids[order])
        growing.view(Trail).has_room = False
    leaders.view(Trail).length = longer
    return True


def _tallies(world: World) -> tuple[Ints, list[tuple[Indices, Floats, Indices]]]:
    """The parts whose leaders are gone, and for each table its rows and its trails' wanted and present lengths."""
    record, tables = world.resource(TrailParts), world.tables(Trail)
    record.settle()
    orphans = record.parts[~world.find(record.leaders)[1]]
    return orphans, [(table.rows, table.view(Trail).length, lengths(world, table)) for table in tables]


def tend_trails(world: World) -> None:
    orphans, tables = world.cached(_tallies)
    if len(orphans):
        world.destroy(orphans)
    for rows in [rows[wanted != present] for rows, wanted, present in tables]:
        if len(rows):
            fit(world, Group(world, rows))
