"""Turns the keyboard's, the mouse's and the gamepads' events into presses and releases of named keys."""

import math
from collections.abc import Hashable
from contextlib import suppress
from typing import TYPE_CHECKING

from pyglet.window import key, mouse

from tomlplay.base.faults import Fault
from tomlplay.frontends.stage import Stage
from tomlplay.input import keys

if TYPE_CHECKING:
    from pyglet.input import Controller

_DEAD_ZONE = 0.2  # of a stick's travel; a worn one rests this far off centre
_PRESS_AT, _RELEASE_AT = 0.5, 0.4  # apart, so that a stick held at the threshold does not chatter

_SPELLINGS = {
    "RETURN": "enter", "LCOMMAND": "command", "RCOMMAND": "command", "LWINDOWS": "command", "RWINDOWS": "command",
    "LOPTION": "alt", "ROPTION": "alt", "PRINT": "print-screen", "QUOTELEFT": "`", "POUND": "#", "ADD": "+",
    "SUBTRACT": "-", "MULTIPLY": "*", "DIVIDE": "/", "DECIMAL": ".", "SEPARATOR": ",", "PRIOR": "page-up",
    "NEXT": "page-down",
}  # fmt: skip
MOUSE_BUTTONS = dict(zip((mouse.LEFT, mouse.RIGHT, mouse.MIDDLE, mouse.MOUSE4, mouse.MOUSE5), keys.MOUSE, strict=False))
_PAD_BUTTONS = {
    **{name: f"pad-{name}" for name in ("a", "b", "x", "y", "start", "back", "guide")},
    "leftshoulder": "pad-lb", "rightshoulder": "pad-rb",
    "leftstick": "pad-stick-click", "rightstick": "pad-right-stick-click",
}  # fmt: skip


def symbol_name(symbol: int) -> str | None:
    """The name of the key with one of pyglet's symbols, if it has one."""
    spelling = key.symbol_string(symbol)
    if spelling.isdigit():  # a symbol that pyglet does not know
        return None
    spelling = spelling.removeprefix("NUM_")
    try:
        return keys.key_name(_SPELLINGS.get(spelling, spelling))
    except Fault:
        return None


class HeldKeys:
    """What is held. Where two things have one name, as both shifts do, it is held for as long as either is."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self._names: dict[Hashable, str] = {}
        self._axes: dict[str, dict[Hashable, float]] = {name: {} for name in keys.PAD_AXES}

    def __contains__(self, name: str) -> bool:
        return name in self._names.values()

    def press(self, source: Hashable, name: str) -> None:
        is_new = name not in self
        self._names[source] = name
        if is_new:
            self.stage.press(name)

    def release(self, source: Hashable) -> None:
        if (name := self._names.pop(source, None)) and name not in self:
            self.stage.release(name)

    def tilt(self, device: Hashable, name: str, amount: float) -> None:
        """Hold a key part of the way."""
        amounts = self._axes[name]
        before = max(amounts.values(), default=0)
        amounts[device] = amount
        if (after := max(amounts.values())) != before:
            self.stage.axis(name, after)
        if amount >= _PRESS_AT:
            self.press((device, name), name)
        elif amount < _RELEASE_AT:
            self.release((device, name))

    def release_all(self) -> None:
        for name, amounts in self._axes.items():
            for device in amounts:
                self.tilt(device, name, 0)
        for source in list(self._names):
            self.release(source)


class Gamepads:
    """Listens to every gamepad, including those plugged in later. The methods named `on_...` take pyglet's events."""

    def __init__(self, held: HeldKeys) -> None:
        self._held = held
        self._open: set[Controller] = set()

    def start(self) -> None:
        import pyglet.input

        with suppress(OSError):  # a container has no /dev/input
            self._manager = pyglet.input.ControllerManager()
            self._manager.push_handlers(on_connect=self.on_connect, on_disconnect=self.on_disconnect)
            for pad in self._manager.get_controllers():
                self.on_connect(pad)

    def close(self) -> None:
        for pad in list(self._open):
            self._let_go(pad)

    def _let_go(self, pad: "Controller") -> None:
        if pad in self._open:
            self._open.remove(pad)
            pad.remove_handlers(self)
            with suppress(OSError):
                pad.close()

    def on_connect(self, pad: "Controller") -> None:
        from pyglet.input import DeviceException

        self._let_go(pad)
        with suppress(OSError, DeviceException):  # unplugged again, or not ours to read
            pad.open()
            pad.push_handlers(self)
            self._open.add(pad)

    def on_disconnect(self, pad: "Controller") -> None:
        self._let_go(pad)
        for name in keys.PAD_AXES:
            self._held.tilt(pad, name, 0)
        for name in keys.PAD:
            self._held.release((pad, name))

    def on_button_press(self, pad: "Controller", button: str) -> None:
        if name := _PAD_BUTTONS.get(button):
            self._held.press((pad, name), name)

    def on_button_release(self, pad: "Controller", button: str) -> None:
        self._held.release((pad, _PAD_BUTTONS.get(button)))

    def on_dpad_motion(self, pad: "Controller", vector: tuple[float, float]) -> None:
        for way, amount in _ways(*vector):
            if amount:
                self._held.press((pad, f"pad-{way}"), f"pad-{way}")
            else:
                self._held.release((pad, f"pad-{way}"))

    def on_stick_motion(self, pad: "Controller", stick: str, vector: tuple[float, float]) -> None:
        length = math.hypot(*vector)
        gain = _past_dead_zone(length) / length if length else 0
        prefix = "pad-stick" if stick == "leftstick" else "pad-right-stick"
        for way, amount in _ways(*vector):
            self._held.tilt(pad, f"{prefix}-{way}", round(amount * gain, 2))

    def on_trigger_motion(self, pad: "Controller", trigger: str, amount: float) -> None:
        self._held.tilt(pad, "pad-lt" if trigger == "lefttrigger" else "pad-rt", round(_past_dead_zone(amount), 2))


def _ways(right: float, up: float) -> list[tuple[str, float]]:
    return [("left", max(0, -right)), ("right", max(0, right)), ("up", max(0, up)), ("down", max(0, -up))]


def _past_dead_zone(amount: float) -> float:
    return min(max(amount - _DEAD_ZONE, 0) / (1 - _DEAD_ZONE), 1)
