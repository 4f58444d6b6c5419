import struct

import numpy as np
import pytest

from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.media.images import AssetBudget, load_frames, read_header

PALETTE = bytes([255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255])
LETTERS = {(255, 0, 0, 255): "r", (0, 255, 0, 255): "g", (0, 0, 255, 255): "b", (255,) * 4: "w", (0,) * 4: "."}


def patch(indexes, left=0, *, disposal=0, delay=5, clear=None, palette=b"", width=None, interlaced=False):
    """One row, unless it has a `width`. Every code is a byte, and each pixel follows one that clears the table."""
    control = struct.pack("<BBBBHBB", 0x21, 0xF9, 4, disposal << 2 | (clear is not None), delay, clear or 0, 0)
    size, flags = (
        (width, len(indexes) // width) if width else (len(indexes), 1),
        0x81 * bool(palette) | 0x40 * interlaced,
    )
    codes = bytes(code for index in indexes for code in (128, index)) + b"\x81"
    return control + struct.pack("<BHHHHB", 0x2C, left, 0, *size, flags) + palette + bytes([7, len(codes), *codes, 0])


def gif(*patches, size=(3, 1), end=b";"):
    return struct.pack("<6sHHBBB", b"GIF89a", *size, 0x81, 3, 0) + PALETTE + b"".join(patches) + end


@pytest.fixture
def shown(tmp_path):
    def frames(data):
        (tmp_path / "a.gif").write_bytes(data)
        pixels = (np.asarray(each).reshape(-1, 4) for each in load_frames(tmp_path / "a.gif", AssetBudget(Limits())))
        return ["".join(LETTERS[tuple(pixel)] for pixel in frame.tolist()) for frame in pixels]

    return frames


@pytest.mark.parametrize(("disposal", "last"), [(0, "bgg"), (1, "bgg"), (2, "b.."), (3, "br."), (4, "br.")])
def test_disposal(shown, disposal, last):
    assert shown(gif(patch([0, 0]), patch([1, 1], 1, disposal=disposal), patch([2]))) == ["rr.", "rgg", last]


def test_each_frame_has_its_own_transparent_index_and_may_have_its_own_palette(shown):
    frames = patch([0, 1, 2], clear=1), patch([0, 1, 2], clear=0), patch([0, 0, 1], clear=1, palette=PALETTE[::-1])
    assert shown(gif(*frames)) == ["r.b", "rgb", "wwb"]


def test_interlaced_rows(shown):
    assert shown(gif(patch([0, 1, 2, 3], width=1, interlaced=True), size=(1, 4))) == ["rbgw"]


def test_what_browsers_put_up_with(shown):
    short = patch([1, 1, 1], clear=3).replace(bytes([7, 128, 1, 128, 1, 128, 1]), bytes([3, 128, 1]))
    frames = patch([0, 0, 0]), b"\x21\xfe\x02hi\0", b"\0", short, patch([2, 2], 2), patch([2], 9)
    expected = ["rrr", "grr", "grb", "grb"]
    assert shown(gif(*frames, end=b"")) == shown(gif(*frames, end=b";junk")) == expected
    assert shown(gif(*frames)[:-4]) == expected[:-1]


def test_a_delay_of_next_to_nothing_is_a_tenth_of_a_second(tmp_path):
    (tmp_path / "a.gif").write_bytes(gif(*(patch([0], delay=delay) for delay in (0, 1, 2, 250))))
    assert read_header(tmp_path / "a.gif", AssetBudget(Limits())).frames.milliseconds == [100, 100, 20, 2500]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (gif(*[patch([0])] * 5, size=(8000, 8000)), "bytes of decoded frames"),
        (gif(patch([0]), size=(65535, 1)), "65,535 pixels along a side"),
        (gif(*[patch([0])] * 11), "11 frames"),
        (gif(), "cut short"),
    ],
    ids=["bytes", "side", "frames", "empty"],
)
def test_refusals(tmp_path, data, message):
    (tmp_path / "a.gif").write_bytes(data)
    with pytest.raises(Fault, match=message):
        read_header(tmp_path / "a.gif", AssetBudget(Limits(frames=10)))
