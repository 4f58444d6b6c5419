"""Checks an expression's syntax tree. Any node that is not named here is refused."""

import ast
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace

from tomlplay.base.faults import Fault, Report
from tomlplay.language.checking import (
    calls,
    collections,
    comprehensions,
    formulas,
    iteration,
    literals,
    names,
    narrowing,
    operators,
    queries,
    statements,
    text,
)
from tomlplay.language.checking.conversions import apply, check_as, check_branch, holding, unify
from tomlplay.language.checking.forms import GROUP_HINT, name_of
from tomlplay.language.checking.groups import group_form
from tomlplay.language.checking.literals import ANY_LIST, wanted_part
from tomlplay.language.checking.named_numbers import is_named, takes_names
from tomlplay.language.checking.ownership import use
from tomlplay.language.checking.scope import Builder, Checked, Formula, Level, Scope, constant
from tomlplay.language.checking.targets import Target
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.units import Unit
from tomlplay.language.library import lists
from tomlplay.language.library.operators import NOT
from tomlplay.language.syntax.parsing import parse_expression
from tomlplay.language.syntax.source import Code, Span
from tomlplay.language.syntax.templates import Placeholder, split_template
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType, ListType, Unknown
from tomlplay.schema.types import BOOL, NUMBER, TEXT, ValueType

_REFUSED: dict[type[ast.expr], tuple[str, str]] = {
    ast.GeneratorExp: ("a group cannot stand alone", GROUP_HINT),
    ast.Set: ("this is code already, so it needs no {braces}", "for a list, write [a, b, c]; for a table, {'a': 1}"),
    ast.SetComp: ("there are no sets", "write a table, as in {x: true for x in LIST}"),
    ast.Dict: ("** cannot be used here", "copy the table, and then assign its keys"),
    ast.Starred: ("* cannot be used here", "join lists with +"),
    ast.Lambda: ("a lambda can only be the `key=` of sorted, sort, min or max", "to name some code, write a formula"),
    ast.NamedExpr: ("this is not how to assign", "write name = value, on a line of its own"),
    ast.Yield: ("yield is not part of the language", "to go on in a later tick, write wait(seconds)"),
    ast.Await: ("await is not part of the language", "leave it out: wait(seconds) works as it is"),
}
_TELLING = ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.ListComp, ast.DictComp
"""The parts of a false condition whose values are shown."""
_IDLE_HINTS = {
    "sorted": "to change the list itself, write .sort()",
    "reversed": "to change the list itself, write .reverse()",
}


def outermost_scope(unit: Unit, level: Level, report: Report) -> Scope:
    return Scope(Builder(unit, level, report, _Visitor())).announced()


def check_code(scope: Scope, code: Code, want: ValueType | None = None, what: str = "this") -> Checked:
    source, body = parse_expression(code)
    scope = scope.begin(source)
    return check_as(scope, body, want, what) if want else scope.value(body)


def check_condition(scope: Scope, code: Code) -> tuple[ir.Condition, Scope]:
    """An item of a `when`, and the scope of what depends on it."""
    (source, body), shown = parse_expression(code), list[ir.ShownPart]()
    value = check_as(scope.begin(source).but(shown=shown), body, BOOL, "a condition")
    span = Span(code, len(code.text) - len(code.text.lstrip()), len(code.text))
    is_literal = isinstance(body, ast.Constant) or (isinstance(body, ast.Name) and body.id in ("true", "false"))
    return ir.Condition(span, value.node, shown, is_literal), narrowing.assuming(scope, value, True)


def check_template(scope: Scope, code: Code, hint: ValueType | None = None) -> Checked:
    """A string of a game file: one `{...}` has its expression's type, and anything else is text."""
    match pieces := split_template(code):
        case [Placeholder(expression, None)]:
            source, body = parse_expression(expression)
            return scope.begin(source).value(body, None if hint is TEXT else hint)
    parts = [
        constant(TEXT, piece, code.span) if isinstance(piece, str) else _placeholder(scope, piece) for piece in pieces
    ]
    return text.join(scope, parts, code.span)


def _placeholder(scope: Scope, piece: Placeholder) -> Checked:
    value = check_code(scope, piece.expression)
    return text.as_text(
        scope, value, piece.format.text if piece.format else "", (piece.format or piece.expression).span
    )


def check_unread_formula(scope: Scope, formula: Formula, given: Mapping[str, Checked]) -> None:
    """Check a formula as a value or else as a group, only to find its faults."""
    source, body = formula.parsed
    scope = scope.begin(source)
    if formula.takes:  # its parameters have no types until it is called
        return
    if isinstance(body, ast.GeneratorExp) and group_form(scope.but(names=given), body):
        scope.keep(queries.formula_query(scope, formula, given, body).query)
    else:
        scope.keep(formulas.expand(scope, formula, given, body, None).node)


