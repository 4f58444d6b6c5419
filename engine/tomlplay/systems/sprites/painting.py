"""Turns sprite columns into draw calls.

A large table is passed as slices of its columns. All the small ones are gathered into one part, and parts are joined
only where their layers meet and their ids mingle, since only then must one be drawn amid another.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tomlplay import Canvas, Names, World, hooks
from tomlplay.arrays import Array, id_order
from tomlplay.drawing import Cut
from tomlplay.systems.sprites.appearance import Appearance
from tomlplay.systems.sprites.columns import SpriteColumns, with_seamless_copies
from tomlplay.systems.sprites.memo import Gathered
from tomlplay.systems.sprites.ordering import sorts_by_y, y_order
from tomlplay.systems.sprites.sprite import Sprite
from tomlplay.systems.sprites.words import words_on

_LARGE = 1024  # rows, from which a table is worth a part of its own


def paint_sprites(world: World, canvas: Canvas) -> None:
    has_large, small = world.cached(_by_size, Sprite)
    tables = world.tables(Sprite) if has_large else []
    parts = [Appearance(world, table, alike=True) for table in tables if len(table) >= _LARGE]
    if small:
        parts.append(Appearance(world, *small.now(world)))
    names, left_out = _with_cuts(parts), hooks.sprites_drawn_elsewhere(world)
    by_y, batches = sorts_by_y(world), _by_meeting_layers(parts)
    for mingled in batches if by_y else (batch for meeting in batches for batch in _by_mingling_ids(meeting)):
        sprites = SpriteColumns.joined([part.drawn for part in mingled])
        is_sorted = not by_y and len(mingled) == 1 and not mingled[0].alike
        order = None if is_sorted else (y_order if by_y else id_order)(world, [part.entities for part in mingled])
        if sprites.seamless is not False:
            sprites, order = with_seamless_copies(world, sprites, order)
        image = sprites.image if isinstance(sprites.image, np.ndarray) else names[int(sprites.image)]
        arguments: dict[str, Any] = vars(sprites) | {"image": image}
        del arguments["seamless"]
        if len(left_out):
            arguments["color"] = np.where(np.isin(sprites.entity, left_out), 0, np.asarray(sprites.color, np.uint32))
        canvas.sprites(**arguments, names=names, order=order, smooth=not world.game.pixelated)
        if words := words_on(world, sprites, order):
            canvas.words(words)


def _by_size(world: World) -> tuple[bool, Gathered | None]:
    """Whether there are large tables, and the small ones."""
    tables = world.tables(Sprite)
    small = [table for table in tables if len(table) < _LARGE]
    return len(small) < len(tables), Gathered(world, small) if small else None


def _with_cuts(parts: list[Appearance]) -> Sequence[str | Cut]:
    """The table of names, followed by the cuts of the sprites that have one, which are pointed at it."""
    cuts: dict[Cut, int] = {}
    for part in parts:
        for rows, cut, _ in part.sheets():
            index = cuts.setdefault(cut, len(Names.table) + len(cuts))
            part.drawn.image = part.changed(part.drawn.image, rows, index)
    return [*Names.table, *cuts] if cuts else Names.table


def _by_meeting_layers(parts: list[Appearance]) -> list[list[Appearance]]:
    """Two parts meet if they have a layer in common."""
    if len(parts) == 1:
        return [parts]
    meetings: list[tuple[list[Appearance], Array]] = []
    for part in parts:
        members, layers = [part], np.unique(part.drawn.layer)
        for index in reversed(range(len(meetings))):
            if np.isin(layers, meetings[index][1]).any():
                others, theirs = meetings.pop(index)
                members, layers = others + members, np.concatenate((layers, theirs))
        meetings.append((members, layers))
    return [members for members, _ in meetings]


def _by_mingling_ids(parts: list[Appearance]) -> list[list[Appearance]]:
    """Oldest first. A part whose entities are all newer than those before it starts a batch of its own."""
    if len(parts) == 1:
        return [parts]
    batches: list[list[Appearance]] = []
    newest = 0
    for oldest, part in sorted((part.entities.ids.min(), part) for part in parts):
        if oldest > newest:
            batches.append([])
        batches[-1].append(part)
        newest = max(newest, part.entities.ids.max())
    return batches
