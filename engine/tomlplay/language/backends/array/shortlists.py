"""Finds for all matches together the few members that each will have to test in its turn."""

from typing import cast

import numpy as np

from tomlplay.base.arrays import Array, Floats, Indices
from tomlplay.ecs.tables import Rows
from tomlplay.language.analysis.planning import Clause, Plan
from tomlplay.language.backends.array.candidates import Candidates, as_lists, from_pairs
from tomlplay.language.backends.array.frames import Compiler, Frame, Kernel
from tomlplay.language.backends.array.searching import Search, Searcher, positions
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library.values import spread
from tomlplay.spatial import points_in_ranges

_LONGEST = 100  # candidates for each lane and member; with more, each match searches on its own
_SPARES = 2.0  # times the distance of the nearest: those within it stand in if that one is gone


def shortlister(compiler: Compiler, node: ir.Shortlist) -> Kernel:
    searcher = Searcher(compiler, Plan(node.member, node.clauses, node.steady.__contains__))
    point_kernel = compiler.value(node.point) if node.point else None

    def run(frame: Frame) -> Array:
        rows, size = frame.world.internal.storage.members(node.family, by_id=True), frame.size
        search, most = searcher.indexed(frame, rows), min(_LONGEST * (size + len(rows)), frame.world.game.limits.pairs)
        if point_kernel and searcher.is_safe(search):
            point = cast(tuple[Floats, Floats], spread(point_kernel(frame), size, np.float64))
            return _nearest_first(searcher, frame, search, point)
        if point_kernel or search.candidates.total > most:
            return as_lists(np.full(size, -1), np.ones(size, np.intp))
        owners, rows = _passing(searcher, frame, search.candidates, [it for it in search.untested if it in search.safe])
        return as_lists(rows, np.bincount(owners, minlength=size))

    return run


def _passing(searcher: Searcher, frame: Frame, candidates: Candidates, clauses: list[Clause]) -> tuple[Indices, Rows]:
    """The lane and the member of each pair that passes those of some clauses that are steady."""
    parts = []
    for lanes, owners, rows in candidates.batches():
        kept = searcher.passing(frame, owners := lanes.take(owners), rows, searcher.steady(clauses)).lanes_in(frame)
        parts.append((owners.take(kept), rows.take(kept)))
    return np.concatenate([owners for owners, _ in parts]), np.concatenate([rows for _, rows in parts])


def _nearest_first(searcher: Searcher, frame: Frame, search: Search, point: tuple[Floats, Floats]) -> Array:
    def squares(owners: Indices, rows: Rows) -> Floats:
        across, down = (own - sought.take(owners) for own, sought in zip(positions(frame, rows), point, strict=True))
        return across * across + down * down

    reach = np.full(frame.size, np.inf)  # squared; every member within it is listed
    if search.is_sparse:
        owners, rows = _passing(searcher, frame, search.candidates, search.untested)
    else:
        owners = ((best := searcher.nearest(frame, search, point)) >= 0).nonzero()[0]
        rows, reach[search.lanes] = best.take(owners), -1.0
        half = _SPARES * np.sqrt(squares(owners, rows))
        boxes = [(axis.take(owners) - half, axis.take(owners) + half) for axis in point]
        if pairs := points_in_ranges(positions(frame, search.rows), boxes, _LONGEST * frame.size + len(search.rows)):
            reach[owners] = half * half * 0.99
            near = from_pairs(owners.take(pairs[0]), pairs[1], frame.size, search.rows)
            owners, rows = _passing(searcher, frame, near, searcher.plan.clauses)
        else:
            reach[owners] = squares(owners, rows)
    within = ((distances := squares(owners, rows)) <= reach.take(owners)).nonzero()[0]
    partial = np.isfinite(reach).nonzero()[0]
    owners, rows = np.append(owners.take(within), partial), np.append(rows.take(within), np.full(len(partial), -1))
    order = np.lexsort((np.append(distances.take(within), np.full(len(partial), np.inf)), owners))
    return as_lists(rows.take(order), np.bincount(owners, minlength=frame.size))
