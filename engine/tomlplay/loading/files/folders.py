"""Finds games and mods by path or by name."""

# ruff: noqa: PTH100, PTH110, PTH111, PTH112, PTH113, PTH114
# The tests in os.path say no to a name that is too long or out of reach, where those of Path raise.

import os
from collections.abc import Callable, Collection
from itertools import chain, count
from pathlib import Path

from tomlplay.base.faults import Fault, suggest
from tomlplay.base.limits import Limits
from tomlplay.base.paths import BUNDLED, user_folder
from tomlplay.loading.files.archives import shown_path, unpack
from tomlplay.loading.files.sandbox import names_in, real_path
from tomlplay.loading.files.toml import OPEN_FILES, read_toml

MAIN_FILES = ("game.toml", "mod.toml")
_DEFAULT_LIMITS = Limits()


def find_game(name_or_path: str | Path, limits: Limits = _DEFAULT_LIMITS) -> Path:
    """The main TOML file of a game, given as a folder, a file, a zip or an installed game's name."""
    return _find("game", name_or_path, installed_games, limits)


def find_mod(name_or_path: str | Path, game_main: Path, limits: Limits = _DEFAULT_LIMITS) -> Path:
    """The main TOML file of a mod, given as a folder, a file, a zip or an installed mod's name."""
    return _find("mod", name_or_path, lambda: installed_mods(game_main), limits)


def bundled_games() -> dict[str, Path]:
    return _listed(BUNDLED / "games", "game")


def installed_games() -> dict[str, Path]:
    """The bundled games and then the user's, by name: each one's main file, or its zip."""
    games = bundled_games()
    return games | _listed(user_folder() / "games", "game", games)


def installed_mods(game_main: Path) -> dict[str, Path]:
    """A game's mods by name: each one's main file, or its zip.

    They are in the game's mods/, in the user's mods/GAME/, and in the user's mods/ unless they name another game.
    """
    game, folder = name_of(game_main), real_path(game_main.parent)
    own = _listed(game_main.parent / "mods", "mod")
    loose = _listed(user_folder() / "mods", "mod")
    return (
        {name: path for name, path in own.items() if real_path(path).is_relative_to(folder)}
        | {name: path for name, path in loose.items() if _is_for(path, game)}
        | _listed(user_folder() / "mods" / game, "mod")
    )


def name_of(main: Path) -> str:
    """What a game or mod is called: its folder's name, or a lone file's without the ending."""
    return Path(os.path.abspath(main)).parent.name if main.name.lower() in MAIN_FILES else main.stem


def place_of(main: Path) -> Path:
    """A game's or mod's folder, or its one file."""
    return main.parent if main.name.lower() in MAIN_FILES else main


def has_own_folder(main: Path) -> bool:
    """A lone file shares its folder with others, unless it is in a zip."""
    return main.name.lower() in MAIN_FILES or shown_path(main) != main


def same_name(one: str, other: str) -> bool:
    return one.casefold() == other.casefold()


def _find(noun: str, given: str | Path, installed: Callable[[], dict[str, Path]], limits: Limits) -> Path:
    path = Path(os.path.expanduser(given)) if "\0" not in str(given) else Path("\0")
    if (editor := OPEN_FILES.get()) and editor.is_open(path):
        return path
    if not os.path.isfile(path) and not _main_in(path, noun):
        choices = installed()
        named = choices.get(str(given)) or next((choices[n] for n in choices if same_name(n, str(given))), None)
        if named:
            path = named
        elif not os.path.exists(path):
            beside = [str(path.parent / name) for name in names_in(path.parent)]
            by_name = len(path.parts) <= 1 and not path.suffix
            raise Fault(f"there is no {noun} '{given}'", hint=suggest(str(given), choices if by_name else beside))
    if path.suffix.lower() == ".zip" and os.path.isfile(path):
        path = _main_of_zip(path, noun, limits)
    elif os.path.isdir(path):
        path = _main_of_folder(path, noun)
    if not os.path.islink(path):
        return path
    if path.name.lower() in MAIN_FILES and not real_path(path).is_relative_to(real_path(path.parent)):
        raise Fault(f"'{path}' is a link that leads outside its folder", hint="give the path of the file itself")
    return path if path.name.lower() in MAIN_FILES else real_path(path)


def _main_in(folder: Path, noun: str) -> Path | None:
    names = [name for name in names_in(folder) if name.lower() == f"{noun}.toml"]
    return folder / names[-1] if names else None


def _main_of_folder(folder: Path, noun: str) -> Path:
    if main := _main_in(folder, noun):
        return main
    if noun == "game" and _main_in(folder, "mod"):
        hint = f"it is a mod: give a game, and then --mod {shown_path(folder)}"
    else:
        near = [name for name in names_in(folder) if ".toml" in name.lower()]
        hint = f"rename or name one of its files: {', '.join(near[:8])}" if near else ""
    raise Fault(f"there is no {noun}.toml in '{shown_path(folder)}'", hint=hint)


def _main_of_zip(archive: Path, noun: str, limits: Limits) -> Path:
    folder = unpack(archive, limits)
    files = [name for name in names_in(folder) if name.lower().endswith(".toml")]
    lone = len(files) == 1 and files[0].lower() not in MAIN_FILES
    return folder / files[0] if lone else _main_of_folder(folder, noun)


def _listed(folder: Path, noun: str, taken: Collection[str] = ()) -> dict[str, Path]:
    """Where a name is taken, a file goes by its name with the ending, and a folder by one with "my-" in front."""
    found: dict[str, Path] = {}
    for path in (folder / name for name in names_in(folder) if not name.startswith(".")):
        main = _main_in(path, noun)
        if main or (path.suffix.lower() in (".toml", ".zip") and os.path.isfile(path)):
            names = chain([] if main else [path.stem], ("my-" * times + path.name for times in count()))
            found[next(name for name in names if name not in found and name not in taken)] = main or path
    return found


def _is_for(mod: Path, game: str) -> bool:
    try:
        wanted = read_toml(_find("mod", mod, dict, _DEFAULT_LIMITS), _DEFAULT_LIMITS).find("mod", "game")
    except Fault:
        return True  # listed, so that switching it on shows what is wrong
    return wanted is None or same_name(str(wanted.value), game)
