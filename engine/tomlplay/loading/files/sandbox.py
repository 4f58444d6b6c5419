"""The folders that a game may read, and the one way to find a file in them."""

# ruff: noqa: PTH112, PTH113, PTH114, PTH208
# The tests in os.path say no to a name that is too long or out of reach, where those of Path raise.

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from tomlplay.base.faults import Fault, suggest
from tomlplay.base.paths import BUNDLED

_MAX_NAME = 1_000  # characters
_SEARCHED = 2_000  # files and folders looked at, under each folder, for a near spelling
_HINTS = 30  # missing files that get that search, which is slow


class Folders:
    """A game's folder, its mods' and the bundled ones. Names mean the same on every operating system."""

    def __init__(self, game: Path, mods: Sequence[Path] = ()) -> None:
        self.game = real_path(game)
        self.roots = list(dict.fromkeys(map(real_path, [*reversed(mods), game, BUNDLED / "assets"])))
        """Where assets are looked for, in order."""
        self._bundled = [real_path(BUNDLED / name) for name in ("data", "assets", "games")]
        self._misses = 0

    def find_asset(self, name: str) -> Path:
        """The file that a game calls `name`: a later mod's, else the game's, else a bundled one."""
        return self._find(name, self.roots, [*self.roots, *self._bundled])

    def find_include(self, name: str, including: Path, owner: Path) -> Path:
        """The file `name` beside the file `including`, else in the game's folder, else a bundled one.

        `owner` is the folder of the game or mod that is being read.
        """
        bases = [real_path(including.parent), self.game, self._bundled[0]]
        return self._find(name, list(dict.fromkeys(bases)), [real_path(owner), self.game, *self._bundled])

    def _find(self, name: str, bases: list[Path], allowed: list[Path]) -> Path:
        if found := _search(name, bases, allowed):
            return found
        self._misses += 1
        raise Fault(f"there is no file '{name}'", hint=_nearest(name, bases) if self._misses <= _HINTS else "")


def real_path(path: Path) -> Path:
    """Unlike `Path.resolve`, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def names_in(folder: Path) -> list[str]:
    """The names in a folder, in order; none if it cannot be read."""
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def _search(name: str, bases: list[Path], allowed: list[Path]) -> Path | None:
    written = name.replace("\\", "/")
    if re.search(r"[\x00-\x1f]", name):
        raise Fault(f"the file name '{name[:80]}' has a control character", hint="write / between folders, not \\")
    if not name or len(name) > _MAX_NAME:
        raise Fault("this file name is too long" if name else "this file name is empty")
    if re.match(r"/|~/|[A-Za-z]:", written):
        raise _outside(name, "is an absolute path")
    escapes, miscased = False, ""
    for base in bases:
        wanted = Path(os.path.normpath(base / written))
        root = next((root for root in allowed if wanted.is_relative_to(root)), None)
        if root is None:
            escapes = True
        elif found := _match(root, wanted.relative_to(root).parts):
            if _composed(str(found)) != _composed(str(wanted)):
                miscased = miscased or Path(os.path.relpath(found, base)).as_posix()
            elif not any(real_path(found).is_relative_to(root) for root in allowed):
                raise _outside(name, "is a link that leads outside the game's folder")
            elif os.path.isfile(found):
                return found
    if miscased:
        raise Fault(f"'{name}' differs from the file's name in letter case", hint=f"did you mean '{miscased}'?")
    if escapes:
        raise _outside(name, "is outside the game's folder")
    return None


def _nearest(name: str, bases: list[Path]) -> str:
    written = Path(name.replace("\\", "/").lower())
    files = [file for base in bases for file in islice(walk(base), _SEARCHED) if not file.endswith("/")]
    if same_stem := [file for file in files if Path(file).stem.lower() == written.stem]:
        return f"did you mean '{same_stem[0]}'?"
    return suggest(written.as_posix(), [file for file in files if file.lower().endswith(written.suffix)])


def _outside(name: str, problem: str) -> Fault:
    hint = "a game or mod reads only its own, its game's and the bundled files: copy the file into its folder"
    return Fault(f"'{name}' {problem}", hint=hint)


def _composed(name: str) -> str:
    """macOS stores an accent apart from its letter, and keyboards type them as one."""
    return unicodedata.normalize("NFC", name)


def _match(folder: Path, parts: tuple[str, ...]) -> Path | None:
    """The path as it is spelled on disk, in another letter case if need be."""
    for part in map(_composed, parts):
        names = {_composed(name): name for name in names_in(folder)}
        found = names.get(part) or next((names[name] for name in names if name.casefold() == part.casefold()), None)
        if found is None:
            return None
        folder /= found
    return folder


def walk(base: Path) -> Iterator[str]:
    """What is under `base`, shallowest first and without following links. Folders end in a slash."""
    prefixes = [""]
    for prefix in prefixes:
        for name in names_in(base / prefix):
            path = base / prefix / name
            if not os.path.isdir(path):
                yield prefix + name
            elif not name.startswith(".") and not os.path.islink(path):
                prefixes.append(f"{prefix}{name}/")
                yield prefixes[-1]