def literal(scope: Scope, value: object, span: Span) -> Checked:
    if isinstance(value, bool):
        return constant(BOOL, value, span)
    if isinstance(value, str):
        scope.game.limits.check("text", len(value), "characters in one text", span.place)
        return constant(TEXT, value.encode(errors="replace").decode(), span)  # an escape can spell half a character
    if isinstance(value, int | float):
        if not abs(value) <= sys.float_info.max:
            raise Fault("a number must be finite, and this is NaN, infinity or too large", span.place)
        return constant(NUMBER, float(value), span)
    if value is None:
        hint = (
            "for no entity, write none(PREFAB), and test with not alive(x); elsewhere use a value such as 0, -1 or ''"
        )
        raise Fault("None is not part of the language", span.place, hint)
    raise Fault("this is not a number, a bool, a text or a vector", span.place)


class _Visitor:
    def expression(self, scope: Scope, node: ast.expr, want: ValueType | None) -> Checked:
        if names.is_path(node):
            found = names.resolve(scope, node, want)
            value = found.read(scope) if isinstance(found, Target) else found
        else:
            scope.reach(node, want)
            value = _compound(scope.deeper(node), node, want)
        if isinstance(value.type, CollectionType | Unknown):
            known = scope.inference.resolved(value.type)
            value = value if known is value.type else value.as_node(replace(value.node, type=known))
        if scope.shown is not None and isinstance(node, _TELLING) and not value.is_constant:
            scope.shown.append(ir.ShownPart(scope.span(node), value.node))
        return value

    def action(self, scope: Scope, node: ast.expr) -> Checked:
        """An action standing alone, or a choice between such."""
        chooses = isinstance(node, ast.IfExp) or (isinstance(node, ast.Call) and name_of(node) == "choice")
        found = self.expression(scope, node, types.NOTHING).node
        if chooses or calls.is_action(scope, node) or calls.is_acting_method(node, found):
            return Checked(found if found.type is types.NOTHING else replace(found, type=types.NOTHING))
        hint = "to assign, write = in place of ==" if isinstance(node, ast.Compare) else ""
        if isinstance(node, ast.Call):
            hint = _IDLE_HINTS.get(name_of(node), "it gives a new value: assign that to something")
        hint = "write a `for` loop" if isinstance(node, ast.ListComp) else hint
        raise scope.fault(node, f"{scope.excerpt(node)} is worked out, but nothing is done with it", hint)

    def body(self, scope: Scope, codes: Sequence[Code]) -> ir.Block:
        return statements.check_actions(scope, codes)

    def is_group(self, scope: Scope, node: ast.expr) -> bool:
        return group_form(scope, node) is not None

    def is_callable(self, scope: Scope, name: str) -> bool:
        return calls.is_callable(scope, name)


def _compound(scope: Scope, node: ast.expr, want: ValueType | None) -> Checked:
    span = scope.span(node)
    match node:
        case ast.Constant(value):
            return literal(scope, value, span)
        case ast.Call():
            return calls.check_call(scope, node, want)
        case ast.BinOp(left, op, right):
            hint = want if isinstance(want, ListType) and isinstance(op, ast.Add | ast.Mult) else None
            first = scope.value(left, hint)
            return operators.arithmetic(
                scope, op, first, scope.value(right, hint if isinstance(op, ast.Add) else None), span
            )
        case ast.Tuple([ast.Constant(int(units)), ast.Constant(int(rest))]) if want and want.plain is NUMBER:
            raise scope.fault(node, "a decimal is written with a point", f"write {units}.{rest}")
        case ast.List(parts) | ast.Tuple(parts):
            if want and want.paired and len(parts) != 2:
                raise scope.fault(node, f"a vector has two parts, [x, y], but this has {len(parts)}")
            values = [scope.value(part, wanted_part(want, index)) for index, part in enumerate(parts)]
            return (literals.list_of if isinstance(node, ast.List) else literals.tuple_of)(scope, values, span, want)
        case ast.Dict(keys, parts) if None not in keys:
            entries = [_entry(scope, key, part, want) for key, part in zip(keys, parts, strict=True) if key]
            return literals.table_of(scope, entries, span, want)
        case ast.ListComp() | ast.DictComp():
            return comprehensions.gathered(scope, node, want)
        case ast.GeneratorExp() if want is ANY_LIST or not group_form(scope, node):
            return comprehensions.gathered(scope, node)
        case ast.UnaryOp(ast.Not(), operand):
            return _negated(check_as(scope, operand, BOOL, "what follows 'not'"), span)
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            return operators.signed(scope, scope.value(operand), isinstance(sign, ast.USub), span)
        case ast.BoolOp(op, values):
            return _logical(scope, values, isinstance(op, ast.Or), span)
        case ast.Compare(left, [ast.In() | ast.NotIn() as op], [options]):
            found = _among(scope, scope.value(left), options, span)
            return found if isinstance(op, ast.In) else _negated(found, span)
        case ast.Compare(left, ops, rights):
            return _comparison(scope, scope.value(left), ops, rights, node)
        case ast.IfExp():
            return _conditional(scope, node, want)
        case ast.Subscript(value, ast.Slice() as ends):
            whole = scope.value(value, ANY_LIST)
            whole = whole if whole.type is TEXT else iteration.sliceable(scope, whole, span)
            slicing = lists.TEXT_SLICE if whole.type is TEXT else lists.SLICE
            return use(whole.type, slicing, [whole, *iteration.slice_ends(scope, ends)], span)
        case ast.JoinedStr(parts):
            return text.join(scope, [_filled_in(scope, part, span) for part in parts], span)
    raise scope.fault(node, *_REFUSED.get(node.__class__, (f"{span.excerpt} is not part of the language", "")))


