"""Moves boxes along one axis at a time, with all that they push and carry. No box ever enters another on the way."""

import heapq
import math
from collections import defaultdict

import numpy as np

from tomlplay.arrays import Floats, Indices, Ints, Mask
from tomlplay.systems.solids.boxes import SLACK, Boxes, Near, first_of_each, flush
from tomlplay.systems.solids.response import Impacts, Response
from tomlplay.systems.solids.slants import clearances, inward_normals, level_with


def _clear_of(place: float, reach: float) -> float:
    """`flush`, for one number: the place that is `reach` further on, or a hair more."""
    end = place + reach
    return math.nextafter(end, math.copysign(math.inf, reach)) if abs(end - place) < abs(reach) else end


class Lanes:
    """Which box is in the way of which, in one direction. Places here are coordinates that grow in that direction.

    The pairs form an acyclic graph. One pass from the front finds how far each box could be forced, and one from the
    back hands the pushes on, so the work is in proportion to the pairs, however long a row is.
    """

    def __init__(self, boxes: Boxes, axis: int, side: float, distance: float, *, climbing: bool = False) -> None:
        """No box may go further than `distance`. Ramps are in the way, unless the bodies are `climbing`."""
        self.boxes, self.axis, self.side = boxes, axis, side
        self.start: Floats = boxes.center[axis] * side
        self.distance = distance + SLACK
        margin = np.zeros((2, 1))
        margin[axis] = self.distance
        near = boxes.around(boxes.bodies, margin)
        whole, ramps = near, np.zeros(len(near.body), bool)
        self._whole = whole
        if axis == 0 and near.slant is not None:
            near, ramps = level_with(near, *boxes.apart(near._replace(slant=None)), side)
        near = near.fitted(boxes.center, boxes.half)
        gap, reach = boxes.apart(near)
        clear = abs(gap) - reach
        facing = (clear[axis] >= -SLACK) & (clear[1 - axis] < -SLACK)
        facing &= ~near.one_way | (boxes.beneath(near) if axis else ramps & ~boxes.drops.take(near.body))
        ahead = facing & (gap[axis] * side > 0)
        self.ramps = whole.only(ahead & ramps)
        """The slopes ahead that bodies could climb."""
        self.ahead = near.only(ahead & ~ramps if climbing else ahead)
        self.behind = near.only(facing & (gap[axis] * side < 0) & (near.row >= 0))
        self._edges: list[tuple[int, int, float, bool]] = []
        """A box, one ahead of it, their distance when they meet, and whether the first is a body that it stops."""

    def reach(self, near: Near) -> Floats:
        reach: Floats = near.half[self.axis] + self.boxes.half[self.axis, near.body]
        return reach

    def clearance(self, near: Near, place: Floats) -> Floats:
        """The gap in each pair, with the boxes at these places."""
        obstacle = np.where(near.row < 0, near.center[self.axis] * self.side, place[near.row])
        gap: Floats = abs(obstacle - place[near.body]) - self.reach(near)
        return gap

    def solve(self, goal: Floats, growth: Floats, carrier: Indices, bound: Floats) -> tuple[Floats, Floats, Floats]:
        """Give each box's new place, how far its front has grown, and the furthest that it could have been forced.

        A body heads for its `goal` until a solid stops it. Any other box, and any that grows, pushes the bodies ahead.
        A body also follows its `carrier`, and is never pushed past its `bound`.
        """
        count = len(self.boxes.bodies)
        furthest = goal + growth
        furthest[:count] = np.minimum(self.start[:count] + self.distance, np.maximum(bound, furthest[:count]))
        self._find_edges(furthest)
        start, front, grow, place = (part.tolist() for part in (self.start, furthest, growth, goal))
        for box, other, reach, stops in self._edges:
            limit = max(start[other], front[other] - grow[other])
            front[box] = min(front[box], _clear_of(limit, -reach))
            if stops and place[box] > start[box]:
                place[box] = min(place[box], _clear_of(max(start[other], min(place[other], limit)), -reach))
        furthest = np.maximum(front, self.start)
        growth = np.minimum(growth, furthest - self.start)
        furthest = np.maximum(furthest - growth, self.start)
        return self._hand_on(np.clip(place, self.start, furthest), growth, furthest, carrier), growth, furthest

    def _find_edges(self, furthest: Floats) -> None:
        """Limit `furthest` by what stands still, and list the other pairs from the front to the back."""
        ahead, behind, total = self.ahead, self.behind, len(self.start)
        movable = furthest > self.start
        fixed = (ahead.row < 0) | ~movable[ahead.row]
        walls, ahead = ahead.only(fixed), ahead.only(~fixed)
        np.minimum.at(furthest, walls.body, flush(walls.center[self.axis] * self.side, self.reach(walls), 1.0))
        listed = np.isin(behind.row * total + behind.body, ahead.body * total + ahead.row)
        behind = behind.only(movable[behind.row] & ~listed)
        box, other = np.concatenate((ahead.body, behind.row)), np.concatenate((ahead.row, behind.body))
        reach, stops = np.concatenate((self.reach(ahead), self.reach(behind))), np.arange(len(box)) < len(ahead.body)
        order = (-self.start[box]).argsort(kind="stable")
        self._edges = list(zip(*(part[order].tolist() for part in (box, other, reach, stops)), strict=True))

    def _hand_on(self, places: Floats, growth: Floats, furthest: Floats, carrier: Indices) -> Floats:
        start, place, grow, limit = (part.tolist() for part in (self.start, places, growth, furthest))
        pushed: defaultdict[int, list[tuple[int, float]]] = defaultdict(list)
        for box, other, reach, _ in self._edges:
            pushed[box].append((other, reach))
        riders: defaultdict[int, list[int]] = defaultdict(list)
        for rider, row in zip((carrier >= 0).nonzero()[0].tolist(), carrier[carrier >= 0].tolist(), strict=True):
            riders[row].append(rider)
        waiting = sorted((start[box], box) for box in ((places > self.start) | (growth > 0)).nonzero()[0].tolist())

        def advance(box: int, wanted: float) -> None:
            if (reached := min(wanted, limit[box])) > place[box]:
                place[box] = reached
                heapq.heappush(waiting, (start[box], box))

        while waiting:
            box = heapq.heappop(waiting)[1]
            for rider in riders.get(box, ()):
                wanted = start[rider] + (place[box] - start[box])
                if wanted - place[rider] > 4 * math.ulp(abs(wanted) + abs(place[box])):  # or rounding would feed itself
                    advance(rider, wanted)
            for other, reach in pushed.get(box, ()):
                advance(other, _clear_of(place[box] + grow[box], reach))
        return np.array(place)

    def crushed(self, straining: Mask, place: Floats, furthest: Floats) -> dict[int, int]:
        """For each body that can give way no further to a box that strains to go on, what presses on it."""
        found: dict[int, int] = {}
        stuck = set((furthest - place <= SLACK)[: len(self.boxes.bodies)].nonzero()[0].tolist())
        for box, other, reach, stops in reversed(self._edges):
            pressed = other in stuck and (box in found or (not stops and straining[box]))
            if pressed and place[other] - place[box] - reach <= SLACK:
                found.setdefault(other, box)
        return found

    def turned_round(self, near: Near) -> Near:
        """Pairs of two bodies, from the side of the other."""
        boxes, rows = self.boxes, near.body
        return Near(
            near.row, rows, boxes.ids[rows], boxes.center[:, rows], boxes.half[:, rows], near.shift, near.one_way
        )

    def contacts(self, near: Near, side: float, travel: Floats, elapsed: Floats) -> Impacts:
        """The pair of each body that shares the most of its side. `travel` is each box's, in pixels."""
        gap, reach = self.boxes.apart(near)
        pair = first_of_each(np.lexsort((near.solid, (abs(gap) - reach)[1 - self.axis], near.body)), near.body)
        body, row, count = near.body[pair], near.row[pair], len(pair)
        shift = np.where(row < 0, 0, travel[row] * self.side)
        axis, sides = np.full(count, self.axis), np.full(count, side)
        solid = near.solid[pair]
        normal = self._normals(body, solid, sides) if self.axis == 1 else None
        return Impacts(body, axis, sides, row, solid, shift, elapsed[body], np.zeros(count), normal)

    def _normals(self, body: Indices, solid: Ints, side: Floats) -> Floats | None:
        """Into the nearest face of each solid, above or below its body."""
        if (slant := self._whole.slant) is None:
            return None
        near, met = self._whole, np.zeros(len(self.start), np.int64)
        met[body] = solid
        gap, reach = self.boxes.apart(near)
        pair = ((near.solid == met[near.body]) & (abs(gap[0]) < reach[0]) & (gap[1] * side[0] > 0)).nonzero()[0]
        pair = first_of_each(pair[np.lexsort(((abs(gap[1]) - reach[1])[pair], near.body[pair]))], near.body)
        whole_gap, whole_reach = self.boxes.apart(near._replace(slant=None))
        face, gradient = int(side[0] < 0), np.zeros(len(self.start))
        on_slant = clearances(near, slant, whole_gap, whole_reach)[face] >= whole_gap[1] * side[0] - whole_reach[1]
        gradient[near.body[pair]] = (slant[face] * on_slant)[pair] * side[0]
        return inward_normals(gradient[body], side)


