"""Packs pictures into as few textures as will hold them.

A picture's number is its place in a table that the shaders read: an entry (columns, frames, levels, page), and then for
each level an entry (left, top, frame width, frame height). A level is half the size of the one before, so that a
picture drawn small does not shimmer. Every frame has a rim of one texel that repeats its edge, so that no
neighbour bleeds in.
"""

from typing import NamedTuple

import numpy as np

from tomlplay.frontends.rendering.device import Device, Texture
from tomlplay.media.texels import Texels, halved

NO_PICTURE = 0
ANY_PAGE = -1
"""The page of a plain shape."""

_LEVELS = 5
_FIRST_SIDE = 1024
_SHARED_SIDE = 8192  # a shared page grows no further
_OWN_PAGE_AREA = 1 << 19  # texels; a larger picture is likely a background, and would crowd a shared page
_TABLE_WIDTH = 1024


class Block(NamedTuple):
    """A picture's levels, as they will lie beside each other in a page."""

    columns: int
    frames: int
    width: int
    height: int
    parts: list[tuple[int, int, int, int, Texels]]
    """For each level: left, top, frame width, frame height and texels."""


class _Page:
    """A texture filled shelf by shelf. Doubling it leaves every picture where it was."""

    def __init__(self, texture: Texture, longest: int) -> None:
        self.texture = texture
        self._longest = longest
        self._shelves: list[list[int]] = []  # top, height and used width
        self._bottom = 0

    def find_room(self, width: int, height: int) -> tuple[int, int] | None:
        while True:
            for shelf in self._shelves:
                top, room, used = shelf
                if height <= room <= height * 1.5 + 8 and used + width <= self.texture.width:
                    shelf[2] += width
                    return used, top
            if width <= self.texture.width and self._bottom + height <= self.texture.height:
                self._shelves.append([self._bottom, height, 0])
                self._bottom += height
            elif self.texture.width * 2 <= self._longest:
                self.texture.grow(self.texture.width * 2, self.texture.height * 2)
            else:
                return None


class Atlas:
    def __init__(self, device: Device) -> None:
        self._device, self._largest = device, device.largest_side
        self._pages: list[_Page] = []
        self._table_texture = device.texture(_TABLE_WIDTH, 1, floats=True)
        self.clear()

    def clear(self) -> None:
        """Drop every picture."""
        for page in self._pages:
            page.texture.delete()
        self._pages = []
        self._shared: int | None = None
        self.table = np.zeros((_TABLE_WIDTH, 4), np.float32)
        self.table[:2] = (1, 1, 1, ANY_PAGE), (0, 0, 0, 0)
        self._used, self._uploaded = 2, 0

    def block(self, image: Texels, columns: int = 1, rows: int = 1) -> Block:
        """Ready an image, as a sheet of frames."""
        columns, rows = min(columns, image.shape[1]), min(rows, len(image))
        width, height = image.shape[1] // columns, len(image) // rows
        image = image[: height * rows, : width * columns]
        # The first level lies on the left, and the others one below another on its right.
        parts = [(0, 0, width, height, _with_rims(image, columns, rows))]
        block_height, left = parts[0][4].shape[:2]
        block_width, top = left, 0
        while len(parts) < _LEVELS and min(width, height) >= 4 and left * 2 <= self._largest:
            width, height = (width + 1) // 2, (height + 1) // 2
            image = halved(image, width * columns, height * rows)
            texels = _with_rims(image, columns, rows)
            parts.append((left, top, width, height, texels))
            top += texels.shape[0]
            block_width, block_height = max(block_width, left + texels.shape[1]), max(block_height, top)
        return Block(columns, columns * rows, block_width, block_height, parts)

    def add(self, block: Block, *, shared: bool = False) -> int:
        """Take in a picture, and give its number. A `shared` one gets no page of its own unless it must."""
        page, x, y = self._place(block.width, block.height, shared)
        entries = [(block.columns, block.frames, len(block.parts), page)]
        for left, top, width, height, texels in block.parts:
            self._pages[page].texture.write(x + left, y + top, texels)
            entries.append((x + left + 1, y + top + 1, width, height))
        return self._enter(entries)

    def add_blank(self) -> int:
        """Give the number of a picture for `replace`. It has a page of its own, and one level."""
        self._pages.append(_Page(self._device.texture(1, 1), 0))
        return self._enter([(1, 1, 1, len(self._pages) - 1), (1, 1, 0, 0)])

    def replace(self, picture: int, image: Texels) -> None:
        texture, (height, width) = self._pages[int(self.table[picture, 3])].texture, image.shape
        if (texture.width, texture.height) != (width + 2, height + 2):
            texture.resize(width + 2, height + 2)
            self.table[picture + 1, 2:], self._uploaded = (width, height), 0
        texture.write(0, 0, _with_rims(image, 1, 1))

    def _enter(self, entries: list[tuple[int, int, int, int]]) -> int:
        picture, self._used = self._used, self._used + len(entries)
        if self._used > len(self.table):
            self.table = np.concatenate([self.table, np.zeros_like(self.table)])
        self.table[picture : self._used] = entries
        return picture

    def _place(self, width: int, height: int, shared: bool) -> tuple[int, int, int]:
        longest = min(_SHARED_SIDE, self._largest)
        if (width * height > _OWN_PAGE_AREA and not shared) or max(width, height) > longest // 2:
            self._pages.append(_Page(self._device.texture(width, height), 0))
            return len(self._pages) - 1, 0, 0
        while self._shared is None or not (room := self._pages[self._shared].find_room(width, height)):
            self._shared = len(self._pages)
            self._pages.append(_Page(self._device.texture(_FIRST_SIDE, _FIRST_SIDE), longest))
        return self._shared, *room

    def page(self, number: int) -> Texture | None:
        return None if number == ANY_PAGE else self._pages[number].texture

    def table_texture(self) -> Texture:
        if self._uploaded != self._used:
            lines = self.table.reshape(-1, _TABLE_WIDTH, 4)
            self._table_texture.resize(_TABLE_WIDTH, len(lines))
            self._table_texture.write(0, 0, lines)
            self._uploaded = self._used
        return self._table_texture

    def delete(self) -> None:
        self.clear()
        self._table_texture.delete()


def _with_rims(image: Texels, columns: int, rows: int) -> Texels:
    width, height = image.shape[1] // columns, len(image) // rows
    frames = np.empty((rows, height + 2, columns, width + 2), np.uint32)
    frames[:, 1:-1, :, 1:-1] = image.reshape(rows, height, columns, width)
    frames[:, 0], frames[:, -1] = frames[:, 1], frames[:, -2]
    frames[..., 0], frames[..., -1] = frames[..., 1], frames[..., -2]
    return frames.reshape(rows * (height + 2), -1)
