"""Starts pyglet, and says what to do where it cannot start."""

import gc
import locale
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes.util import find_library
from typing import TYPE_CHECKING

import pyglet

from tomlplay.base.faults import Fault
from tomlplay.frontends.stage import Stage

if TYPE_CHECKING:
    from pyglet.gl import Config

_NO_DISPLAY = "there is no display to open a window on: start from a desktop, or use 'tomlplay run', which needs none"
_NO_OPENGL = "OpenGL 3.3 is not available: " + (
    "install it (on Debian or Ubuntu: sudo apt install libgl1 libegl1 libgl1-mesa-dri libxrender1)"
    if sys.platform == "linux"
    else "update the graphics driver"
)
_OLD_OPENGL = "the graphics driver lacks OpenGL 3.3: " + (
    "on a Raspberry Pi or an old computer, set LIBGL_ALWAYS_SOFTWARE=1 to draw more slowly with Mesa (libgl1-mesa-dri)"
    if sys.platform == "linux"
    else "install the driver from the maker of the graphics card"
)


def play(stage: Stage, frame_rate: float | None = None) -> None:
    """Show a stage and its successors in a window, until there is none or the player closes it.

    `frame_rate` caps the frames a second, which otherwise follow the monitor. It never changes the game's speed.
    """
    with starting_pyglet(off_screen=False):
        from tomlplay.frontends.desktop.window import StageWindow

        window = StageWindow(stage, opengl_config())
    gc.freeze()  # a full collection that looked through all that loading has made would drop frames
    window.run(frame_rate)


@contextmanager
def starting_pyglet(*, off_screen: bool) -> Iterator[None]:
    """Set pyglet's options, for a block that imports it and makes a window. A failure there becomes a fault."""
    if "pyglet.gl" not in sys.modules:
        pyglet.options.headless = off_screen and _has_egl()  # without EGL, a hidden window serves
        pyglet.options.shadow_window = sys.platform == "win32"  # there, asking for a version needs a context already
        pyglet.options.debug_gl = False
        if sys.platform == "linux" and not off_screen and locale.getlocale()[1] != "UTF-8":
            with suppress(locale.Error):
                locale.setlocale(locale.LC_CTYPE, "C.UTF-8")  # or pyglet opens no input method, for dead keys
    try:
        yield
    except Exception as error:
        # By name, because the modules that hold these classes may be the ones that cannot be imported.
        name = type(error).__name__
        if name == "NoSuchDisplayException":
            raise Fault(_NO_OPENGL if off_screen else _NO_DISPLAY) from error
        no_library = isinstance(error, ImportError) and error.name is None
        if isinstance(error, AttributeError) and "XRender" in str(error):  # how pyglet fails without that library
            raise Fault(_NO_OPENGL) from error
        if name.endswith(("ContextException", "MissingFunctionException")) or _has_old_context():
            raise Fault(_OLD_OPENGL) from error
        if no_library or name.endswith("ConfigException"):
            raise Fault(f"{_NO_OPENGL} [{str(error) or name}]") from error
        raise
    if _has_old_context():
        raise Fault(_OLD_OPENGL)


def _has_old_context() -> bool:
    """On Windows, pyglet goes on with its first context when it is refused another, and then fails or shows nothing."""
    context = getattr(sys.modules.get("pyglet.gl"), "current_context", None)
    return bool(context and (info := context.get_info()) and info.get_version() < (3, 3))


def _has_egl() -> bool:
    return sys.platform == "linux" and find_library("EGL") is not None


def opengl_config() -> "Config":
    """OpenGL 3.3 with no depth buffer, which flat pictures would only pay for."""
    config: Config = pyglet.gl.Config(  # type: ignore[abstract]
        major_version=3, minor_version=3, double_buffer=True, red_size=8, green_size=8, blue_size=8
    )
    return config
