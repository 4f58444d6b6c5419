"""Mods, `--set` and `extends` on lists, tables and actions."""

import pytest

from support.games import said
from support.processes import cli_here
from tomlplay.persistence.saves.rules import game_with_rules, rules_of
from tomlplay.testing import faults, load, play

GAME = """
[vars]
deck = ["a"]
hand = []
costs = [1, 2, 3]
pair = "{list([3, 4])}"
zeros = "{[1] * 3}"
path = [[0, 0], [1, 2]]
stock = { apple = 3, plum = 1 }
lit = { hall = true }
party = [{ name = "Ash", hp = 9 }]
hero = { name = "Ash", bag = ["map"], hp = 2 }
log = []
[actions]
greet = "log.append('hi')"
lines = ["log.append('one')", "log.append('two')"]
say = { takes = ["word"], do = "log.append(word)" }
[prefabs]
foe = { vars = { bag = ["map"], loot = { gold = 1 } }, actions.roar = "log.append('roar')" }
ogre = { extends = "foe", vars = { bag = ["club"], loot.gem = 2 }, actions.roar.do = "log.append('ROAR')" }
imp.extends = "foe"
[scenes.base]
actions.open = "log.append('base')"
[scenes.play]
extends = "base"
spawn = { foe = 1, ogre = 1 }
rules.go = { on = "start", do = ["greet()", "lines()", "say('x')", "open()", "for f in foe: f.roar()", "hand = deck"] }
[game]
start = "play"
"""
LOG = "' '.join(log)"
CASES = [
    ("actions.greet = \"log.append('yo')\"", LOG, "yo one two x base roar ROAR"),
    ("actions.say.do = 'log.append(word + word)'", LOG, "hi one two xx base roar ROAR"),
    ("actions.greet.do = \"log.append('yo')\"", LOG, "yo one two x base roar ROAR"),
    ("mod.append.actions.greet.do = \"say('!')\"", LOG, "hi ! one two x base roar ROAR"),
    ("mod.append.actions.greet = \"say('!')\"", LOG, "hi ! one two x base roar ROAR"),
    ("mod.append.actions.lines.do = [\"say('!')\"]", LOG, "hi one two ! x base roar ROAR"),
    ('mod.append.actions.say.do = "log.append(word)"', LOG, "hi one two x x base roar ROAR"),
    ("mod.append.scenes.base.actions.open.do = \"say('!')\"", LOG, "hi one two x base ! roar ROAR"),
    ("mod.append.prefabs.foe.actions.roar.do = \"say('!')\"", LOG, "hi one two x base roar ! ROAR !"),
    ("mod.append.prefabs.foe.actions.roar = \"say('!')\"", LOG, "hi one two x base roar ! ROAR !"),
    ("prefabs.foe.actions.roar = \"say('grr')\"", LOG, "hi one two x base grr ROAR"),
    ("mod.append.vars.deck = ['b', 'c']", "deck", ["a", "b", "c"]),
    ("mod.append.vars.deck = 'b'", "deck", ["a", "b"]),
    ("mod.append.vars.log = ['b', 'c']", "log[:3]", ["b", "c", "hi"]),
    ("mod.append.vars.pair = [5]", "pair", [3, 4, 5]),
    ("mod.append.vars.path = [[5, 6]]", "path[-1]", (5, 6)),
    ("mod.append.vars.party = [{ name = 'Bo', hp = 1 }]", "party[1].name", "Bo"),
    ("mod.append.vars.hero.bag = ['key']", "hero.bag", ["map", "key"]),
    ("mod.append.prefabs.foe.vars.bag = ['key']", "[f.bag for f in foe]", [["map", "key"], ["club", "key"]]),
    ("vars.costs = [5, 6]", "costs", [5, 6]),
    ("vars.costs = []\nmod.append.vars.costs = [5, 6]", "costs", [5, 6]),
    ("mod.multiply.vars.costs = 2", "costs", [2, 4, 6]),
    ("mod.multiply.vars.path = 2", "path[1]", (2, 4)),
    ("mod.multiply.vars.pair = 2", "pair", [6, 8]),
    ("mod.multiply.vars.stock.apple = 2", "stock", {"apple": 6, "plum": 1}),
    ("mod.multiply.vars.hero.hp = 2", "hero.hp", 4),
    ("mod.multiply.prefabs.foe.vars.loot.gold = 5", "[f.loot for f in foe]", [{"gold": 5}, {"gold": 5, "gem": 2}]),
    ("vars.stock = { fig = 2, apple = false }", "stock", {"plum": 1, "fig": 2}),
    ("vars.lit = { hall = false, cave = false }", "lit", {"hall": False, "cave": False}),
    ("prefabs.ogre.vars.loot.gold = false", "[f.loot for f in foe]", [{"gold": 1}, {"gem": 2}]),
    ("vars.hero.mana = 4", "hero.mana", 4),
    ("scenes.play.spawn.foe = { vars.bag = [] }", "[f.bag for f in foe]", [[], ["club"]]),
]


