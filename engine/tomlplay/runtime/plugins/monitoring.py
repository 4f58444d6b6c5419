"""Checks around the code of plugins that do not come with the engine, to catch mistakes that would pass in silence."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from tomlplay.base.faults import Fault
from tomlplay.ecs.registry import Registry
from tomlplay.ecs.schedule import System
from tomlplay.ecs.tracking import ColumnTracker
from tomlplay.ecs.world import World
from tomlplay.graphics.canvas import Canvas
from tomlplay.graphics.checked_canvas import CheckedCanvas
from tomlplay.runtime.plugins.calls import watched_function, watched_trigger, writing_back
from tomlplay.runtime.plugins.esper_use import plugins_that_call_esper, with_esper
from tomlplay.runtime.plugins.guards import plugin_fault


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
            app.functions[name] = replace(function, run=watched_function(function))
    for name, trigger in app.triggers.items():
        if trigger.plugin not in app.built_in:
            app.triggers[name] = replace(trigger, build=watched_trigger(trigger))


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
                writing_back(world, lambda: system.run(world))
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
