"""Turns each node into a closure that takes a frame."""

from collections.abc import Callable, Container, Sequence
from typing import cast

import numpy as np
from numpy import ndarray

from tomlplay.base import randomness
from tomlplay.base.arrays import Indices
from tomlplay.base.faults import Fault
from tomlplay.base.randomness import Keys
from tomlplay.language.analysis.effects import Effects
from tomlplay.language.backends.array import fields, reductions, shortlists, spawning, texts
from tomlplay.language.backends.array.frames import (
    Entities,
    Flags,
    Frame,
    Kernel,
    Step,
    Test,
    blamed,
    run_lanes,
    scatter,
)
from tomlplay.language.backends.array.lanewise import ForOne, lanewise
from tomlplay.language.backends.plugins import plugin_call
from tomlplay.language.backends.turns import channel_of, site_key
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import deep_recursion, is_scalar_only
from tomlplay.language.library.values import Lanes, Value, by_lane, gather, lane_count, refuse, spread_lanes
from tomlplay.schema import types


class ArrayCompiler:
    def __init__(self, effects: Effects, for_one: ForOne, deferred: Container[ir.Node] = ()) -> None:
        """`deferred` are the additions to fields that wait for the end of the turn. Changes of vars always do."""
        self.effects = effects
        self._for_one, self._deferred = for_one, deferred

    @deep_recursion()
    def kernel(self, root: ir.Expression) -> Kernel:
        return self.value(root)

    @deep_recursion()
    def step(self, root: ir.Block) -> Step:
        """A fault is left in the frame's turn."""
        return self._block(root)

    def test(self, node: ir.Expression) -> Test:
        return cast(Test, self.value(node))

    def entity(self, node: ir.Expression) -> Callable[[Frame], Entities]:
        return cast(Callable[[Frame], Entities], self.value(node))

    def value(self, node: ir.Expression) -> Kernel:
        if is_scalar_only(node):
            return lanewise(node, self._for_one)
        match node:
            case ir.Constant(value=value):
                return lambda frame: value
            case ir.Load(variable=variable):
                return lambda frame: frame.values[variable]
            case ir.WorldValue(name="pointer"):
                return lambda frame: cast(Value, tuple(frame.world.pointer))
            case ir.WorldValue(name=attribute):
                return lambda frame: cast(float, getattr(frame.world, attribute))
            case ir.ReadVar(var=(name, True)):
                return lambda frame: frame.world.vars[name]
            case ir.ReadVar(var=(name, False)):
                return lambda frame: frame.world.internal.run.vars[name]
            case ir.ReadField():
                return fields.reader(self, node)
            case ir.Apply():
                return self._apply(node)
            case ir.Axis(axis=axis):
                vector = self.value(node.vector)
                return lambda frame: cast(tuple[Lanes, Lanes], vector(frame))[axis]
            case ir.Show():
                return texts.shower(self, node)
            case ir.Join():
                return texts.joiner(self, node)
            case ir.RandomKey():
                return _random_key(node, self.value(node.key))
            case ir.FindEntity():
                stored = self.entity(node.id)
                return lambda frame: fields.find(frame, stored(frame))
            case ir.EntityId() | ir.PrefabOf() | ir.Alive() | ir.IsA() | ir.Present() | ir.Narrow() | ir.Destroy():
                return _of_entity(node, self.entity(node.entity))
            case ir.Let():
                return self._let(node)
            case ir.Logical():
                return _logical([self.test(part) for part in node.parts], node.stop_at)
            case ir.Conditional():
                return self._switch(node, node.test, [node.otherwise, node.then])
            case ir.Switch():
                return self._switch(node, node.selector, node.branches)
            case ir.Reduce():
                return reductions.reducer(self, node)
            case ir.NextId():
                return lambda frame: float(frame.world.internal.run.next_id)
            case ir.Shortlist():
                return shortlists.shortlister(self, node)
            case ir.Call() if not node.function.ordered:
                return self._call(node)
            case ir.Call() | ir.Emit():
                return cast(Kernel, self._in_order(node, [each.value for each in node.arguments]))
            case ir.Make():
                return spawning.maker(self, node)
            case ir.Spawn():
                return spawning.spawner(self, node)
        raise AssertionError(f"no array code for {node.__class__.__name__}")

    def _apply(self, node: ir.Apply) -> Kernel:
        run, span, arguments = node.operation.run, node.span, [self.value(each) for each in node.arguments]

        def apply(frame: Frame) -> Value:
            try:
                return run(*[argument(frame) for argument in arguments])
            except Fault as fault:
                raise frame.blame(fault, span) from None

        return apply

    def _let(self, node: ir.Let) -> Kernel:
        steps, body = [self._statement(each) for each in node.assignments], self.value(node.body)

        def let(frame: Frame) -> Value:
            for step in steps:
                step(frame)
            return body(frame)

        return let

    def _switch(self, node: ir.Expression, selector: ir.Expression, options: Sequence[ir.Expression]) -> Kernel:
        """Each lane runs only the branch whose number, or bool, the selector gives."""
        select, branches = self.entity(selector), [self.value(option) for option in options]

        def switch(frame: Frame) -> Value:
            if not isinstance(chosen := select(frame), ndarray):
                return branches[chosen](frame)
            pieces = []
            for number, branch in enumerate(branches):
                lanes = (chosen == number).nonzero()[0]
                if len(lanes) == len(chosen):
                    return branch(frame)
                if len(lanes):
                    pieces.append(
                        (lanes, branch(frame if isinstance(options[number], ir.Constant) else frame.subset(lanes)))
                    )
            return False if node.type is types.NOTHING else scatter(node.type, len(chosen), pieces)

        return switch

    def _call(self, node: ir.Call) -> Kernel:
        call, function, arguments = (
            plugin_call(node),
            node.function,
            [self.value(each.value) for each in node.arguments],
        )

        def run(frame: Frame) -> Value:
            world, values = frame.world, [argument(frame) for argument in arguments]
            if function.vectorized:
                return call.result(world, call.invoke(world, values, frame.size))
            if not (function.action or lane_count(*values)):
                return call.result(world, call.invoke(world, values, None))
            results = [call.result(world, call.invoke(world, lane, None)) for lane in by_lane(values, frame.size)]
            return False if node.type is types.NOTHING else gather(node.type, results)

        return blamed(run, node.span)

    def _in_order(self, node: ir.Node, given: Sequence[ir.Expression]) -> Step:
        channel, values = channel_of(node), [self.value(each) for each in given]
        return blamed(lambda frame: frame.change(channel, node, *[value(frame) for value in values]), node.span)

    def _statement(self, node: ir.Statement) -> Step:
        match node:
            case ir.Assign(variable=variable):
                value = self.value(node.value)
                return lambda frame: frame.values.__setitem__(variable, value(frame))
            case ir.Evaluate():
                return self.value(node.action)
            case ir.SetVar():
                return self._in_order(node, [node.value])
            case ir.AddToVar():
                return self._in_order(node, [node.amount])
            case ir.SetField():
                return fields.writer(self, node)
            case ir.AddToField():
                return fields.adder(self, node, deferred=node in self._deferred)
            case flow.Suspend():
                given = [self.value(each) for each in node.values]
                return lambda frame: frame.turn.suspend(node, frame.size, frame.ranks, *[each(frame) for each in given])
            case ir.If():
                return self._if(node)
        raise AssertionError(f"no array code for {node.__class__.__name__}")

    def _block(self, statements: ir.Block) -> Step:
        steps = [self._statement(each) for each in statements]

        def block(frame: Frame) -> None:
            for step in steps:
                run_lanes(frame, step)

        return block

    def _if(self, node: ir.If) -> Step:
        arms: list[tuple[Test, Step]] = [(self.test(arm.test), self._block(arm.body)) for arm in node.arms]
        if node.otherwise:
            arms.append((lambda frame: True, self._block(node.otherwise)))
        return lambda frame: _branch(frame, arms, node.merged)


