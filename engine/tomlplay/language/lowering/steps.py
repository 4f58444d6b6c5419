"""Cuts code at its waits. For each it gives the variables that are kept there, and the code that goes on from it."""

import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, cast

from tomlplay.language.analysis.calls import Reach
from tomlplay.language.analysis.ownership import written_items
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.building import (
    END,
    applied,
    forever,
    is_forever,
    load,
    local,
    negated,
    number,
    used,
    when,
)
from tomlplay.language.ir.printer import Printer
from tomlplay.language.ir.traversal import copied, deep_recursion, free_variables, walk, with_children
from tomlplay.language.library import data, intrinsics, lists, operators
from tomlplay.language.library.operations import Operation
from tomlplay.language.library.values import gather
from tomlplay.language.lowering.detaching import detaching, to_detach
from tomlplay.language.lowering.inlining import Inliner
from tomlplay.language.lowering.jumps import blocks_of, structured
from tomlplay.language.syntax.source import Span
from tomlplay.schema.collections import ListType
from tomlplay.schema.types import BOOL, NUMBER, TEXT, VECTOR, EntityType

WAIT_MARK = "w"
"""Starts the entry of an outline that stands for a wait."""

Pause = Callable[[int, ir.Expression, dict[str, ir.Expression]], ir.Block]
"""Given a wait's number, its ticks, and its variables in stored form by name, gives what stands for it."""
_IN_COLUMNS = (NUMBER, BOOL, TEXT, VECTOR)
_Live = frozenset[ir.Variable]


class WaitPoint(NamedTuple):
    span: Span
    variables: dict[str, ir.Variable]
    """By names that outlast an edit."""
    callee: flow.Routine | None
    """The action whose progress is among them."""


def is_row(variable: ir.Variable) -> bool:
    """An entity from an event or a trigger is held as its id, and any other as its row."""
    return isinstance(variable.type, EntityType) and variable.role not in (ir.Role.INPUT, ir.Role.PROVIDED)


def restoring(variable: ir.Variable, stored: ir.Load) -> ir.Assign:
    return ir.Assign(
        stored.span, variable, ir.FindEntity(stored.span, variable.type, stored) if is_row(variable) else stored
    )


