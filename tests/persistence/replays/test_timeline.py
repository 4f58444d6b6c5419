import json

import pytest

from support.sample import SAMPLE, play_randomly, start, write_game
from tomlplay import Fault
from tomlplay.base.limits import Limits
from tomlplay.cli import main
from tomlplay.devtools.observers.why import Watcher
from tomlplay.persistence.replays.playback import Playback
from tomlplay.persistence.replays.rewind import History
from tomlplay.persistence.replays.timeline import Timeline
from tomlplay.persistence.snapshots.restoring import carry_over
from tomlplay.persistence.snapshots.taking import take
from tomlplay.persistence.state import hash_of, state_of
from tomlplay.playing import InputEvent
from tomlplay.runtime.load import load_game
from tomlplay.runtime.scripts.reading import read_script
from tomlplay.userdata import Store


def replayed(line, folder, text=None):
    """Plays the timeline's replay, in its own game or in an edited one."""
    path = line.keep_last(folder)
    show = Playback(load_game(write_game(folder, text)) if text else line.game.loaded, read_script(path, Limits()))
    show.finish()
    return show


def assert_replays(line, folder):
    show = replayed(line, folder)
    assert not show.failures and hash_of(show.game) == hash_of(line.game)


def test_a_recording_replays_to_the_same_hash(tmp_path):
    line = Timeline(start(tmp_path, seed=2**64 - 1, bindings={"left": ("a",), "right": ("right",), "pause": ("p",)}))
    line.send(InputEvent("press", "mouse-left", (1 / 3, 7), on_screen=True))
    line.send(InputEvent("axis", "pad-lt", amount=0.3))
    line.send(InputEvent("text", '"\n\x1b\ud800{x}'))
    play_randomly(300, line)
    line.send(InputEvent("press", "a"))
    assert_replays(line, tmp_path)
    text = (tmp_path / "last-run.toml").read_text(encoding="utf-8")
    assert text.count("hash = ") >= 6 and "snapshot" not in text


def test_after_a_change_the_recording_starts_from_a_snapshot(tmp_path):
    line = Timeline(start(tmp_path))
    play_randomly(50, line)
    line.save("quick")
    line.game.run.vars["bonus"] = 7.0
    line.changed()
    for change in (lambda: None, lambda: line.load("quick"), lambda: line.rewind(20)):
        change()
        play_randomly(70, line)
        assert_replays(line, tmp_path)


def test_a_fault_comes_with_a_replay_and_a_way_back(tmp_path):
    line = Timeline(start(tmp_path, SAMPLE.replace('"push(paused)"', '"score /= 0 * score"')))
    with pytest.raises(Fault) as first:
        play_randomly(5000, line)
    with pytest.raises(Fault) as second:
        replayed(line, tmp_path)
    assert str(second.value) == str(first.value)
    faulty_tick = line.game.run.tick
    assert line.rewind(0) == 0 and line.game.run.tick == faulty_tick - 1


def test_a_replay_brings_its_stored_values_and_leaves_the_players_alone(tmp_path, home, capsys):
    game = """
    vars = { score = 0, beaten = 0 }
    scoring = {}
    scenes.play.rules.earn = { on = "tick", do = ["score += 1", "beaten += score >= best_score()"] }
    """
    store = Store()
    play_randomly(30, start(tmp_path, game, open_store=lambda: store))
    store.flush()
    line = Timeline(start(tmp_path, game, open_store=lambda: store))
    play_randomly(40, line)
    assert main(["run", str(tmp_path), "--script", str(line.keep_last(tmp_path)), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["vars"] == {"score": 40, "beaten": 11}
    assert not list(home.iterdir())


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("bonus = 1", "bonus = 2", ["at tick 0", "bonus was 1, and is now 2"]),
        (
            '"net.velocity.x = ',
            '"net.velocity.x = (time > 1.5) + ',
            ["at tick 91", "net 1: velocity was [0, 0], and is now [1, 0]"],
        ),
        ('"spawn(next)"', '"spawn(next, count=time < 2)"', ["at tick 125", "was there, and is not now"]),
    ],
)
def test_after_an_edit_the_first_difference_is_reported(tmp_path, old, new, words):
    line = Timeline(start(tmp_path))
    for _ in range(200):
        line.step()
    (failure,) = replayed(line, tmp_path, SAMPLE.replace(old, new)).failures
    assert [word for word in words if word not in str(failure)] == []


def test_an_edit_that_changes_nothing_is_no_difference(tmp_path):
    line = Timeline(start(tmp_path))
    play_randomly(100, line)
    assert not replayed(line, tmp_path, SAMPLE.replace("moth.hp < 2", "moth.hp <= 1")).failures


def play_and_remember(line, ticks, seed=0):
    hashes, step = {}, line.step

    def remembering():
        step()
        state = state_of(line.game)
        hashes[line.game.run.tick] = state["vars"], state["entities"]

    line.step = remembering
    play_randomly(ticks, line, seed=seed)
    del line.step
    return hashes


@pytest.mark.parametrize("memory", [1 << 30, 33_000])
def test_rewinding_passes_through_every_earlier_state(tmp_path, memory):
    line = Timeline(start(tmp_path))
    line.history = History(memory)
    line.changed()
    states = play_and_remember(line, 200)
    assert line.rewind(75) == 75
    states |= play_and_remember(line, 40, seed=1)
    for tick in range(162, 0, -3):
        assert line.rewind(3) == 3 and line.history.size <= memory
        state = state_of(line.game)
        assert (state["tick"], (state["vars"], state["entities"])) == (tick, states[tick])
    assert line.rewind(100) == 3 and line.rewind(1) == 0


def test_a_minute_stays_within_reach_under_the_memory_bound(tmp_path):
    game = 'game.tick_rate = 10\nprefabs.dot.position = "{random_point()}"\nscenes.play.spawn.dot = 1000'
    line = Timeline(start(tmp_path, game))
    line.history = History(200_000)
    for tick in range(3000):
        line.step()
        assert line.history.size <= 200_000 and line.reach >= min(tick - 30, 600)
    assert line.reach < 2900


def test_rewinding_reaches_past_a_reload(tmp_path):
    edits = []

    def across_edits(game, snapshot, old):
        edits.append(old)
        carry_over(game, snapshot)

    line = Timeline(start(tmp_path), across_edits=across_edits)
    states, old = play_and_remember(line, 50), line.game
    new = start(tmp_path, SAMPLE.replace("worth=bonus", "worth=100"), enter=False)
    carry_over(new, take(old))
    line.reloaded(new)
    play_randomly(30, line)
    assert line.rewind(35) == 35 and line.game is new and edits == [old.loaded]
    assert state_of(new)["vars"] == states[45][0]


def test_the_recent_past_can_be_shown_to_an_observer(tmp_path):
    line = Timeline(start(tmp_path))
    live = line.game.run.observer = Watcher(line.game.plan, "pay")
    play_randomly(50, line)
    line.changed()
    play_randomly(50, line)
    late = Watcher(line.game.plan, "pay")
    assert line.history.replay_for(late, 500) == 100 and late.report(line.game) == live.report(line.game)
    assert 10 <= line.history.replay_for(None, 10) < 50
