"""What the letters of a map, or the classes of a map from Tiled, stand for."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated

from tomlplay import Color, Fault, Flag, Image, Number, PrefabName, Settings, Text
from tomlplay.checks import GamePlan
from tomlplay.fields import AnyValue, Between
from tomlplay.systems.tilemap.model import (
    ONE_WAY,
    OPEN,
    SOLID,
    Look,
    Tile,
    var_values,
)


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
    """Stops bodies."""
    one_way: Flag = False
    """Stops only bodies that come down on its top."""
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
        blocks = ONE_WAY if self.one_way else SOLID if self.solid else OPEN if self.has("solid") else tile.blocks
        return replace(tile, name=self.name or tile.name, blocks=blocks, look=look)

    def spawned_values(self, game: GamePlan) -> dict[str, object]:
        if not self.spawn:
            if self.has("vars"):
                raise self.fault("`vars` are for what is spawned, so this needs `spawn` too", "vars")
            return {}
        with placed(self, "vars"):
            return var_values(game, self.spawn, dict(self.vars))


@contextmanager
def placed(settings: Settings, key: str) -> Iterator[None]:
    """Point faults that have no place yet at a key."""
    try:
        yield
    except Fault as fault:
        raise fault.at(settings.place_of(key)) from None
