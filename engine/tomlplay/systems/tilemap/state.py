"""A running scene's tiles, and what rules can ask of them."""

from typing import Annotated

import numpy as np

from tomlplay import Fault, Group, Point, Position, Vector, World
from tomlplay.arrays import Array, Floats, Mask
from tomlplay.systems.collider import extents
from tomlplay.systems.tilemap.editors.scene_vars import scene_values
from tomlplay.systems.tilemap.grid import TileGrid
from tomlplay.systems.tilemap.legend import placed
from tomlplay.systems.tilemap.model import Map, unknown_tile
from tomlplay.systems.tilemap.settings import Tilemap
from tomlplay.systems.tilemap.spawns import spawn_all


class Tiles:
    """Which map was laid and what has changed since, which is all that a snapshot needs."""

    def __init__(self) -> None:
        self.source: str | None = None
        self.position = (0.0, 0.0)
        self.changes: dict[int, str] = {}
        """The name of the tile that was set in a cell, by the cell's number."""
        self._grid: TileGrid | None = None


class _FixedMap:
    """A map that cannot vary, kept so that starting again or rewinding reads no file."""

    map: Map | None = None


def grid_of(world: World) -> TileGrid | None:
    """The scene's grid, if it has a map."""
    tiles = world.resource(Tiles)
    if tiles._grid is None and (settings := world.settings(Tilemap)):
        if tiles.source is None or not settings.keeps(tiles.source):
            tiles.source = settings.source()  # a map that is written out may have been edited since
            tiles.position = (settings.position.x, settings.position.y)
        fixed = world.scene.data(_FixedMap)
        source = fixed.map or settings.read(world.game, tiles.source)
        if settings.is_fixed():
            fixed.map = source
        grid = tiles._grid = TileGrid(source, tiles.position)
        for cell, name in tiles.changes.items():
            if cell < grid.blocks.size and name in grid.map.by_name:
                grid.lay(*divmod(cell, grid.map.shape[1]), name)
    return tiles._grid


def lay_tiles(world: World) -> None:
    grid, settings = grid_of(world), world.settings(Tilemap)
    if grid and settings:
        position = world.resource(Tiles).position
        with placed(settings, ""):
            for name, value in scene_values(world.game, world.scene.name, grid.map, position):
                world.set(name, value)
            spawn_all(world, grid.map.spawns, position)


def read_again(tiles: Tiles, world: World) -> None:
    """At once, so that a reload which finds a half-written map is refused and the game plays on."""
    grid_of(world)


def placed_by_map(world: World) -> object:
    if not (grid := grid_of(world)):
        return []
    spawns = [(each.prefab, each.x.tolist(), each.y.tolist(), each.values, each.references) for each in grid.map.spawns]
    return [*spawns, *scene_values(world.game, world.scene.name, grid.map, (0, 0))]


def needed_grid(world: World) -> TileGrid:
    if grid := grid_of(world):
        return grid
    raise Fault("this needs a `tilemap`, and the scene has none")


def tile_at(world: World, point: Point[Floats]) -> Annotated[Array, str]:
    """The name of the tile at a point, or "" where there is none. Of several, the topmost that has a name."""
    grid = needed_grid(world)
    return grid.names[grid.at(grid.top_names, *point)]


def solid_at(world: World, point: Point[Floats]) -> Mask:
    """Whether there is a solid or one-way tile at a point."""
    return needed_grid(world).blocked_at(*point)


def touches_tile(world: World, entity: Group, name: Annotated[Array, str]) -> Mask:
    """Whether the box around an entity's collider overlaps a tile of this name. Lying against it is not enough."""
    grid, names = needed_grid(world), name.tolist()
    names = names[:1] if names.count(names[0]) == len(names) else names
    for unknown in set(names) - grid.numbers.keys():
        raise unknown_tile(unknown, grid.numbers)
    center, half = np.array(tuple(entity.view(Position).value)), half_sizes(entity)
    box, cells = grid.cells_under(center - half, center + half, world.count_pairs)
    wanted = np.array([grid.numbers[each] for each in names]).take(box, mode="clip")
    touching = np.zeros(len(entity), bool)
    for layer in grid.map.near_cells:
        named = grid.tile_names[tiles := layer.take(cells)] == wanted
        over = box[named]
        touching[over[grid.overlapped(tiles[named], cells[named], center[:, over], half[:, over])]] = True
    return touching


def set_tile(world: World, point: Vector, name: str) -> None:
    """Replaces what is in the cell at a point with the tile of this name, or with "" clears it. Nothing is spawned."""
    grid = needed_grid(world)
    if cell := grid.cell_of(point.x, point.y):
        grid.lay(*cell, name)
        world.resource(Tiles).changes[cell[0] * grid.map.shape[1] + cell[1]] = name


def half_sizes(group: Group) -> Floats:
    """Half the width and half the height of the box around each collider, as two rows."""
    half = np.empty((2, len(group)))
    half[0], half[1] = extents(group)
    return np.maximum(half / 2, 1e-3)  # a box needs some size to have sides
