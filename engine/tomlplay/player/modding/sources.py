"""Gives a stage its game with a link's mod and the visitor's edits on, and keeps their scores apart."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.base.faults import Fault, errors_in
from tomlplay.loading.files.folders import find_game, find_mod, name_of
from tomlplay.persistence.records import Records, key_of, records_folder
from tomlplay.player.modding.drafts import Drafts
from tomlplay.player.modding.links import SharedMod
from tomlplay.player.session.sources import PlayOptions, Sources
from tomlplay.runtime.load import Loaded
from tomlplay.userdata import PlayerSettings

if TYPE_CHECKING:
    from tomlplay.player.modding.working_copy import WorkingCopy


class ModdedSources(Sources):
    """Until there is a link or an edit, the game is played from its own files."""

    def __init__(self, options: PlayOptions, settings: PlayerSettings, link: SharedMod | None, scratch: Path) -> None:
        super().__init__(options, settings)
        self._game, self._scratch = find_game(options.game, options.limits), scratch
        self.link = link if link and link.game == name_of(self._game) else None
        self.drafts = Drafts(name_of(self._game), self.link.digest if self.link else "")
        self.refusal: Fault | None = None
        """Why the link's mod is not on."""
        self.is_edited = False
        """Whether any edit has reached this run. Undoing it does not make the run the original's again."""
        self.is_in_editor = False
        self.revision = 0
        """Counts the changes to the texts that the editor on screen has not made itself."""
        self._waiting: Loaded | None = None
        self._changed: set[Path] = set()  # since the last load that worked
        self._due: set[Path] = set()  # in the game that is waiting

    @cached_property
    def copy(self) -> "WorkingCopy":
        from tomlplay.player.modding.working_copy import WorkingCopy

        options = self._options
        mods = [find_mod(mod, self._game, options.limits) for mod in options.mods]
        return WorkingCopy(self._game, mods, self.link, options.limits, self._scratch)

    def load(self, changed: Iterable[Path] = ()) -> Loaded:
        loaded, self._waiting = self._waiting or self._first_load(), None
        return loaded

    def _first_load(self) -> Loaded:
        """As much as loads: with the edits, or with the link's mod alone, or else the original."""
        if self.drafts and self.drafts.is_on:
            with suppress(Fault):
                self.take_drafts()
                return self._load_copy()
        if self.link:
            try:
                for name, text in self.copy.unedited.items():
                    self.copy.write(name, text)
                return self._load_copy()
            except Fault as fault:
                self.refusal, self.link, self.drafts = errors_in(fault)[0], None, Drafts(name_of(self._game))
                vars(self).pop("copy", None)
                return self._first_load()
        return super().load()

    def _load_copy(self) -> Loaded:
        copy = self.copy
        loaded, was_edited = copy.load(), self.is_edited
        self.is_edited |= copy.texts != copy.unedited
        self._changed = set()
        if not self.records or self.is_edited != was_edited:
            key = key_of(copy.original, self._settings)
            labels = [f"link {self.link.digest}"] if self.link else []
            self.records = Records(key, records_folder(copy.original, key, labels + ["edited here"] * self.is_edited))
        return loaded

    def take_drafts(self) -> None:
        for name, text in self.drafts.read(self.copy.unedited).items():
            self._write(name, text)
        self.revision += 1

    def edit(self, name: str, text: str) -> None:
        """It is stored at once, and played after `apply`."""
        self.drafts.write(name, self.copy.unedited[name], text)
        self._write(name, text)

    def _write(self, name: str, text: str) -> None:
        if text != self.copy.texts[name]:
            self.copy.write(name, text)
            self._changed.add(self.copy.path_of(name))

    def apply(self) -> None:
        """Have the game take up any new edits at its next frame. After a fault, it runs on as it was."""
        if self._changed and (self.is_edited or self.copy.texts != self.copy.unedited):
            changed, self._waiting = self._changed, self._load_copy()
            self._due |= changed

    def take_changes(self) -> set[Path]:
        due, self._due = self._due, set()
        return due

    def lets_quit(self, has_been_played: bool) -> bool:
        """Otherwise a change that quits at once would leave no way to turn it off or mend it."""
        return not self.is_in_editor and (has_been_played or not (self.link or self.is_edited))

    def keep_mod(self, file: Path, loaded: Loaded) -> str:
        from tomlplay.player.modding.tweaking import with_tweaks

        if not self.is_edited:
            self.take_drafts()
        try:
            texts = with_tweaks(self.copy, file.read_text("utf-8"))
        finally:
            file.unlink()
        for name, text in texts.items():
            self.edit(name, text)
        self.drafts.is_on, self.revision = True, self.revision + 1
        self.apply()
        return "Written into the game's files. Share and Download are under Edit."
