"""The lists and lookup tables of a game's `data`. They are stored as columns, and a value is an index into those."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import starmap
from typing import cast

import numpy as np
from numpy import ndarray
from numpy.typing import NDArray

from tomlplay.base import symbols
from tomlplay.base.arrays import Indices
from tomlplay.base.faults import Fault
from tomlplay.ecs.plan import known
from tomlplay.language.library.maths import Sampling
from tomlplay.language.library.operations import NUMPY, Operand, Operation, Pair, Primitives, calling
from tomlplay.language.library.operators import Lookup
from tomlplay.language.library.values import Lanes, Single, Value, by_lane, item, items, lane_count, look_up
from tomlplay.schema import types
from tomlplay.schema.types import NUMBER, ValueType

INDEX = ValueType("index", np.intp, 0)
"""An integer that picks a branch."""


@dataclass(frozen=True, eq=False)
class DataType(ValueType):
    dtype: type = np.intp
    zero: int = 0

    __eq__ = object.__eq__
    __hash__ = object.__hash__


@dataclass(frozen=True, eq=False, kw_only=True)
class DataList(DataType):
    """Lists, or tables whose values all have one type, laid end to end."""

    name: str = "list"
    item_type: ValueType
    values: Value
    lengths: Indices

    @cached_property
    def starts(self) -> Indices:
        return cast(Indices, self.lengths.cumsum() - self.lengths)

    def items_of(self, number: int) -> list[Single]:
        start = self.starts.item(number)
        return [item(self.values, index) for index in range(start, start + self.lengths.item(number))]


@dataclass(frozen=True, eq=False, kw_only=True)
class DataTable(DataType):
    """Tables that all have the same keys."""

    name: str = "table"
    columns: dict[str, tuple[ValueType, Value]] = field(default_factory=dict)
    """The type and values of each key."""
    as_list: DataList | None = None
    """The same values in the keys' order, if they fit in one column."""
    misfit: Fault | None = None
    """Why they do not."""


@dataclass(eq=False, repr=False)
class TableField(Operation):
    has_flag: bool
    """The table also has a bool, such as `has_music` beside `music`, which may tell whether the value is for use."""


@dataclass(eq=False, repr=False)
class ListItem(Operation):
    lists: DataList


@dataclass(eq=False, repr=False)
class Membership(Operation):
    """Whether the first argument, a list or table, holds the second."""

    members: Callable[[int], Iterable[Single]]
    table: DataTable | None = None


def in_column(p: Primitives, column: Value, index: Operand) -> Operand | Pair:
    if isinstance(column, tuple):
        return p.look_up(column[0], index), p.look_up(column[1], index)
    return p.look_up(column, index)


def table_field(table: DataTable, key: str) -> TableField:
    has_flag = any(other is types.BOOL for other, _ in table.columns.values())
    return TableField(f"field[{key}]", lambda p, index: in_column(p, table.columns[key][1], index), has_flag)


def key_number(table: DataTable) -> Lookup:
    numbers = {name: float(number) for number, name in enumerate(table.columns)}

    def number_of(names: Lanes) -> Lanes:
        return cast(Lanes, types.map_distinct(lambda name: numbers[known(name, numbers, "key")], names, np.float64))

    return Lookup("key_number", lambda p, names: p.call(number_of, names), table)


def length(lists: DataList) -> Operation:
    return Operation("len", lambda p, index: p.look_up(lists.lengths, index) * 1.0)


def position(p: Primitives, index: Operand, count: Operand | float) -> Operand:
    """An integer index from 0. Negative ones count from the end."""
    p.refuse(index % 1.0 != 0.0, "an index must be a whole number", "round it with floor(...)")
    outside = (index >= count) | (index < -count)
    p.refuse(outside, "the index {:g} is past the end of this list of {:g}", "the first item is 0", index, count)
    return p.whole(index % count)


def refuse_index(items: list[Single], index: float) -> None:
    position(NUMPY, cast(Operand, float(index)), len(items))


def list_item(lists: DataList) -> ListItem:
    def define(p: Primitives, number: Operand, index: Operand) -> Operand | Pair:
        offset = position(p, index, p.look_up(lists.lengths, number))
        return in_column(p, lists.values, p.look_up(lists.starts, number) + offset)

    return ListItem("item", define, lists)


