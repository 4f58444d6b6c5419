"""A player who knows nothing of the game: it holds keys, clicks on things and picks buttons, all by a seed."""

from __future__ import annotations

import random
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

from tomlplay.ecs import hooks
from tomlplay.ecs.components import Position
from tomlplay.input.state import InputEvent
from tomlplay.runtime.scripts.reading import click_at

if TYPE_CHECKING:
    from tomlplay.runtime.game import Game

T = TypeVar("T")

_ACTS_PER_SECOND = 8
_LONGEST_HOLD = 1.0  # seconds
_MENU_KEYS = ("enter", "space", "tab", "up", "down", "left", "right", "backspace")
_TEXTS = ("Ada", "x", "Zoë 7", " ", "{0}", '"\\')
_LEAVING = re.compile(r"\b(quit|exit)\b", re.IGNORECASE)  # buttons that would cut most runs short


class RandomPlayer:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed).random  # the one method whose numbers Python keeps the same
        self._held: dict[str, int] = {}
        """Ticks left until each key is let go."""

    def act(self, game: Game) -> list[InputEvent]:
        """The input for the next tick."""
        events = []
        if self._held:
            events = [InputEvent("release", key) for key, left in self._held.items() if left <= 0]
            self._held = {key: left - 1 for key, left in self._held.items() if left > 0}
        if self._random() * game.plan.tick_rate >= _ACTS_PER_SECOND:
            return events
        roll, actions = self._random(), [keys for keys in game.run.input.bindings.values() if keys]
        in_menu = len(game.run.scenes) > 1 or not game.world.internal.storage.living
        if roll < (0.4 if in_menu else 0.02):
            return events + self._use_menu(game)
        if (roll := self._random()) < 0.75 and actions:
            return events + self._hold(self._pick(self._pick(actions)), game)
        if roll < 0.95:
            return events + self._click(game)
        return events + (self._hold(self._pick(_MENU_KEYS), game) if roll < 0.98 else self._type())

    def _pick(self, choices: Sequence[T]) -> T:
        return choices[int(self._random() * len(choices))]

    def _hold(self, key: str, game: Game) -> list[InputEvent]:
        if key in self._held:
            return []
        self._held[key] = int(self._random() * self._random() * _LONGEST_HOLD * game.plan.tick_rate)
        return [InputEvent("press", key)]

    def _type(self) -> list[InputEvent]:
        return [InputEvent("text", self._pick(_TEXTS))]

    def _click(self, game: Game) -> list[InputEvent]:
        world = game.world
        x, y, on_screen = self._random() * game.plan.size[0], self._random() * game.plan.size[1], True
        if world.internal.storage.living and self._random() < 0.5:
            members = world.internal.storage.members(None, by_id=True)
            row = members[self._pick(range(len(members)))]
            (x, y), on_screen = map(float, world.component(world.internal.storage.id_of(row), Position).value), False
        point = (float(round(min(max(x, -1e9), 1e9))), float(round(min(max(y, -1e9), 1e9))))
        button = hooks.button_at(world, point if on_screen else world.view.to_screen(*point))
        return [] if button and _LEAVING.search(button.text) else click_at(point, on_screen)

    def _use_menu(self, game: Game) -> list[InputEvent]:
        controls = [each for each in hooks.usable_controls(game.world) if not _LEAVING.search(each.text)]
        if len(game.run.scenes) > 1 and self._random() < 0.25:  # or a long list of settings would swallow the run
            return self._hold("escape", game)
        return click_at(self._pick(controls).center, on_screen=True) if controls else []
