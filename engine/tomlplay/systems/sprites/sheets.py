"""Which sprites are cut otherwise than into a plain grid: by an atlas, by an animated file, or with gaps."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tomlplay import Group, Names, World
from tomlplay.arrays import Array, Indices
from tomlplay.drawing import Cut, Frames, simplified
from tomlplay.systems.sprites.sprite import SheetGaps, Sprite, cells_between_gaps


class Sheet(NamedTuple):
    """What some sprites of a group share."""

    rows: slice | Indices
    cut: Cut
    frames: Frames | None
    """None for a grid."""


def sheets_of(world: World, entities: Group) -> list[Sheet]:
    game, gapped, found = world.game, world.tables(SheetGaps), list[Sheet]()
    if not (game.framed_files or gapped):
        return found
    for sheet, with_sheet in _distinct(entities.view(Sprite).sheet):
        is_atlas = isinstance(sheet, str)
        if is_atlas or sheet is None or gapped:
            for image, rows in _distinct(entities.view(Sprite).image, with_sheet):
                if is_atlas or (sheet is None and image in game.framed_files):
                    found.append(Sheet(rows, Cut(image, atlas=sheet or ""), game.frames_of(image, sheet or "")))
                elif gapped and image:
                    found += _with_gaps(world, entities, rows, image, sheet or [1, 1])
    return found


def distinct_texts(columns: list[Array], among: slice | Indices) -> Iterator[tuple[list[str], slice | Indices]]:
    """Each combination that columns of codes have among some rows, with the rows that have it."""
    codes = simplified(columns[0][among])
    for code in np.bincount(codes).nonzero()[0].tolist() if isinstance(codes, np.ndarray) else [int(codes)]:
        rows = _narrowed(among, (codes == code).nonzero()[0]) if isinstance(codes, np.ndarray) else among
        for texts, some in distinct_texts(columns[1:], rows) if columns[1:] else [([], rows)]:
            yield [Names.table[code], *texts], some


def _distinct(column: Names[Any], among: slice | Indices = slice(None)) -> Iterator[tuple[Any, slice | Indices]]:
    """Each value that a column has among some rows, with the rows that have it."""
    for value, chosen in column[among].distinct():
        yield value, among if isinstance(chosen, slice) else _narrowed(among, chosen.nonzero()[0])


def _narrowed(rows: slice | Indices, chosen: Indices) -> Indices:
    return chosen if isinstance(rows, slice) else rows[chosen]


def _with_gaps(world: World, entities: Group, rows: slice | Indices, image: str, grid: list[float]) -> Iterator[Sheet]:
    if not entities[rows].all_have(SheetGaps):
        rows = _narrowed(rows, entities[rows].has(SheetGaps).nonzero()[0])
    gaps = entities[rows].view(SheetGaps)
    left = np.ones(len(gaps.margin), bool)
    while left.any():
        margin, spacing = gaps.margin.item(first := left.argmax()), gaps.spacing.item(first)
        alike = (gaps.margin == margin) & (gaps.spacing == spacing)
        cells = cells_between_gaps(image, world.game.image_size(image), grid, margin, spacing)
        yield Sheet(rows if alike.all() else _narrowed(rows, alike.nonzero()[0]), Cut(image, cells), None)
        left &= ~alike
