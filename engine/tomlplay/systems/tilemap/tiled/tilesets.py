"""Tilesets, and what each of their tiles looks like."""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import cached_property

from tomlplay import Fault
from tomlplay.drawing import Cells
from tomlplay.systems.tilemap.editors.building import MapBuilder
from tomlplay.systems.tilemap.editors.files import Json, MapFiles, beside, number, pair, reading, whole
from tomlplay.systems.tilemap.model import Look
from tomlplay.systems.tilemap.tiled.documents import open_document
from tomlplay.systems.tilemap.tiled.properties import class_of, clear_color, properties_of

_FLIP_X, _FLIP_Y, _DIAGONAL, _NUMBER = 1 << 31, 1 << 30, 1 << 29, (1 << 28) - 1  # the parts of a gid


class Tileset:
    def __init__(self, builder: MapBuilder, keys: Json, file: str, image: str = "") -> None:
        """`image`, unless it is empty, replaces its picture."""
        self.builder, self.keys, self.file, self._replacement = builder, keys, file, image
        self.label = f"the tileset {keys.get('name', '')!r:.60}"
        self.offset = pair(keys.get("tileoffset") or {}, "x", "y")
        tiles = keys.get("tiles") or ()
        if isinstance(tiles, dict):  # JSON before 1.2
            tiles = [each | {"id": key} for key, each in tiles.items()]
        self.tiles: dict[int, Json] = {whole(each, "id", at): each for at, each in enumerate(tiles)}
        for key, properties in (keys.get("tileproperties") or {}).items():
            types = (keys.get("tilepropertytypes") or {}).get(key)
            self.tiles.setdefault(int(key), {}).update(properties=properties, propertytypes=types)

    def look(self, tile: int) -> Look | None:
        """At its own size. None for a tile that the set lacks."""
        with reading(self.file):
            frames = [
                (shown, max(number(frame, "duration"), 0) / 1000 or math.inf)  # one of no length is never left
                for frame in self.tiles.get(tile, {}).get("animation") or ()
                if (shown := self._still(whole(frame, "tileid")))
            ]
            self.builder.claim(10 * len(frames))
            look = self._still(tile)
        return look and replace(look, animation=tuple(frames))

    def fitted(self, look: Look, box: tuple[float, float]) -> tuple[float, float]:
        """The size at which a tile is drawn, in the middle of a box."""
        if self.keys.get("fillmode") != "preserve-aspect-fit":
            return box
        scale = min(box[0] / look.size[0], box[1] / look.size[1])
        return look.size[0] * scale, look.size[1] * scale

    def _still(self, tile: int) -> Look | None:
        if self.keys.get("image") or self.keys.get("embedded"):
            sheet = self._sheet
            return replace(sheet, frame=tile) if 0 <= tile < sheet.sheet[0] * sheet.sheet[1] else None
        keys = self.tiles.get(tile, {})
        if not (name := picture_of(keys, self.file)):
            return None
        width, height = size = self.builder.image_size(name)
        part = Cells(whole(keys, "width") or width, whole(keys, "height") or height, whole(keys, "x"), whole(keys, "y"))
        # Tiled notes a picture's size when it is added, and that is out of date once the picture is drawn anew.
        if part == Cells(whole(keys, "imagewidth") or width, whole(keys, "imageheight") or height):
            return Look(size, name)
        spans = (part.left, part.width, width), (part.top, part.height, height)
        if not all(0 <= start < start + length <= side for start, length, side in spans):
            hint = "set its Image Rect again in Tiled"
            raise Fault(f"tile {tile} of {self.label} does not lie within '{name}'", hint=hint)
        return Look(part[:2], name, cells=part)

    @cached_property
    def _sheet(self) -> Look:
        """As in Tiled, the picture says how many tiles there are, whatever the file has noted."""
        keys, name = self.keys, self._replacement or picture_of(self.keys, self.file)
        size = whole(keys, "tilewidth", None), whole(keys, "tileheight", None)
        margin, spacing = gaps = whole(keys, "margin"), whole(keys, "spacing")
        if min(size) <= 0 or min(gaps) < 0:
            raise ValueError(f"the sizes in {self.label} make no sense")
        width, height = actual = self.builder.image_size(name)
        if self._replacement:  # which may be drawn at another scale
            width, height = whole(keys, "imagewidth") or width, whole(keys, "imageheight") or height
        columns = max((width - margin + spacing) // (size[0] + spacing), 0)
        rows = max((height - margin + spacing) // (size[1] + spacing), 0)
        clear = clear_color(keys)
        snug = not any(gaps) and (self._replacement or (actual == (size[0] * columns, size[1] * rows) and not clear))
        return Look(size, name, (columns, rows), cells=None if snug else Cells(*size, margin, margin, spacing, clear))


@dataclass(frozen=True)
class PlacedTile:
    """What a gid stands for: a tile of a set, and how it is flipped."""

    tileset: Tileset
    id: int
    flips: int

    @property
    def keys(self) -> Json:
        return self.tileset.tiles.get(self.id, {})

    @property
    def class_name(self) -> str:
        return class_of(self.keys)

    @property
    def properties(self) -> Json:
        self.tileset.builder.claim(len(self.keys.get("properties") or ()))
        return properties_of(self.keys)

    def look(self) -> Look | None:
        if not (look := self.tileset.look(self.id)):
            return None
        across, down = bool(self.flips & _FLIP_X), bool(self.flips & _FLIP_Y)
        if self.flips & _DIAGONAL:  # Tiled swaps the axes and then mirrors; a sprite is mirrored and then turned
            return replace(look, flip_x=down, flip_y=not across, angle=90)
        return replace(look, flip_x=across, flip_y=down)

    def in_box(self, look: Look, box: tuple[float, float]) -> Look:
        """Its look in a box, with its offset from the box's bottom left corner."""
        width, height = self.tileset.fitted(look, box)
        swap = (box[1] - box[0]) / 2 if look.angle else 0  # a turned tile stands on the same corner
        x = self.tileset.offset[0] * width / look.size[0] + (box[0] - width) / 2 + swap
        y = self.tileset.offset[1] * height / look.size[1] - (box[1] - height) / 2 + swap
        return replace(look, size=(width, height), offset=(x, y))


class Tilesets:
    """Those of a map or of a template. One that cannot be read is a fault only if it is used."""

    def __init__(
        self, builder: MapBuilder, files: MapFiles, entries: list[Json], file: str, known: dict[str, Tileset | Fault]
    ):
        """`known` has the tilesets that are in files of their own, by those."""
        self._file, entries = file, sorted(entries, key=lambda entry: whole(entry, "firstgid", 1))
        self._firsts = [whole(entry, "firstgid", 1) for entry in entries]
        self.all: list[Tileset | Fault] = []
        for entry in entries:
            image = builder.options.image if file == files.name and not self.all else ""
            if not entry.get("source"):
                self.all.append(Tileset(builder, entry, file, image))
                continue
            if (name := beside(file, entry["source"])) not in known:
                try:
                    with reading(name):
                        known[name] = Tileset(builder, open_document(files, name, "tileset"), name, image)
                except Fault as fault:
                    known[name] = fault
                    builder.warn(
                        f"a tileset that it does not use cannot be read: {fault.message}", "remove it in Tiled"
                    )
            self.all.append(known[name])

    def find(self, gid: int) -> PlacedTile | None:
        if not (number := gid & _NUMBER):
            return None
        if not (at := bisect_right(self._firsts, number)):
            raise Fault(f"'{self._file}' uses tile {number}, which none of its tilesets has")
        if isinstance(tileset := self.all[at - 1], Fault):
            raise tileset
        return PlacedTile(tileset, number - self._firsts[at - 1], gid & (_FLIP_X | _FLIP_Y | _DIAGONAL))


def picture_of(owner: Json, file: str) -> str:
    """The name of the picture of a tileset, a tile or an image layer, or "" if it has none."""
    if owner.get("image"):
        return beside(file, owner["image"])
    if owner.get("embedded"):
        raise Fault(f"'{file}' has a picture stored inside it", hint="save the picture as a file, and use that")
    return ""
