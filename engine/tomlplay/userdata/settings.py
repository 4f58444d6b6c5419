"""The player's own choices, shared by every game."""

from collections.abc import Iterable
from pathlib import Path

from tomlplay.userdata.entries import EntryKey, FileEntries
from tomlplay.userdata.shared_file import SharedFile

CHANNELS = ("master", "music", "effects")

_MUTED = ("sound", "muted")
_FULLSCREEN = ("window", "fullscreen")
_LANGUAGE = ("text", "language")
_LAST_GAME = ("launcher", "game")


class PlayerSettings(SharedFile):
    """The settings in `folder` (the user's folder) or, without one, in memory only.

    A change is saved at once, but for a volume: a slider changes that every frame, so it waits for `autosave`
    or `flush`. Only changed settings are written, so two running games do not undo each other's.
    """

    _format = 2  # which added the language, `keys` and `launcher`

    def __init__(self, folder: Path | None = None) -> None:
        super().__init__(folder / "settings.toml" if folder else None, "settings")
        self._changes: FileEntries = {}  # None removes an entry
        self._entries = self._load()
        self.language_for_now = ""
        """As `--language` gives it. It is not stored, and holds until the player chooses another."""
        self.layout: dict[str, str] = {}
        """What the player's keyboard prints on each key that differs from the US one. It is not stored."""

    def volume(self, channel: str) -> float:
        """From 0 to 1, for one of `CHANNELS`."""
        return float(self._entries.get(("volumes", channel), 1.0))

    def set_volume(self, channel: str, volume: float) -> None:
        volume = min(1.0, max(0.0, float(volume)))
        if volume != self.volume(channel):
            self._change(("volumes", channel), volume)

    @property
    def muted(self) -> bool:
        return bool(self._entries.get(_MUTED))

    @muted.setter
    def muted(self, muted: bool) -> None:
        self._save_change(_MUTED, bool(muted))

    @property
    def fullscreen(self) -> bool:
        return bool(self._entries.get(_FULLSCREEN))

    @fullscreen.setter
    def fullscreen(self, fullscreen: bool) -> None:
        self._save_change(_FULLSCREEN, bool(fullscreen))

    @property
    def language(self) -> str:
        """The code of the one that the player has chosen, if any."""
        return str(self._entries.get(_LANGUAGE, ""))

    @language.setter
    def language(self, code: str) -> None:
        self.language_for_now = ""
        self._save_change(_LANGUAGE, code)

    @property
    def last_game(self) -> str:
        """The name of the one that was last chosen in the launcher."""
        return str(self._entries.get(_LAST_GAME, ""))

    @last_game.setter
    def last_game(self, name: str) -> None:
        self._save_change(_LAST_GAME, name)

    def bindings(self, game: str) -> dict[str, list[str]]:
        """The keys of each action that the player has rebound.

        `keys` holds them by their places. Format 1 had `bindings`, by what is printed on them, which the layout tells.
        """
        places = {printed: place for place, printed in self.layout.items()}
        earlier, later = (
            {key[2]: list(keys) for key, keys in self._entries.items() if key[:2] == (table, game)}
            for table in ("bindings", "keys")
        )
        return {action: [places.get(key, key) for key in keys] for action, keys in earlier.items()} | later

    def rebind(self, game: str, action: str, keys: Iterable[str] | None) -> None:
        """Give an action other keys or, with None, the game's own again."""
        for table, value in (("bindings", None), ("keys", None if keys is None else list(keys))):
            if value != self._entries.get((table, game, action)):
                self._change((table, game, action), value)
        self.flush()

    def mods(self, game: str) -> list[str]:
        """The enabled mods, in the order in which they apply."""
        return list(self._entries.get(("mods", game), ()))

    def set_mods(self, game: str, mods: Iterable[str]) -> None:
        self._save_change(("mods", game), list(mods) or None)

    def has_consent(self, plugin: Path, digest: str) -> bool:
        """Whether the player agreed to run this file, with the very content that has this digest."""
        return self._entries.get(_consent_key(plugin)) == digest

    def set_consent(self, plugin: Path, digest: str | None) -> None:
        """Remember consent or, with None, withdraw it."""
        self._save_change(_consent_key(plugin), digest)

    def _change(self, key: EntryKey, value: object) -> None:
        self._changes[key] = value
        self._entries = self._with_changes(self._entries)
        self.dirty = True

    def _save_change(self, key: EntryKey, value: object) -> None:
        if value != self._entries.get(key):
            self._change(key, value)
            self.flush()

    @staticmethod
    def _is_valid(key: EntryKey, value: object) -> bool:
        match key:
            case ("volumes", _):
                return isinstance(value, int | float) and 0 <= value <= 1
            case ("bindings" | "keys", _, _) | ("mods", _):
                return isinstance(value, list) and all(isinstance(item, str) for item in value)
            case ("plugins", _) | ("text", "language") | ("launcher", "game"):
                return isinstance(value, str)
        return key in (_MUTED, _FULLSCREEN) and isinstance(value, bool)

    def _with_changes(self, entries: FileEntries) -> FileEntries:
        return {key: value for key, value in (entries | self._changes).items() if value is not None}

    def _forget_changes(self) -> None:
        self._changes.clear()


def _consent_key(plugin: Path) -> EntryKey:
    return "plugins", str(plugin.resolve())
