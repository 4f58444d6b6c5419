"""Writes actions out where they are called, and makes each wait a statement of its own.

An action that is written out runs as arrays where its rule can. One that calls itself stays a call, and if it waits,
its caller keeps its progress and waits with it.
"""

import itertools
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cache
from typing import TypeVar, cast

from tomlplay.ecs.layout import ID
from tomlplay.language.analysis.calls import Reach
from tomlplay.language.analysis.effects import subject_of
from tomlplay.language.analysis.lookups import is_looked_up, with_late_lookups
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.building import END, equals, forever, load, local, negated, used, when
from tomlplay.language.ir.traversal import children, defined_variables, has_loop, walk, with_children
from tomlplay.language.library import progress
from tomlplay.language.lowering.expressing import expressed
from tomlplay.schema.collections import CollectionType
from tomlplay.schema.types import BOOL, NOTHING, NUMBER, TIMER, EntityType, ValueType

N = TypeVar("N", bound=ir.Node)

_LARGEST = 400  # nodes of an action that does not wait
_MOST_NODES = 4_000  # that are written out in one body, and five times that for actions that wait
_DEEPEST = 12  # loops inside one another, and likewise actions
_DEEPEST_SEARCH = 2  # loops, with those of the caller


class Inliner:
    def __init__(self, lasting: Collection[ir.Variable]) -> None:
        """`lasting` are the bound entities that a match cannot outlive."""
        self.labels = itertools.count(END + 1)
        self._lasting = lasting
        self._reach = cache(lambda routine: Reach(*routine.body))
        self._decided: dict[ir.Node, bool] = {}
        self._out: list[ir.Statement] = []
        self._size = self._loops = 0
        self._kept: tuple[ir.Variable, ...] = ()
        """The locals of the callers of the action that is being written out."""
        self._returns: list[tuple[int, ir.Variable | None]] = []

    def body(self, statements: Iterable[ir.Statement], *, is_action: bool) -> ir.Block:
        """A `return` in a rule becomes a jump to `END`."""
        self._returns = [] if is_action else [(END, None)]
        return self._block(map(expressed, statements))

    def _block(self, statements: Iterable[ir.Statement]) -> ir.Block:
        outer, self._out = self._out, []
        for node in with_late_lookups(list(statements)):
            self._statement(node)
        block, self._out = tuple(self._out), outer
        return block

    def _loop_body(self, statements: Iterable[ir.Statement]) -> ir.Block:
        self._loops += 1
        block = self._block(statements)
        self._loops -= 1
        return block

    def _statement(self, node: ir.Statement) -> None:
        match node:
            case ir.If(arms=[first, *others]):
                later = next((n for n, arm in enumerate(others) if self._needs_lifting(arm.test)), len(others))
                rest = (replace(node, arms=tuple(others[later:])),) if others[later:] else node.otherwise
                arms = [replace(first, test=self._lifted(first.test)), *others[:later]]
                node = replace(
                    node,
                    arms=tuple(replace(arm, body=self._block(arm.body)) for arm in arms),
                    otherwise=self._block(rest),
                )
            case flow.While() if self._needs_lifting(node.test):
                body = when(negated(node.test), flow.Break(node.span)), *node.body
                node = forever(node.span, *self._loop_body(body), turn=node.turn)
            case flow.While():
                node = replace(node, body=self._loop_body(node.body))
            case flow.For():
                node = replace(self._with_parts_lifted(replace(node, body=())), body=self._loop_body(node.body))
            case flow.Return(value=value) if self._returns:
                label, result = self._returns[-1]
                if value:
                    self._statement(ir.Assign(node.span, result, value) if result else ir.Evaluate(node.span, value))
                node = flow.Leave(node.span, label)
            case flow.Wait():
                node = replace(self._with_parts_lifted(node), kept=self._kept + node.kept)
            case _:
                node = self._with_parts_lifted(node)
        if not (isinstance(node, ir.Evaluate) and isinstance(node.action, ir.Constant | ir.Load)):
            self._out.append(node)

    def _waits(self, node: ir.Node) -> bool:
        return any(
            isinstance(it, flow.Wait) or (isinstance(it, flow.Invoke) and self._reach(it.routine).waits)
            for it in walk(node)
        )

    def _can_inline(self, routine: flow.Routine) -> bool:
        reach, nodes = self._reach(routine), walk(*routine.body)
        if routine in reach.callees or len(self._returns) > _DEEPEST:
            return False
        if not reach.waits:
            gains = not has_loop(nodes) or (_searches(nodes) and self._loops + _nesting(routine) <= _DEEPEST_SEARCH)
            return len(nodes) <= _LARGEST and gains and self._size < _MOST_NODES
        return self._size < 5 * _MOST_NODES and self._loops + _nesting(routine) <= _DEEPEST

    def _needs_lifting(self, node: ir.Node) -> bool:
        """Whether an expression holds anything that has to become statements."""
        if node not in self._decided:
            is_lifted = isinstance(node, flow.Wait) or (
                isinstance(node, flow.Invoke) and (self._reach(node.routine).waits or self._can_inline(node.routine))
            )
            is_opaque = isinstance(node, ir.Query | ir.Spawn)  # whose parts run once for each entity
            self._decided[node] = is_lifted or (not is_opaque and any(map(self._needs_lifting, children(node))))
        return self._decided[node]

    def _lifted(self, node: ir.Expression) -> ir.Expression:
        """What is left of it, once the statements have been written that go before."""
        if not self._needs_lifting(node):
            return node
        match node:
            case flow.Do() | ir.Let():
                *statements, last = with_late_lookups(children(node))
                self._out += self._block(cast(list[ir.Statement], statements))
                return self._lifted(cast(ir.Expression, last))
            case ir.Logical():
                result = load(local("test", BOOL), node.span)
                first, *others = (ir.Assign(part.span, result.variable, part) for part in node.parts)
                self._out += self._block(
                    [first, *(when(negated(result) if node.stop_at else result, it) for it in others)]
                )
                return result
            case ir.Conditional():
                return self._choice(node, [node.test], [node.then, node.otherwise])
            case ir.Switch():
                self._statement(ir.Assign(node.span, selector := local("branch", node.selector.type), node.selector))
                return self._choice(
                    node, [equals(selector, n, node.span) for n in range(len(node.branches) - 1)], node.branches
                )
            case flow.Invoke():
                return self._call(self._with_parts_lifted(node))
        return self._with_parts_lifted(node)

    def _choice(
        self, node: ir.Expression, tests: list[ir.Expression], branches: Iterable[ir.Expression]
    ) -> ir.Expression:
        result = _holder("choice", node.type)
        *bodies, last = (
            (ir.Evaluate(it.span, it) if node.type is NOTHING else ir.Assign(it.span, result, it),) for it in branches
        )
        arms = tuple(ir.Arm(node.span, test, body) for test, body in zip(tests, bodies, strict=True))
        self._out += self._block([ir.If(node.span, arms, last)] if arms else last)
        return load(result, node.span)

    def _with_parts_lifted(self, node: N) -> N:
        """The parts before one that is lifted are worked out first, and kept."""
        parts = children(node)
        last = max((number for number, part in enumerate(parts) if self._needs_lifting(part)), default=-1)
        if last < 0:
            return node
        waits, numbers = any(map(self._waits, parts)), itertools.count()

        def change(part: ir.Node) -> ir.Node:
            number = next(numbers)
            part = self._lifted(part) if isinstance(part, ir.Expression) else self._with_parts_lifted(part)
            return self._spilled(part, waits) if number < last else part

        return with_children(node, change)

    def _spilled(self, node: ir.Node, waits: bool) -> ir.Node:
        if isinstance(node, ir.Constant | ir.Load | ir.RandomKey):
            return node
        if not isinstance(node, ir.Expression) or (waits and is_looked_up(node)):
            return with_children(node, lambda part: self._spilled(part, waits))
        if waits and isinstance(node, ir.Present):  # it may be gone by then
            return replace(node, entity=cast(ir.Expression, self._spilled(node.entity, waits)))
        is_id = isinstance(node.type, EntityType) and isinstance(node, ir.EntityId | flow.Use)
        self._out.append(ir.Assign(node.span, variable := _holder("kept", ID.type if is_id else node.type), node))
        return ir.Load(node.span, node.type, variable)

    def _call(self, node: flow.Invoke) -> ir.Expression:
        routine, span, reach = node.routine, node.span, self._reach(node.routine)
        if not self._can_inline(routine):
            return self._awaited(node) if reach.waits else node
        assigned, given = defined_variables(nodes := walk(*routine.body)), dict[ir.Variable, ir.Expression]()
        if reach.draws:
            self._out.append(ir.Assign(span, routine.key, node.key))
        for parameter, value in zip(routine.parameters, node.arguments, strict=True):
            bound = subject_of(value)
            is_steady = isinstance(value, ir.Constant) or bound in self._lasting or (bound and not reach.waits)
            if is_steady and parameter not in assigned:
                given[parameter] = value
            else:
                self._out.append(ir.Assign(span, parameter, value))
        label, result = next(self.labels), _holder("result", node.type)
        outer, self._kept, self._size = self._kept, self._kept + node.kept, self._size + len(nodes)
        self._returns.append((label, None if node.type is NOTHING else result))
        body = self._block(expressed(_substituted(each, given, reach.draws)) for each in routine.body)
        self._returns.pop()
        self._kept = outer
        self._out.append(flow.Region(span, label, body))
        return load(result, span)

    def _awaited(self, node: flow.Invoke) -> ir.Expression:
        span, call = node.span, local(f"call of {node.routine.name}", flow.PROGRESS)
        wait = flow.Wait(span, used(TIMER, progress.TICKS, load(call, span)), self._kept + node.kept)
        going_on = ir.Assign(span, call, flow.Resume(span, flow.PROGRESS, node.routine, load(call, span)))
        self._out.append(ir.Assign(span, call, replace(node, type=flow.PROGRESS)))
        self._out.append(flow.While(span, used(BOOL, progress.IS_PAUSED, load(call, span)), (wait, going_on)))
        if node.type is not NOTHING:
            self._out.append(
                ir.Assign(
                    span, result := _holder("result", node.type), used(node.type, progress.RESULT, load(call, span))
                )
            )
            return load(result, span)
        return ir.Constant(span, NUMBER, 0.0)


