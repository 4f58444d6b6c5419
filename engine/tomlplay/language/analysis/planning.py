"""Plans a search: which of many members pass some filters, for each of many lanes.

The filters are cut into *clauses*, and each of those into the parts that read only the lane or only the member. Those
are worked out once for each, and lead to an index. An index may skip a pair only if testing it could not have
faulted, so a plan ends at the first clause of which that cannot be said.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Flag
from functools import cached_property, reduce
from itertools import takewhile
from operator import or_
from typing import NamedTuple, cast

import numpy as np

from tomlplay.ecs.components import Position
from tomlplay.ecs.registry import Function, Uses
from tomlplay.language.analysis.purity import cannot_fault, meaning
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.building import applied, load, negated
from tomlplay.language.ir.traversal import children, copied, free_variables, holds_object, walk
from tomlplay.language.library import intervals, maths, operators
from tomlplay.language.library.intervals import Graph, Ranges, Term, Untraceable
from tomlplay.language.library.operations import Operation
from tomlplay.schema.declarations import fields_of
from tomlplay.schema.types import BOOL, NUMBER, VECTOR, EntityType

Clause = ir.Assign | ir.Expression
"""A test, or the assignment of a formula's argument."""
Traced = Term | tuple[Term, Term]

POSITION = fields_of(Position)["value"]

_LARGEST_CLAUSE = 300  # nodes; planning takes time in the square of this
_FAR = 1e30
TYPICAL = 1.0, 1000.0
"""A leaf's range, where there are no values to go by."""


class Side(Flag):
    """What some code reads."""

    NEITHER = 0
    LANE = 1
    MEMBER = 2
    BOTH = 3


class Leaf(NamedTuple):
    """A part of a clause that reads one side."""

    assignment: ir.Assign
    side: Side
    terms: tuple[Term, ...] = ()
    """One for each axis, if it is made of numbers."""


class Gap(NamedTuple):
    """The difference between a leaf of the member and one of the lane. All three are numbers of terms."""

    term: int
    member: int
    lane: int
    sign: float
    """Negative if it is the lane's less the member's."""


@dataclass(eq=False)
class Stage:
    """What an index can make of one clause."""

    clause: Clause
    leaves: list[Leaf] = field(default_factory=list)
    terms: list[Term] = field(default_factory=list)
    """All that it works out for a pair."""
    filters: Side = Side.NEITHER
    """The side that it tests, if it is only one."""
    condition: Term | None = None
    rank: Term | None = None
    key: tuple[ir.Variable, ir.Variable] | None = None
    """A leaf of the lane and one of the member, if it says that they are equal."""
    unequal: tuple[ir.Variable, ir.Variable] | None = None
    """The same, if it says that they differ."""
    partners: tuple[ir.Call, ir.Variable] | None = None
    """A call that gives the only members that can pass, and the leaf of the lane that it takes."""
    is_deferred: bool = False
    """Its result may change before the lane's turn, so it can only be tested then."""


def is_shared(query: ir.Query) -> bool:
    """Whether it is the same for every match, as long as the world does not change."""
    return not free_variables(query)


def clauses_of(tests: Iterable[Clause]) -> Iterator[Clause]:
    for test in tests:
        if isinstance(test, ir.Let):
            yield from clauses_of([*test.assignments, test.body])
        elif isinstance(test, ir.Logical) and not test.stop_at:
            yield from clauses_of(test.parts)
        elif (positive := _without_not(test)) is not None:
            yield from clauses_of(positive)
        else:
            yield test


def _without_not(test: Clause) -> list[Clause] | None:
    match test:
        case ir.Apply(operation=operators.NOT, arguments=[inner]):
            match inner:
                case ir.Logical(stop_at=True):
                    return list(map(negated, inner.parts))
                case ir.Let():
                    return [*inner.assignments, negated(inner.body)]
                case ir.Apply(operation=operators.UNEQUAL):
                    return [replace(inner, operation=operators.EQUAL)]
                case ir.Apply(operation=operators.EQUAL):
                    return [replace(inner, operation=operators.UNEQUAL)]
                case ir.Apply(operation=operators.NOT):
                    return list(inner.arguments)
    return None


def as_test(clause: Clause) -> ir.Expression:
    if isinstance(clause, ir.Expression):
        return clause
    return ir.Let(clause.span, BOOL, (clause,), ir.Constant(clause.span, BOOL, True))


