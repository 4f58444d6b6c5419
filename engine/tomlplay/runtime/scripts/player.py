"""Feeds a script to a game, a tick at a time, and tests what it expects."""

from __future__ import annotations

import heapq
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from tomlplay.base.faults import Fault, errors_in, suggest
from tomlplay.ecs.hooks import find_button, reach_button
from tomlplay.language.syntax.source import Code
from tomlplay.runtime.interventions import Command, for_scene_in_play, overlays, prepare
from tomlplay.runtime.outside_code import compile_actions, compile_condition
from tomlplay.runtime.scripts.reading import Cue, Script, click_at

if TYPE_CHECKING:
    from tomlplay.runtime.game import Game

C = TypeVar("C")
_Context: TypeAlias = tuple[Cue, str, str, int]
"""A cue, the scene on top, and the scene under the overlays with its depth."""

_MOST_FAILURES = 20
_EXPECTATIONS = ("expect", "scene", "shows", "wait_until")


class ScriptPlayer:
    """It keeps its own count of ticks, which goes on when the game loads a save and its own count jumps back."""

    def __init__(self, game: Game, script: Script, checkpoint: Callable[[Cue], None], *, resumed: bool) -> None:
        """A `resumed` game has had the cues of its present tick already."""
        self.game, self.script = game, script
        self.tick = game.run.tick
        self.failures: list[Fault] = []
        self._checkpoint = checkpoint
        self._actions: dict[_Context, Callable[[], None]] = {}
        self._conditions: dict[_Context, Callable[[], list[str] | None]] = {}
        self._failed: set[Cue] = set()
        self._commands = 0
        self._delays = [0] * len(script.cues)
        """For each cue, the ticks that the `wait_until` steps before it have waited."""
        self._waited = Counter[Cue]()
        first = self.tick + resumed
        turns = ((_first_turn(cue, first), order, cue) for order, cue in enumerate(script.cues))
        self._queue = sorted((tick, order, cue) for tick, order, cue in turns if tick is not None)

    @property
    def last_tick(self) -> int:
        """Of the script, as far as is known yet."""
        return self.script.last_tick + self._waited.total()

    def begin(self) -> None:
        """Serve the cues of the tick that the game is at. Their input waits for the next one."""
        due = self._take_due()
        for cue in due:
            if cue.kind == "do":
                self.game.act(self._action(cue))
        self._check(due)
        self._send(due)

    def step(self) -> None:
        self.tick += 1
        if not self._queue or self._queue[0][0] > self.tick:
            self.game.step()
            return
        due = self._take_due()
        self._send(due)
        actions = [self._action(cue) for cue in due if cue.kind == "do"]

        def act() -> None:
            for action in actions:
                action()

        self.game.step(act)
        self._check(due)

    def unreached(self, last_tick: int) -> list[Cue]:
        """The expectations up to a tick that have not been tested even once."""
        waiting = sorted(turn for turn in self._queue if turn[2].tick + self._delays[turn[1]] == turn[0] <= last_tick)
        return [cue for _, _, cue in waiting if cue.kind in _EXPECTATIONS]

    def fail(self, cue: Cue, message: str, notes: list[str], hint: str = "") -> None:
        """A cue that repeats is reported once."""
        if cue not in self._failed and len(self._failed) < _MOST_FAILURES:
            self._failed.add(cue)
            self.failures.append(Fault(message, self.script.place(*cue.path), hint))
            self.failures[-1].notes = notes

    def _take_due(self) -> list[Cue]:
        due, queue = [], self._queue
        while queue and queue[0][0] <= self.tick:
            tick, order, cue = queue[0]
            if cue.kind == "wait_until" and self._goes_on_waiting(cue):
                self._put_off(order)
                continue
            due.append(heapq.heappop(queue)[2])
            if (again := _first_turn(cue, tick - self._delays[order] + 1)) is not None:
                heapq.heappush(queue, (again + self._delays[order], order, cue))
        return due

    def _goes_on_waiting(self, cue: Cue) -> bool:
        if cue.text in self.game.plan.scenes:
            top = self.game.world.scene.name
            operands = None if top == cue.text else [f"the game is in '{top}'"]
        else:
            operands = self._condition(cue)()
        if operands is None:
            return False
        if self._waited[cue] < cue.patience:
            self._waited[cue] += 1
            return True
        message = f"at tick {self.tick}, this has not come in {cue.patience:,} ticks: {' '.join(cue.text.split())}"
        self.fail(cue, message, operands, "to wait longer, give the step more `ticks`")
        return False

    def _put_off(self, first: int) -> None:
        """By a tick: the cue of this number, and those written after it."""
        self._delays[first:] = [delay + 1 for delay in self._delays[first:]]
        self._queue[:] = sorted((tick + (order >= first), order, cue) for tick, order, cue in self._queue)

    def _send(self, due: list[Cue]) -> None:
        for cue in due:
            if cue.event:
                self.game.send(cue.event)
            elif cue.kind == "button":
                try:
                    events = click_at(find_button(self.game.world, cue.text), on_screen=True, key=cue.key)
                except Fault as fault:
                    fault.notes.append(f"at tick {self.tick}")
                    raise fault.at(self.script.place(*cue.path)) from None
                for event in (*reach_button(self.game.world, cue.text), *events):
                    self.game.send(event)

    def _check(self, due: list[Cue]) -> None:
        game, when = self.game, f"at tick {self.tick}"
        for cue in due:
            if cue.kind == "hash":
                self._checkpoint(cue)
            elif cue.intervention:
                try:
                    prepare(game, cue.intervention, self._commands)()
                except Fault as faults:
                    fault = errors_in(faults)[0]
                    fault.notes += [f"in the step at {self.script.place(*cue.path)}"] * bool(fault.place)
                    raise fault.at(self.script.place(*cue.path)) from None
                self._commands += isinstance(cue.intervention, Command)
            elif cue.kind == "expect":
                if (operands := self._condition(cue)()) is not None:
                    self.fail(cue, f"{when}, this was expected but is false: {' '.join(cue.text.split())}", operands)
            elif cue.kind == "scene" and (top := game.world.scene.name) != cue.text:
                hint = "" if cue.text in game.plan.scenes else suggest(cue.text, game.plan.scenes)
                self.fail(cue, f"{when}, the scene '{cue.text}' was expected, but the game is in '{top}'", [], hint)
            elif cue.kind == "shows" and not _shows(game, cue.text):
                lines = game.paint().text_lines
                self.fail(cue, f"{when}, the screen does not show {cue.text!r}", [f"it shows: {lines}"])

    def _action(self, cue: Cue) -> Callable[[], None]:
        return self._compiled(cue, self._actions, partial(compile_actions, self.game))

    def _condition(self, cue: Cue) -> Callable[[], list[str] | None]:
        return self._compiled(cue, self._conditions, lambda codes, depth: compile_condition(self.game, codes[0], depth))

    def _compiled(self, cue: Cue, cache: dict[_Context, C], compile_code: Callable[[list[Code], int], C]) -> C:
        """Names mean different things in different scenes, so code is compiled for the scene that it meets."""
        scenes, depth = self.game.run.scenes, overlays(self.game)
        key = cue, scenes[-1].scene.name, scenes[-1 - depth].scene.name, depth
        compiled = cache.get(key) or for_scene_in_play(self.game, partial(compile_code, self.script.codes(cue)))
        if cue.every or cue.patience:
            cache[key] = compiled
        return compiled


def _shows(game: Game, text: str) -> bool:
    """In the language on the screen, or in the original."""
    if _among(text, game.paint().text_lines):
        return True
    translation, game.run.translation = game.run.translation, None
    try:
        return _among(text, game.paint().text_lines)
    finally:
        game.run.translation = translation


def _among(text: str, lines: list[str]) -> bool:
    """An accent looks the same whether it is stored with its letter or after it."""
    return unicodedata.normalize("NFC", text) in unicodedata.normalize("NFC", " ".join(lines))


def _first_turn(cue: Cue, start: int) -> int | None:
    """The first tick from `start` on at which the cue happens."""
    if cue.tick >= start or not cue.every:
        return cue.tick if cue.tick >= start else None
    tick = start + (cue.tick - start) % cue.every
    return tick if cue.until is None or tick <= cue.until else None
