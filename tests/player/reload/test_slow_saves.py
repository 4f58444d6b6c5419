"""Ticks that ran under half a file are played again under the whole one."""

import pytest

from support.stages import Desk
from tomlplay.persistence.state import hash_of

WHOLE = """
input.score = ["space"]
vars.score = 0
prefabs.hero = { position = [100, 100], velocity = [0, 0], acceleration = [0, 3000], collider.size = 20, body = {} }
scenes.over = {}
[scenes.play]
rules.count = { on = "press(score)", do = "score += 1" }
rules.fall = { on = "tick", each = "hero", when = "hero.position.y > height", do = "goto(over)" }
[game]
start = "play"
[prefabs.floor]
position = [100, 130]
collider.size = [200, 20]
solid = true
[scenes.play.spawn]
floor = 1
hero = 1
"""
WITHOUT_FLOOR = WHOLE[: WHOLE.index("[prefabs.floor]")]


@pytest.fixture
def desk(main):
    main.write_text(WHOLE)
    with Desk.playing(main, reload=False) as desk:
        desk.tap("space")
        yield desk


def saved(desk, main, text, frames):
    main.write_text(text)
    desk.stage.reload()
    desk.frames(frames)


def test_a_slow_save_leaves_the_game_as_a_quick_one_would(desk, main):
    saved(desk, main, WITHOUT_FLOOR, 45)
    assert desk.game.world.scene.name == "over"
    saved(desk, main, WHOLE[: WHOLE.index("solid")], 10)
    saved(desk, main, WHOLE, 5)
    with Desk.playing(main, reload=False) as undisturbed:
        undisturbed.tap("space")
        undisturbed.frames(60)
        assert hash_of(desk.game) == hash_of(undisturbed.game)


def test_what_the_player_did_meanwhile_is_not_undone(desk, main):
    saved(desk, main, WITHOUT_FLOOR, 1)
    desk.tap("space")
    saved(desk, main, WHOLE, 5)
    assert (desk["score"], desk["count(floor)"]) == (2, 1)


def test_an_edit_by_hand_meanwhile_is_not_undone(desk, main):
    saved(desk, main, WITHOUT_FLOOR, 1)
    desk.tap("f1", "f7")
    desk.click("1")
    desk.stage.text("50")
    desk.tap("enter")
    saved(desk, main, WHOLE, 1)
    assert (desk["score"], desk["count(floor)"]) == (50, 1)


def test_a_load_meanwhile_is_not_undone(desk, main):
    desk.tap("f5", "space")
    saved(desk, main, WHOLE.replace("rules.fall", "# rules.fall"), 1)
    desk.tap("f9")
    saved(desk, main, WHOLE, 1)
    assert desk["score"] == 1


def test_a_long_while_is_not_played_again(desk, main):
    saved(desk, main, WITHOUT_FLOOR, 601)
    saved(desk, main, WHOLE, 1)
    assert desk.game.world.scene.name == "over"
