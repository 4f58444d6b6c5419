"""Turns the canvas's sprites into quads, and works out the cheapest shader that draws them right."""

from typing import cast

import numpy as np

from tomlplay.base.arrays import Ints, Mask
from tomlplay.frontends.rendering.atlas import ANY_PAGE, NO_PICTURE, Atlas
from tomlplay.frontends.rendering.pictures import Pictures
from tomlplay.frontends.rendering.quads import (
    ADDITIVE,
    CIRCLE,
    FLIP_X,
    FLIP_Y,
    PIXELATED,
    REPEAT,
    WEDGE,
    Quads,
    anywhere,
    greatest,
    taken,
)  # fmt: skip
from tomlplay.frontends.rendering.shaders import EVERYTHING, FILTER, PICTURE, SAME_SIZE, SHAPE
from tomlplay.frontends.rendering.snapping import PixelGrid
from tomlplay.graphics.canvas import PerItem, Rect, Sprites, simplified

_CULL_FROM = 512  # sprites; the vertex shader drops fewer as quickly
_SAMPLE = 64  # sprites looked at to guess whether most are out of view
_FLAGS = {"circle": CIRCLE, "flip_x": FLIP_X, "flip_y": FLIP_Y, "repeat": REPEAT, "additive": ADDITIVE, "wedge": WEDGE}


def to_quads(sprites: Sprites, pictures: Pictures, atlas: Atlas, grid: PixelGrid | None) -> Quads | None:
    """The sprites at their places for this frame, counted from the surface's corner, since float32 is coarse far out.

    Those that are kept have no `grid`, and stay in the field's own coordinates, without `offset`. If any has
    words, the column `row` says which sprite each quad is, for `Lettering.with_words`.
    """
    columns, count = {name: value for name, value in sprites.values.items() if name != "entity"}, 1
    for name, value in columns.items():
        if isinstance(value, np.ndarray | np.generic):
            if np.ndim(value) and not (count := len(value)):
                return None
            columns[name] = simplified(value)
    for index, axis in enumerate("xy"):
        moved = columns.pop(f"moved_{axis}")
        if sprites.blend != 1 and (isinstance(moved, np.ndarray) or moved):
            place = moved * (sprites.blend - 1.0)
            place += columns[axis]
            columns[axis] = place
        if grid and anywhere(shift := grid.origin_of_sprites(sprites, index) / grid.pixels + sprites.offset[index]):
            columns[axis] = np.add(columns[axis], shift, dtype=np.float64)

    cutting = columns.pop("image"), columns.pop("columns"), columns.pop("rows")
    picture, columns["frame"] = pictures.numbers(sprites.names, *cutting, columns["frame"], sprites.cells)
    columns["picture"] = picture
    columns["page"] = simplified(atlas.table[:, 3][np.asarray(picture)])
    flags = (columns.pop("smooth") == 0) * PIXELATED
    for name, bit in _FLAGS.items():
        flags = flags + (columns.pop(name) != 0) * bit
    columns["flags"] = flags
    if sprites.words:
        columns["row"] = np.arange(count)

    quads, rows = Quads(count, columns, sprites.clip), sprites.order
    if grid and count >= _CULL_FROM:
        visible = grid.visible
        sample = taken(columns, slice(None, None, count // _SAMPLE))
        if np.mean(_within(sample, visible, atlas)) < 0.5:
            shown = np.broadcast_to(_within(columns, visible, atlas), count)
            rows = np.flatnonzero(shown) if rows is None else rows[shown[rows]]
    if rows is None:
        return quads
    return quads.take(rows) if len(rows) else None


def reach(columns: dict[str, PerItem], atlas: Atlas) -> float:
    """A distance from its centre that no sprite passes, at any angle."""
    side = max(greatest(columns["width"]), greatest(columns["height"]))
    if anywhere(columns["width"] < 0) or anywhere(columns["height"] < 0):
        side = max(side, greatest(atlas.table[np.asarray(columns["picture"]) + 1, 2:]))
    return side * greatest(columns["scale"]) * 0.71 + 1


def _within(columns: dict[str, PerItem], visible: Rect, atlas: Atlas) -> Mask | bool:
    margin, x, y = reach(columns, atlas), columns["x"], columns["y"]
    across = (x >= visible.left - margin) & (x <= visible.left + visible.width + margin)
    return across & (y >= visible.top - margin) & (y <= visible.top + visible.height + margin)


def needs(quads: Quads, atlas: Atlas, pixels: float) -> int:
    """What the fragment shader must do, where one unit of the quads is `pixels` wide."""
    columns = quads.columns
    flags, picture, angle = cast(int | Ints, columns["flags"]), columns["picture"], columns["angle"]
    turned = anywhere(angle)
    curved = anywhere(flags & (CIRCLE | REPEAT)) or anywhere(columns["outline"]) or anywhere(columns["radius"])
    if not anywhere(columns["page"] != ANY_PAGE):
        return SHAPE if curved or turned else 0
    if curved or (turned and anywhere((picture == NO_PICTURE) & (angle != 0))):
        return EVERYTHING
    if not anywhere(flags & PIXELATED == 0) or (not turned and _texel_for_pixel(columns, atlas, pixels)):
        return PICTURE
    return PICTURE | FILTER


def _texel_for_pixel(columns: dict[str, PerItem], atlas: Atlas, pixels: float) -> bool:
    """Whether every picture shows at just the size of one of its levels."""
    sizes = {name: columns[name] for name in ("picture", "width", "height", "scale")}
    for some in (taken(sizes, slice(1)), sizes):  # the first sprite usually settles it
        picture, table = np.asarray(some["picture"]), atlas.table
        width, height = (
            np.where(some[side] < 0, table[picture + 1, index], some[side]) * np.abs(some["scale"]) * pixels
            for index, side in ((2, "width"), (3, "height"))
        )
        level = np.clip(np.rint(np.log2(table[picture + 1, 2] / width)), 0, table[picture, 2] - 1)
        entry = picture + 1 + np.nan_to_num(level).astype(np.intp)
        misfit = np.maximum(np.abs(table[entry, 2] - width), np.abs(table[entry, 3] - height))
        if anywhere((misfit >= SAME_SIZE) & (picture != NO_PICTURE)):
            return False
    return True
