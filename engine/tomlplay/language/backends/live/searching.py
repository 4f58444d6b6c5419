"""Answers a search from a live index, once a turn has made it often enough for one to pay."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from operator import itemgetter
from typing import Protocol, cast

from tomlplay.language.analysis.effects import Effects
from tomlplay.language.analysis.planning import Side, deciding_tests, is_shared, rank_of
from tomlplay.language.analysis.tracking import LivePlan
from tomlplay.language.backends.array.compiler import ArrayCompiler
from tomlplay.language.backends.array.frames import Frame, Test, narrow
from tomlplay.language.backends.live.index import FEW, Declined, Leaves, LiveIndex, Variables
from tomlplay.language.backends.live.partners import Partners, partners_in
from tomlplay.language.backends.turns import Turn
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.building import load, local
from tomlplay.language.ir.traversal import deep_recursion, walk
from tomlplay.language.library.values import Single, Value
from tomlplay.language.lowering.shortlisting import among_passing, tests_of_search, through_shortlist
from tomlplay.language.syntax.source import Span
from tomlplay.schema.collections import ListType
from tomlplay.schema.types import Family
from tomlplay.spatial.hash_grid import Point

Function = Callable[[Turn, Variables], Single]

PATIENCE = 24
"""Searches of the whole group, as arrays, that take as long as making an index."""
FEWEST_MEMBERS = 32
_LOOP_WEIGHT = 8  # such searches that one counts for if a loop goes through the whole group
_TESTS_AS_ARRAYS = 40  # members that such a search tests in the time that a loop tests one
_ROW = itemgetter(4)


class Compilers(Protocol):
    effects: Effects

    def arrays(self) -> ArrayCompiler: ...
    def expression(self, node: ir.Expression) -> Function: ...
    def reader(self, span: Span, steps: Sequence[ir.Assign | ir.Expression], *groups: Sequence[ir.Variable]) -> object:
        """A `Function` that runs the steps and gives a flat tuple for each group, or None at a test that fails."""


class Tracker:
    """Makes the index of one search in each turn."""

    def __init__(self, compilers: Compilers, span: Span, family: Family, plan: Callable[[], LivePlan | None]) -> None:
        """`plan` gives None if no index would serve."""
        self._compilers, self._span, self.family, self._make_plan = compilers, span, family, plan

    @cached_property
    def _plan(self) -> LivePlan | None:
        with deep_recursion():
            return self._make_plan()

    @property
    def plan(self) -> LivePlan:
        return cast(LivePlan, self._plan)

    @cached_property
    def lane(self) -> Callable[[Turn, Variables], Leaves | None]:
        return self._reader(Side.LANE, 0)

    @cached_property
    def member(self) -> Callable[[Turn, Variables], Leaves | None]:
        return self._reader(Side.MEMBER, 1)

    def _reader(self, side: Side, place: int) -> Callable[[Turn, Variables], Leaves | None]:
        plan = self.plan
        numbers = [leaf.assignment.variable for leaf in plan.measured[side]]
        keys, teams = ([pair[place] for pair in pairs] for pairs in (plan.keys, plan.teams))
        reader = self._compilers.reader(self._span, plan.steps(side), numbers, keys, teams)
        return cast(Callable[[Turn, Variables], Leaves | None], reader)

    @cached_property
    def _member_tests(self) -> list[Test]:
        return [cast(Test, self._compilers.arrays().kernel(each)) for each in self.plan.tests(Side.MEMBER)]

    def members(self, frame: Frame) -> Frame:
        return narrow(frame, self._member_tests)

    def index(self, turn: Turn, weight: int) -> LiveIndex | None:
        """The one that the turn has, or else one for all its searches so far, with this one of some weight."""
        memo = cast(dict[Tracker, LiveIndex | int], turn.memo)
        if isinstance(known := memo.get(self, 0), LiveIndex):
            return known if turn.log is None else None
        index = self.index_for(turn, known)
        memo[self] = known + weight if index is None else index
        return index

    def index_for(self, turn: Turn, searches: int) -> LiveIndex | None:
        """A new one. None if it would not pay, or if matches are running out of order."""
        storage = turn.world.internal.storage
        if searches < PATIENCE or turn.log is not None or storage.stripped:
            return None
        if storage.count(self.family) < FEWEST_MEMBERS or self._plan is None:
            return None
        return LiveIndex(turn, self.family, self._plan, self)


class _Rows(Sequence[int]):
    """Those of some points, with no copy."""

    def __init__(self, points: Sequence[Point]) -> None:
        self._points = points

    def __len__(self) -> int:
        return len(self._points)

    def __iter__(self) -> Iterator[int]:
        return map(_ROW, self._points)

    def __getitem__(self, place: int) -> int:  # type: ignore[override]
        return self._points[place][4]


def live_plan(node: ir.Reduce, effects: Effects) -> LivePlan | None:
    plan = LivePlan(node.query.member, node.query.filters, effects, deciding_tests(node), rank_of(node))
    is_remembered = is_shared(node.query) and node.reduction != "nearest" and effects.leave_alone(node.query)
    return plan if not is_remembered and (plan.index or gives_at_once(node, plan)) else None


@deep_recursion()
def partners_of(node: ir.Reduce) -> Partners | None:
    return partners_in(node.query.member, cast(Family, node.query.source), tests_of_search(node))


def gives_at_once(node: ir.Reduce, plan: LivePlan) -> bool:
    """Whether the result can be read off the index's own list."""
    return plan.is_exact and node.reduction in ("count", "first", "pick", "any", "all")


