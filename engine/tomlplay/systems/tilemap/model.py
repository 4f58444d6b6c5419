"""A map as it has been read, whichever way it was written."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
import tomli
from numpy.typing import NDArray

from tomlplay import Fault
from tomlplay.arrays import Array, Floats, Indices
from tomlplay.checks import GamePlan, conformed, suggest
from tomlplay.drawing import WHITE, Cells
from tomlplay.systems.tilemap.shapes import Shape

OPEN, ONE_WAY, SOLID = 0, 1, 2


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
    angle: float = 0
    offset: tuple[float, float] = (0, 0)
    layer: float | None = None
    """In place of that of the layer that it is in."""
    animation: tuple[tuple[int, float], ...] = ()
    """Frames of the sheet, each with its seconds."""


@dataclass(frozen=True)
class Tile:
    name: str = ""
    blocks: int = OPEN
    look: Look | None = None
    shapes: tuple[Shape, ...] = ()
    """The parts of its cell that block, if it `blocks`. With none, the whole cell does."""


@dataclass
class Layer:
    cells: NDArray[np.int32]
    """Rows of indexes into the map's tiles."""
    layer: float
    opacity: float = 1
    tint: int = WHITE
    offset: tuple[float, float] = (0, 0)
    parallax: tuple[float, float] = (1, 1)


@dataclass
class Spawn:
    """Entities of one prefab."""

    prefab: str
    x: Floats
    y: Floats
    """Arrays, from the map's top left."""
    values: dict[str, object]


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
    spawns: list[Spawn] = field(default_factory=list)
    blank: bool = False
    """Whether it was written with no cells at all, not even empty ones."""

    def add(self, tile: Tile, *names: str) -> int:
        self.tiles.append(tile)
        for name in names:
            self.by_name.setdefault(name, len(self.tiles) - 1)
        return len(self.tiles) - 1


def unknown_tile(name: str, names: Iterable[str]) -> Fault:
    return Fault(f"the map has no tile called {name!r:.60}", hint=suggest(name, sorted(filter(None, names))))


def cells_by_value(grid: Array) -> dict[int, Indices]:
    """The numbers of the cells that hold each value, counted row by row."""
    order = grid.argsort(axis=None, kind="stable")
    values, starts = np.unique(grid.take(order), return_index=True)
    return dict(zip(values.tolist(), np.split(order, starts[1:]), strict=True))


def read_text(game: GamePlan, name: str) -> str:
    """One of the game's files."""
    path = game.find_asset(game.resolve("file", name))
    try:
        game.limits.check("file_bytes", path.stat().st_size, f"bytes in '{name}'")
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise Fault(f"'{name}' is not UTF-8 text", hint="save it again, as UTF-8") from None
    except OSError as error:
        raise Fault(f"cannot read '{name}': {error.strerror}") from None


def var_values(game: GamePlan, prefab: str, given: Mapping[str, object]) -> dict[str, object]:
    """Values for a prefab's vars and timers, checked against their types.

    A vector may be written as "x, y", a list as "a, b, c", and any list or table as the text of a TOML value.
    """
    var_types, values = game.prefabs[prefab].var_types, {}
    for name, value in given.items():
        if name not in var_types:
            hint = suggest(name, var_types) or f"add it to prefabs.{prefab}.vars"
            raise Fault(f"a {prefab} has no var or timer {name!r:.60}", hint=hint)
        wanted = var_types[name].plain
        is_collection = wanted.name in ("list", "table")
        values[name] = _as_collection(value, game, prefab, name) if is_collection else _as_type(value, wanted.name)
        if values[name] is None:
            raise Fault(f"the '{name}' of a {prefab} is {wanted}, so it cannot be {value!r:.60}")
        if wanted.name == "text" and isinstance(value, str):
            var_types[name].encode(value, game)
    return values


def _as_collection(value: object, game: GamePlan, prefab: str, name: str) -> object:
    wanted = game.prefabs[prefab].var_types[name]
    try:
        if isinstance(value, str):
            value = _parsed(value.strip(), of_texts=getattr(wanted, "item", wanted).plain.name == "text")
        return None if value and _holds_entities(wanted) else conformed(wanted, value, game)
    except (Fault, ValueError, RecursionError):
        return None


def _parsed(text: str, *, of_texts: bool) -> object:
    if not text.startswith(("[", "{")):
        if of_texts or not text:
            return [word.strip() for word in text.split(",")] if text else []
        text = f"[{text}]"
    return tomli.loads(f"value = {text}")["value"]


def _holds_entities(value_type: object) -> bool:
    parts = getattr(value_type, "parts", {}).values()
    return getattr(value_type, "name", "") == "entity" or any(map(_holds_entities, parts))


def _as_type(value: object, wanted: str) -> object:
    match wanted, value:
        case ("bool", bool()) | ("text", str()):
            return value
        case "number", int() | float() if not isinstance(value, bool) and abs(value) < 1e300:
            return float(value)
        case "vector", (x, y):
            pair = _as_type(x, "number"), _as_type(y, "number")
            return None if None in pair else pair
        case "vector", str():
            try:
                return _as_type([float(part) for part in value.strip("[]() ").split(",")], wanted)
            except ValueError:
                return None
    return None
