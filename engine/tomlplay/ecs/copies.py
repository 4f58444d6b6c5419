"""Fields that a plugin is given as copies. What it changes in them is written back, as if they were columns."""

import weakref
from typing import NamedTuple

import numpy as np

from tomlplay.base.arrays import Array
from tomlplay.base.faults import Fault
from tomlplay.ecs.storage import Storage
from tomlplay.ecs.tables import Selection, as_rows
from tomlplay.ecs.tracking import column_name, refuse_unless_finite
from tomlplay.schema.declarations import Field


class _Memory(np.ndarray):
    """Owns a copy's values. numpy makes a slice refer to the copy, and not to this, since the class differs."""


class _Copy(NamedTuple):
    rows: Selection
    original: Array
    memory: _Memory
    given: weakref.ref[Array]


class Copies:
    """A change lands when the plugin lets go of the copy, as `view.x[mask] = 0` does at once, or else on `close`."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._held: dict[tuple[object, Field, int], dict[int, _Copy]] = {}
        self._fault: Fault | None = None

    def lend(self, view: object, field: Field, axis: int, rows: Selection, values: Array) -> Array:
        memory = _Memory(values.shape, values.dtype)
        memory[...] = values
        given, key = np.asarray(memory), (view, field, axis)
        self._held.setdefault(key, {})[id(memory)] = _Copy(
            rows, values, memory, weakref.ref(given, lambda _: self._write_back(key, id(memory)))
        )
        return given

    def assigned(self, view: object, field: Field, axis: int) -> None:
        """An assignment takes the place of changes to the copies that came before it."""
        self._held.pop((view, field, axis), None)

    def close(self) -> None:
        for key, number in [(key, number) for key, copies in self._held.items() for number in copies]:
            self._write_back(key, number)
        if self._fault:
            raise self._fault

    def abandon(self) -> None:
        self._held.clear()

    def _write_back(self, key: tuple[object, Field, int], number: int) -> None:
        copies, (_, field, axis) = self._held.get(key, {}), key
        if (copy := copies.pop(number, None)) is None:
            return
        if not copies:
            del self._held[key]
        if not np.count_nonzero(changed := np.asarray(copy.memory != copy.original)):
            return
        rows = as_rows(copy.rows)
        changed &= self._storage.read(field, rows, axis) == copy.original  # or else it has been assigned since
        try:
            if changed.any() and len(np.unique(rows)) < len(rows):
                message = f"it changed {column_name(field, axis)} in place, in a group that has an entity twice"
                raise Fault(message, hint="assign the whole field, or work on a .copy()")
            refuse_unless_finite(field, axis, values := np.asarray(copy.memory)[changed])
            self._storage.write(field, rows[changed], values, axis, initial=True)
        except Fault as fault:  # nothing can be raised from a weak reference's callback
            self._fault = self._fault or fault
