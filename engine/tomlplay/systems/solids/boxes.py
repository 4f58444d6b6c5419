"""A scene's bodies and solids as boxes, and the search for what lies near a body.

Vectors in this package are arrays of two rows, x and y, with a column for each thing.
"""

import itertools
from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from tomlplay import Fault, Group, Names, Position, Velocity, World, spatial
from tomlplay.arrays import Array, Floats, Indices, Ints, Mask, Pair
from tomlplay.systems.attach import Attach, root_ids
from tomlplay.systems.collider import Collider
from tomlplay.systems.edges import with_mode
from tomlplay.systems.indexing import rows_among
from tomlplay.systems.solids.components import Body, OneWay, Solid
from tomlplay.systems.tilemap.forms import fitted
from tomlplay.systems.tilemap.model import ONE_WAY, SOLID
from tomlplay.systems.tilemap.state import grid_of, half_sizes

_ORDINARY_PAIRS = 16  # for each box
_PILED_WEIGHT = 20  # what each further pair counts for against the limit `pairs`
SLACK = 1e-6
"""Pixels. Boxes that overlap by less than this only meet: it absorbs rounding."""


def vectors(field: Pair) -> Floats:
    """A copy of a vector field."""
    return np.array((field.x, field.y))


def assign(field: Pair, values: Floats) -> None:
    """Write a vector field."""
    field.x, field.y = values[0], values[1]


def nonzero(vectors: Floats | Mask) -> Mask:
    """Which vectors are other than zero."""
    found: Mask = np.logical_or(vectors[0], vectors[1])
    return found


def flush(center: Floats, reach: Floats, side: Floats | float) -> Floats:
    """Where a body lies against a box on its `side` without overlapping it, however the subtraction rounds."""
    place = center - reach * side
    return np.where(abs(center - place) < reach, np.nextafter(place, -side * np.inf), place)


def first_of_each(order: Indices, body: Indices) -> Indices:
    """From an order that keeps each body's pairs together, the first of each body."""
    bodies = body.take(order)
    leads = np.ones(len(order), bool)
    leads[1:] = bodies[1:] != bodies[:-1]
    return order[leads]


def overlapping(gap: Floats, reach: Floats) -> Mask:
    """Which pairs overlap, given the vectors between their centres and the sums of their half sizes."""
    depth = reach - abs(gap)
    overlap: Mask = np.minimum(depth[0], depth[1]) > SLACK
    return overlap


class Paths(NamedTuple):
    """How the solids travel in a move. It has a column for every box."""

    end: Floats
    shift: Floats
    loose: Mask | None = None
    """The solid bodies that have yet to move. Their `end` is where they start, and their `shift` where they head."""


class Near(NamedTuple):
    """Pairs of a body and an obstacle."""

    body: Indices
    row: Indices
    """The obstacle's. It is -1 for a tile and for a mirror image, which nothing can push or hold back."""
    solid: Ints
    """Its id, or for a tile -1 minus its cell's number."""
    center: Floats
    """At the end of its path."""
    half: Floats
    shift: Floats
    one_way: Mask
    slant: Floats | None = None
    """As in `Pieces`, unless all are plain boxes."""

    def only(self, kept: Mask) -> "Near":
        pairs, parts = kept.nonzero()[0], cast(tuple[Array, ...], self[:-1] if self.slant is None else self)
        return self if len(pairs) == len(kept) else Near(*[part.take(pairs, -1) for part in parts])

    def fitted(self, center: Floats, half: Floats) -> "Near":
        """The boxes that the obstacles amount to, for bodies with these centres and half sizes."""
        if self.slant is None:
            return self
        center, half = fitted(self.center, self.half, self.slant, center[0].take(self.body), half[0].take(self.body))
        return self._replace(center=center, half=half, slant=None)

    def apart(self, center: Floats, half: Floats) -> tuple[Floats, Floats]:
        """For each pair, the vector from the body's centre to the fitted box's, and its size at which they meet."""
        near = self.fitted(center, half)
        return near.center - center.take(self.body, 1), near.half + half.take(self.body, 1)


def _joined(parts: list[Near]) -> Near:
    columns = [np.concatenate(column, axis=-1) for column in zip(*(part[:-1] for part in parts), strict=True)]
    if any(part.slant is not None for part in parts):
        slants = [np.zeros(part.half.shape) if part.slant is None else part.slant for part in parts]
        columns.append(np.concatenate(slants, axis=-1))
    return Near(*columns)


_NO_ROW, _NO_ROWS, _NO_VECTORS = np.array([-1]), np.empty(0, np.intp), np.empty((2, 0))
_NOTHING = Near(_NO_ROWS, _NO_ROWS, np.empty(0, np.int64), _NO_VECTORS, _NO_VECTORS, _NO_VECTORS, np.empty(0, bool))


