"""Carries a running game over into its edited self.

State stays where names and types still match, edited values are worked out again, and whatever that takes out of the
run goes on a shelf. A snapshot names its shelf, so that the shelf follows the run through rewinds and loads.
"""

import secrets
from collections.abc import Callable
from functools import partial
from weakref import WeakKeyDictionary

from tomlplay.base.faults import Fault
from tomlplay.ecs.resources import ShelfName
from tomlplay.persistence.replays.rewind import VERSIONS
from tomlplay.persistence.snapshots.restoring import carry_over
from tomlplay.persistence.snapshots.taking import Snapshot, take
from tomlplay.player.session.definitions import Definitions
from tomlplay.player.session.refreshing import Refresh
from tomlplay.player.session.shelf import SceneShelf, Shelf, Version
from tomlplay.player.session.slow_saves import catch_up, missing, note_cut, recent_cut
from tomlplay.player.session.structure import choose_version, complete
from tomlplay.runtime.game import Game
from tomlplay.runtime.load import Loaded

_shelves: WeakKeyDictionary[Game, dict[str, Shelf]] = WeakKeyDictionary()
"""For each game, by name: its present shelf, and those of the moments that it can be rewound to."""


def continue_in(old: Game, make_new: Callable[[], Game]) -> tuple[Game, list[str]]:
    """A new game, made without entering a scene, in the state of `old`, and notes for the player.

    `old` is left as it was, so it can run on after a fault here.
    """
    present, cut, new = _version(old, take(old), old.loaded), recent_cut(old), make_new()
    _shelves[new] = dict(list(_shelves.get(old, {}).items())[-VERSIONS:])
    try:
        if cut and missing(cut.files, present.files) - missing(cut.files, Definitions(new.loaded)):
            _shelves[new][_shelf_name(cut.snapshot)] = cut.shelf
            notes = _carry(new, cut.snapshot, cut.files.loaded, keep_input=False)
            new.resume()
            catch_up(new, old.run.tick)
        else:
            notes = _carry(new, present.snapshot, old.loaded, keep_input=False)
    except Fault:
        new.close()
        raise
    note_cut(new, cut or present)
    return new, notes


def rewind_across_edits(game: Game, snapshot: Snapshot, before: Loaded) -> None:
    """Go back to a state that arose under the files `before`, and bring the edits since then along."""
    if (present := game.run.resources.get(ShelfName)) and present.name != _shelf_name(snapshot):
        _shelves.get(game, {}).pop(present.name, None)
    _carry(game, snapshot, before, keep_input=True)


def spread_change(game: Game, scene: str, var: str) -> None:
    """After a var of a scene, or of the game, has been set by hand, work out again the values that read it."""
    files = Definitions(game.loaded)
    for world in (None, *game.run.scenes):
        game.guarded(partial(Refresh(game, world, files, SceneShelf()).follow_var, files.of_var(scene, var)))


def _shelf_name(snapshot: Snapshot) -> str:
    return str(snapshot["cosmetic"].get("ShelfName", {}).get("name", ""))


def _version(game: Game, snapshot: Snapshot, loaded: Loaded) -> Version:
    return Version(snapshot, Definitions(loaded), _shelves.get(game, {}).get(_shelf_name(snapshot), Shelf()))


def _carry(game: Game, snapshot: Snapshot, before: Loaded, *, keep_input: bool) -> list[str]:
    present, files = _version(game, snapshot, before), Definitions(game.loaded)
    version = choose_version(present, game.plan)
    completed, scenes, shelf = complete(version, game.plan)
    carry_over(game, completed, keep_input=keep_input, rebuild=False)
    worlds = [(world, scenes[world.serial]) for world in game.run.scenes if world.serial in scenes]

    def bring_up_to_date() -> None:
        for world, scene in worlds:
            scene.mend(game, world)
        Refresh(game, None, files, shelf.parts[0]).follow_edits(completed["vars"], version.files)
        for world, scene in worlds:
            Refresh(game, world, files, scene.shelf).follow_edits(scene.vars, scene.files, scene.tables)

    game.guarded(bring_up_to_date)
    game.rebuild_resources()
    if version is not present:
        game.resume()
    game.run.resources.pop(ShelfName, None)
    if not shelf.is_empty():
        name = game.world.resource(ShelfName).name = secrets.token_hex(8)  # a save can hold one from another process
        _shelves.setdefault(game, {})[name] = shelf
    if any(
        scene.files.of_beginning(world.scene.name) != files.of_beginning(world.scene.name) for world, scene in worlds
    ):
        return ["This also changes how the scene begins. F2 starts the game again."]
    return []
