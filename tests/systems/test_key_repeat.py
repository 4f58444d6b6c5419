import pytest

from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.runtime.game import Game
from tomlplay.testing import Played, faults, load, play

GAME = """
vars = { moves = 0, others = 0, releases = 0 }
input.left = { keys = ["left"], repeat = [0.2, 0.05] }
input.other = ["left"]
[scenes.play.rules]
move = { on = "press(left)", do = "moves += 1" }
other = { on = "press(other)", do = "others += 1" }
stop = { on = "release(left)", do = "releases += 1" }
"""
PLAIN = GAME.replace('{ keys = ["left"], repeat = [0.2, 0.05] }', '["left"]')
REPEATING = [1, 13, 16, 19]


def ticks_that_move(game, ticks=20):
    return [game.tick for _ in range(ticks) if game["moves"] < game.step()["moves"]]


@pytest.mark.parametrize(
    ("repeat", "expected"),
    [
        ("[0.2, 0.05]", REPEATING),
        ("[0.17, 0.04]", [1, 12, 14, 16, 19]),
        ("0.1", [1, 7, 13, 19]),
        ("[1e-320, 1e-320]", list(range(1, 21))),
        ("[1e308, 0.01]", [1]),
        ("false", [1]),
    ],
)
def test_a_held_key_presses_again(repeat, expected):
    game = play(GAME.replace("[0.2, 0.05]", repeat)).press("left")
    assert ticks_that_move(game) == expected
    assert game.release("left").step(30).vars == {"moves": len(expected), "others": 1, "releases": 1}


def test_a_new_press_starts_the_delay_again():
    game = play(GAME).press("left").step(10).release("left").press("left")
    assert ticks_that_move(game, 14) == [11, 23]


def test_a_rebound_key_repeats():
    game = Played(Game(load(GAME), bindings={"left": ["j"]}))
    assert ticks_that_move(game.press("j")) == REPEATING


def test_a_snapshot_holds_the_time_of_the_press():
    copy = play(GAME)
    restore(copy.game, take(play(GAME).press("left").step(5).game))
    assert ticks_that_move(copy, 15) == REPEATING[1:]


@pytest.mark.parametrize(
    ("game", "mods", "key"),
    [
        (GAME, ['mod.append.input.left = ["j"]'], "j"),
        (GAME, ['mod.append.input.left.keys = "j"'], "left"),
        (GAME, ['input.left = ["j"]'], "j"),
        (PLAIN, ["input.left.repeat = [0.2, 0.05]"], "left"),
        (PLAIN, ["input.left.repeat = [0.2, 0.05]", 'mod.append.input.left = ["j"]'], "j"),
    ],
)
def test_mods_change_the_keys_and_the_repeat_apart(game, mods, key):
    assert ticks_that_move(play(game, mods=mods).press(key)) == REPEATING


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[0.2, 0.05]", "[0.2, 0]", "above 0"),
        ("[0.2, 0.05]", "true", "above 0"),
        ("[0.2, 0.05]", "[1, 2, 3]", "one or two"),
        ("keys =", "key =", "no key 'key'"),
        ('keys = ["left"],', "", "has no keys"),
        ('keys = ["left"]', 'keys = ["f11"]', "the window keeps"),
    ],
)
def test_mistakes_are_reported(old, new, message):
    (fault,) = (fault for fault in faults(GAME.replace(old, new)) if "never read" not in fault.message)
    assert message in fault.message
