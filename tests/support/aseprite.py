"""Writes Aseprite files, chunk by chunk."""

import struct
import zlib

import numpy as np

VISIBLE, BACKGROUND, REFERENCE = 1, 8, 64


def chunk(kind, body):
    return struct.pack("<IH", len(body) + 6, kind) + body


def text(name):
    return struct.pack("<H", len(name.encode())) + name.encode()


def layer(flags=VISIBLE, *, group=False, level=0, mode=0, opacity=255, tileset=None):
    kind, more = (2, struct.pack("<I", tileset)) if tileset is not None else (int(group), b"")
    return chunk(0x2004, struct.pack("<HHH4xHB3x", flags, kind, level, mode, opacity) + text("layer") + more)


def _cel(layer, kind, body, x=0, y=0, opacity=255, z=0):
    return chunk(0x2005, struct.pack("<HhhBHh5x", layer, x, y, opacity, kind, z) + body)


def cel(layer, pixels, *, raw=False, **placing):
    """`pixels` is rows of indexes, of (grey, alpha) or of RGBA."""
    pixels = np.array(pixels, np.uint8)
    data = pixels.tobytes() if raw else zlib.compress(pixels.tobytes())
    return _cel(layer, 0 if raw else 2, struct.pack("<HH", *pixels.shape[1::-1]) + data, **placing)


def linked(layer, frame, **placing):
    return _cel(layer, 1, struct.pack("<H", frame), **placing)


FLIP_X, FLIP_Y, FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29


def tilemap(layer, cells, **placing):
    cells = np.array(cells, "<u4")
    head = struct.pack("<HHHIIII10x", *cells.shape[::-1], 32, FLIP_DIAGONAL - 1, FLIP_X, FLIP_Y, FLIP_DIAGONAL)
    return _cel(layer, 3, head + zlib.compress(cells.tobytes()), **placing)


def tileset(number, tiles):
    tiles = np.array(tiles, np.uint8)
    data, head = zlib.compress(tiles.tobytes()), struct.pack("<IIIHH16x", number, 6, len(tiles), *tiles.shape[2:0:-1])
    return chunk(0x2023, head + text("tiles") + struct.pack("<I", len(data)) + data)


def palette(colors, first=0):
    head = struct.pack("<III8x", first + len(colors), first, first + len(colors) - 1)
    return chunk(0x2019, head + b"".join(b"\1\0" + bytes(color) + text("a colour") for color in colors))


def old_palette(colors, kind=4):
    return chunk(kind, struct.pack("<HBB", 1, 0, len(colors)) + b"".join(bytes(color[:3]) for color in colors))


def tags(*entries):
    """Each is (name, first, last, direction, repeat)."""
    listed = b"".join(struct.pack("<HHBH10x", *numbers) + text(name) for name, *numbers in entries)
    return chunk(0x2018, struct.pack("<H8x", len(entries)) + listed)


def write(path, size, frames, *, times=(), depth=32, flags=1, transparent=0):
    """`frames` has a list of chunks for each frame."""
    body = b""
    for chunks, time in zip(frames, times or [100] * len(frames), strict=True):
        data = b"".join(chunks)
        body += struct.pack("<IHHH2xI", len(data) + 16, 0xF1FA, len(chunks), time, len(chunks)) + data
    head = struct.pack("<IHHHHHIH8xB99x", len(body) + 128, 0xA5E0, len(frames), *size, depth, flags, 100, transparent)
    path.write_bytes(head + body)
    return path
