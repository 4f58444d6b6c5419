"""Where things land on the monitor's pixels under a moving camera.

The camera is rounded to whole pixels, so all that stands in the field is rounded alike and moves as one. What keeps
pace with the camera would wobble by that rounding, so it is drawn from the camera's true place.
"""

import math
from typing import NamedTuple

import numpy as np

from tomlplay.base.arrays import Mask
from tomlplay.graphics.canvas import Anchor, Pan, PerItem, Rect, Sprites

HALF = 0.501
"""Added before rounding down: a little over a half, so that rounding noise cannot tip an exact half either way."""


class PixelGrid(NamedTuple):
    """How the field, or the screen, maps to pixels in one frame. An `axis` is 0 for x and 1 for y."""

    true_origin: tuple[float, float]
    """The pixel of the point (0, 0), before rounding."""
    pixels: float
    """For each unit."""
    visible: Rect
    """What can be seen, in units from the surface's corner."""
    pan: Pan

    def origin(self, axis: int) -> float:
        """For what stands still. Nothing does while the zoom changes, and rounding would only shake it."""
        return self.true_origin[axis] if self.pan.zooming else _whole(self.true_origin[axis])

    def origin_of_sprites(self, item: Sprites, axis: int) -> PerItem:
        if item.anchor:
            return self.origin_at(item.anchor, axis)
        if item.with_view[axis]:
            return self.true_origin[axis]
        return self._origin_of_movers(item.values["entity"], item.values[("moved_x", "moved_y")[axis]], axis)

    def origin_of_kept(self, item: Sprites, axis: int) -> float:
        """With the item's `offset`."""
        offset = item.offset[axis] * self.pixels
        if item.with_view[axis] and not self.pan.zooming:
            return _whole(self.true_origin[axis] + offset)
        return self.origin(axis) + offset

    def origin_at(self, anchor: Anchor | None, axis: int) -> PerItem:
        """For what follows an anchor: it puts that point on a whole pixel, so the rest is always rounded alike."""
        if anchor is None:
            return self.origin(axis)
        place = anchor.place[axis] * self.pixels
        return np.floor(place + self._origin_of_movers(anchor.entity, anchor.moved[axis], axis) + HALF) - place

    def _origin_of_movers(self, entity: PerItem, moved: PerItem, axis: int) -> PerItem:
        true, rounded, panned = self.true_origin[axis], self.origin(axis), self.pan.moved[axis]
        if true == rounded:
            return rounded
        in_pace: Mask | bool = moved > panned / 2 if panned > 0 else moved < panned / 2 if panned else False
        if len(followed := self.pan.followed[axis]):
            in_pace = in_pace | (entity == followed[0] if len(followed) == 1 else np.isin(entity, followed))
        return np.where(in_pace, true, rounded) if np.ndim(in_pace) else true if in_pace else rounded


def _whole(pixel: float) -> float:
    return math.floor(pixel + HALF) if math.isfinite(pixel) else pixel
