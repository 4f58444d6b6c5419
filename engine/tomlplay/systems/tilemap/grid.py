"""A map's cells as they are now, for looking things up."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from tomlplay.arrays import Array, Floats, Indices, Mask
from tomlplay.systems.tilemap.batches import TileBatch
from tomlplay.systems.tilemap.forms import Forms
from tomlplay.systems.tilemap.model import SOLID, Map, unknown_tile
from tomlplay.systems.tilemap.walls import Parts, Walls

CHUNK = 64
"""Cells along the side of the squares in which a map is drawn."""
PATCH = 32
"""The same for `tile_shapes`."""
_HAIR = 1e-6  # pixels


class TileGrid:
    """Vectors are arrays of two rows, x and y. A cell's number counts row by row."""

    def __init__(self, source: Map, position: tuple[float, float]) -> None:
        self.map = replace(source, layers=[replace(layer, cells=layer.cells.copy()) for layer in source.layers])
        self.cell = np.array(source.cell, float)[:, None]
        self.corner = np.add(position, source.corner)[:, None]
        self.extent = np.array(source.shape[::-1])[:, None]
        names = list(dict.fromkeys(tile.name for tile in source.tiles))
        self.names = np.array(names, object)
        self.numbers = {name: number for number, name in enumerate(names)}
        self.tile_names = np.array([self.numbers[tile.name] for tile in source.tiles], np.int32)
        self._tile_blocks = np.array([tile.blocks for tile in source.tiles], np.uint8)
        self.blocks = np.zeros(source.shape, np.uint8)
        self.blocker_names = np.zeros(source.shape, np.int32)
        self.top_names = np.zeros(source.shape, np.int32)
        self.drawn: dict[tuple[int, int], dict[int, list[TileBatch]]] = {}
        """The painter's work, by the chunk's row and column and then by layer. A change of tile drops its chunk's."""
        self.outlined: dict[tuple[int, int], tuple[Floats, Floats, Mask]] = {}
        """The work of `tile_shapes`, by the patch's row and column."""
        self._walls: Walls | None = None
        self.forms = Forms(source.tiles, self.cell)
        self.cell_forms: Array = self.blocks
        """Each cell's number among the `forms`."""
        self._combine()

    def lay(self, row: int, column: int, name: str) -> None:
        """Make a tile the only one in its cell."""
        if name not in self.map.by_name:
            raise unknown_tile(name, self.map.by_name)
        if not (layers := self.map.near_cells):
            return
        own = layers[: len(layers) - self.map.spilled_layers]
        home = next((cells for cells in own if cells.item(row, column)), layers[0])
        for cells in layers:
            cells[row, column] = 0
        home[row, column] = number = self.map.by_name[name]
        blocks = self.map.tiles[number].blocks
        if (blocks == SOLID) != (self.blocks.item(row, column) == SOLID):
            self._walls = None
        self.blocks[row, column] = blocks
        if self.forms.in_use:
            if self.cell_forms.item(row, column) != (form := self.forms.blocking.item(number)):
                self._walls = None
            self.cell_forms[row, column] = form
        self.top_names[row, column] = own_name = self.tile_names.item(number)
        self.blocker_names[row, column] = own_name if blocks else 0
        self.outlined.pop((row // PATCH, column // PATCH), None)
        self.redraw(row, column)

    def redraw(self, row: int, column: int) -> None:
        self.drawn.pop((row // CHUNK, column // CHUNK), None)

    def walls(self, count: Callable[[int], None]) -> Walls:
        """The solid tiles as they are now. `count` is told of the work that is done with them."""
        if self._walls is None:
            solid = self.blocks == SOLID
            self._walls = Walls(solid, count)
            if self.forms.in_use and not np.array_equal(solid, whole := self.cell_forms == SOLID):
                self._walls.parts = Parts(Walls(whole, count), self._cut)
        return self._walls

    def in_cells(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Points, measured in cells from the map's corner."""
        points: Floats = (np.array((x, y)) - self.corner) / self.cell
        return points

    def cell_of(self, x: float, y: float) -> tuple[int, int] | None:
        """The row and the column of one point, if it is on the map."""
        column, row = (x - self.corner.item(0)) / self.map.cell[0], (y - self.corner.item(1)) / self.map.cell[1]
        rows, columns = self.map.shape
        return (int(row), int(column)) if 0 <= row < rows and 0 <= column < columns else None

    def locate(self, x: ArrayLike, y: ArrayLike) -> Indices:
        """The column and the row of each point. Those off the map are just off it."""
        cells: Indices = np.floor(self.in_cells(x, y)).clip(-1, self.extent).astype(np.intp)
        return cells

    def at(self, table: Array, x: Floats, y: Floats) -> Array:
        """A table's value at each point, and 0 off the map."""
        return self.lookup(table, *self.locate(x, y))

    def lookup(self, table: Array, column: Indices, row: Indices) -> Array:
        """A table's value for each cell, and 0 off the map."""
        rows, columns = self.map.shape
        inside = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
        return table.take(row * columns + column, mode="clip") * inside

    def cells_under(self, low: Floats, high: Floats, count: Callable[[int], None]) -> tuple[Indices, Indices]:
        """Each pair of a box and a cell that it overlaps: the box's index and the cell's number."""
        bounds = (np.array((low, high)) - self.corner) / self.cell
        np.ceil(bounds[1], bounds[1])
        first, past = np.minimum(np.maximum(bounds, 0.0), self.extent, out=bounds).astype(np.intp)  # rounds down
        across, down = past - first
        counts = across * down
        ends = counts.cumsum()
        count(total := ends.item(-1))
        box = np.arange(len(counts)).repeat(counts)
        nth, across = np.arange(total) - (ends - counts).take(box), across.take(box)
        row, columns = (nth / across).astype(np.intp), self.map.shape[1]  # floats divide far quicker
        return box, (first[1] * columns + first[0]).take(box) + row * (columns - across) + nth

    def blocked_at(self, x: Floats, y: Floats) -> Mask:
        """Whether each point is in a solid or one-way tile."""
        forms = self.at(self.cell_forms, x, y)
        blocked: Mask = forms > 0
        if self.forms.in_use and len(shaped := (forms > SOLID).nonzero()[0]):
            points = np.array(np.broadcast_arrays(x, y))[:, shaped]
            column, row = self.locate(*points)
            owner, pieces = self.forms.pieces(forms[shaped], self.centers(row * self.map.shape[1] + column))
            blocked[shaped] = False
            blocked[shaped[owner[pieces.holds(points[:, owner])]]] = True
        return blocked

    def overlapped(self, tiles: Array, cells: Indices, center: Floats, half: Floats) -> Indices:
        """Which of some boxes overlap the shapes of tiles, given that each overlaps its tile's cell."""
        if not self.forms.in_use:
            return np.arange(len(cells))
        owner, pieces = self.forms.pieces(self.forms.covering[tiles], self.centers(cells))
        return owner[pieces.overlap(center[:, owner], half[:, owner])]

    def _cut(self, starts: Floats, ends: Floats, count: Callable[[int], None]) -> Mask:
        """Whether each line, measured in cells, passes through a solid shape that fills only part of its cell."""
        crossed, run = np.zeros(starts.shape[1], bool), ends - starts
        sides = np.array((-starts, self.extent - starts)) / run
        first, last = np.fmin(*sides).max(axis=0).clip(0, 1), np.fmax(*sides).min(axis=0).clip(0, 1)
        first, last = np.nan_to_num(first), np.nan_to_num(last, nan=1)
        # The part over the map is cut into stretches that each lie in few cells.
        stretches = np.ceil((abs(run) * (last - first)).min(axis=0).clip(1, self.extent.max())).astype(np.intp)
        count(int(stretches.sum()))
        line = np.arange(len(crossed)).repeat(stretches)
        nth = np.arange(len(line)) - (stretches.cumsum() - stretches)[line]
        shares = first[line] + (last - first)[line] * np.array((nth, nth + 1)) / stretches[line]
        starts, run = starts * self.cell + self.corner, run * self.cell
        points = starts[:, line] + run[:, line] * shares[:, None]
        stretch, cells = self.cells_under(points.min(axis=0) - _HAIR, points.max(axis=0) + _HAIR, count)
        shaped = self.cell_forms.take(cells) > SOLID
        owner, pieces = self.forms.pieces(self.cell_forms.take(cells[shaped]), self.centers(cells[shaped]))
        line = line[stretch[shaped][owner]]
        crossed[line[pieces.cut(starts[:, line], (starts + run)[:, line]) & ~pieces.one_way]] = True
        return crossed

    def centers(self, cells: Indices) -> Floats:
        centers: Floats = (np.array(np.divmod(cells, self.map.shape[1])[::-1]) + 0.5) * self.cell + self.corner
        return centers

    def _combine(self) -> None:
        blocks, blocker_names, top_names = self.blocks, self.blocker_names, self.top_names
        for cells in (layers := self.map.near_cells):
            own, names = self._tile_blocks[cells], self.tile_names[cells]
            np.copyto(blocker_names, names, where=(own >= blocks) & (own > 0))
            np.copyto(top_names, names, where=names > 0)
            np.maximum(blocks, own, out=blocks)
        if self.forms.in_use and layers:
            self.cell_forms = self.forms.stacked(layers)
