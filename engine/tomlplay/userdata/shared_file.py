"""A file that several processes share, read once and then changed by merging. Failures become notices."""

import math
import sys
import time
import zlib
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Self

from tomlplay.base.faults import cause_of, printable
from tomlplay.userdata.atomic import write_atomically
from tomlplay.userdata.entries import DecodedFile, EntryKey, FileEntries, decode, encode

AUTOSAVE_SECONDS = 1.0
LOCK_WAIT_SECONDS = 10.0


def _locked(path: Path, seconds: float) -> AbstractContextManager[object]:
    if sys.platform == "emscripten":  # a page has files of its own, and takes in other tabs' changes between frames
        return nullcontext()
    import filelock  # slow to import, and many runs never write

    return filelock.FileLock(path.with_suffix(".lock"), timeout=seconds)


class SharedFile(ABC):
    """Changes stay in memory until `autosave` or `flush`, or the end of a `with` block."""

    _format = 1

    def __init__(self, path: Path | None, holds: str) -> None:
        self.path = path
        """None if nothing is stored on disk."""
        self.notices: list[str] = []
        """What the player should be told, in plain words. Each is added once; clear the list after showing it."""
        self.dirty = False
        """Whether there are changes that are not on disk."""
        self._holds = holds
        self._told: set[str] = set()
        self._last_attempt = -math.inf

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.flush()

    def flush(self) -> bool:
        """Write the changes now. False if that failed: a notice says why, and the next flush tries again."""
        return not self.dirty or self._save(wait=True)

    def detach(self) -> None:
        """Write the changes so far, and keep all later ones in memory only."""
        self.flush()
        self.path = None

    def autosave(self) -> None:
        """Call this every frame: it writes at most once a second, and never waits for another process."""
        if self.dirty and time.monotonic() - self._last_attempt >= AUTOSAVE_SECONDS:
            self._save(wait=False)

    @staticmethod
    @abstractmethod
    def _is_valid(key: EntryKey, value: object) -> bool:
        """Whether such an entry belongs in this kind of file."""

    @abstractmethod
    def _with_changes(self, entries: FileEntries) -> FileEntries:
        """What is on disk now, with this process's unsaved changes."""

    @abstractmethod
    def _forget_changes(self) -> None:
        """The changes have reached the disk."""

    def _load(self) -> FileEntries:
        if self.path is None:
            return {}
        try:
            _, reading = self._read(self.path)
        except OSError as error:
            self._tell(f"Your {self._holds} could not be read from {self.path}: {cause_of(error)}.")
            return {}
        if reading.damaged:
            self.dirty = True
            if not self.flush():
                self._tell(f"The file of your {self._holds}, {self.path}, is damaged. What could be read is in use.")
        return reading.entries

    def _read(self, path: Path) -> tuple[bytes, DecodedFile]:
        """The file's bytes and entries. A damaged file gives its spare copy's entries, if that one is whole."""
        try:
            data = path.read_bytes()
        except FileNotFoundError:
            return b"", DecodedFile({})
        reading = decode(data, self._is_valid, self._format)
        if reading.newer:
            self._tell(
                f"Your {self._holds} in {path} come from a newer version of tomlplay, and are left as they are. "
                f"Update tomlplay to use them; until then, new {self._holds} are not saved."
            )
        elif reading.damaged:
            with suppress(OSError):
                spare = decode(path.with_suffix(".spare").read_bytes(), self._is_valid, self._format)
                if not spare.damaged and not spare.newer:
                    reading = DecodedFile(spare.entries, damaged=True)
        return data, reading

    def _save(self, *, wait: bool) -> bool:
        if self.path is not None and not self._save_under_lock(self.path, wait):
            return False
        self._forget_changes()
        self.dirty = False
        return True

    def _save_under_lock(self, path: Path, wait: bool) -> bool:
        cause = ""
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with _locked(path, LOCK_WAIT_SECONDS if wait else 0):
                return self._merge_into(path)
        except TimeoutError:
            cause = "another running game is keeping the file busy" if wait else ""
        except OSError as error:
            cause = cause_of(error)
        except NotImplementedError:  # how filelock says so, as on some network disks
            cause = "that disk cannot lock files"
        finally:
            self._last_attempt = time.monotonic()
        if cause:
            self._tell(f"Your new {self._holds} could not be saved to {path}: {cause}. Earlier ones are unchanged.")
        return False

    def _merge_into(self, path: Path) -> bool:
        old, reading = self._read(path)
        if reading.newer:
            return False
        new = encode(self._with_changes(reading.entries), self._format)
        if reading.damaged:
            aside = path.with_suffix(f".damaged-{zlib.crc32(old):08x}")
            write_atomically(aside, old)  # first: if it cannot be kept, it must not be replaced
            write_atomically(path, new)
            self._tell(
                f"The file of your {self._holds} was damaged. All that could be recovered has been kept, "
                f"and the damaged file is now {aside}."
            )
        else:
            write_atomically(path, new)
        spare = path.with_suffix(".spare")
        try:
            write_atomically(spare, new)
        except OSError:
            with suppress(OSError):
                spare.unlink()  # it is out of date, and would hide newer entries after damage
        return True

    def _tell(self, notice: str) -> None:
        if notice not in self._told:
            self._told.add(notice)
            self.notices.append(printable(notice))
