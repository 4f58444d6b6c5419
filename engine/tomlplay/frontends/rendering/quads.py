"""Sprites on their way to the graphics card: columns, in which what all sprites share is a single value."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tomlplay.base.arrays import Indices
from tomlplay.graphics.canvas import PerItem, Rect, simplified

# The bits of the `flags` column.
CIRCLE, FLIP_X, FLIP_Y, REPEAT, PIXELATED, ADDITIVE, WEDGE = 1, 2, 4, 8, 16, 32, 64


@dataclass(eq=False, slots=True)
class Quads:
    count: int
    columns: dict[str, PerItem]
    """The shaders' attributes, with `layer` and the atlas's `page`."""
    clip: Rect | None
    needs: int | None = None
    """What the fragment shader must do for these, if that is known already."""

    def take(self, rows: slice | Indices) -> "Quads":
        count = len(range(self.count)[rows]) if isinstance(rows, slice) else len(rows)
        return Quads(count, taken(self.columns, rows), self.clip, self.needs)


def taken(columns: dict[str, PerItem], rows: slice | Indices) -> dict[str, PerItem]:
    """Some rows, at least one, of each column."""
    return {
        name: simplified(column[rows]) if isinstance(column, np.ndarray) else column for name, column in columns.items()
    }


def joined(parts: Sequence[Quads]) -> Quads:
    """All the parts in a row, under the clip of the first."""
    columns = {
        name: simplified(np.concatenate([np.broadcast_to(part.columns[name], part.count) for part in parts]))
        for name in parts[0].columns
    }
    return Quads(sum(part.count for part in parts), columns, parts[0].clip)


def anywhere(value: PerItem) -> bool:
    """Whether a value, or any in an array, is true."""
    return bool(value.any() if isinstance(value, np.ndarray) else value)


def greatest(value: PerItem) -> float:
    """The largest magnitude of a value, or of any in an array."""
    return float(max(value.max(), -float(value.min())) if isinstance(value, np.ndarray) else abs(value))
