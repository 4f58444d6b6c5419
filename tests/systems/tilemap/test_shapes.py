"""Tiles that fill only part of their cell: how they are written, and what rules learn of them. Cells are 10 pixels."""

import random

import numpy as np
import pytest

from support.maps import as_cells, game_text, restored
from tomlplay import Fault
from tomlplay.systems.tilemap.forms import Forms
from tomlplay.systems.tilemap.model import ONE_WAY, SOLID, Tile
from tomlplay.systems.tilemap.shapes import WHOLE, Shape, box, patches, polygon, slope
from tomlplay.testing import load, play

LEGEND = """
legend.u = { slope = [0, 1], color = "green" }
legend.s = { slope = [0, 1], one_way = true }
legend.h = { boxes = [[0, 0.5, 1, 0.5]] }
legend.f = { boxes = [[0.4, 0, 0.2, 1]] }
legend.o = { polygon = [[0.5, 0], [1, 0.5], [0.5, 1], [0, 0.5]] }
legend."^" = { boxes = [[0, 0.8, 1, 0.2]], solid = false, name = "spikes" }
"""


def on(*rows, extra=""):
    return play(game_text(rows, extra) + LEGEND)


def area(shapes):
    return sum((right - left) * (sum(bottom) - sum(top)) / 2 for left, right, top, bottom in shapes)


@pytest.mark.parametrize(
    ("shapes", "expected"),
    [
        (slope(1, 1), (WHOLE,)),
        (slope(0.5, 0), (Shape(0, 1, (0.5, 1), (1, 1)),)),
        (box(0.5, -1, 2, 1.5), (Shape(0.5, 1, (0, 0), (0.5, 0.5)),)),
        (box(1, 0, 1, 1), ()),
        (polygon([(0.01, 1.02), (0.98, -0.01), (1.03, 0.97)]), slope(0, 1)),
        (polygon([(0.5, 0), (0.7, 1), (0.5, 1)]), (Shape(0.5, 0.7, (0, 0), (1, 1)),)),
    ],
    ids=["full", "falling", "cut off", "outside", "drawn by hand", "too steep to walk"],
)
def test_shapes(shapes, expected):
    assert shapes == expected


@pytest.mark.parametrize(
    ("points", "share"),
    [
        ([(0, 0), (0.5, 0.5), (1, 0), (1, 1), (0, 1)], 0.75),
        ([(0, 0), (1, 0), (0.5, 0.5), (1, 1), (0, 1)], 0.75),
        ([(-1, 1), (1, -1), (1, 1)], 1),
        ([(0, 0.8), (1, 0), (1, 0.2), (0, 1)], 0.2),
    ],
)
def test_a_polygon_and_its_drawing_keep_their_area(points, share):
    drawn = sum(patch.width * patch.height / (1 + patch.wedge) for patch in patches(polygon(points)))
    assert (area(polygon(points)), drawn) == pytest.approx((share, share))


def test_the_shapes_of_layers_add_up():
    ramp, ledge = Tile("", SOLID, shapes=slope(0, 1)), Tile("", ONE_WAY)
    forms = Forms([Tile(), ramp, ledge, Tile("", SOLID)], np.ones((2, 1)))
    cells = forms.stacked([np.array([1, 1, 1, 0]), np.array([0, 2, 3, 2])])
    cell, pieces = forms.pieces(cells, np.zeros((2, 4)))
    found = set(zip(cell.tolist(), pieces.slant[0].tolist(), pieces.one_way.tolist(), strict=True))
    assert found == {(0, -1, False), (1, -1, False), (1, 0, True), (2, 0, False), (3, 0, True)}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("slope = [1]", "takes 2 numbers, not 1"),
        ("slope = [0, 32]", "shares of the cell, from 0 to 1, not 32"),
        ("slope = [0, 0]", "fills none of the cell"),
        ("slope = true", "must be a number"),
        ("boxes = [0, 0.5, 1, 0.5]", "list of boxes"),
        ("boxes = [[0, 0.5, 1, 1]]", "must lie within its cell"),
        ("polygon = [[0, 0], [1, 1]]", "from 3 to 64 corners"),
        ("polygon = [[0, 0], [1, 1], [0.5, 0.5]]", "fills none of the cell"),
    ],
)
def test_faults(entry, message):
    with pytest.raises(Fault, match=message):
        load(game_text(["x"]) + f"legend.x = {{ {entry} }}")


def test_solid_at_goes_by_the_shape_and_tile_at_by_the_cell():
    game = on("ush^")
    points = "[[2, 2], [8, 8], [12, 2], [18, 8], [25, 4], [25, 5], [35, 9]]"
    assert game[f"[solid_at(p) for p in {points}]"] == [False, True, False, True, False, True, False]
    assert game["tile_at([2, 2])"] == "u"


@pytest.mark.parametrize(
    ("place", "name", "touches"),
    [([15, 7], "spikes", False), ([15, 8], "spikes", True), ([4, 4], "u", False), ([5, 4], "u", True)],
)
def test_touches_tile_goes_by_the_shape(place, name, touches):
    game = on("u^", extra="prefabs.dot.collider.size = 2").do(f"spawn(dot, position={place})")
    assert game[f"touches_tile(first(dot), '{name}')"] is touches


@pytest.mark.parametrize(
    ("a", "b", "clear"),
    [
        ([2, 26], [26, 2], True),
        ([2, 26], [45, 5], False),
        ([32, 25], [38, 25], False),
        ([45, 24], [65, 24], True),
        ([45, 26], [65, 26], False),
        ([55, 5], [55, 27], True),
        ([-1e6, 24], [1e6, 24], False),
    ],
    ids=["up a ramp", "through it", "a fence in their cell", "over a box", "through that", "into it", "from afar"],
)
def test_sight_goes_by_the_shape(a, b, clear):
    game = on("..u", ".u#", "u##f.h")
    assert game[f"[sees({a}, {b}), sees({b}, {a})]"] == (clear, clear)


def test_sight_agrees_with_points_along_the_line():
    rng = random.Random(1)
    game = on(*["".join(rng.choice("........uhfo") for _ in range(12)) for _ in range(12)])
    found = []
    while len(found) < 40:
        a, b = ([rng.uniform(-10, 130), rng.uniform(-10, 130)] for _ in "ab")
        if not game[f"solid_at({a}) or solid_at({b})"]:
            sampled = f"not any(solid_at({a} + ({b} - {a}) * n / 2000) for n in range(2000))"
            found.append(game[f"[sees({a}, {b}), {sampled}]"])
    assert set(map(tuple, found)) == {(True, True), (False, False)}


def test_a_way_goes_round_any_solid_shape_and_follows_set_tile():
    game = on(".h.", ".s.")
    assert as_cells(game["path([5, 5], [25, 5])"]) == [(0, 1), (1, 1), (2, 1), (2, 0)]
    assert game["sees([5, 2], [25, 2])"]
    game.do("set_tile([15, 5], 'f')")
    assert not game["sees([5, 2], [25, 2])"]
    assert not restored(game)["sees([5, 2], [25, 2])"]


def test_a_chaser_comes_to_a_target_in_the_open_part_of_a_cell():
    prefabs = "prefabs.prey.position = [42, 5]\nprefabs.cat.steer = { toward = 'prey', around_walls = true }"
    game = on(".#..f", ".....", extra=prefabs).do("spawn(prey)\nspawn(cat, position=[5, 5])").step(90)
    assert game["length(first(cat).position - first(prey).position)"] < 5
