"""Trigonometry and powers that give the same bits on every processor, for a float or for an array of them.

The system's own functions do not, and a replay must. These use only operations that IEEE 754 fixes exactly. Each
series is written once and runs on either kind of value. What is undefined or too large comes back as nan or infinity.
"""

import math
from collections.abc import Callable
from typing import TypeAlias, TypeVar, overload

import numpy as np
from numpy import ndarray

from tomlplay.base.arrays import Floats

Numbers: TypeAlias = float | Floats
N = TypeVar("N", float, Floats)
"""A result is a float only if every argument is."""

_RADIAN = 0.017453292519943295  # radians in a degree
_DEGREE = 57.29577951308232  # degrees in a radian
_HUGE_ANGLE = 1e14  # below this, whole quarter turns subtract without rounding
_EIGHTHS = (  # the arctangents of 0/8 to 8/8, in degrees
    *(0.0, 7.125016348901798, 14.036243467926479, 20.556045219583464, 26.56505117707799),
    *(32.005383208083494, 36.86989764584402, 41.18592516570965, 45.0),
)
_LOG2 = 0.6931471805599453
_LOG2_HIGH, _LOG2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # whole multiples of the first do not round
_SQRT_HALF = 0.7071067811865476
_EXP_LIMIT = 800.0  # past this either way, the result is infinity or 0
_EXPONENT_LIMIT = 1e30  # an even number, past which a power is infinity, 0 or 1


def sin(degrees: N) -> N:
    """The sine of an angle in degrees."""
    return sincos(degrees)[0] if isinstance(degrees, ndarray) else _sine_after_turns(degrees, 0)


def cos(degrees: N) -> N:
    """The cosine of an angle in degrees."""
    return sincos(degrees)[1] if isinstance(degrees, ndarray) else _sine_after_turns(degrees, 1)


def sincos(degrees: N) -> tuple[N, N]:
    """The sine and the cosine. For an array, both cost no more than one."""
    if not isinstance(degrees, ndarray):
        return _sine_after_turns(degrees, 0), _sine_after_turns(degrees, 1)
    huge = abs(degrees) >= _HUGE_ANGLE
    if huge.any():
        degrees = np.where(huge, np.fmod(degrees, 360.0), degrees)
    turns = np.floor(degrees / 90.0 + 0.5)
    rest = degrees - 90.0 * turns
    sine, cosine = _small_sine(rest), _small_cosine(rest)
    quarter = turns.astype(np.int64) & 3
    along, across = np.array((1.0, 0.0, -1.0, 0.0)).take(quarter), np.array((0.0, 1.0, 0.0, -1.0)).take(quarter)
    return sine * along + cosine * across + 0.0, cosine * along - sine * across + 0.0


def _sine_after_turns(degrees: float, more_turns: int) -> float:
    if not -_HUGE_ANGLE < degrees < _HUGE_ANGLE:
        if not math.isfinite(degrees):
            return math.nan
        degrees = math.fmod(degrees, 360.0)
    turns = math.floor(degrees / 90.0 + 0.5)
    rest = degrees - 90.0 * turns
    turns += more_turns
    value: float = _small_cosine(rest) if turns & 1 else _small_sine(rest)
    return 0.0 - value if turns & 2 else value + 0.0  # never -0.0


def _small_sine(degrees: N) -> N:
    """Within 45 degrees of 0. The angle in radians is kept in two parts, which makes sin(30) exactly a half."""
    high, low = degrees * (1 / 64), degrees * 0.0018282925199432957
    x = high + low
    z = x * x
    late = 1 / 362880 + z * (-1 / 39916800 + z * (1 / 6227020800 + z * (-1 / 1307674368000 + z / 355687428096000)))
    return high + (low + x * z * (-1 / 6 + z * (1 / 120 + z * (-1 / 5040 + z * late))))


def _small_cosine(degrees: N) -> N:
    z = degrees * degrees * (_RADIAN * _RADIAN)
    late = 1 / 40320 + z * (-1 / 3628800 + z * (1 / 479001600 + z * (-1 / 87178291200 + z / 20922789888000)))
    return 1.0 + z * (-1 / 2 + z * (1 / 24 + z * (-1 / 720 + z * late)))


