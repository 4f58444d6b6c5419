"""Maps made of tiles, written as letters or drawn in Tiled or LDtk."""

from tomlplay import App, Entity, Phase, Position, Uses, hooks
from tomlplay.systems.collider import Collider
from tomlplay.systems.tilemap.audit import add_audit
from tomlplay.systems.tilemap.cells import cell_at, cells, cells_in_sight, path, sees
from tomlplay.systems.tilemap.outlines import obstacle_edges
from tomlplay.systems.tilemap.painting import paint_tiles
from tomlplay.systems.tilemap.settings import Tilemap
from tomlplay.systems.tilemap.state import (
    Tiles,
    lay_tiles,
    placed_by_map,
    read_again,
    set_tile,
    solid_at,
    tile_at,
    touches_tile,
)
from tomlplay.systems.tilemap.tints import Tints, tint_tile

__all__ = ["Tilemap", "plugin"]


def plugin(app: App) -> None:
    app.require("collider", "camera", "sprites")
    app.add_settings("tilemap", Tilemap)
    app.add_resource(Tiles, name="tiles", on_restore=read_again)
    app.add_resource(Tints, name="tile_tints")
    app.add_check(add_audit)
    app.add_hook(hooks.placed_entities, placed_by_map)
    app.add_system(Phase.ENTER, lay_tiles, before=["place_camera", "start_animations"], needs=Tilemap)
    app.add_painter(paint_tiles, after=["paint_camera"], before=["paint_sprites"], needs=Tilemap)
    app.add_hook(hooks.obstacle_edges, obstacle_edges)
    app.add_function("tile_at", tile_at, vectorized=True, uses=Uses(reads=[Tiles]))
    app.add_function("solid_at", solid_at, vectorized=True, uses=Uses(reads=[Tiles]))
    touched = Uses(reads=[Tiles], own_reads=[Position, Collider, Entity])
    app.add_function("touches_tile", touches_tile, vectorized=True, uses=touched)
    app.add_action("set_tile", set_tile, uses=Uses(writes=[Tiles]))
    app.add_action("tint_tile", tint_tile, uses=Uses(writes=[Tints]))
    for function in cells, path, cells_in_sight:
        app.add_function(function.__name__, function, uses=Uses(reads=[Tiles]))
    app.add_function("cell_at", cell_at, vectorized=True, uses=Uses(reads=[Tiles]))
    app.add_function("sees", sees, vectorized=True, uses=Uses(reads=[Tiles]))
