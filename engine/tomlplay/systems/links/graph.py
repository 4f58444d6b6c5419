"""The links of a scene, by entity id."""

from collections.abc import Callable

import numpy as np

from tomlplay import Fault
from tomlplay.arrays import Indices, Ints, Mask, concat_ranges
from tomlplay.systems.links.clusters import Clusters

_BITS = 32  # a key is `id << _BITS | other id`
_LOW = (1 << _BITS) - 1
_HIGHEST_ID = (1 << 31) - 1
_NO_KEYS = np.empty(0, np.int64)
_LOOKUP_COST = 4  # following one entity through merged clusters costs as much as building them for this many links


def _lowest_keys(entities: Ints) -> Ints:
    """In a browser, whole numbers that come from Python have only 32 bits."""
    return np.left_shift(entities, _BITS, dtype=np.int64)


def _both_ways(first: Ints, second: Ints) -> Ints:
    """The sorted keys of some pairs, without repeats."""
    keys = np.concatenate((_lowest_keys(first) | second, _lowest_keys(second) | first))
    return np.unique(keys, return_counts=True)[0]  # this sorts; without counts it hashes, which is far slower


def _how_many(keys: Ints, lowest: Ints, highest: Ints) -> Indices:
    """How many of the sorted keys lie in each range."""
    return keys.searchsorted(highest, "right") - keys.searchsorted(lowest)


def _toggled(keys: Ints, others: Ints) -> Ints:
    """The keys that are in just one of two sorted sets."""
    return np.setxor1d(keys, others, assume_unique=True) if len(others) else keys


def _around(keys: Ints, entities: Ints) -> Ints:
    """The sorted keys that start from each entity, with the entity's index in place of its id."""
    lowest = _lowest_keys(entities)
    counts = _how_many(keys, lowest, lowest | _LOW)
    others = keys[concat_ranges(keys.searchsorted(lowest), counts)] & _LOW
    return _lowest_keys(np.arange(len(entities)).repeat(counts)) | others


class LinkGraph:
    """A sorted array of keys, with its recent changes kept apart so that a small change need not copy it."""

    def __init__(self) -> None:
        self.keys: Ints = _NO_KEYS
        """Each link twice, once from either end, so that an entity's neighbours lie together."""
        self._added = self._removed = _NO_KEYS
        self._pairs: tuple[Ints, Ints] | None = None
        self._clusters: Clusters | None = None

    @property
    def count(self) -> int:
        return (len(self.keys) + len(self._added) - len(self._removed)) // 2

    def linked(self, first: Ints, second: Ints) -> Mask:
        keys = _lowest_keys(first) | second
        return self._between(keys, keys) > 0

    def degrees(self, entities: Ints) -> Indices:
        lowest = _lowest_keys(entities)
        return self._between(lowest, lowest | _LOW)

    def neighbors(self, entities: Ints) -> Ints:
        """The neighbours of each entity in turn, oldest first; `degrees` says how many each has."""
        found = _around(self.keys, entities)
        for changes in self._added, self._removed:
            if len(changes):
                found = _toggled(found, _around(changes, entities))
        return found & _LOW

    def pairs(self) -> tuple[Ints, Ints]:
        """The older and the newer id of each link, sorted. It is the same object until a link changes."""
        if self._pairs is None:
            self.settle()
            first, second = self.keys >> _BITS, self.keys & _LOW
            self._pairs = first[first < second], second[first < second]
        return self._pairs

    def clusters(self, count_work: Callable[[int], None], lookups: int | None = None) -> Clusters:
        """The clusters, ready for so many lookups, or with None for listing their members."""
        kept = self._clusters
        if kept is None or (kept.has_merged and (lookups is None or lookups * _LOOKUP_COST > self.count)):
            count_work(self.count)  # a rule that asks again after each unlink ends in a fault, not a hang
            kept = self._clusters = Clusters(*self.pairs())
        return kept

    def link(self, first: Ints, second: Ints, check_room: Callable[[int], None] = lambda added: None) -> None:
        """`check_room` is told how many of the links are new, before any is made."""
        if np.count_nonzero((first | second) > _HIGHEST_ID):
            raise Fault(f"only the first {_HIGHEST_ID:,} entities of a run can be linked")
        keys = _both_ways(first, second)
        if not len(keys := keys[self._between(keys, keys) == 0]):
            return
        check_room(len(keys) // 2)
        self._toggle(keys)
        if self._clusters and len(first) * _LOOKUP_COST <= self.count:
            self._clusters.merge(first, second)
        else:
            self._clusters = None

    def unlink(self, first: Ints, second: Ints) -> None:
        keys = _both_ways(first, second)
        if len(keys := keys[self._between(keys, keys) > 0]):
            self._toggle(keys)
            self._clusters = None

    def forget(self, destroyed: Ints | int) -> None:
        """End the links of destroyed entities."""
        if self.count and (degrees := self.degrees(entities := np.atleast_1d(destroyed))).any():
            self.unlink(entities.repeat(degrees), self.neighbors(entities))

    def relink(self, earlier: "LinkGraph", revived: Ints) -> None:
        """Give entities that have come back the links that they had."""
        self.link(np.repeat(revived, earlier.degrees(revived)), earlier.neighbors(revived))

    def settle(self) -> None:
        """Fold the recent changes into `keys`."""
        if len(self._removed):
            self.keys = np.delete(self.keys, self.keys.searchsorted(self._removed))
        if len(self._added):
            self.keys = np.insert(self.keys, self.keys.searchsorted(self._added), self._added)
        self._added = self._removed = _NO_KEYS

    def _between(self, lowest: Ints, highest: Ints) -> Indices:
        stored, added, removed = (_how_many(keys, lowest, highest) for keys in (self.keys, self._added, self._removed))
        return stored + added - removed

    def _toggle(self, keys: Ints) -> None:
        stored = _how_many(self.keys, keys, keys) > 0
        self._added, self._removed = _toggled(self._added, keys[~stored]), _toggled(self._removed, keys[stored])
        self._pairs = None
        # A change costs a pass over the recent ones, and settling a pass over all. The square root balances the two.
        if (len(self._added) + len(self._removed)) ** 2 > len(self.keys):
            self.settle()