def deciding_tests(node: ir.Reduce) -> list[Clause]:
    """Only the members that would decide an `any` or `all`, or add something to a `sum`, need be found."""
    match node.reduction, node.query.element:
        case ("any", test) | ("sum", ir.Apply(operation=operators.BOOL_AS_NUMBER, arguments=[test])):
            return [test]
        case "sum", ir.Conditional(test=test, otherwise=ir.Constant(value=0.0 | (0.0, 0.0))):
            return [test]
        case ("all", test) | ("sum", ir.Conditional(test=test, then=ir.Constant(value=0.0 | (0.0, 0.0)))):
            return [negated(test)]
    return list(node.query.wanted)


def plan_of(node: ir.Reduce) -> Plan:
    return Plan(node.query.member, node.query.filters, lambda clause: True, deciding_tests(node), rank_of(node))


def one_left_out(node: ir.Reduce, clauses: Sequence[Clause]) -> ir.Variable | None:
    """If the clauses only say that a member is not some entity, and the result follows from counting: that entity."""
    member = node.query.member
    match node.reduction, clauses:
        case "count" | "first" | "pick", [
            ir.Apply(operation=operators.UNEQUAL, arguments=[ir.Load() as a, ir.Load() as b])
        ]:
            if meaning(node.query.element) is member and (a.variable is member) != (b.variable is member):
                return b.variable if a.variable is member else a.variable
    return None


def rank_of(node: ir.Reduce) -> ir.Expression | None:
    """A number, if only the member for which it is least matters."""
    member, span = node.query.member, node.span
    match node.reduction, node.query.element:
        case "nearest", ir.Load(variable=variable) if variable is member and node.argument:
            family = cast(EntityType, member.type).family
            place = ir.FieldOf(span, load(member, span), POSITION, None, family, family, False)
            return applied(NUMBER, maths.SQUARED_DISTANCE, ir.ReadField(span, VECTOR, place), copied(node.argument))
        case ("min" | "argmin" | "least", rank) | (
            "max" | "argmax",
            ir.Apply(operation=operators.NEGATIVE, arguments=[rank]),
        ):
            return rank
        case "max" | "argmax", score:
            return applied(NUMBER, operators.NEGATIVE, score)
    return None


