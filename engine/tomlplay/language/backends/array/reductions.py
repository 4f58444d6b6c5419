"""Goes through the members of a group, which become the lanes of a frame of their own."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from tomlplay.base.arrays import Array, Indices, concat_ranges
from tomlplay.base.faults import Fault
from tomlplay.ecs.events import join
from tomlplay.ecs.tables import Rows
from tomlplay.language.analysis.planning import POSITION, is_shared, lane_parts, one_left_out, plan_of
from tomlplay.language.backends.array import searching
from tomlplay.language.backends.array.candidates import Candidates, alike, as_lists
from tomlplay.language.backends.array.frames import Compiler, Frame, Kernel, blamed, narrow
from tomlplay.language.backends.array.searching import Search, Searcher
from tomlplay.language.backends.plugins import plugin_call
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import holds_object
from tomlplay.language.library.signatures import Members
from tomlplay.language.library.values import (
    Lanes,
    Value,
    finite,
    item,
    lane_count,
    look_up,
    refuse,
    spread,
    spread_lanes,
    take,
)
from tomlplay.schema.types import Family, ValueType
from tomlplay.spatial import nearest

_MOST_SHARED_GROUPS = 32  # where each is searched on its own
Numbers = NDArray[np.float64]


class _Found(NamedTuple):
    """The members of a query for each lane of a frame, by lane and then oldest first."""

    values: Array
    """The element for each. It is a pair of arrays for a vector."""
    owners: Indices
    """The lane that each belongs to."""
    count: int  # type: ignore[assignment]
    """Of lanes."""
    rows: Rows

    @property
    def sizes(self) -> Indices:
        return np.bincount(self.owners, minlength=self.count)


def _source(compiler: Compiler, source: Family | ir.Call) -> Callable[[Frame], tuple[Indices, Rows]]:
    """Gives each member's lane and row."""
    if isinstance(source, Family):

        def everyone(frame: Frame) -> tuple[Indices, Rows]:
            rows, count = frame.world.internal.storage.members(source, by_id=True), frame.size
            frame.world.internal.run.count_combinations(len(rows) * count)
            return np.repeat(np.arange(count), len(rows)), rows if count == 1 else np.tile(rows, count)

        return everyone
    call, arguments = plugin_call(source), [compiler.value(each.value) for each in source.arguments]

    def called(frame: Frame) -> tuple[Indices, Rows]:
        owners, entities = cast(Members, call.invoke(frame.world, [each(frame) for each in arguments], frame.size))
        frame.world.internal.run.count_combinations(len(owners))
        order = (owners * frame.world.internal.run.next_id + entities.ids).argsort()
        return owners[order], entities.rows[order]

    return blamed(called, source.span)


class _Query:
    def __init__(self, compiler: Compiler, node: ir.Reduce) -> None:
        self._compiler, self._node, query = compiler, node, node.query
        self._assignments = [(each.variable, compiler.value(each.value)) for each in query.assignments]
        self._source, self._element = _source(compiler, query.source), compiler.value(query.element)
        self._filters = [compiler.test(each) for each in query.filters]

    @cached_property
    def searcher(self) -> Searcher:
        return Searcher(self._compiler, plan_of(self._node))

    def assign(self, frame: Frame) -> None:
        for variable, value in self._assignments:
            frame.values[variable] = value(frame)

    def search(self, frame: Frame) -> _Found:
        """Tries every member for each lane."""
        self.assign(frame)
        owners, rows = self._source(frame)
        everyone = frame.subset(owners)
        everyone.values[self._node.query.member] = rows
        members = narrow(everyone, self._filters)
        return self.elements(members, owners if members is everyone else owners[members.lanes_in(everyone)], frame.size)

    def elements(self, members: Frame, owners: Indices, count: int) -> _Found:
        """For `any` and `all`, members after one that decides cannot fault."""
        rows = members.rows(self._node.query.member)
        element_type, reduction = self._node.query.element.type, self._node.reduction
        try:
            values = self._element(members) if members.size else element_type.zero
        except Fault:
            if reduction not in ("any", "all"):
                raise
            values = _until_decided(self._element, members, owners, reduction == "any")
        return _Found(cast(Array, spread(values, len(owners), element_type.dtype)), owners, count, rows)


def _until_decided(element: Kernel, members: Frame, owners: Indices, decisive: bool) -> Array:
    values, decided = np.full(len(owners), decisive), -1
    for lane, owner in enumerate(owners.tolist()):
        if owner != decided:
            values[lane] = item(element(members.subset(np.array([lane]))), 0)
            decided = owner if values[lane] == decisive else -1
    return values


def _nth(found: _Found, fraction: float | Numbers = 0.0) -> Rows:
    """For each lane, the member that is a fraction of the way through its own, or none."""
    sizes = found.sizes
    picks = sizes.cumsum() - sizes + (fraction * sizes).astype(np.intp)
    return np.append(found.values, -1)[np.where(sizes > 0, picks, -1)]


