"""Loads a game: its files, its plugins, and then its plan."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.base.allocator import without_collecting
from tomlplay.base.faults import Fault, Faults, GiveUp, Report
from tomlplay.base.limits import Limits
from tomlplay.ecs.app import App
from tomlplay.ecs.plan import GamePlan, RulePlan
from tomlplay.ecs.registry import Registry
from tomlplay.language.analysis.uses import Usage
from tomlplay.language.checking.inference import Inference
from tomlplay.loading.checking.causes import blame_quotes, drop_guessed, point_at_texts
from tomlplay.loading.checking.checker import Checker
from tomlplay.loading.checking.levels import Level
from tomlplay.loading.checking.warnings import warn
from tomlplay.loading.merging.mods import Merged, load_tree
from tomlplay.runtime.plugins.finding import Consent, blame_unnamed_plugins, build_app
from tomlplay.runtime.plugins.guards import guarding

if TYPE_CHECKING:
    from tomlplay.translation.languages import Languages

_DEFAULT_LIMITS = Limits()


@dataclass(eq=False, frozen=True)
class Loaded:
    plan: GamePlan
    merged: Merged
    warnings: list[Fault]
    top: Level
    plugin_files: list[Path]
    """The Python files of the game's own that were run."""

    @property
    def usage(self) -> Usage:
        return self.top.program.usage

    @cached_property
    def languages(self) -> "Languages | None":
        """None for a game that has only the engine's own, English."""
        if self.merged.language == "en" and not self.merged.language_files:
            return None
        from tomlplay.translation.languages import Languages

        return Languages(self.merged, self.plan, self.usage)

    def level(self, scene: str) -> Level:
        """The names that code in a scene sees."""
        return self.top.program.scenes[scene]

    def trigger_text(self, scene: str, rule: RulePlan) -> str:
        """A rule's `on`, as it is written."""
        written = self.merged.root.find("scenes", scene, "rules", rule.name, "on")
        return str(written.value) if written else rule.trigger


def load_game(
    game: str | Path,
    mods: Sequence[str | Path] = (),
    sets: Sequence[str] = (),
    *,
    limits: Limits = _DEFAULT_LIMITS,
    plugins: Sequence[Callable[[App], None]] = (),
    consent: Consent | None = None,
) -> Loaded:
    """Raises `Faults` with everything that is wrong. `plugins` are installed besides those that the game names."""
    report = Report()
    merged = load_tree(game, mods, sets, limits, report)
    try:
        app, plugin_files = build_app(merged, plugins, consent)
    except Fault as fault:  # without its plugins, the rest of the game would only give misleading faults
        report.add(fault)
        raise Faults(report.faults) from None
    if not merged.complete:
        report.raise_if_failed()
    return check_tree(merged, app, limits, report, plugin_files)


def fault_without_python(game: Path, mods: Sequence[Path], limits: Limits) -> Fault | None:
    """Runs none of the game's own Python, so it finds nothing in a game that has some."""
    refused: list[Path] = []

    def refuse(path: Path, digest: str) -> bool:
        refused.append(path)
        return False

    try:
        load_game(game, mods, limits=limits, consent=refuse)
    except Fault as fault:
        return None if refused else fault
    return None


def check_merged(merged: Merged, like: GamePlan) -> Loaded:
    """Check a tree that is merged already, with the plugins and limits of another game."""
    return check_tree(merged, like.app, like.limits, Report(), [])


def _run_checker(merged: Merged, app: Registry, limits: Limits, report: Report) -> Checker:
    """Only checking shows which components the code uses, and what its empty lists hold, so it may take more passes."""
    switched, inference, before_guessing = frozenset[tuple[str, str]](), Inference(), report
    while True:
        checker = Checker(merged, app, limits, report.copy(), switched, inference)
        checker.check()
        before_guessing = before_guessing if inference.has_guessed else checker.report
        with checker.report.catching(merged.root.place):
            if inference.again():
                continue
        if not checker.missed_switches:
            drop_guessed(checker.report, before_guessing)
            return checker
        switched |= checker.missed_switches


@without_collecting()
def check_tree(merged: Merged, app: Registry, limits: Limits, report: Report, plugin_files: list[Path]) -> Loaded:
    with guarding(app, "loading"):
        try:
            checker = _run_checker(merged, app, limits, report)
        except GiveUp as stop:
            raise Faults([fault.at(merged.root.place) for fault in stop.faults]) from None
    report = checker.report
    blame_quotes(merged.root, checker.program.usage, report)
    point_at_texts(merged.root, checker.program.usage, report)
    blame_unnamed_plugins(merged, app, report)
    report.raise_if_failed()
    warn(checker.game, merged, checker.program, report)
    return Loaded(checker.game, merged, report.faults, checker.top, plugin_files)
