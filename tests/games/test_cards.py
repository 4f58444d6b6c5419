from functools import cache

import pytest

from tomlplay.persistence.state import hash_of
from tomlplay.runtime.audit import audit
from tomlplay.testing import load, play


@cache
def loaded(sets, mods):
    return load("cards", sets=sets, mods=mods)


def diving(*sets, mods=()):
    return play(loaded(sets, tuple(mods))).step().click("Play").step(40)


def played(game, kind, level=0):
    game.do(f"deal({{'kind': '{kind}', 'level': {level}}}, draw_corner)")
    return game.do("play_card(hand[-1], first(foe))")


def next_turn(game):
    game.tap("e").step(2)
    while game.scenes == ["fight"] and not game["my_turn"]:
        game.step(10)
    return game


def first_fight_won(**options):
    return diving(**options).do("first(foe).lose(99)").step(80)


@pytest.mark.parametrize(
    ("kind", "level", "result"),
    [
        ("harpoon", 1, "first(foe).hp == 20 and air == 2"),
        ("trident", 1, "first(foe).hp == 18"),
        ("flare", 0, "first(foe).intent == 'Attack 3'"),
        ("tank", 0, "air == 4 and len(hand) == 6"),
        ("tooth", 1, "air == 3 and hero.blow(6) == 8"),
        ("kelp", 0, "hero.hp == 60 and hero.block == 5"),
    ],
)
def test_a_card_does_what_its_entry_says(kind, level, result):
    assert played(diving(), kind, level)[result]


def test_block_lasts_one_turn_and_venom_passes_through_it():
    game = next_turn(played(played(diving(), "shell"), "spines"))
    assert (game["hero.hp"], game["hero.block"], game["first(foe).hp"]) == (58, 0, 25)
    assert next_turn(game.do("first(foe).block = 9"))["first(foe).hp"] == 21


def test_venom_can_win_a_fight_before_the_creature_moves():
    game = next_turn(diving().do("first(foe).venom = 30"))
    assert (game.scenes, game["health"]) == (["reward"], 60)


def test_the_discards_are_shuffled_back_and_no_card_is_lost():
    game = next_turn(next_turn(diving("vars.beat=0.02")))
    assert (game["len(hand)"], game["len(draw_pile)"], game["len(discards)"]) == (5, 5, 0)
    assert game["sorted([c.copy.kind for c in hand] + [c.kind for c in draw_pile]) == sorted(c.kind for c in deck)"]


def test_a_save_in_the_middle_of_a_creatures_move_goes_on_from_there():
    game = diving("data.fights=[{place='A', foes=['eel']}]").tap("e").step(40).do("save('middle')").step()
    assert game["hero.hp"] == 56
    assert game.step(100)["hero.hp"] == 52
    expected = hash_of(game.game)
    assert game.do("load('middle')").step()["hero.hp"] == 56
    assert hash_of(game.step(100).game) == expected


def test_continue_returns_to_the_fight_as_it_was_left():
    game = played(diving(), "anchor").tap("escape").step(2).click("Main menu").step(2)
    game.click("Continue").step(2)
    assert (game.scenes, game["first(foe).hp"], game["air"]) == (["fight"], 13, 1)


def test_a_lost_dive_is_recorded_and_cannot_be_continued():
    game = first_fight_won().tap("e").step(30).tap("e").step(40).do("hero.hp = 1")
    assert "Lost at sea" in next_turn(game).step().text
    game.click("Main menu").step(2)
    assert "Continue" not in game.text and game["best_score()"] == 90
    assert game.click("Best scores").step(2).text.count("90") == 1


def test_the_black_pearl_is_offered_and_works():
    game = first_fight_won(mods=["black-pearl"]).do("cards_on_offer = 99").do("goto(reward)").step(2)
    assert "Black Pearl" in game.text
    game = played(diving(mods=["black-pearl"]).do("hero.hp = 50"), "pearl")
    assert (game["first(foe).venom"], game["hero.hp"], game["air"]) == (7, 53, 1)


@pytest.mark.parametrize(
    ("entry", "wrong", "right"),
    [
        ("cards.harpoon.does.vemon", "vemon", "venom"),
        ("cards.harpoon.upgrade.blokc", "blokc", "block"),
        ("creatures.crab.moves.pinch.damgae", "damgae", "damage"),
    ],
)
def test_check_finds_a_misspelt_effect_in_a_mod(entry, wrong, right, tmp_path):
    (mod := tmp_path / "slip.toml").write_text(f"data.{entry} = 2")
    [fault] = audit(load("cards", mods=[mod]))
    assert (wrong in fault.message, right in fault.hint, str(fault.place).startswith(str(mod))) == (True, True, True)


def test_an_upgrade_can_add_an_effect():
    game = diving("data.cards.harpoon.upgrade.block=3")
    assert (played(game, "harpoon")["hero.block"], played(game, "harpoon", 1)["hero.block"]) == (0, 3)


@pytest.mark.parametrize(("scene", "after"), [("reward", "bell"), ("bell", "fight")])
def test_a_card_taken_as_a_menu_opens_is_taken_once(scene, after):
    game = diving("input.choose=['v']").do(f"goto({scene})").step(60)  # one key for both
    before = game["len(deck) + sum(c.level for c in deck)"]
    game.tap("v").step()
    assert game.scenes == [scene, "deck_list"]
    game.step(30).click("Back").step(2)
    assert (game.scenes, game["len(deck) + sum(c.level for c in deck)"]) == ([after], before + 1)


def test_a_fight_ends_although_a_menu_opens_in_its_last_tick():
    game = diving().do("first(foe).lose(99)")
    for _ in range(80):
        if game.scenes == ["fight"]:
            game.tap("v").step().tap("v").step()
    assert (game.step(2).scenes, game["depth"]) == (["reward"], 1)
