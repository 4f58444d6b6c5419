import pytest

from support.games import only_error, rule
from tomlplay.testing import load, play

WALL = "prefabs.wall = { collider.size = 20, solid = true }\n"
SHUT = rule(on="every(1)", each="door", do="door.solid = true")
WAYS = {
    "alone": ("prefabs.door = { collider.size = 20, solid = false }\nscenes.play.spawn.door = 1", []),
    "heir": (WALL + 'prefabs.door = { extends = "wall", solid = false }\nscenes.play.spawn.door = 1', []),
    "mod": (
        "prefabs.door = { collider.size = 20, solid = true }\nscenes.play.spawn.door = 1",
        ["prefabs.door.solid = false"],
    ),
    "spawn": ("prefabs.door = { collider.size = 20, solid = true }\nscenes.play.spawn.door.solid = false", []),
}


@pytest.mark.parametrize("way", WAYS)
def test_false_switches_off_a_component_that_code_uses(way):
    text, mods = WAYS[way]
    game = play(text + SHUT + rule("tell", each="door", do="print(door.solid)"), mods=mods).step(61)
    printed = [value for _, value in game.outputs]
    assert (printed[0], printed[-1]) == ("false", "true")


def test_false_still_removes_what_nothing_uses():
    assert "solid" not in load(WAYS["heir"][0]).plan.prefabs["door"].components
    assert "solid" in load(WAYS["alone"][0]).plan.prefabs["door"].components


def test_a_mod_can_switch_off_what_a_trigger_needs():
    text = WALL + "prefabs.ball = { body = {}, collider.size = 5 }\n" + rule(on="hit(ball, wall)", do="destroy(wall)")
    assert "solid" in load(text, mods=["prefabs.wall.solid = false"]).plan.prefabs["wall"].components


def test_removing_another_component_that_is_not_there_is_an_error():
    assert "to remove" in only_error("prefabs.door.sprite = false\nscenes.play.spawn.door = 1").message
