"""Finds what a call's name stands for: a formula, a built-in, or something that a plugin adds."""

import ast
from typing import Any

from tomlplay.core.faults import suggest
from tomlplay.core.kinds import VECTOR, Kind
from tomlplay.language import builtins, expressions, functions, maths, operators
from tomlplay.language.coercion import apply, coerce, with_names
from tomlplay.language.forms import FORMS, arguments
from tomlplay.language.scope import Expr, Scope


def compile_call(scope: Scope, call: ast.Call, want: Kind | None) -> Expr:
    """`want` is NOTHING where the call stands alone as an action."""
    if not isinstance(call.func, ast.Name):
        expressions.compile_value(scope, call.func)
        raise scope.fault(call, f"{scope.source(call.func)} cannot be called", "functions are written as name(...)")
    name = call.func.id
    if starred := [node for node in call.args if isinstance(node, ast.Starred)]:
        raise scope.fault(starred[0], "* cannot be used here")
    formula = scope.level.formula(name)
    if formula and formula.takes:
        nodes = arguments(scope, call, formula.takes)

        def expanded(values: list[Expr]) -> Expr:
            return expressions.expand_formula(scope, formula, dict(zip(nodes, values, strict=True)), call, want)

        return with_names(scope, [expressions.compile_value(scope, node) for node in nodes.values()], expanded)
    if name in maths.PURE or name in maths.DRAWN:
        return _pure(scope, call, name)
    found = FORMS.get(name) or scope.game.app.functions.get(name)
    if found is None:
        known = [*maths.PURE, *maths.DRAWN, *FORMS, *scope.game.app.functions]
        hint = f"write '{name}' without the brackets" if name in scope.level.names() else suggest(name, known)
        hint = f"{name}(...) belongs in a rule's `on`" if name in scope.game.app.triggers else hint
        raise scope.fault(call, f"there is no function or action called '{name}'", hint)
    if found.action and not scope.actions:
        raise scope.fault(call, f"{name}(...) is an action, so it can only be used in a `do`")
    if name in FORMS:
        return FORMS[name].compile(scope, call, want)
    return functions.compile_function(scope, call, scope.game.app.functions[name])


def _pure(scope: Scope, call: ast.Call, name: str) -> Expr:
    pure, place = maths.PURE.get(name) or maths.DRAWN[name], scope.place(call)
    nodes = arguments(scope, call, list(pure.parameters))
    values = [builtins.fraction(scope)] if name in maths.DRAWN else []
    run: Any = pure.run
    result = pure.result
    for parameter, kind in pure.parameters.items():
        value = expressions.compile_value(scope, nodes[parameter], kind)
        if pure.on_vectors and value.kind.paired:
            kind, result, run = VECTOR, VECTOR, operators.per_axis(pure.run)
        values.append(coerce(scope, value, kind, scope.place(nodes[parameter]), f"the '{parameter}' of {name}(...)"))
    return apply(result, run, values, place)
