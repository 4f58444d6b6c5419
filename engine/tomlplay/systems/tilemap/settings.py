"""A scene's `tilemap` table, and maps written as letters."""

import math
import textwrap
import unicodedata
from typing import Annotated

import numpy as np

from tomlplay import Fault, Flag, Image, Number, Settings, Size, Text, Vector
from tomlplay.arrays import Array
from tomlplay.checks import GamePlan, Place, suggest
from tomlplay.drawing import Cells
from tomlplay.fields import Between, File
from tomlplay.systems.sprites import cells_between_gaps
from tomlplay.systems.tilemap.legend import LegendEntry, check_keys, placed
from tomlplay.systems.tilemap.model import (
    Layer,
    Look,
    Map,
    Spawn,
    Style,
    Tile,
    UnknownLevel,
    cells_by_value,
    unknown_tile,
)
from tomlplay.systems.tilemap.reading import read_text

_EMPTY = " .\0"
_SIZED = "\0"  # begins the source of a map that has a `size`, which no rows or file's name can
_LEVEL = "\n"  # comes between the names of a file and of its level
_SOURCE_KEYS = ("rows", "file", "level", "size", "fill")
_SHEET_KEYS = ("sheet", "margin", "spacing")
_OTHER_KEYS = ("cell", "image", *_SHEET_KEYS, "layer", "collision_shapes")
_LEAST_CELL = 0.01  # pixels


