"""Colours, packed as 0xRRGGBBAA."""

import re
from functools import cache, lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tomlplay.base.arrays import Floats
from tomlplay.base.faults import Fault, suggest

_HEX = re.compile(r"#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")


@lru_cache(maxsize=4096)
def parse_color(text: str) -> int:
    """Read `#rgb`, `#rgba`, `#rrggbb`, `#rrggbbaa` or a CSS colour name, in any letter case."""
    word = re.sub(r"[\s_-]", "", text.lower())
    if match := _HEX.fullmatch(word):
        digits = match[1] if len(match[1]) > 4 else "".join(2 * digit for digit in match[1])
        return int(digits.ljust(8, "f"), 16)
    if word in (names := named_colors()):
        return parse_color(names[word])
    hint = f'write "#{word}"' if _HEX.fullmatch(f"#{word}") else suggest(word, names)
    raise Fault(f"{text!r:.60} is not a colour", hint=hint or 'write a name such as "red", or "#rrggbb"')


def packed(color: int | str) -> int:
    return parse_color(color) if isinstance(color, str) else color


@cache
def named_colors() -> dict[str, str]:
    import webcolors

    later = {"rebeccapurple": "#663399", "transparent": "#00000000"}  # than CSS 3's list, which webcolors has
    return {name: webcolors.name_to_hex(name) for name in webcolors.names()} | later


def mix_colors(start: ArrayLike, end: ArrayLike, share: Floats | float) -> NDArray[np.uint32]:
    """Packed colours, each `share` of the way from `start` to `end`."""
    start, end = np.asarray(start, np.uint32), np.asarray(end, np.uint32)
    mixed = np.zeros(np.shape(share), np.uint32)
    for shift in (0, 8, 16, 24):
        low, high = ((color >> shift & 255).astype(float) for color in (start, end))
        channel = low + (high - low) * share
        mixed |= np.floor(channel.clip(0, 255) + 0.5).astype(np.uint32) << shift
    return mixed


def color_text(color: int) -> str:
    return f"#{color:08x}".removesuffix("ff")
