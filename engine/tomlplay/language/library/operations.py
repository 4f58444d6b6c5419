"""What an operation is, and the primitives that it is defined with.

A definition uses Python's operators and a `Primitives`, and nothing else. Given numbers or arrays and `NUMPY`, it
computes its result: that is the array back end, and constant folding. Given the scalar back end's terms, it
writes code.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Protocol, cast

import numpy as np
from numpy import ndarray

from tomlplay.base.arrays import Array, Indices, Mask
from tomlplay.language.library import values
from tomlplay.language.library.values import Lanes, Value


class Operand(Protocol):  # noqa: PLW1641
    """A number or bool as a definition sees it. It has no truth value, so a definition cannot branch on it."""

    def __add__(self, other: Operand | float, /) -> Operand: ...
    def __radd__(self, other: float, /) -> Operand: ...
    def __sub__(self, other: Operand | float, /) -> Operand: ...
    def __rsub__(self, other: float, /) -> Operand: ...
    def __mul__(self, other: Operand | float, /) -> Operand: ...
    def __truediv__(self, other: Operand | float, /) -> Operand: ...
    def __floordiv__(self, other: Operand | float, /) -> Operand: ...
    def __mod__(self, other: Operand | float, /) -> Operand: ...
    def __rshift__(self, other: int, /) -> Operand: ...
    def __and__(self, other: Operand | int, /) -> Operand: ...
    def __or__(self, other: Operand, /) -> Operand: ...
    def __neg__(self) -> Operand: ...
    def __abs__(self) -> Operand: ...
    def __lt__(self, other: Operand | float, /) -> Operand: ...
    def __gt__(self, other: Operand | float, /) -> Operand: ...
    def __ge__(self, other: Operand | float, /) -> Operand: ...
    def __eq__(self, other: object, /) -> Operand: ...  # type: ignore[override]
    def __ne__(self, other: object, /) -> Operand: ...  # type: ignore[override]


Pair = tuple[Operand, Operand]
Definition = Callable[..., Operand | Pair]
"""Takes the `Primitives`, and then an `Operand` or a `Pair` for each argument."""


class Primitives(Protocol):
    def finite(self, number: Operand) -> Operand:
        """The number, or a fault if it is NaN or infinite."""

    def refuse(self, bad: Operand, message: str, hint: str = "", *shown: Operand | float) -> None:
        """A fault where `bad` holds. `shown` fills the {} of the message."""

    def where(self, condition: Operand, then: Operand | float, otherwise: Operand | float) -> Operand: ...
    def negate(self, flag: Operand) -> Operand: ...
    def floor(self, number: Operand) -> Operand: ...
    def sqrt(self, number: Operand) -> Operand: ...
    def whole(self, number: Operand) -> Operand:
        """An integer, for use as an index. The number is not negative, and is rounded down."""

    def look_up(self, column: Value, index: Operand) -> Operand:
        """An item of an array that never changes."""

    def call(self, function: Callable[..., object], *arguments: Operand | Pair) -> Operand:
        """The result of a function that takes single values or arrays alike."""

    def call_for_pair(self, function: Callable[..., object], *arguments: Operand | Pair) -> Pair: ...


class _Numpy:
    finite = staticmethod(values.finite)
    refuse = staticmethod(values.refuse)
    look_up = staticmethod(values.look_up)

    def where(self, condition: bool | Mask, then: float | Array, otherwise: float | Array) -> Lanes:
        if isinstance(condition, ndarray):
            return np.where(condition, then, otherwise)
        return then if condition else otherwise

    def negate(self, flag: bool | Mask) -> bool | Mask:
        return ~flag if isinstance(flag, ndarray) else not flag

    def floor(self, number: float | Array) -> Lanes:
        return np.floor(number) + 0.0 if isinstance(number, ndarray) else float(math.floor(number))

    def sqrt(self, number: float | Array) -> Lanes:
        return np.sqrt(number) if isinstance(number, ndarray) else math.sqrt(number)

    def whole(self, number: float | Array) -> int | Indices:
        return number.astype(np.intp) if isinstance(number, ndarray) else int(number)

    def call(self, function: Callable[..., Value], *arguments: Value) -> Value:
        return function(*arguments)

    call_for_pair = call


NUMPY = cast(Primitives, _Numpy())


@dataclass(eq=False, repr=False)
class Operation:
    """A pure function of values. It may raise a fault, to which the back end gives a place."""

    name: str
    """For the printer."""
    define: Definition

    @cached_property
    def run(self) -> Callable[..., Value]:
        """The result for single values or arrays."""
        return cast(Callable[..., Value], partial(self.define, NUMPY))

    @cached_property
    def per_axis(self) -> Operation:
        """The same for the x parts and for the y parts of vectors. A number serves for both."""

        def define(p: Primitives, *given: Operand | Pair) -> Pair:
            x, y = zip(*(value if isinstance(value, tuple) else (value, value) for value in given), strict=True)
            return cast(Pair, (self.define(p, *x), self.define(p, *y)))

        return Operation(self.name, define)


def calling(name: str, function: Callable[..., object]) -> Operation:
    """An operation that is one call of a function."""
    return Operation(name, lambda p, *given: p.call(function, *given))
