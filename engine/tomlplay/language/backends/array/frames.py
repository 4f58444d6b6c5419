"""What array code runs on: the variables of many matches, each of which is a lane."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar, cast

import numpy as np
from numpy import ndarray

from tomlplay.base.arrays import Indices, Mask
from tomlplay.base.faults import Fault
from tomlplay.ecs.tables import Rows
from tomlplay.language.analysis.effects import Effects
from tomlplay.language.backends.turns import Channel, Ranks, Turn
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library.values import LaneFault, Lanes, Value, spread_lanes, take
from tomlplay.language.syntax.source import Span
from tomlplay.schema.types import ValueType

T = TypeVar("T")
Entities = int | Rows
Flags = bool | Mask


class Frame:
    """A value that all lanes share stays single."""

    __slots__ = ("lanes", "ranks", "size", "turn", "values", "world")

    def __init__(self, turn: Turn, values: dict[ir.Variable, Value], size: int, ranks: Ranks = 0) -> None:
        self.turn, self.world = turn, turn.world
        self.values = values
        self.size = size
        self.ranks = ranks
        self.lanes: Indices | None = None
        """Which lanes of its parent this frame holds."""

    def subset(self, lanes: Indices) -> Frame:
        """The frame for an array of lane numbers, which may repeat."""
        values = {variable: take(value, lanes) for variable, value in self.values.items()}
        frame = Frame(self.turn, values, len(lanes), cast(Ranks, take(self.ranks, lanes)))
        frame.lanes = lanes
        return frame

    def lanes_in(self, ancestor: Frame) -> Indices:
        """For a frame that `narrow` or `subset` has made from another."""
        return np.arange(self.size) if self is ancestor or self.lanes is None else self.lanes

    def one_lane(self) -> Frame:
        """A frame for code that reads no variable."""
        return Frame(self.turn, {}, 1, int(self.ranks.min()) if isinstance(self.ranks, ndarray) else self.ranks)

    def keep_before(self, rank: int) -> None:
        lanes = (np.broadcast_to(self.ranks, self.size) < rank).nonzero()[0]
        kept = self.subset(lanes)
        self.values, self.size, self.ranks = kept.values, kept.size, kept.ranks
        self.lanes = lanes if self.lanes is None else self.lanes[lanes]

    def rows(self, variable: ir.Variable) -> Rows:
        return cast(Rows, self.values[variable])

    def change(self, channel: Channel, node: ir.Node, *values: Value) -> None:
        self.turn.change(channel, node, self.size, self.ranks, *values)

    def blame(self, fault: Fault, span: Span) -> Fault:
        """Give a new fault its place, and the rank of the first match that has it."""
        if fault.place is None:
            lanes = fault.lanes if isinstance(fault, LaneFault) else None
            ranks = take(self.ranks, lanes) if isinstance(lanes, ndarray) else self.ranks
            fault.place, fault.rank = span.place, int(np.min(cast(Ranks, ranks)))
        return fault


Kernel = Callable[[Frame], Value]
"""A compiled expression."""
Test = Callable[[Frame], Flags]
Step = Callable[[Frame], object]
"""A compiled statement or action."""


class Compiler(Protocol):
    """The top of this back end, through which each of its parts has the children of its own node compiled."""

    effects: Effects
    """Of all the code that runs in one turn."""

    def kernel(self, root: ir.Expression) -> Kernel:
        """`value`, for a tree that is compiled on its own."""

    def value(self, node: ir.Expression) -> Kernel: ...
    def test(self, node: ir.Expression) -> Test: ...
    def entity(self, node: ir.Expression) -> Callable[[Frame], Entities]: ...


def blamed(run: Callable[[Frame], T], span: Span) -> Callable[[Frame], T]:
    def placed(frame: Frame) -> T:
        try:
            return run(frame)
        except Fault as fault:
            raise frame.blame(fault, span) from None

    return placed


def narrow(frame: Frame, tests: Sequence[Test]) -> Frame:
    """The lanes in which every test holds, each made only where those before it did."""
    lanes = None
    for test in tests:
        if not frame.size:
            break
        holds = test(frame)
        if not (np.count_nonzero(holds) == frame.size if isinstance(holds, ndarray) else holds):
            kept = holds.nonzero()[0] if isinstance(holds, ndarray) else np.empty(0, np.intp)
            frame = frame.subset(kept)
            lanes = frame.lanes = kept if lanes is None else lanes[kept]
    return frame


def run_lanes(frame: Frame, step: Callable[[Frame], T]) -> T | None:
    """Run a step. A fault drops its match and all later ones, and the earlier ones go on."""
    turn = frame.turn
    while True:
        if turn.fault is not None:
            frame.keep_before(turn.fault.rank)
        if not frame.size:
            return None
        try:
            return step(frame)
        except Fault as fault:
            if turn.fault is not None and fault.rank >= turn.fault.rank:
                raise
            turn.fault = fault


def scatter(value_type: ValueType, size: int, pieces: Sequence[tuple[Indices, Value]]) -> Value:
    """One value from (lanes, value) pieces. Later pieces win."""

    def merged(parts: Sequence[tuple[Indices, Value]]) -> Lanes:
        whole = np.zeros(size, value_type.dtype)
        for lanes, value in parts:
            whole[lanes] = spread_lanes(cast(Lanes, value), 1, whole.dtype)
        return whole

    if not value_type.paired:
        return merged(pieces)
    x, y = (merged([(lanes, cast(tuple[Lanes, Lanes], pair)[axis]) for lanes, pair in pieces]) for axis in (0, 1))
    return x, y
