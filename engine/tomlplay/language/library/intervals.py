"""Interval arithmetic: what values a condition's operands can have if it is to hold.

Given a `Graph` and its terms, an operation's definition builds a graph of terms. `Ranges` goes up it from the
ranges of its leaves, and `bounds` comes back down. Both only ever err on the wide side, whatever the rounding.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Hashable, Iterable
from functools import reduce
from typing import NoReturn, cast

import numpy as np

from tomlplay.base import exact
from tomlplay.base.arrays import Floats
from tomlplay.language.library.operations import Primitives

Numbers = float | Floats
Interval = tuple[Numbers, Numbers]
"""The least and the greatest value. False is 0, and true 1."""

_ANY_BOOL = 0.0, 1.0
_ROUNDING = 1e-14  # relative; some tens of times the error of an operation
_UNDERFLOW = 1e-300
_POWER_ROUNDING = 1e-9  # relative; between numpy's powers and the engine's
_LARGEST_RESULT: dict[object, float] = {exact.sin: 2.0, exact.cos: 2.0, exact.sincos: 2.0, exact.atan2: 181.0}
_LARGEST_TERM = 600  # operations, with a shared one counted for each use


class Untraceable(Exception):
    """Nothing can be said of some code, not even that it cannot fault."""


def _binary(kind: str, *, swapped: bool = False) -> Callable[[Term, object], Term]:
    return lambda term, other: term.graph.term(kind, *((other, term) if swapped else (term, other)))


def _untraceable(*given: object) -> NoReturn:
    raise Untraceable


class Term:
    """An `Operand` that records what is done with it."""

    def __init__(self, graph: Graph, kind: str, operands: tuple[Term, ...], constant: float = 0.0) -> None:
        self.graph, self.kind, self.operands, self.constant = graph, kind, operands, constant
        self.size: int = 1 + sum(each.size for each in operands)
        self.number = len(graph.terms)
        """Its place in the graph, by which ranges and bounds know it."""
        self.parts: frozenset[int] = frozenset([self.number]).union(*(each.parts for each in operands))
        """The numbers of all that it is made of, and its own."""

    __add__ = __radd__ = _binary("+")
    __sub__, __rsub__ = _binary("-"), _binary("-", swapped=True)
    __mul__, __truediv__ = _binary("*"), _binary("/")
    __lt__, __gt__ = _binary("<"), _binary("<", swapped=True)
    __le__, __ge__ = _binary("<="), _binary("<=", swapped=True)
    __and__, __or__ = _binary("and"), _binary("or")
    __floordiv__, __mod__ = _binary("//"), _binary("%")
    __rshift__ = _untraceable
    __eq__ = _binary("==")  # type: ignore[assignment]
    __hash__ = None  # type: ignore[assignment]

    def __ne__(self, other: object) -> Term:  # type: ignore[override]
        return self.graph.term("not", self.graph.term("==", self, other))

    def __neg__(self) -> Term:
        return 0.0 - self

    def __abs__(self) -> Term:
        return self.graph.term("abs", self)


class Graph:
    """Terms in the order of making. It is the `Primitives` of tracing, and makes no term twice."""

    def __init__(self) -> None:
        self.terms: list[Term] = []
        self._known: dict[Hashable, Term] = {}
        self.primitives = cast(Primitives, self)

    def _add(self, kind: str, operands: tuple[Term, ...] = (), constant: float = 0.0) -> Term:
        self.terms.append(term := Term(self, kind, operands, constant))
        if term.size > _LARGEST_TERM:
            raise Untraceable
        return term

    def leaf(self) -> Term:
        return self._add("leaf")

    def unknown(self, *, is_bool: bool = False, largest: float = sys.float_info.max) -> Term:
        return self._add("bool") if is_bool else self._add("number", constant=largest)

    def constant(self, value: object) -> Term:
        if isinstance(value, Term):
            return value
        if (key := float(cast(float, value))) not in self._known:
            self._known[key] = self._add("constant", constant=key)
        return self._known[key]

    def term(self, kind: str, *given: object) -> Term:
        operands = tuple(map(self.constant, given))
        if kind == "*" and operands[0] is operands[1]:
            kind, operands = "square", operands[:1]
        if (key := (kind, *(each.number for each in operands))) not in self._known:
            self._known[key] = self._add(kind, operands)
            if kind in ("<", "<=") and all(each.kind == "leaf" for each in operands):
                self.term("-", *operands)  # so that it can be sought
        return self._known[key]

    def finite(self, number: Term) -> Term:
        self.term("finite", number)
        return number

    def refuse(self, bad: Term, *message: object) -> None:
        self.term("refuse", bad)

    def where(self, condition: Term, then: object, otherwise: object) -> Term:
        options = self.constant(then), self.constant(otherwise)
        compared, chosen = ([each.number for each in terms] for terms in (condition.operands, options))
        if condition.kind in ("<", "<=") and chosen in (compared, compared[::-1]):
            return self.term("min" if chosen == compared else "max", *options)
        return self.term("either", *options)

    def negate(self, flag: Term) -> Term:
        return self.term("not", flag)

    def floor(self, number: Term) -> Term:
        return self.term("floor", number)

    def sqrt(self, number: Term) -> Term:
        return self.term("sqrt", number)

    def call(self, function: object, *given: Term) -> Term:
        if function is exact.power and given[1].kind == "constant" and 0 < given[1].constant <= 16:
            return self.sqrt(given[0]) if given[1].constant == 0.5 else self.term("**", *given)
        return self.unknown(largest=_LARGEST_RESULT.get(function) or _untraceable())

    def call_for_pair(self, function: object, *given: Term) -> tuple[Term, Term]:
        return self.call(function, *given), self.call(function, *given)

    whole = look_up = _untraceable


def _hull(*values: Numbers) -> Interval:
    return reduce(np.minimum, values), reduce(np.maximum, values)


def _product(a: Interval, b: Interval) -> Interval:
    return _hull(a[0] * b[0], a[0] * b[1], a[1] * b[0], a[1] * b[1])


def _quotient(a: Interval, b: Interval) -> Interval:
    low, high = _hull(*(np.divide(top, bottom) for top in a for bottom in b))
    holds_zero = (b[0] <= 0.0) & (b[1] >= 0.0)
    return np.where(holds_zero, -np.inf, low), np.where(holds_zero, np.inf, high)


def _size(a: Interval) -> Interval:
    return np.maximum(np.maximum(a[0], -a[1]), 0.0), np.maximum(-a[0], a[1])


def _squared(a: Interval) -> Interval:
    return a[0] * a[0], a[1] * a[1]


def _widened(a: Interval, share: float = _ROUNDING, amount: float = _UNDERFLOW) -> Interval:
    return a[0] - (np.abs(a[0]) * share + amount), a[1] + (np.abs(a[1]) * share + amount)


def _power(base: Interval, exponent: Interval) -> Interval:
    """The exponent is a positive constant. A base that may be negative gives NaN where the engine's might."""
    nearest_zero = np.clip(0.0, *base)
    return _widened(_hull(*(np.power(each, exponent[0]) for each in (*base, nearest_zero))), _POWER_ROUNDING)


