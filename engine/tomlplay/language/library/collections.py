"""Collections that come from elsewhere: from a game's `data`, from a plugin, or from a collection of another type."""

from collections.abc import Callable
from functools import cache
from typing import cast

from tomlplay.base import symbols
from tomlplay.base.faults import Fault
from tomlplay.ecs.budget import Budget
from tomlplay.ecs.world import World
from tomlplay.language.library.data import DataList, DataTable, DataType
from tomlplay.language.library.intrinsics import Gives, Intrinsic
from tomlplay.language.library.lists import weigh
from tomlplay.language.library.values import Value, item
from tomlplay.schema import types
from tomlplay.schema.collections import (
    CollectionType,
    Item,
    ListType,
    RecordType,
    TableType,
    TupleType,
    Unknown,
    are_numbers,
    item_counter,
)
from tomlplay.schema.conforming import Misfit, conformed
from tomlplay.schema.types import ValueType, Vocabulary

Convert = Callable[[Item], Item]


def collection_type(data: ValueType) -> ValueType:
    """The type that a value of `data` has as an item of a collection."""
    match data:
        case DataList(item_type=item_type):
            return ListType(item=collection_type(item_type))
        case DataTable(as_list=DataList(item_type=item_type)):
            return TableType(
                key=types.NUMBER if are_numbers(data.columns) else types.TEXT, item=collection_type(item_type)
            )
        case DataTable() if shared := _shared_type([part for part, _ in data.columns.values()]):
            return TableType(key=types.NUMBER if are_numbers(data.columns) else types.TEXT, item=shared)
        case DataTable():
            return RecordType(fields=tuple((key, collection_type(part)) for key, (part, _) in data.columns.items()))
    return data


def _shared_type(parts: list[ValueType]) -> ValueType | None:
    """The one type of values that share no columns, because tables inside them have different keys."""
    lists = [part for part in parts if isinstance(part, DataList)]
    tables = [part for part in parts if isinstance(part, DataTable)]
    if not (lists or tables):
        return None if len(set(parts)) > 1 else next(iter(parts), types.NUMBER)
    if len(lists) == len(parts):
        shared = _shared_type([each.item_type for each in lists if each.lengths.any()])
        return ListType(item=shared) if shared else None
    numbered = {are_numbers(each.columns) for each in tables if each.columns}
    if len(tables) < len(parts) or len(numbered) > 1:
        return None
    if shared := _shared_type([part for each in tables for part, _ in each.columns.values()]):
        return TableType(key=types.NUMBER if True in numbered else types.TEXT, item=shared)
    if True in numbered or any(each.columns.keys() != tables[0].columns.keys() for each in tables):
        return None
    fields = {key: _shared_type([each.columns[key][0] for each in tables]) for key in tables[0].columns}
    found = tuple((key, part) for key, part in fields.items() if part)
    return RecordType(fields=found) if len(found) == len(fields) else None


def from_data(data: DataType) -> Intrinsic:
    """Each list or table is built when it is first used, and never changes."""

    def entry(value_type: ValueType, column: Value, index: int) -> Item:
        value: Item = item(column, index)
        if isinstance(value_type, DataType):
            return built(value_type, value)
        return symbols.NAMES[value] if isinstance(value_type, types.Symbol) else value

    def built(whole: DataType, number: Item) -> Item:
        if isinstance(whole, DataList):
            start = whole.starts.item(number)
            indexes = range(start, start + whole.lengths.item(number))
            return [entry(whole.item_type, whole.values, index) for index in indexes]
        assert isinstance(whole, DataTable)
        as_key = float if are_numbers(whole.columns) and isinstance(collection_type(whole), TableType) else str
        return {as_key(key): entry(value_type, column, number) for key, (value_type, column) in whole.columns.items()}

    return Intrinsic("from_data", cache(lambda number: built(data, number)), gives=Gives.ITEM, read_only="data")


def from_component(value_type: CollectionType) -> Intrinsic:
    """A copy of a plugin's list or dict. Nothing keeps a plugin from putting in what its annotation rules out."""
    count = item_counter(value_type)

    def read(world: World, held: object) -> Item:
        try:
            copied = conformed(value_type, value_type.zero if held is None else held, world.game)
        except Misfit as misfit:
            raise Fault(f"in this {value_type.name} of a plugin's, {misfit.message}") from None
        world.internal.run.budget.spend(count(copied))
        return copied

    return Intrinsic("from_component", read, "world", Gives.ITEM, read_only="component")


def converter(have: ValueType, want: ValueType, game: Vocabulary) -> Convert | None:
    """What makes a new item of one type from an item of another, or None if nothing does."""
    if (have == want and not isinstance(want, CollectionType)) or isinstance(have, Unknown):
        return lambda item: item
    match have, want:
        case ListType(), ListType() if each := converter(have.item, want.item, game):
            return lambda held: list(map(cast(Callable[[Item], Item], each), held))
        case _, ListType() if have is types.VECTOR and want.item is types.NUMBER:
            return list
        case TupleType(), ListType() if all(parts := [converter(it, want.item, game) for it in have.parts.values()]):
            return lambda held: [convert(item) for convert, item in zip(filter(None, parts), held, strict=True)]
        case TableType(), TableType() if have.key in (want.key, Unknown()):
            if each := converter(have.item, want.item, game):
                return lambda held: dict(zip(held, map(each, held.values()), strict=True))
        case RecordType(), RecordType() if have.parts.keys() == want.parts.keys():
            found = {key: converter(have.parts[key], part, game) for key, part in want.fields}
            if len(steps := [(key, convert) for key, convert in found.items() if convert]) == len(found):
                if isinstance(want, TupleType):
                    return lambda held: [convert(held[key]) for key, convert in steps]
                return lambda held: {key: convert(held[key]) for key, convert in steps}
        case _ if have.plain is want.plain is types.TEXT:
            if have is types.COLOR:
                return (lambda color: have.decode(color, game)) if want is types.TEXT else None
            return lambda text: conformed(want, text, game)
    return None


def converting(have: CollectionType, convert: Convert) -> Intrinsic:
    def run(budget: Budget, held: Item) -> Item:
        weigh(budget, have, [held])
        return convert(held)

    return Intrinsic("converted", run, "budget", grows=True)
