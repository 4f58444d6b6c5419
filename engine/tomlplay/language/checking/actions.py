"""Calls of a game's own actions, and waits. An action is checked once for each list of types that it is given."""

import ast
from contextlib import suppress

from tomlplay.base.faults import Fault, Reported
from tomlplay.language.checking import narrowing
from tomlplay.language.checking.conversions import apply, check_as, coerce, stored_type
from tomlplay.language.checking.forms import Forms, arguments, mention_parameters
from tomlplay.language.checking.inference import identity
from tomlplay.language.checking.iteration import enter_loop
from tomlplay.language.checking.ownership import referable
from tomlplay.language.checking.scope import Action, Builder, Checked, CheckedAction, Local, Scope
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import deep_recursion
from tomlplay.language.ir.units import Unit
from tomlplay.language.library import operators
from tomlplay.language.library.data import DataType
from tomlplay.language.library.signatures import RANDOM_KEY
from tomlplay.language.syntax.parsing import parse_statements
from tomlplay.language.syntax.source import Span
from tomlplay.schema.collections import Unknown
from tomlplay.schema.types import BOOL, NOTHING, TIMER, ValueType

FORMS = Forms()

_MOST_FORMS = 8  # of one action that are inside one another


def invoke(scope: Scope, call: ast.Call, action: Action, own: dict[str, Checked], want: ValueType | None) -> Checked:
    """`own` has the `self` of a prefab's action."""
    span, written = scope.span(call), arguments(scope, call, action.takes)
    mention_parameters(scope, call, action.places[0])
    given = own | {name: narrowing.narrowed(scope, node, scope.value(node)) for name, node in written.items()}
    values = {name: referable(coerce(scope, value, stored_type(value.type), span)) for name, value in given.items()}
    checked = check_action(scope, action, {name: stored_type(value.type) for name, value in values.items()}, span)
    scope.unit.included.append(checked.unit)
    for fault in checked.report.faults:
        scope.report.add(fault)
    if checked.report.count:
        raise Reported
    result = NOTHING
    if checked.result is not None and want is not NOTHING:
        result = scope.inference.resolved(Unknown(slot=checked.result))
    nodes = tuple(value.node for value in values.values())
    key, kept = scope.random_key(span), _kept(scope) if scope.actions else ()
    return Checked(flow.Invoke(span, result, checked.routine, key, nodes, scope.actions, kept))


def check_action(scope: Scope, action: Action, given: dict[str, ValueType], span: Span) -> CheckedAction:
    """`given` has the type of each parameter, in the order in which the call works them out."""
    level, builder = scope.level, scope.builder
    key = action, tuple((name, identity(value_type)) for name, value_type in given.items())
    if key in level.checked_actions:
        return level.checked_actions[key]
    scope.game.limits.check("calls", len(builder.callers) + 1, "actions inside actions", span.place)
    if builder.callers.count(action) == _MOST_FORMS:
        raise Fault(f"'{action.name}' calls itself with ever new types of values", span.place)
    unit = Unit(f"actions.{action.name}", level.scene is not None)
    routine = flow.Routine(
        Span.at(action.places[0]), action.name, ir.Variable("(key)", RANDOM_KEY, ir.Role.LOCAL, action=action.name), ()
    )
    checked = level.checked_actions[key] = CheckedAction(
        action, routine, unit, ("result", key) if _gives_value(action) else None
    )
    inner = Scope(Builder(unit, level, checked.report, builder.visitor), key=routine.key, guarded=True)
    inner.builder.callers, inner.builder.result = (*builder.callers, action), checked.result
    inner.builder.argument_types, inner.builder.callers_names = tuple(given.values()), [*scope.names, *scope.events]
    inner.names = {name: inner.new_local(name, value_type, routine.span) for name, value_type in given.items()}
    routine.parameters = tuple(local.variable for local in inner.names.values() if isinstance(local, Local))
    with deep_recursion():
        routine.body = builder.visitor.body(inner.announced(), action.codes)
    inner.keep(routine)
    for fault in checked.report.faults if action.takes else ():
        if not fault.notes:
            fault.notes.append(f"the action '{action.name}' is given its values at {span.place}")
    return checked


def _gives_value(action: Action) -> bool:
    for code in action.codes:
        with suppress(Fault):  # checking it will tell
            nodes = (node for line in parse_statements(code).body for node in ast.walk(line))
            if any(isinstance(node, ast.Return) and node.value for node in nodes):
                return True
    return False


def _kept(scope: Scope) -> tuple[ir.Variable, ...]:
    """The locals at a place where the match may wait. An index into `data` would not outlast an edit of it."""
    found = [each for each in scope.names.values() if isinstance(each, Local)]
    for local in found:
        if isinstance(local.type, DataType):
            scope.inference.learn(local.slot, stored_type(local.type))
    return tuple(local.variable for local in found)


def _as_action(statement: ir.Statement) -> Checked:
    return Checked(flow.Do(statement.span, NOTHING, (statement,), ir.Constant(statement.span, BOOL, False)))


@FORMS.add("wait(seconds)", action=True)
def _wait(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """Stops this match, which goes on from here that much later. It takes whole ticks, and at least one."""
    seconds = scope.value(node := arguments(scope, call, ["seconds"])["seconds"], TIMER)
    if seconds.type is BOOL:
        raise scope.fault(node, "wait(...) takes seconds, but this is a condition", "write wait_until(...)")
    ticks = coerce(scope, seconds, TIMER, scope.span(node), "the seconds to wait")
    return _as_action(flow.Wait(scope.span(call), ticks.node, _kept(scope)))


@FORMS.add("wait_until(condition)", action=True)
def _wait_until(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """Stops this match until the condition holds, which is tested now and then once in each tick."""
    span, inner, sites = scope.span(call), enter_loop(scope, call), scope.builder.random_sites
    node = arguments(scope, call, ["condition"])["condition"]
    if isinstance(node, ast.Constant) and node.value not in (0, 1):
        hint = "leave out the quotes" if isinstance(node.value, str) else "for seconds, write wait(...)"
        raise scope.fault(node, "wait_until(...) takes a condition", hint)
    holds = check_as(inner.but(actions=False), node, BOOL, "a condition")
    poll = flow.Wait(span, ir.Constant(span, TIMER, 1.0), _kept(scope))
    turn = inner.turns[-1] if scope.builder.random_sites > sites else None
    return _as_action(flow.While(span, apply(BOOL, operators.NOT, [holds], span).node, (poll,), turn))