def _root(size: Numbers, exponent: float) -> Numbers:
    return np.power(np.maximum(size, 0.0), 1 / exponent) * (1 + _POWER_ROUNDING)


_UPWARD: dict[str, Callable[..., Interval]] = {
    "+": lambda a, b: (a[0] + b[0], a[1] + b[1]),
    "-": lambda a, b: (a[0] - b[1], a[1] - b[0]),
    "*": _product,
    "/": _quotient,
    "//": lambda a, b: _widened(_quotient(a, b), amount=1.0),
    "%": lambda a, b: _hull(0.0, *b),
    "**": _power,
    "abs": _size,
    "square": lambda a: _squared(_size(a)),
    "sqrt": lambda a: (np.sqrt(a[0]), np.sqrt(a[1])),
    "floor": lambda a: (np.floor(a[0]), np.floor(a[1])),
    "min": lambda a, b: (np.minimum(a[0], b[0]), np.minimum(a[1], b[1])),
    "max": lambda a, b: (np.maximum(a[0], b[0]), np.maximum(a[1], b[1])),
    "either": lambda a, b: (np.minimum(a[0], b[0]), np.maximum(a[1], b[1])),
    "<": lambda a, b: (0.0, (a[0] < b[1]) * 1.0),
    "==": lambda a, b: (0.0, ((a[0] <= b[1]) & (b[0] <= a[1])) * 1.0),
    "and": lambda a, b: (0.0, np.minimum(a[1], b[1])),
}


