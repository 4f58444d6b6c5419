"""Draws what a map has outside its cells: loose tiles, pictures and text."""

import math

import numpy as np

from tomlplay import Canvas, World, exact, fonts
from tomlplay.drawing import Words
from tomlplay.systems.backdrop import covering
from tomlplay.systems.tilemap.batches import Palette, TileBatch
from tomlplay.systems.tilemap.model import Caption, Map, Scenery, Stamps, Style, Wallpaper, tinted_color

_BATCH = 4096  # stamps that are put in order together


def shift_of(style: Style, canvas: Canvas, position: tuple[float, float]) -> tuple[float, float]:
    """How far a layer is moved by its offset and its parallax. `position` is the map's."""
    if style.parallax == (1, 1):
        return style.offset
    seen = canvas.view.visible
    x, y = (
        style.offset[axis]
        + (seen[axis] + seen[axis + 2] / 2 - position[axis] - style.parallax_origin[axis]) * (1 - style.parallax[axis])
        for axis in (0, 1)
    )
    return x, y


def paint_batch(world: World, canvas: Canvas, batch: TileBatch, style: Style, shift: tuple[float, float]) -> None:
    canvas.sprites(**batch.at(world.time), offset=shift, with_view=_with_view(style), smooth=not world.game.pixelated)


class SceneryPainter:
    def __init__(self, source: Map, position: tuple[float, float]) -> None:
        self.palette, self._position, self._scenery = Palette(source), position, source.scenery
        self._circles = np.array([_circle_around(each) for each in source.scenery]).reshape(-1, 3).T
        self._batches: dict[int, list[TileBatch]] = {}
        self._lines: dict[int, list[Words]] = {}
        """Both are by the id of the scenery."""

    def in_view(self, canvas: Canvas) -> list[Scenery]:
        if not self._scenery:
            return []
        seen, (x, y, radius) = canvas.view.visible, self._circles
        across = np.abs(x + self._position[0] - seen.left - seen.width / 2) <= seen.width / 2 + radius
        down = np.abs(y + self._position[1] - seen.top - seen.height / 2) <= seen.height / 2 + radius
        return [self._scenery[index] for index in (across & down).nonzero()[0].tolist()]

    def paint(self, world: World, canvas: Canvas, scenery: Scenery) -> None:
        style, key = scenery.style, id(scenery)
        shift = shift_of(style, canvas, self._position)
        corner = shift[0] + self._position[0], shift[1] + self._position[1]
        match scenery.content:
            case Stamps() as stamps:
                if key not in self._batches:
                    self._batches[key] = self._batches_of(stamps, style)
                for batch in self._batches[key]:
                    paint_batch(world, canvas, batch, style, shift)
            case Wallpaper() as wallpaper:
                _paint_wallpaper(world, canvas, wallpaper, style, corner)
            case Caption() as caption:
                if key not in self._lines:
                    self._lines[key] = _lines_of(caption, style)
                start = corner[0] + caption.box.left, corner[1] + caption.box.top
                _paint_lines(canvas, self._lines[key], start, caption.angle, style)

    def _batches_of(self, stamps: Stamps, style: Style) -> list[TileBatch]:
        batches = []
        for start in range(0, len(stamps.tiles), _BATCH):
            tiles, boxes, opacity = (
                each[start : start + _BATCH] for each in (stamps.tiles, stamps.boxes, stamps.opacity)
            )
            boxes = boxes + self.palette.boxes[tiles] * (0, 0, 0, 0, 1)
            for part in self.palette.batched(tiles, boxes):
                placed = boxes[part] + (*self._position, 0, 0, 0)
                batches.append(TileBatch(self.palette, tiles[part], placed, style, None))
                batches[-1].columns["opacity"] = opacity[part] * style.opacity
        return batches


def _circle_around(scenery: Scenery) -> tuple[float, float, float]:
    """Its centre and radius. Only text needs one, since the renderer leaves out tiles that are not in view."""
    caption, style = scenery.content, scenery.style
    if not isinstance(caption, Caption) or style.parallax != (1, 1):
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
        image=paper.look.image,
        cells=paper.look.cells,
        repeat=True,
        color=style.tint,
        opacity=style.opacity,
        additive=style.additive,
        smooth=not world.game.pixelated,
        layer=style.layer,
        with_view=_with_view(style),
    )


def _lines_of(caption: Caption, style: Style) -> list[Words]:
    """Placed from the corner of its box. Each goes on an unseen sprite, since only their text can turn."""
    font, size, box = caption.font, caption.size, caption.box
    lines = fonts.wrap(caption.text, box.width, font, size) if caption.wraps and box.width else caption.text.split("\n")
    color = tinted_color(caption.color, style.tint)
    step = fonts.line_height(size)
    top = (box.height - step * len(lines)) * caption.align[1]
    found = []
    for row, line in enumerate(lines):
        width = fonts.text_width(line, font, size)
        x = (box.width - width) * caption.align[0] + width / 2
        found.append(Words(row, line, [line], x, top + (row + 0.5) * step, font, size, color, 0))
    return found


def _paint_lines(canvas: Canvas, lines: list[Words], corner: tuple[float, float], angle: float, style: Style) -> None:
    sine, cosine = exact.sincos(angle)
    x, y = np.array([(each.x, each.y) for each in lines]).T
    canvas.sprites(
        corner[0] + x * cosine - y * sine,
        corner[1] + x * sine + y * cosine,
        1,
        1,
        color=0,
        angle=angle,
        opacity=style.opacity,
        layer=style.layer,
        with_view=_with_view(style),
    )
    canvas.words([each._replace(x=0, y=0) for each in lines if each.text.strip()])


def _with_view(style: Style) -> tuple[bool, bool]:
    return style.parallax[0] != 1, style.parallax[1] != 1
