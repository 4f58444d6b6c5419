"""Shortest ways over a grid, by Dijkstra's algorithm with a bucket for each step of distance."""

from array import array
from collections.abc import Callable, Sequence

import numpy as np

from tomlplay.arrays import Indices, Ints, Mask

STRAIGHT, _DIAGONAL = 13_860, 19_601  # 1 to the root of 2 in whole numbers, so that equal ways tie exactly
FAR = 1 << 60
"""The distance of a cell that has not been reached."""

_STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1))  # ties go to the first
_COSTS = np.array([_DIAGONAL if x and y else STRAIGHT for x, y in _STEPS])
_ALLOWED = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(bool)
_WIDE = 64  # cells in a bucket, from which arrays are quicker than a loop


class Graph:
    """The steps that lead from each cell to an open one. Cells are numbered row by row."""

    def __init__(self, is_open: Mask, *, diagonal: bool) -> None:
        rows, columns = is_open.shape
        padded = np.zeros((rows + 2, columns + 2), np.uint8)
        padded[1:-1, 1:-1] = is_open
        beside = {(x, y): padded[1 + y : 1 + y + rows, 1 + x : 1 + x + columns] for x, y in _STEPS}
        masks = np.zeros(is_open.shape, np.uint8)
        for bit, (x, y) in enumerate(_STEPS if diagonal else _STEPS[:4]):
            masks |= (beside[x, y] & beside[x, 0] & beside[0, y] if x and y else beside[x, y]) << bit
        self.is_open, self.masks, self.mask_bytes = is_open.ravel(), masks.ravel(), masks.tobytes()
        self.offsets = np.array([y * columns + x for x, y in _STEPS])
        self.steps: list[tuple[tuple[int, int], ...]] = [()]
        """For each mask, the offset and the cost of each of its steps."""
        for step in zip(self.offsets.tolist()[: 8 if diagonal else 4], _COSTS.tolist(), strict=False):
            self.steps += [(*steps, step) for steps in self.steps]


class Search:
    """Distances to the nearest of some goals. It spreads only as far as it is asked, which no answer depends on."""

    def __init__(self, graph: Graph, goals: Sequence[int]) -> None:
        self._graph = graph
        self._cells = array("q", [FAR]) * len(graph.masks)
        self._distances: Ints = np.frombuffer(self._cells, np.int64)  # the same memory
        self._distances[list(goals)] = 0
        self._buckets: tuple[list[int], list[int]] = list(goals), []
        self._settled = STRAIGHT
        """Distances below this are final. The first bucket holds the last step of them."""

    def way_from(self, cell: int, count: Callable[[int], None]) -> list[int]:
        """The cells after this one, up to a goal."""
        steps, masks, distances = self._graph.steps, self._graph.mask_bytes, self._cells
        way: list[int] = []
        if not self._graph.is_open[cell]:
            onward, left = self.onward(np.array([cell]), count)
            if left[0] == FAR:
                return way
            way.append(cell := onward.item())
        count(self._spread([cell]))
        while 0 < (distance := distances[cell]) < FAR:
            for offset, cost in steps[masks[cell]]:
                if distances[cell + offset] + cost == distance:
                    way.append(cell := cell + offset)
                    break
        return way

    def onward(self, cells: Indices, count: Callable[[int], None]) -> tuple[Indices, Ints]:
        """For each cell, the next on its way and the distance from there. A goal, or a cell with no way, stays."""
        graph, distances = self._graph, self._distances
        neighbors, allowed = cells[:, None] + graph.offsets, _ALLOWED[graph.masks[cells]]
        is_open = graph.is_open[cells]
        wanted = np.concatenate((cells[is_open], neighbors[~is_open][allowed[~is_open]]))
        count(self._spread(wanted[distances[wanted] >= self._settled].tolist()))
        totals = np.where(allowed, distances.take(neighbors, mode="clip"), 2 * FAR) + _COSTS
        best = totals.argmin(axis=1)
        moving = (totals[np.arange(len(cells)), best] < FAR) & (distances[cells] > 0)
        onward = np.where(moving, cells + graph.offsets[best], cells)
        return onward, distances[onward]

    def _spread(self, wanted: list[int]) -> int:
        """Go on until the distances of these cells are final. Gives how many cells that took."""
        steps, masks, distances = self._graph.steps, self._graph.mask_bytes, self._cells
        (bucket, near), settled, work = self._buckets, self._settled, 0
        for target in wanted:
            while distances[target] >= settled and (bucket or near):
                settled += STRAIGHT
                work += len(bucket)
                far: list[int] = []
                if len(bucket) >= _WIDE:
                    far = self._relax_as_arrays(bucket, near, settled)
                else:
                    for cell in bucket:
                        here = distances[cell]
                        for offset, cost in steps[masks[cell]]:
                            if here + cost < (before := distances[cell + offset]):
                                distances[cell + offset] = after = here + cost
                                if after < settled <= before:
                                    near.append(cell + offset)
                                elif before == FAR:
                                    far.append(cell + offset)
                bucket, near = near, far
        self._buckets, self._settled = (bucket, near), settled
        return work

    def _relax_as_arrays(self, bucket: list[int], near: list[int], settled: int) -> list[int]:
        """Adds to the next bucket, and gives the one after it."""
        cells, distances = np.array(bucket), self._distances
        neighbors, offered = cells[:, None] + self._graph.offsets, distances.take(cells)[:, None] + _COSTS
        better = offered < distances.take(neighbors, mode="clip")
        better &= _ALLOWED.take(self._graph.masks.take(cells), axis=0)
        neighbors, offered = neighbors[better], offered[better]
        ordered = np.sort(neighbors)
        reached = np.concatenate((ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]))
        before = distances[reached]
        np.minimum.at(distances, neighbors, offered)
        is_near = distances[reached] < settled
        near += reached[is_near & (before >= settled)].tolist()
        far: list[int] = reached[~is_near & (before == FAR)].tolist()
        return far
