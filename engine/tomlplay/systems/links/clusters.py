"""Which entities are joined by chains of links."""

from typing import Any

import numpy as np

from tomlplay import sets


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
        self._joined_to: dict[int, int] = {}
        self._joined_sizes: dict[int, int] = {}

    @property
    def grown(self) -> bool:
        """Whether `join` has changed anything. Only `one` knows of that."""
        return bool(self._joined_to)

    def one(self, entity: int) -> tuple[int, int]:
        """A member that stands for an entity's cluster, and the cluster's size."""
        row = int(self._ids.searchsorted(entity))
        root = self._roots.item(row) if row < len(self._ids) and self._ids.item(row) == entity else 0
        name = self._ids.item(root) or entity
        while name in self._joined_to:
            name = self._joined_to[name]
        return name, self._joined_sizes.get(name) or self._sizes.item(root)

    def join(self, first: int, second: int) -> None:
        """Take in a new link. The smaller cluster goes under the larger, which keeps the chains in `one` short."""
        (small, fewer), (large, more) = sorted((self.one(first), self.one(second)), key=lambda found: found[1])
        if small != large:
            self._joined_to[small], self._joined_sizes[large] = large, fewer + more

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
        found = self._by_cluster[sets.runs(self._starts[roots], sizes)]
        return np.where(found, found, np.repeat(ids, sizes))
