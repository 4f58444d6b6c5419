"""Measures text as `Canvas.text` draws it, with no window. Sizes are in pixels."""

from tomlplay.graphics.fonts import (
    FONTS,
    carets,
    composed,
    first_letters,
    is_right_to_left,
    letters,
    line_height,
    measure,
    one_line,
    split_lines,
    text_width,
    wrap,
)

__all__ = [
    "FONTS",
    "carets",
    "composed",
    "first_letters",
    "is_right_to_left",
    "letters",
    "line_height",
    "measure",
    "one_line",
    "split_lines",
    "text_width",
    "wrap",
]
