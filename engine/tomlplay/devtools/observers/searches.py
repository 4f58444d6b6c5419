"""Says of each search in a rule whether an index serves it, and if none does, what to change."""

from collections.abc import Iterator, Sequence

from tomlplay.language.analysis.effects import ALIVE, accesses_of
from tomlplay.language.analysis.guards import assigned_once, guards_of
from tomlplay.language.analysis.joins import plans_of_each, tests_of_each
from tomlplay.language.analysis.planning import Clause, Plan, is_shared, plan_of, point_of
from tomlplay.language.dispatch import RuleCode
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import walk
from tomlplay.language.rules import Program
from tomlplay.language.syntax.source import Span
from tomlplay.schema.types import Family

_NO_BOUND = "to try fewer, test a distance, an == between the two, or linked(...)"
_NEWBORNS = ", but tries all that the rule spawns; if those are hundreds, spawn them in a later rule"
_IN_LOOP = "give the rule an `each` in place of the loop round this"


def searches_in(program: Program) -> Iterator[str]:
    """Those of new matches, and of those that go on from a wait."""
    later = [waits.going_on(range(len(waits.steps.waits)))] if (waits := program.waits) else []
    return iter(dict.fromkeys(line for code in (program.code, *later) for line in _searches_of(code)))


def _searches_of(code: RuleCode) -> Iterator[str]:
    """A line for each that is made for many matches or turns of a loop, and can differ between them."""
    inputs, nodes = code.inputs, walk(code.node)
    if inputs.each and len(inputs.entities) + len(inputs.values) > 1:
        plans = plans_of_each(code.node, code.effects)
        yield _line(
            inputs.each[-1].span, "each", plans[-1] if plans else None, _changed(code, tests_of_each(code.node))
        )
    loops = [node for node in nodes if isinstance(node, flow.For)]
    repeated = set(walk(*(part for loop in loops if isinstance(loop.sources[0], ir.Reduce) for part in loop.body)))
    guards = {loop.sources[0]: guards_of(loop.body, assigned_once(nodes), {}) for loop in loops}
    in_conditions = set(walk(*code.node.conditions[: code.strategy.steady_conditions]))
    for node in nodes:
        if not (isinstance(node, ir.Reduce) and isinstance(node.query.source, Family)):
            continue
        if node.reduction in ("nearest", "rows") or not is_shared(node.query):
            if not (inputs.entities or inputs.values):
                yield from [_line(node.span, node.span.excerpt, None, _IN_LOOP)] * (node in repeated)
            elif not code.strategy.one_by_one or node in in_conditions:
                yield _of_group(node)
            else:
                yield _in_turn(code, node, guards.get(node, []))


def _of_group(node: ir.Reduce) -> str:
    plan = plan_of(node)
    return _line(node.span, node.span.excerpt, plan, is_nearest=bool(point_of(node)) and plan.is_whole)


def _in_turn(code: RuleCode, node: ir.Reduce, guards: Sequence[Clause]) -> str:
    split = code.loops.split(code.strategy.steady_conditions, code.inputs.only_each is not None)
    before = walk(*split.hoisted.assignments) if split else []
    for hoisted in before:
        if isinstance(hoisted, ir.Shortlist) and hoisted.span is node.span:
            plan = Plan(hoisted.member, hoisted.clauses, hoisted.steady.__contains__)
            line = _line(node.span, node.span.excerpt, plan, is_nearest=hoisted.point is not None)
            return line + _NEWBORNS * any(isinstance(it, ir.NextId) and it.span is node.span for it in before)
        if isinstance(hoisted, ir.Reduce) and hoisted.span is node.span:
            return _of_group(node)
    advice = _changed(code, (*guards, node))
    if not advice and plan_of(node).index:
        advice = "search in a rule with no loop round the search, from values that the rule does not change"
    return _line(node.span, node.span.excerpt, None if advice else plan_of(node), advice)


def _put_later(clause: Clause) -> str:
    return f"put {clause.span.excerpt} after the tests of distance, == or linked(...)"


def _changed(code: RuleCode, nodes: Sequence[ir.Node]) -> str:
    """A shortlist copes with members that are destroyed."""
    effects = code.effects
    for node in walk(*nodes):
        reads = (read for read in accesses_of(node, effects.game) if read.resource != ALIVE)
        for read in reads if isinstance(node, ir.ReadField | ir.ReadVar | ir.Query | ir.Reduce) else ():
            if any(rival.mode != "read" for rival in effects.rivals(read)):
                what = read.label if isinstance(node, ir.Query | ir.Reduce) else node.span.excerpt
                return f"the rule changes {what}; make that change in a later rule"
    return ""


def _line(span: Span, what: str, plan: Plan | None, advice: str = "", *, is_nearest: bool = False) -> str:
    if plan and (risk := plan.first_risk):
        return f"{span.place}: {what}: tries every pair; {_put_later(risk)}"
    if index := (plan and plan.index) or "distance" * is_nearest:
        return f"{span.place}: {what}: uses an index, by {index}"
    if not advice and plan and plan.obstacle and plan.obstacle in plan.clauses[:-1]:
        advice = _put_later(plan.obstacle)
    return f"{span.place}: {what}: tries every pair; {advice or _NO_BOUND}"
