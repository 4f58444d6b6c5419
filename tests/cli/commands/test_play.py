"""`tomlplay play` in a real window, with real keys."""

import json

import numpy as np
import pytest
import tomli
from PIL import Image

from support import ROOT, Window, cli
from support.stages import BOX, edit
from tomlplay.userdata import game_folder

GAMES = sorted(path.parent.name for path in ROOT.glob("games/*/game.toml"))
_OPENINGS = {"snake": ["1", "a", "Return"], "nexus-defense": ["a", "Tab", "Return"]}
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)

_MARKERS = """
[vars]
most_stars = 0
most_bananas = 0

[prefabs.player.sprite]
color = "#ff0000"

[scenes.play.spawn.ahead]
prefab = "star"
position = [800, 350]

[scenes.play.ui.lamp]
anchor = "top-left"
size = 60
background = "{'#00ff00' if score == 20 else '#0000ff'}"
"""


def middle_of_red(window):
    """The x around which pure reds lie, if there are any."""
    pixels = np.asarray(window.grab()).astype(int)
    across = np.nonzero((pixels[..., 0] > 150) & (pixels[..., 1:].max(axis=2) < 10))[1]
    return across.mean() if len(across) > 50 else None


@pytest.fixture
def main(tmp_path):
    path = tmp_path / "box.toml"
    path.write_text(BOX, encoding="utf-8")
    return path


def test_real_keys_move_the_player_and_it_scores(display, tmp_path):
    (tmp_path / "markers.toml").write_text(_MARKERS)
    with Window(display, "play", "pixel-run", "--mod", tmp_path / "markers.toml") as window:
        window.tap("space")
        window.wait_until(lambda: window.pixel(40, 40) == BLUE and middle_of_red(window), "the field")
        assert middle_of_red(window) == pytest.approx(500, abs=10)
        window.press("Right")
        window.wait_until(lambda: window.pixel(40, 40) == GREEN, "the score")
        window.wait_until(lambda: (middle_of_red(window) or 0) > 700, "the player to be seen on the right")
        assert window.output == ""


def test_a_file_is_edited_broken_and_mended_while_the_game_runs(display, main):
    with Window(display, "play", main) as window:
        window.wait_until(lambda: window.pixel(100, 100) == RED)
        empty = window.pixel(320, 440)
        edit(main, "speed = 60", "speed = 20")
        edit(main, "#ff0000", "#fe0000")
        window.wait_until(lambda: window.pixel(100, 100) == (254, 0, 0), "the edit")
        edit(main, "score += 1", "scor += 1")
        window.wait_until(lambda: window.pixel(320, 440) != empty, "the overlay")
        window.press("Right")
        window.wait_until(lambda: middle_of_red(window) > 125, "the old game to move")
        window.release("Right")
        edit(main, "scor += 1", "score += 1")
        window.wait_until(lambda: window.pixel(320, 440) == empty, "the overlay to go")
        assert middle_of_red(window) > 125
        window.tap("q")
        assert window.wait_for_exit() == 0
        assert "did you mean 'score'" in window.output


def test_a_saved_image_shows(display, main):
    edit(main, 'shape = "box", size = 40, color = "#ff0000"', 'image = "box.png", size = 40')
    Image.new("RGB", (8, 8), RED).save(main.with_name("box.png"))
    with Window(display, "play", main) as window:
        window.wait_until(lambda: window.pixel(100, 100) == RED)
        Image.new("RGB", (8, 8), GREEN).save(main.with_name("box.png"))
        window.wait_until(lambda: window.pixel(100, 100) == GREEN)


def test_the_inspector_widens_the_window_and_changes_a_value(display, main):
    edit(main, '"#ff0000"', "\"{'#ff0000' if score < 5 else '#00ff00'}\"")
    with Window(display, "play", main) as window:
        window.tap("F1")
        window.wait_until(lambda: window.size == (1020, 640) and window.pixel(900, 178) != window.pixel(900, 400))
        window.click(900, 178)
        window.tap("7", "Return")
        window.wait_until(lambda: window.pixel(100, 100) == GREEN)
        window.tap("F1")
        window.wait_until(lambda: window.size == (640, 480))


