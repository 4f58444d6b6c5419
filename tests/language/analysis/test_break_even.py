import pytest

from support.games import rule
from tomlplay.testing import load

GAME = "prefabs.foe = { position = [0, 0], vars.hp = 1 }\n"


def arrays_from(do):
    return load(GAME + rule(each="foe", do=do)).plan.scenes["play"].rules[0].code.arrays_from


@pytest.mark.parametrize(
    ("do", "matches"),
    [("foe.hp += 1", 64), ("foe.hp = count(near for near in foe if length(near.position - foe.position) < 9)", 3)],
)
def test_arithmetic_stays_in_a_loop_far_longer_than_a_search(do, matches):
    assert arrays_from(do) == matches
