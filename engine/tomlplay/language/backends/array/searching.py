"""Carries out a plan: narrows each side, and joins the two by whichever index leaves the fewest pairs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple, cast

import numpy as np
from numpy import ndarray

from tomlplay.base.arrays import Array, Floats, Indices, Mask
from tomlplay.ecs.tables import Rows
from tomlplay.language.analysis.planning import Clause, Gap, Leaf, Plan, Side, Stage, as_test
from tomlplay.language.backends.array.candidates import Candidates, every_pair, from_pairs, with_equal_keys
from tomlplay.language.backends.array.frames import Compiler, Frame, Kernel, Test, narrow
from tomlplay.language.backends.plugins import plugin_call
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library import intervals
from tomlplay.language.library.data import INDEX
from tomlplay.language.library.intervals import Interval, Ranges
from tomlplay.language.library.signatures import Members
from tomlplay.language.library.values import spread
from tomlplay.spatial import nearest, nearest_close_by, points_in_ranges
from tomlplay.spatial.shapes import Pairs

Points = tuple[Floats, Floats]

INDEXED_FROM = 20_000
"""Fewer pairs than this are quicker tested one and all."""
FEWEST_LANES = 6
"""So are the pairs of fewer lanes, since an index goes through all the members."""
_LEAST_GAIN = 8  # an index of ranges pays if it leaves at most one pair in so many
SPARSE_UP_TO = 8  # pairs for each lane and member
LONGEST = 100  # candidates for each lane and member, of a list that is made beforehand
_SQUARABLE = 1e150
_PLACE = ir.Variable("place", INDEX, ir.Role.TEMPORARY)


class Search(NamedTuple):
    candidates: Candidates
    untested: list[Clause]
    """What each candidate must still pass."""
    safe: list[Clause]
    """The first clauses, in which no pair can fault."""
    lanes: Indices
    rows: Rows
    """The lanes and the members that pass on their own."""
    ranking: _Sides | None = None
    """If the plan has a rank that leads to an index, and no pair can fault."""

    @property
    def is_sparse(self) -> bool:
        """Whether there are so few candidates that nothing more could save its cost."""
        return self.candidates.total <= SPARSE_UP_TO * (len(self.lanes) + len(self.rows))


class Searcher:
    def __init__(self, compiler: Compiler, plan: Plan) -> None:
        self.plan = plan
        self._kernel = cache(compiler.kernel)
        self._test = cache(lambda clause: compiler.kernel(as_test(clause)))
        self._without = cache(plan.without)

    def passing(self, frame: Frame, owners: Indices, rows: Rows, clauses: Sequence[Clause]) -> Frame:
        """The pairs of a lane and a member that pass some clauses. Its `lanes` are their places among those given."""
        pairs = frame.subset(owners)
        pairs.values[self.plan.member], pairs.lanes = rows, np.arange(len(rows))
        return narrow(pairs, cast(list[Test], list(map(self._test, clauses))))

    def steady(self, clauses: Sequence[Clause]) -> list[Clause]:
        deferred = {stage.clause for stage in self.plan.stages if stage.is_deferred}
        return [clause for clause in clauses if clause not in deferred]

    def best(self, frame: Frame, search: Search) -> Rows:
        """For each lane, a member of low rank that passes the steady clauses, or -1 if none is quickly found.

        It is the nearest by the plan's gaps.
        """
        lanes, rows, found = search.lanes, search.rows, np.full(frame.size, -1)
        filtering = frozenset(stage.clause for stage in self.plan.stages if not stage.condition)
        clauses = self.steady(self._without(filtering))

        def accepts(queries: Indices, points: Indices) -> Mask:
            accepted = np.zeros(len(queries), bool)
            accepted[self.passing(frame, lanes.take(queries), rows.take(points), clauses).lanes] = True
            return accepted

        points, queries = cast(_Sides, search.ranking).ends(self.plan.ranked_by)
        if max(abs(axis).max() for axis in (*points, *queries)) < _SQUARABLE:
            count = frame.world.internal.run.count_combinations
            places = nearest_close_by(points, queries, accepts) if clauses else nearest(*points, *queries, count)
            found[lanes] = np.where(places >= 0, rows.take(places), -1)
        return found

    def ranks(self, frame: Frame, owners: Indices, rows: Rows) -> Floats:
        """Of some pairs that pass."""
        pairs = self.passing(
            frame, owners, rows, [it for it in self.steady(self.plan.clauses) if isinstance(it, ir.Assign)]
        )
        rank = cast(ir.Expression, self.plan.stages[-1].clause)
        return cast(Floats, spread(self._kernel(rank)(pairs), len(rows), np.float64)) if len(rows) else np.empty(0)

    def up_to(self, frame: Frame, search: Search, owners: Indices, limits: Floats) -> Candidates | None:
        """For some lanes, at least the members whose ranks are no more than these, if they are few."""
        most = LONGEST * frame.size + len(search.rows)
        pairs = cast(_Sides, search.ranking).up_to(self.plan, search.lanes.searchsorted(owners), limits, most)
        return pairs and from_pairs(owners.take(pairs[0]), pairs[1], frame.size, search.rows)

    def rank_further_off(self, search: Search, owners: Indices, rows: Rows, times: float) -> Floats:
        """For some pairs, the rank of a member that is so many times as far off, or as a typical one is."""
        sides, storage = cast(_Sides, search.ranking), search.rows
        places = np.empty(storage.max() + 1, np.intp)
        places[storage] = np.arange(len(storage))
        return sides.rank_further_off(self.plan, search.lanes.searchsorted(owners), places.take(rows), times)

    def search(self, frame: Frame, rows: Rows) -> Search:
        """`rows` are the members, oldest first."""
        if frame.size < FEWEST_LANES or frame.size * len(rows) < INDEXED_FROM:
            return Search(every_pair(frame.size, rows), self.plan.clauses, [], np.arange(frame.size), rows)
        return self.indexed(frame, rows)

    def indexed(self, frame: Frame, rows: Rows) -> Search:
        plan, sides, stages = self.plan, _Sides(frame, self.plan.member, rows), []
        with np.errstate(all="ignore"):
            with suppress(Exception):  # of a lane or member that may never get that far; a plugin can raise any
                for stage in plan.stages:
                    if sides.is_empty or not sides.apply(stage, self._kernel):
                        break
                    stages.append(stage)
            candidates, joined = (sides.every_pair(), []) if sides.is_empty else sides.join(stages)
        tested = frozenset(it.clause for it in stages if not (it.condition or it.is_deferred) or it in joined)
        found, safe = candidates.among(sides.lanes, frame.size), plan.clauses[: len(stages)]
        is_ranked = plan.ranked_by and len(stages) == len(plan.stages)
        return Search(found, self._without(tested), safe, sides.lanes, sides.rows, sides if is_ranked else None)


class _Sides:
    """The lanes and the members that are left, each in a frame with its leaves."""

    def __init__(self, frame: Frame, member: ir.Variable, rows: Rows) -> None:
        self._member, self._world = member, frame.world
        self._frames = {
            Side.LANE: Frame(frame.turn, frame.values | {_PLACE: np.arange(frame.size)}, frame.size, frame.ranks),
            Side.MEMBER: Frame(frame.turn, {member: rows}, len(rows)),
        }
        self._measured: list[Leaf] = []
        self._extremes: dict[int, Interval] = {}

    @property
    def lanes(self) -> Indices:
        return self._frames[Side.LANE].rows(_PLACE)

    @property
    def rows(self) -> Rows:
        return self._frames[Side.MEMBER].rows(self._member)

    @property
    def is_empty(self) -> bool:
        return not (len(self.lanes) and len(self.rows))

    def _columns(self, side: Side, variable: ir.Variable) -> tuple[Array, ...]:
        frame = self._frames[side]
        found = spread(frame.values[variable], frame.size, variable.type.dtype)
        return found if isinstance(found, tuple) else (found,)

    def apply(self, stage: Stage, kernel: Callable[[ir.Expression], Kernel]) -> bool:
        """Gives whether no pair can fault in the stage's clause."""
        if stage.is_deferred:
            return not self._world.internal.storage.stripped
        for leaf in stage.leaves:
            frame, variable = self._frames[leaf.side], leaf.assignment.variable
            value = frame.values[variable] = kernel(leaf.assignment.value)(frame)
            for term, part in zip(leaf.terms, value if isinstance(value, tuple) else [value], strict=False):
                self._extremes[term.number] = (part.min(), part.max()) if isinstance(part, ndarray) else (part, part)  # type: ignore[assignment]
        self._measured += [leaf for leaf in stage.leaves if leaf.terms]
        if stage.filters:
            test = cast(Test, kernel(cast(ir.Expression, stage.clause)))
            self._frames[stage.filters] = narrow(self._frames[stage.filters], [test])
        return Ranges(self._extremes).rule_out_faults(stage.terms)

    def every_pair(self) -> Candidates:
        return every_pair(len(self.lanes), self.rows)

    def join(self, stages: list[Stage]) -> tuple[Candidates, list[Stage]]:
        """Also gives the stages that all the candidates pass."""
        options = [(self.every_pair(), list[Stage]())]
        if keyed := [stage for stage in stages if stage.key]:
            lane_keys, member_keys = (
                [column for it in keyed if it.key for column in self._columns(side, it.key[number])]
                for number, side in enumerate((Side.LANE, Side.MEMBER))
            )
            options.append((with_equal_keys(lane_keys, member_keys, self.rows), keyed))
        few = SPARSE_UP_TO * (len(self.lanes) + len(self.rows))
        conditions = [stage.condition for stage in stages if stage.condition and not stage.key]
        if conditions and (not keyed or options[-1][0].total > few):
            most = min(max(options[-1][0].total // _LEAST_GAIN, few), self._world.game.limits.pairs)
            options += [(found, []) for found in [self._in_ranges(conditions, most)] if found]
        for call, leaf in [stage.partners for stage in stages if stage.partners][:1]:
            with suppress(Exception):  # as when the partners are too many
                options.append((self._partners(call, leaf), []))
        return min(reversed(options), key=lambda option: option[0].total)

    def _partners(self, call: ir.Call, leaf: ir.Variable) -> Candidates:
        frame, rows = self._frames[Side.LANE], self.rows
        owners, partners = cast(Members, plugin_call(call).invoke(frame.world, [frame.values[leaf]], frame.size))
        places = np.full(len(frame.world.internal.storage.ids), -1)
        places[rows] = np.arange(len(rows))
        found = places[partners.rows]
        return from_pairs(owners[found >= 0], found[found >= 0], frame.size, rows)

    def _values(self, side: Side) -> dict[int, Floats]:
        leaves = (leaf for leaf in self._measured if leaf.side is side)
        columns = (zip(leaf.terms, self._columns(side, leaf.assignment.variable), strict=True) for leaf in leaves)
        return {term.number: column for each in columns for term, column in each}

    def ends(self, gaps: list[Gap]) -> tuple[Points, Points]:
        """The members and the lanes, as points."""
        members, lanes = self._values(Side.MEMBER), self._values(Side.LANE)
        points = [members[gap.member] for gap in gaps] + [np.zeros(len(self.rows))]
        queries = [lanes[gap.lane] for gap in gaps] + [np.zeros(len(self.lanes))]
        return (points[0], points[1]), (queries[0], queries[1])

    def _ranges_of(self, side: Side, places: Indices) -> dict[int, Interval]:
        return {leaf: (taken := column.take(places), taken) for leaf, column in self._values(side).items()}

    def up_to(self, plan: Plan, lanes: Indices, limits: Floats, most: int) -> Pairs | None:
        """`lanes` are places among those that are left."""
        points, leaves = self._values(Side.MEMBER), [gap.member for gap in plan.ranked_by]
        with np.errstate(all="ignore"):
            ranges = Ranges(self._extremes | self._ranges_of(Side.LANE, lanes))
            bounds = intervals.bounds_up_to(cast(intervals.Term, plan.rank), limits, leaves, ranges)
        boxes = [self._clipped(leaf, bounds[leaf], len(lanes)) for leaf in leaves]
        return points_in_ranges([points[leaf] for leaf in leaves], boxes, most)

    def rank_further_off(self, plan: Plan, lanes: Indices, members: Indices, times: float) -> Floats:
        gaps, pairs = plan.ranked_by, self._ranges_of(Side.LANE, lanes) | self._ranges_of(Side.MEMBER, members)
        distances = np.sqrt(sum((pairs[gap.member][0] - pairs[gap.lane][0]) ** 2 for gap in gaps))
        reach = times * np.maximum(distances, np.median(distances))
        for gap, offset in zip(gaps, (reach, 0.0), strict=False):
            pairs[gap.member] = (place := pairs[gap.lane][0] + offset), place
        with np.errstate(all="ignore"):
            return cast(Floats, Ranges(pairs)[cast(intervals.Term, plan.rank)][1])

    def _clipped(self, leaf: int, bounds: Interval, size: int) -> tuple[Floats, Floats]:
        least, greatest = self._extremes[leaf]
        return np.broadcast_to(np.fmax(bounds[0], least), size), np.broadcast_to(np.fmin(bounds[1], greatest), size)

    def _in_ranges(self, conditions: list[intervals.Term], most: int) -> Candidates | None:
        """One side is searched as points, with a box for each of the other. Whichever has the radius gets the boxes."""
        values, best = {side: self._values(side) for side in (Side.MEMBER, Side.LANE)}, None
        for side, points in values.items():
            boxes = self._boxes(conditions, points, values[~side])
            if boxes and (best is None or boxes.share < best[1].share):
                best = side, boxes
            if boxes and len(boxes.leaves) == len(points):
                break
        if best is None:
            return None
        side, (leaves, ranges, _) = best
        pairs = points_in_ranges([values[side][leaf] for leaf in leaves], ranges, most)
        if pairs is None:
            return None
        owners, members = pairs if side is Side.MEMBER else pairs[::-1]
        return from_pairs(owners, members, len(self.lanes), self.rows)

    def _boxes(
        self, conditions: list[intervals.Term], points: dict[int, Floats], own: dict[int, Floats]
    ) -> _Boxes | None:
        if not own:
            return None
        ranges = Ranges(self._extremes | {leaf: (column, column) for leaf, column in own.items()})
        size, axes = len(next(iter(own.values()))), []
        for leaf, bounds in intervals.bounds(conditions, points, ranges).items():
            (least, greatest), (low, high) = self._extremes[leaf], self._clipped(leaf, bounds, size)
            share = float((high - low).clip(0).mean() / (greatest - least)) if greatest > least else 1.0
            axes.append((share, leaf, (low, high)))
        if not (axes := sorted(axes, key=lambda axis: axis[0])[:2]):
            return None
        return _Boxes([it[1] for it in axes], [it[2] for it in axes], float(np.prod([it[0] for it in axes])))


class _Boxes(NamedTuple):
    leaves: list[int]
    ranges: list[tuple[Floats, Floats]]
    share: float
    """Of the points that a box would hold, were they evenly spread."""
