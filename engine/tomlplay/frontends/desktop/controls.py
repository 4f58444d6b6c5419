"""Turns the keyboard's, the mouse's and the gamepads' events into presses and releases of named keys."""

import sys
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

import pyglet
from pyglet.window import key, mouse

from tomlplay.base.faults import Fault
from tomlplay.frontends.held import HeldKeys
from tomlplay.input import keys

if TYPE_CHECKING:
    from pyglet.input import Controller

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


class Gamepads:
    """Listens to every gamepad, including those plugged in later. The methods named `on_...` take pyglet's events."""

    def __init__(self, held: HeldKeys) -> None:
        self._held = held
        self._open: set[Controller] = set()

    def start(self) -> None:
        """Where the system's drivers fail, as in a container, there are no gamepads."""
        for without_xinput in (False, True) if sys.platform == "win32" else (False,):  # DirectInput may still work
            pyglet.options.win32_disable_xinput = without_xinput
            with suppress(Exception):
                self._manager = import_module("pyglet.input").ControllerManager()
                self._manager.push_handlers(on_connect=self.on_connect, on_disconnect=self.on_disconnect)
                for pad in self._manager.get_controllers():
                    self.on_connect(pad)
                return

    def release_all(self) -> None:
        """The driver has failed, and may never tell of a release."""
        for pad in self._open:
            self._held.unplug(pad)

    def close(self) -> None:
        for pad in list(self._open):
            self._let_go(pad)

    def _let_go(self, pad: "Controller") -> None:
        if pad in self._open:
            self._open.remove(pad)
            pad.remove_handlers(self)
            with suppress(Exception):
                pad.close()

    def on_connect(self, pad: "Controller") -> None:
        self._let_go(pad)
        with suppress(Exception):  # unplugged again, or not ours to read
            pad.open()
            pad.push_handlers(self)
            self._open.add(pad)

    def on_disconnect(self, pad: "Controller") -> None:
        self._let_go(pad)
        self._held.unplug(pad)

    def on_button_press(self, pad: "Controller", button: str) -> None:
        if name := _PAD_BUTTONS.get(button):
            self._held.press((pad, name), name)

    def on_button_release(self, pad: "Controller", button: str) -> None:
        self._held.release((pad, _PAD_BUTTONS.get(button)))

    def on_dpad_motion(self, pad: "Controller", vector: tuple[float, float]) -> None:
        self._held.point_dpad(pad, *vector)

    def on_stick_motion(self, pad: "Controller", stick: str, vector: tuple[float, float]) -> None:
        self._held.push_stick(pad, "pad-stick" if stick == "leftstick" else "pad-right-stick", *vector)

    def on_trigger_motion(self, pad: "Controller", trigger: str, amount: float) -> None:
        self._held.pull_trigger(pad, "pad-lt" if trigger == "lefttrigger" else "pad-rt", amount)
