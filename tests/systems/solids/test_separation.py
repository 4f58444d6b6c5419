"""Boxes that grow, appear or are put on one another."""

import pytest

from support.games import fault_within
from support.solids import GAME, ROOM, every_tick, places, started
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.testing import load, play

SIZE = "first(mover).collider.size"


def test_a_body_grows_out_of_a_corner():
    game = started("spawn(walker, position=[214, 118])", ROOM).step().do(f"{SIZE} = [70, 90]").step()
    assert (places(game), game[SIZE]) == ([(189, 83)], (70, 90))


@pytest.mark.parametrize("floor", ["ledge", "lift"])
@pytest.mark.parametrize("height", [24, 300])
def test_a_body_grows_upward_from_a_thin_floor(floor, height):
    game = started(f"spawn({floor}, position=[0, 5])\nspawn(walker, position=[0, -10])").step()
    assert places(game.do(f"{SIZE}.y = {height}").step(3)) == [(0, -height / 2)]


def test_growth_is_the_same_after_a_save():
    loaded = load(GAME)
    game = play(loaded).do("spawn(ledge, position=[0, 5])\nspawn(walker, position=[0, -10])").step()
    game.do(f"{SIZE}.y = 60")
    later = play(loaded)
    restore(later.game, take(game.game))
    assert places(later.step()) == [(0, -30)]


def test_a_body_grows_only_as_far_as_there_is_room():
    game = started("spawn(walker, position=[99, 118])", ROOM).step().do(f"{SIZE} = [30, 500]").step()
    assert (places(game), game[SIZE]) == ([(99, 80)], (30, 96))


def test_every_crate_of_a_stack_can_grow_at_once():
    grow = every_tick("crate", "crate.collider.size.y = 20 if time < 0.02 else 24")
    game = started("spawn(lift, position=[0, 5])\nspawn(crate, count=100, position=[0, -10 - 20 * index])", grow)
    assert places(game.step(3)) == [(0, -12 - 24 * index) for index in range(100)]


def test_a_solid_that_grows_pushes_a_row_until_a_wall_holds_it_back():
    game = started("spawn(wall, position=[100, 80])\nspawn(box, count=2, position=[130 + 20 * index, 80])", ROOM).step()
    assert places(game.do("first(wall).collider.size.x = 120").step()) == [(170, 80), (190, 80)]
    assert places(game.do("first(wall).collider.size.x = 900").step()) == [(194, 80), (214, 80)]
    assert game["first(wall).collider.size"] == (168, 200)


def test_a_solid_that_appears_does_not_push_a_body_through_a_wall():
    game = started("spawn(wall, position=[111, 0], collider={size: [2, 900]})\nspawn(mover, position=[100, 0])").step()
    assert places(game.do("spawn(wall, position=[60, 0], collider={size: [100, 900]})").step()) == [(0, 0)]


def test_a_solid_that_is_switched_on_does_not_push_a_body_through_its_ledge():
    game = started("spawn(ledge, position=[0, 15])\nspawn(walker)\nspawn(wall, position=[1, -108], solid=false)").step()
    assert places(game.do("first(wall).solid = true").step()) == [(-19, 0)]


def test_a_tile_laid_on_a_body_moves_it_to_the_nearest_free_place():
    game = started("spawn(mover, position=[210, 118])", ROOM).step()
    assert places(game.do("set_tile([210, 118], 'rock')").step()) == [(182, 118)]


def test_a_body_deep_in_rock_comes_out():
    more = '[scenes.play.tilemap]\nlegend."#".solid = true\nrows = """\n' + "#########\n" * 9 + '"""'
    assert places(started("spawn(mover, position=[150, 120])", more).step()) == [(150, -10)]


def test_crates_spawned_on_one_spot_spread_out_within_the_room():
    found = places(started("spawn(box, count=20, position=[99, 118])", ROOM).step())
    assert all(42 <= x <= 214 and 42 <= y <= 118 for x, y in found)
    assert all(max(abs(x - i), abs(y - j)) >= 20 for n, (x, y) in enumerate(found) for i, j in found[:n])


def test_a_crowd_of_crates_finds_the_last_gaps_in_a_room():
    game = started("spawn(box, count=300, position=[random(33, 223), random(33, 127)], collider={size: 5})", ROOM)
    assert all(32 < x < 224 and 32 < y < 128 for x, y in places(game.step()))


def test_a_body_that_is_partly_in_a_wall_stays_on_its_side_though_that_is_further():
    game = started("spawn(wall, collider={size: [2, 900]})\nspawn(wall, position=[52, 0], collider={size: [100, 900]})")
    assert places(game.do("spawn(mover, position=[5, 0])").step()) == [(112, 0)]


def test_crates_do_not_leave_a_room_by_the_corner_where_two_walls_end():
    walls = "spawn(wall, count=2, position=[100 * index, 50], collider={size: [2, 102]})\n"
    walls += "spawn(wall, count=2, position=[50, 100 * index], collider={size: [102, 2]})\n"
    found = places(started(walls + "spawn(box, count=12, position=[89, 89])").step())
    assert all(11 <= x <= 89 and 11 <= y <= 89 for x, y in found)


def test_a_small_body_that_steps_deep_into_a_tile_comes_out_where_it_went_in():
    game = play("""
    prefabs.hero = { body = {}, position = [26, 24], collider.size = 12 }
    scenes.play.spawn.hero = 1
    scenes.play.tilemap = { cell = 16, rows = "..#..\\n..#..\\n..#..", legend."#".solid = true }
    scenes.play.rules.walk = { on = "every(0.1)", each = "hero", do = "hero.position.x += 16" }
    """)
    assert game.step(20)["first(hero).position"] == (26, 24)


def test_short_steps_by_a_rule_do_not_cross_a_thin_wall_and_a_jump_does():
    wall = "spawn(wall, position=[51, 0], collider={size: [2, 200]})\nspawn(mover)"
    game = started(wall, every_tick("mover", "mover.position.x += 15")).step(9)
    assert places(game) == [(40, 0)]
    assert places(game.do("first(mover).position.x = 100").step()) == [(115, 0)]


@pytest.mark.parametrize("depth", [1.01e-6, 1.5e-6])
def test_a_body_that_grazes_a_corner_on_its_way_out_flies_on(depth):
    game = play(f"""
        prefabs.ball = {{ body = {{}}, collider.size = 20, position = [30, {10 + depth}], velocity = [-90, -1] }}
        [scenes.play]
        spawn.ball = 1
        tilemap = {{ cell = 10, rows = "....\\n....\\n.#..\\n....", legend."#".solid = true }}
    """)
    assert game.step(3)["first(ball).position"] == pytest.approx((25.5, 9.95), abs=1e-4)


def test_a_pile_of_thousands_is_refused_before_its_pairs_are_held():
    pile = "prefabs.crate = { body = {}, solid = true, collider.size = 10 }\nscenes.play.spawn.crate = 4000"
    assert "lie on top of one another" in fault_within(pile, 1).message
