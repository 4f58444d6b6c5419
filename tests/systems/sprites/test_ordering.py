import pytest

from support.drawn import sprites
from tomlplay.testing import play

GAME = """
vars.picked = 0
prefabs.thing.sprite.size = 100
prefabs.low = { extends = "thing", position = [100, 120], sprite.offset = [0, -30] }
prefabs.high = { extends = "thing", position = [100, 100], velocity = [0, 0] }
prefabs.sky = { extends = "thing", position = [400, 0], sprite.layer = 1 }
scenes.play.rules.pick = { on = "click(thing)", do = "picked = thing.id" }
"""


@pytest.mark.parametrize("count", [2, 1100])
@pytest.mark.parametrize("key", ["draw_order", "scenes.play.draw_order"])
def test_lower_entities_are_in_front_within_their_layer(key, count):
    game = play(f'{GAME}{key} = "y"\nscenes.play.spawn = {{ sky = 1, low = {count}, high = {count} }}')
    low, high = range(2, count + 2), range(count + 2, 2 * count + 2)
    assert [sprite["entity"] for sprite in sprites(game.canvas())] == [*high, *low, 1]
    assert game.click((100, 100)).step()["picked"] == low[-1]


def test_a_scene_can_go_back_to_the_order_of_age():
    game = play(GAME + 'draw_order = "y"\nscenes.play.draw_order = "age"\nscenes.play.spawn = { low = 1, high = 1 }')
    assert [sprite["entity"] for sprite in sprites(game.canvas())] == [1, 2]
