"""Finds the game, and the mods, with which a file is to be checked."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from tomlplay.base.faults import Fault
from tomlplay.devtools.editing.files import LIMITS, Texts
from tomlplay.devtools.editing.scanning import scan
from tomlplay.loading.files.folders import (
    MAIN_FILES,
    find_game,
    find_mod,
    has_own_folder,
    installed_games,
    installed_mods,
    name_of,
    same_name,
)
from tomlplay.loading.files.languages import is_language_file
from tomlplay.loading.files.sandbox import Folders, names_in, real_path
from tomlplay.loading.files.tree import Node

Role = Literal["game", "script", "language"]
"""What a file is. A mod's files have the form of a game's."""

_LEVELS = 4  # of folders above a file in which its game is looked for
_MOST_NEIGHBOURS = 200  # names in one folder that are looked at
_MOST_FILES = 200  # that are followed from one main file
_OWN_TABLES = ("mod", "prefabs", "scenes")
_SHARED_TABLES = ("game", "vars", "formulas", "actions", "data", "input")  # other programs' files have such names too


class Project(NamedTuple):
    game: Path | None
    """Its main file. None where that cannot be told."""
    mods: tuple[Path, ...] = ()
    scripts: tuple[Path, ...] = ()
    """Besides those in the `tests` folders."""


def role_of(path: Path, root: Node) -> Role:
    return "language" if is_language_file(path) else "script" if root.find("steps") else "game"


class Finder:
    def __init__(self, texts: Texts, roots: Sequence[Path]) -> None:
        """`roots` are the folders that the editor has open."""
        self._texts, self._roots = texts, roots

    def project_of(self, path: Path) -> Project | None:
        """None for a file that has nothing to do with a game."""
        root = self._root(path)
        if path.name.lower() in MAIN_FILES or root.find("mod"):
            return self._of_main(path)
        home = next(self._mains_above(path), None)
        if (role := role_of(path, root)) != "game":
            main = home or self._only_game_beside(path)
            scripts = (path,) if role == "script" and not (home and home.parent / "tests" in path.parents) else ()
            return self._of_main(main)._replace(scripts=scripts) if main else None
        for main in (*self._mains_above(path), *self._lone_mains(path.parent), *self._lone_mains(path.parent.parent)):
            if main != path and path in self._included(main):
                return self._of_main(main)
        tables = {key for key, node in root.value.items() if isinstance(node.value, dict)}
        if root.value and tables.isdisjoint(_OWN_TABLES + _SHARED_TABLES * bool(home)):
            return None
        if home and "game" not in tables:  # it is yet to be included, or it is a mod with no [mod]
            around = self._of_main(home)
            return around._replace(mods=(*around.mods, path))
        return self._of_main(path) if root.value else Project(None)

    def mods_of(self, game: Path) -> list[Project]:
        """The game with each of the mods in its own folder, and in the player's."""
        mods = (real_path(path) for path in installed_mods(game).values() if path.suffix.lower() == ".toml")
        return [Project(game, self._with_needs(mod, game)) for mod in mods]

    def texts_of(self, project: Project) -> Iterator[str]:
        """Of the files of its last mod."""
        mod = project.mods[-1]
        inside = mod.parent.rglob("*.toml") if has_own_folder(mod) else ()
        return (self._texts.file(path).text for path in (*self._included(mod), *inside))

    def _root(self, path: Path) -> Node:
        return scan(self._texts.file(path).text).root

    def _texts_at(self, path: Path, *keys: str) -> list[str]:
        node = self._root(path).find(*keys)
        return list(node.texts()) if node else []

    def _exists(self, path: Path) -> bool:
        return path in self._texts.unsaved or os.path.isfile(path)  # noqa: PTH113

    def _mains_above(self, path: Path) -> Iterator[Path]:
        found = (folder / name for folder in path.parents[:_LEVELS] for name in reversed(MAIN_FILES))
        return (real_path(main) for main in found if main != path and self._exists(main))

    def _toml_in(self, folder: Path) -> list[Path]:
        names = [name for name in names_in(folder) if name.lower().endswith(".toml")]
        return [real_path(folder / name) for name in names[:_MOST_NEIGHBOURS]]

    def _lone_mains(self, folder: Path) -> list[Path]:
        """The files that include others, and that no other beside them includes."""
        including = [path for path in self._toml_in(folder) if "include" in self._texts.file(path).text]
        included = {inner for path in including for inner in self._included(path)[1:]}
        return [path for path in including if path not in included]

    def _included(self, main: Path) -> list[Path]:
        folders, found = Folders(main.parent), [main]
        for path in found:
            for name in self._texts_at(path, "include")[: max(0, _MOST_FILES - len(found))]:
                with suppress(Fault):
                    inner = real_path(folders.find_include(name, path, main.parent))
                    found += [inner] * (inner not in found)
        return found

    def _is_game(self, main: Path) -> bool:
        if main.name.lower() in MAIN_FILES:
            return main.name.lower() == "game.toml"
        root = self._root(main)
        if root.find("mod") or "mods" in (main.parent.name, main.parent.parent.name):
            return False
        return any(self._root(path).find("scenes") for path in self._included(main))

    def _of_main(self, main: Path) -> Project:
        if self._is_game(main):
            return Project(main)
        game = self._game_of(main)
        return Project(game, self._with_needs(main, game) if game else (main,))

    def _games_near(self, mod: Path) -> Iterator[Path]:
        """The nearest first."""
        for folder in (*mod.parents[:_LEVELS], *self._roots):
            yield from self._games_in(folder)
        yield from installed_games().values()

    def _games_in(self, folder: Path) -> list[Path]:
        inside = (folder / name / "game.toml" for name in names_in(folder)[:_MOST_NEIGHBOURS])
        lone = [] if self._exists(folder / "game.toml") else filter(self._is_game, self._toml_in(folder))
        return [*map(real_path, filter(self._exists, (folder / "game.toml", *inside))), *lone]

    def _only_game_beside(self, path: Path) -> Path | None:
        games = self._games_in(path.parent.parent if path.name.lower() in MAIN_FILES else path.parent)
        return games[0] if len(games) == 1 else None

    def _game_of(self, mod: Path) -> Path | None:
        wanted = self._texts_at(mod, "mod", "game")
        if not wanted:
            if around := next(filter(self._is_game, self._mains_above(mod)), None):
                return around
            wanted = [folder.name for folder in mod.parents[:2] if folder.parent.name == "mods"][-1:]
        for name in wanted:
            for game in (each for each in self._games_near(mod) if same_name(name_of(each), name)):
                with suppress(Fault):
                    return real_path(find_game(game))
        return None if self._root(mod).find("mod", "game") else self._only_game_beside(mod)

    def _with_needs(self, mod: Path, game: Path, after: tuple[Path, ...] = ()) -> tuple[Path, ...]:
        """Each mod that it needs, before it."""
        found: list[Path] = []
        folder = mod.parent.parent if mod.name.lower() in MAIN_FILES else mod.parent
        for name in self._texts_at(mod, "mod", "needs") if len(after) < LIMITS.chain_depth else ():
            beside = filter(self._exists, (folder / name / "mod.toml", folder / f"{name}.toml"))
            with suppress(Fault):
                needed = real_path(next(beside, None) or find_mod(name, game))
                if needed not in (mod, *after, *found):
                    found += self._with_needs(needed, game, (*after, *found, mod))
        return (*found, mod)
