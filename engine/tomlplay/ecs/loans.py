"""Whole columns that a plugin's system holds. numpy writes to them directly, so they are checked when it returns."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, Any

import numpy as np

from tomlplay.base.faults import Fault
from tomlplay.ecs.views import Columns, Group
from tomlplay.schema.declarations import Component

if TYPE_CHECKING:
    from tomlplay.ecs.world import World


class _LentColumns(Columns):
    __slots__ = ()

    def read(self, column: str) -> Any:
        values = super().read(column)
        if self.world.lent is not None:
            self.world.lent.note(column, self.where, values)
        return values

    def write(self, column: str, value: Any, resets: tuple[str, ...]) -> None:
        super().write(column, value, resets)
        if self.world.lent is not None:  # an assignment checks its own value
            self.world.lent.unchecked.pop((column, self.where.start), None)


class Loans:
    def __init__(self, world: World) -> None:
        self._world = world
        self._arrays: list[tuple[str, weakref.ref[Any]]] = []
        self.unchecked: dict[tuple[str, int], slice] = {}

    def watch(self, groups: list[Group], components: tuple[type[Component], ...]) -> list[Group]:
        for component in components:
            self._world.game.app.check_added(component)
        for group in groups:
            if group.is_table:
                group._columns = _LentColumns(self._world, group._columns.where)
        return groups

    def note(self, column: str, span: slice, values: Any) -> None:
        self._arrays.append((column, weakref.ref(values)))
        if values.dtype.kind == "f":
            self.unchecked[column, span.start] = span

    def check_finite(self) -> None:
        for (column, _), span in self.unchecked.items():
            if not np.isfinite(self._world.columns[column][span]).all():
                hint = "look for a division by zero, or the root of a negative number"
                raise Fault(f"it left NaN or infinity in {column.replace('.value', '')}", hint=hint)

    def detach_kept(self) -> None:
        """Storage move between systems, so a column that was kept would come to show, and change, other entities.

        It becomes a read-only record of this moment: the world goes on with a copy.
        """
        columns = self._world.columns
        for column, reference in self._arrays:
            if (kept := reference()) is not None:
                kept.flags.writeable = False
                if np.may_share_memory(kept, columns[column]):
                    columns[column] = columns[column].copy()
                    self._world.storage.changed()
