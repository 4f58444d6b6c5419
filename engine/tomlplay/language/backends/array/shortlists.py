"""Finds for all matches together the few members that each will have to test in its turn."""

from typing import cast

import numpy as np

from tomlplay.base.arrays import Array, Floats, Indices
from tomlplay.ecs.tables import Rows
from tomlplay.language.analysis.planning import Clause, Plan
from tomlplay.language.backends.array.candidates import Candidates, as_lists
from tomlplay.language.backends.array.frames import Compiler, Frame, Kernel
from tomlplay.language.backends.array.searching import LONGEST, Search, Searcher, squared_distances
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library.values import spread

_SPARES = 2.0  # times the distance of a match's nearest, or a typical one's: those within it stand in if that is gone


def shortlister(compiler: Compiler, node: ir.Shortlist) -> Kernel:
    searcher = Searcher(compiler, Plan(node.member, node.clauses, node.steady.__contains__))
    point_kernel = compiler.value(node.point) if node.point else None

    def run(frame: Frame) -> Array:
        rows, size = frame.world.internal.storage.members(node.family, by_id=True), frame.size
        search, most = searcher.indexed(frame, rows), min(LONGEST * (size + len(rows)), frame.world.game.limits.pairs)
        if point_kernel and searcher.is_safe(search):
            point = cast(tuple[Floats, Floats], spread(point_kernel(frame), size, np.float64))
            return _nearest_first(searcher, frame, search, point, rounded=node.rounded)
        if point_kernel or search.candidates.total > most:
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


def _nearest_first(
    searcher: Searcher, frame: Frame, search: Search, point: tuple[Floats, Floats], *, rounded: bool
) -> Array:
    reach = np.full(frame.size, np.inf)  # squared; every member within it is listed
    if search.is_sparse:
        owners, rows = _passing(searcher, frame, search.candidates, search.untested)
    else:
        owners = ((best := searcher.nearest(frame, search, point)) >= 0).nonzero()[0]
        rows, reach[search.lanes] = best.take(owners), 0.0
        squares = reach[owners] = squared_distances(frame, point, owners, rows)
        wider = _SPARES * _SPARES * np.maximum(squares, np.median(squares) if len(squares) else 0.0)
        if near := searcher.around(frame, search, point, owners, wider):
            reach[owners] = wider
            owners, rows = _passing(searcher, frame, near, searcher.plan.clauses)
        elif rounded:
            return _unlisted(frame.size)
    if not np.isfinite(distances := squared_distances(frame, point, owners, rows)).all():  # `length` would fault
        return _unlisted(frame.size)
    distances, reach = (np.sqrt(distances), np.sqrt(reach)) if rounded else (distances, reach)
    within = (distances <= reach.take(owners)).nonzero()[0]
    partial = np.isfinite(reach).nonzero()[0]
    owners, rows = np.append(owners.take(within), partial), np.append(rows.take(within), np.full(len(partial), -1))
    order = np.lexsort((np.append(distances.take(within), np.full(len(partial), np.inf)), owners))
    return as_lists(rows.take(order), np.bincount(owners, minlength=frame.size))
