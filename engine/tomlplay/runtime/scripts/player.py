"""Feeds a script to a game, a tick at a time, and tests what it expects."""

from __future__ import annotations

import heapq
import itertools
import unicodedata
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tomlplay.base.faults import Fault, suggest
from tomlplay.ecs.hooks import find_button, is_overlay
from tomlplay.input.state import InputEvent
from tomlplay.language.syntax.source import Code
from tomlplay.runtime.scripts.reading import Script, Step, click_at

if TYPE_CHECKING:
    from tomlplay.runtime.game import Game

_MOST_FAILURES = 20
_EXPECTATIONS = ("expect", "scene", "shows")


class ScriptPlayer:
    """It keeps its own count of ticks, which goes on when the game loads a save and its own count jumps back."""

    def __init__(self, game: Game, script: Script, checkpoint: Callable[[Step], None], *, resumed: bool) -> None:
        """A `resumed` game has had the steps of its present tick already."""
        self.game, self.script = game, script
        self.tick = game.run.tick
        self.failures: list[Fault] = []
        self._checkpoint = checkpoint
        self._compiled: dict[tuple[object, ...], Any] = {}
        self._failed: set[Step] = set()
        first = self.tick + resumed
        turns = ((_first_turn(step, first), order, step) for order, step in enumerate(script.steps))
        self._queue = sorted((tick, order, step) for tick, order, step in turns if tick is not None)

    def begin(self) -> None:
        """Serve the steps of the tick that the game is at. Their input waits for the next one."""
        due = self._take_due()
        for step in due:
            if step.kind == "do":
                self.game.act(self._code(step, self.game.compile_actions))
        self._check(due)
        self._send(due)

    def step(self) -> None:
        self.tick += 1
        if not self._queue or self._queue[0][0] > self.tick:
            self.game.step()
            return
        due = self._take_due()
        self._send(due)
        actions = [self._code(step, self.game.compile_actions) for step in due if step.kind == "do"]

        def act() -> None:
            for action in actions:
                action()

        self.game.step(act)
        self._check(due)

    def unreached(self, last_tick: int) -> list[Step]:
        """The expectations up to a tick that have not been tested even once."""
        waiting = sorted(turn for turn in self._queue if turn[0] == turn[2].tick <= last_tick)
        return [step for _, _, step in waiting if step.kind in _EXPECTATIONS]

    def fail(self, step: Step, message: str, notes: list[str], hint: str = "") -> None:
        """A step that repeats is reported once."""
        if step not in self._failed and len(self._failed) < _MOST_FAILURES:
            self._failed.add(step)
            self.failures.append(Fault(message, self.script.place(*step.path), hint))
            self.failures[-1].notes = notes

    def _take_due(self) -> list[Step]:
        due, queue = [], self._queue
        while queue and queue[0][0] <= self.tick:
            tick, order, step = heapq.heappop(queue)
            due.append(step)
            if (again := _first_turn(step, tick + 1)) is not None:
                heapq.heappush(queue, (again, order, step))
        return due

    def _send(self, due: list[Step]) -> None:
        for step in due:
            if step.kind == "input":
                self.game.send(step.value)
            elif step.kind == "button":
                try:
                    events = _button_click(self.game, step.value)
                except Fault as fault:
                    fault.notes.append(f"at tick {self.tick}")
                    raise fault.at(self.script.place(*step.path)) from None
                for event in events:
                    self.game.send(event)

    def _check(self, due: list[Step]) -> None:
        game, when = self.game, f"at tick {self.tick}"
        for step in due:
            if step.kind == "hash":
                self._checkpoint(step)
            elif step.kind == "expect":
                if (operands := self._code(step, game.compile_condition)()) is not None:
                    self.fail(step, f"{when}, this was expected but is false: {' '.join(step.value.split())}", operands)
            elif step.kind == "scene" and (top := game.world.scene.name) != step.value:
                hint = "" if step.value in game.plan.scenes else suggest(step.value, game.plan.scenes)
                self.fail(step, f"{when}, the scene '{step.value}' was expected, but the game is in '{top}'", [], hint)
            elif step.kind == "shows" and not _among(step.value, lines := game.paint().text_lines):
                self.fail(step, f"{when}, the screen does not show {step.value!r}", [f"it shows: {lines}"])

    def _code(self, step: Step, compile_code: Callable[[Any, int], Any]) -> Any:
        """Names mean different things in different scenes, so code is compiled for the scene that it meets.

        That is the game under a pause menu or a dialog, unless the code needs the names of the scene on top.
        """
        scenes, depth = self.game.run.scenes, _overlays(self.game)
        key = step, scenes[-1].scene.name, scenes[-1 - depth].scene.name, depth
        try:
            compiled = self._compiled.get(key) or compile_code(self._source(step), depth)
        except Fault:
            if not depth:
                raise
            compiled = compile_code(self._source(step), 0)
        if step.every:
            self._compiled[key] = compiled
        return compiled

    def _source(self, step: Step) -> Code | list[Code]:
        codes = self.script.codes(step)
        return codes if step.kind == "do" else codes[0]


def _among(text: str, lines: list[str]) -> bool:
    """An accent looks the same whether it is stored with its letter or after it."""
    return unicodedata.normalize("NFC", text) in unicodedata.normalize("NFC", " ".join(lines))


def _button_click(game: Game, text: str) -> list[InputEvent]:
    return click_at(find_button(game.world, text), on_screen=True)


def _overlays(game: Game) -> int:
    """How many of the scenes on top are only popups or dialogs."""
    return sum(1 for _ in itertools.takewhile(is_overlay, game.run.scenes[:0:-1]))


def _first_turn(step: Step, start: int) -> int | None:
    """The first tick from `start` on at which the step happens."""
    if step.tick >= start or not step.every:
        return step.tick if step.tick >= start else None
    tick = start + (step.tick - start) % step.every
    return tick if step.until is None or tick <= step.until else None
