import pytest

from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.testing import faults, play

GAME = """
prefabs.card = { position = [100, 500], sprite.size = 60, vars.cost = 1, draggable.when = "self.cost <= energy" }
prefabs.foe = { position = [600, 200], sprite.size = 80 }
game.start = "play"
scenes.paused = {}
[scenes.play]
vars = { energy = 1, log = [] }
spawn = { card = 1, foe = 2 }
rules.cast = { on = "drop(card, foe)", do = "log.append(f'foe {foe.id}')" }
rules.stack = { on = "drop(a=card, b=card)", do = "log.append('card')" }
rules.anywhere = { on = "drop(card)", do = "log.append(f'from {drag_start.x}')" }
"""
PLACE = "first(card).position"


def grabbed(game=GAME):
    return play(game).point((110, 480)).press("mouse-left").step()


def test_the_entity_follows_by_the_point_at_which_it_was_grabbed():
    game = grabbed().point((310, 280)).step()
    assert (game[PLACE], game["dragged(first(card))"]) == ((300, 300), True)
    game.release("mouse-left").point((0, 0)).step(2)
    assert (game[PLACE], game["dragged(first(card))"], game["log"]) == ((300, 300), False, ["from 100"])


def test_a_whole_drag_within_a_tick_lands_on_the_topmost_target():
    game = play(GAME).point((100, 500)).press("mouse-left").point((600, 200)).release("mouse-left").step(3)
    assert game["log"] == ["foe 3", "from 100"]


@pytest.mark.parametrize(("change", "key"), [("energy = 0", "mouse-left"), ("energy = 1", "mouse-right")])
def test_nothing_is_picked_up(change, key):
    game = play(GAME).do(change).point((100, 500)).press(key).step().point((600, 200)).step().release(key).step()
    assert (game[PLACE], game["log"]) == ((100, 500), [])


@pytest.mark.parametrize(
    ("written", "moves"), [("{}", True), ("{ when = false }", False), ('{ when = ["true", "energy > 1"] }', False)]
)
def test_forms_of_the_condition(written, moves):
    game = grabbed(GAME.replace('draggable.when = "self.cost <= energy"', f"draggable = {written}"))
    assert (game.point((0, 0)).step()[PLACE] != (100, 500)) == moves


def test_it_goes_back_when_its_condition_fails_or_the_release_is_lost():
    failed = grabbed().point((600, 200)).step().do("energy = 0").release("mouse-left").step()
    paused = grabbed().point((600, 200)).step().do("push(paused)").release("mouse-left").step().do("pop()").step()
    assert [(game[PLACE], game["log"]) for game in (failed, paused)] == [((100, 500), [])] * 2


def test_one_that_is_destroyed_is_not_dropped():
    game = grabbed(GAME.replace("card = 1", 'card = { count = 2, position = ["{100 * index}", 500] }'))
    game.do("for c in card:\n    if dragged(c): destroy(c)").point((600, 200)).step().release("mouse-left").step()
    assert (game["count(card)"], game["log"]) == (1, [])


def test_neither_velocity_nor_a_tween_takes_it_from_the_hand():
    game = play(GAME.replace("vars.cost", "velocity = [60, 0], vars.cost"))
    game.do("tween(first(card), position=[0, 0], duration=9, delay=0.1)").step()
    assert game.point((101, 500)).press("mouse-left").step(30)[PLACE] == (101, 500)


def test_a_snapshot_holds_the_drag():
    copy = play(GAME)
    restore(copy.game, take(grabbed().game))
    assert copy.point((610, 180)).release("mouse-left").step()["log"] == ["foe 3", "from 100"]
    assert copy[PLACE] == (600, 200)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("<= energy", "<= enrgy", "nothing called 'enrgy'"),
        ("self.cost <= energy", "self.cost", "a condition"),
        ("drop(card, foe)", "drop(foe, card)", "a foe has no draggable"),
        (", sprite.size = 80", "", "no shape to drop on"),
    ],
)
def test_mistakes_are_found_on_loading(old, new, message):
    (fault,) = faults(GAME.replace(old, new))
    assert message in fault.message


def test_a_var_that_only_the_condition_reads_is_in_use():
    assert not [fault for fault in faults(GAME) if "energy" in fault.message or "cost" in fault.message]
