"""The parts of the field that entities cover, for picking one with the pointer."""

from typing import NamedTuple

import numpy as np

from tomlplay.base import exact
from tomlplay.base.arrays import Floats, Ints, Mask


class Outlines(NamedTuple):
    """Turned boxes and ellipses. An entity that straddles a seamless edge has one on each side."""

    entity: Ints
    """The id of each one's entity."""
    x: Floats
    """Of the centre, in pixels."""
    y: Floats
    """Of the centre, in pixels."""
    width: Floats
    """In pixels, before turning."""
    height: Floats
    """In pixels, before turning."""
    angle: Floats
    """Degrees, clockwise."""
    circle: Mask
    """An ellipse that fills the size."""
    radius: Floats
    """Of a box's corners."""

    def at(self, point: tuple[float, float]) -> "Outlines":
        """Those that cover a point, edges included. The result is the same on every machine."""
        x, y, (sine, cosine) = point[0] - self.x, point[1] - self.y, exact.sincos(self.angle)
        across, down = 2 * abs(x * cosine + y * sine), 2 * abs(y * cosine - x * sine)
        inside = (across <= self.width) & (down <= self.height) & (self.width > 0) & (self.height > 0)
        corner = np.clip(2 * self.radius, 0, np.minimum(self.width, self.height))
        in_box = _within(
            np.maximum(across - self.width + corner, 0), np.maximum(down - self.height + corner, 0), corner
        )
        in_ellipse = _within(across, down * (self.width / np.where(inside, self.height, 1)), self.width)
        inside &= np.where(self.circle, in_ellipse, in_box)
        return Outlines._make(column[inside] for column in self)


def _within(x: Floats, y: Floats, distance: Floats) -> Mask:
    return x * x + y * y <= distance * distance


NO_OUTLINES = Outlines._make([np.empty(0, np.int64)] * len(Outlines._fields))
"""None at all."""
