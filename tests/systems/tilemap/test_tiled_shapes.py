"""Collision shapes, by where a small body that is dropped on them comes to rest."""

import pytest

from support.tiled import layer, project, properties, shown, tmx
from tomlplay import Fault
from tomlplay.testing import load, play

GAME = """
[prefabs.grain]
body = {}
velocity = [0, 300]
collider = { size = 0.02 }
"""
LOWER_HALF = '<object x="0" y="8" width="16" height="8"/>'
RISING = '<object x="0" y="16"><polygon points="0,0 16,-16 16,0"/></object>'
FLIP_X, FLIP_Y, DIAGONAL = 1 << 31, 1 << 30, 1 << 29


def shaped(shapes, inner=""):
    return f'<tile id="0">{inner}<objectgroup>{shapes}</objectgroup></tile>'


def heights(text, *across, more=""):
    """None where nothing is in the way."""
    game = play(**project(text, GAME, more))
    for x in across:
        game.do(f"spawn(grain, position=[{x}, -20])")
    found = {}
    for _ in range(24):
        for each in game.step().entities("grain"):
            if each["id"] not in found and each["velocity"] != [0, 300]:
                found[each["id"]] = round(each["position"][1])
    return [found.get(each["id"]) for each in game.entities("grain")]


@pytest.mark.parametrize(
    ("shapes", "flips", "expected"),
    [
        (LOWER_HALF, 0, [40, 40]),
        (LOWER_HALF, FLIP_Y, [32, 32]),
        (LOWER_HALF, DIAGONAL, [None, 32]),
        (LOWER_HALF, DIAGONAL | FLIP_X, [32, None]),
        (RISING, 0, [44, 36]),
        (RISING, FLIP_X, [36, 44]),
        ('<object x="0" y="16"><polyline points="0,0 16,-16"/></object>', 0, [44, 36]),
        ('<object x="16" y="8" width="8" height="8" rotation="90"/>', 0, [None, 40]),
        ('<object x="0" y="4" width="8" height="8"><ellipse/></object>', 0, [36, None]),
        ('<object x="4" y="4"><point/></object>', 0, [None, None]),
    ],
)
def test_a_tile_stops_bodies_with_its_shapes(shapes, flips, expected):
    assert heights(tmx(layer({(0, 2): 1 | flips}), tiles=shaped(shapes)), 4, 12) == expected


def test_the_shapes_of_a_large_tile_reach_into_other_cells():
    trunk = '<objectgroup><object x="4" y="6" width="20" height="42"/></objectgroup>'
    assert heights(tmx(layer({(0, 3): 11, (1, 3): 11}), pictures=trunk), 2, 8, 18, 30, 38, 42) == [
        None,
        *[22] * 4,
        None,
    ]


def test_solid_tiles_of_a_layer_with_an_offset_stop_bodies_where_they_are_drawn():
    text = tmx(layer({(0, 2): 1}, keys='offsetx="8" offsety="-4"', inner=properties(solid="true")))
    assert heights(text, 4, 12, 20, 28) == [None, 28, 28, None]


@pytest.mark.parametrize(
    ("on_tile", "on_layer", "more", "expected"),
    [
        ("false", None, "", None),
        (None, "false", "", None),
        (None, None, "collision_shapes = false", None),
        ("true", None, "collision_shapes = false", 32),
        ("true", None, "", 40),
    ],
)
def test_shapes_can_be_switched_off(on_tile, on_layer, more, expected):
    tile, inner = (properties(solid=each) if each else "" for each in (on_tile, on_layer))
    assert heights(tmx(layer({(0, 2): 1}, inner=inner), tiles=shaped(LOWER_HALF, tile)), 8, more=more) == [expected]


def test_a_shape_of_hostile_size_is_refused():
    with pytest.raises(Fault, match="steps to lay the shapes"):
        heights(tmx(layer({(0, 2): 1}), tiles=shaped('<object width="1e9" height="1e9"/>')))


def test_a_plain_coloured_tile_is_drawn_as_its_shape():
    legend = 'legend = { "/" = { color = "red", slope = [0.5, 1] }, "#" = { color = "blue" } }'
    game = play(f'[scenes.play.tilemap]\ncell = 16\nrows = "/#"\n{legend}')
    assert shown(game, "height", "wedge") == [("", 8, 4, 8, True), ("", 8, 12, 8, False), ("", 24, 8, 16, False)]


SOLID = properties(solid="true")


@pytest.mark.parametrize(
    ("own", "layer_s", "more", "expected"),
    [
        ("", "", "legend.Wall = {}", [None, None, None]),
        (SOLID, "", "", [None, 21, 21]),
        ("", SOLID, "", [None, 21, 21]),
        (properties(solid="false"), SOLID, "legend.Wall = {}", [None, None, None]),
        ("", "", "legend.Wall.one_way = true", [None, 21, 21]),
    ],
)
def test_a_rectangle_that_spawns_nothing_can_stop_bodies(own, layer_s, more, expected):
    wall = f'<object type="Wall" x="5" y="19" width="40" height="7">{own}</object>'
    text = tmx(f'<objectgroup offsety="2">{layer_s}{wall}</objectgroup>')
    assert heights(text, 4, 6, 44, more=more) == expected
    assert not load(**project(text, "", more)).warnings


def test_polygons_and_lines_in_a_solid_layer_are_slopes_with_their_classes_as_names():
    shapes = (
        '<object type="ramp" y="32"><polygon points="0,0 32,-16 32,0"/></object><object x="3" y="3"><point/></object>'
    )
    shapes += '<object x="40" y="20"><polyline points="0,0 90,45"/></object>'
    text = tmx(f"<objectgroup>{SOLID}{shapes}</objectgroup>")
    assert heights(text, 4, 24, 36, 60) == pytest.approx([30, 20, None, 30], abs=0.1)
    assert play(**project(text))["tile_at([24, 28])"] == "ramp"
