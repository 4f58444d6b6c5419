"""Chooses a back end for each turn of a rule. Its meaning is "one match at a time", and it runs as arrays where that
cannot be told apart.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import cast

import numpy as np

from tomlplay.base.arrays import Ints
from tomlplay.base.faults import Fault
from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.tables import Rows
from tomlplay.ecs.world import Run
from tomlplay.language import matching
from tomlplay.language.analysis.break_even import arrays_from
from tomlplay.language.analysis.effects import ANYTHING, Effects
from tomlplay.language.analysis.joins import plans_of_each
from tomlplay.language.analysis.strategy import Strategy, plan_strategy
from tomlplay.language.backends.array.compiler import ArrayCompiler
from tomlplay.language.backends.array.frames import Frame, Step, Test, narrow, run_lanes
from tomlplay.language.backends.array.searching import Searcher
from tomlplay.language.backends.scalar.compiler import Column, Loop, LoopOptions, ScalarCompiler, Variables
from tomlplay.language.backends.turns import ANYONE, Turn
from tomlplay.language.evaluation import Explainer
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import deep_recursion, walk
from tomlplay.language.library.values import item
from tomlplay.language.live_joins import LiveJoin
from tomlplay.language.loops import Loops, by_rank
from tomlplay.language.lowering.pushdown import pushed_down
from tomlplay.language.triggers import ONCE, Matches

_NARROWEST_WAVE = 1 / 256  # of the matches left; a narrower wave costs more to find than it saves
_IN_ORDER_WEIGHT = 3  # further combinations that one counts for if it runs on its own
_MOST_TRACED = 1_000_000  # combinations; up to this, a tracer is told even of those that an index would skip
_ONLY_MATCH: dict[ir.Variable, Column] = {ir.MATCH_KEY: [0]}

Tracer = Callable[[Variables, int | None], None]
"""Told the variables of each match, and the number of the condition that turns it away, or None before it runs."""
SKIPPED = -2
"""In place of a condition's number, for a match that `while_waiting` drops."""


