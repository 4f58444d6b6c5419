"""Compiles an expression's syntax tree to a closure. Any node that is not named here is refused."""

from __future__ import annotations

import ast
import sys
from dataclasses import replace
from typing import Any

from numpy import ndarray

from tomlplay.base.faults import Fault, Place
from tomlplay.language import calls, data, names, narrowing, operators, text
from tomlplay.language.coercion import apply, choose, coerce, with_names
from tomlplay.language.flow import Failing, Literal
from tomlplay.language.forms import GROUP_HINT, name_of
from tomlplay.language.frames import Frame, Run
from tomlplay.language.scope import Expr, Formula, Scope, constant
from tomlplay.language.syntax import Code, Parsed, parse_expression, split_template
from tomlplay.language.targets import Target
from tomlplay.schema import types
from tomlplay.schema.types import BOOL, NUMBER, TEXT, VECTOR, ValueType

_REFUSED: dict[type, tuple[str, str]] = {
    ast.GeneratorExp: ("a group cannot stand alone", GROUP_HINT),
    ast.ListComp: ("a group is written without square brackets", GROUP_HINT),
    ast.Set: ("this is code already, so it needs no {braces}", ""),
    ast.Dict: ("a {table} can only be given to a component in spawn(...)", ""),
    ast.Starred: ("* cannot be used here", ""),
}


def begin(scope: Scope, parsed: Parsed) -> Scope:
    """The scope for a new piece of code, which has the limits on size to itself."""
    scope.unit.nodes = 0
    return scope.but(parsed=parsed)


def compile_code(scope: Scope, code: Code, want: ValueType | None = None, what: str = "this") -> Expr:
    parsed = parse_expression(code)
    scope = begin(scope, parsed)
    return compile_as(scope, parsed.body, want, what) if want else compile_value(scope, parsed.body)


def compile_template(scope: Scope, code: Code, hint: ValueType | None = None) -> Expr:
    """A string of a game file: one `{...}` has its expression's type, and anything else is text."""
    pieces = split_template(code)
    if len(pieces) == 1 and isinstance(pieces[0], tuple) and pieces[0][1] is None:
        parsed = parse_expression(pieces[0][0])
        return compile_value(begin(scope, parsed), parsed.body, None if hint is TEXT else hint)
    parts, place = [], code.locate(0)
    for piece in pieces:
        if isinstance(piece, str):
            parts.append(constant(TEXT, piece, origin=Literal(piece, place)))
        else:
            shown, spec = piece
            parts.append(
                text.as_text(scope, compile_code(scope, shown), spec.text if spec else "", (spec or shown).locate(0))
            )
    return text.concatenate(scope, parts, place)


def compile_as(scope: Scope, node: ast.expr, want: ValueType, what: str = "this") -> Expr:
    return coerce(scope, compile_value(scope, node, want), want, scope.place(node), what)


def compile_value(scope: Scope, node: ast.expr, want: ValueType | None = None) -> Expr:
    value = compile_node(scope, node, want)
    if value.kind is types.NOTHING:
        raise scope.fault(node, f"{scope.source(node)} is an action, and gives no value")
    return value


def compile_action(scope: Scope, node: ast.expr) -> Expr:
    """An action standing alone, or a choice between such."""
    chooses = isinstance(node, ast.IfExp) or (isinstance(node, ast.Call) and name_of(node) == "choice")
    run = compile_node(scope, node, types.NOTHING).run
    if chooses or calls.is_action(scope, node):
        return Expr(types.NOTHING, run)
    hint = "to assign, write = in place of ==" if isinstance(node, ast.Compare) else ""
    raise scope.fault(node, f"{scope.source(node)} is worked out, but nothing is done with it", hint)


def _check_size(scope: Scope, nodes: int, node: ast.AST) -> None:
    place, limits = scope.origin or scope.place(node), scope.game.limits
    included = ", with its formulas," if scope.origin else ""
    limits.check("expression_nodes", nodes, f"parts in one expression{included}", place)
    limits.check("expression_depth", scope.depth + 1, f"levels of nesting in one expression{included}", place)


def deeper(scope: Scope, node: ast.AST) -> Scope:
    limits = scope.game.limits
    scope.unit.nodes += 1
    scope.game.count_node()
    if scope.unit.nodes > limits.expression_nodes or scope.depth >= limits.expression_depth:
        _check_size(scope, scope.unit.nodes, node)
    return scope.but(depth=scope.depth + 1)


def compile_node(scope: Scope, node: ast.expr, want: ValueType | None = None) -> Expr:
    """`want` is what the value will be converted to. It is only a hint, which lets constants be converted now."""
    if isinstance(node, ast.Name | ast.Attribute):
        found = names.resolve(scope, node, want)
        value = found.read(scope) if isinstance(found, Target) else found
    else:
        value = _compile(deeper(scope, node), node, want)
    if isinstance(value.origin, Failing) and not scope.guarded:
        scope.level.usage.latent.append((scope.site(node), value.origin.fault))
    is_operand = isinstance(node, ast.Name | ast.Attribute | ast.Call | ast.Subscript) and not value.constant
    if is_operand and scope.operands is not None:
        scope.operands.append((scope.source(node), value))
    return value


