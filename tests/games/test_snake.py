"""Plays Snake through its keys, buttons and public names."""

import itertools
from collections import Counter

import pytest

from support.stages import Desk
from tomlplay.systems.scoring import ranking_of, stored_best
from tomlplay.testing import load, play
from tomlplay.userdata import Store


@pytest.fixture(scope="module")
def snake():
    return load("snake")


def begin(game, name=""):
    return game.tap("1").step().type(name).tap("enter").step()


@pytest.fixture
def game(snake):
    """A game that has just begun, with its food out of the way."""
    return begin(play(snake), "Ada").do("first(food).position = [10, 630]")


def cell(entity):
    return tuple((value - 10) / 20 for value in entity["position"])


def head(game):
    x, y = game["first(head).position"]
    return (x - 10) / 20, (y - 10) / 20


def advance(game):
    """Play until the head moves, and give the ticks that it took."""
    before = head(game)
    return next(ticks for ticks in range(1, 30) if head(game.step()) != before)


def walk(game, *keys):
    for key in keys:
        advance(game.tap(key))
    return game.step()


def feed(game, times=1, effect="none"):
    for _ in range(times):
        advance(game)
        game.do(f"spawn(food, position=first(head).position, effect='{effect}')").step()
    return game


def speed(game):
    """Cells in the next second."""
    return sum(a != b for a, b in itertools.pairwise([head(game), *(head(game.step()) for _ in range(60))]))


@pytest.mark.parametrize(
    ("key", "label", "scene"),
    [
        ("1", "1  Play", "name_prompt"),
        ("2", "2  Level", "level"),
        ("3", "3  History", "score_table"),
        ("4", "4  Instructions", "instructions"),
    ],
)
def test_the_menu_answers_to_numbers_and_the_mouse(snake, key, label, scene):
    game = play(snake)
    assert game.tap(key).step().scenes[-1] == scene
    assert game.tap("escape").step().scenes == ["menu"]
    assert game.click(label).step().scenes[-1] == scene


def test_the_menu_ignores_other_keys_and_five_quits(snake):
    game = play(snake)
    for key in ("enter", "space", "down", "tab", "enter", "escape", "6", "0", "w", "p", "end"):
        assert (game.tap(key).step().scenes, game.finished) == (["menu"], False)
    assert game.tap("5").step().finished


def test_the_level_screen(snake):
    game = play(snake).tap("2").step()
    assert (game["level"], game["wall"]) == ("easy", False)
    assert game.tap("3").step()["wall"]
    assert not game.tap("3").step()["wall"]
    assert (game.tap("2").step()["level"], game["wall"]) == ("difficult", True)
    assert game.tap("1").step()["level"] == "easy"


def test_the_name_is_asked_first(snake):
    game = play(snake).tap("1").type("1").step()
    game.type("Wépa" * 6).step(2)
    assert (game["name"], "play" in game.scenes) == ("", False)
    game.tap("enter").step()
    assert (game["name"], game.scenes) == ("Wépa" * 5, ["play"])


def test_the_start(game):
    assert (game["[width, height]"], game["first(head).position"]) == ((640, 640), (330, 330))
    assert (game["count(segment)"], game["count(food)"], game["score"]) == (0, 1, 0)
    assert (advance(game), advance(game), head(game)) == (10, 10, (16, 14))


def test_eating_scores_grows_and_brings_one_new_food(game):
    game.do("destroy(first(food))").step(3)
    assert (game["count(food)"], game["score"]) == (0, 0)
    game.do("spawn(food, position=[330, 290])").step(17)
    assert ([cell(food) for food in game.entities("food")], game["score"]) == ([(16, 14)], 0)
    game.step()
    assert (game["score"], game["count(food)"]) == (1, 1)
    assert [cell(segment) for segment in game.entities("segment")] == [(16, 15)]


def test_each_food_adds_speed_up_to_the_top(game):
    assert speed(feed(game, 5)) == 9
    game.do("score = -100")
    assert speed(feed(game, 20)) == 18


def test_two_quick_turns_are_taken_on_successive_steps(game):
    feed(game, 2).tap("left").tap("down")
    assert [head(game) for _ in range(3) if advance(game)] == [(15, 14), (15, 15), (15, 16)]


def test_reversing_into_the_neck_is_ignored(game):
    assert (head(walk(feed(game), "down")), game.scenes) == ((16, 14), ["play"])


