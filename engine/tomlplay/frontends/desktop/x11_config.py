"""A quick choice among an X11 screen's OpenGL configurations."""

import ctypes

from pyglet.display.xlib import XlibCanvas
from pyglet.gl import glx, glx_info
from pyglet.gl.xlib import XlibConfig, XlibDisplayConfig


class BestConfig(XlibConfig):
    """Matches the driver's first choice alone, where pyglet would read 25 attributes of each of hundreds."""

    def match(self, canvas: XlibCanvas) -> list[XlibDisplayConfig]:  # type: ignore[override]
        display, ids = canvas.display._display, XlibDisplayConfig.attribute_ids
        info = glx_info.GLXInfo(display)
        wanted = [part for name, id_ in ids.items() if (value := getattr(self, name, None)) for part in (id_, value)]
        attributes = (ctypes.c_int * (len(wanted) + 3))(*wanted, glx.GLX_X_RENDERABLE, True)  # and a 0 to end it
        found = glx.glXChooseFBConfig(display, canvas.display.x_screen, attributes, ctypes.c_int())  # type: ignore[has-type]
        return [XlibDisplayConfig(canvas, info, found[0], self)] if found else []  # type: ignore[abstract]
