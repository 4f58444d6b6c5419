"""Tiles that are drawn in one call."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from tomlplay.arrays import Array
from tomlplay.drawing import Cells

_keys = itertools.count()


@dataclass
class TileBatch:
    """Tiles of one layer of one chunk: either all that stand still, or those of one animation."""

    columns: dict[str, Array]
    """By the names of the arguments of `Canvas.sprites`."""
    frames: Array
    images: list[str]
    cells: Cells | None
    animation: tuple[tuple[int, float], ...]
    key: int = field(default_factory=_keys.__next__)

    def frame_at(self, time: float) -> int:
        ends = list(itertools.accumulate(seconds for _, seconds in self.animation))
        return self.animation[int(np.searchsorted(ends, time % ends[-1], "right"))][0]
