"""Looks for garbage only while the editor is silent, since that stops every thread, and each check leaves much."""

import asyncio
import gc

_SILENCE = 2.0  # seconds
_FEWEST_OBJECTS = 20_000  # new ones that are worth a search
_MOST_OBJECTS = 2_000_000  # past which it no longer waits: about 300 MB


class Collector:
    def __init__(self) -> None:
        gc.disable()
        self._timer: asyncio.TimerHandle | None = None

    def postpone(self) -> None:
        if self._timer:
            self._timer.cancel()
        delay = _SILENCE * (gc.get_count()[0] < _MOST_OBJECTS)
        self._timer = asyncio.get_running_loop().call_later(delay, self._collect)

    def _collect(self) -> None:
        if gc.get_count()[0] > _FEWEST_OBJECTS:
            gc.collect()
