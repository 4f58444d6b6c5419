"""The types of arithmetic and of comparisons."""

import ast

from tomlplay.base.faults import Fault
from tomlplay.language.checking import text
from tomlplay.language.checking.conversions import apply, coerce, numeric
from tomlplay.language.checking.scope import Checked, Factor, Scope, constant
from tomlplay.language.library import operators
from tomlplay.language.library.operations import Operation
from tomlplay.language.syntax.source import Span
from tomlplay.schema import types
from tomlplay.schema.types import BOOL, NUMBER, TEXT, VECTOR, EntityType

_ARITHMETIC: dict[type[ast.operator], Operation] = {
    ast.Add: operators.ADD,
    ast.Sub: operators.SUBTRACT,
    ast.Mult: operators.MULTIPLY,
    ast.Div: operators.DIVIDE,
    ast.FloorDiv: operators.FLOOR_DIVIDE,
    ast.Mod: operators.REMAINDER,
    ast.Pow: operators.POWER,
}
_ON_VECTORS = {
    (VECTOR, VECTOR): ("+", "-", "*", "/", "//", "%"),
    (VECTOR, NUMBER): ("*", "/", "//", "%"),
    (NUMBER, VECTOR): ("*",),
}
_MEANT: dict[type[ast.operator], str] = {
    ast.BitXor: "for a power, write **",
    ast.BitAnd: "write 'and'",
    ast.BitOr: "write 'or'",
}
_COMPARISONS: dict[type[ast.cmpop], Operation] = {
    ast.Eq: operators.EQUAL,
    ast.NotEq: operators.UNEQUAL,
    ast.Lt: operators.LESS,
    ast.LtE: operators.AT_MOST,
    ast.Gt: operators.GREATER,
    ast.GtE: operators.AT_LEAST,
}


def _operands(scope: Scope, left: Checked, right: Checked, span: Span) -> list[Checked]:
    """Beside a size, one number stands for both sides."""
    sides = [numeric(scope, side, span) for side in (left, right)]
    if left.type is not types.SIZE and right.type is not types.SIZE:
        return sides
    return [apply(VECTOR, operators.BOTH_SIDES, [side], span) if side.type is NUMBER else side for side in sides]


def signed(scope: Scope, value: Checked, negative: bool, span: Span) -> Checked:
    found, value = value.type, numeric(scope, value, span)
    if value.type not in (NUMBER, VECTOR):
        raise Fault(f"{'-' if negative else '+'} cannot be used on {found}", span.place)
    operation = operators.NEGATIVE.per_axis if value.type.paired else operators.NEGATIVE
    return apply(value.type, operation, [value], span) if negative else value


def arithmetic(scope: Scope, op: ast.operator, left: Checked, right: Checked, span: Span) -> Checked:
    if (operation := _ARITHMETIC.get(op.__class__)) is None:
        raise Fault("this operator is not part of the language", span.place, _MEANT.get(op.__class__, ""))
    sign = operation.name
    if types.PREFAB in (left.type, right.type):
        raise Fault(f"{sign} cannot be used on a prefab", span.place, "to count its entities, write count(...)")
    left, right = _operands(scope, left, right, span)
    both = left.type, right.type
    if both == (NUMBER, NUMBER) and sign == "**" and right.is_constant and right.value == 2:
        return apply(NUMBER, operators.SQUARE, [left], span)
    if both == (NUMBER, NUMBER):
        return apply(NUMBER, operation, [left, right], span)
    if sign in _ON_VECTORS.get(both, ()):
        return apply(VECTOR, operation.per_axis, [left, right], span)
    if both == (TEXT, TEXT) and sign == "+":
        return text.join(scope, [left, right], span)
    hint = "to fill a value into text, write f'{value}'" if TEXT in both else ""
    hint = "write a vector, [x, y], or use the .x or .y part" if {*both} == {VECTOR, NUMBER} else hint
    raise Fault(f"{sign} cannot be used on {left.type} and {right.type}", span.place, hint)


def scaled(scope: Scope, value: Checked, factor: Factor, span: Span) -> Checked:
    """`value` times what a mod multiplies it by."""
    if factor == 1:
        return value
    value = numeric(scope, value, span)
    if value.type not in (NUMBER, VECTOR):
        raise Fault(f"a mod multiplies this, but it is {value.type}", span.place)
    if isinstance(factor, tuple):
        return arithmetic(scope, ast.Mult(), value, constant(VECTOR, (float(factor[0]), float(factor[1])), span), span)
    return arithmetic(scope, ast.Mult(), value, constant(NUMBER, float(factor), span), span)


def compare(scope: Scope, op: ast.cmpop, left: Checked, right: Checked, span: Span, right_span: Span) -> Checked:
    if (operation := _COMPARISONS.get(op.__class__)) is None:
        raise Fault("this comparison is not part of the language", span.place, "use == != < <= > or >=")
    equality = isinstance(op, ast.Eq | ast.NotEq)
    if equality and left.type.base is TEXT and right.type is TEXT and right.is_constant:
        right = coerce(scope, right, left.type, right_span)  # also catches a misspelt choice
    if not (equality and left.type == right.type):
        left, right = _operands(scope, left, right, span)
    found = left.type
    comparable = found.plain in (NUMBER, TEXT, BOOL, VECTOR) or isinstance(found, EntityType)
    if found != right.type or not comparable or not (equality or found in (NUMBER, TEXT)):
        hint = "compare length(...) or the .x and .y parts" if found is VECTOR else ""
        hint = "to ask for its prefab, write is_a(...)" if isinstance(found, EntityType) else hint
        raise Fault(f"{found.plain} cannot be compared with {right.type.plain} in this way", span.place, hint)
    return apply(BOOL, operation, [left, right], span)
