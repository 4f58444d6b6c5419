from support.stages import Desk

GAME = """
game.start = "title"
input = { start = ["enter"], left = ["left"], fire = ["space"], map = ["m"], for_a_plugin = ["p"] }
vars.shots = 0
prefabs.hero = { position = [0, 0], keep = true, control.left = "left" }
scenes.title.rules.start = { on = "press(start)", do = "goto(hall)" }
scenes.hall.spawn.hero = 1
scenes.hall.rules.leave = { on = "press(map)", do = "goto(cave)" }
scenes.cave.rules.fire = { on = "press(fire)", do = "shots += 1" }
scenes.pause = { popup.keys = ["escape"], ui.name = { type = "field", var = "name", focus = true }, vars.name = "" }
"""


def test_a_phone_gets_the_actions_of_the_scene_and_a_keyboard_for_a_field(tmp_path):
    (path := tmp_path / "game.toml").write_text(GAME)
    with Desk.playing(path) as desk:
        seen = []
        for key in ("x", "enter", "m", "escape"):
            desk.tap(key)
            desk.frames()
            seen.append((set(desk.stage.bindings) - {"for_a_plugin"}, desk.stage.wants_text))
        assert "for_a_plugin" in desk.stage.bindings
    assert seen == [({"start"}, False), ({"left", "map"}, False), ({"left", "fire"}, False), ({"left", "fire"}, True)]


def test_a_phone_has_no_menu_button_where_it_would_quit():
    with Desk.playing("falling-blocks", reload=False) as desk:
        assert not desk.stage.wants_menu_button
        desk.click("Play")
        assert desk.stage.wants_menu_button
