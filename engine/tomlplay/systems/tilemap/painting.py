"""Draws the chunks of a map that are in view, with its scenery among the layers."""

import math
from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np

from tomlplay import Canvas, World
from tomlplay.systems.backdrop import Background
from tomlplay.systems.tilemap.batches import Palette, TileBatch
from tomlplay.systems.tilemap.grid import CHUNK, TileGrid
from tomlplay.systems.tilemap.model import Layer
from tomlplay.systems.tilemap.scenery import SceneryPainter, paint_batch, shift_of
from tomlplay.systems.tilemap.state import Tiles, grid_of
from tomlplay.systems.tilemap.tints import Tints

_painters: WeakKeyDictionary[TileGrid, SceneryPainter] = WeakKeyDictionary()


def paint_tiles(world: World, canvas: Canvas) -> None:
    if not (grid := grid_of(world)):
        return
    source, position = grid.map, world.resource(Tiles).position
    if not (painter := _painters.get(grid)):
        painter = _painters[grid] = SceneryPainter(source, position)
    if source.background and not world.settings(Background):
        painter.paint(world, canvas, [source.background])
    scenery = painter.in_view(canvas)
    for number, layer in enumerate(source.layers):
        painter.paint(world, canvas, scenery.get(number, ()))
        if layer.style.opacity:
            shift = shift_of(layer.style, canvas, position)
            for row, columns in _in_view(grid, painter.palette, canvas, shift):
                drawn = [grid.drawn.setdefault((row, column), {}) for column in columns]
                batches = drawn[0].get(number)
                if batches is None or any(each.get(number) is not batches for each in drawn):
                    batches = _batches(grid, painter.palette, layer, world.resource(Tints), row, columns)
                    for each in drawn:
                        each[number] = batches
                for batch in batches:
                    paint_batch(world, canvas, batch, layer.style, shift)
    painter.paint(world, canvas, scenery.get(len(source.layers), ()))


def _in_view(
    grid: TileGrid, palette: Palette, canvas: Canvas, shift: tuple[float, float]
) -> Iterator[tuple[int, range]]:
    """Rows of chunks, with their columns. Where tiles overlap, a whole row is drawn as one, to keep them in order."""
    view, spans = canvas.view, []
    for axis, extent in enumerate((view.area.width, view.area.height)):
        side, overhang = grid.map.cell[axis] * CHUNK, palette.overhang
        start = view.corner[axis] - shift[axis] - grid.corner.item(axis)
        first, past = (start - overhang) / side, (start + extent / view.zoom + overhang) / side
        spans.append(range(max(math.floor(first), 0), math.ceil(min(past, grid.extent.item(axis) / CHUNK))))
    for row in spans[1][:: grid.map.order[1]] if spans[0] else ():
        for columns in [spans[0]] if palette.overhang else (range(each, each + 1) for each in spans[0]):
            yield row, columns


def _batches(grid: TileGrid, palette: Palette, layer: Layer, tints: Tints, row: int, columns: range) -> list[TileBatch]:
    top, left = row * CHUNK, columns.start * CHUNK
    cells = layer.cells[top : top + CHUNK, left : columns.stop * CHUNK]
    down, across = palette.seen[cells].nonzero()
    order = np.lexsort((across * grid.map.order[0], down * grid.map.order[1]))
    tiles, owners = palette.pieces(cells[down, across][order])
    down, across = down[order[owners]], across[order[owners]]
    boxes = palette.boxes[tiles]
    boxes[:, 0] += (across + left) * grid.map.cell[0]
    boxes[:, 1] += (down + top + 1) * grid.map.cell[1]
    parts = palette.batched(tiles, boxes, overlapping=palette.overhangs[tiles].any().item())
    boxes[:, :2] += grid.corner.T
    colors = None
    if tints.colors is not None and not layer.style.is_far:
        colors = tints.at(top, left, cells.shape)[down, across]
    return [
        TileBatch(palette, tiles[part], boxes[part], layer.style, None if colors is None else colors[part])
        for part in parts
    ]
