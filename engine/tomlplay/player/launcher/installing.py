"""Copies games and mods that were dropped on the launcher into the player's folder. None of their code is run."""

import itertools
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from tomlplay.base.faults import Fault, cause_of
from tomlplay.base.limits import Limits
from tomlplay.base.paths import user_folder
from tomlplay.devtools.packaging.contents import Contents
from tomlplay.devtools.packaging.templates import with_mods_for
from tomlplay.devtools.packaging.writing import read, write_folder
from tomlplay.loading.files.archives import CLUTTER, MAX_MEMBERS, shown_path, unpack
from tomlplay.loading.files.folders import MAIN_FILES, same_name
from tomlplay.loading.files.sandbox import names_in, real_path
from tomlplay.loading.files.toml import read_toml
from tomlplay.loading.files.tree import Node

_DEEPEST = 3  # folders around a game or mod
_MOST_FOLDERS = 200  # that are looked into for one
_COPY_NUMBER = re.compile(r"( ?\(\d+\)| - Copy| copy)+$")  # as browsers and file managers add


@dataclass(frozen=True)
class Package:
    """One game or mod."""

    name: str
    """The folder that it goes in."""
    title: str
    main: Path
    contents: Contents
    is_mod: bool
    game: str = ""
    """The one that a mod says it is for, if it does."""
    version: str = ""
    is_guess: bool = False
    """Neither its name nor a `[mod]` says that it is a mod."""

    def renamed(self, name: str) -> "Package":
        return replace(self, name=name, contents=self.contents if self.is_mod else with_mods_for(name, self.contents))


def packages_in(dropped: Path, limits: Limits) -> list[Package]:
    """Those in a zip, a folder or a TOML file. Raises a fault if there is none."""
    try:
        if dropped.is_dir():
            mains = _main_files(dropped)
        elif dropped.suffix.lower() == ".zip":
            mains = _main_files(top := unpack(dropped, limits)) or _lone_file(top)
        elif dropped.suffix.lower() == ".toml":
            return [_package(dropped, limits, with_folder=dropped.name.lower() in MAIN_FILES)]
        else:
            raise Fault("it is not a zip, a folder or a .toml file")
        if not mains:
            raise Fault("there is no game.toml or mod.toml in it")
        return [_package(main, limits, with_folder=True) for main in mains]
    except OSError as error:
        raise Fault(cause_of(error)) from None


def _is_wanted(path: Path) -> bool:
    """macOS keeps a file's attributes in one called ._NAME."""
    return not (path.name in CLUTTER or path.name.startswith(("._", ".git")) or path.is_symlink())


def _levels(top: Path) -> Iterator[list[Path]]:
    """What is in a folder, then what is one folder further down, and so on."""
    folders = [top]
    for _ in range(_DEEPEST + 1):
        paths = [path for folder in folders for name in names_in(folder) if _is_wanted(path := folder / name)]
        yield paths
        folders = [path for path in paths if path.is_dir() and not path.name.startswith(".")][:_MOST_FOLDERS]


def _main_files(top: Path) -> list[Path]:
    """The outermost, since a game can hold mods."""
    for paths in _levels(top):
        mains = [path for path in paths if path.name.lower() in MAIN_FILES]
        if mains := list({path.parent: path for path in reversed(mains)}.values()):
            return sorted(mains)
    return []


def _lone_file(top: Path) -> list[Path]:
    for paths in _levels(top):
        if near := [path for path in paths if ".toml" in path.name.lower()]:
            if len(near) == 1 and near[0].suffix.lower() == ".toml":
                return near
            names = ", ".join(path.name for path in near[:4])
            raise Fault("there is no game.toml or mod.toml in it", hint=f"give the main file that name: it has {names}")
    return []


def _package(main: Path, limits: Limits, *, with_folder: bool) -> Package:
    tree, is_named = read_toml(main, limits, name=str(shown_path(main))), main.name.lower() in MAIN_FILES
    is_mod = main.name.lower() == "mod.toml" if is_named else _looks_like_mod(tree)
    name = real_path(main.parent).name if is_named else main.stem
    name = _COPY_NUMBER.sub("", name).strip(". ") or "unnamed"
    contents = _files_in(main.parent, limits) if with_folder else {}
    contents.pop(main.name, None)
    contents["mod.toml" if is_mod else "game.toml"] = main
    about = tree.text_entries("mod" if is_mod else "game")
    title, game, version = about.get("title") or name, about.get("game", ""), about.get("version", "")
    return Package(name, title, main, contents, is_mod, game, version, not (is_named or tree.find("mod")))


def _looks_like_mod(tree: Node) -> bool:
    """A mod can change scenes too, but it seldom names the game anew without saying that it is a mod."""
    return bool(tree.find("mod") or not (tree.find("game", "title") and (tree.find("scenes") or tree.find("include"))))


def _files_in(top: Path, limits: Limits) -> Contents:
    files: Contents = {}
    size = 0
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if _is_wanted(Path(folder, name))]
        for path in (Path(folder, name) for name in names):
            if _is_wanted(path) and path.is_file():
                files[path.relative_to(top).as_posix()], size = path, size + path.stat().st_size
        limits.check("asset_bytes", size, "bytes in it")
        if len(files) > MAX_MEMBERS:
            raise Fault(f"it holds more files than the limit of {MAX_MEMBERS:,}")
    return files


def namesake(name: str, folder: Path) -> Path | None:
    """What is in the folder under that name, whatever its form and letter case."""
    spellings = name, f"{name}.zip", f"{name}.toml"
    return next((folder / it for each in spellings for it in names_in(folder) if same_name(it, each)), None)


def is_installed_at(package: Package, place: Path, limits: Limits) -> bool:
    """Whether all its files are there, unchanged."""
    try:
        [there] = packages_in(place, limits)
        return all(
            name in there.contents and read(it) == read(there.contents[name]) for name, it in package.contents.items()
        )
    except (Fault, OSError, ValueError):
        return False


def install(package: Package, folder: Path, replacing: Path | None = None) -> Path | None:
    """It appears whole or not at all. Gives the place in the player's `replaced/` of what it replaces."""
    target, kept = folder / package.name, None
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".install-", dir=folder) as scratch:
            write_folder(package.contents, draft := Path(scratch, "draft"))
            if replacing:
                kept = Path(shutil.move(replacing, _place_aside(replacing)))
            try:
                if os.path.lexists(target):
                    raise Fault(f"{target} is in the way")
                draft.rename(target)
            except (Fault, OSError):
                if kept and replacing:
                    shutil.move(kept, replacing)
                raise
    except OSError as error:
        raise Fault(cause_of(error)) from None
    return kept


def _place_aside(path: Path) -> Path:
    """It keeps its name, so that dropping it on the launcher brings it back."""
    names = (f"{date.today()}{f'-{number}' * (number > 1)}" for number in itertools.count(1))
    places = (user_folder() / "replaced" / name / path.name for name in names)
    place = next(place for place in places if not os.path.lexists(place))
    place.parent.mkdir(parents=True, exist_ok=True)
    return place
