"""The Python lists and dicts that a plugin's components hold. Code can read them, and only the plugin changes them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import cast

import numpy as np

from tomlplay.base.faults import Fault, suggest
from tomlplay.ecs.plan import GamePlan
from tomlplay.language.library.data import for_each_lane, position
from tomlplay.language.library.operations import NUMPY, Operand, Operation, Pair, Primitives, calling
from tomlplay.language.library.text import Formatter, formatter
from tomlplay.language.library.values import LaneFault, Single, Value, by_lane, finite, gather, lane_count
from tomlplay.schema import types
from tomlplay.schema.types import EntityType, ValueType

Collection = list[object] | dict[object, object]


@dataclass(frozen=True)
class CollectionType(ValueType):
    """Its name is "list" or "table"."""

    dtype: type = object
    item: ValueType | None = None
    """None if code cannot read the items."""

    @property
    def keyed(self) -> bool:
        return self.name == "table"


def type_of(shape: ValueType) -> ValueType | None:
    """How code sees what a plugin declares."""
    if isinstance(shape, types.ListOf | types.MapOf):
        return CollectionType("list" if isinstance(shape, types.ListOf) else "table", zero=[], item=type_of(shape.item))
    if isinstance(shape, types.Symbol):  # a plugin holds the name itself
        return types.TEXT
    return None if shape.zero is None else shape


def _as_value(value_type: ValueType, held: object) -> Single:
    """Nothing keeps a plugin from putting in what its annotation rules out."""
    if isinstance(value_type, CollectionType):
        if held is None:
            return cast(Single, {} if value_type.keyed else [])
        if isinstance(held, dict if value_type.keyed else list | tuple):
            return cast(Single, list(held) if isinstance(held, tuple) else held)
    elif value_type.paired:
        if isinstance(held, list | tuple) and len(held) == 2:
            return cast(Single, (_as_value(types.NUMBER, held[0]), _as_value(types.NUMBER, held[1])))
    elif value_type is types.TEXT:
        if isinstance(held, str):
            return held
    elif isinstance(held, int | float | np.number | np.bool_):
        return cast(Single, finite(float(held)) if value_type.plain is types.NUMBER else value_type.dtype(held).item())
    elif held is None and isinstance(value_type, EntityType):
        return 0
    raise Fault(f"a plugin has put {held!r:.60} where {value_type} belongs")


def _operation(name: str, result: ValueType, function: Callable[..., Single]) -> Operation:
    def run(*given: Value) -> Value:
        if (count := lane_count(*given)) is None:
            return function(*given)
        results: list[Single] = []
        try:
            results.extend(function(*lane) for lane in by_lane(given, count))
        except Fault as fault:
            raise LaneFault(fault.message, np.arange(count) == len(results), fault.hint) from None
        return gather(result, results)

    def define(p: Primitives, *given: Operand | Pair) -> Operand | Pair:
        return p.call_for_pair(run, *given) if result.paired else p.call(run, *given)

    return Operation(name, define)


def contents(collection: CollectionType) -> Operation:
    """From a field as the plugin left it."""
    return _operation("contents", collection, lambda held: _as_value(collection, held))


LENGTH = calling("len", for_each_lane(lambda collection: float(len(collection)), np.float64))


def _contains(collection: Collection, value: Single) -> bool:
    return value in collection or (
        isinstance(value, tuple) and isinstance(collection, list) and list(value) in collection
    )


CONTAINS = _operation("contains", types.BOOL, _contains)
"""Whether a list has an item, or a table a key."""


def item(collection: CollectionType, item_type: ValueType) -> Operation:
    def of_list(held: list[object], index: Operand) -> Single:
        return _as_value(item_type, held[cast(int, position(NUMPY, index, len(held)))])

    def of_table(held: dict[object, object], key: str) -> Single:
        if key not in held:
            raise Fault(f"this table has no key {key!r:.60}", hint=suggest(key, map(str, held)))
        return _as_value(item_type, held[key])

    return _operation("item", item_type, of_table if collection.keyed else of_list)


def can_show(value_type: ValueType | None) -> bool:
    if isinstance(value_type, CollectionType):
        return can_show(value_type.item)
    return value_type is not None and not isinstance(value_type, EntityType)


def collection_formatter(value_type: ValueType, game: GamePlan) -> Formatter:
    """Items have ", " between them, and those of a table follow their keys."""
    if not isinstance(value_type, CollectionType):
        plain = formatter(value_type.plain)
        return lambda value: plain(cast(Single, value_type.decode(value, game)))
    item_type = cast(ValueType, value_type.item)
    inner = collection_formatter(item_type, game)
    pattern = "[{}]" if isinstance(item_type, CollectionType) else "{}"

    def texts(held: Iterable[object]) -> Iterable[str]:
        return (pattern.format(inner(_as_value(item_type, each))) for each in held)

    def show(held: Collection) -> str:
        if isinstance(held, dict):
            return ", ".join(map("{}: {}".format, held, texts(held.values())))
        return ", ".join(texts(held))

    return cast(Formatter, show)
