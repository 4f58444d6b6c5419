"""Rewrites a search in a match loop, so that it goes through a shortlist and not through the whole group."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

from tomlplay.language.analysis.planning import Clause, clauses_of, deciding_tests, rank_of
from tomlplay.language.analysis.purity import cannot_fault
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.building import applied, equals, load, local, negated, number, used, when
from tomlplay.language.ir.traversal import copied
from tomlplay.language.library import intrinsics, maths, operators
from tomlplay.schema.collections import ListType
from tomlplay.schema.types import BOOL, NUMBER


def tests_of_search(node: ir.Reduce) -> list[Clause]:
    return list(clauses_of([*node.query.filters, *deciding_tests(node)]))


def without_wanted(node: ir.Reduce) -> ir.Reduce:
    return replace(node, reduction="rows", query=replace(node.query, wanted=())) if node.query.wanted else node


def through_shortlist(
    node: ir.Reduce, shortlist: ir.Expression, *, ranked: bool = False, may_be_partial: bool = True
) -> ir.Expression:
    """A `ranked` one has the least first, and is read only as far as it must be."""

    def through(listed: ir.Load) -> ir.Expression:
        is_partial = _is_partial(listed) if may_be_partial else ir.Constant(node.span, BOOL, False)
        return (_first_few if ranked else _all_that_pass)(node, listed, is_partial)

    found = _once(shortlist, through)
    if node.reduction != "nearest" or cannot_fault(point := cast(ir.Expression, node.argument), node.query.member):
        return found
    return ir.Let(node.span, node.type, (ir.Assign(node.span, local("point", point.type), copied(point)),), found)


def among_passing(node: ir.Reduce, members: ir.Load) -> ir.Expression:
    """For a list of just those that pass the filters."""
    result = local("result", node.type)
    return flow.Do(node.span, node.type, tuple(_folding(node, members, result)), load(result, node.span))


def _once(shortlist: ir.Expression, use: Callable[[ir.Load], ir.Expression]) -> ir.Expression:
    if isinstance(shortlist, ir.Load):
        return use(shortlist)
    body = use(load(held := ir.Variable("listed", shortlist.type, ir.Role.TEMPORARY), shortlist.span))
    return ir.Let(body.span, body.type, (ir.Assign(body.span, held, shortlist),), body)


def _is_partial(shortlist: ir.Load) -> ir.Expression:
    none = ir.Constant(shortlist.span, cast(ListType, shortlist.type).item, -1)
    return used(BOOL, intrinsics.CONTAINS, none, shortlist)


def _passes(node: ir.Reduce) -> ir.Expression:
    is_alive = ir.Alive(node.span, BOOL, load(node.query.member, node.span))
    return ir.Logical(node.span, BOOL, False, (is_alive, *map(copied, node.query.filters)))


def _gathering(node: ir.Reduce, shortlist: ir.Load, found: ir.Load, *then: ir.Statement) -> ir.Block:
    span, member = node.span, node.query.member
    keep = ir.Evaluate(span, used(shortlist.type, intrinsics.GATHER, found, load(member, span)))
    return (
        ir.Assign(span, found.variable, flow.Use(span, shortlist.type, intrinsics.MAKE_LIST, ())),
        flow.For(span, (shortlist,), (member,), (when(_passes(node), keep, *then),)),
    )


def _all_that_pass(node: ir.Reduce, shortlist: ir.Load, is_partial: ir.Expression) -> ir.Expression:
    span, found, result = node.span, load(local("found", shortlist.type), node.span), local("result", node.type)
    listed: ir.Block = (*_gathering(node, shortlist, found), *_folding(node, found, result))
    if node.query.wanted and not node.query.filters:  # the loop tests each member itself
        listed = (ir.Assign(span, result, shortlist),)
    choice = when(is_partial, ir.Assign(span, result, node), otherwise=listed)
    return flow.Do(span, node.type, (choice,), load(result, span), flow.Ownership.OWNED)


def _first_few(node: ir.Reduce, shortlist: ir.Load, is_partial: ir.Expression) -> ir.Expression:
    """The first that pass are the ones. If none does, `min` and `max` leave their fault to the full search."""
    span, member, best = node.span, node.query.member, local("best", node.query.member.type)
    if node.reduction == "least":
        found = load(local("found", shortlist.type), span)
        wanted = cast(ir.Expression, node.argument)
        is_short = applied(BOOL, operators.LESS, used(NUMBER, intrinsics.LENGTH, found), wanted)
        gathering = _gathering(node, shortlist, found, when(negated(is_short), flow.Break(span)))
        is_unsure = ir.Logical(span, BOOL, False, (copied(is_short), is_partial))
        result = ir.Conditional(span, node.type, is_unsure, node, found)
        return flow.Do(span, node.type, gathering, result, flow.Ownership.OWNED)
    none, chosen = ir.Constant(span, member.type, -1), load(best, span)
    loop = flow.For(
        span,
        (shortlist,),
        (member,),
        (when(_passes(node), ir.Assign(span, best, load(member, span)), flow.Break(span)),),
    )
    element = ir.Let(span, node.type, (ir.Assign(span, member, chosen),), copied(node.query.element))
    then: ir.Expression = chosen if node.reduction in ("argmin", "argmax") else element
    otherwise: ir.Expression = ir.Conditional(span, node.type, is_partial, node, none)
    if node.reduction in ("min", "max"):
        then, otherwise = applied(NUMBER, operators.ADD, element, number(0, span)), node
    result = ir.Conditional(span, node.type, applied(BOOL, operators.UNEQUAL, chosen, none), then, otherwise)
    return flow.Do(span, node.type, (ir.Assign(span, best, none), loop), result)


def _folding(node: ir.Reduce, found: ir.Load, result: ir.Variable) -> Sequence[ir.Statement]:
    """Works the result out from the members that have passed. An empty group's fault is left to the full search."""
    span, member, element = node.span, node.query.member, copied(node.query.element)
    so_far, size = load(result, span), local("size", NUMBER)

    def giving(value: ir.Expression) -> ir.Assign:
        return ir.Assign(span, result, value)

    def for_each(*body: ir.Statement) -> flow.For:
        return flow.For(span, (found,), (member,), body)

    def element_at(index: ir.Expression) -> ir.Expression:
        return ir.Let(
            span, node.type, (ir.Assign(span, member, used(member.type, intrinsics.ITEM, found, index)),), element
        )

    counted = ir.Assign(span, size, used(NUMBER, intrinsics.LENGTH, found))
    match node.reduction:
        case "count":
            return counted, giving(load(size, span))
        case "rows" | "least" | "scan":
            return (giving(found),)
        case "sum":
            add = operators.ADD.per_axis if node.type.paired else operators.ADD
            zero = ir.Constant(span, node.type, (0.0, 0.0) if node.type.paired else 0.0)
            return giving(zero), for_each(giving(ir.Apply(span, node.type, add, (so_far, element))))
        case "any" | "all":
            decided, undecided = (ir.Constant(span, BOOL, it == (node.reduction == "any")) for it in (True, False))
            decides = element if node.reduction == "any" else negated(element)
            return giving(undecided), for_each(when(decides, giving(decided), flow.Break(span)))
        case "argmin" | "argmax" | "nearest":
            element = rank_of(node) or element if node.reduction == "nearest" else element
            none, key, best = ir.Constant(span, node.type, -1), local("key", NUMBER), local("best", NUMBER)
            order = operators.GREATER if node.reduction == "argmax" else operators.LESS
            reasons = (
                applied(BOOL, operators.EQUAL, so_far, none),
                applied(BOOL, order, load(key, span), load(best, span)),
            )
            keep = ir.Assign(span, best, load(key, span)), giving(load(member, span))
            search = for_each(ir.Assign(span, key, element), when(ir.Logical(span, BOOL, True, reasons), *keep))
            return giving(none), ir.Assign(span, best, number(0, span)), search
        case "min" | "max":
            extreme = applied(NUMBER, maths.MINIMUM if node.reduction == "min" else maths.MAXIMUM, so_far, element)
            unsigned = giving(applied(NUMBER, operators.ADD, so_far, number(0, span)))
            rest = giving(copied(element_at(number(0, span)))), for_each(giving(extreme)), unsigned
            return counted, when(equals(size, 0, span), giving(copied(node)), otherwise=rest)
    fraction = copied(node.argument) if node.argument else number(0, span)
    chosen = giving(element_at(applied(NUMBER, maths.NUMBER_BELOW, load(size, span), fraction)))
    return counted, when(equals(size, 0, span), giving(ir.Constant(span, node.type, -1)), otherwise=(chosen,))
