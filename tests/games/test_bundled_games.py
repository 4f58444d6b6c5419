"""What must hold for every game in games/."""

import json
import os

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from support import cli
from support.sample import BUNDLED_GAMES, bundled, play_randomly, with_rows_reversed
from tomlplay.base.limits import Limits
from tomlplay.cli import main
from tomlplay.persistence.replays.timeline import Timeline
from tomlplay.persistence.saves.files import Save, save_bytes
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.persistence.state import hash_of
from tomlplay.runtime.game import Game

every_game = pytest.mark.parametrize("name", BUNDLED_GAMES)

OLD_CPU = {
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX2 FMA3 AVX512F AVX512_SKX AVX512_ICL AVX512_SPR",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4,-AVX",
}


@every_game
def test_its_own_tests_pass(name, capsys):
    assert main(["test", name]) == 0, capsys.readouterr().err


@every_game
def test_random_input_finds_no_fault(name, tmp_path, capsys):
    options = ["--runs", "2", "--ticks", "600", "--jobs", "1", "--replays", str(tmp_path), "--json"]
    main(["sim", name, *options])
    assert json.loads(capsys.readouterr().out)["faults"] == []


@every_game
@settings(max_examples=4, phases=[Phase.generate])
@given(seed=st.integers(0, 2**32), ticks=st.integers(0, 600))
def test_a_save_at_any_tick_resumes_exactly(name, seed, ticks):
    game = Game(bundled(name), seed)
    play_randomly(ticks, game, seed=seed)
    save = Save(save_bytes(game), name, Limits())
    copy = Game(game.loaded, open_store=lambda: save.stored, started=save.started, enter=False)
    save.resume(copy)
    assert hash_of(copy) == hash_of(game)
    play_randomly(120, game, copy, seed=seed)
    assert hash_of(copy) == hash_of(game)


@every_game
def test_a_long_run_is_the_same_on_an_old_cpu_and_with_another_hash_seed(name, tmp_path):
    """The recording is painted as it is played, as in a window, and the replay is not."""
    line = Timeline(Game(bundled(name), seed=5))
    for stretch in range(30):
        play_randomly(60, line, seed=stretch)
        line.game.paint(0.5)
    other_seed = 2 if os.environ.get("PYTHONHASHSEED") == "1" else 1
    done = cli("run", name, "--script", line.keep_last(tmp_path), env={"PYTHONHASHSEED": other_seed, **OLD_CPU})
    assert done.returncode == 0 and hash_of(line.game) in done.stdout, done.stderr


@every_game
def test_the_order_of_rows_means_nothing(name):
    game, copy = Game(bundled(name), seed=2), Game(bundled(name), seed=2)
    for stretch in range(5):
        restore(copy, with_rows_reversed(take(copy)))
        play_randomly(75, game, copy, seed=stretch)
        assert hash_of(copy) == hash_of(game)
