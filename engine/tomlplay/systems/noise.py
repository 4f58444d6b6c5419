"""Smooth random values, for terrain, caves and flicker."""

import numpy as np

from tomlplay import App, Point, Uses, World
from tomlplay.arrays import Floats
from tomlplay.randomness import fraction, key_of, mix

_PERIOD = 2.0**40  # it repeats after this, so that any point has a whole number for its square


def noise(world: World, point: Point[Floats]) -> Floats:
    """A smooth value from 0 to 1 that depends only on the point and the seed. Its hills are about 1 apart."""
    place = np.array(tuple(point))
    square = np.floor(place)
    share = place - square
    across, down = share * share * (3 - 2 * share)
    columns, rows = np.mod(square[:, None] + [[0], [1]], _PERIOD).astype(np.uint64)
    corners = fraction(mix(mix(key_of(f"noise {world.seed}"), rows)[:, None], columns))
    top, bottom = corners[:, 0] + (corners[:, 1] - corners[:, 0]) * across
    value: Floats = top + (bottom - top) * down
    return value


def plugin(app: App) -> None:
    app.add_function("noise", noise, vectorized=True, uses=Uses())
