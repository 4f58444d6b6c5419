"""Reads and writes the fields of a scene's entities, wherever they live. Every write goes through here."""

from collections.abc import Callable, Container, Hashable, Iterable, Mapping
from itertools import repeat
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from tomlplay.base.arrays import Array, Mask
from tomlplay.ecs.cache import Cache
from tomlplay.ecs.heaps import Heap, TimerHeap
from tomlplay.ecs.ids import Ids
from tomlplay.ecs.layout import ALIVE, BIRTH, ID, LAYOUT, PREFAB, Layout
from tomlplay.ecs.object_fields import ObjectCells, each_value, total_bytes
from tomlplay.ecs.objects import ObjectStore
from tomlplay.ecs.tables import Rows, Selection, Tables, as_rows, row_count
from tomlplay.schema import types
from tomlplay.schema.collections import copier
from tomlplay.schema.containers import CopyOnRead
from tomlplay.schema.declarations import Field, Home
from tomlplay.schema.types import Stored, ValueType


class Indexable(Protocol):
    def __getitem__(self, index: int, /) -> Any: ...
    def __setitem__(self, index: int, value: Any, /) -> None: ...


class Cells(NamedTuple):
    """A field for code that takes one row at a time: `values[row]`, or for a var `values[index[row]]`."""

    values: Indexable
    index: Indexable | None  # type: ignore[assignment]


class _Views(dict[Callable[[Any], list[object]], list[object]]):
    """`views[fetch]` is `fetch(storage)`, kept until `generation` changes."""

    def __init__(self, storage: object) -> None:
        self._storage = storage

    def __missing__(self, fetch: Callable[[Any], list[object]]) -> list[object]:
        return self.setdefault(fetch, fetch(self._storage))


