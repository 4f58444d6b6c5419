"""Checks the rules that wait for events, whose fields take their types from the `emit`s."""

from collections.abc import Iterable

from tomlplay.base.faults import Fault, Report
from tomlplay.ecs.plan import GamePlan
from tomlplay.language.analysis.uses import Usage
from tomlplay.language.checking.inference import identity
from tomlplay.language.checking.names import UnsentField
from tomlplay.language.syntax.recovery import lone_names_in
from tomlplay.loading.checking.rules import Pass, SceneRules
from tomlplay.loading.files.tree import Node


def check_listeners(game: GamePlan, scenes: list[SceneRules], broken: list[Node]) -> None:
    """Some `emit`s may be in these very rules, so they are checked until no event changes.

    `broken` are the other tables that have a fault. A field that one of those may send is not reported as missing.
    """
    for _ in range(game.limits.chain_depth):
        before, this_pass = _signature(game), Pass()
        failed = [(node, scene.report, report) for scene in scenes for node, report in scene.check_listeners(this_pass)]
        if _signature(game) == before:
            break
    sends = {node: _may_send([node]) for node, _, _ in failed}
    lost, waiting = _may_send(broken), failed
    while waiting:  # causes come before what follows from them
        suspects = set[str]().union(*(sends[node] for node, _, _ in waiting))
        causes = [each for each in waiting if not _all_missed_in(each[2].faults, suspects - lost)] or waiting[:1]
        for _, into, report in causes:
            for fault in report.faults:
                if not _all_missed_in([fault], lost):
                    into.add(fault)
        lost = lost.union(*(sends[node] for node, _, _ in causes))
        waiting = [each for each in waiting if each not in causes]


def check_fields(usage: Usage, report: Report) -> None:
    for (event, field), read in usage.event_reads.items():
        for emit in usage.emits.get(event, ()):
            if all(argument.name != field for argument in emit.arguments):
                message = f"this sends '{event}' without '{field}', which the rule at {read.place} reads"
                report.error(message, emit.span.place, f"add {field}=...")


def _signature(game: GamePlan) -> list[object]:
    return [(name, key, identity(each)) for name, fields in game.events.items() for key, each in fields.items()]


def _may_send(tables: Iterable[Node]) -> set[str]:
    """Code with a fault has no IR, so the names in it must serve."""
    return {name for table in tables for text in table.texts(skip=("on",)) for name in lone_names_in(text)}


def _all_missed_in(faults: list[Fault], events: set[str]) -> bool:
    return bool(faults) and all(isinstance(fault, UnsentField) and fault.event in events for fault in faults)
