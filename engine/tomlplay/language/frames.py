"""What compiled code runs on: one match, or many at once as *lanes* of arrays."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy import ndarray

from tomlplay.base.faults import Fault, Place
from tomlplay.ecs.events import join
from tomlplay.ecs.world import World
from tomlplay.schema.types import ValueType

Run = Callable[["Frame"], Any]
Part = tuple[int, Any, Any]
"""An effect of some lanes: how many, their ranks, and what they left."""


class Turn:
    """One turn of one rule."""

    __slots__ = ("fault", "log", "memo", "span")

    def __init__(self) -> None:
        self.memo: dict[Any, Any] = {}
        """Results that the rule cannot change."""
        self.log: dict[Callable[[World, list[Part]], None], list[Part]] | None = None
        """While matches run out of order: effects put off, by the function that commits them in order."""
        self.fault: Fault | None = None
        """The fault of the earliest match so far. Earlier matches still run, since one may fault too."""
        self.span: tuple[Any, Any] = (None, None)
        """An array of slots that are side by side, and the slice for them, which is several times quicker."""

    def where(self, slots: Any) -> Any:
        return self.span[1] if slots is self.span[0] else slots

    def commit(self, world: World) -> None:
        log, self.log = self.log or {}, None
        for commit, parts in log.items():
            commit(world, parts)


class Frame:
    """The bindings and locals of one match (`size` is None) or of many. A value that all lanes share stays single."""

    __slots__ = ("lanes", "rank", "size", "turn", "values", "world")

    def __init__(self, world: World, turn: Turn, values: list[Any], size: int | None = None, rank: Any = 0) -> None:
        self.world = world
        self.turn = turn
        self.values = values
        self.size = size
        self.rank = rank
        """Orders the matches."""
        self.lanes: Any = None
        """Which lanes of its parent this frame holds."""

    def subset(self, lanes: Any) -> Frame:
        """The frame for an array of lane numbers. From a single match it makes that many copies."""
        values = [take(value, lanes) for value in self.values]
        frame = Frame(self.world, self.turn, values, len(lanes), take(self.rank, lanes))
        frame.lanes = lanes
        return frame

    def lane(self, number: int) -> Frame:
        values = [item(value, number) for value in self.values]
        return Frame(self.world, self.turn, values, None, item(self.rank, number))

    def single(self) -> Frame:
        """A frame for code that reads nothing that differs between lanes."""
        if self.size is None:
            return self
        return Frame(self.world, self.turn, [None] * len(self.values), None, int(np.min(self.rank)))

    def keep_before(self, rank: int) -> None:
        kept = self.subset((np.broadcast_to(self.rank, self.size or 0) < rank).nonzero()[0])
        self.values, self.size, self.rank = kept.values, kept.size, kept.rank
        self.lanes = kept.lanes if self.lanes is None else self.lanes[kept.lanes]

    def put_off(self, commit: Callable[[World, list[Part]], None], effect: Any) -> None:
        """Commit an effect in the order of the matches: at once, unless they are running out of order."""
        part = (1 if self.size is None else self.size, self.rank, effect)
        if self.turn.log is None:
            commit(self.world, [part])
        else:
            self.turn.log.setdefault(commit, []).append(part)

    def blame(self, fault: Fault, place: Place) -> Fault:
        """Give a new fault its place, and the rank of the first match that has it."""
        if fault.place is None:
            fault.place = place
            lanes = getattr(fault, "lanes", None)
            fault.rank = int(np.min(take(self.rank, lanes) if type(lanes) is ndarray else self.rank))
        return fault


class LaneFault(Fault):
    def __init__(self, message: str, lanes: Any, hint: str = "") -> None:
        super().__init__(message, hint=hint)
        self.lanes = lanes


def refuse(bad: Any, message: str, hint: str = "") -> None:
    """Raise a fault if `bad`, one bool or a mask of lanes, holds anywhere."""
    if np.count_nonzero(bad) if type(bad) is ndarray else bad:
        raise LaneFault(message, bad, hint)


def finite(value: Any) -> Any:
    if type(value) is float and value - value == 0:
        return value
    if type(value) is tuple:
        return finite(value[0]), finite(value[1])
    if np.count_nonzero(np.isfinite(value)) == value.size if type(value) is ndarray else value - value == 0:
        return value
    refuse(value != value, "this gives NaN, which is not a number")
    raise LaneFault("this number is too large: it overflows to infinity", value - value != 0)


def rows_with(world: World, ids: Any) -> Any:
    """The row of one id or of many, or -1."""
    return world.storage.find(ids) if type(ids) is ndarray else world.storage.find_one(int(ids))


def ids_at(world: World, rows: Any) -> Any:
    return world.storage.ids_of(rows) if type(rows) is ndarray else world.storage.id_of(rows)


def take(value: Any, lanes: Any) -> Any:
    if type(value) is ndarray:
        return value[lanes]
    return (take(value[0], lanes), take(value[1], lanes)) if type(value) is tuple else value


def look_up(column: Any, rows: Any) -> Any:
    """A column's value at one row, as plain Python, or its values at an array of rows."""
    return take(column, rows) if type(rows) is ndarray else item(column, int(rows))


