"""Finds what a call's name stands for: a formula, a built-in, or something that a plugin adds."""

import ast

from tomlplay.base.faults import Fault, suggest
from tomlplay.language.checking import builtins, formulas, functions, members, queries, reductions, spawning
from tomlplay.language.checking.conversions import apply, coerce, holding
from tomlplay.language.checking.forms import arguments, name_of
from tomlplay.language.checking.scope import Checked, Formula, Scope
from tomlplay.language.library import maths
from tomlplay.schema.types import VECTOR, ValueType

FORMS = builtins.FORMS | reductions.FORMS | spawning.FORMS
BUILT_IN_NAMES = (*maths.FUNCTIONS, *FORMS)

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
    return [*BUILT_IN_NAMES, *scope.game.app.functions]


def is_action(scope: Scope, node: ast.expr) -> bool:
    if not isinstance(node, ast.Call) or _formula(scope, name_of(node)):
        return False
    found = FORMS.get(name_of(node)) or scope.game.app.functions.get(name_of(node))
    return bool(found and found.action)


def check_call(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """`want` is NOTHING where the call stands alone as an action."""
    name = name_of(call)
    if formula := _formula(scope, name):
        formulas.refer_to(scope, formula, call.func)
        return _formula_call(scope, call, formula, {}, want)
    if isinstance(call.func, ast.Attribute) and (
        own := members.call_own_formula(
            scope, call.func, lambda formula, itself: _formula_call(scope, call, formula, {"self": itself}, want)
        )
    ):
        return own
    if name in maths.FUNCTIONS:
        return _maths_call(scope, call, name)
    found = FORMS.get(name) or scope.game.app.functions.get(name)
    if found is None:
        raise _unknown(scope, call)
    if found.action and not scope.actions:
        raise scope.fault(call, f"{name}(...) is an action, so it can only be used in a `do`")
    if name in FORMS:
        return FORMS[name].check(scope, call, want)
    return functions.check_function(scope, call, scope.game.app.functions[name])


def _formula(scope: Scope, name: str) -> Formula | None:
    formula = scope.formula(name)
    return formula if formula and formula.takes else None


def _unknown(scope: Scope, call: ast.Call) -> Fault:
    name, shown = name_of(call), scope.excerpt(call.func)
    if isinstance(call.func, ast.Attribute) and call.func.attr in callable_names(scope):
        given = scope.excerpt(call.func.value) + (", ..." if call.args else "")
        return scope.fault(call, f"{shown} cannot be called", f"write {call.func.attr}({given})")
    if not name:
        scope.value(call.func)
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


def _formula_call(
    scope: Scope, call: ast.Call, formula: Formula, own: dict[str, Checked], want: ValueType | None
) -> Checked:
    given = own | queries.formula_arguments(scope, call, formula)

    def expanded(values: list[Checked]) -> Checked:
        return formulas.expand(scope, formula, dict(zip(given, values, strict=True)), call, want)

    return holding(list(given.values()), scope.span(call), expanded)


def _maths_call(scope: Scope, call: ast.Call, name: str) -> Checked:
    function, span = maths.FUNCTIONS[name], scope.span(call)
    nodes = arguments(scope, call, list(function.parameters))
    values = [builtins.random_number(scope, span)] if function.random else []
    operation, result = function.operation, function.result
    for key, wanted in function.parameters.items():
        value = scope.value(nodes[key], wanted)
        if function.on_vectors and value.type.paired:
            wanted, result, operation = VECTOR, VECTOR, function.operation.per_axis
        values.append(coerce(scope, value, wanted, scope.span(nodes[key]), f"the '{key}' of {name}(...)"))
    return apply(result, operation, values, span)
