"""The installed games and their mods, as a person chooses among them."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from tomlplay.base.faults import Fault, Report
from tomlplay.base.limits import Limits
from tomlplay.base.paths import BUNDLED
from tomlplay.language.library.numbers import number_text
from tomlplay.loading.files.folders import find_game, installed_games, installed_mods, name_of, place_of, same_name
from tomlplay.loading.merging.identity import game_texts
from tomlplay.loading.merging.mod_headers import ModInfo, read_mod_info
from tomlplay.loading.merging.mods import Merged, load_tree
from tomlplay.media.images import AssetBudget, image_size
from tomlplay.persistence.records import has_records, key_of, mod_label, reset_records
from tomlplay.player.wording import translated_description
from tomlplay.translation.codes import languages_wanted
from tomlplay.userdata import PlayerSettings, Store, game_folder


@dataclass(frozen=True)
class Picture:
    path: Path
    size: tuple[int, int]


class CatalogEntry:
    """One game. It is read in steps, each slower than the last: `read_title`, `read` and `check`."""

    def __init__(self, name: str, path: Path, settings: PlayerSettings, limits: Limits) -> None:
        self.name, self.path = name, path
        self.is_bundled = path.is_relative_to(BUNDLED / "games")
        self._settings, self._limits = settings, limits
        self.title, self.description, self.id = name, "", ""
        self.fault: Fault | None = None
        self.has_title = self.is_read = self.has_records = False
        self.checked = False
        """Whether `fault` holds for the mods that are on."""
        self.best: float | None = None
        self.best_table = ""
        """In a game with several tables that rank by score, the title of the last that holds the best."""
        self.picture: Picture | None = None
        self._key = ""  # what its scores and settings are stored under, if its files can be read
        self._tables: dict[str, str] = {}

    def read_title(self) -> Merged | None:
        """Read the game's TOML, and nothing of the player's."""
        self.has_title = True
        try:
            merged = load_tree(self.path, (), (), self._limits, Report())
        except Fault as fault:
            self.fault = fault
            return None
        about = game_texts(merged.root)
        self.title, self.description = about.get("title") or self.name, about.get("description", "")
        if merged.language_files:
            wanted = languages_wanted(self._settings)
            self.description = translated_description(merged, self.description, wanted, self._limits)
        self.id = merged.identity.id and f"{merged.identity.id}/{merged.identity.edition}"
        return merged

    def read(self) -> None:
        """Find its picture and its best score too."""
        if self.is_read:
            return
        self.is_read = True
        if merged := self.read_title():
            self._key, self._tables = key_of(merged, self._settings), _table_titles(merged)
            try:
                if image := game_texts(merged.root).get("image"):
                    file = merged.folders.find_asset(image)
                    self.picture = Picture(file, image_size(file, AssetBudget(self._limits)))
            except Fault as fault:
                self.fault = fault
        self._read_best()

    @property
    def place(self) -> Path:
        """Its folder, or its one file."""
        return place_of(self.path)

    @cached_property
    def available(self) -> dict[str, ModInfo]:
        """Each mod by name. One that cannot be read is here too, so that switching it on shows its fault."""
        found = {}
        with suppress(Fault):
            main = find_game(self.path, self._limits)
            for name, path in installed_mods(main).items():
                found[name] = ModInfo(name_of(path), name, path)
                with suppress(Fault):
                    found[name] = replace(read_mod_info(path, main, self._limits), path=path)  # a zip stays one
        return found

    @property
    def enabled(self) -> list[str]:
        """The mods that are on, in the order in which they apply."""
        return [name for name in self._settings.mods(self._key or self.name) if name in self.available]

    @cached_property
    def mods(self) -> list[str]:
        """Every mod, in the order shown, which is also the order in which those that are on apply."""
        return list(dict.fromkeys([*self.enabled, *self.available]))

    def toggle(self, mod: str) -> None:
        """Switch a mod off, or on together with the mods that it needs."""
        if mod in self.enabled:
            self._enable(set(self.enabled) - {mod})
            return
        wanted = [mod]
        for name in wanted:
            needs = self.available[name].needs
            for need in [each for each in self.mods if any(same_name(each, need) for need in needs)]:
                wanted += [need] * (need not in wanted)
                if self.mods.index(need) > self.mods.index(name):
                    self._place(need, self.mods.index(name))
        self._enable({*self.enabled, *wanted})

    def move(self, mod: str, by: int) -> None:
        """Move a mod that is on past the one before it (-1) or after it (1)."""
        enabled = self.enabled
        if mod in enabled and 0 <= (place := enabled.index(mod) + by) < len(enabled):
            self._place(mod, self.mods.index(enabled[place]))
            self._enable(set(enabled))

    def _place(self, mod: str, row: int) -> None:
        self.mods.insert(row, self.mods.pop(self.mods.index(mod)))

    def _enable(self, mods: set[str]) -> None:
        self._settings.set_mods(self._key or self.name, [mod for mod in self.mods if mod in mods])
        self.checked = False
        self._read_best()

    def reset(self) -> Path:
        """Put aside the scores and saves of the game with the mods that are on, and give where they went."""
        assert self._folder
        aside = reset_records(self._folder)
        self._read_best()
        return aside

    def _read_best(self) -> None:
        infos = (self.available[name] for name in self.enabled)
        mods = (mod_label(mod, self._key, self.path) for mod in infos if not mod.only_translates)
        self._folder = game_folder(self._key, mods) if self._key else None
        self.has_records = bool(self._folder and has_records(self._folder))
        store = Store(self._folder)
        self.best, stored = store.best_score, store.export()["tables"]
        holders = [name for name in self._tables if any(row.get("score") == self.best for row in stored.get(name, ()))]
        self.best_table = self._tables[holders[-1]] if holders and len(self._tables) > 1 else ""
        self._settings.notices += store.notices

    def check(self) -> None:
        """Load the game with its mods to see whether it has a fault. None of its own Python is run."""
        from tomlplay.runtime.load import fault_without_python

        self.checked, self.fault = True, fault_without_python(self.path, self.enabled_files, self._limits)

    @property
    def enabled_files(self) -> list[Path]:
        return [self.available[name].path for name in self.enabled]


def _table_titles(merged: Merged) -> dict[str, str]:
    """Those of the tables that rank by score."""
    titles = {}
    for name, table in merged.root.entries("scoring", "tables").items():
        keys = {key: node.value for key, node in table.entries().items()}
        if keys.get("by", "score") == "score":
            titles[name] = str(keys.get("title") or name.replace("_", " ").capitalize())
    return titles


def twins_of(entry: CatalogEntry, entries: list[CatalogEntry]) -> list[CatalogEntry]:
    """The other games, of those read so far, that have its `game.id` or its title. The former come first."""
    others = [other for other in entries if other.has_title and other is not entry and entry.has_title]
    same_id = [other for other in others if entry.id and other.id == entry.id]
    return same_id + [other for other in others if other.title == entry.title and other not in same_id]


def list_catalog(settings: PlayerSettings, limits: Limits) -> list[CatalogEntry]:
    """The bundled games, and then the user's, all yet to be read."""
    return [CatalogEntry(name, path, settings, limits) for name, path in installed_games().items()]


def read_catalog(settings: PlayerSettings, limits: Limits) -> list[CatalogEntry]:
    for entry in (entries := list_catalog(settings, limits)):
        entry.read()
    return entries


def score_text(score: float) -> str:
    return number_text(score, ",", decimals=2)
