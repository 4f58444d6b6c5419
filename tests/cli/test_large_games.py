"""What the commands and the window do with a game that is too large, for its limits or for the computer."""

import json

import pytest

from support import cli
from support.stages import Desk
from tomlplay import Fault
from tomlplay.base.limits import Limits
from tomlplay.cli import main
from tomlplay.persistence import state
from tomlplay.persistence.replays import recorder, rewind
from tomlplay.persistence.saves import files
from tomlplay.player.launcher.catalog import score_text
from tomlplay.systems.ui.state import Tree
from tomlplay.testing import play

CELLS = "".join(f"prefabs.cell.vars.v{n} = '{{random(0, 1)}}'\n" for n in range(50)) + "scenes.play.spawn.cell = 1000"
EARNING = """
vars.coins = 0
stored.vars = ["coins"]
scenes.play.rules.earn = { on = "tick", do = "coins += 1" }
"""


@pytest.fixture
def game(tmp_path):
    (tmp_path / "game.toml").write_text(EARNING)
    return tmp_path / "game.toml"


def exhausted(*arguments, **keywords):
    raise MemoryError


def test_a_save_is_written_only_if_it_will_load(game):
    game.write_text(CELLS)
    save = game.with_name("cells.save")
    refused = cli("run", game, "--ticks=0", "--save", save, "--limit=memory=1600000")
    assert refused.returncode == 1 and "--limit memory=" in refused.stderr and not save.exists()
    enough = ["--ticks=0", "--limit=memory=3000000", "--limit=entities=1000", "--limit=total-bytes=100000"]
    saved = cli("run", game, *enough, "--save", save)
    assert saved.returncode == 0
    assert cli("run", game, *enough, "--load", save).stdout == saved.stdout


def test_a_slot_is_written_only_if_it_will_load_beside_the_running_game(game):
    game.write_text(CELLS)
    for memory, said in (2_200_000, "loading this save"), (3_000_000, "Loaded"):
        with Desk.playing(game, limits=Limits(memory=memory)) as desk:
            desk.tap("f5", "f9")
            assert said in desk.text and not desk.stage.error


def test_a_command_that_runs_out_of_memory_says_so(game, monkeypatch, capsys):
    monkeypatch.setattr(state, "digest", exhausted)
    assert main(["run", str(game), "--ticks=1"]) == 1
    assert capsys.readouterr().err.startswith("tomlplay: error: there is not enough memory")


def test_a_system_that_runs_out_of_memory_is_a_fault_with_its_tick(monkeypatch):
    running = play("scenes.play.ui.note.text = 'hello'").step(2)
    monkeypatch.setattr(Tree, "show", exhausted)
    with pytest.raises(Fault, match="not enough memory") as caught:
        running.game.paint()
    assert caught.value.notes == ["at tick 2, in the scene 'play'"]


def test_the_window_stops_and_keeps_what_was_earned(game, monkeypatch):
    with monkeypatch.context() as patch, Desk.playing(game) as desk:
        for module, name in (rewind, "to_bytes"), (rewind, "from_bytes"), (recorder, "digest"), (files, "compress"):
            patch.setattr(module, name, exhausted)
        desk.tap("f5")
        assert "not enough memory" in desk.text and not desk.stage.error
        desk.frames(40)
        assert "not enough memory" in desk.stage.error.fault.message
    assert json.loads(cli("run", game, "--ticks=0", "--json").stdout)["vars"]["coins"] == 30


def test_the_summary_and_the_launcher_round_numbers_and_json_does_not(game):
    game.write_text("vars.a = '{0.1 + 0.2}'\nscenes.play = {}")
    assert cli("run", game, "--ticks=0").stdout.endswith("  a = 0.3\n")
    assert json.loads(cli("run", game, "--ticks=0", "--json").stdout)["vars"]["a"] == 0.1 + 0.2
    assert list(map(score_text, (1000.125, -0.001, 1200.0))) == ["1,000.13", "0", "1,200"]
