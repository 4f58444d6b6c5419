"""The shapes of entities, to outline them and to pick one with the pointer."""

import numpy as np

from tomlplay.ecs.components import Position
from tomlplay.ecs.group import Group
from tomlplay.ecs.hooks import collider_outlines, collider_shapes, obstacle_edges, sprite_outlines
from tomlplay.ecs.world import World
from tomlplay.graphics.canvas import Canvas
from tomlplay.player.immediate_ui import ACCENT
from tomlplay.spatial import Convex, Outlines

_COLLIDER_COLOR = 0xFF3CE6FF
_OBSTACLE_COLOR = 0x3CE6FFFF
_SMALLEST = 12  # pixels on the screen, so that a tiny or invisible entity can still be picked


def paint_colliders(world: World, canvas: Canvas) -> None:
    canvas.begin_scene(world.view)
    if (edges := obstacle_edges(world, world.view.visible)).size:
        canvas.lines(*edges, color=_OBSTACLE_COLOR, width=2 / world.view.zoom)
    if len((shapes := collider_outlines(world, world.group())).entity):
        box, rim = (shapes.x, shapes.y, shapes.width, shapes.height), 2 / world.view.zoom
        canvas.sprites(*box, circle=shapes.circle, outline=rim, color=_COLLIDER_COLOR)
    _paint_convex(collider_shapes(world, None), canvas, 2 / world.view.zoom, _COLLIDER_COLOR)


def _paint_convex(shapes: Convex, canvas: Canvas, rim: float, color: int) -> None:
    if len((circles := shapes.take(shapes.radius > 0)).entity):
        size = 2 * circles.radius
        canvas.sprites(circles.x[0], circles.y[0], size, size, circle=True, outline=rim, color=color)
    across, down = shapes.edges()
    if (sides := np.logical_or(across, down)).any():
        x, y = shapes.x[sides], shapes.y[sides]
        canvas.lines(x, y, x + across[sides], y + down[sides], color=color, width=rim)


def paint_selection(world: World, row: int, canvas: Canvas) -> None:
    canvas.begin_scene(world.view)
    selected, pixel = Group(world, np.array([row])), 1 / world.view.zoom
    shapes = _outlines(world, selected)
    _paint_convex(collider_shapes(world, selected), canvas, 3 * pixel, ACCENT)
    for margin, rim, color in ((12, 5, 0x000000A0), (9, 2, ACCENT)):
        box = shapes.x, shapes.y, shapes.width + margin * pixel, shapes.height + margin * pixel
        radius = shapes.radius + margin * pixel / 2
        canvas.sprites(*box, angle=shapes.angle, circle=shapes.circle, outline=rim * pixel, radius=radius, color=color)


def entity_at(world: World, point: tuple[float, float]) -> int:
    """The id of the smallest, and then the newest, entity at a point of the screen, or 0."""
    point, convex = world.view.to_field(*point), collider_shapes(world, None)
    hits, convex = _outlines(world, world.group()).at(point), convex.take(convex.holds(*point))
    bounds = convex.bounds()
    ids, areas = (
        np.append(hits.entity, convex.entity),
        np.append(hits.width * hits.height, bounds.width * bounds.height),
    )
    return int(ids[np.lexsort((-ids, areas))[0]]) if len(ids) else 0


def _outlines(world: World, group: Group) -> Outlines:
    """Those of both sprites and colliders, and a dot for each entity that has neither."""
    found = sprite_outlines(world, group), collider_outlines(world, group)
    bare = group[~np.isin(group.ids, np.concatenate([shapes.entity for shapes in found]))]
    position, zeros = bare.view(Position), np.zeros(len(bare))
    dots = Outlines(bare.ids, position.x, position.y, zeros, zeros, zeros, zeros != 0, zeros)
    shapes, least = Outlines._make(map(np.concatenate, zip(*found, dots, strict=True))), _SMALLEST / world.view.zoom
    return shapes._replace(width=np.maximum(shapes.width, least), height=np.maximum(shapes.height, least))
