"""What painters need beside the `Canvas`: colours, rectangles and views."""

from tomlplay.graphics.canvas import (
    BLACK,
    WHITE,
    Cells,
    Colors,
    Cut,
    OneColor,
    Pan,
    PerItem,
    Pixels,
    Recording,
    Rect,
    View,
    Words,
    frame_numbers,
    simplified,
)
from tomlplay.graphics.colors import mix_colors, parse_color
from tomlplay.language.library.numbers import number_text
from tomlplay.media.frames import Frames, Tag

__all__ = [
    "BLACK",
    "WHITE",
    "Cells",
    "Colors",
    "Cut",
    "Frames",
    "OneColor",
    "Pan",
    "PerItem",
    "Pixels",
    "Recording",
    "Rect",
    "Tag",
    "View",
    "Words",
    "frame_numbers",
    "mix_colors",
    "number_text",
    "parse_color",
    "simplified",
]
