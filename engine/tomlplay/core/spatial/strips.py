"""Lays boxes out along one line, so that a single sort brings every overlapping pair together.

The plane is cut into horizontal strips. A box has an entry in the strip of its top edge, and a ghost entry in each
further strip that it touches. The strips are wound round a circle of 2**32 steps, each starting a golden section of
the circle after the last. So the field needs no bounds, and empty space between far clusters costs nothing. Distant
boxes that land together by chance are only candidates, which the exact test drops.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import ndarray
from numpy.typing import NDArray

from tomlplay.core.spatial.bodies import Bodies, Floats, Mask, pick, runs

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

# Once it has freed a block this large, glibc keeps smaller ones for reuse. Otherwise it hands each temporary array
# back to the system, and the page faults double a large search. The block is never touched, so it takes no memory.
np.empty(31 << 20, np.uint8)


@dataclass(slots=True)
class Entries:
    """In order round the circle, and followed by padding."""

    count: int
    box: NDArray[np.intp]
    """Rows of the first group, and after them those of the second."""
    start: NDArray[np.int32]
    length: NDArray[np.uint32]
    top: NDArray[np.float32]
    bottom: NDArray[np.float32]
    marks: NDArray[np.uint8]


class Strips:
    """The steps and strips that each box covers. Rounding only ever makes boxes meet, so no pair is missed."""

    def __init__(self, a: Bodies, b: Bodies | None) -> None:
        self._groups = groups = [a] if b is None else [a, b]
        width = max(sum(_typical(group.width) / len(groups) for group in groups), _SMALLEST)
        height = max(sum(_typical(group.height) / len(groups) for group in groups), _SMALLEST)
        boxes = sum(len(group.x) for group in groups)
        # A key is a step, a ghost bit and a row. No two are equal, so every sorting method gives the same order.
        self._keys = np.arange(boxes, dtype=np.int64)
        self._steps, self._ghosts = np.empty(boxes, np.uint32), np.empty(boxes, np.uint16)
        self._top, self._bottom = np.empty(boxes, np.float32), np.empty(boxes, np.float32)
        done = 0
        for group in groups:
            for first in range(0, len(group.x), _BATCH):
                rows = slice(first, first + _BATCH)
                across = _edges(group.x[rows], pick(group.width, rows))
                down = _edges(group.y[rows], pick(group.height, rows))
                rows = slice(done, done := done + across.shape[1])
                self._top[rows], self._bottom[rows] = down[0], down[1]
                left, self._steps[rows] = _cover(across, _STEPS_PER_WIDTH / width, _MOST_STEPS)
                step, self._ghosts[rows] = _cover(down, 1 / _STRIP_HEIGHT / height, _MOST_STRIPS)
                step *= _STRIP_STRIDE
                step += left
                step <<= 32
                self._keys[rows] += step
        self._most_ghosts = int(self._ghosts[self._ghosts.argmax()])

    def outsized(self) -> Mask | None:
        """The boxes that are too large for these strips, if there are any."""
        ghosts, steps, most = self._ghosts, self._steps, self._most_ghosts
        crowded = most > _GHOSTS_PER_BOX and ghosts.sum(dtype=np.int64) > _GHOSTS_PER_BOX * len(ghosts)
        allowed = _GHOSTS_PER_BOX if crowded else _MOST_STRIPS
        if most <= allowed and steps[steps.argmax()] <= _MOST_STEPS:
            return None
        large: Mask = (ghosts > allowed) | (steps > _MOST_STEPS)
        return large

    def entries(self) -> Entries:
        crossing = (self._ghosts > 0).nonzero()[0]
        further: Any = 1
        if self._most_ghosts > 1:
            counts = self._ghosts[crossing].astype(np.intp)
            crossing, further = crossing.repeat(counts), runs(np.ones_like(counts), counts)
        keys = np.concatenate((self._keys, self._keys[crossing] + (further * _KEY_STRIDE + _GHOST_BIT), _PADDING_KEYS))
        count = len(keys) - PADDING
        keys[:count].sort()

        start = np.right_shift(keys, 32, out=np.empty(len(keys), np.int32), casting="unsafe")
        marks = (keys.astype(np.int32) < 0).view(np.uint8)
        box = np.bitwise_and(keys, _GHOST_BIT - 1, out=keys)
        if len(self._groups) > 1:
            marks += (box >= len(self._groups[0].x)).view(np.uint8) * (SECOND_GROUP - FIRST_GROUP) + FIRST_GROUP
        length, top, bottom = (column.take(box, mode="wrap") for column in (self._steps, self._top, self._bottom))
        top[count:] = np.nan  # padding overlaps nothing
        return Entries(count, box, start, length, top, bottom, marks)


def _typical(sizes: Floats | float) -> float:
    if not isinstance(sizes, ndarray):
        return sizes
    sample: list[float] = sorted(sizes[:: len(sizes) // _SAMPLE + 1].tolist())
    return sample[len(sample) // 2]


def _edges(centres: Floats, size: Any) -> Floats:
    """A row of low edges and a row of high edges."""
    edges, half = np.empty((2, len(centres))), abs(size) * 0.5
    np.subtract(centres, half, out=edges[0])
    np.add(centres, half, out=edges[1])
    return edges


def _cover(edges: Floats, scale: float, most: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The first cell of each span, and how many more it covers, up to one past `most`. This uses up `edges`."""
    edges *= scale
    if edges.item(edges[0].argmin()) > -_LINEAR and edges.item(1, edges[1].argmax()) < _LINEAR:
        cells = edges.astype(np.int64)
    else:
        # The bits of a float are in the order of its size, so they carry on where whole numbers run out.
        size = abs(np.nan_to_num(edges))
        beyond = (np.maximum(size, _LINEAR).view(np.int64) - np.float64(_LINEAR).view(np.int64)) >> 2
        cells = np.minimum(size, _LINEAR).astype(np.int64) + beyond
        cells = np.where(edges < 0.0, -cells, cells)
    first, more = cells[0], cells[1]
    more -= first
    return first, more if more[more.argmax()] <= most else np.minimum(more, most + 1)
