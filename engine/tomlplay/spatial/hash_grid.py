"""Points that come, go and move between one search and the next. It is plain Python, since each search is small."""

from bisect import bisect_left, insort
from collections.abc import Callable, Iterable, Iterator
from heapq import heapify, heappop, heappush
from itertools import product
from math import floor, ldexp, log2, sqrt

import numpy as np

from tomlplay.base.arrays import Floats

Box = tuple[float, float, float, float]
"""The least and greatest x, and the same of y."""
Point = tuple[float, int, float, float, int]
"""Two numbers that order it, of which no other point has the second; its x and y; and its row."""
Metric = Callable[[float, float], float]
"""Takes a way across and down. It never falls as either grows in size."""
_Cell = tuple[int, int]

_IN_A_CELL = 2.5  # points
_CROWDED = 8  # points that share a cell with a typical one
_SMALLEST = 1e-6  # of a cell's side
_REFINEMENTS = 4
_AROUND = list(product((-1, 0, 1), repeat=2))
_QUARTERS = list(product((0, 1), repeat=2))


def cell_size(x: Floats, y: Floats) -> float:
    """One that suits these points, wherever they cluster."""
    if not len(x):
        return 1.0
    width, height, share = float(np.ptp(x)), float(np.ptp(y)), _IN_A_CELL / len(x)
    cell, tried = max(sqrt(width * height * share), max(width, height) * share) or 1.0, dict[float, float]()
    for _ in range(_REFINEMENTS):
        counts = np.unique(np.floor(x / cell) * len(x) * np.pi + np.floor(y / cell), return_counts=True)[1]
        tried[cell] = crowding = float(counts @ counts) / len(x)
        if crowding < _CROWDED:
            break
        cell = max(cell / sqrt(crowding / _IN_A_CELL), _SMALLEST)
    return next(cell for cell in tried if tried[cell] < 2 * crowding)  # no cell parts points that lie on one spot


class HashGrid:
    def __init__(self, cell: float) -> None:
        self._cell = ldexp(1.0, round(log2(max(cell, _SMALLEST))))  # a power of two, so that edges are exact
        self._scale = 1 / self._cell
        self.cells: dict[_Cell, list[Point]] = {}
        """Each is in order, and none is empty."""
        self._levels: list[set[_Cell]] = []
        """A quadtree, from the cells up: the squares of each size that hold a point. It is made on first need."""

    def fill(self, points: Iterable[Point]) -> None:
        """They are in order, and the first that it holds."""
        cells, scale = self.cells, self._scale
        for point in points:
            cells.setdefault((floor(point[2] * scale), floor(point[3] * scale)), []).append(point)

    def add(self, point: Point) -> None:
        column, row = cell = floor(point[2] * self._scale), floor(point[3] * self._scale)
        insort(self.cells.setdefault(cell, []), point)
        for height, level in enumerate(self._levels):
            level.add((column >> height, row >> height))

    def remove(self, point: Point) -> None:
        held = self.cells[cell := (floor(point[2] * self._scale), floor(point[3] * self._scale))]
        del held[bisect_left(held, point)]
        if held:
            return
        del self.cells[cell]
        for level in self._levels:
            level.remove(cell)
            column, row = cell = cell[0] >> 1, cell[1] >> 1
            if not level.isdisjoint([(2 * column + across, 2 * row + down) for across, down in _QUARTERS]):
                break

    def within(self, box: Box, most: float) -> list[Point] | None:
        """In order. None if that takes going through more than so many cells or points."""
        (left, right, top, bottom), scale, cells = box, self._scale, self.cells
        columns = range(floor(left * scale), floor(right * scale) + 1)
        rows = range(floor(top * scale), floor(bottom * scale) + 1)
        if min(covered := len(columns) * len(rows), len(cells)) > most:
            return None
        near = cells.values() if covered > len(cells) else list(filter(None, map(cells.get, product(columns, rows))))
        if sum(map(len, near)) > most:
            return None
        return sorted([it for held in near for it in held if left <= it[2] <= right and top <= it[3] <= bottom])

    def nearest_first(self, x: float, y: float, metric: Metric, most: float) -> Iterator[tuple[float, int, int]]:
        """Each point's distance, number and row. A row of -1 says that it gives up, since a cell has too many."""
        column, row, cell, cells = floor(x * self._scale), floor(y * self._scale), self._cell, self.cells
        near = [held for across, down in _AROUND if (held := cells.get((column + across, row + down)))]
        clear = min(x - (column - 1) * cell, (column + 2) * cell - x, y - (row - 1) * cell, (row + 2) * cell - y)
        sure = min(metric(clear, 0.0), metric(0.0, clear)) if sum(map(len, near)) <= most else 0.0
        if sure:
            for found in sorted([(metric(it[2] - x, it[3] - y), it[1], it[4]) for held in near for it in held]):
                if found[0] >= sure:
                    break
                yield found
        yield from (found for found in self._best_first(x, y, metric, most) if found[0] >= sure or found[2] < 0)

    def _best_first(self, x: float, y: float, metric: Metric, most: float) -> Iterator[tuple[float, int, int]]:
        """A square has a negative number, so that it is opened before a point that is as near is given."""
        if not (levels := self._levels):
            levels.append(set(self.cells))
            while len(levels[-1]) > len(_QUARTERS):
                levels.append({(column >> 1, row >> 1) for column, row in levels[-1]})

        def square(height: int, column: int, row: int) -> tuple[float, int, int, int]:
            side = self._cell * (1 << height)
            across, down = (
                max(column * side - x, x - (column + 1) * side, 0.0),
                max(row * side - y, y - (row + 1) * side, 0.0),
            )
            return metric(across, down), ~height, column, row

        waiting = [square(len(levels) - 1, *cell) for cell in levels[-1]]
        heapify(waiting)
        while waiting:
            distance, number, column, row = heappop(waiting)
            if number >= 0:
                yield distance, number, row
            elif height := ~number:
                for across, down in _QUARTERS:
                    if (part := (2 * column + across, 2 * row + down)) in levels[height - 1]:
                        heappush(waiting, square(height - 1, *part))
            elif len(held := self.cells[column, row]) <= most:
                for point in held:
                    heappush(waiting, (metric(point[2] - x, point[3] - y), point[1], 0, point[4]))
            else:
                yield distance, -1, -1
                return
