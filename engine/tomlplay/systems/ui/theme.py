"""What a theme's few colours and sizes mean for each type of widget."""

from typing import NamedTuple

from tomlplay import fonts
from tomlplay.drawing import BLACK, WHITE
from tomlplay.systems.ui.content import KeyValues

INK = 0x14172AFF
"""Text on a light colour."""
_LIGHT = 0.62  # the brightness from which white text is hard to read


class Palette(NamedTuple):
    """A theme's values at one moment."""

    color: int
    heading: int
    accent: int
    panel: int
    button: int
    backdrop: int
    font: str
    heading_font: str
    font_size: float
    radius: float
    margin: float
    click_sound: str
    move_sound: str


def mix(first: int, second: int, share: float) -> int:
    """`first`, moved a share of the way to `second`. It keeps its own opacity."""
    parts = (round((first >> at & 0xFF) * (1 - share) + (second >> at & 0xFF) * share) << at for at in (8, 16, 24))
    return sum(parts) | first & 0xFF


def faded(color: int, share: float) -> int:
    return color & ~0xFF | round((color & 0xFF) * share)


def is_light(color: int) -> bool:
    return (0.299 * (color >> 24) + 0.587 * (color >> 16 & 0xFF) + 0.114 * (color >> 8 & 0xFF)) / 255 > _LIGHT


def readable(color: int, background: int) -> int:
    """`color`, unless it would be lost on `background`."""
    if background & 0xFF < 0x80 or is_light(color) != is_light(background):
        return color
    return INK if is_light(background) else WHITE


def strong(font: str) -> str:
    """For small text that must stand out beside text in `font`. A game's own font has no bold form."""
    return "bold" if font in fonts.FONTS else font


def base_look(palette: Palette) -> KeyValues:
    return {
        "font": palette.font, "font_size": palette.font_size, "color": palette.color, "align": "center",
        "background": 0, "fill": palette.accent, "border": 0, "border_color": faded(palette.color, 0.16),
        "radius": palette.radius, "padding": None, "gap": 0.6 * palette.font_size, "opacity": 1, "shadow": 0,
        "outline": 0, "outline_color": BLACK, "width": 0, "height": 0, "margin": palette.margin, "layer": 0,
    }  # fmt: skip


def built_in_styles(palette: Palette) -> dict[str, KeyValues]:
    """The look of each type of widget, and the styles that every game can name."""
    em, well = palette.font_size, mix(palette.panel | 0xFF, BLACK, 0.1 if is_light(palette.panel) else 0.45)
    heading = {"font": palette.heading_font, "color": palette.heading}
    setting = {"padding": (0.6 * em, 0.35 * em), "color": palette.color}
    return {
        "title": {**heading, "font_size": 2.6 * em, "shadow": 0x00000070},
        "heading": {**heading, "font_size": 1.6 * em},
        "small": {"font_size": 0.8 * em, "color": faded(palette.color, 0.7)},
        "panel": {"background": faded(palette.panel, 0.86), "border": 1},
        "primary": {"background": palette.accent},
        "dialog": {
            "background": palette.panel, "border": 1.5, "radius": 1.8 * palette.radius,
            "padding": (1.6 * em, 1.3 * em), "layer": 100,
        },
        "button": {
            "background": palette.button, "font": "bold" if palette.font == "regular" else palette.font,
            "gap": 0.4 * em, "align": "center", "color": None,
        },
        "toggle": setting,
        "slider": setting,
        "language": setting,
        "field": {"background": well, "border": 1.5, "padding": (0.6 * em, 0.45 * em), "color": palette.color},
        "bar": {
            "background": 0x00000090, "padding": (0, 0), "font": strong(palette.font), "font_size": 0.7 * em,
            "color": WHITE, "outline": 1, "outline_color": faded(INK, 0.7),
        },
        "image": {"color": WHITE, "gap": 0.2 * em},
        "table": {"gap": 1.4 * em},
        "keys": {"gap": 0.3 * em, "font_size": 0.85 * em},
        **{kind: {} for kind in ("label", "row", "column", "grid")},
    }  # fmt: skip
