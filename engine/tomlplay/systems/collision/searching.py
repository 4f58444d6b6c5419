"""Searches for the overlapping pairs of two prefabs."""

from dataclasses import fields, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tomlplay import Group, TriggerCall, Velocity, World, spatial
from tomlplay.arrays import Floats, Ints, Mask
from tomlplay.checks import Family
from tomlplay.systems.collider import Collider, shapes_of
from tomlplay.systems.edges import has_mode, with_mode

LAST_ID = (1 << 31) - 1
NO_PAIRS = np.empty(0, np.int64)
_POOL_FROM = 200  # entities; fewer cost next to nothing to search again

Found = tuple[Ints, Floats | None]
"""Sorted pairs, and their times of contact or None."""


def _packed(first: Ints, second: Ints) -> Ints:
    """A pair is one number: the first id, then the second, then a spare bit."""
    return first << 32 | second << 1


def unpacked(pairs: Ints) -> tuple[Ints, Ints]:
    return pairs >> 32, pairs >> 1 & LAST_ID


class Hits(NamedTuple):
    left: Ints
    right: Ints
    """Ids."""
    times: Floats | None
    repeats: bool
    """Whether a pair may be here more than once, as through mirror images."""


class _Members(NamedTuple):
    """The entities of one prefab that have colliders."""

    ids: Ints
    columns: spatial.Shapes | None
    """Their shapes, where those are the columns themselves, and so stay up to date."""
    seamless: Mask | None
    """None if none has such edges."""


class Side:
    """One prefab of a search."""

    def __init__(self, family: Family) -> None:
        self.family = family

    def members(self, world: World) -> _Members:
        return world.cached(self._members, self.family)

    def _members(self, world: World) -> _Members:
        group = world.group(self.family, Collider)
        seamless = _seamless(world, group)
        return _Members(group.ids, shapes_of(group) if group.is_table and seamless is None else None, seamless)

    def shapes(self, world: World, members: _Members) -> tuple[spatial.Shapes, Ints]:
        """With their ids. Mirror images come after the members."""
        if members.columns is not None:
            return members.columns, members.ids
        group = world.group(self.family, Collider)
        if members.seamless is None:
            return shapes_of(group), members.ids
        return _with_mirrors(world, group, members.seamless)


class PairQuery:
    """Two prefabs that rules ask about."""

    def __init__(self, first: Family, second: Family, call: TriggerCall) -> None:
        self.first, self.second, self.call = Side(first), Side(second), call
        self.pools: list[Pool] = []


class Pool:
    """The queries that have one prefab in common. Searching it once, against all their others, serves them all."""

    def __init__(self, shared: Family) -> None:
        self.shared = Side(shared)
        self.queries: dict[PairQuery, Family] = {}
        """With the other prefab of each."""

    def add(self, query: PairQuery, other: Family) -> None:
        self.queries[query] = other
        query.pools.append(self)

    @cached_property
    def others(self) -> Side:
        return Side(Family("", frozenset().union(*(other.names for other in self.queries.values()))))

    def pays(self, world: World) -> bool:
        """Whether the searches of the shared prefab that it saves outweigh gathering the others."""
        repeats = len(self.queries) - 1
        if not repeats or (shared := world.count(self.shared.family)) < _POOL_FROM:
            return False
        return repeats * shared >= world.count(self.others.family)

    def search(self, world: World) -> dict[PairQuery, Found]:
        if (hits := _hits(world, self.shared, self.others)) is None:
            return dict.fromkeys(self.queries, (NO_PAIRS, None))
        found, met = {}, world.find(hits.right)[0].prefabs.codes.astype(np.intp)
        for query, other in self.queries.items():
            rows = other.mask.take(met).nonzero()[0]
            left, right = (hits.left[rows], hits.right[rows])[:: 1 if query.second.family is other else -1]
            times = None if hits.times is None else hits.times[rows]
            found[query] = pairs_among(world, query, Hits(left, right, times, hits.repeats))
        return found


