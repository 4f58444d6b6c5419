"""Which rules keep the speed of arrays."""

import pytest

from support.games import column, rule
from tomlplay import Uses, randomness
from tomlplay.language import dispatch, matching
from tomlplay.randomness import RandomKey
from tomlplay.testing import play

GAME = """
vars = { score = 0, gravity = 9 }
prefabs.bolt = { collider = { size = 2 }, velocity = [0, 0], vars = { n = 0, aim = "{none(wall)}" } }
prefabs.wall = { collider = { size = 9 }, vars = { hp = 3 } }
"""


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"each": "bolt", "do": "bolt.velocity.y += gravity * dt"}, ""),
        ({"each": "bolt", "do": ["score += 1", "spawn(wall)", "emit(made)", "goto(play)"]}, ""),
        ({"each": "bolt", "do": "bolt.aim = nearest(wall, bolt.position)"}, ""),
        ({"each": "bolt", "when": "alive(bolt.aim)", "do": "bolt.aim.hp -= 1"}, ""),
        ({"on": "touch(bolt, wall)", "do": "wall.hp -= 1\ndestroy(bolt)\nif wall.hp < 1: destroy(wall)"}, ""),
        ({"on": "touch(a=bolt, b=bolt)", "when": "links(a) < 2", "do": "link(a, b)"}, ""),
        ({"each": "bolt", "when": "score < 9", "do": "score += 1"}, "'score'"),
        ({"each": "bolt", "when": "count(bolt) < 9", "do": "spawn(bolt)"}, "group bolt"),
        ({"each": "bolt", "do": "bolt.aim = spawn(wall)"}, "spawn"),
    ],
)
def test_a_rule_runs_one_match_at_a_time_only_for_a_reason(keys, reason):
    [compiled] = play(GAME + rule(**keys)).world.scene.rules
    assert bool(compiled.code.strategy.one_by_one) == bool(reason)
    assert reason in compiled.code.strategy.one_by_one


def test_combinations_that_are_cut_into_batches_keep_their_order(monkeypatch):
    text = GAME + "scenes.play.spawn.bolt = 20" + rule(each=["a=bolt", "b=bolt"], do="a.n = (a.n * 3 + b.id) % 1009")
    whole = column(play(text).step(), "n")
    monkeypatch.setattr(matching, "PAIRS_AT_ONCE", 70)
    assert column(play(text).step(), "n") == whole
    assert len(set(whole)) > 10


@pytest.mark.parametrize("vectorized", [False, True])
def test_an_added_function_draws_the_same_however_matches_are_cut(vectorized, monkeypatch):
    def roll(key: RandomKey, sides: float) -> float:
        return randomness.fraction(key) * sides

    def plugin(app):
        app.add_function("roll", roll, vectorized=vectorized, uses=Uses())

    text = GAME + "scenes.play.spawn.bolt = 20" + rule(each="bolt", do="spawn(wall, count=5, hp=roll(6))")
    together = column(play(text, plugins=[plugin]).step(), "hp")
    monkeypatch.setattr(dispatch, "arrays_from", lambda rule: 99)
    assert column(play(text, plugins=[plugin]).step(), "hp") == together
    assert len(set(together)) == 100
