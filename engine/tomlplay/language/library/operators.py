"""Arithmetic, comparisons and conversions."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import cast

from tomlplay.base import exact
from tomlplay.ecs.plan import GamePlan
from tomlplay.language.library.operations import Operand, Operation, Pair, Primitives
from tomlplay.schema import types
from tomlplay.schema.types import ValueType

_Binary = Callable[[Operand, Operand], Operand]


def _arithmetic(sign: str, compute: _Binary) -> Operation:
    return Operation(sign, lambda p, a, b: p.finite(compute(a, b)))


def _division(sign: str, compute: _Binary) -> Operation:
    def define(p: Primitives, a: Operand, b: Operand) -> Operand:
        p.refuse(b == 0.0, "division by zero")
        return p.finite(compute(a, b))

    return Operation(sign, define)


def _power(p: Primitives, base: Operand, exponent: Operand) -> Operand:
    p.refuse((base == 0.0) & (exponent < 0.0), "division by zero: 0 to a negative power")
    return p.finite(p.call(exact.power, base, exponent))


ADD = _arithmetic("+", operator.add)
SUBTRACT = _arithmetic("-", operator.sub)
MULTIPLY = _arithmetic("*", operator.mul)
DIVIDE = _division("/", operator.truediv)
FLOOR_DIVIDE = _division("//", operator.floordiv)
REMAINDER = _division("%", operator.mod)
POWER = Operation("**", _power)
SQUARE = Operation("square", lambda p, number: p.finite(number * number))
"""The commonest power, which needs no call."""
NEGATIVE = Operation("negative", lambda p, number: -number)
NOT = Operation("not", lambda p, flag: p.negate(flag))

LESS = Operation("<", lambda p, a, b: a < b)
AT_MOST = Operation("<=", lambda p, a, b: a <= b)
GREATER = Operation(">", lambda p, a, b: a > b)
AT_LEAST = Operation(">=", lambda p, a, b: a >= b)
EQUAL = Operation("==", lambda p, a, b: (a[0] == b[0]) & (a[1] == b[1]) if isinstance(a, tuple) else a == b)
UNEQUAL = Operation("!=", lambda p, a, b: (a[0] != b[0]) | (a[1] != b[1]) if isinstance(a, tuple) else a != b)
COMPARISONS = LESS, AT_MOST, GREATER, AT_LEAST, EQUAL, UNEQUAL

VECTOR_OF = Operation("vector", lambda p, x, y: (x, y))
WITH_AXIS = Operation("with_x", lambda p, x, old: (x, old[1])), Operation("with_y", lambda p, y, old: (old[0], y))


@dataclass(eq=False, repr=False)
class Conversion(Operation):
    """Gives the same value in another form."""


@dataclass(eq=False, repr=False)
class Lookup(Conversion):
    """Gives the code for a text that must name something, such as an image or a key."""

    category: ValueType
    """Equal for lookups that accept the same texts."""


BOOL_AS_NUMBER = Conversion("number", lambda p, flag: flag * 1.0)
BOTH_SIDES = Conversion("both_sides", lambda p, side: (side, side))


def encoding(coded: ValueType, game: GamePlan) -> Conversion:
    """From a value of its base type to the stored form of a coded type."""
    encode = partial(coded.encode, game=game)

    def define(p: Primitives, value: Operand | Pair) -> Operand | Pair:
        return p.call_for_pair(encode, value) if coded.paired else p.call(encode, value)

    name = f"as_{coded.name}"
    return Lookup(name, define, coded) if coded.base is types.TEXT else Conversion(name, define)


def decoding(coded: ValueType, game: GamePlan) -> Conversion:
    decode = cast("Callable[[Operand | Pair], Operand]", partial(coded.decode, game=game))

    def define(p: Primitives, stored: Operand | Pair) -> Operand | Pair:
        """Only a text has to be looked up. Other types are decoded by arithmetic, which suits any operand."""
        return p.call(decode, stored) if coded.base is types.TEXT else decode(stored)

    return Conversion(f"from_{coded.name}", define)