class Tilemap(Settings):
    """A grid of tiles that is drawn, stops bodies and places entities. It is read once, on entering the scene."""

    rows: Text = ""
    """The map, with a line for each row and a letter of the `legend` for each cell. Dots and spaces are empty."""
    file: File = ""
    """In place of `rows`: a map from Tiled (.tmx, .tmj), a project from LDtk (.ldtk), or a .txt file of rows."""
    level: Text = ""
    """Which level of an LDtk project: its name, "World/Level", its iid, or its number from 0. By default the first."""
    size: Size = (0, 0)
    """In place of `rows`: the [columns, rows] of a map that rules will make with `set_tile`."""
    fill: Text = ""
    """With `size`: the tile that every cell starts as. By default they are empty."""
    legend: dict[str, LegendEntry] = {}
    """What each letter stands for."""
    cell: Size = (32, 32)
    """The size of a cell, in pixels. A map from Tiled or LDtk has its own."""
    image: Image = ""
    """The sheet that frames come from. For a map from Tiled or LDtk, it replaces the picture of the first tileset."""
    sheet: Size = (0, 0)
    """The sheet's [columns, rows], if its frames are not the size of a cell."""
    margin: Annotated[Number, Between(0)] = 0
    """Pixels of the sheet around its frames."""
    spacing: Annotated[Number, Between(0)] = 0
    """Pixels between its frames."""
    position: Vector = (0, 0)
    """The map's top left corner."""
    layer: Number = -1
    """The layer that it is drawn in. Higher layers are on top, and sprites are in layer 0 unless they say otherwise."""
    collision_shapes: Flag = True
    """Whether the shapes that tiles have in Tiled's collision editor stop bodies."""

    def validate(self) -> None:
        if self.has("rows") and self.has("file"):
            raise self.fault("a tilemap takes `rows` or `file`, not both", "file")
        for key in filter(self.has, ("rows", "file") if self.has("size") else ()):
            raise self.fault(f"a tilemap takes `size` or `{key}`, not both", "size", "for a cell's size, write `cell`")
        if self.has("fill") and not self.has("size"):
            raise self.fault("`fill` needs a `size` to fill", "fill", "write size = [columns, rows]")
        if self.has("level") and not (self.varies("file") or self.is_from_editor()):
            raise self.fault("`level` needs an LDtk project to choose from", "level", 'write file = "world.ldtk"')
        if self.is_fixed():
            source = self.read(self.game, self.source())  # so that its faults are found now
            if self.is_from_editor():
                check_keys(self.legend, source.classes, f"'{self.file}'")

    def is_fixed(self) -> bool:
        """Whether the map is the same whenever it is read."""
        return not any(map(self.varies, (*_SOURCE_KEYS, "legend", *_OTHER_KEYS)))

    def source(self) -> str:
        """The letters, the file's name and level, or the size and fill."""
        if self.has("size"):
            size = self.size
            return f"{_SIZED}{float(size.x)} {float(size.y)} {self.fill}"
        if not self.has("file"):
            return str(self.rows)
        return f"{self.file}{_LEVEL}{self.level}" if self.level else str(self.file)

    def keeps(self, source: str) -> bool:
        """Whether a source that was worked out on entering the scene still stands, rather than what is written now."""
        return any(map(self.varies, _SOURCE_KEYS)) and source.startswith(_SIZED) == self.has("size")

    def written(self) -> tuple[Place, ...]:
        """Equal for scenes that inherit the table and leave it as it is."""
        own = map(self.place_of, filter(self.has, (*_SOURCE_KEYS, *_OTHER_KEYS)))
        return *own, *(entry.place_of() for entry in self.legend.values())

    def is_from_editor(self) -> bool:
        return self.has("file") and not _holds_letters(self.file)

    def read(self, game: GamePlan, source: str) -> Map:
        if self.has("size"):
            with placed(self, "size"):
                return self._read_filled(game, source)
        with placed(self, "file" if self.has("file") else "rows"):
            if not self.has("file"):
                return self._read_letters(game, source)
            file, _, level = source.partition(_LEVEL)
            if _holds_letters(file):
                return self._read_letters(game, read_text(game, file))
            return self._read_saved(game, file, level)

    def _read_saved(self, game: GamePlan, file: str, level: str) -> Map:
        from tomlplay.systems.tilemap.formats import MapOptions, read_saved_map  # most games have no use for them

        for key in filter(self.has, ("cell", *_SHEET_KEYS)):
            raise self.fault(f"a map from Tiled or LDtk has its own `{key}`, so this would do nothing", key)
        options = MapOptions(self.legend, self.image, self.layer, level, self.collision_shapes)
        same = self.written(), file, level, self.image, self.layer, self.collision_shapes
        try:
            return read_saved_map(game, file, options, None if self.varies("legend") else same)
        except UnknownLevel as fault:
            raise fault.at(self.place_of("level")) from None

    def _read_filled(self, game: GamePlan, source: str) -> Map:
        across, down, fill = source.removeprefix(_SIZED).split(" ", 2)
        columns, rows = float(across), float(down)
        if min(columns, rows) < 1 or columns % 1 or rows % 1:
            raise Fault(f"a map's `size` is whole numbers of columns and rows, from 1 up, not [{columns:g}, {rows:g}]")
        game.limits.check("entities", columns * rows, "cells in a map")
        keys = {entry.name: key for key, entry in reversed(self.legend.items())} | {key: key for key in self.legend}
        if fill not in (*keys, "", ".", " "):
            raise unknown_tile(fill, keys).at(self.place_of("fill"))
        letter = unicodedata.normalize("NFC", keys.get(fill, fill)) if fill else ""
        return self._from_letters(game, np.full((int(rows), int(columns)), ord(letter[:1] or "\0"), np.uint32))

    def _read_letters(self, game: GamePlan, text: str) -> Map:
        lines = textwrap.dedent(unicodedata.normalize("NFC", text).replace("\r\n", "\n")).strip("\n").split("\n")
        lines = [line.rstrip() for line in lines]
        shape = len(lines), max(1, *map(len, lines))
        game.limits.check("entities", shape[0] * shape[1], "cells in a map")
        letters = np.array([line.ljust(shape[1]) for line in lines]).view(np.uint32).reshape(shape)
        return self._from_letters(game, letters, blank=not any(lines))

    def _from_letters(self, game: GamePlan, letters: Array, *, blank: bool = False) -> Map:
        """`letters` holds the code point of each cell."""
        cell, shape = (self.cell.x, self.cell.y), (letters.shape[0], letters.shape[1])
        if min(cell) < _LEAST_CELL:
            raise self.fault("a cell needs a width and a height", "cell")
        result, sheet = Map(cell, shape, blank=blank), self._sheet(game, cell)
        cells, unexplained = np.zeros(shape, np.int32), cells_by_value(letters)
        for key, entry in self.legend.items():
            if len(letter := unicodedata.normalize("NFC", key)) != 1:
                raise entry.fault(f"a key of the legend is one letter, and {key!r:.40} is not")
            tile, values = entry.applied_to(Tile(key), cell, sheet), entry.spawned_values(game)
            here = unexplained.pop(ord(letter), np.empty(0, np.intp))
            if entry.spawn:
                down, across = np.divmod(here, shape[1])
                result.spawns.append(Spawn(entry.spawn, (across + 0.5) * cell[0], (down + 0.5) * cell[1], values))
            if tile.look or tile.blocks or entry.name or not entry.spawn:
                cells.flat[here] = result.add(tile, tile.name, key)
        if strays := [here.item(0) for code, here in unexplained.items() if chr(code) not in _EMPTY]:
            row, column = divmod(min(strays), shape[1])
            letter = chr(letters.item(row, column))
            hint = "use spaces, not tabs" if letter == "\t" else suggest(letter, self.legend)
            raise Fault(f"{letter!r} (row {row + 1}, column {column + 1} of the map) is not in the legend", hint=hint)
        result.layers.append(Layer(cells, Style(self.layer)))
        return result

    def _sheet(self, game: GamePlan, cell: tuple[float, float]) -> Look | None:
        if not self.image:
            return None
        size, margin, spacing = game.image_size(self.image), self.margin, self.spacing
        if self.has("sheet"):
            columns, rows = self.sheet
        elif margin or spacing:  # as in Tiled, as many as fit
            columns, rows = ((size[axis] - margin + spacing) // (cell[axis] + spacing) for axis in (0, 1))
        else:
            columns, rows = size[0] / cell[0], size[1] / cell[1]
        if min(columns, rows) < 1 or columns % 1 or rows % 1 or columns * rows > 1 << 24:
            key = "sheet" if self.has("sheet") else "image"
            raise self.fault("the image does not divide into whole frames", key, "write sheet = [columns, rows]")
        cells = None
        if (margin or spacing) and self.has("sheet"):
            with placed(self, "sheet"):
                cells = cells_between_gaps(self.image, size, (columns, rows), margin, spacing)
        elif margin or spacing:
            cells = Cells(math.ceil(cell[0]), math.ceil(cell[1]), int(margin), int(margin), int(spacing))
        return Look(cell, self.image, (int(columns), int(rows)), cells=cells)


def _holds_letters(file: str) -> bool:
    return file.lower().endswith(".txt")
