"""Plugins take and give a game's lists and tables."""

from dataclasses import dataclass, field

import numpy as np
import pytest

from support.games import said
from tomlplay import Component, Entity, Fault, Matches, Phase, PrefabName, Vector, World
from tomlplay.arrays import Floats
from tomlplay.testing import faults, play

GAME = """
vars = { xs = [3, 1, 2], stock = { apple = 3 }, words = ["a"], route = [[0, 0]], n = 0, seen = [], got = [] }
prefabs.rat = { vars.bag = ["map"], pouch.items = ["rope"], satchel.items = ["gem"] }
scenes.play.spawn.rat = 2
scenes.play.rules.look = { on = "start", do = ["seen = list(rat)", "got = ['']", "got.clear()"] }
"""


class Pouch(Component):
    items: list[str] = []


@dataclass
class Satchel:
    items: list[str] = field(default_factory=list)


def doubled(numbers: list[float]) -> list[float]:
    numbers *= 2
    return numbers


def tally(words: list[str]) -> dict[str, float]:
    return {word: words.count(word) for word in words}


def total(table: dict[str, float], extra: list[float] = [1, 2, 3]) -> float:  # noqa: B006
    return sum(table.values()) + sum(extra)


def line(to: Vector) -> list[Vector]:
    return [(x, to.y) for x in range(int(to.x))]


def ends(points: list[Vector]) -> float:
    return points[-1][0]


def grid(rows: list[list[float]]) -> list[list[float]]:
    return np.array(rows).T


def youngest_first(world: World, who: list[Entity]) -> list[Entity]:
    return sorted(who, reverse=True)


def kinds() -> list[PrefabName]:
    return ["rat"]


def upto(n: Floats) -> list[float]:
    return [list(range(int(each))) for each in n]


def wrong() -> list[float]:
    return ["a"]


def among(call):
    wanted = call.value(0, list[float])
    call.provide("evens", list[float])

    def find(world):
        numbers = wanted(world)
        return Matches(int(world.tick in numbers), values={"evens": [each for each in numbers if each % 2 == 0]})

    return find


def plugin(app):
    app.add_component("pouch", Pouch)
    app.add_component("satchel", Satchel)
    for function in (doubled, tally, total, line, ends, grid, youngest_first, kinds, wrong):
        app.add_function(function.__name__, function)
    app.add_function("upto", upto, vectorized=True)
    app.add_trigger("among", among)
    app.add_event("dealt", cards=list[str], odds=dict[str, float])


def playing(more="", system=None):
    return play(GAME + more, plugins=[plugin, *[lambda app: app.add_system(Phase.LATE, system)] * bool(system)])


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("doubled(xs) + xs", [3, 1, 2] * 3),
        ("doubled([1, 2])", [1, 2, 1, 2]),
        ("doubled([])", []),
        ("tally('a b a'.split())", {"a": 2, "b": 1}),
        ("total(stock)", 9),
        ("total({}, extra=xs[:1])", 3),
        ("line([2, 5])[1].y", 5),
        ("ends(route + [[4, 0]])", 4),
        ("grid([[1, 2, 3]])", [[1], [2], [3]]),
        ("[r.id for r in youngest_first(seen)]", [2, 1]),
        ("[r.id for r in youngest_first(list(rat))]", [2, 1]),
        ("kinds()[0] == rat", True),
        ("[upto(r.id) for r in rat]", [[0], [0, 1]]),
        ("first(rat).pouch.items + first(rat).satchel.items", ["rope", "gem"]),
    ],
)
def test_functions_take_and_give_them(code, value):
    assert playing()[code] == value


def test_a_vectorized_function_gives_a_list_for_each_of_many_matches():
    game = playing('scenes.play.rules.r = { on = "tick", each = "rat", do = "n += len(upto(rat.id))" }')
    assert game.do("spawn(rat, count=38)").step()["n"] == 820


def test_a_wrong_item_is_a_fault_at_the_call():
    with pytest.raises(Fault, match="'a' where a number belongs") as caught:
        playing('scenes.play.rules.r = { on = "tick", do = "xs = wrong()" }').step()
    assert caught.value.place.line == 6


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("xs = doubled(words)", "list of numbers"),
        ("first(rat).pouch.items.append('a')", "change"),
        ("first(rat).satchel.items.append('a')", "change"),
        ("first(rat).pouch.items = ['a']", "cannot"),
    ],
)
def test_what_is_refused_on_loading(code, words):
    found = faults(f'{GAME}scenes.play.rules.r = {{ on = "tick", do = "{code}" }}', plugins=[plugin])
    assert words in " ".join(said(fault) for fault in found if fault.severity == "error")


def test_a_trigger_takes_and_provides_a_list():
    game = playing('scenes.play.rules.r = { on = "among(xs)", do = "n += sum(evens)" }')
    assert game.step(5)["n"] == 6


def test_an_event_carries_copies():
    def deal(world):
        world.emit("dealt", 2, cards=(cards := ["ace", "two"]), odds={"ace": 1})
        cards.clear()

    rule = """scenes.play.rules.r = { on = "event(dealt)", do = "got += dealt.cards + list(dealt.odds)" }"""
    assert playing(rule, deal).step(2)["got"] == ["ace", "two", "ace"] * 2


def test_vars_are_read_as_copies_and_set_whole():
    def system(world):
        (stock := world.get("stock"))["plum"] = 1
        world.get("xs").clear()
        world.set("stock", stock)
        world.set("route", np.array([[1, 2], [3, 4]]))
        rats = world.group("rat")
        bags = rats.var("bag")
        bags[0].append("key")
        rats.set_var("bag", bags)

    game = playing(system=system).step()
    assert [game[code] for code in ("stock", "xs", "route", "[r.bag for r in rat]")] == [
        *({"apple": 3, "plum": 1}, [3, 1, 2], [(1, 2), (3, 4)], [["map", "key"], ["map"]])
    ]


def test_spawn_gives_each_entity_its_own_list():
    def system(world):
        world.destroy(world.group("rat"))
        world.spawn("rat", 2, bag=["a", "b"])
        world.spawn("rat", 2, bag=np.fromiter([["c"], ["d", "e"]], object))

    game = playing(system=system).step().do("first(rat).bag.clear()")
    assert game["[r.bag for r in rat]"] == [[], ["a", "b"], ["c"], ["d", "e"]]
