"""A rule is compiled once for all the scenes that inherit it, as long as its names mean the same in them."""

import pytest

from support.games import column, only_error
from tomlplay import Matches
from tomlplay.base.faults import Faults
from tomlplay.base.limits import Limits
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


@pytest.mark.parametrize(
    "own",
    [
        "spawn.rat = 3",
        "vars.gold = 7",
        "vars.spare = 1",
        "rules.r3.when = 'total >= 0'",
        "rules.first = { on = 'start', before = 'r9', do = 'gold = 1' }",
        "ui.l4.text = 'Mine'",
    ],
)
def test_a_level_costs_what_it_changes_and_not_what_it_inherits(own):
    text = "game.start = 'level7'\nvars.total = 0\nprefabs.rat.collider.size = 9\n[scenes.base]\nvars.gold = 0\n"
    for n in range(40):
        text += f"rules.r{n} = {{ on = 'tick', do = ['total += 1', 'gold += 1', 'emit(e{n})'] }}\n"
        text += f"rules.e{n} = {{ on = 'event(e{n})', do = 'total += 1' }}\n"
        text += f"rules.t{n} = {{ on = 'touch(a=rat, b=rat)', do = 'spawn(rat, count=0)' }}\n"
        text += f"ui.l{n}.text = '{{total}}'\n"
    text += "".join(f"[scenes.level{n}]\nextends = 'base'\n{own}\n" for n in range(200))
    assert play(text, limits=Limits(total_nodes=15_000)).step()["total"] == 80


@pytest.mark.parametrize("on", ["tick", "event(ping)"])
def test_faults_that_many_levels_inherit_are_not_hidden_by_the_limit_on_code(on):
    text = "".join(f"scenes.base.rules.r{n} = {{ on = '{on}', do = 'emit(ping, n=gone)' }}\n" for n in range(10))
    text += "".join(f"scenes.level{n}.extends = 'base'\n" for n in range(200))
    with pytest.raises(Faults) as raised:
        load(text, limits=Limits(total_nodes=8_000))
    assert [fault.message for fault in raised.value.faults] == ["there is nothing called 'gone' here"] * 10


def test_a_shared_listener_gets_a_field_that_only_another_listener_sends():
    text = """
    game.start = "child"
    vars.total = 0
    [scenes.base.rules]
    send = { on = "start", do = "emit(ping, n=5)" }
    add = { on = "event(pong)", do = "total += pong.m" }
    relay = { on = "event(ping)", do = "emit(pong, m=ping.n)" }
    [scenes.child]
    extends = "base"
    """
    assert play(text).step(3)["total"] == 5


def test_an_inherited_widget_is_checked_with_the_vars_of_each_scene():
    text = """
    scenes.base = { vars.tint = "red", ui.note = { text = "Hi", color = "{tint}" } }
    scenes.child = { extends = "base", vars.tint = "bluu" }
    """
    assert "'bluu' is not a colour" in only_error(text).message
