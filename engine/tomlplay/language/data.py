"""The lists and lookup tables of a game's `data`. They are stored as columns, and a value is a row number."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import starmap
from typing import Any

import numpy as np
from numpy import ndarray

from tomlplay.base.faults import Fault, Place, suggest
from tomlplay.ecs.plan import known
from tomlplay.language.coercion import apply, coerce
from tomlplay.language.flow import Computed, Flow, Narrowest, Use
from tomlplay.language.frames import finite, item, items, lane_count, look_up, refuse, rows_of
from tomlplay.language.scope import Expr, Scope, constant
from tomlplay.schema import types
from tomlplay.schema.types import NUMBER, ValueType


@dataclass(eq=False, frozen=True)
class Rows(ValueType):
    dtype: Any = np.intp
    zero: Any = 0

    __eq__ = object.__eq__
    __hash__ = object.__hash__


@dataclass(eq=False, frozen=True)
class Sequence(Rows):
    """Lists, or tables whose values all have one type, laid end to end."""

    name: str = "list"
    item_kind: ValueType = NUMBER
    values: Any = None
    starts: Any = None
    lengths: Any = None


@dataclass(eq=False, frozen=True)
class Record(Rows):
    """Tables that all have the same keys."""

    name: str = "table"
    fields: dict[str, tuple[ValueType, Any]] = field(default_factory=dict)
    """The kind and column of each key."""
    as_sequence: Sequence | None = None
    """The same values in the keys' order, if they have one type."""


def field_of(table: Expr, kind: Record, name: str, place: Place) -> Expr:
    if name not in kind.fields:
        raise Fault(f"this table has no key {name!r:.60}", place, suggest(name, kind.fields))
    field_kind, column = kind.fields[name]
    found = apply(field_kind, lambda rows: look_up(column, rows), [table], place)
    if isinstance(found.origin, Computed) and any(other is types.BOOL for other, _ in kind.fields.values()):
        return replace(found, origin=replace(found.origin, conditional=True))  # such as `has_music` beside `music`
    return found


def sequence_of(value: Expr, place: Place) -> Sequence:
    found = value.kind.as_sequence if isinstance(value.kind, Record) else value.kind
    if not isinstance(found, Sequence):
        mixed = " whose values differ in type" if found is None else ""
        raise Fault(f"a list or table from `data` is needed here, but this is {value.kind.plain}{mixed}", place)
    return found


def _any_item(scope: Scope, value: Expr, lists: Sequence) -> Flow:
    def items_of(row: int) -> Iterable[Any]:
        start = lists.starts.item(row)
        return (item(lists.values, index) for index in range(start, start + lists.lengths.item(row)))

    return scope.flows.items.setdefault((value.flow, lists), Computed(items_of, (value.flow,), many=True))


def length(value: Expr, place: Place) -> Expr:
    if value.kind.paired or isinstance(value.kind, Record):
        return constant(NUMBER, float(len(getattr(value.kind, "fields", "xy"))))
    lengths = sequence_of(value, place).lengths
    return apply(NUMBER, lambda rows: look_up(lengths, rows) * 1.0, [value], place)


def _position(index: Any, count: Any) -> Any:
    """A whole index from 0; negative ones count from the end."""
    refuse(index % 1 != 0, "an index must be a whole number", "round it with floor(...)")
    if np.count_nonzero(outside := (index >= count) | (index < -count)):
        asked, held = (item(value, int(np.argmax(outside))) for value in (index, count))
        refuse(outside, f"the index {asked:g} is past the end of this list of {held:g}", "the first item is 0")
    position = index % count
    return position.astype(np.intp) if type(position) is ndarray else int(position)


