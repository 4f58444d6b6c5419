"""The types of a game's lists, tables and records.

Their values are Python lists and dicts, and each holds its own items: no two share one. An item is a float, a bool, a
text, a pair of floats, a prefab's name, a packed colour, an entity's id or another collection.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, TypeAlias

from tomlplay.schema import types
from tomlplay.schema.types import EntityType, ValueType

Item: TypeAlias = Any
"""Only its `ValueType` says what an item is."""
Collection: TypeAlias = list[Item] | dict[Item, Item]

NEVER_FILLED = "of no known type, since nothing is ever put in its list or table"
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}")
KEY_TYPES = (types.TEXT, types.NUMBER, types.VECTOR)


@dataclass(frozen=True)
class Unknown(ValueType):
    """The items or keys of an empty collection, until a use tells their type."""

    name: str = "unknown"
    zero: Any = field(default="", compare=False)
    slot: Hashable = field(default=None, compare=False)

    def __str__(self) -> str:
        return NEVER_FILLED


@dataclass(frozen=True)
class CollectionType(ValueType):
    origin: Hashable = field(default=None, compare=False)
    """Where the collection is made. What is inferred of each part is kept under `(origin, part)`."""

    @property
    def parts(self) -> Mapping[Hashable, ValueType]:
        raise NotImplementedError

    def with_parts(self, parts: Mapping[Hashable, ValueType]) -> CollectionType:
        raise NotImplementedError

    @cached_property
    def depth(self) -> int:
        return 1 + max((part.depth for part in self.parts.values() if isinstance(part, CollectionType)), default=0)

    @cached_property
    def is_nested(self) -> bool:
        return any(isinstance(part, CollectionType) for part in self.parts.values())


@dataclass(frozen=True)
class ListType(CollectionType):
    name: str = "list"
    zero: Any = field(default_factory=list, compare=False)
    item: ValueType = types.NOTHING

    @property
    def parts(self) -> Mapping[Hashable, ValueType]:
        return {"item": self.item}

    def with_parts(self, parts: Mapping[Hashable, ValueType]) -> ListType:
        return replace(self, item=parts["item"])

    def __str__(self) -> str:
        return "a list" if isinstance(self.item, Unknown) else f"a list of {plural(self.item)}"


@dataclass(frozen=True)
class TableType(CollectionType):
    name: str = "table"
    zero: Any = field(default_factory=dict, compare=False)
    key: ValueType = types.TEXT
    item: ValueType = types.NOTHING

    @property
    def parts(self) -> Mapping[Hashable, ValueType]:
        return {"key": self.key, "item": self.item}

    def with_parts(self, parts: Mapping[Hashable, ValueType]) -> TableType:
        return replace(self, key=parts["key"], item=parts["item"])

    def __str__(self) -> str:
        keys = "" if self.key is types.TEXT else f" with {plural(self.key)} for keys"
        return "a table" if isinstance(self.item, Unknown) else f"a table of {plural(self.item)}{keys}"


@dataclass(frozen=True)
class RecordType(CollectionType):
    """A table whose keys are fixed, and whose values differ in type."""

    name: str = "table"
    zero: Any = field(default_factory=dict, compare=False)
    fields: tuple[tuple[Hashable, ValueType], ...] = ()

    @cached_property
    def parts(self) -> Mapping[Hashable, ValueType]:
        return dict(self.fields)

    def with_parts(self, parts: Mapping[Hashable, ValueType]) -> RecordType:
        return replace(self, fields=tuple(parts.items()))

    def __str__(self) -> str:
        return f"a record of {', '.join(map(str, self.parts)):.80}"


@dataclass(frozen=True)
class TupleType(RecordType):
    """What round brackets, `enumerate` and `zip` make. Its keys count from 0, and its value is a list."""

    name: str = "list"
    zero: Any = field(default_factory=list, compare=False)

    def __str__(self) -> str:
        return f"a {'pair' if len(self.fields) == 2 else 'row'} of {' and '.join(map(str, self.parts.values())):.80}"


def are_numbers(keys: Iterable[str]) -> bool:
    """Whether the keys of a TOML table, which are always text, all spell whole numbers."""
    found = [_WHOLE_NUMBER.fullmatch(key) for key in keys]
    return bool(found) and all(found)


def plural(value_type: ValueType) -> str:
    if isinstance(value_type, CollectionType):
        noun, _, rest = str(value_type).removeprefix("a ").partition(" ")
        return f"{noun}s {rest}".strip()
    return "entities" if isinstance(value_type, EntityType) else f"{value_type.name}s"


def all_parts(value_type: ValueType) -> Iterator[ValueType]:
    """The type itself, and those in it at any depth."""
    yield value_type
    for part in value_type.parts.values() if isinstance(value_type, CollectionType) else ():
        yield from all_parts(part)


@cache
def holds_entities(value_type: ValueType) -> bool:
    return any(isinstance(part, EntityType) for part in all_parts(value_type))


def from_declared(declared: ValueType) -> ValueType:
    """How code sees a plugin's `list[...]` or `dict[str, ...]`. Any other type stays as it is."""
    if not isinstance(declared, types.ListOf | types.MapOf):
        return declared
    item = from_declared(declared.item)
    if item.zero is None:
        raise TypeError(f"a list or dict that a game's code sees cannot hold {item}")
    item = item if item in (types.PREFAB, types.COLOR) else item.plain
    return ListType(item=item) if isinstance(declared, types.ListOf) else TableType(item=item)


def with_changed_parts(changes: list[tuple[Hashable, Callable[[Item], Item]]]) -> Callable[[Item], Item]:
    """What makes a new record, in which the value of each of these keys has gone through its function."""

    def changed(held: Item) -> Item:
        copied = held.copy()
        for key, change in changes:
            copied[key] = change(held[key])
        return copied

    return changed


@cache
def copier(value_type: ValueType) -> Callable[[Item], Item]:
    """What copies a value of a type, with all that is in it."""
    match value_type:
        case ListType(item=item) if value_type.is_nested:
            inner = copier(item)
            return lambda held: list(map(inner, held))
        case TableType(item=item) if value_type.is_nested:
            inner = copier(item)
            return lambda held: dict(zip(held, map(inner, held.values()), strict=True))
        case RecordType() if value_type.is_nested:
            return with_changed_parts(
                [(key, copier(part)) for key, part in value_type.fields if isinstance(part, CollectionType)]
            )
        case CollectionType():
            return list.copy if value_type.name == "list" else dict.copy
    return lambda held: held


@cache
def item_counter(value_type: ValueType) -> Callable[[Item], int]:
    """What counts the items of a collection, with those of the collections in it."""
    match value_type:
        case ListType(item=item) | TableType(item=item) if value_type.is_nested:
            inner, keyed = item_counter(item), isinstance(value_type, TableType)
            return lambda held: len(held) + sum(map(inner, held.values() if keyed else held))
        case RecordType() if value_type.is_nested:
            nested = [(key, item_counter(part)) for key, part in value_type.fields if isinstance(part, CollectionType)]
            return lambda held: len(held) + sum([count(held[key]) for key, count in nested])
    return len
