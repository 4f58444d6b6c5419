"""Checks code that comes from outside a game's files: a script's, or a watch in the inspector."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from tomlplay.base.faults import Fault, Report
from tomlplay.language.analysis.aliasing import check_aliasing
from tomlplay.language.checking.scope import Scope
from tomlplay.language.checking.statements import check_actions
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.lowering.building import END
from tomlplay.language.rules import Program
from tomlplay.language.syntax.source import Code, Span
from tomlplay.loading.checking.levels import Level

T = TypeVar("T")


def check_snippet(level: Level, check: Callable[[Scope], T], node_of: Callable[[T], ir.Node]) -> T:
    """Its own empty lists take their types from it. Those of the game have theirs already."""
    while True:
        known, report = dict(level.checked_actions), Report()
        try:
            result = check(level.scope("script", report))
        except Fault as fault:
            report.add(fault)
        if not level.inference.again():
            break
        level.checked_actions = known
    report.raise_if_failed()
    check_aliasing([node_of(result)], report)
    report.raise_if_failed()
    return result


def check_script_actions(level: Level, codes: Sequence[Code], span: Span) -> Program:
    body = check_snippet(level, lambda scope: check_actions(scope, codes), lambda body: flow.Region(span, END, body))
    program = Program(level.game, "script", ir.MatchLoop(span, ir.Inputs(), (), body))
    if program.waits:
        hint = "emit an event, and let a rule do the waiting"
        raise Fault(
            "only a rule or a button can wait, and this is run from outside",
            program.waits.steps.waits[0].span.place,
            hint,
        )
    return program
