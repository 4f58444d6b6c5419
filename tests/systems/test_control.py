import math

import pytest

from tomlplay.playing import InputEvent
from tomlplay.testing import faults, play

INPUT = """
[input]
left = ["left", "pad-stick-left"]
right = ["right", "pad-stick-right"]
up = ["up"]
down = ["down"]
west = ["a"]
east = ["d"]
"""
FOUR_WAYS = 'left = "left", right = "right", up = "up", down = "down", speed = 120'


def controlled(control, count=1, more=""):
    return play(f"prefabs.dot.control = {{ {control} }}\nscenes.play.spawn.dot = {count}\n{more}\n{INPUT}")


def velocity(game, prefab="dot"):
    return tuple(game[f"first({prefab}).velocity"])


@pytest.mark.parametrize("count", [1, 30])
def test_it_moves_in_the_tick_of_the_press_and_stops_in_that_of_the_release(count):
    game = controlled(FOUR_WAYS, count)
    game.press("right")
    game.step(5)
    game.release("right")
    game.step(5)
    assert game["all(d.position == [10, 0] for d in dot)"]


@pytest.mark.parametrize("count", [1, 30])
@pytest.mark.parametrize(
    ("diagonal", "expected"),
    [("same-speed", (-120 / math.sqrt(2), 120 / math.sqrt(2))), ("faster", (-120, 120)), ("none", (-120, 0))],
)
def test_diagonals(diagonal, expected, count):
    game = controlled(f'{FOUR_WAYS}, diagonal = "{diagonal}"', count)
    game.press("left")
    game.press("down")
    game.step()
    assert velocity(game) == pytest.approx(expected)


def test_opposite_keys_cancel():
    game = controlled(FOUR_WAYS)
    game.press("left")
    game.press("right")
    game.step()
    assert velocity(game) == (0, 0)


def test_a_stick_gives_its_share_of_the_speed():
    game = controlled(FOUR_WAYS)
    game.send(InputEvent("axis", "pad-stick-left", amount=0.25))
    game.step()
    assert velocity(game) == (-30, 0)


def test_an_axis_with_no_action_is_left_alone():
    game = controlled('right = "right"', more="prefabs.dot.velocity = [5, 7]")
    game.step()
    assert velocity(game) == (0, 7)


@pytest.mark.parametrize("count", [1, 30])
def test_acceleration_reaches_the_speed_and_no_more(count):
    game = controlled(f"{FOUR_WAYS}, acceleration = 3000", count)
    game.press("right")
    speeds = []
    for _ in range(4):
        game.step()
        speeds.append(velocity(game)[0])
    assert speeds == pytest.approx([50, 100, 120, 120])


def test_two_players_in_one_table_answer_to_their_own_keys():
    second = 'prefabs.other.control = { left = "west", right = "east", speed = 60 }\nscenes.play.spawn.other = 1'
    game = controlled(FOUR_WAYS, more=second)
    game.press("right")
    game.press("a")
    game.step()
    assert (velocity(game), velocity(game, "other")) == ((120, 0), (-60, 0))


@pytest.mark.parametrize("count", [1, 30])
def test_switched_off_it_leaves_the_velocity(count):
    game = controlled(f"{FOUR_WAYS}, enabled = false", count, "prefabs.dot.velocity = [5, 7]")
    game.press("left")
    game.step()
    assert velocity(game) == (5, 7)


def test_a_rule_has_the_last_word():
    game = controlled(FOUR_WAYS, more='scenes.play.rules.mud = { on = "tick", each = "dot", do = "dot.velocity /= 2" }')
    game.press("right")
    game.step(3)
    assert game["first(dot).position.x"] == 3


@pytest.mark.parametrize(("control", "words"), [("speed = 3", "no action"), ('left = "lfet"', "lfet")])
def test_faults(control, words):
    (fault,) = faults(f"prefabs.dot.control = {{ {control} }}\nscenes.play.spawn.dot = 1\n{INPUT}")
    assert words in str(fault)
