"""The inspector's panel and controls. Its pages are drawn by `pages`."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

from tomlplay.base.faults import Fault
from tomlplay.graphics import fonts
from tomlplay.graphics.canvas import Canvas, Rect
from tomlplay.input.state import CLICK_KEY
from tomlplay.player.immediate_ui import ACCENT, CARD, DIM, EDGE, FAINT, TEXT, Action, Pane
from tomlplay.player.inspector import console_view, outlines, pages
from tomlplay.player.inspector.console import Entry
from tomlplay.player.inspector.dragging import Drag
from tomlplay.player.inspector.state import InspectorState
from tomlplay.player.inspector.values import as_text, find_entity
from tomlplay.player.session.runs import Running
from tomlplay.runtime.interventions import overlays
from tomlplay.runtime.load import Loaded

_WIDTH, _MARGIN = 380, 14
_LEAST_HEIGHT, _UNSCALED_HEIGHT = 600, 720  # of the screen
_REWIND_KEY, _PAUSE_KEY, _STEP_KEY = "f6", "f7", "f8"
_CONSOLE_KEY = "`"
_REWIND_SPEED = 2  # ticks back for each tick that passes


class Inspector(InspectorState):
    def __init__(
        self, notify: Callable[[str], None], changed: Callable[[], None], keep_mod: Callable[[Path, Loaded], str]
    ) -> None:
        super().__init__(notify, changed)
        self._keep_mod = keep_mod
        self.open = self.paused = False
        self._console_pane = Pane()
        self._drag: Drag | None = None
        self._opening_text = ""  # what the key that has just given the console the focus is about to type
        self._outlines = True
        self._steps = self._owed_back = 0
        self._rewinding_with = ""  # the key that is held for it

    def toggle(self, running: Running) -> None:
        self.open, self.paused, self.editing, self._rewinding_with = not self.open, False, None, ""
        self.placing, self._drag = "", None
        self.console.focus(False)
        self.observation.stop()
        if self.open:
            self._follow(running)

    def _follow(self, running: Running) -> None:
        self.running = running
        self.take_printed()
        if not (self._rewinding_with or self._owed_back):
            self.observation.follow(running)

    def widened(self, size: tuple[float, float]) -> tuple[float, float]:
        """The screen's size with the panel beside the game, and the console below."""
        zoom = _zoom(size)
        return size[0] + round(_WIDTH * zoom), max(size[1] + round(console_view.HEIGHT * zoom), _LEAST_HEIGHT)

    @property
    def typing(self) -> bool:
        return bool(self.editing or self.console.focused)

    @property
    def _holds_game(self) -> bool:
        return self.paused or self.typing or self._drag is not None

    def lets_tick(self, running: Running) -> bool:
        """A tick's time has passed. Says whether the game is to run that tick."""
        self._follow(running)
        if self._rewinding_with:
            self._owed_back += _REWIND_SPEED
            return False
        stepping, self._steps = self._steps > 0, max(self._steps - 1, 0)
        return stepping or not self._holds_game

    def update(self) -> None:
        """Go back by what is owed, and follow a drag. Both take snapshots, so they are done once a frame."""
        ticks, self._owed_back = self._owed_back, 0
        if ticks:
            self._rewind(ticks)
        self._follow_drag()

    def point(self, pointer: tuple[float, float]) -> None:
        self.pane.pointer = self._console_pane.pointer = pointer

    def press(self, key: str, down: Collection[str], tools_keys: bool) -> bool:
        """Act on a key, and say whether it was the inspector's rather than the game's."""
        controls: dict[str, Action] = {
            _REWIND_KEY: partial(self._start_rewinding, key),
            _PAUSE_KEY: self._pause,
            _STEP_KEY: self._step,
        }
        over_panel = self.pane.points_at(Rect(0, 0, _WIDTH, float("inf")))
        self._opening_text = ""
        if key in controls and tools_keys:
            controls[key]()
        elif key == CLICK_KEY:
            self.editing = None
            if self._console_pane.click():
                return True
            self.console.focus(False)
            return self.pane.click() or over_panel or ("ctrl" not in down and self._click_in_game())
        elif key.startswith("wheel-") and over_panel:
            self._first_row += 3 if key == "wheel-down" else -3
        elif key.startswith("wheel-") and self.pane.pointer[1] > self.game.plan.size[1]:
            self.console.scrolled += 2 if key == "wheel-up" else -2
        elif self.editing:
            self._edit_with(key, self.editing)
        elif key == _CONSOLE_KEY and (tools_keys or self.console.focused):
            self.console.focus(not self.console.focused)
            self._opening_text = key
        elif self.console.focused:
            self.console.press(key, self.running, self.entity, by_words="ctrl" in down or "alt" in down)
        elif key == "escape" and self.placing:
            self.placing = ""
        else:
            return False
        return True

    def release(self, key: str) -> None:
        if key == self._rewinding_with:
            self._rewinding_with = ""
        if key == CLICK_KEY:
            self._follow_drag()
            drag, self._drag = self._drag, None
            if drag and drag.last:
                self.console.add(Entry("line", f"self.position = [{as_text(drag.last.to)}]"))

    def text(self, text: str) -> bool:
        """Say whether it was the inspector's rather than the game's."""
        if text and text == self._opening_text:
            return True
        if self.editing:
            self.typed = (("" if self.untouched else self.typed) + text)[: self.game.plan.limits.typed_text]
            self.untouched = False
        elif self.console.focused:
            self.console.text(text, self.game, self.entity)
        return self.typing

    def _click_in_game(self) -> bool:
        world, pointer = self.game.world, self.pane.pointer
        if self.placing:
            x, y = self.game.run.scenes[-1 - overlays(self.game)].view.to_field(*pointer)
            self.call("spawn", self.placing, f"position=[{round(x)}, {round(y)}]")
        elif entity := outlines.entity_at(world, pointer):
            self.select(entity)
            self._drag = Drag(world, entity, pointer)
        return bool(self.placing or self._drag)

    def _follow_drag(self) -> None:
        drag, self._drag = self._drag, None  # a fault ends it
        (x, y), (width, height) = self.pane.pointer, self.game.plan.size
        if drag and (move := drag.move_to((min(x, width), min(y, height)))):
            self._intervene(move)
        self._drag = drag

    def _pause(self) -> None:
        self.paused = not self.paused

    def _step(self) -> None:
        self.paused, self._steps = True, self._steps + 1

    def _start_rewinding(self, key: str) -> None:
        self._rewind(1)
        self.paused, self.editing, self._rewinding_with = True, None, key

    def _rewind(self, ticks: int) -> None:
        self.observation.stop()
        if self.running.timeline.rewind(ticks):
            self._changed()
        else:
            self._notify("This is as far back as it goes")

    def _toggle_outlines(self) -> None:
        self._outlines = not self._outlines

    def _save_mod(self) -> None:
        if not self.tweaks.changes:
            raise Fault("nothing has been changed yet: click a value, type another and press Enter")
        self._notify(self._keep_mod(self.tweaks.save(self.game.loaded), self.game.loaded))

    def paint(self, canvas: Canvas, running: Running) -> None:
        self._follow(running)
        game, pane = self.game, self.pane
        size = game.plan.size
        if self._outlines:
            outlines.paint_colliders(game.world, canvas)
        if found := find_entity(game, self.entity):
            outlines.paint_selection(*found, canvas)
        width, height = self.widened(size)
        below = self._console_pane
        below.begin(canvas, Rect(0, 0, size[0], height), _zoom(size))
        top = size[1] / _zoom(size)
        console_view.paint_console(below, self.console, Rect(0, top, below.width, below.height - top))
        pane.begin(canvas, Rect(size[0], 0, width - size[0], height), _zoom(size))
        pane.box(Rect(0, 0, pane.width, pane.height), CARD, 0)
        inner = _WIDTH - 2 * _MARGIN
        self._paint_controls(inner)
        foot = pane.height - 54
        changes = len(self.tweaks.changes)
        text = f"Save {changes} change{'s' * (changes > 1)} as a mod" if changes else "Save changes as a mod"
        unsaved = bool(changes) and not self.tweaks.saved
        pane.button(
            "Saved as a mod" if self.tweaks.saved else text,
            Rect(_MARGIN, foot + 8, inner, 34),
            self._save_mod,
            lit=unsaved,
        )
        if explanation := self.observation.explanation():
            foot -= pages.WHY_HEIGHT
            pages.paint_why(self, explanation, Rect(_MARGIN, foot + 6, inner, pages.WHY_HEIGHT - 6))
        self._paint_page(Rect(_MARGIN, 138, inner, foot - 138))

    def _paint_controls(self, inner: float) -> None:
        pane = self.pane
        pane.label("Inspector", _MARGIN, 26, size=22, font="display")
        state = "Rewinding" if self._rewinding_with else "Paused" if self._holds_game else ""
        pane.label(f"Tick {self.game.run.tick:,}", _MARGIN + inner, 27, size=15, color=DIM, align="right")
        pane.label(state, _MARGIN + 124, 27, size=15, font="bold", color=ACCENT)
        buttons: tuple[tuple[str, Action, bool], ...] = (
            ("F6 Rewind", partial(self._start_rewinding, CLICK_KEY), bool(self._rewinding_with)),
            ("F7 Play" if self.paused else "F7 Pause", self._pause, self.paused and not self._rewinding_with),
            ("F8 Step", self._step, False),
            ("Outlines", self._toggle_outlines, self._outlines),
        )
        step = (inner + 6) / len(buttons)
        for number, (text, action, lit) in enumerate(buttons):
            pane.button(text, Rect(_MARGIN + number * step, 52, step - 6, 32), action, lit=lit, size=14)
        pane.box(Rect(_MARGIN, 129, inner, 1), EDGE, 0)
        widths = {page: fonts.text_width(page, "bold", 15) for page in pages.PAGES}
        padding, tab = (inner - sum(widths.values())) / len(widths), Rect(_MARGIN, 96, 0, 34)
        for page, width in widths.items():
            tab = tab._replace(left=tab.left + tab.width, width=width + padding)
            color = ACCENT if page == self.page else TEXT if pane.points_at(tab) else DIM
            pane.spot(tab, partial(self.show, page))
            pane.label(page, tab.left + tab.width / 2, 112, size=15, font="bold", color=color, align="center")
            if page == self.page:
                pane.box(Rect(tab.left, 127, tab.width, 3), ACCENT, 1.5)

    def _paint_page(self, area: Rect) -> None:
        rows, hint = pages.PAGES[self.page](self)
        shown = int((area.height - 24) // pages.ROW)
        self._first_row = max(min(self._first_row, len(rows) - shown), 0)
        for number, row in enumerate(rows[self._first_row :][:shown]):
            row(Rect(area.left, area.top + number * pages.ROW, area.width, pages.ROW))
        self.pane.scrollbar(
            Rect(area.left + area.width + 5, area.top, 4, shown * pages.ROW), self._first_row, shown, len(rows)
        )
        hint = "Enter applies it, and Esc leaves it as it was." if self.editing else hint
        self.pane.label(
            hint,
            area.left + area.width / 2,
            area.top + area.height - 10,
            area.width,
            size=13,
            color=FAINT,
            align="center",
        )


def _zoom(size: tuple[float, float]) -> float:
    return max(size[1] / _UNSCALED_HEIGHT, 1)
