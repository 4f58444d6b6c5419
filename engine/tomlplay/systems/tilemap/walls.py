"""What is worked out from a map's solid tiles, and kept until one of them changes."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tomlplay.arrays import Array, Floats, Indices, Mask
from tomlplay.systems.tilemap.search import Graph, Search

Footprint = tuple[int, int]
"""The columns and rows that a walker needs. Its place is the top left cell of those."""

_KEPT_CELLS = 1 << 22  # of all the searches that are kept, at 8 bytes each
_KEPT_SEARCHES = 1_024
_KEPT_GRAPHS = 16

# What work counts as, so that a tick reaches the limit on combinations within seconds.
CALL_COST = 100
_CELLS_FOR_ONE = 16  # in a pass over the whole map
_FILLED_FOR_ONE = 64  # in the array of a new search


class Parts(NamedTuple):
    """For a map with solid tiles that do not fill their cells."""

    whole: "Walls"
    """Those that do."""
    cut: Callable[[Floats, Floats, Callable[[int], None]], Mask]
    """Whether the others cut each line between two points."""


class Walls:
    """The cells that have anything solid in them."""

    def __init__(self, solid: Mask, count: Callable[[int], None]) -> None:
        self.solid, self.count = solid, count
        self.parts: Parts | None = None
        self._graphs: dict[tuple[Footprint, bool], Graph] = {}
        self._searches: dict[tuple[Graph, tuple[int, ...]], Search] = {}
        count(CALL_COST + solid.size // _CELLS_FOR_ONE)

    @cached_property
    def _sums(self) -> Array:
        """A summed-area table."""
        sums = np.zeros(np.add(self.solid.shape, 1), np.int32)
        self.solid.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, out=sums[1:, 1:])
        return sums

    def within(self, left: Array, top: Array, right: Array, bottom: Array) -> Array:
        """How many solid cells each box holds. Its right and bottom are just past it, and it may leave the map."""
        (rows, columns), sums = self.solid.shape, self._sums
        left, right = _clamped(left, columns), _clamped(right, columns)
        top, bottom = _clamped(top, rows) * (columns + 1), _clamped(bottom, rows) * (columns + 1)
        found: Array = sums.take(bottom + right) - sums.take(bottom + left) - sums.take(top + right)
        found += sums.take(top + left)
        return found

    def at(self, column: Array, row: Array) -> Mask:
        """Whether each cell is solid. None is, off the map."""
        return self.within(column, row, column + 1, row + 1) > 0

    def graph(self, footprint: Footprint = (1, 1), *, diagonal: bool) -> Graph:
        if (footprint, diagonal) not in self._graphs:
            if len(self._graphs) == _KEPT_GRAPHS:
                self._graphs.clear()
                self._searches.clear()
            self.count(CALL_COST + self.solid.size // _CELLS_FOR_ONE)
            is_open = ~self.solid
            if footprint != (1, 1):
                column, row = np.arange(self.solid.shape[1]), np.arange(self.solid.shape[0])[:, None]
                is_open = self.within(column, row, column + footprint[0], row + footprint[1]) == 0
            self._graphs[footprint, diagonal] = Graph(is_open, diagonal=diagonal)
        return self._graphs[footprint, diagonal]

    def search(self, graph: Graph, goals: tuple[int, ...]) -> Search:
        """All who ask for the same goals share one. The search that has gone unused the longest is dropped first."""
        if (search := self._searches.pop((graph, goals), None)) is None:
            self.count(self.solid.size // _FILLED_FOR_ONE)
            search = Search(graph, goals)
            if len(self._searches) >= min(max(_KEPT_CELLS // self.solid.size, 4), _KEPT_SEARCHES):
                del self._searches[next(iter(self._searches))]
        self._searches[graph, goals] = search
        return search


def _clamped(values: Array, most: int) -> Indices:
    clamped: Indices = np.minimum(np.maximum(values, 0), most).astype(np.intp)
    return clamped
