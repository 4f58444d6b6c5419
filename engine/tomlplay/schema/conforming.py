"""Brings values from outside a game's code into the form that its collections hold, and back to plain data."""

import json
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

import numpy as np

from tomlplay.base.faults import Fault
from tomlplay.schema import types
from tomlplay.schema.collections import (
    Collection,
    CollectionType,
    Item,
    ListType,
    RecordType,
    TableType,
    TupleType,
    Unknown,
    with_changed_parts,
)
from tomlplay.schema.types import EntityType, ValueType, Vocabulary

_LARGEST_ID = 1 << 62
_NUMPY = np.ndarray, np.generic
_Convert = Callable[[Item, Vocabulary], Item]


class Misfit(Fault):
    """A value that is not of the type that it has to be."""

    def __init__(self, value: object, wanted: ValueType) -> None:
        super().__init__(f"there is {value!r:.60} where {wanted} belongs")


def conformed(value_type: ValueType, given: Item, game: Vocabulary, *, lenient: bool = False) -> Item:
    """A new value of a type. What is `lenient` was written for an earlier version of the game.

    There a record's new keys start empty, and those that it has lost are dropped, as are prefabs that are gone.
    """
    return _converter(value_type, lenient)(given, game)


@cache
def _converter(wanted: ValueType, lenient: bool) -> _Convert:
    match wanted:
        case ListType():
            return _list_converter(wanted, lenient)
        case TableType():
            return _table_converter(wanted, lenient)
        case RecordType():
            return _record_converter(wanted, lenient)
        case _ if wanted.paired:
            return _vector
    return _number if wanted is types.NUMBER else partial(_scalar, wanted)


def _list_converter(wanted: ListType, lenient: bool) -> _Convert:
    item, may_be_gone = _converter(wanted.item, lenient), lenient and wanted.item == types.PREFAB

    def convert(value: Item, game: Vocabulary) -> Item:
        if not isinstance(value := _plain(value), list | tuple):
            raise Misfit(value, wanted)
        return [item(each, game) for each in value if not (may_be_gone and _is_gone(each, game))]

    return convert


def _table_converter(wanted: TableType, lenient: bool) -> _Convert:
    key, item = _converter(wanted.key, lenient), _converter(wanted.item, lenient)
    may_be_gone = lenient and wanted.item == types.PREFAB

    def convert(value: Item, game: Vocabulary) -> Item:
        if not isinstance(value, dict | list):
            raise Misfit(value, wanted)
        pairs = value.items() if isinstance(value, dict) else [_pair(each, wanted) for each in value]
        return {key(name, game): item(each, game) for name, each in pairs if not (may_be_gone and _is_gone(each, game))}

    return convert


def _record_converter(wanted: RecordType, lenient: bool) -> _Convert:
    parts = {key: _converter(part, lenient) for key, part in wanted.fields}

    def convert_tuple(value: Item, game: Vocabulary) -> Item:
        if not isinstance(value := _plain(value), list | tuple) or len(value) != len(parts):
            raise Misfit(value, wanted)
        return [part(each, game) for part, each in zip(parts.values(), value, strict=True)]

    def convert(value: Item, game: Vocabulary) -> Item:
        if not isinstance(value, dict) or not (lenient or value.keys() == parts.keys()):
            raise Misfit(value, wanted)
        return {
            key: part(value[key], game) if key in value else blank(wanted.parts[key]) for key, part in parts.items()
        }

    return convert_tuple if isinstance(wanted, TupleType) else convert


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, _NUMPY) else value


def _pair(value: object, wanted: ValueType) -> Sequence[object]:
    if not isinstance(value := _plain(value), list | tuple) or len(value) != 2:
        raise Misfit(value, wanted)
    return value


def _vector(value: Item, game: Vocabulary) -> Item:
    x, y = _pair(value, types.VECTOR)
    return _number(x, game), _number(y, game)


def _number(value: Item, game: Vocabulary) -> Item:
    return value if type(value) is float and math.isfinite(value) else _scalar(types.NUMBER, value, game)


def _is_gone(prefab: object, game: Vocabulary) -> bool:
    try:
        return isinstance(prefab, str) and not _scalar(types.PREFAB, prefab, game)
    except Fault:
        return True


def _scalar(wanted: ValueType, value: object, game: Vocabulary) -> Item:
    if isinstance(value := _plain(value), str):
        if wanted is types.COLOR:
            return wanted.encode(value, game)
        if wanted.plain is types.TEXT:
            return wanted.resolve(value, game) if isinstance(wanted, types.Symbol) else str(value)
    elif isinstance(value, bool):
        if wanted is types.BOOL:
            return value
    elif wanted is types.NUMBER:
        if isinstance(value, int | float) and abs(value) <= sys.float_info.max:
            return float(value)
    elif value is None and isinstance(wanted, EntityType):
        return 0
    elif isinstance(value, int) and wanted.dtype in (np.int64, np.uint32, np.uint64):
        largest = _LARGEST_ID if isinstance(wanted, EntityType) else np.iinfo(wanted.dtype).max
        if 0 <= value <= largest:
            return int(value)
    raise Misfit(value, wanted)


def blank(value_type: ValueType) -> Item:
    """An item that holds nothing."""
    if isinstance(value_type, RecordType):
        parts = {key: blank(part) for key, part in value_type.fields}
        return list(parts.values()) if isinstance(value_type, TupleType) else parts
    if isinstance(value_type, CollectionType):
        return value_type.zero.copy()
    return 0 if isinstance(value_type, EntityType) else "" if value_type == types.PREFAB else value_type.zero


def to_text(value_type: ValueType, value: Collection) -> str:
    """JSON, in which a table whose keys are not text is a list of pairs. `from_text` reads it."""
    convert = _to_json(value_type)
    return json.dumps(convert(value) if convert else value, separators=(",", ":"), check_circular=False)


def from_text(value_type: ValueType, text: str, game: Vocabulary) -> Collection | None:
    """None if what was written does not suit the type any longer."""
    try:
        found: Collection = conformed(value_type, json.loads(text), game, lenient=True)
    except (Fault, ValueError, RecursionError):
        return None
    return found


@cache
def _to_json(value_type: ValueType) -> Callable[[Item], Item] | None:
    """None where JSON takes the value as it is."""
    match value_type:
        case ListType(item=item) if inner := _to_json(item):
            return lambda held: list(map(inner, held))
        case TableType(key=key, item=item) if key not in (types.TEXT, Unknown()) or _to_json(item):
            each = _to_json(item) or (lambda held: held)
            whole: Callable[..., Item] = dict if key is types.TEXT else list
            return lambda held: whole(zip(held, map(each, held.values()), strict=True))
        case RecordType() if any(map(_to_json, value_type.parts.values())):
            return with_changed_parts(
                [(key, convert) for key, part in value_type.fields if (convert := _to_json(part))]
            )
    return None


def first_keys(value: object) -> list[str]:
    """The keys of a var's first value, if it is a table with text for keys. See `with_new_keys`."""
    return [key for key in value if isinstance(key, str)] if isinstance(value, dict) else []


def with_new_keys(kept: Collection, keys_then: list[str], first: object, *, is_record: bool) -> Collection:
    """A table from an earlier version of a game, with the keys that its first value has gained since."""
    if isinstance(kept, dict) and isinstance(first, Mapping):
        gained = [key for key in first_keys(first) if key not in keys_then]
        kept |= {key: first[key] for key in gained if key not in kept or (is_record and keys_then)}
    return kept
