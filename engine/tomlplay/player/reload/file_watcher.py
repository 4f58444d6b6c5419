"""Tells which files have been saved."""

import os
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

from tomlplay.loading.files.sandbox import names_in

_QUIET_MS = 20  # a save is over once its folder has been quiet for this long
_LONGEST_WAIT_MS = 100  # for that quiet
_RECHECK_SECONDS = 2  # watchfiles polls times in whole seconds, so it misses a save that soon follows another


class FileWatcher:
    """Watches folders, not files: a watch on a file goes silent once an editor has replaced it."""

    def __init__(self, folders: Collection[Path]) -> None:
        self.folders = frozenset(folders)
        self.ready = threading.Event()
        """Set once no further change can be missed."""
        self._changes: SimpleQueue[set[Path]] = SimpleQueue()
        self._recent: dict[Path, tuple[int, int] | None] = {}
        self._recheck_until = 0.0
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="watcher", daemon=True)
        self._thread.start()

    def take(self) -> set[Path]:
        """What has been written, made or removed in the folders since the last call."""
        return {path for _ in range(self._changes.qsize()) for path in self._changes.get()}

    def close(self) -> None:
        self._stop.set()
        self._thread.join()

    def _watch(self) -> None:
        polling, heard, known = None, 0, self._listed()
        while not self._stop.is_set():
            missed_since, worked = heard, False
            with suppress(OSError, RuntimeError, UnicodeError):  # as when a file's name is not UTF-8
                for paths in self._batches(polling):
                    if missed_since and not worked:
                        paths |= self._written_since(missed_since) | (known - self._listed())
                    known -= paths
                    known.update(filter(os.path.lexists, paths))
                    heard, worked = time.time_ns(), True
                    self.ready.set()
                    if paths := paths or self._saved_again():
                        self._recent |= {path: _stamp(path) for path in paths}
                        self._recheck_until = time.monotonic() + _RECHECK_SECONDS
                        self._changes.put(paths)
            if not worked:  # the system's own notices can run out, as inotify's do
                self._stop.wait(_RECHECK_SECONDS if polling else 0)
                polling = True

    def _batches(self, polling: bool | None) -> Iterator[set[Path]]:
        """Changes as they come, and an empty set whenever there have been none for a moment."""
        import watchfiles

        for changes in watchfiles.watch(
            *(folder for folder in self.folders if os.access(folder, os.R_OK)),
            watch_filter=None,
            debounce=_LONGEST_WAIT_MS,
            step=_QUIET_MS,
            stop_event=self._stop,
            rust_timeout=_LONGEST_WAIT_MS,
            yield_on_timeout=True,
            recursive=False,
            force_polling=polling,
            poll_delay_ms=_LONGEST_WAIT_MS,
            ignore_permission_denied=bool(polling),  # it hides every failure to watch, whatever the cause
        ):
            yield {Path(path) for _, path in changes}

    def _listed(self) -> set[Path]:
        return {folder / name for folder in self.folders for name in names_in(folder)}

    def _written_since(self, nanoseconds: int) -> set[Path]:
        return {
            path for path in self._listed() if (_stamp(path) or [0])[0] > nanoseconds - _LONGEST_WAIT_MS * 1_000_000
        }

    def _saved_again(self) -> set[Path]:
        paths = {path for path, stamp in self._recent.items() if _stamp(path) != stamp}
        if time.monotonic() > self._recheck_until:
            self._recent.clear()
        return paths


def _stamp(path: Path) -> tuple[int, int] | None:
    """When a file was last written or moved, and its size. A folder has none, or a change would pass for a new one."""
    with suppress(OSError):
        if path.is_file():
            status = path.stat()
            return max(status.st_mtime_ns, status.st_ctime_ns), status.st_size
    return None
