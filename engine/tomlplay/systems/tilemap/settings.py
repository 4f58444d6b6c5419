"""A scene's `tilemap` table, and maps written as letters."""

import textwrap
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from tomlplay import (
    AnyValue,
    Between,
    Color,
    Fault,
    File,
    Flag,
    GamePlan,
    Image,
    Number,
    Place,
    PrefabName,
    Settings,
    Size,
    Text,
    Vector,
    suggest,
)
from tomlplay.systems.tilemap.model import (
    ONE_WAY,
    OPEN,
    SOLID,
    Layer,
    Look,
    Map,
    Spawn,
    Tile,
    cells_by_value,
    read_text,
    var_values,
)

_EMPTY = " ."
_LEAST_CELL = 0.01  # pixels


class LegendEntry(Settings):
    """What a letter stands for. In a map from Tiled, it adds to the tiles and objects whose class is its key."""

    frame: Annotated[Number, Between(0)] = 0
    """Draws this frame of the map's `image`. Frames count from 0, row by row."""
    image: Image = ""
    """Draws this whole image, stretched over the cell."""
    color: Color = "white"
    """Tints the picture, or without one fills the cell."""
    layer: Number = 0
    """The layer that it is drawn in, if not the map's."""
    solid: Flag = False
    """Stops bodies."""
    one_way: Flag = False
    """Stops only bodies that come down on its top."""
    name: Text = ""
    """What `tile_at` and `hit` call it. By default, its key."""
    spawn: PrefabName = ""
    """Makes an entity of this prefab at the centre of the cell."""
    vars: dict[str, AnyValue] = {}
    """Values for that entity's vars and timers."""

    def applied_to(self, tile: Tile, cell: tuple[float, float], sheet: Look | None = None) -> Tile:
        """A tile, changed by the keys that are written."""
        look = tile.look
        if self.has("image"):
            look = Look(cell, self.image)
        elif self.has("frame"):
            base = sheet or look
            if base is None:
                raise self.fault("`frame` picks from the map's `image`, and it has none", "frame")
            if self.frame >= (frames := base.sheet[0] * base.sheet[1]):
                raise self.fault(f"the sheet's frames count from 0 to {frames - 1}", "frame")
            look = replace(base, frame=int(self.frame), animation=())
        if self.has("color"):
            look = replace(look or Look(cell), color=self.color)
        if look and self.has("layer"):
            look = replace(look, layer=self.layer)
        blocks = ONE_WAY if self.one_way else SOLID if self.solid else OPEN if self.has("solid") else tile.blocks
        return Tile(self.name or tile.name, blocks, look)

    def spawned_values(self, game: GamePlan) -> dict[str, Any]:
        if not self.spawn:
            if self.has("vars"):
                raise self.fault("`vars` are for what is spawned, so this needs `spawn` too", "vars")
            return {}
        with placed(self, "vars"):
            return var_values(game, self.spawn, dict(self.vars))


