"""Entities' vars, which take memory only for those that have them, and leave tables as they are.

All vars of one type share a heap. An entity's vars of that type lie side by side in it, and one column points there.
A var has the same offset from that pointer in every prefab, so `heap[pointer[rows] + offset]` reads it for any mix of
prefabs. New entities take the cells of removed ones, or more at the heap's end. A heap that is half free is compacted.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tomlplay.base.arrays import Array, concat_ranges
from tomlplay.ecs.ids import Ids
from tomlplay.ecs.layout import ID, LAYOUT, Layout, pointer_to
from tomlplay.ecs.tables import NO_ROWS, Rows, Selection, Table, Tables, as_rows, grouped, row_count
from tomlplay.schema import types
from tomlplay.schema.declarations import Field
from tomlplay.schema.types import ValueType

_SPARE_CELLS = 256
_FEW = 16  # where fewer than one timer in this many stands at zero, picking those out beats a pass over all


def assign_offsets(prefabs: Iterable[Collection[Field]]) -> dict[Field, int]:
    """Give each var the lowest offset that is free in all the prefabs that have it.

    The most widespread vars go first, so a child's follow its parent's with no gap.
    """
    holders: dict[Field, list[tuple[int, ValueType]]] = {}
    for number, prefab in enumerate(prefabs):
        for var in prefab:
            holders.setdefault(var, []).append((number, var.type))
    taken: dict[tuple[int, ValueType], int] = {}  # a bit for each offset
    offsets = {}
    for var in sorted(holders, key=lambda var: (-len(holders[var]), var.key)):
        busy = 0
        for holder in holders[var]:
            busy |= taken.get(holder, 0)
        offsets[var] = (~busy & (busy + 1)).bit_length() - 1
        for holder in holders[var]:
            taken[holder] = taken.get(holder, 0) | 1 << offsets[var]
    return offsets


def count_down(ticks: NDArray[np.float64]) -> Rows:
    """Take a tick off each timer that runs. Gives the indexes of those that end."""
    stopping = ticks <= 1
    if np.count_nonzero(stopping) < len(ticks) // _FEW:
        stopped = stopping.nonzero()[0]
        ending: Rows = stopped[ticks[stopped] == 1]
        ticks -= 1
        ticks[stopped] = 0
    else:
        ending = (ticks == 1).nonzero()[0]
        ticks -= 1
        np.maximum(ticks, 0.0, out=ticks)
    return ending


class Heap:
    def __init__(
        self,
        value_type: ValueType,
        offsets: Mapping[Field, int],
        tables: Tables,
        claim: Callable[[int], None],
        on_reallocate: Callable[[], None],
    ) -> None:
        self.type, self.pointer = value_type, pointer_to(value_type)
        self.offsets = {var: offset for var, offset in offsets.items() if var.type == value_type}
        self._tables, self._claim, self._on_reallocate = tables, claim, on_reallocate
        # An entity takes cells from its lowest offset on, so the first few stay unused to keep pointers above zero.
        self._first_cell = self.used = max(self.offsets.values()) + 1
        self._free: dict[int, Rows] = {}
        """The first cell of each run of cells that is free, by the length of the run."""
        self.arrays: list[Array] = [np.zeros(self.used, dtype) for dtype in self._dtypes()]
        """One for each axis comes first."""
        self._lowest = self._lengths = NO_ROWS  # of the cells of each layout, by its number

    @property
    def size(self) -> int:
        return len(self.arrays[0]) * self._cell_bytes()

    def add_layout(self, layout: Layout) -> None:
        offsets = [self.offsets[var] for var in layout.vars if var in self.offsets]
        lowest = min(offsets, default=0)
        self._lowest = np.append(self._lowest, lowest)
        self._lengths = np.append(self._lengths, max(offsets, default=-1) + 1 - lowest)

    def reserve(self, layout: int, count: int) -> None:
        """Make room for the vars of new entities."""
        length = self._lengths.item(layout)
        coming = length * (count - len(self._free.get(length, ())))
        if self.used + coming > len(self.arrays[0]):
            capacity = self.used + self.used // 2 + coming + coming // 16 + _SPARE_CELLS
            self._claim(capacity * self._cell_bytes() - self.size)
            self._reallocate(capacity, 0, slice(0, self.used))

    def allocate(self, layout: int, rows: int | Selection, ids: int | Ids) -> None:
        """Give new rows the cells that were reserved."""
        length = self._lengths.item(layout)
        starts = self._take_one(length) if isinstance(rows, int) else self._take(length, row_count(rows))
        self._tables.columns[self.pointer][0][rows] = starts - self._lowest.item(layout)
        self._note_owners(starts, length, ids)

    def release(self, rows: Rows) -> None:
        """Free cells are zero, so that they keep no text alive and no timer running."""
        layouts = self._tables.columns[LAYOUT][0][rows]
        for length, chosen in grouped(self._lengths.take(layouts)):
            if length:
                starts = self._tables.columns[self.pointer][0][rows[chosen]] + self._lowest.take(layouts[chosen])
                for offset in range(length):
                    self.arrays[0][offset:][starts] = 0
                self._free[length] = np.concatenate((self._free.get(length, NO_ROWS), starts))

    def compact(self) -> None:
        """Put the cells in use in the order of their rows, if the free ones are worth that work."""
        free = sum([length * len(starts) for length, starts in self._free.items()])
        if free < max(self.used // 2, _SPARE_CELLS):
            return
        tables = [table for table in self._tables.all if self.pointer in table.columns]
        if free < sum(table.count for table in tables) // 16:
            return
        rows = self._rows_of(tables)
        cells, lengths = self._cells(rows)
        self.used, self._free = self._first_cell + len(cells), {}
        self._reallocate(min(2 * self.used + _SPARE_CELLS, len(self.arrays[0])), self._first_cell, cells)
        starts = lengths.cumsum() - lengths + self._first_cell
        self._tables.columns[self.pointer][0][rows] = starts - self._lowest.take(self._tables.columns[LAYOUT][0][rows])

    def _take(self, length: int, count: int) -> Rows:
        """The first cells of `count` runs."""
        free = self._free.get(length, NO_ROWS)
        reused, self._free[length] = free[:count], free[count:]
        first, self.used = self.used, self.used + length * (count - len(reused))
        return reused if len(reused) == count else np.concatenate((reused, np.arange(first, self.used, length)))

    def _take_one(self, length: int) -> int:
        if len(free := self._free.get(length, NO_ROWS)):
            self._free[length] = free[1:]
            return free.item(0)
        self.used += length
        return self.used - length

    def _note_owners(self, starts: int | Rows, length: int, ids: int | Ids) -> None:
        """Only timers need to know whose they are."""

    def _dtypes(self) -> list[type]:
        return [self.type.dtype for _ in self.type.axes]

    def _cell_bytes(self) -> int:
        return self.type.size

    def _rows_of(self, tables: Iterable[Table]) -> Rows:
        return np.concatenate([NO_ROWS, *(as_rows(table.span) for table in tables)])

    def _cells(self, rows: Rows) -> tuple[Rows, Rows]:
        """All the cells of some rows, and how many each has."""
        layouts = self._tables.columns[LAYOUT][0][rows]
        lengths = self._lengths.take(layouts)
        return concat_ranges(self._tables.columns[self.pointer][0][rows] + self._lowest.take(layouts), lengths), lengths

    def _reallocate(self, length: int, start: int, kept: Selection) -> None:
        for number, old in enumerate(self.arrays):
            new = self.arrays[number] = np.zeros(length, old.dtype)
            new[start : start + row_count(kept)] = old[kept]
        self._on_reallocate()


class TimerHeap(Heap):
    """Counts all timers down in one pass. Beside its ticks, each cell notes the id of its entity."""

    def _note_owners(self, starts: int | Rows, length: int, ids: int | Ids) -> None:
        for offset in range(length):
            self.arrays[1][offset:][starts] = ids

    def note_ids(self, rows: Rows) -> None:
        """After the ids of these rows were reassigned."""
        cells, lengths = self._cells(rows)
        self.arrays[1][cells] = self._tables.columns[ID][0][rows].repeat(lengths)

    def count_down(self, layouts: list[Layout]) -> Iterator[tuple[Field, Ids]]:
        """Gives each timer that ends, with the ids of its entities. Those of destroyed entities stand still."""
        ticks, owners = self.arrays
        if destroyed := [table for table in self._tables.all if table.destroyed and table.count]:
            still = self._cells(self._rows_of(destroyed))[0]
            ticks[still], left = 0, ticks[still]
        ending = count_down(ticks[: self.used])
        if destroyed:
            ticks[still] = left
        if not len(ending):
            return
        if len(self.offsets) == 1:
            yield next(iter(self.offsets)), owners[ending]
            return
        rows = self._tables.index.find(owners[ending])
        offsets = ending - self._tables.columns[self.pointer][0][rows]
        for offset, members in grouped(offsets):
            ids, timers = owners[ending[members]], self._timers_at[offset]
            if len(timers) == 1:
                yield timers[0], ids
                continue
            for number, chosen in grouped(self._tables.columns[LAYOUT][0][rows[members]]):
                yield next(var for var in layouts[number].vars if self.offsets.get(var) == offset), ids[chosen]

    @cached_property
    def _timers_at(self) -> dict[int, list[Field]]:
        found: dict[int, list[Field]] = {}
        for timer, offset in self.offsets.items():
            found.setdefault(offset, []).append(timer)
        return found

    def _dtypes(self) -> list[type]:
        return [np.float64, np.int64]

    def _cell_bytes(self) -> int:
        return types.TIMER.size + ID.type.size
