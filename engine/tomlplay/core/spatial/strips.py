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

from tomlplay.core.spatial.bodies import Bodies, Floats, Mask, runs

PADDING = 33
"""Entries past the last, at the circle's last step, so that looking ahead needs no test for the end."""
GHOST, FIRST_GROUP, SECOND_GROUP = 1, 2, 4
"""Two entries that share a mark are no pair. Dropping pairs of ghosts leaves each pair of boxes in one strip only."""

_STRIP_HEIGHT = 5.0  # in typical box heights
_STEPS_PER_WIDTH = 16.180339  # not round, so that boxes on a regular grid do not land together
_STRIP_STRIDE = 0x9E3779B9  # steps: the golden section of the circle
# Within these, two strips of boxes that overlap never land near each other, which would give their pair twice.
_MOST_STRIPS, _MOST_STEPS = 1 << 10, 1 << 18
_GHOSTS_PER_BOX = 3  # on average; past this, the tall boxes are searched apart
_SMALLEST = 1e-9  # pixels: the typical size when most boxes have none
_SAMPLE = 15  # boxes read to find a typical size
_LINEAR = 2.0**61  # steps
_GHOST_BIT = 1 << 31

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
        edges = _edges([(group.x, group.width) for group in groups])
        self._left, right = _whole(edges, _STEPS_PER_WIDTH / width)
        self._steps = np.subtract(right, self._left, out=right)
        edges = _edges([(group.y, group.height) for group in groups], edges)
        self._top, self._bottom = edges.astype(np.float32)
        self._strip, last = _whole(edges, 1 / _STRIP_HEIGHT / height)
        self._ghosts = np.subtract(last, self._strip, out=last)
        self._most_ghosts = self._ghosts[self._ghosts.argmax()]

    def outsized(self) -> Mask | None:
        """The boxes that are too large for these strips, if there are any."""
        ghosts, steps, most = self._ghosts, self._steps, self._most_ghosts
        allowed = _MOST_STRIPS
        if most > _GHOSTS_PER_BOX and ghosts.clip(0, _MOST_STRIPS).sum() > _GHOSTS_PER_BOX * len(ghosts):
            allowed = _GHOSTS_PER_BOX
        if most <= allowed and steps[steps.argmax()] <= _MOST_STEPS:
            return None
        large: Mask = (ghosts > allowed) | (steps > _MOST_STEPS)
        return large

    def entries(self) -> Entries:
        """Sort the entries. This uses up the strips."""
        boxes = len(self._left)
        crossing = (self._ghosts > 0).nonzero()[0]
        further: Any = 1
        if self._most_ghosts > 1:
            counts = self._ghosts[crossing]
            crossing, further = crossing.repeat(counts), runs(np.ones_like(counts), counts)
        count = boxes + len(crossing)

        # A key is a step, a ghost bit and a row. No two are equal, so every sorting method gives the same order.
        keys = np.empty(count + PADDING, np.int64)
        own = np.multiply(self._strip, _STRIP_STRIDE, out=keys[:boxes])
        own += self._left
        own <<= 32
        own += np.arange(boxes)
        stride = np.int64((_STRIP_STRIDE - (1 << 32)) << 32)
        np.add(own[crossing], further * stride + _GHOST_BIT, out=keys[boxes:count])
        keys[:count].sort()
        keys[count:] = (_GHOST_BIT - 1) << 32
        steps = self._steps.astype(np.uint32)
        del self._left, self._steps, self._strip, self._ghosts

        box = keys & (_GHOST_BIT - 1)
        marks = (keys.astype(np.int32) < 0).view(np.uint8)
        if len(self._groups) > 1:
            marks += (box >= len(self._groups[0].x)).view(np.uint8) * (SECOND_GROUP - FIRST_GROUP) + FIRST_GROUP
        keys >>= 32
        length, top, bottom = (column.take(box, mode="wrap") for column in (steps, self._top, self._bottom))
        return Entries(count, box, keys.astype(np.int32), length, top, bottom, marks)


def _typical(sizes: Floats | float) -> float:
    if not isinstance(sizes, ndarray):
        return sizes
    sample: list[float] = sorted(sizes[:: len(sizes) // _SAMPLE + 1].tolist())
    return sample[len(sample) // 2]


def _edges(groups: list[tuple[Floats, Floats | float]], out: Floats | None = None) -> Floats:
    """A row of low edges and a row of high edges, for the groups end to end."""
    edges = np.empty((2, sum(len(centres) for centres, _ in groups))) if out is None else out
    start = 0
    for centres, size in groups:
        stop = start + len(centres)
        half = np.abs(size) * 0.5
        np.subtract(centres, half, out=edges[0, start:stop])
        np.add(centres, half, out=edges[1, start:stop])
        start = stop
    return edges


def _whole(edges: Floats, scale: float) -> NDArray[np.int64]:
    """Scale `edges`, in place, and give whole numbers that keep their order."""
    edges *= scale
    if -_LINEAR < edges.item(edges[0].argmin()) and edges[1].item(edges[1].argmax()) < _LINEAR:
        return edges.astype(np.int64)
    # The bits of a float are in the order of its size, so they carry on where whole numbers run out.
    size = abs(np.nan_to_num(edges))
    beyond = (np.maximum(size, _LINEAR).view(np.int64) - np.float64(_LINEAR).view(np.int64)) >> 2
    whole = np.minimum(size, _LINEAR).astype(np.int64) + beyond
    return np.where(edges < 0.0, -whole, whole)
