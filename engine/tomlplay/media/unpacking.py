"""Takes the frames of an atlas out of its pictures."""

from collections.abc import Sequence

import numpy as np

from tomlplay.base.arrays import Mask
from tomlplay.media.atlases import Region
from tomlplay.media.texels import Texels


def unpacked(picture: Texels, region: Region) -> Texels:
    """A frame as it was before packing: upright, and with what was trimmed away."""
    part = _cropped(picture, region.left, region.top, region.width, region.height)
    if region.mesh:
        inside = np.zeros(part.shape, bool)
        for triangle in region.mesh:
            _mark(inside, [(x - region.left, y - region.top) for x, y in triangle])
        part *= inside
    return _cropped(np.rot90(part) if region.rotated else part, -region.offset[0], -region.offset[1], *region.size)


def _cropped(picture: Texels, left: int, top: int, width: int, height: int) -> Texels:
    """A copy, which is clear where it passes the picture's edges."""
    part = np.zeros((height, width), np.uint32)
    inside = picture[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
    part[max(-top, 0) :, max(-left, 0) :][: len(inside), : inside.shape[1]] = inside
    return part


def _mark(inside: Mask, triangle: Sequence[tuple[float, float]]) -> None:
    """Set the texels in a triangle, and those within half a texel of its edges."""
    corners = np.array(triangle, float)
    (left, top), (right, bottom) = np.clip([corners.min(0), corners.max(0) + 1], 0, inside.shape[::-1]).astype(int)
    y, x = np.ogrid[top:bottom, left:right]
    within, turning = np.ones((2, bottom - top, right - left), bool), np.array([1, -1])[:, None, None]
    for (x0, y0), (across, down) in zip(corners, np.roll(corners, -1, 0) - corners, strict=True):
        within &= turning * (across * (y - y0) - down * (x - x0)) >= -max(abs(across), abs(down)) / 2
    inside[top:bottom, left:right] |= within.any(0)
