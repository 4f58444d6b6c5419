"""The built-in functions of numbers, vectors and colours. Each gives the same bits in both back ends."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple, cast

import numpy as np

from tomlplay.base import exact, randomness
from tomlplay.base.arrays import Floats
from tomlplay.language.library.operations import Definition, Operand, Operation, Pair, Primitives
from tomlplay.language.library.values import Lanes, Single
from tomlplay.schema.types import BOOL, COLOR, NUMBER, VECTOR, ValueType


class MathsFunction(NamedTuple):
    operation: Operation
    parameters: dict[str, ValueType]
    result: ValueType
    description: str
    on_vectors: bool = False
    """Also works on each axis of vectors."""
    random: bool = False
    """The operation takes a random number from 0 up to 1 before the parameters."""


@dataclass(eq=False, repr=False)
class Sampling(Operation):
    """Picks a result by the random number that is its first argument."""

    outcomes: Callable[..., Iterable[Single]]
    """Every result that is possible, given the other arguments."""


def _minimum(p: Primitives, a: Operand, b: Operand | float) -> Operand:
    return p.where(a > b, b, a)


def _maximum(p: Primitives, a: Operand, b: Operand | float) -> Operand:
    return p.where(a < b, b, a)


def _ceil(p: Primitives, x: Operand) -> Operand:
    return 0.0 - p.floor(-x)


def _round_half_up(p: Primitives, x: Operand) -> Operand:
    whole = p.floor(x)
    return whole + (x - whole >= 0.5)


def _clamp(p: Primitives, x: Operand, low: Operand | float, high: Operand | float) -> Operand:
    return _minimum(p, _maximum(p, x, low), high)


def _sqrt(p: Primitives, x: Operand) -> Operand:
    p.refuse(x < 0.0, "the square root of a negative number is NaN, which is not a number")
    return p.sqrt(x)


def _dot(p: Primitives, a: Pair, b: Pair) -> Operand:
    return p.finite(a[0] * b[0] + a[1] * b[1])


def _length(p: Primitives, v: Pair) -> Operand:
    return p.sqrt(_dot(p, v, v))


def _squared_distance(p: Primitives, a: Pair, b: Pair) -> Operand:
    across, down = a[0] - b[0], a[1] - b[1]
    return across * across + down * down


def _unit(p: Primitives, v: Pair) -> Pair:
    size = _length(p, v)
    size = size + (size == 0.0)
    return v[0] / size, v[1] / size


def _rotate(p: Primitives, v: Pair, degrees: Operand) -> Pair:
    sin, cos = p.call_for_pair(exact.sincos, degrees)
    return p.finite(v[0] * cos - v[1] * sin), p.finite(v[0] * sin + v[1] * cos)


def _polar(p: Primitives, size: Operand, degrees: Operand) -> Pair:
    sin, cos = p.call_for_pair(exact.sincos, degrees)
    return size * cos, size * sin


def _as_color(packed: float | Floats) -> Lanes:
    return packed.astype(np.uint32) if isinstance(packed, np.ndarray) else int(packed)


def _rgba(p: Primitives, red: Operand, green: Operand, blue: Operand, opacity: Operand | None = None) -> Operand:
    def byte(channel: Operand) -> Operand:
        return p.floor(_clamp(p, channel, 0.0, 255.0) + 0.5)

    packed = ((byte(red) * 256.0 + byte(green)) * 256.0 + byte(blue)) * 256.0
    return p.call(_as_color, packed + (255.0 if opacity is None else byte(opacity * 255.0)))


def _mix(p: Primitives, a: Operand, b: Operand, amount: Operand) -> Operand:
    amount = _clamp(p, amount, 0.0, 1.0)
    mixed = [(a >> shift & 255) * (1.0 - amount) + (b >> shift & 255) * amount for shift in (24, 16, 8, 0)]
    return _rgba(p, mixed[0], mixed[1], mixed[2], mixed[3] / 255.0)


def _random_int(p: Primitives, fraction: Operand, low: Operand, high: Operand) -> Operand:
    low, high = _ceil(p, low), p.floor(high)
    p.refuse(low > high, "there is no whole number in this range", "the lower end comes first")
    return _minimum(p, low + p.floor(p.finite(fraction * (high - low + 1.0))), high)


def _whole_numbers(low: float, high: float) -> Iterable[float]:
    return map(float, range(math.ceil(low), math.floor(high) + 1))


MINIMUM = Operation("min", lambda p, *given: reduce(partial(_minimum, p), given))
MAXIMUM = Operation("max", lambda p, *given: reduce(partial(_maximum, p), given))
SQUARED_DISTANCE = Operation("squared_distance", _squared_distance)
"""What `nearest` goes by. It can be infinite, and is never a game's own value."""
FRACTION = Operation("fraction", lambda p, key: cast(Operand, randomness.fraction(key)))
"""From a random key to a number from 0 up to 1."""
SHARE = Operation("share", lambda p, fraction, whole: fraction * whole)
INDEX_BELOW = Operation("index_below", lambda p, fraction, count: p.whole(fraction * count))
NUMBER_BELOW = Operation("number_below", lambda p, count, fraction: p.floor(count * fraction))

