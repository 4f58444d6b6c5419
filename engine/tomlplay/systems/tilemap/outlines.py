"""The edges of the tiles that stop bodies, for the inspector."""

import numpy as np

from tomlplay import World
from tomlplay.arrays import Floats
from tomlplay.drawing import Rect
from tomlplay.systems.tilemap.model import SOLID
from tomlplay.systems.tilemap.state import grid_of

_MOST_CELLS = 20_000  # in view; more would be too small to tell apart


def obstacle_edges(world: World, area: Rect) -> Floats:
    if not (grid := grid_of(world)):
        return np.empty((4, 0))
    low = np.array([[area.left], [area.top]])
    cells = grid.cells_under(low, low + np.array([[area.width], [area.height]]), lambda _: None)[1]
    cells = cells[(grid.blocks.take(cells) > 0) & (len(cells) <= _MOST_CELLS)]
    forms, (row, column) = grid.cell_forms.take(cells), np.divmod(cells, grid.map.shape[1])
    cell, pieces = grid.forms.pieces(forms, grid.centers(cells))
    corners, one_way = list(zip(*pieces.corners(), strict=True)), pieces.one_way
    edges = []
    for side, (across, down) in enumerate(((0, -1), (1, 0), (0, 1), (-1, 0))):
        buried = (forms == SOLID) & (grid.lookup(grid.cell_forms, column + across, row + down) == SOLID)
        shown = ~buried[cell] & (~one_way | (side == 0))
        edges.append(np.array((*corners[side], *corners[(side + 1) % 4]))[:, shown])
    return np.hstack(edges)
