"""Code reads the lists and dicts of a plugin's components, and reads and assigns the other fields of its objects."""

from dataclasses import dataclass, field

import pytest

from support.backends import PATHS, force
from support.games import pointed_at, rule, said
from tomlplay import Component, Entity, Fault, Vector
from tomlplay.testing import faults, play


@dataclass
class Satchel:
    items: list[str] = field(default_factory=list)
    coins: dict[str, int] = field(default_factory=dict)
    friends: list[Entity] = field(default_factory=list)
    load: float = 1
    shut: bool = False
    tag: str = ""


class Route(Component):
    stops: list[Vector] = []
    rows: list[list[float]] = []
    tolls: dict[str, float] = {}


def plugin(app):
    app.add_component("satchel", Satchel)
    app.add_component("route", Route)


GAME = """
vars = { n = 0, said = "" }
scenes.play.spawn = { elf = 1, imp = 1 }
prefabs.imp = { extends = "elf", satchel.items = ["key"] }
[prefabs.elf]
vars.seen = ""
satchel = { items = ["gem", "map"], coins = { gold = 3, tin = 10 } }
route = { stops = [[1, 2], [3, 4.5]], rows = [[1, 2, 3], []], tolls = { gate = 0.5 } }
"""


def start(text=""):
    return play(GAME + text, plugins=[plugin])


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(
    ("code", "seen"),
    [
        ("len(elf.satchel.items)", ["2", "1"]),
        ("'gem' in elf.satchel.items", ["true", "false"]),
        ("elf.satchel.items[0] + elf.satchel.items[-1]", ["gemmap", "keykey"]),
        ("elf.satchel.items", ["gem, map", "key"]),
        ("elf.satchel.items if is_a(elf, imp) else first(imp).satchel.items", ["key", "key"]),
        ("elf.satchel.coins", ["gold: 3, tin: 10"] * 2),
        ("elf.satchel.coins['gold'] / elf.satchel.coins.tin + len(elf.satchel.coins)", ["2.3"] * 2),
        ("'lead' not in elf.satchel.coins", ["true"] * 2),
        ("elf.route.stops[elf.id - 1].y", ["2", "4.5"]),
        ("[1, 2] in elf.route.stops", ["true"] * 2),
        ("elf.route.rows", ["[1, 2, 3], []"] * 2),
        ("elf.route.rows[0][elf.id] + elf.route.tolls.gate", ["2.5", "3.5"]),
        ("count(e for e in elf if 'key' in e.satchel.items)", ["1", "1"]),
    ],
)
def test_reading(code, seen, path, monkeypatch):
    force(monkeypatch, path)
    game = start(rule(each="elf", do=[f"it = {code}", "elf.seen = f'{it}'"])).step()
    assert [entity["vars"]["seen"] for entity in game.state["entities"]] == seen


def test_templates_show_what_the_plugin_has_changed():
    game = start("""
        [scenes.play.ui]
        bag = { each = "imp", text = "{imp.satchel.items}" }
        note.text = "Has {first(elf).satchel.items}"
    """)
    satchel = game.world.component(2, Satchel)
    satchel.items.append("rope")
    satchel.friends.append(1)
    assert {"key, rope", "Has gem, map"} <= set(game.step().state["text"])
    assert game["first(imp).satchel.friends[0]"] == 1 and game["first(elf) in first(imp).satchel.friends"]


@pytest.mark.parametrize("path", PATHS)
def test_the_other_fields_of_an_object_can_be_assigned(path, monkeypatch):
    force(monkeypatch, path)
    do = ["elf.satchel.load += elf.id", "elf.satchel.shut = elf.satchel.load > 2", "elf.satchel.tag += 'x'"]
    world = start(rule(each="elf", do=do)).step().world
    found = [world.component(entity, Satchel) for entity in (1, 2)]
    assert [(each.load, each.shut, each.tag) for each in found] == [(2, False, "x"), (3, True, "x")]


@pytest.mark.parametrize("path", ["scalar", "array"])
@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("elf.satchel.items[1]", "the index 1 is past the end of this list of 1"),
        ("elf.satchel.coins['glod']", "no key 'glod': it has 'gold', 'tin' did you mean 'gold'?"),
        ("elf.satchel.coins['tin']", "there is 'lots' where a number belongs"),
    ],
)
def test_what_is_not_there_is_a_fault_at_its_place(code, words, path, monkeypatch):
    force(monkeypatch, path)
    game = start(rule(each="elf", do=f"said = f'{{1}}' if {code} == {code} else ''"))
    game.world.component(2, Satchel).coins["tin"] = "lots"
    with pytest.raises(Fault) as caught:
        game.step()
    assert words in said(caught.value) and pointed_at(caught.value).startswith(code)


@pytest.mark.parametrize(
    ("do", "words"),
    [
        ("elf.satchel.items = 'a'", "cannot be assigned"),
        ("elf.satchel.items[0] = 'a'", "only the plugin changes it"),
        ("n = 3 in elf.satchel.items", "must be text"),
        ("n = elf.satchel.items['a']", "an index must be a number"),
    ],
)
def test_what_cannot_be_done_is_refused_on_loading(do, words):
    [error] = [it for it in faults(GAME + rule(each="elf", do=do), plugins=[plugin]) if it.severity == "error"]
    assert words in error.message
