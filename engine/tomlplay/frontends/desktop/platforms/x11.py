"""The window on X11, which reads key events in place of pyglet.

pyglet's symbols depend on shift, so it would see `!` go down and `1` come up. And it fails on a key or a sequence of
dead keys that types two characters, as one on every Arabic keyboard does.
"""

from ctypes import byref, c_int, create_string_buffer

from pyglet.libs.x11 import xlib
from pyglet.window import key

from tomlplay.frontends.desktop.layouts import X11_OFFSET
from tomlplay.frontends.desktop.platforms import x11_drops
from tomlplay.frontends.desktop.platforms.common import CommonWindow
from tomlplay.input.places import PC_CODES

_LONGEST = 1024  # bytes of text from one event


class X11Window(CommonWindow):
    def __init__(self, *arguments: object, **options: object) -> None:
        self._down: dict[int, int] = {}  # the symbol of each key that is held, by its code
        super().__init__(*arguments, **options)

    def forget_keys(self) -> None:
        self._down.clear()
        getattr(self, "pressed_keys", set()).clear()  # or pyglet takes the next press of each for a repeat

    def _event_text_symbol(self, event: xlib.XEvent) -> tuple[str | None, int | None]:
        """The text that an event types, and the symbol of its key."""
        code, found, buffer = event.xkey.keycode, xlib.KeySym(), create_string_buffer(_LONGEST)
        xlib.XLookupString(event.xkey, None, 0, byref(found), None)
        symbol, unshifted = found.value, xlib.XLookupKeysym(event.xkey, 0)
        # The input method takes dead keys and what follows them, and then sends the result as a key with no code.
        is_taken = xlib.XFilterEvent(event, event.xany.window)
        if event.type == xlib.KeyRelease:
            return None, self._down.pop(code, None)
        if not self._x_ic:
            xlib.XLookupString(event.xkey, buffer, _LONGEST - 1, None, None)
        elif not is_taken:
            xlib.Xutf8LookupString(self._x_ic, event.xkey, buffer, _LONGEST - 1, byref(found), byref(c_int()))
        text = buffer.value.decode(errors="ignore")
        if not code or (is_taken and symbol == key.BACKSPACE):  # that has only cancelled a dead key
            return text, None
        if place := PC_CODES.get(code - X11_OFFSET):
            symbol = ord(place)
        elif not key.NUM_SPACE <= symbol <= key.NUM_EQUAL:  # those follow Num Lock
            symbol = unshifted or symbol
        return text, self._down.setdefault(code, symbol)

    def finish_drop(self) -> None:
        x11_drops.finish(self)

    def _event_drag_enter(self, event: xlib.XEvent) -> None:
        x11_drops.enter(self, event)

    def _event_drag_drop(self, event: xlib.XEvent) -> None:
        if self._xdnd_format:
            super()._event_drag_drop(event)
        else:
            x11_drops.finish(self)
