"""A rule, or the `do` of a button, at run time. Each is lowered and compiled when it is first needed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import cast

from tomlplay.base.faults import Fault, Place
from tomlplay.base.limits import out_of_memory
from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.world import World
from tomlplay.language import matching
from tomlplay.language.backends.scalar.compiler import Variables
from tomlplay.language.backends.turns import Turn
from tomlplay.language.dispatch import RuleCode, Tracer
from tomlplay.language.evaluation import Procedure
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import deep_recursion
from tomlplay.language.lowering.expressing import expressed
from tomlplay.language.lowering.steps import Steps
from tomlplay.language.triggers import Find, Matches
from tomlplay.language.waiting.admission import WhileWaiting
from tomlplay.language.waiting.waits import Waits


class Program:
    """What the scenes that inherit a rule share."""

    def __init__(self, game: GamePlan, name: str, node: ir.MatchLoop, while_waiting: WhileWaiting = "also") -> None:
        self.node = node
        """As it was checked."""
        self._game, self._name, self._while_waiting = game, name, while_waiting

    @cached_property
    def _steps(self) -> Steps:
        return Steps(self.node.body, self.node.inputs)

    @cached_property
    def waits(self) -> Waits | None:
        if not self._steps.waits:
            return None
        return Waits(self._game, self._name, self.node.inputs, self._steps, self._while_waiting)

    @cached_property
    def _body(self) -> ir.Block:
        return self.waits.entry() if self.waits else self._steps.entry(lambda *_: ())

    @cached_property
    def code(self) -> RuleCode:
        with deep_recursion():
            conditions = tuple(map(expressed, self.node.conditions))
        return RuleCode(self._game, replace(self.node, conditions=conditions, body=self._body))

    @cached_property
    def _procedure(self) -> Procedure:
        return Procedure(self._game, self.node.span, self._body)

    def run_once(self, world: World, variables: Variables) -> None:
        """For code that has no trigger."""
        turn = self._procedure(world, variables)
        if self.waits:
            self.waits.file(turn)

    def run_waiting(self, turn: Turn, matches: Matches, tracer: Tracer | None) -> int:
        """The new matches of a rule that can wait."""
        code, waits, ran = self.code, cast(Waits, self.waits), 0
        if tracer is None and waits.admission.skips_all(turn.world):
            return 0
        exclusive = matching.is_exclusive(code.inputs, matches)
        for frame in code.frames(turn, matches, tracer):
            for part in waits.admission.admitted(frame, tracer, are_distinct=matches.count == 1):
                ran += code.run_frame(part, exclusive, tracer)
                waits.file(turn)
        return ran


class Rule:
    """A rule of one scene."""

    def __init__(self, name: str, place: Place, trigger: str, build_find: Callable[[], Find], program: Program) -> None:
        self.name, self.place, self.trigger, self.program = name, place, trigger, program
        self._build_find = build_find
        self._find: Find = self._first_find
        self._run: Callable[[Turn, Matches, Tracer | None], int] = self._first_run

    @property
    def code(self) -> RuleCode:
        return self.program.code

    def _first_find(self, world: World) -> Matches | None:
        self._find = self._build_find()
        return self._find(world)

    def _first_run(self, turn: Turn, matches: Matches, tracer: Tracer | None) -> int:
        self._run = self.program.run_waiting if self.program.waits else self.program.code.run
        return self._run(turn, matches, tracer)

    def run(self, world: World, tracer: Tracer | None = None) -> int:
        """Take a turn, and give the number of new matches that ran. Those that have waited go first."""
        try:
            if waits := self.program.waits if world.internal.waiting else None:
                asked = world.requested
                waits.resume(world)
                if world.requested is not asked and waits.admission.policy == "skip":
                    return 0  # the match that has left the scene would begin again, up to its wait
            if not (matches := self._find(world)) or not matches.count or (self.trigger == "start" and world.ticks):
                return 0
            return self._run(Turn(world), matches, tracer)
        except Fault as fault:
            raise fault.at(self.place) from None
        except MemoryError:
            raise out_of_memory().at(self.place) from None
        except Exception as error:
            error.add_note(f"in the rule '{self.name}', at {self.place}")
            raise


def waits_in(world: World, name: str) -> Waits | None:
    """Of the rule or button whose matches a scene files under a name."""
    if find := _waiter(world, name):
        return cast(Waits | None, find())
    return next((cast(Rule, rule).program.waits for rule in world.scene.rules if rule.name == name), None)


def resume_others(world: World) -> None:
    """Have the matches go on that are no rule's. They follow the rules, in the order of their names."""
    for name in sorted(world.internal.waiting):
        if _waiter(world, name) and (waits := waits_in(world, name)):
            waits.resume(world)


def _waiter(world: World, name: str) -> Callable[[], object] | None:
    return world.game.waiters.get((world.scene.name, name)) or world.game.waiters.get((None, name))