class Tilemap(Settings):
    """A grid of tiles that is drawn, stops bodies and places entities. It is read once, on entering the scene."""

    rows: Text = ""
    """The map, with a line for each row and a letter of the `legend` for each cell. Dots and spaces are empty."""
    file: File = ""
    """In place of `rows`: a map saved by Tiled, as .tmx or .tmj, or a .txt file that holds the rows."""
    legend: dict[str, LegendEntry] = {}
    """What each letter stands for."""
    cell: Size = (32, 32)
    """The size of a cell, in pixels. A map from Tiled has its own."""
    image: Image = ""
    """The sheet that frames come from. For a map from Tiled, it replaces the picture of the first tileset."""
    sheet: Size = (0, 0)
    """The sheet's [columns, rows], if its frames are not the size of a cell."""
    position: Vector = (0, 0)
    """The map's top left corner."""
    layer: Number = -1
    """The layer that it is drawn in. Higher layers are on top, and sprites are in layer 0 unless they say otherwise."""

    def validate(self) -> None:
        if self.has("rows") and self.has("file"):
            raise self.fault("a tilemap takes `rows` or `file`, not both", "file")
        if self.is_fixed():
            self.read(self.game, self.source())  # so that its faults are found now

    def is_fixed(self) -> bool:
        """Whether the map is the same whenever it is read."""
        return not any(map(self.varies, ("rows", "file", "legend", "cell", "image", "sheet", "layer")))

    def source(self) -> str:
        """The letters, or the file's name."""
        return str(self.file if self.has("file") else self.rows)

    def written(self) -> tuple[Place, ...]:
        """Equal for scenes that inherit the table and leave it as it is."""
        own = map(self.place_of, filter(self.has, ("rows", "file", "cell", "image", "sheet", "layer")))
        return *own, *(entry.place_of() for entry in self.legend.values())

    def is_tiled(self) -> bool:
        return self.has("file") and _is_tiled(self.source())

    def read(self, game: GamePlan, source: str) -> Map:
        with placed(self, "file" if self.has("file") else "rows"):
            if not self.has("file"):
                return self._read_letters(game, source)
            if not _is_tiled(source):
                return self._read_letters(game, read_text(game, source))
            for key in filter(self.has, ("cell", "sheet")):
                raise self.fault(f"a map from Tiled has its own `{key}`, so this would do nothing", key)
            from tomlplay.systems.tilemap.tiled import read_tiled

            return read_tiled(game, source, self)

    def _read_letters(self, game: GamePlan, text: str) -> Map:
        cell = (self.cell.x, self.cell.y)
        if min(cell) < _LEAST_CELL:
            raise self.fault("a cell needs a width and a height", "cell")
        lines = textwrap.dedent(unicodedata.normalize("NFC", text).replace("\r\n", "\n")).strip("\n").split("\n")
        lines = [line.rstrip() for line in lines]
        shape = len(lines), max(1, *map(len, lines))
        game.limits.check("entities", shape[0] * shape[1], "cells in a map")
        letters = np.array([line.ljust(shape[1]) for line in lines]).view(np.uint32).reshape(shape)
        result, sheet = Map(cell, shape, blank=not any(lines)), self._sheet(game, cell)
        cells, unexplained = np.zeros(shape, np.int32), cells_by_value(letters)
        for key, entry in self.legend.items():
            if len(letter := unicodedata.normalize("NFC", key)) != 1:
                raise entry.fault(f"a key of the legend is one letter, and {key!r:.40} is not")
            tile, values = entry.applied_to(Tile(key), cell, sheet), entry.spawned_values(game)
            here = unexplained.pop(ord(letter), np.empty(0, np.intp))
            if entry.spawn:
                row, column = np.divmod(here, shape[1])
                result.spawns.append(Spawn(entry.spawn, (column + 0.5) * cell[0], (row + 0.5) * cell[1], values))
            if tile.look or tile.blocks or entry.name or not entry.spawn:
                cells.flat[here] = result.add(tile, tile.name, key)
        if strays := [here.item(0) for code, here in unexplained.items() if chr(code) not in _EMPTY]:
            row, column = divmod(min(strays), shape[1])
            letter = lines[row][column]
            hint = "use spaces, not tabs" if letter == "\t" else suggest(letter, self.legend)
            raise Fault(f"{letter!r} (row {row + 1}, column {column + 1} of the map) is not in the legend", hint=hint)
        result.layers.append(Layer(cells, self.layer))
        return result

    def _sheet(self, game: GamePlan, cell: tuple[float, float]) -> Look | None:
        if not self.image:
            return None
        if self.has("sheet"):
            columns, rows = self.sheet
        else:
            width, height = game.image_size(self.image)
            columns, rows = width / cell[0], height / cell[1]
        if min(columns, rows) < 1 or columns % 1 or rows % 1 or columns * rows > 1 << 24:
            key = "sheet" if self.has("sheet") else "image"
            raise self.fault("the image does not divide into whole frames", key, "write sheet = [columns, rows]")
        return Look(cell, self.image, (int(columns), int(rows)))


def _is_tiled(file: str) -> bool:
    return not file.lower().endswith(".txt")


@contextmanager
def placed(settings: Settings, key: str) -> Iterator[None]:
    """Point faults that have no place yet at a key."""
    try:
        yield
    except Fault as fault:
        raise fault.at(settings.place_of(key)) from None
