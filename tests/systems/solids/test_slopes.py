"""Slopes, and tiles that fill part of their cell. Cells are 32 pixels, and the floor of most maps is at y = 96."""

import itertools
import math
import random

import numpy as np
import pytest

from support.solids import GAME, SEEDS, every_tick, places
from tomlplay import Position
from tomlplay.systems.collider import Collider
from tomlplay.systems.solids import Body
from tomlplay.testing import play

LEGEND = """
[scenes.play.tilemap.legend]
"#" = { solid = true }
u = { slope = [0, 1] }
d = { slope = [1, 0] }
a = { slope = [0, 0.5] }
b = { slope = [0.5, 1] }
s = { slope = [0, 1], one_way = true }
"-" = { one_way = true }
r = { polygon = [[0, 0], [1, 0], [1, 1]] }
h = { boxes = [[0, 0.5, 1, 0.5]] }
w = { boxes = [[0, 0, 1, 0.25], [0, 0.75, 1, 0.25]] }
1 = { slope = [0.03, 0.33] }
2 = { slope = [0.36, 0.67] }
3 = { slope = [0.64, 0.97] }
"""
WATCH = """
[scenes.play.rules.watch]
on = "tick"
each = "mover"
when = ["time > 0.05", "not mover.body.grounded"]
do = "airborne += 1"
[scenes.play.rules.normals]
on = "hit(mover)"
do = "normals.append([round(normal.x * 100), round(normal.y * 100)])"
"""


def on(rows, code, more=""):
    """`rows` are up to three, split by `/`, and a floor lies under the last."""
    rows = "./" * (2 - rows.count("/")) + rows
    lines = "\\n".join([*rows.split("/"), "#" * 14])
    source = GAME.replace("vars = { ", "vars = { airborne = 0, normals = [], ") + WATCH
    return play(f'{source}{more}\n[scenes.play.tilemap]\nrows = "{lines}"\n{LEGEND}').do(code)


def walking(speed, prefab="walker"):
    return every_tick(prefab, f"{prefab}.velocity.x = {speed}")


def rolling_land(rng, columns, rows):
    """The height of the ground in quarters of a cell at each joint, with a map and a legend of it."""
    heights = [8]
    for _ in range(columns):
        here = heights[-1]
        heights.append(rng.choice([there for there in range(4, 4 * rows - 16) if _share_a_cell(here, there)] + [here]))
    cells, legend = [["."] * columns for _ in range(rows)], {}
    for column, (left, right) in enumerate(itertools.pairwise(heights)):
        filled = (max(left, right) - 1) // 4
        shares = [left / 4 - filled, right / 4 - filled]
        top = legend.setdefault(str(shares), chr(65 + len(legend)))
        for row, letter in enumerate("#" * filled + top):
            cells[rows - 1 - row][column] = letter
    entries = "".join(f"legend.{letter}.slope = {shares}\n" for shares, letter in legend.items())
    return heights, "rows = '''\n" + "\n".join(map("".join, cells)) + f"'''\nlegend.'#'.solid = true\n{entries}"


