"""Moves boxes along their paths, from one contact to the next."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tomlplay.systems.solids.obstacles import SLACK, Near, Obstacles

_CONTACTS = 12  # a body that meets this many surfaces in one tick waits for the next


class Contacts(NamedTuple):
    """At most one for each body."""

    body: Any
    axis: Any
    side: Any
    """1 where the surface lies right of the body or below it, else -1."""
    solid: Any
    shift: Any
    """The surface's own travel along the axis, in a whole tick."""


@dataclass
class Movers:
    center: Any
    half: Any
    step: Any
    """How far each would go in a whole tick."""
    drops: Any
    left: Any
    """The share of the tick that each has yet to travel."""


def sweep(movers: Movers, obstacles: Obstacles, rows: Any, *, free_first: bool = True) -> Iterator[Contacts]:
    """Move the bodies in `rows` to the end of the tick. At each yield, the caller must turn the steps aside."""
    met = np.zeros(len(movers.left), np.intp)
    while len(rows):
        center, half, step = movers.center.take(rows, 1), movers.half.take(rows, 1), movers.step.take(rows, 1)
        left = movers.left[rows]
        span = obstacles.horizon(center, half, step, left)
        near = obstacles.near(rows, center, half, step, left, span)
        if near is None:
            movers.center[:, rows], movers.left[rows] = center + step * span, left - span
        else:
            gap, reach = near.center - center.take(near.body, 1), near.half + half.take(near.body, 1)
            if free_first and _push_out(movers, obstacles, rows, near, gap, reach):
                free_first = False
                continue
            pair, axis, side, time = _first_contacts(near, gap, reach, step, span, movers.drops[rows])
            body, shift, span = near.body[pair], near.shift[axis, pair], span.copy()
            span[body] = time
            center += step * span
            center[axis, body] = _flush(near.center[axis, pair] + shift * time, reach[axis, pair], side)
            movers.center[:, rows], movers.left[rows] = center, left - span
            if len(pair):
                met[rows[body]] += 1
                yield Contacts(rows[body], axis, side, near.solid[pair], shift)
        free_first = False
        rows = rows[(movers.left[rows] > 0) & (met[rows] < _CONTACTS)]


def _first_contacts(near: Near, gap: Any, reach: Any, step: Any, span: Any, drops: Any) -> tuple[Any, Any, Any, Any]:
    """For each body that meets something within its span: the pair, the axis, the side and the time."""
    closing = step.take(near.body, 1) - near.shift
    side = np.where(closing == 0, np.where(gap < 0, -1.0, 1.0), np.sign(closing))
    ahead, speed = gap * side, abs(closing)
    with np.errstate(all="ignore"):
        clear = ahead - reach
        enters = np.where(clear < -SLACK, -np.inf, np.maximum(clear, 1e-300) / speed)
        leaves = (ahead + reach - SLACK) / speed
    time = np.maximum(enters[0], enters[1])
    pair = ((time >= 0) & (time <= span[near.body]) & (time < np.minimum(leaves[0], leaves[1]))).nonzero()[0]
    if not len(pair):
        return pair, pair, time[pair], time[pair]

    time, body = time[pair], near.body[pair]
    # How far they overlap on each axis.
    shared = reach.take(pair, 1) - abs(gap.take(pair, 1) - closing.take(pair, 1) * time)
    width = np.maximum(shared[0], shared[1])
    corner = width <= 2 * SLACK
    axis = ((enters[1, pair] >= enters[0, pair]) | corner).astype(np.intp)
    facing = side[axis, pair]
    passed = near.one_way[pair] & (drops[body] | (axis == 0) | (facing < 0))
    # A box that is met only at its corner loses to one that is met on a side at much the same time. That is what lets
    # a body cross a seam, or bounce off it once.
    rank = time + corner * (8 * SLACK) / np.maximum(speed[0, pair], speed[1, pair])
    order = np.lexsort((near.solid[pair], -width, rank, body))
    first = _first_of_each(order[~passed[order]], body)
    return pair[first], axis[first], facing[first], np.where(time[first] < 1e-200, 0, time[first])


def _push_out(movers: Movers, obstacles: Obstacles, rows: Any, near: Near, gap: Any, reach: Any) -> bool:
    """Move bodies that begin inside something toward the nearest way out. Gives whether there were any."""
    depth = reach - abs(gap)
    pair = ((np.minimum(depth[0], depth[1]) > SLACK) & ~near.one_way).nonzero()[0]
    if not len(pair):
        return False
    depth, outward = depth.take(pair, 1), np.where(gap.take(pair, 1) < 0, 1.0, -1.0)
    cost = np.where(obstacles.buried(near.solid[pair], outward), np.inf, depth)
    order = np.lexsort((near.solid[pair], -depth[0] * depth[1], near.body[pair]))
    first = _first_of_each(order[np.isfinite(cost.min(axis=0))[order]], near.body[pair])
    axis, stuck = (cost[1, first] <= cost[0, first]).astype(np.intp), rows[near.body[pair[first]]]
    # The push is a path like any other, so that it cannot take a body through a wall.
    push = Movers(movers.center, movers.half, np.zeros(movers.step.shape), movers.drops, movers.left.copy())
    push.step[axis, stuck] = depth[axis, first] * outward[axis, first]
    for contacts in sweep(push, obstacles.at_rest(), stuck, free_first=False):
        push.left[contacts.body] = 0
    return True


def _first_of_each(order: Any, body: Any) -> Any:
    """From an order that keeps each body's pairs together, the first of each body."""
    leads = np.ones(len(order), bool)
    leads[1:] = body[order[1:]] != body[order[:-1]]
    return order[leads]


def _flush(center: Any, reach: Any, side: Any) -> Any:
    """Where a body lies against a box without overlapping it, however the subtraction rounds."""
    flush = center - reach * side
    return np.where(abs(center - flush) < reach, np.nextafter(flush, -side * np.inf), flush)
