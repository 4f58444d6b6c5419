"""Keeps fast bodies from passing through things between two steps, which pymunk does not see to."""

from collections.abc import Iterable

import numpy as np
import pymunk

from tomlplay import spatial
from tomlplay.arrays import Array, Floats, Indices, Mask
from tomlplay.spatial import Shapes
from tomlplay_rigid.parts import ONE_WAY_TYPE, Part
from tomlplay_rigid.records import ANGLE, LOOSE, OPEN, SPEED_X, SPEED_Y, Setup, X, Y

_FEW = 8  # asking pymunk about this many costs less than narrowing them down
_MARGIN = 1  # pixels, for the skin of a shape


def near_obstacles(bodies: Array, motion: Floats, is_fast: Mask, tiles: Iterable[Floats], setup: Setup) -> Indices:
    """The rows of the fast bodies that may meet a slower one, a tile or an edge in the next step."""
    if len(rows := is_fast.nonzero()[0]) <= _FEW:
        return rows
    width, height = bodies["width"], bodies["height"]
    around = width + height + _MARGIN  # more than the collider's diagonal
    across, down = (motion[rows, axis] * (setup.dt / setup.substeps) for axis in (SPEED_X, SPEED_Y))
    x, y, side = motion[rows, X] + across / 2, motion[rows, Y] + down / 2, 2 * around[rows]
    ways = Shapes(x, y, abs(across) + side, abs(down) + side)

    slow = (~is_fast).nonzero()[0]
    is_upright = (bodies["kind"][slow] != LOOSE) & (motion[slow, ANGLE] == 0)
    shorter = np.minimum(width[slow], height[slow])  # a circle may stick out by half of this
    sides = (np.where(is_upright, it[slow] + shorter, around[slow] + shorter) + _MARGIN for it in (width, height))
    boxes = np.hstack(((motion[slow, X], motion[slow, Y], *sides), *map(_bounds, tiles)))

    near = bodies["edges"][rows] != OPEN
    if near.any():
        near &= (abs(2 * x - setup.width) + ways.width > setup.width) | (
            abs(2 * y - setup.height) + ways.height > setup.height
        )
    near[spatial.overlapping_boxes(ways, Shapes(*boxes), lambda _: None)[0]] = True
    return rows.compress(near)


def _bounds(tiles: Floats) -> Floats:
    corners = tiles[:8].reshape(2, 4, -1)
    low, high = corners.min(axis=1), corners.max(axis=1)
    return np.vstack(((low + high) / 2, high - low + _MARGIN))


def stop_short(space: pymunk.Space, part: Part, step: float, fast: set[int]) -> None:
    """Move a body back along its way, so that the step ends on the first thing that its centre would pass through.

    `fast` has pymunk's ids of the bodies that will not stay where they are.
    """
    body, _, chosen, build = part
    assert build
    start, way = body.local_to_world(build.center), body.velocity * step
    if not (length := way.length):
        return
    reach = length + build.depth / 2
    shares = [
        hit.alpha
        for hit in space.segment_query(start, start + way * (reach / length), 0, chosen)
        if hit.alpha > 0
        and hit.shape.body
        and hit.shape.body.id not in fast
        and (hit.shape.collision_type != ONE_WAY_TYPE or hit.normal.y < 0)
    ]
    if shares:
        body.position -= way * min((1 - min(shares)) * reach / length, 1)
