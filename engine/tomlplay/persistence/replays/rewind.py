"""The recent past of a game: sparse snapshots, and the input that leads from each to the next."""

from __future__ import annotations

import math
from bisect import bisect_right
from dataclasses import dataclass

from tomlplay.base.faults import Fault
from tomlplay.ecs.run import ObserverOf
from tomlplay.ecs.texts import Translation
from tomlplay.ecs.world import World
from tomlplay.input.state import InputEvent
from tomlplay.persistence.saves.packing import RunState, run_state
from tomlplay.persistence.snapshots.data import from_bytes, to_bytes
from tomlplay.persistence.snapshots.format import Snapshot
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.runtime.game import Game
from tomlplay.runtime.load import Loaded
from tomlplay.userdata import Store

SECONDS = 120
MEMORY_BYTES = 256 << 20
VERSIONS = 20
"""Of the game's files. A snapshot keeps the one that it was taken under, compiled."""


@dataclass(eq=False)
class _Keyframe:
    age: int
    """Ticks played since the history began. Unlike the game's own count, a load does not change it."""
    data: bytes
    loaded: Loaded
    input_translation: Translation | None
    follows: bool
    """Whether the keyframe before and the input lead to it. They do not after an edit or a load."""
    until: float = math.inf
    """The last age that it leads to."""


class History:
    """Where snapshots would pass `memory` bytes, they are kept further apart, so the reach stays the same."""

    def __init__(self, memory: int = MEMORY_BYTES) -> None:
        self.age = 0
        self._memory = memory
        self._keyframes: list[_Keyframe] = []
        self._input: dict[int, list[InputEvent]] = {}

    @property
    def reach(self) -> int:
        """How many ticks back it can go."""
        return self.age - self._keyframes[0].age if self._keyframes else 0

    @property
    def size(self) -> int:
        """Bytes of snapshots."""
        return sum(len(keyframe.data) for keyframe in self._keyframes)

    def advance(self, events: list[InputEvent]) -> None:
        """A tick has been played with this input."""
        if events:
            self._input[self.age] = events
        self.age += 1

    def add_keyframe(self, game: Game, snapshot: Snapshot, *, follows: bool) -> None:
        keyframes = self._keyframes
        if keyframes and keyframes[-1].age == self.age:
            follows &= keyframes.pop().follows
        if keyframes:
            keyframes[-1].until = min(keyframes[-1].until, self.age - 1)
        data = to_bytes(run_state(game, snapshot))
        keyframes.append(_Keyframe(self.age, data, game.loaded, game.run.input_translation, follows))
        while len(keyframes) > 1 and self.age - keyframes[1].age >= SECONDS * game.plan.tick_rate:
            del keyframes[0]
        while len({id(keyframe.loaded) for keyframe in keyframes}) > VERSIONS:
            del keyframes[0]
        self._thin_out()
        for age in [age for age in self._input if not keyframes or age < keyframes[0].age]:
            del self._input[age]

    def go_back(self, ticks: int) -> tuple[Snapshot, Loaded] | None:
        """Forget the last ticks, and give the state before them, with the game as it was written then."""
        if not self._keyframes:
            return None
        target = self.age - min(ticks, self.reach)
        del self._keyframes[bisect_right(self._keyframes, target, key=lambda keyframe: keyframe.age) :]
        keyframe = self._keyframes[-1]
        target = int(min(target, keyframe.until))
        self._input = {age: events for age, events in self._input.items() if age < target}
        self.age, keyframe.until = keyframe.age, math.inf
        state: RunState = from_bytes(keyframe.data)
        if target == keyframe.age:
            return state["snapshot"], keyframe.loaded
        try:
            return self._play_up_to(target, keyframe, state), keyframe.loaded
        except Fault:  # as when a plugin holds what cannot be saved; the last keyframe is the nearest there is
            return self.go_back(self.age - self._keyframes[-1].age)

    def _play_up_to(self, target: int, keyframe: _Keyframe, state: RunState) -> Snapshot:
        with _replica(keyframe, state) as game:
            while self.age < target:
                self._play(game, self.age)
                self.age += 1
                # Keyframes at 4, 8, 16... ticks from the target make the next steps back short.
                if (left := target - self.age) >= 4 and left.bit_count() == 1:
                    self.add_keyframe(game, take(game), follows=True)
            return take(game)

    def replay_for(self, observer: ObserverOf[World], ticks: int) -> int:
        """Play at least the last `ticks` ticks aside for an observer. Gives how many."""
        first = len(self._keyframes) - 1
        while first > 0 and self.age - self._keyframes[first].age < ticks:
            first -= 1
        played = 0
        for keyframe in self._keyframes[first:]:
            with _replica(keyframe, from_bytes(keyframe.data)) as game:
                game.run.observer = observer
                for age in range(keyframe.age, int(min(keyframe.until + 1, self.age))):
                    self._play(game, age)
                    played += 1
        return played

    def _play(self, game: Game, age: int) -> None:
        for event in self._input.get(age, ()):
            game.send(event)
        game.step()

    def _thin_out(self) -> None:
        keyframes, excess = self._keyframes, self.size - self._memory
        while excess > 0:
            # The gap that its loss leaves, weighed so that the recent past stays finer.
            costs = {
                number: (keyframes[number + 1].age - keyframes[number - 1].age)
                / math.sqrt(self.age - keyframes[number].age)
                for number in range(1, len(keyframes) - 1)
            }
            number = min(costs, key=costs.__getitem__, default=len(keyframes) - 1)
            dropped = keyframes.pop(number)
            excess -= len(dropped.data)
            if number and dropped.follows and keyframes[number - 1].until == dropped.age - 1:
                keyframes[number - 1].until = dropped.until


def _replica(keyframe: _Keyframe, state: RunState) -> Game:
    """A game to play the past again in, so that no score is stored twice."""
    store = Store.from_data(state["stored"])
    game = Game(keyframe.loaded, open_store=lambda: store, started=state["started"], enter=False)
    game.run.input_translation = keyframe.input_translation
    restore(game, state["snapshot"])
    return game
