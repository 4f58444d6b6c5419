"""Object layers: what is spawned, and the tiles and text that are only drawn."""

from dataclasses import replace

from tomlplay import Fault, exact
from tomlplay.drawing import BLACK, Rect
from tomlplay.systems.tilemap.editors.blocking import Blocking
from tomlplay.systems.tilemap.editors.building import MapBuilder
from tomlplay.systems.tilemap.editors.files import Json, MapFiles, beside, flag, named_in, number, pair, reading, whole
from tomlplay.systems.tilemap.editors.matching import MapPoint
from tomlplay.systems.tilemap.editors.spawning import MapObject, Spawner
from tomlplay.systems.tilemap.model import OPEN, Caption, Look, Style, Tile, turned
from tomlplay.systems.tilemap.tiled.documents import open_document
from tomlplay.systems.tilemap.tiled.outlines import corners, outline_of
from tomlplay.systems.tilemap.tiled.properties import blocks_of, class_of, color_of, properties_of
from tomlplay.systems.tilemap.tiled.tilesets import PlacedTile, Tileset, Tilesets

_SHARES = {"center": 0.5, "right": 1.0, "bottom": 1.0}
_SHAPES = ("point", "ellipse", "capsule", "polygon", "polyline", "text")
_LARGEST_FONT = 1000


