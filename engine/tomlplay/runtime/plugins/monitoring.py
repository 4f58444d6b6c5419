"""Checks around the code of plugins that do not come with the engine, to catch mistakes that would pass in silence."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tomlplay.base.faults import Fault
from tomlplay.ecs.registry import Function, Registry
from tomlplay.ecs.schedule import System
from tomlplay.ecs.tracking import ColumnTracker
from tomlplay.ecs.world import World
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
    app.systems = [each if each.built_in else _watched_system(each, app, tracks=True) for each in app.systems]
    app.painters = [each if each.built_in else _watched_system(each, app, tracks=False) for each in app.painters]
    for name, function in app.functions.items():
        if function.plugin not in app.built_in:
            app.functions[name] = replace(function, run=_watched_function(function))


def _watched_system(system: System, app: Registry, *, tracks: bool) -> System:
    def run(world: World, *more: Any) -> None:
        tracker = ColumnTracker(world.internal.storage)
        world.internal.tracker = tracker if tracks else None
        try:
            system.run(world, *more)
            tracker.commit()
        except (Fault, SystemExit) as error:
            if isinstance(error, Fault) and error.place:
                raise
            raise plugin_fault(error, app, f"running tick {world.tick}", system=system) or error from None
        finally:
            world.internal.tracker = None
            tracker.detach_kept()

    return replace(system, run=run)


def _watched_function(function: Function) -> Callable[..., Any]:
    subject = f"{function.name}(...) of the plugin '{function.plugin}'"
    try:
        result_type = signature_of(function.run).result
    except (TypeError, NameError) as error:
        hint = "annotate each parameter and the result, as in def double(x: float) -> float"
        raise Fault(f"in the plugin '{function.plugin}': {error}", definition_of(function.run), hint) from None

    @functools.wraps(function.run)
    def run(*arguments: Any, **keywords: Any) -> Any:
        result = function.run(*arguments, **keywords)
        if result_type is not None and not _fits(result, result_type):
            message = f"{subject} must return {result_type}, but returned {result!r:.80}"
            raise Fault(message, definition_of(function.run))
        return result

    return run


def _fits(result: Any, result_type: types.ValueType) -> bool:
    if result_type.paired:
        return hasattr(result, "__iter__") and len(parts := list(result)) == 2 and all(map(_is_numeric, parts))
    if result_type in (types.NUMBER, types.BOOL):
        return _is_numeric(result)
    return result_type is not types.TEXT or isinstance(result, str | list) or hasattr(result, "dtype")


def _is_numeric(value: Any) -> bool:
    return isinstance(value, int | float | list) or hasattr(value, "dtype")
