import random
import struct

import numpy as np
import pytest

from support import aseprite as ase
from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.media.images import AssetBudget, load_frames, read_header

RED, GREEN, BLUE, CLEAR = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (0, 0, 0, 0)


@pytest.fixture
def drawn(tmp_path):
    """The rows of each frame."""

    def frames(*chunks, size=(1, 1), **header):
        path = ase.write(tmp_path / "a.aseprite", size, chunks, **header)
        images = load_frames(path, AssetBudget(Limits()))
        return [[list(map(tuple, row)) for row in np.asarray(image).tolist()] for image in images]

    return frames


@pytest.mark.parametrize("raw", [False, True])
def test_a_cel_is_placed_and_cut_off_at_the_edges(drawn, raw):
    cels = [ase.cel(0, [[RED, GREEN], [GREEN, BLUE]], x=x, y=y, raw=raw) for x, y in ((-1, -1), (1, 1), (-3, 5))]
    assert drawn([ase.layer(), cels[0]], cels[1:2], cels[2:], size=(2, 2)) == [
        [[BLUE, CLEAR], [CLEAR, CLEAR]],
        [[CLEAR, CLEAR], [CLEAR, RED]],
        [[CLEAR, CLEAR], [CLEAR, CLEAR]],
    ]


def test_hidden_layers_reference_layers_and_hidden_groups_do_not_show(drawn):
    layers = [
        *(ase.layer(), ase.layer(0), ase.layer(ase.VISIBLE | ase.REFERENCE)),
        *(ase.layer(0, group=True), ase.layer(group=True, level=1), ase.layer(level=2), ase.layer()),
    ]
    cels = [ase.cel(0, [[RED]]), *(ase.cel(number, [[BLUE]]) for number in (1, 2, 5)), ase.cel(6, [[GREEN]], x=1)]
    assert drawn(layers + cels, size=(2, 1)) == [[[RED, GREEN]]]


@pytest.mark.parametrize(("flags", "alpha"), [(1, 64), (0, 128)])
def test_a_layer_s_opacity_multiplies_its_cel_s_unless_the_file_is_too_old_for_it(drawn, flags, alpha):
    assert drawn([ase.layer(opacity=128), ase.cel(0, [[RED]], opacity=128)], flags=flags) == [[[(255, 0, 0, alpha)]]]


@pytest.mark.parametrize(("flags", "color"), [(3, (0, 0, 255, 128)), (1, BLUE)])
def test_a_group_fades_as_one_picture_where_the_file_asks_for_that(drawn, flags, color):
    layers = [ase.layer(group=True, opacity=128), ase.layer(level=1), ase.layer(level=1)]
    assert drawn([*layers, ase.cel(1, [[RED]]), ase.cel(2, [[BLUE]])], flags=flags) == [[[color]]]


def test_linked_cels_and_z_indexes(drawn):
    first = [ase.layer(), ase.layer(), ase.cel(0, [[RED]]), ase.cel(1, [[BLUE]])]
    later = [[ase.linked(0, 0, z=low), ase.linked(1, 0, z=high)] for low, high in ((0, 0), (1, 0), (0, -1))]
    assert drawn(first, *later) == [[[BLUE]], [[BLUE]], [[RED]], [[RED]]]


def test_greyscale(drawn):
    assert drawn([ase.layer(), ase.cel(0, [[(90, 200)]])], depth=16) == [[[(90, 90, 90, 200)]]]


@pytest.mark.parametrize(
    "palettes",
    [
        [ase.palette([RED, GREEN, BLUE]), ase.old_palette([CLEAR] * 3)],
        [ase.old_palette([RED, GREEN, BLUE])],
        [ase.old_palette([(63, 0, 0), (0, 63, 0), (0, 0, 63)], kind=0x11)],
    ],
)
@pytest.mark.parametrize(("flags", "middle"), [(ase.VISIBLE, CLEAR), (ase.VISIBLE | ase.BACKGROUND, GREEN)])
def test_indexed_colours(drawn, palettes, flags, middle):
    first, second = [*palettes, ase.layer(flags), ase.cel(0, [[0, 1, 2]])], [ase.palette([RED], 2), ase.linked(0, 0)]
    assert drawn(first, second, size=(3, 1), depth=8, transparent=1) == [[[RED, middle, BLUE]], [[RED, middle, RED]]]


