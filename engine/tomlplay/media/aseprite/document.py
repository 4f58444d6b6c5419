"""Reads the chunks of an Aseprite file, and leaves its pixels compressed."""

import struct
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tomlplay.base.limits import Limits
from tomlplay.media.frames import DIRECTIONS, TagRange

MAGIC = b"\xe0\xa5"
"""The fifth and sixth bytes of a file."""
_FRAME_MAGIC = 0xF1FA
_OLD_PALETTE, _OLDEST_PALETTE, _LAYER, _CEL, _TAGS, _PALETTE, _TILESET = 4, 0x11, 0x2004, 0x2005, 0x2018, 0x2019, 0x2023
_HAS_LAYER_OPACITY, _BLENDS_GROUPS = 1, 2  # the header's flags
_VISIBLE, _BACKGROUND, _REFERENCE = 1, 8, 64  # a layer's flags
_GROUP, _TILEMAP = 1, 2  # kinds of layer
_RAW, _LINKED, _COMPRESSED, _TILES = range(4)  # kinds of cel
_HAS_TILES = 2  # a tileset's flag


class Layer(NamedTuple):
    shown: bool
    """It and the groups around it are visible, and it is no reference layer."""
    is_background: bool
    is_group: bool
    parent: int
    """The number of the nearest group around it that is blended as one picture, or -1."""
    blend_mode: int
    opacity: int
    tileset: int | None


@dataclass(eq=False, frozen=True)
class Bitmap:
    """The pixels or tiles of a cel, or a tileset's tiles one below another. Linked cels share one."""

    width: int
    height: int
    data: memoryview
    compressed: bool = True
    tile_bits: int = 0
    tile_masks: tuple[int, ...] = ()
    """For a tile's number, and for its horizontal, vertical and diagonal flips."""


class Tileset(NamedTuple):
    tile_width: int
    tile_height: int
    bitmap: Bitmap


class Cel(NamedTuple):
    x: int
    y: int
    opacity: int
    z_index: int
    bitmap: Bitmap


@dataclass
class Frame:
    milliseconds: int
    palette: bytes
    """256 colours, as RGBA."""
    cels: dict[int, Cel] = field(default_factory=dict)
    """By the number of the layer."""


class _Cursor:
    def __init__(self, data: memoryview) -> None:
        self.rest = data

    def take(self, length: int) -> memoryview:
        if not 0 <= length <= len(self.rest):
            raise EOFError
        taken, self.rest = self.rest[:length], self.rest[length:]
        return taken

    def read(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f"<{layout}", self.take(struct.calcsize(f"<{layout}")))

    def text(self) -> str:
        return str(self.take(*self.read("H")), "utf-8", "replace")


