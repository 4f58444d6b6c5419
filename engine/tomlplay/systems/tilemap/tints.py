"""Colours that rules lay over cells, for fog and light."""

import numpy as np

from tomlplay import Color, Vector, World
from tomlplay.drawing import WHITE
from tomlplay.systems.tilemap.model import Colors
from tomlplay.systems.tilemap.state import needed_grid


class Tints:
    def __init__(self) -> None:
        self.colors: Colors | None = None
        """By row and column. After an edit of the map, its shape may not be the map's."""

    def at(self, row: int, column: int, shape: tuple[int, ...]) -> Colors:
        """A copy of the tints of a box of cells."""
        found = np.full(shape, WHITE, np.uint32)
        if self.colors is not None:
            held = self.colors[row : row + shape[0], column : column + shape[1]]
            found[: held.shape[0], : held.shape[1]] = held
        return found


def tint_tile(world: World, point: Vector, color: Color) -> None:
    """Tints whatever tile is in the cell at a point, until it is tinted again. White takes the tint away."""
    grid, tints = needed_grid(world), world.resource(Tints)
    if cell := grid.cell_of(point.x, point.y):
        if tints.colors is None or cell[0] >= tints.colors.shape[0] or cell[1] >= tints.colors.shape[1]:
            held = (0, 0) if tints.colors is None else tints.colors.shape
            tints.colors = tints.at(0, 0, tuple(map(max, held, grid.map.shape)))
        if tints.colors.item(cell) != color:
            tints.colors[cell] = color
            grid.redraw(*cell)
