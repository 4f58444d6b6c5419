"""Which entities are joined by chains of links."""

from typing import Any

import numpy as np

from tomlplay import World
from tomlplay.systems.links.graph import LinkGraph


class Clusters:
    """A cluster is named by the id of its oldest member. An entity with no links is a cluster of one."""

    def __init__(self, first: Any, second: Any) -> None:
        self._ids, ends = np.unique(np.concatenate(([0], first, second)), return_inverse=True)  # 0 is no entity
        roots, one, other = np.arange(len(self._ids)), ends[1 : len(first) + 1], ends[len(first) + 1 :]
        while len(one):  # hang each root under its oldest neighbouring root, then flatten the trees
            np.minimum.at(roots, np.maximum(one, other), np.minimum(one, other))
            while not np.array_equal(above := roots[roots], roots):
                roots = above
            one, other = roots[one], roots[other]
            one, other = one[one != other], other[one != other]
        self._roots = roots
        self._sizes = np.bincount(roots)
        self._starts = self._sizes.cumsum() - self._sizes
        self._by_cluster = self._ids[roots.argsort(kind="stable")]

    def _root(self, ids: Any) -> Any:
        """The row of each entity's root; 0 for one with no links."""
        rows = self._ids.searchsorted(ids).clip(max=len(self._ids) - 1)
        return np.where(self._ids[rows] == ids, self._roots[rows], 0)

    def names(self, ids: Any) -> Any:
        roots = self._root(ids)
        return np.where(roots, self._ids[roots], ids)

    def sizes(self, ids: Any) -> Any:
        return self._sizes[self._root(ids)]

    def members(self, ids: Any) -> Any:
        """The members of each entity's cluster in turn; `sizes` says how many each has."""
        roots = self._root(ids)
        sizes = self._sizes[roots]
        found = self._by_cluster[
            np.repeat(self._starts[roots] - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())
        ]
        return np.where(found, found, np.repeat(ids, sizes))


def clusters(world: World) -> Clusters:
    graph = world.resource(LinkGraph)
    if Clusters not in graph.cache:
        world.run.count_combinations(
            graph.count
        )  # a rule that asks again after each change ends in a fault, not a hang
        found = Clusters(*graph.pairs())
        graph.cache[Clusters] = found
    return graph.cache[Clusters]  # type: ignore[no-any-return]