def _nearest(frame: Frame, found: _Found, point: tuple[Lanes, Lanes]) -> Rows:
    _, owners, count, rows = found
    if not len(rows):
        return _nth(found)
    x, y = (
        frame.world.internal.storage.read(POSITION, rows, axis) - spread_lanes(part, count, np.float64)[owners]
        for axis, part in enumerate(point)
    )
    return _least(found, x * x + y * y)


def _least(found: _Found, keys: Numbers) -> Rows:
    """For each lane, the oldest member with the least key, or none."""
    _, owners, count, rows = found
    np.minimum.at(least := np.full(count, np.inf), owners, keys)
    rows = rows[best := keys == least[owners]]
    return _nth(_Found(rows, owners[best], count, rows))


def _least_few(found: _Found, wanted: int) -> Array:
    sizes = found.sizes
    counts, order = sizes.clip(max=wanted), np.lexsort((found.values, found.owners))
    return as_lists(found.rows.take(order.take(concat_ranges(sizes.cumsum() - sizes, counts))), counts)


def _sum(found: _Found) -> Value:
    if isinstance(found.values, tuple):
        return cast(Value, tuple(_sum(found._replace(values=axis)) for axis in found.values))
    return finite(np.bincount(found.owners, found.values, found.count).astype(np.float64))


def _extreme(found: _Found, name: str) -> Value:
    sizes = found.sizes
    refuse(sizes == 0, f"{name}(...) of an empty group has no value", "test first with count(...) > 0")
    return (np.minimum if name == "min" else np.maximum).reduceat(found.values, sizes.cumsum() - sizes) + 0.0


def _folded(node: ir.Reduce, frame: Frame, found: _Found, argument: Kernel | None) -> Value:
    match node.reduction:
        case "count":
            return found.sizes.astype(np.float64)
        case "rows" | "scan":
            return as_lists(found.values, found.sizes)
        case "least" if argument:
            return _least_few(found, int(cast(float, argument(frame))))
        case "sum":
            return _sum(found)
        case "min" | "max":
            return _extreme(found, node.reduction)
        case "argmin" | "argmax":
            return _least(found, found.values if node.reduction == "argmin" else -found.values)
        case "any" | "all":
            sought = node.reduction == "any"
            return cast(Array, (np.bincount(found.owners[found.values == sought], minlength=found.count) > 0) == sought)
        case "nearest" if argument:
            return _nearest(frame, found, cast(tuple[Lanes, Lanes], argument(frame)))
    return _nth(found, cast(Numbers, argument(frame)) if argument else 0.0)


def reducer(compiler: Compiler, node: ir.Reduce) -> Kernel:
    query, argument = node.query, compiler.value(node.argument) if node.argument else None
    if node.reduction == "count" and (family := query.whole_family):
        return lambda frame: float(frame.world.internal.storage.count(family))
    if not is_shared(query):
        return blamed(_ForEachLane(compiler, node, argument).run, node.span)
    if node.reduction in ("first", "pick", "nearest"):
        members = _shared_members(compiler, node)
        return blamed(lambda frame: _one_of(node, frame, members(frame), argument), node.span)
    run = blamed(_ForEachLane(compiler, node, argument).run, node.span)
    return _once(compiler, node, lambda frame: item(run(frame), 0))


