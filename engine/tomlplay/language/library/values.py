"""Values while code runs: one Python object, or an array with a *lane* for each match. A vector is a pair of those."""

from collections.abc import Iterable, Sequence
from typing import cast

import numpy as np
from numpy import ndarray
from numpy.typing import DTypeLike

from tomlplay.base.arrays import Array, Floats, Indices, Mask
from tomlplay.base.faults import Fault
from tomlplay.schema.collections import Collection
from tomlplay.schema.types import Part, Scalar, Stored, ValueType

Lanes = Part
"""One value that all lanes share, or an array with one for each."""
Value = Stored
Single = Scalar | tuple[Scalar, Scalar] | Collection
"""The value of one match."""


class LaneFault(Fault):
    """A fault that knows which lanes have it."""

    def __init__(self, message: str, lanes: bool | Mask, hint: str = "") -> None:
        super().__init__(message, hint=hint)
        self.lanes = lanes


def refuse(bad: bool | Mask, message: str, hint: str = "", *shown: Lanes) -> None:
    """Raise a fault if `bad` holds anywhere. The first such lane's `shown` values fill the {} of the message."""
    if np.count_nonzero(bad) if isinstance(bad, ndarray) else bad:
        lane = int(np.argmax(bad))
        raise LaneFault(message.format(*(item(value, lane) for value in shown)) if shown else message, bad, hint)


def finite(value: Value) -> Value:
    """The numbers given, unless one is NaN or infinite."""
    if isinstance(value, tuple):
        return cast(Value, (finite(value[0]), finite(value[1])))
    numbers = cast(float | Floats, value)
    if np.count_nonzero(np.isfinite(numbers)) < numbers.size if isinstance(numbers, ndarray) else numbers * 0:
        refuse(np.isnan(numbers), "this gives NaN, which is not a number")
        refuse(np.isinf(numbers), "this number is too large: it overflows to infinity")
    return value


def take(value: Value, lanes: Indices | Mask) -> Value:
    """Some of the lanes."""
    if isinstance(value, ndarray):
        return value[lanes]
    return cast(Value, (take(value[0], lanes), take(value[1], lanes))) if isinstance(value, tuple) else value


def item(value: Value, lane: int) -> Single:
    """One lane, as plain Python."""
    if isinstance(value, ndarray):
        return cast(Scalar, value.item(lane))
    return cast(Single, (item(value[0], lane), item(value[1], lane)) if isinstance(value, tuple) else value)


def items(value: Value, count: int) -> list[Single]:
    """Every lane, as plain Python."""
    if isinstance(value, tuple):
        return cast(list[Single], list(zip(items(value[0], count), items(value[1], count), strict=True)))
    return cast(list[Single], value.tolist() if isinstance(value, ndarray) else [value] * count)


def by_lane(values: Sequence[Value], count: int) -> Iterable[tuple[Single, ...]]:
    """For each lane, its item of each of the values."""
    return zip(*(items(value, count) for value in values), strict=True) if values else [()] * count


def lane_count(*values: Value) -> int | None:
    """How many lanes the values have, or None if all lanes share them."""
    for value in values:
        for part in value if isinstance(value, tuple) else (value,):
            if isinstance(part, ndarray):
                return len(part)
    return None


def spread_lanes(value: Lanes, count: int, dtype: DTypeLike) -> Array:
    """An array with an item for each lane."""
    if isinstance(value, ndarray):
        return value
    repeated = np.empty(count, dtype)
    repeated.fill(value)
    return repeated


def spread(value: Value, count: int, dtype: DTypeLike) -> Array | tuple[Array, Array]:
    """The same, or a pair of them for a vector."""
    if isinstance(value, tuple):
        return spread_lanes(value[0], count, dtype), spread_lanes(value[1], count, dtype)
    return spread_lanes(value, count, dtype)


def gather(value_type: ValueType, values: Sequence[Value]) -> Array | tuple[Array, Array]:
    """The inverse of `items`."""
    if value_type.paired:
        x, y = np.array(values, value_type.dtype).reshape(-1, 2).T.copy()
        return x, y
    return np.fromiter(values, value_type.dtype, len(values))


def look_up(column: Value, index: int | Indices) -> Value:
    """A column's value at one index, as plain Python, or its values at an array of them."""
    return take(column, index) if isinstance(index, ndarray) else item(column, int(index))
