"""The stage for one game. It routes input between the game and the tools, and keeps faults from ending the run."""

import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.base.allocator import without_collecting
from tomlplay.base.faults import Fault, printable
from tomlplay.ecs.hooks import takes_text, usable_controls, wanted_music, window_title
from tomlplay.ecs.texts import Translation
from tomlplay.frontends.stage import Sound, Stage
from tomlplay.graphics.canvas import Canvas, Rect
from tomlplay.input.state import CLICK_KEY, InputEvent
from tomlplay.media.icons import OWN_ICON, find_icon
from tomlplay.player.immediate_ui import GROUND, Pane, meaning
from tomlplay.player.overlays import FaultCard, Notices, Question, cover, paint_fault_card, paint_status
from tomlplay.player.save_list import SaveList
from tomlplay.player.session.bindings import bindings_in_use
from tomlplay.player.session.runs import Playing, Replaying, Running
from tomlplay.player.session.sources import PlayOptions, Sources
from tomlplay.player.wording import shipped_wording
from tomlplay.runtime.load import Loaded
from tomlplay.translation.codes import languages_wanted
from tomlplay.translation.messages import IN_GAME
from tomlplay.userdata import PlayerSettings

if TYPE_CHECKING:
    from tomlplay.player.inspector.panel import Inspector

_SIZE_WITHOUT_A_GAME = (800.0, 600.0)
_QUICK_SLOT = "quick"
_RULES_GENERATED_PER_FRAME = 12  # each takes about a millisecond
_SECOND_PRESSES = {
    "f2": "Press F2 again to start over",
    "f3": "Press F3 again to restart this scene, as practice",
    "f4": "Press F4 again to leave",
}


