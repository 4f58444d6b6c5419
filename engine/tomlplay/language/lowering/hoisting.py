"""What can be worked out once, or for all matches together, before the code that holds it runs."""

from collections.abc import Collection, Hashable, Iterable, Set
from dataclasses import replace
from functools import cache
from math import inf
from typing import NamedTuple, TypeVar, cast

from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.registry import Function, Uses
from tomlplay.language.analysis.effects import BORN, Effects, accesses_of
from tomlplay.language.analysis.guards import assigned_once
from tomlplay.language.analysis.planning import Plan, is_shared, rank_of
from tomlplay.language.analysis.purity import meaning
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.building import used
from tomlplay.language.ir.traversal import (
    defined_variables,
    free_variables,
    holds_object,
    is_scalar_only,
    walk,
    with_children,
)
from tomlplay.language.library import operators
from tomlplay.language.library.turnover import with_newborns
from tomlplay.language.lowering.shortlisting import tests_of_search, through_shortlist
from tomlplay.schema import types
from tomlplay.schema.collections import ListType
from tomlplay.schema.types import Family

N = TypeVar("N", bound=ir.Node)


class Hoisted(NamedTuple):
    assignments: tuple[ir.Assign, ...]
    """To be run for all matches, as arrays, before the first takes its turn."""
    rule: ir.MatchLoop
    """Reads those variables in place of what they are assigned."""


def hoist(rule: ir.MatchLoop, game: GamePlan, *, exclusive: bool, failed: Collection[ir.Expression]) -> Hoisted:
    """Take out of a rule each expression whose value no match can affect.

    `exclusive` says that each match has one entity, and no other match has it. An expression is hoisted even from a
    branch that some matches do not take, so it may fault for them. Those that have done so are `failed`.
    """
    hoister = _Hoister(rule, Effects(game, rule), exclusive, failed)
    remaining = replace(rule, conditions=tuple(map(hoister.rewrite, rule.conditions)), body=hoister.block(rule.body))
    return Hoisted(tuple(hoister.assignments), remaining)


def open_sums(
    rule: ir.MatchLoop, game: GamePlan, *, exclusive: bool, failed: Collection[ir.Expression]
) -> ir.MatchLoop:
    """Where a rule reads the var that an action only adds to, have it add amounts that can be hoisted instead."""
    hoister, nodes = _Hoister(rule, effects := Effects(game, rule), exclusive, failed), walk(rule)
    read = {node.var.name: node.var for node in nodes if isinstance(node, ir.ReadVar) and node.type is types.NUMBER}

    def opened(node: ir.Node) -> ir.Node:
        match node:
            case ir.Evaluate(action=ir.Call(function=Function(uses=Uses(adds=adds, changes_var=name) as uses)) as call):
                if not (adds and name and name(game) in read) or any(each.span is call.span for each in failed):
                    return node
                amounts = Function(call.function.name, call.function.plugin, adds, False, True, Uses(reads=uses.reads))
                amount = replace(call, type=types.NUMBER, function=amounts)
                changes = (rival for each in accesses_of(amount, game) for rival in effects.rivals(each))
                if hoister.is_free(amount) and next(changes, None) is None:
                    return ir.AddToVar(node.span, read[name(game)], amount)
            case ir.MatchLoop() | ir.If() | ir.Arm():
                return with_children(node, opened)
        return node

    return cast(ir.MatchLoop, opened(rule))


