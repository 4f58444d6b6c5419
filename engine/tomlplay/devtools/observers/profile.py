"""Where the time of a tick goes."""

from __future__ import annotations

from dataclasses import dataclass
from time import perf_counter
from typing import Any

from tomlplay.devtools.observers.observer import Observer
from tomlplay.ecs.schedule import System
from tomlplay.ecs.world import World
from tomlplay.language.rules import ARRAYS_FROM, Rule

_SHOWN_SHARE = 0.001


@dataclass(eq=False)
class Row:
    kind: str
    """"system" or "rule"."""
    name: str
    one_by_one: str = ""
    """Why a rule's matches cannot run together as arrays, if they cannot."""
    seconds: float = 0.0
    turns: int = 0
    matches: int = 0
    most_matches: int = 0
    """In one turn."""


class Profiler(Observer):
    def __init__(self, inner: Observer | None = None) -> None:
        self.inner = inner or Observer()
        self._rows: dict[Any, Row] = {}
        self._in_rules = 0.0

    def reset(self) -> None:
        self._rows.clear()

    def rows(self) -> list[Row]:
        """Slowest first. A system's time leaves out that of the rules it runs."""
        return sorted(self._rows.values(), key=lambda row: -row.seconds)

    def system(self, system: System, world: World) -> None:
        row = self._rows.get(system.name) or self._rows.setdefault(system.name, Row("system", system.name))
        self._in_rules, start = 0.0, perf_counter()
        self.inner.system(system, world)
        row.seconds += perf_counter() - start - self._in_rules
        row.turns += 1

    def rule(self, rule: Rule, world: World) -> int:
        row = self._rows.get(rule)
        if row is None:
            row = self._rows[rule] = Row("rule", f"{world.scene.name}.{rule.name}", rule.code.strategy.one_by_one)
        start = perf_counter()
        matches = self.inner.rule(rule, world)
        seconds = perf_counter() - start
        self._in_rules += seconds
        row.seconds += seconds
        row.turns += 1
        row.matches += matches
        row.most_matches = max(row.most_matches, matches)
        return matches

    def report(self, ticks: int) -> list[str]:
        rows = self.rows()
        total, ticks = sum(row.seconds for row in rows) or 1.0, max(ticks, 1)
        shown = [row for row in rows if row.matches or row.seconds >= total * _SHOWN_SHARE]
        width = max((len(row.name) for row in shown), default=0)
        lines = [f"{'':6} {'':{width}} {'us/tick':>10} {'ms in all':>10} {'share':>6} {'matches':>11}"]
        for row in shown:
            matches = f"{row.matches:,}" if row.kind == "rule" else ""
            time = f"{row.seconds / ticks * 1e6:>10,.1f} {row.seconds * 1e3:>10,.2f} {row.seconds / total:>6.1%}"
            lines.append(f"{row.kind:6} {row.name:{width}} {time} {matches:>11}".rstrip())
        lines.append(f"{'total':6} {'':{width}} {total / ticks * 1e6:>10,.1f} {total * 1e3:>10,.2f}")
        if slow := sorted((row for row in rows if row.one_by_one), key=lambda row: -row.most_matches):
            lines += ["", f"Rules that run one match at a time (this costs only past {ARRAYS_FROM} matches in a tick):"]
            lines += [f"  {row.name} (at most {row.most_matches:,} in a tick): {row.one_by_one}" for row in slow]
        return lines
