"""Short texts that rise from a point and fade, such as the points just won."""

from itertools import repeat
from typing import Annotated, TypeAlias

import numpy as np

from tomlplay import App, Canvas, Color, Names, Point, Uses, World
from tomlplay.arrays import Array, Floats
from tomlplay.drawing import WHITE
from tomlplay.fields import Font
from tomlplay.playing import TextSource

MOST_LABELS = 100
"""In a scene; more could not be read anyway. The oldest make room for new ones."""
_HEIGHT = 2.0  # how far a label rises, in its own font sizes
_LARGEST = 1000.0  # font size, in pixels
_ON_TOP = 1e9
_TEXTS = TextSource.argument("rise", "text")
_RIM = 0x000000B0

_Label: TypeAlias = tuple[int, str, float, float, int, float, float, *tuple[str, ...]]
"""The tick at which it appeared, its text, x, y, colour, font size and duration, and its font if it names one."""


class RisingLabels:
    def __init__(self) -> None:
        self.labels: list[_Label] = []


def rise(
    world: World,
    text: Annotated[Array, str],
    position: Point[Floats],
    color: Annotated[Array, Color] | None = None,
    font_size: Floats | float = 22.0,
    duration: Floats | float = 0.9,
    font: Annotated[Names, Font] | None = None,
) -> None:
    """Shows a text that rises from a point and fades over `duration` seconds. The game is not affected."""
    size = np.full(len(text), font_size).clip(0, _LARGEST)
    values: list[object] = [world.ticks, text, *position, WHITE if color is None else color, size, duration]
    if font is not None:
        values.append(np.array([font.table[code] for code in font.codes[-MOST_LABELS:].tolist()], object))
    newest = (each[-MOST_LABELS:].tolist() if isinstance(each, np.ndarray) else repeat(each) for each in values)
    labels = world.resource(RisingLabels).labels
    labels += zip(*newest, strict=False)
    del labels[:-MOST_LABELS]


def paint_rising_labels(world: World, canvas: Canvas) -> None:
    for tick, text, x, y, color, size, duration, *font in world.resource(RisingLabels).labels:
        if (age := max(world.ticks - tick + canvas.blend - 1, 0) * world.dt) < duration:
            done = age / duration
            canvas.text(
                world.translated(text, _TEXTS),
                x,
                y - _HEIGHT * size * done * (2 - done),
                font=font[0] if font else "display",
                size=size,
                color=color,
                align="center",
                valign="center",
                opacity=min(2.5 * (1 - done), 1),
                outline=size / 11,
                outline_color=_RIM,
                layer=_ON_TOP,
            )


def plugin(app: App) -> None:
    app.add_resource(RisingLabels, name="rising_labels", cosmetic=True)
    app.add_action("rise", rise, vectorized=True, uses=Uses())
    app.add_check(lambda game, report: game.texts.shows(_TEXTS))
    app.add_painter(paint_rising_labels)