@overload
def atan2(y: float, x: float) -> float: ...
@overload
def atan2(y: Floats, x: Numbers) -> Floats: ...
@overload
def atan2(y: Numbers, x: Floats) -> Floats: ...
def atan2(y: Numbers, x: Numbers) -> Numbers:
    """The direction of a vector, in degrees above -180 and up to 180. The zero vector has 0."""
    if isinstance(y, ndarray) or isinstance(x, ndarray):
        return _array_atan2(y, x)
    across, down = abs(x), abs(y)
    slope = across / down if down > across else down / across if across else down
    if slope != slope:
        return math.nan
    eighth = math.floor(slope * 8.0 + 0.5)
    angle = _EIGHTHS[eighth] + _angle_between(slope, eighth / 8.0)
    angle = 90.0 - angle if down > across else angle
    angle = 180.0 - angle if x < 0.0 else angle
    return 0.0 - angle if y < 0.0 and angle < 180.0 else angle


def _array_atan2(y: Numbers, x: Numbers) -> Floats:
    across, down = np.abs(x), np.abs(y)
    longer = np.maximum(across, down)
    slope = np.minimum(across, down) / np.where(longer == 0.0, 1.0, longer)
    eighths = np.floor(slope * 8.0 + 0.5)
    angle = np.take(_EIGHTHS, eighths.astype(np.intp), mode="clip") + _angle_between(slope, eighths / 8.0)
    angle = np.where(down > across, 90.0 - angle, angle)
    angle = np.where(x < 0.0, 180.0 - angle, angle)
    signed: Floats = np.where((y < 0.0) & (angle < 180.0), 0.0 - angle, angle)
    return signed


def _angle_between(slope: N, near: N) -> N:
    """In degrees, for slopes that differ by a sixteenth at most."""
    t = (slope - near) / (1.0 + slope * near)
    z = t * t
    return _DEGREE * (t + t * z * (-1 / 3 + z * (1 / 5 + z * (-1 / 7 + z * (1 / 9 + z * (-1 / 11 + z / 13))))))


def exp(x: N) -> N:
    """e to the power of `x`."""
    return _exp(x, 0.0)


def _exp(high: N, low: N | float) -> N:
    """e to the power of `high + low`, where `low` is far the smaller."""
    if isinstance(high, ndarray):
        low = np.where(abs(high) < _EXP_LIMIT, low, 0.0)
        high = high.clip(-_EXP_LIMIT, _EXP_LIMIT)
        doublings = np.floor(high / _LOG2 + 0.5)
        return np.ldexp(_exp_halved(high, low, doublings), doublings.astype(np.int32))
    if not -_EXP_LIMIT < high < _EXP_LIMIT:
        return 0.0 if high < 0.0 else high * math.inf
    doublings = math.floor(high / _LOG2 + 0.5)
    try:
        return math.ldexp(_exp_halved(high, low, float(doublings)), doublings)
    except OverflowError:
        return math.inf


def _exp_halved(high: N, low: N, halvings: N) -> N:
    high = high - halvings * _LOG2_HIGH
    low = low - halvings * _LOG2_LOW
    r = high + low
    low = (high - r) + low
    late = 1 / 362880 + r * (1 / 3628800 + r * (1 / 39916800 + r * (1 / 479001600 + r / 6227020800)))
    late = 1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720 + r * (1 / 5040 + r * (1 / 40320 + r * late)))))
    start = 1.0 + r
    return start + (((1.0 - start) + r) + low * start + r * r * (1 / 2 + r * late))


def log(x: N) -> N:
    """The natural logarithm."""
    return _log(x)[0]


