"""A scene's columns, and the tables that share their rows out.

Each field is one numpy column for the whole scene, and entities with the same components share a table, which owns a
range of the rows. So an entity is one index whatever its table, and a table is a slice. Pages of a column that no table
uses are never touched.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from tomlplay.base.arrays import Array
from tomlplay.ecs.ids import IdIndex
from tomlplay.ecs.layout import ID, OWN_COLUMNS, PREFAB, Layout
from tomlplay.schema.declarations import Field

Rows = NDArray[np.intp]
Selection = slice | Rows
"""Some rows. A slice never spans two tables."""
NO_ROWS: Rows = np.empty(0, np.intp)

_SPARE_ROWS = 32
_IDLE_ROWS = 1 << 16  # unused rows that are not worth repacking for


def as_rows(selection: Selection) -> Rows:
    return np.arange(selection.start, selection.stop) if isinstance(selection, slice) else selection


def row_count(selection: Selection) -> int:
    return int(selection.stop - selection.start) if isinstance(selection, slice) else len(selection)


def distinct_codes(codes: NDArray[np.int32]) -> list[int]:
    """Each of some small numbers once, in order, with no sorting."""
    found: list[int] = np.bincount(codes).nonzero()[0].tolist()
    return found


def grouped(codes: NDArray[np.int32] | Rows) -> Iterator[tuple[int, Rows]]:
    """Each of some small numbers, with the indexes at which it occurs."""
    counts = np.bincount(codes)
    present = counts.nonzero()[0]
    order = codes.argsort(kind="stable") if len(present) > 1 else np.arange(len(codes))
    for code, end in zip(present.tolist(), counts.cumsum()[present].tolist(), strict=True):
        yield code, order[end - counts.item(code) : end]


def _padded(rows: int) -> int:
    return rows + rows // 16 + 8 * _SPARE_ROWS


@dataclass(eq=False)
class Table:
    components: frozenset[type]
    destroyed: bool
    """Holds destroyed entities that a rule has yet to see."""
    start: int
    capacity: int
    count: int = 0
    columns: set[Field] = field(default_factory=set)
    """Those that its rows have values in."""
    prefabs: set[int] = field(default_factory=set)
    """The code of every prefab that it has held."""
    in_id_order: bool = True

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + self.count)


class _Columns(dict[Field, list[Array]]):
    """A column is made on first use, so that an empty group reads as empty columns."""

    def __init__(self, make: Callable[[Field], None]) -> None:
        self._make = make

    def __missing__(self, held: Field) -> list[Array]:
        self._make(held)
        return self[held]


class Tables:
    def __init__(self, claim: Callable[[int], None], on_reallocate: Callable[[], None]) -> None:
        """`claim` is told how many more bytes are needed, and may refuse them with a fault."""
        self._claim, self._on_reallocate = claim, on_reallocate
        self.all: list[Table] = []
        """In the order of their rows."""
        self.index = IdIndex()
        self.length = 0
        self.columns = _Columns(lambda held: self._make_room([held], 0, 0))
        """An array for each of a field's axes."""
        self.needs_repacking = False
        self._open: dict[tuple[frozenset[type], bool], Table] = {}
        self._row_bytes = 0
        for own in OWN_COLUMNS:
            self.columns[own] = [np.zeros(0, own.type.dtype)]
            self._row_bytes += own.type.size

    @property
    def size(self) -> int:
        """Bytes of address space that the columns take, spare rows included."""
        return self.length * self._row_bytes

    def extend(self, layouts: Sequence[Layout], count: int) -> tuple[Table, slice]:
        """Make room, without moving any rows, in the table of some layouts that differ only in their vars.

        A full table gets a second range, which `repack` joins to the first.
        """
        first, *others = layouts
        columns = first.columns.union(*(layout.columns for layout in others)) if others else first.columns
        table = self._open.get((first.components, first.destroyed))
        if table is None or table.count + count > table.capacity:
            table = self._enlarged(table, first, columns, count)
        if not columns <= table.columns:
            self._make_room(columns, 0, 0)
            table.columns.update(columns)
        table.count += count
        return table, slice(table.start + table.count - count, table.start + table.count)

    def split(self, rows: Rows) -> Iterator[tuple[Table, Rows]]:
        """Sorted rows by their tables."""
        if len(self.all) == 1 and len(rows):
            yield self.all[0], rows
            return
        bounds = [*rows.searchsorted([table.start for table in self.all]).tolist(), len(rows)]
        for table, first, last in zip(self.all[:], bounds, bounds[1:], strict=False):
            if first < last:
                yield table, rows[first:last]

    def copy(self, table: Table, rows: Rows, target: Table, span: slice) -> None:
        """Copy rows of one table to new rows of another, and point their ids there."""
        for held in target.columns:
            for column in self.columns[held]:
                column[span] = column[rows] if held in table.columns else 0
        target.prefabs.update(distinct_codes(self.columns[PREFAB][0][span]))
        target.in_id_order = False
        self.index.move(self.columns[ID][0][span], as_rows(span))

    def remove(self, table: Table, gone: Rows) -> Rows:
        """Fill sorted rows with the last ones of their table. Gives the rows that now hold other entities."""
        table.count -= len(gone)
        end = table.start + table.count
        holes = gone[: gone.searchsorted(end)]
        if len(holes):
            movers: Selection = slice(end, end + len(gone))
            if len(holes) < len(gone):
                staying = np.ones(len(gone), bool)
                staying[gone[len(holes) :] - end] = False
                movers = staying.nonzero()[0] + end
            for held in table.columns:
                for column in self.columns[held]:
                    column[holes] = column[movers]
            self.index.move(self.columns[ID][0][holes], holes)
        for held in table.columns:
            if held.type.dtype is object:  # or the unused rows would keep their texts alive
                self.columns[held][0][end : end + len(gone)] = ""
        table.in_id_order = table.count < 2 or (table.in_id_order and not len(holes))
        return holes

    def repack(self) -> None:
        """Join the ranges of each table, and give up most of the room that is not in use."""
        parts: dict[tuple[frozenset[type], bool], list[Table]] = {key: [] for key in self._open}
        for table in self.all:
            parts[table.components, table.destroyed].append(table)
        targets, end = [], 0
        for key, tables in parts.items():
            whole = self._open[key] = Table(*key, start=end, capacity=0)
            for part in tables:
                targets.append((part, end + whole.count))
                whole.count += part.count
                whole.capacity += part.capacity
                whole.columns |= part.columns
                whole.prefabs |= part.prefabs
            whole.capacity = min(whole.capacity, 2 * whole.count + _SPARE_ROWS)
            end += whole.capacity
        self._reallocate(min(_padded(end), self.length), targets)
        self.all, self.needs_repacking = list(self._open.values()), False
        for table in self.all:
            self.check_order(table)
            self.index.move(self.columns[ID][0][table.span], as_rows(table.span))

    def check_order(self, table: Table) -> None:
        ids = self.columns[ID][0][table.span]
        table.in_id_order = bool((ids[1:] > ids[:-1]).all())

    def _enlarged(self, table: Table | None, layout: Layout, columns: Collection[Field], count: int) -> Table:
        held = table.count if table else 0
        room = count + held // 2 + count // 16 + _SPARE_ROWS
        if table and table is self.all[-1]:
            self._make_room(columns, table.start + held + room, count)
            table.capacity = held + room
            return table
        end = self.all[-1].start + self.all[-1].capacity if self.all else 0
        self._make_room(columns, end + room, count)
        self.needs_repacking |= table is not None
        table = self._open[layout.components, layout.destroyed] = Table(layout.components, layout.destroyed, end, room)
        self.all.append(table)
        return table

    def _make_room(self, columns: Collection[Field], needed: int, coming: int) -> None:
        """Have these columns, and `needed` rows, of which `coming` are about to be filled."""
        new = [held for held in columns if held not in self.columns]
        length = _padded(needed) if needed > self.length else self.length
        row_bytes = self._row_bytes + sum(held.type.size for held in new)
        if length * row_bytes > self.size:
            self._claim(length * row_bytes - self.size)
        if length > self.length:
            self._reallocate(length, [(table, table.start) for table in self.all])
            # Tables keep the ranges of entities that are long gone, until they cost more than the living do.
            kept = sum(2 * table.count + _SPARE_ROWS for table in self.all)
            self.needs_repacking |= needed > kept + coming + coming // 2 + _IDLE_ROWS
        for held in new:
            self.columns[held] = [np.zeros(length, held.type.dtype) for _ in held.type.axes]
        self._row_bytes = row_bytes

    def _reallocate(self, length: int, targets: list[tuple[Table, int]]) -> None:
        self.length = length
        for held, arrays in self.columns.items():
            for axis, old in enumerate(arrays):
                new = arrays[axis] = np.zeros(length, old.dtype)
                for table, start in targets:
                    if held in table.columns:
                        new[start : start + table.count] = old[table.span]
        self._on_reallocate()
