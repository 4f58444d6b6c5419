"""Puts a map together, within the limits, from what an editor saved."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tomlplay import Fault
from tomlplay.arrays import Array, Floats, Indices
from tomlplay.checks import GamePlan
from tomlplay.systems.tilemap.editors.files import named_in
from tomlplay.systems.tilemap.legend import LegendEntry
from tomlplay.systems.tilemap.model import (
    MOST_WARNINGS,
    Caption,
    Layer,
    Look,
    Map,
    Scenery,
    Spawn,
    Stamps,
    Style,
    Tile,
    Wallpaper,
)

_MOST_TILES = 1 << 18  # different ones in a map
_LEAST_LAYER = 200  # cells that a layer or a piece of scenery counts as, since each is a call in every frame


@dataclass(frozen=True)
class MapOptions:
    """What the scene's `tilemap` says."""

    legend: dict[str, LegendEntry]
    image: str
    """Unless it is empty, it replaces the picture of the first tileset."""
    layer: float
    level: str
    collision_shapes: bool


class MapBuilder:
    def __init__(self, game: GamePlan, name: str, options: MapOptions) -> None:
        self.game, self.name, self.options, self.legend = game, name, options, options.legend
        self.map = Map((1, 1), (1, 1))
        self._items = 0
        self._warnings: dict[str, Fault] = {}
        self._repeats: Counter[str] = Counter()

    def set_grid(self, cell: tuple[float, float], shape: tuple[int, int]) -> None:
        if not 0 < min(cell) <= max(cell) <= self.game.limits.image_side or min(shape) < 1:
            raise ValueError("its size, or that of its tiles, makes no sense")
        self.game.limits.check("entities", shape[0] * shape[1], f"cells in '{self.name}'")
        self.map.cell, self.map.shape = cell, shape

    def claim(self, items: float) -> None:
        """Count cells, or work that takes as long as so many do, beforehand."""
        self._items += int(items)
        self.game.limits.check("items", self._items, f"cells in the layers of '{self.name}'")

    def empty_cells(self) -> NDArray[np.int32]:
        self.claim(self.map.shape[0] * self.map.shape[1] + _LEAST_LAYER)
        return np.zeros(self.map.shape, np.int32)

    def picture(self, name: str, file: str) -> Look:
        """The whole of an image that a file names."""
        with named_in(file):
            return Look(self.game.image_size(self.game.resolve("image", name)), name)

    def has_backdrop(self, name: str, place: str) -> bool:
        """Whether a picture that only lies behind or before the map is there. The editors do without it too."""
        try:
            self.game.find_asset(name)
        except Fault as fault:
            self.warn(f"{fault.message}, so it is not drawn", fault.hint, place)
            return False
        return True

    def explained(self, tile: Tile, *keys: str) -> Tile:
        """A tile as the legend's entries for these keys change it."""
        self.map.classes.update(keys)
        for key in keys:
            if key in self.legend:
                tile = self.legend[key].applied_to(tile, self.map.cell)
        return tile

    def add_tile(self, tile: Tile, *names: str) -> int:
        if len(self.map.tiles) > _MOST_TILES:
            raise Fault(f"'{self.name}' has more than {_MOST_TILES:,} different tiles")
        return self.map.add(tile, *names)

    def spawn_in_cells(
        self, entry: LegendEntry, cells: Indices, columns: int, cell: tuple[float, float], style: Style
    ) -> None:
        """`cells` count row by row in a grid of so many `columns`, and `cell` is the size of each."""
        x, y = (
            (along + 0.5) * cell[axis] + self.map.corner[axis] + style.offset[axis]
            for axis, along in enumerate(np.divmod(cells, columns)[::-1])
        )
        self.spawn_at(entry, x, y)

    def spawn_at(self, entry: LegendEntry, x: Floats, y: Floats) -> None:
        self.map.spawns.append(Spawn(entry.spawn, x, y, entry.spawned_values(self.game)))

    def add_layer(self, cells: NDArray[np.int32], style: Style) -> None:
        self.map.layers.append(Layer(cells, style))

    def add_scenery(self, content: Stamps | Wallpaper | Caption, style: Style) -> None:
        self.claim(_LEAST_LAYER)
        self.map.scenery.append(Scenery(content, style, len(self.map.layers)))

    def add_stamps(self, rows: Sequence[Sequence[float]] | Floats, style: Style) -> None:
        """Each row has a tile's index, its box as in `Stamps`, and its opacity."""
        if len(rows):
            table = np.asarray(rows, float)
            self.add_scenery(Stamps(table[:, 0].astype(np.int32), table[:, 1:6], table[:, 6]), style)

    def warn(self, message: str, hint: str = "", place: str = "") -> None:
        """Of several warnings that differ only in their `place` in the map, the first stands for all."""
        self._repeats[message] += 1
        if self.wants_hint(message):
            within = f"{place} of " if place else ""
            self._warnings[message] = Fault(f"in {within}'{self.name}': {message}", hint=hint, severity="warning")

    def wants_hint(self, message: str) -> bool:
        """Finding a near spelling is slow, so it is only for warnings that will be shown."""
        return message not in self._warnings and len(self._warnings) < MOST_WARNINGS

    def finished(self) -> Map:
        for message, warning in self._warnings.items():
            if (more := self._repeats[message] - 1) > 0:
                warning.notes.append(f"the same goes for {more:,} more")
        if unshown := len(self._repeats) - len(self._warnings):
            self._warnings[""] = Fault(f"'{self.name}' has {unshown:,} more warnings", severity="warning")
        self.map.warnings = list(self._warnings.values())
        return self.map


def distinct(grid: Array) -> tuple[list[int], Array]:
    """A grid's values in order, and for each cell the index of its value."""
    flat = grid.ravel()
    values = np.unique(flat[np.append(True, flat[1:] != flat[:-1])])  # maps are mostly runs of one tile
    return values.tolist(), values.searchsorted(grid)
