"""What ties the widgets of an `each` to their entities, so that they neither lag nor wobble against them."""

from typing import NamedTuple, TypeAlias

import numpy as np

from tomlplay import Point, Position, World
from tomlplay.arrays import Floats, Ints, Mask
from tomlplay.systems.sprites import snapping_points
from tomlplay.systems.ui.declarations import Widget


class Anchors(NamedTuple):
    """The arguments of `Canvas.following`, with a row for each match."""

    entity: Ints
    x: Floats
    y: Floats
    moved_x: Floats
    moved_y: Floats


Snapped: TypeAlias = dict[bytes, Point[Floats]]
"""The snapping points of each group that has had widgets in this frame, by its ids."""


def anchors_of(world: World, matches: Widget, own_place: Point[Floats] | None, snapped: Snapped) -> Anchors:
    """`own_place` is the widgets' `position`, if they have one."""
    entities = matches.bound[0]
    if (key := entities.ids.tobytes()) not in snapped:
        snapped[key] = snapping_points(world, entities)
    points, moved = snapped[key], entities.view(Position).moved
    if own_place is None:
        return Anchors(entities.ids, *points, *moved)
    tied = _tied(matches, own_place)
    places = (np.where(*each) for each in zip(tied, points, own_place, strict=True))
    return Anchors(entities.ids * (tied[0] | tied[1]), next(places), next(places), moved.x * tied[0], moved.y * tied[1])


def _tied(matches: Widget, own_place: Point[float | Floats]) -> list[Mask]:
    """For each axis, whether `position` moves with the entity. Nudging the entities and reading it again tells."""
    position, nudged = matches.bound[0].view(Position), own_place
    if matches.varies("position"):
        (x, y), moved = np.array(tuple(position.value)), np.array(tuple(position.moved))
        try:
            position.value = x + 1, y + 1
            nudged = matches.position or own_place
        finally:
            position.value, position.moved = (x, y), tuple(moved)
    shifts = (np.broadcast_to(new - old, matches.match_count) for new, old in zip(nudged, own_place, strict=True))
    return [abs(shift - 1) < 1e-6 for shift in shifts]
