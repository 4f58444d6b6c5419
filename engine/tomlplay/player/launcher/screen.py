"""The launcher: games down the left, and the chosen one with its mods on the right."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.base.faults import Fault, printable
from tomlplay.base.paths import BUNDLED, user_folder
from tomlplay.frontends.stage import Sound, Stage
from tomlplay.graphics.canvas import Canvas, Rect
from tomlplay.input.state import CLICK_KEY
from tomlplay.loading.files.folders import place_of
from tomlplay.player.game_stage import GameStage
from tomlplay.player.immediate_ui import ACCENT, CARD, DIM, EDGE, FAINT, GOOD, GROUND, RAISED, Pane, meaning
from tomlplay.player.launcher.catalog import CatalogEntry, list_catalog, twins_of
from tomlplay.player.launcher.file_manager import HAS_FILE_MANAGER, open_user_folder
from tomlplay.player.launcher.games import TALLEST_ROW, GameViews
from tomlplay.player.overlays import Choice, Notices
from tomlplay.player.session.sources import PlayOptions
from tomlplay.player.wording import shipped_wording
from tomlplay.translation.codes import languages_wanted
from tomlplay.userdata import PlayerSettings

if TYPE_CHECKING:
    from tomlplay.player.launcher.drops import Drops

_SIZE = (1100.0, 700.0)
_GAMES = Rect(24, 84, 316, 552)
_MOD_ROW, _LOGO_WIDTH = 50, 240
_ABOUT = Rect(364, 84, 712, 330)
_MODS = Rect(364, 430, 712, 206)
_GAMES_SHOWN, _MODS_SHOWN = 12, 3
_JUMPS = {
    **dict.fromkeys(("page-up", "pad-lb"), -_GAMES_SHOWN),
    **dict.fromkeys(("page-down", "pad-rb"), _GAMES_SHOWN),
    "home": -sys.maxsize,
    "end": sys.maxsize,
}
_IDLE_SECONDS = 0.15


class Launcher(Stage):
    def __init__(self, options: PlayOptions, settings: PlayerSettings) -> None:
        """`options` says how to play whichever game is chosen, and which has the focus at first."""
        self.settings, self.limits = settings, options.limits
        self._catalog = self.entries = list_catalog(settings, options.limits)
        self._search = ""  # `entries` are those that match it
        self._options = options
        likeness = [(entry.path == options.game, entry.name == settings.last_game) for entry in self.entries]
        self._index = likeness.index(max(likeness))
        self._mod: str | None = None  # the one with the focus
        self._first_game = self._first_mod = 0  # how far the lists are scrolled
        self._pane, self._notices = Pane(shipped_wording(*languages_wanted(settings))), Notices()
        self._sounds: list[Sound] = []
        self._views = GameViews(self._pane, self._catalog)
        self._drops: Drops | None = None
        self._shifted = self._with_ctrl = self._with_pad = self._dragging = False
        self._last_input = 0.0
        self._next: Stage | None = self
        self.starting: PlayOptions | None = None
        """The game to load, once a frame has said so."""
        self._has_said_so = False
        self._scroll_to_focus()
        for entry in self._in_view:
            entry.read()

    @property
    def size(self) -> tuple[float, float]:
        return _SIZE

    @property
    def title(self) -> str:
        return "tomlplay"

    @property
    def chosen(self) -> CatalogEntry:
        entry = self.entries[self._index]
        entry.read()
        return entry

    @property
    def _in_view(self) -> list[CatalogEntry]:
        return self.entries[self._first_game :][:_GAMES_SHOWN]

    @property
    def _question(self) -> Choice | None:
        return self._drops.question if self._drops else None

    def find_asset(self, name: str) -> Path:
        return BUNDLED / "assets" / name  # a game's picture is named by its whole path, which replaces the rest

    def begin_frame(self) -> None:
        if self.starting and self._has_said_so and self._next is self:
            self._start(self.starting)
        elif not self.starting and (work := next(self._work_to_do(), None)):
            work()
        while self.settings.notices:
            self._notices.add(self.settings.notices.pop())

    def _work_to_do(self) -> Iterator[Callable[[], object]]:
        """The most urgent first. A frame does one piece, so that hundreds of games are as quick to open as ten."""
        yield from (entry.read for entry in self._in_view if not entry.is_read)
        if time.monotonic() - self._last_input > _IDLE_SECONDS:  # a check holds up a few frames
            yield from [self.chosen.check] * (not self.chosen.checked)
            yield from (entry.read_title for entry in self._catalog if not entry.has_title)
            yield from (entry.check for entry in self._in_view if not entry.checked)

    def report(self, fault: Fault) -> None:
        self._notices.add(fault.message)

    def say(self, message: str) -> str:
        return self._pane.say(message)

    def take_sounds(self) -> list[Sound]:
        sounds, self._sounds = self._sounds, []
        return sounds

    def take_changed_files(self) -> set[Path]:
        """So that the window drops the pictures that have scrolled by."""
        return self._views.take_old_pictures()

    def successor(self) -> Stage | None:
        return self._next

    def point(self, x: float, y: float) -> None:
        self._pane.pointer, self._last_input = (x, y), time.monotonic()
        if self._dragging:
            self._scroll_to_pointer()

    def release(self, key: str) -> None:
        self._shifted &= key != "shift"
        self._with_ctrl &= key not in ("ctrl", "command")
        self._dragging &= key != CLICK_KEY

    def repeat(self, key: str) -> None:
        if key != "delete":  # or holding it would answer its own question
            self.press(key)

    def text(self, text: str) -> None:
        if (self._search or not text.isspace()) and not self._question:
            self._find(self._search + text)

    def drop(self, paths: Sequence[Path]) -> None:
        from tomlplay.player.launcher.drops import Drops

        self._drops = self._drops or Drops(self.limits, self._notices.add, self._show_installed)
        self._drops.add(paths, self.chosen.path)

    def _show_installed(self, game: Path, mod: Path | None) -> None:
        self._catalog[:] = list_catalog(self.settings, self.limits)
        self.entries, self._search = self._catalog, ""
        self._views.forget_pictures()
        index = next((number for number, entry in enumerate(self.entries) if entry.place == game), 0)
        self.entries[index].read()
        mods = self.entries[index].available.items()
        self._first_mod = 0
        self._focus(index, next((name for name, info in mods if place_of(info.path) == mod), None), "confirm")

    def _open_folder(self) -> None:
        open_user_folder(self.settings.notices.append)

    def _find(self, search: str) -> None:
        """Show the games whose title or name holds the text. A letter that would leave none is not taken."""
        for entry in self._catalog:
            if not entry.has_title:
                entry.read_title()
        wanted, chosen = search.casefold(), self.entries[self._index]
        found = [entry for entry in self._catalog if wanted in f"{entry.title}\n{entry.name}".casefold()]
        if found:
            self._search, self.entries, self._first_game = search, found, 0
            self._focus(found.index(chosen) if chosen in found else 0, None)
        else:
            self._notices.withdraw(notice := f"No game's title or name has “{printable(search[:60])}”")
            self._notices.add(notice)

    def press(self, key: str) -> None:
        self._shifted |= key == "shift"
        self._last_input, self._with_pad = time.monotonic(), key.startswith("pad-")
        self._with_ctrl |= key in ("ctrl", "command")
        match meaning(key):
            case _ if self._question and key != CLICK_KEY:
                self._question.press(key)
            case "o" if self._with_ctrl and HAS_FILE_MANAGER:
                self._open_folder()
            case "up" | "down" as way if self._mod and self._shifted:
                self._move(self._mod, 1 if way == "down" else -1)
            case "page-up" | "page-down" | "pad-lb" | "pad-rb" if self._mod:
                self._move(self._mod, 1 if key in ("page-down", "pad-rb") else -1)
            case _ if key in _JUMPS and not self._mod:
                self._focus(min(max(self._index + _JUMPS[key], 0), len(self.entries) - 1), None)
            case _ if self._search and not self._mod and key in ("backspace", "escape", "pad-b", "space"):
                if key != "space":  # which comes as text
                    self._find(self._search[:-1] if key == "backspace" else "")
            case "up" | "down" as way:
                self._step_focus(1 if way == "down" else -1)
            case "left" | "back" | "tab" if self._mod:
                self._focus(self._index, None)
            case "right" | "tab" if not self._mod and self.chosen.mods:
                self._focus(self._index, self.chosen.mods[0])
            case "accept" if self._mod and key != "pad-start":
                self._toggle(self._mod)
            case "accept":
                self._play()
            case "delete" | "pad-y" if not self._mod:
                self._reset()
            case "back" if key == "escape":
                self._next = None
            case "wheel-up" | "wheel-down":
                self._scroll(1 if key == "wheel-down" else -1)
            case _ if key == CLICK_KEY:
                self._pane.click()

    def _step_focus(self, by: int) -> None:
        if self._mod:
            mods = self.chosen.mods
            self._focus(self._index, mods[(mods.index(self._mod) + by) % len(mods)])
        else:
            self._focus((self._index + by) % len(self.entries), None)

    def _focus(self, index: int, mod: str | None, sound: str = "move") -> None:
        self._first_mod *= index == self._index
        self._index, self._mod = index, mod
        self._sounds.append(Sound(f"ui/{sound}.wav"))
        self._scroll_to_focus()

    def _scroll_to_focus(self) -> None:
        self._first_game = min(max(self._first_game, self._index - _GAMES_SHOWN + 1), self._index)
        if self._mod:
            row = self.chosen.mods.index(self._mod)
            self._first_mod = min(max(self._first_mod, row - _MODS_SHOWN + 1), row)

    def _scroll(self, by: int) -> None:
        if self._pane.points_at(_MODS):
            self._first_mod = max(min(self._first_mod + by, len(self.chosen.mods) - _MODS_SHOWN), 0)
        else:
            self._first_game = max(min(self._first_game + by, len(self.entries) - _GAMES_SHOWN), 0)

    def _scroll_to_pointer(self) -> None:
        share = (self._pane.pointer[1] - _GAMES.top) / _GAMES.height
        first = round(share * len(self.entries) - _GAMES_SHOWN / 2)
        self._first_game, self._dragging = max(min(first, len(self.entries) - _GAMES_SHOWN), 0), True

    def _toggle(self, mod: str) -> None:
        self.chosen.toggle(mod)
        self._focus(self._index, mod, "click")

    def _move(self, mod: str, by: int) -> None:
        self.chosen.move(mod, by)
        self._focus(self._index, mod)

    def _reset(self) -> None:
        entry = self.chosen
        mods = " with these mods" * bool(entry.enabled)
        question = f"Press {'Y' if self._with_pad else 'Delete'} again to reset your scores and saves of "
        question += f"{self._label(entry)}{mods}"
        if shared := [twin.name for twin in twins_of(entry, self._catalog) if entry.id and twin.id == entry.id]:
            question += f", which it shares with {shared[0]}"
        if not entry.has_records:
            self._notices.add(f"There are no scores or saves of {self._label(entry)}{mods} to reset")
        elif not self._notices.withdraw(question):
            self._notices.add(question)
        else:
            try:
                self._notices.add(f"Reset. The old scores and saves are in {entry.reset()}")
            except Fault as fault:
                self.report(fault)

    def _label(self, entry: CatalogEntry) -> str:
        """Its title, with its name too if that could be another game's."""
        return (
            f"{entry.title} ({entry.name})" if twins_of(entry, self._catalog) and not entry.is_bundled else entry.title
        )

    def _choose(self, index: int) -> None:
        if index == self._index and not self._mod:
            self._play()
        else:
            self._focus(index, None)

    def _play(self) -> None:
        if not self.starting:
            self.starting = replace(self._options, game=self.chosen.path, mods=self.chosen.enabled_files)
            self.settings.last_game = printable(self.chosen.name)
            self._sounds.append(Sound("ui/confirm.wav"))

    def _start(self, options: PlayOptions) -> None:
        self._next = stage = GameStage(options, self.settings, after=partial(Launcher, options, self.settings))
        if stage.running:
            stage.running.game.run.input.uses_gamepad = self._with_pad

    def paint(self, canvas: Canvas) -> None:
        pane = self._pane
        canvas.background = GROUND
        pane.begin(canvas, Rect(0, 0, *_SIZE))
        canvas.sprites(46, 43, 44, 44, image="ui/icon.png")
        pane.label(
            "play", 80 + pane.label("toml", 80, 42, size=32, font="display"), 42, size=32, font="display", color=ACCENT
        )
        self._paint_head()
        shown = range(len(self.entries))[self._first_game :][:_GAMES_SHOWN]
        gap = 8 if len(shown) * TALLEST_ROW <= _GAMES.height + 8 else 4
        pitch = min((_GAMES.height + gap) / len(shown), TALLEST_ROW)  # rows shrink so that more games fit
        for row, index in enumerate(shown):
            self._paint_game(
                index, Rect(_GAMES.left, round(_GAMES.top + row * pitch), _GAMES.width, round(pitch) - gap)
            )
        track = Rect(_GAMES.left + _GAMES.width + 8, _GAMES.top, 5, _GAMES.height)
        pane.spot(Rect(track.left - 8, track.top, track.width + 16, track.height), self._scroll_to_pointer)
        pane.scrollbar(track, self._first_game, _GAMES_SHOWN, len(self.entries))
        self._has_said_so = bool(self.starting)
        self._views.paint_about(self.chosen, _ABOUT, self._play, is_loading=self._has_said_so)
        self._paint_mods(self.chosen)
        accept, earlier, later = ("A", "LB", "RB") if self._with_pad else ("Enter", "Page Up", "Page Down")
        if self._mod:
            hints = [(accept, "Switch on or off"), (earlier, "Move up"), (later, "Move down"), ("Left", "Games")]
        else:
            hints = [
                (accept, "Play"),
                *[("Right", "Mods")] * bool(self.chosen.mods),
                ("Esc", "All games" if self._search else "Quit"),
            ]
            hints += [("Y" if self._with_pad else "Delete", "Reset scores")] * self.chosen.has_records
        pane.key_hints(hints, _GAMES.left, 668)
        in_game = "In a game:  Esc pause  ·  F1 inspector  ·  F4 leave  ·  F5 save  ·  F9 load  ·  F11 fullscreen"
        pane.label(pane.say(in_game), _ABOUT.left + _ABOUT.width, 668, size=14, color=FAINT, align="right")
        if self._question:
            pane.block()
            self._question.paint(pane)
        self._notices.paint(pane)

    def _paint_head(self) -> None:
        pane, right = self._pane, _ABOUT.left + _ABOUT.width
        if HAS_FILE_MANAGER:
            pane.button("Open your folder", Rect(right - 150, 26, 150, 36), self._open_folder, size=15)
            right -= 164
            where = printable(f"Your own games and mods go in {user_folder()}")
            pane.label(pane.say(where), right, 32, right - _LOGO_WIDTH, size=15, color=FAINT, align="right")
        if self._search:
            notes = [f"“{printable(self._search)}”: {len(self.entries)} of {len(self._catalog)} games"]
        else:
            notes = ["Drop a zip here to install a game or a mod."] * HAS_FILE_MANAGER
            notes += [f"{len(self.entries)} games. Type to search."] * (len(self.entries) > _GAMES_SHOWN)
        color = ACCENT if self._search else FAINT
        pane.label("  ".join(map(pane.say, notes)), right, 56, right - _LOGO_WIDTH, size=15, color=color, align="right")

    def _paint_game(self, index: int, row: Rect) -> None:
        pane, entry, chosen = self._pane, self.entries[index], index == self._index
        hovered = pane.spot(row, partial(self._choose, index))
        pane.box(row, RAISED if chosen or hovered else CARD, 12, (EDGE if self._mod else ACCENT) if chosen else 0)
        self._views.paint_row(entry, row)

    def _paint_mods(self, entry: CatalogEntry) -> None:
        pane, left, width = self._pane, _MODS.left + 20, _MODS.width - 40
        pane.box(_MODS, CARD, 16)
        pane.label(pane.say("Mods"), left, _MODS.top + 26, size=20, font="display")
        if not entry.mods:
            advice = printable(
                f"This game has no mods yet. To start one, type:  tomlplay new my-mod --mod-of {entry.name}"
            )
            pane.label(pane.say(advice), left + width / 2, _MODS.top + 112, width, color=FAINT, align="center")
            return
        note = "They apply from the top down. Each set has its own scores and saves."
        pane.label(pane.say(note), left + width, _MODS.top + 27, size=14, color=FAINT, align="right")
        for row, mod in enumerate(entry.mods[self._first_mod :][:_MODS_SHOWN]):
            self._paint_mod(entry, mod, Rect(left - 8, _MODS.top + 48 + row * _MOD_ROW, width + 16, _MOD_ROW - 2))
        track = Rect(left + width + 11, _MODS.top + 48, 5, _MODS_SHOWN * _MOD_ROW - 2)
        pane.scrollbar(track, self._first_mod, _MODS_SHOWN, len(entry.mods))

    def _paint_mod(self, entry: CatalogEntry, mod: str, row: Rect) -> None:
        pane, info, enabled, middle = self._pane, entry.available[mod], entry.enabled, row.top + row.height / 2
        if pane.spot(row, partial(self._toggle, mod)) or mod == self._mod:
            pane.box(row, RAISED, 10, ACCENT if mod == self._mod else 0)
        on = mod in enabled
        pane.box(Rect(row.left + 12, middle - 11, 40, 22), GOOD if on else EDGE, 11)
        pane.canvas.sprites(row.left + (41 if on else 23), middle, 16, 16, circle=True, color=GROUND if on else DIM)
        upper, room = middle - 10 * bool(info.description), row.width - 160
        taken = 10 + pane.label(info.title, row.left + 66, upper, room, size=17, font="bold")
        credit = "  ·  ".join(filter(None, (info.version, info.author and pane.say(f"by {info.author}"))))
        if room - taken > 40:
            pane.label(printable(credit), row.left + 66 + taken, upper + 1, room - taken, size=14, color=FAINT)
        pane.label(info.description, row.left + 66, middle + 11, row.width - 160, size=14, color=DIM)
        for by, inset in ((-1, 76), (1, 40)):
            if on and 0 <= enabled.index(mod) + by < len(enabled):
                button = Rect(row.left + row.width - inset, middle - 15, 30, 30)
                pane.box(button, FAINT if pane.spot(button, partial(self._move, mod, by)) else EDGE, 8)
                pane.arrow(button.left + 15, middle, by)
