"""The types of the engine's arrays, and the one array operation that numpy lacks."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
"""An array whose dtype depends on the caller."""
Floats: TypeAlias = NDArray[np.float64]
"""An array of float64, as a column of numbers is."""
Ints: TypeAlias = NDArray[np.int64]
"""Entities' ids, and other whole numbers that are no indices."""
Indices: TypeAlias = NDArray[np.intp]
"""An array of positions in another array."""
Mask: TypeAlias = NDArray[np.bool_]
"""An array of bools."""
Selector: TypeAlias = slice | Indices | Mask
"""What picks some elements of an array."""


def concat_ranges(starts: Indices | int, lengths: Indices) -> Indices:
    """`range(start, start + length)` for each pair, end to end. One start may stand for all."""
    numbers: Indices = (starts - lengths.cumsum() + lengths).repeat(lengths)
    numbers += np.arange(len(numbers))
    return numbers