class Steps:
    """Code with no wait has only its `entry`."""

    @deep_recursion()
    def __init__(self, body: ir.Block, inputs: ir.Inputs | None = None) -> None:
        """An action has no `inputs`."""
        given = [
            *(inputs.values.values() if inputs else ()),
            *(each.variable for each in (inputs.entities if inputs else ())),
        ]
        self._gone = {each.variable for each in (inputs.entities if inputs else ()) if not each.guarded}
        self._bound = {each for each in given if each.role is ir.Role.BINDING} | {ir.MATCH_KEY}
        self._given = tuple(each for each in given if each not in self._bound)
        self._is_action = inputs is None
        self._shared = self._given if inputs and inputs.each else ()
        inliner = Inliner(self._bound - self._gone)
        self._is_plain = not any(isinstance(node, flow.Invoke | flow.Wait | flow.Return) for node in walk(*body))
        self._body = body if self._is_plain else inliner.body(body, is_action=self._is_action)
        self._paths: dict[flow.Wait, tuple[tuple[ir.Block, int], ...]] = {}
        """For each wait, the blocks that lead to it and the index in each."""
        if Reach(*body).waits:
            self._body = _Opener(inliner.labels).block(self._body)
            self._find_waits(self._body, ())
        self._numbers = {wait: number for number, wait in enumerate(self._paths)}

    def _find_waits(self, block: ir.Block, path: tuple[tuple[ir.Block, int], ...]) -> None:
        for index, node in enumerate(block):
            if isinstance(node, flow.Wait):
                self._paths[node] = (*path, (block, index))
            for inner in blocks_of(node):
                self._find_waits(inner, (*path, (block, index)))

    @cached_property
    @deep_recursion()
    def waits(self) -> list[WaitPoint]:
        liveness = _Liveness(self._given)
        if self._paths:
            liveness.before(self._body, frozenset())
        order = dict.fromkeys(
            [*self._given, *(it.variable for it in walk(*self._body) if isinstance(it, ir.Assign | ir.Load))]
        )
        rank = {variable: index for index, variable in enumerate(order)}
        points = []
        for wait, path in self._paths.items():
            live = sorted(liveness.at_waits[wait] - self._bound, key=lambda each: (rank.get(each, -1), each.name))
            block, index = path[-1]
            resumed = (it.routine for it in walk(*block[index + 1 : index + 2]) if isinstance(it, flow.Resume))
            points.append(WaitPoint(wait.span, _named(live), next(resumed, None)))
        return points

    @cached_property
    @deep_recursion()
    def outline(self) -> list[str]:
        """A short mark for each statement, by which the waits of an edited version are found again."""
        simple = (it for it in walk(*self._body) if isinstance(it, ir.Statement) and not blocks_of(it))
        return [
            WAIT_MARK * isinstance(node, flow.Wait) + _mark(Printer().lines([node])[0])
            for node in simple
            if not isinstance(node, flow.Leave)
        ]

    @deep_recursion()
    def entry(self, pause: Pause) -> ir.Block:
        return self._body if self._is_plain else structured(self._paused(self._body, pause, ()))

    @deep_recursion()
    def after(self, wait: int, pause: Pause) -> ir.Block:
        """What goes on from a wait, once its variables have their values."""
        rest: ir.Block = ()
        for block, index in reversed(list(self._paths.values())[wait]):
            node = block[index]
            rest = (replace(node, body=rest),) if isinstance(node, flow.Region) else rest
            rest += block[index if isinstance(node, flow.While) else index + 1 :]
        return structured(self._paused(rest, pause, self._gone))

    def _at_wait(self, node: flow.Wait, ticks: ir.Expression, pause: Pause) -> ir.Block:
        """An action leaves the copying to its rule, which has the variables of all its callers too."""
        span, variables, callee = self.waits[index := self._numbers[node]]
        first, stored = list[ir.Statement](), {each: _stored(each, span) for each in variables.values()}
        if not self._is_action and (detached := to_detach(stored, callee, self._shared)):
            making, copies = detaching(detached, span)
            first += ir.Assign(span, length := local("ticks", ticks.type), ticks), making
            ticks, stored = load(length, span), stored | copies
        return *first, *pause(index, ticks, {name: stored[each] for name, each in variables.items()})

    def _paused(self, block: ir.Block, pause: Pause, gone: Collection[ir.Variable]) -> ir.Block:
        """A copy in which each wait ends the run. Random numbers no longer depend on entities that are `gone`."""

        def rewritten(statements: ir.Block) -> Iterator[ir.Statement]:
            for node in statements:
                if isinstance(node, flow.Wait):
                    yield from self._at_wait(node, cast(ir.Expression, plain(node.ticks)), pause)
                    return
                if isinstance(node, ir.If):
                    arms = (
                        replace(arm, test=cast(ir.Expression, plain(arm.test)), body=tuple(rewritten(arm.body)))
                        for arm in node.arms
                    )
                    yield replace(node, arms=tuple(arms), otherwise=tuple(rewritten(node.otherwise)))
                elif isinstance(node, flow.Region | flow.For | flow.While):
                    yield replace(cast(flow.Region, plain(replace(node, body=()))), body=tuple(rewritten(node.body)))
                else:
                    yield cast(ir.Statement, plain(node))

        def plain(node: ir.Node) -> ir.Node:
            if isinstance(node, ir.RandomKey):
                return replace(node, entities=tuple(each for each in node.entities if each.variable not in gone))
            return with_children(node, plain)

        return tuple(rewritten(block))


def _mark(line: str) -> str:
    return f"{zlib.crc32(line.encode(errors='replace')) >> 8:x}"


def _stored(variable: ir.Variable, span: Span) -> ir.Expression:
    value = load(variable, span)
    return ir.EntityId(span, variable.type, value) if is_row(variable) else value


def _named(variables: Iterable[ir.Variable]) -> dict[str, ir.Variable]:
    named, counts = {}, Counter[str]()
    for variable in variables:
        name = ".".join(filter(None, (variable.action or variable.event, variable.name)))
        counts[name] += 1
        named[f"{name} {counts[name]}" if counts[name] > 1 else name] = variable
    return named


class _Opener:
    """Spells out each loop that waits, so that all its state is in variables and all its jumps go to labels."""

    def __init__(self, labels: Iterator[int]) -> None:
        self._labels = labels

    def block(self, statements: ir.Block, jumps: dict[type, int] | None = None) -> ir.Block:
        return tuple(each for node in statements for each in self._statement(node, jumps))

    def _statement(self, node: ir.Statement, jumps: dict[type, int] | None) -> ir.Block:
        match node:
            case flow.Break() | flow.Continue() if jumps:
                return (flow.Leave(node.span, jumps[node.__class__]),)
            case ir.If():
                arms = tuple(replace(arm, body=self.block(arm.body, jumps)) for arm in node.arms)
                return (replace(node, arms=arms, otherwise=self.block(node.otherwise, jumps)),)
            case flow.Region():
                return (replace(node, body=self.block(node.body, jumps)),)
            case flow.For() | flow.While() if any(isinstance(each, flow.Wait) for each in walk(*node.body)):
                return self._loop(node)
        return (node,)

    def _loop(self, node: flow.For | flow.While) -> ir.Block:
        span, jumps = node.span, dict[type, int](zip((flow.Break, flow.Continue), self._labels, strict=False))
        turn = node.turn or (local("turn", NUMBER) if isinstance(node, flow.For) else None)
        before: list[ir.Statement] = [ir.Assign(span, turn, number(-1, span))] if turn else []
        head: list[ir.Statement] = (
            [ir.Assign(span, turn, applied(NUMBER, operators.ADD, load(turn, span), number(1, span)))] if turn else []
        )
        leave = flow.Leave(span, jumps[flow.Break])
        if isinstance(node, flow.For) and turn:
            for source, variable in zip(node.sources, node.variables, strict=True):
                first, count, item = _counted(source, variable, turn)
                before += first
                head += (
                    when(applied(BOOL, operators.AT_LEAST, load(turn, span), count), leave),
                    ir.Assign(span, variable, item),
                )
        elif isinstance(node, flow.While) and not is_forever(node):
            head.append(when(negated(node.test), leave))
        body = flow.Region(span, jumps[flow.Continue], self.block(node.body, jumps))
        return *before, flow.Region(span, jumps[flow.Break], (forever(span, *head, body),))