FUNCTIONS: dict[str, MathsFunction] = {}


def _add(
    name: str,
    parameters: dict[str, ValueType],
    result: ValueType,
    define: Definition | Operation,
    description: str,
    *,
    on_vectors: bool = False,
    random: bool = False,
) -> None:
    operation = define if isinstance(define, Operation) else Operation(name, define)
    FUNCTIONS[name] = MathsFunction(operation, parameters, result, description, on_vectors, random)


def _numbers(*names: str) -> dict[str, ValueType]:
    return dict.fromkeys(names, NUMBER)


_X, _V, _RGB, _RANGE = _numbers("x"), {"v": VECTOR}, _numbers("red", "green", "blue"), _numbers("low", "high")
_add_for_axes, _add_random = partial(_add, on_vectors=True), partial(_add, random=True)

_add_for_axes("abs", _X, NUMBER, lambda p, x: abs(x), "x without its sign.")
_add_for_axes("sign", _X, NUMBER, lambda p, x: (x > 0.0) * 1.0 - (x < 0.0), "-1, 0 or 1.")
_add_for_axes("floor", _X, NUMBER, lambda p, x: p.floor(x), "The whole number at or below x.")
_add_for_axes("ceil", _X, NUMBER, _ceil, "The whole number at or above x.")
_add_for_axes("round", _X, NUMBER, _round_half_up, "The nearest whole number; halves go up.")
_add_for_axes("clamp", _X | _RANGE, NUMBER, _clamp, "x kept between low and high.")
_add_for_axes(
    "lerp",
    _numbers("a", "b", "amount"),
    NUMBER,
    lambda p, a, b, amount: p.finite(a + (b - a) * amount),
    "From a, when amount is 0, to b, when it is 1.",
)
_add("sqrt", _X, NUMBER, _sqrt, "The square root.")
_add("sin", _numbers("degrees"), NUMBER, lambda p, x: p.call(exact.sin, x), "The sine; exact at multiples of 90.")
_add("cos", _numbers("degrees"), NUMBER, lambda p, x: p.call(exact.cos, x), "The cosine; exact at multiples of 90.")
_add("length", _V, NUMBER, _length, "How long a vector is.")
_add("unit", _V, VECTOR, _unit, "The vector of length 1 in the same direction; zero stays zero.")
_add("angle", _V, NUMBER, lambda p, v: p.call(exact.atan2, v[1], v[0]), "Its direction: 0 is right, 90 down, -90 up.")
_add("polar", _numbers("length", "angle"), VECTOR, _polar, "The vector with this length and direction.")
_add("rotate", _V | _numbers("degrees"), VECTOR, _rotate, "The vector turned clockwise.")
_add("dot", {"a": VECTOR, "b": VECTOR}, NUMBER, _dot, "The dot product.")
_add("rgb", _RGB, COLOR, _rgba, "A colour from three parts, each 0 to 255.")
_add("rgba", _RGB | _numbers("opacity"), COLOR, _rgba, "A colour with an opacity from 0 to 1.")
_add("mix", {"a": COLOR, "b": COLOR, "amount": NUMBER}, COLOR, _mix, "A colour between a (0) and b (1).")
_add_random(
    "random",
    _RANGE,
    NUMBER,
    lambda p, fraction, low, high: p.finite(low + fraction * (high - low)),
    "A number from low up to high.",
)
_add_random(
    "random_int",
    _RANGE,
    NUMBER,
    Sampling("random_int", _random_int, _whole_numbers),
    "A whole number from low to high, both included.",
)
_add_random(
    "chance", _numbers("p"), BOOL, lambda p, fraction, odds: fraction < odds, "True with probability p, from 0 to 1."
)
