"""The parts of a cell that stop bodies. Everything is in shares of the cell, from its top left corner."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

_THINNEST = 1e-9
_NARROWEST_PATCH = 1 / 64
_STEEPEST = 3.0  # an edge that is steeper is a wall, and is made upright
_SNAP = 0.04  # a polygon's point that is this near to the cell's edge was meant to be on it


class Shape(NamedTuple):
    """A trapezoid with upright sides. Boxes and slopes are such, and any polygon can be cut into them."""

    left: float
    right: float
    top: tuple[float, float]
    bottom: tuple[float, float]
    """Each is the y at the left and at the right."""


class Patch(NamedTuple):
    """A box to fill, or with `wedge` its bottom right half, before it is flipped."""

    left: float
    top: float
    width: float
    height: float
    wedge: bool
    flip_x: bool
    flip_y: bool


WHOLE = Shape(0.0, 1.0, (0.0, 0.0), (1.0, 1.0))


def box(left: float, top: float, width: float, height: float) -> tuple[Shape, ...]:
    """What the cell holds of a box."""
    return _cut([(left, top), (left + width, top), (left + width, top + height), (left, top + height)])


def slope(left: float, right: float) -> tuple[Shape, ...]:
    """A floor of these heights at the cell's two edges."""
    return _cut([(0, 1 - left), (1, 1 - right), (1, 1), (0, 1)])


def polygon(points: Sequence[tuple[float, float]]) -> tuple[Shape, ...]:
    """What the cell holds of a polygon, which may be concave. It is empty if that is nothing."""
    return _cut([(_snapped(x), _snapped(y)) for x, y in points]) or _cut(points)


def patches(shapes: Iterable[Shape]) -> Iterator[Patch]:
    """Boxes and wedges that together draw the shapes."""
    for left, right, top, bottom in shapes:
        if max(top) > min(bottom) + _THINNEST:  # a band aslant: no box fits between its two wedges
            yield from patches(_halves(left, right, top, bottom))
            continue
        for first, last, wedge, flip_x, flip_y in (
            (min(top), max(top), True, top[0] < top[1], False),
            (max(top), min(bottom), False, False, False),
            (min(bottom), max(bottom), True, bottom[0] > bottom[1], True),
        ):
            if last - first > _THINNEST:
                yield Patch(left, first, right - left, last - first, wedge, flip_x, flip_y)


def _halves(left: float, right: float, top: tuple[float, float], bottom: tuple[float, float]) -> list[Shape]:
    if right - left < _NARROWEST_PATCH:
        return [Shape(left, right, (min(top), min(top)), (max(bottom), max(bottom)))]
    middle, high, low = (left + right) / 2, sum(top) / 2, sum(bottom) / 2
    return [
        Shape(left, middle, (top[0], high), (bottom[0], low)),
        Shape(middle, right, (high, top[1]), (low, bottom[1])),
    ]


def _snapped(share: float) -> float:
    return next((edge for edge in (0.0, 1.0) if abs(share - edge) < _SNAP), share)


def _cut(points: Sequence[tuple[float, float]]) -> tuple[Shape, ...]:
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
                    under = max(top[0], bottom[0]), max(top[1], bottom[1])
                    shapes.append(Shape(left, right, _eased(top, right - left, min), _eased(under, right - left, max)))
    return tuple(shapes)


def _eased(edge: tuple[float, float], width: float, outer: Callable[[float, float], float]) -> tuple[float, float]:
    """The edge, or where it is too steep or all but level, a level one at its outer end."""
    return edge if _THINNEST < abs(edge[1] - edge[0]) <= _STEEPEST * width + _THINNEST else (outer(*edge), outer(*edge))


def _heights(
    edges: list[tuple[tuple[float, float], tuple[float, float]]], left: float, right: float
) -> Iterator[tuple[float, float]]:
    """Where each edge that spans a strip meets its two sides, kept within the cell."""
    for (x1, y1), (x2, y2) in edges:
        if min(x1, x2) < (left + right) / 2 < max(x1, x2):
            first, last = (min(max(y1 + (y2 - y1) * (x - x1) / (x2 - x1), 0.0), 1.0) for x in (left, right))
            yield first, last
