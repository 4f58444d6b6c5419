"""Actions as functions. Each takes the turn, how many actions are running, a random key, and its arguments."""

import sys
from collections.abc import Callable
from functools import cache, cached_property
from typing import cast

from tomlplay.base.faults import Fault
from tomlplay.ecs.plan import GamePlan
from tomlplay.language.analysis.calls import Reach
from tomlplay.language.backends.scalar.emitter import Generated, Term
from tomlplay.language.backends.scalar.values import Writer
from tomlplay.language.backends.turns import Turn
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.building import load, number
from tomlplay.language.ir.traversal import with_children
from tomlplay.language.library import progress
from tomlplay.language.library.progress import Progress
from tomlplay.language.lowering.steps import Steps, restoring

Compile = Callable[[GamePlan, flow.Routine], Generated]

_FRAMES_PER_CALL = 24  # of Python's, where an action calls itself inside a group
_SHALLOW = 8  # actions that need no more of Python's stack than it has


class RoutineCode:
    """One that waits gives a `Progress`, and has a function for going on from each wait."""

    def __init__(self, game: GamePlan, routine: flow.Routine, compile_routine: Compile) -> None:
        self.reach = Reach(*routine.body)
        self._game, self._routine, self._compile = game, routine, compile_routine
        self._after = cache(self._compile_after)

    @cached_property
    def steps(self) -> Steps:
        return Steps(self._routine.body)

    @cached_property
    def generated(self) -> Generated:
        routine = self._routine
        return self._generate((routine.key, *routine.parameters), self.steps.entry(self._pause))

    @cached_property
    def run(self) -> Callable[..., object]:
        return self.generated.function

    def resume(self, turn: Turn, calls: int, paused: Progress) -> object:
        return self._after(paused.wait)(turn, calls, *paused)

    def with_deep_stack(self, function: Callable[..., object], *given: object) -> object:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(min(limit + _FRAMES_PER_CALL * self._game.limits.calls, 2**31 - 1))
        try:
            return function(*given)
        finally:
            sys.setrecursionlimit(limit)

    def _compile_after(self, wait: int) -> Callable[..., object]:
        span, variables, _ = self.steps.waits[wait]
        stored = {each: ir.Variable(name, each.type, ir.Role.INPUT) for name, each in variables.items()}
        first = (restoring(each, load(given, span)) for each, given in stored.items())
        return self._generate(tuple(stored.values()), (*first, *self.steps.after(wait, self._pause))).function

    def _generate(self, parameters: tuple[ir.Variable, ...], body: ir.Block) -> Generated:
        span, routine = self._routine.span, self._routine
        if self.reach.waits:
            body = tuple(cast(ir.Statement, _finishing(each)) for each in (*body, flow.Return(span)))
        return self._compile(self._game, flow.Routine(span, routine.name, routine.key, parameters, body))

    def _pause(self, wait: int, ticks: ir.Expression, kept: dict[str, ir.Expression]) -> ir.Block:
        given = number(wait, ticks.span), ticks, *kept.values()
        return (flow.Return(ticks.span, flow.Use(ticks.span, flow.PROGRESS, progress.PAUSED, given)),)


def _finishing(node: ir.Node) -> ir.Node:
    if isinstance(node, flow.Return) and not (node.value and node.value.type is flow.PROGRESS):
        return flow.Return(
            node.span, flow.Use(node.span, flow.PROGRESS, progress.FINISHED, (node.value,) if node.value else ())
        )
    return node if isinstance(node, ir.Expression) else with_children(node, _finishing)


def write_call(writer: Writer, node: flow.Invoke | flow.Resume, code: RoutineCode, game: GamePlan) -> Term:
    emitter, turn, calls = writer.emitter, writer.emitter.parameters["turn"], writer.meter.calls
    if isinstance(node, flow.Invoke):
        given = [writer.value(node.key) if code.reach.draws else 0, *map(writer.value, node.arguments)]
    else:
        given = [writer.value(node.progress)]
    is_deep = calls is None and (len(code.reach.callees) > _SHALLOW or code.reach.is_recursive)
    depth = (turn.dot("calls") if calls is None else calls) + 1
    with emitter.branch(depth > game.limits.calls):
        emitter.call(_refuse_depth, game, depth)
    function = emitter.term(code).dot("run" if isinstance(node, flow.Invoke) else "resume")
    return emitter.call(*[code.with_deep_stack] * is_deep, function, turn, depth, *given)


def _refuse_depth(game: GamePlan, depth: int) -> None:
    try:
        game.limits.check("calls", depth, "actions inside actions")
    except Fault as fault:
        fault.hint = f"an action that calls itself needs a case in which it returns at once; {fault.hint}"
        raise
