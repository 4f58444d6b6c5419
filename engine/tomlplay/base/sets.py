"""Arrays as sets. numpy's `unique` and `isin` import its masked arrays at their first call, which drops frames."""

from typing import Any

import numpy as np


def distinct(values: Any) -> Any:
    """Each value once, in order."""
    values = np.sort(values, axis=None)
    first = np.ones(len(values), bool)
    first[1:] = values[1:] != values[:-1]
    return values[first]


def among(values: Any, others: Any, *, in_order: bool = False) -> Any:
    """A mask of the values that are among the others. `in_order` says that those are sorted already."""
    if not len(others):
        return np.zeros(np.shape(values), bool)
    others = others if in_order else np.sort(others)
    return others.take(others.searchsorted(values), mode="clip") == values


def runs(starts: Any, lengths: Any) -> Any:
    """Runs of consecutive numbers, end to end. One start may stand for all."""
    numbers = (starts - lengths.cumsum() + lengths).repeat(lengths)
    numbers += np.arange(len(numbers))
    return numbers
