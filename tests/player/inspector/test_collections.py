"""Lists, tables and waiting matches in the inspector."""

import pytest

from support import cli
from support.stages import Desk, edit
from tomlplay import Fault, hooks
from tomlplay.base.paths import user_folder
from tomlplay.persistence.state import state_of
from tomlplay.player.inspector.items import items_of
from tomlplay.player.inspector.values import entity_values, find_entity, game_values
from tomlplay.testing import play

GAME = '''\
[vars]
deck = ["strike", "bash", "a {{b}}"]
stock = { apple = 3, plum = 1 }
lit = { hall = true, cave = false }
party = [{ name = "Ash", hp = 9, at = [1, 2] }]
board = "{[[0] * 2 for y in range(3)]}"
squares = "{[n * n for n in range(300)]}"
three = [1, 2, 3]
wet = "{ {[0, 1]: 'it\\\\'s }'} }"
kinds = "{ {'a': [rat]} }"
tints = "{[rgb(1, 2, 3)]}"
pairs = "{[(1, 'a')]}"
size = "{len(deck)}"
seen = []
[prefabs.rat.vars]
bag = ["map"]
[scenes.play]
spawn.rat = 2
ui.buy = { text = "Buy", do = "wait(3)" }
rules.look = { on = "start", do = "seen = list(rat)" }
rules.roam = { on = "tick", each = "rat", do = """
wait(2)
wait_until(rat.id > 5)
""" }
'''


@pytest.fixture
def main(tmp_path):
    path = tmp_path / "all.toml"
    path.write_text(GAME, encoding="utf-8")
    return path


@pytest.fixture
def desk(main):
    with Desk.playing(main, reload=False) as desk:
        desk.tap("f1", "f7")
        yield desk


def part(desk, name, *keys):
    values = [*game_values(desk.game)["Game"], *entity_values(*find_entity(desk.game, 1))]
    found = next(value for value in values if value.label == name)
    for key in keys:
        found = next(item for item in items_of(desk.game, found, 999) if item.key == key)
    return found


def enter(desk, text):
    desk.stage.inspector.text(text)
    desk.stage.inspector.press("enter", (), False)


def change(desk, verb, path, text=None):
    inspector, value = desk.stage.inspector, part(desk, *path)
    if verb == "add":
        inspector.fold(value)
    {"set": inspector.edit, "add": inspector.add_item, "remove": inspector.remove_item}[verb](value)
    if text is not None:
        enter(desk, text)
    desk.frames()


def test_a_list_unfolds_and_its_items_are_changed_added_and_removed(desk):
    desk.click('{"apple": 3, "plum": 1}')
    desk.stage.inspector.edit(part(desk, "stock", "plum"))
    enter(desk, "5")
    desk.click("+ Add")
    enter(desk, "fig")
    desk.frames()
    assert desk["stock"] == {"apple": 3, "plum": 5, "fig": 5} and "3 keys" in desk.text
    desk.click("×")
    assert desk["stock"] == {"apple": 3, "plum": 5}
    desk.click("+ Add")
    with pytest.raises(Fault, match='has the key "plum" already'):
        enter(desk, "plum")


def test_a_long_list_is_cut(desk):
    assert " 300 [0, 1, 4," in desk.text and "89401" not in desk.text
    desk.stage.inspector.fold(part(desk, "squares"))
    desk.stage.point(900, 300)
    desk.tap("wheel-down", "wheel-down")
    assert " 121 " in desk.text and "144" not in desk.text
    desk.click("288 more…")
    assert "144" in desk.text


