"""Reads the timings of an animated WebP."""

import struct

from tomlplay.media.frames import as_browsers_wait


def milliseconds(data: bytes) -> list[int]:
    """For each frame; none for a still picture."""
    times, at = [], 12
    while at + 8 <= len(data):
        kind, length = struct.unpack_from("<4sI", data, at)
        if kind == b"ANMF":
            times.append(as_browsers_wait(int.from_bytes(data[at + 20 : at + 23], "little")))
        at += 8 + length + length % 2
    return times