class Plan:
    def __init__(
        self,
        member: ir.Variable,
        tests: Sequence[Clause],
        is_steady: Callable[[Clause], bool],
        wanted: Sequence[Clause] = (),
        rank: ir.Expression | None = None,
        changing: Iterable[ir.Node] = (),
    ) -> None:
        """`is_steady` tells the clauses that can be worked out now. `wanted` may narrow the search, but need not.

        With a `rank`, only the members for which that is least are wanted. The `changing` reads count as the lane's.
        """
        self.member, self.clauses = member, list(clauses_of(tests))
        self.stages: list[Stage] = []
        """For the first so many clauses, and after all of those, for the wanted ones."""
        self.obstacle: Clause | None = None
        """The first clause that has no stage."""
        self._graph, self._sides = Graph(), {member: Side.MEMBER}
        self._traced: dict[Hashable, Traced] = {}
        self._variables: dict[Hashable, ir.Variable] = {}
        self._leaves: list[Leaf] = []
        self._of_lane = {*changing, *(_fixed_points(rank) if rank else ())}
        unsteady: set[ir.Variable] = set()
        for clause in [*self.clauses, *clauses_of(wanted)]:
            if is_steady(clause) and unsteady.isdisjoint(free_variables(clause)):
                stage = self._stage(clause)
            else:
                unsteady.update([clause.variable] if isinstance(clause, ir.Assign) else ())
                stage = Stage(clause, is_deferred=True) if cannot_fault(clause, member) else None
            if stage is None:
                self.obstacle = clause
                break
            self.stages.append(stage)
        self.rank: Term | None = None
        """If it is known, the last stage has it."""
        can_rank = rank and self.is_whole and is_steady(rank) and unsteady.isdisjoint(free_variables(rank))
        if rank and can_rank and (stage := self._stage(rank)):
            self.stages.append(stage)
            self.rank = stage.rank

    @cached_property
    def gaps(self) -> list[Gap]:
        members, lanes, found = self.terms_of(Side.MEMBER), self.terms_of(Side.LANE), []
        for term in (term for term in self._graph.terms if term.kind == "-"):
            for sign in 1, -1:
                member, lane = (each.number for each in term.operands[::sign])
                found += [Gap(term.number, member, lane, sign)] * (member in members and lane in lanes)
        return found

    @cached_property
    def ranked_by(self) -> list[Gap]:
        """At most two gaps, which must be small for the rank to be."""
        if (rank := self.rank) is None:
            return []
        leaves, found = dict.fromkeys(self.terms_of(Side.MEMBER) | self.terms_of(Side.LANE), (1.0, 1.0)), {}
        with np.errstate(all="ignore"):
            for gap in self.gaps:
                limit = Ranges(leaves | {gap.member: (2.0, 2.0)})[rank][1]
                ranges = Ranges(leaves | {gap.member: (-_FAR, _FAR)})
                if _are_narrow(intervals.bounds_up_to(rank, limit, [gap.term], ranges)):
                    found[gap.member] = gap
        return list(found.values())[:2]

    @property
    def is_whole(self) -> bool:
        return len(self.stages) >= len(self.clauses)

    def without(self, tested: Container[Clause]) -> list[Clause]:
        """The other clauses, and the assignments that they read."""
        needed, left = set[ir.Variable](), []
        for clause in reversed(self.clauses):
            if clause not in tested or (isinstance(clause, ir.Assign) and clause.variable in needed):
                left.append(clause)
                needed.update(free_variables(clause))
        return left[::-1]

    def terms_of(self, side: Side) -> set[int]:
        return {term.number for it in self.stages for leaf in it.leaves if leaf.side is side for term in leaf.terms}

    @property
    def index(self) -> str:
        """What it searches by, in words. It is empty if every member that passes on its own must be tried."""
        return self._index_of(self.stages)

    @property
    def safe_stages(self) -> list[Stage]:
        """Those before the first that looks set to fault, such as one that divides by a distance."""
        ranges = Ranges(dict.fromkeys(self.terms_of(Side.MEMBER) | self.terms_of(Side.LANE), TYPICAL))
        with np.errstate(all="ignore"):
            return list(takewhile(lambda stage: ranges.rule_out_faults(stage.terms), self.stages))

    @property
    def first_risk(self) -> Clause | None:
        """The clause after those, if it comes before any index."""
        safe = self.safe_stages
        return self.stages[len(safe)].clause if len(safe) < len(self.stages) - 1 and not self._index_of(safe) else None

    def _index_of(self, stages: list[Stage]) -> str:
        found = {
            "links": any(stage.partners for stage in stages),
            "equal values": any(stage.key for stage in stages),
            "distance": self._bounds_a_leaf([stage.condition for stage in stages if stage.condition and not stage.key]),
        }
        return " and ".join(name for name, is_there in found.items() if is_there)

    def _bounds_a_leaf(self, conditions: list[Term]) -> bool:
        leaves = self.terms_of(Side.MEMBER) | self.terms_of(Side.LANE)
        with np.errstate(all="ignore"):
            for leaf in leaves:
                ranges = Ranges(dict.fromkeys(leaves, (1.0, 1.0)) | {leaf: (-_FAR, _FAR)})
                if _are_narrow(intervals.bounds(conditions, {leaf}, ranges)):
                    return True
        return False

    def side_of(self, node: ir.Node) -> Side:
        side = Side.NEITHER if not self._of_lane or self._of_lane.isdisjoint(walk(node)) else Side.LANE
        return reduce(or_, (self._sides.get(each, Side.LANE) for each in free_variables(node)), side)

    def _stage(self, clause: Clause) -> Stage | None:
        """Once there is an index, what is costly is left for the few pairs that it finds."""
        if len(nodes := walk(clause)) > _LARGEST_CLAUSE or (any(map(_is_costly, nodes)) and self.index):
            return None
        stage, first_term = Stage(clause), len(self._graph.terms)
        self._leaves = stage.leaves
        try:
            if isinstance(clause, ir.Assign):
                self._assign(clause)
            elif clause.type is NUMBER:
                stage.rank = cast(Term, self._trace(clause))
            elif (side := self.side_of(clause)) is not Side.BOTH:
                stage.filters = side or Side.LANE
            else:
                stage.condition = cast(Term, self._trace(clause))
                stage.key, stage.unequal = (self._key(clause, it) for it in (operators.EQUAL, operators.UNEQUAL))
                stage.partners = self._partners(clause)
        except Untraceable:
            return None
        stage.terms = self._graph.terms[first_term:]
        return stage

    def _assign(self, node: ir.Assign) -> None:
        side = self._sides[node.variable] = self.side_of(node.value)
        if side is Side.BOTH:
            self._traced[node.variable] = self._trace(node.value)
        else:
            self._leaves += [Leaf(node, each) for each in (Side.LANE, Side.MEMBER) if side in each]

    def _key(self, test: ir.Expression, comparison: Operation) -> tuple[ir.Variable, ir.Variable] | None:
        if not (isinstance(test, ir.Apply) and test.operation is comparison):
            return None
        by_side = {self.side_of(each): self._variables.get(meaning(each)) for each in test.arguments}
        lane, member = by_side.get(Side.LANE), by_side.get(Side.MEMBER)
        return (lane, member) if lane and member else None

    def _partners(self, test: ir.Expression) -> tuple[ir.Call, ir.Variable] | None:
        match test:
            case ir.Call(function=Function(uses=Uses(partners=partners)), arguments=[first, second]) if partners:
                for own, other in (first.value, second.value), (second.value, first.value):
                    if meaning(other) is self.member and self.side_of(own) is Side.LANE:
                        listing = Function(test.function.name, test.function.plugin, partners, False, True, None)
                        return ir.Call(test.span, own.type, listing, (first,)), self._variables[meaning(own)]
        return None

    def _trace(self, node: ir.Expression) -> Traced:
        graph = self._graph
        if isinstance(node, ir.Constant) and node.type in (NUMBER, VECTOR) and node not in self._of_lane:
            x, *y = map(graph.constant, node.value if isinstance(node.value, tuple) else [node.value])
            return (x, y[0]) if y else x
        if (side := self.side_of(node)) is not Side.BOTH:
            return self._leaf(node, side or Side.LANE)
        match node:
            case ir.Load():
                return self._traced[node.variable]
            case ir.Axis():
                return cast(tuple[Term, Term], self._trace(node.vector))[node.axis]
            case ir.Let():
                for each in node.assignments:
                    self._assign(each)
                return self._trace(node.body)
            case ir.Logical():
                parts = cast(list[Term], list(map(self._trace, node.parts)))
                return reduce(lambda a, b: a | b if node.stop_at else a & b, parts)
            case ir.Conditional(type=kind) if kind in (NUMBER, BOOL):
                return graph.where(*cast(list[Term], list(map(self._trace, (node.test, node.then, node.otherwise)))))
            case ir.Apply(operation=maths.FRACTION, arguments=[ir.RandomKey(key=ir.Load() | ir.Constant())]):
                return graph.unknown(largest=1.0)
            case ir.Apply(operation=operation, arguments=[vector]) if operation is maths.FUNCTIONS["unit"].operation:
                maths.FUNCTIONS["length"].operation.define(graph.primitives, self._trace(vector))  # which may overflow
                return graph.unknown(largest=2.0), graph.unknown(largest=2.0)
            case ir.Apply(arguments=given) if node.operation in operators.COMPARISONS or all(map(_is_numeric, given)):
                return cast(Traced, node.operation.define(graph.primitives, *map(self._trace, given)))
            case ir.Call(type=kind) if kind in (NUMBER, BOOL) and not node.function.action:
                for argument in node.arguments:
                    self._trace(argument.value)
                return graph.unknown(is_bool=kind is BOOL)
        raise Untraceable

    def _leaf(self, node: ir.Expression, side: Side) -> Traced:
        if holds_object(node):
            raise Untraceable
        if (key := meaning(node)) not in self._variables:
            graph, is_measured = self._graph, node.type in (NUMBER, VECTOR)
            x, *y = (graph.leaf() if is_measured else graph.unknown(is_bool=node.type is BOOL) for _ in node.type.axes)
            self._traced[key] = (x, y[0]) if y else x
            variable = self._variables[key] = ir.Variable("leaf", node.type, ir.Role.TEMPORARY)
            self._leaves.append(Leaf(ir.Assign(node.span, variable, node), side, (x, *y) if is_measured else ()))
        return self._traced[key]