class Objects:
    def __init__(
        self,
        builder: MapBuilder,
        files: MapFiles,
        tilesets: Tilesets,
        known: dict[str, Tileset | Fault],
        blocking: Blocking,
    ) -> None:
        self._builder, self._files, self._known = builder, files, known
        self._tilesets, self._blocking = tilesets, blocking
        self.spawner = Spawner(builder)
        self._templates: dict[str, tuple[Json, Tilesets]] = {}
        self._looks: dict[PlacedTile, Look | None] = {}
        self._numbers: dict[tuple[PlacedTile, str, object], int] = {}

    def add_layer(self, layer: Json, style: Style, blocks: int | None) -> None:
        """`blocks` is what the properties of the layer and its groups say."""
        drawn: list[tuple[float, Caption | tuple[float, ...]]] = []
        for written in layer.get("objects") or ():
            thing, tile = self.completed(written, self._files.name)
            key, label = class_of(thing) or (tile.class_name if tile else ""), _label(thing)
            key = key or (name if (name := thing.get("name")) in self._builder.game.prefabs else "")
            is_drawn = tile or thing.get("text")
            wall = None if is_drawn or style.is_far else self._wall(thing, key, blocks)
            otherwise = "only drawn" if is_drawn else "" if wall else "passed over"
            if key and (prefab := self.spawner.prefab_of(key, label, otherwise)):
                self.spawner.spawn(key, prefab, self._as_object(thing, tile, prefab, style.offset))
            elif wall:
                self._add_wall(thing, wall, style)
            elif is_drawn and style.opacity and flag(thing, "visible", True):
                self._builder.claim(10)
                if item := self._stamp(thing, tile.in_layer(style), key) if tile else self._caption(thing):
                    drawn.append((number(thing, "y"), item))
        if layer.get("draworder") != "index":
            drawn.sort(key=lambda each: each[0])
        stamps: list[tuple[float, ...]] = []
        for _, item in drawn:
            if isinstance(item, Caption):
                self._builder.add_stamps(stamps, style)
                self._builder.add_scenery(item, style)
                stamps = []
            else:
                stamps.append(item)
        self._builder.add_stamps(stamps, style)

    def completed(self, thing: Json, file: str) -> tuple[Json, PlacedTile | None]:
        """An object of a file, with all that it has from its template, and its tile."""
        tilesets = self._tilesets
        if thing.get("template"):
            base, own_tilesets = self._template(file, thing["template"])
            self._builder.claim(
                len(base.get("properties") or ()) + len(base.get("polygon") or base.get("polyline") or ())
            )
            tilesets = tilesets if thing.get("gid") else own_tilesets
            own = {key: value for key, value in thing.items() if value != ""}
            if any(map(own.get, _SHAPES)):
                base = {key: value for key, value in base.items() if key not in _SHAPES}
            properties = properties_of(base) | properties_of(thing)
            thing = base | own | {"class": class_of(thing) or class_of(base), "properties": properties}
            thing["propertytypes"] = None
        return thing, tilesets.find(whole(thing, "gid"))

    def _template(self, file: str, path: str) -> tuple[Json, Tilesets]:
        if (name := beside(file, path)) not in self._templates:
            with named_in(file), reading(name):
                template = open_document(self._files, name, "template")
                entries = [template["tileset"]] if template.get("tileset") else []
                tilesets = Tilesets(self._builder, self._files, entries, name, self._known)
                self._templates[name] = template["object"], tilesets
        return self._templates[name]

    def _wall(self, thing: Json, key: str, layer_blocks: int | None) -> Tile | None:
        """What a shape is to bodies, if it stops them."""
        own, entry = blocks_of(properties_of(thing)), self._builder.legend.get(key)
        tile = Tile(key, (layer_blocks or OPEN) if own is None else own)
        tile = entry.blocking(tile) if entry else tile
        return tile if tile.blocks else None

    def _add_wall(self, thing: Json, wall: Tile, style: Style) -> None:
        floor = corners(thing)[:, 1].max() + self._builder.map.cell[1]
        if (outline := outline_of(thing, floor)) is not None:
            self._blocking.add_outline(wall, outline + style.offset)

    def _look(self, tile: PlacedTile) -> Look | None:
        if tile not in self._looks:
            self._looks[tile] = tile.look()
        return self._looks[tile]

    def _size(self, thing: Json, tile: PlacedTile | None) -> tuple[float, float]:
        """Early versions could not scale a tile, and give it no size."""
        width, height = pair(thing, "width", "height")
        if tile and not (width and height) and (look := self._look(tile)):
            return width or look.size[0], height or look.size[1]
        return width, height

    def _as_object(self, thing: Json, tile: PlacedTile | None, prefab: str, offset: tuple[float, float]) -> MapObject:
        width, height = self._size(thing, tile)
        sine, cosine = exact.sincos(number(thing, "rotation"))
        anchor = _anchor(tile)
        across, down = width * (0.5 - anchor[0]), height * (0.5 - anchor[1])  # objects turn about their anchor
        x = number(thing, "x") + offset[0] + across * cosine - down * sine
        y = number(thing, "y") + offset[1] + across * sine + down * cosine
        is_line = thing.get("polygon") or thing.get("polyline")
        boxed = min(width, height) > 0 and not (tile or is_line or thing.get("point") or thing.get("text"))
        size = ((width, height) if abs(sine) <= abs(cosine) else (height, width)) if boxed else None
        offered = tile.properties if tile else {}
        if is_line and self.spawner.takes_points(prefab):
            offered["points"] = list(map(MapPoint, (corners(thing) + offset).tolist()))
        return MapObject(whole(thing, "id"), _label(thing), (x, y), size, properties_of(thing), offered)

    def _stamp(self, thing: Json, tile: PlacedTile, key: str) -> tuple[float, ...] | None:
        box, anchor, angle = self._size(thing, tile), _anchor(tile), number(thing, "rotation")
        if min(box) < 0:  # such an object is mirrored about its anchor
            tile = tile.mirrored(box[0] < 0, box[1] < 0)
            anchor = 1 - anchor[0] if box[0] < 0 else anchor[0], 1 - anchor[1] if box[1] < 0 else anchor[1]
            box = abs(box[0]), abs(box[1])
        if not (look := self._look(tile)):
            warn_of_missing(self._builder, tile)
            return None
        alike = tile, key, box if look.animation else None  # the box says where each frame lies
        if alike not in self._numbers:
            self._builder.claim(10 * len(look.animation))
            made = self._builder.explained(Tile(look=tile.in_box(look, box)), key)
            self._numbers[alike] = self._builder.add_tile(Tile(look=made.look))
        placed = tile.in_box(replace(look, animation=()), box)
        (width, height), (x, y) = placed.size, placed.offset
        x, y = turned(x + width / 2 - anchor[0] * box[0], y - height / 2 + (1 - anchor[1]) * box[1], angle)
        center = x + number(thing, "x"), y + number(thing, "y")
        return self._numbers[alike], *center, width, height, angle, number(thing, "opacity", 1)

    def _caption(self, thing: Json) -> Caption:
        keys = thing["text"]
        self._builder.game.limits.check(
            "text", len(text := str(keys.get("text", ""))), f"characters in {_label(thing)}"
        )
        color = color_of(keys.get("color"))
        caption = Caption(
            text,
            Rect(*pair(thing, "x", "y"), *pair(thing, "width", "height")),
            number(thing, "rotation"),
            "bold" if flag(keys, "bold") else "regular",
            min(max(number(keys, "pixelsize", 16), 1), _LARGEST_FONT),
            BLACK if color is None else color,
            (_SHARES.get(keys.get("halign"), 0), _SHARES.get(keys.get("valign"), 0)),
            flag(keys, "wrap"),
        )
        opacity = min(max(number(thing, "opacity", 1), 0), 1)
        return replace(caption, color=caption.color & ~0xFF | round((caption.color & 0xFF) * opacity))


def warn_of_missing(builder: MapBuilder, tile: PlacedTile) -> None:
    hint = "Tiled shows a red cross there: erase it, or put the tile back"
    builder.warn(f"{tile.tileset.label} has no such tile, so nothing is drawn for it", hint, f"tile {tile.id}")


def _label(thing: Json) -> str:
    return f"object {thing['id']!s:.20}" if thing.get("id") else "an object"


def _anchor(tile: PlacedTile | None) -> tuple[float, float]:
    """The point of an object that its position gives, as shares of its width and height."""
    if not tile:
        return 0, 0
    words = str(tile.tileset.keys.get("objectalignment") or "unspecified").replace("unspecified", "bottomleft")
    across = 0 if "left" in words else 1 if "right" in words else 0.5
    return across, 0 if "top" in words else 1 if "bottom" in words else 0.5
