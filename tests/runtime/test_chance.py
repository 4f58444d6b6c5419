"""Draws are fair, independent and repeatable."""

from collections import Counter

import numpy as np
import pytest

from support.games import column, rule
from tomlplay.testing import play

DICE = """
data.odds = { common = 3, never = 0, rare = 1 }
data.faces = [4, 5, 6]
formulas.roll = "random(0, 1)"
prefabs.die.vars = { a = 0, b = 0 }
prefabs.pip.vars.a = "{random(0, 1)}"
scenes.play.spawn.die = 3000
"""


def rolled(do, seed=1, more=""):
    game = play(DICE + more + rule("roll", each="die", do=do), seed=seed)
    game.step()
    return game


@pytest.mark.parametrize(
    ("code", "shares"),
    [
        ("floor(random(2, 6))", {2: 0.25, 3: 0.25, 4: 0.25, 5: 0.25}),
        ("random_int(-1, 1)", {-1: 1 / 3, 0: 1 / 3, 1: 1 / 3}),
        ("chance(0.2) * 1", {0: 0.8, 1: 0.2}),
        ("choice(7, 7, 8, 9)", {7: 0.5, 8: 0.25, 9: 0.25}),
        ("pick(faces)", {4: 1 / 3, 5: 1 / 3, 6: 1 / 3}),
        ("len(weighted(odds))", {6: 0.75, 4: 0.25}),
        ("pick(d for d in die if d.id < 3).id", {1: 0.5, 2: 0.5}),
        ("floor(random_point().x / 400) + 2 * floor(random_point().y / 300)", dict.fromkeys(range(4), 0.25)),
    ],
)
def test_odds(code, shares):
    counts = Counter(column(rolled(f"die.a = {code}"), "a"))
    assert {value: count / 3000 for value, count in counts.items()} == pytest.approx(shares, abs=0.03)


@pytest.mark.parametrize("weights", ["vars.w = [0, 5e-324, 0]", "data.w = [0, 5e-324, 0]", "vars.w = [5e-324, 0]"])
def test_a_weight_that_has_dwindled_to_the_least_number_still_beats_0(weights):
    game = rolled("die.a = w[weighted(w)]", more=f"{weights}\n")
    assert set(column(game, "a")) == {5e-324}


@pytest.mark.parametrize(
    "do",
    [
        ["die.a = random(0, 1)", "die.b = random(0, 1)"],
        ["die.a = roll", "die.b = roll"],
        ["point = random_point()", "die.a = point.x", "die.b = point.y"],
    ],
)
def test_two_draws_of_one_match_are_unrelated(do):
    game = rolled(do)
    assert abs(np.corrcoef(column(game, "a"), column(game, "b"))[0, 1]) < 0.06


def test_one_call_draws_afresh_each_tick():
    game = rolled(["die.b = die.a", "die.a = random(0, 1)"])
    game.step()
    assert abs(np.corrcoef(column(game, "a"), column(game, "b"))[0, 1]) < 0.06


@pytest.mark.parametrize(
    "rules",
    [
        rule(on="every(0.001)", do="spawn(pip, count=3)"),
        rule(on="every(0.001)", do=["spawn(pip, a=random(0, 1))", "spawn(pip)"]),
        rule("a", do=["emit(go)"] * 20) + rule("b", on="event(go)", each="die", do="spawn(pip)"),
        rule(each=["x=die", "y=die"], do="spawn(pip, count=4)"),
        rule(do=["spawn(pip, count=9)", "push(play)"]),
        rule(on="start", when="depth < 9", do=["depth += 1", "spawn(pip, count=3)", "push(play)"]),
    ],
)
def test_no_two_draws_are_the_same(rules):
    game = play("vars.depth = 0" + DICE.replace("3000", "3") + rules)
    game.step(3)
    drawn = [entity["vars"]["a"] for entity in game.state["entities"] if entity["prefab"] == "pip"]
    assert len(set(drawn)) == len(drawn) > 20


def test_a_group_draws_for_each_member_and_each_match():
    game = rolled("die.a = count(d for d in pip if chance(0.5))", more="scenes.play.spawn.pip = 4")
    assert set(column(game, "a")[:3000]) == {0, 1, 2, 3, 4}


def test_the_seed_decides_the_run():
    hashes = [rolled("die.a = random(0, 1)", seed).state["hash"] for seed in (1, 1)]
    assert hashes[0] == hashes[1]
    assert column(rolled("die.a = roll", 1), "a") != column(rolled("die.a = roll", 2), "a")


def test_a_new_rule_that_draws_leaves_other_draws_as_they_were():
    do = ["die.a = roll", "spawn(pip, count=random_int(0, 1))"]
    more = rule("extra", each="die", when="chance(0.5)", do="die.b = roll")
    assert column(rolled(do), "a") == column(rolled(do, more=more), "a")


def test_a_formula_argument_is_drawn_once():
    game = rolled("die.a = nothing(roll)", more='formulas.nothing = { takes = ["x"], gives = "x - x" }')
    assert set(column(game, "a")) == {0}
