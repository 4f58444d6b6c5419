"""The two ways in which a game runs in a window: played by a person, or played back from a replay."""

import random
import sys
from abc import ABC, abstractmethod
from collections import deque
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.base.faults import Fault, Report, printable
from tomlplay.base.limits import reporting_memory
from tomlplay.ecs.hooks import Preferences, show_preferences
from tomlplay.ecs.run import ObserverOf
from tomlplay.ecs.world import World
from tomlplay.frontends.stage import Sound
from tomlplay.input.state import InputEvent
from tomlplay.persistence.records import Records, key_of, records_folder
from tomlplay.persistence.replays.timeline import Timeline
from tomlplay.persistence.saves.slots import Slots
from tomlplay.player.reload.beginnings import Beginnings
from tomlplay.player.reload.reloading import continue_in, rewind_across_edits
from tomlplay.player.reload.slow_saves import forget_cut
from tomlplay.player.session.sources import PlayOptions
from tomlplay.runtime.game import Game
from tomlplay.runtime.interventions import Intervention, Restart, overlays
from tomlplay.runtime.load import Loaded
from tomlplay.runtime.scripts.reading import SEEDS, read_script
from tomlplay.translation.codes import languages_wanted
from tomlplay.userdata import CHANNELS, PlayerSettings, Store
from tomlplay.userdata.tab_store import TabStore

if TYPE_CHECKING:
    from tomlplay.translation.translator import Translator

_MOST_DELAY = timedelta(seconds=30)  # of a game's date
_MOST_SOUNDS = 256  # waiting for the next frame
_MOST_PRINTED = 50  # lines that wait for the console
_IN_BROWSER = sys.platform == "emscripten"
_Store = TabStore if _IN_BROWSER else Store


def _close(game: Game) -> None:
    """A plugin's fault here is in a game that is over, so there is nothing to pause."""
    try:
        game.close()
    except Fault as fault:
        print(fault, file=sys.stderr)


class Running(ABC):
    def __init__(self, loaded: Loaded, settings: PlayerSettings) -> None:
        self.loaded, self._settings = loaded, settings
        self.sounds: dict[Sound, None] = {}
        self.notices: list[str] = []
        self.printed: deque[str] = deque(maxlen=_MOST_PRINTED)
        self.beginnings = Beginnings()

    @property
    @abstractmethod
    def game(self) -> Game: ...

    @property
    @abstractmethod
    def timeline(self) -> Timeline:
        """For whatever changes the course of the run."""

    @property
    def status(self) -> str:
        """A few words to keep on screen."""
        return ""

    @abstractmethod
    def send(self, event: InputEvent) -> None: ...

    @abstractmethod
    def step(self) -> None: ...

    @abstractmethod
    def reload(self, loaded: Loaded) -> None:
        """Go on with an edited game. After a fault, the old one is still running."""

    @abstractmethod
    def recover(self) -> str:
        """Undo the tick that had a fault, and say what else the player should know."""

    @abstractmethod
    def update(self) -> None:
        """Do what is due once a frame."""

    def intervene(self, intervention: Intervention) -> None:
        """Change the game by hand, which makes the run practice. After a fault, it is as it was."""
        self.timeline.intervene(intervention)
        forget_cut(self.game)
        self._serve_outputs()

    @property
    def scene_to_restart(self) -> World:
        """One whose beginning has been edited, or else the one that is played under any menus."""
        return self.beginnings.outdated(self.game) or self.game.run.scenes[-1 - overlays(self.game)]

    def restart_scene(self) -> None:
        world = self.scene_to_restart
        room = world.internal.room
        self.intervene(Restart(world.scene.name))
        self.beginnings.forget(world.scene.name, room)

    def replay_for(self, observer: ObserverOf[World], ticks: int) -> int:
        """Play about the last `ticks` ticks aside for an observer, and give how many that was."""
        return 0

    def suspend(self) -> None:  # noqa: B027
        """Store all that would be lost if there were no `close`."""

    def close(self) -> None:
        _close(self.game)

    def _translator(self, loaded: Loaded, *, must_read: bool = False) -> "Translator | None":
        """For the player's language. Unless it `must_read`, a file that is not TOML leaves the game untranslated."""
        languages, report = loaded.languages, Report()
        if not languages:
            return None
        try:
            translator = languages.translator(languages.match(languages_wanted(self._settings)), report)
        except Fault as fault:
            if must_read:
                raise
            report.add(fault)
            translator = languages.untranslated()
        for found in report.faults:
            print(found, file=sys.stderr)
        self.notices += ["The translation has a fault, so some texts are not translated"] * report.failed
        return translator

    def _serve_outputs(self) -> None:
        for kind, value in self.game.run.outputs:
            if kind == "sound" and len(self.sounds) < _MOST_SOUNDS:
                self.sounds[Sound(*value)] = None
            elif kind == "print":
                self.printed.append(value)
                with suppress(OSError):  # nobody is reading
                    print(*map(printable, value.split("\n")), sep="\n", flush=True)


