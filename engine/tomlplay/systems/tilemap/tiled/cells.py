"""Unpacks the cells of a tile layer."""

import base64
import sys
import warnings
import zlib

import numpy as np
from numpy.typing import NDArray

from tomlplay import Fault
from tomlplay.systems.tilemap.editors.files import Json

_ANY_HEADER = zlib.MAX_WBITS | 32  # zlib's or gzip's


def unpacked(layer: Json, data: str | list[int], width: int, height: int) -> NDArray[np.uint32]:
    """`data` is the layer's own, or that of one of its chunks."""
    count = width * height
    if not isinstance(data, str):
        values = np.array(data, np.int64)
        if layer.get("encoding") == "xml":  # a list of <tile>s may end early
            values = np.pad(values, (0, max(count - len(values), 0)))
    elif layer.get("encoding") == "csv":
        with warnings.catch_warnings(action="ignore"):  # older numpy warns of a word, and stops there
            values = np.fromstring(data.replace(",", " "), np.int64, sep=" ")
    elif layer.get("encoding") == "base64":
        content = _expanded(base64.b64decode(data + "=="), layer.get("compression"), 4 * count + 4)
        values = np.frombuffer(content, "<u4", len(content) // 4)
    else:
        raise _unknown("encoding", layer.get("encoding"))
    if values.shape != (count,):
        raise ValueError(f"the tiles of the layer {layer.get('name')!r:.60} do not fill its {width} by {height} cells")
    return values.astype(np.uint32).reshape(height, width)


def _expanded(content: bytes, method: object, most: int) -> bytes:
    """At most so many bytes, since a small file can unpack to any size."""
    if not method:
        return content
    if method in ("zlib", "gzip"):
        try:
            return zlib.decompressobj(_ANY_HEADER).decompress(content, most)
        except zlib.error as error:
            raise ValueError(error) from None
    if method != "zstd":
        raise _unknown("compression", method)
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        return zstd.ZstdDecompressor().decompress(content, most)
    except zstd.ZstdError as error:
        raise ValueError(error) from None


def _unknown(what: str, name: object) -> Fault:
    hint = "choose another Tile Layer Format under Map Properties"
    return Fault(f"a layer has the {what} {name!r:.20}, which cannot be read", hint=hint)