def test_a_tilemap_layer_with_flipped_tiles(drawn):
    tiles = ase.tileset(7, [[[CLEAR] * 2] * 2, [[RED, GREEN], [BLUE, CLEAR]]])
    cells = [[1, 1 | ase.FLIP_X, 0], [1 | ase.FLIP_Y, 1 | ase.FLIP_DIAGONAL | ase.FLIP_X, 99]]
    assert drawn([tiles, ase.layer(tileset=7), ase.tilemap(0, cells)], size=(6, 4))[0] == [
        [RED, GREEN, GREEN, RED, CLEAR, CLEAR],
        [BLUE, CLEAR, CLEAR, BLUE, CLEAR, CLEAR],
        [BLUE, CLEAR, BLUE, RED, CLEAR, CLEAR],
        [RED, GREEN, CLEAR, GREEN, CLEAR, CLEAR],
    ]


# By the formulas of the W3C's "Compositing and Blending", for (51, 204, 102) over (204, 102, 51).
BLENDED = [
    *((51, 204, 102), (41, 82, 20), (214, 224, 133), (173, 163, 41), (51, 102, 51), (204, 204, 102), (255, 255, 85)),
    *((0, 64, 0), (82, 194, 41), (180, 138, 43), (153, 102, 51), (173, 143, 112), (31, 184, 82), (204, 102, 51)),
    *((31, 184, 82), (224, 122, 71), (255, 255, 153), (153, 0, 0), (255, 128, 128)),
]


@pytest.mark.parametrize(("mode", "color"), list(enumerate(BLENDED)))
def test_blend_modes_act_where_there_is_a_backdrop(drawn, mode, color):
    above = (51, 204, 102, 255)
    cels = ase.cel(0, [[(204, 102, 51, 255)]]), ase.cel(1, [[above, above]])
    [[[over, beside]]] = drawn([ase.layer(), ase.layer(mode=mode), *cels], size=(2, 1))
    assert over == pytest.approx((*color, 255), abs=1) and beside == above


@pytest.mark.parametrize(
    ("direction", "repeat", "cycle", "steps"),
    [(0, 0, [1, 2, 3], 0), (1, 2, [3, 2, 1], 6), (2, 1, [1, 2, 3, 2], 3), (3, 2, [3, 2, 1, 2], 5)],
)
def test_tags(tmp_path, direction, repeat, cycle, steps):
    tags = ase.tags(("gå", 1, 3, direction, repeat), ("gå", 0, 0, 0, 0), ("beyond", 9, 9, 0, 0))
    path = ase.write(tmp_path / "a.ase", (5, 3), [[tags], [], [], []], times=[10, 20, 30, 0])
    size, frames = read_header(path, AssetBudget(Limits()))
    assert size == (5, 3) and frames.milliseconds == [10, 20, 30, 100]
    assert {name: (list(tag.frames), tag.steps) for name, tag in frames.tags.items()} == {"gå": (cycle, steps)}


HUGE_CEL = ase.chunk(0x2005, struct.pack("<HhhBHh5xHH", 0, 0, 0, 255, 2, 0, 65535, 65535))


@pytest.mark.parametrize(
    ("size", "frames", "message"),
    [
        ((9000, 1), [[]], "9,000 pixels along a side"),
        ((8000, 8000), [[]] * 5, "bytes of decoded frames"),
        ((1, 1), [[ase.layer(), HUGE_CEL]], "bytes of decoded frames"),
        ((1, 1), [[]] * 50_001, "50,001 frames"),
        ((1, 1), [[ase.layer(group=True, level=level) for level in range(40)]], "groups inside groups"),
    ],
)
def test_limits_hold_before_anything_is_decoded(tmp_path, size, frames, message):
    with pytest.raises(Fault, match=message):
        read_header(ase.write(tmp_path / "a.ase", size, frames), AssetBudget(Limits()))


def test_a_damaged_file_gives_frames_or_a_fault(tmp_path):
    first = [
        *(ase.palette([RED, BLUE]), ase.tileset(0, [[[0, 1]], [[1, 1]]]), ase.tags(("a", 0, 1, 2, 2))),
        *(ase.layer(group=True), ase.layer(level=1, mode=12), ase.layer(tileset=0)),
        *(ase.cel(1, [[1, 0]]), ase.tilemap(2, [[1, 1 | ase.FLIP_DIAGONAL]])),
    ]
    path = ase.write(tmp_path / "a.ase", (4, 2), [first, [ase.linked(1, 0)]], depth=8, flags=3)
    whole, chance, faults = path.read_bytes(), random.Random(1), []
    for _ in range(600):
        damaged = bytearray(whole[: chance.choice([len(whole)] * 5 + [chance.randrange(1, len(whole))])])
        damaged[chance.randrange(len(damaged))] = chance.choice([0, 1, 2, 3, 255])
        path.write_bytes(damaged)
        try:
            assert all(image.mode == "RGBA" for image in load_frames(path, AssetBudget(Limits(asset_bytes=1 << 20))))
        except Fault as fault:
            faults.append(fault.message)
    assert faults and all("a.ase" in message for message in faults)
