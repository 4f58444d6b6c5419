"""Draws joints, and the sprites that take their body's shape."""

from typing import Any

import numpy as np

from tomlplay import Canvas, Group, Position, World
from tomlplay.arrays import Ints
from tomlplay.components import Sprite
from tomlplay.spatial import Convex
from tomlplay_rigid.colliders import collider_shapes, roster_of
from tomlplay_rigid.components import Joint
from tomlplay_rigid.joints import holding, points_of


def paint_joints(world: World, canvas: Canvas) -> None:
    if len(joints := holding(world)):
        on_a, on_b = points_of(world, joints, (1 - canvas.blend, 1 - canvas.blend))
        if (shown := (joints.view(Joint).width > 0) & (on_a != on_b).any(axis=0)).any():
            given = joints[shown].view(Joint)
            canvas.lines(*on_a[:, shown], *on_b[:, shown], color=given.color, width=given.width, layer=given.layer)


def _shaped(world: World) -> Group:
    """Those with a shape of their own, and a sprite that says nothing of its picture or size."""
    roster = roster_of(world)
    bodies = world.find(roster.ids[roster.shaped])[0]
    if len(bodies) and len(bodies := bodies[bodies.has(Sprite)]):
        sprite = bodies.view(Sprite)
        return bodies[(sprite.image == "") & (sprite.size.x == 0) & (sprite.size.y == 0)]
    return bodies


def shaped_sprites(world: World) -> Ints:
    return _shaped(world).ids


def paint_shapes(world: World, canvas: Canvas) -> None:
    if len(bodies := _shaped(world)):
        shapes = collider_shapes(world, bodies)
        if len((circles := shapes.take(shapes.radius > 0)).entity):
            size = 2 * circles.radius
            canvas.sprites(circles.x[0], circles.y[0], size, size, circle=True, **_looks(world, circles.entity))
        if len((polygons := shapes.take(shapes.radius == 0)).entity):
            _paint_polygons(world, canvas, polygons)


def _looks(world: World, ids: Ints) -> dict[str, Any]:
    bodies = world.find(ids)[0]
    sprite, (moved_x, moved_y) = bodies.view(Sprite), bodies.view(Position).moved
    looks = {"color": sprite.color, "opacity": sprite.opacity * sprite.visible, "layer": sprite.layer}
    return looks | {"additive": sprite.glow, "moved_x": moved_x, "moved_y": moved_y}


def _paint_polygons(world: World, canvas: Canvas, polygons: Convex) -> None:
    """A polygon is a fan of triangles, and a triangle is two wedges that stand on its longest side."""
    points = polygons.x + 1j * polygons.y
    corners = np.array(np.broadcast_arrays(points[0], points[1:-1], points[2:])).reshape(3, -1)
    real = corners[1] != corners[2]
    corners, ids = corners[:, real], np.tile(polygons.entity, len(points) - 2)[real]
    longest = abs(np.roll(corners, -1, axis=0) - corners).argmax(axis=0)
    start, end, top = np.take_along_axis(corners, (longest + np.arange(3)[:, None]) % 3, axis=0)
    along = np.exp(1j * np.angle(start - end))  # the corners go clockwise, so this leaves `top` above
    foot, height = ((top - end) / along).real, -((top - end) / along).imag
    for left, right, flip in (0, foot, False), (foot, abs(start - end), True):
        center = end + ((left + right) / 2 - 0.5j * height) * along
        size, angle = (np.maximum(right - left, 0), np.maximum(height, 0)), np.angle(along, deg=True)
        canvas.sprites(center.real, center.imag, *size, angle=angle, wedge=True, flip_x=flip, **_looks(world, ids))
