"""Draws a map's text. Each line goes on an unseen sprite, since only the text of sprites can turn."""

from collections.abc import Iterable, Iterator

import numpy as np

from tomlplay import Canvas, World, fonts
from tomlplay.drawing import Words
from tomlplay.playing import TextSource
from tomlplay.systems.tilemap.model import Caption, Style, tinted_color, turned

_CAPTIONS = TextSource.read()  # the audit lists them
_Line = tuple[tuple[float, float, float], Words]
"""With its centre on the map, and its angle."""


class CaptionPainter:
    def __init__(self) -> None:
        self._lines: dict[tuple[int, str], list[_Line]] = {}
        """By the id of a caption, and its text in the player's language."""

    def paint(
        self, world: World, canvas: Canvas, captions: Iterable[Caption], style: Style, corner: tuple[float, float]
    ) -> None:
        lines: list[_Line] = []
        for caption in captions:
            if (key := (id(caption), world.translated(caption.text, _CAPTIONS))) not in self._lines:
                self._lines[key] = list(_laid_out(caption, key[1], style.tint))
            lines += self._lines[key]
        if lines:
            x, y, angle = np.array([place for place, _ in lines]).T
            x, y, with_view = x + corner[0], y + corner[1], style.with_view
            canvas.sprites(
                x, y, 1, 1, color=0, angle=angle, opacity=style.opacity, layer=style.layer, with_view=with_view
            )
            canvas.words([words._replace(row=row) for row, (_, words) in enumerate(lines)])


def _laid_out(caption: Caption, text: str, tint: int) -> Iterator[_Line]:
    font, size, box = caption.font, caption.size, caption.box
    lines = fonts.wrap(text, box.width, font, size) if caption.wraps and box.width else text.split("\n")
    color, step = tinted_color(caption.color, tint), fonts.line_height(size)
    top = (box.height - step * len(lines)) * caption.align[1]
    for row, line in enumerate(lines):
        if line.strip():
            width = fonts.text_width(line, font, size)
            x, y = turned((box.width - width) * caption.align[0] + width / 2, top + (row + 0.5) * step, caption.angle)
            place = box.left + x, box.top + y, caption.angle
            yield place, Words(0, line, [line], 0, 0, font, size, color, 0)
