"""Turns an exception in a plugin's code into a fault that its author can act on."""

import inspect
import os
import re
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import esper
import numpy as np

import tomlplay
from tomlplay.base.faults import Fault, Place, Source, suggest
from tomlplay.base.paths import BUNDLED
from tomlplay.ecs.registry import Registry
from tomlplay.ecs.schedule import System

_LIBRARIES = (*(f"{Path(inspect.getfile(library)).parent}{os.sep}" for library in (tomlplay, esper, np)), "<")

# A pattern for an exception's type and message, and what to write instead.
_ADVICE = {
    "truth value of an": "a field from world.query is a whole column, so `if` cannot test it: write "
    "np.where(column > 0, a, b), or take one entity at a time with world.entities(...)",
    "arrays can be converted to Python scalars": "a field from world.query is a whole column: use numpy's functions "
    "on it, or world.entities(...)",
    "(array|destination) is read-only": "a column must not be kept past the system that asked for it, since rows move "
    "between systems: call world.query again each tick, or keep a .copy()",
    "'tuple' object has no attribute|unpack non-iterable|values to unpack|'Entity' object has no attribute": "if this "
    "is a loop over components, write `for a, b in world.query(A, B)`, `for (a,) in world.query(A)` or "
    "`for entity, (a, b) in world.entities(A, B)`",
    "^TypeError.*'(Pair|Position|Velocity)'": "work on a vector one part at a time, as in velocity.x += push.x",
    "'NoneType' object has no attribute": "world.settings(Type) gives None where the game lacks that table; a system "
    "added with needs=Type is skipped there",
    "could not broadcast input array|shape mismatch: value array": "an array needs a value for each entity or event; "
    "world.spawn and world.emit take their number as the second argument",
    "^OverflowError.*(C long|out of bounds for int32)": "numpy's own integers have 32 bits on the web: give the type, "
    "as in np.uint32(0xFF0000FF) or dtype=np.int64",
    "^ModuleNotFoundError": "install it; a game's own Python files cannot import each other",
    "^SystemExit": "to end the game, write world.request(SceneRequest('quit'))",
}


def _is_authors(frame: traceback.FrameSummary) -> bool:
    if frame.filename.startswith(str(BUNDLED / "games")):  # where an export puts a game, inside the engine's package
        return True
    stdlib = sysconfig.get_path("stdlib").replace("//", "/")  # Pyodide doubles the first slash
    standard = frame.filename.startswith(stdlib) and "site-packages" not in frame.filename
    return not standard and not frame.filename.startswith(_LIBRARIES)


def _advice(error: BaseException, said: str) -> str:
    advice = next((advice for pattern, advice in _ADVICE.items() if re.search(pattern, said)), "")
    if not advice and isinstance(error, AttributeError) and error.name:
        return suggest(error.name, [name for name in dir(error.obj) if not name.startswith("_")])
    return advice


def definition_of(code: Any) -> Place | None:
    """Where a function is written."""
    found = getattr(code, "__code__", None)
    return _place(found.co_filename, found.co_firstlineno, 0) if found else None


def _place(filename: str, line: int, column: int) -> Place | None:
    try:
        source = Source(filename, Path(filename).read_text(encoding="utf-8-sig", errors="replace"))
        return Place(source, source.line_starts[line - 1] + column)
    except (OSError, IndexError):
        return None


def plugin_fault(
    error: BaseException, app: Registry, doing: str, plugin: str = "", system: System | None = None
) -> Fault | None:
    """None if no plugin had a hand in it, which makes it a bug in the engine."""
    own = list(filter(_is_authors, traceback.extract_tb(error.__traceback__)))
    if system and not system.built_in:
        plugin = system.plugin
    for frame in () if plugin else own:
        plugin = plugin or next((name for name, module in app.modules.items() if _holds(module, frame.filename)), "")
    if not plugin:
        return None
    where = f"its {system.kind} '{system.name}'" if system and system.plugin == plugin else own[0].name if own else ""
    context = f" in {where}" if where and not where.startswith("<") else ""
    place = _place(own[-1].filename, own[-1].lineno or 1, own[-1].colno or 0) if own else None
    if isinstance(error, SyntaxError) and error.filename:
        place = _place(error.filename, error.lineno or 1, max((error.offset or 1) - 1, 0))
    said = error.message if isinstance(error, Fault) else f"{type(error).__name__}: {error}"
    hint = error.hint if isinstance(error, Fault) else _advice(error, said)
    fault = Fault(f"the plugin '{plugin}' failed{context} while {doing}: {said}", place, hint)
    fault.notes += getattr(error, "__notes__", ())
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
def guarding(app: Registry, doing: str, plugin: str = "") -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        frames = traceback.extract_tb(fault.__traceback__)[1:] if plugin else []
        own = next(filter(_is_authors, reversed(frames)), None)
        raise fault.at(own and _place(own.filename, own.lineno or 1, own.colno or 0)) from None
    except (Exception, SystemExit) as error:
        # Only what lies beneath this point can be a plugin's: the frames above belong to whoever called the engine.
        if error.__traceback__ and error.__traceback__.tb_next:
            error = error.with_traceback(error.__traceback__.tb_next)
        raise plugin_fault(error, app, doing, plugin) or error from None
