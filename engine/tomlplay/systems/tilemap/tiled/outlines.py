"""The corners of objects, and the collision shapes of tiles."""

import numpy as np

from tomlplay import exact
from tomlplay.arrays import Floats
from tomlplay.systems.tilemap.editors.files import Json, number, pair
from tomlplay.systems.tilemap.model import Look, turned

_AROUND = exact.sincos(np.arange(0.0, 360.0, 30.0))  # the corners that stand for an ellipse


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


def outline_of(thing: Json, floor: float) -> Floats | None:
    """The polygon that an object fills, if any. An open line is the top of ground that goes down to the `floor`."""
    points = corners(thing)
    if thing.get("polyline") and points[0, 0] != points[-1, 0]:
        floor = max(floor, points[:, 1].max())
        points = np.vstack([points, [(points[-1, 0], floor), (points[0, 0], floor)]])
    return points if np.ptp(points, axis=0).all() else None


def collision_outlines(
    shapes: list[Json], size: tuple[float, float], look: Look, cell: tuple[float, float]
) -> list[Floats]:
    """Polygons in shares of a cell, for a tile of `size` that is drawn there as `look`."""
    outlines = []
    for shape in shapes:
        if (points := outline_of(shape, size[1])) is not None:
            x, y = ((points / size - 0.5) * look.size * (-1 if look.flip_x else 1, -1 if look.flip_y else 1)).T
            center = look.offset[0] + look.size[0] / 2, look.offset[1] + cell[1] - look.size[1] / 2
            outlines.append(((np.transpose((-y, x) if look.angle else (x, y)) + center) / cell).round(9))
    return outlines