def _holder(name: str, value_type: ValueType) -> ir.Variable:
    """For a part of an expression, which can be anything that a var holds."""
    variable = local(name, value_type)
    variable.detaches = isinstance(value_type, CollectionType)
    return variable


def _substituted(node: N, given: dict[ir.Variable, ir.Expression], draws: bool) -> N:
    """A copy, with arguments in place of parameters. Where nothing `draws`, a key that is handed on is unused."""
    changed: ir.Node = node
    match node:
        case ir.Load() if node.variable in given:
            changed = replace(given[node.variable], span=node.span)
        case ir.Present(entity=ir.Load(variable=variable)) if isinstance(given.get(variable), ir.Load):
            changed = replace(given[variable], span=node.span)
        case ir.RandomKey() if not draws:
            changed = replace(node, key=ir.Constant(node.span, node.key.type, 0))
        case _:
            changed = with_children(node, lambda part: _substituted(part, given, draws))
    if isinstance(changed, flow.Wait | flow.Invoke):
        changed = replace(changed, kept=tuple(each for each in changed.kept if each not in given))
    return cast(N, changed)


def _searches(nodes: Iterable[ir.Node]) -> bool:
    """Whether a loop goes through a group. Only one in the rule itself can have a shortlist."""
    return any(isinstance(node, flow.For) and isinstance(node.sources[0], ir.Reduce) for node in nodes)


def _nesting(node: ir.Node) -> int:
    return isinstance(node, flow.For | flow.While) + max(map(_nesting, children(node)), default=0)
