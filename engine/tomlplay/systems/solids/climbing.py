"""Shoving across slopes: bodies are lifted clear of what they are about to climb, shoved, and then set down."""

import numpy as np

from tomlplay.arrays import Floats, Mask
from tomlplay.systems.solids.boxes import SLACK, Boxes
from tomlplay.systems.solids.response import Response
from tomlplay.systems.solids.shoving import Lanes, carriers, shove

_JOINTS = 16  # the most between slopes that a row of bodies passes in one shove


def shove_across(boxes: Boxes, goals: Floats, bounds: tuple[Floats, Floats], response: Response) -> None:
    """`shove`, on the x axis."""
    start = boxes.center.copy()
    for side, bound in zip((-1.0, 1.0), bounds, strict=True):
        if boxes.steepest and np.count_nonzero(moving := (goals - start[0]) * side > 0):
            goal = np.where(moving, goals, start[0]) * side
            for _ in range(_JOINTS):
                if not _lift(boxes, side, goal, bound[0] * side, -bounds[0][1], response):
                    break
    shove(boxes, 0, goals, bounds, response)
    if boxes.steepest and np.count_nonzero(boxes.center != start):
        _set_down(boxes, start, response)


def _lift(boxes: Boxes, side: float, goal: Floats, bound: Floats, ceiling: Floats, response: Response) -> bool:
    """Raise bodies, and their loads, above the ramps that they would be shoved into. Gives whether any rose."""
    lanes, none = Lanes(boxes, 0, side, (goal - boxes.center[0] * side).max(), climbing=True), np.zeros(len(goal))
    if not len((ramps := lanes.ramps).body):
        return False
    end = boxes.center.copy()
    end[0] = lanes.solve(goal, none, carriers(boxes, response), bound)[0] * side
    gap, reach = ramps.apart(end, boxes.half)
    met = (reach[0] - gap[0] * side > SLACK) & (reach[1] - gap[1] > -SLACK) & (end[0] != boxes.center[0])[ramps.body]
    rise = none.copy()
    np.maximum.at(rise, ramps.body[met], (reach[1] - gap[1])[met] + 4 * SLACK * max(boxes.steepest, 1))
    if not np.count_nonzero(rise):
        return False
    # As if they grew upward, since only what grows pushes other solid bodies.
    above = Lanes(boxes, 1, -1.0, rise.sum())
    place, rise, _ = above.solve(above.start, rise, np.full(len(rise), -1), ceiling)
    boxes.center[1] = -(place + rise)
    return bool(rise.max() > SLACK)


def _set_down(boxes: Boxes, start: Floats, response: Response) -> None:
    """Lower what was lifted, and what has left a slope that it stood on for ground no further down than that leads."""
    raised = np.maximum(start[1] - boxes.center[1], 0)
    reach = raised + (abs(boxes.center[0] - start[0]) * boxes.steepest + SLACK) * _on_slopes(boxes, start, response)
    if not np.count_nonzero(reach):
        return
    lanes = Lanes(boxes, 1, 1.0, reach.max())
    below = lanes.ahead.only(lanes.ahead.row < 0)
    lands = below.body[lanes.clearance(below, lanes.start) <= reach[below.body]]
    raised[lands] = reach[lands]
    unbounded = np.full(len(boxes.bodies), np.inf)
    boxes.center[1] = lanes.solve(lanes.start + raised, 0 * raised, carriers(boxes, response), unbounded)[0]


def _on_slopes(boxes: Boxes, start: Floats, response: Response) -> Mask:
    """The boxes that stood on a tile in this move, and have been shoved near a slope."""
    stood, sloped = np.zeros((2, len(boxes.ids)), bool)
    for met in response.log:
        body, axis, side, _, solid = met.contacts[:5]
        stood[body[(axis == 1) & (side > 0) & (solid < 0) & ~met.bounced]] = True
    rows = (stood & (boxes.center[0] != start[0])).nonzero()[0]
    near = boxes.around(rows, abs(boxes.center - start)[:, rows] + SLACK)
    if near.slant is not None:
        sloped[near.body[near.slant[0] != 0]] = True
    return sloped