def _share_a_cell(one, other):
    return min(one, other) >= (max(one, other) - 1) // 4 * 4


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_any_body_crosses_any_land_at_its_own_speed_with_its_feet_on_the_ground(seed):
    rng, columns, rows = random.Random(seed), 120, 14
    cell = rng.choice([[32, 32], [16, 48], [50, 12.5], [7.3, 9.1]])
    heights, tilemap = rolling_land(rng, columns, rows)
    joints, ground = np.arange(columns + 1) * cell[0], (rows - np.array(heights) / 4) * cell[1]

    def beneath(x, half):
        return min(*np.interp([x - half, x + half], joints, ground), *ground[abs(joints - x) < half])

    source = GAME.replace("acceleration = [0, 900] }", "acceleration = [0, 900], vars.pace = 0 }")
    game = play(f"{source}{walking('walker.pace')}[scenes.play.tilemap]\ncell = {cell}\n{tilemap}")
    starts, paces = [], []
    for _ in range(40):
        size = [rng.choice([0.01, 0.5, 1, 2, rng.uniform(0.1, 4)]) * side for side in cell]
        starts.append(x := rng.choice([60, 60.5, rng.uniform(55, 65)]) * cell[0])
        paces.append(rng.choice([0, 0.01, 3.75, 15, 60, rng.uniform(0, 75)]) * rng.choice([-1, 1]) * cell[0])
        shape = f"collider={{size: {size}, shape: '{'box' if size[0] != size[1] else 'circle'}'}}"
        place = [x, float(beneath(x, size[0] / 2)) - size[1] / 2]
        game.do(f"spawn(walker, position={place}, {shape}, pace={paces[-1]}, velocity=[{paces[-1]}, 0])")
    for tick in range(1, 41):
        bodies = game.step().world.group(Body).by_id()
        (x, y), (width, height) = bodies.view(Position).value, bodies.view(Collider).size
        assert x == pytest.approx(np.add(starts, np.multiply(paces, tick / 60)), abs=1e-5)
        assert y + height / 2 == pytest.approx(list(map(beneath, x, width / 2)), abs=1e-5)
        assert bodies.view(Body).grounded.all()
        assert not bodies.view(Body).blocked.x.any()


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_no_body_at_any_speed_gets_out_of_a_diamond_of_slopes(seed):
    corners = {"p": "[0, 0], [1, 0], [0, 1]", "q": "[0, 0], [1, 0], [1, 1]"}
    legend = "".join(f"legend.{letter}.polygon = [{points}]\n" for letter, points in corners.items())
    rows = "..pq..\\n.p..q.\\np....q\\nd....u\\n.d..u.\\n..du.."
    tilemap = f'[scenes.play.tilemap]\nrows = "{rows}"\nlegend.u.slope = [0, 1]\nlegend.d.slope = [1, 0]\n{legend}'
    kinds = "body={bounce: pick([0, 0.5, 1]), slides: random(0, 1) < 0.3}, collider={size: pick([0.1, 8, 32])}"
    flight = "velocity=polar(pick([60, 960, 7680, 1e6]), pick([45 * pick(range(8)), random(0, 360)]))"
    code = f"spawn(mover, position=[96, 96], {kinds}, {flight})\nspawn(walker, position=[96, 96], {kinds}, {flight})"
    game = play(GAME + tilemap, seed=seed).do("for n in range(40):\n    " + code.replace("\n", "\n    "))
    for _ in range(30):
        bodies = game.step().world.group(Body)
        (x, y), size = bodies.view(Position).value, bodies.view(Collider).size.x
        assert (abs(x - 96) + abs(y - 96) + size).max() <= 96 + 1e-5


@pytest.mark.parametrize(
    ("prefab", "more"),
    [("walker", ""), ("crate", ""), ("mover", every_tick("mover", "mover.velocity.y += 900 * dt"))],
    ids=["acceleration", "solid", "gravity by a rule"],
)
def test_a_body_lands_on_a_slope_and_stands_still_with_one_hit(prefab, more):
    game = on("..u#", f"spawn({prefab}, position=[70, 20])", more).step(30)
    before = game.entities("mover")[0]["position"]
    assert game.step(30).entities("mover")[0]["position"] == before == pytest.approx([70, 70])
    assert (game["normals"], game["first(mover).velocity"]) == ([(-71, -71)], pytest.approx([0, 0]))
    assert game["first(mover).body.grounded"]


@pytest.mark.parametrize("load", ["", "spawn(crate, position=[16, 66])"], ids=["alone", "with a load"])
def test_rules_can_read_the_tilt_of_the_ground(load):
    more = "[prefabs.mule]\nextends = 'crate'\n" + walking(120, "mule")
    game = on("..ab#d", f"spawn(mule, position=[16, 86])\n{load}", more)
    tilts = [round(game.step()["first(mule).body.slope"], 2) for _ in range(100)]
    assert [tilt for tilt, _ in itertools.groupby(tilts)] == [0, -26.57, 0, 45, 0]


@pytest.mark.parametrize("prefab", ["walker", "crate"])
@pytest.mark.parametrize(
    ("rows", "end"),
    [
        ("...#/..u#", (86, 54)),
        ("..d", (54, 86)),
        ("..####/..u###", (66, 74)),
        ("..r#", (66, 86)),
        ("..r#/..u#", (76, 64)),
        ("..h", (54, 86)),
    ],
    ids=["a wall at its top", "its tall side", "a low ceiling", "a slanted ceiling", "both slanted", "half a box"],
)
def test_a_walker_that_is_stopped_stays_grounded_and_hits_once(rows, end, prefab):
    game = on(rows, f"spawn({prefab}, position=[16, 86])", walking(120)).step(50)
    hits = game["hits"]
    game.step(10)
    assert (places(game), game["hits"], game["airborne"]) == ([end], hits, 0)
    assert game["first(walker).body.blocked"] == (1, 1)


@pytest.mark.parametrize(("start", "speed", "end"), [([15, 86], 120, (175, 54)), ([175, 54], -120, (15, 86))])
def test_joints_that_are_a_little_out_are_no_snag(start, speed, end):
    game = on(".123###", f"spawn(walker, position={start}, velocity=[{speed}, 0])", walking(speed)).step(80)
    assert (places(game), game["airborne"]) == ([pytest.approx(end, abs=1e-3)], 0)


