import json

import numpy as np
import pytest

from support import cli
from support.stages import BOX, Desk, edit
from tomlplay.graphics.canvas import Sprites


@pytest.fixture
def main(tmp_path):
    path = tmp_path / "box.toml"
    path.write_text(BOX.replace("speed = 60", 'speed = 60\nname = "Ada"\nlit = false'), encoding="utf-8")
    return path


@pytest.fixture
def desk(main):
    with Desk.playing(main, reload=False) as desk:
        desk.tap("f1")
        yield desk


def change(desk, shown, typed):
    desk.click(shown)
    desk.stage.text(typed)
    desk.tap("enter")


def test_it_opens_beside_the_game_and_leaves_nothing_behind(desk):
    assert desk.stage.size[0] > 640 and desk.game.run.observer
    desk.tap("f7", "f1")
    assert desk.stage.size == (640, 480) and desk.game.run.observer is None and desk.game.run.tick == 2


def test_pause_and_step(desk):
    desk.tap("f7")
    desk.frames(5)
    assert desk.game.run.tick == 1
    desk.tap("space", "f8")
    desk.click("F8 Step")
    desk.frames(5)
    assert (desk.game.run.tick, desk["score"]) == (3, 1)


def test_colliders_are_outlined_until_hidden(desk):
    def outlines():
        items = [item for drawing in desk.canvas.drawings for item in drawing.in_field if isinstance(item, Sprites)]
        rims = [item.values for item in items if np.all(item.values["outline"])]
        return [list(rim["width"]) for rim in rims if np.all(rim["x"] == 100)]

    assert outlines() == [[40]]
    desk.click("Outlines")
    assert outlines() == []


def test_changes_apply_at_once_and_become_a_mod(desk, main):
    change(desk, "60", "250")
    change(desk, "Ada", 'a "{b}"')
    desk.click("false")
    desk.click((110, 90))
    assert "box 1" in desk.text
    change(desk, "100, 100", "[300, 200.5]")
    change(desk, "#ff0000", "Blue")
    assert [desk[name] for name in ("speed", "name", "lit")] == [250, 'a "{b}"', True]
    assert (desk["first(box).position"], desk["first(box).sprite.color"]) == ((300, 200.5), "#0000ff")
    desk.click("Save 5 changes as a mod")
    state = json.loads(cli("run", main, "--mod", "tweaks-1", "--ticks", 0, "--json").stdout)
    assert state["vars"] == {"score": 0, "speed": 250, "name": 'a "{b}"', "lit": True}
    assert state["entities"][0]["position"] == [300, 200.5]


@pytest.mark.parametrize("typed", ["fast", "1, 2", "nan", "1e999", ""])
def test_a_bad_value_is_refused_and_typing_never_reaches_the_game(desk, typed):
    change(desk, "60", typed)
    assert "takes a number" in desk.text
    desk.tap("space", "escape")
    assert (desk["speed"], desk["score"]) == (60, 0)


def test_why_explains_rules_and_vars_live(desk):
    desk.tap("space")
    desk.click("score")
    assert "0 -> 1" in desk.text and "'count'" in desk.text
    desk.click("Rules")
    desk.click("count")
    assert "did not fire" in desk.text and "box.toml:" in desk.text
    desk.tap("space")
    assert "fired once" in desk.text


def test_why_knows_the_tick_before_a_pause(desk):
    desk.tap("space", "f7")
    desk.click("Rules")
    desk.click("count")
    assert "fired once at tick 2" in desk.text


def test_systems_and_rules_are_timed(desk):
    desk.click("Time")
    desk.frames(3)
    assert "play.steer" in desk.text and "system move" in desk.text


def test_holding_the_key_rewinds_and_an_edit_plays_on_from_there(desk, main):
    desk.stage.press("right")
    desk.frames(100)
    desk.stage.release("right")
    desk.stage.press("f6")
    desk.frames(21)
    desk.stage.release("f6")
    desk.frames(3)
    tick, x = desk.game.run.tick, desk["first(box).position.x"]
    assert 50 < tick < 70 and x == 100 + tick - 1
    edit(main, "score += 1", "score += 5")
    desk.stage.reload()
    desk.tap("f7", "space")
    assert (desk.game.run.tick, desk["score"], desk["first(box).position.x"]) == (tick + 2, 5, x)


def test_changing_a_value_gets_past_a_fault(desk, main):
    edit(main, "speed * held(right)", "1 / (speed - 60)")
    desk.stage.reload()
    desk.until_shown("zero")
    change(desk, "60", "61")
    assert "zero" not in desk.text and desk["first(box).velocity.x"] == 1


def test_prefab_values_follow_a_var_that_is_changed(desk, main):
    edit(main, "hp = 3", 'hp = "{2 * speed}"')
    desk.stage.reload()
    change(desk, "60", "8")
    assert (desk["speed"], desk["first(box).hp"]) == (8, 16)
