import pytest

from tomlplay.testing import faults, play

BASE = """
vars.picked = 0
prefabs.thing.position = [100, 100]
prefabs.box = { extends = "thing", collider.size = 40 }
prefabs.disc = { extends = "thing", collider = { shape = "circle", size = 40 } }
prefabs.card = { extends = "thing", sprite = { size = [80, 20], layer = 1 } }
prefabs.token = { extends = "box", sprite.size = 200 }
"""
PICK = 'scenes.play.rules.pick = { on = "click(thing)", do = "picked = thing.id" }\n'


def picked(spawn, point, more=PICK):
    game = play(f"{BASE}scenes.play.spawn = {{ {spawn} }}\n{more}")
    game.click(point)
    game.step(2)
    return game["picked"]


@pytest.mark.parametrize(
    ("spawn", "point", "expected"),
    [
        ("box = 3", (119, 81), 3),
        ("box = 1", (121, 100), 0),
        ("card = 1, box = 2", (100, 100), 1),
        ("box = 1, disc = 1", (100, 119), 2),
        ("box = 1, disc = 1", (118, 118), 1),
        ("card = 1", (139, 109), 1),
        ("card = 1", (100, 111), 0),
        ("token = 1", (130, 100), 0),
        ("thing = 1", (100, 100), 0),
    ],
)
def test_the_highest_then_newest_shape_under_the_pointer(spawn, point, expected):
    assert picked(spawn, point) == expected


def test_what_no_click_rule_names_does_not_stand_in_the_way():
    assert picked("box = 1, card = 1", (100, 100), PICK.replace("thing", "box")) == 1


def test_one_entity_is_picked_for_all_the_rules():
    rules = 'scenes.play.rules.tear = { on = "click(card)", do = "destroy(card)" }\n' + PICK.replace("thing", "box")
    assert picked("box = 1, card = 1", (100, 100), rules) == 0


def test_what_the_click_itself_spawns_is_not_picked():
    sow = 'input.sow = ["mouse-left"]\nscenes.play.rules.sow = { on = "press(sow)", do = "spawn(box)" }\n'
    assert picked("box = 1", (100, 100), sow + PICK) == 1


def test_a_widget_takes_the_click():
    button = 'scenes.play.ui.go = { text = "Go", position = [100, 100], do = "picked -= 1" }'
    assert picked("box = 1", (100, 100), PICK + button) == -1


@pytest.mark.parametrize(("x", "expected"), [(105, 1), (115, 0)])
def test_a_click_outside_the_view_picks_nothing(x, expected):
    view = "scenes.play.size = [110, 200]\nscenes.play.view = { position = [300, 50], size = [110, 200] }"
    assert picked("box = 1", (x, 100), PICK + view) == expected


def test_quick_clicks_each_pick_at_their_own_point():
    game = play("""
prefabs.box = { position = ["{100 + 100 * index}", 100], collider.size = 40 }
scenes.play.spawn.box = 3
scenes.play.rules.pop = { on = "click(box)", do = "destroy(box)" }
""")
    game.click((100, 100))
    game.click((300, 100))
    game.step(3)
    assert (game["count(box)"], game["first(box).id"]) == (1, 2)


def test_other_mouse_buttons_pick_nothing():
    game = play(f"{BASE}scenes.play.spawn.box = 1\n{PICK}")
    game.point((100, 100))
    game.tap("mouse-right")
    game.step()
    assert game["picked"] == 0


def test_a_prefab_with_no_shape_is_a_fault():
    (fault,) = faults('prefabs.ghost = {}\nscenes.play.rules.boo = { on = "click(ghost)", do = "destroy(ghost)" }')
    assert "no shape to click" in str(fault)
