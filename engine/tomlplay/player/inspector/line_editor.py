"""One line of text with a caret, and the lines that were entered before it."""

import re
from contextlib import suppress
from pathlib import Path

from tomlplay.base.faults import Fault
from tomlplay.persistence.outputs import storable, write_file

_LONGEST = 2_000  # characters
_REMEMBERED = 200  # lines
_NEXT_WORD = re.compile(r"\W*\w*")


class LineEditor:
    def __init__(self, history_file: Path) -> None:
        self.text, self.caret = "", 0
        self._file = history_file
        self._history = self._read_history()
        self._recalled = len(self._history)
        self._draft = ""  # what was typed before an earlier line was recalled

    def replace(self, start: int, end: int, text: str) -> None:
        text = storable(text)[: _LONGEST - len(self.text) + end - start]
        self.text, self.caret = self.text[:start] + text + self.text[end:], start + len(text)

    def press(self, key: str, *, by_words: bool) -> None:
        before, after = self.text[: self.caret], self.text[self.caret :]
        left = self.caret - (len(next(_NEXT_WORD.finditer(before[::-1]))[0]) if by_words else bool(before))
        right = self.caret + (len(next(_NEXT_WORD.finditer(after))[0]) if by_words else bool(after))
        if key in ("left", "right", "home", "end"):
            self.caret = {"left": left, "right": right, "home": 0, "end": len(self.text)}[key]
        elif key in ("backspace", "delete"):
            self.replace(*((left, self.caret) if key == "backspace" else (self.caret, right)), "")
        elif key in ("up", "down"):
            self._recall(self._recalled + (1 if key == "down" else -1))

    def take(self) -> str:
        """Give the line, and start another."""
        line, self.text, self.caret = self.text.strip(), "", 0
        if line:
            known = self._read_history() or self._history  # another window may have added to it
            self._history = [*(each for each in known if each != line), line][-_REMEMBERED:]
            with suppress(Fault):  # it then lasts as long as the window
                write_file(self._file, "\n".join(self._history).encode(), "history")
        self._recalled = len(self._history)
        return line

    def _recall(self, number: int) -> None:
        if self._recalled == len(self._history):
            self._draft = self.text
        if 0 <= number <= len(self._history):
            self._recalled = number
            self.replace(0, len(self.text), [*self._history, self._draft][number])

    def _read_history(self) -> list[str]:
        with suppress(OSError):
            return self._file.read_text(encoding="utf-8", errors="replace").splitlines()[-_REMEMBERED:]
        return []
