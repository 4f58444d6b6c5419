"""The recent past of a game: sparse snapshots, and the input that leads from each to the next."""

from __future__ import annotations

import math
from bisect import bisect_right
from dataclasses import dataclass
from typing import Any

from tomlplay.base.faults import Fault
from tomlplay.input.state import InputEvent
from tomlplay.persistence.snapshots.data import from_bytes, to_bytes
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import Snapshot, take
from tomlplay.runtime.game import Game
from tomlplay.runtime.load import Loaded
from tomlplay.userdata import Store

SECONDS = 120
MEMORY_BYTES = 256 << 20
VERSIONS = 20
"""Of the game's files. A snapshot keeps the one that it was taken under, compiled."""


@dataclass(eq=False)
class _Mark:
    age: int
    """Ticks played since the history began. Unlike the game's own count, a load does not change it."""
    data: bytes
    loaded: Loaded
    follows: bool
    """Whether the mark before and the input lead to it. They do not after an edit or a load."""
    until: float = math.inf
    """The last age that it leads to."""


class History:
    """Where snapshots would pass `memory` bytes, they are kept further apart, so the reach stays the same."""

    def __init__(self, memory: int = MEMORY_BYTES) -> None:
        self.age = 0
        self._memory = memory
        self._marks: list[_Mark] = []
        self._input: dict[int, list[InputEvent]] = {}

    @property
    def reach(self) -> int:
        """How many ticks back it can go."""
        return self.age - self._marks[0].age if self._marks else 0

    @property
    def size(self) -> int:
        """Bytes of snapshots."""
        return sum(len(mark.data) for mark in self._marks)

    def advance(self, events: list[InputEvent]) -> None:
        """A tick has been played with this input."""
        if events:
            self._input[self.age] = events
        self.age += 1

    def mark(self, game: Game, snapshot: Snapshot, *, follows: bool) -> None:
        marks = self._marks
        if marks and marks[-1].age == self.age:
            follows &= marks.pop().follows
        if marks:
            marks[-1].until = min(marks[-1].until, self.age - 1)
        state = {"snapshot": snapshot, "stored": game.run.open_store().export(), "started": game.run.started}
        marks.append(_Mark(self.age, to_bytes(state), game.loaded, follows))
        while len(marks) > 1 and self.age - marks[1].age >= SECONDS * game.plan.tick_rate:
            del marks[0]
        while len({id(mark.loaded) for mark in marks}) > VERSIONS:
            del marks[0]
        self._thin_out()
        for age in [age for age in self._input if not marks or age < marks[0].age]:
            del self._input[age]

    def go_back(self, ticks: int) -> tuple[Snapshot, Loaded] | None:
        """Forget the last ticks, and give the state before them, with the game as it was written then."""
        if not self._marks:
            return None
        target = self.age - min(ticks, self.reach)
        del self._marks[bisect_right(self._marks, target, key=lambda mark: mark.age) :]
        mark = self._marks[-1]
        target = int(min(target, mark.until))
        self._input = {age: events for age, events in self._input.items() if age < target}
        self.age, mark.until = mark.age, math.inf
        state = from_bytes(mark.data)
        if target == mark.age:
            return state["snapshot"], mark.loaded
        try:
            return self._play_up_to(target, mark.loaded, state), mark.loaded
        except Fault:  # as when a plugin holds something that cannot be saved: the last mark is the nearest there is
            return self.go_back(self.age - self._marks[-1].age)

    def _play_up_to(self, target: int, loaded: Loaded, state: dict[str, Any]) -> Snapshot:
        with _double(loaded, state) as game:
            while self.age < target:
                self._play(game, self.age)
                self.age += 1
                # Marks at 4, 8, 16... ticks from the target make the next steps back short.
                if (left := target - self.age) >= 4 and left.bit_count() == 1:
                    self.mark(game, take(game), follows=True)
            return take(game)

    def show_again(self, observer: Any, ticks: int) -> int:
        """Play at least the last `ticks` ticks aside for an observer. Gives how many."""
        first = len(self._marks) - 1
        while first > 0 and self.age - self._marks[first].age < ticks:
            first -= 1
        played = 0
        for mark in self._marks[first:]:
            with _double(mark.loaded, from_bytes(mark.data)) as game:
                game.run.observer = observer
                for age in range(mark.age, int(min(mark.until + 1, self.age))):
                    self._play(game, age)
                    played += 1
        return played

    def _play(self, game: Game, age: int) -> None:
        for event in self._input.get(age, ()):
            game.send(event)
        game.step()

    def _thin_out(self) -> None:
        marks, excess = self._marks, self.size - self._memory
        while excess > 0:
            # The gap that its loss leaves, weighed so that the recent past stays finer.
            costs = {
                number: (marks[number + 1].age - marks[number - 1].age) / math.sqrt(self.age - marks[number].age)
                for number in range(1, len(marks) - 1)
            }
            number = min(costs, key=costs.__getitem__, default=len(marks) - 1)
            dropped = marks.pop(number)
            excess -= len(dropped.data)
            if number and dropped.follows and marks[number - 1].until == dropped.age - 1:
                marks[number - 1].until = dropped.until


def _double(loaded: Loaded, state: dict[str, Any]) -> Game:
    """A game to play the past again in, so that no score is stored twice."""
    store = Store.from_data(state["stored"])
    game = Game(loaded, open_store=lambda: store, started=state["started"], enter=False)
    restore(game, state["snapshot"])
    return game
