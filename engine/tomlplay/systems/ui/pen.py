"""Draws in a widget's own units."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Literal, TypedDict, Unpack

from tomlplay import Canvas
from tomlplay.drawing import Rect
from tomlplay.systems.ui.declarations import LARGEST_FONT
from tomlplay.systems.ui.tree import Box, Placement


class Lettering(TypedDict, total=False):
    font: str
    size: float
    color: int


class Pen:
    def __init__(
        self, canvas: Canvas, placement: Placement, layer: float, *, smooth: bool, screen: bool = True
    ) -> None:
        self.opacity = 1.0
        self._canvas = canvas
        self._left, self._top, self._scale = placement
        self._on_screen = placement.on_screen
        self._layer = layer
        self._smooth = smooth
        self._screen = screen

    def box(self, area: Rect, color: int, radius: float = 0, border: float = 0, border_color: int = 0) -> None:
        scale = self._scale
        self._canvas.panel(
            *self._on_screen(area),
            color=color,
            radius=max(min(radius, area.width / 2, area.height / 2), 0) * scale,
            border=border * scale,
            border_color=border_color,
            opacity=self.opacity,
            layer=self._layer,
            screen=self._screen,
        )

    def ring(self, area: Rect, color: int, radius: float, gap: float = 4) -> None:
        self.box(grown(area, gap), 0, radius + gap if radius else 0, 2, color)

    def image(self, name: str, area: Rect, tint: int) -> None:
        left, top, width, height = self._on_screen(area)
        self._canvas.sprites(
            left + width / 2,
            top + height / 2,
            width,
            height,
            image=name,
            color=tint,
            smooth=self._smooth,
            opacity=self.opacity,
            layer=self._layer,
            screen=self._screen,
        )

    def text(
        self,
        box: Box,
        text: str | Sequence[str],
        x: float,
        middle: float,
        align: Literal["left", "center", "right"],
        **other: Unpack[Lettering],
    ) -> None:
        """Draw in the box's lettering, but for any part of it that is given."""
        look, scale = box.look, self._scale
        self._canvas.text(
            text,
            self._left + x * scale,
            self._top + middle * scale,
            font=other.get("font", look.font),
            size=min(max(other.get("size", look.font_size) * scale, 1), LARGEST_FONT),
            color=other.get("color", look.color),
            align=align,
            valign="center",
            opacity=self.opacity,
            shadow=look.shadow,
            outline=look.outline * scale,
            outline_color=look.outline_color,
            layer=self._layer,
            screen=self._screen,
        )

    def clip(self, area: Rect) -> AbstractContextManager[None]:
        return self._canvas.clip(*self._on_screen(area))


def grown(area: Rect, by: float) -> Rect:
    return Rect(area.left - by, area.top - by, area.width + 2 * by, area.height + 2 * by)
