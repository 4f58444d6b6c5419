"""The parts of the field that entities cover, for picking one with the pointer."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tomlplay import Group, World, exact
from tomlplay.systems.collider import Collider
from tomlplay.systems.sprites.appearance import Appearance, Columns, with_seamless_copies
from tomlplay.systems.sprites.sprite import Sprite


class Shapes(NamedTuple):
    """A row for each shape. An entity that straddles a seamless edge has one on each side."""

    entity: NDArray[np.int64]
    x: NDArray[np.float64]
    y: NDArray[np.float64]
    width: NDArray[np.float64]
    height: NDArray[np.float64]
    angle: NDArray[np.float64]
    circle: NDArray[np.bool_]
    """An ellipse that fills the size."""
    radius: NDArray[np.float64]
    """Of a box's corners."""

    def at(self, point: tuple[float, float]) -> "Shapes":
        """Those that cover a point, edges included. The result is the same on every machine."""
        x, y, (sine, cosine) = point[0] - self.x, point[1] - self.y, exact.sincos(self.angle)
        across, down = 2 * abs(x * cosine + y * sine), 2 * abs(y * cosine - x * sine)
        inside = (across <= self.width) & (down <= self.height) & (self.width > 0) & (self.height > 0)
        corner = np.clip(2 * self.radius, 0, np.minimum(self.width, self.height))
        in_box = _within(
            np.maximum(across - self.width + corner, 0), np.maximum(down - self.height + corner, 0), corner
        )
        in_ellipse = _within(across, down * (self.width / np.where(inside, self.height, 1)), self.width)
        inside &= np.where(self.circle, in_ellipse, in_box)
        return Shapes._make(column[inside] for column in self)


def _within(x: NDArray[np.float64], y: NDArray[np.float64], distance: NDArray[np.float64]) -> NDArray[np.bool_]:
    return x * x + y * y <= distance * distance


def sprite_shapes(world: World, entities: Group) -> Shapes:
    """Those of the entities' visible sprites, as they are drawn."""
    entities = entities[entities.has(Sprite)]
    entities = entities[entities.view(Sprite).visible]
    return _shapes(world, Appearance(world, entities).geometry(exact.atan2)) if len(entities) else _NONE


def collider_shapes(world: World, entities: Group) -> Shapes:
    if not len(entities := entities[entities.has(Collider)]):
        return _NONE
    collider = entities.view(Collider)
    (width, height), circle = collider.size, np.asarray(collider.shape == "circle")
    size = {"width": width, "height": np.where(circle, width, height), "circle": circle}
    return _shapes(world, Appearance(world, entities).location() | size | {"angle": 0.0, "scale": 1.0, "radius": 0.0})


def _shapes(world: World, values: Columns) -> Shapes:
    values = with_seamless_copies(world, values)
    values |= {name: values[name] * np.abs(values["scale"]) for name in ("width", "height", "radius")}
    return Shapes._make(np.broadcast_arrays(*(values[name] for name in Shapes._fields)))


_NONE = Shapes._make([np.empty(0, np.int64)] * len(Shapes._fields))
