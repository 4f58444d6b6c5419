"""Saves, replays and hashes that a release wrote. Each folder here is that release's own work, and never changes."""

import base64
import json
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

from tomlplay.base.limits import Limits
from tomlplay.persistence.replays.playback import Playback
from tomlplay.persistence.saves.files import read_save
from tomlplay.persistence.saves.packing import decompress
from tomlplay.persistence.saves.rules import game_with_rules
from tomlplay.persistence.state import state_of
from tomlplay.runtime.scripts.reading import Script, read_script
from tomlplay.testing import load, play

RELEASE = Path(__file__).parent / "0.1.0"
HASHES = tomllib.loads((RELEASE / "hashes.toml").read_text("utf-8"))
BUNDLED = sorted({path.stem for path in RELEASE.glob("runs/*.save")} - HASHES.keys())


def game_of(name):
    return load(RELEASE / "games" / name if name in HASHES else name)


def script_of(name):
    return read_script(RELEASE / "runs" / f"{name}.toml", Limits())


def as_released(name):
    """A bundled game changes from release to release, so its replay is played in the rules that it holds."""
    if name in HASHES:
        return game_of(name)
    return game_with_rules(game_of(name), decompress(base64.b64decode(script_of(name).header["rules"]), 1 << 24))


def released_state(name):
    return json.loads((RELEASE / "runs" / f"{name}.json").read_text("utf-8"))


def assert_ends_as_released(game, name):
    then, now = released_state(name), state_of(game)
    assert {key: now[key] for key in then} == then


@pytest.mark.parametrize("name", HASHES)
def test_a_small_game_keeps_its_hash(name):
    assert play(game_of(name), seed=7).step(300).state["hash"] == HASHES[name]


@pytest.mark.parametrize("name", [*HASHES, *BUNDLED])
def test_a_replay_plays_as_it_was_recorded(name):
    with closing(Playback(as_released(name), script_of(name))) as show:
        show.finish()
        assert show.failures == []
        assert_ends_as_released(show.game, name)


@pytest.mark.parametrize("name", HASHES)
def test_a_replay_that_starts_from_a_snapshot_does_too(name):
    with closing(Playback(game_of(name), script_of(f"{name}-resumed"))) as show:
        assert show.tick > 0
        show.finish()
        assert (show.failures, show.tick) == ([], show.script.header["ticks"])


@pytest.mark.parametrize("name", HASHES)
def test_a_save_opens_whole(name):
    save = read_save(RELEASE / "runs" / f"{name}.save", Limits())
    with closing(Playback(game_of(name), Script(), save=save)) as show:
        assert_ends_as_released(show.game, name)


@pytest.mark.parametrize("name", BUNDLED)
def test_a_save_of_a_bundled_game_opens_in_that_game_as_it_is_today(name):
    save = read_save(RELEASE / "runs" / f"{name}.save", Limits())
    with closing(Playback(game_of(name), Script(), save=save, ticks=60)) as show:
        then, now = released_state(name), state_of(show.game)
        for old, new in zip([then, *then["entities"]], [now, *now["entities"]], strict=True):
            new["vars"] = {var: new["vars"][var] for var in old["vars"]}  # the game may have gained some
        assert {key: now[key] for key in then} == then
        show.finish()
        assert show.tick == 960
