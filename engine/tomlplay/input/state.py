"""The player's input: what is held now, and the queue that gives each tick at most one press."""

import warnings
from collections import deque
from dataclasses import dataclass
from typing import Literal

from tomlplay.base.faults import suggest

CLICK_KEY = "mouse-left"
"""The key that clicks."""
BUTTONS = {button: f"mouse-{button}" for button in ("left", "right", "middle", "back", "forward")}
"""The key of each of the pointer's buttons."""

InputType = Literal["press", "release", "text", "point", "axis", "scroll_to", "started", "saved"]


@dataclass(frozen=True)
class InputEvent:
    """One thing that the player did."""

    kind: InputType
    """What it was."""
    key: str = ""
    """A key's name; or what is typed, the button of "scroll_to", the date of "started", the slot of "saved"."""
    point: tuple[float, float] | None = None
    """Where the pointer is. A mouse press without one happens where the pointer last was."""
    on_screen: bool = False
    """Whether `point` is on the screen (of `game.size`) rather than in the field."""
    amount: float = 0.0
    """For "axis": how far a stick or trigger is pushed in the direction `key`, from 0 to 1."""


class Input:
    """`world.input`. A tick gets at most one press, so that none is lost however quickly they come."""

    _internal = ("axes", "pointer", "latest_pointer", "received", "send", "deliver")

    def __init__(self, bindings: dict[str, tuple[str, ...]]) -> None:
        self.bindings = bindings
        """The keys of each action."""
        self.down: set[str] = set()
        """The keys that are held now."""
        self.axes: dict[str, float] = {}
        self.pointer = InputEvent("point", point=(0.0, 0.0))
        """The event that last placed the pointer. In the tick that delivers a click, it is that click."""
        self.latest_pointer = self.pointer
        self.waiting: deque[InputEvent] = deque()
        """The events that later ticks will get."""
        self.events: list[InputEvent] = []
        """The presses, releases and text of this tick. A system that removes one hides it from the rules."""
        self.repeated: list[str] = []
        """The actions whose held keys press again in this tick."""
        self.muted = False
        """While a system sets this each tick, as a focused text field does, no action is held."""
        self.received = False
        """Whether any event has been sent to it. This is no part of the game's state."""
        self.is_format_1 = False
        """Whether it comes from a replay of format 1, which was recorded on an earlier list of keys."""
        self.uses_gamepad = False
        """Whether the last press was a gamepad's. Saves and hashes lack it, so only a painter may go by it."""
        self.layout: dict[str, str] = {}
        """What is printed on each of the player's keys that differs from the US one. It too is only for a painter."""
        self._lacking: set[str] = set()

    def send(self, event: InputEvent) -> None:
        self.received = True
        if event.kind == "press":
            self.uses_gamepad = event.key.startswith("pad-")
        if event.point is not None:
            self.latest_pointer = event
        elif event.key.startswith("mouse-") and event.kind != "text":
            event = InputEvent(event.kind, event.key, self.latest_pointer.point, self.latest_pointer.on_screen)
        if event.kind == "axis":
            self.axes[event.key] = event.amount
        elif event.kind == "press":
            self.down.add(event.key)
            self.waiting.append(event)
        elif event.kind in ("text", "scroll_to") or (event.kind == "release" and event.key in self.down):
            if event.kind == "release":
                self.down.remove(event.key)
            self.waiting.append(event)

    def deliver(self) -> None:
        """Start a tick: take everything that waits, up to the second press."""
        self.events, self.repeated = [], []
        self.pointer = self.latest_pointer
        self.muted = pressed = False
        while self.waiting and not (pressed and self.waiting[0].kind == "press"):
            event = self.waiting.popleft()
            self.events.append(event)
            if event.kind == "press":
                pressed = True
                self.pointer = event if event.point is not None else self.pointer

    def held(self, action: str) -> bool:
        """Whether any key of an action is down."""
        keys = self._keys(action)
        return not self.muted and not self.down.isdisjoint(keys)

    def strength(self, action: str) -> float:
        """From 0 to 1: a held key gives 1, and a stick or trigger as much as it is pushed."""
        keys = () if self.muted else self._keys(action)
        if not self.axes:
            return 0.0 if self.down.isdisjoint(keys) else 1.0
        return max(map(self._push, keys), default=0.0)

    def _keys(self, action: str) -> tuple[str, ...]:
        """It is no fault to ask, since a plugin may serve games with and without the action."""
        if action and action not in self.bindings and action not in self._lacking:
            self._lacking.add(action)
            warnings.warn(
                f"the game has no action called {action!r}; {suggest(action, self.bindings)}".rstrip("; "), stacklevel=3
            )
        return self.bindings.get(action, ())

    def _push(self, key: str) -> float:
        return self.axes.get(key, float(key in self.down))

    def count(self, kind: str, action: str) -> int:
        """How many of this tick's presses or releases belong to an action. A repeat is a press."""
        repeats = self.repeated.count(action) if kind == "press" else 0
        keys = self._keys(action)
        return repeats + sum(event.kind == kind and event.key in keys for event in self.events)
