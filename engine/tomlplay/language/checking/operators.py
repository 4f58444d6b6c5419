"""The types of arithmetic and of comparisons."""

import ast
from dataclasses import replace

from tomlplay.base.faults import Fault
from tomlplay.language.checking import text
from tomlplay.language.checking.conversions import AS_TEXT_HINT, apply, coerce, joined, numeric
from tomlplay.language.checking.named_numbers import is_named, takes_names
from tomlplay.language.checking.ownership import as_collection, use
from tomlplay.language.checking.scope import Checked, Factor, Scope, constant
from tomlplay.language.library import lists, operators, strings
from tomlplay.language.library.operations import Operation
from tomlplay.language.syntax.source import Span
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType, ListType, Unknown, all_parts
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
    for side, other in (left, right), (right, left):
        if isinstance(side.type, Unknown) and other.type.plain in (TEXT, VECTOR):
            coerce(scope, side, other.type.plain, span)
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
    left, right = _operands(scope, as_collection(left), as_collection(right), span)
    both = left.type, right.type
    if isinstance(left.type, CollectionType) or isinstance(right.type, CollectionType):
        return _on_lists(scope, sign, left, right, span)
    if sign == "*" and {*both} == {TEXT, NUMBER}:
        return use(TEXT, strings.REPEAT, [left, right][:: 1 if left.type is TEXT else -1], span)
    if both == (NUMBER, NUMBER) and sign == "**" and right.is_constant and right.value == 2:
        return apply(NUMBER, operators.SQUARE, [left], span)
    if both == (NUMBER, NUMBER):
        return apply(NUMBER, operation, [left, right], span)
    if sign in _ON_VECTORS.get(both, ()):
        return apply(VECTOR, operation.per_axis, [left, right], span)
    if both == (TEXT, TEXT) and sign == "+":
        return text.join(scope, [left, right], span)
    hint = AS_TEXT_HINT if TEXT in both else ""
    hint = "write a vector, [x, y], or use the .x or .y part" if {*both} == {VECTOR, NUMBER} else hint
    raise Fault(f"{sign} cannot be used on {left.type} and {right.type}", span.place, hint)


def _on_lists(scope: Scope, sign: str, left: Checked, right: Checked, span: Span) -> Checked:
    items, other = (left, right) if isinstance(left.type, ListType) else (right, left)
    if isinstance(items.type, ListType):
        if sign == "*" and other.type is NUMBER:
            return use(items.type, lists.REPEATED, [items, other], span)
        if sign == "+" and isinstance(both := joined(scope, left.type, right.type), ListType):
            both = scope.inference.resolved(replace(both, origin=scope.slot(span)))
            return use(both, lists.JOINED, [coerce(scope, side, both, span) for side in (left, right)], span)
    hints = {
        "+": "to add one item, put it in square brackets, or write .append(item)",
        "-": "to take an item out, write .remove(item)",
    }
    hint = hints.get(sign, "for each item, write: [VALUE for x in LIST]") if isinstance(items.type, ListType) else ""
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
    if any(side.type.name in ("list", "table") for side in (left, right)):
        return _compare_collections(scope, operation, left, right, span)
    if isinstance(left.type, Unknown) != isinstance(right.type, Unknown):
        coerce(scope, left, right.type, span)
    if equality := isinstance(op, ast.Eq | ast.NotEq):
        for number, name in (left, right), (right, left):
            if name.type.plain is TEXT and takes_names(number):
                test = is_named(scope, number, [name], span)
                return test if isinstance(op, ast.Eq) else apply(BOOL, operators.NOT, [test], span)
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


def _compare_collections(scope: Scope, operation: Operation, left: Checked, right: Checked, span: Span) -> Checked:
    """Lists are ordered as words are, by their first items that differ."""
    both = joined(scope, as_collection(left).type, as_collection(right).type)
    unordered = (part for part in all_parts(both or NUMBER) if part.name == "table")
    if both is None or (operation not in (operators.EQUAL, operators.UNEQUAL) and any(unordered)):
        hint = "for how many items it has, write len(...)" if NUMBER in (left.type, right.type) else ""
        raise Fault(f"{left.type.plain} cannot be compared with {right.type.plain} in this way", span.place, hint)
    first, second = (as_collection(side) for side in (left, right))
    first, second = (side if side.type == both else coerce(scope, side, both, span) for side in (first, second))
    return apply(BOOL, operation, [use(both, lists.weighing(both), [first], span), second], span)