class Document:
    def __init__(self, data: bytes, name: str, limits: Limits) -> None:
        self._name, self._limits, file = name, limits, _Cursor(memoryview(data))
        count, width, height, depth, self._flags, speed, self.transparent_index = file.read("6xHHHHIH8xB99x")
        if depth not in (8, 16, 32) or not count:
            raise ValueError("its header makes no sense")
        limits.check("frames", count, f"frames in '{name}'")
        self.size: tuple[int, int] = width, height
        self.pixel_bytes: int = depth // 8
        self.layers: list[Layer] = []
        self.frames: list[Frame] = []
        self.tags: list[TagRange] = []
        self.tilesets: dict[int, Tileset] = {}
        self._groups: list[int] = []  # the numbers of those around the next layer
        self._has_new_palette = False
        for _ in range(count):
            length, magic, old_chunks, milliseconds, chunks = file.read("IHHH2xI")
            if magic != _FRAME_MAGIC:
                raise ValueError(f"frame {len(self.frames) + 1} is not where it should be")
            palette = self.frames[-1].palette if self.frames else bytes(1024)
            self.frames.append(Frame(milliseconds or speed or 100, palette))
            self._read_chunks(_Cursor(file.take(length - 16)), chunks or old_chunks)

    @property
    def milliseconds(self) -> list[int]:
        return [frame.milliseconds for frame in self.frames]

    @property
    def drawn_bytes(self) -> int:
        """Of all that is decoded or blended on the way to the frames."""
        groups = sum(layer.is_group and layer.shown for layer in self.layers) if self._flags & _BLENDS_GROUPS else 0
        pixels = groups * len(self.frames) * self.size[0] * self.size[1]
        pixels += sum(tileset.bitmap.width * tileset.bitmap.height for tileset in self.tilesets.values())
        for frame in self.frames:
            for number, cel in frame.cels.items():
                if (layer := self.layers[number]).shown:
                    tileset = None if layer.tileset is None else self.tilesets.get(layer.tileset)
                    tile = tileset.tile_width * tileset.tile_height if tileset else 1
                    pixels += cel.bitmap.width * cel.bitmap.height * tile
        return 4 * pixels

    def _read_chunks(self, frame: _Cursor, count: int) -> None:
        for _ in range(count):
            if not frame.rest:
                break
            length, kind = frame.read("IH")
            chunk = _Cursor(frame.take(length - 6))
            if kind == _LAYER:
                self._read_layer(chunk)
            elif kind == _CEL:
                self._read_cel(chunk)
            elif kind == _TAGS:
                self._read_tags(chunk)
            elif kind == _TILESET:
                self._read_tileset(chunk)
            elif kind == _PALETTE:
                self._read_palette(chunk)
            elif kind in (_OLD_PALETTE, _OLDEST_PALETTE) and not self._has_new_palette:
                self._read_old_palette(chunk, six_bits=kind == _OLDEST_PALETTE)

    def _read_layer(self, chunk: _Cursor) -> None:
        flags, kind, level, blend_mode, opacity = chunk.read("HHH4xHB3x")
        chunk.text()
        tileset = chunk.read("I")[0] if kind == _TILEMAP else None
        del self._groups[level:]
        self._limits.check("chain_depth", len(self._groups), f"groups inside groups in '{self._name}'")
        group = self._groups[-1] if self._groups else -1
        shown = flags & (_VISIBLE | _REFERENCE) == _VISIBLE and (group < 0 or self.layers[group].shown)
        if flags & _BACKGROUND or not self._flags & _HAS_LAYER_OPACITY:
            opacity = 255
        self._groups += [len(self.layers)] if kind == _GROUP else []
        parent = group if self._flags & _BLENDS_GROUPS else -1
        self.layers.append(
            Layer(shown, bool(flags & _BACKGROUND), kind == _GROUP, parent, blend_mode, opacity, tileset)
        )

    def _read_cel(self, chunk: _Cursor) -> None:
        layer, x, y, opacity, kind, z_index = chunk.read("HhhBHh5x")
        bitmap = None
        if kind == _LINKED:
            (source,) = chunk.read("H")
            linked = self.frames[source].cels.get(layer) if source < len(self.frames) else None
            bitmap = linked.bitmap if linked else None
        elif kind in (_RAW, _COMPRESSED):
            width, height = chunk.read("HH")
            bitmap = Bitmap(width, height, chunk.rest, compressed=kind == _COMPRESSED)
        elif kind == _TILES:
            width, height, bits, *masks = chunk.read("HHHIIII10x")
            if bits not in (8, 16, 32):
                raise ValueError(f"its tiles have {bits} bits")
            bitmap = Bitmap(width, height, chunk.rest, tile_bits=bits, tile_masks=tuple(masks))
        if bitmap and bitmap.width and bitmap.height and layer < len(self.layers):
            self.frames[-1].cels[layer] = Cel(x, y, opacity, z_index, bitmap)

    def _read_tags(self, chunk: _Cursor) -> None:
        for _ in range(*chunk.read("H8x")):
            first, last, direction, repeat = chunk.read("HHBH10x")
            self.tags.append(TagRange(chunk.text(), first, last, DIRECTIONS[direction * (direction < 4)], repeat))

    def _read_tileset(self, chunk: _Cursor) -> None:
        number, flags, count, width, height = chunk.read("IIIHH16x")
        chunk.text()
        chunk.take(8 * (flags & 1))  # a link to another file
        if flags & _HAS_TILES and count * width * height:
            self.tilesets[number] = Tileset(width, height, Bitmap(width, height * count, chunk.take(*chunk.read("I"))))

    def _read_palette(self, chunk: _Cursor) -> None:
        self._has_new_palette, palette = True, bytearray(self.frames[-1].palette)
        first, last = chunk.read("4xII8x")
        for index in range(first, min(last + 1, 256)):
            has_name, palette[4 * index : 4 * index + 4] = chunk.read("H4s")
            if has_name & 1:
                chunk.text()
        self.frames[-1].palette = bytes(palette)

    def _read_old_palette(self, chunk: _Cursor, *, six_bits: bool) -> None:
        palette, start = bytearray(self.frames[-1].palette), 0
        for _ in range(*chunk.read("H")):
            skipped, count = chunk.read("BB")
            start += skipped
            for index in range(start, start + (count or 256)):
                color = [(part << 2 | part >> 4) & 255 if six_bits else part for part in chunk.take(3)]
                palette[4 * index : 4 * index + 4] = [*color, 255]
        self.frames[-1].palette = bytes(palette[:1024])
