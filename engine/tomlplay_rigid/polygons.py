"""Cuts a polygon into convex ones. pymunk's own function for this aborts the process on some input."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from tomlplay import Fault

Corner = tuple[float, float]
Polygon = tuple[Corner, ...]

MOST_CORNERS = 64
_PIECE_CORNERS = 8  # every shape of a scene is padded to the largest
_FLAT = 1e-9  # a turn, in shares squared, that counts as none
_LEAST_AREA = 1e-5


def sides(polygon: Sequence[Corner]) -> Iterator[tuple[Corner, Corner]]:
    return zip(polygon, [*polygon[1:], *polygon[:1]], strict=True)


def area(polygon: Sequence[Corner]) -> float:
    """Positive if the corners go clockwise on the screen."""
    return sum(x1 * y2 - x2 * y1 for (x1, y1), (x2, y2) in sides(polygon)) / 2


def convex_pieces(points: Sequence[Corner]) -> list[Polygon]:
    """Each goes clockwise. The points may go either way, and may repeat the first at the end."""
    corners = [here for here, following in sides(points) if here != following]
    if not 3 <= len(corners) <= MOST_CORNERS:
        raise Fault(f"a polygon has from 3 to {MOST_CORNERS} corners, but this has {len(corners)}")
    for one, other in combinations(sides(corners), 2):
        if one[1] != other[0] and other[1] != one[0] and _meet(one, other):
            spelled = [" to ".join(f"[{x:g}, {y:g}]" for x, y in side) for side in (one, other)]
            hint = "list the corners in order round the shape; for one with a hole, use several polygons"
            raise Fault(f"this polygon crosses itself, where {spelled[0]} meets {spelled[1]}", hint=hint)
    if len(set(corners)) < len(corners):
        raise Fault("this polygon comes to one corner twice", hint="write it as several polygons")
    if abs(area(corners)) < _LEAST_AREA:
        raise Fault("this polygon has no inside: its corners lie on one line, or nearly")
    return _merged(list(_triangles(corners if area(corners) > 0 else corners[::-1])))


def _turn(a: Corner, b: Corner, c: Corner) -> float:
    """Positive if the way through the three points bends clockwise."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _meet(one: tuple[Corner, Corner], other: tuple[Corner, Corner]) -> bool:
    pairs = (one, other), (other, one)
    apart = any(max(a[0][axis], a[1][axis]) < min(b[0][axis], b[1][axis]) for a, b in pairs for axis in (0, 1))
    return not apart and all(_turn(*a, b[0]) * _turn(*a, b[1]) <= 0 for a, b in pairs)


def _bends(polygon: Sequence[Corner]) -> Iterator[tuple[Corner, Corner, Corner]]:
    return ((polygon[at - 1], corner, polygon[(at + 1) % len(polygon)]) for at, corner in enumerate(polygon))


def _triangles(corners: list[Corner]) -> Iterator[Polygon]:
    """By clipping ears."""

    def is_ear(ear: Polygon) -> bool:
        inside = (all(_turn(*side, point) >= -_FLAT for side in sides(ear)) for point in corners if point not in ear)
        return _turn(*ear) > 0 and not any(inside)

    while len(corners) > 2:
        ear = next((bend for bend in _bends(corners) if abs(_turn(*bend)) <= _FLAT or is_ear(bend)), None)
        if ear is None:
            raise Fault("this polygon all but crosses itself", hint="move apart the sides that nearly meet")
        corners.remove(ear[1])
        if _turn(*ear) > _FLAT:
            yield ear


def _merged(pieces: list[Polygon]) -> list[Polygon]:
    """Joins neighbours for as long as they stay convex."""
    done: list[Polygon] = []
    while pieces:
        piece = pieces.pop()
        for at, other in enumerate(pieces):
            if union := _convex_union(piece, other):
                pieces[at] = union
                break
        else:
            done.append(piece)
    return done


def _convex_union(one: Polygon, other: Polygon) -> Polygon | None:
    for start, end in sides(one):
        if len(one) + len(other) - 2 <= _PIECE_CORNERS and (end, start) in sides(other):
            here, there = one.index(end), other.index(start)
            union = (one[here:] + one[:here])[:-1] + (other[there:] + other[:there])[:-1]
            return union if all(_turn(*bend) >= 0 for bend in _bends(union)) else None
    return None
