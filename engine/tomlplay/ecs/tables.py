"""Storage for one scene's entities.

Each field is one numpy column for the whole scene, and each table owns a range of its rows. So an entity is one
index, its *slot*, whatever its table, and a table is a slice. Pages of a column that no table uses are never touched.
Rows hold until `settle`, which runs between systems.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tomlplay.ecs.ids import IdIndex
from tomlplay.schema.declarations import Component, Field, fields_of
from tomlplay.schema.types import TIMER, Family

Rows = NDArray[np.intp]
NO_ROWS: Rows = np.empty(0, np.intp)

_OWN_COLUMNS = {"id": np.int64, "birth": np.uint64, "prefab": np.int32, "layout": np.int32, "alive": np.bool_}
_OWN_COLUMNS |= {"given": np.int32}  # the code of the keys, joined by spaces, of the fields that its spawn set
_SPARE_ROWS = 32
_IDLE_ROWS = 1 << 16  # unused rows that are not worth repacking for


@dataclass(frozen=True)
class Layout:
    """The components and vars that the entities of a table share."""

    components: frozenset[type[Component]]
    vars: frozenset[Field]
    destroyed: bool = False
    """Holds destroyed entities that a rule has yet to see."""

    @cached_property
    def fields(self) -> dict[str, Field]:
        found = [*self.vars, *(field for component in self.components for field in fields_of(component).values())]
        return {field.key: field for field in sorted(found, key=lambda field: field.key)}

    @cached_property
    def timers(self) -> list[str]:
        return [key for key, field in self.fields.items() if field.type is TIMER and not self.destroyed]

    @cached_property
    def dtypes(self) -> dict[str, Any]:
        return _OWN_COLUMNS | {name: field.type.dtype for field in self.fields.values() for name in field.columns}

    @cached_property
    def objects(self) -> list[str]:
        """The columns that hold Python objects, such as texts."""
        return [name for name, dtype in self.dtypes.items() if dtype is object]

    @cached_property
    def row_bytes(self) -> int:
        return _row_bytes(self.dtypes.values())


def _row_bytes(dtypes: Iterable[Any]) -> int:
    return sum(8 if dtype is object else np.dtype(dtype).itemsize for dtype in dtypes)  # also where pointers take 4


def _padded(rows: int) -> int:
    return rows + rows // 16 + 8 * _SPARE_ROWS


@dataclass(eq=False)
class Table:
    layout: Layout
    start: int
    capacity: int
    count: int = 0
    prefabs: set[int] = field(default_factory=set)
    """The code of every prefab that it has held."""
    in_id_order: bool = True

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + self.count)


class Storage:
    def __init__(self, claim: Callable[[Storage, int], None] = lambda rows, size: None) -> None:
        """`claim` is told the size that the columns are about to have, and may refuse it with a fault."""
        self._claim = claim
        self.columns: dict[str, Any] = {name: np.zeros(0, dtype) for name, dtype in _OWN_COLUMNS.items()}
        self.tables: list[Table] = []
        self.layouts: list[Layout] = []
        """What the numbers in the `layout` column stand for."""
        self.components: set[type] = set()
        """Every component that some table has."""
        self.index = IdIndex()
        self.population: dict[int, int] = {}
        """Living entities by prefab code."""
        self.living = 0
        self.table_version = 0
        """Changes whenever the list of tables does."""
        self.unsettled = False
        self.stripped = False
        """Whether a component was ever removed, after which a prefab no longer tells what its entities have."""
        self._open: dict[Layout, tuple[Table, int]] = {}
        self._layouts_with: dict[type[Component], Any] = {}
        self._length = 0
        self._row_bytes = _row_bytes(_OWN_COLUMNS.values())
        self._sparse = False
        self._dying: list[Any] = []
        self._moves: list[tuple[Rows, type[Component], bool, dict[str, Any]]] = []
        self._selections: dict[Any, Any] = {}
        self.derived: dict[Any, tuple[Any, Any]] = {}
        """What `World.cached` keeps, each with the component or family that it depends on, or None for any."""

    @property
    def size(self) -> int:
        """Bytes of address space that the columns take, spare rows included."""
        return self._length * self._row_bytes

    def changed(self) -> None:
        self._selections.clear()
        self.derived.clear()

    def _changed_among(self, layout: Layout, prefabs: Iterable[int]) -> None:
        """Only rows of this layout and these prefabs have come, gone or moved."""
        self._selections.clear()
        for build, (_, of) in list(self.derived.items()):
            if of is None or (not of.codes.isdisjoint(prefabs) if type(of) is Family else of in layout.components):
                del self.derived[build]

    def add(self, layout: Layout, prefab: int, first_id: int, count: int) -> int:
        """Make living rows with consecutive ids, and give the first slot. The caller fills in the fields."""
        table, start, number = self.extend(layout, count)
        columns, where = self.columns, start if count == 1 else slice(start, start + count)
        ids = first_id if count == 1 else np.arange(first_id, first_id + count)
        columns["id"][where] = ids
        columns["prefab"][where] = prefab
        columns["layout"][where] = number
        columns["alive"][where] = True
        self.index.append(ids, start, count)
        table.prefabs.add(prefab)
        self.population[prefab] = self.population.get(prefab, 0) + count
        self.living += count
        self._changed_among(layout, [prefab])
        return start

    def renumber(self, slots: Rows) -> None:
        """Deal the ids of the newest rows out again, in the order of `slots`."""
        ids = self.columns["id"][slots]
        if np.count_nonzero(ids[1:] < ids[:-1]):
            ids.sort()
            self.columns["id"][slots] = ids
            self.index.move(ids, slots)
            for table in self.tables:
                held = self.columns["id"][table.span][-len(slots) :]
                table.in_id_order = table.in_id_order and bool((held[1:] > held[:-1]).all())
            self.changed()

    def kill(self, slots: Any) -> None:
        """Mark living rows, each given once, as destroyed."""
        prefabs = self.columns["prefab"]
        if type(slots) is int:
            self.population[prefabs.item(slots)] -= 1
            self.living -= 1
            self._changed_among(self.layouts[self.columns["layout"].item(slots)], [prefabs.item(slots)])
        else:
            counts = np.bincount(prefabs[slots])
            for prefab in counts.nonzero()[0].tolist():
                self.population[prefab] -= counts.item(prefab)
            self.living -= len(slots)
            self.changed()
        self.columns["alive"][slots] = False
        self._dying.append(slots)
        self.unsettled = True

    def reshape(self, slots: Rows, component: type[Component], present: bool, values: dict[str, Any]) -> None:
        """Add or remove a component at the next `settle`. `values` holds its columns' new contents."""
        self._moves.append((self.columns["id"][slots], component, present, values))
        self.stripped |= not present
        self.unsettled = True

    @property
    def has_dead(self) -> bool:
        """Whether the index may still lead to a destroyed row."""
        return len(self.index) > self.living

    def count(self, family: Family) -> int:
        return sum([self.population.get(code, 0) for code in family.codes])

    def select(self, family: Family | None, component: type[Component] | None = None) -> slice | Rows:
        """The living members of a family that have a component, in storage order: a slice where one will do."""
        found = self._selections.get((family, component))
        if found is None:
            parts: list[Any] = []
            for table in self.tables:
                if (
                    not table.count
                    or table.layout.destroyed
                    or (component and component not in table.layout.components)
                ):
                    continue
                mask = self.columns["alive"][table.span] if self._dying else None
                if family and not table.prefabs <= family.codes:
                    if table.prefabs.isdisjoint(family.codes):
                        continue
                    member = family.mask.take(self.columns["prefab"][table.span])
                    mask = member if mask is None else member & mask
                rows = None if mask is None else mask.nonzero()[0]
                if rows is None or (len(rows) and rows[-1] - rows[0] + 1 == len(rows)):  # no gaps, so a slice will do
                    first, count = (0, table.count) if rows is None else (rows.item(0), len(rows))
                    parts.append(slice(table.start + first, table.start + first + count))
                elif len(rows):
                    parts.append(rows + table.start)
            found = parts[0] if len(parts) == 1 else np.concatenate([NO_ROWS, *map(as_rows, parts)])
            self._selections[family, component] = found
        return found

    def members(self, family: Family | None, *, by_id: bool = False) -> Rows:
        """The slots of a family's living members. The array is shared: do not change it."""
        found = self._selections.get((family, by_id))
        if found is None:
            found = self.by_id(self.members(family)) if by_id else as_rows(self.select(family))
            self._selections[family, by_id] = found
        return found

    def by_id(self, slots: Rows) -> Rows:
        ids = self.columns["id"][slots]
        return slots[ids.argsort()] if len(ids) > 1 and np.count_nonzero(ids[1:] < ids[:-1]) else slots

    def find(self, ids: Any) -> Any:
        """The slot of each id, or -1 where the entity is not alive in this scene."""
        slots = self.index.find(ids)
        if type(slots) is int:
            return slots if slots >= 0 and self.columns["alive"].item(slots) else -1
        return np.where(self.columns["alive"].take(slots), slots, -1) if self.has_dead else slots

    def ids_of(self, slots: Any) -> Any:
        """The id at each slot, and 0 for -1."""
        if type(slots) is int:
            return self.columns["id"].item(slots) if slots >= 0 else 0
        return np.where(slots >= 0, self.columns["id"][slots], 0) if self._length else np.zeros_like(slots)

    def have(self, slots: Any, key: str) -> Any:
        """Whether each row has the field with this key."""
        if type(slots) is int:
            return key in self.layouts[self.columns["layout"].item(slots)].fields
        return np.array([key in layout.fields for layout in self.layouts])[self.columns["layout"][slots]]

    def layouts_with(self, component: type[Component]) -> Any:
        """A mask of the layouts that have a component."""
        mask = self._layouts_with.get(component)
        if mask is None or len(mask) != len(self.layouts):
            mask = self._layouts_with[component] = np.array([component in it.components for it in self.layouts], bool)
        return mask

    def settle(self, awaited: NDArray[np.int64] | None = None) -> None:
        """Remove destroyed rows and move those whose components changed. Rows with `awaited` ids are kept."""
        if self._dying:
            singles = [slots for slots in self._dying if type(slots) is int]
            arrays = [slots for slots in self._dying if type(slots) is not int]
            dead = np.sort(np.concatenate([np.array(singles, np.intp), *arrays]))
            self._dying = []
            kept = np.isin(self.columns["id"][dead], awaited) if awaited is not None else None
            if kept is not None and np.count_nonzero(kept):
                self._copy_out(dead[kept], lambda layout: replace(layout, destroyed=True))
            self.index.forget(self.columns["id"][dead if kept is None else dead[~kept]])
            self._remove(dead)
        for ids, component, present, values in self._moves:
            self._apply_move(self.find(ids), component, present, values)
            self.changed()
        self._moves.clear()
        if self._sparse or len(self.tables) > len(self._open):
            self._repack()
        self.unsettled = False

    def release_destroyed(self, awaited: NDArray[np.int64] | None) -> None:
        """Drop the buried rows that no rule waits for any longer."""
        for table in self.tables:
            if table.count and table.layout.destroyed:
                slots = as_rows(table.span)
                if awaited is not None:
                    slots = slots[~np.isin(self.columns["id"][slots], awaited)]
                self.index.forget(self.columns["id"][slots])
                self._remove(slots)

    def extend(self, layout: Layout, count: int) -> tuple[Table, int, int]:
        """Make room for rows without moving any. Gives their table, their first slot and the layout's number."""
        table, number = self._open.get(layout) or (None, len(self.layouts))
        if table is None or table.count + count > table.capacity:
            held = table.count if table else 0
            spare = held // 2 + count // 16 + _SPARE_ROWS
            end = self.tables[-1].start + self.tables[-1].capacity if self.tables else 0
            last = table if self.tables and table is self.tables[-1] else None
            self._make_room(layout, (last.start + held if last else end) + count + spare, count)
            if last:
                last.capacity = held + count + spare
            else:
                if table is None:
                    self.layouts.append(layout)
                    self.components |= layout.components
                else:
                    self.unsettled = True  # the layout now has two tables, which `settle` joins
                table = Table(layout, end, count + spare)
                self.tables.append(table)
                self._open[layout] = table, number
                self.table_version += 1
        assert table is not None
        table.count += count
        return table, table.start + table.count - count, number

    def add_columns(self, layout: Layout) -> None:
        self._make_room(layout, 0, 0)

    def _make_room(self, layout: Layout, needed: int, coming: int) -> None:
        """Have the layout's columns, and `needed` rows, of which `coming` are about to be filled."""
        new = {name: dtype for name, dtype in layout.dtypes.items() if name not in self.columns}
        length = _padded(needed) if needed > self._length else self._length
        row_bytes = self._row_bytes + _row_bytes(new.values())
        if length * row_bytes > self.size:
            self._claim(self, length * row_bytes)
        if length > self._length:
            self._reallocate(length, [(table, table.start) for table in self.tables])
            # Tables keep the ranges of entities that are long gone, until they cost more than the living do.
            kept = sum(2 * table.count + _SPARE_ROWS for table in self.tables)
            if needed > kept + coming + coming // 2 + _IDLE_ROWS:
                self._sparse = self.unsettled = True
        self.columns |= {name: np.zeros(length, dtype) for name, dtype in new.items()}
        self._row_bytes = row_bytes

    def _reallocate(self, length: int, targets: list[tuple[Table, int]]) -> None:
        self.changed()
        self._length = length
        users: dict[str, list[tuple[Table, int]]] = {}
        for target in targets:
            for name in target[0].layout.dtypes if target[0].count else ():
                users.setdefault(name, []).append(target)
        for name, old in self.columns.items():
            new = np.zeros(length, old.dtype)
            for table, start in users.get(name, ()):
                new[start : start + table.count] = old[table.span]
            self.columns[name] = new

    def _repack(self) -> None:
        parts: dict[Layout, list[Table]] = {layout: [] for layout in self.layouts}
        for table in self.tables:
            parts[table.layout].append(table)
        joined, targets, end = [], [], 0
        for layout, tables in parts.items():
            whole = Table(layout, end, 0)
            for part in tables:
                targets.append((part, end + whole.count))
                whole.count += part.count
                whole.capacity += part.capacity
                whole.prefabs |= part.prefabs
            whole.capacity = min(whole.capacity, 2 * whole.count + _SPARE_ROWS)
            end += whole.capacity
            joined.append(whole)
        self._reallocate(min(_padded(end), self._length), targets)
        self.tables, self._sparse = joined, False
        self._open = {table.layout: (table, number) for number, table in enumerate(joined)}
        self.table_version += 1
        for table in joined:
            ids = self.columns["id"][table.span]
            table.in_id_order = bool((ids[1:] > ids[:-1]).all())
            self.index.move(ids, as_rows(table.span))

    def _remove(self, slots: Rows) -> None:
        """Fill the sorted `slots` with the last rows of their tables."""
        if not len(slots):
            return
        bounds = slots.searchsorted([table.start for table in self.tables]).tolist()
        for table, first, last in zip(self.tables, bounds, [*bounds[1:], len(slots)], strict=True):
            if first == last:
                continue
            if not table.layout.destroyed:
                self._changed_among(table.layout, table.prefabs)
            gone = slots[first:last]
            table.count -= len(gone)
            end = table.start + table.count
            holes = gone[: gone.searchsorted(end)]
            if len(holes):
                staying = np.ones(len(gone), bool)
                staying[gone[len(holes) :] - end] = False
                movers = staying.nonzero()[0] + end
                source, target = (movers.item(), holes.item()) if len(holes) == 1 else (movers, holes)
                for name in table.layout.dtypes:
                    column = self.columns[name]
                    column[target] = column[source]
                self.index.move(self.columns["id"][holes], holes)
            for name in table.layout.objects:  # or the unused rows would keep their texts alive
                self.columns[name][end : end + len(gone)] = ""
            table.in_id_order = table.count < 2 or (table.in_id_order and not len(holes))

    def _copy_out(self, slots: Rows, change: Any) -> None:
        """Copy rows into the tables for their changed layouts, and point their ids there."""
        numbers = self.columns["layout"][slots]
        for old_number in sorted(set(numbers.tolist())):
            sources, old = slots[numbers == old_number], self.layouts[old_number]
            table, start, number = self.extend(change(old), len(sources))
            span = slice(start, start + len(sources))
            for name in table.layout.dtypes:
                self.columns[name][span] = self.columns[name][sources] if name in old.dtypes else 0
            self.columns["layout"][span] = number
            table.prefabs.update(self.columns["prefab"][span].tolist())
            table.in_id_order = False
            self.index.move(self.columns["id"][span], as_rows(span))

    def _apply_move(self, slots: Rows, component: type[Component], present: bool, values: dict[str, Any]) -> None:
        living = slots >= 0
        ids = self.columns["id"][slots[living]]
        moving = np.unique(slots[living], return_counts=True)[0]
        moving = moving[self.layouts_with(component)[self.columns["layout"][moving]] != present]
        self._copy_out(moving, lambda layout: replace(layout, components=layout.components ^ {component}))
        self._remove(moving)
        if len(ids):
            for name, value in values.items():
                self.columns[name][self.index.find(ids)] = value[living] if type(value) is np.ndarray else value


def as_rows(selection: slice | Rows) -> Rows:
    return np.arange(selection.start, selection.stop) if isinstance(selection, slice) else selection
