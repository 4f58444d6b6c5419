"""The nearest point to each of many places."""

import numpy as np

from tomlplay.base.arrays import Array, Floats, Indices
from tomlplay.spatial.shapes import CandidateCounter, kept

_FEW = 48  # with this few points or queries, measuring every distance is quicker than building a tree
_BATCH = 1 << 16  # distances measured at a time
_LEAF = 8  # the most points in a leaf


def nearest(x: Floats, y: Floats, query_x: Floats, query_y: Floats, count_candidates: CandidateCounter) -> Indices:
    """For each query, the row of the nearest point, the lowest among equals. There must be a point."""
    points, queries = len(x), len(query_x)
    found = np.zeros(queries, np.intp)
    if points == 1:
        return found
    with np.errstate(over="ignore"):
        few = min(points, queries) <= _FEW or points * queries <= 4 * _BATCH
        tree = None if few else _Tree(x, y)
        step = _BATCH // points + 1 if few else _BATCH // _LEAF
        for first in range(0, queries, step):
            rows = slice(first, first + step)
            if tree is None:
                found[rows] = _squared(query_x[rows, None] - x, query_y[rows, None] - y).argmin(axis=1)
            else:
                found[rows] = tree.search(query_x[rows], query_y[rows], count_candidates)
    return found


def _squared(across: Floats, down: Floats) -> Floats:
    """Squared lengths. This uses up its arguments."""
    across *= across
    down *= down
    across += down
    return across


class _Tree:
    """A balanced k-d tree that all queries walk together, a level at a time. Node n has children 2n and 2n + 1."""

    def __init__(self, x: Floats, y: Floats) -> None:
        rows: Indices = np.unique(x + 1j * y, return_index=True)[1]  # of points on one spot, only the first can win
        self._depth = depth = ((len(rows) - 1) // _LEAF).bit_length()
        total = -(-len(rows) >> depth) << depth
        rows = rows[np.arange(total) * len(rows) // total]  # some points twice, to fill the leaves evenly
        for level in range(depth):
            rows = rows.reshape(1 << level, -1)
            across, down = x[rows], y[rows]
            sample = slice(None, None, rows.shape[1] // 64 + 1)
            wide = _spread(across[:, sample]) >= _spread(down[:, sample])
            order = np.where(wide[:, None], across, down).argsort(axis=1, kind="stable")
            order += np.arange(0, total, rows.shape[1])[:, None]
            rows = rows.take(order)
        self._rows = np.ascontiguousarray(rows.reshape(1 << depth, -1).T)
        self._x, self._y = x[self._rows], y[self._rows]
        self._left, self._right = _per_node(np.minimum, self._x), _per_node(np.maximum, self._x)
        self._top, self._bottom = _per_node(np.minimum, self._y), _per_node(np.maximum, self._y)
        self._lowest_row = _per_node(np.minimum, self._rows)

    def search(self, x: Floats, y: Floats, count_candidates: CandidateCounter) -> Indices:
        # Going down to the nearer child each time finds a good point, which rules out most of the tree.
        nodes = np.ones(len(x), np.intp)
        for _ in range(self._depth):
            nodes *= 2
            first, second = self._gap(nodes, x, y), self._gap(nodes + 1, x, y)
            nearer, tied = second < first, (second == first).nonzero()[0]
            nearer[tied] = self._lowest_row[nodes[tied] + 1] < self._lowest_row[nodes[tied]]
            nodes += nearer
        best, found = self._best_in_leaves(nodes, x, y)
        first_leaf = nodes

        waiting = [(np.arange(len(x)), np.ones(len(x), np.intp), 0)]
        while waiting:
            queries, nodes, level = waiting.pop()
            if level == self._depth:
                queries, nodes = kept(queries, nodes, nodes != first_leaf[queries])
                count_candidates(len(queries))
                distance, rows = self._best_in_leaves(nodes, x[queries], y[queries])
                found[queries[distance < best[queries]]] = np.iinfo(np.intp).max
                np.minimum.at(best, queries, distance)
                np.minimum.at(found, *kept(queries, rows, distance == best[queries]))
                continue
            queries, nodes = np.concatenate((queries, queries)), np.concatenate((2 * nodes, 2 * nodes + 1))
            gap, bound = self._gap(nodes, x.take(queries), y.take(queries)), best.take(queries)
            promising = gap < bound
            tied = (gap == bound).nonzero()[0]
            promising[tied] = self._lowest_row[nodes[tied]] < found[queries[tied]]
            queries, nodes = kept(queries, nodes, promising)
            for start in range(0, len(queries), _BATCH // 2):
                batch = slice(start, start + _BATCH // 2)
                waiting.append((queries[batch], nodes[batch], level + 1))
        return found

    def _gap(self, nodes: Indices, x: Floats, y: Floats) -> Floats:
        """Squared distances to the nodes' bounding boxes."""
        across = np.minimum(np.maximum(x, self._left.take(nodes)), self._right.take(nodes))
        down = np.minimum(np.maximum(y, self._top.take(nodes)), self._bottom.take(nodes))
        return _squared(x - across, y - down)

    def _best_in_leaves(self, nodes: Indices, x: Floats, y: Floats) -> tuple[Floats, Indices]:
        leaves = nodes - (1 << self._depth)
        distances = _squared(x - self._x.take(leaves, axis=1), y - self._y.take(leaves, axis=1))
        best = distances.min(axis=0)
        return best, np.where(distances == best, self._rows.take(leaves, axis=1), np.iinfo(np.intp).max).min(axis=0)


def _spread(values: Floats) -> Floats:
    columns = np.ascontiguousarray(values.T)  # numpy reduces across rows far quicker than along short ones
    spread: Floats = columns.max(axis=0) - columns.min(axis=0)
    return spread


def _per_node(combine: np.ufunc, leaves: Array) -> Array:
    """The least or greatest value under each node, from the columns that hold each leaf's values."""
    levels = [combine.reduce(leaves, axis=0)]
    while len(levels[-1]) > 1:
        levels.append(combine(levels[-1][::2], levels[-1][1::2]))
    return np.concatenate([levels[-1], *reversed(levels)])
