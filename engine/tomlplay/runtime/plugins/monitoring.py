"""Checks around the code of plugins that do not come with the engine, to catch slips that would pass in silence."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NoReturn

import esper

from tomlplay.base.faults import Fault
from tomlplay.ecs.app import App, Function
from tomlplay.ecs.loans import Loans
from tomlplay.ecs.schedule import System
from tomlplay.ecs.world import World
from tomlplay.language.functions import signature_of
from tomlplay.runtime.plugins.guards import GameIdInEsper, definition_of, plugin_fault
from tomlplay.schema import types


class _Tables(dict[int, Any]):
    """esper's entities. Tables have negative ids, so any other is a game's."""

    def __missing__(self, entity: int) -> NoReturn:
        raise GameIdInEsper(entity)

    def __contains__(self, entity: Any) -> bool:
        return self.get(entity) is not None

    def get(self, entity: int, default: Any = None) -> Any:
        return super().get(entity, default) if entity < 0 else self[entity]


class _NoDeletions(set[int]):
    def add(self, entity: int) -> NoReturn:
        raise GameIdInEsper(entity)


def watch_plugins(app: App) -> None:
    app.systems = [each if each.built_in else _watched_system(each, app, lends=True) for each in app.systems]
    app.painters = [each if each.built_in else _watched_system(each, app, lends=False) for each in app.painters]
    for name, function in app.functions.items():
        if function.plugin not in app.built_in:
            app.functions[name] = replace(function, run=_watched_function(function))


def _watched_system(system: System, app: App, *, lends: bool) -> System:
    def run(world: World, *more: Any) -> None:
        if not isinstance(esper._entities, _Tables):  # esper keeps these apart for each scene
            esper._entities, esper._dead_entities = _Tables(esper._entities), _NoDeletions()
        loans = Loans(world)
        world.lent = loans if lends else None
        try:
            system.run(world, *more)
            loans.check_finite()
        except (Fault, SystemExit) as error:
            if isinstance(error, Fault) and error.place:
                raise
            raise plugin_fault(error, app, f"running tick {world.tick}", system=system) or error from None
        finally:
            world.lent = None
            loans.detach_kept()

    return replace(system, run=run)


def _watched_function(function: Function) -> Callable[..., Any]:
    subject = f"{function.name}(...) of the plugin '{function.plugin}'"
    try:
        kind = signature_of(function.run).result
    except (TypeError, NameError) as error:
        hint = "annotate each parameter and the result, as in def double(x: float) -> float"
        raise Fault(f"in the plugin '{function.plugin}': {error}", definition_of(function.run), hint) from None

    @functools.wraps(function.run)
    def run(*arguments: Any, **keywords: Any) -> Any:
        result = function.run(*arguments, **keywords)
        if kind is not None and not _fits(result, kind):
            message = f"{subject} must return {kind}, but returned {result!r:.80}"
            raise Fault(message, definition_of(function.run))
        return result

    return run


def _fits(result: Any, kind: types.ValueType) -> bool:
    if kind.paired:
        return hasattr(result, "__iter__") and len(parts := list(result)) == 2 and all(map(_is_numeric, parts))
    if kind in (types.NUMBER, types.BOOL):
        return _is_numeric(result)
    return kind is not types.TEXT or isinstance(result, str | list) or hasattr(result, "dtype")


def _is_numeric(value: Any) -> bool:
    return isinstance(value, int | float | list) or hasattr(value, "dtype")
