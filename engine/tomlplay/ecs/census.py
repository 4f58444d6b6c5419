"""Finds the lists and tables that a run holds, for the limits `items`, `memory` and `total_text`."""

import inspect
from collections.abc import Iterable, Iterator
from typing import NamedTuple

GENERATED = "<generated>"
"""The file name of the code that rules are compiled to."""
LOCAL = "local"
"""How the Python names of a game's locals start there."""

_LONGEST_TUPLE = 64  # a longer list has items of one type, so the first tell what they all are
_PLAIN = frozenset([float, int, bool, tuple])
CONTAINER_BYTES, ITEM_BYTES = 64, 40


class Census(NamedTuple):
    containers: int
    items: int
    texts: list[str]

    @property
    def size(self) -> int:
        """Bytes, apart from the texts."""
        return self.containers * CONTAINER_BYTES + self.items * ITEM_BYTES


def take_census(values: Iterable[object]) -> Census:
    """Of the collections among some values, and among the locals of the game's code that is running."""
    waiting = [value for value in (*values, *_running_locals()) if isinstance(value, list | dict)]
    seen, items, texts = set[int](), 0, list[str]()
    while waiting:
        if id(held := waiting.pop()) in seen:
            continue
        seen.add(id(held))
        items += len(held)
        if isinstance(held, dict):
            held = [*held, *held.values()]
        elif _PLAIN.issuperset(map(type, held[:_LONGEST_TUPLE])):
            continue
        for item in held:
            if isinstance(item, str):
                texts.append(item)
            elif isinstance(item, list | dict):
                waiting.append(item)
    return Census(len(seen), items, texts)


def _running_locals() -> Iterator[object]:
    frame = inspect.currentframe()
    while frame:
        if frame.f_code.co_filename == GENERATED:
            yield from (value for name, value in frame.f_locals.items() if name.startswith(LOCAL))
        frame = frame.f_back
