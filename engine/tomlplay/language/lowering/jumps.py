"""Turns regions and their jumps into plain branches, which both back ends can run.

A jump that is not last in its region sets a variable, and what it would have skipped runs only while that is 0.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import cast

from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.building import END, equals, is_forever, local, number, when
from tomlplay.language.ir.traversal import walk, with_children
from tomlplay.schema.types import NUMBER

_Labels = frozenset[int]
_DEEPEST = 16  # levels that are added by moving statements into an `else`


def structured(body: ir.Block) -> ir.Block:
    if not body:
        return body
    structurer, span = _Structurer(), body[0].span
    block, _ = structurer.block(structurer.pruned(body), frozenset([END]), frozenset([END]))
    if structurer.is_flagged:
        block = ir.Assign(span, structurer.leaving, number(0, span)), *block
    return with_merges(block)


def with_merges(body: ir.Block) -> ir.Block:
    """Give each `If` the variables that it assigns for code outside it."""
    reads = Counter(node.variable for node in walk(*body) if isinstance(node, ir.Load))

    def merged(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Expression):
            return node
        if not isinstance(node := with_children(node, merged), ir.If):
            return node
        inside = Counter(each.variable for each in walk(node) if isinstance(each, ir.Load))
        assigned = dict.fromkeys(each.variable for each in walk(node) if isinstance(each, ir.Assign))
        return replace(node, merged=tuple(each for each in assigned if reads[each] > inside[each]))

    return cast(ir.Block, tuple(map(merged, body)))


def own_jumps(body: ir.Block) -> Iterator[ir.Statement]:
    """The breaks and continues of the loop whose body this is."""
    for node in body:
        if isinstance(node, flow.Break | flow.Continue):
            yield node
        for block in blocks_of(node) if isinstance(node, ir.If | flow.Region) else ():
            yield from own_jumps(block)


def blocks_of(node: ir.Statement) -> list[ir.Block]:
    if isinstance(node, ir.If):
        return [*(arm.body for arm in node.arms), node.otherwise]
    return [node.body] if isinstance(node, flow.Region | flow.For | flow.While) else []


class _Structurer:
    def __init__(self) -> None:
        self.leaving = local("leaving", NUMBER)
        """One more than the label that is being jumped to, or 0."""
        self.is_flagged = False
        self._falls_through = cache(self._can_fall_through)
        self._escapes: set[int] = set()
        """The labels that are jumped to out of the innermost loop."""
        self._depth = 0

    def pruned(self, block: ir.Block) -> ir.Block:
        """Without what is never reached, whose jumps would make other code seem to be."""
        kept: list[ir.Statement] = []
        for node in block:
            if isinstance(node, ir.If):
                arms = tuple(replace(arm, body=self.pruned(arm.body)) for arm in node.arms)
                node = replace(node, arms=arms, otherwise=self.pruned(node.otherwise))
            elif isinstance(node, flow.Region | flow.For | flow.While):
                node = replace(node, body=self.pruned(node.body))
            kept.append(node)
            if not self._falls_through(node):
                break
        return tuple(kept)

    def _ends(self, block: ir.Block) -> bool:
        return all(map(self._falls_through, block))

    def _can_fall_through(self, node: ir.Statement) -> bool:
        match node:
            case ir.If():
                return any(map(self._ends, blocks_of(node)))
            case flow.Region():
                return self._ends(node.body) or any(
                    isinstance(it, flow.Leave) and it.label == node.label for it in walk(node)
                )
            case flow.While() if is_forever(node):
                return any(isinstance(jump, flow.Break) for jump in own_jumps(node.body))
        return not isinstance(node, flow.Leave | flow.Return | flow.Break | flow.Continue)

    def block(self, body: ir.Block, tail: _Labels, near: _Labels) -> tuple[ir.Block, _Labels]:
        """`tail` are the regions that end where it does, and `near` those inside the innermost loop.

        Also gives the labels that may be being jumped to at its end.
        """
        stretches, pending = [list[ir.Statement]()], frozenset[int]()
        for index, node in enumerate(body):
            is_last = index == len(body) - 1
            if is_guard := not is_last and self._depth < _DEEPEST and self._is_guard(node):
                node = replace(cast(ir.If, node), otherwise=body[index + 1 :])
            self._depth += is_guard
            statements, jumps = self._statement(node, tail if is_last or is_guard else frozenset(), near)
            self._depth -= is_guard
            stretches[-1] += statements
            pending |= jumps
            if is_last or is_guard:
                break
            stretches += [[]] * bool(jumps)
        later = (when(equals(self.leaving, 0, stretch[0].span), *stretch) for stretch in stretches[1:] if stretch)
        return (*stretches[0], *later), pending

    def _is_guard(self, node: ir.Statement) -> bool:
        """Whether it is an `if` that only leaves, so that what follows can be its `else`."""
        if not isinstance(node, ir.If) or node.otherwise or any(self._ends(arm.body) for arm in node.arms):
            return False
        return any(isinstance(each, flow.Leave) for each in walk(node))

    def _statement(self, node: ir.Statement, tail: _Labels, near: _Labels) -> tuple[ir.Block, _Labels]:
        span = node.span
        match node:
            case flow.Leave(label=label) if label in tail:
                return (), frozenset()
            case flow.Leave(label=label):
                self.is_flagged, flag = True, ir.Assign(span, self.leaving, number(label + 1, span))
                if label in near:
                    return (flag,), frozenset([label])
                self._escapes.add(label)
                return (flag, flow.Break(span)), frozenset()
            case flow.Region(label=label):
                body, pending = self.block(node.body, tail | {label}, near | {label})
                arrived = when(equals(self.leaving, label + 1, span), ir.Assign(span, self.leaving, number(0, span)))
                return (*body, *[arrived] * (label in pending)), pending - {label}
            case ir.If():
                *arms, (otherwise, _) = blocks = [self.block(block, tail, near) for block in blocks_of(node)]
                changed = tuple(replace(arm, body=body) for arm, (body, _) in zip(node.arms, arms, strict=True))
                return (replace(node, arms=changed, otherwise=otherwise),), frozenset().union(
                    *(jumps for _, jumps in blocks)
                )
            case flow.While() if is_forever(node) and not (
                self._ends(node.body) or node.turn or any(own_jumps(node.body))
            ):
                return self.block(node.body, tail, near)  # it never goes round
            case flow.For() | flow.While():
                outer, self._escapes = self._escapes, set()
                loop = replace(node, body=self.block(node.body, frozenset(), frozenset())[0])
                escapes, self._escapes = self._escapes, outer | (self._escapes - near)
                further = (
                    when(equals(self.leaving, label + 1, span), flow.Break(span)) for label in sorted(escapes - near)
                )
                return (loop, *further), near & escapes
        return (node,), frozenset()
