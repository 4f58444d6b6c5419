"""Plans a search that is made for one lane at a time, while the rule changes what it compares.

Its index follows the members' own fields. Whatever else the rule changes counts as the lane's, and is read afresh.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile
from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from tomlplay.language.analysis.effects import ALIVE, ANYTHING, Access, Effects, accesses_of
from tomlplay.language.analysis.planning import TYPICAL, Clause, Gap, Plan, Side, as_test
from tomlplay.language.analysis.purity import meaning
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import walk
from tomlplay.language.library import intervals
from tomlplay.language.library.intervals import Ranges, Term
from tomlplay.spatial.hash_grid import Metric

FARTHEST = 1e9
"""An index takes only numbers that are smaller than this in size."""

Bracket = tuple[float, float]

_METRICS: dict[str, Metric] = {
    "+(square(gap),square(gap))": lambda x, y: x * x + y * y,
    "sqrt(+(square(gap),square(gap)))": lambda x, y: sqrt(x * x + y * y),
    "+(abs(gap),abs(gap))": lambda x, y: abs(x) + abs(y),
    "max(abs(gap),abs(gap))": lambda x, y: max(abs(x), abs(y)),
    "abs(gap)": lambda x, y: abs(x) + abs(y),
}
"""By the shape of a rank's terms. With one gap, all points lie on a line."""


class Edge(NamedTuple):
    """A member's number lies at most so far to one side of one of the lane's."""

    side: int
    """Its place in a `Box`."""
    lane: int
    """A place among the lane's numbers."""
    offset: float


