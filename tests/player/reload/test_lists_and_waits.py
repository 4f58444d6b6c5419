"""Lists, tables and waiting matches through edits, saves, stores, replays and rewinds."""

import json

import pytest

from support import cli
from support.processes import cli_here
from support.stages import Desk, edit
from tomlplay import hooks
from tomlplay.persistence.state import hash_of
from tomlplay.testing import play
from tomlplay.userdata import Store

GAME = '''\
input = { go = ["space"], keep = ["k"], back = ["l"] }
stored.vars = ["medals", "best"]
[vars]
deck = ["a", "b"]
stock = { apple = 3 }
log = []
medals = []
best = { hall = 0 }
[prefabs.rat.vars]
bag = ["map"]
[actions]
note = { takes = ["word"], do = "log.append(word)" }
slowly = { takes = ["words"], do = """
if len(words) > 0:
    wait(0.5)
    note(words[0])
    slowly(words[1:])
""" }
[scenes.play]
spawn.rat = 2
ui.buy = { text = "Buy", do = ["price = len(deck)", "wait(1)", "note(f'paid {price}')"] }
[scenes.play.rules]
keep = { on = "press(keep)", do = "save()" }
back = { on = "press(back)", do = "load()" }
win = { on = "press(go)", do = ["medals.append('gold')", "best.hall += 1", "deck.append('c')", "stock.apple += 1"] }
find = { on = "press(go)", each = "rat", do = "rat.bag.append(f'gem {rat.id}')" }
[scenes.play.rules.story]
on = "start"
do = """
mine = ['x', 'y']
n = 7
wait(1)
note(f'{n} {mine}')
slowly(['p', 'q'])
"""
'''
PLAIN = ["7 x, y", "p", "q"]


@pytest.fixture
def main(tmp_path):
    path = tmp_path / "game.toml"
    path.write_text(GAME, encoding="utf-8")
    return path


@pytest.fixture
def desk(main):
    with Desk.playing(main, reload=False) as desk:
        desk.tap("space")
        yield desk


def reloaded(desk, main, old, new):
    edit(main, old, new)
    desk.stage.reload()
    desk.frames()


def until_tick(desk, tick):
    desk.frames(tick - desk.game.run.tick)


EDITS = [
    (30, "log.append(word)", "log.append(word.upper())", ["7 X, Y", "P", "Q"]),
    (30, "note(f'{n} {mine}')", "note(f'{n + 1} {mine[1]}')", ["8 y", "p", "q"]),
    (30, "n = 7", "n = 9\nnote('new')", PLAIN),
    (30, "wait(1)\n", "wait(5)\n", PLAIN),
    (30, "wait(1)\n", "", []),
    (30, "n = 7", "n = 'text'", []),
    (75, "note(words[0])", "note(words[0] + '!')", ["7 x, y", "p!", "q!"]),
    (75, "    wait(0.5)\n", "", ["7 x, y"]),
    (75, "slowly(['p', 'q'])", "slowly(['p', 'q'])\nnote('end')", [*PLAIN, "end"]),
]


@pytest.mark.parametrize(("tick", "old", "new", "log"), EDITS)
def test_a_waiting_match_goes_on_in_the_new_code_or_ends(desk, main, tick, old, new, log):
    until_tick(desk, tick)
    reloaded(desk, main, old, new)
    until_tick(desk, 125)
    assert desk["log"] == log


@pytest.mark.parametrize(("tick", "old", "new", "log"), EDITS)
def test_so_does_one_in_a_save(main, tmp_path, tick, old, new, log):
    cli_here("run", main, "--ticks", tick, "--save", tmp_path / "mid.save")
    edit(main, old, new)
    done = cli_here("run", main, "--ticks", 125 - tick, "--load", tmp_path / "mid.save", "--json")
    assert json.loads(done.stdout)["vars"]["log"] == log


def test_an_edited_list_starts_afresh_and_the_others_stay(desk, main):
    reloaded(desk, main, 'deck = ["a", "b"]', 'deck = ["z"]')
    assert (desk["deck"], desk["stock"], desk["first(rat).bag"]) == (["z"], {"apple": 4}, ["map", "gem 1"])
    reloaded(desk, main, 'bag = ["map"]', 'bag = ["rope"]')
    desk.tap("space")
    assert desk["[r.bag for r in rat]"] == [["rope", "gem 1"], ["rope", "gem 2"]]


CUTS = [GAME.index(text) for text in ("[vars]", "log = []", "[actions]", "[scenes.play.rules]", "[scenes.play.rules.s")]