def _log(x: N) -> tuple[N, N]:
    """The logarithm, and what rounding it lost."""
    if isinstance(x, ndarray):
        fraction, doublings = np.frexp(x)
        small = fraction < _SQRT_HALF
        high, low = _log_doubled(fraction + fraction * small, (doublings - small).astype(np.float64))
        usual = (x > 0.0) & (x < math.inf)
        if not usual.all():
            high = np.where(usual, high, np.where(x == 0.0, -math.inf, np.where(x > 0.0, x, math.nan)))
        return high, low
    if not 0.0 < x < math.inf:
        return -math.inf if x == 0.0 else x if x > 0.0 else math.nan, 0.0
    part, shift = math.frexp(x)
    return _log_doubled(part + part, shift - 1.0) if part < _SQRT_HALF else _log_doubled(part, shift + 0.0)


def _log_doubled(near_one: N, doublings: N) -> tuple[N, N]:
    above, below = near_one - 1.0, near_one + 1.0
    s = above / below
    product, lost = _product(s, below)
    s_low = ((above - product) - lost - s * (near_one - (below - 1.0))) / below
    z = s * s
    late = 2 / 13 + z * (2 / 15 + z * (2 / 17 + z * (2 / 19 + z * (2 / 21 + z * (2 / 23)))))
    series = z * (s * (2 / 3 + z * (2 / 5 + z * (2 / 7 + z * (2 / 9 + z * (2 / 11 + z * late))))) + 2.0 * s_low)
    whole, first = doublings * _LOG2_HIGH, 2.0 * s
    high = whole + first
    low = ((whole - high) + first) + (doublings * _LOG2_LOW + 2.0 * s_low) + series
    total = high + low
    return total, (high - total) + low


def _product(a: N, b: N) -> tuple[N, N]:
    """The product, and what rounding it lost, found by cutting each factor into halves of 26 bits."""
    a_high, b_high = a * 134217729.0, b * 134217729.0
    a_high, b_high = a_high - (a_high - a), b_high - (b_high - b)
    a_low, b_low = a - a_high, b - b_high
    product = a * b
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


def _square_root(x: Numbers) -> Numbers:
    return np.sqrt(x) if isinstance(x, ndarray) else math.sqrt(x) if x >= 0.0 else math.nan


_SHORT_POWERS: dict[float, Callable[[Numbers], Numbers]] = {
    2.0: lambda x: x * x,
    3.0: lambda x: x * x * x,
    0.5: _square_root,
}


@overload
def power(base: float, exponent: float) -> float: ...
@overload
def power(base: Floats, exponent: Numbers) -> Floats: ...
@overload
def power(base: Numbers, exponent: Floats) -> Floats: ...
def power(base: Numbers, exponent: Numbers) -> Numbers:
    """`base ** exponent`. It is worked out in extra precision, so a result that a float can hold is exact."""
    if isinstance(exponent, ndarray):
        base = np.broadcast_to(base, np.broadcast_shapes(np.shape(base), exponent.shape))
        result = _array_power(base, exponent)
        for special, short in _SHORT_POWERS.items():
            if (chosen := exponent == special).any():
                result = np.where(chosen, short(base), result)
        return result
    if exponent in _SHORT_POWERS:
        return _SHORT_POWERS[exponent](base)
    if isinstance(base, ndarray):
        return _array_power(base, exponent)
    if exponent == 0.0:
        return 1.0
    if abs(exponent) > _EXPONENT_LIMIT:
        exponent = math.copysign(_EXPONENT_LIMIT, exponent)
    size = _positive_power(abs(base), exponent)
    if base < 0.0 and (odd := abs(exponent) % 2.0):
        return -size if odd == 1.0 else math.nan
    return size


def _array_power(base: Floats, exponent: Numbers) -> Floats:
    exponent = np.asarray(np.clip(exponent, -_EXPONENT_LIMIT, _EXPONENT_LIMIT))
    result = _positive_power(abs(base), exponent)
    if (negative := base < 0.0).any():
        odd = abs(np.fmod(exponent, 2.0))
        result = np.where(negative & (odd != 0.0), np.where(odd == 1.0, -result, math.nan), result)
    return np.where(exponent == 0.0, 1.0, result)


def _positive_power(base: N, exponent: N) -> N:
    high, low = _log(base)
    product, lost = _product(high, exponent)
    return _exp(product, lost + low * exponent)
