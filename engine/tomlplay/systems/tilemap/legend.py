"""What the letters of a map, or the classes of a map from Tiled, stand for."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated

from tomlplay import Color, Fault, Flag, Image, Number, PrefabName, Settings, Text, Vector
from tomlplay.checks import GamePlan, suggest
from tomlplay.fields import AnyValue, Between
from tomlplay.systems.tilemap.model import ONE_WAY, OPEN, SOLID, Look, Tile
from tomlplay.systems.tilemap.shapes import Shape, box, polygon, slope
from tomlplay.systems.tilemap.values import var_values

_MOST_PARTS = 64
_ROUNDING = 0.01  # of a cell, as in 0.67 + 0.34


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
    """Stops bodies. A `slope`, `boxes` or a `polygon` does so unless this is false."""
    one_way: Flag = False
    """Stops only bodies that come down on its top."""
    slope: list[float] = []
    """Makes it a floor of these two heights at its left and right edge, as shares of the cell: [0, 1] rises."""
    boxes: list[list[float]] = []
    """Makes it fill only these parts of the cell, each [left, top, width, height] in shares of the cell."""
    polygon: list[Vector] = []
    """Makes it fill only this shape, whose corners are [x, y] in shares of the cell, from the top left."""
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
        shapes = self._shapes()
        blocks = tile.blocks or (SOLID if shapes else OPEN)
        return self.blocking(Tile(tile.name, blocks, look, shapes or tile.shapes))

    def blocking(self, tile: Tile) -> Tile:
        """The same for only its name, and whether it stops bodies."""
        blocks = ONE_WAY if self.one_way else SOLID if self.solid else OPEN if self.has("solid") else tile.blocks
        return replace(tile, name=self.name or tile.name, blocks=blocks)

    def is_empty(self) -> bool:
        """Then it only says that a class needs no prefab."""
        return not any(map(self.has, LegendEntry.__annotations__))

    def _shapes(self) -> tuple[Shape, ...]:
        shapes: list[Shape] = []
        if self.has("slope"):
            heights = self._shares("slope", self.slope, 2, "[left, right], such as [0, 1]")
            shapes += self._filling("slope", slope(*heights))
        for numbers in self.boxes:
            shares = self._shares(
                "boxes", numbers, 4, "a list of boxes, each [left, top, width, height]: [[0, 0.5, 1, 0.5]]"
            )
            if max(shares[0] + shares[2], shares[1] + shares[3]) > 1 + _ROUNDING:
                raise self.fault("a box must lie within its cell", "boxes", "a box is [left, top, width, height]")
            shapes += self._filling("boxes", box(*shares))
        if self.has("polygon"):
            if not 3 <= len(self.polygon) <= _MOST_PARTS:
                raise self.fault(f"a polygon has from 3 to {_MOST_PARTS} corners, not {len(self.polygon)}", "polygon")
            corners = [self._shares("polygon", corner, 2, "[x, y]") for corner in self.polygon]
            shapes += self._filling("polygon", polygon([(x, y) for x, y in corners]))
        if len(self.boxes) > _MOST_PARTS:
            raise self.fault(f"a tile has at most {_MOST_PARTS} boxes, not {len(self.boxes)}", "boxes")
        return tuple(shapes)

    def _shares(self, key: str, given: Iterable[float], count: int, form: str) -> list[float]:
        if len(numbers := [float(number) for number in given]) != count:
            raise self.fault(f"this takes {count} numbers, not {len(numbers)}", key, f"write {form}")
        for number in numbers:
            if not 0 <= number <= 1:
                hint = "divide pixels by the size of a cell" if number > 1 else ""
                raise self.fault(f"`{key}` takes shares of the cell, from 0 to 1, not {number:g}", key, hint)
        return numbers

    def _filling(self, key: str, shapes: tuple[Shape, ...]) -> tuple[Shape, ...]:
        if not shapes:
            raise self.fault(f"this fills none of the cell, so `{key}` would do nothing", key)
        return shapes

    def spawned_values(self, game: GamePlan) -> dict[str, object]:
        if not self.spawn:
            if self.has("vars"):
                raise self.fault("`vars` are for what is spawned, so this needs `spawn` too", "vars")
            return {}
        with placed(self, "vars"):
            return var_values(game, self.spawn, dict(self.vars))


def check_keys(legend: dict[str, LegendEntry], classes: set[str], where: str) -> None:
    for key, entry in legend.items():
        if key not in classes and not entry.is_empty():
            raise entry.fault(f"nothing in {where} has the class {key!r:.60}", "", suggest(key, classes))


@contextmanager
def placed(settings: Settings, key: str) -> Iterator[None]:
    """Point faults that have no place yet at a key."""
    try:
        yield
    except Fault as fault:
        raise fault.at(settings.place_of(key)) from None
