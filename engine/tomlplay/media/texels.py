"""Pictures as arrays of premultiplied texels, and what is done to them before they are drawn."""

import hashlib
import struct
import sys
import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tomlplay.base.faults import Fault
from tomlplay.base.paths import BUNDLED
from tomlplay.media.images import AssetBudget, Embedded, ImageFile, load_frames, read_header

if TYPE_CHECKING:
    from PIL.Image import Image

Texels: TypeAlias = NDArray[np.uint32]
"""Rows from the top. A texel's bytes are red, green, blue and alpha."""

DECODED = "decoded"
"""The bundled folder in which a web page, which has no Pillow, finds what `export` has decoded."""
STRIP_TEXELS = 1 << 18
"""Worked on at a time, so that a large picture is not held several times over."""
_EVEN_BYTES = np.uint32(0x00FF00FF)
_LOBES = 3  # of the Lanczos filter


def load_texels(path: ImageFile, budget: AssetBudget) -> Iterator[Texels]:
    """Of each frame."""
    if sys.platform == "emscripten":
        return _decoded_earlier(path, budget)
    return map(_texels_of, load_frames(path, budget, "RGBa"))


def _texels_of(image: "Image") -> Texels:
    texels = np.empty((image.height, image.width), np.uint32)
    for rows in strips(*texels.shape):
        strip = image.crop((0, rows.start, image.width, rows.stop)).tobytes()
        texels[rows] = np.frombuffer(strip, np.uint32).reshape(-1, image.width)
    return texels


def texels_from(pixels: NDArray[np.uint8 | np.uint32]) -> Texels:
    """From rows of 0xRRGGBBAA, or of three or four bytes."""
    if pixels.ndim == 2:
        parts = pixels.astype(">u4", order="C")[..., None].view(np.uint8)
    else:
        parts = np.full((*pixels.shape[:2], 4), 255, np.uint8)
        parts[..., : pixels.shape[2]] = pixels
    if (alpha := parts[..., 3]).min() < 255:
        wide = alpha.astype(np.uint16)
        for channel in range(3):
            parts[..., channel] = (parts[..., channel] * wide + 127) // 255
    return parts.view(np.uint32)[..., 0]


def strips(height: int, width: int) -> Iterator[slice]:
    step = max(STRIP_TEXELS // width, 1)
    return (slice(top, min(top + step, height)) for top in range(0, height, step))


def decoded_name(content: bytes) -> str:
    """In `DECODED`, for the image file with this content."""
    return hashlib.sha256(content).hexdigest()[:32]


def packed(texels: Texels) -> bytes:
    """One frame, for a file in `DECODED`. Differences between neighbours shrink a photo, and spoil pixel art."""
    steps = np.diff(channels(texels), axis=1, prepend=np.uint8(0))
    ways = [zlib.compress(texels.tobytes()), zlib.compress(steps.transpose(2, 0, 1).tobytes())]
    best = min(ways, key=len)
    return struct.pack("<I?", len(best), best is ways[1]) + best


def unpacked_frames(data: bytes, size: tuple[int, int]) -> Iterator[Texels]:
    at, (width, height) = 0, size
    while at < len(data):
        length, has_steps = struct.unpack_from("<I?", data, at)
        content, at = np.frombuffer(zlib.decompress(data[at + 5 : at + 5 + length]), np.uint8), at + 5 + length
        if has_steps:
            content = np.dstack(tuple(content.reshape(4, height, width).cumsum(2, np.uint8)))
        yield content.view(np.uint32).reshape(height, width)


def _decoded_earlier(path: ImageFile, budget: AssetBudget) -> Iterator[Texels]:
    size = read_header(path, budget).size
    file = BUNDLED / DECODED / decoded_name(path.data if isinstance(path, Embedded) else path.read_bytes())
    if not file.is_file():
        raise Fault(f"the image '{path.name}' was not exported with the game", hint="export the game again")
    yield from unpacked_frames(file.read_bytes(), size)


def channels(texels: Texels) -> NDArray[np.uint8]:
    """The same memory, with a third axis for the bytes."""
    return texels[..., None].view(np.uint8)


def halved(texels: Texels, width: int, height: int) -> Texels:
    """Shrunk to this size, which is half its own or a little more. Each texel is the mean of those that it covers."""
    small = np.empty((height, width), np.uint32)
    (above, below), (left, right) = _covered(len(texels), height), _covered(texels.shape[1], width)
    for rows in strips(height, 4 * width):
        upper, lower = texels[above[rows]], texels[below[rows]]
        if texels.shape == (2 * height, 2 * width):
            four = upper[:, ::2], upper[:, 1::2], lower[:, ::2], lower[:, 1::2]
            even, odd = (
                sum(((each >> shift) & _EVEN_BYTES for each in four), np.uint32(0x20002)) >> 2 & _EVEN_BYTES
                for shift in (0, 8)
            )
            small[rows] = even | odd << 8
        else:
            small[rows] = _mean(*(_mean(each.take(left, 1), each.take(right, 1)) for each in (upper, lower)))
    return small


def _covered(old: int, new: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For each new texel along an axis, the first and the last old one whose centre lies in it."""
    edges = (np.arange(new + 1, dtype=np.int64) * 2 * old + new) // (2 * new)
    return edges[:-1].astype(np.intp), (edges[1:] - 1).astype(np.intp)


def _mean(one: Texels, other: Texels) -> Texels:
    """Of each byte, rounded up."""
    return (one | other) - ((one ^ other) >> 1 & np.uint32(0x7F7F7F7F))


def resampled(texels: Texels, width: int, height: int) -> NDArray[np.uint8]:
    """The channels of a small picture at any other size."""
    across, down = _lanczos(texels.shape[1], width), _lanczos(len(texels), height)
    planes = down @ channels(texels).transpose(2, 0, 1) @ across.T
    return np.rint(planes.transpose(1, 2, 0)).clip(0, 255).astype(np.uint8)


def _lanczos(old: int, new: int) -> NDArray[np.float64]:
    distance = (np.arange(old) + 0.5 - (np.arange(new)[:, None] + 0.5) * old / new) / max(old / new, 1)
    weights: NDArray[np.float64] = np.sinc(distance) * np.sinc(distance / _LOBES) * (abs(distance) < _LOBES)
    weights /= weights.sum(1, keepdims=True)
    return weights