def _fixed_points(rank: ir.Expression) -> Iterator[ir.Expression]:
    """Those from which it measures, if all lanes share them."""
    for node in walk(rank):
        if isinstance(node, ir.Apply) and node.operation in (operators.SUBTRACT.per_axis, maths.SQUARED_DISTANCE):
            yield from (end for end in node.arguments if not free_variables(end))


def _are_narrow(bounds: intervals.Bounds) -> bool:
    return any(high - low < _FAR / 1e6 for low, high in bounds.values())


def _is_numeric(node: ir.Expression) -> bool:
    return node.type in (NUMBER, VECTOR, BOOL)


def _is_costly(node: ir.Node) -> bool:
    is_lanewise = isinstance(node, ir.Call) and not node.function.vectorized
    return is_lanewise or isinstance(node, ir.Reduce | flow.Invoke | flow.Do)


def lane_parts(query: ir.Query) -> list[ir.Expression] | None:
    """The largest parts of a query that read only the lane. Lanes that agree in them have the same members."""
    outer, parts = set(free_variables(*query.filters, query.element)) - {query.member}, []
    waiting: list[ir.Node] = [*query.filters, query.element]
    if len(walk(*waiting)) > _LARGEST_CLAUSE:
        return None
    while waiting:
        if outer.isdisjoint(read := free_variables(node := waiting.pop())):
            continue
        if isinstance(node, ir.Expression) and outer.issuperset(read) and not any(map(_is_costly, walk(node))):
            parts.append(node)
        else:
            waiting += children(node)
    return None if any(map(holds_object, parts)) else parts