@pytest.mark.parametrize("tick", [30, 75])
@pytest.mark.parametrize("cut", [GAME[:end] for end in CUTS], ids=len)
def test_a_half_written_file_loses_nothing(desk, main, cut, tick):
    until_tick(desk, tick)
    for text in (cut, GAME):
        main.write_text(text, encoding="utf-8")
        desk.stage.reload()
        desk.frames()
    desk.frames(130)
    assert [desk[code] for code in ("log", "deck", "stock", "medals", "first(rat).bag")] == [
        *(PLAIN, ["a", "b", "c"], {"apple": 4}, ["gold"], ["map", "gem 1"])
    ]


def test_a_button_that_waits_outlasts_an_edit_and_a_load(desk, main):
    desk.click(hooks.find_button(desk.game.world, "Buy"))
    desk.tap("space", "k")
    reloaded(desk, main, "paid", "spent")
    for _ in range(2):
        desk.frames(65)
        assert desk["log"] == ["7 x, y", "spent 3"]
        desk.tap("l")
        assert desk["log"] == []


@pytest.mark.parametrize("back", [10, 45, 100])
def test_rewinding_into_a_wait_plays_on_the_same(desk, back):
    desk.click(hooks.find_button(desk.game.world, "Buy"))
    until_tick(desk, 110)
    expected = hash_of(desk.game), desk["log"]
    assert desk.stage.running.timeline.rewind(back)
    until_tick(desk, 110)
    assert (hash_of(desk.game), desk["log"]) == expected


def test_rewinding_across_an_edit_goes_on_in_the_new_code(desk, main):
    until_tick(desk, 100)
    reloaded(desk, main, "log.append(word)", "log.append(word.upper())")
    assert desk.stage.running.timeline.rewind(30)
    until_tick(desk, 125)
    assert desk["log"] == ["7 x, y", "P", "Q"]


def test_a_recording_that_starts_in_a_wait_replays_and_tells_what_an_edit_changes(main, tmp_path):
    edit(main, 'deck = ["a", "b"]', """deck = "{['a'] * 99}\"""")
    with Desk.playing(main, reload=False, record=tmp_path / "run.toml") as desk:
        desk.tap("space")
        until_tick(desk, 80)
        desk.stage.running.timeline.rewind(5)
        desk.tap("space")
        desk.frames(130)
    options = main, "--script", tmp_path / "run.toml"
    assert json.loads(cli("run", *options, "--json").stdout)["vars"]["log"] == PLAIN
    assert "play.story" not in json.loads(cli_here("sim", *options, "--runs", 1, "--json").stdout)["never_fired"]
    edit(main, "append('c')", "append('d')")
    assert 'deck[100] was "c", and is now "d"' in cli_here("run", *options).stderr


def test_stored_lists_and_tables_outlast_loads_runs_and_edits(main):
    with Desk.playing(main, reload=False) as desk:
        desk.tap("space", "k", "space", "l")
        assert (desk["medals"], desk["best"], desk["deck"]) == (["gold"] * 2, {"hall": 2}, ["a", "b", "c"])
    edit(main, "hall = 0", "hall = 0, cave = 5")
    with Desk.playing(main, reload=False) as desk:
        assert (desk["medals"], desk["best"]) == (["gold"] * 2, {"hall": 2, "cave": 5})
        desk.tap("l")
        assert (desk["medals"], desk["best"], desk["deck"]) == (["gold"] * 2, {"hall": 2, "cave": 5}, ["a", "b", "c"])


def test_a_long_stored_list_and_one_that_is_emptied(tmp_path):
    game = 'vars.xs = ["first"]\nstored.vars = ["xs"]\n[scenes.play]'
    for code, length in (("xs = [f'item {n}' for n in range(20000)]", 20000), ("xs.clear()", 0)):
        play(game, store=(store := Store(tmp_path))).do(code).step()
        store.flush()
        assert play(game, store=Store(tmp_path))["len(xs)"] == length


def test_a_script_gives_stored_lists_as_lists(main, tmp_path):
    script = tmp_path / "script.toml"
    script.write_text(
        "stored.values = { medals = ['tin'], best = { cave = 2 } }\n"
        """steps = [{ tick = 1, expect = "medals == ['tin'] and best == {'cave': 2}" }]"""
    )
    assert cli_here("run", main, "--script", script).returncode == 0
    script.write_text("stored.values.medals = [1, 2]")
    done = cli_here("run", main, "--script", script)
    assert "script.toml:1:" in done.stderr and "text" in done.stderr
