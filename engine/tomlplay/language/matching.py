"""Turns a trigger's matches and a rule's `each` into frames."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import cast

import numpy as np

from tomlplay.base.arrays import Ints
from tomlplay.language.backends.array import fields, searching
from tomlplay.language.backends.array.candidates import PAIRS_AT_ONCE
from tomlplay.language.backends.array.frames import Frame
from tomlplay.language.backends.array.searching import Searcher
from tomlplay.language.backends.turns import Turn
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library.values import Value, item
from tomlplay.language.triggers import Matches

Joins = Callable[[int], Sequence[Searcher] | None]
"""Given how many combinations `each` has, a search for each of its bindings, or None if all are to be tried."""

_VALUES_AT_ONCE = 1 << 26  # lanes times the arrays that a rule may hold, of 8 bytes each


def triggered(inputs: ir.Inputs, matches: Matches) -> dict[ir.Variable, Value]:
    """What the trigger gives each of its matches."""
    # Matches that bind no entity are told apart by their number, so that they get different random numbers.
    values: dict[ir.Variable, Value] = {
        ir.MATCH_KEY: 0 if matches.entities or matches.count == 1 else np.arange(matches.count, dtype=np.uint64)
    }
    for binding, group in zip(inputs.entities, matches.entities, strict=False):
        values[binding.variable] = group.rows
    for name, variable in inputs.values.items():
        value = matches.values[name]
        values[variable] = (value[0], value[1]) if isinstance(value, tuple) else value
    return values


def is_exclusive(inputs: ir.Inputs, matches: Matches) -> bool:
    """Whether the matches are the entities of one prefab, each once."""
    return matches.count == 1 and inputs.only_each is not None


def total_of(turn: Turn, inputs: ir.Inputs, matches: Matches) -> int:
    """How many combinations `each` has."""
    return math.prod((turn.world.internal.storage.count(each.family) for each in inputs.each), start=matches.count)


def frames(
    turn: Turn, inputs: ir.Inputs, matches: Matches, *, width: int, in_order: bool, joins: Joins
) -> Iterator[Frame]:
    """Every rank of one frame comes before those of the next. `width` is how many arrays the rule may hold."""
    most = _VALUES_AT_ONCE // width
    for frame in _frames(turn, inputs, matches, in_order, joins):
        if frame.size <= most:
            yield frame
        else:
            order = cast(Ints, frame.ranks).argsort()
            yield from (frame.subset(order[start : start + most]) for start in range(0, len(order), most))


def _frames(turn: Turn, inputs: ir.Inputs, matches: Matches, in_order: bool, joins: Joins) -> Iterator[Frame]:
    values, storage = triggered(inputs, matches), turn.world.internal.storage
    if not inputs.each:
        yield Frame(turn, values, matches.count, np.arange(matches.count))
    elif is_exclusive(inputs, matches):  # ids serve as ranks, which saves sorting
        variable, family, _, _ = inputs.each[0]
        members = storage.members(family, by_id=in_order)
        if isinstance(span := storage.select(family), slice):
            turn.span = storage.members(family), span
        shared: dict[ir.Variable, Value] = {each: item(value, 0) for each, value in values.items()}
        frame = Frame(turn, shared | {variable: members}, len(members))
        frame.ranks = storage.ids[fields.selection(frame, members)].copy()
        yield frame
    else:
        outer = Frame(turn, values, matches.count)
        total = total_of(turn, inputs, matches)
        searchers = joins(total) if total >= searching.INDEXED_FROM else None
        yield from _joined(outer, inputs, searchers) if searchers else combinations(outer, inputs, PAIRS_AT_ONCE)


def _joined(outer: Frame, inputs: ir.Inputs, searchers: Sequence[Searcher]) -> Iterator[Frame]:
    """`combinations`, without most of those that the rule's conditions would turn away."""
    run, storage, ranked = outer.world.internal.run, outer.world.internal.storage, 0
    groups = [storage.members(binding.family, by_id=True) for binding in inputs.each]

    def extended(frame: Frame, level: int) -> Iterator[Frame]:
        binding, candidates = inputs.each[level], searchers[level].search(frame, groups[level]).candidates
        if level or frame.size > 1:  # the first group alone makes no combinations
            run.count_combinations(candidates.total)
        for lanes, owners, rows in candidates.batches():
            part = frame.subset(lanes.take(owners))
            part.values[binding.variable] = rows
            if (part := _different(part, inputs, [binding])).size:
                yield from extended(part, level + 1) if level + 1 < len(groups) else [part]

    for frame in extended(outer, 0):
        frame.ranks = np.arange(ranked, ranked := ranked + frame.size)
        yield frame


def _different(frame: Frame, inputs: ir.Inputs, bindings: Sequence[ir.Binding]) -> Frame:
    """The lanes in which each of these holds another entity than all the bindings before it."""
    different = np.ones(frame.size, bool)
    for binding in bindings:
        for other in inputs.entities[: inputs.entities.index(binding)]:
            different &= frame.rows(binding.variable) != frame.values[other.variable]
    return frame if different.all() else frame.subset(different.nonzero()[0])


def combinations(outer: Frame, inputs: ir.Inputs, most: int) -> Iterator[Frame]:
    """Each lane of a frame with every combination of different entities from `each`, at most so many at once."""
    groups = [outer.world.internal.storage.members(binding.family, by_id=True) for binding in inputs.each]
    total = math.prod(map(len, groups), start=outer.size)
    outer.world.internal.run.count_combinations(total)
    for start in range(0, total, most):
        ranks = np.arange(start, min(start + most, total))
        lanes, *picks = np.unravel_index(ranks, (outer.size, *map(len, groups)))
        frame = outer.subset(lanes)
        frame.ranks = ranks
        for binding, members, pick in zip(inputs.each, groups, picks, strict=True):
            frame.values[binding.variable] = members[pick]
        yield _different(frame, inputs, inputs.each)


def living(frame: Frame, inputs: ir.Inputs) -> Frame:
    """The lanes whose entities are all alive, as far as they must be."""
    guarded = [frame.rows(binding.variable) for binding in inputs.entities if binding.guarded]
    if not guarded or not frame.size:
        return frame
    alive = frame.world.internal.storage.alive
    mask = alive[guarded[0]]
    for rows in guarded[1:]:
        mask &= alive[rows]
    return frame if np.count_nonzero(mask) == len(mask) else frame.subset(mask.nonzero()[0])
