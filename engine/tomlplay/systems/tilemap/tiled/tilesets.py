"""Tilesets, and what each of their tiles looks like."""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace

from tomlplay import Fault
from tomlplay.drawing import WHITE, Cells
from tomlplay.systems.tilemap.editors.building import MapBuilder
from tomlplay.systems.tilemap.editors.files import Json, MapFiles, beside, named_in, number, pair, reading, whole
from tomlplay.systems.tilemap.model import Look, Style
from tomlplay.systems.tilemap.tiled.documents import open_document
from tomlplay.systems.tilemap.tiled.properties import class_of, clear_color, properties_of

_FLIP_X, _FLIP_Y, _DIAGONAL, _NUMBER = 1 << 31, 1 << 30, 1 << 29, (1 << 28) - 1  # the parts of a gid


class Tileset:
    def __init__(self, builder: MapBuilder, keys: Json, file: str, image: str = "") -> None:
        """`image`, unless it is empty, replaces its picture."""
        self.builder, self.keys, self.file, self._replacement = builder, keys, file, image
        self.label = f"the tileset {keys.get('name', '')!r:.60}"
        self.offset = pair(keys.get("tileoffset") or {}, "x", "y")
        self._sheets: dict[bool, Look | None] = {}
        """By whether it is tinted."""
        tiles = keys.get("tiles") or ()
        if isinstance(tiles, dict):  # JSON before 1.2
            tiles = [each | {"id": key} for key, each in tiles.items()]
        self.tiles: dict[int, Json] = {whole(each, "id", at): each for at, each in enumerate(tiles)}
        for key, properties in (keys.get("tileproperties") or {}).items():
            types = (keys.get("tilepropertytypes") or {}).get(key)
            self.tiles.setdefault(int(key), {}).update(properties=properties, propertytypes=types)

    def look(self, tile: int, *, tinted: bool = False) -> Look | None:
        """At its own size. None for a tile that the set lacks."""
        with reading(self.file):
            frames = [
                (shown, max(number(frame, "duration"), 0) / 1000 or math.inf)  # one of no length is never left
                for frame in self.tiles.get(tile, {}).get("animation") or ()
                if (shown := self._still(whole(frame, "tileid"), tinted))
            ]
            self.builder.claim(10 * len(frames))
            look = self._still(tile, tinted)
        return look and replace(look, animation=tuple(frames))

    def _still(self, tile: int, tinted: bool) -> Look | None:
        if tinted not in self._sheets:
            self._sheets[tinted] = self._sheet(tinted)
        if not (sheet := self._sheets[tinted]):
            return self._collected(tile, tinted)
        return replace(sheet, frame=tile) if 0 <= tile < sheet.sheet[0] * sheet.sheet[1] else None

    def _collected(self, tile: int, tinted: bool) -> Look | None:
        """A tile that has a picture of its own."""
        keys = self.tiles.get(tile, {})
        if not (picture := picture_of(self.builder, keys, self.file)):
            return None
        width, height = map(int, picture.size)
        part = Cells(whole(keys, "width") or width, whole(keys, "height") or height, whole(keys, "x"), whole(keys, "y"))
        # Tiled notes a picture's size when it is added, and that is out of date once the picture is drawn anew.
        if part == Cells(whole(keys, "imagewidth") or width, whole(keys, "imageheight") or height):
            return picture.cut(Cells(width, height, whitened=tinted))
        spans = (part.left, part.width, width), (part.top, part.height, height)
        if not all(0 <= start < start + length <= side for start, length, side in spans):
            hint = "set its Image Rect again in Tiled"
            raise Fault(f"tile {tile} of {self.label} does not lie within '{picture.image}'", hint=hint)
        return replace(picture, size=part[:2], cells=part._replace(whitened=tinted))

    def _sheet(self, tinted: bool) -> Look | None:
        """If it has one. As in Tiled, the picture says how many tiles there are, whatever the file has noted."""
        keys, builder = self.keys, self.builder
        if not (keys.get("image") or keys.get("imagedata")):
            return None
        size = whole(keys, "tilewidth", None), whole(keys, "tileheight", None)
        margin, spacing = gaps = whole(keys, "margin"), whole(keys, "spacing")
        if min(size) <= 0 or min(gaps) < 0:
            raise ValueError(f"the sizes in {self.label} make no sense")
        cells = Cells(*size, margin, margin, spacing, clear_color(keys), tinted)
        if not self._replacement:
            return (picture := picture_of(builder, keys, self.file)) and picture.cut(cells)
        picture = builder.picture(self._replacement, "")  # which may be drawn at another scale
        noted = whole(keys, "imagewidth") or picture.size[0], whole(keys, "imageheight") or picture.size[1]
        sheet = replace(picture, size=noted).cut(cells)
        return sheet if any(gaps) else replace(sheet, cells=None)


@dataclass(frozen=True)
class PlacedTile:
    """What a gid stands for: a tile of a set, and how it is flipped."""

    tileset: Tileset
    id: int
    flips: int
    tinted: bool = False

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

    def mirrored(self, across: bool, down: bool) -> "PlacedTile":
        return replace(self, flips=self.flips ^ (_FLIP_X * across | _FLIP_Y * down))

    def in_layer(self, style: Style) -> "PlacedTile":
        return replace(self, tinted=True) if style.tint != WHITE else self

    def look(self) -> Look | None:
        if not (look := self.tileset.look(self.id, tinted=self.tinted)):
            return None
        across, down = bool(self.flips & _FLIP_X), bool(self.flips & _FLIP_Y)
        if self.flips & _DIAGONAL:  # Tiled swaps the axes and then mirrors; a sprite is mirrored and then turned
            return replace(look, flip_x=down, flip_y=not across, angle=90)
        return replace(look, flip_x=across, flip_y=down)

    def in_box(self, look: Look, box: tuple[float, float]) -> Look:
        """Its look in a box, with its offset from the box's bottom left corner."""
        frames = tuple((self._fitted(frame, box, look.angle), seconds) for frame, seconds in look.animation)
        return replace(self._fitted(look, box, look.angle), animation=frames)

    def _fitted(self, look: Look, box: tuple[float, float], angle: float) -> Look:
        width, height = box
        if self.tileset.keys.get("fillmode") == "preserve-aspect-fit":
            scale = min(box[0] / look.size[0], box[1] / look.size[1])
            width, height = look.size[0] * scale, look.size[1] * scale
        swap = (box[1] - box[0]) / 2 if angle else 0  # a turned tile stands on the same corner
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
                    with named_in(file), reading(name):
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


def picture_of(builder: MapBuilder, owner: Json, file: str) -> Look | None:
    """The whole picture of a tileset, a tile or an image layer, if it has one."""
    if owner.get("image"):
        return builder.picture(beside(file, owner["image"]), file)
    if isinstance(data := owner.get("imagedata"), bytes) and data:
        builder.claim(len(data) // 100)
        name = f"{file} (a picture stored inside it)"
        return Look(builder.game.image_size(name, data), name, data=data)
    return None
