"""Steps that are taken whole or not at all, as on a grid."""

import numpy as np

from tomlplay import Group, World
from tomlplay.arrays import Floats, Mask
from tomlplay.systems.indexing import rows_among
from tomlplay.systems.solids.boxes import SLACK, Boxes, Paths, Roster, overlapping
from tomlplay.systems.solids.history import last_boxes, solid_paths


def refused_steps(world: World, movers: Group, goals: Floats, jumps: Mask) -> Mask:
    """Which of these entities are bodies that something solid keeps from their goals. The others must go there.

    One that `jumps` needs only its goal to be free.
    """
    refused = np.zeros(len(movers), bool)
    if not world.cached(Roster).bodies:
        return refused
    boxes = Boxes(world)
    last, rows = last_boxes(boxes), rows_among(boxes.ids, boxes.roster.by_id, movers.ids)
    listed = rows >= 0
    end = boxes.center.copy()
    end[:, rows[listed]] = goals[:, listed]
    start = boxes.center.copy()
    start[:, rows[listed & jumps]] = goals[:, listed & jumps]
    last.lag[:, rows[listed]] = (end - start)[:, rows[listed]]  # so that a solid's step is travel, however long

    bodies = rows[listed & (rows < len(boxes.bodies))]
    middle, extent = (start + end) / 2, boxes.half + abs(end - start) / 2
    bounds = (middle - extent)[:, bodies], (middle + extent)[:, bodies]
    near = boxes.near(bodies, *bounds, solid_paths(boxes, last))
    before = near._replace(center=near.center - near.shift)
    near = near.only((~near.one_way | boxes.beneath(before)) & ~overlapping(*boxes.apart(before)))
    near = near.fitted(middle, extent)
    gap = near.center - near.shift / 2 - middle[:, near.body]
    stopped = np.zeros(len(boxes.ids), bool)
    stopped[near.body[overlapping(gap, near.half + abs(near.shift) / 2 + extent[:, near.body])]] = True

    # Of two that make for the same place, the older gets it.
    free = bodies[~stopped[bodies]]
    going = np.zeros(len(boxes.ids), bool)
    going[free] = True
    bounds = (end - boxes.half + SLACK)[:, free], (end + boxes.half - SLACK)[:, free]
    near = boxes.near(free, *bounds, Paths(end, np.zeros(end.shape)))
    clash = (near.row >= 0) & going[near.row] & ~near.one_way
    clash &= overlapping(near.center - end[:, near.body], boxes.apart(near)[1])
    stopped[np.maximum(near.body, near.row)[clash]] = True
    refused[listed] = stopped[rows[listed]]
    return refused
