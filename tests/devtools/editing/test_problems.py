import gc
import weakref

import pytest

from support.editing import GAME, MOD, THINGS, shown

RULE = '[scenes.play.rules.new]\non = "touch(hero, foe)"\n'


def marks(desk):
    return [shown(problem.range) for found in desk.problems().values() for problem in found]


def test_unsaved_text_of_an_include_is_checked_with_its_game(desk):
    desk.type(THINGS.replace("vars.hp = 5", "vars.health = 5"), "things.toml")
    assert [mark for mark in marks(desk) if "left" in mark] == [
        'game.toml: do = ["left = hero.«hp» - foe.hp", "pay(hero, amount=left)", "emit(bitten, by=foe)"]'
    ]
    desk.service.close(desk.folder / "things.toml")
    desk.type(GAME)
    assert marks(desk) == []


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("mods/a.toml", ""),
        ("mods/a/mod.toml", ""),
        ("../a.toml", ""),
        ("../a.toml", MOD),
        ("../a/mod.toml", MOD),
        ("../deep/er/a.toml", MOD),
        ("not-included-yet.toml", ""),
    ],
)
def test_a_mod_finds_its_game(desk, name, header):
    desk.type(header + "[prefabs.gem]\nextends = 'foe'\nvars.worth = '{gols}'", name)
    assert [problem.hint for (problem,) in desk.problems().values()] == ["did you mean 'gold'?"]


def test_a_mod_of_a_bundled_game_with_one_that_it_needs(desk):
    desk.save("../base.toml", "mod.game = 'snake'\nvars.luck = 1")
    desk.type("[mod]\ngame = 'snake'\nneeds = ['base']\n[scenes.play.ui.x]\ntext = '{luck} {scor}'", "../top.toml")
    assert marks(desk) == ["top.toml: text = '{luck} {«scor»}'"]


def test_a_mod_whose_game_is_missing_says_so(desk):
    desk.type("[mod]\ngame = 'nowhere'", "../a.toml")
    ((problem,),) = desk.problems().values()
    assert (problem.severity, problem.range.text) == ("warning", "'nowhere'")


def test_what_a_mod_breaks_in_its_game_shows_in_the_mod(desk):
    desk.type(MOD + "[vars]\nspeed = false", "mods/a.toml")
    assert [(shown(each.range), each.message) for each in desk.problems()["a.toml"]] == [
        ("a.toml: «[mod]»", "game.toml:33:26: there is nothing called 'speed' here")
    ]


def test_the_audit_tests_and_translations_are_covered(desk):
    desk.save("tests/a.toml", "")
    desk.save("languages/es.toml", "")
    desk.type(GAME.replace("'red'", "tint").replace("gold = 0", "gold = 0\ntint = 'rde'"))
    desk.type("steps = [{ tick = 1, expekt = 'true' }]", "tests/a.toml")
    desk.type('"Gold: {gold}" = "Oro: {oro}"', "languages/es.toml")
    assert sorted(desk.problems()) == ["a.toml", "es.toml", "game.toml"]


def test_other_programs_files_are_left_alone(desk):
    desk.type("[vars]\na = ", "../wrangler.toml")
    desk.type("[project]\nname = 'x'", "pyproject.toml")
    assert desk.problems() == {}


def test_a_check_that_is_interrupted_loses_no_change(desk):
    def interrupt():
        raise KeyboardInterrupt

    desk.type(GAME + "spawn.x = { prefab = 'bat', sprite.image = 'new.png' }")
    assert desk.service.check(interruption=interrupt)
    desk.save("new.png", "")
    desk.service.note_disk_change()
    with pytest.raises(KeyboardInterrupt):
        desk.service.check(interruption=interrupt)
    assert "not an image" in desk.problems()["game.toml"][0].message


def test_earlier_checks_are_freed(desk):
    texts = []
    for number in range(3):
        desk.type(GAME + f"ui.a.text = '{{no_{number}}}'")
        texts.append(weakref.ref(desk.problems()["game.toml"][0].range.file))
    gc.collect()
    assert [text() is None for text in texts] == [True, True, False]


