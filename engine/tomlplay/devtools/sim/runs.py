"""Many runs of a game, across processes."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import cast

from tomlplay.base.faults import Fault
from tomlplay.devtools.observers.observer import Observer
from tomlplay.devtools.observers.waits import resumed
from tomlplay.devtools.sim.random_player import RandomPlayer
from tomlplay.ecs.world import World
from tomlplay.language.rules import Rule
from tomlplay.language.syntax.source import Code
from tomlplay.persistence.replays.playback import Playback
from tomlplay.persistence.replays.recorder import game_and_mods, script_bytes, step_of
from tomlplay.runtime.game import Game
from tomlplay.runtime.load import Loaded
from tomlplay.runtime.outside_code import compile_condition
from tomlplay.runtime.scripts.reading import Script, read_script
from tomlplay.schema import types
from tomlplay.schema.collections import Collection, CollectionType
from tomlplay.schema.types import Stored

NUMERIC = (types.NUMBER, types.BOOL, types.TIMER)


def length_name(var: str) -> str:
    """What a report calls the length of a list or table."""
    return f"len({var})"


@dataclass(frozen=True)
class Trial:
    """What every run of a simulation shares."""

    ticks: int
    script: Path | None = None
    random_input: bool = True
    goals: tuple[str, ...] = ()
    """A run ends as soon as one holds. Each is a condition, or the name of a scene."""
    started: str = field(default_factory=lambda: datetime.now().isoformat(timespec="seconds"))


@dataclass(eq=False)
class Outcome:
    seed: int
    ending: str = ""
    ticks: int = 0
    values: dict[str, float] = field(default_factory=dict)
    """The last value of each number var and the last length of each list and table, in scenes that were left too."""
    scenes: list[str] = field(default_factory=list)
    fired: set[str] = field(default_factory=set)
    """Rules, as scene.rule."""
    fault: str = ""
    where: str = ""
    """The fault's place, which tells it from other faults."""
    replay: bytes = b""


class _RunTally(Observer):
    def __init__(self) -> None:
        self.fired: set[tuple[str, str]] = set()
        self.scene_vars: dict[str, dict[str, Stored]] = {}
        """Of the latest world of each scene, the most recently run last. The worlds themselves may be huge."""
        self.game_vars: dict[str, Stored] = {}

    def rule(self, rule: Rule, world: World) -> int:
        ran = rule.run(world)
        if ran or (world.internal.waiting and resumed(world, rule.name)):
            self.fired.add((world.scene.name, rule.name))
            self.scene_vars.setdefault(world.scene.name, world.vars)
            self.game_vars = world.internal.run.vars
        return ran

    def visit(self, world: World) -> None:
        self.scene_vars.pop(world.scene.name, None)
        self.scene_vars[world.scene.name], self.game_vars = world.vars, world.internal.run.vars


