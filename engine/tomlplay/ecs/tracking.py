"""Whole columns that a plugin's system holds. numpy writes to them directly, so they are checked when it returns."""

import weakref

import numpy as np

from tomlplay.base.arrays import Array
from tomlplay.base.faults import Fault
from tomlplay.ecs.storage import Storage
from tomlplay.schema.declarations import Field, Home


def column_name(field: Field, axis: int) -> str:
    return field.key.removesuffix(".value") + (f".{'xy'[axis]}" if field.type.paired else "")


class ColumnTracker:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._arrays: list[tuple[Field, int, weakref.ref[Array]]] = []
        self._vars: list[tuple[Field, int, slice, Array, Array]] = []
        self._unchecked: dict[tuple[Field, int, int], slice] = {}

    def track(self, field: Field, axis: int, span: slice, values: Array) -> None:
        if field.home is Home.VAR:
            self._vars.append((field, axis, span, values, values.copy()))
        else:
            self._arrays.append((field, axis, weakref.ref(values)))
        if values.dtype.kind == "f":
            self._unchecked[field, axis, span.start] = span

    def assigned(self, field: Field, axis: int, span: slice) -> None:
        """An assignment checks its own value, and takes the place of earlier changes."""
        self._unchecked.pop((field, axis, span.start), None)
        self._vars = [copy for copy in self._vars if copy[:3] != (field, axis, span)]

    def commit(self) -> None:
        """A table's var is given as a copy, so changes to that are written back."""
        for var, axis, span, values, original in self._vars:
            changed = (values != original).nonzero()[0]
            self._storage.write(var, changed + span.start, values[changed], axis)
        for (field, axis, _), span in self._unchecked.items():
            if not np.isfinite(self._storage.read(field, span, axis)).all():
                hint = "look for a division by zero, or the root of a negative number"
                raise Fault(f"it left NaN or infinity in {column_name(field, axis)}", hint=hint)

    def detach_kept(self) -> None:
        """Rows move between systems, so a column that was kept would come to show, and change, other entities.

        It becomes a read-only record of this moment: the world goes on with a copy.
        """
        for field, axis, reference in self._arrays:
            if (kept := reference()) is not None:
                kept.flags.writeable = False
                if np.may_share_memory(kept, self._storage.read(field, slice(None), axis)):
                    self._storage.detach(field, axis)
