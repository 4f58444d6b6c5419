"""Where rules ask about many pairs of prefabs, one search of all colliders tells which pairs are worth searching."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from tomlplay import World, spatial
from tomlplay.systems.collider import Collider, shapes_of
from tomlplay.systems.collision.searching import PairQuery
from tomlplay.systems.edges import has_mode

_FEWEST_QUERIES = 16
_COLLIDERS_PER_QUERY = 100  # searching so many more costs about as much as beginning another search
_CANDIDATES_EACH = 4  # in a denser scene, most queries would find something


class _TooDense(Exception):
    pass


class Screen:
    def __init__(self, queries: Iterable[PairQuery]) -> None:
        self._count = 0
        self._by_first = defaultdict[int, list[PairQuery]](list)
        for query in queries:
            self._count += 1
            for code in query.first.family.codes:
                self._by_first[code].append(query)

    def promising(self, world: World) -> set[PairQuery] | None:
        """The queries that may find something, or None where finding that out would not pay."""
        if self._count < _FEWEST_QUERIES or has_mode(world, "seamless"):
            return None
        if len(everyone := world.group(Collider)) > _COLLIDERS_PER_QUERY * self._count:
            return None
        room = _CANDIDATES_EACH * len(everyone)

        def count_candidates(more: int) -> None:
            nonlocal room
            if (room := room - more) < 0:
                raise _TooDense

        try:
            i, j, _ = spatial.contacts(shapes_of(everyone), None, count_candidates)
        except _TooDense:
            return None
        codes = everyone.prefabs.codes
        met = set(zip(codes[np.append(i, j)].tolist(), codes[np.append(j, i)].tolist(), strict=True))
        return {
            query for one, other in met for query in self._by_first.get(one, ()) if other in query.second.family.codes
        }
