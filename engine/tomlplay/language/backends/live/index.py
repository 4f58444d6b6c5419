"""Files the members of a group by a plan's keys and axes, and files them again as the rule changes them."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from heapq import merge
from itertools import islice, repeat
from math import frexp, inf, ldexp
from typing import NamedTuple, Protocol, cast

import numpy as np

from tomlplay.base.allocator import without_collecting
from tomlplay.base.arrays import Array
from tomlplay.language.analysis.planning import Side
from tomlplay.language.analysis.tracking import FARTHEST, Bracket, LivePlan
from tomlplay.language.backends.array.frames import Frame
from tomlplay.language.backends.turns import ANYONE, Turn
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library.turnover import Turnover
from tomlplay.language.library.values import Single, Value, items, spread
from tomlplay.schema.types import Family
from tomlplay.spatial.hash_grid import Box, HashGrid, Metric, Point, cell_size

Variables = Mapping[ir.Variable, Value]
Key = tuple[Single, ...]
Leaves = tuple[tuple[float, ...], Key, Key]
"""One side's numbers, its key and its team."""

_BRACKETS = 16  # twice how many there are from one power of two to the next
_MOST_TEAMS = 8
_SLACK = 0.125  # of a box's size, on each side, once it has been seen to grow or move
_SCAN_STEPS = 4  # what a turn of a scan counts for, beside its code
_LOCATING_STEPS = 12  # and further, if it has changed what is compared
_REFILING_STEPS = 12
_SCANNED_SHARE = 1 / 16  # of the members; a loop goes through them all in the time that it scans so many
FEW = 64  # members that a loop tests in the time that it takes to begin a search as arrays
_EVERYWHERE = -FARTHEST, FARTHEST, -FARTHEST, FARTHEST


class Declined(Exception):
    """An index is of no use for this search, since it would be slow or a pair that it skips could fault."""


class Readers(Protocol):
    """Each gives None for a lane or member that fails a test of its own."""

    @property
    def lane(self) -> Callable[[Turn, Variables], Leaves | None]: ...
    @property
    def member(self) -> Callable[[Turn, Variables], Leaves | None]: ...
    def members(self, frame: Frame) -> Frame: ...


class Ask(NamedTuple):
    """Where the members lie that a lane may have a use for."""

    lane: Leaves | None
    grids: Sequence[HashGrid]
    box: Box


def _bracket(value: float) -> Bracket:
    """A range of about a tenth of it, which holds it."""
    fraction, exponent = frexp(value)
    step = fraction * _BRACKETS // 1
    return (ldexp(step / _BRACKETS, exponent), ldexp((step + 1) / _BRACKETS, exponent)) if value else (0.0, 0.0)


