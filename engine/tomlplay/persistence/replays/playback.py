"""Plays a script, replay or game test in a game of its own."""

from __future__ import annotations

import base64
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TYPE_CHECKING, TypeVar, cast

from tomlplay.base.faults import Fault, Report
from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.run import ObserverOf
from tomlplay.ecs.world import World
from tomlplay.persistence.saves.files import Save
from tomlplay.persistence.saves.packing import decompress, largest_state
from tomlplay.persistence.saves.slots import Slots
from tomlplay.persistence.snapshots.format import (
    Snapshot,
)
from tomlplay.persistence.snapshots.restoring import carry_over, dry_run, reading_untrusted
from tomlplay.persistence.snapshots.taking import take
from tomlplay.persistence.snapshots.upgrading import has_digest
from tomlplay.persistence.state import hash_of
from tomlplay.runtime.game import Game
from tomlplay.runtime.load import Loaded
from tomlplay.runtime.scripts.player import ScriptPlayer
from tomlplay.runtime.scripts.reading import SEEDS, Cue, Script
from tomlplay.schema.collections import CollectionType
from tomlplay.schema.conforming import conformed
from tomlplay.userdata import Store

if TYPE_CHECKING:
    from tomlplay.translation.translator import SavedTranslator, Translator

T = TypeVar("T")

_TICKS_PER_PAINT = 30


