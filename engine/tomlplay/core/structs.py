"""Dataclasses that cost little to define.

`dataclass` compiles source text for each method that it adds, which for all the engine's classes would be a tenth of
the time to a game's first frame. These add `__init__` alone, so two instances are equal only if they are the same one.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from reprlib import recursive_repr
from typing import Any, TypeVar, dataclass_transform

Class = TypeVar("Class", bound=type)


@recursive_repr()
def _shown(self: Any) -> str:
    values = ", ".join(f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__name__}({values})"


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def struct(*, slots: bool = False, frozen: bool = False) -> Callable[[Class], Class]:
    """`frozen` is held by the type checker, and costs nothing at run time."""

    def define(cls: Any) -> Any:
        cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` works out a signature to put there
        cls.__repr__ = vars(cls).get("__repr__", _shown)
        return dataclass(eq=False, repr=False, slots=slots)(cls)

    return define
