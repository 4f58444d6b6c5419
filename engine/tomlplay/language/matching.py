"""Turns a trigger's matches and a rule's `each` into frames."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from tomlplay.ecs.world import World
from tomlplay.language.frames import Frame, Turn, take
from tomlplay.language.scope import KEY_SLOT
from tomlplay.language.triggers import Bindings, Matches

_LANES_AT_ONCE = 1 << 17  # bounds the memory of an `each` with many combinations
_VALUES_AT_ONCE = 1 << 26  # lanes times the arrays that a rule may hold, of 8 bytes each


def frames(world: World, turn: Turn, bindings: Bindings, matches: Matches, size: int) -> Iterator[Frame]:
    """Array frames that hold all the matches. Every rank of one frame comes before those of the next."""
    unit = bindings.scope.unit
    most = _VALUES_AT_ONCE // (
        size + len(unit.accesses)
    )  # a local, and each value that is read or put off, is an array
    for frame in _frames(world, turn, bindings, matches, size):
        if (frame.size or 0) <= most:
            yield frame
        else:
            order = frame.rank.argsort()
            yield from (frame.subset(order[start : start + most]) for start in range(0, len(order), most))


def _frames(world: World, turn: Turn, bindings: Bindings, matches: Matches, size: int) -> Iterator[Frame]:
    values: list[Any] = [None] * size
    # Matches that bind no entity are told apart by their number, so that they draw different chance.
    values[KEY_SLOT] = 0 if matches.entities or matches.count == 1 else np.arange(matches.count, dtype=np.uint64)
    for slot, group in zip(bindings.entities, matches.entities, strict=False):
        values[slot] = group.rows
    for name, slot in bindings.values.items():
        value = matches.values[name]
        values[slot] = tuple(value) if isinstance(value, tuple) else value
    if not bindings.each:
        yield Frame(world, turn, values, matches.count, np.arange(matches.count))
        return
    each_slots = bindings.entities[-len(bindings.each) :]
    if matches.count == 1 and len(bindings.entities) == 1:  # ids serve as ranks, which saves sorting
        members = values[each_slots[0]] = world.storage.members(bindings.each[0])
        if type(span := world.storage.select(bindings.each[0])) is slice:
            turn.span = members, span
        for slot in bindings.values.values():
            values[slot] = take(values[slot], np.zeros(len(members), np.intp))
        yield Frame(world, turn, values, len(members), world.storage.ids[turn.where(members)])
        return
    groups = [world.storage.members(family, by_id=True) for family in bindings.each]
    total = math.prod(map(len, groups), start=matches.count)
    world.run.count_combinations(total)
    triggered = Frame(world, turn, values, matches.count)
    for start in range(0, total, _LANES_AT_ONCE):
        rank = np.arange(start, min(start + _LANES_AT_ONCE, total))
        outer, *picks = np.unravel_index(rank, (matches.count, *map(len, groups)))
        frame = triggered.subset(outer)
        frame.rank, different = rank, np.ones(len(rank), bool)
        for slot, members, pick in zip(each_slots, groups, picks, strict=True):
            frame.values[slot] = members[pick]
            for other in bindings.entities[: bindings.entities.index(slot)]:
                different &= frame.values[slot] != frame.values[other]
        yield frame if different.all() else frame.subset(different.nonzero()[0])


def living(frame: Frame, slots: list[int]) -> Frame:
    """The lanes whose entities in these slots are all alive."""
    if not slots or not frame.size:
        return frame
    alive = frame.world.storage.alive
    mask = alive[frame.values[slots[0]]]
    for slot in slots[1:]:
        mask &= alive[frame.values[slot]]
    return frame if np.count_nonzero(mask) == len(mask) else frame.subset(mask.nonzero()[0])
