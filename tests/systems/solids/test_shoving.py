"""Rows, stacks and crushing."""

import pytest

from support.solids import ROOM, every_tick, places, started


@pytest.mark.parametrize("velocity", [(0, -60), (0, 600), (90, 0), (-45, -3000)])
def test_a_lift_carries_a_tall_stack(velocity):
    game = started("spawn(lift)\nspawn(crate, count=300, position=[0, -15 - 20 * index])").step()
    game.do(f"first(lift).velocity = {list(velocity)}").step(12)
    assert places(game) == [(velocity[0] / 5, velocity[1] / 5 - 15 - 20 * index) for index in range(300)]
    assert game["all(c.body.grounded for c in crate)"]
    assert game["hits"] == 300


@pytest.mark.parametrize("speed", [120, 30000])
def test_a_piston_gathers_and_pushes_a_long_row(speed):
    game = started(f"spawn(piston, velocity=[{speed}, 0])\nspawn(box, count=300, position=[20 + 20.01 * index, 0])")
    assert places(game.step(10)) == [(speed / 6 + 20 + 20 * index, 0) for index in range(300)]
    assert game["all(b.body.blocked.x == -1 and b.velocity.x == 0 for b in box)"]
    assert game["hits"] == 300


def test_a_pushed_crate_takes_its_riders_along_until_a_wall_scrapes_them_off():
    game = started(
        "spawn(lift, position=[0, 15], collider={size: [900, 10]})\nspawn(crate)\nspawn(crate, position=[0, -20])\n"
        "spawn(walker, position=[0, -40])\n"
        "spawn(piston, position=[-20, 0], velocity=[60, 0], collider={size: [20, 8]})\n"
        "spawn(wall, position=[50, -140])"
    )
    assert places(game.step(20)) == [(20, 0), (20, -20), (20, -40)]
    assert places(game.step(20)) == [(40, 0), (40, -20), (30, -40)]


def test_a_solid_body_carries_a_stack_as_it_walks():
    game = started("spawn(lift, position=[0, 15])\nspawn(crate, count=3, position=[0, -20 * index])").step()
    assert places(game.do("first(crate).velocity.x = 120").step(20)) == [(40, 0), (40, -20), (40, -40)]


def test_solid_bodies_that_travel_together_do_not_stop_one_another():
    game = started("spawn(box, count=5, position=[21 * index, 0], velocity=[600, 0])").step(10)
    assert (places(game), game["hits"]) == ([(100 + 21 * index, 0) for index in range(5)], 0)


def test_solid_bodies_do_not_take_the_same_free_space():
    game = started(
        "spawn(box, position=[-25, 0], velocity=[1200, 0])\nspawn(box, position=[0, -25], velocity=[0, 1200])"
    )
    assert places(game.step()) == [(-20, 0), (0, -5)]


@pytest.mark.parametrize("prefab", ["mover", "box"])
@pytest.mark.parametrize(
    ("drive", "rule"),
    [
        ("p.velocity.x = 300", ""),
        ("tween(p, position=[900, 80], duration=1)", ""),
        ("attach(p, spawn(hook, position=p.position, velocity=[300, 0]))", ""),
        ("p.velocity.x = 0", every_tick("piston", "piston.position.x = 100 + 300 * time")),
    ],
)
def test_a_crushed_body_holds_the_piston_back(prefab, drive, rule):
    start = f"spawn({prefab}, position=[150, 80])\np = spawn(piston, position=[100, 80])\n{drive}"
    game = started(start, rule + ROOM).step(50)
    assert (places(game), places(game, "piston")) == ([(214, 80)], [(194, 80)])
    assert (game["hits"], game["crushes"]) == (2, "214 214 214 ")


def test_a_held_piston_goes_on_when_the_way_is_clear():
    game = started("spawn(mover, position=[214, 80])\nspawn(piston, position=[190, 80], velocity=[60, 0])", ROOM)
    assert places(game.step(20).do("destroy(first(mover))").step(6), "piston") == [(200, 80)]


def test_each_body_of_a_row_is_crushed_and_one_beside_it_is_not():
    game = started(
        "spawn(box, count=2, position=[194 + 20 * index, 50])\nspawn(mover, position=[194, 100])\n"
        "spawn(piston, position=[174, 80], velocity=[60, 0])",
        ROOM,
    )
    assert game.step(2)["crushes"] == "194 214 "


@pytest.mark.parametrize("lift", ["lift", "ledge"])
def test_a_stack_against_the_ceiling_holds_a_lift_back(lift):
    game = started(f"spawn({lift}, position=[99, 120], velocity=[0, -90])", ROOM)
    game.do("spawn(crate, position=[99, 105])\nspawn(walker, position=[99, 85])").step(60)
    assert (places(game), places(game, lift), game["hits"]) == ([(99, 62), (99, 42)], [(99, 77)], 3)
    assert game["all(m.body.grounded for m in mover)"]


def test_a_falling_crate_comes_to_rest_on_a_body_that_is_not_solid():
    game = started("spawn(walker, position=[99, 118])\nspawn(crate, position=[99, 50])", ROOM).step(60)
    assert places(game) == [(99, 118), (99, 98)]
    assert game["first(walker).body.grounded and first(crate).velocity.y == 0"]


def test_the_edge_of_the_field_holds_a_piston_back_through_a_clamped_body():
    more = '[prefabs.kept]\nextends = "mover"\nedges = "clamp"'
    game = started("spawn(kept, position=[770, 99])\nspawn(piston, position=[740, 99], velocity=[200, 0])", more)
    assert (places(game.step(30)), places(game, "piston")) == ([(790, 99)], [(770, 99)])


def test_a_row_heeds_against():
    game = started(
        "spawn(piston, velocity=[60, 0])\nspawn(box, count=2, position=[20 + 20 * index, 0])\n"
        "spawn(mover, position=[60, 0], body={against: ledge})\nspawn(mover, position=[60, 5], body={against: box})"
    )
    assert places(game.step(30)) == [(50, 0), (70, 0), (60, 0), (90, 5)]
