"""The lists and dicts in components: shared and read-only for the engine's own, each entity's own for a plugin's."""

from __future__ import annotations

import copy
import dataclasses
import inspect
from collections import deque
from collections.abc import Iterable
from enum import Enum
from functools import cache
from types import MemberDescriptorType
from typing import Any, NoReturn

CONTAINERS = (list, dict, set, deque)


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
    """Stands for a value that many entities may start with. Each gets its own copy when it is first read."""

    __slots__ = ("value",)

    def __init__(self, value: object) -> None:
        self.value = value


def peek(cell: object) -> Any:
    """The value of a cell, for reading only."""
    return cell.value if isinstance(cell, CopyOnRead) else cell


def attributes_of(instance: object) -> dict[str, object]:
    """All that an instance holds, in its `__dict__` or its `__slots__`."""
    slots = [name for name in _slots(instance.__class__.__mro__) if hasattr(instance, name)]
    return getattr(instance, "__dict__", {}) | {name: getattr(instance, name) for name in slots}


@cache
def _slots(classes: tuple[type, ...]) -> list[str]:
    members = (member for owner in classes if "__slots__" in vars(owner) for member in vars(owner).values())
    return [member.__name__ for member in members if isinstance(member, MemberDescriptorType)]


def default_of(field: dataclasses.Field[object]) -> object:
    """`dataclasses.MISSING` if it has none."""
    return field.default if field.default_factory is dataclasses.MISSING else field.default_factory()


def blank(made: type) -> object:
    """An instance whose `__init__` has not run, with the defaults that a dataclass declares."""
    instance: object = (dict if issubclass(made, dict) else object).__new__(made)
    for field in dataclasses.fields(made) if dataclasses.is_dataclass(made) else ():
        if (default := default_of(field)) is not dataclasses.MISSING:
            object.__setattr__(instance, field.name, default)
    return instance


def fresh(made: type) -> object:
    """An instance for saved attributes to be put in, which has those that its class has gained since."""
    return made() if _initializes_alone(made) else blank(made)


@cache
def _initializes_alone(made: type) -> bool:
    """Whether it is a plain class that takes no arguments. Only `__init__` knows the defaults of such a one."""
    try:
        inspect.signature(made).bind()
    except (TypeError, ValueError):
        return False
    return not dataclasses.is_dataclass(made)


def retyped(new: object, saved: Any) -> object:
    """Plain data does not tell a Counter from a dict, or an IntEnum from an int, but a new instance does."""
    if isinstance(new, Enum):
        return next((member for member in new.__class__ if member == saved), saved)
    if saved.__class__ in CONTAINERS and new.__class__ not in CONTAINERS and isinstance(new, saved.__class__):
        return refilled(copy.copy(new), saved)
    return saved


def refilled(container: Any, contents: Iterable[Any]) -> object:
    container.clear()
    (container.update if isinstance(container, dict | set) else container.extend)(contents)
    return container
