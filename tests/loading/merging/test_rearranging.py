from functools import partial

import pytest

from support.trees import merge_texts

GAME = """
data.levels = { one = 1, two = 2, last = 9 }
prefabs.beast = { solid = true, vars.hp = 100 }
prefabs.wolf = { extends = "beast", vars.hp = 7 }
"""


@pytest.fixture
def merged(tmp_path):
    return partial(merge_texts, tmp_path, GAME)


def test_unset_uncovers_what_is_inherited(merged):
    result = merged('mod.unset = ["prefabs.wolf.vars.hp", "prefabs.beast.solid"]')
    assert result["prefabs.wolf"] == {"extends": ["beast"], "vars": {"hp": 100}}


def test_a_table_that_is_unset_and_written_is_replaced_whole(merged):
    assert merged('mod.unset = "data.levels"\ndata.levels.only = 1')["data.levels"] == {"only": 1}


def test_before_moves_old_and_new_keys_in_the_order_given(merged):
    mod = 'data.levels.bonus = 5\n[mod.before]\n"data.levels.bonus" = "last"\n"data.levels.one" = "last"'
    assert list(merged(mod)["data.levels"]) == ["two", "bonus", "one", "last"]


def test_a_later_mod_builds_on_both(merged):
    result = merged('mod = { unset = "data.levels.one", before."data.levels.last" = "two" }', "data.levels.one = 0")
    assert list(result["data.levels"].items()) == [("last", 9), ("two", 2), ("one", 0)]


@pytest.mark.parametrize(
    ("header", "said"),
    [
        ('unset = "data.levels.too"', "m1.toml:2:9: error: 'unset' names 'data.levels.too', but there is no such key"),
        ('unset = "data.levels.too"', "did you mean 'two'?"),
        ('unset = "data levels"', "'data levels' is not a key"),
        ("unset = [3]", "'unset' takes a key in quotes, or a list of them"),
        ('before = "last"', "'before' must be a table"),
        ('before.data.levels.one = "last"', "write the whole key in quotes"),
        ('before."data.levels.one" = "lost"', "there is no 'lost' beside 'one' to put it before"),
        ('before = { "data.levels.one" = "two", "data.levels.two" = "one" }', "'two' is itself moved"),
    ],
)
def test_mistakes_are_named(merged, header, said):
    assert said in merged(f"[mod]\n{header}").said


def test_set_can_unset_and_move(merged):
    result = merged(sets=["mod.unset=data.levels.two", 'mod.before."data.levels.last"=one'])
    assert list(result["data.levels"]) == ["last", "one"]
