"""Finds the actions that can do something just now, so that a phone shows only their controls."""

from functools import cache, lru_cache
from typing import Any

from tomlplay.ecs.world import World
from tomlplay.language.analysis.uses import Usage
from tomlplay.runtime.game import Game
from tomlplay.runtime.interventions import overlays
from tomlplay.schema.declarations import Component, keys_of
from tomlplay.schema.types import Symbol

_CATEGORY = "action"


def bindings_in_use(game: Game) -> dict[str, tuple[str, ...]]:
    """Under a menu, those of the game stay. So does an action that no scene names, as a plugin's may be."""
    usage, scenes = game.loaded.usage, game.run.scenes[-1 - overlays(game) :]
    in_use = (usage.named_in(world.scene.name, _CATEGORY) | _of_entities(world) for world in scenes)
    idle = _named_only_in_scenes(usage).difference(*in_use)
    return {action: keys for action, keys in game.run.input.bindings.items() if action not in idle}


@lru_cache(1)
def _named_only_in_scenes(usage: Usage) -> set[str]:
    return usage.named_anywhere(_CATEGORY) - usage.named_in(None, _CATEGORY)


def _of_entities(world: World) -> set[str]:
    """A scene's code says nothing of those that were kept from another, or that a map or a plugin has made."""
    components: set[Any] = world.internal.storage.components
    return {
        action
        for component in components
        for key in _keys_with_actions(component)
        for (columns,) in world.query(component)
        for action, _ in getattr(columns, key).distinct()
    }


@cache
def _keys_with_actions(component: Any) -> list[str]:
    keys = keys_of(component).items() if issubclass(component, Component) else ()
    return [key for key, field in keys if field.type == Symbol(_CATEGORY)]
