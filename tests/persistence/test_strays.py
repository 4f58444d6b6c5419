"""An edit after which a var holds an entity of a prefab that the code does not expect."""

import pytest

from tomlplay.persistence.snapshots.restoring import carry_over
from tomlplay.persistence.snapshots.taking import take
from tomlplay.testing import play

GAME = """
vars = { pet = "{none(cat)}", homes = [] }
[prefabs]
cat.vars = { lives = 9, friend = "{none(cat)}" }
dog.vars.bones = 50
kit.extends = "cat"
[scenes.play]
spawn = { cat = 1, kit = 1 }
rules.meet.on = "start"
rules.meet.do = "both = list(cat); pet = both[-1]; both[0].friend = pet; homes.append({'name': 'barn', 'pets': both})"
"""


@pytest.mark.parametrize(("parent", "held"), [("cat", True), ("dog", False)])
def test_vars_let_go_of_an_entity_whose_prefab_has_left_their_family(parent, held):
    edited = play(GAME.replace('extends = "cat"', f'extends = "{parent}"'))
    carry_over(edited.game, take(play(GAME).step().game))
    assert [edited["alive(pet)"], edited["alive(first(cat).friend)"]] == [held, held]
    assert edited["[each.lives for each in homes[0].pets if alive(each)]"] == [9] * (1 + held)