class _Hoister:
    def __init__(
        self, rule: ir.MatchLoop, effects: Effects, exclusive: bool, failed: Collection[ir.Expression]
    ) -> None:
        nodes = walk(rule)
        self.assignments: list[ir.Assign] = []
        self._variables: dict[Hashable, ir.Variable] = {}
        self._effects, self._exclusive, self._failed = effects, exclusive, failed
        self._position = {node: number for number, node in enumerate(nodes)}
        self._assigned_once = assigned_once(nodes)
        self._in_loop = defined_variables(nodes)
        self._can_move = cache(self._is_movable)

    def block(self, statements: Iterable[N]) -> tuple[N, ...]:
        kept = []
        for node in statements:
            if isinstance(node, ir.Assign) and node.variable in self._assigned_once and self.is_free(node.value):
                self.assignments.append(node)
                self._in_loop.remove(node.variable)
            else:
                kept.append(self.rewrite(node))
        return tuple(kept)

    def rewrite(self, node: N) -> N:
        return cast(N, self._rewritten(node))

    def _rewritten(self, node: ir.Node) -> ir.Node:
        match node:
            case ir.Constant() | ir.Load() | ir.ReadVar() | ir.WorldValue(type=types.NUMBER):
                return node  # as quick to read as what would stand for it
            case ir.Query():
                return node
            case ir.Apply(operation=operators.NEGATIVE):
                pass  # the loop subtracts at no more cost, and may have the operand already
            case ir.Expression() if self.is_free(node):
                if (key := meaning(node)) not in self._variables:
                    self._variables[key] = ir.Variable("hoisted", node.type, ir.Role.TEMPORARY)
                    self.assignments.append(ir.Assign(node.span, self._variables[key], node))
                return ir.Load(node.span, node.type, self._variables[key])
            case ir.Reduce(query=ir.Query(source=Family(), assignments=[_, *_]) as query) if not is_shared(query):
                bare = replace(node, query=replace(query, assignments=()))
                return self._rewritten(ir.Let(node.span, node.type, query.assignments, bare))
            case ir.Reduce() if listed := self._through_shortlist(node):
                return listed
            case ir.Let():
                assignments, body = self.block(node.assignments), self.rewrite(node.body)
                return replace(node, assignments=assignments, body=body)
            case ir.Arm():
                return replace(node, test=self.rewrite(node.test), body=self.block(node.body))
            case ir.If():
                return replace(node, arms=tuple(map(self.rewrite, node.arms)), otherwise=self.block(node.otherwise))
        return with_children(node, self._rewritten)

    def _through_shortlist(self, search: ir.Reduce) -> ir.Expression | None:
        """For a search, if what no match can affect leads to an index."""
        span, family, member, game = search.span, search.query.source, search.query.member, self._effects.game
        if not isinstance(family, Family) or any(each.span is span for each in self._failed):
            return None
        births = (read for read in accesses_of(search.query, game) if read.resource == BORN)
        grows = any(rival.mode != "read" for read in births for rival in self._effects.rivals(read))
        clauses, rank = tests_of_search(search), rank_of(search)
        own = {member, *(each.variable for each in clauses if isinstance(each, ir.Assign))}
        steady = frozenset(each for each in [*clauses, rank] if each and self.is_free(each, own))
        plan = Plan(member, clauses, steady.__contains__, rank=rank)
        if not (ranked := bool(plan.ranked_by)) and not (plan.index and (rank or search.reduction != "nearest")):
            return None
        wanted = int(cast(float, cast(ir.Constant, search.argument).value)) if search.reduction == "least" else 1
        listed = ir.Shortlist(
            span, ListType(item=member.type), family, member, tuple(clauses), rank if ranked else None, wanted, steady
        )
        shortlist: ir.Expression = self._held("shortlist", listed)
        if grows:
            first = self._held("first_new", ir.NextId(span, types.NUMBER))
            shortlist = used(listed.type, with_newborns(family, ranked=ranked), shortlist, first)
        return through_shortlist(search, shortlist, ranked=ranked)

    def _held(self, name: str, value: ir.Expression) -> ir.Load:
        self.assignments.append(
            ir.Assign(value.span, variable := ir.Variable(name, value.type, ir.Role.TEMPORARY), value)
        )
        return ir.Load(value.span, value.type, variable)

    def is_free(self, node: ir.Node, given: Set[ir.Variable] = frozenset()) -> bool:
        return (
            node not in self._failed
            and all(map(self._can_move, walk(node)))
            and self._in_loop.isdisjoint(set(free_variables(node)) - given)
        )

    def _is_movable(self, node: ir.Node) -> bool:
        if is_scalar_only(node) or holds_object(node):
            return False
        match node:
            case ir.Show() | ir.Join() | ir.Destroy() | ir.Emit() | ir.Spawn() | ir.Make():
                return False  # arrays make text no quicker
            case ir.Call(function=function):
                is_one_call = function.vectorized or all(isinstance(each.value, ir.Constant) for each in node.arguments)
                if function.action or not is_one_call:
                    return False
            case ir.Query() if not is_shared(node):  # its combinations count against a limit
                return False
        return self._sees_no_change(node)

    def _sees_no_change(self, node: ir.Node) -> bool:
        """A match may change its own entity after reading it."""
        effects, position = self._effects, self._position
        return all(
            self._exclusive
            and read.subject
            and write.subject
            and position[effects.made_by[write][0]] > position.get(node, inf)
            for read in accesses_of(node, effects.game)
            for write in effects.rivals(read)
            if write.mode != "read"
        )
