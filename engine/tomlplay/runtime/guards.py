"""Turns an exception in a plugin's code into a fault that its author can act on."""

import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import esper
import numpy as np

import tomlplay
from tomlplay.core.app import App
from tomlplay.core.faults import Fault, Place, Source
from tomlplay.core.schedule import System

_ESPER = str(Path(esper.__file__).parent)
_LIBRARIES = (str(Path(tomlplay.__file__).parent), _ESPER, str(Path(np.__file__).parent), "<")


def _is_authors(frame: traceback.FrameSummary) -> bool:
    standard = frame.filename.startswith(sysconfig.get_path("stdlib")) and "site-packages" not in frame.filename
    return not standard and not frame.filename.startswith(_LIBRARIES)


def _advice(error: Exception, frames: traceback.StackSummary) -> str:
    if isinstance(error, ValueError) and "truth value of an" in str(error):
        return (
            "a field from world.query is a whole column, so `if` cannot test it: write "
            "np.where(column > 0, a, b), or take one entity at a time with world.entities(...)"
        )
    if isinstance(error, TypeError) and "arrays can be converted to Python scalars" in str(error):
        return "a field from world.query is a whole column: use numpy's functions on it, or world.entities(...)"
    if isinstance(error, KeyError) and (frames[-1].filename.startswith(_ESPER) or frames[-1].name == "run_system"):
        return (
            "esper's entities are whole tables, so it does not know a game id: "
            "write world.destroy(id), world.component(id, Type) or world.add_component(id, Type)"
        )
    return ""


def _place(filename: str, line: int, column: int) -> Place | None:
    try:
        source = Source(filename, Path(filename).read_text(encoding="utf-8-sig", errors="replace"))
        return Place(source, source.line_starts[line - 1] + column)
    except (OSError, IndexError):
        return None


def plugin_fault(
    error: Exception, app: App, doing: str, plugin: str = "", system: System | None = None
) -> Fault | None:
    """None if no plugin had a hand in it, which makes it a bug in the engine."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if _is_authors(frame)]
    if system and not system.built_in:
        plugin = system.plugin
    for frame in () if plugin else own:
        plugin = plugin or next((name for name, module in app.modules.items() if _holds(module, frame.filename)), "")
    if not plugin:
        return None
    where = f"its system '{system.name}'" if system and system.plugin == plugin else own[0].name if own else ""
    context = f" in {where}" if where and not where.startswith("<") else ""
    place = _place(own[-1].filename, own[-1].lineno or 1, own[-1].colno or 0) if own else None
    if isinstance(error, SyntaxError) and error.filename:
        place = _place(error.filename, error.lineno or 1, max((error.offset or 1) - 1, 0))
    message = f"the plugin '{plugin}' failed{context} while {doing}: {type(error).__name__}: {error}"
    fault = Fault(message, place, _advice(error, frames))
    for frame in own:
        fault.notes += [f'File "{frame.filename}", line {frame.lineno}, in {frame.name}', f"  {frame.line}"]
    return fault


def _holds(module: str, filename: str) -> bool:
    """Whether the file is the module, or lies in its package."""
    package = sys.modules.get(module.partition(".")[0])
    folders = list(getattr(package, "__path__", []))
    own_file = getattr(sys.modules.get(module), "__file__", None)
    return filename == own_file or any(Path(filename).is_relative_to(folder) for folder in folders)


@contextmanager
def guarding(app: App, doing: str, plugin: str = "") -> Iterator[None]:
    try:
        yield
    except Fault:
        raise
    except Exception as error:
        # Only what lies beneath this point can be a plugin's: the frames above belong to whoever called the engine.
        if error.__traceback__ and error.__traceback__.tb_next:
            error = error.with_traceback(error.__traceback__.tb_next)
        raise plugin_fault(error, app, doing, plugin) or error from None
