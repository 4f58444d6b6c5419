"""Keeps ticks at their rate, whatever the frame rate."""

import time
from collections.abc import Callable, Iterator

_MOST_OWED = 0.25  # seconds; after a longer stall the game goes on from where it was
_MOST_WORK = 0.05  # seconds of ticking in a frame; a game too heavy for the machine slows down but still answers


class Pacer:
    def __init__(self, clock: Callable[[], float] = time.perf_counter) -> None:
        self._clock = clock
        self._last: float | None = None
        self._owed = 0.0  # ticks

    @property
    def blend(self) -> float:
        """How far the present lies between the last tick and the next, from 0 to 1."""
        return self._owed % 1

    def ticks(self, rate: float) -> Iterator[None]:
        """Yield once for each tick that is due."""
        start = self._clock()
        self._owed += min(start - self._last, _MOST_OWED) * rate if self._last is not None else 0
        self._last = start
        due, self._owed = divmod(self._owed, 1)
        for _ in range(int(due)):
            yield
            if self._clock() - start > _MOST_WORK:
                break
