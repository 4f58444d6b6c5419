"""Vars that keep their values from one run to the next."""

import copy
from collections.abc import Callable
from functools import partial
from typing import TypeVar, cast

from tomlplay import App, Phase, Settings, World
from tomlplay.checks import GamePlan, Report, Var, suggest

V = TypeVar("V")

_STORABLE = ("number", "bool", "text", "vector", "list", "table")


class StoredVars(Settings):
    """What the game remembers between runs."""

    vars: list[str]
    """Names of the game's vars that start with the value that they last had. A load or rewind leaves them alone."""

    def validate(self) -> None:
        self.require_fixed("vars")


def start_from_store(game: GamePlan, report: Report) -> None:
    """Make the stored value each var's first, so that other vars and the first scene are worked out from it."""
    if (stored := game.fixed(StoredVars)) is None:
        return
    for name in dict.fromkeys(stored.vars):
        if (var := game.vars.get(name)) is None:
            report.add(
                stored.fault(f"the game's [vars] has no {name!r:.80} to store", "vars", suggest(name, game.vars))
            )
        elif var.type.name not in _STORABLE or var.holds_entities:
            report.add(stored.fault(f"'{name}' holds {var.type}, which cannot be stored", "vars"))
        else:
            var.start = partial(_start, var, var.start)


def _start(var: Var, written: Callable[[World], V], world: World) -> V:
    return _recall(var, written(world), world)


def _recall(var: Var, default: V, world: World) -> V:
    if not isinstance(default, list | dict):
        return cast(V, world.store.get(var.name, cast(float, default)))
    stored = var.from_text(world.store.get(var.name, ""), world.game)
    return default if stored is None else cast(V, stored)


class LastStored:
    """Each stored var's value at the last look, so that most ticks have nothing to do."""

    def __init__(self) -> None:
        self._values: dict[str, object] | None = None


def _names(world: World) -> list[str]:
    stored = world.game.fixed(StoredVars)
    return stored.vars if stored else []


def _is_earned(var: Var, value: object, old: object, world: World) -> bool:
    """An untouched default is not, and must not take the place of what a save or the store holds."""
    if var.constant:
        return bool(value != var.start(world))
    return not (old is None and value in ([], {})) or bool(_recall(var, value, world))


def store_vars(world: World) -> None:
    last = world.resource(LastStored)
    if last._values is None:
        last._values = dict.fromkeys(_names(world))
    for name, old in last._values.items():
        if (value := world.game_vars[name]) != old:
            last._values[name], var = copy.deepcopy(value), world.game.vars[name]
            if _is_earned(var, value, old, world):
                world.store.set(name, var.as_text(value) if isinstance(value, list | dict) else value)


def recall_vars(world: World) -> None:
    """Stored vars belong to the player rather than to a moment of play, so going back leaves them as they were."""
    values = world.game_vars
    for name in _names(world):
        values[name] = _recall(world.game.vars[name], values[name], world)


def plugin(app: App) -> None:
    app.add_settings("stored", StoredVars, scope="game")
    app.add_resource(LastStored, name="last_stored", scope="game", cosmetic=True)
    app.add_check(start_from_store)
    app.add_system(Phase.COMMIT, store_vars, needs=StoredVars)
    app.add_system(Phase.RESTORE, recall_vars, needs=StoredVars)
