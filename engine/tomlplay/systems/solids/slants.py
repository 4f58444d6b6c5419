"""The slanted tops and bottoms of tiles, as a body's centre meets them.

A face's `side` is 1 for a top, which lies below the body, and -1 for a bottom. Its gradient is y over x.
"""

import numpy as np

from tomlplay.arrays import Floats, Indices, Mask
from tomlplay.systems.solids.boxes import SLACK, Near

SIDES = np.array([[1.0], [-1.0]])
"""Of the two rows of `Near.slant`."""


def inward_normals(gradient: Floats, side: Floats) -> Floats:
    """Vectors of length 1 that point into faces."""
    normals: Floats = np.array((-gradient * side, side)) / np.sqrt(1 + gradient * gradient)
    return normals


def clearances(near: Near, slant: Floats, gap: Floats, reach: Floats) -> Floats:
    """How far each body is above the line of the top, and below that of the bottom. Both lines go on for ever."""
    clear: Floats = SIDES * gap[1] - reach[1] - slant * gap[0] + abs(slant) * (2 * near.half[0] - reach[0])
    return clear


class Crossings:
    """When bodies that travel in straight lines are behind the slanted faces of their obstacles."""

    def __init__(self, near: Near, slant: Floats, gap: Floats, reach: Floats, closing: Floats) -> None:
        self._slant, self._clear = slant, clearances(near, slant, gap, reach)
        self._rate = rate = SIDES * closing[1] - slant * closing[0]
        self._nearing = (slant != 0) & (rate > 1e-12 * abs(closing[1]))  # any less is the rounding of a slide
        outside = (slant != 0) & (self._clear >= -SLACK)
        enters = np.where(self._nearing, np.maximum(self._clear, 1e-300) / rate, np.inf)
        self.enters: Floats = np.where(outside, enters, -np.inf).max(axis=0)
        leaving = (slant != 0) & ~outside & (rate < 0)
        self.leaves: Floats = np.where(leaving, (self._clear + SLACK) / rate, np.inf).min(axis=0)

    def faces(self, pair: Indices, time: Floats) -> tuple[Floats, Floats]:
        """The side and the gradient of the slanted face that each pair meets at this time. It is 0 for none."""
        clear = self._clear.take(pair, 1) - self._rate.take(pair, 1) * time
        top, bottom = self._nearing.take(pair, 1) & (clear >= -SLACK)
        return np.where(top, 1.0, -1.0), np.where(top, self._slant[0, pair], -self._slant[1, pair] * bottom)


def level_with(near: Near, gap: Floats, reach: Floats, side: float) -> tuple[Near, Mask]:
    """The boxes that obstacles amount to, for bodies that move only across, and which are *ramps* going to that `side`.

    A ramp is an obstacle that the body would meet on its slanted top. What it cannot meet has no height.
    """
    if (slant := near.slant) is None:
        return near, np.zeros(len(near.body), bool)
    clear = clearances(near, slant, gap, reach)
    # Where the body's centre would cross each line. One that is a hair behind a line counts as on it.
    crosses = -gap[0] - np.where(clear < -SLACK, clear, np.maximum(clear, 0)) / slant
    first = np.where(slant < 0, crosses, -np.inf).max(axis=0).clip(min=-reach[0])
    last = np.where(slant > 0, crosses, np.inf).min(axis=0).clip(max=reach[0])
    cut = (slant != 0).any(axis=0)
    center, half = near.center.copy(), near.half.copy()
    center[0] += (first + last) / 2 * cut
    half[0] += ((last - first) / 2 - reach[0]) * cut
    half[1, cut & (last - first <= SLACK)] = -np.inf
    ramps = (slant[0] * side < 0) & ((crosses[0] * side + reach[0]) * abs(slant[0]) >= -SLACK)
    return near._replace(center=center, half=half, slant=None), ramps
