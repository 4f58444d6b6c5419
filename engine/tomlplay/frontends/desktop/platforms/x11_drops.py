"""The steps of X11's drag and drop (XDND) that pyglet gets wrong.

It fails on a source that offers three formats or fewer, and on a drop that holds no files. And it never tells the
source that a drop is over, so a file manager goes on waiting.
"""

from collections.abc import Sequence
from ctypes import POINTER, byref, cast
from typing import TYPE_CHECKING

from pyglet.libs.x11 import xlib

if TYPE_CHECKING:
    from pyglet.window.xlib import XlibWindow

_ATOM = 4  # the type of a property that lists atoms


def enter(window: "XlibWindow", event: xlib.XEvent) -> None:
    """A drag has come over the window."""
    source, flags, *formats = event.xclient.data.l
    files = window._xdnd_atoms["text/uri-list"]
    offered = _listed_formats(window, source) if flags & 1 else formats
    window._xdnd_source, window._xdnd_version = source, flags >> 24
    window._xdnd_format = files if files in offered else None


def _listed_formats(window: "XlibWindow", source: int) -> Sequence[int]:
    data, count, _ = window.get_single_property(xlib.Window(source), window._xdnd_atoms["XdndTypeList"], _ATOM)
    formats = list(cast(data, POINTER(xlib.Atom))[:count])
    xlib.XFree(data)
    return formats


def finish(window: "XlibWindow") -> None:
    """Tell the source whether its drop was taken."""
    event, atoms, is_taken = xlib.XEvent(), window._xdnd_atoms, bool(window._xdnd_format)
    message = event.xclient
    message.type, message.message_type, message.format = xlib.ClientMessage, atoms["XdndFinished"], 32
    message.window = window._xdnd_source
    message.data.l[:3] = window._window, is_taken, atoms["XdndActionCopy"] * is_taken
    xlib.XSendEvent(window._x_display, window._xdnd_source, False, xlib.NoEventMask, byref(event))
    xlib.XFlush(window._x_display)
