"""Which entities are joined by chains of links."""

import numpy as np

from tomlplay.arrays import Indices, Ints, concat_ranges


class Clusters:
    """A cluster is named by the id of its oldest member. An entity with no links is a cluster of one."""

    def __init__(self, first: Ints, second: Ints) -> None:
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
        self._merged_into: dict[int, int] = {}
        self._merged_sizes: dict[int, int] = {}

    @property
    def has_merged(self) -> bool:
        """Whether `merge` has changed anything. Then a name is that of any member, and `members` is out of date."""
        return bool(self._merged_into)

    def find(self, ids: Ints) -> tuple[Ints, Indices]:
        """The name and the size of each entity's cluster."""
        roots = self._roots_of(ids)
        names, sizes = np.where(roots, self._ids[roots], ids), self._sizes[roots]
        if self.has_merged:
            names, sizes = np.reshape(list(map(self._after_merges, names.tolist(), sizes.tolist())), (-1, 2)).T
        return names, sizes

    def merge(self, first: Ints, second: Ints) -> None:
        """Take in new links. The smaller cluster goes under the larger, which keeps the chains of merges short."""
        pairs = (part.reshape(2, -1).T.tolist() for part in self.find(np.concatenate((first, second))))
        for names, sizes in zip(*pairs, strict=True):
            (small, fewer), (large, more) = sorted(map(self._after_merges, names, sizes), key=lambda found: found[1])
            if small != large:
                self._merged_into[small], self._merged_sizes[large] = large, fewer + more

    def members(self, ids: Ints) -> Ints:
        """The members of each entity's cluster in turn; `find` says how many each has."""
        roots = self._roots_of(ids)
        sizes = self._sizes[roots]
        found = self._by_cluster[concat_ranges(self._starts[roots], sizes)]
        return np.where(found, found, np.repeat(ids, sizes))

    def _roots_of(self, ids: Ints) -> Indices:
        """The index of each entity's root; 0 for one with no links."""
        at = self._ids.searchsorted(ids, "right") - 1
        return np.where(self._ids[at] == ids, self._roots[at], 0)

    def _after_merges(self, name: int, size: int) -> tuple[int, int]:
        while name in self._merged_into:
            name = self._merged_into[name]
        return name, self._merged_sizes.get(name, size)
