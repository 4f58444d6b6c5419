"""Lays boxes out along one line, so that a single sort brings every overlapping pair together.

The plane is cut into horizontal strips. A box has an entry in the strip of its top edge, and a ghost entry in each
further strip that it touches. The strips are wound round a circle of 2**32 steps, each starting a golden section of
the circle after the last. So the field needs no bounds, and empty space between far clusters costs nothing. Distant
boxes that land together by accident are only candidates, which the exact test drops.
"""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from numpy.typing import NDArray

from tomlplay.base.arrays import Floats, Indices, Ints, Mask, concat_ranges
from tomlplay.spatial.shapes import Shapes, pick

PADDING = 36
"""Entries past the last, at the circle's last step, so that looking ahead needs no test for the end."""
GHOST, FIRST_GROUP, SECOND_GROUP = 1, 2, 4
"""Two entries that share a mark are no pair. Dropping pairs of ghosts leaves each pair of boxes in one strip only."""

_STRIP_HEIGHT = 4.0  # in typical box heights
_STEPS_PER_WIDTH = 16.180339  # not round, so that boxes on a regular grid do not land together
_STRIP_STRIDE = 0x9E3779B9  # steps: the golden section of the circle
# Within these, two strips of boxes that overlap never land near each other, which would give their pair twice.
_MOST_STRIPS, _MOST_STEPS = 1 << 10, 1 << 18
_GHOSTS_PER_BOX = 3  # on average; past this, the tall boxes are searched apart
_SMALLEST = 1e-9  # pixels: the typical size when most boxes have none
_SAMPLE = 15  # boxes read to find a typical size
_LINEAR = 2.0**61  # steps
_BATCH = 1 << 14  # boxes worked on at a time: few enough to stay in the processor's cache
_GHOST_BIT = 1 << 31
_KEY_STRIDE = (_STRIP_STRIDE - (1 << 32)) << 32
_PADDING_KEYS = np.full(PADDING, (_GHOST_BIT - 1) << 32)


@dataclass(eq=False, slots=True)
class Entries:
    """In order round the circle, and followed by padding."""

    count: int
    box: Indices
    """Rows of the first group, and after them those of the second."""
    start: NDArray[np.int32]
    length: NDArray[np.uint32]
    top: NDArray[np.float32]
    bottom: NDArray[np.float32]
    marks: NDArray[np.uint8]


class Strips:
    """The steps and strips that each box covers. Rounding only ever makes boxes meet, so no pair is missed."""

    def __init__(self, a: Shapes, b: Shapes | None) -> None:
        self._groups = groups = [a] if b is None else [a, b]
        width = max(_typical(a.width) / 2 + _typical(groups[-1].width) / 2, _SMALLEST)
        height = max(_typical(a.height) / 2 + _typical(groups[-1].height) / 2, _SMALLEST)
        scales = _STEPS_PER_WIDTH / width, 1 / _STRIP_HEIGHT / height
        boxes = len(a.x) if b is None else len(a.x) + len(b.x)
        # A key is a step, a ghost bit and a row. No two are equal, so every sorting method gives the same order.
        self._keys = np.arange(boxes, dtype=np.int64)
        further, heights = np.empty((2, boxes), np.uint32), np.empty((2, boxes), np.float32)
        self._steps, self._ghosts, self._top, self._bottom = further[0], further[1], heights[0], heights[1]
        done = 0
        for group in groups:
            for first in range(0, len(group.x), _BATCH):
                edges = _edges(group, slice(first, first + _BATCH))
                rows = slice(done, done := done + edges.shape[2])
                heights[:, rows] = edges[:, 1]
                corner, further[:, rows] = _cover(edges, scales)
                step = corner[1] * _STRIP_STRIDE
                step += corner[0]
                step <<= 32
                self._keys[rows] += step
        self._most_ghosts = self._ghosts.item(self._ghosts.argmax())

    def outsized(self) -> Mask | None:
        """The boxes that are too large for these strips, if there are any."""
        ghosts, steps, most = self._ghosts, self._steps, self._most_ghosts
        crowded = most > _GHOSTS_PER_BOX and (
            np.minimum(ghosts, _MOST_STRIPS + 1).sum(dtype=np.int64) > _GHOSTS_PER_BOX * len(ghosts)
        )
        allowed = _GHOSTS_PER_BOX if crowded else _MOST_STRIPS
        if most <= allowed and steps.item(steps.argmax()) <= _MOST_STEPS:
            return None
        large: Mask = (ghosts > allowed) | (steps > _MOST_STEPS)
        return large

    def entries(self) -> Entries:
        crossing = self._ghosts.astype(bool).nonzero()[0]
        further: Ints | int = 1
        if self._most_ghosts > 1:
            counts = self._ghosts[crossing].astype(np.intp)
            crossing, further = crossing.repeat(counts), concat_ranges(1, counts).astype(np.int64, copy=False)
        ghosts = self._keys.take(crossing) + (further * _KEY_STRIDE + _GHOST_BIT)
        keys = np.concatenate((self._keys, ghosts, _PADDING_KEYS))
        count = len(keys) - PADDING
        keys[:count].sort()

        start = (keys >> 32).astype(np.int32)
        marks = (keys.astype(np.int32) < 0).view(np.uint8)
        box = np.bitwise_and(keys, _GHOST_BIT - 1, keys)
        if len(self._groups) > 1:
            marks += (box >= len(self._groups[0].x)).view(np.uint8) * (SECOND_GROUP - FIRST_GROUP) + FIRST_GROUP
        top, bottom = self._top.take(box, mode="wrap"), self._bottom.take(box, mode="wrap")
        top[count:] = np.nan  # padding overlaps nothing
        return Entries(count, box, start, self._steps.take(box, mode="wrap"), top, bottom, marks)


def _typical(sizes: Floats | float) -> float:
    if not isinstance(sizes, ndarray):
        return sizes
    sample: list[float] = sorted(sizes[:: len(sizes) // _SAMPLE + 1].tolist())
    return sample[len(sample) // 2]


def _edges(boxes: Shapes, rows: slice) -> Floats:
    """The low edges and the high edges, each as a row for x and a row for y."""
    x, y = boxes.x[rows], boxes.y[rows]
    edges = np.empty((2, 2, len(x)))
    for axis, (centres, sizes) in enumerate(((x, boxes.width), (y, boxes.height))):
        half = np.abs(pick(sizes, rows)) * 0.5
        np.subtract(centres, half, edges[0, axis])
        np.add(centres, half, edges[1, axis])
    return edges


def _cover(edges: Floats, scales: tuple[float, float]) -> tuple[Ints, Ints]:
    """On each axis, the first cell of each box, and how many more it covers or else too many. This uses up `edges`."""
    low, high = edges[0], edges[1]
    for axis, scale in enumerate(scales):
        for row in low[axis], high[axis]:  # numpy is far quicker along one row than across several
            row *= scale
    if low.item(low.argmin()) > -_LINEAR and high.item(high.argmax()) < _LINEAR:
        cells = edges.astype(np.int64)
    else:
        # The bits of a float are in the order of its size, so they carry on where whole numbers run out.
        size = abs(np.nan_to_num(edges))
        beyond = (np.maximum(size, _LINEAR).view(np.int64) - np.float64(_LINEAR).view(np.int64)) >> 2
        cells = np.minimum(size, _LINEAR).astype(np.int64) + beyond
        cells = np.where(edges < 0.0, -cells, cells)
    first, more = cells[0], cells[1]
    more -= first
    return first, more if more.item(more.argmax()) <= _MOST_STEPS else np.minimum(more, _MOST_STEPS + 1)
