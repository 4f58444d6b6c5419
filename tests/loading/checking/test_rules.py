"""A rule is compiled once for all the scenes that inherit it, as long as its names mean the same in them."""

import pytest

from support.games import column, only_error
from tomlplay import Matches
from tomlplay.testing import faults, load, play

BASE = """
vars.total = 0
prefabs.dot = { collider.size = 9, vars.roll = "{random(0, 1) + bonus}" }
prefabs.dash.extends = "dot"
[scenes.base]
vars = { step = 1, pal = "{none(dot)}" }
formulas.bonus = "0"
spawn.dot = 2
ui.note.text = "{total}"
[scenes.base.rules]
add = { on = "tick", do = "total += step" }
meet = { on = "overlap(a=dot, b=dot)", do = "pal = a\\ntotal += pal.roll * 0" }
make = { on = "every(dt)", do = "spawn(dot)" }
roll = { on = "tick", each = "dot", do = "dot.roll += random(0, 1)" }
keep = { on = "tick", do = "spare = 1\\ntotal += spare - 1" }
[scenes.child]
extends = "base"
"""


def shared(changes):
    scenes = load(BASE + changes).plan.scenes
    pairs = zip(scenes["base"].rules, scenes["child"].rules, strict=True)
    return {rule.name for rule, inherited in pairs if rule.code is inherited.code}


@pytest.mark.parametrize(
    ("changes", "own"),
    [
        ("vars.step = 5", set()),
        ("vars.step = true", {"add"}),
        ("vars.pal = '{none(dash)}'", {"meet"}),
        ("formulas.bonus = '1'", {"make"}),
        ("vars.spare = 0", {"keep"}),
        ("rules.add.when = 'step > 0'", {"add"}),
    ],
)
def test_only_a_rule_whose_names_differ_is_compiled_again(changes, own):
    assert shared(changes) == {"add", "meet", "make", "roll", "keep"} - own


def test_a_shared_rule_runs_as_if_it_were_written_in_its_scene():
    inherited = BASE + "vars.step = 5"
    written_out = (
        BASE.partition("[scenes.child]")[0].replace("scenes.base", "scenes.child").replace("step = 1", "step = 5")
    )
    games = [play(text, sets=["game.start=child"]).step(4) for text in (inherited, written_out)]
    assert games[0]["total"] == 20 and games[0].state == games[1].state
    assert column(games[0], "roll") != column(play(inherited).step(4), "roll")


def test_a_fault_that_only_a_child_has_is_found():
    assert "cannot be used on" in only_error(BASE + "vars.step = 'one'").message


def test_a_var_that_only_a_shared_rule_reads_is_read_in_each_scene():
    text = BASE + "vars.step = 5\n[game]\nstart = 'child'"
    assert not [fault for fault in faults(text) if "never read" in fault.message]


def test_each_scene_has_a_trigger_of_its_own():
    def once(call):
        waiting = [Matches(1)]
        return lambda world: waiting.pop() if waiting else None

    text = BASE.replace(
        'add = { on = "tick", do = "total += step" }', 'add = { on = "once", do = ["total += step", "goto(child)"] }'
    )
    assert play(text, plugins=[lambda app: app.add_trigger("once", once)]).step(5)["total"] == 2
