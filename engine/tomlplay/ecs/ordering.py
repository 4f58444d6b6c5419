"""Puts rows in order of age."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tomlplay.ecs.views import Group
from tomlplay.ecs.world import World

_FEW = 16  # for less than one row in this many, sorting beats going through all the ids


def id_order(world: World, groups: Sequence[Group]) -> Any:
    """Indexes into the groups, laid end to end, that put their entities oldest first. None if they are so already."""
    rows = world.storage
    where = groups[0]._columns.where if len(groups) == 1 else None
    if type(where) is slice and any(table.in_id_order and table.span == where for table in rows.tables):
        return None
    slots = np.concatenate([group.rows for group in groups])
    if len(slots) * _FEW < rows.living:
        return rows.columns["id"][slots].argsort()
    places = np.full(len(rows.columns["id"]), -1)
    places[slots] = np.arange(len(slots))
    order = places.take(rows.index.rows_from())
    return order if len(order) == len(slots) else order[order >= 0]