class Playing(Running):
    def __init__(self, loaded: Loaded, options: PlayOptions, settings: PlayerSettings, records: Records | None) -> None:
        super().__init__(loaded, settings)
        self._options = options
        self._key = records.key if records else key_of(loaded.merged, settings)
        self._folder = records.folder if records else records_folder(loaded.merged, self._key)
        self._store, self._slots = _Store(self._folder), Slots(self._folder)
        self._replay_kept = False
        seed = random.SystemRandom().randrange(1 << 31) if options.seed is None else options.seed % SEEDS
        self._timeline = Timeline(self._new_game(loaded, seed), self._slots, rewind_across_edits)
        self._serve_outputs()

    @property
    def game(self) -> Game:
        return self._timeline.game

    @property
    def timeline(self) -> Timeline:
        return self._timeline

    @property
    def status(self) -> str:
        return "Edited by hand: this run's scores and saves are not kept" if self._timeline.practice else ""

    def send(self, event: InputEvent) -> None:
        self._timeline.send(event)

    def step(self) -> None:
        self._replay_kept = False
        self._correct_date()
        self._timeline.step()
        self._serve_outputs()

    def _correct_date(self) -> None:
        """A game counts its date in ticks, so it falls behind while it waits. This is input, so a replay has it too."""
        run = self.game.run
        with suppress(OverflowError):
            started = datetime.now().replace(microsecond=0) - timedelta(seconds=run.tick // run.game.tick_rate)
            if started - datetime.fromisoformat(run.started) > _MOST_DELAY:
                self._timeline.send(InputEvent("started", started.isoformat()))

    @reporting_memory
    def reload(self, loaded: Loaded) -> None:
        old = self.game
        new = continue_in(old, lambda: self._new_game(loaded, old.run.seed, old), self.beginnings)
        self._timeline.reloaded(new)
        self.loaded = loaded
        _close(old)

    def move_records(self, folder: Path) -> None:
        """What the run has earned so far stays where it is, and all later scores and saves go to this folder."""
        if folder != self._folder:
            self.suspend()
            self._gather_notices()
            self._folder, self._store, self._slots = folder, _Store(folder), Slots(folder)
            self._timeline.change_slots(self._slots)

    def recover(self) -> str:
        kept = self._keep_replay()
        self._replay_kept = True  # the one that starts now has nothing to show until a tick has run
        with suppress(Fault):  # the game then stays as the fault left it
            self._timeline.rewind(0)
        return f"A replay that leads to this fault is in {kept}" if kept and sys.platform != "emscripten" else ""

    def update(self) -> None:
        master, music, effects = map(self._settings.volume, CHANNELS)
        preferences = Preferences(master, music, effects, self._settings.muted, self._settings.fullscreen)
        show_preferences(self.game.world, preferences)
        self._store.autosave()
        self._gather_notices()

    def replay_for(self, observer: ObserverOf[World], ticks: int) -> int:
        return self._timeline.history.replay_for(observer, ticks)

    def suspend(self) -> None:
        with self._store:
            self._timeline.suspend()

    def close(self) -> None:
        with self._store:  # whatever goes wrong here, the scores are written
            if not self._replay_kept:
                self._keep_replay()
            self.game.run.outputs = []
            try:
                self._timeline.end()
            except Fault as fault:
                print(fault, file=sys.stderr)
            self._serve_outputs()
        self._gather_notices()
        super().close()

    def _gather_notices(self) -> None:
        self.notices += [*self._store.notices, *(fault.message for fault in self._slots.notices)]
        self._store.notices.clear()
        self._slots.notices.clear()

    def _new_game(self, loaded: Loaded, seed: int, continues: Game | None = None) -> Game:
        if not loaded.plan.called.isdisjoint(("saved", "can_continue")):
            self._slots.review(loaded, self._store)
        bindings = self._settings.bindings(self._key)
        started = continues.run.started if continues else None
        translator = self._translator(loaded, must_read=bool(continues))
        game = Game(
            loaded, seed, open_store=lambda: self._store, bindings=bindings, started=started, enter=not continues
        )
        game.run.translation = continues.run.translation if continues else None
        game.show_in(translator, for_input=True)
        return game

    def _serve_outputs(self) -> None:
        super()._serve_outputs()
        for kind, value in self.game.run.outputs:
            if kind == "setting":
                self._change_setting(*value)

    def _change_setting(self, name: str, value: object) -> None:
        match name, value:
            case _, int() | float() as volume if name in CHANNELS:
                self._settings.set_volume(name, volume)
            case "keys", (str(action), list() | tuple() | None as keys):
                self._settings.rebind(self._key, action, keys)
            case "language", str(code):
                self._settings.language = code
                self.game.show_in(self._translator(self.loaded), for_input=True)
                self._timeline.language_changed()
            case "muted" | "fullscreen", _:
                setattr(self._settings, name, value)

    def _keep_replay(self) -> Path | None:
        if _IN_BROWSER:  # where nobody could get at it
            return None
        kept = None
        try:
            kept = self._timeline.keep_last(self._folder)
        except Fault as fault:
            self.notices.append(fault.message)
        try:
            if self._options.record:
                self._timeline.write(self._options.record)
        except Fault as fault:
            self.notices.append(fault.message)
        return kept


class Replaying(Running):
    def __init__(self, loaded: Loaded, replay: Path, settings: PlayerSettings) -> None:
        super().__init__(loaded, settings)
        self._replay = replay
        self.failed = False
        self._start(loaded)

    def _start(self, loaded: Loaded) -> None:
        from tomlplay.persistence.replays.playback import Playback

        self._playback = Playback(loaded, read_script(self._replay, loaded.plan.limits))
        self.game.show_in(self._translator(loaded), for_input=False)
        self.loaded, self._told = loaded, 0

    @property
    def game(self) -> Game:
        return self._playback.game

    @property
    def timeline(self) -> Timeline:
        raise Fault("a replay can be watched, but not changed")

    @property
    def status(self) -> str:
        playback = self._playback
        return "The replay has ended" if playback.done else f"Replay: tick {playback.tick:,} of {playback.last_tick:,}"

    def send(self, event: InputEvent) -> None:
        """The replay has its own input."""

    def step(self) -> None:
        if not self._playback.done:
            self._playback.step()
            self._serve_outputs()

    def reload(self, loaded: Loaded) -> None:
        old = self.game
        self._start(loaded)
        _close(old)

    def recover(self) -> str:
        return ""

    def update(self) -> None:
        for failure in self._playback.failures[self._told :]:
            print(failure, file=sys.stderr)
            self.notices.append(failure.message)
            self._told, self.failed = self._told + 1, True