@pytest.mark.parametrize(("segments", "scene"), [(3, "play"), (4, "game_over")])
def test_the_body_kills_but_the_cell_that_the_tail_leaves_is_safe(game, segments, scene):
    assert walk(feed(game, segments), "left", "down", "right").scenes[-1] == scene


def test_no_speed_skips_a_cell():
    game = begin(play("snake", sets=["vars.start_speed=500", "vars.top_speed=500"]))
    game.do("destroy(first(food))\nspawn(food, position=[330, 230], effect='none')")
    assert [head(game.step())[1] for _ in range(6)] == [15, 14, 13, 12, 11, 10]
    assert game["score"] == 1


def test_food_is_always_on_a_free_cell_and_a_full_board_wins():
    small = ["scenes.play.size=[80, 80]", "vars.start_cell=[0, 3]", "vars.start_speed=18", "vars.easy_toxic_share=0"]
    game = begin(play("snake", sets=small))
    tour = ["up"] * 3 + ["right"] * 3 + ["down", "left", "left", "down", "right", "right", "down"] + ["left"] * 3
    for key in itertools.islice(itertools.cycle(tour), 300):
        if walk(game, key).scenes[-1] != "play":
            break
        taken = [cell(entity) for entity in game.entities()]
        assert (len(set(taken)), game["count(food)"]) == (len(taken), 1)
    assert (game["score"], "You win!" in game.text, "Size: 16" in game.text) == (15, True, True)


def test_it_wraps_without_the_wall_and_dies_with_it(game):
    assert head(game.step(170)) == (16, 31)
    assert game.tap("w").step()["wall"]
    assert (head(game.step(318)), game.scenes) == ((16, 0), ["play"])
    assert game.step(2).scenes[-1] == "game_over"


def test_difficult_starts_with_the_wall_which_w_still_lowers(snake):
    game = begin(play(snake).do("level = 'difficult'"))
    assert game["wall"]
    assert not game.tap("w").step(2)["wall"]


def test_a_score_over_twenty_turns_this_game_difficult(game):
    assert (game.do("score = 20").step()["level"], game["wall"]) == ("easy", False)
    assert (feed(game)["level"], game["wall"]) == ("difficult", True)
    assert not game.tap("w").step(2)["wall"]
    game.tap("end").step().click("Play again").step()
    assert (game["level"], game["wall"], game["score"]) == ("easy", False, 0)


@pytest.mark.parametrize(
    ("level", "shares"),
    [("easy", {"none": 0.7, "slow": 0.3}), ("difficult", {"none": 0.8, "slow": 0.1, "poison": 0.1})],
)
def test_the_share_of_toxic_food_and_that_it_looks_the_same(game, level, shares):
    game.do(f"level = '{level}'\nspawn(food, count=3000, position=[10, 10])")
    effects = Counter(food["vars"]["effect"] for food in game.entities("food"))
    assert {effect: count / 3001 for effect, count in effects.items()} == pytest.approx(shares, abs=0.025)
    assert game["all(f.sprite.image == 'snake/food.png' and f.sprite.color == first(food).sprite.color for f in food)"]


def test_slow_food_scores_grows_and_slows_for_ten_seconds(game):
    feed(feed(game, 4), effect="slow")
    assert (game["score"], game["count(segment)"], game["slow"]) == (5, 5, 10)
    assert speed(game) == 3
    assert (game.step(540)["slow"], speed(game)) == (0, 9)


@pytest.mark.parametrize(
    ("keys", "end"),
    [(["left"], (17, 15)), (["right"], (15, 15)), (["left", "up"], (17, 16)), (["left", "down"], (17, 14))],
)
def test_poison_reverses_every_arrow(game, keys, end):
    assert head(walk(feed(game, effect="poison"), *keys)) == end


def test_poison_wears_off_after_five_seconds(game):
    assert feed(game, effect="poison")["poison"] == 5
    assert head(walk(game.step(300), "left"))[0] == 15


def test_the_timers_restart_apart(game):
    feed(feed(game, effect="poison"), effect="slow").step(60)
    feed(game, effect="poison")
    assert (game["poison"], game["slow"] < 9) == (5, True)
    feed(game, effect="slow")
    assert (game["poison"] < 5, game["slow"]) == (True, 10)


