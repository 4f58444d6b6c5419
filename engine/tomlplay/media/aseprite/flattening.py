"""Draws the visible layers of each frame of an Aseprite file into one picture."""

import zlib
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from tomlplay.base.arrays import Array
from tomlplay.media.aseprite.blending import Pixels, blend, product
from tomlplay.media.aseprite.document import Bitmap, Cel, Document, Frame, Layer

_HUE, _LUMINOSITY = 12, 15  # the blend modes from one to the other are the normal one in a greyscale file


def flattened(document: Document) -> Iterator[Pixels]:
    """Each frame, as RGBA."""
    tiles = {
        number: _unpacked(each.bitmap, document.pixel_bytes).reshape(-1, each.tile_height, each.tile_width)
        for number, each in document.tilesets.items()
    }
    for frame in document.frames:
        yield _Painter(document, frame, tiles).group(-1)


class _Painter:
    def __init__(self, document: Document, frame: Frame, tiles: dict[int, Array]) -> None:
        self._document, self._frame, self._tiles = document, frame, tiles
        self._members: defaultdict[int, set[int]] = defaultdict(set)
        """For each group that is blended as one picture, its layers that have something to show."""
        for number in frame.cels:
            while number >= 0 and (layer := document.layers[number]).shown:
                self._members[layer.parent].add(number)
                number = layer.parent

    def group(self, parent: int) -> Pixels:
        (width, height), cels = self._document.size, self._frame.cels
        canvas = np.zeros((height, width, 4), np.uint8)
        z_indexes = {number: cels[number].z_index if number in cels else 0 for number in self._members[parent]}
        for number in sorted(z_indexes, key=lambda number: (number + z_indexes[number], z_indexes[number])):
            layer = self._document.layers[number]
            is_grey = self._document.pixel_bytes == 2
            mode = 0 if is_grey and _HUE <= layer.blend_mode <= _LUMINOSITY else layer.blend_mode
            if layer.is_group:
                blend(canvas, self.group(number), layer.opacity, mode)
            elif (values := self._values(layer, cel := cels[number])) is not None:
                values = values[max(-cel.y, 0) : max(height - cel.y, 0), max(-cel.x, 0) : max(width - cel.x, 0)]
                area = canvas[max(cel.y, 0) :, max(cel.x, 0) :][: values.shape[0], : values.shape[1]]
                blend(area, self._colors(layer, values), product(layer.opacity, cel.opacity), mode)
        return canvas

    def _values(self, layer: Layer, cel: Cel) -> Array | None:
        """One integer for each pixel, as the file holds it."""
        if not cel.bitmap.tile_bits:
            return _unpacked(cel.bitmap, self._document.pixel_bytes)
        if layer.tileset is None or layer.tileset not in self._tiles:
            return None
        empty = self._document.transparent_index if self._document.pixel_bytes == 1 else 0
        return _tiled(cel.bitmap, self._tiles[layer.tileset], empty)

    def _colors(self, layer: Layer, values: Array) -> Pixels:
        parts = np.ascontiguousarray(values).view(np.uint8).reshape(*values.shape, values.itemsize)
        if values.itemsize > 1:
            return parts if values.itemsize == 4 else parts[..., [0, 0, 0, 1]]
        palette = np.frombuffer(self._frame.palette, np.uint8).reshape(256, 4).copy()
        if not layer.is_background:
            palette[self._document.transparent_index] = 0
        return palette.take(parts[..., 0], axis=0)


def _unpacked(bitmap: Bitmap, item_bytes: int) -> Array:
    length = bitmap.width * bitmap.height * item_bytes
    data = zlib.decompressobj().decompress(bitmap.data, length) if bitmap.compressed else bitmap.data[:length]
    if len(data) < length:
        raise EOFError
    return np.frombuffer(data, f"<u{item_bytes}").reshape(bitmap.height, bitmap.width)


def _tiled(bitmap: Bitmap, tiles: Array, empty: int) -> Array:
    cells = _unpacked(bitmap, bitmap.tile_bits // 8).astype(np.uint32)
    numbers, *flips = (cells & mask for mask in bitmap.tile_masks)
    (count, height, width), (across, down, diagonal) = tiles.shape, (flip != 0 for flip in flips)
    placed = tiles.take(numbers, axis=0, mode="clip")
    placed[numbers >= count] = empty
    side = min(width, height)  # a tile that is not square loses what would stick out
    turned = placed[diagonal][:, :side, :side].swapaxes(1, 2)
    placed[diagonal] = empty
    placed[diagonal, :side, :side] = turned
    placed[across] = placed[across][:, :, ::-1]
    placed[down] = placed[down][:, ::-1]
    return placed.swapaxes(1, 2).reshape(bitmap.height * height, bitmap.width * width)
