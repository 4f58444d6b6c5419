"""Too slow for every run: `python start.py --test tests/soaks` runs it."""

import random
import wave

import pytest
import tomli

from support import Window, cli
from support.sample import BUNDLED_GAMES, write_game

KEYS = ("Left", "Right", "Up", "Down", "space", "a", "d", "Tab")
SIDES = (1, 2, 37, 400, 900)

NOISE = """
prefabs.bell.vars.file = "{index}.wav"
scenes.play.spawn.bell = 500
scenes.play.music.track = "0.wav"
scenes.play.rules.ring = { on = "tick", each = "bell", do = "sound(bell.file)" }
scenes.play.rules.end = { on = "every(2)", do = ["print('rang')", "quit()"] }
"""


@pytest.mark.parametrize("name", BUNDLED_GAMES)
def test_a_game_bears_resizing_and_losing_the_focus_and_replays_exactly(display, tmp_path, name):
    chance, replay = random.Random(name), tmp_path / "replay.toml"
    with Window(display, "play", name, "--seed", 1, "--record", replay) as window:
        window.wait_until(lambda: len(window.grab().getcolors(1 << 24)) > 20, "a picture")
        window.tap("Return", "space")
        for _ in range(12):
            window.press(key := chance.choice(KEYS))
            window.resize(chance.choice(SIDES), chance.choice(SIDES))
            window.point(*(chance.randrange(side) for side in window.size))
            window.unfocus()
            window.release(key)
            window.focus()
        window.resize(640, 480)
        window.wait_until(lambda: len(window.grab().getcolors(1 << 24)) > 20, "the picture to come back")
        window.process.terminate()
        assert (window.wait_for_exit(), window.output) == (0, "")
    steps = tomli.loads(replay.read_text(encoding="utf-8"))["steps"]
    assert any("hash" in step for step in steps) and any("release" in step for step in steps)
    done = cli("run", name, "--script", replay)
    assert done.returncode == 0, done.stderr


def test_500_different_sounds_in_every_tick(display, openal, tmp_path):
    for index in range(500):
        with wave.open(str(tmp_path / f"{index}.wav"), "wb") as file:
            file.setparams((1, 2, 8000, 0, "NONE", ""))
            file.writeframes(random.Random(index).randbytes(16_000))
    with Window(display, "play", write_game(tmp_path, NOISE)) as window:
        assert (window.wait_for_exit(), window.output) == (0, "rang\n")
