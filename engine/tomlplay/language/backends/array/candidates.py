"""For each lane, the members that are worth testing, and the joins that find them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tomlplay.base.allocator import without_collecting
from tomlplay.base.arrays import Array, Indices, Mask, concat_ranges
from tomlplay.ecs.tables import Rows

PAIRS_AT_ONCE = 1 << 17
"""Bounds the memory of testing them."""


class Candidates(NamedTuple):
    """Each lane has a stretch of `rows`, oldest first. Stretches may overlap."""

    rows: Rows
    starts: Indices
    counts: Indices

    @property
    def total(self) -> int:
        return int(self.counts.sum(dtype=np.int64))

    def among(self, lanes: Indices, size: int) -> Candidates:
        """These are for some of so many lanes, and the rest have none."""
        if len(lanes) == size:
            return self
        starts, counts = np.zeros((2, size), np.intp)
        starts[lanes], counts[lanes] = self.starts, self.counts
        return Candidates(self.rows, starts, counts)

    def replaced(self, is_replaced: Mask, others: Candidates) -> Candidates:
        """With other members for some lanes."""
        starts = np.where(is_replaced, others.starts + len(self.rows), self.starts)
        counts = np.where(is_replaced, others.counts, self.counts)
        return Candidates(np.concatenate((self.rows, others.rows)), starts, counts)

    def batches(self) -> Iterator[tuple[Indices, Indices, Rows]]:
        """Some consecutive lanes, and for each of their pairs, its place among those lanes and its member."""
        before = self.counts.cumsum(dtype=np.int64) - self.counts
        cuts = np.diff(before // PAIRS_AT_ONCE).nonzero()[0] + 1 if before[-1] >= PAIRS_AT_ONCE else ()
        for first, stop in pairwise([0, *cuts, len(before)]):
            counts = self.counts[first:stop]
            rows = self.rows.take(concat_ranges(self.starts[first:stop], counts))
            yield np.arange(first, stop), np.arange(stop - first).repeat(counts), rows


def every_pair(lanes: int, rows: Rows) -> Candidates:
    return Candidates(rows, np.zeros(lanes, np.intp), np.full(lanes, len(rows)))


def from_pairs(owners: Indices, members: Indices, lanes: int, rows: Rows) -> Candidates:
    """`members` are places in `rows`. The pairs are distinct, and in any order."""
    bits = len(rows).bit_length()
    keys = owners.astype(np.int64, copy=False) << bits | members
    keys.sort()
    counts = np.bincount(owners, minlength=lanes)
    return Candidates(rows.take(keys & (1 << bits) - 1), counts.cumsum() - counts, counts)


def with_equal_keys(lane_keys: Sequence[Array], member_keys: Sequence[Array], rows: Rows) -> Candidates:
    lanes = len(lane_keys[0])
    codes, count = _coded([np.concatenate(both) for both in zip(lane_keys, member_keys, strict=True)])
    by_code = from_pairs(codes[lanes:], np.arange(len(rows)), count, rows)
    return Candidates(by_code.rows, by_code.starts.take(codes[:lanes]), by_code.counts.take(codes[:lanes]))


@without_collecting()
def as_lists(rows: Rows, counts: Indices) -> Array:
    """A list for each lane."""
    listed, ends = rows.tolist(), counts.cumsum().tolist()
    return np.fromiter((listed[start:end] for start, end in pairwise([0, *ends])), object, len(counts))


def alike(values: Sequence[Array | tuple[Array, Array]], size: int) -> tuple[Indices, Indices]:
    """One lane for each distinct row of some values, and for each lane, the number of the one that it is like."""
    columns = [column for value in values for column in (value if isinstance(value, tuple) else [value])]
    bits = [column.view(np.int64) if column.dtype == np.float64 else column for column in columns]  # -0.0 is not 0.0
    _, first, groups = np.unique(_coded(bits or [np.zeros(size, bool)])[0], return_index=True, return_inverse=True)
    return first, groups


def _coded(columns: Sequence[Array]) -> tuple[Indices, int]:
    """A small number for each row of some columns, equal for equal rows, and a number above them all."""
    codes, count = _codes(columns[0])
    for column in columns[1:]:
        more, choices = _codes(column)
        codes, count = _codes(codes.astype(np.int64, copy=False) * choices + more)
    return codes, count


def _codes(column: Array) -> tuple[Indices, int]:
    if column.dtype == object:
        values = column.tolist()
        numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
        return np.fromiter(map(numbers.__getitem__, values), np.intp, len(values)), len(numbers)
    if column.dtype.kind != "f" and (spread := int(column.max()) - int(least := column.min())) < 4 * len(column):
        return column.astype(np.intp) - least.astype(np.intp), spread + 1
    distinct, codes = np.unique(column, return_inverse=True)
    return codes, len(distinct)
