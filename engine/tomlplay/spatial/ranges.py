"""The points that lie in each of many ranges, and by way of that, the nearest that passes some test."""

from collections.abc import Callable, Sequence

import numpy as np

from tomlplay.base.arrays import Floats, Indices, Mask
from tomlplay.spatial.broad_phase import overlapping_boxes
from tomlplay.spatial.shapes import Pairs, Shapes, kept

Accepts = Callable[[Indices, Indices], Mask]

_MARGIN = 1e-12  # relative: more than the rounding of a box's centre
_TINY = 1e-300
_SAMPLES = 6  # queries that are measured against every point, to find a first reach
_GROWTH = 2.5
_FEW_PAIRS = 1 << 15
_PAIRS_FOR_EACH = 64  # query and point; past this, growing reaches cost more than they save


class _TooMany(Exception):
    pass


def points_in_ranges(axes: Sequence[Floats], ranges: Sequence[tuple[Floats, Floats]], most: int) -> Pairs | None:
    """Each range with each point that lies in it, ends included, and a few that nearly do. None if more than `most`.

    There are one or two axes. Each has the points' coordinates, and the low and high ends of the ranges.
    """
    seen = 0

    def count_candidates(more: int) -> None:
        nonlocal seen
        if (seen := seen + more) > most:
            raise _TooMany

    filled = np.logical_and.reduce([low <= high for low, high in ranges]).nonzero()[0]
    ends = [(low.take(filled), high.take(filled)) for low, high in ranges]
    centres = [low / 2 + high / 2 for low, high in ends]
    sizes = [high - low + ((abs(low) + abs(high)) * _MARGIN + _TINY) for low, high in ends]
    if len(axes) == 1:
        axes, centres, sizes = [*axes, np.zeros(len(axes[0]))], [*centres, np.zeros(len(filled))], [*sizes, 1.0]
    try:
        i, j = overlapping_boxes(Shapes(*centres[:2], *sizes[:2]), Shapes(axes[0], axes[1], 0.0, 0.0), count_candidates)
    except _TooMany:
        return None
    return filled.take(i), j


def nearest_close_by(
    points: tuple[Floats, Floats], queries: tuple[Floats, Floats], accepts: Accepts, *, ties: bool = True
) -> Indices:
    """For each query, the row of the nearest point that it accepts, the lowest among equals.

    `accepts` takes rows of queries and of points, and gives a mask. The search widens for as long as that is quick, and
    gives -1 where it has found none by then. Without `ties`, it also does so where another is as near, or nearly.
    """
    count, size = len(queries[0]), len(points[0])
    found, waiting = np.full(count, -1), np.arange(count)
    sample = waiting[:: count // _SAMPLES + 1]
    with np.errstate(all="ignore"):
        every_pair = sample.repeat(size), np.tile(np.arange(size), len(sample))
        squares = _best(points, queries, every_pair, accepts, ties)[0][sample]
        reach = 1.5 * float(np.sqrt(np.median(squares)))
        extent = max(np.ptp(np.concatenate(both)) for both in zip(points, queries, strict=True))
        while 0 < reach < extent and len(waiting) * size > _FEW_PAIRS:
            ranges = [(centres - reach, centres + reach) for centres in (axis.take(waiting) for axis in queries)]
            if (pairs := points_in_ranges(points, ranges, _PAIRS_FOR_EACH * (count + size))) is None:
                break
            squares, rows = _best(points, queries, (waiting.take(pairs[0]), pairs[1]), accepts, ties)
            is_sure = squares * (1 + _MARGIN) < reach * reach  # any point outside the box is further
            np.putmask(found, is_sure, rows)
            waiting, reach = waiting[~is_sure.take(waiting)], reach * _GROWTH
    return found


def _best(
    points: tuple[Floats, Floats], queries: tuple[Floats, Floats], pairs: Pairs, accepts: Accepts, ties: bool
) -> tuple[Floats, Indices]:
    """For each query, the least squared distance among some pairs, and the lowest row that has it."""
    i, j = kept(*pairs, accepts(*pairs)) if len(pairs[0]) else pairs
    across, down = (own.take(j) - sought.take(i) for own, sought in zip(points, queries, strict=True))
    squares, count = across * across + down * down, len(queries[0])
    least, rows = np.full(count, np.inf), np.full(count, len(points[0]))
    np.minimum.at(least, i, squares)
    np.minimum.at(rows, *kept(i, j, squares == least.take(i)))
    if not ties:
        rows[np.bincount(i[squares <= least.take(i) * (1 + _MARGIN)], minlength=count) > 1] = -1
    return least, rows
