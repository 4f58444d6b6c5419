"""Where the player's scores, saves and settings for a game are, and putting them aside."""

import itertools
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from tomlplay.base.faults import Fault, cause_of
from tomlplay.base.limits import Limits
from tomlplay.loading.files.folders import MAIN_FILES, bundled_games
from tomlplay.loading.files.sandbox import real_path
from tomlplay.loading.merging.identity import location_of
from tomlplay.loading.merging.mod_headers import ModInfo
from tomlplay.loading.merging.mods import Merged, read_tree
from tomlplay.userdata import GameIdentity, GameIndex, PlayerSettings, game_folder, inode_at

_RECORDS = ("scores.spare", "scores.toml", "saves")


class Records(NamedTuple):
    key: str
    """What the game's settings are stored under."""
    folder: Path
    """Of its scores and saves."""


def key_of(merged: Merged, settings: PlayerSettings) -> str:
    """What the game's files and settings are stored under. Failures go to the settings' notices."""
    index, game = GameIndex(), merged.identity
    for name, main in bundled_games().items():  # these come first to their names, and to what is stored under them
        if name not in index and (name == game.name or game_folder(name).is_dir()):
            with suppress(Fault):
                index.key_of(read_tree(main, (), (), Limits()).identity)
    key = index.key_of(game)
    settings.notices += index.notices
    return key


def records_folder(merged: Merged, key: str, changes: Sequence[str] = ()) -> Path:
    """A game with mods, `--set` or other `changes` has scores and saves of its own, unless the mods only translate."""
    mods = (mod_label(mod, key, merged.main) for mod in merged.changing_mods)
    return game_folder(key, [*mods, *merged.sets, *changes])


def mod_label(mod: ModInfo, key: str, game_main: Path) -> str:
    """Its name, with a suffix if another mod of the game has that. One in the game's folder goes with the game."""
    name, location = f"{key}/mods/{mod.name}", location_of(mod.path)
    inside = real_path(mod.path).is_relative_to(real_path(game_main.parent)) and game_main.name.lower() in MAIN_FILES
    identity = GameIdentity(name, name) if inside else GameIdentity(name, location=location, inode=inode_at(location))
    return mod.name + GameIndex().key_of(identity).removeprefix(name)


def has_records(folder: Path) -> bool:
    return any((folder / name).exists() for name in _RECORDS)


def reset_records(folder: Path) -> Path:
    """Move the scores, stored vars and saves to a new folder, which is given. Moving them back undoes it."""
    names = (f"reset-{date.today()}{f'-{number}' * (number > 1)}" for number in itertools.count(1))
    aside = next(folder / name for name in names if not (folder / name).exists())
    try:
        aside.mkdir()
        for name in _RECORDS:
            with suppress(FileNotFoundError):
                (folder / name).rename(aside / name)
    except OSError as error:
        raise Fault(f"the records in {folder} could not be reset: {cause_of(error)}") from None
    return aside
