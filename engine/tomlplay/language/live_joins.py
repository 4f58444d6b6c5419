"""Runs a rule whose matches change which combinations of its `each` pass. Each is found once those before have run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from typing import cast

from tomlplay.language import matching
from tomlplay.language.analysis.effects import Effects
from tomlplay.language.analysis.joins import tests_of_each
from tomlplay.language.analysis.tracking import LivePlan
from tomlplay.language.backends.array import searching
from tomlplay.language.backends.array.searching import Searcher
from tomlplay.language.backends.live.index import Variables
from tomlplay.language.backends.live.partners import Partners, partners_in
from tomlplay.language.backends.live.searching import Tracker
from tomlplay.language.backends.scalar.compiler import Column, LoopOptions, ScalarCompiler
from tomlplay.language.backends.turns import Turn
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import deep_recursion
from tomlplay.language.library.values import by_lane
from tomlplay.language.loops import Loops
from tomlplay.language.triggers import Matches

_STEPS_OF_MATCH = 4  # beside those that the scan counts
_SAMPLE = 16  # first searches, which show whether the index would leave few pairs


class LiveJoin:
    def __init__(
        self, rule: ir.MatchLoop, effects: Effects, loops: Loops, searchers: Callable[[], Sequence[Searcher]]
    ) -> None:
        """`searchers` are those of the bindings, which go by what no match can change."""
        self._rule, self._effects, self._loops, self._searchers = rule, effects, loops, searchers
        inputs = rule.inputs
        self._last, self._outer = inputs.each[-1], replace(inputs, entities=inputs.entities[:-1], each=inputs.each[:-1])

    @cached_property
    def _method(self) -> Partners | Tracker | None:
        """None unless it has an index that the searchers lack."""
        member, family = self._last.variable, self._last.family
        with deep_recursion():
            tests, steady = tests_of_each(self._rule), self._searchers()[-1].plan.index if self._searchers() else ""
            if "links" in steady:
                return None
            if not steady and (partners := partners_in(member, family, tests)):
                return partners
            plan = LivePlan(member, tests, self._effects)
        if not plan.index or plan.index in steady:
            return None
        return Tracker(ScalarCompiler(self._effects), self._rule.span, family, lambda: plan)

    @property
    def index(self) -> str:
        """What it searches by, in words."""
        return self._method.plan.index if isinstance(self._method, Tracker) else "links" * bool(self._method)

    def run(self, turn: Turn, matches: Matches) -> int | None:
        """Gives how many matches ran, or None if they are better found beforehand."""
        storage, run, last = turn.world.internal.storage, turn.world.internal.run, self._last
        total = matching.total_of(turn, self._rule.inputs, matches)
        if total < searching.INDEXED_FROM or not (method := self._method):
            return None
        if (index := method.index_for(turn, total // max(storage.count(last.family), 1))) is None:
            return None
        spent, lanes = run.combinations, self._lanes(turn, matches)
        sample = list(islice(lanes, _SAMPLE))
        if 2 * sum(map(index.would_scan, sample)) < len(sample):
            run.combinations = spent
            return None
        loop, ran, stop = self._loops.function(LoopOptions(watched=True)), 0, run.next_id
        guarded = [each.variable for each in self._outer.entities if each.guarded]
        for lane in chain(sample, lanes):
            if not all(storage.alive.item(cast(int, lane[each])) for each in guarded):
                continue
            taken = [lane[each.variable] for each in self._outer.entities]
            columns = {variable: _column(value) for variable, value in lane.items()}
            for row in index.scan(lane, stop):
                if row not in taken:
                    run.budget.spend(_STEPS_OF_MATCH)
                    columns[last.variable] = (row,)
                    ran += loop(turn, columns, 1, None)
        return ran

    def _lanes(self, turn: Turn, matches: Matches) -> Iterator[Variables]:
        """The combinations of all the bindings but the last, in order."""
        frames = matching.frames(
            turn, self._outer, matches, width=1, in_order=True, joins=lambda _: self._searchers()[:-1]
        )
        for frame in frames:
            for values in by_lane(list(frame.values.values()), frame.size):
                yield dict(zip(frame.values, values, strict=True))


def _column(value: object) -> Column:
    return ([value[0]], [value[1]]) if isinstance(value, tuple) else [value]