def test_from_the_launcher_to_a_game_and_back(display, home):
    (home / "games").mkdir()
    (home / "games" / "box.toml").write_text(BOX)
    with Window(display) as window:
        window.resize(1280, 960)
        window.tap("Up", "Return")
        window.wait_until(lambda: window.title == "Box" and window.pixel(200, 200) == RED, "the game")
        window.tap("q")
        window.wait_until(lambda: window.title == "tomlplay" and window.size == (1280, 960), "the launcher")
        window.tap("Escape")
        assert window.wait_for_exit() == 0 and window.output == ""
    with Window(display, "play", "box") as window:
        assert window.size == (1280, 960)


def test_files_that_are_dragged_to_the_launcher_are_installed(display, home, tmp_path):
    from support.dragging import drop_on  # which needs X11

    for name in "é #1", "two":
        (tmp_path / f"{name}.toml").write_text(BOX)
    with Window(display) as window:
        assert not drop_on(window, [], ["text/plain"])
        assert drop_on(window, [tmp_path / "é #1.toml"])
        assert drop_on(window, [tmp_path / "two.toml"], ["a", "b", "c", "text/uri-list"])
        window.wait_until((home / "games" / "two" / "game.toml").exists)
        assert (home / "games" / "é #1" / "game.toml").read_text() == BOX and window.output == ""


@pytest.mark.parametrize("game", GAMES)
def test_a_run_recorded_in_a_window_replays_headless_to_the_same_hash(display, tmp_path, game):
    replay = tmp_path / "run.toml"
    with Window(display, "play", game, "--record", replay) as window:
        # Input that all came before the first frame would reach no tick.
        window.wait_until(lambda: len(window.grab().getcolors(1 << 24)) > 20, "the first frame")
        for keys in (_OPENINGS.get(game, ["space"]), ["Left", "space", "Down"], ["Up", "Right"]):
            window.xdotool("key", "--delay", 160, *keys)
            window.point(300 + 10 * len(keys[0]), 300)
        window.click(200, 200)
        window.tap("F4", "F4")
        assert window.wait_for_exit() == 0, window.output
    steps = tomli.loads(replay.read_text(encoding="utf-8"))["steps"]
    assert any("press" in step or "tap" in step for step in steps)
    done = cli("run", game, "--script", replay, "--json")
    assert done.returncode == 0, done.stderr
    state = json.loads(done.stdout)
    assert state["entities"] and state["hash"] == [step["hash"] for step in steps if "hash" in step][-1]


def test_being_told_to_end_keeps_the_last_run(display, main):
    with Window(display, "play", main) as window:
        window.press("Right")
        window.wait_until(lambda: (middle_of_red(window) or 0) > 105)
    state = json.loads(cli("run", main, "--script", game_folder("box") / "last-run.toml", "--json").stdout)
    assert state["entities"][0]["position"][0] > 105


def test_faults_and_wrong_calls_need_no_display(main):
    assert "no display" in cli("play", main).stderr
    assert cli("play", "--record", "run.toml").returncode == 2
    assert "could not be written" in cli("play", main, "--record", main.parent).stderr
    edit(main, "score += 1", "scor += 1")
    done = cli("play", main)
    assert done.returncode == 1 and "box.toml:" in done.stderr


def test_a_replay_plays_in_the_window_with_its_own_changes(display, main):
    replay = main.with_name("replay.toml")
    replay.write_text('set = ["vars.speed=600"]\nsteps = [{ tick = 1, hold = "right", ticks = 20 }]')
    with Window(display, "play", main, "--replay", replay) as window:
        window.wait_until(lambda: window.pixel(282, 100) == window.pixel(318, 100) == RED)
        window.tap("Escape")
        assert window.wait_for_exit() == 0


def test_the_game_waits_while_another_program_has_the_focus(display, main):
    with Window(display, "play", main) as window:
        window.wait_until(lambda: window.pixel(100, 100) == RED)
        empty = window.pixel(320, 450)
        window.unfocus()
        window.wait_until(lambda: window.pixel(320, 450) != empty, "the note")
        window.focus()
        window.wait_until(lambda: window.pixel(320, 450) == empty, "the note to go")


def test_a_recording_never_takes_the_place_of_the_game(tmp_path):
    (main := tmp_path / "game.toml").write_text("[scenes.play]", encoding="utf-8")
    done = cli("play", tmp_path, "--record", main)
    assert done.returncode == 1 and "is not a replay" in done.stderr
    assert main.read_text(encoding="utf-8") == "[scenes.play]"