class FieldAccess:
    """Nothing here checks that a row has a field. Reading one that it lacks gives rubbish, and writing corrupts."""

    def __init__(self, var_offsets: Callable[[], Mapping[Field, int]], claim: Callable[[int], None]) -> None:
        """`claim` is told how many more bytes are needed, and may refuse them with a fault."""
        self._var_offsets, self._claim = var_offsets, claim
        self._tables = Tables(claim, self._columns_replaced)
        self._heaps: dict[ValueType, Heap] = {}
        self.objects = ObjectStore()
        self.index = self._tables.index
        self.layouts: list[Layout] = []
        """What the numbers in the `LAYOUT` column stand for."""
        self.derived: Cache[Any] = Cache()
        """What `World.cached` keeps."""
        self.generation = 0
        """Changes whenever arrays are replaced, which makes `cells` and `cell_writer` stale."""
        self._cells: dict[Hashable, Cells] = {}
        self._writers: dict[Hashable, Callable[..., None]] = {}
        self.views = _Views(self)
        self._presence: dict[Field | type, Mask] = {}
        self._columns_replaced()

    def read(self, field: Field, rows: Selection, axis: int = 0, *, copy: bool = False) -> Array:
        """Without `copy`, a slice of a column is the column itself."""
        if field.home is Home.COLUMN:
            column = self._tables.columns[field][axis]
            return (column[rows].copy() if copy else column[rows]) if isinstance(rows, slice) else column.take(rows)
        if field.home is Home.VAR:
            values, pointers = self._var(field, axis)
            return values.take(pointers[rows], mode="clip")
        listed = as_rows(rows).tolist()
        return np.fromiter(map(self.cells(field, axis).values.__getitem__, listed), field.type.dtype, len(listed))

    def read_one(self, field: Field, row: int, axis: int = 0) -> Any:
        """A plain Python value."""
        values, index = self.cells(field, axis)
        return values[row if index is None else index[row]]

    def contents(self, fields: Iterable[Field], rows: Rows) -> bytes:
        """The bytes of some columns, which must not hold objects."""
        columns = self._tables.columns
        return b"".join([column[rows].tobytes() for field in fields for column in columns[field]])

    def peek_objects(self, field: Field, rows: Selection) -> list[object]:
        """A field that lives in objects, exactly as they hold it. The values may be shared: do not change them."""
        return list(map(ObjectCells(self.objects, self.id_of, field, None).peek, as_rows(rows).tolist()))

    def write(
        self, field: Field, rows: int | Selection, value: Stored, axis: int | None = None, *, initial: bool = False
    ) -> None:
        """Assign one axis of a field, or all. An `initial` value, as on spawning or loading, resets no other field."""
        if field.home is Home.OBJECT:
            listed = [rows] if isinstance(rows, int) else as_rows(rows).tolist()
            cells = ObjectCells(self.objects, self.id_of, field, axis)
            values = list(each_value(value, len(listed)))
            self._claim(total_bytes([each for each in values if isinstance(each, CopyOnRead)]))
            for row, each in zip(listed, values, strict=True):
                cells[row] = each
        elif axis is None and field.type.paired:
            x, y = value if isinstance(value, tuple) else (value, value)
            y = y.copy() if isinstance(y, np.ndarray) and y.base is not None else y  # it may be a view of the old x
            self._assign(field, rows, x, 0)
            self._assign(field, rows, y, 1)
        elif isinstance(value, list | dict) and not isinstance(rows, int):
            copies = map(copier(field.type), repeat(value, row_count(rows)))
            self._assign(field, rows, np.fromiter(copies, object), 0)
        else:
            self._assign(field, rows, value, axis or 0)
        if not field.plain:
            self._follow_write(field, rows, initial)

    def accumulate(self, field: Field, rows: Rows, amounts: Array | float, axis: int = 0) -> None:
        """Add to a number in the order given. Rows may repeat."""
        if field.home is Home.COLUMN:
            np.add.at(self._tables.columns[field][axis], rows, amounts)
        elif field.home is Home.VAR:
            values, pointers = self._var(field, axis)
            np.add.at(values, pointers[rows], amounts)
        else:
            cells = self.cells(field, axis).values
            for row, amount in zip(rows.tolist(), each_value(amounts, len(rows)), strict=True):
                cells[row] += amount
        self._follow_write(field, rows, initial=False)

    def cells(self, field: Field, axis: int = 0) -> Cells:
        """Good until `generation` changes. Only a field that is `plain` may be written through them."""
        found = self._cells.get((field, axis))
        if found is None:
            if field.home is Home.COLUMN:
                found = Cells(_indexable(self._tables.columns[field][axis]), None)
            elif field.home is Home.VAR:
                found = Cells(*map(_indexable, self._var(field, axis)))
            else:
                found = Cells(ObjectCells(self.objects, self.id_of, field, axis), None)
            self._cells[field, axis] = found
        return found

    def cell_writer(self, field: Field, axis: int | None = None) -> Callable[..., None]:
        """`write` for one row, good until `generation` changes: `writer(row, value)`, or `writer(row, x, y)`."""
        if (field, axis) not in self._writers:
            self._writers[field, axis] = self._writer(field, axis)
        return self._writers[field, axis]

    def has(self, part: Field | type, rows: Selection) -> Mask:
        """Whether each row has a field, or a component."""
        mask = self._presence.get(part)
        if mask is None or len(mask) != len(self.layouts):
            held = (it.fields if isinstance(part, Field) else it.components for it in self.layouts)
            mask = self._presence[part] = np.array([part in parts for parts in held], bool)
        return mask.take(self._layout_numbers[rows])

    def has_one(self, field: Field, row: int) -> bool:
        return field in self.layout_of(row).fields

    def layout_of(self, row: int) -> Layout:
        return self.layouts[int(self._layout_numbers.item(row))]

    def id_of(self, row: int) -> int:
        """0 for -1."""
        return self.ids.item(row) if row >= 0 else 0

    def ids_of(self, rows: Rows) -> Ids:
        return np.where(rows >= 0, self.ids[rows], 0) if len(self.ids) else np.zeros(len(rows), np.int64)

    def detach(self, field: Field, axis: int) -> None:
        """Go on with a copy of a column, and leave the array to whoever has kept a part of it."""
        arrays = self._tables.columns[field]
        arrays[axis] = arrays[axis].copy()
        self._columns_replaced()

    def _write_new(self, rows: int | slice, values: Mapping[Field, Stored], made: Container[object]) -> None:
        """The first values of new rows, on which nothing can depend yet. The `made` objects have theirs already."""
        columns = self._tables.columns
        for field, value in values.items():
            if (arrays := columns.get(field)) is None:
                if field.component not in made:
                    self.write(field, rows, value, initial=True)
            elif isinstance(value, tuple):
                arrays[0][rows], arrays[1][rows] = value
            else:
                arrays[0][rows] = value

    def _assign(self, field: Field, rows: int | Selection, value: Stored, axis: int) -> None:
        if field.home is Home.COLUMN:
            self._tables.columns[field][axis][rows] = value
        else:
            values, pointers = self._var(field, axis)
            values[pointers[rows]] = value

    def _follow_write(self, field: Field, rows: int | Selection, initial: bool) -> None:
        if field.resets and not initial:
            self.write(field.resets, rows, field.resets.type.zero, initial=True)
        if field.invalidates:
            self.derived.clear()

    def _writer(self, field: Field, axis: int | None) -> Callable[..., None]:
        whole_pair = axis is None and field.type.paired
        if not (field.resets and field.resets.type.paired and field.type.paired):
            if whole_pair:
                return lambda row, x, y: self.write(field, row, (x, y))
            return lambda row, value: self.write(field, row, value, axis)
        # A position: rules assign these so often that `write` is spelt out for them.
        xs, ys, reset_xs, reset_ys = (
            self.cells(each, part).values for each in (field, field.resets) for part in (0, 1)
        )
        values = ys if axis else xs

        def write_axis(row: int, value: float) -> None:
            values[row] = value
            reset_xs[row] = reset_ys[row] = 0.0

        def write_pair(row: int, x: float, y: float) -> None:
            xs[row], ys[row] = x, y
            reset_xs[row] = reset_ys[row] = 0.0

        return write_pair if whole_pair else write_axis

    def _var(self, var: Field, axis: int) -> tuple[Array, Rows]:
        """The heap from the var's offset on, and the column of pointers into it."""
        heap = self._heap(var.type)
        return heap.arrays[axis][heap.offsets[var] :], self._tables.columns[heap.pointer][0]

    def _heap(self, value_type: ValueType) -> Heap:
        heap = self._heaps.get(value_type)
        if heap is None:
            made = TimerHeap if value_type is types.TIMER else Heap
            heap = made(value_type, self._var_offsets(), self._tables, self._claim, self._arrays_replaced)
            for layout in self.layouts:
                heap.add_layout(layout)
            self._heaps[value_type] = heap
        return heap

    def _arrays_replaced(self) -> None:
        self.generation += 1
        self._cells.clear()
        self._writers.clear()
        self.views.clear()

    def _columns_replaced(self) -> None:
        self._arrays_replaced()
        self.derived.clear()
        columns = self._tables.columns
        self.ids: Ids = columns[ID][0]
        self.births: NDArray[np.uint64] = columns[BIRTH][0]
        self.prefabs: NDArray[np.int32] = columns[PREFAB][0]
        self.alive: Mask = columns[ALIVE][0]
        self._layout_numbers: NDArray[np.int32] = columns[LAYOUT][0]


def _indexable(array: Array) -> Indexable:
    return array if array.dtype.hasobject else array.data
