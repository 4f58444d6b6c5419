"""Measures text as `Canvas.text` draws it, with no window. Sizes are in pixels."""

from tomlplay.graphics.fonts import FONTS, composed, line_height, measure, one_line, text_width, wrap

__all__ = ["FONTS", "composed", "line_height", "measure", "one_line", "text_width", "wrap"]
