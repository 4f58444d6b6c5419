"""Loops, a game's own actions, and the limits that stop them."""

import pytest

from support.games import column, fault_within, only_error, pointed_at, rule, said
from tomlplay.base.limits import Limits
from tomlplay.testing import faults, play

GAME = """
vars = { n = 0, log = [], nums = [1, 2, 3] }
[actions]
bump = "n += 1"
double = { takes = ["x"], do = "return x * 2" }
fill = { takes = ["items"], do = "items.append(9)" }
depth = { takes = ["left"], do = "return 0 if left == 0 else 1 + depth(left - 1)" }
[prefabs]
foe = { vars.hp = 10, actions.hurt = { takes = ["amount"], do = "self.hp -= amount" } }
knight = { extends = "foe", actions.hurt.do = "self.hp -= amount / 2" }
[scenes.play]
spawn = { foe = 2, knight = 1 }
"""


def after(do, **options):
    return play(GAME + rule(on="start", do=do), **options)


def test_break_and_continue_leave_only_the_inner_loop():
    do = """
for y in range(3):
    x = 0
    while true:
        x += 1
        if x == 2:
            continue
        if x > y + 1:
            break
        log.append(10 * y + x)
"""
    assert after(do)["log"] == [1, 11, 21, 23]


def test_a_group_goes_oldest_first_without_the_destroyed_or_the_new():
    assert after("for f in foe:\n log.append(f.id)\n destroy(first(knight))\n spawn(foe)")["log"] == [1, 2]


def test_each_turn_draws_afresh():
    assert len(set(after("for _ in range(20):\n log.append(random(0, 1))")["log"])) == 20


def test_an_action_suits_each_type_that_it_is_given():
    game = after(["n = double(4) + double([1, 2]).y", "log = double(nums)"])
    assert (game["n"], game["log"]) == (12, [1, 2, 3, 1, 2, 3])


def test_a_parameter_refers():
    assert after("fill(nums)")["nums"] == [1, 2, 3, 9]


def test_a_childs_action_replaces_its_parents(backend):
    assert column(play(GAME + rule(each="foe", do="foe.hurt(4)")).step(), "hp") == [6, 6, 8]


def test_return_ends_one_match_of_a_rule(backend):
    assert play(GAME + rule(each="foe", do="if foe.id == 2:\n return\nn += foe.id")).step()["n"] == 4


def test_a_mod_replaces_an_action_or_appends_to_it():
    assert after("bump()", mods=["actions.bump = 'n += 5'"])["n"] == 5
    assert after("fill(nums)", mods=["mod.append.actions.fill.do = 'items.append(8)'"])["nums"][-2:] == [9, 8]


def test_an_inherited_rule_calls_each_scenes_own_action():
    scenes = "scenes.play.actions.score = 'n = tariff'\nscenes.play.formulas.tariff = '1'\nvars.n = 0\n"
    scenes += "scenes.hard = { extends = 'play', formulas.tariff = '2' }\n"
    game = play(scenes + rule(do=["score()", "goto(hard)"]))
    assert [game.step()["n"] for _ in range(2)] == [1, 2]


def test_a_condition_may_call_only_an_action_that_changes_nothing():
    assert play(GAME + rule(when="depth(3) == 3", do="bump()")).step()["n"] == 1
    fault = only_error(GAME + rule(when="take() > 0", do="bump()") + "[actions.take]\ndo = 'return nums.pop()'")
    assert "'take' changes something" in fault.message


def test_an_action_that_nothing_calls_is_still_checked():
    assert "nothing called 'nn'" in only_error("actions.idle = 'print(nn)'\n[scenes.play]").message
    [warning] = faults("actions.idle = { takes = ['x'], do = 'print(x)' }\n[scenes.play]")
    assert "never called" in warning.message


@pytest.mark.parametrize(
    ("action", "do", "words"),
    [
        ("do = 'n = speed'", ["speed = 2", "act()", "n = speed"], 'takes = ["speed"]'),
        ("takes = 'a, b'\ndo = 'n = a + b'", "act(1, 2)", 'takes = ["a", "b"]'),
        ("params = ['a']\ndo = 'n = a'", "act(1)", "write takes"),
        ("gives = '1'", "n = act()", "return"),
        ("do = 'if n > 0: return 1'", "n = act()", "come to its end without one"),
        ("do = 'n = 1'", "n = act()", "gives no value"),
        ("do = 'n = 1'", "act", "needs brackets"),
        ("do = 'n = 1'", ["act()", "break"], "is for loops"),
        ("do = 'n = 1'", "act()\nfor i in range(3):\n last = i\nn = last", "may have no value"),
        ("do = 'n = 1'", ["act()", "for i in nums:"], "in the same string"),
    ],
)
def test_a_slip_is_told_what_to_write(action, do, words):
    assert words in said(only_error(f"{GAME}{rule(do=do)}[actions.act]\n{action}"))


def test_each_is_told_that_it_takes_no_list():
    assert "for item in nums" in only_error(GAME + rule(each="nums", do="n = 1")).hint


def test_an_endless_loop_is_refused_at_its_own_line_and_not_at_one_inside_it():
    do = "while n >= 0:\n for x in range(100):\n  if x == 50:\n   break"
    fault = fault_within(GAME + rule(do=do), 1, limits=Limits(steps=100_000))
    assert "steps" in said(fault)
    assert pointed_at(fault).startswith("while n >= 0")


def test_steps_are_counted_afresh_in_each_tick():
    assert play(GAME + rule(do="for i in range(600):\n n += 1"), limits=Limits(steps=1000)).step(5)["n"] == 3000


def test_calls_go_as_deep_as_their_limit():
    assert after("n = depth(990)")["n"] == 990
    assert "returns at once" in fault_within(GAME + rule(do="n = depth(-1)"), 1).hint


def test_lists_that_grow_for_ever_are_refused():
    fault = fault_within(GAME + rule(do="for i in range(50):\n log.append(i)"), 200, limits=Limits(items=2000))
    assert "--limit items" in fault.hint
