"""Writes the Python for a game's `for` and `while`."""

import ast

from tomlplay.language.analysis import costs
from tomlplay.language.analysis.ownership import ownership
from tomlplay.language.backends.scalar.emitter import Term, Terms
from tomlplay.language.backends.scalar.listing import store
from tomlplay.language.backends.scalar.values import Writer
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import walk
from tomlplay.language.library import intrinsics, lists
from tomlplay.language.library.intrinsics import Intrinsic
from tomlplay.schema.collections import ListType


def write_while(writer: Writer, node: flow.While) -> None:
    emitter, turn = writer.emitter, writer.local(node.turn) if node.turn else None
    if turn:
        emitter.assign(turn, -1)
    with emitter.repeat(lambda body: ast.While(ast.Constant(True), body, [])), writer.meter.in_loop():
        writer.meter.charge(costs.steps_of_turn([node.test, *node.body]), node.span)
        if isinstance(turn, Term):
            emitter.assign(turn, turn + 1)
        if (holds := writer.single(node.test)).constant is not True:
            with emitter.branch(emitter.negate(holds)):
                emitter.do(ast.Break)
        writer.block(node.body)


def write_for(writer: Writer, node: flow.For) -> None:
    emitter, meter, weight = writer.emitter, writer.meter, costs.steps_of_turn(node.body)
    sources, targets = (
        [_source(writer, each, node) for each in node.sources],
        [_target(writer.local(each)) for each in node.variables],
    )
    if is_foreseeable := len(sources) == 1 and costs.is_foreseeable(node):
        steps = emitter.pure_call(len, sources[0])
        meter.expect(steps := steps * weight if weight > 1 else steps)
    items, target = sources[0], targets[0]
    if len(sources) > 1:
        items, target = emitter.pure_call(zip, *sources), ast.Tuple(targets, ast.Store())
    if node.turn:
        items, target = (
            emitter.pure_call(enumerate, items),
            ast.Tuple([_target(writer.local(node.turn)), target], ast.Store()),
        )
    with emitter.repeat(lambda given, body: ast.For(target, given, body or [ast.Pass()], []), items), meter.in_loop():
        if not is_foreseeable:
            meter.charge(weight, node.span)
        writer.block(node.body)
    if is_foreseeable:
        meter.charge(steps)


def _target(variable: Terms) -> ast.expr:
    return (
        ast.Tuple(list(map(_target, variable)), ast.Store())
        if isinstance(variable, tuple)
        else store(variable.register)
    )


def _source(writer: Writer, source: ir.Expression | flow.Range, loop: flow.For) -> Term:
    emitter = writer.emitter
    match source:
        case flow.Range(start=start, stop=stop, step=step):
            ends = start, stop, step
            if all(map(writer.integers.gives, ends)) and isinstance(step, ir.Constant) and step.value:
                return emitter.pure_call(range, *map(writer.integer, ends))
            return emitter.call(lists.bounds, *map(writer.value, ends))
        case flow.Use(
            intrinsic=Intrinsic(name="copy"), arguments=[ir.Constant(type=ListType(is_nested=False)) as written]
        ):
            return writer.single(written)
    items = writer.single(source)
    if ownership(source) is flow.Ownership.BORROWED and any(_may_change(node, source) for node in walk(*loop.body)):
        return emitter.call(lists.listed, writer.meter.budget, items)
    return items


def _may_change(node: ir.Node, items: ir.Expression) -> bool:
    if isinstance(node, flow.Use) and node.intrinsic.changes:
        return node.arguments[node.intrinsic is intrinsics.SET_ITEM].type == items.type
    return isinstance(node, flow.Invoke) and node.may_change
