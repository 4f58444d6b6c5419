"""The shape of an entity, which collision, edges and clicks all use."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from tomlplay import App, Component, Fault, Group, Position, Size, spatial
from tomlplay.arrays import Floats
from tomlplay.fields import Choice


class Collider(Component):
    """The shape with which an entity touches others and the field's edges. Shapes that only meet do not overlap."""

    size: Size
    """Its width and height, or one number for both. A circle's diameter."""
    shape: Choice[Literal["box", "circle"]] = "box"
    """A box turns only on a rigid body."""

    @classmethod
    def check(cls, given: Mapping[str, object]) -> None:
        if given.get("shape") == "circle" and isinstance(size := given.get("size"), Sequence) and size[0] != size[1]:
            raise Fault("a circle has one size, its diameter, but this has two that differ")


def extents(group: Group) -> tuple[Floats | float, Floats | float]:
    """The width and height of each entity's collider, and 0 for those that have none."""
    size = group.view(Collider).size
    if group.all_have(Collider):
        return size.x, size.y
    if group.is_table:
        return 0.0, 0.0
    present = group.has(Collider)
    return np.where(present, size.x, 0), np.where(present, size.y, 0)


def shapes_of(group: Group) -> spatial.Shapes:
    """The shapes of entities that all have a collider, for `spatial.contacts`."""
    position, collider = group.view(Position), group.view(Collider)
    size, moved = collider.size, position.moved
    circle = collider.shape == "circle"
    circles = np.count_nonzero(circle)
    which = bool(circles) if circles in (0, len(circle)) else circle
    return spatial.Shapes(position.x, position.y, size.x, size.y, which, moved.x, moved.y)


def plugin(app: App) -> None:
    app.add_component("collider", Collider)
