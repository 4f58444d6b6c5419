"""Notices the scenes that would begin otherwise now than they did, since a reload leaves what they spawned alone."""

from collections.abc import Hashable

from tomlplay.ecs.hooks import placed_entities
from tomlplay.ecs.world import World
from tomlplay.player.reload.definitions import Definitions
from tomlplay.runtime.game import Game


class Beginnings:
    def __init__(self) -> None:
        self._earlier: dict[Hashable, object] = {}
        """How each scene that is out of date did begin, so that undoing the edit brings it up to date."""

    def follow(self, old: Game, before: Definitions, new: Game, now: Definitions) -> None:
        """A reload has made `new` of `old`."""
        was = {_key(world): world for world in old.run.worlds}
        earlier, self._earlier = self._earlier, {}
        for world in new.run.worlds:
            if (key := _key(world)) in was:
                began = earlier.get(key) or _beginning(was[key], before)
                if began != _beginning(world, now):
                    self._earlier[key] = began

    def outdated(self, game: Game) -> World | None:
        """The topmost open scene that is."""
        return next((world for world in reversed(game.run.scenes) if _key(world) in self._earlier), None)

    def forget(self, scene: str, room: str | None) -> None:
        """It has been restarted. One that is not remembered has a new serial anyway."""
        self._earlier.pop((scene, room), None)


def _key(world: World) -> Hashable:
    """A remembered scene gets a new serial each time that it is entered."""
    return world.scene.name, world.serial if world.internal.room is None else world.internal.room


def _beginning(world: World, files: Definitions) -> object:
    return files.of_beginning(world.scene.name), placed_entities(world)
