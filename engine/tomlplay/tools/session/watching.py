"""Tells which files have been saved."""

import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

_QUIET_MS = 20  # a save is over once its folder has been quiet for this long
_LONGEST_WAIT_MS = 100  # for that quiet


class Watcher:
    """Watches folders, not files: a watch on a file goes silent once an editor has replaced it."""

    def __init__(self, folders: Collection[Path]) -> None:
        self.folders = frozenset(folders)
        self.ready = threading.Event()
        """Set once no further change can be missed."""
        self._changes: SimpleQueue[set[Path]] = SimpleQueue()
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
            with suppress(OSError, RuntimeError):
                for changes in watchfiles.watch(
                    *self.folders,
                    watch_filter=None,
                    debounce=_LONGEST_WAIT_MS,
                    step=_QUIET_MS,
                    stop_event=self._stop,
                    rust_timeout=_LONGEST_WAIT_MS,
                    yield_on_timeout=True,
                    recursive=False,
                    force_polling=polling,
                    poll_delay_ms=_LONGEST_WAIT_MS,
                    ignore_permission_denied=True,
                ):
                    self.ready.set()
                    if changes:
                        self._changes.put({Path(path) for _, path in changes})
                return
