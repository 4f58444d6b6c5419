"""The search for pairs where a plugin has given colliders other shapes, such as turned boxes and polygons."""

from typing import NamedTuple

import numpy as np

from tomlplay import Position, World, hooks, spatial
from tomlplay.arrays import Floats, Indices, Ints, Mask
from tomlplay.spatial import Convex, Shapes
from tomlplay.systems.collision.searching import Found, Hits, PairQuery, Side, pairs_among


class _Parts(NamedTuple):
    """One prefab's plain colliders, followed by the boxes around its convex shapes."""

    shapes: Shapes
    ids: Ints
    convex: Convex
    moved: Floats

    @property
    def plain(self) -> int:
        return len(self.ids) - len(self.convex.entity)

    def exact(self, rows: Indices) -> Convex:
        plain, own = rows[rows < self.plain], rows[rows >= self.plain]
        both = Convex.joined([Convex.of(self.ids[plain], self.shapes, plain), self.convex.take(own - self.plain)])
        return both.take((rows >= self.plain).argsort(kind="stable").argsort())


def _parts(world: World, side: Side, reshaped: Convex) -> _Parts:
    shapes, ids = side.shapes(world, side.members(world))
    convex, plain = reshaped.take(np.isin(reshaped.entity, ids)), ~np.isin(ids, reshaped.entity)
    bounds = convex.bounds()
    bounds.moved_x, bounds.moved_y = world.find(convex.entity)[0].view(Position).moved
    x, y, width, height, circle, *moved = (
        np.append(
            np.broadcast_to(getattr(shapes, name), len(ids))[plain],
            np.broadcast_to(getattr(bounds, name), len(bounds.x)),
        )
        for name in ("x", "y", "width", "height", "circle", "moved_x", "moved_y")
    )
    return _Parts(
        Shapes(x, y, width, height, circle, *moved), np.append(ids[plain], convex.entity), convex, np.array(moved)
    )


def _is_fast(parts: _Parts) -> Mask:
    fast: Mask = (abs(parts.moved[0]) >= parts.shapes.width) | (abs(parts.moved[1]) >= parts.shapes.height)
    return fast


def search_reshaped(world: World, query: PairQuery, reshaped: Convex) -> Found | None:
    """None if neither prefab has such a collider."""
    if not any(np.isin(side.members(world).ids, reshaped.entity).any() for side in (query.first, query.second)):
        return None
    a = _parts(world, query.first, reshaped)
    b = a if query.first.family is query.second.family else _parts(world, query.second, reshaped)
    if not len(a.ids) or not len(b.ids):
        return pairs_among(world, query, None)
    i, j, times = spatial.contacts(a.shapes, None if a is b else b.shapes, world.count_pairs)
    kept = (i < a.plain) & (j < b.plain)
    if len(unsure := (~kept).nonzero()[0]):
        one, other = i[unsure], j[unsure]
        way = (a.moved[:, one] - b.moved[:, other]) * (_is_fast(a)[one] | _is_fast(b)[other])
        kept[unsure] = a.exact(one).overlaps(b.exact(other), *way)
    met = hooks.pairs_that_met(world)
    left, right = np.append(*met), np.append(*met[::-1])
    wanted = np.isin(left, a.ids) & np.isin(right, b.ids)
    times = None if times is None else np.append(times[kept], np.zeros(np.count_nonzero(wanted)))
    left, right = np.append(a.ids[i[kept]], left[wanted]), np.append(b.ids[j[kept]], right[wanted])
    return pairs_among(world, query, Hits(left, right, times, repeats=True))
