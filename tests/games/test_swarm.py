import math

import pytest

from tomlplay.testing import load, play


@pytest.fixture(scope="module")
def swarm():
    return load("swarm")


@pytest.fixture
def game(swarm):
    return play(swarm, seed=1).click("Play").step()


def test_it_loads_without_a_warning_and_its_crowded_rules_run_as_arrays(swarm):
    assert swarm.warnings == []
    rules = {rule.name: rule for rule in swarm.plan.scenes["play"].rules}
    crowded = ("strike", "slain", "fizzle", "throw_back", "attract", "fade", "take_gem")
    assert [name for name in crowded if rules[name].code.strategy.one_by_one] == []


def test_monsters_arrive_out_of_sight_and_home_in(game):
    game.do("volleys = 0.001").step(60)
    assert game["count(monster) > 0 and not any(in_view(m.position) for m in monster)"]
    before = game["length(first(monster).position - center)"]
    assert game.step(60)["length(first(monster).position - center)"] < before - 30


def test_the_staff_aims_at_the_nearest_monster_and_a_kill_scores(game):
    game.do("spawn(skull, position=center + [0, -300], hp=1)").do("spawn(skull, position=center + [400, 0])").step(24)
    assert game["angle(first(bolt).velocity)"] == pytest.approx(-90, abs=5)
    assert (game.step(40)["kills"], game["score"]) == (1, 4)


def test_a_bolt_pierces_until_its_power_is_spent(game):
    game.do("volleys = 0.001").do("spawn(bat, count=4, position=center + [200 + 40 * index, 0], steer={speed: 0})")
    game.do("spawn(bolt, position=center, velocity=[900, 0], power=2.5)").step(25)
    assert (game["kills"], game["count(bolt)"], game["min(m.hp for m in monster)"]) == (2, 0, 0.5)


def test_a_crowd_wounds_once_and_is_thrown_back(game):
    game.do("spawn(skull, count=50, position=center + polar(10, random(0, 360)))").step(20)
    assert game["life"] == 9
    assert math.dist(game["nearest(monster, center).position"], game["center"]) > 120


def test_a_ghost_ignores_bolts_and_wounds(game):
    game.do("spawn(ghost, position=center + [150, 0], velocity=[-240, 0])")
    game.do("spawn(bolt, position=center, velocity=[500, 0])").step(40)
    assert (game["life"], game["count(ghost)"], game["kills"]) == (9, 1, 0)


def test_the_hero_walks_toward_a_held_mouse_button_and_stops_on_release(game):
    game.point([6300, 6000]).press("mouse-left").step(30)
    assert game["first(hero).velocity"] == pytest.approx([190, 0], abs=2)
    assert game.release("mouse-left").step(2)["length(first(hero).velocity)"] == 0


def test_skipping_to_the_horde_leaves_the_last_three_waves(swarm):
    game = play(swarm).click("Skip to the horde").step(2)
    assert (game["wave.crowd"] > 20000, game["dawn"], game["bolts"]) == (True, 180, 40)


@pytest.mark.parametrize("seed", range(4))
def test_gems_bring_three_different_gifts_and_the_chosen_one_is_given(swarm, seed):
    game = play(swarm, seed=seed).click("Play").step()
    game.do("spawn(gem, count=gems_needed, position=center + [100, 0])").step(40)
    assert game.scenes == ["play", "upgrade"]
    assert len({game[f"card({place}).name"] for place in range(3)}) == 3
    keys = ("damage", "volleys", "bolts", "magnet", "speed", "life")
    gift = [game[f"card(1).{key}"] for key in keys]
    stats = (*keys[:4], "first(hero).control.speed", "most_life")
    game.tap("2").step()
    before = [game[stat] for stat in stats]
    game.step()
    assert game.scenes == ["play"]
    assert [game[stat] - was for stat, was in zip(stats, before, strict=True)] == pytest.approx(gift)
