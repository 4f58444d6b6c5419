"""The outlines of sprites and colliders."""

import numpy as np

from tomlplay import Group, World, exact, hooks
from tomlplay.spatial import NO_OUTLINES, Outlines
from tomlplay.systems.collider import Collider
from tomlplay.systems.sprites.appearance import Appearance
from tomlplay.systems.sprites.columns import SpriteColumns, with_seamless_copies
from tomlplay.systems.sprites.sprite import Sprite


def sprite_outlines(world: World, entities: Group) -> Outlines:
    """Those of the entities' visible sprites, as they are drawn."""
    entities = entities[entities.has(Sprite)]
    entities = entities[entities.view(Sprite).visible]
    return _outlines(world, Appearance(world, entities).geometry(exact.atan2)) if len(entities) else NO_OUTLINES


def collider_outlines(world: World, entities: Group) -> Outlines:
    if len(reshaped := hooks.collider_shapes(world, entities).entity):
        entities = entities[~np.isin(entities.ids, reshaped)]
    if not len(entities := entities[entities.has(Collider)]):
        return NO_OUTLINES
    collider, shapes = entities.view(Collider), Appearance(world, entities).location()
    (width, height), circle = collider.size, np.asarray(collider.shape == "circle")
    shapes.width, shapes.height, shapes.circle = width, np.where(circle, width, height), circle
    return _outlines(world, shapes)


def _outlines(world: World, shapes: SpriteColumns) -> Outlines:
    shapes, _ = with_seamless_copies(world, shapes)
    width, height, radius = (length * np.abs(shapes.scale) for length in (shapes.width, shapes.height, shapes.radius))
    columns = shapes.entity, shapes.x, shapes.y, width, height, shapes.angle, shapes.circle, radius
    return Outlines._make(np.broadcast_arrays(*columns))