def test_the_board_shows_the_state_and_the_snake_is_tinted(game):
    assert sorted(feed(game).text) == ["Level: easy", "Score: 1", "Wall: off"]
    tints = set()
    for slow, poison in itertools.product((0, 8), (0, 3)):
        game.do(f"slow = {slow}\npoison = {poison}\nwall = true").step()
        assert ("Slow: 8 s" in game.text, "Poison: 3 s" in game.text) == (slow > 0, poison > 0)
        assert game["first(head).sprite.color == first(segment).sprite.color"]
        tints.add(game["first(head).sprite.color"])
    assert (len(tints), "Wall: on" in game.text) == (4, True)


@pytest.mark.parametrize("key", ["p", "pause", "insert"])
def test_pausing_stops_the_snake_and_both_timers(game, key):
    def moment():
        return game.entities(), game.vars["slow"], game.vars["poison"]

    game.do("slow = 10\npoison = 5").tap(key).step()
    before = moment()
    game.tap("left").step(100)
    assert moment() == before
    game.tap(key).step(25)
    assert (head(game), game["slow"] < before[1]) == ((16, 15), True)


@pytest.mark.parametrize("keys", [["end"], ["p", "end"], ["left", "w"]])
def test_the_end_is_shown_printed_and_stored_once(snake, home, keys):
    store = Store(home)
    game = feed(begin(play(snake, store=store), "Ada"), 2).do("destroy(first(food))").step(120)
    for key in keys:
        game.tap(key)
    game.step(200).tap("end").step(2)
    assert game.scenes[-1] == "game_over"
    assert {"Score: 2", "Size: 3"} <= set(game.text)
    assert [output.value for output in game.outputs if output.kind == "print"] == ["Score: 2", "Size: 3"]
    store.flush()
    shown = play(snake, store=Store(home)).tap("3").step().text
    assert shown.count("Ada") == 1
    score, duration, date = shown[shown.index("Ada") + 1 :][:3]
    assert (score, duration in ("0:02", "0:04"), "2000" in date) == ("2", True, True)


def test_history_has_the_best_ten_with_ties_in_order_of_play(snake):
    game, scores = play(snake), [3, 9, 3, 1, 9, 5, 3, 7, 2, 3, 2, 8]
    for number, score in enumerate(scores):
        begin(game, f"P{number}").do(f"score = {score}").tap("end").step().click("Menu").step()
    names = [line for line in game.tap("3").step().text if line[0] == "P" and line[1:].isdigit()]
    assert names == [f"P{number}" for number in (1, 4, 11, 7, 5, 0, 2, 6, 9, 8)]


@pytest.mark.parametrize("keys", [[], ["p"], ["end"], ["end", "escape"], ["f2"]])
def test_closing_the_window_stores_the_game_once(keys):
    with Desk.playing("snake") as desk:
        desk.tap("1")
        desk.stage.text("Ada")
        desk.tap("enter", *keys)
    with Desk.playing("snake") as desk:
        desk.tap("3")
        assert desk.text.count("Ada") == 1


def test_a_game_outside_the_best_ten_is_still_stored(snake, home):
    store = Store(home)
    game = play(snake, store=store)
    for score in range(12):
        begin(game).do(f"score = {12 - score}").tap("end").step().click("Menu").step()
    assert len(store.rows(ranking_of(snake.plan, "history"))) == 12


def test_only_a_finished_game_gives_a_best_score_of_zero(snake, home):
    store = Store(home)
    game = begin(play(snake, store=store))
    assert stored_best(store) is None
    game.tap("end").step()
    assert (stored_best(store), "A new best!" in game.text) == (0, False)


def test_a_restart_after_promotion_is_on_the_chosen_level(game):
    game.do("score = 21").step().tap("p").step().click("Restart").step().click("Yes").step(2)
    assert (game["level"], game["wall"], game["best_score('easy')"], game["run_table()"]) == ("easy", False, 21, "easy")


def test_a_mod_can_take_the_demotion_away():
    game = begin(play("snake", mods=["scenes.game_over.rules.demote = false"])).do("score = 21").step()
    assert game.tap("end").step().click("Play again").step(2)["level"] == "difficult"


def test_a_game_given_up_with_no_points_is_in_the_history_and_its_levels_table(game):
    store = game.tap("p").step().click("Restart").step().click("Yes").step(2).world.store
    assert [len(store.rows(ranking_of(game.world.game, table))) for table in ("history", "easy")] == [1, 1]
