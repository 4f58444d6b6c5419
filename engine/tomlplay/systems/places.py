"""Finds places and cells of the field that no collider covers."""

from typing import Annotated, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from tomlplay import App, Entity, Fault, Flag, Group, Number, Point, Position, Size, Uses, Vector, World, randomness
from tomlplay.arrays import Floats, Indices, Ints
from tomlplay.randomness import RandomKey
from tomlplay.systems.collider import Collider, shapes_of
from tomlplay.systems.indexing import cover_counts

_GUESSES = 32  # blind guesses are cheap and evenly spread, so they come before the search for gaps
_MOST_LINES = 512  # the search tries this many places along each axis at most
_MOST_CHANGES = 8  # boxes; for more, covering the cells afresh is quicker
_BOXES_PER_PAIR = 8  # comparing so many with what they were counts as one pair


class _Full(NamedTuple):
    """Colliders that leave no room for a box of some size."""

    size: tuple[float, ...]
    ids: Ints
    boxes: Floats


_FULL: WeakKeyDictionary[World, _Full] = WeakKeyDictionary()  # saves time, and never changes a result


def _obstacles(world: World) -> Floats:
    """The bounding box of every collider, as four rows: x, y, width, height."""
    group = world.group(None, Collider)
    world.count_pairs(len(group))
    return _boxes(group)


def _boxes(group: Group) -> Floats:
    if not len(group):
        return np.empty((4, 0))
    found = shapes_of(group)
    return np.array(
        np.broadcast_arrays(found.x, found.y, found.width, np.where(found.circle, found.width, found.height))
    )


def _spans(boxes: Floats, xs: Floats, ys: Floats, width: float, height: float) -> tuple[Indices, ...]:
    """Among the centres on a grid of sorted lines, where a box overlaps each of `boxes`: left, right, top, bottom."""
    reach_x, reach_y = (boxes[2] + width) / 2, (boxes[3] + height) / 2
    left, right = xs.searchsorted(boxes[0] - reach_x, "right"), xs.searchsorted(boxes[0] + reach_x)
    top, bottom = ys.searchsorted(boxes[1] - reach_y, "right"), ys.searchsorted(boxes[1] + reach_y)
    return left, np.maximum(left, right), top, np.maximum(top, bottom)


def _cover(boxes: Floats, xs: Floats, ys: Floats, width: float, height: float) -> NDArray[np.int32]:
    """How many of `boxes` a box overlaps at each of those centres."""
    return cover_counts((len(ys), len(xs)), *_spans(boxes, xs, ys, width, height))


