"""Reads a PNG's chunks. Only those that make its pixels have to be sound."""

import io
import struct
import zlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from tomlplay.media.frames import as_browsers_wait

if TYPE_CHECKING:
    from PIL.Image import Image

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_CRITICAL = (b"IHDR", b"PLTE", b"IDAT")
_ANIMATING = (b"acTL", b"fcTL", b"fdAT")
_END = b"\0\0\0\0IEND\xaeB`\x82"
_GREY, _RGB, _INDEXED = 0, 2, 3  # colour types


class Png:
    def __init__(self, data: bytes) -> None:
        self._chunks: list[memoryview] = []
        self._transparency = b""
        self._animated: list[memoryview] = []  # all that an animation needs
        at, view = len(SIGNATURE), memoryview(data)
        if data[12:16] != b"IHDR":
            raise ValueError("Xcode has packed it for iOS" if data[12:16] == b"CgBI" else "it has no header")
        width, height, self._depth, self._color_type = struct.unpack_from(">IIBB", data, 16)
        self.size: tuple[int, int] = width, height
        while at + 8 <= len(data):
            length, kind = struct.unpack_from(">I4s", data, at)
            chunk, at = view[at : at + length + 12], at + length + 12
            if kind == b"IEND":
                break
            if kind in (*_CRITICAL, *_ANIMATING, b"tRNS") and at <= len(data):
                self._animated.append(chunk)
            if kind == b"tRNS":
                self._transparency = bytes(chunk[8:-4])
            elif kind in _CRITICAL:
                if at > len(data):
                    raise EOFError
                if not _is_sound(chunk):
                    raise ValueError(f"its {kind.decode()} chunk has a wrong checksum")
                self._chunks.append(chunk)
        if not any(_kind(chunk) == b"IDAT" for chunk in self._chunks):
            raise EOFError
        self.milliseconds = _timings(self._animated)
        """For each frame; none for a still picture."""

    def frames(self) -> Iterator["Image"]:
        if len(self.milliseconds) < 2:
            yield self._still()
            return
        image = _decoded(self._animated)
        for number in range(len(self.milliseconds)):
            image.seek(number + bool(image.info.get("default_image")))  # which is for programs that play none
            yield image

    def _still(self) -> "Image":
        from PIL import Image

        try:
            image = _decoded(self._chunks)
        except OSError:  # other programs overlook zlib's own checksum, which is the last four bytes
            last = bytes(self._chunks[-1])
            image = _decoded([*self._chunks[:-1], max(len(last) - 16, 0).to_bytes(4) + last[4:-4]])
        key = self._transparency
        if self._color_type == _INDEXED and key:
            image.info["transparency"] = key[:256]
        elif self._color_type == _GREY and (self._depth == 16 or len(key) == 2):
            return Image.fromarray(self._greys(image))
        elif self._color_type == _RGB and len(key) == 6:  # Pillow keeps the high byte of 16 bits
            image.info["transparency"] = tuple(key[self._depth != 16 :: 2])
        return image

    def _greys(self, image: "Image") -> np.ndarray:
        """With alpha. Pillow would clip 16 bits to 8, and miss the transparent grey of other depths than 8."""
        greys = np.asarray(image if self._depth == 16 else image.convert("L"))
        clear = int.from_bytes(self._transparency) * max(255 // (2**self._depth - 1), 1) if self._transparency else -1
        return np.dstack([greys >> 8 if self._depth == 16 else greys, (greys != clear) * np.uint8(255)]).astype(
            np.uint8
        )


def _kind(chunk: memoryview) -> bytes:
    return bytes(chunk[4:8])


def _is_sound(chunk: memoryview) -> bool:
    return zlib.crc32(chunk[4:-4]) == int.from_bytes(chunk[-4:])


def _timings(chunks: Sequence[memoryview]) -> list[int]:
    """None unless the animation is whole, since browsers then show the still picture."""
    own = [chunk for chunk in chunks if _kind(chunk) in _ANIMATING]
    if not own or not all(map(_is_sound, own)) or (_kind(own[0]), _kind(own[-1])) != (b"acTL", b"fdAT"):
        return []
    delays = [struct.unpack_from(">HH", chunk, 28) for chunk in own if _kind(chunk) == b"fcTL"]
    times = [as_browsers_wait(round(1000 * parts / (per_second or 100))) for parts, per_second in delays]
    return times if len(times) == int.from_bytes(own[0][8:12]) else []


def _decoded(chunks: Sequence[bytes | memoryview]) -> "Image":
    from PIL import Image

    image = Image.open(io.BytesIO(b"".join([SIGNATURE, *chunks, _END])), formats=["PNG"])
    image.load()
    return image
