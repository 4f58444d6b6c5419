"""Widgets with real key presses, and what they leave on disk for the next run."""

from support.window import Window
from tomlplay.userdata import PlayerSettings

GAME = """
include = ["pause-menu.toml", "name-prompt.toml"]
vars.jumps = 0
stored.vars = ["player_name"]
input = { jump = ["space"], name = ["n"] }
window.title = "{player_name}/{jumps}"
scenes.play.rules.ask = { on = "press(name)", do = "push(name_prompt)" }
scenes.play.rules.jump = { on = "press(jump)", do = "jumps += 1" }
"""


def test_a_typed_name_a_volume_and_a_new_key_last_into_the_next_run(display, home, tmp_path):
    path = tmp_path / "game.toml"
    path.write_text(GAME, "utf-8")
    with Window(display, "play", path) as window:
        window.tap("n")
        window.type("Zoë ann")
        window.tap("Return")
        window.wait_until(lambda: window.title == "Zoë ann/0", "the name in the title")
        window.tap("Escape", "Down", "Return", "Left", *["Down"] * 4, "Return", "j", "Escape", "Escape", "space", "j")
        window.wait_until(lambda: window.title == "Zoë ann/1", "a jump by the new key")
        window.tap("Escape", "Up", "Return")
        assert window.wait_for_exit() == 0
    assert PlayerSettings(home).volume("master") == 0.95
    with Window(display, "play", path) as window:
        window.tap("j")
        window.wait_until(lambda: window.title == "Zoë ann/1", "the stored name and key")
