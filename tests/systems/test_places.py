import itertools
import random

import pytest

from support.games import rule
from tomlplay import Fault, Position
from tomlplay.testing import play


def places(game, prefab):
    return list(zip(*game.world.group(prefab).view(Position).value, strict=True))


def field(side, place, count, more="", seed=0):
    prefab = f'prefabs.tile = {{ position = "{{{place}}}", collider.size = 20 }}'
    return play(f"game.size = [{side}, {side}]\n{prefab}\nscenes.play.spawn.tile = {count}\n{more}", seed=seed)


@pytest.mark.parametrize("count", [3, 100])
@pytest.mark.parametrize("place", ["free_place(20)", "free_cell(20)"])
def test_places_are_inside_the_field_and_clear_of_each_other(place, count):
    found = places(field(300, place, count), "tile")
    assert all(10 <= value <= 290 for point in found for value in point)
    assert all(max(abs(a[0] - b[0]), abs(a[1] - b[1])) > 20 - 1e-9 for a, b in itertools.combinations(found, 2))
    assert found != places(field(300, place, count, seed=1), "tile")


@pytest.mark.parametrize("place", ["free_place(20)", "free_cell(20)"])
@pytest.mark.parametrize("seed", range(3))
def test_the_only_gap_is_found_and_then_there_is_none(place, seed):
    game = field(400, "[index % 20, index // 20] * 20 + [10, 10]", 400, seed=seed)
    gap = random.Random(seed).randrange(400)
    game.do(f"destroy(first(t for t in tile if t.id == {gap + 1}))")
    assert (game["has_free_place(20)"], game["has_free_place([20, 21])"], game["free_cells(20)"]) == (True, False, 1)
    assert tuple(game[place]) == (gap % 20 * 20 + 10, gap // 20 * 20 + 10)
    game.do(f"spawn(tile, position={place})")
    assert (game["has_free_place(20)"], game["free_cells(20)"]) == (False, 0)
    assert all(10 <= value <= 390 for value in game[place])


@pytest.mark.parametrize("place", ["free_place(20)", "free_cell(20)"])
def test_far_more_than_fit_still_all_spawn(place):
    game = field(100, place, 300)
    assert game["count(tile)"] == 300
    assert not game["has_free_place(20)"]


def test_a_large_collider_covers_many_cells_and_a_sprite_none():
    more = """
prefabs.slab = { position = [30, 20], collider.size = [60, 30] }
prefabs.decal = { position = [90, 90], sprite.size = 20 }
scenes.play.spawn.slab = 1
scenes.play.spawn.decal = 1
"""
    assert field(100, "[0, 0]", 0, more)["free_cells(20)"] == 25 - 6


def test_every_free_cell_gets_its_turn():
    game = field(60, "[30, 30]", 1, "prefabs.mark.position = '{free_cell(20)}'")
    for _ in range(100):
        game.do("spawn(mark)")
        game.step()
    assert set(places(game, "mark")) == set(itertools.product((10, 30, 50), repeat=2)) - {(30, 30)}


def test_a_box_larger_than_the_field_goes_in_the_middle():
    game = field(100, "free_place(500)", 1)
    assert places(game, "tile") == [(50, 50)]
    assert not game["has_free_place(500)"]


@pytest.mark.parametrize(("side", "size", "words"), [(100, 0, "at least 1 pixel"), (8000, 1, "limit")])
def test_cells_too_small_are_a_fault(side, size, words):
    with pytest.raises(Fault, match=words):
        field(side, "[0, 0]", 0)[f"free_cells({size})"]


def test_a_full_field_is_not_searched_again_until_something_in_it_changes():
    game = field(100, "free_place(20)", 400)
    game.world.internal.run.pairs = 0
    game.do("spawn(tile, count=200)")
    assert game.world.internal.run.pairs == 0
    game.world.group("tile").view(Position).value = 10, 10
    assert all(max(game["free_place(20)"]) >= 30 for _ in range(100))


def test_thousands_are_placed_in_a_large_field_in_one_tick():
    assert len(set(places(field(8000, "free_cell(20)", 2000), "tile"))) == 2000


def test_cells_are_counted_rightly_between_the_changes_of_one_tick():
    steps = [
        "first(tile).position += [10, 0]",
        "destroy(first(tile))",
        "spawn(tile, position=[90, 90])",
        "spawn(tile, count=12)",
    ]
    do = "".join(f"{step}\nlog.append(free_cells(20))\n" for step in steps)
    together = field(200, "[30 + index * 40, 30]", 3, "vars.log = []" + rule(on="start", do=do))
    apart = field(200, "[30 + index * 40, 30]", 3)
    counts = [apart.do(step).step()["free_cells(20)"] for step in steps]
    assert together["log"] == counts and len(set(counts)) == 4
