"""From characters to glyphs: fonts, directions, shaping, line breaks and outlines. `graphics.fonts` is its front."""
