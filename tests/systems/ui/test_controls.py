"""Controls, as a player works them with a mouse, a keyboard and a gamepad."""

import pytest

from tomlplay.ecs.hooks import find_button
from tomlplay.playing import InputEvent
from tomlplay.testing import play

MENU = """
vars = { chosen = "", wall = false, speed = 5, changes = 0 }
input.jump = ["up", "down", "space", "enter", "pad-a"]
scenes.menu.rules.jump = { on = "press(jump)", do = "chosen = 'jumped'" }
[scenes.menu.ui.menu.items]
a = { text = "A", do = "chosen += 'a'", focus = true }
off = { text = "Off", do = "chosen += 'off'", enabled = "speed > 99", hotkey = "o" }
pair.type = "row"
pair.items.b = { text = "B", do = "chosen += 'b'" }
pair.items.c = { text = "C", do = "chosen += 'c'", hotkey = "3" }
wall = { type = "toggle", text = "Wall", var = "wall" }
speed = { type = "slider", text = "Speed", var = "speed", min = 1, max = 10, step = 1, do = "changes += 1" }
"""
HUD = """
vars = { pressed = 0, released = 0, held_for = 0, paused = false, asking = false }
input.act = ["left", "down", "space", "enter", "mouse-left", "p"]
[scenes.play]
rules.press = { on = "press(act)", do = "pressed += 1" }
rules.release = { on = "release(act)", do = "released += 1" }
rules.hold = { on = "tick", when = "held(act)", do = "held_for += 1" }
ui.pause = { text = "Pause", do = "paused = not paused" }
ui.panel = { position = [400, 500], size = 50, background = "red" }
ui.glass = { position = [600, 500], size = 50, background = "red", click_through = true }
ui.words = { position = [200, 500], text = "Click to start" }
ui.ask = { type = "dialog", when = "asking", items.no = { text = "No", do = "asking = false" } }
"""
FORM = """
vars = { name = "Nexus", started = "", pressed = 0, open = true }
input.act = ["p", "n", "space", "left"]
[scenes.menu]
rules.press = { on = "press(act)", do = ["pressed += 1", "open = true"] }
rules.hold = { on = "tick", when = "held(act)", do = "pressed += 1" }
[scenes.menu.ui.form]
when = "open"
items.name = { type = "field", text = "Name", var = "name", focus = true }
items.go = { text = "Go", do = "started = name", hotkey = "g" }
"""


def tap(game, *keys):
    for key in keys:
        game.tap(key)
        game.step()


def click(game, *targets):
    for target in targets:
        game.click(target)
        game.step()


def write(game, text):
    game.type(text)
    game.step()


def send(game, *events):
    """Events that arrive together, as those of one key do from a window."""
    for kind, key in events:
        game.game.send(InputEvent(kind, key))
    game.step()


def seen(game):
    return game["pressed"], game["released"], game["held_for"]


@pytest.mark.parametrize(
    ("keys", "chosen"),
    [
        (["enter", "space", "pad-a"], "aaa"),
        (["down", "enter", "right", "enter", "right", "enter"], "bcb"),
        (["pad-down", "pad-stick-up", "pad-a"], "a"),
        (["tab", "tab", "enter"], "c"),
        (["up", "down", "enter"], "a"),
        (["3", "o"], "c"),
    ],
)
def test_keys_work_a_menu_and_never_reach_its_rules(keys, chosen):
    game = play(MENU)
    tap(game, *keys)
    assert game["chosen"] == chosen


def test_shift_and_tab_go_back_and_a_held_arrow_repeats():
    game = play(MENU)
    game.press("shift")
    tap(game, "tab")
    game.step()
    game.release("shift")
    game.press("right")
    game.step(20)
    assert game["speed"] == 6
    game.step(60)
    assert (game["speed"], game["changes"]) == (10, 5)


def test_the_mouse_works_buttons_toggles_and_sliders():
    game = play(MENU)
    click(game, "B", "Off", "Wall")
    assert (game["chosen"], game["wall"]) == ("b", True)
    game.point(find_button(game.world, "Speed"))
    game.press("mouse-left")
    game.step()
    for x, speed in ((0, 1), (800, 10)):
        game.point((x, 590))
        game.step()
        assert game["speed"] == speed
    game.release("mouse-left")
    game.step()
    game.point((0, 0))
    game.step(2)
    assert game["speed"] == 10


def test_buttons_take_no_keys_from_a_game_in_play():
    game = play(HUD)
    click(game, "Pause")
    tap(game, "space", "down", "enter", "left")
    assert (game["pressed"], game["paused"]) == (4, True)
    tap(game, "tab", "enter")
    assert (game["pressed"], game["paused"]) == (4, False)
    tap(game, "left", "enter")
    assert (game["pressed"], game["paused"]) == (6, False)


def test_a_stray_arrow_in_play_gives_no_button_the_focus_and_tab_stops_no_held_key():
    game = play(HUD, sets=["prefabs.ship={}", "scenes.play.spawn.ship=1"])
    tap(game, "up", "space")
    assert (game["pressed"], game["paused"]) == (1, False)
    game.press("left").step().press("tab").step(9)
    assert game["held_for"] == 10


