"""`wait`, `wait_until` and `while_waiting`."""

import pytest

from support.games import code_of, column, fault_within, only_error, rule, said
from tomlplay import Fault
from tomlplay.base.limits import Limits
from tomlplay.testing import faults, play

GAME = """
game = { tick_rate = 10, start = "play" }
input.go = ["space"]
vars = { n = 0, log = [], grid = [[0, 0, 0]], open = false }
formulas.now = "round(time * 10)"
prefabs.bat.vars = { pace = "{(index + 1) / 10}", laps = 0 }
scenes.pause.rules.back = { on = "press(go)", do = "pop()" }
[scenes.play]
spawn.bat = 3
"""


def test_a_wait_rounds_up_to_whole_ticks_and_takes_at_least_one():
    do = "for seconds in [0.3, 0.11, 0, -1]:\n wait(seconds)\n log.append(now)"
    assert play(GAME + rule(on="start", do=do)).step(9)["log"] == [3, 5, 6, 7]


def test_wait_until_goes_on_at_once_if_it_can():
    do = ["wait_until(n == 0)", "log.append(now)", "wait_until(now == 4)", "log.append(now)"]
    assert play(GAME + rule(on="start", do=do)).step(9)["log"] == [0, 4]


def test_matches_go_on_at_their_rules_turn_oldest_first_and_before_new_ones(backend):
    rules = rule("before", do="log.append(0)") + rule("opening", on="start", do=["wait(0.2)", "log.append(9)"])
    rules += rule(each="bat", while_waiting="also", do=["log.append(-bat.id)", "wait(0)", "log.append(bat.id)"])
    assert play(GAME + rules).step(2)["log"][4:] == [0, 9, 1, 2, 3, -1, -2, -3]


@pytest.mark.parametrize(
    ("policy", "ends"), [({}, [4, 5]), ({"while_waiting": "skip"}, [4]), ({"while_waiting": "restart"}, [5])]
)
def test_while_waiting(backend, policy, ends):
    game = play(GAME + rule(on="every(0.1)", when="now <= 2", do=["wait(0.3)", "log.append(now)"], **policy))
    assert game.step(9)["log"] == ends


def test_a_tick_rule_starts_again_for_each_entity_as_its_match_ends(backend):
    game = play(GAME + rule(each="bat", do=["wait(bat.pace)", "bat.laps += 1"]))
    assert column(game.step(13), "laps") == [12, 6, 4]


def test_a_match_ends_with_its_entity(backend):
    rules = rule(on="start", each="bat", do=["wait(0.5)", "log.append(bat.id)"])
    assert play(GAME + rules + rule("cull", on="every(0.3)", do="destroy(first(bat))")).step(5)["log"] == [2, 3]


def test_a_match_is_frozen_with_its_scene():
    game = play(GAME + rule(on="start", do=["push(pause)", "wait(0.3)", "n = 1"])).step(20)
    assert game.tap("space").step(3)["n"] == 0
    assert game.step()["n"] == 1


def test_an_action_that_calls_itself_can_wait_and_give_a_value():
    action = "[actions.down]\ntakes = ['k']\ndo = '''\nif k == 0:\n return 0\nwait(0.1)\nreturn k + down(k - 1)'''"
    game = play(GAME + rule(on="start", do="n = down(4)") + action)
    assert [game.step(3)["n"], game.step()["n"]] == [0, 10]


def test_a_button_can_wait():
    game = play(GAME + "ui.buy = { text = 'Buy', anchor = 'center', do = ['wait(0.3)', 'n += 1'] }")
    assert game.click("Buy").step(3)["n"] == 0
    assert game.step(2)["n"] == 1


def test_locals_that_are_one_list_stay_one():
    do = ["a = [[1, 2, 3]]", "b = a[0]", "wait(0)", "b.append(4)", "log = a[0]"]
    assert play(GAME + rule(on="start", do=do)).step()["log"] == [1, 2, 3, 4]


def test_a_local_that_refers_into_a_var_is_a_copy_after_a_wait():
    do = ["row = grid[0]", "wait(0)", "grid[0][0] = 5", "n = row[0] + 1"]
    assert play(GAME + rule(on="start", do=do)).step()["n"] == 1
    assert "only a copy" in only_error(GAME + rule(do=["row = grid[0]", "wait(0)", "row[0] = 1"])).message


def test_a_behaviour_loop_runs_as_arrays():
    do = "for way in [1, -1]:\n bat.laps += way\n wait(bat.pace)"
    assert not code_of(GAME + rule(each="bat", do=do)).strategy.one_by_one


def test_a_wait_after_destroying_the_matchs_own_entity_is_warned_of():
    found = faults(GAME + rule(each="bat", do=["destroy(bat)", "wait(0)", "n = 1"]))
    assert any("this match ends here" in fault.message for fault in found)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"when": "wait(1)", "do": "n = 1"}, "only be used in a `do`"),
        ({"do": "wait(n == 3)"}, "wait_until(...)"),
        ({"do": "wait_until('n == 3')"}, "leave out the quotes"),
        ({"while_waiting": "ignore", "do": "wait(1)"}, '"skip"'),
        ({"on": "destroyed(bat)", "do": ["wait(1)", "n = bat.laps"]}, "in locals"),
    ],
)
def test_a_slip_is_told_what_to_write(keys, words):
    assert words in said(only_error(GAME + rule(**keys)))


def test_code_from_outside_cannot_wait():
    with pytest.raises(Fault, match="only a rule or a button can wait"):
        play(GAME).do("wait(1)")


def test_too_many_waiting_matches_are_refused():
    text = GAME + rule(each="bat", while_waiting="also", do=["wait(100)", "n += 1"])
    assert "--limit waiting" in fault_within(text, 20, limits=Limits(waiting=30)).hint


def test_matches_at_many_different_waits_see_one_anothers_changes(backend):
    do = "if bat.id == 2:\n wait(0)\n bat.laps = 50\nelse:\n wait(0)\n log.append(sum(b.laps for b in bat))\n"
    assert play(GAME + rule(on="start", each="bat", do=do + "wait(9)\n" * 9)).step()["log"] == [0, 50]


@pytest.mark.parametrize("policy", ["skip", "restart", "also"])
def test_matches_of_entities_that_are_gone_draw_their_own_random_numbers(policy):
    text = GAME + rule(on="destroyed(bat)", while_waiting=policy, do=["wait(0)", "log.append(random_int(0, 99999))"])
    assert len(set(play(text).do("for b in bat: destroy(b)").step(4)["log"])) == 3


@pytest.mark.parametrize("change", ["goto(pause)", "push(pause)"])
def test_a_tick_rule_that_waits_and_changes_scene_does_not_begin_again(backend, change):
    game = play(GAME + rule(do=["n += 100", "wait(0.3)", change])).step(9)
    assert (game.world.scene.name, game["n"]) == ("pause", 100)