class LivePlan:
    def __init__(
        self,
        member: ir.Variable,
        tests: Sequence[Clause],
        effects: Effects,
        wanted: Sequence[Clause] = (),
        rank: ir.Expression | None = None,
    ) -> None:
        nodes, self.member = walk(*tests, *wanted, *([rank] if rank else [])), member
        changing = [node for node in nodes if any(self._is_unfollowed(node, effects))]
        self.plan = plan = Plan(member, tests, lambda clause: True, wanted, rank, changing)
        self.stages = stages = plan.safe_stages
        while not rank and len(stages) > self._first_pair and stages[-1].filters:
            stages.pop()
        self.is_whole = plan.obstacle is None and len(stages) == len(plan.stages)
        """Whether any member may be skipped that the caller has no use for."""
        self.watched = {
            ANYTHING,
            *(node.source.field.key for node in nodes if isinstance(node, ir.ReadField) and self._is_own(node)),
        }
        """The resources whose changes it must hear of."""
        self._conditions = [stage.condition for stage in stages if stage.condition and not stage.key]
        self.is_exact = self.is_whole and not self._conditions and not rank and self._first_pair == len(stages)
        """Whether every member that it finds passes."""
        leaves = [leaf for stage in stages for leaf in stage.leaves if leaf.terms]
        self.measured = {side: [leaf for leaf in leaves if leaf.side is side] for side in (Side.LANE, Side.MEMBER)}
        self._numbers = {side: [it.number for leaf in own for it in leaf.terms] for side, own in self.measured.items()}
        self._typical = dict.fromkeys(self._numbers[Side.LANE] + self._numbers[Side.MEMBER], TYPICAL)
        self.metric, self.order = self._ranking(plan.rank if self.is_whole else None)
        """If only the least in rank matter: what that is, or its place among a member's numbers."""
        self._gaps = [gap for gap in plan.gaps if {gap.member, gap.lane} <= self._typical.keys()]
        self._axes = [gap.member for gap in plan.ranked_by] if self.metric else self._bounded()
        self.axes = [self._numbers[Side.MEMBER].index(axis) for axis in self._axes]
        """The places of at most two of a member's numbers, by which it is filed."""
        self.centre = [self._numbers[Side.LANE].index(gap.lane) for gap in plan.ranked_by if self.metric]
        """Those of the lane's, from which the metric measures."""
        tight = self._tight()
        self.tight = {side: [n for n, it in enumerate(own) if it in tight] for side, own in self._numbers.items()}
        """The places of the numbers on which the `edges` depend."""
        self.edges = lru_cache(1024)(self._edges)

    def _is_own(self, node: ir.ReadField) -> bool:
        return meaning(node.source.owner) is self.member

    def _is_unfollowed(self, node: ir.Node, effects: Effects) -> Iterable[bool]:
        def is_followed(read: Access) -> bool:
            if isinstance(node, ir.Alive):
                return read.resource == ALIVE and meaning(node.entity) is self.member
            return isinstance(node, ir.ReadField) and self._is_own(node) and read.resource == node.source.field.key

        reads = (read for read in accesses_of(node, effects.game) if not is_followed(read))
        return (rival.mode != "read" for read in reads for rival in effects.rivals(read))

    @property
    def _first_pair(self) -> int:
        """The number of the first stage that could fault for a pair."""
        return len(
            list(takewhile(lambda stage: all(it.kind not in ("finite", "refuse") for it in stage.terms), self.stages))
        )

    @property
    def keys(self) -> list[tuple[ir.Variable, ir.Variable]]:
        return [stage.key for stage in self.stages if stage.key]

    @property
    def teams(self) -> list[tuple[ir.Variable, ir.Variable]]:
        """At most one pair of leaves that must differ, where a search for the nearest could pass many that do not."""
        return [stage.unequal for stage in self.stages if stage.unequal and self.metric][:1]

    @property
    def index(self) -> str:
        """What it searches by, in words. It is empty if it would have to try every member."""
        found = {"equal values": self.keys, "distance": self.axes, "order": self.order is not None}
        return " and ".join(name for name, is_there in found.items() if is_there)

    def tests(self, side: Side) -> list[ir.Expression]:
        return list(map(as_test, self.steps(side)))

    def steps(self, side: Side) -> list[Clause]:
        """What works out one side's leaves, and the tests that rule it out.

        A test that follows what could fault for a pair rules nothing out, since that pair must be shown to be safe.
        """
        steps: list[Clause] = []
        for number, stage in enumerate(self.stages):
            steps += [leaf.assignment for leaf in stage.leaves if leaf.side is side]
            if stage.filters is side and isinstance(test := stage.clause, ir.Expression):
                unused = ir.Assign(test.span, ir.Variable("test", test.type, ir.Role.TEMPORARY), test)
                steps.append(test if number < self._first_pair else unused)
        return steps

    def _ranking(self, rank: Term | None) -> tuple[Metric | None, int | None]:
        gaps = {gap.term for gap in self.plan.ranked_by}

        def shape(term: Term) -> str:
            return "gap" if term.number in gaps else f"{term.kind}({','.join(map(shape, term.operands))})"

        if rank is None:
            return None, None
        members = self._numbers[Side.MEMBER]
        metric = _METRICS.get(found := shape(rank)) if gaps else None
        is_metric = metric and found.count("gap") == len(gaps)
        return metric if is_metric else None, members.index(rank.number) if rank.number in members else None

    def _offsets(self, ranges: dict[int, Bracket]) -> dict[Gap, Bracket] | None:
        """How far each member's number can lie before and after the lane's. None if a pair could fault."""
        known = Ranges(dict(ranges))
        with np.errstate(all="ignore"):
            if not all(known.rule_out_faults(stage.terms) for stage in self.stages):
                return None
            bounds = intervals.bounds(self._conditions, [gap.term for gap in self._gaps], known)
        ends = {gap: tuple(map(float, bounds[gap.term])) for gap in self._gaps if gap.term in bounds}
        return {gap: (low, high) if gap.sign > 0 else (-high, -low) for gap, (low, high) in ends.items()}

    def _bounded(self) -> list[int]:
        """The members' leaves that are bounded on both sides. The axes of a vector come first."""
        offsets = self._offsets(self._typical) or {}
        lower = {gap.member for gap, (low, _) in offsets.items() if low > -FARTHEST}
        upper = {gap.member for gap, (_, high) in offsets.items() if high < FARTHEST}
        leaves = sorted(self.measured[Side.MEMBER], key=lambda leaf: -len(leaf.terms))
        return [term.number for leaf in leaves for term in leaf.terms if term.number in lower & upper][:2]

    def _edges_given(self, ranges: dict[int, Bracket]) -> list[Edge] | None:
        if (offsets := self._offsets(ranges)) is None:
            return None
        return [
            Edge(2 * self._axes.index(gap.member) + end, self._numbers[Side.LANE].index(gap.lane), offset)
            for gap, both in offsets.items()
            for end, offset in enumerate(both)
            if gap.member in self._axes and abs(offset) < inf
        ]

    def _tight(self) -> set[int]:
        ranges, edges = self._typical, self._edges_given(self._typical)
        for leaf in self._typical:
            if self._edges_given(loosened := ranges | {leaf: (-FARTHEST, FARTHEST)}) == edges:
                ranges = loosened
        return {leaf for leaf, known in ranges.items() if known == TYPICAL}

    def _edges(self, lane: tuple[Bracket, ...], members: tuple[Bracket, ...]) -> list[Edge] | None:
        """Takes the ranges of each side's tight numbers. None if a pair could fault."""
        ranges = dict.fromkeys(self._typical, (-FARTHEST, FARTHEST))
        for side, given in (Side.LANE, lane), (Side.MEMBER, members):
            ranges |= {self._numbers[side][place]: each for place, each in zip(self.tight[side], given, strict=True)}
        return self._edges_given(ranges)
