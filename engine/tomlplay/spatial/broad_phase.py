"""Overlapping bounding boxes: a table of every pair when that is small, strips otherwise."""

import numpy as np

from tomlplay.base.arrays import Indices, Mask
from tomlplay.spatial.shapes import CandidateCounter, Pairs, Shapes, boxes_overlap, joined, kept
from tomlplay.spatial.strips import Strips
from tomlplay.spatial.sweep import sweep

_TABLE_CELLS = 1 << 15  # a table this small costs less than setting up strips
_TABLE_SIDE = 12  # so does a table with this few rows, however long they are
_LOPSIDED = 16  # a group that is this many times the smaller may well cover less ground
_EVERY = slice(None)


def overlapping_boxes(a: Shapes, b: Shapes | None, count_candidates: CandidateCounter) -> Pairs:
    """The rows of `a` and `b` whose boxes overlap. With no `b`, pairs of `a`, lower row first."""
    count_a = len(a.x)
    count_b = count_a if b is None else len(b.x)
    if count_a * count_b <= _TABLE_CELLS or min(count_a, count_b) <= _TABLE_SIDE:
        return _by_table(a, b, count_candidates)
    with np.errstate(all="ignore"):
        if b is not None and count_a > _LOPSIDED * count_b and (rows := _around(b, a)) is not None:
            i, j = overlapping_boxes(a.boxes(rows), b, count_candidates)
            return rows.take(i), j
        if b is not None and count_b > _LOPSIDED * count_a and (rows := _around(a, b)) is not None:
            i, j = overlapping_boxes(a, b.boxes(rows), count_candidates)
            return i, rows.take(j)
        strips = Strips(a, b)
        outsized = strips.outsized()
        if outsized is None:
            entries = strips.entries()
            del strips
            return sweep(entries, a, b, count_candidates)
        del strips
        if outsized.all():  # only sizes that overflow leave nothing ordinary
            count_candidates(count_a * count_b)
            return _by_table(a, b, count_candidates)
        return _by_size(a, b, outsized, count_candidates)


def _around(few: Shapes, many: Shapes) -> Indices | None:
    """The rows of `many` that reach the box around all of `few`, or None if that would not leave out enough."""
    near = np.ones(len(many.x), bool)
    for centres, sizes, others, other_sizes in (
        (few.x, few.width, many.x, many.width),
        (few.y, few.height, many.y, many.height),
    ):
        reach = abs(np.asarray(sizes)).max() + abs(np.asarray(other_sizes)).max()  # twice enough, whatever the rounding
        near &= (others >= centres.min() - reach) & (others <= centres.max() + reach)
    return near.nonzero()[0] if np.count_nonzero(near) < 0.75 * len(near) else None


def _by_table(a: Shapes, b: Shapes | None, count_candidates: CandidateCounter) -> Pairs:
    other = a if b is None else b
    count_a, count_b = len(a.x), len(other.x)
    if count_a > count_b:  # numpy is quickest along long rows
        return _by_table(other, a, count_candidates)[::-1]
    if count_a * count_b <= _TABLE_CELLS and count_a != 1:
        cells = boxes_overlap(a, (_EVERY, None), other, _EVERY).ravel().nonzero()[0]
        i, j = np.divmod(cells, count_b) if len(cells) else (cells, cells)
        if b is None:
            i, j = kept(i, j, i < j)
        count_candidates(len(i))
        return i, j
    parts = []
    for row in range(count_a):
        j = boxes_overlap(a, row, other, _EVERY).nonzero()[0]
        if b is None:
            j = j[j > row]
        if len(j):
            count_candidates(len(j))
            parts.append((np.full(len(j), row), j))
    return joined(parts)


def _by_size(a: Shapes, b: Shapes | None, outsized: Mask, count_candidates: CandidateCounter) -> Pairs:
    """Search the ordinary and the outsized boxes apart, so that each search has strips of a height that suits it."""
    sides = [(a, outsized)] if b is None else [(a, outsized[: len(a.x)]), (b, outsized[len(a.x) :])]
    classes = [
        [(rows, side.boxes(rows)) for rows in ((~large).nonzero()[0], large.nonzero()[0])] for side, large in sides
    ]
    parts = []
    for class_a, (rows_a, boxes_a) in enumerate(classes[0]):
        for rows_b, boxes_b in classes[-1][class_a if b is None else 0 :]:
            i, j = overlapping_boxes(boxes_a, None if boxes_b is boxes_a else boxes_b, count_candidates)
            i, j = rows_a[i], rows_b[j]
            parts.append((np.minimum(i, j), np.maximum(i, j)) if b is None else (i, j))
    return joined(parts)
