"""Says of each search in a rule whether an index serves it, and if none does, what to change."""

from collections.abc import Iterator

from tomlplay.language.analysis.joins import plans_of_each
from tomlplay.language.analysis.planning import Plan, is_shared, plan_of, point_of
from tomlplay.language.dispatch import RuleCode
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import walk
from tomlplay.language.syntax.source import Span
from tomlplay.schema.types import Family

_NO_BOUND = "to try fewer, test a distance, an == between the two, or linked(...)"


def searches_of(code: RuleCode) -> Iterator[str]:
    """A line for each that is made for many matches, and can differ between them."""
    inputs, nodes = code.inputs, walk(code.node)
    if inputs.each and len(inputs.entities) + len(inputs.values) > 1:
        plans = plans_of_each(code.node, code.effects)
        yield _line(inputs.each[-1].span, "each", plans[-1] if plans else None, _changed(code, code.node.conditions))
    if not (inputs.entities or inputs.values):
        return
    in_conditions = set(walk(*code.node.conditions[: code.strategy.steady_conditions]))
    for node in nodes:
        if isinstance(node, ir.Reduce) and isinstance(node.query.source, Family):
            as_arrays = not code.strategy.one_by_one or node in in_conditions
            if node.reduction in ("nearest", "rows") or not is_shared(node.query):
                yield _of_group(node) if as_arrays else _in_turn(code, node)


def _of_group(node: ir.Reduce) -> str:
    plan = plan_of(node)
    return _line(node.span, node.span.excerpt, plan, is_nearest=bool(point_of(node)) and plan.is_whole)


def _in_turn(code: RuleCode, node: ir.Reduce) -> str:
    split = code.loops.split(code.strategy.steady_conditions, code.inputs.only_each is not None)
    for hoisted in walk(*split.hoisted.assignments) if split else ():
        if isinstance(hoisted, ir.Shortlist) and hoisted.span is node.span:
            plan = Plan(hoisted.member, hoisted.clauses, hoisted.steady.__contains__)
            return _line(node.span, node.span.excerpt, plan, is_nearest=hoisted.point is not None)
        if isinstance(hoisted, ir.Reduce) and hoisted.span is node.span:
            return _of_group(node)
    advice = _changed(code, (node,))
    if not advice and plan_of(node).index:
        advice = "search in a rule with no loop round the search, from values that the rule does not change"
    return _line(node.span, node.span.excerpt, None if advice else plan_of(node), advice)


def _changed(code: RuleCode, nodes: tuple[ir.Node, ...]) -> str:
    reads = [it for it in walk(*nodes) if isinstance(it, ir.ReadField | ir.ReadVar | ir.Query | ir.Reduce)]
    changed = next((it for it in reads if not code.effects.leave_alone(it)), None)
    return f"the rule changes {changed.span.excerpt}; make that change in a later rule" if changed else ""


def _line(span: Span, what: str, plan: Plan | None, advice: str = "", *, is_nearest: bool = False) -> str:
    if index := (plan and plan.index) or "distance" * is_nearest:
        return f"{span.place}: {what}: uses an index, by {index}"
    if not advice and plan and plan.obstacle and plan.obstacle in plan.clauses[:-1]:
        advice = f"put {plan.obstacle.span.excerpt} after the tests of distance, == or linked(...)"
    return f"{span.place}: {what}: tries every pair; {advice or _NO_BOUND}"
