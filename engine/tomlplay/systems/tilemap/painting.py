"""Draws the chunks of a map that are in view. The renderer keeps each one for as long as it does not change."""

import itertools
import math

import numpy as np

from tomlplay import Canvas, World
from tomlplay.drawing import WHITE, Cells
from tomlplay.systems.tilemap.batches import TileBatch
from tomlplay.systems.tilemap.grid import CHUNK, TileGrid
from tomlplay.systems.tilemap.model import Layer, Look
from tomlplay.systems.tilemap.state import grid_of
from tomlplay.systems.tilemap.tints import Tints, tinted


def paint_tiles(world: World, canvas: Canvas) -> None:
    if not (grid := grid_of(world)):
        return
    smooth = not world.game.pixelated
    for number, layer in enumerate(grid.map.layers):
        offset = np.add(layer.offset, np.multiply(canvas.view.corner, np.subtract(1, layer.parallax))).tolist()
        with_view = layer.parallax[0] != 1, layer.parallax[1] != 1
        for chunk in _in_view(grid, canvas, offset) if layer.opacity else ():
            drawn = grid.drawn.setdefault(chunk, {})
            if number not in drawn:
                drawn[number] = _batches(grid, layer, world.resource(Tints), *chunk)
            for batch in drawn[number]:
                frame = batch.frame_at(world.time) if batch.animation else None
                canvas.sprites(
                    **batch.columns,
                    frame=batch.frames if frame is None else frame,
                    names=batch.images,
                    cells=batch.cells,
                    opacity=layer.opacity,
                    offset=(offset[0], offset[1]),
                    with_view=with_view,
                    smooth=smooth,
                    keep=("tiles", batch.key, frame),
                    screen=False,
                )


def _in_view(grid: TileGrid, canvas: Canvas, offset: list[float]) -> list[tuple[int, int]]:
    view, spans = canvas.view, []
    for axis, extent in enumerate((view.area.width, view.area.height)):
        side, overhang = grid.map.cell[axis] * CHUNK, grid.overhang
        start = view.corner[axis] - offset[axis] - grid.corner.item(axis)
        first, past = (start - overhang) / side, (start + extent / view.zoom + overhang) / side
        spans.append(range(max(math.floor(first), 0), math.ceil(min(past, grid.extent.item(axis) / CHUNK))))
    return list(itertools.product(spans[1], spans[0]))


def _batches(grid: TileGrid, layer: Layer, tints: Tints, chunk_row: int, chunk_column: int) -> list[TileBatch]:
    top, left = chunk_row * CHUNK, chunk_column * CHUNK
    cells = layer.cells[top : top + CHUNK, left : left + CHUNK]
    groups: dict[tuple[tuple[tuple[int, float], ...], Cells | None], dict[int, Look]] = {}
    for number in np.unique(cells).tolist():
        if look := grid.map.tiles[number].look:
            groups.setdefault((look.animation, look.cells), {})[number] = look
    batches = []
    for (animation, spacing), looks in groups.items():
        row, column = np.isin(cells, list(looks)).nonzero()
        names = list(dict.fromkeys(look.image for look in looks.values()))
        table = [_columns(look, layer, names) for look in looks.values()]
        which = np.searchsorted(list(looks), cells[row, column])
        values = {key: np.array([entry[key] for entry in table])[which] for key in table[0]}
        values["x"] = values["x"] + grid.corner.item(0) + (column + left) * grid.map.cell[0]
        values["y"] = values["y"] + grid.corner.item(1) + (row + top + 1) * grid.map.cell[1]
        if tints.colors is not None and layer.parallax == (1, 1):
            values["color"] = tinted(values["color"], tints.at(top, left, cells.shape)[row, column])
        frames = values.pop("frame")
        batches.append(TileBatch(values, frames, names, spacing, animation))
    return batches


def _columns(look: Look, layer: Layer, names: list[str]) -> dict[str, float | np.uint32]:
    """The arguments that draw one tile, placed from its cell's bottom left."""
    width, height = look.size
    return {
        "x": look.offset[0] + width / 2,
        "y": look.offset[1] - height / 2,
        "width": width,
        "height": height,
        "image": names.index(look.image),
        "columns": look.sheet[0],
        "rows": look.sheet[1],
        "frame": look.frame,
        "color": np.uint32(layer.tint if look.color == WHITE else look.color),
        "flip_x": look.flip_x,
        "flip_y": look.flip_y,
        "angle": look.angle,
        "layer": layer.layer if look.layer is None else look.layer,
    }
