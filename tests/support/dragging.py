"""Drops files on a window as a file manager does, by X11's XDND protocol."""

import ctypes
from contextlib import closing

from pyglet.libs.x11 import xlib

from support.processes import wait_until

_VERSION, _ATOM = 5, 4


class _Source:
    def __init__(self, display, target):
        self.display, self.target = xlib.XOpenDisplay(display.encode()), target
        self.id = xlib.XCreateSimpleWindow(self.display, xlib.XDefaultRootWindow(self.display), 0, 0, 1, 1, 0, 0, 0)
        xlib.XSetSelectionOwner(self.display, self.atom("XdndSelection"), self.id, xlib.CurrentTime)

    def close(self):
        xlib.XCloseDisplay(self.display)

    def atom(self, name):
        return xlib.XInternAtom(self.display, name.encode(), False)

    def put(self, window, name, kind, bits, items):
        data = ctypes.cast(items, ctypes.POINTER(ctypes.c_ubyte))
        xlib.XChangeProperty(self.display, window, name, kind, bits, xlib.PropModeReplace, data, len(items))

    def send(self, event):
        xlib.XSendEvent(self.display, self.target, False, xlib.NoEventMask, ctypes.byref(event))
        xlib.XFlush(self.display)

    def tell(self, name, *numbers):
        message = (event := xlib.XEvent()).xclient
        message.type, message.format = xlib.ClientMessage, 32
        message.window, message.message_type = self.target, self.atom(name)
        message.data.l[: 1 + len(numbers)] = self.id, *numbers
        self.send(event)

    def serve(self, data):
        """Gives the numbers of the message that ends the drop, if that has come."""
        while xlib.XPending(self.display):
            xlib.XNextEvent(self.display, ctypes.byref(event := xlib.XEvent()))
            if event.type == xlib.SelectionRequest:
                request, answer = event.xselectionrequest, xlib.XEvent()
                self.put(request.requestor, request.property, request.target, 8, data)
                for field in "requestor", "selection", "target", "property", "time":
                    setattr(answer.xselection, field, getattr(request, field))
                answer.type = xlib.SelectionNotify
                self.send(answer)
            elif event.type == xlib.ClientMessage and event.xclient.message_type == self.atom("XdndFinished"):
                return list(event.xclient.data.l)
        return None


def drop_on(window, paths, formats=("text/uri-list",)):
    """Says whether the window took the drop."""
    with closing(_Source(window.display, int(window.id))) as source:
        atoms = [source.atom(name) for name in formats]
        source.put(source.id, source.atom("XdndTypeList"), _ATOM, 32, (xlib.Atom * len(atoms))(*atoms))
        source.tell("XdndEnter", _VERSION << 24 | (len(atoms) > 3), *atoms[:3])
        source.tell("XdndPosition", 0, 100 << 16 | 100, xlib.CurrentTime, source.atom("XdndActionCopy"))
        source.tell("XdndDrop", 0, xlib.CurrentTime)
        data = "".join(f"{path.as_uri()}\r\n" for path in paths).encode()
        return bool(wait_until(lambda: source.serve(data), "the end of the drop")[1])
