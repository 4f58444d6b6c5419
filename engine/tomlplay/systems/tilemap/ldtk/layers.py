"""IntGrid, tile and auto layers."""

import itertools
import math
from dataclasses import replace

import numpy as np

from tomlplay.arrays import Array, Floats, Mask
from tomlplay.drawing import parse_color
from tomlplay.systems.tilemap.editors.blocking import Blocking
from tomlplay.systems.tilemap.editors.building import MapBuilder, distinct
from tomlplay.systems.tilemap.editors.files import Json, finite, number, pair, whole
from tomlplay.systems.tilemap.ldtk.tilesets import Tileset
from tomlplay.systems.tilemap.model import Look, Style, Tile, cells_by_value

_DEEPEST = 8  # tiles stacked in a cell; those above are scenery


class Layers:
    def __init__(self, builder: MapBuilder) -> None:
        self._builder, self._map = builder, builder.map
        self.blocking = Blocking(builder)

    def add_values(self, layer: Json, definition: Json, style: Style, scale: float, *, colored: bool) -> None:
        """An IntGrid. It shows its values' colours where no rules draw tiles for it."""
        builder, side, values = self._builder, whole(layer, "__gridSize", None), self._values(layer)
        numbers, stamps, places, nowhere = {}, [], cells_by_value(values), np.empty(0, np.intp)
        for index, keys in enumerate(definition.get("intGridValues") or ()):
            value = whole(keys, "value", index + 1)
            name = str(keys.get("identifier") or value)
            look = Look(self._map.cell, color=parse_color(keys["color"])) if colored else None
            tile = builder.explained(Tile(name, look=look), definition["identifier"], str(value), name)
            entry = builder.legend.get(name) or builder.legend.get(str(value))
            if entry and entry.spawn:
                builder.spawn_in_cells(entry, places.pop(value, nowhere), values.shape[1], (side, side), style)
            elif scale == 1 and side % self._map.cell[0] == 0:
                numbers[value] = self.blocking.add_tile(tile, [], style, tile.name, name)
            elif tile.look:
                stamp, size = builder.add_tile(Tile(look=tile.look)), side * scale
                builder.claim(10 * len(here := places.pop(value, nowhere)))
                centers = (np.transpose(np.divmod(here, values.shape[1])) + 0.5) * size
                stamps += [(stamp, x, y, size, size, 0, 1) for y, x in centers.tolist()]
        builder.add_stamps(stamps, style)
        if numbers:
            cells, (found, which) = builder.empty_cells(), distinct(values)
            rows, columns = (np.arange(count) // int(side // self._map.cell[0]) for count in cells.shape)
            rows, columns = rows[rows < values.shape[0]], columns[columns < values.shape[1]]
            own = np.array([numbers.get(value, 0) for value in found], np.int32)[which]
            cells[: len(rows), : len(columns)] = own[rows][:, columns]
            self.blocking.add_layer(cells, style)

    def add_tiles(self, layer: Json, definition: Json, tileset: Tileset, style: Style, scale: float) -> None:
        builder, side = self._builder, whole(layer, "__gridSize", None)
        written = [*(layer.get("gridTiles") or ()), *(layer.get("autoLayerTiles") or ())]
        builder.claim(len(written))
        indexes: dict[tuple[int, int, int, float], int] = {}
        which = np.array(
            [indexes.setdefault((*each["src"], each.get("f", 0), each.get("a", 1)), len(indexes)) for each in written],
            np.intp,
        )
        corners = np.array([each["px"] for each in written], float).reshape(len(written), 2)
        finite(np.abs(corners).sum())
        corners += np.multiply(pair(definition, "tilePivotX", "tilePivotY"), side - tileset.side)
        tiles, uses = [], cells_by_value(which) if len(which) else {}
        for index, key in enumerate(indexes):
            tile, tags = self._tile(tileset, definition, *key)
            for entry in [builder.legend[tag] for tag in tags if tag in builder.legend and builder.legend[tag].spawn]:
                builder.spawn_at(entry, *((corners[uses[index]] + tileset.side / 2) * scale + style.offset).T)
                tile = Tile()
            tiles.append(tile)
        loose = np.ones(len(which), bool)
        if scale == 1 and tileset.side == self._map.cell[0]:
            loose = self._loose(places := corners / tileset.side)
            self._stack(tiles, which[~loose], places[~loose].astype(np.intp), style)
        self._stamp(tiles, which[loose], corners[loose], tileset.side, style, scale)
        if any(tiles[index].blocks for index in np.unique(which[loose]).tolist()):
            hint = "use an IntGrid layer for what stops bodies"
            builder.warn("tiles that do not fit the map's cells stop nothing", hint, label_of(layer))

    def add_tags(self, tileset: Tileset) -> None:
        """So that rules can lay tiles which the level does not use yet."""
        for tile, tags in tileset.tags.items() if tileset.image else ():
            if not self._map.classes.issuperset(tags):
                made = self._tile(tileset, {}, *tileset.corner_of(tile), 0, 1)[0]
                self._builder.add_tile(made, made.name, *tags)

    def _tile(
        self, tileset: Tileset, definition: Json, left: int, top: int, flips: int, alpha: float
    ) -> tuple[Tile, list[str]]:
        """A tile, and its tags."""
        if look := tileset.look(int(left), int(top)):
            spare = tileset.side - look.size[0], tileset.side - look.size[1]
            offset = spare[0] * bool(flips & 1), -spare[1] * (not flips & 2)
            color = 0xFFFFFF00 | round(255 * min(max(alpha, 0), 1))
            look = replace(look, flip_x=bool(flips & 1), flip_y=bool(flips & 2), color=color, offset=offset)
        tags, layer = tileset.tags.get(tileset.tile_at(int(left), int(top)), []), definition.get("identifier", "")
        tile = self._builder.explained(Tile(look=look), layer)
        if definition.get("__type") == "IntGrid":  # its values block and have names; these only dress them
            return Tile(look=look and tile.look and replace(look, layer=tile.look.layer)), []
        name = next((tag for tag in tags if tag in self._builder.legend), tags[0] if tags else tile.name)
        return self._builder.explained(replace(tile, name=name), *tags), tags

    def _loose(self, places: Floats) -> Mask:
        """Which tiles fit no cell, or cover one that does not. `places` are their corners, in cells."""
        loose: Mask = ((places % 1 != 0) | (places < 0) | (places >= self._map.shape[::-1])).any(axis=1)
        loose |= _heights(places[:, 1] * self._map.shape[1] + places[:, 0]) >= _DEEPEST
        covered: set[tuple[int, int]] = set()
        for index, (x, y) in enumerate(places.tolist() if loose.any() else ()):
            if loose[index] or (x, y) in covered:
                loose[index] = True
                covered.update(itertools.product((math.floor(x), math.ceil(x)), (math.floor(y), math.ceil(y))))
        return loose

    def _stack(self, tiles: list[Tile], which: Array, places: Array, style: Style) -> None:
        """Put tiles in cells, with a layer for each height of their stacks."""
        cell = places[:, 1] * self._map.shape[1] + places[:, 0]
        heights = _heights(cell)
        numbers = np.array([self.blocking.add_tile(tile, [], style) for tile in tiles], np.int32)
        for height in range(heights.max(initial=0) + 1):
            cells, chosen = self._builder.empty_cells(), heights == height
            cells.flat[cell[chosen]] = numbers[which[chosen]]
            self.blocking.add_layer(cells, style)

    def _stamp(self, tiles: list[Tile], which: Array, corners: Floats, side: int, style: Style, scale: float) -> None:
        rows = np.zeros((len(tiles), 7))
        for index in np.unique(which).tolist():
            if look := tiles[index].look:
                x, y = look.offset[0] + look.size[0] / 2, side + look.offset[1] - look.size[1] / 2
                rows[index] = self._builder.add_tile(Tile(look=look)), x, y, *look.size, 0, 1
        rows = rows[which]
        rows[:, 1:3] += corners
        rows[:, 1:5] *= scale
        self._builder.add_stamps(rows[rows[:, 0] > 0], style)

    def _values(self, layer: Json) -> Array:
        columns, rows = whole(layer, "__cWid", None), whole(layer, "__cHei", None)
        if min(columns, rows) < 1:
            raise ValueError(f"{label_of(layer)} has no size")
        self._builder.claim(columns * rows)
        if written := layer.get("intGridCsv"):
            if len(written) != columns * rows:
                raise ValueError(f"the values of {label_of(layer)} do not fill its {columns} by {rows} cells")
            return np.array(written, np.int32).reshape(rows, columns)
        values = np.zeros((rows, columns), np.int32)
        for each in layer.get("intGrid") or ():  # before 0.8, where values count from 0
            values.flat[whole(each, "coordId")] = number(each, "v") + 1
        return values


def _heights(cells: Array) -> Array:
    """For each tile, how many before it are in the same cell."""
    order, heights = cells.argsort(kind="stable"), np.empty(len(cells), np.intp)
    heights[order] = np.arange(len(cells)) - cells[order].searchsorted(cells[order])
    return heights


def label_of(layer: Json) -> str:
    return f"the layer {layer.get('__identifier', '')!r:.60}"