def test_a_jump_from_a_slope_is_as_high_as_any_and_lands_again():
    game = on("..abd", "spawn(walker, position=[86, 70])").step(3).do("first(walker).velocity.y = -300")
    heights = [game.step()["first(walker).position.y"] for _ in range(45)]
    assert (min(heights), heights[-1]) == (pytest.approx(70 - 47.5), pytest.approx(70))


def test_a_walker_falls_from_the_top_of_a_ramp_and_is_neither_thrown_nor_dragged_down():
    game = on(".u", "spawn(walker, position=[16, 86])", walking(240))
    heights = [game.step()["first(walker).position.y"] for _ in range(40)]
    assert (min(heights), heights[-1]) == (pytest.approx(54), 86)
    assert max(np.diff(heights)) < 4.1  # the speed of a fall of 32 pixels


class TestOneWay:
    def test_is_climbed_from_its_foot(self):
        game = on("..s--/.s", "spawn(walker, position=[16, 86])", walking(120)).step(55)
        assert (places(game), game["airborne"]) == ([(126, 22)], 0)

    @pytest.mark.parametrize(("start", "speed", "drops"), [(126, -120, "false"), (16, 120, "true")])
    def test_is_passed_from_its_tall_side_and_by_one_that_drops(self, start, speed, drops):
        game = on("..s--/.s", f"spawn(walker, position=[{start}, 86], body={{drops: {drops}}})", walking(speed))
        assert {game.step()["first(walker).position.y"] for _ in range(55)} == {86}

    def test_is_jumped_through_and_landed_on(self):
        game = on("..s/.", "spawn(walker, position=[70, 86], velocity=[0, -350])").step(60)
        assert places(game) == [(70, 38)]


class TestBouncing:
    @pytest.mark.parametrize(
        ("rows", "after", "normal"), [("..u", [0, -200], (-71, -71)), ("..r", [0, 200], (-71, 71))]
    )
    def test_mirrors_in_the_face(self, rows, after, normal):
        game = on(
            rows, "spawn(mover, position=[50, 80], collider={size: 4}, velocity=[200, 0], body={bounce: 1})"
        ).step(9)
        assert (game["first(mover).velocity"], game["normals"]) == (pytest.approx(after, abs=1e-9), [normal])

    def test_one_that_has_landed_walks_like_any_other(self):
        game = on("..u#d", "spawn(walker, position=[16, 86], body={bounce: 0.8})", walking(120)).step(90)
        assert (places(game), game["airborne"]) == ([(196, 86)], 0)


class TestSliding:
    def test_gathers_speed_down_a_slope(self):
        game = on("d/#d/##d", "spawn(walker, position=[10, -10], body={slides: true})").step(50)
        assert game["first(walker).position.y"] == 86
        assert game["first(walker).velocity.x"] == pytest.approx(math.sqrt(900 * 96), rel=0.03)

    def test_comes_to_rest_in_a_valley(self):
        game = on(".da", "spawn(walker, position=[50, 50], body={slides: true})").step(120)
        before = places(game), game["hits"]
        assert (places(game.step(7)), game["hits"]) == before
        assert game["first(walker).body.grounded"]

    @pytest.mark.parametrize(("rows", "key", "y"), [("..u", "down", 66), ("..r/.", "up", 62)])
    def test_a_top_down_player_slips_along_a_diagonal_wall(self, rows, key, y):
        more = "[input]\nleft = ['left']\nup = ['up']\ndown = ['down']\n[prefabs.player]\nextends = 'mover'\n"
        more += "control = { left = 'left', up = 'up', down = 'down', speed = 120 }"
        game = on(rows, f"spawn(player, position=[74, {y}])", more).press(key).step(10)
        assert places(game) == [(64, y + (10 if key == "down" else -10))]

    def test_so_does_a_chaser(self):
        more = "[prefabs.chaser]\nextends = 'mover'\nsteer = { point = [74, 1e9], speed = 120 }"
        assert places(on("..u", "spawn(chaser, position=[74, 66])", more).step(10)) == [(64, 76)]


def test_with_no_gravity_a_body_is_lifted_by_a_slope_and_not_drawn_down_one():
    game = on("..u#d", "spawn(mover, position=[16, 86], velocity=[120, 0])").step(90)
    assert (places(game), game["first(mover).velocity"]) == ([(196, 54)], (120, 0))


