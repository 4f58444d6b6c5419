"""No output replaces a file that is not of its own kind."""

import pytest
from PIL import Image

from support.processes import ROOT, cli_here
from support.sample import write_game
from support.stages import Desk
from tomlplay import Fault
from tomlplay.persistence.outputs import REPLAY, may_write

GAME = "game.size = [32, 32]\nscenes.play = {}"
OUTPUTS = {
    "a.save": ["run", "GAME", "--save"],
    "a.png": ["run", "GAME", "--screenshot"],
    "a.jpg": ["run", "GAME", "--screenshot"],
    "a.webp": ["run", "GAME", "--screenshot"],
    "a.gif": ["run", "GAME", "--gif"],
    "a.json": ["schema", "--output"],
    "a.md": ["schema", "--reference", "--output"],
}


@pytest.fixture
def write(tmp_path, headless_gl):
    game = write_game(tmp_path / "game", GAME)
    return lambda name, path: cli_here(*(game if word == "GAME" else word for word in OUTPUTS[name]), path)


@pytest.mark.parametrize("name", OUTPUTS)
def test_an_output_replaces_an_empty_file_or_an_earlier_one(tmp_path, write, name):
    (path := tmp_path / name).touch()
    assert [write(name, path).returncode for _ in range(2)] == [0, 0]
    assert path.stat().st_size


@pytest.mark.parametrize("name", OUTPUTS)
def test_and_nothing_else(tmp_path, write, name):
    others = {
        "mod.toml": b"[vars]\ngoal = 10\n",
        "notes.md": b"# Reference\n\nMine.",
        "data.json": b'{"title": "Mine"}',
    }
    for other, content in others.items():
        (tmp_path / other).write_bytes(content)
    for art in "art.png", "art.gif":
        Image.new("RGB", (4, 4)).save(tmp_path / art)
    write(other_kind := "a.gif" if name == "a.save" else "a.save", tmp_path / other_kind)
    for path in (tmp_path / other for other in (*others, "art.png", "art.gif", other_kind)):
        before, done = path.read_bytes(), write(name, path)
        assert (done.returncode, path.read_bytes()) == (1, before)
        assert f"'{path}' is already there" in done.stderr


def test_a_recording_replaces_a_recording_but_no_script_or_mod(tmp_path):
    game = write_game(tmp_path / "game", GAME)
    for _ in range(2):
        with Desk.playing(game, record=tmp_path / "run.toml", reload=False) as desk:
            desk.frames(2)
    assert "ticks = 2" in (tmp_path / "run.toml").read_text("utf-8")
    for text in 'steps = [{ tick = 1, tap = "a" }]', "[vars]\nformat = 1":
        (tmp_path / "mine.toml").write_text(text, "utf-8")
        with pytest.raises(Fault, match="is not a replay"):
            Desk.playing(game, record=tmp_path / "mine.toml", reload=False)
        assert (tmp_path / "mine.toml").read_text("utf-8") == text
    assert all(may_write(path, REPLAY) for path in ROOT.glob("tests/released/*/runs/*.toml"))


def test_sim_writes_beside_a_file_that_is_in_its_way(tmp_path):
    game = write_game(
        tmp_path, 'vars.n = 0\nscenes.play.rules.slip = { on = "tick", do = "n /= n" }', {"seed-0.toml": "#"}
    )
    for _ in range(2):
        cli_here("sim", game, "--runs", 1, "--replays", tmp_path)
    assert sorted(path.name for path in tmp_path.glob("seed*")) == ["seed-0-2.toml", "seed-0.toml"]
    assert (tmp_path / "seed-0.toml").read_text("utf-8") == "#"
