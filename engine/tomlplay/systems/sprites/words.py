"""Lays out the text of sprites."""

import numpy as np

from tomlplay import World, fonts
from tomlplay.arrays import Indices, Mask
from tomlplay.drawing import BLACK, WHITE, Words
from tomlplay.playing import TextSource
from tomlplay.systems.sprites.columns import SpriteColumns
from tomlplay.systems.sprites.sprite import LARGEST_FONT, SpriteText

SPRITE_TEXTS = TextSource.field(SpriteText, "text")
_MARGIN = 0.3  # ems, at each side
_RIM = 0.08  # ems


def words_on(world: World, sprites: SpriteColumns, order: Indices | None) -> list[Words]:
    """For the sprites that have text and can be seen, in the order of drawing."""
    if not (tables := world.tables(SpriteText)):
        return []
    rows = np.arange(len(sprites.x)) if order is None else order
    rows = rows[np.isin(sprites.entity[rows], np.concatenate([table.ids for table in tables]))]
    rows = rows[_is_seen(world, sprites.take(rows))]
    shown = sprites.take(rows)
    written = world.find(shown.entity)[0].view(SpriteText)
    font_names = np.empty(len(rows), object)
    for name, chosen in written.font.distinct():
        font_names[chosen] = name
    is_filled = (np.asarray(shown.image) == 0) & (np.asarray(shown.outline) == 0)
    sizes = written.font_size.clip(1, LARGEST_FONT)
    fills = np.where(is_filled, shown.color, np.uint32(0))
    columns = rows, written.text, font_names, sizes, written.text_color, *written.text_offset
    found = []
    for row, text, font, size, color, x, y, width, fill in zip(
        *(each.tolist() for each in np.broadcast_arrays(*columns, shown.width, fills)),
        strict=True,
    ):
        if text := world.translated(text, SPRITE_TEXTS):
            rim = 0.0 if color or _is_solid(fill) else _RIM * size
            lines = fonts.wrap(text, width - 2 * _MARGIN * size, font, size, break_words=False)
            found.append(Words(row, text, lines, x, y, font, size, color or _contrasting(fill), rim))
    return found


def _is_seen(world: World, sprites: SpriteColumns) -> Mask:
    written, view = world.find(sprites.entity)[0].view(SpriteText), world.view.visible
    # Words can stand off their sprite, and overflow it.
    offset = np.abs(written.text_offset.x) + np.abs(written.text_offset.y)
    reach = (np.maximum(sprites.width, sprites.height) + offset + written.font_size) * np.abs(sprites.scale)
    across = np.abs(sprites.x - view.left - view.width / 2) <= view.width / 2 + reach
    down = np.abs(sprites.y - view.top - view.height / 2) <= view.height / 2 + reach
    seen: Mask = across & down & (np.asarray(sprites.opacity) > 0) & (np.asarray(sprites.scale) != 0)
    return seen


def _is_solid(color: int) -> bool:
    return color & 0xFF >= 0x80


def _contrasting(fill: int) -> int:
    red, green, blue, _ = fill.to_bytes(4)
    return BLACK if _is_solid(fill) and 0.3 * red + 0.59 * green + 0.11 * blue > 140 else WHITE
