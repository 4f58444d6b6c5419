"""Puts tiles in an order that looks the same as theirs, and is quick to draw.

The renderer starts a new call wherever the picture changes to one on another page of its atlas, and an animation has
its whole batch sent again. So like tiles are brought together, as far as those that overlap let them.
"""

import itertools

import numpy as np

from tomlplay.arrays import Array, Floats, Indices, concat_ranges

_WIDEST = 8  # squares across the largest tile, in the grid that finds overlaps
_HAIR = 1e-6


def gathered(groups: Array, boxes: Floats, cell: tuple[float, float]) -> Indices:
    """An order with few changes of group. `boxes` are as in `Stamps`, from the corner of any cell."""
    count = groups.max(initial=0) + 1
    ranks = groups.tolist()  # a tile goes in its group's turn of the first round that is not too early
    if np.ptp(groups):
        tops: dict[int, int] = {}
        for tile, shared in itertools.groupby(_shared_squares(boxes, cell), lambda pair: pair[0]):
            squares = [square for _, square in shared]
            beneath = max(tops.get(square, 0) for square in squares)
            ranks[tile] = beneath + (ranks[tile] - beneath) % int(count)
            tops.update(dict.fromkeys(squares, ranks[tile]))
    return np.argsort(ranks, kind="stable")


def _shared_squares(boxes: Floats, cell: tuple[float, float]) -> list[list[int]]:
    """Each tile, in order, with each square of a grid that it and another both reach into."""
    angles, sizes = boxes[:, 4:] % 180, boxes[:, 2:4]
    halves = np.select([angles == 0, angles == 90], [sizes, sizes[:, ::-1]], np.hypot(*sizes.T)[:, None]) / 2
    side = np.ceil(halves.max(axis=0).clip(_HAIR) * 2 / _WIDEST / cell) * cell
    first = np.floor((boxes[:, :2] - halves) / side + _HAIR).astype(np.int64)
    spans = (np.ceil((boxes[:, :2] + halves) / side - _HAIR).astype(np.int64) - first).clip(1, _WIDEST + 1)
    counts = spans.prod(axis=1, dtype=np.intp)
    tiles = np.arange(len(boxes)).repeat(counts)
    down, across = np.divmod(concat_ranges(0, counts), spans[tiles, 0])
    squares = ((first[tiles, 1] + down) << 32) + first[tiles, 0] + across
    _, which, uses = np.unique(squares, return_inverse=True, return_counts=True)
    pairs: list[list[int]] = np.transpose([tiles, which])[uses[which] > 1].tolist()
    return pairs