class Roster:
    """The entities that take part: the bodies and then the other solids, each oldest first. It is cached."""

    def __init__(self, world: World) -> None:
        bodies, solids = world.group(None, Body, Velocity, Collider), world.group(None, Solid, Collider)
        others = solids[~(solids.has(Body) & solids.has(Velocity))]
        self.rows = np.concatenate((bodies.by_id().rows, others.by_id().rows))
        self.bodies = len(bodies)
        """How many rows are bodies."""
        self.ids: Ints = Group(world, self.rows).ids
        self.by_id = self.ids.argsort()
        group = Group(world, self.rows)
        self.has_solid, self.has_one_way = group.has(Solid), group.has(OneWay)
        self.seamless, self.fenced = (
            with_mode(group, "seamless"),
            with_mode(group, "clamp") | with_mode(group, "bounce"),
        )
        self.has_seams = bool(self.seamless.any())
        self.attachable = self.rows[group.has(Attach)]


def _counter(world: World, boxes: int) -> Callable[[int], None]:
    """For one search. A pile is refused before its pairs are held, since each takes some 400 bytes and 2 µs."""
    found = 0

    def count_candidates(more: int) -> None:
        nonlocal found
        world.count_pairs(more)
        if (found := found + more) > _ORDINARY_PAIRS * boxes + world.game.limits.pairs // _PILED_WEIGHT:
            hint = "spread them out, or raise the limit with --limit pairs=NUMBER"
            raise Fault(f"too many solid bodies lie on top of one another: over {found:,} pairs overlap", hint=hint)

    return count_candidates