@pytest.mark.parametrize(("point", "reaches"), [((30, 30), 0), ((400, 500), 0), ((600, 500), 1), ((200, 500), 1)])
def test_a_click_on_a_widget_is_neither_pressed_nor_held_nor_released(point, reaches):
    game = play(HUD)
    game.point(point)
    game.press("mouse-left")
    game.step(5)
    game.release("mouse-left")
    game.step(2)
    assert tuple(map(bool, seen(game))) == (bool(reaches),) * 3


def test_a_click_on_bare_text_picks_no_entity():
    game = play("""
        prefabs.ship = { position = [400, 300], collider.size = 400 }
        [scenes.play]
        spawn.ship = 1
        ui.words = { text = "Score", anchor = "center" }
        rules.pick = { on = "click(ship)", do = "destroy(ship)" }
    """)
    click(game, (400, 300))
    assert game["count(ship)"] == 1
    click(game, (400, 400))
    assert game["count(ship)"] == 0


def test_a_dialog_takes_everything_until_it_closes():
    game = play(HUD)
    game.press("left")
    game.step()
    game.do("asking = true")
    before = seen(game)
    tap(game, "p")
    click(game, "Pause", (700, 100))
    assert seen(game) == before and not game["paused"]
    tap(game, "enter")
    game.step()
    assert not game["asking"] and game["pressed"] == before[0] and game["held_for"] > before[2]


def test_a_field_takes_any_script_and_commits_only_when_done():
    game = play(FORM)
    write(game, "Zoe\u0308 \x1b\u202e東京 {name}")
    assert game["name"] == "Nexus" and "Zoë 東京 {name}" in game.text
    tap(game, "enter")
    assert game["name"] == "Zoë 東京 {name}"


@pytest.mark.parametrize(
    ("leave", "name"),
    [(lambda g: tap(g, "tab"), "Ada"), (lambda g: click(g, (700, 500)), "Ada"), (lambda g: tap(g, "escape"), "Nexus")],
)
def test_leaving_a_field_keeps_the_text_and_escape_drops_it(leave, name):
    game = play(FORM)
    write(game, "Ada ")
    leave(game)
    tap(game, "backspace")
    assert game["name"] == name and name in game.text
    write(game, "Eve")
    assert game["name"] == name and "Eve" in game.text, "typing returns to the field"


def test_a_button_sees_what_was_typed():
    game = play(FORM)
    write(game, "Ada")
    click(game, "Go")
    assert game["started"] == "Ada"


def test_a_script_can_click_and_type_in_one_tick_and_the_text_can_enable_a_button():
    game = play(FORM, sets=["scenes.menu.ui.form.items.go.enabled='name == \"Ada\"'"])
    game.click((700, 500)).step().click("Name").type("Ada").step().click("Go").step()
    assert game["started"] == "Ada"


def test_a_menu_can_leave_the_keyboard_to_its_hotkeys():
    game = play(MENU, sets=["scenes.menu.ui.menu.keyboard=false", "scenes.menu.rules.jump=false"])
    tap(game, "down", "enter", "3", "pad-a")
    assert game["chosen"] == "ca"


def test_editing_keys_and_a_gamepad_change_the_text():
    game = play(FORM)
    tap(game, "end", "backspace", "left", "left", "delete")
    write(game, "X")
    tap(game, "home", "delete", "pad-right", "pad-rb", "pad-right", "pad-left", "pad-a")
    assert game["name"] == "eXuB"


def test_typing_fires_no_hotkey_or_action():
    game = play(FORM)
    for key in "pgpp":
        send(game, ("press", key), ("text", key))
        game.step()
        send(game, ("release", key))
    send(game, *[(kind, "p") for kind in ("press", "text", "release", "press", "text")])
    game.step()
    tap(game, "enter")
    assert (game["name"], game["pressed"], game["started"]) == ("pgpppp", 0, "")


def test_a_field_does_not_get_the_key_that_opened_it_even_if_that_is_held():
    game = play(FORM, sets=["vars.open=false"])
    send(game, ("press", "n"), ("text", "n"))
    send(game, ("text", "n"))
    assert "Nexus" in game.text
    send(game, ("release", "n"), ("press", "n"), ("text", "n"))
    assert "n" in game.text


@pytest.mark.parametrize(("keys", "length"), [("", 256), ("max_length = 20", 20), ("max_length = 999", 256)])
def test_typed_text_stops_at_its_limit(keys, length):
    game = play(f'vars.name = ""\n[scenes.menu.ui.name]\ntype = "field"\nvar = "name"\n{keys}')
    write(game, "x" * 200)
    write(game, "y" * 200)
    tap(game, "enter")
    assert game["name"] == ("x" * 200 + "y" * 200)[:length]


def test_the_escape_that_drops_an_edit_is_no_hotkey():
    game = play("""vars.name = "Ada"
    scenes.title.ui.name = { type = "field", var = "name", focus = true }
    scenes.title.ui.quit = { text = "Quit", do = "quit()", hotkey = "escape", anchor = "bottom" }""")
    assert not game.type("x").step().tap("escape").step().game.run.finished and game["name"] == "Ada"
    assert game.tap("escape").step().game.run.finished