class RuleCode:
    """Runs a rule that has been lowered. Each form of it is compiled when it is first needed."""

    def __init__(self, game: GamePlan, node: ir.MatchLoop) -> None:
        with deep_recursion():
            self.node, self.inputs = pushed_down(node, game), node.inputs
        self.effects = Effects(game, self.node)
        self._binds_nothing = not (self.inputs.entities or self.inputs.values)
        self._lone = self.inputs.only_each
        self._last_rows: Rows | None = None
        self._columns: dict[ir.Variable, Column] = {}
        self._is_cold = True

    @cached_property
    def arrays_from(self) -> float:
        """Fewer matches than this are quicker one at a time."""
        return arrays_from(self.node)

    @cached_property
    def strategy(self) -> Strategy:
        return plan_strategy(self.node, self.effects)

    @cached_property
    def explainers(self) -> list[Explainer]:
        return [Explainer(self.effects.game, condition) for condition in self.node.conditions]

    @cached_property
    def loops(self) -> Loops:
        return Loops(self.node, self.effects, lambda: self.strategy.deferred)

    @cached_property
    def live_join(self) -> LiveJoin:
        return LiveJoin(self.node, self.effects, self.loops, lambda: self._searchers)

    @cached_property
    def _short_loop(self) -> Loop:
        return self.loops.function(LoopOptions())

    @cached_property
    def _arrays(self) -> ArrayCompiler:
        return ScalarCompiler(self.effects).arrays(self.strategy.deferred)

    @cached_property
    def _searchers(self) -> list[Searcher]:
        return [Searcher(self._arrays, plan) for plan in plans_of_each(self.node, self.effects)]

    @cached_property
    def _tests(self) -> list[Test]:
        return [cast(Test, self._arrays.kernel(condition.value)) for condition in self.node.conditions]

    @cached_property
    def _body(self) -> Step:
        return self._arrays.step(self.node.body)

    @cached_property
    def _width(self) -> int:
        """Each variable is an array, and so is each value that is read or deferred."""
        held = ir.Assign | ir.ReadField | ir.ReadVar | ir.SetVar | ir.AddToVar | ir.AddToField | ir.Argument
        return (
            1 + len(self.inputs.entities) + len(self.inputs.values) + sum(isinstance(n, held) for n in walk(self.node))
        )

    def _warm_up(self, run: Run) -> None:
        """Generating a loop takes ten times as long as making closures, so a rule runs as arrays until it may."""
        if run.generation_quota > 0 or self.strategy.one_by_one:
            run.generation_quota -= 1
            self._is_cold, self.arrays_from = False, arrays_from(self.node)
        else:
            self.arrays_from = 1

    def run(self, turn: Turn, matches: Matches, tracer: Tracer | None) -> int:
        if self._is_cold:
            self._warm_up(turn.world.internal.run)
        if matches is ONCE and tracer is None:  # the commonest cases by far, which need no frame
            if self._binds_nothing and self.arrays_from > 1:
                return self._short_loop(turn, _ONLY_MATCH, 1, None)
            storage, lone = turn.world.internal.storage, self._lone
            if lone and (count := len(rows := storage.members(lone.family))) < self.arrays_from:
                if rows is not self._last_rows:  # storage lists them anew after any change
                    self._last_rows = rows
                    self._columns = {ir.MATCH_KEY: [0] * count, lone.variable: storage.by_id(rows).tolist()}
                return self._short_loop(turn, self._columns, count, None) if count else 0
        exclusive = matching.is_exclusive(self.inputs, matches)
        if self.inputs.each and not (exclusive or tracer) and (ran := self.live_join.run(turn, matches)) is not None:
            return ran
        return sum([self.run_frame(frame, exclusive, tracer) for frame in self.frames(turn, matches, tracer)])

    def frames(self, turn: Turn, matches: Matches, tracer: Tracer | None) -> Iterator[Frame]:
        def joins(total: int) -> list[Searcher] | None:
            return None if tracer and total <= _MOST_TRACED else self._searchers

        in_order = matching.is_exclusive(self.inputs, matches) and bool(self.strategy.one_by_one)
        return matching.frames(turn, self.inputs, matches, width=self._width, in_order=in_order, joins=joins)

    def _traced(self, frame: Frame, tracer: Tracer) -> int:
        ordered = by_rank(frame)

        def trace(match: int, condition: int | None) -> None:
            tracer({variable: item(value, match) for variable, value in ordered.values.items()}, condition)

        return self.loops.run(ordered, LoopOptions(tracing=True), trace)

    def run_frame(self, frame: Frame, exclusive: bool, tracer: Tracer | None = None) -> int:
        """`exclusive` says that each match has one living entity, and no other match has it."""
        if tracer:
            return self._traced(frame, tracer)
        tested, turn = 0, frame.turn
        if frame.size >= self.arrays_from:
            frame, steady = frame if exclusive else matching.living(frame, self.inputs), self.strategy.steady_conditions
            with suppress(Fault):  # the match that has it may never get its turn
                frame, tested = narrow(frame, self._tests[:steady]), steady
        if frame.size < self.arrays_from or self.strategy.one_by_one:
            return self._in_order(frame, tested, exclusive)
        turn.log = {}
        turn.tell(ANYTHING, ANYONE)  # arrays do not say what they change
        try:
            ran = self._wave(frame, tested) if exclusive or not self.strategy.conflicts else self._waves(frame, tested)
        finally:
            turn.commit()
        if turn.fault is not None:
            raise turn.fault
        return ran

    def _in_order(self, frame: Frame, tested: int, exclusive: bool) -> int:
        frame = by_rank(frame) if exclusive else frame  # such frames may be in storage order
        if self.inputs.each and not exclusive:
            frame.world.internal.run.count_combinations(_IN_ORDER_WEIGHT * frame.size)
        if frame.size >= self.arrays_from:
            return self.loops.run_many(frame, tested, exclusive=exclusive)
        return self.loops.run(frame, LoopOptions(tested, deferring=frame.turn.log is not None)) if frame.size else 0

    def _wave(self, frame: Frame, tested: int) -> int:
        """Run matches that cannot affect each other."""
        if tests := self._tests[tested:]:
            frame = run_lanes(frame, lambda lanes: narrow(lanes, tests)) or frame
        if ran := frame.size:
            self._body(frame)
        return ran

    def _waves(self, frame: Frame, tested: int) -> int:
        """Again and again, run every match that is the first one left for all the entities that it conflicts on."""
        ran, turn = 0, frame.turn
        first = np.empty(len(frame.world.internal.storage.ids), np.int64)
        while frame.size:
            columns, ranks = [frame.rows(variable) for variable in self.strategy.conflicts], cast(Ints, frame.ranks)
            for rows in columns:
                first[rows] = ranks
            for rows in columns:
                np.minimum.at(first, rows, ranks)
            ready = first[columns[0]] == ranks
            for rows in columns[1:]:
                ready &= first[rows] == ranks
            wave = ready.nonzero()[0]
            if len(wave) == frame.size >= self.arrays_from:
                return ran + self._wave(frame, tested)
            if len(wave) < max(self.arrays_from, frame.size * _NARROWEST_WAVE):
                if not turn.log and turn.fault is None:  # nothing waits for the rest to be ordered with
                    turn.log = None
                return ran + self._in_order(frame, tested, False)
            ran += self._wave(frame.subset(wave), tested)
            frame = matching.living(frame.subset((~ready).nonzero()[0]), self.inputs)
            if turn.fault is not None:
                frame.keep_before(turn.fault.rank)
        return ran
