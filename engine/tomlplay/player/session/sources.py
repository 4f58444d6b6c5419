"""A game's files: loading them, asking before their Python runs, and noticing that they have changed."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.base.faults import Fault, Place, Source, errors_in
from tomlplay.base.limits import Limits
from tomlplay.loading.files.archives import outer_file, shown_path
from tomlplay.loading.files.folders import find_game, find_mod
from tomlplay.loading.files.languages import FOLDER as LANGUAGES
from tomlplay.loading.files.languages import is_language_file
from tomlplay.loading.files.sandbox import real_path
from tomlplay.media.images import AssetBudget
from tomlplay.media.texels import load_texels
from tomlplay.persistence.records import Records
from tomlplay.runtime.load import Loaded, load_game
from tomlplay.userdata import PlayerSettings

if TYPE_CHECKING:
    from tomlplay.player.reload.file_watcher import FileWatcher

_CLOCK_STEP = 0.01  # seconds by which a file's time can lag behind the clock
_MOST_SUBFOLDERS = 200  # watched under the folder of a game or mod, for files that are yet to be made


@dataclass(frozen=True)
class PlayOptions:
    """What to play, and how."""

    game: str | Path
    mods: Sequence[str | Path] = ()
    sets: Sequence[str] = ()
    limits: Limits = field(default_factory=Limits)
    allow_plugins: bool = False
    seed: int | None = None
    """None gives each run a new one."""
    record: Path | None = None
    replay: Path | None = None
    reload: bool = True
    open_sources: "Callable[[PlayOptions, PlayerSettings], Sources] | None" = None
    """Takes the place of `Sources`, where the files are edited by other means than saving them."""


class Sources:
    def __init__(self, options: PlayOptions, settings: PlayerSettings) -> None:
        self._options, self._settings = options, settings
        self.unapproved: dict[Path, str] = {}
        """The Python files that the last load did not run for want of consent, with their digests."""
        self.records: Records | None = None
        """Where the scores and saves of the last load go, if that does not follow from its files."""
        self._loaded: Loaded | None = None
        self._failed = False
        self._files: set[Path] = set()
        self._folders: set[Path] = set()
        self._watcher: FileWatcher | None = None
        self._unwatched_since: float | None = time.time()
        self._asset_count = -1  # when the folders were last listed

    def load(self, changed: Iterable[Path] = ()) -> Loaded:
        """Read the game afresh. The `changed` images are decoded too, so that a half-written one is a fault here."""
        options, self.unapproved, self._failed, self._asset_count = self._options, {}, True, -1
        try:
            loaded = load_game(options.game, options.mods, options.sets, limits=options.limits, consent=self._consent)
            for path in set(map(real_path, (*loaded.merged.files, *loaded.merged.language_files))).intersection(
                changed
            ):
                if _is_empty(path):  # valid TOML, but surely a save that is under way
                    raise Fault("this file is empty", Place(Source(str(path), "")), "if you mean it, put a # in it")
            images = {real_path(path) for (category, _), path in loaded.plan.assets.items() if category == "image"}
            for path in images.intersection(changed):
                next(load_texels(path, AssetBudget(options.limits)))
        except Fault as fault:
            named = (Path(error.place.source.name) for error in errors_in(fault) if error.place)
            self._files.update(filter(os.path.isfile, named))
            raise
        self._loaded, self._failed, self._files = loaded, False, set(loaded.plugin_files)
        return loaded

    def approve(self) -> None:
        for path, digest in self.unapproved.items():
            self._settings.set_consent(path, digest)

    def take_changes(self) -> set[Path]:
        """The game's files that were saved since the last call. The first call starts the watching."""
        assets = self._loaded.plan.assets if self._loaded else {}
        changes = self._watcher.take() if self._watcher else set()
        remade = not changes.isdisjoint(self._folders)
        if self._asset_count != len(assets) or remade or any(map(os.path.isdir, changes)):
            self._asset_count = len(assets)
            self._watch(assets.values(), afresh=remade)
        if self._unwatched_since and self._watcher and self._watcher.ready.is_set():
            changes |= {path for path in self._files if self._failed or _touched_since(self._unwatched_since, path)}
            self._unwatched_since = None
        if not changes:
            return changes
        if self._failed:  # what mends it may be a file that is not known yet
            return {path for path in changes if not path.name.startswith(".")}
        names = {path.name for path in assets.values()}  # a new file can take the place of a bundled one
        warnings = [warning.message for warning in self._loaded.warnings] if self._loaded else []
        names |= {path.name for path in changes if any(f"{path.name}'" in it for it in warnings)}  # it was missing
        known = self._files | self._folders
        return {it for it in changes if it in known or it.name in (*names, LANGUAGES) or is_language_file(it)}

    def lets_quit(self, has_been_played: bool) -> bool:
        """Whether the stage ends with a game that quits, before or after any press has reached it."""
        return True

    def keep_mod(self, file: Path, loaded: Loaded) -> str:
        """The inspector has written its changes there. Gives what to tell the player."""
        options = " ".join(f"--mod {name}" for name in (*(mod.name for mod in loaded.merged.mods), file.stem))
        return f"Saved as {file}. Switch it on in the launcher, or play with {options}"

    def close(self) -> None:
        if self._watcher:
            self._watcher.close()

    def _consent(self, path: Path, digest: str) -> bool:
        self._files.add(path)
        if self._options.allow_plugins or self._settings.has_consent(shown_path(path), digest):
            return True
        self.unapproved[shown_path(path)] = digest
        return False

    def _watch(self, assets: Iterable[Path], afresh: bool) -> None:
        from tomlplay.player.reload.file_watcher import FileWatcher

        mains = self._main_files()
        files = [*self._files, *mains, *assets]
        if self._loaded:
            files += [*self._loaded.merged.files, *self._loaded.merged.language_files]
        self._files = {real_path(outer_file(path)) for path in files}
        self._folders |= {path.parent for path in self._files}
        roots = [real_path(main.parent) for main in mains if main.stem in ("game", "mod") and shown_path(main) == main]
        inner = {folder for root in roots for folder in islice(_subfolders(root), _MOST_SUBFOLDERS)}
        # A folder that is gone is awaited in the nearest one above it.
        wanted = {next(filter(os.path.isdir, (folder, *folder.parents))) for folder in self._folders | inner}
        if afresh or not self._watcher or wanted != self._watcher.folders:
            self._unwatched_since = self._unwatched_since or time.time()
            self._watcher, old = FileWatcher(wanted), self._watcher
            if old:
                old.close()

    def _main_files(self) -> list[Path]:
        found = []
        with suppress(Fault):
            found.append(find_game(self._options.game, self._options.limits))
            for mod in self._options.mods:
                found.append(find_mod(mod, found[0], self._options.limits))
        return found


def _is_empty(path: Path) -> bool:
    with suppress(OSError):
        return not path.stat().st_size
    return True


def _touched_since(moment: float, path: Path) -> bool:
    with suppress(OSError):
        return moment - _CLOCK_STEP <= path.stat().st_mtime <= time.time()
    return True


def _subfolders(root: Path) -> Iterable[Path]:
    for folder, names, _ in os.walk(root):
        names[:] = [name for name in names if not name.startswith((".", "__"))]
        yield Path(folder)