def _counted(
    source: ir.Expression | flow.Range, variable: ir.Variable, turn: ir.Variable
) -> tuple[ir.Block, ir.Expression, ir.Expression]:
    """What a loop does first for one of its sources, how many items that has, and the item of a turn."""
    span, now = source.span, load(turn, source.span)
    if isinstance(source, flow.Range):
        start, stop, step = (load(local(name, NUMBER), span) for name in ("start", "stop", "step"))
        first = [
            ir.Assign(span, it.variable, value)
            for it, value in zip((start, stop, step), (source.start, source.stop, source.step), strict=True)
        ]
        first.append(
            ir.Assign(span, count := local("count", NUMBER), applied(NUMBER, lists.RANGE_LENGTH, start, stop, step))
        )
        return (
            tuple(first),
            load(count, span),
            applied(NUMBER, operators.ADD, copied(start), applied(NUMBER, operators.MULTIPLY, now, step)),
        )
    if (written := written_items(source)) and variable.type in _IN_COLUMNS:  # then arrays can run the loop
        column = gather(variable.type, written)
        item_at = Operation("item", lambda p, index: data.in_column(p, column, p.whole(index)))
        return (), number(len(written), span), applied(variable.type, item_at, now)
    items = local("items", ListType(item=variable.type))
    items.detaches, is_group = variable.detaches, isinstance(source, ir.Reduce)
    snapshot = ir.Assign(span, items, used(items.type, lists.IDS if is_group else lists.LISTED, source))
    item: ir.Expression = used(variable.type, intrinsics.ITEM, load(items, span), now)
    return (
        (snapshot,),
        used(NUMBER, intrinsics.LENGTH, load(items, span)),
        ir.FindEntity(span, variable.type, item) if is_group else item,
    )


class _Liveness:
    """Works backwards, to find the variables that may be read before they are next assigned."""

    def __init__(self, always: Iterable[ir.Variable]) -> None:
        self.at_waits: dict[flow.Wait, _Live] = {}
        self._always = frozenset(always)
        self._targets: dict[int | type, _Live] = {END: frozenset()}

    def before(self, block: ir.Block, after: _Live) -> _Live:
        for node in reversed(block):
            after = self._before(node, after)
        return after

    def _before(self, node: ir.Statement, after: _Live) -> _Live:
        match node:
            case flow.Leave():
                return self._targets[node.label]
            case flow.Break() | flow.Continue():
                return self._targets[node.__class__]
            case flow.Region():
                self._targets[node.label] = after
                return self.before(node.body, after)
            case ir.If():
                ways = [self.before(block, after) for block in blocks_of(node)]
                return frozenset(free_variables(*(arm.test for arm in node.arms))).union(*ways)
            case flow.For() | flow.While():
                return self._loop(node, after)
            case ir.Assign():
                return (after - {node.variable}).union(free_variables(node.value))
            case flow.Wait():
                after = self.at_waits[node] = after.union(node.kept, self._always)
            case flow.Return():
                after = frozenset()
        return after.union(free_variables(node))

    def _loop(self, node: flow.For | flow.While, after: _Live) -> _Live:
        outer, own = dict(self._targets), {node.turn, *(node.variables if isinstance(node, flow.For) else ())}
        head = frozenset() if is_forever(node) else after
        head = head.union(free_variables(node.test) if isinstance(node, flow.While) else ())
        for _ in range(1 + any(isinstance(each, flow.Wait) for each in walk(node))):  # a wait needs the whole answer
            self._targets |= {flow.Break: after, flow.Continue: head}
            head = (head | self.before(node.body, head)) - own
        self._targets = outer
        return head.union(free_variables(*node.sources) if isinstance(node, flow.For) else ())
