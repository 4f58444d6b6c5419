"""Takes two reloads for one slow save, where the second gives back what the first took away.

The stash returns what was dropped, but not what came of playing without it, such as a fall through a missing floor.
If the player did nothing meanwhile, those ticks can be played again under the whole files.
"""

import time
from typing import NamedTuple
from weakref import WeakKeyDictionary

from tomlplay.loading.files.tree import KeyPath, Node
from tomlplay.loading.merging.merge import leaves
from tomlplay.player.reload.definitions import Definitions
from tomlplay.player.reload.stash import VersionedState
from tomlplay.runtime.game import Game

_LONGEST = 10  # seconds of play; after that, what the game has done is worth more than what it would have done
_CATCHING_UP = 0.2  # seconds of processor time, so that the save shows promptly even in a heavy game


class _Cut(NamedTuple):
    before: VersionedState
    vars: object
    """The run's own dict of them, which a load or a rewind replaces."""


_cuts: WeakKeyDictionary[Game, _Cut] = WeakKeyDictionary()
"""For each game whose files lack something that they had, the moment before it went."""


def note_cut(game: Game, before: VersionedState) -> None:
    if missing(before.files, Definitions(game.loaded)):
        _cuts[game] = _Cut(before, game.run.vars)


def forget_cut(game: Game) -> None:
    """The game has been changed by hand, so the ticks since a cut cannot be played again."""
    _cuts.pop(game, None)


def recent_cut(game: Game) -> VersionedState | None:
    """The state before the files were cut, if that was a moment ago and the player has done nothing since."""
    cut, run = _cuts.get(game), game.run
    if cut is None or cut.vars is not run.vars or run.input.received:
        return None
    return cut.before if run.tick - cut.before.snapshot["tick"] <= _LONGEST * game.plan.tick_rate else None


def missing(whole: Definitions, part: Definitions) -> set[KeyPath]:
    """The paths of the values that one version of the files lacks, or has only the first digits of."""

    def is_cut(value: Node, other: Node | None) -> bool:
        if other is None or isinstance(value.value, bool) or not isinstance(value.value, int | float):
            return other is None
        return value.value != other.value and str(value.value).startswith(str(other.value))

    return {path for path, value in leaves(whole.root) if is_cut(value, part.root.find(*path))}


def catch_up(game: Game, tick: int) -> None:
    """Play on to a tick, or as far as there is time for. What these ticks print or sound has had its turn."""
    deadline = time.process_time() + _CATCHING_UP
    while game.run.tick < tick and not game.run.finished and time.process_time() < deadline:
        game.step()
    game.run.outputs = []
