"""What rules can ask about a map's cells: where they are, the ways between them, and what is in sight."""

import numpy as np

from tomlplay import Fault, Point, Vector, World
from tomlplay.arrays import Floats, Indices, Mask
from tomlplay.systems.tilemap.grid import TileGrid
from tomlplay.systems.tilemap.sight import clear_lines, field_of_view
from tomlplay.systems.tilemap.state import needed_grid
from tomlplay.systems.tilemap.walls import CALL_COST

_ITEM_COST = 4  # combinations for each item of a list that is given to the game
_ARRAY_CALL_COST = 5 * CALL_COST


def cells(world: World) -> list[Vector]:
    """The centres of all the map's cells, row by row."""
    grid = needed_grid(world)
    return _centers(world, grid, np.arange(0 if grid.map.blank else grid.blocks.size))


def cell_at(world: World, point: Point[Floats]) -> Point[Floats]:
    """The centre of the cell that a point is in. Beyond the map, the cells are taken to go on."""
    grid = needed_grid(world)
    return Point(*((np.floor(grid.in_cells(*point)) + 0.5) * grid.cell + grid.corner))


def path(world: World, start: Vector, to: Vector, diagonal: bool = False) -> list[Vector]:
    """The centres of the cells on a shortest way round solid tiles, without the first. Empty if there is no way."""
    grid, way = needed_grid(world), []
    first, last = grid.cell_of(start.x, start.y), grid.cell_of(to.x, to.y)
    walls = grid.walls(world.count_combinations)
    if first and last and not walls.solid[last]:
        columns = grid.map.shape[1]
        search = walls.search(walls.graph(diagonal=diagonal), (last[0] * columns + last[1],))
        way = search.way_from(first[0] * columns + first[1], walls.count)
    return _centers(world, grid, np.array(way, np.intp))


def sees(world: World, a: Point[Floats], b: Point[Floats]) -> Mask:
    """Whether no solid tile lies between two points. The cells that they are in do not count."""
    grid = needed_grid(world)
    world.count_combinations(_ARRAY_CALL_COST)
    return clear_lines(grid.walls(world.count_combinations), grid.in_cells(*a), grid.in_cells(*b))


def cells_in_sight(world: World, point: Vector, radius: float) -> list[Vector]:
    """The centres of the cells within so many pixels that can be seen from a point's cell, walls included."""
    grid, seen = needed_grid(world), np.empty(0, np.intp)
    if radius < 0:
        raise Fault(f"the radius of cells_in_sight(...) cannot be negative, and it is {radius:g}")
    if cell := grid.cell_of(point.x, point.y):
        world.count_combinations(2 * _ARRAY_CALL_COST)
        seen = field_of_view(grid.walls(world.count_combinations), cell[1], cell[0], radius, grid.map.cell)
    return _centers(world, grid, seen)


def _centers(world: World, grid: TileGrid, numbers: Indices) -> list[Vector]:
    world.count_combinations(CALL_COST + _ITEM_COST * len(numbers))
    centers: list[Vector] = grid.centers(numbers).T.tolist()
    return centers
