"""Turns calls of actions that only work out a value into expressions, in conditions and in groups.

The planner then sees what they test, and a group that calls one still runs as arrays.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar, cast

from tomlplay.language.analysis.calls import Reach
from tomlplay.language.analysis.effects import subject_of
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.building import load, negated
from tomlplay.language.ir.traversal import acts, holds_object, walk, with_children
from tomlplay.schema.types import BOOL

N = TypeVar("N", bound=ir.Node)
_Values = dict[ir.Variable, ir.Expression]

_LARGEST = 300  # nodes that one call may become, with the calls in it


class _Inexpressible(Exception):
    pass


def expressed(root: N) -> N:
    """`root` is a condition, or a statement."""
    nodes = walk(root)
    if not any(isinstance(node, flow.Invoke) for node in nodes):
        return root
    tests = [
        it.test if isinstance(it, ir.Arm) else it for it in nodes if isinstance(it, ir.Arm | ir.Condition | ir.Query)
    ]
    wanted = set(walk(*tests))

    def rewritten(node: ir.Node, members: tuple[ir.Variable, ...]) -> ir.Node:
        members += (node.member,) if isinstance(node, ir.Query) else ()
        changed = with_children(node, lambda part: rewritten(part, members))
        if isinstance(changed, flow.Invoke) and node in wanted and _is_plain(Reach(changed.routine)):
            with suppress(_Inexpressible):
                return _Writer(members).call(changed)
        return changed

    return cast(N, rewritten(root, ()))


def _is_plain(reach: Reach) -> bool:
    return not (reach.is_recursive or reach.draws or any(acts(node) or holds_object(node) for node in reach.nodes))


class _Writer:
    """Each assignment gets a variable of its own, and what follows an `if` goes into each branch."""

    def __init__(self, members: Sequence[ir.Variable]) -> None:
        self._members, self._room = members, _LARGEST

    def call(self, node: flow.Invoke) -> ir.Expression:
        return self._bound(list(zip(node.routine.parameters, node.arguments, strict=True)), node.routine.body, {})

    def _bound(
        self, given: Sequence[tuple[ir.Variable, ir.Expression]], rest: ir.Block, values: _Values
    ) -> ir.Expression:
        values, assignments = dict(values), []
        for variable, value in given:
            if not isinstance(value, ir.Constant | ir.Load):
                held = ir.Variable(variable.name, variable.type, ir.Role.TEMPORARY)
                assignments.append(ir.Assign(value.span, held, value))
                value = load(held, value.span)
            values[variable] = value
        result = self._result(rest, values)
        return ir.Let(result.span, result.type, tuple(assignments), result) if assignments else result

    def _result(self, statements: ir.Block, values: _Values) -> ir.Expression:
        match statements:
            case [flow.Return(value=ir.Expression() as value), *_]:
                return self._value(value, values)
            case [ir.Assign() as first, *rest]:
                return self._bound([(first.variable, self._value(first.value, values))], tuple(rest), values)
            case [ir.If(arms=[arm, *arms]) as first, *rest]:
                others = (ir.If(first.span, tuple(arms), first.otherwise),) if arms else first.otherwise
                test = self._value(arm.test, values)
                return _either(test, self._result((*arm.body, *rest), values), self._result((*others, *rest), values))
        raise _Inexpressible

    def _value(self, node: N, values: _Values) -> N:
        self._room -= 1
        if self._room < 0 or isinstance(node, ir.Query | flow.Do):
            raise _Inexpressible
        if isinstance(node, ir.Load) and node.variable in values:
            return cast(N, replace(values[node.variable], span=node.span))
        if isinstance(node, flow.Invoke):
            arguments = tuple(self._value(each, values) for each in node.arguments)
            return cast(N, self.call(replace(node, arguments=arguments)))
        node = with_children(node, lambda part: self._value(part, values))
        match node:
            case ir.Present(entity=ir.Load() as entity) if subject_of(entity) or entity.variable in self._members:
                return cast(N, entity)
        return node


def _either(test: ir.Expression, then: ir.Expression, otherwise: ir.Expression) -> ir.Expression:
    """A choice of a fixed bool is an `and` or an `or`."""
    for chosen, fixed, other in (test, then, otherwise), (negated(test), otherwise, then):
        if fixed.type is BOOL and isinstance(fixed, ir.Constant):
            return ir.Logical(test.span, BOOL, bool(fixed.value), (chosen if fixed.value else negated(chosen), other))
    return ir.Conditional(test.span, then.type, test, then, otherwise)
