"""What painters need beside the `Canvas`: colours, rectangles and views."""

from tomlplay.graphics.canvas import BLACK, WHITE, Cells, Pan, PerItem, Rect, View, Words, simplified
from tomlplay.graphics.colors import mix_colors, parse_color
from tomlplay.language.library.numbers import number_text

__all__ = [
    "BLACK",
    "WHITE",
    "Cells",
    "Pan",
    "PerItem",
    "Rect",
    "View",
    "Words",
    "mix_colors",
    "number_text",
    "parse_color",
    "simplified",
]
