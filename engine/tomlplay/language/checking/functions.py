"""Calls of the functions and actions that plugins add."""

import ast
import inspect
from dataclasses import replace
from typing import cast

from tomlplay.base import symbols
from tomlplay.base.faults import Fault, suggest
from tomlplay.ecs.registry import Function
from tomlplay.language.checking.conversions import check_as, coerce, hold, present
from tomlplay.language.checking.forms import arguments, keywords, name_of, written_name
from tomlplay.language.checking.mentions import BuiltIn, SceneVar
from tomlplay.language.checking.scope import Checked, Scope, constant
from tomlplay.language.checking.text import as_any
from tomlplay.language.checking.var_arguments import GOAL, var_argument
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library.signatures import signature_of
from tomlplay.schema import types
from tomlplay.schema.types import NUMBER, EntityType, ValueType


def _argument(scope: Scope, node: ast.expr, wanted: ValueType, what: str) -> Checked:
    """An action, scene or the like can be written bare. Those are named apart from vars, so they come first."""
    span = scope.span(node)
    scope.reach(node, wanted)
    if isinstance(node, ast.Name) and isinstance(wanted, types.Symbol) and wanted != types.PREFAB:
        try:
            return coerce(scope, constant(types.TEXT, node.id, span), wanted, span, what)
        except Fault:
            if node.id not in scope.names and not scope.is_declared(node.id):
                raise
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub) and isinstance(wanted, types.Symbol):
        written_name(scope, node, str(wanted))  # gives the fault about a name with a dash
    return as_any(scope, scope.value(node), span) if wanted is types.ANY else check_as(scope, node, wanted, what)


def _may_be_none(value: Checked) -> bool:
    return isinstance(value.type, EntityType) and not value.present


def _scene_vars(scope: Scope, scene: Checked, written: list[ast.keyword]) -> list[ir.Argument]:
    """A scene that is worked out can be any that has all of these vars."""
    named = keywords(scope, ast.Call(ast.Constant(0), [], written))
    scenes = [symbols.NAMES[cast(int, scene.value)]] if scene.is_constant else list(scope.game.scenes)
    having = [each for each in scenes if named.keys() <= set(scope.level.vars_of(each))]
    if not having:
        known = [name for each in scenes for name in scope.level.vars_of(each)]
        name = next((name for name in named if name not in known), next(iter(named)))
        holder = f"the scene '{scenes[0]}' has no" if scene.is_constant else "no scene has these values, with a"
        hint = "it is the game's: assign it on a line of its own" if name in scope.game.vars else suggest(name, known)
        raise scope.fault(named[name], f"{holder} var '{name}' to set", hint or "add it to that scene's `vars`")
    given = []
    for name, keyword in named.items():
        scope.mention(keyword, SceneVar(name, tuple(having)))
        declared = (scope.level.var_of(each, name).type for each in having)
        first, *others = (NUMBER if each is types.TIMER else each for each in declared)
        value, span = check_as(scope, keyword.value, first, f"'{name}'"), scope.span(keyword.value)
        for each, other in zip(having[1:], others, strict=True):
            value = coerce(scope, value, other, span, f"'{name}', for the scene '{each}',")
        given.append(ir.Argument(span, name, value.node))
    return given


def _call(scope: Scope, call: ast.Call, function: Function) -> tuple[tuple[ir.Assign, ...], ir.Call]:
    """The call, and what must be worked out before it."""
    signature, span = signature_of(function.run), scope.span(call)
    scope.game.called.add(function.name)
    declared = {parameter.name: parameter for parameter in signature.parameters}
    optional = [name for name, parameter in declared.items() if parameter.default is not inspect.Parameter.empty]
    if signature.var_name:  # its first parameter has a default only since a game's var has no entity
        optional = optional[1:]
    further = [each for each in call.keywords if signature.sets_scene_vars and each.arg and each.arg not in declared]
    own = ast.Call(call.func, call.args, [each for each in call.keywords if each not in further])
    nodes = arguments(scope, ast.copy_location(own, call), list(declared), optional)
    what = {name: f"the '{name}' of {function.name}(...)" for name in nodes}
    wanted, given = {name: declared[name].type for name in nodes}, []
    if signature.var_name and GOAL in nodes:
        var = var_argument(scope, nodes[first := next(iter(declared))])
        nodes = nodes | {first: var.owner} if var.owner else {name: nodes[name] for name in nodes if name != first}
        wanted[GOAL], function = var.type, replace(function, uses=None)  # `Uses` cannot name a var
        given.append(ir.Argument(span, signature.var_name, constant(types.TEXT, var.name, span).node))
    values = [_argument(scope, node, wanted[name], what[name]) for name, node in nodes.items()]
    # Every argument is worked out before any is refused for being none.
    values, assignments = hold(values) if any(map(_may_be_none, values[:-1])) else (values, ())
    for name, value in zip(nodes, values, strict=True):
        value = present(value, span, f"{what[name]} is none, or is gone") if _may_be_none(value) else value
        given.append(ir.Argument(scope.span(nodes[name]), name, value.node))
    given += _scene_vars(scope, values[0], further) if further else ()
    given += [ir.Argument(span, name, scope.random_key(span)) for name in signature.random_keys]
    return assignments, ir.Call(span, signature.result or types.ENTITY, function, tuple(given))


def check_function(scope: Scope, call: ast.Call, function: Function) -> Checked:
    assignments, node = _call(scope, call, function)
    if signature_of(function.run).result is None:
        raise scope.fault(call, f"{function.name}(...) is a group: use it in count(...), sum(...) or the like")
    return Checked(ir.Let(node.span, node.type, assignments, node) if assignments else node)


def check_group_function(scope: Scope, call: ast.Call) -> tuple[tuple[ir.Assign, ...], ir.Call]:
    function = scope.game.app.functions.get(name_of(call))
    if function is None or signature_of(function.run).result is not None:
        hint = "a group is a prefab, or: s for s in PREFAB if ..."
        raise scope.fault(call, f"{scope.excerpt(call)} is not a group", hint)
    scope.mention(call.func, BuiltIn(function.name, "function"))
    return _call(scope, call, function)
