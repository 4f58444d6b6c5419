"""Too slow for every run: `.ci/release` runs it."""

import shutil

from support import ROOT, Window
from support.installs import build_wheel, install, run

GAME = """
game = { title = "Exported", size = [320, 240], plugins = ["breeze", "tint.py"] }
input.go = "space"
prefabs.dot = { position = [160, 120], sprite = { shape = "box", size = 100, color = "red" } }
scenes.play.spawn.dot = 1
scenes.play.ui.label.text = "Hello"
scenes.play.rules.go = { on = "press(go)", each = "dot", do = ["dot.sprite.color = tint()", "sound('ui/click.wav')"] }
"""
FALL = """
game.plugins = ["rigid"]
scenes.play.spawn.crate = 1
[prefabs.crate]
rigid = {}
position = [400, 100]
acceleration = [0, 900]
collider.size = 100
sprite.color = "red"
edges = "clamp"
"""
TINT = """
import colorsys  # which the engine does not import

def tint() -> str:
    return "#%02x%02x%02x" % tuple(round(255 * part) for part in colorsys.hsv_to_rgb(1 / 3, 1, 1))

def plugin(app):
    app.add_function("tint", tint)
"""


def test_an_exported_game_with_plugins_plays_in_a_real_window(tmp_path, display):
    wheel = build_wheel(ROOT, tmp_path / "wheels")
    tomlplay = install(tmp_path / "environment", f"{wheel}[export]")
    run(tomlplay, "new", "breeze", "--plugin", cwd=tmp_path)
    run(tomlplay.with_stem("python"), "-m", "pip", "install", "--quiet", tmp_path / "breeze")
    (tmp_path / "my game").mkdir()
    (tmp_path / "my game" / "game.toml").write_text(GAME, "utf-8")
    (tmp_path / "my game" / "tint.py").write_text(TINT, "utf-8")
    run(tomlplay, "export", "my game", "--allow-plugins", "--set", "game.title=Frozen", cwd=tmp_path)
    moved = shutil.move(tmp_path / "dist" / "my game", tmp_path / "elsewhere")
    for folder in ("environment", "my game", "breeze"):
        shutil.rmtree(tmp_path / folder)

    with Window(display, command=[moved / "my-game"]) as window:
        window.wait_until(lambda: window.pixel(*(side // 2 for side in window.size)) == (255, 0, 0), "the red box")
        assert "Frozen" in window.title
        window.tap("space")
        window.wait_until(lambda: window.pixel(*(side // 2 for side in window.size)) == (0, 255, 0), "the green box")
        assert window.output == ""


def test_an_exported_game_has_its_rigid_bodies(tmp_path, display):
    tomlplay = install(tmp_path / "environment", f"{build_wheel(ROOT, tmp_path / 'wheels')}[export,physics]")
    (tmp_path / "fall.toml").write_text(FALL, "utf-8")
    run(tomlplay, "export", "fall.toml", cwd=tmp_path)
    shutil.rmtree(tmp_path / "environment")

    with Window(display, command=[tmp_path / "dist/fall/fall"]) as window:
        window.wait_until(lambda: window.pixel(window.size[0] // 2, window.size[1] - 5) == (255, 0, 0), "the landing")
        assert window.output == ""
