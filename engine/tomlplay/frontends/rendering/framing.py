"""Puts the frames of an animated picture or a packed sheet into the atlas.

Each is held whole and upright, in a grid with others of its size. So it is drawn as a frame of a grid sheet is, and
trimming cannot shift it by a pixel.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from tomlplay.base.arrays import Array
from tomlplay.frontends.rendering.atlas import Atlas
from tomlplay.graphics.canvas import PerItem, frame_numbers, simplified
from tomlplay.media.texels import Texels

_WIDEST, _TALLEST = 2600, 4000  # texels of one grid, which with its smaller levels then fits a shared page


class Placed(NamedTuple):
    """Where each frame lies."""

    pictures: Array
    cells: Array

    def look_up(self, frame: PerItem) -> tuple[PerItem, PerItem]:
        """The picture, and the frame within it. Frames wrap around."""
        numbers = frame_numbers(frame, len(self.cells))
        return simplified(self.pictures.take(numbers)), simplified(self.cells.take(numbers))


def by_size(sizes: Sequence[tuple[int, int]]) -> list[list[int]]:
    """The numbers of the frames of each size, tallest first, which suits the atlas's shelves."""
    alike = defaultdict[tuple[int, int], list[int]](list)
    for number, size in enumerate(sizes):
        alike[size].append(number)
    return [alike[size] for size in sorted(alike, key=lambda size: -size[1])]


def add_frames(atlas: Atlas, sizes: Sequence[tuple[int, int]], images: Iterable[Texels]) -> Placed:
    """`images` come in the order of `by_size`. They share a page if they can, so that one draw call shows them all."""
    placed, images = Placed(np.empty(len(sizes), np.int32), np.empty(len(sizes), np.float32)), iter(images)
    for numbers in by_size(sizes):
        width, height = sizes[numbers[0]]
        widest, tallest = max(_WIDEST // (width + 2), 1), max(_TALLEST // (height + 2), 1)
        for start in range(0, len(numbers), widest * tallest):
            some = numbers[start : start + widest * tallest]
            squarest = round((len(some) * height / width) ** 0.5)
            rows = -(-len(some) // min(max(squarest, -(-len(some) // tallest), 1), widest))
            columns = -(-len(some) // rows)
            grid = np.zeros((rows, height, columns, width), np.uint32)
            for cell, image in enumerate(islice(images, len(some))):
                grid[cell // columns, :, cell % columns] = image
            block = atlas.block(grid.reshape(rows * height, -1), columns, rows)._replace(frames=len(some))
            placed.pictures[some] = atlas.add(block, shared=len(some) < len(sizes))
            placed.cells[some] = range(len(some))
    return placed
