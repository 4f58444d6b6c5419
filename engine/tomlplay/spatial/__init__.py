"""Which shapes overlap, and which points are near one another.

A search tells `count_candidates` of the pairs that it is about to hold or test, in as many calls as it needs. The
caller adds them up, and raises to stop a search that has grown too large.
"""

from tomlplay.spatial.broad_phase import overlapping_boxes
from tomlplay.spatial.closest import nearest
from tomlplay.spatial.convex import NO_CONVEX, Convex
from tomlplay.spatial.narrow_phase import contacts, within
from tomlplay.spatial.outlines import NO_OUTLINES, Outlines
from tomlplay.spatial.ranges import nearest_close_by, points_in_ranges
from tomlplay.spatial.shapes import Shapes

__all__ = [
    "NO_CONVEX",
    "NO_OUTLINES",
    "Convex",
    "Outlines",
    "Shapes",
    "contacts",
    "nearest",
    "nearest_close_by",
    "overlapping_boxes",
    "points_in_ranges",
    "within",
]
