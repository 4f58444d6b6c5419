"""Reads a GIF's frames, and lays them over each other as browsers do."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tomlplay.base.limits import Limits
from tomlplay.media.frames import as_browsers_wait

SIGNATURES = (b"GIF87a", b"GIF89a")
_IMAGE, _EXTENSION, _TRAILER, _CONTROL = 0x2C, 0x21, 0x3B, 0xF9
_CLEAR, _RESTORE = (2,), (3, 4)  # disposal methods; some encoders write 4 for 3
_GREYS = bytes(grey for grey in range(256) for _ in range(3))  # for a file with no palette


class _Patch(NamedTuple):
    """What one frame draws."""

    left: int
    top: int
    width: int
    height: int
    interlaced: int
    palette: bytes
    compressed: memoryview
    disposal: int
    milliseconds: int
    transparent: int | None


class Gif:
    def __init__(self, data: bytes, name: str, limits: Limits) -> None:
        self._data, self._at = data, 13
        width, height, flags = struct.unpack_from("<HHB", data, 6)
        self._patches: list[_Patch] = []
        with suppress(IndexError, struct.error):  # browsers play the whole frames of one that is cut short
            for patch in self._read(self._palette(flags) or _GREYS):
                self._patches.append(patch)
                limits.check("frames", len(self._patches), f"frames in '{name}'")
                limits.check("image_side", max(patch.width, patch.height), f"pixels along a side of '{name}'")
        if not self._patches:
            raise EOFError
        first = self._patches[0]
        self.size: tuple[int, int] = max(width, first.left + first.width), max(height, first.top + first.height)
        self.milliseconds = [patch.milliseconds for patch in self._patches]
        self.drawn_bytes = sum(4 * patch.width * patch.height for patch in self._patches)

    def _palette(self, flags: int) -> bytes:
        start = self._at
        self._at += 6 << (flags & 7) if flags & 0x80 else 0
        return self._data[start : self._at]

    def _skip_blocks(self) -> None:
        data, at = self._data, self._at
        while length := data[at]:
            at += length + 1
        self._at = at + 1

    def _read(self, shared_palette: bytes) -> Iterator[_Patch]:
        data, control = self._data, (0, 0, 0)
        while (kind := data[self._at]) != _TRAILER:
            self._at += 1
            if kind == _EXTENSION:
                control = struct.unpack_from("<BHB", data, self._at + 2) if data[self._at] == _CONTROL else control
                self._at += 1
                self._skip_blocks()
            elif kind == _IMAGE:
                left, top, width, height, flags = struct.unpack_from("<HHHHB", data, self._at)
                self._at += 9
                palette, start = self._palette(flags) or shared_palette, self._at
                self._at += 1
                self._skip_blocks()
                (options, delay, clear), control = control, (0, 0, 0)
                timing = options >> 2 & 7, as_browsers_wait(10 * delay), clear if options & 1 else None
                yield _Patch(
                    left, top, width, height, flags & 0x40, palette, memoryview(data)[start : self._at], *timing
                )

    def pixels(self) -> Iterator[NDArray[np.uint8]]:
        """Each whole frame, as RGBA."""
        canvas = np.zeros((self.size[1], self.size[0], 4), np.uint8)
        for patch in self._patches:
            area = canvas[patch.top : patch.top + patch.height, patch.left : patch.left + patch.width]
            beneath = area.copy() if patch.disposal in _RESTORE else 0
            if area.size:
                indexes = _indexes(patch)[: area.shape[0], : area.shape[1]]
                colors = np.full((256, 4), 255, np.uint8)
                colors[:, :3] = np.frombuffer(patch.palette.ljust(768, b"\0"), np.uint8).reshape(256, 3)
                drawn = True if patch.transparent is None else indexes != patch.transparent
                np.copyto(area.view(np.uint32)[..., 0], colors.view(np.uint32).take(indexes), where=drawn)
            yield canvas.copy()
            if patch.disposal in (*_CLEAR, *_RESTORE):
                area[:] = beneath


def _indexes(patch: _Patch) -> NDArray[np.uint8]:
    """Pillow only unpacks the patch, since it would dispose of frames unlike a browser."""
    from PIL import Image

    image = Image.new("L", (patch.width, patch.height), patch.transparent or 0)
    with suppress(ValueError):  # browsers show as much as there is
        image.frombytes(bytes(patch.compressed[1:]), "gif", patch.compressed[0], patch.interlaced != 0, -1)
    return np.asarray(image)
