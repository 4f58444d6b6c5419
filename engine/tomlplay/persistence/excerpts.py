"""Lists and tables as a person reads them: cut short, or only where two differ."""

import operator
from collections.abc import Iterator
from itertools import compress, count

from tomlplay.ecs.plan import GamePlan
from tomlplay.persistence.state import readable, shown_item, shown_value
from tomlplay.schema.collections import CollectionType, Item, ListType, RecordType, TableType
from tomlplay.schema.types import ValueType

ABSENT = object()
"""Stands for an item that one of two collections lacks."""

LONGEST_VALUE = 200  # characters of a collection that has a line to itself
_LONGEST = 60  # of one that shares its line


def part_type(holder: ValueType, key: Item) -> ValueType:
    """The type of what a collection holds at a key or index."""
    assert isinstance(holder, ListType | TableType | RecordType)
    return holder.parts[key] if isinstance(holder, RecordType) else holder.item


def count_text(collection: Item) -> str:
    return f"{len(collection):,} {'item' if isinstance(collection, list) else 'key'}{'s' * (len(collection) != 1)}"


def key_text(key: Item) -> str:
    return readable(list(key) if isinstance(key, tuple) else key)


def excerpt(plan: GamePlan, value_type: ValueType, stored: Item, longest: int = _LONGEST) -> str:
    """A stored value, or the start of a long collection and its length. Only what is shown is looked at."""
    if not isinstance(value_type, CollectionType):
        return readable(shown_value(plan, value_type, stored))
    text = ""
    for piece in _pieces(plan, value_type, stored):
        if len(text) + len(piece) > longest:
            return f"{text}... ({count_text(stored)})"
        text += piece
    return text


def change_text(plan: GamePlan, value_type: ValueType, old: Item, new: Item) -> str:
    """`old -> new`. Of collections that are too long for that, it tells the first part that differs."""
    whole = [excerpt(plan, value_type, value) for value in (old, new)]
    if not isinstance(value_type, CollectionType) or all(text[-1] in "]}" for text in whole):
        return " -> ".join(whole)
    keys, *parts = first_difference(old, new)
    part: ValueType = value_type
    for key in keys:
        part = part_type(part, key)
    texts = ["nothing" if each is ABSENT else _item_text(plan, part, each) for each in parts]
    lengths = f"{count_text(old)} -> {count_text(new)}, and " * (len(old) != len(new))
    return f"{lengths}first at {path_text(keys)}: {' -> '.join(texts)}"


def first_difference(old: Item, new: Item) -> tuple[list[Item], Item, Item]:
    """The keys that lead to the first part in which two unequal values differ, and that part of each."""
    keys: list[Item] = []
    while type(old) is type(new) and isinstance(old, list | dict):
        if isinstance(old, list):
            key = next(compress(count(), map(operator.ne, old, new)), min(len(old), len(new)))
        else:
            key = next(name for name in old | new if _part(old, name) != _part(new, name))
        keys.append(key)
        old, new = _part(old, key), _part(new, key)
    return keys, old, new


def path_text(keys: list[Item]) -> str:
    return "".join(f"[{key_text(key)}]" for key in keys)


def _part(collection: Item, key: Item) -> Item:
    if isinstance(collection, dict):
        return collection.get(key, ABSENT)
    return collection[key] if key < len(collection) else ABSENT


def _item_text(plan: GamePlan, value_type: ValueType, item: Item) -> str:
    if isinstance(value_type, CollectionType):
        return excerpt(plan, value_type, item)
    return readable(shown_item(plan, value_type, item))


def _pieces(plan: GamePlan, value_type: ValueType, value: Item) -> Iterator[str]:
    if not isinstance(value_type, CollectionType):
        yield readable(shown_item(plan, value_type, value))
        return
    is_table = isinstance(value, dict)
    yield "{" if is_table else "["
    for number, (key, item) in enumerate(value.items() if is_table else enumerate(value)):
        yield ", " * bool(number)
        inner = _pieces(plan, part_type(value_type, key), item)
        yield (f"{key_text(key)}: " if is_table else "") + next(inner)
        yield from inner
    yield "}" if is_table else "]"
