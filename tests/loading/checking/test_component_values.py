"""Heirs share the code of what they inherit, and must behave as if each had it written out."""

import pytest

from tomlplay.testing import faults, play

BASE = """
position = "{random_point()}"
velocity = "{polar(speed + index, random(0, 360))}"
collider.size = "{self.girth}"
sprite = { size = "{random(4, 9)}", color = "red" }
"""
HEIRS = {"ant": "vars.girth = 3", "bee": "vars = { age = 1, girth = 7 }", "cat": "vars.girth = 5\nposition = [1, 2]"}
SCENES = """
[scenes.play]
vars.speed = 10
spawn = { ant = 2, bee = 2, cat = 2 }
[scenes.fast]
vars.speed = 500
spawn.bee = 2
"""


def inherited():
    heirs = "".join(f'[prefabs.{name}]\nextends = "base"\n{own}\n' for name, own in HEIRS.items())
    return f"[prefabs.base]\nvars.girth = 1{BASE}{heirs}{SCENES}"


def written_out():
    tables = {name: BASE.split("\n", 2)[2] if "position" in own else BASE for name, own in HEIRS.items()}
    return "".join(f"[prefabs.{name}]\n{own}\n{tables[name]}\n" for name, own in HEIRS.items()) + SCENES


@pytest.mark.parametrize("scene", ["play", "fast"])
def test_inherited_values_are_those_of_a_prefab_that_writes_them_out(scene):
    shared, own = (play(text, sets=[f"game.start='{scene}'"]).entities() for text in (inherited(), written_out()))
    assert shared == own
    assert len({tuple(each["position"]) for each in shared}) > 1


def test_an_inherited_value_is_checked_in_each_scene_that_spawns_an_heir():
    (fault,) = faults(inherited().replace("vars.speed = 500", ""))
    assert "'speed'" in fault.message