class Ranges:
    """The range of each term, given those of the leaves. It is worked out when it is asked for."""

    def __init__(self, leaves: dict[int, Interval]) -> None:
        self._known = dict(leaves)

    def __getitem__(self, term: Term) -> Interval:
        if term.number not in self._known:
            if term.kind in _UPWARD:
                self._known[term.number] = _UPWARD[term.kind](*map(self.__getitem__, term.operands))
            elif term.kind == "number":
                self._known[term.number] = -term.constant, term.constant
            else:
                self._known[term.number] = (term.constant, term.constant) if term.kind == "constant" else _ANY_BOOL
        return self._known[term.number]

    def rule_out_faults(self, terms: Iterable[Term]) -> bool:
        return all(
            np.isfinite(np.array(self[term.operands[0]])).all()
            if term.kind == "finite"
            else not self[term.operands[0]][1]
            for term in terms
            if term.kind in ("finite", "refuse")
        )


Bounds = dict[int, Interval]
"""For some terms, the range outside which a condition is false."""


def _both(first: Bounds, second: Bounds) -> Bounds:
    shared = first.keys() & second.keys()
    tighter = {it: (np.maximum(first[it][0], second[it][0]), np.minimum(first[it][1], second[it][1])) for it in shared}
    return first | second | tighter


def _one_of(first: Bounds, second: Bounds) -> Bounds:
    return {leaf: _UPWARD["either"](first[leaf], second[leaf]) for leaf in first.keys() & second.keys()}


def bounds(conditions: Iterable[Term], sought: Collection[int], ranges: Ranges) -> Bounds:
    """Those of the `sought` terms, if all the conditions hold. None of their terms may be able to fault."""
    return reduce(_both, (_given(each, True, sought, ranges) for each in conditions), {})


def bounds_up_to(term: Term, limit: Numbers, sought: Collection[int], ranges: Ranges) -> Bounds:
    """The same, if a term is no more than a limit."""
    return _within(term, lambda: (-np.inf, limit), sought, ranges)


def _given(condition: Term, truth: bool, sought: Collection[int], ranges: Ranges) -> Bounds:
    match condition.kind, condition.operands:
        case "not", [inner]:
            return _given(inner, not truth, sought, ranges)
        case "and" | "or" as kind, parts:
            combine = _both if (kind == "and") == truth else _one_of
            return combine(*(_given(part, truth, sought, ranges) for part in parts))
        case "<" | "<=", sides:
            less, more = sides if truth else sides[::-1]
            found = _both(
                _within(less, lambda: (-np.inf, ranges[more][1]), sought, ranges),
                _within(more, lambda: (ranges[less][0], np.inf), sought, ranges),
            )
            if less.kind == more.kind == "leaf" and (gap := (sides[0] - sides[1]).number) in sought:
                found[gap] = (-np.inf, 0.0) if truth else (0.0, np.inf)
            return found
        case "==", [a, b] if truth:
            return _both(_within(a, lambda: ranges[b], sought, ranges), _within(b, lambda: ranges[a], sought, ranges))
    return {}


def _within(term: Term, allowed: Callable[[], Interval], sought: Collection[int], ranges: Ranges) -> Bounds:
    """The bounds that follow from a term's lying in an interval."""
    if term.parts.isdisjoint(sought):
        return {}
    low, high = _widened(allowed())
    if term.number in sought:
        return {term.number: (low, high)}
    a, b = term.operands[0], term.operands[-1]
    downward: dict[str, list[Callable[[], Interval]]] = {
        "+": [lambda: _UPWARD["-"]((low, high), ranges[b]), lambda: _UPWARD["-"]((low, high), ranges[a])],
        "-": [lambda: _UPWARD["+"]((low, high), ranges[b]), lambda: _UPWARD["-"](ranges[a], (low, high))],
        "*": [lambda: _quotient((low, high), ranges[b]), lambda: _quotient((low, high), ranges[a])],
        "/": [lambda: _product((low, high), ranges[b]), lambda: _quotient(ranges[a], (low, high))],
        "//": [lambda: _product((low - 1.0, high + 2.0), ranges[b])],
        "**": [lambda: (-_root(-low if b.constant % 2 == 1 else high, b.constant), _root(high, b.constant))],
        "abs": [lambda: (-high, high)],
        "square": [lambda: (-(root := np.sqrt(np.maximum(high, 0.0))), root)],
        "sqrt": [lambda: (-np.inf, high * high)],
        "floor": [lambda: (low, high + 1.0)],
        "min": [lambda: (low, np.inf)] * 2,
        "max": [lambda: (-np.inf, high)] * 2,
    }
    found = (_within(*each, sought, ranges) for each in zip(term.operands, downward.get(term.kind, ()), strict=False))
    return reduce(_both, found, {})
