"""The parts of a cell that stop bodies. Everything is in shares of the cell, from its top left corner."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_THINNEST = 1e-9


class Shape(NamedTuple):
    """A trapezoid with upright sides. Boxes and slopes are such, and any polygon can be cut into them."""

    left: float
    right: float
    top: tuple[float, float]
    bottom: tuple[float, float]
    """Each is the y at the left and at the right."""


WHOLE = Shape(0.0, 1.0, (0.0, 0.0), (1.0, 1.0))


def box(left: float, top: float, width: float, height: float) -> tuple[Shape, ...]:
    """What the cell holds of a box."""
    return polygon([(left, top), (left + width, top), (left + width, top + height), (left, top + height)])


def slope(left: float, right: float) -> tuple[Shape, ...]:
    """A floor of these heights at the cell's two edges."""
    return polygon([(0, 1 - left), (1, 1 - right), (1, max(1, 1 - right)), (0, max(1, 1 - left))])


def polygon(points: Sequence[tuple[float, float]]) -> tuple[Shape, ...]:
    """What the cell holds of a polygon, which may be concave. It is empty if that is nothing."""
    edges = [(a, b) for a, b in zip(points, [*points[1:], *points[:1]], strict=True) if a[0] != b[0]]
    cuts = {x for x, _ in points} | {0.0, 1.0}
    for (x1, y1), (x2, y2) in edges:
        cuts.update(x1 + (x2 - x1) * (y - y1) / (y2 - y1) for y in (0, 1) if min(y1, y2) < y < max(y1, y2))
    shapes: list[Shape] = []
    for left, right in itertools.pairwise(sorted(float(x) for x in cuts if 0 <= x <= 1)):
        if right - left > _THINNEST:
            heights = sorted(_heights(edges, left, right), key=sum)
            for top, bottom in zip(heights[::2], heights[1::2], strict=False):
                if sum(bottom) - sum(top) > _THINNEST:
                    shapes.append(Shape(left, right, top, (max(top[0], bottom[0]), max(top[1], bottom[1]))))
    return tuple(shapes)


def _heights(
    edges: list[tuple[tuple[float, float], tuple[float, float]]], left: float, right: float
) -> Iterator[tuple[float, float]]:
    """Where each edge that spans a strip meets its two sides, kept within the cell."""
    for (x1, y1), (x2, y2) in edges:
        if min(x1, x2) < (left + right) / 2 < max(x1, x2):
            first, last = (min(max(y1 + (y2 - y1) * (x - x1) / (x2 - x1), 0.0), 1.0) for x in (left, right))
            yield first, last
