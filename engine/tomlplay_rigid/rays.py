"""Ray casts. They go by the scene as it is, so they see what a rule has just moved or spawned."""

from typing import Annotated, NamedTuple

import numpy as np

from tomlplay import Entity, Point, Position, World, spatial
from tomlplay.arrays import Floats, Ints, Mask
from tomlplay.components import Collider, tile_shapes
from tomlplay.spatial import Convex, Shapes
from tomlplay_rigid import limits
from tomlplay_rigid.colliders import collider_shapes, one_way_among, plain_solids


class _Hits(NamedTuple):
    found: Mask
    entity: Ints
    point: Floats
    normal: Floats


def _obstacles(world: World, near: Shapes) -> tuple[Convex, Mask]:
    """With which of them are one-way."""
    bodies, solids = collider_shapes(world, None), plain_solids(world)
    parts = [(bodies, np.zeros(len(bodies.entity), bool)), *tile_shapes(world, near).values()]
    if len(solids):
        position, size = solids.view(Position), solids.view(Collider).size
        boxes = Shapes(position.x, position.y, size.x, size.y)
        parts.append((Convex.of(solids.ids, boxes, np.arange(len(solids))), one_way_among(solids)))
    return Convex.joined([shapes for shapes, _ in parts]), np.concatenate([one_way for _, one_way in parts])


def _cast(world: World, start: Point[Floats], end: Point[Floats]) -> _Hits:
    origin, goal = (np.array(point, float).clip(limits.POSITION.low, limits.POSITION.high) for point in (start, end))
    way, count = goal - origin, origin.shape[1]
    (x, y), (width, height) = origin + way / 2, abs(way) + 1
    obstacles, one_way = _obstacles(world, around := Shapes(x, y, width, height))
    hits = _Hits(np.zeros(count, bool), np.zeros(count, np.int64), np.array(end, float), np.zeros((2, count)))
    if not len(one_way):
        return hits
    ray, row = spatial.overlapping_boxes(around, obstacles.bounds(), world.count_pairs)
    shapes = obstacles.take(row)
    share, normal_x, normal_y = shapes.entry(*origin[:, ray], *way[:, ray])
    pairs = shapes.entity * count + ray
    around_start = pairs[shapes.holds(*origin[:, ray]) & (shapes.entity > 0)]
    met = (np.isfinite(share) & ~np.isin(pairs, around_start) & (~one_way[row] | (normal_y < 0))).nonzero()[0]
    met = met[np.lexsort((normal_x[met], normal_y[met], shapes.entity[met], share[met], ray[met]))]
    first = met[np.diff(ray[met], prepend=-1) != 0]
    ray = ray[first]
    hits.found[ray], hits.entity[ray] = True, shapes.entity[first]
    hits.point[:, ray], hits.normal[:, ray] = (
        origin[:, ray] + way[:, ray] * share[first],
        (normal_x[first], normal_y[first]),
    )
    return hits


def ray_hits(world: World, start: Point[Floats], end: Point[Floats]) -> Mask:
    """Whether a line runs into a rigid body, a solid or a solid tile. It passes out of any that it starts in."""
    return _cast(world, start, end).found


def ray_entity(world: World, start: Point[Floats], end: Point[Floats]) -> Annotated[Ints, Entity]:
    """The entity that a line runs into first. It is none if that is a tile, or if the way is clear."""
    return _cast(world, start, end).entity


def ray_point(world: World, start: Point[Floats], end: Point[Floats]) -> Point[Floats]:
    """Where a line first runs into something, or its end if the way is clear."""
    return Point(*_cast(world, start, end).point)


def ray_normal(world: World, start: Point[Floats], end: Point[Floats]) -> Point[Floats]:
    """The vector of length 1 out of the surface that a line runs into first, or [0, 0] if the way is clear."""
    return Point(*(_cast(world, start, end).normal + 0.0))
