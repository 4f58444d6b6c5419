import numpy as np
import pytest

from support.drawn import sprites
from tomlplay.frontends.desktop.offscreen import Offscreen
from tomlplay.testing import play

SCENES = "game.size = [80, 60]\nbackground.color = 'white'\nscenes = { a = {}, b = {}, own.transition.duration = 1 }\n"


@pytest.mark.parametrize("style", ["fade", "wipe", "iris", "blinds"])
def test_each_style_goes_from_covered_to_clear(headless_gl, style):
    game = play(SCENES + f"transition = {{ style = '{style}', duration = 0.5 }}").do("goto(b)")
    with Offscreen(game.game.plan.find_asset) as offscreen:
        light = [np.mean(offscreen.render(game.step(ticks).canvas())) for ticks in (0, 10, 10, 10)]
    assert light[0] < 1 < light[1] < light[2] <= light[3] == 255


def test_the_first_scene_and_pushed_ones_are_not_covered_unless_they_ask():
    game = play(SCENES + "[transition]")
    assert sprites(game.canvas(), screen=True) == []
    assert sprites(game.do("goto(b)").step(30).do("push(a)").canvas(), screen=True) == []
    assert len(sprites(game.do("push(own)").canvas(), screen=True)) == 1


def test_a_scene_that_pushes_another_at_once_is_uncovered_then_and_not_afterwards():
    game = play(SCENES.replace("b = {}", "b.rules.brief = { on = 'start', do = 'push(a)' }") + "[transition]")
    assert len(sprites(game.do("goto(b)").step(5).canvas(), screen=True)) == 1
    assert sprites(game.step(30).do("pop()").canvas(), screen=True) == []