def _lines(centres: Floats, extents: Floats, size: float, field: float) -> Floats:
    """Where a box's centre is worth trying on one axis: a box that fits anywhere can slide back to one of these."""
    lines = np.unique(np.append(centres + (extents + size) / 2, size / 2))
    lines = lines[(lines >= size / 2) & (lines <= field - size / 2)]
    return lines[:: len(lines) // _MOST_LINES + 1]


def _gaps(world: World, boxes: Floats, width: float, height: float) -> tuple[Floats, Floats]:
    """Centres at which a box is clear of the others and inside the field. There is one if it fits anywhere."""
    xs, ys = _lines(boxes[0], boxes[2], width, world.width), _lines(boxes[1], boxes[3], height, world.height)
    row, column = (_cover(boxes, xs, ys, width, height) == 0).nonzero()
    return xs[column], ys[row]


def _still_full(world: World, size: Annotated[Point, Size]) -> bool:
    """Whether the colliders that last left no room are all as they were, so that no others need a look."""
    if (full := _FULL.get(world)) is None or full.size != tuple(size):
        return False
    group = world.find(full.ids)[0]
    return bool(group.has(Collider).all()) and np.array_equal(_boxes(group), full.boxes)


def _one_of(count: int, key: int) -> int:
    return int(randomness.fraction(key) * count)


def free_place(world: World, key: RandomKey, size: Annotated[Point, Size]) -> Vector:
    """A random place where a box of this size is inside the field and clear of every collider.

    If there is no such place it gives any place; `has_free_place` tells beforehand.
    """
    width, height = size
    shares = randomness.fraction(randomness.mix(key, np.arange(2 * _GUESSES, dtype=np.uint64))) - 0.5
    xs = world.width / 2 + shares[:_GUESSES] * max(world.width - width, 0)
    ys = world.height / 2 + shares[_GUESSES:] * max(world.height - height, 0)
    if _still_full(world, size):
        return Point(xs.item(-1), ys.item(-1))
    boxes = _obstacles(world)
    reach_x, reach_y = (boxes[2] + width) / 2, (boxes[3] + height) / 2
    for x, y in zip(xs.tolist(), ys.tolist(), strict=True):
        if not np.count_nonzero((abs(boxes[0] - x) < reach_x) & (abs(boxes[1] - y) < reach_y)):
            return Point(x, y)
    gap_x, gap_y = _gaps(world, boxes, width, height)
    if not len(gap_x):
        if boxes.shape[1] < _MOST_LINES - 1:  # with more, the search may have missed a gap
            _FULL[world] = _Full((width, height), world.group(None, Collider).ids.copy(), boxes)
        return Point(x, y)
    chosen = _one_of(len(gap_x), key)
    return Point(gap_x.item(chosen), gap_y.item(chosen))


def has_free_place(world: World, size: Annotated[Point, Size]) -> Flag:
    """Whether a box of this size fits anywhere in the field, clear of every collider."""
    return len(_gaps(world, _obstacles(world), *size)[0]) > 0


class _Cells:
    """How many boxes cover each cell. It follows a few boxes' changes without going through the field again."""

    def __init__(self, world: World, size: float) -> None:
        if size < 1:
            raise Fault("a cell must be at least 1 pixel wide")
        self.size, self.columns, self.rows = size, max(int(world.width // size), 1), max(int(world.height // size), 1)
        world.count_combinations(self.columns * self.rows)
        self._lines = (np.arange(self.columns) + 0.5) * size, (np.arange(self.rows) + 0.5) * size
        self._boxes = _obstacles(world)
        self._cover = _cover(self._boxes, *self._lines, size, size)
        self._free_in_row = np.count_nonzero(self._cover == 0, axis=1)

    @property
    def free(self) -> int:
        return int(self._free_in_row.sum())

    def catch_up(self, world: World) -> bool:
        """Gives False if too much has changed."""
        old, new = self._boxes, _boxes(world.group(None, Collider))
        world.count_pairs(new.shape[1] // _BOXES_PER_PAIR)
        shared = min(old.shape[1], new.shape[1])
        moved = (old[:, :shared] != new[:, :shared]).any(axis=0).nonzero()[0]
        if len(moved) + abs(old.shape[1] - new.shape[1]) > _MOST_CHANGES:
            return False
        for boxes, sign in (old, -1), (new, 1):
            changed = np.hstack((boxes[:, moved], boxes[:, shared:]))
            for left, right, top, bottom in zip(*_spans(changed, *self._lines, self.size, self.size), strict=True):
                world.count_combinations((right - left) * (bottom - top))
                block = self._cover[top:bottom, left:right]
                self._free_in_row[top:bottom] -= (block == 0).sum(axis=1)
                block += sign
                self._free_in_row[top:bottom] += (block == 0).sum(axis=1)
        self._boxes = new
        return True

    def nth_free(self, number: int) -> tuple[int, int]:
        """Its row and column, counting row by row."""
        ends = self._free_in_row.cumsum()
        row = int(ends.searchsorted(number, "right"))
        return row, np.flatnonzero(self._cover[row] == 0).item(number - ends.item(row))


_CELLS: WeakKeyDictionary[World, tuple[int, _Cells]] = WeakKeyDictionary()
"""With the tick for which they are kept. Like `_FULL`, this never changes a result."""


def _cells(world: World, size: float) -> _Cells:
    tick, cells = _CELLS.pop(world, (0, None))
    if not (cells and tick == world.tick and cells.size == size and cells.catch_up(world)):
        cells = _Cells(world, size)
    _CELLS[world] = world.tick, cells
    return cells


def free_cell(world: World, key: RandomKey, size: Number) -> Vector:
    """The centre of a random cell that no collider covers, on a grid of squares of this size.

    If there is no such cell it gives any cell; `free_cells` tells beforehand.
    """
    cells = _cells(world, size)
    if free := cells.free:
        row, column = cells.nth_free(_one_of(free, key))
    else:
        row, column = divmod(_one_of(cells.columns * cells.rows, key), cells.columns)
    return Point((column + 0.5) * size, (row + 0.5) * size)


def free_cells(world: World, size: Number) -> Number:
    """How many cells no collider covers, on a grid of squares of this size."""
    return _cells(world, size).free


def plugin(app: App) -> None:
    looks_around = Uses(reads=[Entity, Position, Collider])
    app.add_function("free_place", free_place, uses=looks_around)
    app.add_function("has_free_place", has_free_place, uses=looks_around)
    app.add_function("free_cell", free_cell, uses=looks_around)
    app.add_function("free_cells", free_cells, uses=looks_around)
