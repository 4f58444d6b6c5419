"""One scene's entities: how they come, go and change components, and which rows they are in.

Rows hold while a system runs. `settle`, which runs between systems, is what moves them.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tomlplay.base.arrays import Array, Mask
from tomlplay.ecs.cache import Cache
from tomlplay.ecs.fields import FieldAccess
from tomlplay.ecs.heaps import Heap, TimerHeap, count_down
from tomlplay.ecs.ids import Ids
from tomlplay.ecs.layout import BIRTH, GIVEN, Layout
from tomlplay.ecs.object_fields import make_objects, remove_fields, total_bytes, value_bytes
from tomlplay.ecs.tables import NO_ROWS, Rows, Selection, Table, as_rows, distinct_codes, grouped, row_count
from tomlplay.schema import types
from tomlplay.schema.declarations import Field, Home
from tomlplay.schema.types import Family, Stored

_ESPER_ENTITY_BYTES, _ESPER_COMPONENT_BYTES = 300, 250


class _Change(NamedTuple):
    ids: Ids
    component: type
    present: bool
    values: Mapping[Field, Stored]


class Origin(NamedTuple):
    """Where new entities come from."""

    prefab: int
    first_id: int
    births: int | NDArray[np.uint64]
    """An int for one entity whose values are all single ones."""
    given: int


class Batch(NamedTuple):
    """Entities of one layout that are being loaded."""

    layout: Layout
    ids: Ids
    prefabs: NDArray[np.int32]
    places: Rows
    """What orders them among the other rows of their table."""


class Storage(FieldAccess):
    def __init__(self, var_offsets: Callable[[], Mapping[Field, int]], claim: Callable[[int], None]) -> None:
        self._selections: Cache[Selection] = Cache()
        super().__init__(var_offsets, claim)
        self.components: set[type] = set()
        """Every component that some table has."""
        self.population: Counter[int] = Counter()
        """Living entities by prefab code."""
        self.living = 0
        self.stripped = False
        """Whether an entity may lack a component or var that its prefab has."""
        self._numbers: dict[Layout, int] = {}
        self._heaps_of: list[list[Heap]] = []  # by layout number
        self.dying: list[Rows] = []
        """Those destroyed since the last `settle`, in order."""
        self._changes: list[_Change] = []
        self._timers: list[tuple[Field, type]] = []

    @property
    def tables(self) -> list[Table]:
        return self._tables.all

    @property
    def size(self) -> int:
        """Bytes, apart from texts. They are worked out from the state, and so are the same on every machine."""
        size = self._tables.size + sum(heap.size for heap in self._heaps.values())
        for layout, rows in self.by_layout() if self.objects.is_open else ():
            size += row_count(rows) * self._esper_bytes(layout)
            size += sum(total_bytes(self.peek_objects(field, rows)) for field in layout.object_fields)
        return size

    def texts(self) -> Iterator[Array]:
        """Arrays of objects, among which are all the texts and collections that the entities hold."""
        yield from (heap.arrays[0][: heap.used] for heap in self._heaps.values() if heap.type.dtype is object)
        for table in self.tables:
            yield from (self.read(field, table.span) for field in table.columns if field.type.dtype is object)
        for layout, rows in self.by_layout() if self.objects.is_open else ():
            for field in (field for field in layout.object_fields if field.type is types.TEXT):
                yield np.fromiter(self.peek_objects(field, rows), object)

    def count(self, family: Family) -> int:
        return sum([self.population.get(code, 0) for code in family.codes])

    def select(self, family: Family | None, component: type | None = None) -> Selection:
        """The living members of a family that have a component, in storage order: a slice where one will do."""
        found = self._selections.values.get((family, component))
        if found is None:
            tables = (it for it in self.tables if it.count and not it.destroyed)
            parts = [
                part
                for table in tables
                if (not component or component in table.components) and (part := self._among(table, family)) is not None
            ]
            found = parts[0] if len(parts) == 1 else np.concatenate([NO_ROWS, *map(as_rows, parts)])
            self._selections.put((family, component), found, family or component)
        return found

    def members(self, family: Family | None, *, by_id: bool = False) -> Rows:
        """The rows of a family's living members. The array is shared: do not change it."""
        found = self._selections.values.get((family, by_id))
        if found is None:
            found = self.by_id(self.members(family)) if by_id else as_rows(self.select(family))
            self._selections.put((family, by_id), found, family)
        return as_rows(found)

    def by_id(self, rows: Rows) -> Rows:
        ids = self.ids[rows]
        return rows[ids.argsort()] if len(ids) > 1 and np.count_nonzero(ids[1:] < ids[:-1]) else rows

    def by_layout(self, table: Table | None = None) -> Iterator[tuple[Layout, Selection]]:
        """The rows of one table or of all, destroyed ones included."""
        for each in [table] if table else self.tables:
            numbers = self._layout_numbers[each.span]
            if each.count and not np.count_nonzero(numbers != numbers[0]):
                yield self.layouts[numbers[0]], each.span
            else:
                yield from ((self.layouts[number], indexes + each.start) for number, indexes in grouped(numbers))

    def layouts_among(self, rows: Selection) -> list[Layout]:
        return [self.layouts[number] for number in distinct_codes(self._layout_numbers[rows])]

    def find(self, ids: Ids) -> Rows:
        """The row of each id, or -1 where the entity is not alive in this scene."""
        rows = self.index.find(ids)
        return np.where(self.alive.take(rows), rows, -1) if len(self.index) > self.living else rows

    def find_one(self, entity: int) -> int:
        row = self.index.find_one(entity)
        return row if row >= 0 and self.alive.item(row) else -1

    def add(self, layout: Layout, origin: Origin, count: int, values: Mapping[Field, Stored]) -> int:
        """Make living entities with consecutive ids, in consecutive rows, and give the first row."""
        prefab, first_id, births, given = origin
        made = self._make_objects(layout, values, count)
        number = self._reserve_vars(layout, count)
        table, span = self._tables.extend([layout], count)
        if isinstance(births, int) and count == 1:  # numpy sets one cell several times faster than a slice
            self._fill(span.start, number, first_id, prefab)
            self.index.append(first_id, span.start, 1)
            rows = span.start
        else:
            self._fill(span, number, ids := np.arange(first_id, first_id + count), prefab)
            self.index.append(ids, as_rows(span), count)
            rows = span
        self.births[rows], self._tables.columns[GIVEN][0][rows] = births, given
        table.prefabs.add(prefab)
        self.population[prefab] += count
        self.living += count
        self._invalidate(table, [prefab])
        if self.objects.is_open:
            self.objects.create(first_id, count)
            self.objects.furnish(list(range(first_id, first_id + count)), made, layout.components.difference(made))
        self._write_new(rows, values, made)
        return int(span.start)

    def load(self, batches: Sequence[Batch]) -> list[Selection]:
        """Fill an empty scene, and give each batch's rows. Their fields are yet to be written."""
        shared: dict[tuple[frozenset[type], bool], list[int]] = {}
        for number, batch in enumerate(batches):
            shared.setdefault((batch.layout.components, batch.layout.destroyed), []).append(number)
        found: list[Selection] = [NO_ROWS] * len(batches)
        for numbers in shared.values():
            layouts = [batches[it].layout for it in numbers]
            table, span = self._tables.extend(layouts, sum(len(batches[it].ids) for it in numbers))
            rows = as_rows(span)
            rows[np.concatenate([batches[it].places for it in numbers]).argsort(kind="stable")] = as_rows(span)
            for number in numbers:
                layout, ids, prefabs, _ = batches[number]
                found[number], rows = rows[: len(ids)] if len(numbers) > 1 else span, rows[len(ids) :]
                self._fill(found[number], self._reserve_vars(layout, len(ids)), ids, prefabs)
            counts = {code: len(indexes) for code, indexes in grouped(self.prefabs[span])}
            table.prefabs.update(counts)
            self.population.update({} if table.destroyed else counts)
            self._tables.check_order(table)
        rows = self.by_id(np.concatenate([NO_ROWS, *(as_rows(table.span) for table in self.tables)]))
        self.index.append(self.ids[rows], rows, len(rows))
        self.living = self.population.total()
        if any(batch.layout.object_fields and len(batch.ids) for batch in batches):
            self.open_esper()
        return found

    def copy_in(self, other: "Storage", ids: Ids, *, as_guests: bool) -> None:
        """Copy living entities of another scene, with their ids and their very objects.

        A guest can be found, read and changed, but lies among the destroyed, where no group or system sees it.
        """
        source = other.find(ids)
        for number, chosen in grouped(other._layout_numbers[source]):
            layout, rows = replace(other.layouts[number], destroyed=as_guests), source[chosen]
            own = self._reserve_vars(layout, len(rows))
            table, span = self._tables.extend([layout], len(rows))
            self._fill(span, own, ids[chosen], other.prefabs[rows])
            self.alive[span] = True
            self.index.insert(ids[chosen], as_rows(span))
            for field in (BIRTH, GIVEN, *(each for each in layout.fields if each.home is not Home.OBJECT)):
                for axis in field.type.axes:
                    self._assign(field, span, other.read(field, rows, axis), axis)
            counts = {code: len(indexes) for code, indexes in grouped(other.prefabs[rows])}
            table.prefabs.update(counts)
            self._tables.check_order(table)
            if not as_guests:
                self.population.update(counts)
                self._invalidate(table, list(counts))
        self.living, self.stripped = self.population.total(), self.stripped or other.stripped
        has_objects = self.objects.share(other.objects, ids.tolist())
        if not as_guests and (has_objects or self.objects.is_open):
            self.open_esper()

    def copy_back(self, owner: "Storage", guests: Ids) -> None:
        """Give living guests' changes to the scene that they belong to."""
        rows, homes = self.find(guests), owner.find(guests)
        for number, chosen in grouped(owner._layout_numbers[homes]):
            for field in (each for each in owner.layouts[number].fields if each.home is not Home.OBJECT):
                held = chosen[self.has(field, rows[chosen])]
                for axis in field.type.axes:
                    values = self.read(field, rows[held], axis)
                    if field.type.dtype is object or (values != owner.read(field, homes[held], axis)).any():
                        owner.write(field, homes[held], values, axis, initial=True)

    def dismiss(self, guests: Ids) -> None:
        if len(rows := np.sort((found := self.index.find(guests))[found >= 0])):
            self._drop(rows, None)

    def open_esper(self) -> None:
        """Give every living entity its place in the scene's esper world."""
        self._claim(self.living * _ESPER_ENTITY_BYTES)
        self.objects.open(self.ids[self.members(None, by_id=True)].tolist())

    def renumber(self, rows: Rows) -> None:
        """Reassign the ids of the newest rows, so that they rise in the order of `rows`."""
        old = self.ids[rows]
        if not np.count_nonzero(old[1:] < old[:-1]):
            return
        self.ids[rows] = ids = np.sort(old)
        self.index.move(ids, rows)
        for table, part in self._tables.split(np.sort(rows)):
            held = self.ids[table.span][-len(rows) :]
            table.in_id_order = table.in_id_order and bool((held[1:] > held[:-1]).all())
            self._invalidate(table, distinct_codes(self.prefabs[part]))
        if isinstance(timers := self._heaps.get(types.TIMER), TimerHeap):
            timers.note_ids(rows)
        if self.objects.is_open:
            self.objects.swap(old.tolist(), ids.tolist())

    def destroy(self, rows: Rows) -> None:
        """Mark sorted living rows, each given once, as destroyed."""
        self.alive[rows] = False
        self.living -= len(rows)
        for table, part in self._tables.split(rows):
            counts = np.bincount(self.prefabs[part])
            prefabs = counts.nonzero()[0].tolist()
            for prefab in prefabs:
                self.population[prefab] -= counts.item(prefab)
            self._invalidate(table, prefabs)
        self.dying.append(rows)

    def destroy_one(self, row: int) -> None:
        prefab = self.prefabs.item(row)
        self.alive[row] = False
        self.living -= 1
        self.population[prefab] -= 1
        self._invalidate(self.layout_of(row), [prefab])
        self.dying.append(np.array([row]))

    def reshape(self, rows: Rows, component: type, present: bool, values: Mapping[Field, Stored]) -> None:
        """Add or remove a component at the next `settle`. `values` has its fields' new contents."""
        self._changes.append(_Change(self.ids[rows], component, present, values))
        self.stripped |= not present

    def count_down_timers(self) -> Iterator[tuple[Field, Ids]]:
        """Take a tick off every running timer. Gives those that end, with the ids of their entities."""
        if isinstance(timers := self._heaps.get(types.TIMER), TimerHeap):
            yield from timers.count_down(self.layouts)
        for timer, component in self._timers:
            for table in (it for it in self.tables if component in it.components and not it.destroyed):
                if len(ending := count_down(self.read(timer, table.span))):
                    yield timer, self.ids[table.span][ending]

    @property
    def unsettled(self) -> bool:
        return bool(self.dying or self._changes or self._tables.needs_repacking)

    def settle(self, awaited: Ids | None = None) -> None:
        """Remove destroyed rows, except those with `awaited` ids, and move those whose components changed."""
        if self.dying:
            dead, self.dying = np.sort(np.concatenate(self.dying)), []
            if self.objects.is_open:
                self.objects.delete(self.ids[dead].tolist())
            self._drop(dead, awaited)
        changes, self._changes = self._changes, []
        for change in changes:
            self._apply(change)
        if self._tables.needs_repacking:
            self._tables.repack()
        for heap in self._heaps.values():
            heap.compact()

    def release_destroyed(self, awaited: Ids | None) -> None:
        """Drop the destroyed rows that no rule waits for any longer."""
        for table in self.tables:
            if table.count and table.destroyed:
                rows = as_rows(table.span)[~self.alive[table.span]]  # the living are guests
                self._drop(rows if awaited is None else rows[~np.isin(self.ids[rows], awaited)], None)

    def _among(self, table: Table, family: Family | None) -> Selection | None:
        mask = self.alive[table.span] if self.dying else None
        if family and not table.prefabs <= family.codes:
            if table.prefabs.isdisjoint(family.codes):
                return None
            member = family.mask.take(self.prefabs[table.span])
            mask = member if mask is None else member & mask
        if mask is None:
            return table.span
        if not len(rows := mask.nonzero()[0] + table.start):
            return None
        first, last = rows.item(0), rows.item(-1)
        return slice(first, last + 1) if last - first + 1 == len(rows) else rows

    def _invalidate(self, holder: Table | Layout, prefabs: Sequence[int]) -> None:
        self._selections.invalidate(holder.components, prefabs)
        self.derived.invalidate(holder.components, prefabs)

    def _columns_replaced(self) -> None:
        super()._columns_replaced()
        self._selections.clear()

    def _number_of(self, layout: Layout) -> int:
        number = self._numbers.get(layout)
        if number is None:
            number = self._numbers[layout] = len(self.layouts)
            self.layouts.append(layout)
            for heap in self._heaps.values():
                heap.add_layout(layout)
            self._heaps_of.append([self._heap(value_type) for value_type in layout.var_types])
            new = (field for field in layout.fields if field.component not in self.components)
            self._timers += [(it, it.component) for it in new if it.component and it.type is types.TIMER]
            self.components |= layout.components
        return number

    def _reserve_vars(self, layout: Layout, count: int) -> int:
        """Gives the layout's number."""
        number = self._number_of(layout)
        for heap in self._heaps_of[number]:
            heap.reserve(number, count)
        return number

    def _fill(self, rows: int | Selection, layout: int, ids: int | Ids, prefabs: int | NDArray[np.int32]) -> None:
        self.ids[rows], self.prefabs[rows] = ids, prefabs
        self.alive[rows], self._layout_numbers[rows] = not self.layouts[layout].destroyed, layout
        for heap in self._heaps_of[layout]:
            heap.allocate(layout, rows, ids)

    def _drop(self, rows: Rows, awaited: Ids | None) -> None:
        """Remove sorted rows. Those with `awaited` ids move to tables of the destroyed, and the rest are forgotten."""
        gone = rows
        if awaited is not None and np.count_nonzero(kept := np.isin(self.ids[rows], awaited)):
            self._copy_out(rows[kept], lambda layout: replace(layout, destroyed=True))
            gone = rows[~kept]
        self.index.forget(self.ids[gone])
        for heap in self._heaps.values() if len(gone) else ():
            heap.release(gone)
        if self.objects.known:
            self.objects.forget(self.ids[gone].tolist())
        self._remove(rows)

    def _remove(self, rows: Rows) -> None:
        for table, gone in self._tables.split(rows):
            before = self.prefabs[gone]
            refilled = self._tables.remove(table, gone)
            if not table.destroyed:
                self._invalidate(table, distinct_codes(np.concatenate((before, self.prefabs[refilled]))))

    def _copy_out(self, rows: Rows, change: Callable[[Layout], Layout]) -> None:
        """Copy sorted rows into the tables for their changed layouts. Their vars stay where they are."""
        for table, part in self._tables.split(rows):
            old = self._layout_numbers[part]
            changed = {number: change(self.layouts[number]) for number in distinct_codes(old)}
            numbers = np.zeros(len(self.layouts), np.int32)
            numbers[list(changed)] = list(map(self._number_of, changed.values()))
            target, span = self._tables.extend(list(changed.values()), len(part))
            self._tables.copy(table, part, target, span)
            self._layout_numbers[span] = numbers[old]
            if not target.destroyed:
                self._invalidate(target, distinct_codes(self.prefabs[span]))

    def _apply(self, change: _Change) -> None:
        ids, component, present, values = change
        living = self.find(ids) >= 0
        ids, values = ids[living], {field: _picked(value, living) for field, value in values.items()}
        moving = np.unique(self.index.find(ids), return_counts=True)[0]
        moving = moving[self.has(component, moving) != present]
        self._copy_out(moving, lambda layout: replace(layout, components=layout.components ^ {component}))
        self._remove(moving)
        if not len(ids):
            return
        part = Layout(frozenset([component]), frozenset())
        if not present:
            for entity in ids.tolist() if part.object_fields else ():
                remove_fields(self.objects, entity, part.object_fields)
        elif values and (made := self._make_objects(part, values, len(ids))):
            self.objects.furnish(ids.tolist(), made, ())
        else:
            if part.object_fields and not self.objects.is_open:
                self.open_esper()
            for field, value in values.items():
                self.write(field, self.index.find(ids), value, initial=True)

    def _make_objects(self, layout: Layout, values: Mapping[Field, Stored], count: int) -> dict[type, list[object]]:
        """The instances of the object components of new entities. Claims the memory of all their objects."""
        if layout.object_fields and not self.objects.is_open:
            self.open_esper()
        if not self.objects.is_open:
            return {}
        lists = sum(value_bytes(values.get(field)) for field in layout.object_fields if field.type.dtype is object)
        self._claim(count * (self._esper_bytes(layout) + lists))
        return {component: make_objects(component, values, count) for component in layout.object_components}

    def _esper_bytes(self, layout: Layout) -> int:
        """Of one entity. It has a view of each column component too, if a plugin uses esper."""
        return _ESPER_ENTITY_BYTES + _ESPER_COMPONENT_BYTES * len(layout.components)


def _picked(value: Stored, chosen: Mask) -> Stored:
    if isinstance(value, tuple):
        x, y = (part[chosen] if isinstance(part, np.ndarray) else part for part in value)
        return x, y
    return value[chosen] if isinstance(value, np.ndarray) else value
