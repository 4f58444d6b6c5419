"""The forms in which systems see values that are more than one number or one array."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar, cast, overload

import numpy as np
from numpy.typing import NDArray

from tomlplay.base import symbols
from tomlplay.base.arrays import Floats, Mask, Selector
from tomlplay.ecs.tables import distinct_codes
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType, copier
from tomlplay.schema.declarations import Field
from tomlplay.schema.types import Stored, ValueType

if TYPE_CHECKING:  # defaults let a bare `Point` or `Names` be a type, and typing has them only from Python 3.13
    import typing_extensions

    Axis = typing_extensions.TypeVar("Axis", covariant=True, default=float)
    Name = typing_extensions.TypeVar("Name", covariant=True, default=str)
else:
    Axis, Name = TypeVar("Axis"), TypeVar("Name")

Numeric: TypeAlias = float | np.floating | np.integer | NDArray[np.floating | np.integer | np.bool_]
"""What a column of numbers can be set to: one number for all, or an array with one for each."""


class Point(NamedTuple, Generic[Axis]):
    """A vector's value: two numbers, or as `Point[Floats]` two arrays."""

    x: Axis
    """Grows to the right."""
    y: Axis
    """Grows downwards."""


class Names(Generic[Name]):
    """A column of names, such as images or choices. Compare it with a string to get a mask, or index it."""

    def __init__(self, codes: NDArray[np.int32], value_type: types.Symbol) -> None:
        self.codes = codes
        """A number for each row, which is the same for the same name. It differs from run to run, so never save it."""
        self._type = value_type

    table = symbols.NAMES
    """The name of each code."""

    def __eq__(self, name: object) -> Mask:  # type: ignore[override]
        return cast(Mask, self.codes == symbols.known_code(str(name)))

    def __ne__(self, name: object) -> Mask:  # type: ignore[override]
        return cast(Mask, self.codes != symbols.known_code(str(name)))

    __hash__ = None  # type: ignore[assignment]

    @overload
    def __getitem__(self, chosen: int | np.integer) -> Name: ...
    @overload
    def __getitem__(self, chosen: Selector) -> Names[Name]: ...
    def __getitem__(self, chosen: int | np.integer | Selector) -> object:
        return shown(self._type, self.codes[chosen])

    def distinct(self) -> list[tuple[Name, slice | Mask]]:
        """Each value in the column, with what selects its rows: a mask, or `slice(None)` for all."""
        codes = self.codes
        if not len(codes):
            return []
        if len(codes) == 1 or not np.count_nonzero(codes != codes[0, ...]):
            return [(self._type.value_of(codes.item(0)), slice(None))]
        present = sorted(distinct_codes(codes), key=symbols.NAMES.__getitem__)
        return [(self._type.value_of(code), codes == code) for code in present]


class _Fields(Protocol):
    def read(self, field: Field, axis: int = 0) -> Floats: ...
    def write(self, field: Field, stored: Stored, axis: int | None = None) -> None: ...


class Pair:
    """A vector field of a component. It unpacks as `x, y`."""

    __slots__ = ("_field", "_fields")

    def __init__(self, fields: _Fields, field: Field) -> None:
        self._fields = fields
        self._field = field

    @property
    def x(self) -> Floats:
        """The column of the first parts, which can be assigned."""
        return self._fields.read(self._field, 0)

    @x.setter
    def x(self, value: Numeric) -> None:
        self._fields.write(self._field, cast(Stored, value), 0)

    @property
    def y(self) -> Floats:
        """The column of the second parts, which can be assigned."""
        return self._fields.read(self._field, 1)

    @y.setter
    def y(self, value: Numeric) -> None:
        self._fields.write(self._field, cast(Stored, value), 1)

    def __iter__(self) -> Iterator[Floats]:
        return iter((self._fields.read(self._field, 0), self._fields.read(self._field, 1)))

    def __repr__(self) -> str:
        return f"[{self.x}, {self.y}]"


def shown(value_type: ValueType, stored: Any) -> Any:
    """A stored value as systems see it. Colours stay packed, timers stay in ticks and entities are ids.

    A list or table is a copy.
    """
    if isinstance(value_type, types.Symbol):
        return Names(stored, value_type) if isinstance(stored, np.ndarray) else value_type.value_of(stored)
    if isinstance(value_type, CollectionType):
        copy = copier(value_type)
        return np.fromiter(map(copy, stored), object, len(stored)) if isinstance(stored, np.ndarray) else copy(stored)
    return Point(*stored) if isinstance(stored, tuple) else stored
