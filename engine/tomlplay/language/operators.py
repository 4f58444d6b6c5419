"""Arithmetic and comparisons, each for single values and arrays alike."""

import ast
import operator
from collections.abc import Callable
from typing import Any

from numpy import ndarray

from tomlplay.base import exact
from tomlplay.base.faults import Fault, Place
from tomlplay.language.coercion import apply, coerce, plain
from tomlplay.language.frames import finite, refuse
from tomlplay.language.scope import Expr, Scope
from tomlplay.language.text import concatenate
from tomlplay.schema import types
from tomlplay.schema.types import BOOL, NUMBER, TEXT, VECTOR, EntityType

Operation = Callable[[Any, Any], Any]


def _checked(operation: Operation) -> Operation:
    def run(a: Any, b: Any) -> Any:
        result = operation(a, b)
        return result if type(result) is float and result - result == 0 else finite(result)

    return run


def _dividing(operation: Operation) -> Operation:
    def run(a: Any, b: Any) -> Any:
        if type(b) is not float or not b:
            refuse(b == 0, "division by zero")
        return finite(operation(a, b))

    return run


def _power(base: Any, exponent: Any) -> Any:
    refuse((base == 0) & (exponent < 0), "division by zero: 0 to a negative power")
    return finite(exact.power(base, exponent))


ARITHMETIC: dict[type, tuple[str, Operation]] = {
    ast.Add: ("+", _checked(operator.add)),
    ast.Sub: ("-", _checked(operator.sub)),
    ast.Mult: ("*", _checked(operator.mul)),
    ast.Div: ("/", _dividing(operator.truediv)),
    ast.FloorDiv: ("//", _dividing(operator.floordiv)),
    ast.Mod: ("%", _dividing(operator.mod)),
    ast.Pow: ("**", _power),
}
_MEANT: dict[type, str] = {ast.BitXor: "for a power, write **", ast.BitAnd: "write 'and'", ast.BitOr: "write 'or'"}
_COMPARISONS: dict[type, Operation] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def per_axis(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function` applied to the x parts and to the y parts. A number serves for both."""

    def run(*values: Any) -> Any:
        pairs = [value if type(value) is tuple else (value, value) for value in values]
        return function(*[pair[0] for pair in pairs]), function(*[pair[1] for pair in pairs])

    return run


def numeric(scope: Scope, value: Expr, place: Place) -> Expr:
    """A coded value as its base kind, and a bool as a number."""
    value = plain(scope, value, place)
    return coerce(scope, value, NUMBER, place) if value.kind is BOOL else value


def _operands(scope: Scope, left: Expr, right: Expr, place: Place) -> list[Expr]:
    """Beside a size, one number stands for both sides."""
    sides = [numeric(scope, side, place) for side in (left, right)]
    if types.SIZE not in (left.kind, right.kind):
        return sides
    return [apply(VECTOR, lambda n: (n, n), [side], place) if side.kind is NUMBER else side for side in sides]


def signed(scope: Scope, value: Expr, negative: bool, place: Place) -> Expr:
    found, value = value.kind, numeric(scope, value, place)
    if value.kind not in (NUMBER, VECTOR):
        raise Fault(f"{'-' if negative else '+'} cannot be used on {found}", place)
    return (
        apply(value.kind, per_axis(operator.neg) if value.kind.paired else operator.neg, [value], place)
        if negative
        else value
    )


def arithmetic(scope: Scope, op: ast.operator, left: Expr, right: Expr, node: ast.AST) -> Expr:
    if type(op) not in ARITHMETIC:
        raise scope.fault(node, "this operator is not part of the language", _MEANT.get(type(op), ""))
    (sign, operation), place = ARITHMETIC[type(op)], scope.place(node)
    if types.PREFAB in (left.kind, right.kind):
        raise scope.fault(node, f"{sign} cannot be used on a prefab", "to count its entities, write count(...)")
    left, right = _operands(scope, left, right, place)
    both = left.kind, right.kind
    if both == (NUMBER, NUMBER):
        return apply(NUMBER, operation, [left, right], place)
    if both == (VECTOR, VECTOR) and sign != "**":
        return apply(VECTOR, lambda a, b: (operation(a[0], b[0]), operation(a[1], b[1])), [left, right], place)
    if both == (VECTOR, NUMBER) and sign in ("*", "/", "//", "%"):
        return apply(VECTOR, lambda a, b: (operation(a[0], b), operation(a[1], b)), [left, right], place)
    if both == (NUMBER, VECTOR) and sign == "*":
        return apply(VECTOR, lambda a, b: (operation(a, b[0]), operation(a, b[1])), [left, right], place)
    if both == (TEXT, TEXT) and sign == "+":
        return concatenate(scope, [left, right], place)
    hint = "to fill a value into text, write f'{value}'" if TEXT in both else ""
    hint = "write a vector, [x, y], or use the .x or .y part" if {*both} == {VECTOR, NUMBER} else hint
    raise scope.fault(node, f"{sign} cannot be used on {left.kind} and {right.kind}", hint)


def negated(condition: Expr, place: Place) -> Expr:
    return apply(BOOL, lambda flag: ~flag if type(flag) is ndarray else not flag, [condition], place)


def compare(scope: Scope, op: ast.cmpop, left: Expr, right: Expr, node: ast.AST, right_place: Place) -> Expr:
    if type(op) not in _COMPARISONS:
        raise scope.fault(node, "this comparison is not part of the language", "use == != < <= > or >=")
    operation, place = _COMPARISONS[type(op)], scope.place(node)
    equality = isinstance(op, ast.Eq | ast.NotEq)
    if equality and left.kind.base is TEXT and right.kind is TEXT and right.constant:
        right = coerce(scope, right, left.kind, right_place)  # also catches a misspelt choice
    if not (equality and left.kind == right.kind):
        left, right = _operands(scope, left, right, place)
    kind = left.kind
    comparable = kind.plain in (NUMBER, TEXT, BOOL, VECTOR) or isinstance(kind, EntityType)
    if kind != right.kind or not comparable or not (equality or kind in (NUMBER, TEXT)):
        hint = "compare length(...) or the .x and .y parts" if kind is VECTOR else ""
        hint = "to ask for its prefab, write is_a(...)" if isinstance(kind, EntityType) else hint
        raise scope.fault(node, f"{kind.plain} cannot be compared with {right.kind.plain} in this way", hint)
    if kind.paired:
        join = operator.and_ if isinstance(op, ast.Eq) else operator.or_
        return apply(BOOL, lambda a, b: join(operation(a[0], b[0]), operation(a[1], b[1])), [left, right], place)
    return apply(BOOL, operation, [left, right], place)
