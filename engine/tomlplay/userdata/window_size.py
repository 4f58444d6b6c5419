"""The size that the player has given the window."""

from pathlib import Path

from tomlplay.userdata.entries import EntryKey, FileEntries
from tomlplay.userdata.shared_file import SharedFile

_SIDES = (("size", "width"), ("size", "height"))


class WindowSize(SharedFile):
    """In `folder` or, without one, in memory only. It suits one computer's monitor, so it is not among the settings."""

    def __init__(self, folder: Path | None = None) -> None:
        super().__init__(folder / "window.toml" if folder else None, "window size")
        self._changes: FileEntries = {}
        self._entries = self._load()

    def get(self) -> tuple[int, int] | None:
        width, height = map(self._entries.get, _SIDES)
        return (width, height) if width and height else None

    def set(self, size: tuple[int, int]) -> None:
        if size != self.get():
            self._entries = self._changes = dict(zip(_SIDES, size, strict=True))
            self.dirty = True

    @staticmethod
    def _is_valid(key: EntryKey, value: object) -> bool:
        return key in _SIDES and type(value) is int and value > 0

    def _with_changes(self, entries: FileEntries) -> FileEntries:
        return entries | self._changes

    def _forget_changes(self) -> None:
        self._changes = {}
