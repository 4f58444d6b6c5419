"""Exact contacts: bounding boxes first, then circles and paths."""

import numpy as np
from numpy import ndarray

from tomlplay.base.arrays import Floats, Indices, Mask
from tomlplay.spatial.broad_phase import overlapping_boxes
from tomlplay.spatial.shapes import CandidateCounter, Pairs, Shapes, kept, pick

_ROUNDING = 2.0**-50  # a few times the relative error of one operation


def contacts(a: Shapes, b: Shapes | None, count_candidates: CandidateCounter) -> tuple[Indices, Indices, Floats | None]:
    """The rows of `a` and of `b` that overlap, and their times of contact. With no `b`, pairs of `a`, lower row first.

    If either of a pair moved at least its extent on an axis, their bounding boxes are tested along the path, and the
    time runs from 0 at its start to 1 at its end. Other pairs have time 0. With no such fast shape, the times are None.
    """
    a, b = _simplified(a), None if b is None else _simplified(b)
    other = a if b is None else b
    fast_a = _fast(a)
    fast_b = fast_a if b is None else _fast(b)
    if fast_a is None and fast_b is None:
        i, j = overlapping_boxes(a, b, count_candidates)
        if len(i) and (a.circle is not False or other.circle is not False):
            i, j = kept(i, j, _corners_overlap(a, i, other, j))
        return i, j, None

    with np.errstate(all="ignore"):
        i, j = overlapping_boxes(_around_path(a), None if b is None else _around_path(b), count_candidates)
        swept = (False if fast_a is None else fast_a[i]) | (False if fast_b is None else fast_b[j])
        return _along_paths(a, i, other, j, np.asarray(swept))


def within(
    x: Floats,
    y: Floats,
    query_x: Floats | None,
    query_y: Floats | None,
    radius: Floats | float,
    count_candidates: CandidateCounter,
) -> Pairs:
    """Each query and point less than `radius` apart, which may differ by query.

    With no queries, each pair of points that are so near, once, lower row first.
    """
    if query_x is None or query_y is None:
        return contacts(Shapes(x, y, radius, radius, True), None, count_candidates)[:2]
    queries = Shapes(query_x, query_y, 2 * radius, 2 * radius, True)
    return contacts(queries, Shapes(x, y, 0.0, 0.0, True), count_candidates)[:2]


def _simplified(shapes: Shapes) -> Shapes:
    """The same shapes with each circle as tall as it is wide, and one value for a column in which all are alike."""
    width, circle = _one_if_alike(shapes.width), shapes.circle
    if isinstance(circle, ndarray) and (circles := np.count_nonzero(circle)) in (0, len(circle)):
        circle = bool(circles)
    if isinstance(circle, ndarray):
        height = _one_if_alike(np.where(circle, width, shapes.height))
    else:
        circle = bool(circle)
        height = width if circle else _one_if_alike(shapes.height)
    return Shapes(shapes.x, shapes.y, width, height, circle, shapes.moved_x, shapes.moved_y)


def _one_if_alike(sizes: Floats | float) -> Floats | float:
    if not isinstance(sizes, ndarray) or not len(sizes):
        return sizes
    first = sizes.item(0)
    alike = len(sizes) == 1 or (first == sizes.item(-1) and not np.count_nonzero(sizes != sizes[0]))
    return first if alike else sizes


def _corners_overlap(a: Shapes, i: Indices, b: Shapes, j: Indices) -> Mask:
    """Which pairs overlap, given that their bounding boxes do. Each shape is a box grown by a radius."""
    round_a, round_b = pick(a.circle, i), pick(b.circle, j)
    width_a, width_b = pick(a.width, i), pick(b.width, j)
    across, down = a.x[i] - b.x[j], a.y[i] - b.y[j]
    if round_a is True and round_b is True:
        within_reach: Mask = _length(across, down) < (width_a + width_b) * 0.5
        return within_reach
    box_a, box_b = 0.5 - 0.5 * round_a, 0.5 - 0.5 * round_b
    across = np.maximum(abs(across) - (width_a * box_a + width_b * box_b), 0.0)
    down = np.maximum(abs(down) - (pick(a.height, i) * box_a + pick(b.height, j) * box_b), 0.0)
    gap = _length(across, down)
    overlap: Mask = (gap < (width_a * round_a + width_b * round_b) * 0.5) | (gap == 0.0)
    return overlap


def _length(across: Floats, down: Floats) -> Floats:
    return np.sqrt(across * across + down * down)


def _fast(shapes: Shapes) -> Mask | None:
    """Which shapes moved at least their extent on an axis, or None if none did."""
    fast = None
    for moved, extent in (shapes.moved_x, shapes.width), (shapes.moved_y, shapes.height):
        if moved is None or not len(moved):
            continue
        smallest = extent.item(extent.argmin()) if isinstance(extent, ndarray) else extent
        if -smallest < moved.item(moved.argmin()) and moved.item(moved.argmax()) < smallest:
            continue
        far = abs(moved) >= extent
        if smallest <= 0.0:
            far &= moved != 0.0
        if np.count_nonzero(far):
            fast = far if fast is None else fast | far
    return fast


def _around_path(shapes: Shapes) -> Shapes:
    """Boxes that hold each shape's whole path. A slow shape's path counts too, since a fast one meets it on the way."""
    x, width = _around_axis(shapes.x, shapes.width, shapes.moved_x)
    y, height = _around_axis(shapes.y, shapes.height, shapes.moved_y)
    return Shapes(x, y, width, height)


def _around_axis(end: Floats, extent: Floats | float, moved: Floats | None) -> tuple[Floats, Floats | float]:
    if moved is None:
        return end, extent
    grown = abs(moved)
    grown += extent
    slack = abs(end)
    slack += grown
    slack *= _ROUNDING
    grown += slack
    middle = np.multiply(moved, -0.5, out=slack)
    middle += end
    return middle, grown


def _along_paths(a: Shapes, i: Indices, b: Shapes, j: Indices, swept: Mask) -> tuple[Indices, Indices, Floats]:
    """Test candidates by looking back from the end of their paths: 0 is now and 1 is the start of the move."""
    hit = np.ones(len(i), np.bool_)
    rows = swept.nonzero()[0]
    swept_i, swept_j = i[rows], j[rows]
    left, met = np.zeros(len(rows)), np.ones(len(rows))
    for at_a, at_b, extent_a, extent_b, moved_a, moved_b in (
        (a.x, b.x, a.width, b.width, a.moved_x, b.moved_x),
        (a.y, b.y, a.height, b.height, a.moved_y, b.moved_y),
    ):
        apart, reach = at_a[i] - at_b[j], (pick(extent_a, i) + pick(extent_b, j)) * 0.5
        hit &= abs(apart) < reach
        apart, reach = apart[rows], pick(reach, rows)
        moved = (0.0 if moved_a is None else moved_a[swept_i]) - (0.0 if moved_b is None else moved_b[swept_j])
        # No movement on an axis gives infinities, or nan along an edge, which fails the test below as it should.
        one_side, other_side = (apart - reach) / moved, (apart + reach) / moved
        left = np.maximum(left, np.minimum(one_side, other_side))
        met = np.minimum(met, np.maximum(one_side, other_side))
    if a.circle is not False or b.circle is not False:
        hit &= _corners_overlap(a, i, b, j)
    hit[rows] = left < met
    time = np.zeros(len(i))
    time[rows] = 1.0 - met
    rows = hit.nonzero()[0]
    return i[rows], j[rows], time[rows]
