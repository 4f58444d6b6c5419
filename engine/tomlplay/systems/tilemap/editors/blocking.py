"""Gives cells the outlines that stop bodies, which may reach out of their tiles' own cells."""

import itertools
import math
from collections import defaultdict
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tomlplay.arrays import Floats, Indices
from tomlplay.systems.tilemap.editors.building import MapBuilder
from tomlplay.systems.tilemap.model import OPEN, Style, Tile, cells_by_value
from tomlplay.systems.tilemap.shapes import WHOLE, Shape, polygon

WHOLE_CELL = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
_Parts = dict[tuple[int, int], tuple[Shape, ...]]
"""By the columns and rows from a tile's own cell."""
_SLIVER = 0.05  # the share of a cell that a shape drawn freehand may stray into it by


class Blocking:
    def __init__(self, builder: MapBuilder) -> None:
        self._builder = builder
        self._spilled: dict[int, dict[tuple[int, int], Tile]] = {}
        """By a tile's index: the unseen tiles that it puts around itself."""
        self._cells: dict[int, NDArray[np.int32]] = {}
        """The layers of those, by how they block."""
        self._merged: dict[Tile, int] = {}
        self._work = 0

    def add_tile(self, tile: Tile, outlines: list[Floats], style: Style, *names: str) -> int:
        """`outlines` are polygons, in shares of the cell. `style` is that of the tile's layer."""
        builder, offset = self._builder, (0, 0) if style.is_far else style.offset
        if tile.shapes:  # the legend has given it others
            outlines = [_corners(shape) for shape in tile.shapes] if any(offset) else []
        if not (outlines or (tile.blocks and any(offset))):
            return builder.add_tile(tile, *names)
        shift = np.divide(offset, builder.map.cell)
        parts = self._cut([outline + shift for outline in outlines or [WHOLE_CELL]])
        own = parts.pop((0, 0), ())
        number = builder.add_tile(replace(tile, blocks=tile.blocks if own else OPEN, shapes=_plain(own)), *names)
        if parts and tile.blocks:
            self._spilled[number] = {step: Tile(tile.name, tile.blocks, None, part) for step, part in parts.items()}
        return number

    def add_layer(self, cells: NDArray[np.int32], style: Style) -> None:
        """Add a layer to the map, and block the cells that its tiles reach into."""
        self._builder.add_layer(cells, style)
        if style.is_far or not self._spilled:
            return
        for number, here in cells_by_value(cells).items():
            row, column = np.divmod(here, cells.shape[1])
            for (across, down), tile in self._spilled.get(number, {}).items():
                self._block(column + across, row + down, tile)

    def add_outline(self, tile: Tile, outline: Floats) -> None:
        """Block a polygon that lies anywhere on the map, in pixels."""
        source, alike = self._builder.map, defaultdict(list)
        for cell, shapes in self._cut([((outline - source.corner) / source.cell).round(9)]).items():
            alike[shapes].append(cell)
        for shapes, cells in alike.items():
            column, row = np.transpose(cells)
            self._block(column, row, Tile(tile.name, tile.blocks, None, shapes))

    def finish(self) -> None:
        for cells in self._cells.values():
            self._builder.add_layer(cells, Style(0, opacity=0))
        self._builder.map.spilled_layers = len(self._cells)

    def _block(self, column: Indices, row: Indices, tile: Tile) -> None:
        self._count(len(row) // 16 + 10)
        rows, columns = self._builder.map.shape
        inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
        if len(targets := (row * columns + column)[inside]):
            if tile.blocks not in self._cells:
                self._cells[tile.blocks] = self._builder.empty_cells()
            layer = self._cells[tile.blocks].reshape(-1)
            for before, chosen in cells_by_value(layer[targets]).items():
                layer[targets[chosen]] = self._together(self._builder.map.tiles[before], tile)

    def _together(self, before: Tile, tile: Tile) -> int:
        shapes = () if before.blocks and not before.shapes else _plain((*before.shapes, *tile.shapes))
        self._count(len(shapes) + 10)
        if (merged := replace(tile, name=before.name or tile.name, shapes=shapes)) not in self._merged:
            self._merged[merged] = self._builder.add_tile(merged)
        return self._merged[merged]

    def _cut(self, outlines: list[Floats]) -> _Parts:
        parts: _Parts = {}
        for outline in outlines:
            low, high = outline.min(axis=0).tolist(), outline.max(axis=0).tolist()
            spans = [_span(low[axis], high[axis]) for axis in (0, 1)]
            self._count(len(spans[0]) * len(spans[1]) * (len(outline) ** 2 // 4 + 10))
            for step in itertools.product(*spans):
                if shapes := polygon([(x, y) for x, y in (outline - step).tolist()]):
                    parts[step] = parts.get(step, ()) + shapes  # type: ignore[index, arg-type]
        return parts

    def _count(self, steps: int) -> None:
        self._work += steps
        self._builder.game.limits.check("steps", self._work, f"steps to lay the shapes in '{self._builder.name}'")


def _span(low: float, high: float) -> range:
    """The cells that a stretch lies in."""
    return range(math.floor(low + _SLIVER), math.ceil(high - _SLIVER)) or range(
        middle := math.floor((low + high) / 2), middle + 1
    )


def _plain(shapes: tuple[Shape, ...]) -> tuple[Shape, ...]:
    """Cells that are solid throughout are quicker for bodies."""
    return () if WHOLE in shapes else tuple(dict.fromkeys(shapes))


def _corners(shape: Shape) -> Floats:
    left, right, top, bottom = shape
    return np.array([(left, top[0]), (right, top[1]), (right, bottom[1]), (left, bottom[0])])
