from functools import cache

import pytest

from tomlplay.testing import load, play

HERO = "first(hero).position"
KEYS = ((0, -1, "left"), (0, 1, "right"), (1, -1, "up"), (1, 1, "down"))


def listen(game, *choices):
    """Turn the pages until the talk ends, and take these choices on the way."""
    choices = list(choices)
    for _ in range(60):
        if "dialogue_box" not in game.scenes:
            assert choices == []
            return game.step(2)
        if choices and choices[0] in game.text:
            game.click(choices.pop(0)).step(2)
        else:
            game.tap("space").step(2)
    raise AssertionError(game.text)


@cache
def loaded(sets, mods):
    return load("adventure", sets=sets, mods=mods)


def started(sets=(), mods=()):
    return listen(play(loaded(tuple(sets), tuple(mods))).step().click("Play").step(280))


def visit(game, place):
    return game.do(f"travel('{place}')").step(3)


def use(game, fixture):
    return game.do(f"{HERO} = ({fixture}).position + [0, 48]").step().tap("space").step(2)


def walk(game, x, y):
    """Go there by the keys, or until the place changes."""
    place = game["here"]
    for _ in range(900):
        if game["here"] != place:
            break
        target = game[f"first(path({HERO}, [{x}, {y}]), default=[{x}, {y}])"]
        at = game[HERO]
        keys = [key for axis, way, key in KEYS if (target[axis] - at[axis]) * way > 6]
        if not keys:
            break
        for key in keys:
            game.press(key)
        game.step(3)
        for key in keys:
            game.release(key)
    return game.step(2)


def test_every_exit_can_be_walked_and_leads_back():
    game = started(sets=["vars.notice_range=0", "vars.first_hearts=50"])
    sides = {
        "west": (0, 264, "left"),
        "east": (815, 264, "right"),
        "north": (408, 0, "up"),
        "south": (408, 527, "down"),
    }
    for place in game["list(rooms.keys())"]:
        for side, to in game[f"[[side, to] for side, to in rooms['{place}'].exits.items()]"]:
            if side != "door":
                visit(visit(game, to), place)
                x, y, key = sides[side]
                assert game[f"length({HERO} - [{x}, {y}])"] < 30 and not game[f"solid_at({HERO})"]
                assert game[f"all(len(path({HERO}, t.position)) > 0 for t in thing)"]
                assert game.press(key).step(12).release(key)["here"] == to


def test_chests_and_foes_stay_as_they_were_left_across_a_save():
    game = visit(started(), "shore")
    use(game, "first(chest)").do("first(crab).struck([1, 0])").do("first(crab).struck([1, 0])").step()
    visit(game, "village").tap("escape").step(2).click("Main menu").step(2).click("Continue").step(2)
    visit(game, "shore")
    assert (game["count(crab)"], game["first(chest).sprite.frame"], game["coins"]) == (2, 1, 15)
    assert use(game, "first(chest)")["coins"] == 15


def test_a_save_in_the_middle_of_a_talk_goes_on_with_the_script():
    game = play(loaded((), ())).step().click("Play").step(280).tap("space").step(2).tap("space").step(2)
    game.do("save('talk')").step()
    visit(listen(game), "village").do("load('talk')").step(2)
    assert (game.scenes, game["dialogue_page"]) == (["room", "dialogue_box"], 1)
    assert not listen(game)["scripted"]


@pytest.mark.parametrize(("choice", "bag", "coins"), [("The shell, please.", ["charm"], 0), ("The savings.", [], 25)])
def test_pip_pays_for_the_boat_once(choice, bag, coins):
    game = visit(started(), "village").do("gain('boat')")
    listen(use(listen(use(game, "first(pip)"), choice), "first(pip)"))
    assert (game["list(bag.keys())"], game["coins"], game["heard[-1]"]) == (bag, coins, "pip_happy")


def test_a_tonic_is_bought_and_drunk():
    game = visit(started(), "shop").do("coins, hearts = 10, 1")
    assert "Space: Talk" not in use(game, "first(marl)").text
    listen(game, "Show me your wares.").click("Buy for 8").step(2).click("Leave").step(2)
    assert "Space: Talk" in game.text
    game.tap("i").step(2).click("Drink").step(2)
    assert (game["coins"], game["hearts"], game["len(bag)"]) == (2, 4, 0)


def test_a_foe_finds_its_way_round_the_trees():
    game = visit(started(), "wood")
    game.do(f"{HERO} = center_of([8, 4])").do("for f in list(foe)[1:]:\n    destroy(f)").do("first(foe).awake = true")
    assert not game[f"sees({HERO}, first(foe).position)"]
    assert game.step(400)["hearts"] < 4


def test_fainting_costs_half_of_the_purse():
    game = visit(visit(started(), "village"), "shore").do("coins, hearts, first(hero).safe = 21, 1, 0")
    listen(game.do(f"{HERO} = first(crab).position").step(60))
    assert (game["coins"], game["hearts"], game["scripted"], game[f"{HERO} == entrance"]) == (10, 4, False, True)


def test_fainting_in_the_nest_leads_back_to_its_stairs_and_half_of_the_queens_wounds_last():
    game = listen(visit(visit(started(), "lower_cave"), "nest").step(70), "The boats need it.")
    game.do("first(queen).hp, hearts, first(hero).safe = 5, 1, 0").do(f"{HERO} = first(queen).position")
    listen(game.step(60)).step(2)
    assert (game["here"], game[f"{HERO} - way_down"]) == ("lower_cave", (0, 48))
    assert visit(game, "nest")["first(queen).hp"] == 23


def test_each_journey_has_new_caves_whose_stairs_can_be_reached():
    game, layouts = started(), set()
    for _ in range(2):
        visit(game.do("new_run()").step(2), "upper_cave")
        layouts.add(game["''.join([tile_at(c) for c in cells()])"])
        assert game[f"all(len(path({HERO}, t.position)) > 0 for t in thing)"]
        assert game["way_up in lit and way_down not in lit and any(not t.sprite.visible for t in thing)"]
        walk(game.do("for f in foe:\n    destroy(f)"), *game["way_down"])
        assert game.tap("space").step(2)["here"] == "lower_cave"
    assert len(layouts) == 2


def test_the_cove_mod_adds_a_room_with_a_better_weapon():
    game = visit(started(mods=["smugglers-cove"]), "ruin")
    game.do(f"{HERO} = center_of([15, 5])").press("right").step(25).release("right")
    assert game["here"] == "cove"
    assert use(game, "first(chest)")["bonus('power')"] == 1


def test_the_satchel_closes_on_the_key_that_opened_it():
    game = started()
    game.world.input.bindings["satchel"] = ("j",)
    assert [game.tap(key).step(2).scenes[-1] for key in "jijj"] == ["satchel", "satchel", "room", "satchel"]


def test_a_slot_says_where_it_was_saved_and_goes_back_there():
    game = visit(started(), "village").do("coins = 9").tap("escape").step(2).click("Save").step(2)
    game.tap("enter").step(3).click("Back").step(2).click("Resume").step(2)
    visit(game, "shop").do("coins = 0").tap("escape").step(2).click("Main menu").step(2).click("Load").step(2)
    assert "The Village, 9 coins, 0:04" in game.text
    game.tap("enter").step(2).click("Yes").step(2)
    assert (game.scenes, game["here"], game["coins"]) == (["room"], "village", 9)
