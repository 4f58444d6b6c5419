"""Turns what Tiled saved into a map."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pytiled_parser as tiled
from pytiled_parser import tiled_object

from tomlplay import Fault, exact
from tomlplay.checks import GamePlan, suggest
from tomlplay.drawing import WHITE, Cells
from tomlplay.systems.collider import Collider
from tomlplay.systems.tilemap.legend import LegendEntry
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
    var_values,
)
from tomlplay.systems.tilemap.tiled_files import beside, read_files, reading

_FLIP_X, _FLIP_Y, _DIAGONAL, _NUMBER = 1 << 31, 1 << 30, 1 << 29, (1 << 28) - 1  # the parts of a cell's value
_ANCHORS = {"left": 0.0, "right": 1.0, "top": 0.0, "bottom": 1.0}
_MOST_TILES = 1 << 16  # different ones in a map


@dataclass(frozen=True)
class _Inherited:
    """What a layer has from its own settings and from the groups that it is in."""

    layer: float
    opacity: float = 1
    tint: int = WHITE
    offset: tuple[float, float] = (0, 0)
    parallax: tuple[float, float] = (1, 1)
    blocks: int = OPEN

    def within(self, layer: tiled.Layer) -> "_Inherited":
        properties = layer.properties or {}
        return _Inherited(
            _finite(properties.get("layer", self.layer)),
            self.opacity * _finite(layer.opacity) * bool(layer.visible),
            _tinted(self.tint, layer.tint_color) if layer.tint_color else self.tint,
            (self.offset[0] + _finite(layer.offset.x), self.offset[1] + _finite(layer.offset.y)),
            (self.parallax[0] * _finite(layer.parallax_factor.x), self.parallax[1] * _finite(layer.parallax_factor.y)),
            _blocks(properties) or self.blocks,
        )


def read_tiled(game: GamePlan, name: str, legend: dict[str, LegendEntry], image: str, layer: float) -> Map:
    """`image`, unless it is empty, replaces the picture of the first tileset."""
    converter = _Converter(game, name, legend, image)
    with reading(name):
        return converter.convert(layer)


class _Converter:
    def __init__(self, game: GamePlan, name: str, legend: dict[str, LegendEntry], image: str) -> None:
        self.game, self.name, self.legend, self.image = game, name, legend, image
        self.files = read_files(game, name)
        self.map = Map(self.files.cell, self.files.shape)
        self._tilesets = sorted(self.files.tilesets, key=lambda pair: pair[0].firstgid)
        self._numbers: dict[tuple[int, int], int] = {}
        self._classes: set[str] = set()

    def convert(self, base_layer: float) -> Map:
        layers = list(_flattened(self.files.layers, _Inherited(base_layer)))
        tile_layers = [layer for layer, _ in layers if isinstance(layer, tiled.TileLayer)]
        origin = (0, 0) if self.map.shape[0] else self._fit(tile_layers)
        cells = self.map.shape[0] * self.map.shape[1] * max(len(tile_layers), 1)
        self.game.limits.check("entities", cells, f"cells in the layers of '{self.name}'")
        for tileset, _ in self._tilesets:  # so that rules can lay tiles which the map does not use yet
            for tile in (tileset.tiles or {}).values():
                if tile.class_:
                    self._tile_number(tileset.firstgid + tile.id, OPEN)
        for layer, inherited in layers:
            if isinstance(layer, tiled.TileLayer):
                self._add_tiles(layer, inherited, origin)
            elif isinstance(layer, tiled.ObjectLayer):
                for each in layer.tiled_objects:
                    self._add_object(each, inherited)
            elif isinstance(layer, tiled.ImageLayer) and layer.image.name and inherited.opacity:
                hint = "hide or remove it, and show the picture with the scene's `background`"
                raise Fault(f"'{self.name}' has an image layer, {layer.name!r:.60}, which cannot be drawn", hint=hint)
        for key, entry in self.legend.items():
            if key not in self._classes:
                raise entry.fault(
                    f"nothing in '{self.name}' has the class {key!r:.60}", "", suggest(key, self._classes)
                )
        return self.map

    def _fit(self, layers: list[tiled.TileLayer]) -> tuple[int, int]:
        """Give an infinite map the shape that holds its chunks. Gives its first column and row."""
        chunks = [chunk for layer in layers for chunk in layer.chunks or ()]
        left, top = (min((int(chunk.coordinates[axis]) for chunk in chunks), default=0) for axis in (0, 1))
        right, bottom = (
            max((int(chunk.coordinates[axis] + chunk.size[axis]) for chunk in chunks), default=1) for axis in (0, 1)
        )
        self.map.shape, self.map.blank = (bottom - top, right - left), not chunks
        self.map.corner = _finite(left * self.map.cell[0]), _finite(top * self.map.cell[1])
        return left, top

    def _add_tiles(self, layer: tiled.TileLayer, inherited: _Inherited, origin: tuple[int, int]) -> None:
        values = np.zeros(self.map.shape, np.uint32)
        parts = [(chunk.coordinates, chunk.size, chunk.data) for chunk in layer.chunks or ()]
        whole = [(origin, self.map.shape[::-1], layer.data)] if layer.data else []
        for (left, top), (width, height), data in [*parts, *whole]:
            if len(data) != height or any(len(row) != width for row in data):
                raise ValueError(f"the tiles of the layer {layer.name!r:.60} do not fill its cells exactly")
            left, top = int(left) - origin[0], int(top) - origin[1]
            values[top : top + int(height), left : left + int(width)] = np.array(data, np.uint32)
        cells, blocking = np.zeros(self.map.shape, np.int32), False
        for value, here in cells_by_value(values).items():
            number = self._tile_number(value, inherited.blocks)
            entry = self.legend.get(self._class_of(value)) if value else None
            if entry and entry.spawn:
                x, y = (
                    (along + 0.5) * self.map.cell[axis] + self.map.corner[axis] + inherited.offset[axis]
                    for axis, along in enumerate(np.divmod(here, self.map.shape[1])[::-1])
                )
                self.map.spawns.append(Spawn(entry.spawn, x, y, entry.spawned_values(self.game)))
            else:
                cells.flat[here] = number
                blocking |= self.map.tiles[number].blocks != OPEN
        displaced = inherited.offset != (0, 0) or inherited.parallax != (1, 1)
        if displaced and blocking:
            message = f"the layer {layer.name!r:.60} of '{self.name}' has solid tiles, and an offset or parallax"
            raise Fault(message, hint="they would not be drawn where they stop bodies: reset those in Tiled")
        looks = inherited.layer, inherited.opacity, inherited.tint, inherited.offset, inherited.parallax
        self.map.layers.append(Layer(cells, *looks))

    def _find(self, value: int) -> tuple[tiled.Tileset, str, int]:
        """The tileset of a cell's value, the name of its file, and the tile's number in it."""
        number = value & _NUMBER
        if at := bisect_right(self._tilesets, number, key=lambda pair: pair[0].firstgid):
            tileset, file = self._tilesets[at - 1]
            own = number - tileset.firstgid
            if own < tileset.tile_count if tileset.image else own in (tileset.tiles or {}):
                return tileset, file, own
        raise Fault(f"'{self.name}' uses tile {number}, which none of its tilesets has")

    def _class_of(self, value: int) -> str:
        tileset, _, own = self._find(value)
        tile = (tileset.tiles or {}).get(own)
        return str(tile.class_ or "") if tile else ""

    def _properties_of(self, value: int) -> tiled.Properties:
        tileset, _, own = self._find(value)
        tile = (tileset.tiles or {}).get(own)
        return (tile and tile.properties) or {}

    def _tile_number(self, value: int, layer_blocks: int) -> int:
        if value and (value, layer_blocks) not in self._numbers:
            if len(self._numbers) >= _MOST_TILES:
                raise Fault(f"'{self.name}' has more than {_MOST_TILES:,} different tiles")
            tileset, file, own = self._find(value)
            key, blocks = self._class_of(value), _blocks(self._properties_of(value))
            tile = Tile(key, blocks or layer_blocks, _flipped(self._look(tileset, file, own), value))
            if key in self.legend:
                tile = self.legend[key].applied_to(tile, self.map.cell)
            self._classes.add(key)
            self._numbers[value, layer_blocks] = self.map.add(tile, tile.name, key)
        return self._numbers[value, layer_blocks] if value else 0

    def _look(self, tileset: tiled.Tileset, file: str, own: int) -> Look:
        details = (tileset.tiles or {}).get(own)
        offset = (_finite(tileset.tile_offset.x), _finite(tileset.tile_offset.y)) if tileset.tile_offset else (0, 0)
        if not tileset.image:
            assert details
            whole = self._picture(name := beside(file, details.image))
            part = Cells(
                int(details.width or whole[0]), int(details.height or whole[1]), int(details.x), int(details.y)
            )
            # Tiled notes a picture's size when it is added, and that is out of date once the picture is drawn anew.
            if part == Cells(int(details.image_width or whole[0]), int(details.image_height or whole[1])):
                return self._fitted(Look(whole, name, offset=offset), tileset)
            spans = (part.left, part.width, whole[0]), (part.top, part.height, whole[1])
            if not all(0 <= start < start + length <= side for start, length, side in spans):
                hint = "set its Image Rect again in Tiled"
                raise Fault(f"tile {own} of the tileset {tileset.name!r:.60} does not lie within '{name}'", hint=hint)
            return self._fitted(Look(part[:2], name, cells=part, offset=offset), tileset)
        replaced = self.image and tileset is self._tilesets[0][0]
        name = self.image if replaced else beside(file, tileset.image)
        size, columns = (int(_finite(tileset.tile_width)), int(_finite(tileset.tile_height))), int(tileset.columns)
        sheet, (width, height) = (columns, -(-int(tileset.tile_count) // columns)), self._picture(name)
        margin, spacing = gaps = int(_finite(tileset.margin)), int(_finite(tileset.spacing))
        clear = tuple(tileset.transparent_color or ())[:3]
        if min(*size, *sheet) <= 0 or min(gaps) < 0:
            raise ValueError(f"the sizes in the tileset {tileset.name!r:.60} make no sense")
        snug = not any(gaps) and (replaced or (width, height) == (size[0] * sheet[0], size[1] * sheet[1]))
        frames = details.animation or () if details else ()
        animation = tuple((int(each.tile_id), max(_finite(each.duration), 1) / 1000) for each in frames)
        cells = None if snug and (replaced or not clear) else Cells(*size, margin, margin, spacing, clear)
        return self._fitted(Look(size, name, sheet, own, cells, offset=offset, animation=animation), tileset)

    def _fitted(self, look: Look, tileset: tiled.Tileset) -> Look:
        """A tileset may ask for its tiles to be drawn at the size of the map's cells."""
        if tileset.tile_render_size != "grid":
            return look
        cell, own = np.array(self.map.cell), np.array(look.size)
        size = (cell / own).min() * own if tileset.fill_mode == "preserve-aspect-fit" else cell
        x, y = size / own * look.offset + (cell - size) * (0.5, -0.5)
        return replace(look, size=tuple(size.tolist()), offset=(float(x), float(y)))

    def _picture(self, name: str) -> tuple[int, int]:
        return self.game.image_size(self.game.resolve("image", name))

    def _add_object(self, thing: tiled_object.TiledObject, inherited: _Inherited) -> None:
        """An object's class names its prefab. One without a class is a note for the map's maker, and is passed over."""
        gid = thing.gid if isinstance(thing, tiled_object.Tile) else 0
        key = str(thing.class_ or (self._class_of(gid) if gid else "") or "")
        if not (key := key or (thing.name if thing.name in self.game.prefabs else "")):
            return
        self._classes.add(key)
        entry = self.legend.get(key)
        prefab = entry.spawn if entry and entry.spawn else key
        try:
            if prefab not in self.game.prefabs:
                raise Fault(f"there is no prefab called {key!r:.60}", hint=suggest(key, self.game.prefabs))
            of_tile = self._properties_of(gid) if gid else {}  # which may have others besides vars, such as `solid`
            properties = {name: of_tile[name] for name in self.game.prefabs[prefab].var_types if name in of_tile}
            given = {name: _plain(value) for name, value in (properties | thing.properties).items()}
            values = (entry.spawned_values(self.game) if entry else {}) | var_values(self.game, prefab, given)
        except Fault as fault:
            fault.message = f"in object {thing.id!s:.20} of '{self.name}': {fault.message}"
            raise
        width, height = _finite(thing.size.width), _finite(thing.size.height)
        boxed = isinstance(thing, tiled_object.Rectangle | tiled_object.Ellipse) and min(width, height) > 0
        sine, cosine = exact.sincos(_finite(thing.rotation))
        if boxed and Collider in self.game.prefabs[prefab].components.values():
            values["collider"] = {"size": (width, height) if abs(sine) <= abs(cosine) else (height, width)}
        anchor_x, anchor_y = _anchor(self._find(gid)[0].alignment) if gid else (0, 0)
        across, down = width * (0.5 - anchor_x), height * (0.5 - anchor_y)  # objects turn about their anchor
        x = _finite(thing.coordinates.x) + inherited.offset[0] + across * cosine - down * sine
        y = _finite(thing.coordinates.y) + inherited.offset[1] + across * sine + down * cosine
        self.map.spawns.append(Spawn(prefab, np.array([x]), np.array([y]), values))