class GameStage(Stage):
    def __init__(
        self, options: PlayOptions, settings: PlayerSettings, after: Callable[[], Stage] | None = None
    ) -> None:
        """Load the game. A fault in its files is raised, unless there is a stage to go back to `after` this one."""
        self.settings, self.limits = settings, options.limits
        self.running: Running | None = None
        self.error: FaultCard | None = None
        """The fault that has stopped the game."""
        self.warning: FaultCard | None = None
        """A fault in the files, while the game runs on as it was."""
        self.question: Question | None = None
        self.saves: SaveList | None = None
        self.inspector: Inspector | None = None
        self.notices = Notices()
        self._options, self._after = options, after
        self.sources = (options.open_sources or Sources)(options, settings)
        self._loaded: Loaded | None = None
        self._icon = OWN_ICON
        self._overlay = Pane(self.say)
        self._picture = Canvas(_SIZE_WITHOUT_A_GAME)  # the game as it was last painted
        self._picture.background = GROUND
        self._title = "tomlplay"
        self._music: Sound | None = None
        self._down: set[str] = set()
        self._games_keys: set[str] = set()  # those of the keys that are down whose press went to the game
        self._saved: set[Path] = set()  # since the last load that worked
        self._reloaded: set[Path] = set()
        self._until_next_frame = ExitStack()
        self._leaving = self._away = self._edited = self._played = False
        self._moving = False  # whether the game ran when a tick was last due; if not, there is nothing to interpolate
        self._tools: dict[str, Callable[[], None]] = {
            "f1": self._toggle_inspector, "f2": self._restart, "f3": self._restart_scene, "f4": self._leave,
            "f5": self._quick_save, "f9": self._quick_load,
        }  # fmt: skip
        try:
            self._apply(self.sources.load())
        except Fault as fault:
            if not (after or self.sources.unapproved):
                raise
            self._refuse(fault)
        if options.record and self.running:
            self.running.timeline.write(options.record)  # so that a bad path is found before the run, not after

    @property
    def size(self) -> tuple[float, float]:
        return self._panel.widened(self._game_size) if self._panel else self._game_size

    @property
    def _panel(self) -> "Inspector | None":
        """The inspector, while it shows."""
        return self.inspector if self.inspector and self.inspector.open and self.running else None

    @property
    def _dialog(self) -> Question | SaveList | None:
        """What has the keys while the game waits."""
        return self.question or self.saves

    @property
    def _waits_for_player(self) -> bool:
        """Someone who edits the files or inspects the game wants to watch it from another window."""
        return self._away and isinstance(self.running, Playing) and not (self._edited or self._panel)

    @property
    def _game_size(self) -> tuple[float, float]:
        return self._loaded.plan.size if self._loaded else _SIZE_WITHOUT_A_GAME

    @property
    def title(self) -> str:
        return self._title

    @property
    def icon(self) -> Path:
        return self._icon

    @property
    def tick_rate(self) -> float:
        return self._loaded.plan.tick_rate if self._loaded else super().tick_rate

    @property
    def music(self) -> Sound | None:
        return self._music._replace(volume=0) if self._music and self._waits_for_player else self._music

    @property
    def bindings(self) -> Mapping[str, Sequence[str]]:
        return bindings_in_use(self.running.game) if self.running else {}

    @property
    def wants_menu_button(self) -> bool:
        """Not on a title screen where Escape is the key of a button, which is then Quit and can be tapped."""
        game = self.running.game if self.running and not (self._dialog or self.error) else None
        if game is None or [world.scene.name for world in game.run.scenes] != [game.plan.start]:
            return True
        return not self._attempt(
            game.guarded, lambda: any("escape" in it.hotkeys for it in usable_controls(game.world))
        )

    @property
    def wants_text(self) -> bool:
        if self._panel and self._panel.typing:
            return True
        if not self.running or self._dialog or self.error:
            return False
        game = self.running.game
        return self._attempt(game.guarded, lambda: takes_text(game.world))

    def find_asset(self, name: str) -> Path:
        assert self._loaded  # only a game names assets
        return self._loaded.plan.find_asset(name)

    def begin_frame(self) -> None:
        self._until_next_frame.close()
        if self._options.reload and (saved := self.sources.take_changes()):
            self._saved, self._edited = self._saved | saved, True
            self._until_next_frame.enter_context(without_collecting())  # the edit shows before the old game is swept up
            self.reload()
        if self._panel:
            self._attempt(self._panel.update)
        if self.running:
            self.running.update()
            self.running.game.run.generation_quota = _RULES_GENERATED_PER_FRAME
        self.settings.autosave()
        for notice in self._take_notices():
            self.notices.add(notice)

    def reload(self) -> None:
        """Read the files again, and go on with the game as they now have it."""
        was_running = self.running is not None
        try:
            self._apply(self.sources.load(self._saved))
        except Fault as fault:
            self._refuse(fault)
        else:
            self._reloaded, self._saved = self._reloaded | self._saved, set()
            if was_running:
                self.notices.add("Reloaded")

    def _apply(self, loaded: Loaded) -> None:
        if isinstance(self.running, Playing) and self.sources.records:
            self.running.move_records(self.sources.records.folder)
        if self.running:
            self.running.reload(loaded)
        known = {warning.message for warning in self._loaded.warnings} if self._loaded else set()
        for warning in (warning for warning in loaded.warnings if warning.message not in known):
            print(warning, file=sys.stderr)
            if self.running:
                self.notices.add(f"Warning: {warning.message}")
        self._loaded, self.error, self.warning, self.question = loaded, None, None, None
        self._icon = find_icon(loaded.plan.find_asset)
        if not self.running:
            self._restart()

    def _restart(self) -> None:
        if not (loaded := self._loaded):
            return
        self._end_run()
        self._played = False
        options, self._title, self.error = self._options, loaded.plan.title or loaded.merged.name, None
        try:
            self.running = (
                Replaying(loaded, options.replay, self.settings)
                if options.replay
                else Playing(loaded, options, self.settings, self.sources.records)
            )
        except Fault as fault:
            if options.replay:
                raise
            self._stop(fault, "The game cannot start")

    def _restart_scene(self) -> None:
        if self.running:
            self.running.restart_scene()
            self._resume()

    @property
    def _has_quit(self) -> bool:
        return isinstance(self.running, Playing) and self.running.game.run.finished

    @property
    def _status(self) -> str:
        if self._has_quit:
            return "The game has quit. F2 starts it again."
        if self._waits_for_player:
            return "Paused until you come back"
        if not self.running or not self.running.beginnings.outdated(self.running.game):
            return self.running.status if self.running else ""
        return f"This scene now begins differently. {'Ctrl+' * self._is_games_key('f3')}F3 restarts it."

    def _is_games_key(self, key: str) -> bool:
        return bool(self.running and any(key in keys for keys in self.running.game.run.input.bindings.values()))

    def _end_run(self) -> None:
        if self.running:
            self.running.close()
            for notice in self._take_notices():  # there may be no later frame to show them in
                print(f"tomlplay: {printable(notice)}", file=sys.stderr)
        self.running, self._moving = None, False

    def _refuse(self, fault: Fault) -> None:
        """Show why the files could not be taken up."""
        files, asked, self.question = list(self.sources.unapproved), self.question, None
        if asked and asked.files == files:
            self.question = asked
        elif files:
            self.question = Question(files, bool(self.running), self._allow_python, lambda: self._refuse_python(fault))
        elif self.running and not self.error:
            self._warn(
                fault, "This change has not been applied", "The game runs on as it was. Mend the file and save it."
            )
        else:
            self._stop(fault, "The files have a fault")

    def _allow_python(self) -> None:
        self.sources.approve()
        self.reload()

    def _refuse_python(self, fault: Fault) -> None:
        self.question = None
        if self.running:
            self.notices.add("The game runs on as it was")
        else:
            print(fault, file=sys.stderr)
            self._leave()

    def _warn(self, fault: Fault, heading: str, advice: str) -> None:
        if not self.warning or str(self.warning.fault) != str(fault):
            print(fault, file=sys.stderr)
        self.warning = FaultCard(fault, heading, advice, stops=False)

    def _stop(self, fault: Fault, heading: str, more: str = "") -> None:
        if not self.error or str(self.error.fault) != str(fault):
            print("\n".join(filter(None, (str(fault), printable(more)))), file=sys.stderr)
        advice = "Mend the file and save it, and the game goes on. " * self._options.reload
        self.error, self.warning = FaultCard(fault, heading, advice + printable(more), stops=True), None

    def report(self, fault: Fault) -> None:
        self._warn(
            fault, "A picture or sound cannot be used", "The game runs on without it. Mend the file and save it."
        )

    def press(self, key: str) -> None:
        self._down.add(key)
        self._away = False  # a gamepad needs no focus
        # A game that has a use for one of the tools' keys keeps it, and then ctrl reaches the tool.
        for_tools = not self._is_games_key(key) or "ctrl" in self._down or self.error is not None
        if self._dialog:
            self._attempt(self._overlay.click if key == CLICK_KEY else partial(self._dialog.press, key))
        elif key in self._tools and for_tools:
            self._use_tool(key)
        elif not (self._panel and self._attempt(self._panel.press, key, self._down, for_tools)):
            if meaning(key) == "back" and (self.error or isinstance(self.running, Replaying)):
                self._leave()
            elif not self.error:
                self._games_keys.add(key)
                self._played = True
                self._send(InputEvent("press", key))

    def _use_tool(self, key: str) -> None:
        """The keys that end a run lie next to others, so they ask for a second press."""
        running = self.running if isinstance(self.running, Playing) and not (self.error or self._has_quit) else None
        is_expected = key == "f3" and running and (self._panel or running.beginnings.outdated(running.game))
        check = _SECOND_PRESSES.get(key) if running and not is_expected else None
        if check and not self.notices.withdraw(check):
            self.notices.add(check)
        else:
            self.run_tool(key)

    def run_tool(self, key: str) -> None:
        """What a function key does, with no second press asked for."""
        self._attempt(self._tools[key])

    def release(self, key: str) -> None:
        self._down.discard(key)
        if self.inspector:
            self._attempt(self.inspector.release, key)
        if key in self._games_keys:
            self._games_keys.remove(key)
            self._send(InputEvent("release", key))

    def repeat(self, key: str) -> None:
        if self.saves and not self.question:
            self.saves.press(key)
        elif self._panel and self._panel.typing and not self._dialog:
            self._panel.press(key, self._down, False)

    def text(self, text: str) -> None:
        if not (self._dialog or (self._panel and self._panel.text(text)) or self.error):
            self._send(InputEvent("text", text))

    def point(self, x: float, y: float) -> None:
        self._overlay.pointer = x, y
        if self.inspector:
            self.inspector.point((x, y))
        if x <= self._game_size[0] and y <= self._game_size[1]:
            self._send(InputEvent("point", point=(x, y), on_screen=True))

    def axis(self, key: str, amount: float) -> None:
        self._send(InputEvent("axis", key, amount=amount))

    def focus(self, focused: bool) -> None:
        self._away = not focused

    def _send(self, event: InputEvent) -> None:
        if self.running:
            self.running.send(event)

    def _attempt(self, action: Callable[..., object], *arguments: object) -> bool:
        """Do what the player asked for or say why not, and give whether the request was dealt with."""
        try:
            return bool(action(*arguments))
        except Fault as fault:
            self.notices.add(f"{fault.message[:1].upper()}{fault.message[1:]}" + f" ({fault.hint})" * bool(fault.hint))
            return True

    def _toggle_inspector(self) -> None:
        from tomlplay.player.inspector.panel import Inspector

        if self.running:
            self.inspector = self.inspector or Inspector(self.notices.add, self._resume, self.sources.keep_mod)
            self.inspector.point(self._overlay.pointer)
            self.inspector.toggle(self.running)

    def _resume(self) -> None:
        """The game's state has been changed, so the fault that stopped it may be gone."""
        self.error = None

    def _quick_save(self) -> None:
        if self.running:
            timeline = self.running.timeline
            timeline.save(_QUICK_SLOT)
            more = "until this run ends" if timeline.practice else "and Shift+F9 to earlier ones"
            self.notices.add(f"Saved. F9 comes back to this moment, {more}.")

    def _quick_load(self) -> None:
        if "shift" not in self._down:
            self._load(_QUICK_SLOT)
        elif self.running:
            if not (files := self.running.timeline.slots.files()):
                raise Fault("there are no saves yet")
            self.saves = SaveList(files, self.limits, self._load, self._close_saves)

    def _load(self, slot: str | Path) -> None:
        if self.running:
            self.running.timeline.load(slot)
            self._close_saves()
            self._resume()
            self.notices.add("Loaded")

    def _close_saves(self) -> None:
        self.saves = None

    def _leave(self) -> None:
        self._leaving = True

    def tick(self) -> None:
        running, inspector = self.running, self._panel
        self._moving = False
        if not running or self._dialog or self._leaving or self._waits_for_player or running.game.run.finished:
            return
        if (inspector and not inspector.lets_tick(running)) or self.error:
            return
        try:
            tick = running.game.run.tick
            running.step()
            self._moving = running.game.run.tick == tick + 1
        except Fault as fault:
            self._stop(fault, "The game has stopped at a fault", running.recover())

    @property
    def _translation(self) -> Translation | None:
        return self.running.game.run.translation if self.running else None

    def say(self, message: str) -> str:
        """Over a running game, in that game's language."""
        if self.question or not self.running:
            return shipped_wording(*languages_wanted(self.settings))(message)
        return translation.text(None, message, IN_GAME) if (translation := self._translation) else message

    def paint(self, canvas: Canvas) -> None:
        owner = self._translation or (self._loaded.plan if self._loaded else None)
        with owner.fonts.in_use() if owner else nullcontext():
            self._paint_all(canvas)

    def _paint_all(self, canvas: Canvas) -> None:
        inspector = self._panel
        if self.running:
            self.running.game.run.input.layout = self.settings.layout
        self._paint_game(canvas.blend if self._moving and not inspector else 1)
        canvas.background = self._picture.background
        canvas.drawings += self._picture.drawings
        canvas.text_lines += self._picture.text_lines
        if inspector and self.running:
            inspector.paint(canvas, self.running)
        cover(self._overlay, canvas, Rect(0, 0, *self._game_size))
        if self._dialog:
            self._dialog.paint(self._overlay)
        elif self.error:
            hints = [("F1", "Inspect")] * bool(self.running) + [("F2", "Start again")] * bool(self._loaded)
            paint_fault_card(self._overlay, self.error, [*hints, ("Esc", "Leave")])
        elif self.warning:
            paint_fault_card(self._overlay, self.warning, ())
        elif (status := self._status) and not (inspector and inspector.console.suggestions):  # which lie there
            paint_status(self._overlay, status)
        self.notices.paint(self._overlay)

    def _paint_game(self, blend: float) -> None:
        if not self.running:
            return
        game = self.running.game
        try:
            self._picture = game.paint(blend)
            self._title = window_title(game.world) or self.running.loaded.merged.name
            self._music = Sound(*track) if (track := wanted_music(game.world)) else None
        except Fault as fault:
            if not self.error:
                self._stop(fault, "The game has stopped at a fault", self.running.recover())

    def take_sounds(self) -> Iterable[Sound]:
        if not self.running:
            return ()
        sounds, self.running.sounds = self.running.sounds, {}
        return sounds

    def take_changed_files(self) -> Collection[Path]:
        files, self._reloaded = self._reloaded, set()
        return files

    def successor(self) -> Stage | None:
        if not (self._leaving or (self._has_quit and self.sources.lets_quit(self._played))):
            return self
        if not self._after:
            return None
        self.close()  # first, so that the next stage sees this run's score
        return self._after()

    def suspend(self) -> None:
        self.settings.flush()
        if self.running:
            self._attempt(self.running.suspend)

    def close(self) -> None:
        self._until_next_frame.close()
        running = self.running
        self.failed = bool(self.error or not running or (isinstance(running, Replaying) and running.failed))
        self.sources.close()
        self.settings.flush()
        self._end_run()

    def _take_notices(self) -> list[str]:
        lists = [self.settings.notices, self.running.notices if self.running else []]
        taken = [notice for notices in lists for notice in notices]
        for notices in lists:
            notices.clear()
        return taken
