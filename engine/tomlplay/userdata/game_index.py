"""Which game each folder of scores and saves belongs to."""

import os
import shutil
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, fields, replace
from pathlib import Path

from tomlplay.userdata.entries import EntryKey, FileEntries
from tomlplay.userdata.folders import game_folder, stored_folder
from tomlplay.userdata.identity import GameIdentity, inode_at
from tomlplay.userdata.shared_file import SharedFile

_FIELDS = {field.name for field in fields(GameIdentity)}

_Games = dict[str, GameIdentity]


class GameIndex(SharedFile):
    """Gives each game a key for `game_folder` and the settings: its name, with a suffix if another game has that."""

    def __init__(self) -> None:
        super().__init__(stored_folder() / "games.toml", "list of games")
        self._entering: GameIdentity | None = None
        self._games = _games_in(self._load())

    def __contains__(self, key: str) -> bool:
        return key in self._games

    def key_of(self, game: GameIdentity) -> str:
        """Find the game, or enter it. Where it now lies and what it holds are noted, for when it has moved."""
        if self._games.get(_find(self._games, game)) != game:
            self._entering, self.dirty = game, True
            if not self.flush():
                self._games = _entered(self._games, game)
        return _find(self._games, game)

    @staticmethod
    def _is_valid(key: EntryKey, value: object) -> bool:
        return len(key) == 3 and key[0] == "games" and key[2] in _FIELDS and isinstance(value, str)

    def _with_changes(self, entries: FileEntries) -> FileEntries:
        games = _games_in(entries)
        if game := self._entering:
            if not _find(games, game):
                _migrate_shared_folder(game, _new_key(games, game))
            self._games = games = _entered(games, game)
        return {("games", key, field): text for key, each in games.items() for field, text in asdict(each).items()}

    def _forget_changes(self) -> None:
        self._entering = None


def _games_in(entries: FileEntries) -> _Games:
    tables: dict[str, dict[str, str]] = defaultdict(lambda: {"name": ""})
    for (_, key, field), text in entries.items():
        tables[key][field] = text
    return {key: GameIdentity(**table) for key, table in tables.items()}


def _candidates(games: _Games, game: GameIdentity) -> Iterator[str]:
    """The keys that may be the game's, the likeliest first."""
    peers = {key: other for key, other in games.items() if other.edition == game.edition}
    yield from (key for key, other in peers.items() if game.id and other.id == game.id)
    alike = {key: other for key, other in peers.items() if not other.id and other.could_be(game)}
    yield from (key for key, old in alike.items() if old.inode == game.inode != inode_at(old.location))
    yield from (key for key, other in alike.items() if other.location == game.location)
    gone = {key: other for key, other in alike.items() if not inode_at(other.location)}
    ranks = {key: (old.content == game.content, old.likeness(game), old.name == game.name) for key, old in gone.items()}
    yield from sorted(ranks, key=ranks.__getitem__, reverse=True)


def _find(games: _Games, game: GameIdentity) -> str:
    """The game's key, or "" if it has none. One under which nothing is stored gives way to one with files."""
    with_files = (key for key in _candidates(games, game) if os.path.isdir(game_folder(key)))  # noqa: PTH112
    return next(with_files, "") or next(_candidates(games, game), "")


def _new_key(games: _Games, game: GameIdentity) -> str:
    key = game.name
    while key in games or (key == game.name and game.edition):
        key = f"{game.name}/{zlib.crc32(ascii((key, game.id or game.location, game.edition)).encode()):08x}"
    return key


def _entered(games: _Games, game: GameIdentity) -> _Games:
    """A game with no id that lay where this one does has moved or gone."""

    def displaced(other: GameIdentity) -> bool:
        return not other.id and (other.location, other.edition) == (game.location, game.edition)

    key = _find(games, game) or _new_key(games, game)
    return {each: replace(other, location="") if displaced(other) else other for each, other in games.items()} | {
        key: game
    }


def _migrate_shared_folder(game: GameIdentity, key: str) -> None:
    """Release 0.1.0 kept one folder for all games of a name. Each that is old enough to have used it gets all of it."""
    shared = game_folder(game.name)
    original = stored_folder() / "from-0.1.0" / shared.name
    if key == game.name:
        _copy_folder(shared, original)
    elif not game.id and not game.edition and original.is_dir():
        main = Path(game.location)
        if min(main.stat().st_mtime, main.parent.stat().st_mtime) <= original.stat().st_mtime:
            _copy_folder(original, game_folder(key))


def _copy_folder(source: Path, target: Path) -> None:
    """The copy appears whole or not at all, dated now."""
    if source.is_dir() and not target.exists():
        target.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".copy-", dir=target.parent) as scratch:
            draft = shutil.copytree(source, Path(scratch, "copy"))
            os.utime(draft)
            draft.rename(target)
