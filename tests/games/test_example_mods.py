"""Each example mod does what its description says."""

import pytest

from support import ROOT
from tomlplay.testing import faults, play

MODS = {folder.parent.name: sorted(path.stem for path in folder.iterdir()) for folder in ROOT.glob("games/*/mods")}


@pytest.mark.parametrize("game", sorted(MODS))
def test_a_games_mods_are_clean_alone_and_together(game):
    for mods in {*((mod,) for mod in MODS[game]), tuple(MODS[game]), tuple(MODS[game][::-1])}:
        assert list(map(str, faults(game, mods=mods))) == []


def pixel_run(mod, *sets):
    return play("pixel-run", mods=[mod], sets=["game.start=play", *sets])


def test_banana_storm():
    game = pixel_run("banana-storm")
    assert (game["count(banana)"], game["first(star).worth"]) == (30, 30)
    assert 300 < game["max(abs(b.velocity.x) for b in banana)"] <= 375


def test_the_shield_turns_bananas_into_points_until_it_runs_out():
    game = pixel_run("shield", "vars.most_stars=0", "vars.most_bananas=0")
    hit = "spawn(banana, position=first(player).position, velocity=[0, 0])"
    game.step(8 * 60).do("first(ring).position = first(player).position").step(2).do(hit).step()
    assert (game["score"], game["count(banana)"], game["first(bubble).sprite.visible"]) == (10, 0, True)
    game.press("left").step(20)
    assert game["first(bubble).position"] == game["first(player).position"]
    game.release("left").step(6 * 60).do(hit).step()
    assert (game["score"], game["first(bubble).sprite.visible"]) == (0, False)


def test_red_alert():
    game = play("nexus-defense", mods=["red-alert"], sets=["game.start=play"])
    assert game["all(length(s.velocity) == 150 and is_a(s, fast_ship) for s in ship)"]
    assert game.click(game["first(ship).position"]).step()["score"] == 3


def test_a_shockwave_needs_its_charge_and_shatters_only_what_is_near():
    sets = ["game.start=play", "vars.opening_ships=0", "vars.easy_wait=999", "vars.full_charge=1"]
    game = play("nexus-defense", mods=["shockwave"], sets=sets)
    game.do("spawn(normal_ship, position=[200, 200], count=6)")
    game.do("spawn(normal_ship, position=[600, 200])").do("spawn(normal_ship, position=[600, 400])")
    game.point((230, 230)).tap("mouse-right").step(2)
    assert game["count(s for s in ship if s.crystal)"] == 6
    game.click((600, 400)).step().point((230, 230)).tap("mouse-right").step(2)
    assert (game["count(ship)"], game["score"], game["charge"], game["count(wave)"]) == (1, 7, 0, 1)
    assert game.step(30)["count(wave)"] == 0


def test_feast_serves_five_at_a_time():
    game = play("snake", mods=["feast"], sets=["game.start=play"])
    for apple in range(5):
        assert game["count(food)"] == 5 - apple and game["all(f.effect == 'none' for f in food)"]
        game.do("first(food).position = first(head).position").step(2)
    assert (game["count(food)"], game["size"]) == (5, 16)


@pytest.mark.parametrize(("entry", "exit_"), [("blue", "orange"), ("orange", "blue")])
def test_the_snake_and_its_body_go_through_a_portal(entry, exit_):
    sets = ["game.start=play", f"vars.{entry}_cell=[16, 10]", f"vars.{exit_}_cell=[3, 25]", "scenes.play.spawn.food=0"]
    game = play("snake", mods=["portals"], sets=sets).do("grow(first(head), 3)").step(115)
    assert game.scenes == ["play"]
    assert [part["position"] for part in game.entities("head") + game.entities("segment")] == [
        [70, y] for y in (410, 430, 450, 470)
    ]


def test_ball_pit():
    game = play("breakout", mods=["ball-pit"], sets=["game.start=play"])
    game.do("spawn(brick, count=200, position=[400, 300])")
    for _ in range(200):
        game.do("destroy(nearest(brick, [400, 300]))").step()
    assert game["count(multi_capsule)"] > game["count(capsule)"] / 2 > 10


def test_gravel():
    game = play("asteroids", mods=["gravel"], sets=["game.start=play"])
    game.do("destroy(spawn(large_rock, position=[100, 100]))").step(2)
    assert (game["count(medium_rock)"], game["reload_seconds"]) == (3, 0.1)


def test_double_jump_gives_one_more_jump_and_no_third():
    game = play("platformer", mods=["double-jump"], sets=["game.start=play"]).step(5)
    rising = []
    for _ in range(3):
        rising.append(game.press("space").step(2)["first(hero).velocity.y < -500"])
        game.step(12).release("space").step(2)
    assert rising == [True, True, False]


def test_glass_cannon():
    game = play("swarm", mods=["glass-cannon"], sets=["game.start=play"])
    assert (game["life"], game["damage"], game["bolts"]) == (3, 3, 6)


def test_odd_pieces():
    game = play("falling-blocks", mods=["odd-pieces"], sets=["game.start=play"]).step()
    assert {game["shape"], *game.vars["coming"]} > {"cross", "cup", "dot", "bar"}
    well = game.do("bring_in('cup')").tap("up").step(2).tap("space").step(2).vars["well"]
    assert [row[4:6] for row in well[17:]] == [["cup", "cup"], ["cup", ""], ["cup", "cup"]]


def test_rubble():
    well = play("falling-blocks", mods=["rubble"], sets=["game.start=play"]).vars["well"]
    assert [0 < row.count("") < 10 for row in well] == [False] * 12 + [True] * 8