def _branch(frame: Frame, arms: list[tuple[Test, Step]], merged: Sequence[ir.Variable]) -> None:
    """Each lane runs the body of the first arm whose test holds for it."""
    # Every test comes before any body, so that after a fault in a test the statement can be run again.
    chosen: list[tuple[Indices, Step]] = []
    rest = frame
    for test, body in arms:
        holds = spread_lanes(test(rest), rest.size, np.bool_)
        count = np.count_nonzero(holds)
        if count == frame.size:
            body(frame)
            return
        if count:
            lanes = rest.lanes_in(frame)
            chosen.append((lanes[holds], body))
            if count == rest.size or body is arms[-1][1]:
                break
            rest = frame.subset(lanes[~holds])
    parts = [frame.subset(lanes) for lanes, _ in chosen]
    for part, (_, body) in zip(parts, chosen, strict=True):
        body(part)
    for variable in merged:
        pieces = [(each.lanes_in(frame), each.values[variable]) for each in (frame, *parts) if variable in each.values]
        frame.values[variable] = scatter(variable.type, frame.size, pieces)


def _logical(parts: list[Test], stop_at: bool) -> Kernel:
    """Later parts run only for the lanes still undecided."""

    def run(frame: Frame) -> Flags:
        result: Flags = not stop_at
        for part in parts:
            if not isinstance(result, ndarray):
                if (result := part(frame)) is stop_at:
                    break
            elif len(lanes := (~result if stop_at else result).nonzero()[0]):
                result = result.copy()
                result[lanes] = part(frame if len(lanes) == len(result) else frame.subset(lanes))
        return result

    return run


def _random_key(node: ir.RandomKey, salt: Kernel) -> Kernel:
    def key(frame: Frame) -> Value:
        result = randomness.mix(site_key(frame.world, node.site), cast(Keys, salt(frame)))
        for entity in node.entities:
            result = randomness.mix(result, cast(Keys, fields.births(frame, frame.rows(entity.variable))))
        for turn in node.turns:
            result = randomness.mix(result, cast(Keys, randomness.as_salt(cast(float, frame.values[turn.variable]))))
        return result

    return key


def _of_entity(node: ir.Expression, entity: Callable[[Frame], Entities]) -> Kernel:
    match node:
        case ir.EntityId(type=types.NUMBER):
            return lambda frame: fields.ids(frame, entity(frame)) * 1.0
        case ir.EntityId():
            return lambda frame: fields.ids(frame, entity(frame))
        case ir.PrefabOf():
            return lambda frame: fields.prefabs(frame, entity(frame))
        case ir.Alive():
            return lambda frame: fields.alive(frame, entity(frame))
        case ir.IsA(family=family):
            return lambda frame: fields.is_a(frame, entity(frame), family)
        case ir.Destroy():
            return lambda frame: fields.destroy(frame, entity(frame))

    def checked(frame: Frame) -> Entities:
        rows = entity(frame)
        if isinstance(node, ir.Present):
            refuse(rows < 0, node.refusal, node.hint)
        elif isinstance(node, ir.Narrow):
            refuse((rows >= 0) ^ fields.is_a(frame, rows, node.family), node.refusal)
        return rows

    return blamed(checked, node.span)
