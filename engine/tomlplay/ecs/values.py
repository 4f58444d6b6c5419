"""The forms in which systems see values that are more than one number or one array."""

from __future__ import annotations

import operator
import reprlib
from collections.abc import Callable, Iterator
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
    """A vector's value: two numbers, or as `Point[Floats]` two arrays. `+`, `-`, `*` and `/` work on each part."""

    x: Axis
    """Grows to the right."""
    y: Axis
    """Grows downwards."""

    def __add__(self, other: Any) -> Point[Axis]:
        return _by_parts(operator.add, self, other)

    def __sub__(self, other: Any) -> Point[Axis]:
        return _by_parts(operator.sub, self, other)

    def __rsub__(self, other: Any) -> Point[Axis]:
        return _by_parts(operator.sub, other, self)

    def __mul__(self, other: Any) -> Point[Axis]:
        return _by_parts(operator.mul, self, other)

    def __truediv__(self, other: Any) -> Point[Axis]:
        return _by_parts(operator.truediv, self, other)

    def __neg__(self) -> Point[Axis]:
        return self * -1

    def __radd__(self, other: Any) -> Point[Axis]:
        if isinstance(other, list):  # or `items += point` would not extend it
            return NotImplemented
        return _by_parts(operator.add, other, self)

    def __rmul__(self, other: Any) -> Point[Axis]:
        return _by_parts(operator.mul, other, self)


def _by_parts(operation: Callable[[Any, Any], Any], *operands: Any) -> Point[Any]:
    left, right = (each if isinstance(each, tuple | list | Pair) else (each, each) for each in operands)
    return Point(*(operation(*parts) for parts in zip(left, right, strict=True)))


class _WideInt(int):
    """numpy finds a type that holds it, where it would force a plain int into its default integer."""

    __slots__ = ()


PackedColor: Callable[[int], int] = int if np.iinfo(np.intp).max >= 0xFFFFFFFF else _WideInt
"""One colour, such that `np.where(mask, color, other)` works on the web's 32-bit numpy too."""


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

    def __repr__(self) -> str:
        return f"Names({reprlib.repr([self._type.value_of(code) for code in self.codes[: reprlib.aRepr.maxlist + 1]])})"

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
    if value_type is types.COLOR and isinstance(stored, int):
        return PackedColor(stored)
    return Point(*stored) if isinstance(stored, tuple) else stored
