"""Checks around the code of plugins that do not come with the engine, to catch mistakes that would pass in silence."""

import functools
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from tomlplay.base.faults import Fault
from tomlplay.ecs.copies import Copies
from tomlplay.ecs.group import Group
from tomlplay.ecs.registry import Function, Registry
from tomlplay.ecs.schedule import System
from tomlplay.ecs.tracking import ColumnTracker
from tomlplay.ecs.views import Scene
from tomlplay.ecs.world import World
from tomlplay.graphics.canvas import Canvas
from tomlplay.graphics.checked_canvas import CheckedCanvas
from tomlplay.language.library.signatures import signature_of
from tomlplay.runtime.plugins.esper_use import plugins_that_call_esper, with_esper
from tomlplay.runtime.plugins.guards import definition_of, plugin_fault
from tomlplay.schema import types


def watch_plugins(app: Registry) -> None:
    callers = plugins_that_call_esper(app)
    in_code = {it.plugin for it in app.functions.values()} | {it.plugin for it in app.triggers.values()}
    app.esper_in_code = not callers.isdisjoint(in_code)
    app.systems = [with_esper(each) if each.plugin in callers else each for each in app.systems]
    app.painters = [with_esper(each) if each.plugin in callers else each for each in app.painters]
    app.systems = [each if each.built_in else _watched_system(each, app) for each in app.systems]
    app.painters = [each if each.built_in else _watched_painter(each, app) for each in app.painters]
    for name, function in app.functions.items():
        if function.plugin not in app.built_in:
            app.functions[name] = replace(function, run=_watched_function(function))


def _writing_back(world: Scene, work: Callable[[], object]) -> object:
    state = world.internal
    outer, state.copies = state.copies, (copies := Copies(state.storage))
    try:
        result = work()
        copies.close()
        return result
    finally:
        copies.abandon()
        state.copies = outer


@contextmanager
def _blaming(system: System, app: Registry, world: World) -> Iterator[None]:
    try:
        yield
    except (Fault, SystemExit) as error:
        if isinstance(error, Fault) and error.place:
            raise
        raise plugin_fault(error, app, f"running tick {world.tick}", system=system) or error from None


def _watched_system(system: System, app: Registry) -> System:
    def run(world: World) -> None:
        world.internal.tracker = tracker = ColumnTracker(world.internal.storage)
        try:
            with _blaming(system, app, world):
                _writing_back(world, lambda: system.run(world))
                tracker.check()
        finally:
            world.internal.tracker = None
            tracker.detach_kept()

    return replace(system, run=run)


def _watched_painter(painter: System, app: Registry) -> System:
    def paint(world: World, canvas: Canvas) -> None:
        with _blaming(painter, app, world):
            painter.run(world, CheckedCanvas(canvas))

    return replace(painter, run=paint)


def _watched_function(function: Function) -> Callable[..., Any]:
    subject = f"{function.name}(...) of the plugin '{function.plugin}'"
    try:
        result_type = signature_of(function.run).result
    except (TypeError, NameError) as error:
        hint = "annotate each parameter and the result, as in def double(x: float) -> float"
        raise Fault(f"in the plugin '{function.plugin}': {error}", definition_of(function.run), hint) from None

    @functools.wraps(function.run)
    def run(*arguments: Any, **keywords: Any) -> Any:
        if function.action and (world := arguments[0] if arguments else _scene_of(keywords.values())):
            result = _writing_back(world, lambda: function.run(*arguments, **keywords))
        else:
            result = function.run(*arguments, **keywords)
        if result_type is not None and not _fits(result, result_type):
            message = f"{subject} must return {result_type}, but returned {result!r:.80}"
            raise Fault(message, definition_of(function.run))
        return result

    return run


def _scene_of(arguments: Iterable[object]) -> Scene | None:
    return next((each._columns.world for each in arguments if isinstance(each, Group)), None)


def _fits(result: Any, result_type: types.ValueType) -> bool:
    if result_type.paired:
        return hasattr(result, "__iter__") and len(parts := list(result)) == 2 and all(map(_is_numeric, parts))
    if result_type in (types.NUMBER, types.BOOL):
        return _is_numeric(result)
    return result_type is not types.TEXT or isinstance(result, str | list) or hasattr(result, "dtype")


def _is_numeric(value: Any) -> bool:
    return isinstance(value, int | float | list) or hasattr(value, "dtype")
