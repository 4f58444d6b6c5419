"""Whole columns that a plugin's system holds. numpy writes to them directly, so they are checked when it returns."""

import weakref

import numpy as np

from tomlplay.base.arrays import Array
from tomlplay.base.faults import Fault
from tomlplay.ecs.storage import Storage
from tomlplay.schema.declarations import Field


def column_name(field: Field, axis: int) -> str:
    return field.key.removesuffix(".value") + (f".{'xy'[axis]}" if field.type.paired else "")


def refuse_unless_finite(field: Field, axis: int, values: Array) -> None:
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        hint = "look for a division by zero, or the root of a negative number"
        raise Fault(f"it left NaN or infinity in {column_name(field, axis)}", hint=hint)


class ColumnTracker:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._arrays: list[tuple[Field, int, weakref.ref[Array]]] = []
        self._unchecked: dict[tuple[Field, int, int], slice] = {}

    def track(self, field: Field, axis: int, span: slice, values: Array) -> None:
        self._arrays.append((field, axis, weakref.ref(values)))
        if values.dtype.kind == "f":
            self._unchecked[field, axis, span.start] = span

    def assigned(self, field: Field, axis: int, span: slice) -> None:
        """An assignment checks its own value."""
        self._unchecked.pop((field, axis, span.start), None)

    def check(self) -> None:
        for (field, axis, _), span in self._unchecked.items():
            refuse_unless_finite(field, axis, self._storage.read(field, span, axis))

    def detach_kept(self) -> None:
        """Rows move between systems, so a column that was kept would come to show, and change, other entities.

        It becomes a read-only record of this moment: the world goes on with a copy.
        """
        for field, axis, reference in self._arrays:
            if (kept := reference()) is not None:
                kept.flags.writeable = False
                if np.may_share_memory(kept, self._storage.read(field, slice(None), axis)):
                    self._storage.detach(field, axis)
