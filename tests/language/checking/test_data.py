"""Tables in `data` whose keys differ."""

import pytest

from support.games import only_error, rule, said
from tomlplay.runtime.audit import audit
from tomlplay.testing import load, play

GAME = """
vars = { name = "bash", log = [] }
[data.cards]
strike = { cost = 1, does = { damage = 6 }, tags = [] }
bash = { does = { damage = 8, weak = 2 }, cost = 2, tags = ["rare"] }
rest = { cost = 0, does = {}, tags = [] }
[scenes.play]
"""


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("cards[name].cost", 2),
        ("cards.strike.does.damage", 6),
        ("cards[name].does.get('block', 0) + cards[name].does['weak']", 2),
        ("[key for key, card in cards.items() if 'damage' in card.does]", ["strike", "bash"]),
        ("[len(cards[key].tags) for key in cards]", [0, 1, 0]),
        ("[key for key in cards[name].does]", ["damage", "weak"]),
    ],
)
def test_they_are_read_like_any_table(code, expected):
    assert play(GAME)[code] == expected


def test_their_keys_can_be_numbers():
    assert play("vars.n = 2\ndata.exits = { 1 = { east = 2 }, 2 = { west = 1 } }\n[scenes.play]")["exits[n].west"] == 1


@pytest.mark.parametrize("do", ["cards[name].cost = 3", "c = cards[name]; c.does.clear()"])
def test_they_never_change(do):
    assert "never changes" in only_error(GAME + rule(do=do)).message


def test_the_entry_that_is_unlike_the_rest_is_named():
    error = only_error(GAME.replace("cost = 2,", "cots = 2,") + rule(do="log.append(cards[name].cost)"))
    assert ":5:" in error.notes[0] and "'cost'" in error.notes[0]


def test_those_in_a_list_need_the_same_keys():
    assert "did you mean 'count'" in said(only_error("data.waves = [{ count = 1 }, { cont = 2 }]\n[scenes.play]"))


@pytest.mark.parametrize(("test", "count"), [("to in rooms", 0), ("to in caves", 1)])
def test_a_key_that_is_asked_for_with_in_need_not_be_there(test, count):
    text = 'data = { rooms.a = 1, caves.b = 2, exits = ["a", "b"] }\nvars.n = 0\n[scenes.play]\n'
    assert len(audit(load(text + rule(do=f"for to in exits:\n if {test}: n += n * rooms[to]")))) == count
