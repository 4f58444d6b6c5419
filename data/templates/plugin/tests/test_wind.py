import pytest
from my_plugin import plugin

from tomlplay.testing import play

GAME = """
prefabs.leaf = { velocity = [0, 0], wind = { push = [30, 0] } }
scenes.play.spawn.leaf = 1
"""


def test_a_second_of_wind_speeds_a_leaf_up() -> None:
    game = play(GAME, plugins=[plugin]).step(60)
    assert game["first(leaf).velocity"] == pytest.approx((30, 0))
