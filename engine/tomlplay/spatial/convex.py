"""Convex shapes, for colliders that are more than upright boxes and circles. Results are the same on every machine."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tomlplay.base.arrays import Floats, Indices, Ints, Mask, Selector
from tomlplay.spatial.shapes import Shapes, pick

_BATCH = 4096  # pairs; each takes a number for every corner on every axis
_BOX_X, _BOX_Y = np.array([[-0.5], [0.5], [0.5], [-0.5]]), np.array([[-0.5], [-0.5], [0.5], [0.5]])


class Convex(NamedTuple):
    """Convex polygons and circles. An entity may have several."""

    entity: Ints
    """The id of each one's entity, or 0."""
    x: Floats
    """A row for each corner, clockwise, and a column for each shape. One with fewer corners repeats its last."""
    y: Floats
    """Likewise."""
    radius: Floats
    """Above 0 for a circle, whose every corner is its centre."""

    @staticmethod
    def of(entity: Ints, shapes: Shapes, rows: Indices) -> "Convex":
        """Some rows of boxes and circles, with an id for each of those rows."""
        width, height, circle = (pick(column, rows) for column in (shapes.width, shapes.height, shapes.circle))
        x = shapes.x[rows] + _BOX_X * np.where(circle, 0, width)
        y = shapes.y[rows] + _BOX_Y * np.where(circle, 0, height)
        return Convex(entity, x, y, np.zeros(len(rows)) + np.where(circle, width, 0) / 2)

    @staticmethod
    def joined(parts: "Sequence[Convex]") -> "Convex":
        """Several, end to end."""
        if len(parts := [part for part in parts if len(part.entity)] or [NO_CONVEX]) == 1:
            return parts[0]
        corners = np.arange(max(len(part.x) for part in parts))
        padded = [
            (it.entity, it.x.take(corners, 0, mode="clip"), it.y.take(corners, 0, mode="clip"), it.radius)
            for it in parts
        ]
        return Convex._make(np.concatenate(columns, axis=-1) for columns in zip(*padded, strict=True))

    def take(self, rows: Selector) -> "Convex":
        """Some of the shapes."""
        return Convex._make(column[..., rows] for column in self)

    def bounds(self) -> Shapes:
        """The upright box around each."""
        left, right, top, bottom = self.x.min(axis=0), self.x.max(axis=0), self.y.min(axis=0), self.y.max(axis=0)
        around = 2 * self.radius
        return Shapes((left + right) / 2, (top + bottom) / 2, right - left + around, bottom - top + around)

    def edges(self) -> tuple[Floats, Floats]:
        """The step from each corner to the next, across and down."""
        return np.roll(self.x, -1, axis=0) - self.x, np.roll(self.y, -1, axis=0) - self.y

    def holds(self, x: Floats | float, y: Floats | float) -> Mask:
        """Whether each covers a point, edges included. There is one point for all, or one for each."""
        (across, down), x, y = self.edges(), x - self.x, y - self.y
        in_circle = x[0] * x[0] + y[0] * y[0] <= self.radius * self.radius
        return np.where(self.radius > 0, in_circle, (across * y >= down * x).all(axis=0))

    def overlaps(self, other: "Convex", moved_x: Floats, moved_y: Floats) -> Mask:
        """Whether each overlaps its counterpart, now or on the straight way here, which was `moved` long."""
        found = np.zeros(len(self.entity), bool)
        for start in range(0, len(found), _BATCH):
            rows = slice(start, start + _BATCH)
            found[rows] = ~_separable(self.take(rows), other.take(rows), moved_x[rows], moved_y[rows])
        return found

    def entry(self, x: Floats, y: Floats, across: Floats, down: Floats) -> tuple[Floats, Floats, Floats]:
        """Where each is entered by its line, from a point and by a step: the share of the step, and the normal.

        The share is infinite if the line misses the shape or starts inside it.
        """
        with np.errstate(all="ignore"):
            share, normal_x, normal_y = np.where(
                self.radius > 0, _circle_entry(self, x, y, across, down), _polygon_entry(self, x, y, across, down)
            )
        return np.where((share >= 0) & (share <= 1), share, np.inf), normal_x, normal_y


NO_CONVEX = Convex(np.empty(0, np.int64), np.empty((1, 0)), np.empty((1, 0)), np.empty(0))
"""None at all."""


def _separable(a: Convex, b: Convex, moved_x: Floats, moved_y: Floats) -> Mask:
    """The separating axis test."""
    (a_across, a_down), (b_across, b_down) = a.edges(), b.edges()
    (from_a_x, from_a_y), (from_b_x, from_b_y) = _to_nearest_corner(a, b), _to_nearest_corner(b, a)
    x = np.vstack((a_down, b_down, moved_y, from_a_x, from_b_x))
    y = np.vstack((-a_across, -b_across, -moved_x, from_a_y, from_b_y))
    length = np.sqrt(x * x + y * y)
    on_a, on_b, way = (
        a.x[:, None] * x + a.y[:, None] * y,
        b.x[:, None] * x + b.y[:, None] * y,
        moved_x * x + moved_y * y,
    )
    gap = np.maximum(
        on_b.min(axis=0) - on_a.max(axis=0) + np.minimum(way, 0),
        on_a.min(axis=0) - on_b.max(axis=0) - np.maximum(way, 0),
    )
    separable: Mask = ((gap >= (a.radius + b.radius) * length) & (length > 0)).any(axis=0)
    return separable


def _to_nearest_corner(a: Convex, b: Convex) -> tuple[Floats, Floats]:
    """From `a`'s first corner. For a circle, that is the one axis which no edge gives."""
    x, y = b.x - a.x[0], b.y - a.y[0]
    nearest = (x * x + y * y).argmin(axis=0), np.arange(x.shape[1])
    return x[nearest], y[nearest]


def _circle_entry(shapes: Convex, x: Floats, y: Floats, across: Floats, down: Floats) -> Floats:
    x, y, radius = x - shapes.x[0], y - shapes.y[0], shapes.radius
    squared, along, aside = across * across + down * down, x * across + y * down, x * down - y * across
    share = (-along - np.sqrt(squared * radius * radius - aside * aside)) / squared
    return np.array((share, (x + across * share) / radius, (y + down * share) / radius))


def _polygon_entry(shapes: Convex, x: Floats, y: Floats, across: Floats, down: Floats) -> Floats:
    edge_x, edge_y = shapes.edges()
    outside, rate = (x - shapes.x) * edge_y - (y - shapes.y) * edge_x, across * edge_y - down * edge_x
    entries, exits = np.where(rate < 0, -outside / rate, -np.inf), np.where(rate > 0, -outside / rate, np.inf)
    side = entries.argmax(axis=0), np.arange(len(x))
    hit = (entries[side] <= exits.min(axis=0)) & ~((rate == 0) & (outside > 0)).any(axis=0)
    length = np.sqrt(edge_x[side] ** 2 + edge_y[side] ** 2)
    return np.array((np.where(hit, entries[side], np.inf), edge_y[side] / length, -edge_x[side] / length))
