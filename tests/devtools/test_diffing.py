import pytest
import tomli
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from support.trees import merge_texts
from tomlplay.devtools.diffing import first_difference, mod_between, mod_text


def mod_for(folder, old, new, files=None):
    """The mod, which has been seen to give the new game."""
    before = merge_texts(folder / "old", old, files=files).merged
    after = merge_texts(folder / "new", new, files=files).merged
    text = mod_text(mod_between(before, after))
    modded = merge_texts(folder / "old", old, text, files=files)
    assert not modded.report.failed, modded.said
    assert first_difference(modded.merged, after) is None, text
    return tomli.loads(text), modded


@pytest.mark.parametrize(
    ("old", "new", "header", "changes"),
    [
        ("vars = { a = 1, b = 2 }", "# hello\n[vars]\na = 1\nb = 3", {}, {"vars": {"b": 3}}),
        ("vars.a = 1", "vars.a = true", {}, {"vars": {"a": True}}),
        ("vars.a = true", "vars.a = false", {}, {"vars": {"a": False}}),
        ("vars.a = 1", "vars.a = false", {"unset": ["vars.a"]}, {"vars": {"a": False}}),
        ("t = { a = false, b = 1 }", "t.b = 1", {"unset": ["t.a"]}, {}),
        ('t = { "a.b" = 1 }', "t = {}", {"unset": ['t."a.b"']}, {}),
        ("t = { a = 1, c = 3 }", "t = { a = 1, b = 2, c = 3 }", {"before": {"t.b": "c"}}, {"t": {"b": 2}}),
        ("t = { a = 1, b = 2, c = 3 }", "t = { c = 3, a = 1, b = 2 }", {"before": {"t.c": "a"}}, {}),
        ('t.a = "x"', 't.a = "x\\r\\ny"', {}, {"t": {"a": "x\r\ny"}}),
    ],
)
def test_a_mod_holds_just_the_change(tmp_path, old, new, header, changes):
    assert repr(mod_for(tmp_path, old, new)[0]) == repr({"mod": header} | changes)


def test_deleting_a_line_brings_back_what_it_overrode(tmp_path):
    head = 'include = "base.toml"\nprefabs.wolf.extends = "beast"\n'
    files = {"base.toml": "vars.pace = 1\nprefabs.beast.vars.hp = 100"}
    _, modded = mod_for(tmp_path, f"{head}vars.pace = 2\nprefabs.wolf.vars.hp = 7", head, files)
    assert (modded["vars.pace"], modded["prefabs.wolf.vars.hp"]) == (1, 100)


def test_an_action_loses_the_rest_of_its_table(tmp_path):
    _, modded = mod_for(tmp_path, 'input.go = { keys = ["a"], repeat = 1 }', 'input.go = ["b"]')
    assert modded["input.go"] == ["b"]


def test_a_new_first_scene_is_the_start(tmp_path):
    mod, _ = mod_for(tmp_path, "[scenes.a]\n[scenes.b]", "[scenes.b]\n[scenes.a]")
    assert mod["game"] == {"start": "b"}


@pytest.mark.parametrize(
    "other", ["t = { b = 2, a = 1 }", "t = { a = 1, b = 2.0 }", "t.a = 1", "t = { a = 1, b.c = 2 }"]
)
def test_order_and_type_are_differences(tmp_path, other):
    one = merge_texts(tmp_path / "one", "t = { a = 1, b = 2 }").merged
    assert first_difference(one, merge_texts(tmp_path / "other", other).merged)


KEYS = st.sampled_from(["a", "b", "c", "d", 'é ."'])
VALUES = st.recursive(
    st.sampled_from([0, 1, 1.0, True, False, "x", "{x}", "a\nb", [1], [{"k": False}]]),
    lambda inner: st.dictionaries(KEYS, inner),
    max_leaves=8,
)
TABLES = st.dictionaries(KEYS, VALUES)


def inline(value):
    """tomli-w would put tables last."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(key)} = {inline(each)}" for key, each in value.items()) + "}"
    return f"[{inline(value[0])}]" if isinstance(value, list) else tomli_w.dumps({"x": value})[4:-1]


@settings(max_examples=150)
@given(TABLES, TABLES, TABLES)
def test_any_edit_over_any_include_becomes_a_mod(tmp_path, base, old, new):
    old, new = (f'include = "base.toml"\nt = {inline(table)}' for table in (old, new))
    mod_for(tmp_path, old, new, {"base.toml": f"t = {inline(base)}"})
