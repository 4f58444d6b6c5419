"""Checks code that comes from outside a game's files: a script's, or the console's."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TypeVar

from tomlplay.base.faults import Fault, Report
from tomlplay.ecs.plan import GamePlan
from tomlplay.language.analysis.aliasing import check_aliasing
from tomlplay.language.checking.scope import CheckedAction, Scope, loaded
from tomlplay.language.checking.statements import check_actions
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.building import END
from tomlplay.language.rules import Program
from tomlplay.language.syntax.source import Code, Span
from tomlplay.loading.checking.levels import Level
from tomlplay.schema.types import EntityType, ValueType

T = TypeVar("T")


def self_variable(game: GamePlan, prefab: str) -> ir.Variable:
    """The `self` of code about one entity. One that a plugin made in esper has no prefab."""
    family = game.family_of(frozenset([prefab]), prefab) if prefab else None
    return ir.Variable("self", EntityType(family=family), ir.Role.BINDING)


def with_self(scope: Scope, itself: ir.Variable | None, span: Span) -> Scope:
    return scope.with_name("self", loaded(itself, span)).but(about=(itself,)) if itself else scope


def check_snippet(level: Level, check: Callable[[Scope], T], node_of: Callable[[T], ir.Node]) -> T:
    """Its own empty lists take their types from it. Those of the game have theirs already."""
    inference, actions = level.inference, level.checked_actions
    level.inference = inference.copy()
    try:
        return _checked(level, check, node_of, actions)
    finally:
        level.inference, level.checked_actions = inference, actions


def _checked(
    level: Level, check: Callable[[Scope], T], node_of: Callable[[T], ir.Node], actions: dict[Hashable, CheckedAction]
) -> T:
    known = level.inference.size
    while True:
        level.checked_actions, report = dict(actions), Report()
        try:
            result = check(level.scope("script", report))
        except Fault as fault:
            report.add(fault)
        if not level.inference.again():
            break
    report.raise_if_failed()
    for name, value_type in _var_types(level.game) if level.inference.size > known else ():
        if level.inference.resolved(value_type) != value_type:
            message = f"nothing in the game puts anything in '{name}', so it has no type to hold this"
            raise Fault(message, node_of(result).span.place, "give it a first item, or fill it in a rule")
    check_aliasing([node_of(result)], report)
    report.raise_if_failed()
    return result


def _var_types(game: GamePlan) -> Iterator[tuple[str, ValueType]]:
    for declared in (game.vars, *(scene.vars for scene in game.scenes.values())):
        yield from ((name, var.type) for name, var in declared.items())
    for prefab in game.prefabs.values():
        yield from prefab.var_types.items()


def check_script_actions(level: Level, codes: Sequence[Code], span: Span, itself: ir.Variable | None) -> Program:
    body = check_snippet(
        level,
        lambda scope: check_actions(with_self(scope, itself, span), codes),
        lambda body: flow.Region(span, END, body),
    )
    program = Program(level.game, "script", ir.MatchLoop(span, ir.Inputs(), (), body))
    if program.waits:
        hint = "emit an event, and let a rule do the waiting"
        raise Fault(
            "only a rule or a button can wait, and this is run from outside",
            program.waits.steps.waits[0].span.place,
            hint,
        )
    return program
