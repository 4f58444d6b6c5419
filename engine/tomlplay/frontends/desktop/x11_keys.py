"""Reads X11's key events, in place of pyglet.

Its symbols depend on shift, so it would see `!` go down and `1` come up. And it fails on a key or a sequence of dead
keys that types two characters, as one on every Arabic keyboard does.
"""

from ctypes import byref, c_int, create_string_buffer
from typing import TYPE_CHECKING

from pyglet.window import key

from tomlplay.frontends.desktop.controls import symbol_name

if TYPE_CHECKING:
    from pyglet.libs.x11.xlib import XEvent

_LONGEST = 1024  # bytes of text from one event


class X11Keys:
    def __init__(self) -> None:
        self.down: dict[int, int] = {}
        """The symbol of each key that is held, by its code."""

    def read(self, event: "XEvent", input_context: object) -> tuple[str | None, int | None]:
        """The text that an event types, and the symbol of its key."""
        from pyglet.libs.x11 import xlib

        code, found, buffer = event.xkey.keycode, xlib.KeySym(), create_string_buffer(_LONGEST)
        xlib.XLookupString(event.xkey, None, 0, byref(found), None)
        symbol, printed = found.value, [xlib.XLookupKeysym(event.xkey, level) for level in range(3)]
        # The input method takes dead keys and what follows them, and then sends the result as a key with no code.
        is_taken = xlib.XFilterEvent(event, event.xany.window)
        if event.type == xlib.KeyRelease:
            return None, self.down.pop(code, None)
        if not input_context:
            xlib.XLookupString(event.xkey, buffer, _LONGEST - 1, None, None)
        elif not is_taken:
            xlib.Xutf8LookupString(input_context, event.xkey, buffer, _LONGEST - 1, byref(found), byref(c_int()))
        text = buffer.value.decode(errors="ignore")
        if not code or (is_taken and symbol == key.BACKSPACE):  # that has only cancelled a dead key
            return text, None
        if not key.NUM_SPACE <= symbol <= key.NUM_EQUAL:
            # French keyboards have their digits under shift, and the third symbol is that of a second, Latin layout.
            named = (each for each in printed if symbol_name(each))
            symbol = printed[1] if key._0 <= printed[1] <= key._9 else next(named, symbol)
        return text, self.down.setdefault(code, symbol)
