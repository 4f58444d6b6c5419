"""The inspector's console: a line of code shows a value or acts on the game. `console_view` draws it."""

from collections import deque
from collections.abc import Callable
from typing import Literal, NamedTuple

from tomlplay.base.faults import Fault, errors_in
from tomlplay.base.paths import user_folder
from tomlplay.language.library.values import Single
from tomlplay.persistence.excerpts import excerpt
from tomlplay.persistence.state import prefab_of
from tomlplay.player.inspector.line_editor import LineEditor
from tomlplay.player.inspector.suggesting import SELF, Suggestion, suggestions_for
from tomlplay.player.inspector.values import find_entity
from tomlplay.player.session.runs import Running
from tomlplay.runtime.game import Game
from tomlplay.runtime.interventions import CONSOLE, Command, look
from tomlplay.schema.types import EntityType, ValueType

HISTORY_FILE = "console-history.txt"
_KEPT_ENTRIES = 200
_LONGEST_VALUE = 600  # characters


class Entry(NamedTuple):
    kind: Literal["line", "value", "print", "fault", "hint"]
    text: str
    column: int | None = None
    """For a line with a fault, the index of the character that it is at."""


class Console:
    def __init__(self, act: Callable[[Command], None]) -> None:
        self.editor = LineEditor(user_folder() / HISTORY_FILE)
        self.focused = False
        self.log: deque[Entry] = deque(maxlen=_KEPT_ENTRIES)
        self.scrolled = 0
        """Lines back from the end of the log."""
        self.suggestions: list[Suggestion] = []
        self.chosen: int | None = None
        """The suggestion that the arrows have moved to."""
        self._act = act
        self._looks = 0

    def add(self, entry: Entry) -> None:
        self.log.append(entry)
        self.scrolled = 0

    def focus(self, focused: bool) -> None:
        self.focused = focused
        self._offer([])

    def text(self, text: str, game: Game, entity: int) -> None:
        self.editor.replace(self.editor.caret, self.editor.caret, text)
        self._suggest(game, entity, asked=False)

    def press(self, key: str, running: Running, entity: int, *, by_words: bool) -> None:
        if key == "escape":
            self.focus(bool(self.suggestions))
        elif key in ("up", "down") and self.suggestions:
            first = 0 if key == "down" else -1
            self.chosen = (first if self.chosen is None else self.chosen + (first or 1)) % len(self.suggestions)
        elif (key == "tab" and self.suggestions) or (key == "enter" and self.chosen is not None):
            self.accept(self.chosen or 0)
        elif key == "tab":
            self._suggest(running.game, entity, asked=True)
        elif key == "enter":
            self._offer([])
            if line := self.editor.take():
                self.run(line, running, entity)
        elif key in ("page-up", "page-down"):
            self.scrolled += 4 if key == "page-up" else -4
        elif key in ("left", "right", "up", "down", "home", "end", "backspace", "delete"):
            self.editor.press(key, by_words=by_words)
            if key == "backspace" and self.suggestions:
                self._suggest(running.game, entity, asked=False)
            else:
                self._offer([])

    def accept(self, number: int) -> None:
        suggestion = self.suggestions[number]
        self.editor.replace(suggestion.start, self.editor.caret, suggestion.text)
        self._offer([])

    def run(self, line: str, running: Running, entity: int = 0) -> None:
        """`entity` is the one that is picked."""
        game, command = running.game, Command(line, entity if SELF.search(line) else 0)
        self.add(Entry("line", line))
        self._looks += 1
        try:
            if value := look(game, command, self._looks):
                self.add(Entry("value", _value_text(game, *value)))
            else:
                self._act(command)
        except Fault as faults:
            self._report(errors_in(faults)[0], command)

    def _report(self, fault: Fault, command: Command) -> None:
        place, hint = fault.place, fault.hint
        if place and place.source.name == CONSOLE:
            self.log[-1] = Entry("line", command.text, place.offset)
            if SELF.match(command.text, place.offset) and not command.entity:
                hint = "self is the entity that you have picked: click one in the game first"
        where = f" ({place})" if place and place.source.name != CONSOLE else ""
        self.add(Entry("fault", fault.message + where))
        if hint:
            self.add(Entry("hint", hint))

    def _offer(self, suggestions: list[Suggestion]) -> None:
        self.suggestions, self.chosen = suggestions, None

    def _suggest(self, game: Game, entity: int, *, asked: bool) -> None:
        self._offer(suggestions_for(game, entity, self.editor.text, self.editor.caret, asked=asked))
        if asked and len(self.suggestions) == 1:
            self.accept(0)


def _value_text(game: Game, value_type: ValueType, stored: Single) -> str:
    if isinstance(value_type, EntityType):
        found = find_entity(game, stored) if isinstance(stored, int) else None
        return f"{prefab_of(*found)} {stored}" if found else "none"
    return excerpt(game.plan, value_type, stored, _LONGEST_VALUE)[: 2 * _LONGEST_VALUE]
