"""The shapes of entities, to outline them and to pick one with the pointer."""

from typing import Any, NamedTuple

import numpy as np

from tomlplay.core.canvas import Canvas
from tomlplay.core.components import Position
from tomlplay.core.views import Group
from tomlplay.core.world import World
from tomlplay.systems.collider import Collider, bodies
from tomlplay.systems.sprites import drawn
from tomlplay.tools.pane import ACCENT

_COLLIDER_COLOR = 0xFF3CE6FF
_SMALLEST = 12  # pixels on the screen, so that a tiny or invisible entity can still be picked


class _Boxes(NamedTuple):
    x: Any
    y: Any
    width: Any
    height: Any


def paint_colliders(world: World, canvas: Canvas) -> None:
    canvas.begin_scene(world.view)
    if len(group := world.group(None, Collider)):
        shapes = bodies(group)
        height = np.where(shapes.circle, shapes.width, shapes.height)
        rim = 2 / world.view.zoom
        canvas.sprites(
            shapes.x, shapes.y, shapes.width, height, circle=shapes.circle, outline=rim, color=_COLLIDER_COLOR
        )


def paint_selection(world: World, slot: int, canvas: Canvas) -> None:
    canvas.begin_scene(world.view)
    box, pixel = _boxes(world, Group(world, np.array([slot]))), 1 / world.view.zoom
    for margin, rim, color in ((12, 5, 0x000000A0), (9, 2, ACCENT)):
        size = box.width + margin * pixel, box.height + margin * pixel
        canvas.sprites(box.x, box.y, *size, outline=rim * pixel, radius=margin * pixel / 2, color=color)


def entity_at(world: World, point: tuple[float, float]) -> int:
    """The id of the smallest, and then the newest, entity at a point of the screen, or 0."""
    group = world.group()
    if not len(group):
        return 0
    (x, y), box = world.view.to_field(*point), _boxes(world, group)
    hits = np.flatnonzero((abs(box.x - x) <= box.width / 2) & (abs(box.y - y) <= box.height / 2))
    ids = group.ids[hits]
    return int(ids[np.lexsort((-ids, (box.width * box.height)[hits]))[0]]) if len(hits) else 0


def _boxes(world: World, group: Group) -> _Boxes:
    """Around both the sprite and the collider."""
    position, sprite = group.view(Position), drawn(world, group)
    least = np.full(len(group), _SMALLEST / world.view.zoom)
    width, height = np.maximum(sprite.width, least), np.maximum(sprite.height, least)
    if (solid := group.has(Collider)).any():
        shapes = bodies(group[solid])
        width[solid], height[solid] = np.maximum(width[solid], shapes.width), np.maximum(height[solid], shapes.height)
    return _Boxes(position.x, position.y, width, height)
