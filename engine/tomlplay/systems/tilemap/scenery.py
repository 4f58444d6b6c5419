"""Draws what a map has outside its cells: loose tiles, pictures and text."""

import itertools
import math
from collections.abc import Iterable
from typing import cast

import numpy as np

from tomlplay import Canvas, World
from tomlplay.systems.backdrop import covering
from tomlplay.systems.tilemap.batches import Palette, TileBatch
from tomlplay.systems.tilemap.captions import CaptionPainter
from tomlplay.systems.tilemap.model import Caption, Map, Scenery, Stamps, Style, Wallpaper

_BATCH = 4096  # stamps that are put in order together


def shift_of(style: Style, canvas: Canvas, position: tuple[float, float]) -> tuple[float, float]:
    """How far a layer is moved by its offset and its parallax. `position` is the map's."""
    if not style.is_far:
        return style.offset
    seen = canvas.view.visible
    way = seen.left, seen.top
    if seen.width < style.origin_within[0] or seen.height < style.origin_within[1]:
        origin = np.add(position, style.parallax_origin).tolist()
        way = seen.left + seen.width / 2 - origin[0], seen.top + seen.height / 2 - origin[1]
    x, y = (style.offset[axis] + way[axis] * (1 - style.parallax[axis]) for axis in (0, 1))
    return x, y


def paint_batch(world: World, canvas: Canvas, batch: TileBatch, style: Style, shift: tuple[float, float]) -> None:
    canvas.sprites(**batch.at(world.time), offset=shift, with_view=style.with_view, smooth=not world.game.pixelated)


class SceneryPainter:
    def __init__(self, source: Map, position: tuple[float, float]) -> None:
        self.palette, self._position, self._scenery = Palette(source), position, source.scenery
        self._circles = np.array([_circle_around(each) for each in source.scenery]).reshape(-1, 3).T
        self._batches: dict[int, list[TileBatch]] = {}
        """By the id of the stamps."""
        self._captions = CaptionPainter()

    def in_view(self, canvas: Canvas) -> dict[int, list[Scenery]]:
        """By the number of layers below it."""
        if not self._scenery:
            return {}
        seen, (x, y, radius) = canvas.view.visible, self._circles
        across = np.abs(x + self._position[0] - seen.left - seen.width / 2) <= seen.width / 2 + radius
        down = np.abs(y + self._position[1] - seen.top - seen.height / 2) <= seen.height / 2 + radius
        shown = (self._scenery[index] for index in (across & down).nonzero()[0].tolist())
        return {below: list(alike) for below, alike in itertools.groupby(shown, lambda each: each.layers_below)}

    def paint(self, world: World, canvas: Canvas, scenery: Iterable[Scenery]) -> None:
        for (kind, style), alike in itertools.groupby(scenery, lambda each: (type(each.content), each.style)):
            shift = shift_of(style, canvas, self._position)
            corner = shift[0] + self._position[0], shift[1] + self._position[1]
            contents = [each.content for each in alike]
            if kind is Caption:
                self._captions.paint(world, canvas, cast(list[Caption], contents), style, corner)
            for content in contents:
                if isinstance(content, Wallpaper):
                    _paint_wallpaper(world, canvas, content, style, corner)
                elif isinstance(content, Stamps):
                    if id(content) not in self._batches:
                        self._batches[id(content)] = self._batches_of(content, style)
                    for batch in self._batches[id(content)]:
                        paint_batch(world, canvas, batch, style, shift)

    def _batches_of(self, stamps: Stamps, style: Style) -> list[TileBatch]:
        batches = []
        for start in range(0, len(stamps.tiles), _BATCH):
            span = slice(start, start + _BATCH)
            tiles, opacity = stamps.tiles[span], stamps.opacity[span]
            boxes = stamps.boxes[span] + self.palette.boxes[tiles] * (0, 0, 0, 0, 1)
            for part in self.palette.batched(tiles, boxes):
                placed = boxes[part] + (*self._position, 0, 0, 0)
                batches.append(TileBatch(self.palette, tiles[part], placed, style, None))
                batches[-1].columns["opacity"] = opacity[part] * style.opacity
        return batches


def _circle_around(scenery: Scenery) -> tuple[float, float, float]:
    """Its centre and radius. Only text needs one, since the renderer leaves out tiles that are not in view."""
    caption, style = scenery.content, scenery.style
    if not isinstance(caption, Caption) or style.is_far:
        return 0, 0, math.inf
    left, top, width, height = caption.box
    return left + style.offset[0], top + style.offset[1], width + height + 2 * caption.size * len(caption.text)


def _paint_wallpaper(world: World, canvas: Canvas, paper: Wallpaper, style: Style, corner: tuple[float, float]) -> None:
    seen, size = canvas.view.visible, paper.look.size
    (left, width), (top, height) = (
        covering(corner[axis], size[axis], seen[axis], seen[axis + 2]) if repeats else (corner[axis], size[axis])
        for axis, repeats in enumerate(paper.repeats)
    )
    canvas.sprites(
        left + width / 2,
        top + height / 2,
        width,
        height,
        image=paper.look.picture,
        repeat=True,
        color=style.tint,
        opacity=style.opacity,
        additive=style.additive,
        smooth=not world.game.pixelated,
        layer=style.layer,
        with_view=style.with_view,
    )
