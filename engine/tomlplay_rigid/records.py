"""The plain data that passes between a scene and its simulation. Each table is sorted by id."""

from typing import NamedTuple, TypedDict

import numpy as np

from tomlplay.arrays import Array, Floats, Indices, Ints, Mask

LOOSE, FIXED, SOLID, ONE_WAY, ANCHOR = range(5)
"""Kinds of body. The game moves all but a loose one, and an anchor is a joint's end with no shape."""
OPEN, WALLED, SPRUNG = range(3)
"""What the field's edges are to a body."""
JOINT_KINDS = ("pin", "hinge", "spring", "rope", "motor")

BODY = np.dtype(
    [(name, np.int64) for name in ("id", "kind", "form", "edges", "turns")]
    + [(name, np.float64) for name in ("width", "height", "mass", "friction", "bounce")]
)
JOINT = np.dtype(
    [(name, np.int64) for name in ("id", "kind", "a", "b", "collides")]
    + [(name, np.float64) for name in ("a_x", "a_y", "b_x", "b_y", "length")]
    + [(name, np.float64) for name in ("stiffness", "damping", "speed", "torque", "breaks_at")]
)
"""A `b` of 0 is the field."""

ANGLE, X, Y, SPEED_X, SPEED_Y, SPIN = range(6)
"""The columns of a body's *motion*, in the order of pymunk's batch calls. Angles are in radians."""
POSE, PACE = slice(ANGLE, SPEED_X), slice(SPEED_X, None)
AS_POSE, AS_PACE = [2, 0, 1], [1, 2, 0]
"""What puts the columns of a pace in the order of a pose's, and back."""


class Setup(NamedTuple):
    """What holds for as long as a simulation lasts."""

    dt: float
    substeps: int
    iterations: int
    width: float
    height: float


class Wanted(NamedTuple):
    """A scene at the start of a tick. The arrays of floats have a row for each body."""

    bodies: Array
    forms: dict[int, str]
    motion: Floats
    kicks: Floats
    """Changes of pace. They go through the solver, so that they push nothing into a wall."""
    loads: Floats
    """Changes of pace for each second."""
    joints: Array
    tiles: dict[int, Floats]
    """For each patch of the map, a column for each shape: four x, four y, and whether it is one-way."""


class Changes(TypedDict, total=False):
    """What is done to a simulation before one tick. Indices are rows of the bodies, once those have come and gone."""

    forms: dict[int, str]
    bodies: tuple[Ints, Array]
    joints: tuple[Ints, Array]
    """The ids that go, and the records that come. One that changes does both."""
    tiles: dict[int, Floats]
    motion: tuple[Indices, Floats]
    kicks: tuple[Indices, Floats]
    loads: tuple[Indices, Floats]


def lookup(known: Ints, ids: Ints) -> tuple[Indices, Mask]:
    """The row of each id among sorted ones, and whether it is there."""
    if not len(known):
        return np.zeros(len(ids), np.intp), np.zeros(len(ids), bool)
    rows = known.searchsorted(ids).clip(max=len(known) - 1)
    return rows, known[rows] == ids


def carried(values: Array, old: Ints, new: Ints) -> Array:
    """The rows that belong to `old` ids, laid out for `new` ones. Those that it lacks are zero."""
    if np.array_equal(old, new):
        return values.copy()
    result, (rows, found) = np.zeros((len(new), *values.shape[1:]), values.dtype), lookup(old, new)
    result[found] = values[rows[found]]
    return result


def difference(old: Array, new: Array, stale: Mask | None = None) -> tuple[Ints, Array] | None:
    """What turns one table into another. `stale` marks rows of the new one to make again in any case."""
    if stale is None and old.tobytes() == new.tobytes():
        return None
    same = carried(old, old["id"], new["id"]) == new
    same &= True if stale is None else ~stale
    return np.setdiff1d(old["id"], new["id"][same], assume_unique=True), new[~same]


def patched(table: Array, gone: Ints, come: Array) -> Array:
    return by_id(table[~np.isin(table["id"], gone)], come)


def by_id(*tables: Array) -> Array:
    if len(filled := [table for table in tables if len(table)] or [tables[0]]) == 1:
        return filled[0]
    joined = np.concatenate([table.view(np.int64).reshape(len(table), -1) for table in filled])  # far quicker so
    return joined.take(joined[:, 0].argsort(kind="stable"), axis=0).view(tables[0].dtype).ravel()
