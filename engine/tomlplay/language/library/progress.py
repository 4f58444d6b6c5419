"""A call of an action that waits and is not written out in its rule, as one that calls itself cannot be."""

from collections.abc import Sequence

from tomlplay.ecs.budget import Budget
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

    def copy(self) -> "Progress":
        return Progress(self.wait, self.ticks, self)


_NESTED = frozenset([list, dict, Progress])


def _copied_together(budget: Budget, *values: Item) -> list[Item]:
    """What several of them refer to is copied once, and so is still one collection."""
    copies: dict[int, Item] = {}
    unfinished: list[Item] = [whole := list(values)]
    for held in unfinished:
        is_table = isinstance(held, dict)
        if _NESTED.isdisjoint(map(type, held.values() if is_table else held)):
            continue
        for key, item in held.items() if is_table else enumerate(held):
            if type(item) in _NESTED:
                if id(item) not in copies:
                    budget.make(len(item))
                    unfinished.append(copies.setdefault(id(item), item.copy()))
                held[key] = copies[id(item)]
    return whole


PAUSED = Intrinsic("paused", lambda wait, ticks, *values: Progress(int(wait), ticks, values))
FINISHED = Intrinsic("finished", lambda *result: Progress(None, 0.0, result))
IS_PAUSED = Intrinsic("is_paused", lambda progress: progress.wait is not None)
TICKS = Intrinsic("ticks", lambda progress: progress.ticks)
COPIED_TOGETHER = Intrinsic("copied_together", _copied_together, "budget", grows=True)
PART = Intrinsic("part", lambda values, number: values[int(number)])
RESULT = Intrinsic("result", lambda progress: progress[0])
