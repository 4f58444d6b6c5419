"""Packs one draw call's sprites into the words that the vertex shader reads."""

from collections.abc import Sequence

import numpy as np

from tomlplay.frontends.rendering.device import Device, Words
from tomlplay.frontends.rendering.quads import Quads
from tomlplay.frontends.rendering.shaders import ATTRIBUTES, ROW_WORDS
from tomlplay.graphics.canvas import PerItem

_TYPES = {name: np.dtype(code) for name, code in ATTRIBUTES.items()}


class SpriteBatch:
    def __init__(self, device: Device) -> None:
        self.buffer = device.sprite_buffer()
        self._words: Words = np.empty(0, np.uint32)

    def fill(self, parts: Sequence[Quads]) -> None:
        """The attributes that vary lie column after column, in rows of `ROW_WORDS`.

        For each attribute the sources hold (its first word, 1) or, if all the sprites share one value, (that, 0).
        """
        count, sources = sum(part.count for part in parts), np.zeros((len(_TYPES), 2), np.uint32)
        typed = {dtype: sources[:, 0].view(dtype) for dtype in set(_TYPES.values())}
        varying: list[tuple[np.dtype, list[PerItem]]] = []
        for index, (name, dtype) in enumerate(_TYPES.items()):
            values = [part.columns[name] for part in parts]
            if all(not isinstance(value, np.ndarray) and value == values[0] for value in values):
                typed[dtype][index] = values[0]
            else:
                sources[index] = len(varying) * count, 1
                varying.append((dtype, values))
        width = min(max(len(varying) * count, 1), ROW_WORDS)
        size = max(-(-len(varying) * count // width), 1) * width
        if size > len(self._words):
            self._words = np.zeros(size + size // 4, np.uint32)
        start = 0
        for dtype, values in varying:
            column = self._words.view(dtype)
            for part, value in zip(parts, values, strict=True):
                column[start : start + part.count] = value
                start += part.count
        self.buffer.fill(count, self._words[:size].reshape(-1, width), sources)
