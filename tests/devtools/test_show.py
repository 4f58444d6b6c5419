import json
import shutil

import pytest

from support import ROOT, cli
from support.pages import call
from tomlplay.testing import play

GAME = """\
include = ["base.toml"]
vars.goal = 50
formulas.twice = "goal * 2"
prefabs.foe = { velocity = ["{goal}", 0], edges = "wrap", vars.hp = 1 }
prefabs.bat = { extends = "foe", edges = false, vars.hp = 2 }
scenes.play.spawn = { bat = { count = 2 }, foe = 1 }
scenes.play.rules.a = { on = "tick", do = "goal = twice % 7" }
scenes.play.rules.b = { on = "tick", do = "goal += 1" }
"""
MOD = """\
vars.goal = 60
scenes.play.rules.b = false
[mod.multiply]
vars.goal = 2
formulas.twice = 3
prefabs.foe = { velocity = [200, 1], vars.hp = 10 }
[mod.append]
scenes.play.rules.a.do = "goal += 2"
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"game": GAME, "mod": MOD, "base": "scenes.other = {}\nvars.goal = 40"}.items():
        (tmp_path / f"{name}.toml").write_text(text)


def show(*arguments):
    return call("show", "game.toml", "--mod", "mod.toml", *arguments)


def test_a_key_has_each_value_in_order_with_its_line():
    assert show("vars.goal", "--set", "vars.goal=70")[1].splitlines() == [
        "vars.goal = 140",
        "  base.toml:2: 40",
        "  game.toml:2: 50",
        "  mod.toml:1: 60",
        "  --set:1: 70",
        "  mod.toml:4: multiplied, giving 140",
    ]


@pytest.mark.parametrize(
    ("key", "lines"),
    [
        ("prefabs.bat.vars", ["prefabs.bat.vars.hp = 20", "  game.toml:4: 1", "  game.toml:5: 2"]),
        ("scenes.play.rules.a.do", ['  mod.toml:8: appended, giving ["goal = twice % 7", "goal += 2"]']),
        ("scenes.play.rules.b.on", ["scenes.play.rules.b is removed", "  mod.toml:2: removed"]),
        ("'formulas'.twice", ['formulas.twice = "(goal * 2) * 3.0"']),
    ],
)
def test_inheritance_edits_and_removal_are_told(key, lines):
    assert set(lines) <= set(show(key)[1].splitlines())


@pytest.mark.parametrize(("key", "words"), [("vars.gaol", "'goal'?"), ("goal", "'vars.goal'?"), ("a b", "not a key")])
def test_a_wrong_key_gets_a_suggestion(key, words):
    status, printed = show(key)
    assert status == 1 and words in printed


@pytest.mark.parametrize(
    "game",
    [("game.toml", "--mod", "mod.toml"), *((path.name,) for path in sorted((ROOT / "games").iterdir()))],
    ids=str,
)
def test_the_merged_file_plays_as_the_game_does(tmp_path, game):
    if (ROOT / "games" / game[0]).is_dir():
        shutil.copytree(ROOT / "games" / game[0], tmp_path / "copy")
    (tmp_path / "copy").mkdir(exist_ok=True)
    (tmp_path / "copy" / "game.toml").write_text(call("show", *game)[1], "utf-8")
    (status, original), (_, copy) = (call("run", *each, "--ticks", 20, "--json") for each in (game, ["copy"]))
    assert status == 0 and json.loads(copy) == json.loads(original)  # TOML writes the vars that are tables last


def test_text_cannot_steer_the_terminal():
    for key in ([], ["game.title"]):
        printed = show(*key, "--set", r'game.title="a\u001b[2J\u009b\u202e"')[1]
        assert "[2J" in printed and not {"\x1b", "\x9b", "\u202e"} & set(printed)


def test_what_is_shown_into_a_file_is_utf_8_on_every_system(tmp_path):
    (tmp_path / "game.toml").write_text('game.title = "Café 雪"\n[scenes.play]', encoding="utf-8")
    assert 'title = "Café 雪"' in cli("show", tmp_path, env={"PYTHONIOENCODING": "cp1252"}).stdout


def test_a_formula_that_reads_what_only_the_children_have_still_loads_from_the_merged_file(tmp_path):
    (tmp_path / "game.toml").write_text("""
        vars.total = 0
        prefabs.fighter.formulas.tall = "self.sprite.size.y"
        prefabs.diver = { extends = "fighter", sprite.size = 7 }
        scenes.play.spawn.diver = 1
        scenes.play.rules.add = { on = "start", each = "fighter", do = "total += fighter.tall" }""")
    assert play(call("show", "game.toml")[1])["total"] == 7
