"""Finds the pairs among sorted entries: each is compared with those that start before it ends."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tomlplay.base.arrays import Array, Indices, Mask, concat_ranges
from tomlplay.spatial.shapes import CandidateCounter, Pairs, Shapes, boxes_overlap, joined, kept
from tomlplay.spatial.strips import FIRST_GROUP, GHOST, SECOND_GROUP, Entries

_WINDOWS = (6, 10, 16, 32)  # how many entries ahead to look, from sparse scenes to dense ones; within the padding
_LONG_COST = 100  # an entry that reaches past the window costs about this many comparisons within it
_BATCH = 1 << 18  # comparisons made at a time: few enough to stay in the processor's cache


def sweep(entries: Entries, a: Shapes, b: Shapes | None, count_candidates: CandidateCounter) -> Pairs:
    """The rows of `a` and `b` whose boxes overlap. With no `b`, pairs of `a`, lower row first."""
    window, long = _cheapest_window(entries, b is None)
    end = entries.start + entries.length.view(np.int32)

    def overlapping(first: Indices, second: Indices) -> Pairs:
        first, second = entries.box.take(first), entries.box.take(second)
        i, j = np.minimum(first, second), np.maximum(first, second, out=second)
        if b is not None:
            j -= len(a.x)
        return kept(i, j, boxes_overlap(a, i, a if b is None else b, j))

    parts = []
    if len(long):
        parts += [overlapping(*pairs) for pairs in _past_window(entries, long, end[long], b is None, count_candidates)]
    for pairs in _in_window(entries, end, long, window):
        parts.append(overlapping(*pairs))
        count_candidates(len(parts[-1][0]))
    return joined(parts)


def _cheapest_window(entries: Entries, one_group: bool) -> tuple[int, Indices]:
    """How many entries to look ahead, and the entries for which that is too few."""
    count, start = entries.count, entries.start
    options: list[tuple[int, int, Mask]] = []
    for window in _WINDOWS:
        if options and min(options)[0] <= window * count:
            break
        long = (start[window + 1 : window + 1 + count] - start[:count]).view(np.uint32) <= entries.length[:count]
        options.append((window * count + _LONG_COST * int(np.count_nonzero(long)), window, long))
    _, window, long = min(options)
    if not one_group and len(options) > 1:
        long &= _reaches_other_group(entries)
    return window, long.nonzero()[0]


def _reaches_other_group(entries: Entries) -> Mask:
    """Spares the inside of a clump of one group. The padding, at the circle's last step, counts as the other."""
    count, group = entries.count, entries.marks[: entries.count] & FIRST_GROUP
    bounds = np.concatenate(([0], (group[1:] != group[:-1]).nonzero()[0] + 1, [count]))
    next_start = entries.start[bounds[1:]].repeat(bounds[1:] - bounds[:-1])
    return (next_start - entries.start[:count]).view(np.uint32) <= entries.length[:count]


def _in_window(entries: Entries, end: NDArray[np.int32], skipped: Indices, window: int) -> Iterator[Pairs]:
    """Compare every entry with its next few, through views that need no index arrays."""
    own_top = entries.top
    if len(skipped):
        own_top = own_top.copy()
        own_top[skipped] = np.nan
    count, batch = (entries.count + 3) & ~3, _BATCH // window & ~3  # in whole fours
    for first in range(0, count, batch):
        size = min(batch, count - first)
        rows, shape = slice(first, first + size), (window, size)
        near: Mask = _ahead(entries.start, first, shape) <= end[rows]
        near &= _ahead(entries.top, first, shape) <= entries.bottom[rows]
        near &= _ahead(entries.bottom, first, shape) >= own_top[rows]
        near &= (_ahead(entries.marks, first, shape) & entries.marks[rows]) == 0
        cells = _true_cells(near.ravel())
        skip = cells // size
        cells -= skip * size
        skip += cells
        yield cells + first if first else cells, skip + (first + 1)


def _true_cells(mask: Mask) -> Indices:
    """`nonzero` is slow when under a tenth of the cells are true, so find the words of four that hold any first."""
    words = mask.view(np.uint32)
    used = words.astype(bool).nonzero()[0]
    cells = words.take(used).view(np.bool_).nonzero()[0]
    found: Indices = (used.take(cells >> 2) << 2) + (cells & 3)
    return found


def _ahead(column: Array, first: int, shape: tuple[int, int]) -> Array:
    """A view whose row k is the column from `first + k + 1` on."""
    step = column.itemsize
    return np.ndarray(shape, column.dtype, column, (first + 1) * step, (step, step))


def _past_window(
    entries: Entries, long: Indices, end: NDArray[np.int32], one_group: bool, count_candidates: CandidateCounter
) -> Iterator[Pairs]:
    """All the candidates of entries that reach past the window, or past the circle's last step."""
    count, marks = entries.count, entries.marks
    start = entries.start[:count]
    stop = start.searchsorted(end, "right")
    stop[end < start[long]] += count
    lengths = stop - long - 1
    if (total := int(lengths.sum(dtype=np.int64))) <= count:
        count_candidates(total)
        first, second = long.repeat(lengths), concat_ranges(long + 1, lengths) % count
        yield _level(entries, *kept(first, second, marks[first] & marks[second] == 0))
        return

    # In a crowd, go to the entries of each mark directly, so that no work is spent on those that cannot pair.
    plans = []
    for group in (0,) if one_group else (FIRST_GROUP, SECOND_GROUP):
        for mark in group, group | GHOST:
            marked = marks[:count] == mark
            before = np.concatenate(([0], marked.cumsum()))
            chosen = (marks[long] & mark == 0).nonzero()[0]
            lowest = before[long[chosen] + 1]
            laps, last = np.divmod(stop[chosen], count)
            plans.append((long[chosen], marked.nonzero()[0], lowest, before[last] + laps * before[-1] - lowest))
    count_candidates(sum(int(lengths.sum(dtype=np.int64)) for *_, lengths in plans))
    for sources, targets, lowest, lengths in plans:
        cuts = (np.diff(lengths.cumsum() // _BATCH).nonzero()[0] + 1).tolist()
        for low, high in pairwise([0, *cuts, len(sources)]):
            second = targets.take(concat_ranges(lowest[low:high], lengths[low:high]), mode="wrap")
            yield _level(entries, sources[low:high].repeat(lengths[low:high]), second)


def _level(entries: Entries, first: Indices, second: Indices) -> Pairs:
    """The candidates that share some height."""
    top, bottom = entries.top, entries.bottom
    return kept(first, second, (top[second] <= bottom[first]) & (bottom[second] >= top[first]))
