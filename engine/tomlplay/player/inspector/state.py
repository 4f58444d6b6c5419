"""What the inspector shows, and what a click on one of its pages does."""

import re
from collections.abc import Callable
from functools import partial

from tomlplay.persistence.state import Json
from tomlplay.player.immediate_ui import Pane
from tomlplay.player.inspector.console import Console, Entry
from tomlplay.player.inspector.items import InspectedItem, append_item, new_key
from tomlplay.player.inspector.observing import Observation
from tomlplay.player.inspector.tweaks import Tweaks
from tomlplay.player.inspector.values import Inspected, as_text, game_values
from tomlplay.player.reload.reloading import spread_change
from tomlplay.player.reload.slow_saves import forget_cut
from tomlplay.player.session.runs import Running
from tomlplay.runtime.game import Game
from tomlplay.runtime.interventions import Command, Intervention
from tomlplay.schema import types
from tomlplay.schema.collections import holds_entities

_TYPED_DIGITS = 6
_ITEMS_AT_ONCE = 12
_ASSIGNMENT = re.compile(r"(\w+) *[-+*/]?=")


class InspectorState:
    running: Running

    def __init__(self, notify: Callable[[str], None], changed: Callable[[], None]) -> None:
        """`changed` is called after the game's state has been edited or rewound."""
        self.pane, self.observation, self.tweaks = Pane(), Observation(), Tweaks()
        self.console = Console(self._carry_out)
        self.page = "Vars"
        self.entity = 0
        """The id of the one that is picked."""
        self.placing = ""
        """The prefab that a click in the game spawns."""
        self.editing: Inspected | None = None
        self.typed = ""
        self.untouched = True
        """While this holds, typing replaces the whole text."""
        self.unfolded: dict[Inspected, int] = {}
        """The lists and tables whose items are shown, with how many of them at most."""
        self._notify, self._changed = notify, changed
        self._first_row = 0

    @property
    def game(self) -> Game:
        return self.running.game

    def edit(self, value: Inspected) -> None:
        if value.value_type is types.BOOL:
            self._set(value, not value.read(self.game))
        else:
            self.editing, self.typed, self.untouched = value, as_text(value.read(self.game), _TYPED_DIGITS), True

    def fold(self, holder: Inspected) -> None:
        if not self.unfolded.pop(holder, 0):
            self.unfolded[holder] = _ITEMS_AT_ONCE

    def show_more(self, holder: Inspected) -> None:
        self.unfolded[holder] *= 4

    def add_item(self, holder: Inspected) -> None:
        if key := new_key(holder):
            self.edit(key)
        else:
            self._change(holder, partial(append_item, self.game, holder))
        self.unfolded[holder] += 1

    def remove_item(self, item: InspectedItem) -> None:
        self._change(item, partial(item.remove, self.game))

    def show(self, page: str) -> None:
        self.page, self._first_row = page, 0

    def select(self, entity: int) -> None:
        self.entity = entity
        self.show("Entities")

    def explain(self, subject: str) -> None:
        self.observation.explain("" if subject == self.observation.subject else subject)

    def place(self, prefab: str) -> None:
        self.placing = "" if prefab == self.placing else prefab

    def call(self, action: str, name: str, *arguments: str) -> None:
        """Run an action on a prefab or a scene through the console, which so shows how it is written."""
        self.console.run(
            f"{action}({', '.join([name if name.isidentifier() else repr(name), *arguments])})", self.running
        )

    def restart_scene(self) -> None:
        self.running.restart_scene()
        self._changed()

    def take_printed(self) -> None:
        while self.running.printed:
            self.console.add(Entry("print", self.running.printed.popleft()))

    def _intervene(self, intervention: Intervention) -> None:
        self.running.intervene(intervention)
        self._changed()

    def _carry_out(self, command: Command) -> None:
        """A line that assigns a var counts for the mod, as typing its value does."""
        self._intervene(command)
        self.take_printed()
        if assignment := _ASSIGNMENT.match(command.text):
            named = [
                each for values in game_values(self.game).values() for each in values if each.label == assignment[1]
            ]
            if len(named) == 1 and not holds_entities(named[0].value_type):
                self.tweaks.note(self.game, named[0])

    def _edit_with(self, key: str, value: Inspected) -> None:
        if key == "enter":
            self._set(value, value.parse(self.typed))
        elif key in ("backspace", "delete"):
            self.typed = "" if self.untouched else self.typed[:-1]
        self.untouched &= key not in ("backspace", "delete", "left", "right", "end")
        self.editing = None if key in ("enter", "escape") else value

    def _set(self, value: Inspected, plain: Json) -> None:
        self._change(value, partial(value.write, self.game, plain))

    def _change(self, part: Inspected, apply: Callable[[], None]) -> None:
        timeline, value = self.running.timeline, part.whole
        apply()
        try:
            if holds_entities(value.value_type):
                self._notify(f"{value.label} holds entities, so a mod will not have this change")
            elif not self.tweaks.note(self.game, value):
                self._notify(f"Its prefab has no {value.path[2]}, so a mod will not have this change")
            if not value.entity:
                spread_change(self.game, value.scene, value.label)
        finally:
            forget_cut(self.game)
            timeline.edited()
            self._changed()
