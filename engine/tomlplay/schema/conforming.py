"""Brings values from outside a game's code into the form that its collections hold, and back to plain data."""

import json
import sys
from collections.abc import Callable, Mapping
from functools import cache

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
)
from tomlplay.schema.types import EntityType, ValueType, Vocabulary

_LARGEST_ID = 1 << 62


class Misfit(Fault):
    """A value that is not of the type that it has to be."""

    def __init__(self, value: object, wanted: ValueType) -> None:
        super().__init__(f"there is {value!r:.60} where {wanted} belongs")


def conformed(value_type: ValueType, given: object, game: Vocabulary, *, lenient: bool = False) -> Item:
    """A new value of a type. What is `lenient` was written for an earlier version of the game.

    There a record's new keys start empty, and those that it has lost are dropped, as are prefabs that are gone.
    """

    def convert(wanted: ValueType, value: Item) -> Item:
        value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
        match wanted:
            case ListType(item=item) if isinstance(value, list | tuple):
                return [convert(item, each) for each in value if keeps(item, each)]
            case TableType(key=key, item=item) if isinstance(value, dict | list):
                pairs = value.items() if isinstance(value, dict) else [pair(wanted, each) for each in value]
                return {convert(key, name): convert(item, each) for name, each in pairs if keeps(item, each)}
            case TupleType() if isinstance(value, list | tuple) and len(value) == len(wanted.fields):
                return list(map(convert, wanted.parts.values(), value))
            case RecordType() if isinstance(value, dict) and wanted.name == "table":
                if lenient or value.keys() == wanted.parts.keys():
                    return {
                        key: convert(part, value[key]) if key in value else blank(part) for key, part in wanted.fields
                    }
            case CollectionType():
                pass
            case _ if wanted.paired:
                x, y = pair(wanted, value)
                return convert(types.NUMBER, x), convert(types.NUMBER, y)
            case _:
                return _scalar(wanted, value, game)
        raise Misfit(value, wanted)

    def pair(wanted: ValueType, value: object) -> tuple[object, object]:
        if not isinstance(value, list | tuple) or len(value) != 2:
            raise Misfit(value, wanted)
        return value[0], value[1]

    def keeps(wanted: ValueType, value: object) -> bool:
        try:
            return not (lenient and wanted == types.PREFAB and isinstance(value, str)) or bool(convert(wanted, value))
        except Fault:
            return False

    return convert(value_type, given)


def _scalar(wanted: ValueType, value: object, game: Vocabulary) -> Item:
    if isinstance(value, str):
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
            parts = {key: convert for key, part in value_type.fields if (convert := _to_json(part))}

            def record(held: Item) -> Item:
                copied = held.copy()
                for key, convert in parts.items():
                    copied[key] = convert(held[key])
                return copied

            return record
    return None


def first_keys(value: object) -> list[str]:
    """The keys of a var's first value, if it is a table with text for keys. See `with_new_keys`."""
    return [key for key in value if isinstance(key, str)] if isinstance(value, dict) else []


def with_new_keys(kept: Collection, keys_then: list[str], first: object) -> Collection:
    """A table from an earlier version of a game, with the keys that its first value has gained since."""
    if isinstance(kept, dict) and isinstance(first, Mapping):
        kept |= {key: first[key] for key in first_keys(first) if key not in keys_then and key not in kept}
    return kept
