"""The ways in which LDtk fits a tile to an entity's box."""

from collections.abc import Iterator

from tomlplay.systems.tilemap.editors.files import Json, finite

_Span = tuple[int, int, float, float]
"""Along one axis: the start and length of a part of the tile, and those of where it is drawn."""


def pieces(
    definition: Json, tile: tuple[int, int], box: tuple[float, float], pivot: tuple[float, float]
) -> Iterator[tuple[tuple[int, int, int, int], tuple[float, float, float, float]]]:
    """Rectangles of the tile, each with the rectangle of the box that it covers."""
    mode, scales = str(definition.get("tileRenderMode")), (box[0] / tile[0], box[1] / tile[1])
    up, right, down, left = (max(int(finite(each)), 0) for each in definition.get("nineSliceBorders") or [0] * 4)

    def spans(axis: int) -> Iterator[_Span]:
        length, room = tile[axis], box[axis]
        if mode in ("Repeat", "NineSlice"):
            borders = ((left, right), (up, down))[axis] if mode == "NineSlice" else (0, 0)
            return _repeated(length, room, *borders)
        scale = {"Stretch": scales[axis], "FitInside": min(scales), "Cover": max(scales)}.get(mode, 1)
        shown = max(min(length, round(room / scale)), 1) if mode in ("Cover", "FullSizeCropped", "Crop") else length
        drawn = room if mode == "Cover" else shown * scale
        return iter([(round((length - shown) * pivot[axis]), shown, (room - drawn) * pivot[axis], drawn)])

    for y in spans(1):
        for x in spans(0):
            yield (x[0], y[0], x[1], y[1]), (x[2], y[2], x[3], y[3])


def _repeated(length: int, room: float, first: int, last: int) -> Iterator[_Span]:
    """The two ends keep their size, and the middle repeats between them."""
    if first:
        yield 0, first, 0, first
    middle, end = length - first - last, int(room) - last
    for start in range(first, end, middle) if middle > 0 else ():
        yield first, (shown := min(middle, end - start)), start, shown
    if last:
        yield length - last, last, end, last
