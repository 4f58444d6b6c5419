"""What the searches take and give."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import numpy as np
from numpy import ndarray
from numpy.typing import NDArray

from tomlplay.base.arrays import Floats, Indices, Mask

S = TypeVar("S", bound=np.generic)
V = TypeVar("V", bound=float)
_Index: TypeAlias = Indices | int | slice | tuple[slice, None]
Pairs: TypeAlias = tuple[Indices, Indices]
CandidateCounter: TypeAlias = Callable[[int], None]


@dataclass(eq=False, slots=True)
class Shapes:
    """Boxes and circles, by their centres. A search never writes to these arrays."""

    x: Floats
    """In pixels."""
    y: Floats
    """In pixels."""
    width: Floats | float
    """In pixels; one for each, or one for all."""
    height: Floats | float
    """In pixels; one for each, or one for all."""
    circle: Mask | bool = False
    """A circle's diameter is its width; its height is not read."""
    moved_x: Floats | None = None
    """The last displacement, which ended at `x`."""
    moved_y: Floats | None = None
    """The last displacement, which ended at `y`."""

    def boxes(self, rows: Indices) -> "Shapes":
        """The bounding boxes of some rows."""
        return Shapes(self.x.take(rows), self.y.take(rows), pick(self.width, rows), pick(self.height, rows))


def pick(column: NDArray[S] | V, rows: _Index) -> NDArray[S] | V:
    """Some rows of a column, which may be one value that stands for every row."""
    return column[rows] if isinstance(column, ndarray) else column


def boxes_overlap(a: Shapes, i: _Index, b: Shapes, j: _Index) -> Mask:
    """Whether the boxes `a[i]` and `b[j]` overlap. Meeting at an edge is not enough."""
    overlap: Mask = abs(a.x[i] - b.x[j]) < (pick(a.width, i) + pick(b.width, j)) * 0.5
    overlap &= abs(a.y[i] - b.y[j]) < (pick(a.height, i) + pick(b.height, j)) * 0.5
    return overlap


def kept(i: Indices, j: Indices, keep: Mask) -> Pairs:
    rows = keep.nonzero()[0]
    return (i, j) if len(rows) == len(i) else (i.take(rows), j.take(rows))


def joined(parts: list[Pairs]) -> Pairs:
    if len(parts) <= 1:
        return parts[0] if parts else (np.empty(0, np.intp), np.empty(0, np.intp))
    return np.concatenate([i for i, _ in parts]), np.concatenate([j for _, j in parts])
