"""What a match does with its shortlist, such as adding the members that have been spawned since it was made."""

from functools import partial

import numpy as np

from tomlplay.ecs.components import Position
from tomlplay.ecs.tables import Rows
from tomlplay.ecs.world import World
from tomlplay.language.library.intrinsics import Intrinsic
from tomlplay.schema.declarations import fields_of
from tomlplay.schema.types import Family

_FEW = 64
_TESTS_AS_ARRAYS = 32  # members that a search of the whole group tests in the time that a loop tests one


def oldest_first(family: Family) -> Intrinsic:
    """Takes the shortlist, and the first id that it cannot know."""
    return Intrinsic("with_newborns", partial(_oldest_first, family), "world")


def nearest_first(family: Family, *, rounded: bool) -> Intrinsic:
    """Also takes the x and y of the point."""
    return Intrinsic("with_newborns", partial(_nearest_first, family, rounded), "world")


def places(family: Family) -> Intrinsic:
    """Where each living member of a list stands in the whole group."""
    return Intrinsic("places", partial(_places, family), "world")


def _places(family: Family, world: World, listed: list[int]) -> list[float]:
    if not listed:
        return []
    storage = world.internal.storage
    found = storage.ids.take(storage.members(family, by_id=True)).searchsorted(storage.ids.take(listed))
    return list(map(float, found.tolist()))


def _born(family: Family, world: World, first: float) -> Rows:
    storage = world.internal.storage
    rows = storage.find(np.arange(int(first), world.internal.run.next_id))
    rows = rows[rows >= 0]
    return rows[family.mask[storage.prefabs[rows]]]


def _oldest_first(family: Family, world: World, listed: list[int], first: float) -> list[int]:
    if first == world.internal.run.next_id:
        return listed
    born = _born(family, world, first)
    is_long = len(born) > max(_FEW, world.internal.storage.count(family) // _TESTS_AS_ARRAYS)
    return [-1] if is_long else listed + born.tolist()


def _nearest_first(
    family: Family, rounded: bool, world: World, listed: list[int], first: float, x: float, y: float
) -> list[int]:
    """If others may pass too, a newborn that is further than all those listed is left among them."""
    if first == world.internal.run.next_id or listed == [-1]:
        return listed
    known = len(listed) - (is_partial := -1 in listed)
    rows = np.concatenate((np.array(listed[:known], np.intp), _born(family, world, first)))
    across, down = (world.internal.storage.read(fields_of(Position)["value"], rows, axis) for axis in (0, 1))
    squares = (across - x) * (across - x) + (down - y) * (down - y)
    if not np.isfinite(squares).all():
        return [-1]
    distances = np.sqrt(squares) if rounded else squares
    near = (distances <= (distances[known - 1] if is_partial else np.inf)).nonzero()[0]
    return [*rows[near[distances[near].argsort(kind="stable")]].tolist(), *[-1] * is_partial]
