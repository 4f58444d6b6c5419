"""What `why`, `--profile`, `show` and `sim` make of lists, tables, actions and waits."""

import json

import pytest

from support.processes import cli_here
from tomlplay.testing import play

GAME = '''\
input.go = ["space"]
[vars]
log = []
open = false
gold = 0
stock = { apple = 3, plum = 1 }
board = "{[[0] * 10 for y in range(20)]}"
[actions]
pause = "wait(0.2)"
down = { takes = ["n"], do = """
if n > 0:
    wait(0.1)
    gold += 1
    down(n - 1)
else:
    wait_until(open)
""" }
[prefabs.rat]
vars.bag = ["map"]
[scenes.play]
spawn.rat = 5
ui.buy = { text = "Buy", do = ["wait(0.5)", "gold += 100"] }
[scenes.play.rules]
gate = { on = "every(1)", do = ["open = true", "board[3][4] += 7", "stock.apple += 1"] }
dig = { on = "start", do = ["down(3)", "log.append('dug')"] }
roam = { on = "tick", each = "rat", do = ["pause()", "if rat.id == 2: rat.bag.append('gem')"] }
blink = { on = "tick", do = "wait(9)" }
'''


@pytest.fixture
def tomlplay(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.toml").write_text(GAME)
    (tmp_path / "buy.toml").write_text('steps = [{ tick = 2, click = "Buy" }]')

    def call(command, options=""):
        done = cli_here(command, "g.toml", *options.split())
        assert done.returncode == 0, done.stderr
        return done.stdout

    return call


@pytest.mark.parametrize(
    ("options", "lines"),
    [
        ("log --tick 61", ["""tick 60: [] -> ["dug"], by the rule 'dig'"""]),
        ("stock --tick 60", ['{"apple": 3, "plum": 1} -> {"apple": 4, "plum": 1}, by the rule \'gate\'']),
        ("board --tick 120", ["... (20 items) at tick 120", "first at [3][4]: 7 -> 14, by the rule 'gate'", "twice"]),
        ("rat.bag --tick 14", ["""tick 13: ["map"] -> ["map", "gem"] for rat 2, by the rule 'roam'"""]),
        (
            "gold --tick 40 --script buy.toml",
            ["tick 32: 3 -> 103, by a button that went on from a wait (g.toml:22:", "18: 2 -> 3, by the rule 'dig'"],
        ),
        (
            "dig --tick 12",
            ["went on from a wait at tick 12", "g.toml:12:5: 1 match waits here: wait(0.1)\n    6 ticks to go"],
        ),
        ("dig --tick 30", ["did not fire at tick 30\n  g.toml:16:5: 1 match waits here: wait_until(open)\n  its"]),
        ("dig --tick 60", ["g.toml:16:5: 1 match went on from here: wait_until(open)"]),
        ("dig --tick 70", ["a match last went on from a wait at tick 60"]),
        (
            "roam --tick 5",
            [
                "g.toml:9:10: 5 matches wait here: wait(0.2)\n    rat 1: 8 ticks to go",
                '"skip" dropped 5 matches, since one with the same entities was still waiting\n    rat 1\n',
            ],
        ),
        ("blink --tick 5", ['"skip" dropped 1 match, since one was still waiting', "fired once so far"]),
    ],
)
def test_why(tomlplay, options, lines):
    said = tomlplay("why", options)
    assert [line for line in lines if line not in said] == [], said


def test_why_after_a_load_knows_the_matches_that_the_save_holds(tomlplay):
    tomlplay("run", "--ticks 8 --save mid.save")
    said = tomlplay("why", "dig --load mid.save")
    assert "waits here: wait(0.1)\n    3 ticks to go" in said and "never" not in said


def test_the_profile_counts_the_matches_that_go_on(tomlplay):
    said = tomlplay("run", "--ticks 13 --profile")
    assert [line.split()[-2:] for line in said.splitlines() if line.startswith("rule   play.roam")] == [["10", "5"]]
    assert "play.roam (at most 5 in a tick): after a wait, it uses a list or table" in said


def test_run_cuts_a_long_list_short(tomlplay):
    [line] = [line for line in tomlplay("run", "--ticks 0").splitlines() if "board" in line]
    assert line.endswith("... (20 items)") and len(line) < 240


def test_the_code_of_a_rule_has_its_waits_and_the_actions_that_it_calls(tomlplay):
    said = tomlplay("show", "scenes.play.rules.dig --code")
    assert "action down(%n: number):" in said and "def run_action(" in said
    assert "# Wait 0 is at g.toml:9:10: wait(0.2)" in tomlplay("show", "scenes.play.rules.roam --code")


def test_sim_gives_lengths(tomlplay):
    figures = json.loads(tomlplay("sim", "--runs 1 --ticks 70 --json"))["vars"]
    assert [figures[f"len({name})"]["max"] for name in ("log", "stock", "board")] == [1, 2, 20]
    assert "len(stock)" in tomlplay("sim", "--runs 1 --ticks 1 --var stock")


MOD = """
vars.stock = { fig = 2, plum = false }
actions.pause = "wait(1)"
mod.multiply.vars.stock.apple = 2
mod.append.vars.log = ["new"]
mod.append.actions.down.do = "gold += 10"
"""


def test_show_tells_what_mods_made_of_actions_and_tables(tomlplay, tmp_path):
    (tmp_path / "m.toml").write_text(MOD)
    assert tomlplay("show", "vars.stock --mod m.toml").splitlines() == [
        *("vars.stock.apple = 6", "  g.toml:6: 3", "  m.toml:4: multiplied, giving 6"),
        *("vars.stock.plum is removed", "  g.toml:6: 1", "  m.toml:2: removed"),
        *("vars.stock.fig = 2", "  m.toml:2: 2"),
    ]
    said = tomlplay("show", "actions.down.do --mod m.toml")
    assert "m.toml:6: appended, giving [" in said
    whole = play(tomlplay("show", "--mod m.toml")).step(90)
    assert whole.vars == play(GAME, mods=[MOD]).step(90).vars and whole["gold"] == 43


@pytest.mark.parametrize(
    ("first", "code", "told"),
    [
        ("[0] * 99", "xs.append(5)", "99 items -> 100 items, and first at [99]: nothing -> 5"),
        ("list(range(99))", "xs.pop(0)", "99 items -> 98 items, and first at [0]: 0 -> 1"),
        ("{f'k{n}': n for n in range(99)}", "del xs['k7']", '99 keys -> 98 keys, and first at ["k7"]: 7 -> nothing'),
    ],
)
def test_why_tells_where_a_long_list_or_table_has_changed(tomlplay, tmp_path, first, code, told):
    (tmp_path / "g.toml").write_text(
        f'vars.xs = "{{ {first} }}"\nscenes.play.rules.r = {{ on = "tick", do = "{code}" }}'
    )
    assert told in tomlplay("why", "xs")


def test_why_tells_of_a_match_that_ended_with_its_entity(tomlplay, tmp_path):
    (tmp_path / "g.toml").write_text(
        GAME + 'cull = { on = "every(0.1)", when = "count(rat) == 5", do = "destroy(first(rat))" }'
    )
    ended = "g.toml:9:10: a match ended here by tick 7, because its entity 1 was destroyed: wait(0.2)"
    assert ended in tomlplay("why", "roam --tick 50")
    assert "ended" not in tomlplay("why", "roam --tick 6")