def item(value: Any, lane: int) -> Any:
    if type(value) is ndarray:
        return value.item(lane)
    return (item(value[0], lane), item(value[1], lane)) if type(value) is tuple else value


def items(value: Any, count: int) -> list[Any]:
    """A Python value for each lane."""
    if type(value) is tuple:
        return list(zip(items(value[0], count), items(value[1], count), strict=True))
    return value.tolist() if type(value) is ndarray else [value] * count


def lane_count(*values: Any) -> int | None:
    """How many lanes the values have, or None if they are all single."""
    for value in values:
        for part in value if type(value) is tuple else (value,):
            if type(part) is ndarray:
                return len(part)
    return None


def rows_of(values: Sequence[Any], count: int) -> Iterable[tuple[Any, ...]]:
    """For each lane, a Python value from each of the values."""
    return zip(*(items(value, count) for value in values), strict=True) if values else [()] * count


def spread(value: Any, count: int, dtype: Any) -> Any:
    """An array with an item for each lane."""
    if type(value) is tuple:
        return spread(value[0], count, dtype), spread(value[1], count, dtype)
    if type(value) is ndarray:
        return value
    repeated = np.empty(count, dtype)
    repeated.fill(value)
    return repeated


def gather(kind: ValueType, values: list[Any]) -> Any:
    """The inverse of `items`."""
    if kind.paired:
        return tuple(np.array([value[axis] for value in values], kind.dtype) for axis in (0, 1))
    return np.fromiter(values, kind.dtype, len(values))


def scatter(kind: ValueType, size: int, pieces: list[tuple[Any, Any]]) -> Any:
    """One value from (lanes, value) pieces. Later pieces win."""
    if kind.paired:
        return tuple(_scatter(kind, size, [(lanes, value[axis]) for lanes, value in pieces]) for axis in (0, 1))
    return _scatter(kind, size, pieces)


def _scatter(kind: ValueType, size: int, pieces: list[tuple[Any, Any]]) -> Any:
    merged = np.zeros(size, kind.dtype)
    for lanes, value in pieces:
        merged[lanes] = value
    return merged


def switch(frame: Frame, chosen: Any, branches: list[Run], kind: ValueType) -> Any:
    """Run, for each lane, only the branch whose number (or bool) is in `chosen`."""
    if type(chosen) is not ndarray:
        return branches[chosen](frame)
    pieces = []
    for number, branch in enumerate(branches):
        lanes = (chosen == number).nonzero()[0]
        if len(lanes) == len(chosen):
            return branch(frame)
        if len(lanes):
            pieces.append((lanes, branch(frame if isinstance(branch, Constant) else frame.subset(lanes))))
    return scatter(kind, len(chosen), pieces) if kind.zero is not None else None


class Constant:
    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    def __call__(self, frame: Frame) -> Any:
        return self.value


def narrow(frame: Frame, conditions: list[Run]) -> Frame:
    """The lanes of an array frame in which every condition holds, each tested only where those before it did."""
    lanes = None
    for condition in conditions:
        if not frame.size:
            break
        holds = condition(frame)
        if not (np.count_nonzero(holds) == frame.size if type(holds) is ndarray else holds):
            frame = frame.subset(holds.nonzero()[0] if type(holds) is ndarray else np.empty(0, np.intp))
            lanes = frame.lanes = frame.lanes if lanes is None else lanes[frame.lanes]
    return frame


def rank_order(parts: list[Part]) -> Any:
    """What sorts the joined parts by rank. Effects of one match keep the order in which they were made."""
    if len(parts) == 1 and type(ranks := parts[0][1]) is ndarray:
        return ranks.argsort(kind="stable")
    return join([(count, rank) for count, rank, _ in parts], np.int64).argsort(kind="stable")
