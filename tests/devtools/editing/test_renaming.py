import re

import pytest

from support.editing import GAME, MOD, THINGS
from tomlplay.base.faults import Fault


def renamed(desk, marked, name="game.toml", new="fresh"):
    return desk.applied(desk.service.rename(*desk.at(marked, name), new))


@pytest.mark.parametrize(
    "marked",
    ["{‸gold}", "‸rich =", "‸pay(hero", "‸hero.hp", "{‸bat}", "goto(‸shop", "‸jump =", "‸price=5", "‸amount=left",
     '"‸left =', "‸bitten.by", "‸by=foe", "rules.‸bite", "‸round = 30"],
)  # fmt: skip
def test_every_use_is_renamed(desk, marked):
    word = rf"\b{re.search('‸([a-z]+)', marked)[1]}\b"
    texts = {"game.toml": GAME, "things.toml": THINGS}
    assert texts | renamed(desk, marked) == {name: re.sub(word, "fresh", text) for name, text in texts.items()}


def test_a_var_is_renamed_in_its_family_alone(desk):
    texts = renamed(desk, "‸hp = 3", "things.toml")
    assert texts["things.toml"] == THINGS.replace("hp = 1", "fresh = 1").replace("hp = 3", "fresh = 3")
    assert texts["game.toml"] == GAME.replace("foe.hp", "foe.fresh").replace("vars.hp", "vars.fresh")


def test_a_prefab_takes_along_the_name_that_it_binds_but_no_key_of_data(desk):
    assert renamed(desk, "hero, ‸foe")["game.toml"] == re.sub(r"\bfoe\b(?! =)", "fresh", GAME)


def test_closed_mods_tests_translations_and_plain_names_follow(desk):
    desk.save("game.toml", GAME + "[stored]\nvars = ['gold']")
    desk.save("mods/rich.toml", MOD + "[vars]\ngold = 9 # gold")
    desk.save("tests/a.toml", "steps = [{ tick = 1, do = 'gold = 1', expect = ['gold == 1'] }]")
    desk.save("languages/es.toml", '"Gold: {gold}" = "gold es {gold}"')
    texts = renamed(desk, "‸gold = 0", new="coins_held")
    assert texts["game.toml"].endswith("vars = ['coins_held']")
    assert texts["rich.toml"].endswith("coins_held = 9 # gold")
    assert texts["a.toml"] == "steps = [{ tick = 1, do = 'coins_held = 1', expect = ['coins_held == 1'] }]"
    assert texts["es.toml"] == '"Gold: {coins_held}" = "gold es {coins_held}"'


@pytest.mark.parametrize(
    ("marked", "new", "words"),
    [
        ("‸gold = 0", "speed", "speed"),
        ("‸gold = 0", "hero", "used twice"),
        ("‸gold = 0", "two words", "cannot be used as a name"),
        ("‸gold = 0", "for", "word of the language"),
        ('"‸left =', "hero", "fault|taken"),
        ("‸length(", "size", "a name of the engine"),
        ("= 26‸0", "size", "no name here"),
    ],
)
def test_refusals(desk, marked, new, words):
    with pytest.raises(Fault, match=words):
        renamed(desk, marked, new=new)


def test_two_names_never_become_one_silently(desk):
    desk.save("mods/a.toml", MOD + "[vars]\nluck = 1\n[scenes.shop.ui.a]\ntext = '{luck}'")
    with pytest.raises(Fault, match="'speed' is taken"):
        renamed(desk, "‸luck =", "mods/a.toml", "speed")


def test_a_game_with_errors_is_not_renamed(desk):
    desk.save("things.toml", THINGS + "vars.x = '{gold +}'")
    with pytest.raises(Fault, match=r"things\.toml:19"):
        renamed(desk, "‸gold = 0")


def test_a_mod_cannot_rename_what_is_bundled(desk):
    desk.save("../a.toml", "mod.game = 'snake'\nscenes.play.ui.a.text = '{score}'")
    with pytest.raises(Fault, match="not yours to change"):
        renamed(desk, "{‸score", "../a.toml")