def subscript(scope: Scope, value: Expr, key: Expr, place: Place) -> Expr:
    if value.kind.paired:  # a list of two numbers reads as a vector

        def part(vector: Any, index: Any) -> Any:
            second = _position(index, 2)
            return np.where(second, vector[1], vector[0]) if type(second) is ndarray else vector[second]

        return apply(NUMBER, part, [value, coerce(scope, key, NUMBER, place, "an index")], place)
    if isinstance(value.kind, Record):
        key = coerce(scope, key, types.TEXT, place, "a table's key")
        if key.constant:
            return field_of(value, value.kind, key.value, place)
        numbers = {name: float(number) for number, name in enumerate(value.kind.fields)}

        def number_of(names: Any) -> Any:
            return types.map_distinct(lambda name: numbers[known(name, numbers, "key")], names, np.float64)

        scope.flows.uses.append(Use(scope.site(place), key.flow, number_of, value.kind))
        key = apply(NUMBER, number_of, [key], place)
    lists = sequence_of(value, place)

    def entry(rows: Any, index: Any) -> Any:
        return look_up(lists.values, look_up(lists.starts, rows) + _position(index, look_up(lists.lengths, rows)))

    found = apply(lists.item_kind, entry, [value, coerce(scope, key, NUMBER, place, "an index")], place)
    if key.constant:
        return found
    # The items of a list are meant for one use, whichever of them the game has got to so far. A table's need not be.
    wide = _any_item(scope, value, lists)
    return replace(found, origin=Narrowest(found.flow, wide) if isinstance(value.kind, Record) else wide)


def contains(scope: Scope, whole: Expr, part: Expr, place: Place) -> Expr:
    """Whether a list has an item, a table a key, or a text a piece."""
    kind = whole.kind
    test: Callable[[Any, Any], bool] = operator.contains
    if isinstance(kind, Sequence) and not isinstance(kind.item_kind, Rows):
        found = items(kind.values, int(kind.lengths.sum()))
        sets = [frozenset(found[start : start + count]) for start, count in zip(kind.starts, kind.lengths, strict=True)]
        wanted, test = kind.item_kind, lambda row, value: value in sets[row]
        scope.flows.compare(scope.site(place), part.flow, _any_item(scope, whole, kind))
    elif isinstance(kind, Record):
        wanted, test = types.TEXT, lambda row, key: key in kind.fields
        scope.flows.compare(scope.site(place), part.flow, _any_key(whole, kind.fields))
    elif kind.paired:
        wanted = NUMBER
    elif kind is types.TEXT:
        wanted = types.TEXT
    else:
        hint = "to ask for an entity's prefab, write is_a(...)" if kind == types.PREFAB else ""
        raise Fault(f"'in' needs a list of values, a table or a text after it, but this is {kind}", place, hint)

    def run(*values: Any) -> Any:
        count = lane_count(*values)
        return test(*values) if count is None else np.fromiter(starmap(test, rows_of(values, count)), bool, count)

    return apply(types.BOOL, run, [whole, coerce(scope, part, wanted, place, "what comes before 'in'")], place)


def _any_key(table: Expr, keys: Iterable[str]) -> Flow:
    return Computed(lambda row: keys, (table.flow,), many=True)


def _one_of_two(weights: Any, drawn: Any) -> Any:
    total = finite(weights[0] + weights[1])
    refuse((weights[0] < 0) | (weights[1] < 0) | (total == 0), "weights cannot be negative, or all 0")
    return (drawn * total >= weights[0]) * 1.0


def weighted(value: Expr, fraction: Expr, place: Place) -> Expr:
    """A key of a table, or an index of a list, drawn in proportion to its value."""
    if value.kind.paired:  # a list of two numbers reads as a vector
        return apply(NUMBER, _one_of_two, [value, fraction], place)
    lists = sequence_of(value, place)
    if lists.item_kind is not NUMBER or (lists.values < 0).any():
        raise Fault("weights must be numbers, none of them negative", place)
    totals = [
        lists.values[start : start + count].cumsum() for start, count in zip(lists.starts, lists.lengths, strict=True)
    ]
    if not all(len(total) and 0 < total[-1] < np.inf for total in totals):
        raise Fault("weights must add up to more than 0", place)
    keyed = isinstance(value.kind, Record)
    longest = np.arange(lists.lengths.max(), dtype=np.float64)
    results = np.array(list(value.kind.fields), object) if isinstance(value.kind, Record) else longest

    def draw(rows: Any, drawn: Any) -> Any:
        if type(rows) is not ndarray:
            return look_up(results, totals[rows].searchsorted(drawn * totals[rows][-1], "right"))
        chosen, drawn = np.empty(len(rows), results.dtype), np.broadcast_to(drawn, len(rows))
        for row in set(rows.tolist()):
            chosen[rows == row] = draw(row, drawn[rows == row])
        return chosen

    def possible(row: int) -> list[Any]:
        return list(results[np.diff(totals[row], prepend=0).nonzero()[0]].tolist())

    drawn = apply(types.TEXT if keyed else NUMBER, draw, [value, fraction], place)
    return replace(drawn, origin=Computed(possible, (value.flow,), many=True))
