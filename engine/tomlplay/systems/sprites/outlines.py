"""The outlines of sprites and colliders."""

import numpy as np

from tomlplay import Group, World, exact
from tomlplay.spatial import NO_OUTLINES, Outlines
from tomlplay.systems.collider import Collider
from tomlplay.systems.sprites.appearance import Appearance, SpriteArguments, with_seamless_copies
from tomlplay.systems.sprites.sprite import Sprite


def sprite_outlines(world: World, entities: Group) -> Outlines:
    """Those of the entities' visible sprites, as they are drawn."""
    entities = entities[entities.has(Sprite)]
    entities = entities[entities.view(Sprite).visible]
    return _outlines(world, Appearance(world, entities).geometry(exact.atan2)) if len(entities) else NO_OUTLINES


def collider_outlines(world: World, entities: Group) -> Outlines:
    if not len(entities := entities[entities.has(Collider)]):
        return NO_OUTLINES
    collider = entities.view(Collider)
    (width, height), circle = collider.size, np.asarray(collider.shape == "circle")
    size = {"width": width, "height": np.where(circle, width, height), "circle": circle}
    return _outlines(world, Appearance(world, entities).location() | size | {"angle": 0.0, "scale": 1.0, "radius": 0.0})


def _outlines(world: World, values: SpriteArguments) -> Outlines:
    values = with_seamless_copies(world, values)
    values |= {name: values[name] * np.abs(values["scale"]) for name in ("width", "height", "radius")}
    return Outlines._make(np.broadcast_arrays(*(values[name] for name in Outlines._fields)))
