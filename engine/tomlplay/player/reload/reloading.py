"""Carries a running game over into its edited self.

State stays where names and types still match, edited values are worked out again, and whatever that takes out of the
run goes in a stash. A snapshot names its stash, so that the stash follows the run through rewinds and loads.
"""

import secrets
from collections.abc import Callable
from functools import partial
from weakref import WeakKeyDictionary

from tomlplay.base.allocator import without_collecting
from tomlplay.base.faults import Fault
from tomlplay.ecs.resources import StashName
from tomlplay.persistence.replays.rewind import VERSIONS
from tomlplay.persistence.snapshots.format import Snapshot
from tomlplay.persistence.snapshots.restoring import carry_over
from tomlplay.persistence.snapshots.taking import take
from tomlplay.player.reload.beginnings import Beginnings
from tomlplay.player.reload.definitions import Definitions
from tomlplay.player.reload.refreshing import Refresh
from tomlplay.player.reload.slow_saves import catch_up, missing, note_cut, recent_cut
from tomlplay.player.reload.stash import SceneStash, Stash, VersionedState
from tomlplay.player.reload.structure import choose_version, complete
from tomlplay.runtime.game import Game
from tomlplay.runtime.load import Loaded

_stashes: WeakKeyDictionary[Game, dict[str, Stash]] = WeakKeyDictionary()
"""For each game, by name: its present stash, and those of the moments that it can be rewound to."""


@without_collecting()
def continue_in(old: Game, make_new: Callable[[], Game], beginnings: Beginnings | None = None) -> Game:
    """A new game, made without entering a scene, in the state of `old`.

    `old` is left as it was, so it can run on after a fault here.
    """
    present, cut, new = _version(old, take(old), old.loaded), recent_cut(old), make_new()
    _stashes[new] = dict(list(_stashes.get(old, {}).items())[-VERSIONS:])
    try:
        if cut and missing(cut.files, present.files) - missing(cut.files, Definitions(new.loaded)):
            _stashes[new][_stash_name(cut.snapshot)] = cut.stash
            files = _carry(new, cut.snapshot, cut.files.loaded, keep_input=False)
            new.resume()
            catch_up(new, old.run.tick)
        else:
            files = _carry(new, present.snapshot, old.loaded, keep_input=False)
        if beginnings:
            beginnings.follow(old, present.files, new, files)
    except Fault:
        new.close()
        raise
    note_cut(new, cut or present)
    return new


def rewind_across_edits(game: Game, snapshot: Snapshot, before: Loaded) -> None:
    """Go back to a state that arose under the files `before`, and bring the edits since then along."""
    if isinstance(present := game.run.resources.get(StashName), StashName) and present.name != _stash_name(snapshot):
        _stashes.get(game, {}).pop(present.name, None)
    _carry(game, snapshot, before, keep_input=True)


def spread_change(game: Game, scene: str, var: str) -> None:
    """After a var of a scene, or of the game, has been set by hand, work out again the values that read it."""
    files = Definitions(game.loaded)
    for world in (None, *game.run.worlds):
        game.guarded(partial(Refresh(game, world, files, SceneStash()).follow_var, files.of_var(scene, var)))


def _stash_name(snapshot: Snapshot) -> str:
    return str(snapshot["cosmetic"].get("ShelfName", {}).get("name", ""))  # the stored name of `StashName`


def _version(game: Game, snapshot: Snapshot, loaded: Loaded) -> VersionedState:
    return VersionedState(snapshot, Definitions(loaded), _stashes.get(game, {}).get(_stash_name(snapshot), Stash()))


def _carry(game: Game, snapshot: Snapshot, before: Loaded, *, keep_input: bool) -> Definitions:
    """Gives those of the game."""
    present, files = _version(game, snapshot, before), Definitions(game.loaded)
    version = choose_version(present, game.plan)
    completed, scenes, stash = complete(version, game.plan)
    carry_over(game, completed, keep_input=keep_input, rebuild=False)
    worlds = [(world, scenes[world.serial]) for world in game.run.worlds if world.serial in scenes]

    def bring_up_to_date() -> None:
        for world, scene in worlds:
            scene.reconcile(game, world)
        Refresh(game, None, files, stash.parts[0]).follow_edits(completed["vars"], version.files)
        for world, scene in worlds:
            Refresh(game, world, files, scene.stash).follow_edits(scene.vars, scene.files, scene.tables)

    game.guarded(bring_up_to_date)
    game.rebuild_resources()
    if version is not present:
        game.resume()
    game.run.resources.pop(StashName, None)
    if not stash.is_empty():
        name = game.world.resource(StashName).name = secrets.token_hex(8)  # a save can hold one from another process
        _stashes.setdefault(game, {})[name] = stash
    return files
