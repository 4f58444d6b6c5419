import struct
import zlib

import numpy as np
import pytest

from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.media.images import AssetBudget, load_image
from tomlplay.media.png import SIGNATURE


def chunk(kind, body, checksum=None):
    return struct.pack(">I", len(body)) + kind + body + (checksum or zlib.crc32(kind + body).to_bytes(4))


def png(row=b"\1\2\3\4\5\6", depth=8, color_type=2, before=b"", after=b"", end=None, compressed=None):
    """Of two pixels."""
    header = chunk(b"IHDR", struct.pack(">IIBB3x", 2, 1, depth, color_type))
    pixels = chunk(b"IDAT", compressed or zlib.compress(b"\0" + row))
    return SIGNATURE + header + before + pixels + after + (chunk(b"IEND", b"") if end is None else end)


@pytest.fixture
def pixels(tmp_path):
    def read(data):
        (tmp_path / "a.jpg").write_bytes(data)  # the ending has no say
        return np.asarray(load_image(tmp_path / "a.jpg", AssetBudget(Limits())))[0].tolist()

    return read


ODD = {
    "a colour profile with a wrong checksum": png(before=chunk(b"iCCP", b"a\0\0" + zlib.compress(b"b"), b"oops")),
    "a colour profile that is nonsense": png(before=chunk(b"iCCP", b"a\0\7b")),
    "a huge comment": png(after=chunk(b"zTXt", b"a\0\0" + zlib.compress(bytes(3 << 20)))),
    "a short chunk": png(before=chunk(b"pHYs", b"\1")),
    "trailing bytes": png() + b"anything at all",
    "no end": png(end=b""),
    "an end with a wrong checksum": png(end=chunk(b"IEND", b"", b"oops")),
    "too many pixels": png(b"\1\2\3\4\5\6" * 3),
    "no checksum of the pixels": png(compressed=zlib.compress(b"\0\1\2\3\4\5\6")[:-4]),
    "a wrong checksum of the pixels": png(compressed=zlib.compress(b"\0\1\2\3\4\5\6")[:-4] + b"oops"),
    "16 bits": png(b"\1\0\2\0\3\0\4\0\5\0\6\0", 16),
    "a palette of one bit": png(b"\x40", 1, 3, chunk(b"PLTE", b"\1\2\3\4\5\6")),
}


@pytest.mark.parametrize("name", ODD)
def test_what_other_programs_open(pixels, name):
    assert pixels(ODD[name]) == [[1, 2, 3, 255], [4, 5, 6, 255]]


@pytest.mark.parametrize(
    ("row", "depth", "color_type", "key", "grey"),
    [
        (b"\x40", 1, 0, b"\0\1", 0),
        (b"\x60", 2, 0, b"\0\2", 85),
        (b"\x12", 4, 0, b"\0\2", 17),
        (b"\7\2", 8, 0, b"\0\2", 7),
        (b"\7\1\7\2", 16, 0, b"\7\2", 7),
        (b"\7\7\7\1\2\3", 8, 2, b"\0\1\0\2\0\3", 7),
        (b"\7\0\7\0\7\0\1\7\2\7\3\7", 16, 2, b"\1\7\2\7\3\7", 7),
        (b"\7\0\xff\xff\1\0\0\0", 16, 4, b"", 7),
        (b"\0\1", 8, 3, b"\xff\0\0\0\0", 7),
    ],
)
def test_a_transparent_colour_at_each_depth(pixels, row, depth, color_type, key, grey):
    before = chunk(b"PLTE", b"\7\7\7\1\2\3") * (color_type == 3) + chunk(b"tRNS", key) * bool(key)
    solid, clear = pixels(png(row, depth, color_type, before))
    assert (solid, clear[3]) == ([grey, grey, grey, 255], 0)


@pytest.mark.parametrize(
    ("data", "message"),
    [(png()[:-20], "cut short"), (png()[:-17] + b"x" + png()[-16:], "IDAT chunk has a wrong checksum")],
    ids=["cut short", "changed"],
)
def test_damage_to_the_pixels_is_refused(pixels, data, message):
    with pytest.raises(Fault, match=message):
        pixels(data)
