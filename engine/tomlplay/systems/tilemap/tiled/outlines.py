"""The corners of objects, and the collision shapes of tiles."""

from typing import TypeVar

import numpy as np

from tomlplay import exact
from tomlplay.arrays import Floats
from tomlplay.systems.tilemap.editors.files import Json, number, pair
from tomlplay.systems.tilemap.model import Look

N = TypeVar("N", float, Floats)

_AROUND = exact.sincos(np.arange(0.0, 360.0, 30.0))  # the corners that stand for an ellipse


def turned(x: N, y: N, degrees: float) -> tuple[N, N]:
    sine, cosine = exact.sincos(degrees) if degrees else (0.0, 1.0)
    return x * cosine - y * sine, x * sine + y * cosine


def corners(thing: Json) -> Floats:
    """A row for each point of a polygon or line, or around any other shape, in its layer."""
    width, height = pair(thing, "width", "height")
    if points := thing.get("polygon") or thing.get("polyline"):
        x, y = np.array([pair(point, "x", "y") for point in points]).T
    elif thing.get("ellipse"):
        x, y = (1 + _AROUND[0]) * width / 2, (1 - _AROUND[1]) * height / 2
    else:
        x, y = np.array([(0, width, width, 0), (0, 0, height, height)], float)
    placed: Floats = np.transpose(turned(x, y, number(thing, "rotation"))) + pair(thing, "x", "y")
    return placed


def collision_outlines(
    shapes: list[Json], size: tuple[float, float], look: Look, cell: tuple[float, float]
) -> list[Floats]:
    """Polygons in shares of a cell, for a tile of `size` that is drawn there as `look`."""
    outlines = []
    for shape in shapes:
        points = corners(shape)
        if shape.get("polyline") and (points[0] != points[-1]).any() and points[0, 0] != points[-1, 0]:
            floor = max(size[1], points[:, 1].max())  # an open line is the top of the ground
            points = np.vstack([points, [(points[-1, 0], floor), (points[0, 0], floor)]])
        if np.ptp(points, axis=0).all():
            x, y = ((points / size - 0.5) * look.size * (-1 if look.flip_x else 1, -1 if look.flip_y else 1)).T
            center = look.offset[0] + look.size[0] / 2, look.offset[1] + cell[1] - look.size[1] / 2
            outlines.append(((np.transpose((-y, x) if look.angle else (x, y)) + center) / cell).round(9))
    return outlines