class LiveIndex:
    def __init__(self, turn: Turn, family: Family, plan: LivePlan, readers: Readers) -> None:
        self._turn: Turn = weakref.proxy(turn)  # which holds the index, so that both are freed when it ends
        self._family, self._plan, self._storage = family, plan, turn.world.internal.storage
        self._read_lane, self._read_member = readers.lane, readers.member
        self._tight = plan.tight[Side.LANE]
        self._turnover, self._stale = Turnover(turn.world, family), turn.watch(plan.watched)
        self._grids: dict[Key, dict[Key, HashGrid]] = {}
        """By key, and then by team."""
        self._filed: dict[int, tuple[HashGrid, Point]] = {}
        """By row."""
        self._arrivals: list[Point] | None = None
        """Those filed since a scan last looked."""
        self._extremes: tuple[Bracket, ...] = ((inf, -inf),) * len(plan.tight[Side.MEMBER])
        self._cell, self._has_teams = 1.0, False
        try:
            self._fill(readers.members)
        except Exception:  # of a member that may never get that far; a plugin can raise any
            self._stale.add(ANYONE)

    def __len__(self) -> int:
        return len(self._filed)

    @without_collecting()
    def _fill(self, read: Callable[[Frame], Frame]) -> None:
        plan, everyone = self._plan, self._storage.members(self._family, by_id=True)
        frame = read(Frame(self._turn, {plan.member: everyone}, len(everyone)))
        if not frame.size:
            return

        def columns(variables: Sequence[ir.Variable]) -> list[Array]:
            found = (spread(frame.values[each], frame.size, each.type.dtype) for each in variables)
            return [column for each in found for column in (each if isinstance(each, tuple) else [each])]

        def keys(pairs: Sequence[tuple[ir.Variable, ir.Variable]]) -> list[Key]:
            values = [items(column, frame.size) for column in columns([own for _, own in pairs])]
            return list(zip(*values, strict=True)) if values else [()] * frame.size

        numbers = columns([leaf.assignment.variable for leaf in plan.measured[Side.MEMBER]])
        self._widen([each.min() for each in numbers])
        self._widen([each.max() for each in numbers])
        x, y = [*(numbers[axis] for axis in plan.axes), *np.zeros((2, frame.size))][:2]
        rows, self._cell = frame.rows(plan.member), cell_size(x, y) if plan.axes else 1.0
        orders = repeat(0.0) if plan.order is None else numbers[plan.order].tolist()
        points = zip(orders, self._storage.ids.take(rows).tolist(), x.tolist(), y.tolist(), rows.tolist(), strict=False)
        teams = keys(plan.teams)
        self._has_teams = 1 < len(set(teams)) <= _MOST_TEAMS
        groups: dict[tuple[Key, Key], list[Point]] = {} if plan.keys or self._has_teams else {((), ()): list(points)}
        for key, team, point in zip(keys(plan.keys), teams, points, strict=False):
            groups.setdefault((key, team * self._has_teams), []).append(point)
        for (key, team), group in groups.items():
            (grid := self._grid(key, team)).fill(group if plan.order is None else sorted(group))
            self._filed.update({point[4]: (grid, point) for point in group})

    def _grid(self, key: Key, team: Key) -> HashGrid:
        if team not in (grids := self._grids.setdefault(key, {})):
            grids[team] = HashGrid(self._cell)
        return grids[team]

    def _widen(self, numbers: Sequence[float]) -> None:
        if numbers and max(map(abs, numbers)) >= FARTHEST:
            raise Declined
        if tight := self._plan.tight[Side.MEMBER]:
            both = zip(self._extremes, (_bracket(numbers[place]) for place in tight), strict=True)
            self._extremes = tuple((min(old[0], new[0]), max(old[1], new[1])) for old, new in both)

    def _catch_up(self) -> bool:
        """Gives whether there was any news."""
        (stale := self._stale).update(self._turnover.take())
        if not stale:
            return False
        self._turn.world.internal.run.budget.spend(_REFILING_STEPS * len(stale) * (ANYONE not in stale))
        try:
            if ANYONE in stale or self._storage.stripped:
                raise Declined
            for row in stale:
                self._refile(row)
        except Exception:  # as in filling it
            stale.add(ANYONE)
            raise Declined from None
        stale.clear()
        return True

    def _refile(self, row: int) -> None:
        plan, storage = self._plan, self._storage
        if filed := self._filed.pop(row, None):
            filed[0].remove(filed[1])
        is_member = storage.alive.item(row) and storage.prefabs.item(row) in self._family.codes
        if is_member and (leaves := self._read_member(self._turn, {plan.member: row})):
            numbers, key, team = leaves
            self._widen(numbers)
            x, y, *_ = *[numbers[axis] for axis in plan.axes], 0.0, 0.0
            point = 0.0 if plan.order is None else numbers[plan.order], storage.ids.item(row), x, y, row
            (grid := self._grid(key, team * self._has_teams)).add(point)
            self._filed[row] = grid, point
            if self._arrivals is not None:
                self._arrivals.append(point)

    def _lane(self, variables: Variables) -> Leaves | None:
        try:
            return self._read_lane(self._turn, variables)
        except Exception:  # which no member may have led to
            raise Declined from None

    def ask(self, variables: Variables) -> Ask:
        self._catch_up()
        return self._locate(self._lane(variables))

    def _locate(self, lane: Leaves | None) -> Ask:
        if lane is None or not self._filed:
            return Ask(lane, (), _EVERYWHERE)
        numbers, key, team = lane
        edges = self._plan.edges(tuple([_bracket(numbers[place]) for place in self._tight]), self._extremes)
        if edges is None or (numbers and max(map(abs, numbers)) >= FARTHEST):
            raise Declined
        box = list(_EVERYWHERE)
        for side, place, offset in edges:
            end = numbers[place] + offset
            if end < box[side] if side & 1 else end > box[side]:
                box[side] = end
        if not (grids := self._grids.get(key)) or box[0] > box[1] or box[2] > box[3]:
            return Ask(lane, (), _EVERYWHERE)
        others = [grid for own, grid in grids.items() if own != team] if self._has_teams else (grids[()],)
        return Ask(lane, others, cast(Box, tuple(box)))

    def in_order(self, ask: Ask, most: float) -> Sequence[Point]:
        """Oldest first, or by the plan's order. With no axes it is the index's own list, and so costs nothing."""
        if not ask.grids:
            return ()
        if not self._plan.axes:
            return ask.grids[0].cells.get((0, 0), ())
        if (found := ask.grids[0].within(ask.box, most)) is None:
            raise Declined
        return found

    def nearest_first(self, ask: Ask, most: int) -> Iterator[int]:
        """Rows, found only as they are asked for. It declines after so many."""
        if not ask.grids:
            return
        metric, (left, right, top, bottom) = cast(Metric, self._plan.metric), ask.box
        x, y, *_ = *[cast(Leaves, ask.lane)[0][place] for place in self._plan.centre], 0.0
        farthest = metric(max(x - left, right - x), max(y - top, bottom - y) if len(self._plan.axes) > 1 else 0.0)
        each = [grid.nearest_first(x, y, metric, most) for grid in ask.grids]
        for distance, _, row in islice(found := each[0] if len(each) == 1 else merge(*each), most):
            if distance > farthest:
                return
            if row < 0:
                raise Declined
            yield row
        if next(found, None):
            raise Declined

    def _to_scan(self, ask: Ask) -> Sequence[Point]:
        if len(found := self.in_order(ask, most := FEW + len(self) * _SCANNED_SHARE)) > most:
            raise Declined
        return found

    def would_scan(self, variables: Variables) -> bool:
        """Whether a `scan` would begin with few members, and not with the whole group."""
        with suppress(Declined):
            self._to_scan(self.ask(variables))
            return True
        return False

    def scan(self, variables: Variables, stop: int) -> Iterator[int]:
        """The rows, oldest first and below an id, for a loop whose turns may change which later members pass."""
        last, slack, budget = 0, 0.0, self._turn.world.internal.run.budget
        try:
            while True:
                ask = self.ask(variables)
                if slack:
                    ask = ask._replace(box=_padded(ask.box, slack))
                budget.spend(len(found := self._to_scan(ask)))
                waiting = {point[4]: point[1] for point in found if last < point[1] < stop}
                self._arrivals = []
                for row, last in waiting.items():
                    yield row
                    budget.spend(_SCAN_STEPS)
                    if not self._still_serves(ask, variables, waiting, range(last + 1, stop)):
                        break
                else:
                    return
                slack = _SLACK
        except Declined:
            yield from members_between(self._turn, self._family, last, stop)

    def _still_serves(self, ask: Ask, variables: Variables, listed: Mapping[int, int], ids: range) -> bool:
        has_news, lane = self._catch_up(), self._lane(variables)
        if lane == ask.lane and not has_news:
            return True
        self._turn.world.internal.run.budget.spend(_LOCATING_STEPS)
        now, arrivals, self._arrivals = self._locate(lane), self._arrivals or (), []
        (left, right, top, bottom), old = now.box, ask.box
        is_inside = old[0] <= left and right <= old[1] and old[2] <= top and bottom <= old[3]
        return now.grids == ask.grids and is_inside and all(it[4] in listed or it[1] not in ids for it in arrivals)


def _padded(box: Box, share: float) -> Box:
    left, right, top, bottom = box
    across, down = (right - left) * share, (bottom - top) * share
    return left - across, right + across, top - down, bottom + down


def members_between(turn: Turn, family: Family, last: int, stop: int) -> list[int]:
    """The rows of those whose ids lie between two, oldest first."""
    storage = turn.world.internal.storage
    ids = storage.ids.take(rows := storage.members(family, by_id=True))
    return cast(list[int], rows[ids.searchsorted(last, "right") : ids.searchsorted(stop)].tolist())
