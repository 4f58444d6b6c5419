"""The built-in components and settings. The [reference](reference.md) describes their fields."""

from tomlplay.ecs.components import Position, Velocity
from tomlplay.systems.attach import Attach
from tomlplay.systems.backdrop import Background
from tomlplay.systems.camera import Camera
from tomlplay.systems.collider import Collider
from tomlplay.systems.control import Control
from tomlplay.systems.edges import Edges
from tomlplay.systems.forces import Acceleration, Drag, Spin, TopSpeed
from tomlplay.systems.grid.moving import Grid
from tomlplay.systems.grid.trails import Trail
from tomlplay.systems.links import link_ends
from tomlplay.systems.scoring import Worth
from tomlplay.systems.solids.components import Body, OneWay, Solid
from tomlplay.systems.sprites import Animation, Facing, Sprite
from tomlplay.systems.steering import Steer
from tomlplay.systems.tilemap import Tilemap
from tomlplay.systems.tilemap.obstacles import TileShapes, tile_shapes

__all__ = [
    "Acceleration",
    "Animation",
    "Attach",
    "Background",
    "Body",
    "Camera",
    "Collider",
    "Control",
    "Drag",
    "Edges",
    "Facing",
    "Grid",
    "OneWay",
    "Position",
    "Solid",
    "Spin",
    "Sprite",
    "Steer",
    "TileShapes",
    "Tilemap",
    "TopSpeed",
    "Trail",
    "Velocity",
    "Worth",
    "link_ends",
    "tile_shapes",
]