class _ForEachLane:
    def __init__(self, compiler: Compiler, node: ir.Reduce, argument: Kernel | None) -> None:
        self._compiler, self._node, self._argument = compiler, node, argument
        self._query = _Query(compiler, node)

    @cached_property
    def _lane_parts(self) -> list[tuple[Kernel, ValueType]] | None:
        parts = None if holds_object(self._node) else lane_parts(self._node.query)
        return None if parts is None else [(self._compiler.kernel(part), part.type) for part in parts]

    def run(self, frame: Frame, *, merging: bool = True) -> Value:
        query, family, storage = self._query, self._node.query.source, frame.world.internal.storage
        if (
            frame.size == 1
            or not isinstance(family, Family)
            or frame.size * storage.count(family) < searching.INDEXED_FROM
        ):
            return _folded(self._node, frame, query.search(frame), self._argument)
        query.assign(frame)
        search = query.searcher.search(frame, storage.members(family, by_id=True))
        candidates, untested = search.candidates, search.untested
        if not search.is_sparse:
            if left_out := one_left_out(self._node, untested):
                return self._all_but(frame, candidates, frame.values[left_out])
            if merging and (merged := self._merged(frame)) is not None:
                return merged
            if search.ranking and self._node.reduction != "least":
                candidates, untested = self._only_best(frame, search), query.searcher.plan.clauses
        frame.world.internal.run.count_combinations(candidates.total)
        results = []
        for lanes, owners, rows in candidates.batches():
            part = frame if len(lanes) == frame.size else frame.subset(lanes)
            members = query.searcher.passing(part, owners, rows, untested)
            found = query.elements(members, owners.take(members.lanes_in(part)), part.size)
            results.append((part.size, blamed(partial(self._fold, found), self._node.span)(part)))
        return results[0][1] if len(results) == 1 else cast(Value, join(results, self._node.type.dtype))

    def _all_but(self, frame: Frame, candidates: Candidates, left_out: Value) -> Value:
        """No member is twice among the candidates' rows."""
        rows, starts, counts = candidates
        places = np.full(len(frame.world.internal.storage.ids) + 1, -1)  # the last is for none
        places[rows] = np.arange(len(rows))
        skipped = places[cast(Rows, left_out)] - starts
        sizes = counts - (is_among := (skipped >= 0) & (skipped < counts))
        if self._node.reduction == "count":
            return cast(Numbers, sizes * 1.0)
        picks = (cast(Numbers, self._argument(frame) if self._argument else 0.0) * sizes).astype(np.intp)
        return np.append(rows, -1)[np.where(sizes > 0, starts + picks + (is_among & (picks >= skipped)), -1)]

    def _only_best(self, frame: Frame, search: Search) -> Candidates:
        searcher = self._query.searcher
        best = searcher.best(frame, search)
        if self._node.reduction == "nearest":
            return search.candidates.replaced(best >= 0, Candidates(best, np.arange(len(best)), np.ones_like(best)))
        owners = (best >= 0).nonzero()[0]
        rivals = searcher.up_to(frame, search, owners, searcher.ranks(frame, owners, best.take(owners)))
        return search.candidates.replaced(best >= 0, rivals) if rivals else search.candidates

    def _fold(self, found: _Found, frame: Frame) -> Value:
        return _folded(self._node, frame, found, self._argument)

    def _merged(self, frame: Frame) -> Value | None:
        """Lanes that ask the same, as those of one team do, share one search. None if too few do."""
        run = frame.world.internal.run
        spent, most = run.combinations, _MOST_SHARED_GROUPS if self._argument else frame.size // 2
        try:
            if self._lane_parts is None:
                return None
            asking, groups = alike(
                [spread(it(frame), frame.size, kind.dtype) for it, kind in self._lane_parts], frame.size
            )
            if len(asking) > most:
                return None
            if not self._argument:
                return take(self.run(frame.subset(asking), merging=False), groups)
            found = np.empty(frame.size, np.intp)
            for number, lanes in enumerate((groups == each).nonzero()[0] for each in range(len(asking))):
                members = self._query.search(frame.subset(asking[number : number + 1])).values
                found[lanes] = cast(Rows, _one_of(self._node, frame.subset(lanes), members, self._argument))
            return found
        except Fault:  # which must be that of the first match to have it
            run.combinations = spent
            return None


def _once(compiler: Compiler, node: ir.Reduce, run: Kernel) -> Kernel:
    """For one lane only, and only once in a turn if nothing in it can change the result."""
    if not compiler.effects.leave_alone(node.query):
        return lambda frame: run(frame.one_lane())

    def remembered(frame: Frame) -> Value:
        memo = frame.turn.memo
        if node not in memo:
            memo[node] = run(frame.one_lane())
        return memo[node]

    return remembered


def _shared_members(compiler: Compiler, node: ir.Reduce) -> Callable[[Frame], Rows]:
    family = node.query.whole_family
    if family is None:
        search = _Query(compiler, node).search
        return cast(Callable[[Frame], Rows], _once(compiler, node, lambda frame: search(frame).values))

    def everyone(frame: Frame) -> Rows:
        rows, memo = frame.world.internal.storage.members(family, by_id=True), frame.turn.memo
        if memo.setdefault(node, rows) is not rows:  # listed anew, since this rule spawns or destroys
            memo[node] = rows
            frame.world.internal.run.count_combinations(len(rows))
        return rows

    return everyone


def _one_of(node: ir.Reduce, frame: Frame, rows: Rows, argument: Kernel | None) -> Value:
    """One of a group that is the same for every lane."""
    if node.reduction != "nearest":
        if not len(rows):
            return -1
        scaled = cast(float | Numbers, argument(frame)) * len(rows) if argument else 0
        return look_up(rows, scaled.astype(np.intp) if isinstance(scaled, np.ndarray) else int(scaled))
    (x, y), run = cast(tuple[Lanes, Lanes], cast(Kernel, argument)(frame)), frame.world.internal.run
    if len(rows) < 2:
        return rows.item(0) if len(rows) else -1
    count = lane_count(x, y) or 1
    run.count_combinations(len(rows))
    points = spread_lanes(x, count, np.float64), spread_lanes(y, count, np.float64)
    across, down = (frame.world.internal.storage.read(POSITION, rows, axis) for axis in (0, 1))
    found = rows[nearest(across, down, *points, run.count_combinations)]
    return cast(Value, found.item(0) if count == 1 else found)