def _compile(scope: Scope, node: ast.expr, want: ValueType | None) -> Expr:
    match node:
        case ast.Constant(value):
            return literal(scope, value, scope.place(node))
        case ast.Tuple([ast.Constant(int(whole)), ast.Constant(int(rest))]) if want and want.plain is NUMBER:
            raise scope.fault(node, "a decimal is written with a point", f"write {whole}.{rest}")
        case ast.List(parts) | ast.Tuple(parts):
            if len(parts) != 2:
                hint = "longer lists go under [data]; to take one at random, write choice(a, b, c)"
                raise scope.fault(node, f"a vector has two parts, [x, y], but this has {len(parts)}", hint)
            return vector(
                [compile_as(scope, part, NUMBER, "each part of a vector") for part in parts], scope.place(node)
            )
        case ast.BinOp(left, op, right):
            return operators.arithmetic(scope, op, compile_value(scope, left), compile_value(scope, right), node)
        case ast.UnaryOp(ast.Not(), operand):
            return _negated(compile_as(scope, operand, BOOL, "what follows 'not'"), scope.place(node))
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            return operators.signed(scope, compile_value(scope, operand), isinstance(sign, ast.USub), scope.place(node))
        case ast.BoolOp(op, values):
            return _logical(scope, values, isinstance(op, ast.Or))
        case ast.Compare(left, [ast.In() | ast.NotIn() as op], [options]):
            found = _among(scope, compile_value(scope, left), options, node)
            return found if isinstance(op, ast.In) else operators.negated(found, scope.place(node))
        case ast.Compare(left, ops, rights):
            return _comparison(scope, compile_value(scope, left), ops, rights, node)
        case ast.IfExp(test, then, otherwise):
            condition = compile_as(scope, test, BOOL, "a condition")
            sides = [
                compile_branch(narrowing.assuming(scope, condition, side is then), side, want)
                for side in (otherwise, then)
            ]
            return choose(scope, condition.run, sides, node)
        case ast.Call():
            return calls.compile_call(scope, node, want)
        case ast.Subscript(value, key) if not isinstance(key, ast.Slice):
            return data.subscript(scope, compile_value(scope, value), compile_value(scope, key), scope.place(node))
        case ast.JoinedStr(parts):
            return text.concatenate(scope, [_filled_in(scope, part, node) for part in parts], scope.place(node))
    raise scope.fault(node, *_REFUSED.get(type(node), (f"{scope.source(node)} is not part of the language", "")))


def compile_branch(scope: Scope, node: ast.expr, want: ValueType | None) -> Expr:
    if want is types.NOTHING:
        return compile_action(scope, node)
    return compile_as(scope, node, want) if want and want.base else compile_value(scope, node)


def literal(scope: Scope, value: Any, place: Place) -> Expr:
    if isinstance(value, bool):
        return constant(BOOL, value)
    if isinstance(value, str):
        scope.game.limits.check("text", len(value), "characters in one text", place)
        whole = value.encode(errors="replace").decode()  # an escape can spell half a character
        return constant(TEXT, whole, origin=Literal(whole, place))
    if isinstance(value, int | float):
        if not abs(value) <= sys.float_info.max:
            raise Fault("a number must be finite, and this is NaN, infinity or too large", place)
        return constant(NUMBER, float(value))
    hint = "write none(PREFAB) for no entity" if value is None else ""
    raise Fault("this is not a number, a bool, a text or a vector", place, hint)


def vector(parts: list[Expr], place: Place) -> Expr:
    return apply(VECTOR, lambda x, y: (x, y), parts, place)


def scaled(scope: Scope, value: Expr, factor: Any, place: Place) -> Expr:
    """`value` times what a mod multiplies it by."""
    if factor == 1:
        return value
    value = operators.numeric(scope, value, place)
    if value.kind not in (NUMBER, VECTOR):
        raise Fault(f"a mod multiplies this, but it is {value.kind}", place)
    times = operators.ARITHMETIC[ast.Mult][1]
    if value.kind is NUMBER and not isinstance(factor, tuple):
        return apply(NUMBER, lambda number: times(number, float(factor)), [value], place)
    return apply(VECTOR, lambda given: operators.per_axis(times)(given, factor), [value], place)


def _negated(condition: Expr, place: Place) -> Expr:
    return replace(operators.negated(condition, place), facts=(condition.facts[True], condition.facts[False]))


