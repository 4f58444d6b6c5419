"""Tells which files have been saved."""

import os
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

_QUIET_MS = 20  # a save is over once its folder has been quiet for this long
_LONGEST_WAIT_MS = 100  # for that quiet
_RECHECK_SECONDS = 2  # watchfiles polls times in whole seconds, so it misses a save that soon follows another


class Watcher:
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
        import watchfiles

        for polling in (None, True):  # the system's own notices can run out, as inotify's do
            with suppress(OSError, RuntimeError, UnicodeError):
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
                    self.ready.set()
                    if paths := {Path(path) for _, path in changes} or self._saved_again():
                        self._recent |= {path: _stamp(path) for path in paths}
                        self._recheck_until = time.monotonic() + _RECHECK_SECONDS
                        self._changes.put(paths)
                return

    def _saved_again(self) -> set[Path]:
        paths = {path for path, stamp in self._recent.items() if _stamp(path) != stamp}
        if time.monotonic() > self._recheck_until:
            self._recent.clear()
        return paths


def _stamp(path: Path) -> tuple[int, int] | None:
    """The time and size of a file. A folder has none: a change to it would pass for its being made anew."""
    with suppress(OSError):
        if path.is_file():
            status = path.stat()
            return status.st_mtime_ns, status.st_size
    return None
