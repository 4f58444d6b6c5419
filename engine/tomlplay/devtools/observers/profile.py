"""Where the time of a tick goes."""

from __future__ import annotations

from dataclasses import dataclass
from time import perf_counter

from tomlplay.devtools.observers.observer import Observer
from tomlplay.devtools.observers.searches import searches_in
from tomlplay.devtools.observers.waits import resumed
from tomlplay.ecs.schedule import System
from tomlplay.ecs.world import World
from tomlplay.graphics.canvas import Canvas
from tomlplay.language.rules import Rule

_SHOWN_SHARE = 0.001


@dataclass(eq=False)
class Timing:
    kind: str
    """"system", "painter" or "rule"."""
    name: str
    one_by_one: str = ""
    """Why a rule's matches cannot run together as arrays, if they cannot."""
    rule: Rule | None = None
    seconds: float = 0.0
    turns: int = 0
    matches: int = 0
    resumed: int = 0
    """Matches that went on from a wait, or tested a `wait_until` again."""
    most_matches: int = 0
    """Of either kind, in one turn."""


class Profiler(Observer):
    def __init__(self, inner: Observer | None = None) -> None:
        self.inner = inner or Observer()
        self._timings: dict[tuple[str, str] | Rule, Timing] = {}
        self._in_rules = 0.0

    def reset(self) -> None:
        self._timings.clear()

    def timings(self) -> list[Timing]:
        """Slowest first. A system's time leaves out that of the rules it runs."""
        return sorted(self._timings.values(), key=lambda timing: -timing.seconds)

    def system(self, system: System, world: World) -> None:
        timing = self._timing_of(system)
        self._in_rules, start = 0.0, perf_counter()
        self.inner.system(system, world)
        timing.seconds += perf_counter() - start - self._in_rules
        timing.turns += 1

    def painter(self, painter: System, world: World, canvas: Canvas) -> None:
        timing, start = self._timing_of(painter), perf_counter()
        self.inner.painter(painter, world, canvas)
        timing.seconds += perf_counter() - start
        timing.turns += 1

    def _timing_of(self, system: System) -> Timing:
        if (key := (system.phase, system.name)) not in self._timings:
            plugin = "" if system.built_in else f"{system.plugin}."
            self._timings[key] = Timing(system.kind, plugin + system.name.removeprefix(plugin))
        return self._timings[key]

    def rule(self, rule: Rule, world: World) -> int:
        timing = self._timings.get(rule)
        if timing is None:
            timing = self._timings[rule] = Timing("rule", f"{world.scene.name}.{rule.name}", _one_by_one(rule), rule)
        start = perf_counter()
        matches = self.inner.rule(rule, world)
        seconds = perf_counter() - start
        self._in_rules += seconds
        timing.seconds += seconds
        timing.turns += 1
        timing.matches += matches
        timing.resumed += (woken := resumed(world, rule.name))
        timing.most_matches = max(timing.most_matches, matches, woken)
        return matches

    def report(self, ticks: int) -> list[str]:
        timings = [timing for timing in self.timings() if timing.kind != "painter"]
        total, ticks = sum(timing.seconds for timing in timings) or 1.0, max(ticks, 1)
        shown = [timing for timing in timings if timing.most_matches or timing.seconds >= total * _SHOWN_SHARE]
        width = max((len(timing.name) for timing in shown), default=0)
        lines = [f"{'':6} {'':{width}} {'us/tick':>10} {'ms in all':>10} {'share':>6} {'matches':>11}"]
        lines[0] += f" {'after waits':>11}" * any(timing.resumed for timing in shown)
        for timing in shown:
            woken = f"{timing.resumed:,}" if timing.resumed else ""
            matches = f"{timing.matches:,}" if timing.kind == "rule" else ""
            time = (
                f"{timing.seconds / ticks * 1e6:>10,.1f} {timing.seconds * 1e3:>10,.2f} {timing.seconds / total:>6.1%}"
            )
            lines.append(f"{timing.kind:6} {timing.name:{width}} {time} {matches:>11} {woken:>11}".rstrip())
        lines.append(f"{'total':6} {'':{width}} {total / ticks * 1e6:>10,.1f} {total * 1e3:>10,.2f}")
        if painters := [timing for timing in self.timings() if timing.kind == "painter"]:
            lines += ["", "Painters (us for a scene's frame, without the drawing itself):"]
            lines += [f"  {timing.name}: {timing.seconds / timing.turns * 1e6:,.1f}" for timing in painters]
        if slow := sorted((timing for timing in timings if timing.one_by_one), key=lambda timing: -timing.most_matches):
            lines += ["", "Rules that run one match at a time (this costs only with dozens of matches in a tick):"]
            lines += [
                f"  {timing.name} (at most {timing.most_matches:,} in a tick): {timing.one_by_one}" for timing in slow
            ]
        searches = [f"  {it.name}: {line}" for it in timings if it.rule for line in searches_in(it.rule.program)]
        return lines + ["", "Searches (an index matters only with hundreds of entities):", *searches] * bool(searches)


def _one_by_one(rule: Rule) -> str:
    if (reason := rule.code.strategy.one_by_one) or not (waits := rule.program.waits):
        return reason
    later = waits.going_on(range(len(waits.steps.waits))).strategy.one_by_one
    return later and f"after a wait, {later}"