VECTOR_ITEM = Operation("item", lambda p, pair, index: p.where(position(p, index, 2.0) == 1, pair[1], pair[0]))
"""A list of two numbers reads as a vector."""


def _with_item(p: Primitives, number: Operand, pair: Pair, index: Operand) -> Pair:
    is_y = position(p, index, 2.0) == 1
    return p.where(is_y, pair[0], number), p.where(is_y, number, pair[1])


WITH_ITEM = Operation("with_item", _with_item)


def for_each_lane(function: Callable[..., object], dtype: type) -> Callable[..., object]:
    """A function of single values, made to take arrays too."""

    def run(*given: Value) -> object:
        count = lane_count(*given)
        return (
            function(*given) if count is None else np.fromiter(starmap(function, by_lane(given, count)), dtype, count)
        )

    return run


CONTAINS = calling("contains", for_each_lane(operator.contains, bool))
"""For a piece of a text, or a part of a vector."""


def list_contains(lists: DataList) -> Membership:
    found = items(lists.values, int(lists.lengths.sum()))
    sets = [frozenset(found[start : start + count]) for start, count in zip(lists.starts, lists.lengths, strict=True)]
    test = for_each_lane(lambda number, value: value in sets[number], bool)
    return Membership("contains", lambda p, *given: p.call(test, *given), lists.items_of)


def table_contains(table: DataTable) -> Membership:
    test = for_each_lane(lambda number, key: key in table.columns, bool)
    return Membership("contains", lambda p, *given: p.call(test, *given), lambda number: table.columns, table)


def _one_of_two(p: Primitives, fraction: Operand, weights: Pair) -> Operand:
    total = p.finite(weights[0] + weights[1])
    p.refuse((weights[0] < 0.0) | (weights[1] < 0.0) | (total == 0.0), "weights cannot be negative, or all 0")
    return ((fraction * total >= weights[0]) & (weights[1] > 0.0)) * 1.0


ONE_OF_TWO = Operation("weighted", _one_of_two)


def weighted(lists: DataList, keys: Iterable[str] | None) -> Sampling:
    """Picks one of the keys, or an index, in proportion to its value."""
    weights = lists.values
    if lists.item_type is not NUMBER or not isinstance(weights, ndarray) or (weights < 0).any():
        raise Fault("weights must be numbers, none of them negative")
    totals = [weights[start : start + count].cumsum() for start, count in zip(lists.starts, lists.lengths, strict=True)]
    if not all(len(total) and 0 < total[-1] < np.inf for total in totals):
        raise Fault("weights must add up to more than 0")
    borders = [total[total < total[-1]] for total in totals]  # a share of a tiny total can round up to the whole
    results = np.arange(lists.lengths.max(), dtype=np.float64) if keys is None else np.array(list(keys), object)

    def pick(fraction: float | NDArray[np.float64], number: int | Indices) -> Value:
        if not isinstance(number, ndarray):
            return look_up(results, borders[number].searchsorted(fraction * totals[number][-1], "right"))
        chosen, fractions = np.empty(len(number), results.dtype), np.broadcast_to(fraction, len(number))
        for each in set(number.tolist()):
            chosen[number == each] = pick(fractions[number == each], each)
        return chosen

    def outcomes(number: int) -> list[Single]:
        return cast(list[Single], results[np.diff(totals[number], prepend=0).nonzero()[0]].tolist())

    return Sampling("weighted", lambda p, *given: p.call(pick, *given), outcomes)


def branch_for_prefab(branches: Iterable[Sequence[str]], refusal: str) -> Operation:
    """From a prefab's code to the number of the branch that lists it."""
    numbers: Mapping[str, int] = {prefab: number for number, prefabs in enumerate(branches) for prefab in prefabs}
    table = np.full(len(symbols.NAMES), -1, np.int32)
    table[[symbols.code_of(prefab) for prefab in numbers]] = list(numbers.values())

    def define(p: Primitives, code: Operand) -> Operand:
        number = p.look_up(table, code)
        p.refuse(number < 0, refusal)
        return number

    return Operation("branch_for_prefab", define)