def shove(boxes: Boxes, axis: int, goals: Floats, bounds: tuple[Floats, Floats], response: Response) -> None:
    """Take the boxes toward their goals on an axis. No body is pushed past the lower or the upper of its `bounds`."""
    steps = goals - boxes.center[axis]
    for side, bound in zip((-1.0, 1.0), bounds, strict=True):
        if np.count_nonzero(moving := steps * side > 0):
            start = boxes.center[axis] * side
            goal = np.where(moving, goals * side, start)
            _shove_along(Lanes(boxes, axis, side, (goal - start).max()), goal, bound[axis] * side, response)


def carriers(boxes: Boxes, response: Response) -> Indices:
    """For each box, the row of what it stands on, or -1."""
    carrier = np.full(len(boxes.ids), -1)
    carrier[boxes.bodies] = boxes.rows_of(response.ground)
    return carrier


def _shove_along(lanes: Lanes, goal: Floats, bound: Floats, response: Response) -> None:
    boxes, start, side, ahead, behind = lanes.boxes, lanes.start, lanes.side, lanes.ahead, lanes.behind
    carrier = carriers(boxes, response)
    place, _, furthest = lanes.solve(goal, np.zeros(len(start)), carrier, bound)
    travel = place - start
    wanted = np.maximum(goal - start, np.where(carrier < 0, 0, travel[carrier]))
    moved, short, elapsed = travel > SLACK, wanted - travel > SLACK, np.where(wanted > travel, travel / wanted, 1)

    ahead, behind = (near.only(lanes.clearance(near, place) <= SLACK) for near in (ahead, behind))
    leaning = (ahead.row >= 0) & (carrier[ahead.body] == ahead.row) & (goal > start)[ahead.body]
    stopped = short[ahead.body] | leaning
    walled = ~stopped & moved[ahead.body] & ((ahead.row < 0) | (~moved[ahead.row] & (ahead.row >= len(boxes.bodies))))
    # A solid body is stopped by a body that it cannot push away, though that one is no solid to it.
    propped = (behind.row < len(boxes.bodies)) & short[behind.row] & ~np.isin(behind.row, ahead.body[stopped])
    for respond, near, facing in (
        (response.deflect, ahead.only(stopped), side),
        (response.deflect, lanes.turned_round(behind.only(propped)), side),
        (response.deflect, behind.only(moved[behind.row] & (travel - wanted > SLACK)[behind.body]), -side),
        (response.strike, behind.only(moved[behind.row] & ~moved[behind.body]), -side),
        (response.strike, ahead.only(walled), side),
    ):
        if len(near.body):
            respond(lanes.contacts(near, facing, travel, elapsed))
    if np.count_nonzero(straining := goal - place > SLACK):
        response.crushed |= lanes.crushed(straining, place, furthest)
    boxes.center[lanes.axis] = place * side