def _logical(scope: Scope, nodes: list[ast.expr], stop_at: bool) -> Expr:
    parts = []
    for node in nodes:
        parts.append(compile_as(scope, node, BOOL, f"each side of '{'or' if stop_at else 'and'}'"))
        scope = narrowing.assuming(scope, parts[-1], not stop_at)
    return replace(_chain([part.run for part in parts], stop_at), facts=narrowing.chained(parts, stop_at))


def _chain(runs: list[Run], stop_at: bool) -> Expr:
    """`and` (which stops at false) or `or`. Later parts run only for the lanes still undecided."""

    def run(frame: Frame) -> Any:
        result: Any = not stop_at
        for part in runs:
            if type(result) is not ndarray:
                result = part(frame)
                if result is stop_at:
                    break
            elif len(lanes := (~result if stop_at else result).nonzero()[0]):
                result = result.copy()
                result[lanes] = part(frame if len(lanes) == len(result) else frame.subset(lanes))
        return result

    return Expr(BOOL, run)


def _comparison(scope: Scope, left: Expr, ops: list[ast.cmpop], rights: list[ast.expr], node: ast.AST) -> Expr:
    right = compile_value(scope, rights[0], left.kind if left.kind == types.PREFAB else None)
    place = scope.place(rights[0])
    if isinstance(ops[0], ast.Eq | ast.NotEq):
        scope.flows.compare(scope.site(place), left.flow, right.flow)
    if len(ops) == 1:
        return operators.compare(scope, ops[0], left, right, node, place)

    def both(sides: list[Expr]) -> Expr:
        rest = _comparison(deeper(scope, node), sides[1], ops[1:], rights[1:], node)
        return _chain([operators.compare(scope, ops[0], sides[0], sides[1], node, place).run, rest.run], False)

    return with_names(scope, [left, right], both)


def _among(scope: Scope, value: Expr, options: ast.expr, node: ast.AST) -> Expr:
    if not isinstance(options, ast.List | ast.Tuple):
        return data.contains(scope, compile_value(scope, options), value, scope.place(node))

    def tests(named: list[Expr]) -> Expr:
        return _chain([_comparison(scope, named[0], [ast.Eq()], [option], node).run for option in options.elts], True)

    return with_names(scope, [value], tests)


def _filled_in(scope: Scope, part: ast.expr, whole: ast.AST) -> Expr:
    match part:
        case ast.FormattedValue(value, -1, None | ast.JoinedStr([])):
            return text.as_text(scope, compile_value(scope, value), "", scope.place(whole))
        case ast.FormattedValue(value, -1, ast.JoinedStr([ast.Constant(str(spec))])):
            return text.as_text(scope, compile_value(scope, value), spec, scope.place(whole))
        case ast.Constant(value):
            return literal(scope, value, scope.place(whole))
    raise scope.fault(whole, "write each part to fill in as {value} or {value:format}")


def formula_scope(scope: Scope, formula: Formula, given: dict[str, Expr], node: ast.AST) -> Scope:
    """Where a formula's code is compiled. It sees the game's names and those given, but none of its reader's."""
    if formula in scope.formulas:
        chain = [*scope.formulas[scope.formulas.index(formula) :], formula]
        raise scope.fault(node, f"these formulas form a cycle: {' -> '.join(step.name for step in chain)}")
    origin = scope.origin or scope.place(node)
    scope.game.limits.check("chain_depth", len(scope.formulas) + 1, "formulas inside one another", origin)
    if missing := [name for name in formula.takes if name not in given]:
        hint = f"write {formula.name}({', '.join(formula.takes)})"
        raise scope.fault(node, f"the formula '{formula.name}' needs a value for '{missing[0]}'", hint)
    scope.level.usage.read.add(formula)
    inner = scope.but(names=given, events={}, unset={}, actions=False, operands=None)
    return inner.but(parsed=formula.parsed, formulas=(*scope.formulas, formula), origin=origin)


def expand_formula(
    scope: Scope, formula: Formula, given: dict[str, Expr], node: ast.AST, want: ValueType | None
) -> Expr:
    inner, start = formula_scope(scope, formula, given, node), scope.unit.nodes
    if isinstance(formula.parsed.body, ast.GeneratorExp):
        raise scope.fault(node, f"the formula '{formula.name}' is a group, which cannot stand alone", GROUP_HINT)
    # A formula that is too large is expanded once, and not again for each of its readers.
    least_sizes, key = scope.level.usage.least_sizes, (formula, scope.level)
    if key in least_sizes:
        _check_size(inner, start + least_sizes[key], node)
    try:
        value = compile_value(
            inner, formula.parsed.body, want if formula.factor == 1 and want is not types.NOTHING else None
        )
    except Fault as fault:
        if formula.takes and not scope.formulas:
            fault.notes.append(f"the formula '{formula.name}' is given its values at {inner.origin}")
        least_sizes[key] = max(least_sizes.get(key, 0), scope.unit.nodes - start)
        raise
    return scaled(scope, value, formula.factor, formula.code.locate(0))
