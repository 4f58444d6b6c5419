"""The tiles that stop bodies, as few convex shapes, for plugins that move or look by their own means."""

from typing import NamedTuple

import numpy as np

from tomlplay import World
from tomlplay.arrays import Floats, Mask, concat_ranges
from tomlplay.spatial import Convex, Shapes
from tomlplay.systems.tilemap.grid import PATCH, TileGrid
from tomlplay.systems.tilemap.state import grid_of

_DECIMALS = 6  # of a pixel, to which the sides of neighbours agree


class TileShapes(NamedTuple):
    """The solid and one-way tiles of one patch of a map. Boxes that lie side by side are merged."""

    convex: Convex
    """Each has four corners, from the top left."""
    one_way: Mask
    """Whether each only stops what comes down on it."""


def tile_shapes(world: World, near: Shapes) -> dict[int, TileShapes]:
    """The patches of the scene's map that lie under some boxes, as they are now. Each has a number of its own."""
    if not (grid := grid_of(world)) or not len(near.x):
        return {}
    half_width, half_height = near.width / 2, near.height / 2
    low, high = (
        grid.locate(near.x - half_width, near.y - half_height),
        grid.locate(near.x + half_width, near.y + half_height),
    )
    on_map = ((high >= 0) & (low < grid.extent)).all(axis=0)
    (left, top), (right, bottom) = (ends[:, on_map].clip(0, grid.extent - 1) // PATCH for ends in (low, high))
    across, heights = grid.map.shape[1] // PATCH + 1, bottom - top + 1
    widths = (right - left + 1).repeat(heights)
    world.count_pairs(int(widths.sum()))
    numbers = concat_ranges(concat_ranges(top, heights) * across + left.repeat(heights), widths)
    return {number: _patch(grid, *divmod(number, across)) for number in np.unique(numbers).tolist()}


def _patch(grid: TileGrid, row: int, column: int) -> TileShapes:
    if (row, column) not in grid.outlined:
        forms = grid.cell_forms[row * PATCH : (row + 1) * PATCH, column * PATCH : (column + 1) * PATCH]
        rows, columns = forms.nonzero()
        cells = (rows + row * PATCH) * grid.map.shape[1] + columns + column * PATCH
        pieces = grid.forms.pieces(forms[rows, columns], grid.centers(cells))[1]
        (x, y), one_way = pieces.corners(), pieces.one_way
        upright = (y[0] == y[1]) & (y[2] == y[3])
        boxes = np.array((x[0], y[0], x[2], y[2], one_way))[:, upright].round(_DECIMALS)
        left, top, right, bottom, thin = _merged(_merged(boxes, 0), 1)
        x = np.hstack(((left, right, right, left), x[:, ~upright]))
        y = np.hstack(((top, top, bottom, bottom), y[:, ~upright]))
        grid.outlined[row, column] = x, y, np.append(thin > 0, one_way[~upright])
    x, y, one_way = grid.outlined[row, column]
    return TileShapes(Convex(np.zeros(len(one_way), np.int64), x, y, np.zeros(len(one_way))), one_way)


def _merged(boxes: Floats, axis: int) -> Floats:
    """Joins boxes that continue one another along an axis. The rows are left, top, right, bottom and one-way."""
    alike = [1 - axis, 3 - axis, 4]
    boxes = boxes[:, np.lexsort(boxes[[axis, *alike]])]
    starts = np.ones(boxes.shape[1], bool)
    starts[1:] = (boxes[alike, 1:] != boxes[alike, :-1]).any(axis=0) | (boxes[axis, 1:] != boxes[axis + 2, :-1])
    if axis:
        starts |= boxes[4] > 0  # each of a stack of platforms can be landed on
    merged = boxes[:, starts]
    merged[axis + 2] = boxes[axis + 2, np.roll(starts, -1)]
    return merged
