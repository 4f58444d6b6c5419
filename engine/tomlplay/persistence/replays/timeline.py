"""A game that is being played: recorded as it goes, and able to go back."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tomlplay.base.faults import Fault
from tomlplay.base.limits import reporting_memory
from tomlplay.ecs.hooks import before_suspend, can_quick_save
from tomlplay.input.state import InputEvent
from tomlplay.persistence.outputs import REPLAY, storable, write_file, write_output
from tomlplay.persistence.replays.recorder import Recorder
from tomlplay.persistence.replays.rewind import History
from tomlplay.persistence.saves.slots import Slots
from tomlplay.persistence.snapshots.format import Snapshot
from tomlplay.persistence.snapshots.restoring import carry_over
from tomlplay.persistence.snapshots.taking import take
from tomlplay.runtime.game import Game
from tomlplay.runtime.interventions import Intervention, prepare
from tomlplay.runtime.load import Loaded

LAST_RUN = "last-run.toml"

_SNAPSHOT_TICKS = 30
_SNAPSHOTS_PER_CHECKPOINT = 2
_CROWD = 10_000  # for each of this many entities, snapshots come that much further apart
_POINT_DIGITS = 2


class Timeline:
    def __init__(
        self,
        game: Game,
        slots: Slots | None = None,
        across_edits: Callable[[Game, Snapshot, Loaded], object] | None = None,
    ) -> None:
        """`across_edits(game, snapshot, old)` restores a state from before a reload, and brings the edits along."""
        self.game = game
        self.slots = slots or Slots()
        self.slots.attach(game)
        self.history = History()
        self.practice = False
        """Whether the run has been edited by hand, and so is kept out of the player's records."""
        self._tick_undone = False
        self._across_edits = across_edits
        self._waiting: list[InputEvent] = []
        # A replay gets the stored values as they are now, which is too late if entering the game has changed them.
        self._restart(from_snapshot=self.slots.serve(game) or game.run.tick > 0 or game.run.open_store().dirty)

    @property
    def reach(self) -> int:
        """How many ticks can be rewound."""
        return self.history.reach

    def send(self, event: InputEvent) -> None:
        """Input for the next tick. It is first put in the form that a script can give."""
        if event.point is not None:
            x, y = (round(float(part), _POINT_DIGITS) for part in event.point)
            if self._waiting and self._waiting[-1].kind == "point":
                self._waiting.pop()
            self._waiting.append(InputEvent("point", point=(x, y), on_screen=event.on_screen))
        if event.kind == "text":
            self._waiting.append(InputEvent("text", storable(event.key)[: self.game.plan.limits.typed_text]))
        elif event.kind != "point":
            self._waiting.append(replace(event, point=None, on_screen=False))

    def step(self) -> None:
        game, events, self._waiting = self.game, self._waiting, []
        if game.run.finished:
            return
        self._recorder.advance(events)
        for event in events:
            game.send(event)
        self._mid_tick = True
        game.step()
        self._mid_tick = self._tick_undone = False
        self.history.advance(events)
        self._ticks_to_snapshot -= 1
        if self.slots.serve(game):
            self.changed()
        elif self._ticks_to_snapshot <= 0:
            self._take_snapshot()

    def changed(self) -> None:
        """The state has changed by other means than input."""
        self._restart(from_snapshot=True)

    @reporting_memory
    def language_changed(self) -> None:
        """The recording goes on."""
        self._recorder.note_language(self.game)
        self.history.add_keyframe(self.game, take(self.game), follows=False)

    def reloaded(self, game: Game) -> None:
        """An edited game has taken the place of the old one."""
        if not self._tick_undone:
            game.resume()
        self.game = game
        self.slots.attach(game)
        self.changed()

    def change_slots(self, slots: Slots) -> None:
        """The game has a new store too. A run that is practice stays so."""
        self.slots = slots
        slots.attach(self.game)
        if self.practice:
            self._begin_practice()

    def edited(self) -> None:
        """The state has been changed by hand. From here on, scores and saves last only as long as the run."""
        self._begin_practice()
        self.game.commit()
        self.changed()

    @reporting_memory
    def intervene(self, intervention: Intervention) -> None:
        """Change the game by hand as `edited` does, but in a way that the recording goes on through.

        What ends in a fault is undone, and does not make the run practice.
        """
        game, store, called = self.game, self.game.run.open_store(), set(self.game.plan.called)
        carry_out = prepare(game, intervention, self._recorder.commands)
        before, stored, path, was_practice = take(game), store.export(), store.path, self.practice
        self._begin_practice()
        game.run.outputs = []
        try:
            carry_out()
            after = take(game)
        except Fault:
            carry_over(game, before)
            if store.export() != stored or game.plan.called != called:  # these are not undone
                self.changed()
            elif not was_practice and self.slots.reattach():
                self.practice, store.path = False, path
            raise
        if self.slots.serve(game) or self._mid_tick:
            self.changed()
        else:
            self._recorder.note_intervention(intervention)
            self.history.add_keyframe(game, after, follows=False)

    def _begin_practice(self) -> None:
        self.practice = True
        self.game.run.open_store().detach()
        self.slots.detach()

    @reporting_memory
    def rewind(self, ticks: int) -> int:
        """Go back, and give how many ticks that was. After a fault, 0 gives the state before the faulty tick."""
        age, game, self._tick_undone = self.history.age, self.game, not ticks
        if (found := self.history.go_back(ticks)) is not None:
            snapshot, loaded = found
            if loaded is not game.loaded and self._across_edits:
                self._across_edits(game, snapshot, loaded)
            else:
                carry_over(game, snapshot, keep_input=True)
            if self.history.age < age:  # a faulty tick is undone whole, stored vars too, since it is to be played again
                game.resume()
            self.changed()
        return age - self.history.age

    def save(self, slot: str) -> None:
        if self._mid_tick:
            raise Fault("a game that has stopped at a fault cannot be saved")
        if not self.game.guarded(lambda: can_quick_save(self.game.world)):
            raise Fault("there is no game in progress to save")
        self.slots.save(self.game, slot)
        self.send(InputEvent("saved", slot))

    def load(self, slot: str | Path) -> None:
        self.slots.load(self.game, slot)
        self.changed()

    def suspend(self) -> None:
        """Keep what `end` would of a run, and go on."""
        game = self.game
        if not (game.run.finished or self._mid_tick):
            game.run.outputs = []
            game.act(lambda: before_suspend(game.world))
            self.slots.serve(game)
            self.changed()

    def end(self) -> None:
        """The player leaves. The game has its last word, and any save that it then asks for is made."""
        game = self.game
        if game.run.finished:
            return
        if self._tick_undone:  # what that tick earned before its fault is kept
            game.resume()
        try:
            game.exit()
        finally:
            self.slots.serve(game)

    def write(self, path: Path) -> None:
        """Write the replay of all since the start, or since the last change. After a fault, it leads to the fault."""
        write_output(path, self._replay(), REPLAY)

    def keep_last(self, folder: Path) -> Path:
        write_file(folder / LAST_RUN, self._replay(), REPLAY.name)
        return folder / LAST_RUN

    @reporting_memory
    def _replay(self) -> bytes:
        if not self._mid_tick:
            with suppress(Fault):  # a state that cannot be saved has no hash either
                self._recorder.checkpoint(take(self.game))
        return self._recorder.to_bytes()

    @reporting_memory
    def _restart(self, *, from_snapshot: bool) -> None:
        snapshot = take(self.game)
        self._recorder = Recorder(self.game, snapshot, from_snapshot=from_snapshot)
        self.history.add_keyframe(self.game, snapshot, follows=False)
        self._mid_tick, self._snapshots, self._ticks_to_snapshot = False, 0, self._spacing()

    @reporting_memory
    def _take_snapshot(self) -> None:
        snapshot = take(self.game)
        self.history.add_keyframe(self.game, snapshot, follows=True)
        self._snapshots, self._ticks_to_snapshot = self._snapshots + 1, self._spacing()
        if self._snapshots % _SNAPSHOTS_PER_CHECKPOINT == 0:
            self._recorder.checkpoint(snapshot)

    def _spacing(self) -> int:
        return _SNAPSHOT_TICKS * (1 + self.game.run.living // _CROWD)
