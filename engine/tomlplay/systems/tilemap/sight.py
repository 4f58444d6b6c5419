"""Lines of sight and fields of view. Points are measured in cells, from the map's corner."""

import numpy as np

from tomlplay.arrays import Floats, Indices, Mask
from tomlplay.systems.tilemap.walls import Walls

_BATCH = 4_096  # columns of all lines in one round; between rounds, those that have met a wall drop out
_FURTHEST = 1e100  # cells, so that no product overflows


def clear_lines(walls: Walls, starts: Floats, ends: Floats) -> Mask:
    """Whether each line is clear of solid cells and shapes, apart from those that its two ends are in.

    A line may graze a corner, but not pass between two cells that meet at one.
    """
    swapped = starts[0] > ends[0]  # each is taken from the left, so both directions round alike
    lines = np.where(swapped, (*ends, *starts), (*starts, *ends)).clip(-_FURTHEST, _FURTHEST)
    clear = _clear_of_cells(walls.parts.whole if walls.parts else walls, lines)
    if walls.parts and np.count_nonzero(clear):
        clear[clear] = ~walls.parts.cut(lines[:2, clear], lines[2:, clear], walls.count)
    return clear


def _clear_of_cells(walls: Walls, lines: Floats) -> Mask:
    left, start_row, right, end_row = np.floor(lines)
    top, bottom = np.minimum(start_row, end_row), np.maximum(start_row, end_row)
    start_solid, end_solid = walls.at(left, start_row), walls.at(right, end_row)
    clear: Mask = walls.within(left, top, right + 1, bottom + 1) <= start_solid.astype(int) + end_solid
    column, last = np.maximum(left, 0), np.minimum(right, walls.solid.shape[1] - 1)
    going = (~clear & (left < right)).nonzero()[0]
    clear[going] = True
    walls.count(len(left))
    while len(going):
        width = int(min((last[going] - column[going]).max() + 1, max(_BATCH // len(going), 2)))
        walls.count(width * len(going))
        columns = column[going, None] + np.arange(width)
        blocked = _blocked_in(walls, columns, lines[:, going, None], start_solid[going, None], end_solid[going, None])
        clear[going] = unblocked = ~(blocked & (columns <= last[going, None])).any(axis=1)
        column[going] += width
        going = going[unblocked & (column[going] <= last[going])]
    return clear


def _blocked_in(walls: Walls, column: Floats, lines: Floats, start_solid: Mask, end_solid: Mask) -> Mask:
    """Whether a line, which runs rightwards, is stopped in a column or on its left side."""
    x0, y0, x1, y1 = lines
    is_first, is_last = column <= x0, column + 1 > x1
    enters = np.where(is_first, y0, np.where(column == x1, y1, y0 + (column - x0) * (y1 - y0) / (x1 - x0)))
    leaves = np.where(column + 1 >= x1, y1, y0 + (column + 1 - x0) * (y1 - y0) / (x1 - x0))
    top = np.floor(np.minimum(enters, leaves))
    past = np.maximum(np.ceil(np.maximum(enters, leaves)), top + 1)
    found = walls.within(column, top, column + 1, past)
    found -= is_first & start_solid & (top <= y0) & (y0 < past)
    found -= is_last & end_solid & (top <= y1) & (y1 < past)
    blocked: Mask = found > 0
    if (corner := (enters == np.floor(enters)) & ~is_first & (column < x1) & (y0 != y1)).any():
        x, y, falling = column[corner], enters[corner], np.broadcast_to(y1 > y0, corner.shape)[corner]
        blocked[corner] |= walls.at(x - 1, y - ~falling) & walls.at(x, y - falling)
    return blocked


def field_of_view(walls: Walls, column: int, row: int, radius: float, cell: tuple[float, float]) -> Indices:
    """The numbers of the cells in sight of one, within a radius in pixels.

    An open cell is in sight if its centre is. So is a wall, or if it lies just beyond an open cell that is in sight:
    a line to the centre of a room's far wall would be stopped by the wall next to it.
    """
    rows, columns = walls.solid.shape
    across, down = (int(min(radius / side + 1, rows + columns)) for side in cell)
    left, top = max(column - across, 0), max(row - down, 0)
    solid = walls.solid[top : row + down + 1, left : column + across + 1]
    walls.count(solid.size)
    x, y = np.arange(solid.shape[1]) + (left - column), np.arange(solid.shape[0])[:, None] + (top - row)
    near = np.sqrt(np.square(x * cell[0]) + np.square(y * cell[1])) <= radius
    ends = np.array(near.nonzero()[::-1]) + np.array([[left + 0.5], [top + 0.5]])
    seen = np.zeros(solid.shape, bool)
    seen[near] = clear_lines(walls, np.broadcast_to([[column + 0.5], [row + 0.5]], ends.shape), ends)
    floor = seen & ~solid
    nearer_x, nearer_y = x - np.sign(x) + (column - left), (y - np.sign(y) + (row - top))[:, 0]
    seen |= near & solid & (floor[:, nearer_x] | floor[nearer_y] | floor[nearer_y][:, nearer_x])
    seen_rows, seen_columns = seen.nonzero()
    numbers: Indices = (seen_rows + top) * columns + seen_columns + left
    return numbers
