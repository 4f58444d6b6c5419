"""Frees bodies that overlap a solid before they move: one of the two has grown, appeared or been put there."""

import numpy as np

from tomlplay.arrays import Floats, Mask
from tomlplay.systems.collider import Collider
from tomlplay.systems.indexing import cover_counts
from tomlplay.systems.solids.boxes import SLACK, Boxes, Near, first_of_each, flush, nonzero, overlapping
from tomlplay.systems.solids.history import LastBoxes, is_short
from tomlplay.systems.solids.shoving import Lanes
from tomlplay.systems.tilemap.forms import fitted

_LINES = 128  # the most coordinates on an axis that a search for a free place tries at first
_ALL_LINES = 1024  # and before it gives up on a room


def separate(boxes: Boxes, last: LastBoxes) -> None:
    """Boxes that grew into something go back to their old size, bodies are put outside, and then the boxes regrow."""
    wanted, (wider, taller) = boxes.half.copy(), boxes.half > last.half
    near = boxes.around(boxes.bodies)
    counts = ~near.one_way | taller[near.body] | (taller[near.row] & (near.row >= 0))
    if near.slant is not None:
        counts |= wider[near.body] & (near.slant[0] != 0)
    near = near.only(overlapping(*boxes.apart(near)) & counts)
    if not len(near.body):
        return
    rows = np.concatenate((near.body, near.row[near.row >= 0]))
    origin = np.where(is_short(boxes.center - last.center, boxes), last.center, boxes.center)
    boxes.half[:, rows] = np.minimum(wanted, last.half)[:, rows]
    for bodies in boxes.crates, boxes.bodies[~boxes.solid[boxes.bodies]]:  # the first may come to lie on the others
        if len((inside := boxes.inside(bodies)).body):
            _push_out(boxes, inside, origin)
            lines = _ALL_LINES
            for body in np.unique(boxes.inside(bodies).body)[::-1].tolist():
                if not _move_to_free_place(boxes, body, origin[:, body, None], lines):
                    lines = _LINES  # to search a full room closely for each of a crowd would take minutes
    if np.count_nonzero(boxes.half < wanted):
        for axis in 0, 1:
            _regrow(boxes, axis, wanted[axis])
        collider, cut = boxes.group.view(Collider), boxes.half < wanted
        collider.size = tuple(np.where(cut, 2 * boxes.half, tuple(collider.size)))


def _push_out(boxes: Boxes, inside: Near, origin: Floats) -> None:
    """Push each body the shortest way out of what it overlaps most, if that frees it and takes it through nothing."""
    start, end, body = boxes.center, boxes.center.copy(), np.unique(inside.body)
    refused = np.zeros(len(boxes.ids), bool)
    for _ in range(2):  # in a corner it takes two pushes
        walls = inside.fitted(end, boxes.half)
        gap, reach = walls.apart(end, boxes.half)
        depth = reach - abs(gap)
        order = np.lexsort((inside.solid, -depth[0] * depth[1], inside.body))
        pair = first_of_each(order[overlapping(gap, reach)[order]], inside.body)
        rows, axis = inside.body[pair], (depth[1, pair] <= depth[0, pair]).astype(np.intp)
        outward = np.where(gap[axis, pair] < 0, 1.0, -1.0)
        end[axis, rows] += depth[axis, pair] * outward
        refused[rows] |= (walls.center[axis, pair] - origin[axis, rows]) * outward >= walls.half[axis, pair]

    middle, extent = (start + end) / 2, boxes.half + abs(end - start) / 2
    near = boxes.near(body, (middle - extent)[:, body], (middle + extent)[:, body])
    near = near.only(~near.one_way | boxes.beneath(near))
    crossed = overlapping(*near.apart(middle, extent)) & ~overlapping(*boxes.apart(near))
    refused[near.body[crossed | overlapping(*near.apart(end, boxes.half))]] = True
    boxes.center = np.where(refused, start, end)


def _move_to_free_place(boxes: Boxes, body: int, origin: Floats, most_lines: int) -> bool:
    """Take the nearest free place that no wall hides from `origin`. Gives False if it had to go beyond the walls."""
    center, lines = boxes.center[:, body, None], _LINES
    radius = 2 * max(boxes.half[:, body].max(), abs(origin - center).max())  # so that the search takes in the origin
    while np.isfinite(radius * radius):
        near = boxes.around(np.array([body]), radius)
        whole = near.only(~near.one_way | boxes.beneath(near))
        near = whole.fitted(boxes.center, boxes.half)
        reach = boxes.apart(near)[1]
        # The body's centre must stay out of these boxes, so the nearest place has a coordinate of theirs or its own.
        low, high = flush(near.center, reach, 1.0), flush(near.center, reach, -1.0)
        x, y = (_lines(low[axis], high[axis], center.item(axis), radius, lines) for axis in (0, 1))
        distance = (x - center[0]) ** 2 + (y[:, None] - center[1]) ** 2
        if whole.slant is not None:
            low, high = _slices(whole, whole.slant, x, boxes.half[:, body, None])
        distance[_covered(x, y, low, high)] = np.inf
        walls = near.only((near.row < 0) | (near.row >= len(boxes.bodies)))
        hidden = _covered(x, y, *_shadows(walls, boxes.apart(walls)[1], origin))
        hidden |= hidden[y.searchsorted(center[1])] & hidden[:, x.searchsorted(center[0])]  # beyond a corner of two
        enclosed = hidden[[0, -1]].all() and hidden[:, [0, -1]].all()
        in_sight = np.where(hidden, np.inf, distance)
        escaping = enclosed and in_sight.min() == np.inf
        if escaping and lines < most_lines:
            lines = most_lines
            continue
        choices = distance if escaping else in_sight
        row, column = divmod(int(choices.argmin()), len(x))
        if choices[row, column] <= radius * radius:
            boxes.center[:, body] = x[column], y[row]
            return not escaping
        radius *= 2
    return False