class Playback:
    """It touches none of the player's files, unless it is given their `store` and `slots`. A replay ignores both."""

    def __init__(
        self,
        loaded: Loaded,
        script: Script,
        *,
        seed: int | None = None,
        ticks: int | None = None,
        save: Save | None = None,
        store: Store | None = None,
        slots: Slots | None = None,
        observer: ObserverOf[World] | None = None,
        checkpoints: bool = True,
    ) -> None:
        """`seed` takes the place of the script's. `ticks` counts from where the run starts."""
        header = script.header
        self.script = script
        self.differences: list[str] = []
        """Where the game is not as it was when `save` was made."""
        if "stored" in header:
            store, slots = self._from_header("stored", lambda: _store_of(header["stored"], loaded.plan)), None
        self.store = store or (save.stored if save else Store())
        self._slots = slots or Slots()
        self.notices = self._slots.notices
        """Failures of the saves and loads that the game asked for."""
        if "stored" not in header:
            self._slots.review(loaded, self.store)
        self._seed = (header.get("seed", 0) if seed is None else seed) % SEEDS
        self._agreed: int | None = None
        """The last tick at which the run is known to be as recorded."""
        self._comparing = checkpoints
        self.game = self._open(loaded, save, observer)
        self._recorded_languages = self._from_header("languages", self._read_languages)
        self.show_in("")
        self._player = ScriptPlayer(self.game, script, self._compare, resumed=save is not None)
        self.stops_at = None if ticks is None else self.tick + ticks
        """None leaves that to the script."""
        self.failures = self._player.failures
        """Expectations that failed, and the first difference from a recording."""
        self._player.begin()
        self._end_tick()

    @property
    def tick(self) -> int:
        return self._player.tick

    @property
    def last_tick(self) -> int:
        return max(self._player.last_tick, self.tick) if self.stops_at is None else self.stops_at

    @property
    def done(self) -> bool:
        return self._player.tick >= self.last_tick or self.game.run.finished

    def show_in(self, language: str) -> list[Fault]:
        """Or in the game's own, if it has no such language. Gives the faults of the translation."""
        report = Report()
        if languages := self.game.loaded.languages:
            self.game.show_in(languages.translator(languages.match([language]), report), for_input=False)
        return report.faults

    def step(self) -> None:
        self._player.step()
        self._end_tick()

    def paint_periodically(self) -> None:
        """Paint now and then, since a fault in something that is only shown would go unnoticed otherwise."""
        if self.tick % _TICKS_PER_PAINT == 0 or self.done:
            self.game.paint()

    def finish(self, *, paint_each_tick: bool = False) -> None:
        paint = self.game.paint if paint_each_tick else self.paint_periodically
        if paint_each_tick:
            paint()
        while not self.done:
            self.step()
            paint()

    def close(self) -> None:
        self.game.close()

    def _open(self, loaded: Loaded, save: Save | None, observer: ObserverOf[World] | None) -> Game:
        header, store = self.script.header, self.store
        started = save.started if save else header.get("started")
        game = Game(
            loaded, self._seed, open_store=lambda: store, bindings=header.get("bindings"), started=started, enter=False
        )
        game.run.observer, game.run.input.is_format_1 = observer, self.script.format == 1
        self._slots.attach(game)
        if save:
            save.check_owner(loaded)
            self.differences = save.resume(game)
            if store is save.stored:  # in format 1, these could lag a tick behind the save's vars
                game.commit()
            game.resume()
        elif "snapshot" in header:
            self._from_header("snapshot", lambda: self._start_from_snapshot(game))
        else:
            game.enter(loaded.plan.start)
        return game

    def _start_from_snapshot(self, game: Game) -> None:
        snapshot = cast(Snapshot, _unpacked(self.script.header["snapshot"], largest_state(game.plan.limits)))
        dry_run(game.loaded, snapshot)
        carry_over(game, snapshot)

    def _read_languages(self) -> dict[int, Translator]:
        """Those that a recording's input is meant for, by the tick after which each applies."""
        if "languages" not in self.script.header:
            return {}
        from tomlplay.translation.languages import Languages

        loaded = self.game.loaded
        languages = loaded.languages or Languages(loaded.merged, loaded.plan, loaded.usage)
        changes = _unpacked(self.script.header["languages"], loaded.plan.limits.total_bytes)
        with reading_untrusted():
            return {
                tick: languages.restored(saved) for tick, saved in cast("list[tuple[int, SavedTranslator]]", changes)
            }

    def _follow_language(self) -> None:
        run = self.game.run
        if self._recorded_languages:
            run.input_translation = self._recorded_languages.get(self.tick, run.input_translation)
            return
        for kind, value in run.outputs:
            if kind == "setting" and value[0] == "language":
                self.show_in(value[1])
                run.input_translation = run.translation

    def _from_header(self, key: str, read: Callable[[], T]) -> T:
        try:
            return read()
        except Fault as fault:
            if fault.place is None:
                fault.message, fault.place = f"'{key}' cannot be used: {fault.message}", self.script.place(key)
            raise

    def _end_tick(self) -> None:
        run = self.game.run
        if run.outputs or self._recorded_languages:
            self._follow_language()
        if run.outputs:
            self._slots.serve(self.game)
        if run.finished:
            for cue in self._player.unreached(self.last_tick)[:1]:
                self._player.fail(cue, f"the game quit at tick {self.tick}, so this could not be tested", [])
            for cue in [cue for cue in self.script.cues if cue.kind == "hash" and cue.tick > self.tick][:1]:
                self._compare(cue)

    def _compare(self, checkpoint: Cue) -> None:
        if not self._comparing:
            return
        game = self.game
        if checkpoint.tick == self.tick and has_digest(take(game, copies=2), game.plan.app, checkpoint.text):
            self._agreed = self.tick
            return
        self._comparing = False
        first = self.tick if self._agreed is None else self._agreed + 1
        when = f"at tick {self.tick}" if first >= self.tick else f"between ticks {first} and {self.tick}"
        notes = [f"the hash is now {hash_of(self.game)}"]
        if "rules" in self.script.header:
            notes.append("the cause may be an edited map or plugin, an edited replay, or another version of tomlplay")
        if self.game.plan.app.modules:
            notes.append("a plugin may not play the same way twice: tomlplay.testing.check_determinism finds out")
        with suppress(Fault):  # the recorded game may need an asset or a plugin that is gone
            if exact := self._first_difference(first, checkpoint.tick):
                when, notes = f"at tick {exact[0]}", exact[1]
        self._player.fail(checkpoint, f"the run first differs from the recording {when}", notes, self._mods_hint())

    def _first_difference(self, first: int, last: int) -> tuple[int, list[str]] | None:
        """Play the game as it was recorded beside the game as it is."""
        from tomlplay.persistence.replays.differences import differences
        from tomlplay.persistence.saves.rules import SavedRules, game_with_rules

        if "rules" not in self.script.header:
            return None
        loaded, script = self.game.loaded, self.script
        rules = cast(SavedRules, _unpacked(script.header["rules"], loaded.plan.limits.total_bytes))
        with reading_untrusted():
            recorded = game_with_rules(loaded, rules)
        with (
            closing(Playback(recorded, script, checkpoints=False)) as then,
            closing(Playback(loaded, script, seed=self._seed, checkpoints=False)) as now,
        ):
            while now.tick < first or hash_of(then.game) == hash_of(now.game):
                if now.tick >= last or now.done:
                    return None
                then.step()
                now.step()
            return now.tick, differences(then.game, now.game)

    def _mods_hint(self) -> str:
        header, merged = self.script.header, self.game.loaded.merged
        if header.get("game", merged.name) != merged.name:
            return f"it was recorded in the game '{header['game']}'"
        if (mods := header.get("mods", [])) != [mod.name for mod in merged.mods] and "rules" in header:
            return f"it was recorded with {' '.join(f'--mod {name}' for name in mods) or 'no mods'}"
        return ""


def _unpacked(text: str, most_bytes: int) -> object:
    with reading_untrusted():
        return decompress(base64.b64decode(text), most_bytes)


def _store_of(written: object, plan: GamePlan) -> Store:
    """A script may write a stored list or table as one, though a store holds it as text."""
    if not isinstance(written, dict) or not isinstance(written.get("values"), dict):
        return Store.from_data(written)
    values = dict(written["values"])
    for name, var in plan.vars.items():
        if isinstance(var.type, CollectionType) and isinstance(values.get(name), list | dict):
            values[name] = var.as_text(conformed(var.type, values[name], plan))
    return Store.from_data(written | {"values": values})
