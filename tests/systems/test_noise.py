import numpy as np

from tomlplay.testing import play

GAME = "[scenes.play]"
ROW = "[noise([x / 50 - 6, 3.3]) for x in range(600)]"


def test_noise_is_smooth_and_covers_its_range():
    values = np.array(play(GAME)[ROW])
    assert 0 <= values.min() < 0.3 and 0.7 < values.max() <= 1
    assert abs(np.diff(values)).max() < 0.03


def test_noise_depends_on_the_seed_and_not_on_the_tick():
    assert play(GAME, seed=1)[ROW] == play(GAME, seed=1).step(5)[ROW] != play(GAME, seed=2)[ROW]


def test_noise_is_the_same_on_every_machine():
    assert play(GAME, seed=1)["noise([-2.25, 7.5])"] == 0.635962850140743


def test_any_point_has_a_value():
    assert 0 <= play(GAME)["noise([1e300, -1e300])"] <= 1


def test_a_crowd_gets_the_values_that_each_would():
    text = """prefabs.dot = { position = "{random_point()}", vars.level = 0 }
    scenes.play.spawn.dot = 40
    scenes.play.rules.light = { on = "tick", each = "dot", do = "dot.level = noise(dot.position)" }"""
    game = play(text).step()
    assert game["[d.level for d in dot]"] == game["[noise(d.position) for d in dot]"]
