"""The values here are those of Tiled's own pictures. `python tests/maps` compares the pixels."""

import base64
import random
from collections import defaultdict

import numpy as np
import pytest

from support.tiled import layer, played, png, project, shown, tmx
from tomlplay.testing import faults, load, play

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


def test_a_tile_object_with_a_negative_width_is_mirrored():
    game = played(tmx(objects('<object gid="11" x="40" y="50" width="-32" height="24"/>')))
    assert shown(game, "width", "flip_x", "flip_y") == [("tall.png", 24, 38, 32, True, False)]


def test_a_list_of_tiles_may_end_early_and_a_colour_may_have_three_digits():
    text = '<layer tintcolor="#f80"><data><tile/><tile gid="1"/></data></layer>'
    assert shown(played(tmx(text)), "color") == [("sheet.png", 24, 8, 0xFF8800FF)]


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


@pytest.mark.parametrize(
    ("origin", "position", "view", "camera", "x"),
    [
        (100, 0, 200, 100, 8),  # the origin is in the middle of the view
        (60, 40, 200, 100, 48),
        (40, 0, 200, 300, 138),
        (0, 0, 200, 100, 58),  # which is the map's corner unless it is set
        (0, 40, 200, 300, 178),
        (40, 0, 640, 320, 8),  # the whole map is in view
    ],
)
def test_parallax(origin, position, view, camera, x):
    text = tmx(layer({(0, 0): 1}, keys='parallaxx="0.5"'), size=(40, 4), keys=f'parallaxoriginx="{origin}"')
    game = f"game.size = [{view}, 64]\nscenes.play.size = [640, 64]\nscenes.play.camera.position = [{camera}, 32]"
    files = project(text, game, f"position = [{position}, 0]")
    assert shown(play(**files).step()) == [("sheet.png", x, 8)]


def test_each_frame_of_an_animation_scales_the_tileset_s_offset_and_keeps_its_own_shape():
    frames = '<animation><frame tileid="0" duration="100"/><frame tileid="4" duration="0"/></animation>'
    things = layer({(0, 3): 11, (1, 3): 11 | DIAGONAL}) + objects('<object gid="11" x="100" y="50" rotation="90"/>')
    text = tmx(things, pictures=frames).replace('<tile id="0">', '<tileoffset x="8" y="2"/><tile id="0">')
    game = played(text).step()
    assert [each[1:] for each in shown(game)] == [(16, 42), (48, 58), (122, 66)]
    assert [each[1:] for each in shown(game.step(9))] == [(12, 46), (44, 62), (118, 62)]
    game = played(tmx(layer({(0, 3): 11}), pictures=frames, picture_keys='fillmode="preserve-aspect-fit"')).step(9)
    assert shown(game, "width", "height") == [("wide.png", 8, 40, 16, 8)]


def test_only_the_pictures_of_tinted_layers_are_whitened():
    def layers(keys):
        picture = f'<imagelayer {keys}><image source="wide.png"/></imagelayer>'
        return layer({(0, 0): 1}, keys=keys) + objects('<object gid="11"/>', keys) + picture

    calls = played(tmx(layers("") + layers('tintcolor="#ff0000"'))).canvas().drawings[-1].in_field
    names = [call.names[np.ravel(call.values["image"])[0]] for call in calls]
    assert [not isinstance(name, str) and name.cells.whitened for name in names] == [False] * 3 + [True] * 3


@pytest.mark.parametrize("name", ["sheet.png", "tall.png", "wide.png"])
def test_a_picture_may_be_stored_inside_the_map(name):
    text = layer({(0, 0): 4, (1, 3): 11}) + '<imagelayer repeatx="1"><image source="wide.png"/></imagelayer>'
    files = project(tmx(text))
    expected, data = [each[1:] for each in shown(play(**files), "width", "frame")], files["files"].pop(name)
    stored = f'<image format="png"><data encoding="base64">\n{base64.encodebytes(data).decode()}</data></image>'
    files["files"]["a.tmx"] = tmx(text).replace(f'<image source="{name}"/>', stored)
    game = play(**files)
    assert [each[1:] for each in shown(game, "width", "frame")] == expected
    assert data in {getattr(each, "data", None) for call in game.canvas().drawings[-1].in_field for each in call.names}
    files["files"]["a.tmx"] = files["files"]["a.tmx"].replace("iVBOR", "AAAAA")
    assert "'a.tmx (a picture stored inside it)' is not an image" in faults(**files)[0].message


def test_an_image_layer_whose_picture_is_gone_is_left_out_with_a_warning():
    files = project(tmx('<imagelayer name="Sketch"><image source="gone.png"/></imagelayer>' + layer({(0, 0): 1})))
    assert shown(play(**files)) == [("sheet.png", 8, 8)]
    (warning,) = load(**files).warnings
    assert warning.message == "in the layer 'Sketch' of 'a.tmx': there is no file 'gone.png', so it is not drawn"


def test_the_fault_of_a_missing_picture_says_which_file_names_it():
    files = project(tmx('<tileset firstgid="21" source="b.tsx"/>' + layer({(0, 0): 21})))
    files["files"]["b.tsx"] = '<tileset tilewidth="8" tileheight="8"><image source="gone.png"/></tileset>'
    (fault,) = faults(**files)
    assert (fault.message, fault.notes) == ("there is no file 'gone.png'", ["'b.tsx' names it"])


def test_a_text_object_is_wrapped_and_aligned_in_its_box():
    text = '<text wrap="1" halign="center" valign="center" color="#ff0000" pixelsize="20">Mind the gap</text>'
    game = played(tmx(objects(f'<object x="100" y="100" width="90" height="200">{text}</object>')))
    (call,) = game.canvas().drawings[-1].in_field
    assert [(words.text, words.color) for words in call.words] == [("Mind the", 0xFF0000FF), ("gap", 0xFF0000FF)]
    assert (call.values["x"].tolist(), call.values["y"].mean()) == ([145, 145], 200)
