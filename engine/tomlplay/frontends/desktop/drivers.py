"""Keeps the failures of pyglet's sound and gamepad drivers from ending a game.

They raise whatever they run into when a device goes: AttributeError, AssertionError, OSError and their own classes.
So a failure is known by where it was raised.
"""

import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import TracebackType

SOUND, GAMEPADS = "pyglet.media", "pyglet.input"


def failed_driver(trace: TracebackType | None) -> str | None:
    """`SOUND` or `GAMEPADS`, unless the error came from elsewhere, or from a handler of ours that a driver called."""
    modules = [f"{frame.f_globals.get('__name__')}." for frame, _ in traceback.walk_tb(trace)]
    owners = (
        owner for name in modules[::-1] for owner in (SOUND, GAMEPADS, "tomlplay") if name.startswith(f"{owner}.")
    )
    return owner if (owner := next(owners, None)) in (SOUND, GAMEPADS) else None


@contextmanager
def surviving_drivers(on_failure: Callable[[str], None]) -> Iterator[None]:
    """A driver's failure ends only the block. One in a driver's own thread prints nothing meanwhile."""
    usual = threading.excepthook
    threading.excepthook = lambda failure: failed_driver(failure.exc_traceback) or usual(failure)
    try:
        yield
    except Exception as error:
        if not (driver := failed_driver(error.__traceback__)):
            raise
        on_failure(driver)
    finally:
        threading.excepthook = usual
