"""Puts rows in order of age without sorting them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tomlplay.core.views import Group
from tomlplay.core.world import World


def id_order(world: World, groups: Sequence[Group]) -> Any:
    """Indexes into the groups, laid end to end, that put their entities oldest first. None if they are so already."""
    rows = world.rows
    if len(groups) == 1 and len(groups[0]):
        first, last = groups[0][np.array([0, len(groups[0]) - 1])].slots.tolist()
        whole = slice(first, last + 1)
        if groups[0].ids.base is not None and any(table.in_id_order and table.span == whole for table in rows.tables):
            return None
    slots = np.concatenate([group.slots for group in groups])
    places = np.full(len(rows.columns["id"]), -1)
    places[slots] = np.arange(len(slots))
    order = places.take(rows.index.slots_from())
    return order if len(order) == len(slots) else order[order >= 0]