def _flattened(layers: list[tiled.Layer], outer: _Inherited) -> Iterator[tuple[tiled.Layer, _Inherited]]:
    for layer in layers:
        if isinstance(layer, tiled.LayerGroup):
            yield from _flattened(layer.layers or [], outer.within(layer))
        else:
            yield layer, outer.within(layer)


def _tinted(color: int, tint: tiled.Color) -> int:
    return int.from_bytes(bytes(round(own * part / 255) for own, part in zip(color.to_bytes(4), tint, strict=True)))


def _flipped(look: Look, value: int) -> Look:
    across, down = bool(value & _FLIP_X), bool(value & _FLIP_Y)
    if value & _DIAGONAL:  # Tiled swaps the axes and then mirrors; a sprite is mirrored and then turned
        return replace(look, flip_x=down, flip_y=not across, angle=90)
    return replace(look, flip_x=across, flip_y=down)


def _anchor(alignment: str | None) -> tuple[float, float]:
    """The point of a tile object that its position gives, as shares of its width and height."""
    words = "bottomleft" if alignment in (None, "unspecified") else str(alignment)
    across, down = (
        next((_ANCHORS[word] for word in pair if word in words), 0.5) for pair in (("left", "right"), ("top", "bottom"))
    )
    return across, down


def _blocks(properties: tiled.Properties) -> int:
    """Heeds the property however it was typed: as a bool, or as the text that Tiled offers first."""
    on = {name.lower().replace("-", "_") for name, value in properties.items() if str(value).lower() in ("true", "1")}
    return ONE_WAY if "one_way" in on else SOLID if "solid" in on else OPEN


def _plain(value: object) -> object:
    if isinstance(value, tiled.Color):
        return "#" + bytes(value).hex()
    return value.as_posix() if hasattr(value, "as_posix") else value


def _finite(value: object) -> float:
    if not isinstance(value, int | float | str):
        raise TypeError(f"{value!s:.40} is not a number")
    if not (math.isfinite(number := float(value)) and abs(number) < 1e12):
        raise ValueError(f"{value!s:.40} is too large a number")
    return number
