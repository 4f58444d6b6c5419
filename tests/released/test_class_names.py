"""The first release named a plugin's components after their classes, in its saves and in its hashes."""

import json
from contextlib import closing
from pathlib import Path

import pytest

from tomlplay.base.limits import Limits
from tomlplay.persistence.replays.playback import Playback
from tomlplay.persistence.saves.files import Save, read_save, save_bytes
from tomlplay.persistence.state import hash_of, state_of
from tomlplay.runtime.scripts.reading import Script, read_script
from tomlplay.testing import load, play

FOLDER = Path(__file__).parent / "0.1.0" / "class-names"
GAME, PLUGIN = ((FOLDER / "gusts" / name).read_text("utf-8") for name in ("game.toml", "gusts.py"))


@pytest.mark.parametrize(("name", "ticks"), [("gusts", 130), ("gusts-resumed", 260)])
def test_a_replay_passes_its_checkpoints(name, ticks):
    script = read_script(FOLDER / f"{name}.toml", Limits())
    with closing(Playback(load(FOLDER / "gusts"), script)) as show:
        show.finish()
        assert (show.failures, show.tick) == ([], ticks) and sum(cue.kind == "hash" for cue in script.cues) > 2


def test_a_replay_of_another_run_still_fails():
    with closing(Playback(load(FOLDER / "gusts"), read_script(FOLDER / "gusts.toml", Limits()), seed=2)) as show:
        assert "differs from the recording" in show.failures[0].message


def test_a_save_opens_whole():
    then = json.loads((FOLDER / "gusts.json").read_text("utf-8"))
    with closing(Playback(load(FOLDER / "gusts"), Script(), save=read_save(FOLDER / "gusts.save", Limits()))) as show:
        now = state_of(show.game)
        assert show.differences == [] and now["entities"] == then["entities"]
        assert now["hash"] == play(FOLDER / "gusts", seed=1).step(130).state["hash"]


def test_renaming_classes_keeps_saves_and_hashes():
    named = PLUGIN.replace("add_resource(Log)", 'add_resource(Log, name="log")')
    renamed = named.replace("Wind", "Breeze").replace("Gust", "Wind").replace("Log", "Diary")
    before, after = (play(GAME, files={"gusts.py": text}).step(60).game for text in (named, renamed))
    assert hash_of(before) == hash_of(after) == hash_of(play(FOLDER / "gusts").step(60).game)
    after.step()
    assert Save(save_bytes(before), "save", Limits()).resume(after) == [] and hash_of(after) == hash_of(before)
    assert after.plan.app.components["tremor"].__name__ == "Shake"