class Runner:
    """Plays one game again and again."""

    def __init__(self, loaded: Loaded, trial: Trial) -> None:
        self.loaded, self.trial = loaded, trial
        self.script = read_script(trial.script, loaded.plan.limits) if trial.script else Script()
        self.script.header.setdefault("started", trial.started)

    def play(self, seed: int) -> Outcome:
        outcome, tally, steps = Outcome(seed), _RunTally(), list[dict[str, object]]()
        try:
            playback = Playback(
                self.loaded, self.script, seed=seed, ticks=self.trial.ticks, observer=tally, checkpoints=False
            )
            with closing(playback):
                self._play(playback, outcome, tally, steps)
                if playback.failures:
                    self._record_failure(outcome, "a failed expectation", playback.failures[0], steps)
        except Fault as fault:
            self._record_failure(outcome, "a fault", fault, steps)
        outcome.scenes, outcome.fired = list(tally.scene_vars), {f"{scene}.{rule}" for scene, rule in tally.fired}
        plan = self.loaded.plan
        for scene, own in tally.scene_vars.items():
            values = tally.game_vars | own
            for name, var in (plan.vars | plan.scenes[scene].vars).items():
                if var.type in NUMERIC and name in values:
                    outcome.values[name] = float(cast(float, var.type.decode(values[name], plan)))
                elif isinstance(var.type, CollectionType) and name in values:
                    outcome.values[length_name(name)] = float(len(cast(Collection, values[name])))
        return outcome

    def _play(self, playback: Playback, outcome: Outcome, tally: _RunTally, steps: list[dict[str, object]]) -> None:
        game, world, goals = playback.game, None, dict[str, Callable[[], object]]()
        player = RandomPlayer(outcome.seed) if self.trial.random_input else None
        while True:
            if game.world is not world:
                tally.visit(world := game.world)
                goals = {goal: test for goal in self.trial.goals if (test := _goal_test(game, goal))}
            outcome.ending = next((f"reached {goal}" for goal, test in goals.items() if test()), "")
            if outcome.ending or playback.done:
                cause = "quit" if game.run.finished else "out of time"
                outcome.ending = outcome.ending or f"{cause} in '{game.world.scene.name}'"
                return
            outcome.ticks = playback.tick + 1
            for event in player.act(game) if player else ():
                steps.append(step_of(outcome.ticks, event))
                game.send(event)
            playback.step()
            playback.paint_periodically()

    def _record_failure(self, outcome: Outcome, ending: str, fault: Fault, steps: list[dict[str, object]]) -> None:
        outcome.ending, outcome.fault, outcome.where = ending, str(fault), str(fault.place or fault.message)
        written = dict(self.script.document.data) if self.script.document else {}
        scripted = [
            step | {"until": min(step["until"], outcome.ticks)} if "until" in step else step
            for step in written.pop("steps", ())
            if "hash" not in step and step["tick"] <= outcome.ticks
        ]
        written.pop("rules", None)
        header = written | {
            **game_and_mods(self.loaded.merged),
            "seed": outcome.seed,
            "ticks": outcome.ticks,
            "started": self.script.header["started"],
            "stored": written.get("stored", {"values": {}}),
        }
        outcome.replay = script_bytes(header, steps + scripted)

    def check_goals(self) -> None:
        """A goal must make sense in some scene."""
        with Game(self.loaded, enter=False) as game:
            for goal in set(self.trial.goals) - set(game.plan.scenes):
                faults = []
                for scene in game.plan.scenes.values():
                    game.open_world(scene, 0)
                    try:
                        compile_condition(game, Code.alone(goal, "--until"))
                    except Fault as fault:
                        faults.append(fault)
                if len(faults) == len(game.plan.scenes):
                    raise max(faults, key=lambda fault: "did you mean" in fault.hint)


def _goal_test(game: Game, goal: str) -> Callable[[], object] | None:
    """None where the present scene cannot meet the goal."""
    if goal in game.plan.scenes:
        return (lambda: True) if goal == game.world.scene.name else None
    try:
        test = compile_condition(game, Code.alone(goal, "--until"))
    except Fault:  # it uses the names of another scene
        return None
    return lambda: test() is None


def simulate(
    load: Callable[[int], Loaded], runners: Sequence[Runner], seeds: range, jobs: int
) -> Iterator[tuple[int, Outcome]]:
    """Each seed's outcome for each runner, with its number. `load(number)` must pickle, and load that runner's game."""
    numbers = range(len(runners))
    if jobs == 1:
        yield from ((number, runners[number].play(seed)) for seed in seeds for number in numbers)
        return
    context = multiprocessing.get_context("spawn")
    jobs = min(jobs, _MOST_JOBS_ON_WINDOWS) if sys.platform == "win32" else jobs
    pool = ProcessPoolExecutor(jobs, context, _start_worker, (load, runners[0].trial))
    try:
        for first in range(0, len(seeds), _SEEDS_AT_ONCE):
            tasks = [(number, seed) for seed in seeds[first : first + _SEEDS_AT_ONCE] for number in numbers]
            yield from pool.map(_work, tasks)
    except BrokenProcessPool:
        raise Fault(
            "a process of the simulation was ended from outside", hint="if memory ran out, try --jobs 1"
        ) from None
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


_SEEDS_AT_ONCE = 4096
_MOST_JOBS_ON_WINDOWS = 61  # as many as a pool can wait for
_runner_of: Callable[[int], Runner]


def _start_worker(load: Callable[[int], Loaded], trial: Trial) -> None:
    global _runner_of  # noqa: PLW0603
    _runner_of = cache(lambda number: Runner(load(number), trial))
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C ends a worker with no traceback
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(task: tuple[int, int]) -> tuple[int, Outcome]:
    number, seed = task
    return number, _runner_of(number).play(seed)
