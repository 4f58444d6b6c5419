"""Entity layers: what is spawned, and the tiles of what is not."""

from collections.abc import Iterator
from typing import Any

from tomlplay.systems.tilemap.editors.building import MapBuilder
from tomlplay.systems.tilemap.editors.files import Json, finite, number, pair, whole
from tomlplay.systems.tilemap.editors.matching import MapPoint, Reference
from tomlplay.systems.tilemap.editors.spawning import MapObject, Spawner
from tomlplay.systems.tilemap.ldtk.fitting import pieces
from tomlplay.systems.tilemap.ldtk.tilesets import Tileset, part_of
from tomlplay.systems.tilemap.model import Style, Tile


class Entities:
    def __init__(self, builder: MapBuilder, definitions: list[Json], tilesets: dict[int, Tileset]) -> None:
        self._builder, self._tilesets = builder, tilesets
        self._definitions = {each["identifier"]: each for each in definitions}
        self.spawner = Spawner(builder)
        self._numbers: dict[tuple[object, ...], int] = {}
        builder.map.classes.update(self._definitions)

    def add_layer(self, layer: Json, style: Style) -> None:
        stamps: list[tuple[float, ...]] = []
        for entity in layer.get("entityInstances") or ():
            key = str(entity["__identifier"])
            definition = self._definitions.get(key, {})
            width, height = size = tuple(number(entity, side, number(definition, side)) for side in ("width", "height"))
            (x, y), pivot = map(finite, entity["px"]), entity.get("__pivot") or pair(definition, "pivotX", "pivotY")
            left, top = x - width * finite(pivot[0]), y - height * finite(pivot[1])
            label, tile = f"the entity at {x:g}, {y:g}", entity.get("__tile") or {}
            tileset = self._tilesets.get(tile.get("tilesetUid", -1))
            image = tileset.image if tileset and style.opacity else ""
            if prefab := self.spawner.prefab_of(key, label, "only drawn" if image else "passed over"):
                center = left + width / 2 + style.offset[0], top + height / 2 + style.offset[1]
                resized = (definition.get("resizableX") or definition.get("resizableY")) and min(size) > 0
                fields = fields_of(entity, number(layer, "__gridSize"), style.offset)
                iid = entity.get("iid")
                thing = MapObject(iid, label, center, (width, height) if resized else None, fields, {"iid": iid})
                self.spawner.spawn(key, prefab, thing)
            elif image and min(size) > 0:
                stamps += self._stamps(key, image, tile, (left, top, width, height), pivot)
        self._builder.add_stamps(stamps, style)

    def _stamps(
        self, key: str, image: str, tile: Json, box: tuple[float, ...], pivot: tuple[float, float]
    ) -> Iterator[tuple[float, ...]]:
        builder, definition = self._builder, self._definitions.get(key, {})
        source = [int(finite(each)) for each in tile.get("srcRect") or (whole(tile, name) for name in "xywh")]
        if min(source[2:]) < 1:
            return
        for part, (left, top, width, height) in pieces(definition, (source[2], source[3]), (box[2], box[3]), pivot):
            builder.claim(100)  # each is worked out by itself
            wanted = key, image, source[0] + part[0], source[1] + part[1], part[2], part[3]
            if wanted not in self._numbers:
                look = builder.explained(Tile(look=part_of(builder, *wanted[1:])), key).look
                self._numbers[wanted] = builder.add_tile(Tile(look=look))
            center = box[0] + left + width / 2, box[1] + top + height / 2
            yield self._numbers[wanted], *center, width, height, 0, number(definition, "tileOpacity", 1)


def fields_of(owner: Json, side: float, offset: tuple[float, float]) -> Json:
    """Those of an entity or a level. A point is a cell in a grid of that `side`."""
    return {
        str(each["__identifier"]): _value(str(each.get("__type")), each.get("__value"), side, offset)
        for each in owner.get("fieldInstances") or ()
    }


def _value(type_name: str, value: Any, side: float, offset: tuple[float, float]) -> Any:
    match value:
        case list():
            return [_value(type_name, each, side, offset) for each in value if each is not None]
        case {"cx": column, "cy": row}:
            return MapPoint(((finite(column) + 0.5) * side + offset[0], (finite(row) + 0.5) * side + offset[1]))
        case {"entityIid": iid}:
            return Reference(str(iid))
        case {"tilesetUid": _}:
            return {key: value.get(key, 0) for key in "xywh"}
        case str() if "Color" in type_name and "Enum" not in type_name:
            return value.lower()
    return value
