"""Play a game many times, with random or scripted input, and report how it went.

With --mod or --set, the game as it was is shown beside the changed one, on the same seeds.
"""

from __future__ import annotations

import itertools
import json
import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.base.faults import Fault, printable, suggest
from tomlplay.cli.options import add_game_options
from tomlplay.cli.scripts import add_script_options, at_least, load_with_script

if TYPE_CHECKING:
    from tomlplay.devtools.sim.report import FaultSummary, Summary
    from tomlplay.devtools.sim.runs import Outcome
    from tomlplay.ecs.plan import GamePlan
    from tomlplay.runtime.load import Loaded

_DEFAULT_SECONDS = 60
_TICKS_WORTH_A_PROCESS = 5_000


def configure(parser: ArgumentParser) -> None:
    add_game_options(parser)
    add = parser.add_argument
    add("--runs", type=at_least(1), default=100, metavar="N", help="how many seeds to play (default: 100)")
    add("--ticks", type=at_least(0), metavar="N", help="the longest run (default: the script's length, or a minute)")
    add_script_options(parser, seed_help="the first run's seed; the others count up from it (default: 0)")
    add("--random", action="store_true", help="add random input to the script's; without a script it is always on")
    add("--until", action="append", default=[], metavar="GOAL", help="end a run at this scene, or when this is true")
    add(
        "--var",
        action="append",
        default=[],
        metavar="NAME",
        help="show this var's spread, or its length's (default: all that vary)",
    )
    add("--jobs", type=at_least(1), metavar="N", help="how many processes to use (default: one for each core)")
    add(
        "--replays",
        type=Path,
        default=Path("faults"),
        metavar="FOLDER",
        help="where to write a replay of each fault (default: faults)",
    )
    add("--json", action="store_true", help="print the report as JSON, and nothing else")


def run(options: Namespace) -> int:
    from tomlplay.devtools.sim.report import report_lines

    with redirect_stdout(sys.stderr):
        summaries, plan = _simulate(options)
    if options.json:
        print(json.dumps(summaries.get("game", summaries), indent=2))
    else:
        print(*map(printable, report_lines(summaries, options.var, plan)), sep="\n")
    return int(bool([*summaries.values()][-1]["faults"]))


def _simulate(options: Namespace) -> tuple[dict[str, Summary], GamePlan]:
    from tqdm import tqdm

    from tomlplay.devtools.sim.report import summary_of
    from tomlplay.devtools.sim.runs import Runner, Trial, simulate
    from tomlplay.runtime.scripts.reading import read_script

    titles = ["before", "after"] if options.mod or options.set else ["game"]
    plain_options = Namespace(**vars(options) | {"parser": None})  # a parser cannot be sent to another process
    load_version = partial(_load_version, plain_options, titles)
    games = list(map(load_version, range(len(titles))))
    options.var = _figure_names(options.var, games[-1].plan)
    ticks = options.ticks
    if ticks is None:
        ticks = (
            read_script(options.script, games[-1].plan.limits).last_tick if options.script and not options.random else 0
        )
        ticks = ticks or round(_DEFAULT_SECONDS * games[-1].plan.tick_rate)
    trial = Trial(ticks, options.script, options.random or not options.script, tuple(options.until))
    runners = [Runner(loaded, trial) for loaded in games]
    runners[-1].check_goals()
    seeds, total = range(options.seed or 0, (options.seed or 0) + options.runs), options.runs * len(titles)
    jobs = options.jobs or min(os.cpu_count() or 1, 1 + total * ticks // _TICKS_WORTH_A_PROCESS)
    outcomes: list[list[Outcome]] = [[] for _ in titles]
    faults: list[dict[str, FaultSummary]] = [{} for _ in titles]
    results = simulate(load_version, runners, seeds, min(jobs, total))
    for number, outcome in tqdm(results, total=total, unit="run", leave=False, disable=None):
        if outcome.fault:
            _note_fault(faults[number], outcome, options.replays, titles[number])
        outcome.replay = b""
        outcomes[number].append(outcome)
    for title, found in zip(titles, faults, strict=True):
        for fault in found.values():
            note = (
                f"in {len(fault['seeds']):,} of {options.runs:,} runs; to see it again, run or play {fault['replay']}"
            )
            note += " with the same --mod" * bool(title == "after" and options.mod)
            print(fault["message"], printable(f"  {note}" if title == "game" else f"  {title}: {note}"), sep="\n")
    summaries = {
        title: summary_of(games[number].plan, outcomes[number], list(faults[number].values()))
        for number, title in enumerate(titles)
    }
    return summaries, games[-1].plan


def _load_version(options: Namespace, titles: list[str], number: int) -> Loaded:
    if titles[number] == "before":
        options = Namespace(**vars(options) | {"mod": [], "set": []})
    return load_with_script(options)[0]


def _note_fault(found: dict[str, FaultSummary], outcome: Outcome, folder: Path, title: str) -> None:
    """Runs that fail at the same place share the replay of the first."""
    from tomlplay.persistence.outputs import REPLAY, may_write, write_output

    if outcome.where not in found:
        name = f"{'' if title == 'game' else f'{title}-'}seed-{outcome.seed}"
        paths = (folder / f"{name}{f'-{number}' * (number > 1)}.toml" for number in itertools.count(1))
        path = next(path for path in paths if may_write(path, REPLAY))
        write_output(path, outcome.replay, REPLAY)
        found[outcome.where] = {"message": outcome.fault, "replay": str(path), "seeds": []}
    found[outcome.where]["seeds"].append(outcome.seed)


def _figure_names(names: list[str], plan: GamePlan) -> list[str]:
    """A list or table stands for its length."""
    from tomlplay.devtools.sim.runs import NUMERIC, length_name
    from tomlplay.schema.collections import CollectionType

    owners = (plan.vars, *(scene.vars for scene in plan.scenes.values()))
    declared = [var for owned in owners for var in owned.values()]
    known = {var.name: length_name(var.name) for var in declared if isinstance(var.type, CollectionType)}
    known |= {name: name for name in (*known.values(), *(var.name for var in declared if var.type in NUMERIC))}
    for name in names:
        if name not in known:
            raise Fault(
                f"there is no var called '{name}' that holds a number, a list or a table", hint=suggest(name, known)
            )
    return [known[name] for name in names]
