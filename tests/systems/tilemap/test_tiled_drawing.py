"""The values here are those of Tiled's own pictures. `python tests/maps` compares the pixels."""

import random
from collections import defaultdict

import numpy as np
import pytest

from support.tiled import layer, played, png, project, shown, tmx
from tomlplay.testing import play

DIAGONAL = 1 << 29


def objects(inner, keys=""):
    return f"<objectgroup {keys}>{inner}</objectgroup>"


@pytest.mark.parametrize("order", ["right-down", "left-down", "right-up", "left-up"])
def test_tiles_that_overlap_keep_the_render_order_across_chunks_and_tilesets(order):
    chance, size = random.Random(order), (68, 68)
    cells = {(x, y): chance.choice([1, 11, 15]) for y in range(60, 68) for x in range(60, 68)}
    game = played(tmx(layer(cells, size=size), size=size, keys=f'renderorder="{order}"'), "game.size = [1100, 1100]")
    across, down = -1 if order.startswith("left") else 1, -1 if order.endswith("up") else 1
    for gone in (60, 64), (64, 64):
        del cells[gone]
        game.do(f"set_tile([{gone[0] * 16}, {gone[1] * 16}], '')")
        piles = defaultdict(list)
        for _, x, y, width, height in shown(game, "width", "height"):
            column, row = int(x - width / 2) // 16, int(y + height / 2) // 16 - 1
            for right, up in np.ndindex(int(width) // 16, int(height) // 16):
                piles[column + right, row - up].append((row * down, column * across))
        assert all(pile == sorted(pile) for pile in piles.values())
        assert len({tile for pile in piles.values() for tile in pile}) == len(cells)


def test_objects_that_lie_apart_are_drawn_by_their_pictures_with_the_animated_on_their_own():
    things = "".join(f'<object gid="{gid}" x="{40 * index}" y="48"/>' for index, gid in enumerate([1, 11, 15] * 5))
    game = played(tmx(objects(things), pictures='<animation><frame tileid="4" duration="9"/></animation>'))
    assert [call.values["x"].size for call in game.canvas().drawings[-1].in_field] == [10, 5]
    assert [each[0] for each in shown(game)] == ["sheet.png"] * 5 + ["wide.png"] * 10


def test_a_turned_tall_tile_stands_on_the_corner_of_its_cell():
    assert shown(played(tmx(layer({(0, 3): 11 | DIAGONAL}))), "angle") == [("tall.png", 24, 56, 90)]


def test_a_collection_s_animation_changes_the_picture_and_stops_at_a_frame_of_no_length():
    frames = '<animation><frame tileid="0" duration="100"/><frame tileid="4" duration="0"/></animation>'
    game = played(tmx(layer({(0, 3): 11}) + objects('<object gid="11" x="0" y="48"/>'), pictures=frames))
    assert [[each[0] for each in shown(game.step(ticks))] for ticks in (1, 9, 600)] == [
        [name] * 2 for name in ("tall.png", "wide.png", "wide.png")
    ]


@pytest.mark.parametrize(
    ("keys", "picture_keys", "expected"),
    [
        ("", "", (18, 26, 16, 48, 0)),
        ('width="32" height="24"', "", (26, 38, 32, 24, 0)),
        ('rotation="90"', "", (34, 58, 16, 48, 90)),
        ("", 'objectalignment="center"', (10, 50, 16, 48, 0)),
        ('rotation="180"', 'objectalignment="topright"', (18, 26, 16, 48, 180)),
        ('width="32" height="24"', 'fillmode="preserve-aspect-fit"', (26, 38, 8, 24, 0)),
    ],
)
def test_a_tile_object_with_no_class_is_drawn(keys, picture_keys, expected):
    game = played(tmx(objects(f'<object gid="11" x="10" y="50" {keys}/>'), picture_keys=picture_keys))
    assert shown(game, "width", "height", "angle") == [("tall.png", *expected)]


def test_objects_lie_among_the_layers_by_height_or_as_listed():
    things = '<object gid="11" y="48"/><object gid="15" y="16" type="oak"/><object gid="1" visible="0"/>'
    text = objects(things) + layer({(0, 0): 1}) + objects(things, 'draworder="index"') + objects(things, 'visible="0"')
    assert [each[0][:4] for each in shown(played(tmx(text)))] == ["wide", "tall", "shee", "tall", "wide"]


def test_a_template_may_have_a_tileset_that_the_map_lacks():
    files = project(tmx(objects('<object template="things/a.tx" x="16" y="16"/>')))
    files["files"] |= {
        "things/a.tx": '<template><tileset firstgid="5" source="a.tsj"/><object gid="6"/></template>',
        "things/a.tsj": '{"tilewidth": 8, "tileheight": 8, "image": "a.png"}',
        "things/a.png": png(16, 8),
    }
    assert shown(play(**files), "frame") == [("things/a.png", 20, 12, 1)]


def test_a_sheet_has_the_columns_of_its_picture_whatever_the_file_has_noted():
    text = tmx(layer({(0, 0): 4})).replace('name="sheet"', 'name="sheet" columns="1" tilecount="1"')
    assert shown(played(text), "columns", "rows", "frame") == [("sheet.png", 8, 8, 2, 2, 3)]


def test_image_layers_are_placed_tinted_and_repeated():
    picture = '<image source="wide.png"/></imagelayer>'
    text = f'<imagelayer x="5" y="6" opacity="0.5" tintcolor="#ff0000">{picture}<imagelayer/>'
    text += f'<imagelayer offsetx="8" offsety="4" repeatx="1">{picture}'
    text += '<imagelayer visible="0"><image source="gone.png"/></imagelayer>'
    assert shown(played(tmx(text), "game.size = [100, 100]"), "width", "repeat", "opacity", "color") == [
        ("wide.png", 21, 14, 32, False, 0.5, 0xFF0000FF),
        ("wide.png", 38.5, 12, 125, True, 1, 0xFFFFFFFF),
    ]


@pytest.mark.parametrize(("origin", "position", "x"), [(0, 0, 58), (100, 0, 8), (60, 40, 48)])
def test_parallax_is_measured_from_the_origin_to_the_middle_of_the_view(origin, position, x):
    text = tmx(layer({(0, 0): 1}, keys='parallaxx="0.5"'), keys=f'parallaxoriginx="{origin}"')
    assert shown(played(text, "game.size = [200, 100]", f"position = [{position}, 0]")) == [("sheet.png", x, 8)]


def test_a_text_object_is_wrapped_and_aligned_in_its_box():
    text = '<text wrap="1" halign="center" valign="center" color="#ff0000" pixelsize="20">Mind the gap</text>'
    game = played(tmx(objects(f'<object x="100" y="100" width="90" height="200">{text}</object>')))
    (call,) = game.canvas().drawings[-1].in_field
    assert [(words.text, words.color) for words in call.words] == [("Mind the", 0xFF0000FF), ("gap", 0xFF0000FF)]
    assert (call.values["x"].tolist(), call.values["y"].mean()) == ([145, 145], 200)
