"""Puts rows in order of age."""

from collections.abc import Sequence

import numpy as np

from tomlplay.ecs.group import Group
from tomlplay.ecs.tables import Rows
from tomlplay.ecs.world import World

_FEW = 16  # for less than one row in this many, sorting beats going through all the ids


def id_order(world: World, groups: Sequence[Group]) -> Rows | None:
    """Indexes into the groups, laid end to end, that put their entities oldest first. None if they are so already."""
    storage = world.internal.storage
    where = groups[0]._columns.where if len(groups) == 1 else None
    if isinstance(where, slice) and any(table.in_id_order and table.span == where for table in storage.tables):
        return None
    rows = np.concatenate([group.rows for group in groups])
    if len(rows) * _FEW < storage.living:
        return np.argsort(storage.ids.take(rows))
    places = np.full(len(storage.ids), -1)
    places[rows] = np.arange(len(rows))
    order = places.take(storage.index.rows_from())
    return order if len(order) == len(rows) else order[order >= 0]
