"""Checks that need all of a game's calls: of the actions that nothing calls, and of what the others change."""

from collections.abc import Iterable

from tomlplay.base.faults import Report
from tomlplay.language.analysis.aliasing import check_aliasing
from tomlplay.language.checking.actions import check_action
from tomlplay.language.checking.scope import Action
from tomlplay.language.ir.units import Unit
from tomlplay.language.syntax.parsing import parse_statements
from tomlplay.language.syntax.source import Span
from tomlplay.loading.checking.levels import Level, Program, in_some_level
from tomlplay.schema.types import EntityType, ValueType


def called_actions(program: Program, top: Level) -> set[Action]:
    return {each.action for level in (top, *program.scenes.values()) for each in level.checked_actions.values()}


def check_uncalled(level: Level, action: Action, prefab: str = "") -> None:
    """The types of parameters come from calls, so an action that has any can only be parsed."""
    for code in action.codes:
        parse_statements(code)
    if action.takes:
        return
    own: dict[str, ValueType] = (
        {"self": EntityType(family=level.game.family_of(frozenset([prefab]), prefab))} if prefab else {}
    )

    def attempt(where: Level) -> None:
        checked = check_action(where.scope(action.name, Report()), action, own, Span.at(action.places[0]))
        checked.report.raise_if_failed()
        where.adopt(checked.unit)

    attempt(level) if level.scene else in_some_level(level, attempt)


def check_changes(units: Iterable[Unit], report: Report) -> None:
    """For units that have no faults. It must come before any of them runs."""
    if roots := [part.node for unit in units for part in unit.parts]:
        check_aliasing(roots, report)
