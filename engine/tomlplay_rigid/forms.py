"""A body's form: convex pieces in shares of its collider, and what follows from them at a size."""

import json
import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from tomlplay import Fault
from tomlplay_rigid.polygons import Corner, Polygon, area, convex_pieces, sides

SHAPE_KEYS = ("polygon", "polygons", "boxes", "circles")
BOX, CIRCLE = '{"boxes": [[0, 0, 1, 1]]}', '{"circles": [[0.5, 0.5, 1]]}'
"""A form is known by the JSON of its keys."""
_MOST_PARTS = 32
_THINNEST = 0.001
_HAIR = 1e-9


class Piece(NamedTuple):
    """A convex polygon, clockwise; or with a radius a circle, whose one corner is its centre."""

    corners: Polygon
    radius: float = 0.0


class Build(NamedTuple):
    """In pixels, from the entity's position."""

    pieces: tuple[Piece, ...]
    center: Corner
    """Of mass."""
    gyration: float
    """The moment of inertia for a mass of 1."""
    depth: float
    """About how far its middle is from its surface."""


def pieces_of(keys: Mapping[str, Any]) -> list[Piece]:
    """In shares, from the top left."""
    polygons = [*([keys["polygon"]] if keys.get("polygon") is not None else []), *(keys.get("polygons") or ())]
    boxes, circles = keys.get("boxes") or (), keys.get("circles") or ()
    if (parts := len(polygons) + len(boxes) + len(circles)) > _MOST_PARTS:
        raise Fault(f"a body has at most {_MOST_PARTS} polygons, boxes and circles, but this has {parts:,}")
    return [*(piece for each in polygons for piece in _polygon(each)), *map(_box, boxes), *map(_circle, circles)]


def _require_shares(what: str, *shares: float) -> None:
    if not all(-_HAIR <= share <= 1 + _HAIR for share in shares):
        hint = "these numbers are shares of collider.size: [0, 0] is its top left, and [1, 1] its bottom right"
        raise Fault(f"{what} lies outside the collider", hint=hint)


def _spelled(numbers: list[float]) -> str:
    return f"[{', '.join(f'{number:g}' for number in numbers[:6])}]"


def _polygon(points: list[list[float]]) -> Iterator[Piece]:
    for point in points:
        _require_shares(f"the corner {_spelled(point)}", *point)
    return map(Piece, convex_pieces([(float(x), float(y)) for x, y in points]))


def _box(numbers: list[float]) -> Piece:
    if len(numbers) != 4 or not min(numbers[2:]) >= _THINNEST:
        message = f"a box is [left, top, width, height], with sides of at least {_THINNEST}"
        raise Fault(f"{message}, but this is {_spelled(numbers)}")
    left, top, right, bottom = numbers[0], numbers[1], numbers[0] + numbers[2], numbers[1] + numbers[3]
    _require_shares(f"the box {_spelled(numbers)}", left, top, right, bottom)
    return Piece(((left, top), (right, top), (right, bottom), (left, bottom)))


def _circle(numbers: list[float]) -> Piece:
    if len(numbers) != 3 or not numbers[2] >= _THINNEST:
        message = f"a circle is [x, y, diameter], with a diameter of at least {_THINNEST}"
        raise Fault(f"{message}, but this is {_spelled(numbers)}")
    _require_shares(f"the circle {_spelled(numbers)}", *numbers)
    return Piece(((numbers[0], numbers[1]),), numbers[2] / 2)


@lru_cache(maxsize=1024)
def centered(form: str) -> tuple[Piece, ...]:
    """In shares, from the centre."""
    pieces = pieces_of(json.loads(form))
    return tuple(Piece(tuple((x - 0.5, y - 0.5) for x, y in corners), radius) for corners, radius in pieces)


@lru_cache(maxsize=8192)
def build_of(form: str, width: float, height: float) -> Build:
    pieces = tuple(
        Piece(tuple((x * width, y * height) for x, y in corners), radius * min(width, height))
        for corners, radius in centered(form)
    )
    total, moment_x, moment_y, inertia, rim = map(sum, zip(*map(_integrals, pieces), strict=True))
    x, y = round(moment_x / total, 9), round(moment_y / total, 9)  # so that a symmetric one's is just its position
    return Build(pieces, (x, y), max(inertia / total - x * x - y * y, 0.01), total / rim)


def _integrals(piece: Piece) -> tuple[float, float, float, float, float]:
    """Over the piece: of 1, x, y and the squared distance from the origin. Last, its perimeter."""
    if radius := piece.radius:
        (x, y), size = piece.corners[0], math.pi * radius * radius
        return size, size * x, size * y, size * (radius * radius / 2 + x * x + y * y), 2 * size / radius
    moment_x = moment_y = inertia = rim = 0.0
    for (x1, y1), (x2, y2) in sides(piece.corners):
        cross = x1 * y2 - x2 * y1
        moment_x, moment_y = moment_x + cross * (x1 + x2) / 6, moment_y + cross * (y1 + y2) / 6
        inertia += cross * (x1 * x1 + x1 * x2 + x2 * x2 + y1 * y1 + y1 * y2 + y2 * y2) / 12
        rim += math.hypot(x2 - x1, y2 - y1)
    return area(piece.corners), moment_x, moment_y, inertia, rim
