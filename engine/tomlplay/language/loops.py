"""Runs the matches of a rule one at a time, in a generated loop.

With many matches, the loop keeps only what truly depends on their order. What no match can affect is hoisted before
it, and what no match can see is sunk after it. Both of those run as arrays.
"""

from collections.abc import Callable, Container
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from typing import cast

import numpy as np

from tomlplay.base.arrays import Array, Ints
from tomlplay.ecs.world import World
from tomlplay.language.analysis.effects import Effects
from tomlplay.language.analysis.magnitudes import HARMLESS
from tomlplay.language.analysis.sinking import Sunk, sink
from tomlplay.language.backends.array.frames import Frame, Kernel, Step
from tomlplay.language.backends.scalar.compiler import RANK, Column, Loop, LoopOptions, ScalarCompiler, Trace
from tomlplay.language.backends.scalar.emitter import Generated, cells_of
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import deep_recursion, has_loop, walk
from tomlplay.language.library.values import Value, spread
from tomlplay.language.lowering.hoisting import Hoisted, hoist, open_sums
from tomlplay.schema.types import NUMBER

_LARGEST_SPLIT = 2_000  # nodes; the analyses take time in the square of a rule's size
_MOST_TRIES = 16  # at hoisting, in one turn


@dataclass
class Split:
    hoisted: Hoisted
    sunk: Sunk
    before: list[Kernel]
    loop: Generated
    after: Step


class Loops:
    def __init__(self, rule: ir.MatchLoop, effects: Effects, deferred: Callable[[], Container[ir.Node]]) -> None:
        self._rule, self._effects, self._deferred = rule, effects, deferred
        self._scalars = ScalarCompiler(effects)
        self._failed = frozenset[ir.Expression]()
        self.function = cache(lambda options: cast(Loop, self.generate(options).function))  # without the large tree
        self.split = lru_cache(2 * _MOST_TRIES)(self._split)

    def generate(self, options: LoopOptions) -> Generated:
        return self._scalars.loop(self._rule, options, self._deferred() if options.deferring else ())

    @deep_recursion()
    def _split(self, tested: int, exclusive: bool, failed: frozenset[ir.Expression] = frozenset()) -> Split | None:
        rule, effects, arrays = self._rule, self._effects, self._scalars.arrays()
        if len(nodes := walk(rule)) > _LARGEST_SPLIT:
            return None
        untested = replace(rule, conditions=rule.conditions[tested:])
        if loops := has_loop(nodes):  # in which the order of the text is not that of running
            sunk, exclusive = Sunk(untested, [], (), None, 0), False
        else:
            untested = open_sums(untested, effects.game, exclusive=exclusive, failed=failed)
            sunk = sink(untested, effects.game, exclusive=exclusive)
        hoisted = hoist(sunk.rule, effects.game, exclusive=exclusive, failed=failed)
        if loops and not any(isinstance(each.value, ir.Shortlist) for each in hoisted.assignments):
            return None
        before = [arrays.kernel(each.value) for each in hoisted.assignments]
        numbers = frozenset(each.variable for each in hoisted.assignments if each.variable.type is NUMBER)
        loop = self._scalars.loop(hoisted.rule, LoopOptions(long=True, counting=not sunk.passed, harmless=numbers))
        return Split(hoisted, sunk, before, loop, arrays.step(sunk.after))

    def run(self, frame: Frame, options: LoopOptions, trace: Trace | None = None) -> int:
        """The frame's lanes are in the order of their ranks."""
        columns = _columns(frame, {RANK: frame.ranks} if options.deferring else {})
        return self.function(options)(frame.turn, columns, frame.size, trace)

    def run_many(self, frame: Frame, tested: int, *, exclusive: bool) -> int:
        """For many lanes, whose entities are alive."""
        turn, world = frame.turn, frame.world
        options = LoopOptions(tested, long=True, deferring=turn.log is not None)
        split = None if world.internal.storage.stripped or options.deferring else self._begun(frame, tested, exclusive)
        if split is None:
            return self.run(frame, options)
        outputs = {variable: _blank(world, variable, frame.size) for variable in split.sunk.outputs}
        try:
            ran = cast(Loop, split.loop.function)(turn, _columns(frame, {}) | outputs, frame.size, None)
            return int(np.count_nonzero(np.asarray(outputs[split.sunk.passed]))) if split.sunk.passed else ran
        finally:  # the matches before one that faults have done all that they do, and may have an earlier fault
            if outputs:
                frame.values |= {variable: _filled(variable, column) for variable, column in outputs.items()}
                turn.log = {}
                try:
                    split.after(frame)
                finally:
                    turn.commit()
                if turn.fault is not None:
                    raise turn.fault

    @cached_property
    def _searches(self) -> bool:
        return any(isinstance(node, ir.Query) for node in walk(self._rule))

    def _begun(self, frame: Frame, tested: int, exclusive: bool) -> Split | None:
        """With its hoisted part run. What fails, perhaps for a match that would never get to it, stays in the loop.

        Searches count against limits. A rule with any forgets its failures, to count the same after a load.
        """
        run, failed = frame.world.internal.run, self._failed
        spent = run.pairs, run.combinations
        for _ in range(_MOST_TRIES if self._searches else 1):
            split = self.split(tested, exclusive, failed)
            if split is None or not _has_room(frame.world, frame.size * split.sunk.headroom):
                return None
            if (failure := _hoist(split, frame)) is None:
                return split
            run.pairs, run.combinations = spent
            failed |= {failure}
        self._failed = self._failed if self._searches else failed
        return None


def _hoist(split: Split, frame: Frame) -> ir.Expression | None:
    """Gives the first that fails."""
    for assignment, kernel in zip(split.hoisted.assignments, split.before, strict=True):
        try:
            value = frame.values[assignment.variable] = kernel(frame)
        except Exception:  # a plugin's function can raise any
            return assignment.value
        if assignment.variable.type is NUMBER and np.abs(np.asarray(value)).max() >= HARMLESS:
            return assignment.value  # the loop adds these with no check
    return None


def by_rank(frame: Frame) -> Frame:
    ranks = cast(Ints, frame.ranks)
    return frame.subset(ranks.argsort()) if np.count_nonzero(ranks[1:] < ranks[:-1]) else frame


def _has_room(world: World, more: float) -> bool:
    return not more or world.internal.run.living + more <= world.game.limits.entities


def _cells(arrays: Array | tuple[Array, Array]) -> Column:
    return (cells_of(arrays[0]), cells_of(arrays[1])) if isinstance(arrays, tuple) else cells_of(arrays)


def _columns(frame: Frame, more: dict[ir.Variable, Value]) -> dict[ir.Variable, Column]:
    return {each: _cells(spread(value, frame.size, each.type.dtype)) for each, value in (frame.values | more).items()}


def _blank(world: World, output: ir.Variable, size: int) -> Column:
    if output.type.dtype is not object:
        return _cells(spread(output.type.zero, size, output.type.dtype))
    texts = world.internal.run.memory.working()
    texts += [""] * size
    return texts


def _filled(output: ir.Variable, column: Column) -> Value:
    if isinstance(column, tuple):
        return np.asarray(column[0]), np.asarray(column[1])
    return np.fromiter(column, object) if isinstance(column, list) else np.asarray(column)
