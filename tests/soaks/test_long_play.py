"""Too slow for every run: `python start.py --test tests/soaks` runs it."""

import random
import subprocess
import sys
import time

import pytest

from support import cli, wait_until
from support.sample import BUNDLED_GAMES, bundled, play_randomly, write_game
from tomlplay.base.limits import Limits
from tomlplay.persistence.saves.files import read_save
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.runtime.game import Game
from tomlplay.runtime.load import load_game

SAVER = """
import sys
from pathlib import Path
from tomlplay.runtime.game import Game
from tomlplay.runtime.load import load_game
from tomlplay.persistence.saves.files import save_bytes
from tomlplay.persistence.outputs import write_file

game = Game(load_game(sys.argv[1]))
saves = [game.step() or save_bytes(game) for _ in range(2)]
while True:
    for save in saves:
        write_file(Path(sys.argv[2]), save, "save")
        Path(sys.argv[3]).touch()
"""


@pytest.mark.parametrize("name", BUNDLED_GAMES)
def test_1000_runs_of_random_input_end_with_no_fault(name, tmp_path):
    done = cli("sim", name, "--runs", 1000, "--ticks", 1800, "--replays", tmp_path, timeout=None)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", BUNDLED_GAMES)
def test_an_hour_of_play_ends_with_no_fault(name):
    game = Game(bundled(name))
    for second in range(3600):
        before = take(game)
        play_randomly(round(game.plan.tick_rate), game, seed=second)
        game.paint()
        if game.run.finished:
            restore(game, before)
    assert game.run.tick > 3000 * game.plan.tick_rate


def test_50_kills_during_saves_leave_a_whole_save(tmp_path):
    folder = write_game(tmp_path / "game", 'prefabs.dot.position = "{random_point()}"\nscenes.play.spawn.dot = 20000')
    game, save, running = Game(load_game(folder)), tmp_path / "saves" / "a.save", tmp_path / "running"
    delays = random.Random(0)
    for _ in range(50):
        running.unlink(missing_ok=True)
        with subprocess.Popen([sys.executable, "-c", SAVER, folder, save, running]) as saver:
            try:
                wait_until(running.exists, "the first save")
                time.sleep(delays.uniform(0, 0.02))
            finally:
                saver.kill()
        read_save(save, Limits()).resume(game)
        assert game.run.tick in (1, 2) and len(list(save.parent.iterdir())) <= 2
