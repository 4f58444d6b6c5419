"""A project's tilesets, and the looks of their parts."""

from dataclasses import replace
from functools import cached_property

from tomlplay.drawing import Cells
from tomlplay.systems.tilemap.editors.building import MapBuilder
from tomlplay.systems.tilemap.editors.files import Json, beside, whole
from tomlplay.systems.tilemap.model import Look


class Tileset:
    def __init__(self, builder: MapBuilder, keys: Json, image: str) -> None:
        """`image`, unless it is empty, replaces its picture."""
        self._builder, self._keys = builder, keys
        self.image = image or (beside(builder.name, keys["relPath"]) if keys.get("relPath") else "")
        """It is empty for the icons that LDtk has built in."""
        self.side = whole(keys, "tileGridSize", None)
        self._padding, self._spacing = whole(keys, "padding"), whole(keys, "spacing")
        if self.side < 1 or min(self._padding, self._spacing) < 0:
            raise ValueError(f"the sizes in the tileset {keys.get('identifier')!r:.60} make no sense")
        self.tags: dict[int, list[str]] = {}
        """The enum values that each tile is tagged with."""
        for tag in keys.get("enumTags") or ():
            for tile in tag["tileIds"]:
                self.tags.setdefault(tile, []).append(str(tag["enumValueId"]))

    def tile_at(self, left: int, top: int) -> int:
        step = self.side + self._spacing
        return (top - self._padding) // step * self._columns + (left - self._padding) // step

    def corner_of(self, tile: int) -> tuple[int, int]:
        row, column = divmod(tile, self._columns)
        return self._padding + column * (self.side + self._spacing), self._padding + row * (self.side + self._spacing)

    def look(self, left: int, top: int) -> Look | None:
        """Of the tile with this corner. One at the picture's edge may be cut short."""
        sheet, step = self._sheet, self.side + self._spacing
        (column, across), (row, down) = divmod(left - self._padding, step), divmod(top - self._padding, step)
        if not (across or down) and 0 <= column < sheet.sheet[0] and 0 <= row < sheet.sheet[1]:
            return replace(sheet, frame=row * sheet.sheet[0] + column)
        return part_of(self._builder, self.image, left, top, self.side, self.side)

    @cached_property
    def _columns(self) -> int:
        """With one that is cut short."""
        across = whole(self._keys, "pxWid") - 2 * self._padding
        return max(whole(self._keys, "__cWid") or -(-across // (self.side + self._spacing)), 1)

    @cached_property
    def _sheet(self) -> Look:
        cells = Cells(self.side, self.side, self._padding, self._padding, self._spacing)
        return self._builder.picture(self.image, self._builder.name).cut(cells)


def picture_size(builder: MapBuilder, image: str) -> tuple[int, int]:
    width, height = builder.picture(image, builder.name).size
    return int(width), int(height)


def part_of(builder: MapBuilder, image: str, left: int, top: int, width: int, height: int) -> Look | None:
    """As much of a rectangle as lies in a picture."""
    size = picture_size(builder, image)
    part = Cells(min(width, size[0] - left), min(height, size[1] - top), left, top)
    if min(part[:2]) < 1 or min(left, top) < 0:
        return None
    return Look(part[:2], image, cells=None if part == Cells(*size) else part)
