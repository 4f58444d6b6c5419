"""Flows for lists and tables. The flow of one is that of its `Leaf`s, so some of its items are known, and never all."""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import NamedTuple

from tomlplay.language.analysis.constants import UNKNOWN, Computed, Flow, OneOf
from tomlplay.language.ir import flow as control
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library import intrinsics, lists, tables
from tomlplay.schema.collections import CollectionType, Item, ListType, RecordType, TableType, TupleType
from tomlplay.schema.types import ValueType

_TAKING_ONE = lists.POP, lists.POP_LAST, lists.PICK, *lists.EXTREMES.values()
_TAKING_BY_KEY = intrinsics.ITEM, tables.GET, tables.POP, tables.POP_OR
_PASSING_ON = "copy", "slice", "sorted", "reversed", "listed", "+", "*"
_OWN_KEYS = object()
"""Ends the path of a leaf that is one of a table's keys."""


class Leaf(NamedTuple):
    """A text or number somewhere in a collection."""

    path: tuple[Hashable, ...]
    """The keys that lead to it. None stands for any, and for the index of a list."""
    value: str | float


def written(value_type: ValueType, value: Item) -> Flow:
    return Computed(partial(_leaves, value_type, value), (), many=True)


def _leaves(value_type: ValueType, value: Item, path: tuple[Hashable, ...] = ()) -> Iterator[Leaf]:
    if isinstance(value, dict):
        yield from (Leaf((*path, _OWN_KEYS), key) for key in value if isinstance(key, str))
    if isinstance(value_type, RecordType):
        for key, part in value_type.fields:
            yield from _leaves(part, value[key], (*path, key))
    elif isinstance(value_type, CollectionType):
        for key, item in value.items() if isinstance(value, dict) else ((None, each) for each in value):
            yield from _leaves(value_type.parts["item"], item, (*path, key))
    elif isinstance(value, str | float):
        yield Leaf(path, value)


def key_of(holder: ValueType, key: ir.Expression) -> Hashable:
    return (
        key.value
        if isinstance(key, ir.Constant) and not isinstance(holder, ListType) and isinstance(key.value, Hashable)
        else None
    )


def held(item: Flow, key: Hashable = None) -> Flow:
    """Of a collection that has an item under a key."""

    def wrapped(value: Item) -> Leaf:
        return Leaf((key, *value.path), value.value) if isinstance(value, Leaf) else Leaf((key,), value)

    return Computed(wrapped, (item,))


def taken(whole: Flow, key: Hashable = None) -> Flow:
    """Of an item."""

    def unwrapped(leaf: Leaf) -> list[Item]:
        if (key is _OWN_KEYS) != (leaf.path[0] is _OWN_KEYS) or (key is not None and leaf.path[0] not in (key, None)):
            return []
        return [Leaf(leaf.path[1:], leaf.value) if leaf.path[1:] else leaf.value]

    return OneOf((Computed(unwrapped, (whole,), many=True), UNKNOWN))


def result_of(node: control.Use, given: list[Flow]) -> Flow:
    """`given` has the flows of its arguments."""
    intrinsic, first = node.intrinsic, node.arguments[0].type if node.arguments else None
    if intrinsic is intrinsics.MAKE_LIST:
        keys = range(len(given)) if isinstance(node.type, TupleType) else [None] * len(given)
        return OneOf(tuple(map(held, given, keys)))
    if intrinsic is intrinsics.MAKE_TABLE:
        return OneOf(tuple(map(held, given[1::2], (key_of(node.type, key) for key in node.arguments[::2]))))
    if intrinsic.name == "from_data" and (build := intrinsic.function):
        return Computed(lambda number: _leaves(node.type, build(number)), (given[0],), many=True)
    if not isinstance(first, CollectionType):
        return UNKNOWN
    if intrinsic in _TAKING_BY_KEY:
        # Items that are picked out by their numbers may each have a use of their own.
        is_picked_out = (
            isinstance(first, ListType) and not first.is_nested and isinstance(node.arguments[1], ir.Constant)
        )
        return UNKNOWN if is_picked_out else taken(given[0], key_of(first, node.arguments[1]))
    if intrinsic in _TAKING_ONE:
        return taken(given[0])
    if intrinsic is tables.VALUES:
        return held(taken(given[0]))
    if intrinsic is lists.LISTED and isinstance(first, TableType | RecordType):
        return held(taken(given[0], _OWN_KEYS))
    if intrinsic.name in _PASSING_ON and first.name == node.type.name:
        return OneOf(tuple(given[: 1 + (intrinsic is lists.JOINED)]))
    return UNKNOWN


def change_by(node: control.Use, given: list[Flow]) -> tuple[ir.Expression, Flow] | None:
    """The collection that it changes, if any, and what that gains."""
    intrinsic, arguments = node.intrinsic, node.arguments
    if intrinsic is intrinsics.SET_ITEM:
        return arguments[1], held(given[0], key_of(arguments[1].type, arguments[2]))
    if intrinsic in (intrinsics.APPEND, intrinsics.GATHER, lists.INSERT):
        return arguments[0], held(given[-1])
    if intrinsic.changes:
        return arguments[0], given[1] if intrinsic is lists.EXTEND else UNKNOWN
    return None
