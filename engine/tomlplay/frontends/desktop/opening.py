"""Starts pyglet, and says what to do where it cannot start."""

import gc
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from tomlplay.base.faults import Fault

if TYPE_CHECKING:
    from pyglet.gl import Config

    from tomlplay.frontends.desktop.window import StageWindow
    from tomlplay.frontends.stage import Stage

_NO_DISPLAY = "there is no display to open a window on: start from a desktop, or use 'tomlplay run', which needs none"
_NO_OPENGL = "OpenGL 3.3 is not available: " + (
    "install it (on Debian or Ubuntu: sudo apt install libgl1 libegl1 libgl1-mesa-dri libxrender1)"
    if sys.platform == "linux"
    else "update the graphics driver"
)


def play(make_stage: Callable[[], "Stage"], frame_rate: float | None = None) -> "Stage":
    """Show a stage and its successors in a window, until there is none or the player closes it. Gives the first stage.

    `frame_rate` caps the frames a second, which otherwise follow the monitor. It never changes the game's speed.
    """
    gc.disable()  # starting makes many objects and little garbage, so looking for any only takes time
    try:
        stage, window = (_made_together if sys.platform == "linux" else _made_in_turn)(make_stage)
        window.open(stage)
        gc.freeze()  # nor is it looked through later, which would drop frames
    finally:
        gc.enable()
    window.run(frame_rate)
    return stage


def _made_in_turn(make_stage: Callable[[], "Stage"]) -> "tuple[Stage, StageWindow]":
    stage = make_stage()
    return stage, _hidden_window(stage.size)


def _made_together(make_stage: Callable[[], "Stage"]) -> "tuple[Stage, StageWindow]":
    """The driver's work is native code, which can run beside Python. Only X11 allows it on a second thread."""
    stage_made = threading.Event()

    def ready_window() -> "StageWindow":
        window = _hidden_window((1, 1))
        window.renderer.warm_up(until=stage_made.is_set)
        window.context.detach()  # so that the main thread can have it
        return window

    with ThreadPoolExecutor(1) as helper:
        window = helper.submit(ready_window)
        try:
            stage = make_stage()
        finally:
            stage_made.set()
    return stage, window.result()


def _hidden_window(size: tuple[float, float]) -> "StageWindow":
    with starting_pyglet(off_screen=False):
        import pyglet.window

        # This loads the driver, so it comes before the imports that the other thread is making too.
        config = pyglet.display.get_display().get_default_screen().get_best_config(opengl_config())
        from tomlplay.frontends.desktop.window import StageWindow

        return StageWindow(size, config)


@contextmanager
def starting_pyglet(*, off_screen: bool) -> Iterator[None]:
    """Set pyglet's options, for a block that imports it and makes a window. A failure there becomes a fault."""
    import pyglet

    if "pyglet.gl" not in sys.modules:
        pyglet.options.headless = off_screen and _has_egl()  # without EGL, a hidden window serves
        pyglet.options.shadow_window = sys.platform == "win32"  # there, asking for a version needs a context already
        pyglet.options.debug_gl = False
    try:
        yield
    except Exception as error:
        # By name, because the modules that hold these classes may be the ones that cannot be imported.
        kind = type(error).__name__
        if kind == "NoSuchDisplayException":
            raise Fault(_NO_OPENGL if off_screen else _NO_DISPLAY) from error
        no_library = isinstance(error, ImportError) and error.name is None
        if isinstance(error, AttributeError) and "XRender" in str(error):  # how pyglet fails without that library
            raise Fault(_NO_OPENGL) from error
        if no_library or kind.endswith(("ConfigException", "ContextException", "MissingFunctionException")):
            raise Fault(f"{_NO_OPENGL} [{str(error) or kind}]") from error
        raise


def _has_egl() -> bool:
    from ctypes.util import find_library

    return sys.platform == "linux" and find_library("EGL") is not None


def opengl_config() -> "Config":
    """OpenGL 3.3 with no depth buffer, which flat pictures would only pay for."""
    import pyglet.gl

    kind: Any = pyglet.gl.Config
    if sys.platform == "linux" and not pyglet.options.headless:
        from tomlplay.frontends.desktop import x11_config

        kind = x11_config.BestConfig
    colors = {"red_size": 8, "green_size": 8, "blue_size": 8}
    config: Config = kind(major_version=3, minor_version=3, double_buffer=True, **colors)
    return config