@pytest.mark.parametrize(("mod", "code", "value"), CASES, ids=[case[0] for case in CASES])
def test_a_mod_gives_the_same_as_shown_and_as_recorded(tmp_path, mod, code, value):
    (tmp_path / "game.toml").write_text(GAME)
    (tmp_path / "mod.toml").write_text(mod)
    loaded = load(GAME, mods=[mod])
    assert play(loaded)[code] == play(game_with_rules(loaded, rules_of(loaded)))[code] == value
    assert play(cli_here("show", tmp_path / "game.toml", "--mod", tmp_path / "mod.toml").stdout)[code] == value


@pytest.mark.parametrize(
    ("line", "code", "value"),
    [
        ('vars.deck=["x", "y"]', "deck", ["x", "y"]),
        ("vars.costs=[5, 6]", "costs", [5, 6]),
        ("vars.stock.fig=2", "stock", {"apple": 3, "plum": 1, "fig": 2}),
        ("vars.stock.apple=false", "stock", {"plum": 1}),
        ("prefabs.imp.vars.loot.gem=1", "len(first(imp).loot)", 2),
        ("vars.hero.name=Bo", "hero.name", "Bo"),
        ("vars.zeros={[2] * 4}", "zeros", [2] * 4),
        ("actions.greet=say('yo')", "log[0]", "yo"),
    ],
)
def test_set(line, code, value):
    assert play(GAME, sets=[line]).do("spawn(imp)")[code] == value


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"mods": ["mod.append.vars.stock = [1]"]}, "write the new key"),
        ({"mods": ["mod.append.vars.stock.fig = 1"]}, "write the new key"),
        ({"mods": ["mod.append.vars.deck = [1]"]}, "one type"),
        ({"mods": ["mod.append.actions.gret.do = 'pass'"]}, "did you mean 'greet'"),
        ({"mods": ["mod.multiply.vars.deck = 2"]}, "cannot be multiplied"),
        ({"mods": ["mod.append.vars.zeros = [1]"]}, "replace the whole value"),
        ({"mods": ["mod.append.vars.hero.bga = [1]"]}, "did you mean 'bag'"),
        ({"sets": ["vars.stok.fig=2"]}, "did you mean 'stock'"),
        ({"sets": ["vars.deck=[x, y]"]}, "quotes"),
    ],
)
def test_a_mistake(changes, words):
    assert words in " ".join(said(fault) for fault in faults(GAME, **changes) if fault.severity == "error")


def test_a_recorded_game_has_the_same_types_and_chance():
    loaded = load("""
        vars = { numbers = [], words = [] }
        prefabs.foe.vars.bag = []
        prefabs.foe.actions.roll = "a = []; b = []; a.append(random(0, 1)); b.append('x'); self.bag += a; words += b"
        prefabs.ogre.extends = "foe"
        scenes.base.actions.draw = "numbers.append(random(0, 1))"
        scenes.base.rules.roll = { on = "tick", each = "foe", do = ["foe.roll()", "draw()"] }
        scenes.play = { extends = "base", spawn = { foe = 1, ogre = 1 } }
        game.start = "play"
    """)
    assert play(game_with_rules(loaded, rules_of(loaded))).step(3).state == play(loaded).step(3).state


@pytest.mark.parametrize(("table", "key"), [("actions.hop.takes = []", "do"), ("input.hop.repeat = 1", "keys")])
def test_appending_to_a_table_that_lacks_its_list_names_the_list(table, key):
    owner = table.rpartition(".")[0]
    found = faults(f'{table}\nmod.append.{owner} = "x"\n[scenes.play]')
    assert f"there is no '{owner}.{key}' to append to" in [fault.message for fault in found]
