"""Bodies and solids that something other than their velocity moves, and bounces under gravity."""

import pytest

from support.solids import ROOM, every_tick, places, started

FLOOR = "spawn(lift, position=[0, 415])\n"


@pytest.mark.parametrize("duration", [0, 0.5])
def test_a_tweened_body_stops_at_a_wall_and_slides_along_it(duration):
    game = started(f"spawn(wall, position=[100, 0])\ntween(spawn(mover), position=[300, 60], duration={duration})")
    assert (places(game.step(40)), game["hits"]) == ([(80, 60)], 1)


def test_a_tweened_crate_carries_its_riders():
    game = started("tween(spawn(box), position=[90, 200])\nspawn(crate, count=2, position=[0, -20 - 20 * index])")
    assert places(game.step(30)) == [(90, 200), (90, 180), (90, 160)]


def test_a_looping_lift_jumps_back_and_takes_nobody_with_it():
    start = "tween(spawn(ledge), position=[600, 0], duration=1, end='loop')\nspawn(walker, position=[0, -15])"
    game = started(start).step(61)
    assert game["first(ledge).position.x"] < 50 and game["first(walker).position.x"] > 590


def test_a_thin_lift_that_a_rule_moves_quickly_carries_its_rider():
    game = started(
        "spawn(lift)\nspawn(walker, position=[0, -15])", every_tick("lift", "lift.position.y -= 180 * (time - dt)")
    )
    assert places(game.step(10)) == [(0, -150)]


def test_what_is_attached_to_a_rider_does_not_lag():
    game = started(
        "tween(spawn(ledge), position=[300, 90])\nattach(spawn(hook), spawn(walker, position=[0, -15]), [0, -9])"
    )
    for _ in range(9):
        assert game.step()["first(hook).position - first(walker).position"] == pytest.approx((0, -9))


@pytest.mark.parametrize("prefab", ["mover", "walker", "crate"])
def test_an_attached_body_waits_at_a_wall_and_jumps_with_its_parent(prefab):
    game = started(f"spawn(wall, position=[100, 0])\nattach(spawn({prefab}), spawn(hook, velocity=[300, 0]))")
    assert (places(game.step(200)), game["hits"]) == ([(80, 0)], 1)
    assert places(game.do("first(hook).position.x = 500").step()) == [(505, 0)]


def test_entities_that_are_attached_together_do_not_stop_each_other():
    game = started(
        "m = spawn(box, velocity=[60, 0])\nattach(spawn(wall, position=[20, 0]), m)\nattach(spawn(mover), m, [1, 1])"
    )
    assert places(game.step(30)) == [(30, 0), (31, 1)]


def test_a_body_does_not_wrap_round_into_a_wall():
    more = '[prefabs.roamer]\nextends = "mover"\nedges = "wrap"'
    game = started("spawn(wall, position=[5, 99])\nspawn(roamer, position=[780, 99], velocity=[300, 0])", more)
    assert game.step(30)["first(mover).position"] == pytest.approx((800, 99))
    assert game.do("destroy(first(wall))").step(2)["first(mover).position"] == pytest.approx((10, 99))


SEAMLESS = """
[prefabs.roamer]
extends = "walker"
edges = "seamless"
[prefabs.raft]
extends = "lift"
edges = "seamless"
"""


def test_a_seamless_body_is_stopped_by_a_wall_across_the_edge():
    game = started("spawn(wall, position=[15, 99])\nspawn(roamer, position=[780, 9], velocity=[300, 0])", SEAMLESS)
    assert (game.step(9)["first(mover).position.x"], game["hits"]) == (795, 1)


@pytest.mark.parametrize("rider", [-90, 0, 90])
def test_a_seamless_lift_takes_its_rider_across_the_edge(rider):
    start = f"spawn(raft, position=[650, 99])\nspawn(roamer, position=[{650 + rider}, 84])"
    game = started(start, SEAMLESS).step().do("first(raft).velocity.x = 300")
    assert (places(game.step(60)), game["hits"]) == ([(150 + rider, 84)], 1)


@pytest.mark.parametrize(("prefab", "code"), [("box", "b.position.x += 32"), ("pawn", "turn(b, 'right')")])
def test_a_crate_that_a_rule_or_a_grid_moves_carries_its_riders(prefab, code):
    game = started(f"spawn({prefab}, position=[16, 80])\nspawn(crate, position=[16, 60])", GRID).step()
    assert places(game.do(f"b = first({prefab})\n{code}").step()) == [(48, 80), (48, 60)]


def test_an_edge_does_not_put_a_body_into_a_solid():
    more = '[prefabs.kept]\nextends = "mover"\nedges = "clamp"'
    assert places(started("spawn(wall, position=[15, 99])\nspawn(kept, position=[-9, 99])", more).step()) == [(-5, 99)]


GRID = """
[prefabs.pawn]
extends = "box"
grid.speed = 60
[prefabs.cart]
extends = "wall"
collider.size = [20, 10]
grid = { cell = 100, speed = 30, direction = "right" }
[scenes.play.rules.stuck]
on = "blocked(pawn)"
do = "hits += 1"
"""


@pytest.mark.parametrize(
    ("wall", "end"), [("hits = 0", 208), ("spawn(wall, position=[128, 80], collider={size: 2})", 112)]
)
def test_solids_block_a_body_on_a_grid(wall, end):
    game = started(f"{wall}\nturn(spawn(pawn, position=[48, 80]), 'right')", GRID + ROOM).step(9)
    assert places(game) == [(end, 80)]
    assert game["hits"] == 8 - (end - 48) / 32


def test_of_two_bodies_that_make_for_one_cell_the_older_gets_it():
    game = started("turn(spawn(pawn, position=[112, 80]), 'left')\nturn(spawn(pawn, position=[48, 80]), 'right')", GRID)
    assert places(game.step(3)) == [(80, 80), (48, 80)]


def test_a_solid_on_a_coarse_grid_carries_its_rider():
    game = started("spawn(cart, position=[50, 50])\nspawn(walker, position=[50, 35])", GRID)
    assert places(game.step(6)) == [(350, 35)]


GRAVITIES = pytest.mark.parametrize(
    ("prefab", "rule"), [("walker", ""), ("crate", ""), ("mover", every_tick("mover", "mover.velocity.y += 900 * dt"))]
)


@GRAVITIES
def test_a_perfect_bounce_keeps_its_height(prefab, rule):
    game = started(f"{FLOOR}spawn({prefab}, position=[0, 377], body={{bounce: 1}})", rule)
    heights = [game.step()["first(mover).position.y"] for _ in range(600)]
    assert min(heights) == pytest.approx(377, abs=0.04) and min(heights[-30:]) == pytest.approx(377, abs=0.04)


@GRAVITIES
@pytest.mark.parametrize("sinking", [0, 150, -40])
def test_a_weaker_bounce_ends(prefab, rule, sinking):
    game = started(f"{FLOOR}spawn({prefab}, position=[0, 377], body={{bounce: 0.85}})", rule)
    hits = game.do(f"first(lift).velocity.y = {sinking}").step(240)["hits"]
    assert (game.step(40)["hits"], game["first(mover).body.grounded"]) == (hits, True)
    assert hits > 2


def test_a_bouncing_body_gets_along_a_slot_that_it_fills():
    walls = "spawn(wall, count=2, position=[40 * index - 20, 0])\n"
    assert places(started(walls + "spawn(mover, velocity=[99, 60], body={bounce: 1})").step(30)) == [(0, 30)]