class Boxes:
    """A working copy of the boxes, in the roster's order, and of what stops what."""

    def __init__(self, world: World) -> None:
        self.world, self.grid = world, grid_of(world)
        self.steepest = self.grid.forms.steepest if self.grid else 0.0
        """The greatest gradient that any of the map's tiles has."""
        self.roster = roster = world.cached(Roster)
        self.ids, self.bodies = roster.ids, np.arange(roster.bodies)
        self.group, self.body_group = Group(world, roster.rows), Group(world, roster.rows[: roster.bodies])
        position, body = self.group.view(Position), self.body_group.view(Body)
        self.center, self.moved, self.half = vectors(position.value), vectors(position.moved), half_sizes(self.group)
        self.drops: Mask = body.drops
        self.ground = body.ground
        self.solid: Mask = self.group.view(Solid).value & roster.has_solid
        self.one_way: Mask = self.group.view(OneWay).value & roster.has_one_way
        self.solids = self.solid.nonzero()[0]
        self.crates = self.solids[: self.solids.searchsorted(roster.bodies)]
        """The rows that are both bodies and solid."""
        against: Names = body.against
        self._filters = [(against == prefab, self.group.is_a(prefab)) for prefab, _ in against.distinct() if prefab]
        self._roots: Ints | None = None
        if len(roster.attachable) and np.count_nonzero(Group(world, roster.attachable).view(Attach).to):
            self._roots = root_ids(world, self.group)

    def rows_of(self, ids: Ints) -> Indices:
        """The row of each id that is a solid and switched on, or -1."""
        rows = rows_among(self.ids, self.roster.by_id, ids)
        return np.where(self.solid.take(rows), rows, -1)

    def around(self, rows: Indices, margin: Floats | float = 0.0) -> Near:
        """What may lie within a margin of some bodies."""
        center, reach = self.center.take(rows, 1), self.half.take(rows, 1) + margin
        return self.near(rows, center - reach, center + reach)

    def apart(self, near: Near) -> tuple[Floats, Floats]:
        return near.apart(self.center, self.half)

    def beneath(self, near: Near) -> Mask:
        """The pairs in which the body would land on the obstacle, even if that is one-way."""
        gap, reach = self.apart(near)
        below: Mask = (gap[1] >= reach[1] - SLACK) & ~self.drops.take(near.body)
        return below

    def inside(self, rows: Indices) -> Near:
        """The solids, other than one-way ones, that these bodies overlap."""
        near = self.around(rows)
        return near.only(overlapping(*self.apart(near)) & ~near.one_way)

    def near(
        self, rows: Indices, low: Floats, high: Floats, paths: Paths | None = None, *, riding: bool = False
    ) -> Near:
        """What could stop these bodies, and may come within their bounds. With no `paths`, the solids stand still.

        Entities that are attached together do not stop one another, except that a `riding` child meets the others.
        """
        if not len(rows):
            return _NOTHING
        parts = [self._near_solids(rows, low, high, paths, riding), self._near_tiles(rows, low, high)]
        if self.roster.has_seams:
            parts += self._near_mirrors(rows, low, high, paths, riding)
        if len(parts := [part for part in parts if len(part.body)]) > 1:
            return _joined(parts)
        return parts[0] if parts else _NOTHING

    def _near_mirrors(self, rows: Indices, low: Floats, high: Floats, paths: Paths | None, riding: bool) -> list[Near]:
        """What lies across an edge of the field, where the body or the solid is seamless and straddles it."""
        seamless, field = self.roster.seamless, np.array([[self.world.width], [self.world.height]], float)
        end, shift, _ = paths or Paths(self.center, np.zeros(self.center.shape))
        extent = self.half + abs(shift)
        straddles = ((end < extent) | (end > field - extent))[:, seamless & self.solid].any(axis=1)
        straddles |= ((low < 0) | (high > field))[:, seamless[rows]].any(axis=1)
        parts = []
        for laps in itertools.product(*((0, -1, 1) if crossed else (0,) for crossed in straddles)):
            if any(laps):
                offset = field * np.array(laps)[:, None]
                bounds = low - offset, high - offset
                for near in self._near_solids(rows, *bounds, paths, riding), self._near_tiles(rows, *bounds):
                    # Only what is within the field shows at the other side, unless it is seamless itself.
                    whole = (near.row >= 0) & seamless[near.row]
                    first, last = near.center - near.half, near.center + near.half
                    cut = (offset != 0) & ~whole & ((first < 0) | (last > field))
                    first, last = first.clip(0, field), last.clip(0, field)
                    shown = ~cut | (last > first)
                    if near.slant is not None:  # a slant is measured from the corners of its whole box
                        cut &= ~nonzero(near.slant)
                    center = np.where(cut, (first + last) / 2, near.center) + offset
                    half = np.where(cut, (last - first) / 2, near.half)
                    if paths and paths.loose is not None:
                        near = near._replace(shift=near.shift * ~(paths.loose[near.row] & (near.row >= 0)))
                    image = near._replace(row=np.full(len(whole), -1), center=center, half=half)
                    parts.append(image.only((whole | seamless[near.body]) & shown.all(axis=0)))
        return parts

    def _near_solids(self, rows: Indices, low: Floats, high: Floats, paths: Paths | None, riding: bool) -> Near:
        if not len(self.solids):
            return _NOTHING
        end, shift, loose = paths or Paths(self.center, np.zeros(self.center.shape))
        back = shift if loose is None else np.where(loose, -shift, shift)
        middle, extent = (end - back / 2).take(self.solids, 1), (2 * self.half + abs(shift)).take(self.solids, 1)
        center, size = (low + high) / 2, (high - low) * (1 + 1e-12) + 4 * SLACK
        searchers = spatial.Shapes(center[0], center[1], size[0], size[1])
        found = spatial.Shapes(middle[0], middle[1], extent[0], extent[1])
        body, row = spatial.overlapping_boxes(searchers, found, _counter(self.world, len(rows) + len(self.solids)))
        if not len(body):
            return _NOTHING
        body, row = rows.take(body), self.solids.take(row)
        wanted = body != row
        for choosy, accepted in self._filters:
            wanted &= ~choosy[body] | accepted[row]
        if (roots := self._roots) is not None:
            wanted &= (roots[body] != roots[row]) | (riding & (body != row) & (roots[body] != self.ids[body]))
        body, row = body[wanted], row[wanted]
        return Near(
            body, row, self.ids[row], end.take(row, 1), self.half.take(row, 1), shift.take(row, 1), self.one_way[row]
        )

    def _near_tiles(self, rows: Indices, low: Floats, high: Floats) -> Near:
        if (grid := self.grid) is None:
            return _NOTHING
        body, cells = grid.cells_under(low - 2 * SLACK, high + 2 * SLACK, self.world.count_pairs)
        blocks = grid.blocks.take(cells)
        kept = blocks.nonzero()[0]
        body, cells, slant = rows.take(body.take(kept)), cells.take(kept), None
        if grid.forms.in_use and np.count_nonzero((forms := grid.cell_forms.take(cells)) > SOLID):
            owner, (center, half, slants, one_way) = grid.forms.pieces(forms, grid.centers(cells))
            self.world.count_pairs(len(owner))
            body, cells, slant = body.take(owner), cells.take(owner), slants if np.count_nonzero(slants) else None
        else:
            center, half = grid.centers(cells), (grid.cell / 2).repeat(len(kept), 1)
            one_way = blocks.take(kept) == ONE_WAY
        return Near(body, _NO_ROW.repeat(len(body)), -1 - cells, center, half, np.zeros(half.shape), one_way, slant)
