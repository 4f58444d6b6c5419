"""The links of a scene, by entity id: one sorted array, and a notebook of single changes not yet folded into it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tomlplay import Fault, sets
from tomlplay.systems.links.clusters import Clusters

_BITS = 32  # a key is `id << _BITS | other id`
_LOW = (1 << _BITS) - 1
_HIGHEST_ID = (1 << 31) - 1
_FEW_LINKS = 32
_FOLD_COST = 256  # folding costs about as much as noting one change for each this many keys


def _among(keys: Any, wanted: Any) -> Any:
    return sets.among(wanted, keys, in_order=True)


def _both_ways(first: Any, second: Any) -> Any:
    """The sorted keys of some pairs, without repeats."""
    return sets.distinct(np.concatenate((first << _BITS | second, second << _BITS | first)))


def _check_id(highest: int) -> None:
    if highest > _HIGHEST_ID:
        raise Fault(f"only the first {_HIGHEST_ID:,} entities of a run can be linked")


class LinkGraph:
    """Methods that take single ids cost the same however many links there are; those for arrays cost a pass."""

    def __init__(self) -> None:
        self.keys: Any = np.empty(0, np.int64)
        """Each link twice, once from either end, so that an entity's neighbours lie together."""
        self._noted: dict[int, dict[int, bool]] = {}
        """Where the truth differs from `keys`: whether an entity is now linked to another."""
        self._gained: dict[int, int] = {}
        self._total_gained = 0
        self._cache: dict[Any, Any] = {}
        self._clusters: Clusters | None = None

    @property
    def count(self) -> int:
        return (len(self.keys) + self._total_gained) // 2

    def clusters(self, count_work: Callable[[int], None], *, whole: bool) -> Clusters:
        """The clusters. Unless they are to be `whole`, fit for arrays, new links need not start them afresh."""
        if self._clusters is None or (whole and self._clusters.grown):
            count_work(self.count)  # a rule that asks again after each unlink ends in a fault, not a hang
            self._clusters = Clusters(*self.pairs())
        return self._clusters

    def has(self, first: int, second: int) -> bool:
        if first in self._noted and second in self._noted[first]:
            return self._noted[first][second]
        key, keys = first << _BITS | second, self.keys
        at = keys.searchsorted(key)
        return bool(at < len(keys) and keys.item(at) == key)

    def degree(self, entity: int) -> int:
        start, end = self._span(entity)
        return int(end - start) + self._gained.get(entity, 0)

    def around(self, entity: int) -> list[int]:
        """An entity's neighbours."""
        start, end = self._span(entity)
        noted = self._noted.get(entity, {})
        kept = [other for other in (self.keys[start:end] & _LOW).tolist() if other not in noted]
        return kept + [other for other, present in noted.items() if present]

    def flip(self, first: int, second: int, present: bool) -> None:
        """Add a link that is not there, or remove one that is."""
        _check_id(max(first, second))
        change = 1 if present else -1
        for one, other in ((first, second), (second, first)):
            noted = self._noted.setdefault(one, {})
            if noted.pop(other, None) is None:
                noted[other] = present
            self._gained[one] = self._gained.get(one, 0) + change
        self._total_gained += 2 * change
        self._cache.clear()
        if present and self._clusters:
            self._clusters.join(first, second)
        else:
            self._clusters = None

    def settle(self) -> Any:
        """Fold the noted changes in, and give the keys."""
        if self._noted:
            changed = [one << _BITS | other for one, noted in self._noted.items() for other in noted]
            self._noted, self._gained, self._total_gained = {}, {}, 0
            keys = np.sort(np.array(changed, np.int64))
            held, clusters = _among(self.keys, keys), self._clusters
            self._remove(keys[held])
            self.insert(keys[~held])
            self._clusters = clusters
        return self.keys

    def pairs(self) -> tuple[Any, Any]:
        """The older and the newer id of each link, sorted."""
        keys = self.settle()
        if "pairs" not in self._cache:
            first, second = keys >> _BITS, keys & _LOW
            older = first < second
            self._cache["pairs"] = first[older], second[older]
        return self._cache["pairs"]  # type: ignore[no-any-return]

    def have(self, first: Any, second: Any) -> Any:
        return _among(self.settle(), first << _BITS | second)

    def degrees(self, entities: Any) -> Any:
        self.settle()
        start, end = self._span(entities)
        return end - start

    def all_around(self, entities: Any) -> Any:
        """The neighbours of each entity in turn; `degrees` says how many each has."""
        self.settle()
        start, end = self._span(entities)
        return self.keys[sets.runs(start, end - start)] & _LOW

    def missing(self, first: Any, second: Any) -> Any:
        """The keys to `insert` so that each pair is linked: two for each new link."""
        _check_id(max(first.max(initial=0), second.max(initial=0)))
        keys = _both_ways(first, second)
        return keys[~_among(self.settle(), keys)]

    def insert(self, keys: Any) -> None:
        if len(keys):
            self.keys = np.insert(self.keys, self.keys.searchsorted(keys), keys)
            self._cache.clear()
            self._clusters = None

    def discard(self, first: Any, second: Any) -> None:
        keys = _both_ways(first, second)
        self._remove(keys[_among(self.settle(), keys)])

    def forget(self, entities: Any) -> None:
        """End the links of destroyed entities: one id, or an array."""
        if not self.count:
            return
        if not isinstance(entities, np.ndarray):
            if self.degree(entities) <= max(_FEW_LINKS, len(self.keys) // _FOLD_COST):
                for other in self.around(entities):
                    self.flip(entities, other, False)
                return
            entities = np.array([entities])
        self.discard(np.repeat(entities, self.degrees(entities)), self.all_around(entities))

    def relink(self, earlier: "LinkGraph", revived: Any) -> None:
        """Give entities that have come back the links that they had."""
        self.insert(self.missing(np.repeat(revived, earlier.degrees(revived)), earlier.all_around(revived)))

    def _span(self, entities: Any) -> tuple[Any, Any]:
        first = entities << _BITS
        return self.keys.searchsorted(first), self.keys.searchsorted(first | _LOW)

    def _remove(self, keys: Any) -> None:
        if len(keys):
            self.keys = np.delete(self.keys, self.keys.searchsorted(keys))
            self._cache.clear()
            self._clusters = None
