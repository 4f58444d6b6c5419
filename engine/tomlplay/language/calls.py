"""Finds what a call's name stands for: a formula, a built-in, or something that a plugin adds."""

import ast
import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from tomlplay.base.faults import Fault, suggest
from tomlplay.language import builtins, expressions, functions, maths, names, narrowing, operators
from tomlplay.language.coercion import apply, coerce, with_names
from tomlplay.language.flow import Computed
from tomlplay.language.forms import FORMS, arguments, name_of
from tomlplay.language.scope import Expr, Formula, Scope
from tomlplay.schema.types import VECTOR, EntityType, ValueType

_OTHER_SPELLINGS = {
    "wait": "a rule on timeout(timer), and start the timer here",
    "last": "first(g for g in GROUP if g.id == max(s.id for s in GROUP))",
    "int": "floor(x)",
    "str": "f'{x}'",
    "pow": "a ** b",
    "rand": "random(0, 1)",
    "randint": "random_int(low, high)",
    "atan2": "angle([x, y])",
    "normalize": "unit(v)",
    "distance": "length(a.position - b.position)",
}


def callable_names(scope: Scope) -> list[str]:
    return [*maths.PURE, *maths.DRAWN, *FORMS, *scope.game.app.functions]


def is_action(scope: Scope, node: ast.expr) -> bool:
    if not isinstance(node, ast.Call) or _formula(scope, name_of(node)):
        return False
    found = FORMS.get(name_of(node)) or scope.game.app.functions.get(name_of(node))
    return bool(found and found.action)


def _formula(scope: Scope, name: str) -> Formula | None:
    formula = scope.level.formula(name)
    return formula if formula and formula.takes else None


def _unknown(scope: Scope, call: ast.Call) -> Fault:
    name, shown = name_of(call), scope.source(call.func)
    if isinstance(call.func, ast.Attribute) and call.func.attr in callable_names(scope):
        given = scope.source(call.func.value) + (", ..." if call.args else "")
        return scope.fault(call, f"{shown} cannot be called", f"write {call.func.attr}({given})")
    if not name:
        expressions.compile_value(scope, call.func)
        return scope.fault(call, f"{shown} cannot be called", "to multiply, write *")
    if name in scope.game.app.triggers:
        hint = f"{name}(...) belongs in a rule's `on`"
    elif scope.knows(name):
        hint = f"write spawn({name})" if name in scope.game.prefabs else f"write '{name}' without the brackets"
    elif name in _OTHER_SPELLINGS:
        hint = f"write {_OTHER_SPELLINGS[name]}"
    else:
        hint = suggest(name, callable_names(scope))
    return scope.fault(call, f"there is no function or action called '{shown}'", hint)


def compile_call(scope: Scope, call: ast.Call, want: ValueType | None) -> Expr:
    """`want` is NOTHING where the call stands alone as an action."""
    name = name_of(call)
    if formula := _formula(scope, name):
        return _formula_call(scope, call, formula, {}, want)
    if isinstance(call.func, ast.Attribute) and (
        own := names.call_own_formula(
            scope, call.func, lambda formula, itself: _formula_call(scope, call, formula, {"self": itself}, want)
        )
    ):
        return own
    if name in maths.PURE or name in maths.DRAWN:
        return _pure(scope, call, name)
    found = FORMS.get(name) or scope.game.app.functions.get(name)
    if found is None:
        raise _unknown(scope, call)
    if found.action and not scope.actions:
        raise scope.fault(call, f"{name}(...) is an action, so it can only be used in a `do`")
    if name in FORMS:
        value = FORMS[name].compile(scope, call, want)
        return narrowing.tested(scope, call, value) if name == "is_a" else value
    return functions.compile_function(scope, call, scope.game.app.functions[name])


def parameter(scope: Scope, node: ast.expr) -> Expr:
    """What a formula is given."""
    value = expressions.compile_value(scope, node)
    return replace(value, reference=narrowing.reference(scope, node)) if isinstance(value.kind, EntityType) else value


def _formula_call(
    scope: Scope, call: ast.Call, formula: Formula, given: dict[str, Expr], want: ValueType | None
) -> Expr:
    for name, node in arguments(scope, call, formula.takes).items():
        given[name] = parameter(scope, node)

    def expanded(values: list[Expr]) -> Expr:
        return expressions.expand_formula(scope, formula, dict(zip(given, values, strict=True)), call, want)

    return with_names(scope, list(given.values()), expanded)


def _pure(scope: Scope, call: ast.Call, name: str) -> Expr:
    pure, place = maths.PURE.get(name) or maths.DRAWN[name], scope.place(call)
    nodes = arguments(scope, call, list(pure.parameters))
    values = [builtins.fraction(scope)] if name in maths.DRAWN else []
    run: Any = pure.run
    result = pure.result
    for key, kind in pure.parameters.items():
        value = expressions.compile_value(scope, nodes[key], kind)
        if pure.on_vectors and value.kind.paired:
            kind, result, run = VECTOR, VECTOR, operators.per_axis(pure.run)
        values.append(coerce(scope, value, kind, scope.place(nodes[key]), f"the '{key}' of {name}(...)"))
    found = apply(result, run, values, place)
    if name == "random_int":
        return replace(found, origin=Computed(_whole_numbers, (values[1].flow, values[2].flow), many=True))
    return found


def _whole_numbers(low: float, high: float) -> Iterable[float]:
    return map(float, range(math.ceil(low), math.floor(high) + 1))
