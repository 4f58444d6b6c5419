import hashlib
import random
from contextlib import suppress

import numpy as np
import pytest

from support.sample import SAMPLE, play_randomly, start, write_game
from tomlplay import Fault
from tomlplay.base.limits import Limits
from tomlplay.persistence.outputs import write_file
from tomlplay.persistence.replays.timeline import Timeline
from tomlplay.persistence.saves.files import Save, read_save, save_bytes
from tomlplay.persistence.saves.packing import compress, decompress
from tomlplay.persistence.saves.slots import Slots
from tomlplay.persistence.state import hash_of, state_of
from tomlplay.playing import InputEvent
from tomlplay.runtime.game import Game
from tomlplay.runtime.load import load_game
from tomlplay.testing import play


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A loaded game, and a save of it."""
    game = start(tmp_path_factory.mktemp("saved") / "sample")
    play_randomly(100, game, seed=3)
    return game.loaded, save_bytes(game)


def resume(data, game):
    save = Save(data, "x.save", Limits())
    save.check_owner(game.loaded)
    return save.resume(game)


def refusal(data, game):
    before = hash_of(game)
    with pytest.raises(Fault) as caught:
        resume(data, game)
    assert hash_of(game) == before and str(caught.value).startswith("x.save:")
    return str(caught.value)


def test_any_damage_is_refused(saved):
    game, whole = Game(saved[0]), saved[1]
    for at in range(0, len(whole), 17):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :], whole + whole[at:]):
            assert "cannot be loaded" in refusal(damaged, game)


def _slots(data):
    """Every (container, key) in plain data."""
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from _slots(data[key])


JUNK = [None, -1, 0, 10**15, 10**400, float("nan"), "", "moth", [], {}, [[0]], np.zeros(3), {"class": "App"}]


def test_a_forged_save_is_refused_or_plays(saved):
    loaded, whole = saved
    header, _, body = whole[:-32].partition(b"\0")
    state, draws, played = decompress(body, 1 << 20), random.Random(0), 0
    for container, key in list(_slots(state)):
        genuine, container[key] = container[key], draws.choice(JUNK)
        content = header + b"\0" + compress(state)
        container[key] = genuine
        with Game(loaded, enter=False) as game, suppress(Fault):
            Save(content + hashlib.sha256(content).digest(), "x.save", Limits()).resume(game)
            game.step()
            played += bool(state_of(game))
    assert played


def test_a_newer_format_is_named(saved):
    assert "newer version" in refusal(saved[1].replace(b"format = 2", b"format = 3"), Game(saved[0]))


def test_a_save_of_something_else_is_refused(saved, tmp_path):
    data, folder = saved[1], tmp_path / "sample"
    assert "belongs to the game 'sample'" in refusal(data, start(tmp_path / "other", "scenes.play = {}"))
    assert "another game called 'sample'" in refusal(data, start(folder, "vars.gold = 1\nscenes.shop = {}"))
    write_game(folder, files={"rich.toml": "vars.bonus = 9"})
    assert "made with no mods" in refusal(data, Game(load_game(folder, [folder / "rich.toml"])))


def test_a_save_outlives_a_renamed_folder_or_a_tuned_rule(saved, tmp_path):
    for game in (start(tmp_path / "copy"), start(tmp_path / "sample", SAMPLE.replace("0.13", "0.2"))):
        assert resume(saved[1], game) == []
        assert game.run.tick == 100


def test_trouble_with_the_file_is_a_fault(tmp_path):
    for path in (tmp_path, tmp_path / "missing"):
        with pytest.raises(Fault, match="cannot be loaded"):
            read_save(path, Limits())
    with pytest.raises(Fault, match="could not be written"):
        write_file(tmp_path, b"", "save")


CHECKPOINTS = """
vars = { n = 0, found = false }
input = { keep = ["k"], back = ["b"] }
scenes.play.rules.count = { on = "tick", do = ["n += 1", "found = saved('../camp')"] }
scenes.play.rules.keep = { on = "press(keep)", do = "save('../camp')" }
scenes.play.rules.back = { on = "press(back)", do = "load('../camp')" }
"""


def test_a_game_saves_and_loads_itself(tmp_path):
    line = Timeline(start(tmp_path / "game", CHECKPOINTS), Slots(tmp_path / "stored"))
    states = []
    for key in "bxkxxbx":
        line.send(InputEvent("press", key))
        line.step()
        states.append(tuple(line.game.run.vars.values()))
    assert states == [(1, False), (2, False), (3, False), (4, True), (5, True), (3, False), (4, True)]
    assert [fault.message for fault in line.slots.notices] == ["there is no save called '../camp' yet"]
    assert [path.parent for path in tmp_path.rglob("*.save")] == [tmp_path / "stored" / "saves"]


def test_so_does_one_under_test():
    game = play(CHECKPOINTS).tap("k").step(5).tap("b").step()
    assert game["n"] == 1
