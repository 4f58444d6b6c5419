"""The lists and dicts in components: shared and read-only for the engine's own, each entity's own for a plugin's."""

from __future__ import annotations

import copy
from typing import Any, NoReturn


class _ReadOnly:
    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("this list or table is the game's as it is written, and cannot be changed: change a copy")

    __setitem__ = __delitem__ = __iadd__ = __imul__ = __ior__ = _refuse
    append = extend = insert = remove = reverse = sort = pop = popitem = clear = update = setdefault = _refuse


class _ReadOnlyList(_ReadOnly, list[Any]):
    def __reduce__(self) -> tuple[type, tuple[object]]:
        return list, (list(self),)  # so that a copy can be changed


class _ReadOnlyDict(_ReadOnly, dict[Any, Any]):
    def __reduce__(self) -> tuple[type, tuple[object]]:
        return dict, (dict(self),)


def read_only(value: Any) -> Any:
    """An equal value whose lists and dicts, at any depth, refuse changes."""
    if isinstance(value, dict):
        return _ReadOnlyDict({key: read_only(item) for key, item in value.items()})
    return _ReadOnlyList(map(read_only, value)) if isinstance(value, list) else value


class CopyOnRead:
    """Stands in a column for a value that many rows may start with. A row gets its own copy when it is first read."""

    __slots__ = ("value",)

    def __init__(self, value: object) -> None:
        self.value = value


def own_value(column: Any, slot: int) -> Any:
    """The object that a row holds, and no other row does."""
    cell = column[slot]
    if type(cell) is CopyOnRead:
        cell = column[slot] = copy.deepcopy(cell.value)
    return peek(cell)


def peek(cell: object) -> Any:
    """The value of a cell, for reading only. A cell that was never written holds 0."""
    return cell.value if type(cell) is CopyOnRead else None if type(cell) is int else cell