def test_a_change_on_disk_is_seen(desk):
    desk.type(GAME)
    assert marks(desk) == []
    desk.save("things.toml", THINGS + "oops")
    assert list(desk.problems()) == ["things.toml"]


@pytest.mark.parametrize(
    "spoil", [lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda text: text.replace("\n", "\r")]
)
def test_line_ends_and_byte_order_marks_move_nothing(desk, spoil):
    desk.type(text := spoil(GAME.replace("gold -= amount", "gold -= amout # \ud800")))
    ((problem,),) = desk.problems().values()
    assert problem.range[1:] == (text.index("amout"), text.index(" # \ud800"))


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("[prefabs.bat]\nvelocty = [1, 2]", "velocity = [1, 2]"),
        ("[prefabs.bat]\n'velocty' = [1, 2]", "velocity = [1, 2]"),
        ("[prefabs.bat]\nhp = 2", "vars.hp = 2"),
        ("[prefabs.bat]\nedges = 'bonce'", "edges = 'bounce'"),
        ("[prefabs.gem]\nextends = ['heor']", "extends = ['hero']"),
        ("[prefabs.bat]\nsprite.color = 'ff8800'", "sprite.color = '#ff8800'"),
        ("[prefabs.bat]\nsprite.image = 'adventure/hero.jpg'", "sprite.image = 'adventure/hero.png'"),
        ('[prefabs.bat]\nsprite.layer = "1,5"', "sprite.layer = 1.5"),
        ('[prefabs.bat]\nkeep = "yes"', "keep = true"),
        ('[prefabs.bat]\nsprite.layer = "gold + 1"', 'sprite.layer = "{gold + 1}"'),
        (RULE + 'do = "destroy(foe)"\nif = "rich"', 'when = "rich"'),
        (RULE + 'do = "gold += hero.hpp"', 'do = "gold += hero.hp"'),
        (RULE + 'do = "gold += hero.x"', 'do = "gold += hero.position.x"'),
        (RULE + 'do = "gold += hp"', 'do = "gold += hero.hp"'),
        (RULE + 'do = "destory(foe)"', 'do = "destroy(foe)"'),
        (RULE + 'do = "goto(shopp)"', 'do = "goto(shop)"'),
        (RULE + "do = \"sound('ui/confrm.wav')\"", "do = \"sound('ui/confirm.wav')\""),
        (RULE + 'do = "foe.sprite.color = blue"', "do = \"foe.sprite.color = 'blue'\""),
        (RULE + "do = 'foe.sprite.color = blue'", "do = 'foe.sprite.color = \"blue\"'"),
        (RULE + 'do = "gold = 1"\nwhen = "rich&&rich"', 'when = "rich and rich"'),
        (RULE + 'do = "gold = 1"\nwhen = "!rich"', 'when = "not rich"'),
        (RULE + 'do = "gold = 1"\nwhen = "gold = 1"', 'when = "gold == 1"'),
        (RULE + 'do = "gold = 1"\nwhen = "jump"', 'when = "held(jump)"'),
        ('[scenes.play.rules.new]\ndo = "gold = 1"\non = "jump"', 'on = "press(jump)"'),
    ],
)
def test_a_quick_fix_mends_the_fault(desk, wrong, right):
    desk.type(MOD + wrong, "mods/a.toml")
    ((fix,),) = (problem.fixes for problem in desk.problems()["a.toml"] if problem.severity == "error")
    desk.type(text := desk.applied(fix.edits)["a.toml"], "mods/a.toml")
    assert text.splitlines()[-1] == right and desk.problems() == {}


@pytest.mark.parametrize(
    "first_line", ["# a mod\n", "include = 'score-table.toml'\n", "include = ['score-table.toml']\n"]
)
def test_a_quick_fix_adds_an_include(desk, first_line):
    desk.type(first_line + MOD + RULE + 'do = "push(pause_menu)"', "mods/a.toml")
    (fix,) = (fix for problem in desk.problems()["a.toml"] for fix in problem.fixes)
    desk.type(desk.applied(fix.edits)["a.toml"], "mods/a.toml")
    assert not any(problem.severity == "error" for problem in desk.problems().get("a.toml", ()))
