"""What many runs add up to."""

from __future__ import annotations

import statistics
from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

from tomlplay.base.faults import is_shared
from tomlplay.devtools.sim.runs import Outcome
from tomlplay.ecs.plan import GamePlan
from tomlplay.language.library.numbers import number_text

_FIGURES = ("min", "p10", "median", "mean", "p90", "max")
_MOST_VARS = 12


class FaultSummary(TypedDict):
    message: str
    replay: str
    """The path of the replay of the first run that had it."""
    seeds: list[int]


class Summary(TypedDict):
    """What `sim --json` prints for one version of a game."""

    runs: int
    endings: dict[str, int]
    scenes: dict[str, int]
    """How many runs reached each."""
    ticks: dict[str, float]
    vars: dict[str, dict[str, float]]
    never_fired: list[str]
    faults: list[FaultSummary]


def summary_of(plan: GamePlan, outcomes: Sequence[Outcome], faults: list[FaultSummary]) -> Summary:
    fired = set[str]().union(*(outcome.fired for outcome in outcomes))
    names = dict.fromkeys(name for outcome in outcomes for name in outcome.values)
    visits = Counter(scene for outcome in outcomes for scene in outcome.scenes)
    rules = [f"{scene.name}.{rule.name}" for scene in plan.scenes.values() for rule in scene.rules]
    return {
        "runs": len(outcomes),
        "endings": dict(Counter(outcome.ending for outcome in outcomes).most_common()),
        "scenes": {scene: visits[scene] for scene in plan.scenes},
        "ticks": _spread([outcome.ticks for outcome in outcomes]),
        "vars": {name: _spread([each.values[name] for each in outcomes if name in each.values]) for name in names},
        "never_fired": [rule for rule in rules if rule not in fired],
        "faults": faults,
    }


def report_lines(summaries: dict[str, Summary], chosen: Sequence[str], plan: GamePlan) -> list[str]:
    """Summaries side by side, under their titles. With no `chosen` vars, those that differ from run to run show."""
    of_no_interest = {name for name, it in plan.scenes.items() if it.abstract or is_shared(it.place)}
    every = list(summaries.values())
    titles = list(summaries) if len(every) > 1 else [""]
    lines = []
    for heading, counts in (
        ("How runs ended", [summary["endings"] for summary in every]),
        ("Runs that reached each scene", [summary["scenes"] for summary in every]),
    ):
        rows = [
            [f"  {name}", *(_share(each.get(name, 0), it["runs"]) for each, it in zip(counts, every, strict=True))]
            for name in dict.fromkeys(name for each in counts for name in each)
            if name not in of_no_interest or any(each.get(name) for each in counts)
        ]
        lines += [*_aligned([[heading, *titles], *rows]), ""]
    rows = [["At the end", *_FIGURES]]
    for name in ("ticks played", *(chosen or _varying(every))):
        for title, summary in zip(titles, every, strict=True):
            spread = summary["ticks"] if name == "ticks played" else summary["vars"].get(name)
            figures = [_number(spread[figure]) if spread else "-" for figure in _FIGURES]
            rows.append([f"  {name}, {title}" if title else f"  {name}", *figures])
    lines += [*_aligned(rows), ""]
    for title, summary in zip(titles, every, strict=True):
        idle = [rule for rule in summary["never_fired"] if rule.partition(".")[0] not in of_no_interest]
        lines.append(f"Rules that never fired{title and f', {title}'}: {', '.join(idle) or 'none'}")
    return lines


def _varying(summaries: list[Summary]) -> list[str]:
    extremes: dict[str, set[float]] = {}
    for summary in summaries:
        for name, spread in summary["vars"].items():
            extremes.setdefault(name, set()).update((spread["min"], spread["max"]))
    return [name for name, values in extremes.items() if len(values) > 1][:_MOST_VARS]


def _spread(values: list[float]) -> dict[str, float]:
    values = sorted(values)
    tenth = (len(values) - 1) // 10
    figures = (
        values[0],
        values[tenth],
        statistics.median(values),
        statistics.mean(values),
        values[-1 - tenth],
        values[-1],
    )
    return dict(zip(_FIGURES, figures, strict=True))


def _share(count: int, runs: int) -> str:
    return f"{count:,} " + f"({number_text(count / runs, '.0%')})".rjust(6)


def _number(value: float) -> str:
    return number_text(value, "," if abs(value) < 1e12 else ".3g", decimals=2)


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["   ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip() for first, *rest in rows]
