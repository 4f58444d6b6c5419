"""Finds for all matches together the few members that each will have to test in its turn."""

import sys
from math import sqrt

import numpy as np

from tomlplay.base.arrays import Array, Indices
from tomlplay.ecs.tables import Rows
from tomlplay.language.analysis.planning import Clause, Plan
from tomlplay.language.backends.array.candidates import Candidates, as_lists
from tomlplay.language.backends.array.frames import Compiler, Frame, Kernel
from tomlplay.language.backends.array.searching import LONGEST, Search, Searcher
from tomlplay.language.ir import nodes as ir

_SPARES = 2.0  # times the distance of a match's nearest, or a typical one's: those within it stand in if that is gone


def shortlister(compiler: Compiler, node: ir.Shortlist) -> Kernel:
    searcher = Searcher(compiler, Plan(node.member, node.clauses, node.steady.__contains__, rank=node.rank))

    def run(frame: Frame) -> Array:
        rows, size = frame.world.internal.storage.members(node.family, by_id=True), frame.size
        search, most = searcher.indexed(frame, rows), min(LONGEST * (size + len(rows)), frame.world.game.limits.pairs)
        if search.ranking:
            return _least_first(searcher, frame, search, node.wanted)
        if node.rank or search.candidates.total > most:
            return _unlisted(size)
        owners, rows = _passing(searcher, frame, search.candidates, [it for it in search.untested if it in search.safe])
        return as_lists(rows, np.bincount(owners, minlength=size))

    return run


def _unlisted(size: int) -> Array:
    """Each match searches on its own."""
    return as_lists(np.full(size, -1), np.ones(size, np.intp))


def _passing(searcher: Searcher, frame: Frame, candidates: Candidates, clauses: list[Clause]) -> tuple[Indices, Rows]:
    """The lane and the member of each pair that passes those of some clauses that are steady."""
    parts = []
    for lanes, owners, rows in candidates.batches():
        kept = searcher.passing(frame, owners := lanes.take(owners), rows, searcher.steady(clauses)).lanes_in(frame)
        parts.append((owners.take(kept), rows.take(kept)))
    return np.concatenate([owners for owners, _ in parts]), np.concatenate([rows for _, rows in parts])


def _least_first(searcher: Searcher, frame: Frame, search: Search, wanted: int) -> Array:
    reach = np.full(frame.size, np.inf)  # every member whose rank is no more than this is listed
    if search.is_sparse:
        owners, rows = _passing(searcher, frame, search.candidates, search.untested)
    else:
        if not len(owners := ((best := searcher.best(frame, search)) >= 0).nonzero()[0]):
            return _unlisted(frame.size)
        spares = searcher.rank_further_off(search, owners, best.take(owners), _SPARES * sqrt(2 * wanted - 1))
        limits = np.fmax(spares.clip(max=sys.float_info.max), searcher.ranks(frame, owners, best.take(owners)))
        if not (near := searcher.up_to(frame, search, owners, limits)):
            return _unlisted(frame.size)
        reach[search.lanes] = -np.inf
        reach[owners] = limits
        owners, rows = _passing(searcher, frame, near, searcher.plan.clauses)
    ranks = searcher.ranks(frame, owners, rows)
    within, partial = (ranks <= reach.take(owners)).nonzero()[0], (reach < np.inf).nonzero()[0]
    owners, rows = np.append(owners.take(within), partial), np.append(rows.take(within), np.full(len(partial), -1))
    order = np.lexsort((np.append(ranks.take(within), np.full(len(partial), np.inf)), owners))
    return as_lists(rows.take(order), np.bincount(owners, minlength=frame.size))
