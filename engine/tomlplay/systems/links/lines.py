"""Draws links."""

from typing import Annotated

import numpy as np

from tomlplay import Canvas, Color, Condition, Entity, Group, Number, Position, Settings, World
from tomlplay.arrays import Floats
from tomlplay.fields import Between
from tomlplay.systems.links.functions import link_ends


class LinkLines(Settings):
    """Draws the scene's links as lines. Each value can read the two ends: `a`, the older, and `b`."""

    color: Color = "white"
    """The line's colour."""
    width: Annotated[Number, Between(0)] = 2
    """Its thickness, in pixels."""
    opacity: Annotated[Number, Between(0, 1)] = 1
    """From 0, unseen, to 1."""
    layer: Number = -1
    """Its place among the sprites: higher is on top."""
    when: Condition | None = None
    """Draws only the links for which this holds."""

    provides = {"a": Entity, "b": Entity}


def _shown_at(ends: Group, blend: float) -> tuple[Floats, Floats]:
    position = ends.view(Position)
    if blend == 1:
        return position.x, position.y
    return position.x - position.moved.x * (1 - blend), position.y - position.moved.y * (1 - blend)


def paint_links(world: World, canvas: Canvas) -> None:
    lines, (a, b) = world.settings(LinkLines), link_ends(world)
    if lines is None or not len(a):
        return
    if lines.has("when"):
        wanted = np.broadcast_to(np.asarray(lines.bind(a=a, b=b).when), len(a))
        if not wanted.any():
            return
        a, b = a[wanted], b[wanted]
    lines = lines.bind(a=a, b=b)
    canvas.lines(
        *_shown_at(a, canvas.blend),
        *_shown_at(b, canvas.blend),
        color=lines.color,
        width=lines.width,
        opacity=lines.opacity,
        layer=lines.layer,
    )
