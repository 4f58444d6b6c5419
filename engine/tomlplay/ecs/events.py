"""Events on their way to rules. Each rule has its own queue, so each sees every event once, in order."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from tomlplay.schema.types import Stored, ValueType

Batch = tuple[int, Mapping[str, Stored]]
"""A number of events, and for each field one value for them all or an array."""

_BATCH_OVERHEAD, _FIELD_OVERHEAD = 256, 64  # bytes
_VALUE_BYTES = 16  # a number, and the copy of it that the receiving rule works on


def batch_bytes(batch: Batch) -> int:
    return _BATCH_OVERHEAD + len(batch[1]) * (_FIELD_OVERHEAD + _VALUE_BYTES * batch[0])


class EventQueues:
    def __init__(self) -> None:
        self.queues: dict[str, list[Batch]] = {}
        self.counts: dict[str, int] = {}

    def post(self, queue: str, batch: Batch) -> None:
        self.queues.setdefault(queue, []).append(batch)
        self.counts[queue] = self.counts.get(queue, 0) + batch[0]

    def batches(self) -> Iterable[Batch]:
        """All that wait. One that was posted to several queues comes once."""
        return {id(batch[1]): batch for batches in self.queues.values() for batch in batches}.values()

    def take(self, queue: str) -> list[Batch]:
        self.counts.pop(queue, None)
        return self.queues.pop(queue, [])


def join(parts: list[tuple[int, Any]], dtype: type[Any]) -> Any:
    """One array from (count, value or array) parts; a pair of arrays for vectors."""
    if isinstance(parts[0][1], tuple):
        return tuple(join([(count, value[axis]) for count, value in parts], dtype) for axis in (0, 1))
    joined, start = np.empty(parts[0][0] if len(parts) == 1 else sum(count for count, _ in parts), dtype), 0
    for count, value in parts:
        if isinstance(value, list | dict):
            joined[start : start + count].fill(value)
        else:
            joined[start : start + count] = value
        start += count
    return joined


def join_fields(batches: Sequence[Batch], fields: dict[str, ValueType]) -> dict[str, Any]:
    """An array for each field. An event that lacks one has its type's zero."""
    return {
        name: join([(count, values.get(name, value_type.zero)) for count, values in batches], value_type.dtype)
        for name, value_type in fields.items()
    }
