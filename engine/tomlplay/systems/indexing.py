"""Look-ups in arrays that several systems share."""

import numpy as np
from numpy.typing import NDArray

from tomlplay.arrays import Indices, Ints


def rows_among(ids: Ints, by_id: Indices, wanted: Ints) -> Indices:
    """Where each wanted id is among `ids`, which `by_id` sorts, or -1."""
    rows = by_id.take(ids.searchsorted(wanted, sorter=by_id), mode="clip")
    return np.where(ids.take(rows) == wanted, rows, -1)


def cover_counts(
    shape: tuple[int, int], left: Indices, right: Indices, top: Indices, bottom: Indices
) -> NDArray[np.int32]:
    """How many boxes cover each cell of a grid. A box's right and bottom are just past it."""
    cover = np.zeros((shape[0] + 1, shape[1] + 1), np.int32)  # each box's corners, which running sums fill in
    for row, column, sign in ((top, left, 1), (top, right, -1), (bottom, left, -1), (bottom, right, 1)):
        np.add.at(cover, (row, column), np.int32(sign))
    return cover.cumsum(0, out=cover).cumsum(1, out=cover)[:-1, :-1]
