import json
import random
import re

import numpy as np
import pytest

from support.atlases import atlas_files
from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.loading.files.sandbox import Folders
from tomlplay.media.atlases import read_atlas
from tomlplay.media.unpacking import unpacked

FRAME = {"frame": {"x": 0, "y": 0, "w": 2, "h": 2}}


@pytest.fixture
def read(tmp_path):
    def sheet(content, encoding="utf-8", **limits):
        (tmp_path / "a").write_bytes((content if isinstance(content, str) else json.dumps(content)).encode(encoding))
        return read_atlas("art/all.json", lambda name: tmp_path / "a", Limits(**limits))

    return sheet


def xml(attributes):
    return f'<TextureAtlas><SubTexture name="a" x="0" y="0" {attributes}/></TextureAtlas>'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", ["hash", "xml"])
def test_encodings(read, form, encoding):
    sheet = read("\r\n" + atlas_files("é.png", "b", form=form)["sheet.json"], encoding)
    assert (sheet.frames.names, sheet.frames.sizes) == ({"é.png": 0, "é": 0, "b": 1}, [(1, 4), (2, 4)])


def test_frames_with_one_name_all_count(read):
    assert len(read(f'{{"frames": {{"a": {json.dumps(FRAME)}, "a": {json.dumps(FRAME)}}}}}').regions) == 2


def test_clips_come_from_names_unless_the_file_has_its_own(read):
    names = "run (10).png", "run (9).png", "hero/idle/0001", "hero/idle/0000", "jump.png", "7.png"
    frames = dict.fromkeys(names, FRAME)
    tags = read({"frames": frames}).frames.tags
    assert {name: tag.frames for name, tag in tags.items()} == {"run": [1, 0], "hero/idle": [3, 2], "jump": [4]}
    tags = read({"frames": frames, "animations": {"hop": ["jump.png", "7.png"]}}).frames.tags
    assert {name: tag.frames for name, tag in tags.items()} == {"hop": [4, 5]}


def test_a_wrong_name_gets_some_of_the_right_ones(read):
    frames = read({"frames": dict.fromkeys([f"{letter}.png" for letter in "abcdefghijklmnopqrst"], FRAME)}).frames
    with pytest.raises(Fault) as raised:
        frames.number("dragon")
    assert raised.value.hint == "choose from: a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ..."


@pytest.mark.parametrize(
    ("attributes", "offset", "size"),
    [
        ('width="4.0" height="2"', (0, 0), (4, 2)),
        ('width="4" height="2" rotated="true"', (0, 0), (2, 4)),
        ('width="4" height="2" frameX="1" frameY="-3" frameWidth="5" frameHeight="4"', (0, 4), (7, 6)),
        ('width="0" height="0" frameX="0" frameY="0" frameWidth="0" frameHeight="0"', (0, 0), (1, 1)),
    ],
)
def test_odd_frames_lose_nothing_and_keep_their_centre(read, attributes, offset, size):
    [region] = read(xml(attributes)).regions
    assert (region.offset, region.size) == (offset, size)
    assert unpacked(np.ones((2, 4), np.uint32), region).sum() == region.width * region.height


def test_a_frame_packed_as_a_polygon_leaves_its_neighbours_behind(read):
    frame = {
        "frame": {"x": 2, "y": 2, "w": 8, "h": 8},
        "verticesUV": [[2, 2], [10, 2], [2, 10]],
        "triangles": [[0, 1, 2]],
    }
    image = unpacked(np.full((10, 10), 9, np.uint32), read({"frames": [frame]}).regions[0])
    assert (image[3, 2], image[6, 6]) == (9, 0)


@pytest.mark.parametrize(
    ("written", "there"),
    [
        ("..\\pictures\\a.png", "pictures/a.png"),
        ("C:\\Users\\me\\a.png", "art/a.png"),
        ("/home/me/a.png", "art/a.png"),
        ("sheet.png", "art/all.png"),
        ("", "art/all.png"),
    ],
)
def test_finding_the_picture(read, tmp_path, written, there):
    sheet, find = read({"frames": [FRAME], "meta": {"image": written}}), Folders(tmp_path).find_asset
    with pytest.raises(Fault, match=r"names (the|no) picture"):
        sheet.picture_names("", find)
    (tmp_path / there).parent.mkdir()
    (tmp_path / there).touch()
    assert sheet.picture_names("", find) == [there]


BOMB = "<!DOCTYPE a [<!ENTITY a0 'x'>" + "".join(f"<!ENTITY a{n + 1} '{f'&a{n};' * 10}'>" for n in range(12)) + "]>"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"frames": [\n{,', "line 2 column 2"),
        ("<TextureAtlas>\n<", "line 2"),
        ({"tiles": []}, "is not an atlas"),
        ({"frames": [{"frame": {"x": 0}}]}, "has no 'y'"),
        ({"frames": [3]}, "not laid out as one"),
        ('{"a":' * 100_000, "not laid out as one"),
        (xml('width="wide" height="1"'), "'wide' is not a number"),
        ({"frames": [{"frame": dict.fromkeys("xywh")}]}, "None is not a number"),
        ("a.png\nsize: 2, 2\n", "not an atlas of a kind that a game can read"),
        (xml('width="-1" height="1"'), "negative size"),
        (xml('width="1" height="1" frameWidth="99999" frameHeight="1"'), "99,999 pixels along a side"),
        ({"frames": [FRAME | {"sourceSize": {"w": 8000, "h": 8000 + n}} for n in range(5)]}, "bytes of decoded frames"),
        ({"frames": [FRAME] * 11}, "11 frames"),
        (BOMB + "<a>&a12;</a>", "amplification"),
    ],
    ids=range(14),
)
def test_refusals(read, content, message):
    with pytest.raises(Fault, match=message):
        read(content, frames=10)


@pytest.mark.parametrize("form", ["hash", "phaser", "xml"])
def test_a_changed_file_gives_a_sheet_or_a_fault(read, form):
    tags = [{"name": "a", "from": 0, "to": 1, "direction": "pingpong", "repeat": "2"}]
    words = re.split(
        r'("[^"]*"|\d+|\{[^{}]*\})', atlas_files("a1", "a2", form=form, times=[1, 2], frameTags=tags)["sheet.json"]
    )
    chance, faults = random.Random(1), []
    for _ in range(200):
        changed = list(words)
        changed[chance.randrange(1, len(words), 2)] = chance.choice(["null", "[1]", "{}", "-1", "1e999", '"x"', '"-7"'])
        try:
            assert min(map(min, read("".join(changed)).frames.sizes)) > 0
        except Fault as fault:
            faults.append(fault.message)
    assert faults and all("art/all.json" in message for message in faults)
