"""Rewrites a search in a match loop, so that it goes through a shortlist and not through the whole group."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from tomlplay.language.analysis.planning import Clause, clauses_of, deciding_tests, point_of
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.building import applied, equals, load, local, negated, number, used, when
from tomlplay.language.ir.traversal import copied
from tomlplay.language.library import intrinsics, maths, operators, shortlists
from tomlplay.schema.collections import ListType
from tomlplay.schema.types import BOOL, NUMBER, Family


def tests_of_search(node: ir.Reduce) -> list[Clause]:
    return list(clauses_of([*node.query.filters, *deciding_tests(node)]))


def with_newborns(node: ir.Shortlist, shortlist: ir.Load, first: ir.Load) -> ir.Expression:
    """For a rule that may spawn members."""
    if node.point is None:
        return used(node.type, shortlists.oldest_first(node.family), shortlist, first)
    axes = (ir.Axis(node.span, NUMBER, copied(node.point), axis) for axis in (0, 1))
    return used(node.type, shortlists.nearest_first(node.family, rounded=node.rounded), shortlist, first, *axes)


def listed_rows(search: ir.Reduce, shortlist: ir.Expression) -> ir.Expression:
    """For a loop, which tests each member itself."""
    if not search.query.whole_family:
        return through_shortlist(search, shortlist)
    return _once(shortlist, lambda held: ir.Conditional(search.span, search.type, _is_partial(held), search, held))


def with_turns(loop: flow.For, turn: ir.Variable, family: Family) -> flow.For:
    """For a loop over a shortlist. Each turn has the number that it would have in a loop over the whole group."""
    rows = cast(ir.Expression, loop.sources[0])
    held = load(local("listed", rows.type), rows.span)
    first = flow.Do(rows.span, rows.type, (ir.Assign(rows.span, held.variable, rows),), held)
    turns = used(ListType(item=NUMBER), shortlists.places(family), copied(held))
    return replace(loop, sources=(first, turns), variables=(*loop.variables, turn), turn=None)


def through_shortlist(node: ir.Reduce, shortlist: ir.Expression) -> ir.Expression:
    return _once(shortlist, partial(_through, node))


def _once(shortlist: ir.Expression, use: Callable[[ir.Load], ir.Expression]) -> ir.Expression:
    if isinstance(shortlist, ir.Load):
        return use(shortlist)
    body = use(load(held := ir.Variable("listed", shortlist.type, ir.Role.TEMPORARY), shortlist.span))
    return ir.Let(body.span, body.type, (ir.Assign(body.span, held, shortlist),), body)


def _is_partial(shortlist: ir.Load) -> ir.Expression:
    none = ir.Constant(shortlist.span, cast(ListType, shortlist.type).item, -1)
    return used(BOOL, intrinsics.CONTAINS, none, shortlist)


def _through(node: ir.Reduce, shortlist: ir.Load) -> ir.Expression:
    span, member = node.span, node.query.member
    passes = ir.Logical(span, BOOL, False, (ir.Alive(span, BOOL, load(member, span)), *map(copied, node.query.filters)))
    if point_of(node):
        return _nearest(node, shortlist, passes)
    found, result = local("found", shortlist.type), local("result", node.type)
    keep = ir.Evaluate(span, used(shortlist.type, intrinsics.GATHER, load(found, span), load(member, span)))
    listed = (
        ir.Assign(span, found, flow.Use(span, shortlist.type, intrinsics.MAKE_LIST, ())),
        flow.For(span, (shortlist,), (member,), (when(passes, keep),)),
        *_folding(node, load(found, span), result),
    )
    choice = when(_is_partial(shortlist), ir.Assign(span, result, node), otherwise=listed)
    return flow.Do(span, node.type, (choice,), load(result, span), flow.Ownership.OWNED)


def _nearest(node: ir.Reduce, shortlist: ir.Load, passes: ir.Expression) -> ir.Expression:
    """The first that passes is the one. If none does, `min` leaves its fault to the full search."""
    span, member, best = node.span, node.query.member, local("best", node.query.member.type)
    none = ir.Constant(span, member.type, -1)
    keep = when(passes, ir.Assign(span, best, load(member, span)), flow.Break(span))
    element = ir.Let(span, node.type, (ir.Assign(span, member, load(best, span)),), copied(node.query.element))
    found = load(best, span) if node.reduction == "argmin" else element
    otherwise = node if node.reduction == "min" else ir.Conditional(span, node.type, _is_partial(shortlist), node, none)
    result = ir.Conditional(span, node.type, applied(BOOL, operators.UNEQUAL, load(best, span), none), found, otherwise)
    return flow.Do(
        span, node.type, (ir.Assign(span, best, none), flow.For(span, (shortlist,), (member,), (keep,))), result
    )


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
        case "rows":
            return (giving(found),)
        case "sum":
            add = operators.ADD.per_axis if node.type.paired else operators.ADD
            zero = ir.Constant(span, node.type, (0.0, 0.0) if node.type.paired else 0.0)
            return giving(zero), for_each(giving(ir.Apply(span, node.type, add, (so_far, element))))
        case "any" | "all":
            decided, undecided = (ir.Constant(span, BOOL, it == (node.reduction == "any")) for it in (True, False))
            decides = element if node.reduction == "any" else negated(element)
            return giving(undecided), for_each(when(decides, giving(decided), flow.Break(span)))
        case "argmin" | "argmax":
            none, key, best = ir.Constant(span, node.type, -1), local("key", NUMBER), local("best", NUMBER)
            order = operators.LESS if node.reduction == "argmin" else operators.GREATER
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
