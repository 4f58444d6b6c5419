"""A call of an action that waits and is not written out in its rule, as one that calls itself cannot be."""

from collections.abc import Sequence

from tomlplay.language.library.intrinsics import Intrinsic
from tomlplay.schema.collections import Item


class Progress(list[Item]):
    """The variables that the action keeps at a wait, in stored form. Once it has ended, its result alone."""

    __slots__ = ("ticks", "wait")

    def __init__(self, wait: int | None, ticks: float, values: Sequence[Item]) -> None:
        super().__init__(values)
        self.wait = wait
        """The number of the wait in the action."""
        self.ticks = ticks


PAUSED = Intrinsic("paused", lambda wait, ticks, *values: Progress(int(wait), ticks, values))
FINISHED = Intrinsic("finished", lambda *result: Progress(None, 0.0, result))
IS_PAUSED = Intrinsic("is_paused", lambda progress: progress.wait is not None)
TICKS = Intrinsic("ticks", lambda progress: progress.ticks)
RESULT = Intrinsic("result", lambda progress: progress[0])
