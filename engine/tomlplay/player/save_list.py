"""The list from which a player loads any of a game's saves, those that have been replaced too."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

from tomlplay.base.faults import Fault, printable
from tomlplay.base.limits import Limits
from tomlplay.graphics.canvas import Rect
from tomlplay.persistence.saves.files import read_save
from tomlplay.player.immediate_ui import ACCENT, BAD, CARD, DIM, EDGE, RAISED, TEXT, Action, Pane, meaning

_WIDTH, _PADDING, _ROW = 560, 24, 38
_MOST_ROWS = 9
_STEPS = {"up": -1, "down": 1, "wheel-up": -1, "wheel-down": 1, "page-up": -_MOST_ROWS, "page-down": _MOST_ROWS}


class SaveList:
    def __init__(self, files: Sequence[Path], limits: Limits, load: Callable[[Path], object], close: Action) -> None:
        self._files, self._limits, self._load, self._close = files, limits, load, close
        self._focus = self._first = 0
        self._described: dict[Path, tuple[str, str, str] | None] = {}

    def press(self, key: str) -> None:
        if (action := meaning(key)) in _STEPS:
            self._focus = min(max(self._focus + _STEPS[action], 0), len(self._files) - 1)
        elif action == "accept":
            self._load(self._files[self._focus])
        elif action == "back":
            self._close()

    def paint(self, pane: Pane) -> None:
        shown = max(min(len(self._files), _MOST_ROWS, int((pane.height - 130) // _ROW)), 1)
        self._first = min(max(self._first, self._focus - shown + 1), self._focus)
        width, height = min(pane.width - 32, _WIDTH), 116 + shown * _ROW
        card = Rect((pane.width - width) / 2, (pane.height - height) / 2, width, height)
        pane.box(Rect(0, 0, pane.width, pane.height), 0x00000090, 0)
        pane.box(card, CARD, 12, EDGE)
        left, top, inner = card.left + _PADDING, card.top + 62, width - 2 * _PADDING
        pane.label(pane.say("Your saves"), left, card.top + 34, inner, size=22, font="display", color=ACCENT)
        for row in range(shown):
            self._paint_row(pane, self._first + row, Rect(left, top + row * _ROW, inner, _ROW - 4))
        pane.scrollbar(Rect(left + inner + 8, top, 5, shown * _ROW - 4), self._first, shown, len(self._files))
        pane.key_hints([("Enter", "Load"), ("Esc", "Back")], left, card.top + height - 28)

    def _paint_row(self, pane: Pane, number: int, row: Rect) -> None:
        path, focused, middle = self._files[number], number == self._focus, row.top + row.height / 2
        if pane.spot(row, partial(self._load, path)) or focused:
            pane.box(row, RAISED, 8, ACCENT if focused else 0)
        if path not in self._described:
            self._described[path] = self._describe(path)
        if (words := self._described[path]) is None:
            pane.label(
                printable(pane.say(f"{path.name} cannot be read")), row.left + 12, middle, row.width - 24, color=BAD
            )
            return
        slot, scene, time = map(printable, words)
        pane.label(slot, row.left + 12, middle, row.width * 0.3 - 16, font="bold", color=TEXT)
        pane.label(scene, row.left + row.width * 0.3, middle, row.width * 0.7 - 170, color=DIM)
        pane.label(time, row.left + row.width - 12, middle, size=15, color=DIM, align="right")

    def _describe(self, path: Path) -> tuple[str, str, str] | None:
        """Its slot, its scene, and when it was made. Format 1 has the slot only in the file's name."""
        try:
            header, made = read_save(path, self._limits).header, datetime.fromtimestamp(path.stat().st_mtime)
        except (Fault, OSError):
            return None
        slot = header.slot or path.name.partition(".")[0].rpartition("-")[0]
        return slot, header.scene.replace("_", " "), made.isoformat(" ", "seconds")
