"""Dataclasses that cost little to define.

`dataclass` compiles source text for each method that it adds, which for all the engine's classes would be a tenth of
the time to a game's first frame. These have it compile `__init__` alone.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from operator import attrgetter
from reprlib import recursive_repr
from typing import Any, TypeVar, dataclass_transform

Class = TypeVar("Class", bound=type)


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def struct(*, eq: bool = False, frozen: bool = False, slots: bool = False) -> Callable[[Class], Class]:
    """With `eq`, instances compare and hash by their fields. `frozen` is held by the type checker alone."""

    def define(cls: Any) -> Any:
        cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` works out a signature to put there
        cls.__repr__ = vars(cls).get("__repr__", _shown)
        cls = dataclass(eq=False, repr=False, slots=slots)(cls)
        if eq:
            key = attrgetter(*(each.name for each in fields(cls) if each.compare))
            cls.__eq__ = lambda self, other: type(self) is type(other) and key(self) == key(other)
            cls.__hash__ = lambda self: hash(key(self))
        return cls

    return define


@recursive_repr()
def _shown(self: Any) -> str:
    values = ", ".join(f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__name__}({values})"
