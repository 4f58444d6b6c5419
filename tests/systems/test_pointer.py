import itertools

import numpy as np
import pytest
from PIL import Image

from tomlplay.cli import main
from tomlplay.frontends.desktop.offscreen import Offscreen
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


@pytest.mark.parametrize(
    ("more", "point", "expected"),
    [
        ("sprite = { size = [200, 20], angle = 90 }", (400, 220), 1),
        ("sprite = { size = [200, 20], angle = 90 }", (480, 300), 0),
        ("sprite = { size = 30, offset = [0, 60] }", (400, 360), 1),
        ("sprite = { size = 30, offset = [0, 60] }", (400, 300), 0),
        ("sprite = { size = 30, visible = false }", (400, 300), 0),
        ("sprite = { size = 30, opacity = 0 }", (400, 300), 1),
        ("sprite = { size = 30, offset = [0, 60] }, collider.size = 30", (400, 300), 1),
        ("sprite = { size = 30, offset = [0, 60] }, collider.size = 30", (400, 360), 0),
    ],
)
def test_a_click_follows_the_sprite_unless_there_is_a_collider(more, point, expected):
    prefab = f"prefabs.one = {{ extends = 'thing', position = [400, 300], {more} }}\n"
    assert picked("one = 1", point, prefab + PICK) == expected


@pytest.mark.parametrize("shape", ["collider.size = 100", "sprite.size = 100"])
@pytest.mark.parametrize("edges", ["seamless", "wrap"])
def test_each_part_of_a_seamless_entity_takes_clicks(shape, edges):
    prefab = f"prefabs.rock = {{ extends = 'thing', position = [795, 10], edges = '{edges}', {shape} }}\n"
    hits = [picked("rock = 1", point, prefab + PICK) for point in ((790, 5), (20, 5), (790, 590), (20, 590), (50, 5))]
    assert hits == [1, *[edges == "seamless"] * 3, 0]


@pytest.mark.parametrize(
    "prefab",
    [
        "sprite = { size = [30, 8], angle = 33, scale = -1.5, offset = [5, -4] }",
        "sprite = { size = [30, 8], angle = 20, turn = 'rotate' }, facing = [1, -2]",
        "sprite = { size = [14, 8], offset = [9, 0], turn = 'flip', flip_y = true }, facing = [-1, 0]",
        "sprite = { size = [34, 16], shape = 'circle', angle = -60 }",
        "sprite = { size = 16, radius = 7, scale = 2 }",
        "sprite = { image = 'white.png', sheet = [3, 2], frame = 4, angle = 45 }",
        "sprite = { size = [30, 8], angle = 70, offset = [22, 24] }, edges = 'seamless'",
    ],
)
def test_clicks_land_on_just_the_pixels_that_are_drawn(prefab, tmp_path, headless_gl):
    Image.new("RGB", (60, 24), "white").save(tmp_path / "white.png")
    (tmp_path / "game.toml").write_text(f"""
        game.size = [100, 100]
        vars.hits = 0
        prefabs.thing = {{ position = [25, 25], {prefab} }}
        [scenes.play]
        size = [50, 50]
        view.size = [100, 100]
        camera.zoom = 2
        spawn.thing = 1
        rules.pick = {{ on = "click(thing)", do = "hits += 1" }}""")
    game = play(tmp_path).step()
    with Offscreen(game.game.plan.find_asset) as screen:
        light = np.asarray(screen.render(game.canvas()))[..., 0]
    expected = 0
    for x, y in itertools.product(range(1, 100, 5), repeat=2):
        around = light[y - 1 : y + 1, x - 1 : x + 1]
        if around.min() == 255 or around.max() == 0:
            expected += bool(around.max())
            game.click((x / 2, y / 2))
            assert game.step(2)["hits"] == expected, (x, y)
    assert expected > 8


RIGHT = """scenes.play.rules.other = { on = "click(box, button='right')", do = "picked = -box.id" }\n"""


@pytest.mark.parametrize(("button", "expected"), [("left", 2), ("right", -1), ("middle", 0)])
def test_each_button_picks_among_the_prefabs_of_its_own_rules(button, expected):
    game = play(BASE + "scenes.play.spawn = { box = 1, card = 1 }\n" + PICK + RIGHT)
    assert game.click((100, 100), button).step(2)["picked"] == expected


def test_button_alone_is_still_a_name_for_the_entity():
    rule = 'scenes.play.rules.pick = { on = "click(button=box)", do = "picked = button.id" }'
    assert picked("box = 1", (100, 100), rule) == 1


@pytest.mark.parametrize(
    ("written", "message"),
    [("button='rihgt'", "no button called 'rihgt'"), ("buton='right'", "no option 'buton'"), ("1, 2", "click(prefab)")],
)
def test_a_wrong_button_is_refused(written, message):
    (fault,) = faults(BASE + "scenes.play.spawn.box = 1\n" + RIGHT.replace("button='right'", written))
    assert message in fault.message


def test_a_script_clicks_with_another_button(tmp_path):
    (tmp_path / "game.toml").write_text(BASE + "scenes.play.spawn.box = 1\n" + RIGHT)
    script = tmp_path / "script.toml"
    steps = 'steps = [{ tick = 1, click = [100, 100], button = "%s" }, { tick = 2, expect = "picked == -1" }]'
    for button, passes in ("right", True), ("left", False), ("top", False):
        script.write_text(steps % button)
        assert (main(["run", str(tmp_path / "game.toml"), "--script", str(script)]) == 0) == passes


@pytest.mark.parametrize("copies", [1, 30])
def test_hovered_is_true_of_everything_under_the_pointer(copies):
    game = play(
        f"{BASE}scenes.play.spawn = {{ box = {copies}, card = {copies}, thing = 1 }}\n"
        'scenes.play.rules.reset = { on = "tick", do = "picked = 0" }\n'
        'scenes.play.rules.count = { on = "tick", each = "thing", when = "hovered(thing)", do = "picked += 1" }'
    )
    counts = [game.point(point).step()["picked"] for point in [(100, 100), (135, 100), (100, 115), (300, 300)]]
    assert counts == [2 * copies, copies, copies, 0]
