"""Finds what lies near the paths of bodies.

Vectors here are arrays of two rows, x and y, with a column for each thing.
"""

from copy import copy
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from tomlplay import Group, Names, Position, World, spatial
from tomlplay.systems.collider import Collider
from tomlplay.systems.solids.components import Body, OneWay, Solid
from tomlplay.systems.tilemap.grid import Grid
from tomlplay.systems.tilemap.model import ONE_WAY, SOLID
from tomlplay.systems.tilemap.state import half_sizes

SLACK = 1e-6
"""Pixels. Boxes that overlap by less than this only meet: it absorbs rounding."""
_STRIDE = 4  # cells that a body crosses between looks at the grid
_STRIDE_COST = 2_000  # the pairs that a round of strides counts as, so that endless rounds meet the limit


class Near(NamedTuple):
    """Pairs of a body and a box."""

    body: Any
    center: Any
    """At the time that the body has reached."""
    half: Any
    shift: Any
    """How far the box moves in a whole tick."""
    one_way: Any
    solid: Any
    """The row among the solids, or for a tile -1 minus its cell's number."""


@dataclass
class Solids:
    group: Group
    ids: Any
    end: Any
    """Where each is at the end of the tick; for a `loose` one, at its start."""
    half: Any
    shift: Any
    one_way: Any
    loose: Any
    """A mask of those that are bodies and have yet to move. Their `shift` is where they are heading."""


def gather_solids(world: World) -> Solids | None:
    """The solids that are switched on, oldest first. It notes where they are, so call it once a tick."""
    group = world.group(None, Solid, Collider).by_id()
    if not len(group):
        return None
    solid, position = group.view(Solid), group.view(Position)
    end, moved, half = np.array(tuple(position.value)), np.array(tuple(position.moved)), half_sizes(group)
    # A rule or an edge may have set the position too. A short step of that kind is still travel; a long one is a jump.
    travelled = end - np.array(tuple(solid.seen_at))
    steady = solid.seen & (abs(travelled - moved) <= 2 * half).all(axis=0)
    shift = np.where(steady & (abs(travelled - moved) > SLACK), travelled, moved)
    solid.seen, solid.seen_at = True, tuple(end)
    if np.count_nonzero(one_way := group.has(OneWay)):
        one_way[one_way.nonzero()[0]] = group[one_way].view(OneWay).value
    if not np.count_nonzero(on := solid.value):
        return None
    if np.count_nonzero(on) < len(on):
        group, end, half, shift, one_way = group[on], end[:, on], half[:, on], shift[:, on], one_way[on]
    return Solids(group, group.ids, end, half, shift, one_way, group.has(Body))


class Obstacles:
    """The solids and the tiles, as they bear on some bodies."""

    def __init__(self, world: World, solids: Solids | None, grid: Grid | None, bodies: Group) -> None:
        self.solids = solids
        self.grid = grid
        self._count = world.run.count_pairs
        self._ids = bodies.ids
        against: Names = bodies.view(Body).against
        self._filters = [
            (against == prefab, solids.group.is_a(prefab)) for prefab, _ in against.distinct() if prefab and solids
        ]
        if solids:
            middle = np.where(solids.loose, solids.end + solids.shift / 2, solids.end - solids.shift / 2)
            self._paths = spatial.Bodies(*middle, *(2 * solids.half + abs(solids.shift)))

    def at_rest(self) -> "Obstacles":
        """The same obstacles, held where they are at the start of the tick."""
        still = copy(self)
        if solids := self.solids:
            start = np.where(solids.loose, solids.end, solids.end - solids.shift)
            still.solids = replace(solids, end=start, shift=np.zeros(start.shape))
        return still

    def horizon(self, center: Any, half: Any, step: Any, left: Any) -> Any:
        """How much of the tick that is `left` each body may cover, if the grid's cells are to be few."""
        grid = self.grid
        if grid is None or not np.count_nonzero(abs(step) > _STRIDE * grid.cell):
            return left
        self._count(_STRIDE_COST)
        with np.errstate(all="ignore"):
            one_side = (grid.corner - half - center) / step
            other_side = (grid.corner + grid.cell * grid.extent + half - center) / step
            arrives = np.maximum(np.fmin(one_side, other_side).max(axis=0), 0)
            leaves = np.fmax(one_side, other_side).min(axis=0)
            stride = (_STRIDE * grid.cell / abs(step)).min(axis=0)
        # From very far off, rounding could swallow the stride, so the body first stops short of the grid.
        reach = np.where(arrives > 1024 * stride, arrives * (1 - 1 / 1024), arrives + stride)
        return np.where(arrives < leaves, np.minimum(left, reach), left)

    def near(self, rows: Any, center: Any, half: Any, step: Any, left: Any, span: Any) -> Near | None:
        """The boxes that the bodies in `rows` may meet while they travel for `span`. Bodies are counted within it."""
        end = center + step * span
        low, high = np.minimum(center, end) - half, np.maximum(center, end) + half
        parts = [
            part
            for part in (
                self.solids and self._near_solids(self.solids, rows, low, high, step, left),
                self.grid and self._near_tiles(self.grid, low, high),
            )
            if part and len(part.body)
        ]
        if len(parts) == 2:
            return Near(*(np.concatenate(pair, axis=-1) for pair in zip(*parts, strict=True)))
        return parts[0] if parts else None

    def _near_solids(self, solids: Solids, rows: Any, low: Any, high: Any, step: Any, left: Any) -> Near | None:
        size = (high - low) * (1 + 1e-12) + 4 * SLACK
        body, solid, _ = spatial.contacts(spatial.Bodies(*(low + high) / 2, *size), self._paths, self._count)
        if not len(body):
            return None
        wanted = self._ids[rows[body]] != solids.ids[solid]
        for choosy, accepted in self._filters:
            wanted &= ~choosy[rows[body]] | accepted[solid]
        body, solid = body[wanted], solid[wanted]
        shift, to_go = solids.shift.take(solid, 1), left[body]
        center = solids.end.take(solid, 1)
        if np.count_nonzero(loose := solids.loose[solid]):
            # Another body may yet be stopped short, so count on its move only where the two are closing head on.
            shift = np.where(loose & (shift * step.take(body, 1) >= 0), 0, shift)
            to_go = to_go - loose
        return Near(body, center - shift * to_go, solids.half.take(solid, 1), shift, solids.one_way[solid], solid)

    def _near_tiles(self, grid: Grid, low: Any, high: Any) -> Near:
        body, cells = grid.cells_under(low - 2 * SLACK, high + 2 * SLACK, self._count)
        blocks = grid.blocks.take(cells)
        kept = blocks.nonzero()[0]
        cells = cells[kept]
        center = grid.centers(cells)
        half = (grid.cell / 2).repeat(len(cells), 1)
        return Near(body[kept], center, half, np.zeros(center.shape), blocks[kept] == ONE_WAY, -1 - cells)

    def buried(self, solid: Any, outward: Any) -> Any:
        """For each pair and axis, whether the side that faces `outward` is that of a tile with a solid tile beyond."""
        covered = np.zeros(outward.shape, bool)
        if self.grid and len(tiles := (solid < 0).nonzero()[0]):
            row, column = np.divmod(-1 - solid[tiles], self.grid.blocks.shape[1])
            across, down = outward[:, tiles].astype(np.intp)
            for axis, beyond in enumerate(((column + across, row), (column, row + down))):
                covered[axis, tiles] = self.grid.lookup(self.grid.blocks, *beyond) == SOLID
        return covered
