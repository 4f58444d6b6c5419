"""Sprites as they are drawn, with a column for each argument of `Canvas.sprites`."""

from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from tomlplay import World
from tomlplay.arrays import Array, Floats, Indices, Ints
from tomlplay.drawing import WHITE

PerSprite: TypeAlias = float | Array
"""One value stands for a column in which all rows agree."""


@dataclass(eq=False)
class SpriteColumns:
    entity: Ints
    x: Floats
    y: Floats
    moved_x: Floats
    moved_y: Floats
    seamless: PerSprite = False
    """Whether it shows on both sides of an edge. This alone is not for the canvas."""
    width: PerSprite = 0.0
    height: PerSprite = 0.0
    circle: PerSprite = False
    radius: PerSprite = 0.0
    angle: PerSprite = 0.0
    scale: PerSprite = 1.0
    layer: PerSprite = 0.0
    image: PerSprite = 0
    """Indexes into `Names.table`, or past its end into the cuts that the painter adds to it."""
    columns: PerSprite = 1
    rows: PerSprite = 1
    frame: PerSprite = 0
    color: PerSprite = WHITE
    opacity: PerSprite = 1.0
    additive: PerSprite = False
    flip_x: PerSprite = False
    flip_y: PerSprite = False
    outline: PerSprite = 0.0

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        sizes = [len(part.entity) for part in parts]
        joined = vars(parts[0]).copy()
        for name in joined:
            columns = [getattr(part, name) for part in parts]
            if any(np.ndim(column) or column != columns[0] for column in columns):
                joined[name] = np.concatenate(list(map(np.broadcast_to, columns, sizes)))
        return cls(**joined)

    def take(self, rows: Indices) -> Self:
        return type(self)(*[it[rows] if isinstance(it, np.ndarray) and it.ndim else it for it in vars(self).values()])


def with_seamless_copies(
    world: World, sprites: SpriteColumns, order: Indices | None = None
) -> tuple[SpriteColumns, Indices | None]:
    """Each seamless sprite is followed by a copy across every edge that it may straddle. Also gives the new order."""
    reach = np.sqrt(sprites.width * sprites.width + sprites.height * sprites.height) * abs(sprites.scale) / 2
    axes = (sprites.x, sprites.moved_x, world.width), (sprites.y, sprites.moved_y, world.height)
    near = [(abs(place - side / 2) + abs(moved) > side / 2 - reach) & sprites.seamless for place, moved, side in axes]
    if not any(map(np.count_nonzero, near)):
        return sprites, order
    rows = np.arange(len(sprites.x)) if order is None else order
    shifts: list[Floats] = []
    for (place, _, side), is_near in zip(axes, near, strict=True):
        counts = is_near[rows] + 1
        copied = (counts == 2).nonzero()[0]
        shift = np.zeros(len(rows) + len(copied))
        shift[counts.cumsum()[copied] - 1] = np.copysign(side, side / 2 - place[rows[copied]])
        rows, shifts = rows.repeat(counts), [*(earlier.repeat(counts) for earlier in shifts), shift]
    copies = sprites.take(rows)
    copies.x += shifts[0]
    copies.y += shifts[1]
    return copies, None
