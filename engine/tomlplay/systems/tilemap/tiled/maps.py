"""Turns the layers of a map from Tiled into ours."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tomlplay import Fault
from tomlplay.arrays import Floats
from tomlplay.drawing import WHITE, Cells
from tomlplay.systems.tilemap.editors.blocking import Blocking
from tomlplay.systems.tilemap.editors.building import MapBuilder, distinct
from tomlplay.systems.tilemap.editors.files import Json, MapFiles, beside, finite, flag, number, pair, reading, whole
from tomlplay.systems.tilemap.model import OPEN, SOLID, Look, Style, Tile, Wallpaper, cells_by_value, tinted_color
from tomlplay.systems.tilemap.tiled.cells import unpacked
from tomlplay.systems.tilemap.tiled.documents import open_document
from tomlplay.systems.tilemap.tiled.objects import Objects, warn_of_missing
from tomlplay.systems.tilemap.tiled.outlines import collision_outlines
from tomlplay.systems.tilemap.tiled.properties import blocks_of, class_of, clear_color, color_of, properties_of
from tomlplay.systems.tilemap.tiled.tilesets import PlacedTile, Tileset, Tilesets, picture_of


class _Layer(NamedTuple):
    """With what it has from the groups that it is in."""

    keys: Json
    style: Style
    blocks: int | None

    @property
    def label(self) -> str:
        return f"the layer {self.keys.get('name', '')!r:.60}"


def read_tiled(files: MapFiles, builder: MapBuilder) -> None:
    root = open_document(files, files.name, "map")
    if (orientation := root.get("orientation") or "orthogonal") != "orthogonal":
        what = "staggered isometric" if orientation == "staggered" else orientation
        message = f"'{files.name}' is {what!s:.40}, and only orthogonal maps can be opened"
        raise Fault(message, hint="its cells must be rectangles: see Orientation under Map Properties")
    _MapReader(root, files, builder).read()


class _MapReader:
    def __init__(self, root: Json, files: MapFiles, builder: MapBuilder) -> None:
        self._root, self._builder, self._map = root, builder, builder.map
        known: dict[str, Tileset | Fault] = {}
        self._tilesets = Tilesets(builder, files, root.get("tilesets") or [], files.name, known)
        self._blocking = Blocking(builder)
        self._objects = Objects(builder, files, self._tilesets, known, self._blocking)
        self._numbers: dict[tuple[PlacedTile, int | None, Style], int] = {}

    def read(self) -> None:
        root, builder = self._root, self._builder
        layers = list(self._flattened(_Layer(root, Style(builder.options.layer), None)))
        first = self._set_grid([layer.keys for layer in layers if layer.keys.get("type") == "tilelayer"])
        layers = [layer._replace(style=self._with_origin(layer.style)) for layer in layers]
        order = str(root.get("renderorder"))
        self._map.order = -1 if order.startswith("left") else 1, -1 if order.endswith("up") else 1
        self._map.properties = properties_of(root)
        self._add_classes()
        for layer in layers:
            match layer.keys.get("type"):
                case "tilelayer":
                    self._add_tiles(layer, self._gids(layer.keys, first))
                case "objectgroup":
                    self._objects.add_layer(layer.keys, layer.style, layer.blocks)
                case "imagelayer":
                    self._add_picture(layer)
                case other:
                    builder.warn(f"the type {other!r:.40} is unknown, so it is passed over", place=layer.label)
        self._blocking.finish()
        self._objects.spawner.connect()

    def _with_origin(self, style: Style) -> Style:
        """Tiled's picture of a whole map has no parallax, so the origin counts only where the map scrolls."""
        origin, (rows, columns) = pair(self._root, "parallaxoriginx", "parallaxoriginy"), self._map.shape
        size = columns * self._map.cell[0], rows * self._map.cell[1]
        return replace(style, parallax_origin=origin, origin_within=size)

    def _flattened(self, group: _Layer) -> Iterator[_Layer]:
        for keys in group.keys.get("layers") or ():
            layer = self._within(group, keys)
            yield from self._flattened(layer) if keys.get("type") == "group" else [layer]

    def _within(self, group: _Layer, keys: Json) -> _Layer:
        outer, properties, label = group.style, properties_of(keys), _Layer(keys, group.style, None).label
        is_old_picture = keys.get("type") == "imagelayer" and "offsetx" not in keys
        x, y = pair(keys, "x", "y") if is_old_picture else pair(keys, "offsetx", "offsety")
        across, down = pair(keys, "parallaxx", "parallaxy", 1)
        tint, mode = color_of(keys.get("tintcolor")), keys.get("mode") or "normal"
        style = replace(
            outer,
            opacity=outer.opacity * number(keys, "opacity", 1) * flag(keys, "visible", True),
            tint=outer.tint if tint is None else tinted_color(outer.tint, tint),
            additive=outer.additive or mode == "add",
            offset=(outer.offset[0] + x, outer.offset[1] + y),
            parallax=(finite(outer.parallax[0] * across), finite(outer.parallax[1] * down)),
        )
        if mode not in ("normal", "add"):
            self._builder.warn(f"the blend mode {mode!r:.40} is drawn as Normal", "only Normal and Add work", label)
        try:
            style = replace(style, layer=number(properties, "layer", outer.layer))
        except (TypeError, ValueError):
            self._builder.warn("the property `layer` is no number, so it is passed over", place=label)
        own = blocks_of(properties)
        return _Layer(keys, style, own or (own if group.blocks is None else group.blocks))

    def _set_grid(self, layers: list[Json]) -> tuple[int, int]:
        """Gives the first column and row. An infinite map has the shape that holds its chunks."""
        root = self._root
        cell = whole(root, "tilewidth", None), whole(root, "tileheight", None)
        if not flag(root, "infinite"):
            self._builder.set_grid(cell, (whole(root, "height", None) or 1, whole(root, "width", None) or 1))
            return 0, 0
        boxes = [box for layer in layers for box, _ in self._parts(layer)]
        left, top = (min((box[axis] for box in boxes), default=0) for axis in (0, 1))
        right, bottom = (max((box[axis] + box[axis + 2] for box in boxes), default=1) for axis in (0, 1))
        self._builder.set_grid(cell, (bottom - top, right - left))
        self._map.corner, self._map.blank = (finite(left * cell[0]), finite(top * cell[1])), not boxes
        return left, top

    def _parts(self, layer: Json) -> Iterator[tuple[tuple[int, int, int, int], str | list[int]]]:
        """The left, top, width and height of each of a layer's blocks of cells, and its data."""
        for part in layer.get("chunks") or [layer]:
            if part.get("data"):
                width, height = (whole(part, side, whole(self._root, side)) for side in ("width", "height"))
                if min(width, height) < 1:
                    raise ValueError("a layer has no size")
                yield (whole(part, "x"), whole(part, "y"), width, height), part["data"]

    def _gids(self, layer: Json, first: tuple[int, int]) -> NDArray[np.uint32]:
        gids = self._builder.empty_cells().view(np.uint32)
        unclaimed = gids.size
        for (left, top, width, height), data in self._parts(layer):
            self._builder.claim(max(width * height - unclaimed, 0))
            unclaimed = max(unclaimed - width * height, 0)
            left, top = left - first[0], top - first[1]
            values = unpacked(layer, data, width, height)[max(-top, 0) :, max(-left, 0) :]
            room = gids[max(top, 0) :, max(left, 0) :][: values.shape[0], : values.shape[1]]
            room[:] = values[: room.shape[0], : room.shape[1]]
        return gids

    def _add_classes(self) -> None:
        """So that rules can lay tiles which the map does not use yet."""
        for tileset in self._tilesets.all:
            if isinstance(tileset, Tileset):
                try:
                    for tile, keys in tileset.tiles.items():
                        if class_of(keys) and tileset.look(tile):
                            self._tile_number(PlacedTile(tileset, tile, 0), None, Style(0))
                except Fault as fault:
                    if fault.place:  # in the legend
                        raise
                    self._builder.warn(f"rules cannot lay its tiles: {fault.message}", fault.hint, tileset.label)

    def _add_tiles(self, layer: _Layer, gids: NDArray[np.uint32]) -> None:
        builder, style = self._builder, layer.style
        values, which = distinct(gids)
        numbers = np.zeros(len(values), np.int32)
        placing = Style(0, offset=style.offset, parallax=style.parallax)
        places = cells_by_value(gids) if any(entry.spawn for entry in builder.legend.values()) else {}
        for index, gid in enumerate(values):
            if tile := self._tilesets.find(gid):
                numbers[index] = self._tile_number(tile.in_layer(style), layer.blocks, placing)
                if (entry := builder.legend.get(tile.class_name)) and entry.spawn:
                    builder.spawn_in_cells(entry, places[gid], gids.shape[1], self._map.cell, style)
                    numbers[index] = 0
        if style.is_far and layer.blocks:
            builder.warn(
                "it has parallax, so its tiles stop nothing", "reset its Parallax Factor in Tiled", layer.label
            )
        self._blocking.add_layer(numbers[which], style)

    def _tile_number(self, tile: PlacedTile, layer_blocks: int | None, style: Style) -> int:
        if (alike := (tile, layer_blocks, style)) not in self._numbers:
            with reading(tile.tileset.file):
                look, outlines = self._in_cell(tile)
                key, own = tile.class_name, blocks_of(tile.properties)
            shaped = SOLID if outlines and OPEN not in (own, layer_blocks) else OPEN
            made = self._builder.explained(Tile(key, own or layer_blocks or shaped, look), key)
            self._numbers[alike] = self._blocking.add_tile(made, outlines, style, made.name, key)
        return self._numbers[alike]

    def _in_cell(self, tile: PlacedTile) -> tuple[Look | None, list[Floats]]:
        """A tile's look in a layer, and its collision shapes there."""
        if not (natural := tile.look()):
            warn_of_missing(self._builder, tile)
            return None, []
        look = tile.in_box(
            natural, self._map.cell if tile.tileset.keys.get("tilerendersize") == "grid" else natural.size
        )
        written = (
            (tile.keys.get("objectgroup") or {}).get("objects") or () if self._builder.options.collision_shapes else ()
        )
        shapes = [self._objects.completed(each | {"gid": 0}, tile.tileset.file)[0] for each in written]
        self._builder.claim(
            100 * len(shapes) + sum(len(each.get("polygon") or each.get("polyline") or ()) for each in shapes)
        )
        return look, collision_outlines(shapes, natural.size, look, self._map.cell)

    def _add_picture(self, layer: _Layer) -> None:
        builder, keys = self._builder, layer.keys
        file = keys.get("image")
        if not layer.style.opacity or (file and not builder.has_backdrop(beside(builder.name, file), layer.label)):
            return
        if picture := picture_of(builder, keys, builder.name):
            width, height = size = int(picture.size[0]), int(picture.size[1])
            look = picture.cut(Cells(*size, clear=clear_color(keys), whitened=layer.style.tint != WHITE))
            if any(repeats := (flag(keys, "repeatx"), flag(keys, "repeaty"))):
                builder.add_scenery(Wallpaper(look, repeats), layer.style)
            else:
                builder.add_stamps(
                    [(builder.add_tile(Tile(look=look)), width / 2, height / 2, *size, 0, 1)], layer.style
                )
