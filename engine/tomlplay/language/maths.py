"""The functions of numbers and vectors. Each takes single values or arrays, and gives the same bits for both."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from tomlplay.base import exact
from tomlplay.language.frames import finite, refuse
from tomlplay.schema.types import BOOL, COLOR, NUMBER, VECTOR, ValueType


class Pure(NamedTuple):
    parameters: dict[str, ValueType]
    result: ValueType
    run: Callable[..., Any]
    description: str
    on_vectors: bool = False
    """Also works on each axis of vectors."""


def where(condition: Any, yes: Any, no: Any) -> Any:
    return np.where(condition, yes, no) if type(condition) is ndarray else (yes if condition else no)


def minimum(a: Any, b: Any) -> Any:
    return where(b < a, b, a)


def maximum(a: Any, b: Any) -> Any:
    return where(b > a, b, a)


def floor(x: Any) -> Any:
    return np.floor(x) + 0.0 if type(x) is ndarray else float(math.floor(x))


def ceil(x: Any) -> Any:
    return 0.0 - floor(-x)


def round_half_up(x: Any) -> Any:
    whole = floor(x)
    return whole + (x - whole >= 0.5)


def sqrt(x: Any) -> Any:
    refuse(x < 0, "the square root of a negative number is NaN, which is not a number")
    return np.sqrt(x) if type(x) is ndarray else math.sqrt(x)


def length(v: Any) -> Any:
    square = finite(v[0] * v[0] + v[1] * v[1])
    return np.sqrt(square) if type(square) is ndarray else math.sqrt(square)


def unit(v: Any) -> Any:
    size = length(v)
    size = size + (size == 0)
    return v[0] / size, v[1] / size


def rotate(v: Any, degrees: Any) -> Any:
    sin, cos = exact.sincos(degrees)
    return finite((v[0] * cos - v[1] * sin, v[0] * sin + v[1] * cos))


def polar(size: Any, degrees: Any) -> Any:
    sin, cos = exact.sincos(degrees)
    return size * cos, size * sin


def clamp(x: Any, low: Any, high: Any) -> Any:
    return minimum(maximum(x, low), high)


def rgba(*channels: Any) -> Any:
    packed: Any = 0.0
    for channel in (*channels[:3], channels[3] * 255):
        packed = packed * 256 + floor(clamp(channel, 0.0, 255.0) + 0.5)
    return packed.astype(np.uint32) if type(packed) is ndarray else int(packed)


def blend(a: Any, b: Any, amount: Any) -> Any:
    amount = clamp(amount, 0.0, 1.0)
    mixed = [(a >> shift & 255) * (1 - amount) + (b >> shift & 255) * amount for shift in (24, 16, 8, 0)]
    return rgba(*mixed[:3], mixed[3] / 255)


_X, _V = {"x": NUMBER}, {"v": VECTOR}
_RGB = {"red": NUMBER, "green": NUMBER, "blue": NUMBER}
PURE = {
    "abs": Pure(_X, NUMBER, abs, "x without its sign.", True),
    "sign": Pure(_X, NUMBER, lambda x: (x > 0) * 1.0 - (x < 0), "-1, 0 or 1.", True),
    "floor": Pure(_X, NUMBER, floor, "The whole number at or below x.", True),
    "ceil": Pure(_X, NUMBER, ceil, "The whole number at or above x.", True),
    "round": Pure(_X, NUMBER, round_half_up, "The nearest whole number; halves go up.", True),
    "clamp": Pure({"x": NUMBER, "low": NUMBER, "high": NUMBER}, NUMBER, clamp, "x kept between low and high.", True),
    "lerp": Pure(
        {"a": NUMBER, "b": NUMBER, "amount": NUMBER},
        NUMBER,
        lambda a, b, amount: finite(a + (b - a) * amount),
        "From a, when amount is 0, to b, when it is 1.",
        True,
    ),
    "sqrt": Pure(_X, NUMBER, sqrt, "The square root."),
    "sin": Pure({"degrees": NUMBER}, NUMBER, exact.sin, "The sine; exact at multiples of 90."),
    "cos": Pure({"degrees": NUMBER}, NUMBER, exact.cos, "The cosine; exact at multiples of 90."),
    "length": Pure(_V, NUMBER, length, "How long a vector is."),
    "unit": Pure(_V, VECTOR, unit, "The vector of length 1 in the same direction; zero stays zero."),
    "angle": Pure(_V, NUMBER, lambda v: exact.atan2(v[1], v[0]), "Its direction: 0 is right, 90 down, -90 up."),
    "polar": Pure({"length": NUMBER, "angle": NUMBER}, VECTOR, polar, "The vector with this length and direction."),
    "rotate": Pure({"v": VECTOR, "degrees": NUMBER}, VECTOR, rotate, "The vector turned clockwise."),
    "dot": Pure({"a": VECTOR, "b": VECTOR}, NUMBER, lambda a, b: finite(a[0] * b[0] + a[1] * b[1]), "The dot product."),
    "rgb": Pure(_RGB, COLOR, lambda *channels: rgba(*channels, 1.0), "A colour from three parts, each 0 to 255."),
    "rgba": Pure(_RGB | {"opacity": NUMBER}, COLOR, rgba, "A colour with an opacity from 0 to 1."),
    "mix": Pure({"a": COLOR, "b": COLOR, "amount": NUMBER}, COLOR, blend, "A colour between a (0) and b (1)."),
}


def _random_int(drawn: Any, low: Any, high: Any) -> Any:
    low, high = ceil(low), floor(high)
    refuse(low > high, "there is no whole number in this range", "the lower end comes first")
    return minimum(low + floor(finite(drawn * (high - low + 1))), high)


_RANGE = {"low": NUMBER, "high": NUMBER}
DRAWN = {
    "random": Pure(
        _RANGE, NUMBER, lambda drawn, low, high: finite(low + drawn * (high - low)), "A number from low up to high."
    ),
    "random_int": Pure(_RANGE, NUMBER, _random_int, "A whole number from low to high, both included."),
    "chance": Pure({"p": NUMBER}, BOOL, lambda drawn, p: drawn < p, "True with probability p, from 0 to 1."),
}
"""Functions whose first argument is a draw from 0 up to 1."""
