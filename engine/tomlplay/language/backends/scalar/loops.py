"""Writes the Python for a game's `for` and `while`."""

import ast
from collections import Counter

from tomlplay.language.analysis import costs
from tomlplay.language.analysis.ownership import ownership, written_items
from tomlplay.language.backends.scalar.emitter import Term, Terms, parts_of
from tomlplay.language.backends.scalar.listing import store
from tomlplay.language.backends.scalar.values import Writer
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import walk
from tomlplay.language.library import intrinsics, lists
from tomlplay.schema import types

_MOST_CONJUNCTS = 16


def write_loop(writer: Writer, node: flow.Loop) -> None:
    if isinstance(node, flow.For):
        _write_for(writer, node)
    else:
        _write_while(writer, node)


def _write_while(writer: Writer, node: flow.While) -> None:
    emitter, turn = writer.emitter, writer.local(node.turn) if node.turn else None
    if turn:
        emitter.assign(turn, -1)
    with emitter.repeat(lambda body: ast.While(ast.Constant(True), body, [])), writer.meter.in_loop():
        writer.meter.charge(costs.steps_of_turn([node.test, *node.body]), node.span)
        if isinstance(turn, Term):
            emitter.assign(turn, turn + 1)
        for holds in writer.conjuncts(node.test, _MOST_CONJUNCTS):
            if holds.constant is not True:
                with emitter.branch(emitter.negate(holds)):
                    emitter.do(ast.Break)
        writer.block(node.body)


def _write_for(writer: Writer, node: flow.For) -> None:
    """Where it can, it counts all its steps at once: beforehand, or if it makes items, once the census can see them."""
    emitter, meter, weight = writer.emitter, writer.meter, costs.steps_of_turn(node.body)
    sources = [
        _source(writer, each, variable, node) for each, variable in zip(node.sources, node.variables, strict=True)
    ]
    variables, turn, body = _named(writer, node)
    is_foreseeable, later = costs.is_foreseeable(node), None
    if is_foreseeable and not (meter.is_repeated and costs.steps_of_short_loop(node)):
        first, *others = (emitter.pure_call(len, each) for each in sources)
        steps = emitter.pure_call(min, first, *others) if others else first
        steps = steps * weight if weight > 1 else steps
        if costs.grows(*body):
            meter.expect(later := steps)
        else:
            meter.charge(steps)
    locals_, items = [writer.local(each) for each in variables], sources[0]
    target = _target(locals_[0])
    if len(sources) > 1:
        items, target = emitter.pure_call(zip, *sources), ast.Tuple(list(map(_target, locals_)), ast.Store())
    if turn:
        locals_.append(writer.local(turn))
        items, target = emitter.pure_call(enumerate, items), ast.Tuple([_target(locals_[-1]), target], ast.Store())
    assigned = [part.register for each in locals_ for part in parts_of(each)]
    loop = emitter.repeat(lambda given, body: ast.For(target, given, body or [ast.Pass()], []), items, assigns=assigned)
    with loop, meter.in_loop():
        if not is_foreseeable:
            meter.charge(weight, node.span)
        writer.block(body)
    if later is not None:
        meter.charge(later)


def _named(writer: Writer, node: flow.For) -> tuple[list[ir.Variable], ir.Variable | None, ir.Block]:
    """Its items, its turn if that is read, and its body. It takes over first statements that only name those."""
    reads = Counter(each.variable for each in walk(*node.body) if isinstance(each, ir.Load))
    names: dict[ir.Variable, ir.Variable] = {}
    for statement in node.body:
        match statement:
            case ir.Assign(variable=name, value=ir.Load(variable=item)) if (
                item in (*node.variables, node.turn)
                and reads[item] == 1
                and name.role is ir.Role.LOCAL
                and name not in names.values()
                and writer.integers.holds(name) == writer.integers.holds(item)
            ):
                names[item] = name
            case _:
                break
    turn = names.get(node.turn, node.turn) if node.turn and reads[node.turn] else None
    return [names.get(each, each) for each in node.variables], turn, node.body[len(names) :]


def _target(variable: Terms) -> ast.expr:
    return (
        ast.Tuple(list(map(_target, variable)), ast.Store())
        if isinstance(variable, tuple)
        else store(variable.register)
    )


def _source(writer: Writer, source: ir.Expression | flow.Range, variable: ir.Variable, loop: flow.For) -> Term:
    emitter = writer.emitter
    match source:
        case flow.Range(start=start, stop=stop, step=step):
            ends = start, stop, step
            if all(map(writer.integers.gives, ends)) and isinstance(step, ir.Constant) and step.value:
                return emitter.pure_call(range, *map(writer.integer, ends))
            return emitter.call(lists.bounds, *map(writer.value, ends))
        case flow.Use() if (written := written_items(source)) is not None:
            return emitter.term(list(map(int, written)) if writer.integers.holds(variable) else written)
        case flow.Use(intrinsic=lists.LISTED, arguments=[ir.Expression(type=types.TEXT) as text]):
            return writer.single(text)
    items = writer.single(source)
    is_borrowed = ownership(source) is flow.Ownership.BORROWED
    if is_borrowed and any(_may_change(writer, node, source) for node in walk(*loop.body)):
        return emitter.call(lists.listed, writer.meter.budget, items)
    return items


def _may_change(writer: Writer, node: ir.Node, items: ir.Expression) -> bool:
    if isinstance(node, flow.Use) and node.intrinsic.changes:
        return writer.aliases.may_be_same(node.arguments[node.intrinsic is intrinsics.SET_ITEM], items)
    return isinstance(node, flow.Invoke) and node.may_change
