"""Follows who joins and leaves a group during one turn of a rule, without listing the group again."""

from bisect import bisect_left, insort
from collections.abc import Hashable
from functools import partial
from typing import Any, Protocol

import numpy as np

from tomlplay.ecs.world import World
from tomlplay.language.library.intrinsics import Intrinsic
from tomlplay.schema.types import Family

_FEW = 16


class _Turn(Protocol):
    world: World
    memo: dict[Hashable, Any]


class Turnover:
    def __init__(self, world: World, family: Family) -> None:
        self._storage, self._run, self._codes = world.internal.storage, world.internal.run, family.codes
        self._next_id, self._losses = self._run.next_id, len(self._storage.dying)

    def take(self) -> list[int]:
        """The rows of the members that have been destroyed since the last call, and then of the new ones."""
        storage = self._storage
        if self._next_id == self._run.next_id and self._losses == len(storage.dying):
            return []
        rows = [row for batch in storage.dying[self._losses :] for row in batch.tolist()]
        rows += map(storage.find_one, range(self._next_id, self._run.next_id))
        self._next_id, self._losses = self._run.next_id, len(storage.dying)
        return [row for row in rows if row >= 0 and storage.prefabs.item(row) in self._codes]


class _Roster:
    """Where each member stood in its group, oldest first, at the last `update`."""

    def __init__(self, world: World, family: Family) -> None:
        self._storage, self._turnover = world.internal.storage, Turnover(world, family)
        self._ids: list[int] = self._storage.ids.take(self._storage.members(family, by_id=True)).tolist()
        self._lost: list[int] = []

    def update(self) -> None:
        for row in self._turnover.take():
            entity = self._storage.ids.item(row)
            if self._storage.alive.item(row):
                self._ids.append(entity)
            elif self._ids and entity <= self._ids[-1]:
                insort(self._lost, entity)

    def place(self, row: int) -> int:
        entity = self._storage.ids.item(row)
        return bisect_left(self._ids, entity) - bisect_left(self._lost, entity)


def numbering(family: Family) -> tuple[Intrinsic, Intrinsic]:
    """For a loop that skips members: what begins it, and what gives a member the number that its turn would have."""

    def begin(turn: _Turn) -> int:
        if begin not in turn.memo:
            turn.memo[begin] = _Roster(turn.world, family)
        turn.memo[begin].update()
        return 0

    return (
        Intrinsic("begin_numbering", begin, "turn"),
        Intrinsic("place", lambda turn, row: turn.memo[begin].place(row), "turn", whole=True),
    )


def with_newborns(family: Family, *, ranked: bool) -> Intrinsic:
    """Takes a shortlist, and the first id that it cannot know. It gives the list up if that is quicker."""
    return Intrinsic("with_newborns", partial(_with_newborns, family, 0 if ranked else _FEW), "world")


def _with_newborns(family: Family, most: int, world: World, listed: list[int], first: float) -> list[int]:
    storage, next_id = world.internal.storage, world.internal.run.next_id
    if first == next_id:
        return listed
    if next_id - first > most:
        return [-1]
    rows = storage.find(np.arange(int(first), next_id))
    return listed + [row for row in rows.tolist() if row >= 0 and storage.prefabs.item(row) in family.codes]
