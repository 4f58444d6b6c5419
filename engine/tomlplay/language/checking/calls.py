"""Finds what a call's name stands for: a formula, an action, a built-in, or something that a plugin adds."""

import ast

from tomlplay.base.faults import Fault, suggest
from tomlplay.base.includes import include_hint
from tomlplay.language.checking import (
    actions,
    builtins,
    formulas,
    functions,
    members,
    methods,
    queries,
    reductions,
    sequences,
    spawning,
)
from tomlplay.language.checking.conversions import apply, coerce, holding
from tomlplay.language.checking.forms import arguments, name_of
from tomlplay.language.checking.mentions import BuiltIn
from tomlplay.language.checking.scope import Action, Checked, Formula, Scope
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import walk
from tomlplay.language.ir.units import Global
from tomlplay.language.library import maths
from tomlplay.schema.types import VECTOR, EntityType, ValueType

_FIRST_FORMS = builtins.FORMS | reductions.FORMS | spawning.FORMS
FORMS = _FIRST_FORMS | sequences.FORMS | actions.FORMS
RESERVED_NAMES = (*maths.FUNCTIONS, *_FIRST_FORMS)
"""Those of version 0.1. A plugin can take the name of any later one."""

_MODULES = ("random", "math", "time", "copy", "itertools", "collections")
_OTHER_SPELLINGS = {
    "sleep": "wait(seconds)",
    "delay": "wait(seconds)",
    "last": "LIST[-1], or for a group list(GROUP)[-1]",
    "float": "the number itself, or for a text number(x)",
    "bool": "a comparison, such as x != 0 or len(x) > 0",
    "set": "a table, as in seen[key] = true, and test with: key in seen",
    "dict": "{'key': value}, or {} for an empty table",
    "tuple": "list(x)",
    "deque": "a list, with .append(item) and .pop(0)",
    "deepcopy": "x.copy()",
    "next": "first(x for x in LIST if CONDITION)",
    "map": "[VALUE for x in LIST]",
    "filter": "[x for x in LIST if CONDITION]",
    "divmod": "a // b and a % b",
    "isinstance": "is_a(entity, prefab)",
    "randrange": "random_int(low, high), which includes high",
    "uniform": "random(low, high)",
    "sample": "shuffle(xs) on a copy, and then xs[:n]",
    "append": "LIST.append(item)",
    "sort": "LIST.sort() or sorted(LIST)",
    "int": "floor(x), or for a text number(x)",
    "str": "f'{x}'",
    "pow": "a ** b",
    "rand": "random(0, 1)",
    "randint": "random_int(low, high)",
    "atan2": "angle([x, y])",
    "normalize": "unit(v)",
    "distance": "length(a.position - b.position)",
    "dist": "length(a.position - b.position)",
    "remove": "destroy(entity), or for a list LIST.remove(item)",
    "kill": "destroy(entity)",
    "delete": "destroy(entity)",
}


def callable_names(scope: Scope) -> list[str]:
    return [*maths.FUNCTIONS, *FORMS, *scope.game.app.functions]


def is_callable(scope: Scope, name: str) -> bool:
    return name in callable_names(scope) or bool(scope.callable_formula(name) or scope.action(name))


def is_action(scope: Scope, node: ast.expr) -> bool:
    """Whether it is the call of an action by its name."""
    if not isinstance(node, ast.Call) or scope.callable_formula(name_of(node)):
        return False
    found = scope.game.app.functions.get(name_of(node)) or FORMS.get(name_of(node))
    return bool(scope.action(name_of(node)) or (found and found.action))


def is_acting_method(node: ast.expr, checked: ir.Expression) -> bool:
    """Whether it is a call after a dot that changes a collection, or runs a prefab's action."""
    parts = walk(checked) if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else ()
    return any(
        isinstance(part, flow.Invoke) or (isinstance(part, flow.Use) and part.intrinsic.changes) for part in parts
    )


def check_call(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """`want` is NOTHING where the call stands alone as an action."""
    name = name_of(call)
    if formula := scope.callable_formula(name):
        formulas.refer_to(scope, formula, call.func)
        return _formula_call(scope, call, formula, {}, want)
    if action := scope.action(name):
        scope.refer(scope.span(call.func), Global(name, "action", scope.level.declares(name)))
        return actions.invoke(scope, call, action, {}, want)
    if isinstance(call.func, ast.Attribute):
        return _after_dot(scope, call, call.func, want)
    scope.mention(call.func, BuiltIn(name, "function"))
    if name in maths.FUNCTIONS:
        return _maths_call(scope, call, name)
    found = scope.game.app.functions.get(name) or FORMS.get(name)
    if found is None:
        raise _unknown(scope, call)
    if found.action and not scope.actions:
        raise scope.fault(call, f"{name}(...) is an action, so it can only be used in a `do`")
    if name not in scope.game.app.functions:
        return FORMS[name].check(scope, call, want)
    return functions.check_function(scope, call, scope.game.app.functions[name])


def _after_dot(scope: Scope, call: ast.Call, attribute: ast.Attribute, want: ValueType | None) -> Checked:
    def call_own(code: Formula | Action, itself: Checked) -> Checked:
        if isinstance(code, Action):
            return actions.invoke(scope, call, code, {"self": itself}, want)
        return _formula_call(scope, call, code, {"self": itself}, want)

    if isinstance(module := attribute.value, ast.Name) and module.id in _MODULES and not _is_own_name(scope, module.id):
        spellings = _OTHER_SPELLINGS | {"choice": "pick(LIST)", "random": "random(0, 1)"}
        written = spellings.get(attribute.attr, f"{attribute.attr}(...)")
        raise scope.fault(call, "there are no modules, and nothing to import", f"write {written}")
    owner = scope.value(members.bound_owner(scope, attribute))
    if isinstance(owner.type, EntityType):
        found = members.call_own(scope, owner, attribute, call_own)
    else:
        found = methods.check_method(scope, owner, call)
    if found is None:
        raise _unknown(scope, call)
    return found


def _is_own_name(scope: Scope, name: str) -> bool:
    return name in scope.names or name in scope.game.prefabs or scope.is_declared(name)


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
        hint = f"for an item, write {name}[...]" if call.args else f"write '{name}' without the brackets"
        hint = f"write spawn({name})" if name in scope.game.prefabs else hint
    elif name in _OTHER_SPELLINGS:
        hint = f"write {_OTHER_SPELLINGS[name]}"
    else:
        own = [each for each in scope.level.names() if is_callable(scope.aside(), each)]
        owner = next((prefab for prefab in scope.game.prefabs if name in scope.level.members(prefab)), "")
        hint = scope.level.elsewhere(name) or (owner and f"it belongs to each {owner}: write {owner}.{name}(...)")
        hint = hint or include_hint("actions", name) or suggest(name, [*own, *callable_names(scope)])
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
    if name == "round" and len(call.args) == 2:
        hint = "to show two decimals, write f'{x:.2f}'; to keep two, round(x * 100) / 100"
        raise scope.fault(call.args[1], "round(x) takes 1 value, and gives a whole number", hint)
    nodes = arguments(scope, call, list(function.parameters))
    values = [builtins.random_number(scope, span)] if function.random else []
    operation, result = function.operation, function.result
    for key, wanted in function.parameters.items():
        value = scope.value(nodes[key], wanted)
        if function.on_vectors and value.type.paired:
            wanted, result, operation = VECTOR, VECTOR, function.operation.per_axis
        values.append(coerce(scope, value, wanted, scope.span(nodes[key]), f"the '{key}' of {name}(...)"))
    return apply(result, operation, values, span)