def live_search(compilers: Compilers, node: ir.Reduce, plain: Function) -> Function:
    """`plain` gives the same by going through the whole group."""
    if any(map(_has_partners, walk(node))) and (partners := partners_of(node)):
        return _among_partners(compilers, node, partners, plain)
    return _through_index(compilers, node, plain)


def _has_partners(node: ir.Node) -> bool:
    return isinstance(node, ir.Call) and bool(node.function.uses and node.function.uses.partners)


def _among_partners(compilers: Compilers, node: ir.Reduce, partners: Partners, plain: Function) -> Function:
    listed = local("listed", ListType(item=node.query.member.type))
    finish = cache(lambda: compilers.expression(through_shortlist(node, load(listed, node.span), may_be_partial=False)))

    def search(turn: Turn, variables: Variables) -> Single:
        if turn.log is not None or turn.world.internal.storage.count(partners.family) < FEWEST_MEMBERS:
            return plain(turn, variables)
        index = partners.index_for(turn, 1)
        if node.reduction == "scan":
            return cast(Single, index.scan(variables, turn.world.internal.run.next_id))
        try:
            return finish()(turn, {**variables, listed: cast(Value, index.rows(variables))})
        except Declined:
            return plain(turn, variables)

    return search


def _through_index(compilers: Compilers, node: ir.Reduce, plain: Function) -> Function:
    family, listed = cast(Family, node.query.source), local("listed", ListType(item=node.query.member.type))
    tracker = Tracker(compilers, node.span, family, lambda: live_plan(node, compilers.effects))
    weight = _LOOP_WEIGHT if node.query.wanted else 1

    @cache
    def finish() -> Function:
        plan, given = tracker.plan, load(listed, node.span)
        with deep_recursion():
            if gives_at_once(node, plan):
                return compilers.expression(among_passing(node, given))
            return compilers.expression(through_shortlist(node, given, ranked=is_ranked(plan), may_be_partial=False))

    def is_ranked(plan: LivePlan) -> bool:
        return bool(plan.metric) or plan.order is not None or (plan.is_whole and node.reduction == "first")

    def candidates(index: LiveIndex, turn: Turn, variables: Variables) -> Iterable[int]:
        plan, ask, run = tracker.plan, index.ask(variables), turn.world.internal.run
        most = FEW + len(index) // _TESTS_AS_ARRAYS
        if plan.metric:
            return index.nearest_first(ask, most)
        points = index.in_order(ask, most * (_LOOP_WEIGHT if node.query.wanted and not node.query.filters else 1))
        if gives_at_once(node, plan):
            return _Rows(points)
        if is_ranked(plan):
            return _up_to(points, most)
        if len(points) > most and node.query.filters:
            raise Declined
        run.count_combinations(len(points))
        return list(map(_ROW, points))

    def search(turn: Turn, variables: Variables) -> Single:
        if (index := tracker.index(turn, weight)) is None:
            return plain(turn, variables)
        if node.reduction == "scan":
            return cast(Single, index.scan(variables, turn.world.internal.run.next_id))
        try:
            return finish()(turn, {**variables, listed: cast(Value, candidates(index, turn, variables))})
        except Declined:
            return plain(turn, variables)

    return search


def _up_to(points: Sequence[Point], most: int) -> Iterator[int]:
    for number, point in enumerate(points):
        if number == most:
            raise Declined
        yield point[4]
