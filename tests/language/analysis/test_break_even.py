import pytest

from support.games import rule
from tomlplay.testing import load, play

GAME = "prefabs.foe = { position = [0, 0], vars.hp = 1 }\n"


def arrays_from(do):
    return load(GAME + rule(each="foe", do=do)).plan.scenes["play"].rules[0].code.arrays_from


@pytest.mark.parametrize(
    ("do", "matches"),
    [("foe.hp += 1", 64), ("foe.hp = count(near for near in foe if length(near.position - foe.position) < 9)", 3)],
)
def test_arithmetic_stays_in_a_loop_far_longer_than_a_search(do, matches):
    assert arrays_from(do) == matches


def test_rules_past_the_quota_run_as_arrays_until_their_code_is_generated():
    rules = "".join(rule(f"r{n}", each="foe", do=f"foe.hp = foe.hp * 3 % 101 + {n}") for n in range(5))
    text = "prefabs.foe.vars.hp = 1\nscenes.play.spawn.foe = 2\n" + rules
    eager, rationed, generated = play(text), play(text), []
    for _ in range(3):
        rationed.game.run.generation_quota = 2
        assert rationed.step().entities() == eager.step().entities()
        generated.append(sum(each.code.loops.function.cache_info().currsize for each in rationed.world.scene.rules))
    assert generated == [2, 4, 5]
