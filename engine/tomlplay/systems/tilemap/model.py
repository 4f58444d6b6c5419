"""A map as it has been read, whichever way it was written."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from tomlplay import Fault, exact
from tomlplay.arrays import Array, Floats, Indices
from tomlplay.checks import suggest
from tomlplay.drawing import WHITE, Cells, Cut, Rect
from tomlplay.systems.tilemap.shapes import Shape

OPEN, ONE_WAY, SOLID = 0, 1, 2
MOST_WARNINGS = 50  # for one map
Colors = NDArray[np.uint32]
N = TypeVar("N", float, Floats)


@dataclass(frozen=True)
class Look:
    """How a tile is drawn."""

    size: tuple[float, float]
    """It stands on the bottom left corner of its cell."""
    image: str = ""
    sheet: tuple[int, int] = (1, 1)
    frame: int = 0
    cells: Cells | None = None
    color: int = WHITE
    flip_x: bool = False
    flip_y: bool = False
    wedge: bool = False
    """Whether only its bottom right half is filled, before it is flipped."""
    angle: float = 0
    offset: tuple[float, float] = (0, 0)
    layer: float | None = None
    """In place of that of the layer that it is in."""
    animation: tuple[tuple["Look", float], ...] = ()
    """Other looks that it shows in turn, each with its seconds. They give it their pictures, sizes and offsets."""
    data: bytes = b""
    """The image's file, if that is stored inside the map's."""

    @property
    def picture(self) -> str | Cut:
        return Cut(self.image, self.cells, data=self.data) if self.cells else self.image

    def cut(self, cells: Cells) -> "Look":
        """A whole picture as a sheet of as many frames as fit."""
        step = np.add(cells[:2], cells.spacing)
        columns, rows = ((np.subtract(self.size, cells[2:4]) + cells.spacing) // step).clip(0).astype(int).tolist()
        is_plain = cells == Cells(*cells[:2]) and self.size == (columns * cells.width, rows * cells.height)
        return replace(self, size=cells[:2], sheet=(columns, rows), cells=None if is_plain and not self.data else cells)


@dataclass(frozen=True)
class Tile:
    name: str = ""
    blocks: int = OPEN
    look: Look | None = None
    shapes: tuple[Shape, ...] = ()
    """The parts of its cell that block, if it `blocks`. With none, the whole cell does."""


@dataclass(frozen=True)
class Style:
    """How all that is in a layer is drawn."""

    layer: float
    opacity: float = 1
    tint: int = WHITE
    additive: bool = False
    offset: tuple[float, float] = (0, 0)
    parallax: tuple[float, float] = (1, 1)
    parallax_origin: tuple[float, float] = (0, 0)
    """While this point of the map is in the middle of the view, parallax moves nothing."""
    origin_within: tuple[float, float] = (math.inf, math.inf)
    """A view of at least this size has no use for the origin: parallax goes by its way from the field's corner."""

    @property
    def is_far(self) -> bool:
        """Whether it has parallax, and so is scenery that lies nowhere in particular."""
        return self.parallax != (1, 1)

    @property
    def with_view(self) -> tuple[bool, bool]:
        return self.parallax[0] != 1, self.parallax[1] != 1


@dataclass
class Layer:
    cells: NDArray[np.int32]
    """Rows of indexes into the map's tiles."""
    style: Style


@dataclass
class Stamps:
    """Tiles that lie anywhere, at any size, the lowest first."""

    tiles: NDArray[np.int32]
    boxes: Floats
    """A row for each: the x and y of its centre, its width and height, and the degrees that it is turned by."""
    opacity: Floats


@dataclass
class Wallpaper:
    """A picture that repeats without end."""

    look: Look
    repeats: tuple[bool, bool]


@dataclass
class Caption:
    """Text in a box, which turns about its top left corner."""

    text: str
    box: Rect
    angle: float
    font: str
    size: float
    color: int
    align: tuple[float, float]
    """From 0 at the box's left or top to 1."""
    wraps: bool


@dataclass
class Scenery:
    """What is drawn with the map, but lies in no cell."""

    content: Stamps | Wallpaper | Caption
    style: Style
    layers_below: int


@dataclass
class Spawn:
    """Entities of one prefab."""

    prefab: str
    x: Floats
    y: Floats
    """Arrays, from the map's top left."""
    values: dict[str, object]
    points: tuple[str, ...] = ()
    """Which values are points, or lists of points, from the map's top left."""
    references: dict[str, int | list[int]] = field(default_factory=dict)
    """Vars that hold the entities of other spawns, by their indexes."""


@dataclass
class Map:
    cell: tuple[float, float]
    shape: tuple[int, int]
    """Rows and columns."""
    corner: tuple[float, float] = (0, 0)
    """Of the first cell. It is not zero only where a map runs left of or above its own origin."""
    tiles: list[Tile] = field(default_factory=lambda: [Tile()])
    """The first is the empty cell."""
    by_name: dict[str, int] = field(default_factory=lambda: {"": 0})
    """What `set_tile` can lay."""
    layers: list[Layer] = field(default_factory=list)
    spilled_layers: int = 0
    """How many of the last layers only hold the shapes that reach out of other cells."""
    scenery: list[Scenery] = field(default_factory=list)
    background: Scenery | None = None
    """Lies beneath the rest, unless the scene has a background of its own."""
    order: tuple[int, int] = (1, 1)
    """The steps, across and down, in which cells are drawn, row by row."""
    spawns: list[Spawn] = field(default_factory=list)
    properties: dict[str, object] = field(default_factory=dict)
    """The map's own, or the level's fields, for the vars of its scene."""
    classes: set[str] = field(default_factory=set)
    """In a map from an editor, the names that the legend can have as keys."""
    warnings: list[Fault] = field(default_factory=list)
    blank: bool = False
    """Whether it was written with no cells at all, not even empty ones."""

    @property
    def near_cells(self) -> list[NDArray[np.int32]]:
        """Those of the layers that rules and bodies can meet."""
        return [layer.cells for layer in self.layers if not layer.style.is_far]

    def add(self, tile: Tile, *names: str) -> int:
        self.tiles.append(tile)
        for name in names:
            self.by_name.setdefault(name, len(self.tiles) - 1)
        return len(self.tiles) - 1


class UnknownLevel(Fault):
    """The fault lies in the choice of a level, and not in the file."""


def unknown_tile(name: str, names: Iterable[str]) -> Fault:
    return Fault(f"the map has no tile called {name!r:.60}", hint=suggest(name, sorted(filter(None, names))))


def cells_by_value(grid: Array) -> dict[int, Indices]:
    """The numbers of the cells that hold each value, counted row by row."""
    order = grid.argsort(axis=None, kind="stable")
    values, starts = np.unique(grid.take(order), return_index=True)
    return dict(zip(values.tolist(), np.split(order, starts[1:]), strict=True))


def turned(x: N, y: N, degrees: Any) -> tuple[N, N]:
    """`degrees` is one angle, or one for each point."""
    sine, cosine = exact.sincos(degrees)
    return x * cosine - y * sine, x * sine + y * cosine


def tinted(colors: Colors, tints: Colors) -> Colors:
    """Each channel of a colour times that of its tint."""
    channels = np.ascontiguousarray(colors).view(np.uint8).astype(np.uint16) * tints.view(np.uint8)
    product: Colors = ((channels + 127) // 255).astype(np.uint8).view(np.uint32)
    return product


def tinted_color(color: int, tint: int) -> int:
    return int(tinted(np.array([color], np.uint32), np.array([tint], np.uint32))[0])
