import math
import random

import pytest

from support.maps import center, game_text, on_map, open_cells, restored, scattered
from tomlplay.systems.tilemap import walls
from tomlplay.testing import play

BEND = ["#######", "#..#..#", "#..#..#", "#.....#", "#######"]


def chase(rows, heroes, orcs, steer="toward = 'hero'", orc="body = {}, collider.size = 8"):
    prefabs = f"prefabs.hero = {{}}\nprefabs.orc = {{ {orc}, steer = {{ {steer}, around_walls = true }} }}"
    game = on_map(rows, prefabs)
    for prefab, places in ("hero", heroes), ("orc", orcs):
        for place in places:
            game.world.spawn(prefab, position=tuple(place))
    return game


def places(game):
    return [orc["position"] for orc in game.entities("orc")]


@pytest.mark.parametrize(
    ("size", "steer"),
    [
        (2, "speed = 100"),
        (8, "speed = 100"),
        (10, "speed = 97"),
        (10, "speed = 900"),
        (6, "acceleration = 900"),
        (10, "acceleration = 900"),
        (9, "acceleration = 900, turn_rate = 720"),
    ],
)
@pytest.mark.parametrize("seed", range(2))
def test_every_body_that_has_a_way_arrives_without_snagging(seed, size, steer):
    rows = ["#" * 14, *(f"#{row}#" for row in scattered(seed, 12, 9, 0.28)), "#" * 14]
    free, chance, room = open_cells(rows), random.Random(seed), (10 - size) / 2
    goal, probe = center(free[len(free) // 2]), on_map(rows)
    lengths = {cell: probe[f"len(path({center(cell)}, {goal}))"] for cell in free}
    starts = [[part + chance.uniform(-room, room) for part in center(cell)] for cell in free if lengths[cell]]
    game = chase(rows, [goal], starts, f"toward = 'hero', {steer}", f"body = {{}}, collider.size = {size}")
    game.step(int(max(lengths.values()) + 1) * (12 if "acc" in steer else 7))  # a cell takes 6 ticks
    assert len(starts) > 30 and max(math.dist(place, goal) for place in places(game)) < (7 if "acc" in steer else 1e-3)


def test_one_that_is_no_body_keeps_out_of_walls():
    game = chase(BEND, [[45, 15]], [[25, 15]], orc="collider.size = 30")
    assert not any(game.step()["solid_at(first(orc).position)"] for _ in range(60))
    assert places(game) == [pytest.approx([45, 15])]


def test_a_large_body_passes_by_a_gap_that_is_too_narrow():
    rows = ["#########", "#...#...#", "#.......#", "#...#...#", "#...#...#", "#.......#", "#.......#", "#########"]
    game = chase(rows, [[75, 15]], [[20, 20]], orc="body = {}, collider.size = 18").step(120)
    assert places(game) == [pytest.approx([71, 19], abs=1e-3)]


def test_a_corner_beside_the_target_does_not_hold_a_body_up():
    game = chase(["....", "....", "#...", "....", "...."], [[10, 10]], [[20, 40]], orc="body = {}, collider.size = 20")
    assert places(game.step(40)) == [pytest.approx([20, 20])]  # over the target's cell


def test_it_comes_as_near_to_a_target_by_a_wall_as_it_can():
    assert places(chase(BEND, [], [[25, 15]], "point = [41, 11]").step(70)) == [pytest.approx([44, 14])]


def test_it_waits_until_a_way_opens():
    game = chase(BEND, [[45, 15]], [[25, 15]]).do("set_tile([35, 35], '#')").step(30)
    assert places(game) == [[25, 15]]
    assert places(game.do("set_tile([35, 15], '')").step(13)) == [pytest.approx([45, 15])]


def test_it_takes_the_target_that_is_nearest_by_the_way():
    assert places(chase(BEND, [[41, 15], [15, 35]], [[26, 15]]).step(60)) == [pytest.approx([15, 35])]


def test_it_can_chase_a_point_an_entity_or_its_own_kind():
    assert places(chase(BEND, [], [[25, 15]], "point = [47, 16]").step(60)) == [pytest.approx([47, 16])]
    game = chase(BEND, [[55, 15], [15, 15]], [[25, 15]]).do("first(orc).steer.target = first(hero)")
    assert places(game.step(60)) == [pytest.approx([55, 15])]
    assert math.dist(*places(chase(BEND, [], [[25, 15], [45, 15]], "toward = 'orc'").step(60))) < 4


def test_stop_is_measured_along_the_way():
    ((x, y),) = places(chase(BEND, [[45, 15]], [[25, 15]], "toward = 'hero', stop = 21").step(90))
    assert x > 35 and math.dist((x, y), (45, 15)) == pytest.approx(21, abs=3)


@pytest.mark.parametrize("text", ["[scenes.play]", game_text(["......"] * 6)])
def test_with_nothing_in_the_way_it_goes_straight(text):
    orc = "prefabs.orc = { position = [5, 5], steer = { point = [35, 45], around_walls = true } }\n"
    assert places(play(orc + text).do("spawn(orc)").step(6)) == [pytest.approx([11, 13])]


def test_a_crowd_shares_one_search(monkeypatch):
    made, search = [], walls.Search
    monkeypatch.setattr(walls, "Search", lambda *given: made.append(given) or search(*given))
    game = chase(BEND, [[45, 15]], [[15 + n / 10, 15 + n / 5] for n in range(100)]).step(10)
    assert len(made) == 1
    game.do("first(hero).position = [55, 15]").step(3)
    assert len(made) == 2


def test_a_chase_goes_on_the_same_from_a_snapshot():
    rows = scattered(5, 20, 20, 0.25)
    free = [center(cell) for cell in open_cells(rows)]
    game = chase(rows, free[150:151], free[::9]).step(10).do("set_tile([95, 95], '#')").step(5)
    assert places(restored(game).step(40)) == places(game.step(40))