@pytest.mark.parametrize(
    ("changes", "name", "value"),
    [
        ([("set", ["deck", 0], "x}"), ("add", ["deck"])], "deck", ["x}", "bash", "a {b}", "a {b}"]),
        ([("remove", ["stock", "apple"]), ("add", ["stock"], "a b")], "stock", {"plum": 1, "a b": 1}),
        ([("remove", ["stock", "apple"]), ("add", ["stock"], "apple")], "stock", {"plum": 1, "apple": 1}),
        ([("remove", ["lit", "cave"]), ("set", ["lit", "hall"])], "lit", {"hall": False}),
        ([("set", ["party", 0, "at"], "5, 6")], "party", [{"name": "Ash", "hp": 9, "at": [5, 6]}]),
        ([("set", ["board", 1, 0], "2.5")], "board", [[0, 0], [2.5, 0], [0, 0]]),
        ([("remove", ["three", 0])], "three", [2, 3]),
        ([("add", ["wet"], "2, 3")], "wet", {"[0, 1]": "it's }", "[2, 3]": "it's }"}),
        ([("add", ["kinds", "a"])], "kinds", {"a": ["rat", "rat"]}),
        ([("set", ["tints", 0], "red")], "tints", ["#ff0000"]),
        ([("set", ["pairs", 0, 1], "b")], "pairs", [[1, "b"]]),
    ],
)
def test_a_change_becomes_a_mod_that_gives_the_same_var(desk, main, changes, name, value):
    for each in changes:
        change(desk, *each)
    desk.click("Save 1 change as a mod")
    modded = play(main, mods=["tweaks-1"])
    assert repr(state_of(desk.game)["vars"][name]) == repr(modded.vars[name]) == repr(value)
    assert modded.game.plan.vars[name].type == desk.game.plan.vars[name].type


def test_an_entitys_list_is_its_own_and_the_recording_replays(main, tmp_path):
    with Desk.playing(main, reload=False, record=tmp_path / "run.toml") as desk:
        desk.tap("f1")
        change(desk, "set", ["bag", 0], "key")
        change(desk, "add", ["deck"])
        desk.frames(70)
        assert desk["[r.bag for r in rat]"] == [["key"], ["map"]] and desk["size"] == 4
        desk.click("Save 2 changes as a mod")
    assert play(main, mods=["tweaks-1"])["[r.bag for r in rat]"] == [["key"], ["key"]]
    assert cli("run", main, "--script", tmp_path / "run.toml").returncode == 0


def test_the_mod_allows_for_what_other_mods_append_and_multiply(main):
    base = user_folder() / "mods" / "all" / "more.toml"
    base.parent.mkdir(parents=True)
    base.write_text("mod.append.vars.deck = ['zap']\nmod.multiply.vars = { three = 2, stock.plum = 10 }")
    with Desk.playing(main, reload=False, mods=["more"]) as desk:
        desk.tap("f1", "f7")
        change(desk, "remove", ["deck", 0])
        change(desk, "set", ["three", 0], "7")
        change(desk, "set", ["stock", "apple"], "4")
        desk.stage.inspector.tweaks.save(desk.game.loaded)
        modded = play(main, mods=["more", "tweaks-1"])
        assert [modded[name] for name in ("deck", "three", "stock")] == [
            ["bash", "a {b}", "zap"],
            [7, 4, 6],
            {"apple": 4, "plum": 10},
        ]
        change(desk, "remove", ["deck", 2])
        with pytest.raises(Fault, match="a mod appends to deck"):
            desk.stage.inspector.tweaks.save(desk.game.loaded)


def test_a_list_of_entities_changes_the_run_alone(desk):
    change(desk, "remove", ["seen", 0])
    assert desk["seen"] == [2] and "seen holds entities" in desk.text and not desk.stage.inspector.tweaks.changes


def test_an_unfolded_list_outlasts_an_edit_of_its_type(desk, main):
    for name in ("party", "deck"):
        desk.stage.inspector.fold(part(desk, name))
    desk.stage.inspector.edit(part(desk, "party", 0, "hp"))
    desk.stage.inspector.explain("game.party")
    edit(main, 'party = [{ name = "Ash", hp = 9, at = [1, 2] }]', "party = { a = 1 }")
    desk.stage.reload()
    desk.frames()
    assert '{"a": 1}' in desk.text
    with pytest.raises(Fault, match="party is gone"):
        enter(desk, "1")


def test_waiting_matches_are_shown_at_their_lines(desk):
    desk.tap("f7")
    desk.click(hooks.find_button(desk.game.world, "Buy"))
    desk.click("Rules")
    assert "2 waiting all.toml:22 wait(2)" in desk.text and "Buttons 2.98 s all.toml:19 wait(3)" in desk.text
    desk.frames(120)
    desk.stage.inspector.select(2)
    desk.frames()
    assert "waiting all.toml:23 wait_until(rat.id > 5)" in desk.text and "2 waiting" not in desk.text
