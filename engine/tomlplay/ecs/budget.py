"""Holds a run to the limits `steps` and `items`.

Generated code takes each step from `fuel`, and calls `refuel` once that is negative. A step makes only a few items, so
the collections need counting only after as many steps as could have filled the room that was left.
"""

import sys
from collections.abc import Callable
from typing import Protocol

from tomlplay.base.faults import Fault, Place
from tomlplay.base.limits import Limits
from tomlplay.ecs.census import Census

ITEMS_PER_STEP = 8
"""Going through or making this many at once counts as a step."""

_WATCHED_SHARE = 100  # of the limit on steps: in its last such share, each step is looked at to find the loop to blame
_NO_LOOP = sys.maxsize, 0


class Loop(Protocol):
    @property
    def place(self) -> Place: ...


class Budget:
    __slots__ = ("_culprit", "_granted", "_limits", "_steps", "_take_census", "_until_census", "fuel")

    def __init__(self, limits: Limits, take_census: Callable[[], Census]) -> None:
        self._limits, self._take_census = limits, take_census
        self.fuel = self._granted = self._steps = self._until_census = 0
        self._culprit: tuple[tuple[int, int], Loop | None] = _NO_LOOP, None

    def begin(self) -> None:
        """Start counting the steps of a tick, or of a frame."""
        if self._steps or self.fuel != self._granted:
            self._until_census -= self._granted - self.fuel
            self._steps, self._culprit = 0, (_NO_LOOP, None)
            self._grant()

    def spend(self, steps: int) -> None:
        """Before work that is worth so many."""
        if self.fuel < 0:
            self.refuel()
        self.fuel -= steps

    def make(self, items: float) -> None:
        """Before making so many at once."""
        if items > self._limits.items:
            self._limits.check("items", items, "items in one list or table")
        self.spend(int(items) // ITEMS_PER_STEP)

    def expect(self, steps: int) -> None:
        """Refuse now a loop that is sure to pass the limit."""
        self._check_steps(self._steps + self._granted - self.fuel + steps)

    def refuel(self, loop: Loop | None = None, calls: int = 0, nesting: int = 0) -> None:
        """`loop` is the one that has just gone round, inside so many actions and other loops."""
        used = self._granted - self.fuel
        self._steps += used
        self._until_census -= used
        self._granted = self.fuel = 0
        if loop and self._steps >= self._watched_from and (calls, nesting) <= self._culprit[0]:
            self._culprit = (calls, nesting), loop  # the loops inside it come to an end, and it does not
        self._check_steps(self._steps)
        if self._until_census < 0:
            containers, items, _ = self._take_census()
            self._limits.check("items", items, "items in all lists and tables")
            self._until_census = max((self._limits.items - items) // (2 * ITEMS_PER_STEP), containers, items // 256)
        self._grant()

    @property
    def _watched_from(self) -> int:
        return self._limits.steps - self._limits.steps // _WATCHED_SHARE

    def _grant(self) -> None:
        self.fuel = self._granted = max(min(self._watched_from - self._steps, self._until_census), 0)

    def _check_steps(self, steps: int) -> None:
        try:
            self._limits.check("steps", steps, "steps of loops and calls in one tick")
        except Fault as fault:
            fault.hint = f"a loop must end within its tick, or hold a wait(...); {fault.hint}"
            raise fault.at(loop.place if (loop := self._culprit[1]) else None) from None