def search(world: World, query: PairQuery) -> dict[PairQuery, Found]:
    """What a query finds, and what any others do that the same search serves."""
    for pool in query.pools:
        if pool.pays(world):
            return pool.search(world)
    alone = query.first.family is query.second.family
    return {query: pairs_among(world, query, _hits(world, query.first, None if alone else query.second))}


def _seamless(world: World, group: Group) -> Mask | None:
    """A mask of those whose edges are seamless, or None if there are none."""
    if not has_mode(world, "seamless"):
        return None
    seamless = with_mode(group, "seamless")
    return seamless if np.count_nonzero(seamless) else None


def _with_unbroken_paths(world: World, group: Group, seamless: Mask) -> spatial.Shapes:
    """The group's shapes. Wrapping round clears a path, so one that has just crossed gets it from its velocity."""
    found = shapes_of(group)
    moved = np.array((found.moved_x, found.moved_y))
    still = seamless & ~np.logical_or(moved[0], moved[1])
    if not np.count_nonzero(still) or world.ticks == 1:  # nothing has moved before the first tick
        return found
    rows = (still & group.has(Velocity)).nonzero()[0]
    step = np.array(tuple(group[rows].view(Velocity).value)) / world.game.tick_rate
    start = np.array((found.x[rows], found.y[rows])) - step
    moved[:, rows] = step * ((start < 0) | (start >= [[world.width], [world.height]])).any(axis=0)
    return replace(found, moved_x=moved[0], moved_y=moved[1])


def _with_mirrors(world: World, group: Group, seamless: Mask) -> tuple[spatial.Shapes, Ints]:
    """The group's shapes and ids, with a copy on the far side of each whose last move straddled a seamless edge."""
    found, ids = _with_unbroken_paths(world, group, seamless), group.ids
    for axis, extent, length in (("x", "width", world.width), ("y", "height", world.height)):
        end, half = getattr(found, axis), getattr(found, extent) / 2
        start = end - getattr(found, f"moved_{axis}")
        low = (seamless & (np.minimum(start, end) < half)).nonzero()[0]
        high = (seamless & (np.maximum(start, end) > length - half)).nonzero()[0]
        if len(low) or len(high):
            every = np.concatenate((np.arange(len(ids)), low, high))
            parts = {field.name: getattr(found, field.name) for field in fields(found) if field.init}
            parts = {name: part[every] for name, part in parts.items() if isinstance(part, np.ndarray)}
            parts[axis][len(ids) :] += np.repeat((length, -length), (len(low), len(high)))
            found, ids, seamless = replace(found, **parts), ids[every], seamless[every]
    return found, ids


def _hits(world: World, first: Side, second: Side | None) -> Hits | None:
    if not len((ones := first.members(world)).ids):
        return None
    if not len((others := second.members(world) if second else ones).ids):
        return None
    a, a_ids = first.shapes(world, ones)
    b, b_ids = second.shapes(world, others) if second else (None, a_ids)
    i, j, times = spatial.contacts(a, b, world.count_pairs)
    repeats = len(a_ids) > len(ones.ids) or len(b_ids) > len(others.ids)
    return Hits(a_ids.take(i), b_ids.take(j), times, repeats) if len(i) else None


def pairs_among(world: World, query: PairQuery, hits: Hits | None) -> Found:
    if hits is None or not len(hits.left):
        return NO_PAIRS, None
    first, second, (left, right, times, repeats) = query.first.family, query.second.family, hits
    if first is second:
        left, right = np.minimum(left, right), np.maximum(left, right)
    if repeats or (first is not second and not first.codes.isdisjoint(second.codes)):
        # Where each could be on either side, the pair is found twice, and counts with the older first.
        either = world.find(left)[0].is_a(second) & world.find(right)[0].is_a(first)
        kept = (left < right) | ~either
        left, right, times = left[kept], right[kept], None if times is None else times[kept]
    pairs = _packed(left, right)
    if times is None:
        return np.unique(pairs) if repeats else np.sort(pairs), None
    order = np.lexsort((times, pairs)) if repeats else pairs.argsort()
    pairs, times = pairs[order], times[order]
    distinct = np.concatenate(([True], pairs[1:] != pairs[:-1]))[: len(pairs)]
    return pairs[distinct], times[distinct]