def _entry(scope: Scope, key: ast.expr, value: ast.expr, want: ValueType | None) -> tuple[Checked, Checked]:
    name = scope.value(key)
    return name, scope.value(value, wanted_part(want, str(name.value) if name.is_constant else None))


def _negated(condition: Checked, span: Span) -> Checked:
    return Checked(apply(BOOL, NOT, [condition], span).node, facts=(condition.facts[True], condition.facts[False]))


def _logical(scope: Scope, nodes: list[ast.expr], stop_at: bool, span: Span) -> Checked:
    parts = []
    for node in nodes:
        parts.append(check_as(scope, node, BOOL, f"each side of '{'or' if stop_at else 'and'}'"))
        scope = narrowing.assuming(scope, parts[-1], not stop_at)
    chain = ir.Logical(span, BOOL, stop_at, tuple(part.node for part in parts))
    return Checked(chain, facts=narrowing.chained(parts, stop_at))


def _conditional(scope: Scope, node: ast.IfExp, want: ValueType | None) -> Checked:
    test, span = check_as(scope, node.test, BOOL, "a condition"), scope.span(node)
    sides = [  # `else` comes first in the numbering of random sites
        check_branch(narrowing.assuming(scope, test, side is node.body), side, want)
        for side in (node.orelse, node.body)
    ]
    unified = unify(scope, sides, span)
    return unified.chosen_by(ir.Conditional(span, unified.type, test.node, unified.nodes[1], unified.nodes[0]))


def _compared(scope: Scope, left: Checked, node: ast.expr) -> Checked:
    return scope.value(node, left.type if left.type == types.PREFAB else ANY_LIST if left.type.name == "list" else None)


def _comparison(scope: Scope, left: Checked, ops: list[ast.cmpop], rights: list[ast.expr], node: ast.expr) -> Checked:
    right, span, right_span = _compared(scope, left, rights[0]), scope.span(node), scope.span(rights[0])
    if len(ops) == 1:
        return operators.compare(scope, ops[0], left, right, span, right_span)

    def both(sides: list[Checked]) -> Checked:
        rest = _comparison(scope.deeper(node), sides[1], ops[1:], rights[1:], node)
        first = operators.compare(scope, ops[0], sides[0], sides[1], span, right_span)
        return Checked(ir.Logical(span, BOOL, False, (first.node, rest.node)))

    return holding([left, right], span, both)


def _among(scope: Scope, value: Checked, options: ast.expr, span: Span) -> Checked:
    if not isinstance(options, ast.List | ast.Tuple):
        is_listed = isinstance(options, ast.Call | ast.GeneratorExp) and group_form(scope, options)
        whole = iteration.as_list(scope, options) if is_listed else scope.value(options)
        return collections.contains(scope, whole, value, span)

    if takes_names(value) and any(scope.aside().value(option).type.plain is TEXT for option in options.elts):
        return is_named(scope, value, [scope.value(option) for option in options.elts], span)

    def tests(held: list[Checked]) -> Checked:
        parts = [
            operators.compare(scope, ast.Eq(), held[0], _compared(scope, held[0], option), span, scope.span(option))
            for option in options.elts
        ]
        return Checked(ir.Logical(span, BOOL, True, tuple(part.node for part in parts)))

    return holding([value], span, tests)


def _filled_in(scope: Scope, part: ast.expr, whole: Span) -> Checked:
    match part:
        case ast.FormattedValue(value, -1, None | ast.JoinedStr([])):
            return text.as_text(scope, scope.value(value), "", whole)
        case ast.FormattedValue(value, -1, ast.JoinedStr([ast.Constant(str(spec))])):
            return text.as_text(scope, scope.value(value), spec, whole)
        case ast.Constant(value):
            return literal(scope, value, whole)
    raise Fault("write each part to fill in as {value} or {value:format}", whole.place)