def _slices(near: Near, slant: Floats, x: Floats, half: Floats) -> tuple[Floats, Floats]:
    """The low and the high corners of boxes that cover the same places as the obstacles do, on the lines at `x`."""
    plain, reach = ~nonzero(slant), near.half + half
    pair, line = (~plain[:, None] & (abs(x - near.center[0, :, None]) < reach[0, :, None] - SLACK)).nonzero()
    center, thin = fitted(near.center[:, pair], near.half[:, pair], slant[:, pair], x[line], half.item(0))
    center[0], thin[0], thin[1] = x[line], 1.5 * SLACK, thin[1] + half.item(1)
    center, reach = np.hstack((near.center[:, plain], center)), np.hstack((reach[:, plain], thin))
    return center - reach, center + reach


def _shadows(walls: Near, reach: Floats, origin: Floats) -> tuple[Floats, Floats]:
    """The low and the high corner of the places that lie beyond each wall, for a body at `origin`."""
    gap = walls.center - origin
    inside = overlapping(gap, reach)
    # A body that is partly in a wall is on the side of its centre, and only what is past the far face is beyond.
    beside = abs(gap) >= np.where(inside, walls.half, reach) - SLACK
    low, high = walls.center - reach, walls.center + reach
    first = np.where(beside & (gap < 0), -np.inf, np.where(beside & inside, high - 2 * SLACK, low))
    last = np.where(beside & (gap > 0), np.inf, np.where(beside & inside, low + 2 * SLACK, high))
    return first[:, nonzero(beside)], last[:, nonzero(beside)]


def _lines(low: Floats, high: Floats, center: float, radius: float, most: int) -> Floats:
    edges = np.concatenate((low, high))
    edges = np.unique(edges[abs(edges - center) < radius])
    lines: Floats = np.concatenate((edges[:: len(edges) // most + 1], [center - radius, center, center + radius]))
    return np.sort(lines)


def _covered(x: Floats, y: Floats, low: Floats, high: Floats) -> Mask:
    """For each crossing of the lines, by y and then x, whether it lies inside any of the boxes."""
    left, right = x.searchsorted(low[0] + SLACK, "right"), x.searchsorted(high[0] - SLACK)
    top, bottom = y.searchsorted(low[1] + SLACK, "right"), y.searchsorted(high[1] - SLACK)
    return cover_counts((len(y), len(x)), left, right, top, bottom) > 0


def _regrow(boxes: Boxes, axis: int, wanted: Floats) -> None:
    """Grow toward the `wanted` half sizes, as far as there is room."""
    center, half, fixed = boxes.center[axis], boxes.half[axis], slice(len(boxes.bodies), None)
    before, lacking = center.copy(), wanted - half
    lacking[boxes.bodies] = 0
    # A solid that is no body keeps its centre, so it grows by as much as the tighter side allows.
    old = half[fixed].copy()
    grown = np.minimum(_extend(boxes, axis, 1.0, lacking), _extend(boxes, axis, -1.0, lacking))
    center[fixed], half[fixed] = before[fixed], old + grown[fixed]

    # A body grows evenly where it can, then into any free space, and pushes others aside only for the rest.
    for side, share, pushing in (1, 1, False), (-1, 2, False), (1, 2, False), (-1, 2, True), (1, 2, True):
        lacking = (wanted - half) * share
        lacking[fixed] = 0
        _extend(boxes, axis, side, lacking, pushing=pushing)
    np.copyto(half, wanted, where=wanted - half <= SLACK)
    np.copyto(center, before, where=abs(center - before) <= SLACK / 1000)


def _extend(boxes: Boxes, axis: int, side: float, lengths: Floats, *, pushing: bool = True) -> Floats:
    """Move one side of each box outward by up to so many pixels, and give how far each went."""
    lacking, distance = lengths.copy(), lengths.max()
    nobody, unbounded = np.full(len(lengths), -1), np.full(len(boxes.bodies), np.inf)
    while lacking.max() > SLACK / 2:
        lanes, growth = Lanes(boxes, axis, side, distance), np.maximum(lacking, 0)
        if not pushing:
            np.minimum.at(growth, lanes.ahead.body, np.maximum(lanes.clearance(lanes.ahead, lanes.start), 0))
        place, growth, _ = lanes.solve(lanes.start, growth, nobody, unbounded)
        boxes.center[axis] = (place + growth / 2) * side
        boxes.half[axis] += growth / 2
        lacking -= growth
        if not pushing or growth.max() <= SLACK / 2:
            break
        distance *= 2  # along a row, the growths add up
    return lengths - lacking