class TestWithMovingSolids:
    PISTON = "spawn(piston, position=[10, 0], collider={size: [20, 400]}, velocity=[120, 0])\n"

    @pytest.mark.parametrize("prefab", ["walker", "crate"])
    @pytest.mark.parametrize("count", [1, 3])
    def test_a_piston_pushes_a_row_over_a_hill(self, prefab, count):
        row = f"spawn({prefab}, count={count}, position=[30 + 20 * index, 66], collider={{size: [20, 60]}})"
        game = on("....ud/...u##d", self.PISTON + row)
        for tick in range(1, 111):
            assert game.step()["first(piston).position.x"] == pytest.approx(10 + 2 * tick)
        assert ({y for _, y in places(game)}, game["airborne"], game["crushes"]) == ({66}, 0, "")

    def test_a_piston_is_held_by_a_body_that_it_has_wedged_under_a_ceiling(self):
        game = on("..####/..u###", self.PISTON + "spawn(walker, position=[30, 86])").step(40)
        assert (places(game), places(game, "piston")) == ([(66, 74)], [(46, 0)])
        assert game["crushes"]

    @pytest.mark.parametrize("load", ["walker", "crate"])
    def test_a_solid_walker_carries_its_load_over_a_hill(self, load):
        more = "[prefabs.mule]\nextends = 'crate'\n" + walking(120, "mule")
        game = on("..ab#d", f"spawn(mule, position=[16, 86])\nspawn({load}, position=[16, 66])", more).step(2)
        (x, _), (load_x, _) = places(game)
        for tick in range(1, 100):
            mule, carried = places(game.step())
            assert (mule[0], carried) == (x + 2 * tick, pytest.approx((load_x + 2 * tick, mule[1] - 20)))
        assert (mule[1], game["airborne"]) == (86, 0)

    def test_a_sinking_lift_leaves_its_rider_on_a_slope_and_a_rising_one_takes_it_up(self):
        game = on("..u", "spawn(lift, position=[70, 45], velocity=[0, 60])\nspawn(walker, position=[70, 30])").step(60)
        assert places(game) == [(70, 70)]
        assert places(game.do("first(lift).velocity.y = -60").step(60)) == [(70, 30)]

    def test_a_level_lift_lets_its_rider_ride_up_a_slope(self):
        game = on("..u", "spawn(lift, position=[16, 95], velocity=[60, 0])\nspawn(walker, position=[16, 80])").step(70)
        ((x, y),) = places(game)
        assert (60 <= x <= 61, y) == (True, pytest.approx(140 - x))


@pytest.mark.parametrize(
    ("rows", "code", "end"),
    [
        ("..u#", "spawn(walker, position=[70, 74])", (70, 70)),
        ("..u#", "spawn(mover, position=[86, 92], collider={size: 4})", (86, 70)),
        ("..u#", "spawn(mover, position=[70, 96])", (54, 86)),
        (".", "spawn(walker, position=[62, 86])\nset_tile([70, 80], 'a')", (62, 82)),
        ("..r/.", "spawn(mover, position=[70, 54])", (70, 58)),
    ],
)
def test_a_body_inside_a_slope_is_put_out(rows, code, end):
    assert places(on(rows, code).step()) == [end]


@pytest.mark.parametrize(("rows", "size"), [("..u#", (30, 30)), ("..s", (30, 20))])
def test_a_body_that_grows_on_a_slope_stays_on_it(rows, size):
    game = (
        on(rows, "spawn(walker, position=[70, 70])").step(2).do(f"first(walker).collider.size = {list(size)}").step(2)
    )
    ((x, y),) = places(game)
    assert (game["first(walker).collider.size"], y + size[1] / 2) == (size, pytest.approx(160 - (x + 15)))


def test_a_tween_takes_a_body_up_a_slope():
    game = on("..u#", "tween(spawn(mover, position=[16, 86]), position=[80, 86], duration=0.5)").step(40)
    assert places(game) == [(80, 60)]


@pytest.mark.parametrize(("size", "reached"), [(10, 112), (20, 48)])
def test_a_step_on_a_grid_is_blocked_only_by_the_shape(size, reached):
    more = f"[prefabs.pawn]\nextends = 'mover'\ngrid = {{ speed = 9, cell = 32 }}\ncollider.size = {size}"
    assert places(on("..w.#", "turn(spawn(pawn, position=[48, 80]), 'right')", more).step(40)) == [(reached, 80)]


def test_a_seamless_body_meets_a_slope_across_the_edge():
    more = "[scenes.play]\nsize = [448, 200]\n[prefabs.looper]\nextends = 'walker'\nedges = 'seamless'\n"
    game = on("ud", "spawn(looper, position=[420, 86], velocity=[120, 0])", more).step(60)
    assert (places(game), game["airborne"]) == ([(92, 86)], 0)


def test_bodies_stand_on_part_boxes_and_pass_between_them():
    small = "spawn(mover, position=[16, 80], collider={size: 16}, velocity=[120, 0])"
    game = on("..w...hh", f"{small}\nspawn(walker, position=[224, 20])").step(100)
    assert places(game) == [(184, 80), (224, 70)]
