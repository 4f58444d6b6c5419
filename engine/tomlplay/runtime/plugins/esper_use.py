"""Finds the plugins that call esper, since only their scenes need an esper entity for each of the game's."""

import inspect
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from types import ModuleType

from tomlplay.ecs.processors import sharing_with_esper
from tomlplay.ecs.registry import Registry
from tomlplay.ecs.schedule import System
from tomlplay.ecs.world import World

_CALLS_ESPER = re.compile(r"\besper\.(?!Processor\b)\w|\bfrom esper import (?!Processor\s)|\besper as\b")


def plugins_that_call_esper(app: Registry) -> frozenset[str]:
    """Goes by the source of each plugin's package, and of the modules that its systems come from."""
    packages = {plugin: {module.partition(".")[0]} for plugin, module in app.modules.items()}
    for system in (*app.systems, *app.painters):
        if not system.built_in:
            packages[system.plugin].add(str(inspect.unwrap(system.run).__module__).partition(".")[0])
    modules = [(name.partition(".")[0], module) for name, module in sys.modules.copy().items()] if packages else []
    return frozenset(
        plugin
        for plugin, own in packages.items()
        if any(_calls_esper(module) for package, module in modules if package in own and package != "tomlplay")
    )


def _calls_esper(module: ModuleType) -> bool:
    try:
        return bool(_CALLS_ESPER.search(inspect.getsource(module)))
    except (OSError, TypeError):  # a frozen program has no source, and nor has an empty file
        return any(
            "esper" in (getattr(it, "__name__", ""), getattr(it, "__module__", "")) for it in vars(module).values()
        )


def with_esper(system: System) -> System:
    """The same system or painter, during which esper shows the scene."""
    return replace(system, run=_sharing(system.run))


def _sharing(work: Callable[..., object]) -> Callable[..., None]:
    def run(world: World, *more: object) -> None:
        with sharing_with_esper(world):
            work(world, *more)

    return run
