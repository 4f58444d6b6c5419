"""Says of each search in a rule whether an index serves it, and if none does, what to change."""

from collections.abc import Iterator, Sequence

from tomlplay.language.analysis.effects import ALIVE, BORN, Effects, accesses_of
from tomlplay.language.analysis.guards import assigned_once, opening_of
from tomlplay.language.analysis.joins import plans_of_each, tests_of_each
from tomlplay.language.analysis.planning import Clause, Plan, is_shared, one_left_out, plan_of
from tomlplay.language.backends.live.searching import live_plan, partners_of
from tomlplay.language.dispatch import RuleCode
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import free_variables, walk
from tomlplay.language.rules import Program
from tomlplay.language.syntax.source import Span
from tomlplay.schema.types import EntityType, Family

_NO_BOUND = "to try fewer, test a distance, an == between the two, or linked(...)"
_SHARED = "matches of one team share that search"


def searches_in(program: Program) -> Iterator[str]:
    """Those of new matches, and of those that go on from a wait."""
    later = [waits.going_on(range(len(waits.steps.waits)))] if (waits := program.waits) else []
    lines = [line for code in (program.code, *later) for line in _searches_of(code, can_wait=bool(waits))]
    return iter(dict.fromkeys(lines))


def _searches_of(code: RuleCode, *, can_wait: bool) -> Iterator[str]:
    """A line for each that is made for many matches or turns of a loop, and can differ between them."""
    inputs, nodes = code.inputs, walk(code.node)
    if inputs.each and len(inputs.entities) + len(inputs.values) > 1:
        plans, live = plans_of_each(code.node, code.effects), "" if can_wait else code.live_join.index
        plan, advice = plans[-1] if plans else None, _changed(code.effects, tests_of_each(code.node))
        yield _line(inputs.each[-1].span, "each", live or _index_of(plan), advice or _advice(plan))
    loops = [node for node in nodes if isinstance(node, flow.For)]
    repeated = set(walk(*(part for loop in loops for part in loop.body)))
    private = assigned_once(nodes)
    guards = {loop.sources[0]: opening_of(loop.body, private, {})[0] for loop in loops}
    in_arrays = set(walk(*(it for node in nodes if isinstance(node, ir.Query) for it in (*node.filters, node.element))))
    in_arrays.update(
        walk(*code.node.conditions[: code.strategy.steady_conditions]) if code.strategy.one_by_one else nodes
    )
    for node in nodes:
        if not (isinstance(node, ir.Reduce) and isinstance(node.query.source, Family)):
            continue
        is_redone = not (node.query.whole_family or code.effects.leave_alone(node.query))
        differs = node.reduction in ("nearest", "rows") or is_redone or not is_shared(node.query)
        if differs and (
            inputs.entities or inputs.values or node in repeated or (node in in_arrays and free_variables(node))
        ):
            plan = plan_of(node)
            if node in in_arrays:
                advice = f"{_SHARED}; {_advice(plan)}" if _differs_by_value(plan) else _advice(plan)
                yield _line(node.span, node.span.excerpt, _index_in_arrays(node, plan), advice)
            else:
                advice = _changed(code.effects, [node, *guards.get(node, ())]) or _advice(plan)
                yield _line(node.span, node.span.excerpt, _index_in_turn(code, node), advice)


def _index_of(plan: Plan | None) -> str:
    return "" if plan is None or plan.first_risk else plan.index or "distance" * bool(plan.ranked_by)


def _index_in_arrays(node: ir.Reduce, plan: Plan) -> str:
    paired = plan.without({stage.clause for stage in plan.stages if not stage.condition})
    return _index_of(plan) or "its own tests" * bool(one_left_out(node, paired))


def _differs_by_value(plan: Plan) -> bool:
    return any(stage.unequal and not isinstance(stage.unequal[0].type, EntityType) for stage in plan.stages)


def _index_in_turn(code: RuleCode, node: ir.Reduce) -> str:
    if partners_of(node):
        return "links"
    if live := live_plan(node, code.effects):
        return live.index or "its own tests"
    split = code.loops.split(code.strategy.steady_conditions, code.inputs.only_each is not None)
    for hoisted in walk(*split.hoisted.assignments) if split and code.inputs.entities else ():
        if isinstance(hoisted, ir.Shortlist) and hoisted.span is node.span:
            return _index_of(Plan(hoisted.member, hoisted.clauses, hoisted.steady.__contains__, rank=hoisted.rank))
    return ""


def _advice(plan: Plan | None) -> str:
    if plan and (early := plan.first_risk or (plan.obstacle in plan.clauses[:-1] and plan.obstacle)):
        return _put_later(early)
    return _NO_BOUND


def _put_later(clause: Clause) -> str:
    return f"put {clause.span.excerpt} after the tests of distance, == or linked(...)"


def _changed(effects: Effects, nodes: Sequence[ir.Node]) -> str:
    """An index follows the entities' own fields, and those that come and go. It cannot follow the rest."""
    for node in walk(*nodes):
        is_own = isinstance(node, ir.ReadField) and isinstance(node.source.owner, ir.Load)
        reads = (read for read in accesses_of(node, effects.game) if read.resource not in (ALIVE, BORN))
        for read in reads if isinstance(node, ir.ReadField | ir.Call) and not is_own else ():
            if any(rival.mode != "read" for rival in effects.rivals(read)):
                return f"the rule changes {node.span.excerpt}; make that change in a later rule"
    return ""


def _line(span: Span, what: str, index: str, advice: str) -> str:
    return f"{span.place}: {what}: " + (f"uses an index, by {index}" if index else f"tries every pair; {advice}")
