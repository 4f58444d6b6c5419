"""Values given to scenes, remembered scenes, kept entities, and the entities below a pushed scene."""

from dataclasses import dataclass, field

import pytest

from support.games import fault_within, ids, only_error, rule, said
from tomlplay.base.limits import Limits
from tomlplay.persistence.snapshots.data import from_bytes, to_bytes
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.player.reload.reloading import continue_in
from tomlplay.runtime.audit import audit
from tomlplay.runtime.game import Game
from tomlplay.testing import Played, load, play

GAME = """
game = { tick_rate = 10, start = "hall" }
vars = { log = [], level = 0, chosen = "{none(chest)}" }
[prefabs]
hero = { keep = true, vars = { gold = 0, bag = [1] }, timers.shield = 3 }
sword.attach.offset = [5, 0]
key = {}
chest.vars = { gold = 7, key = "{none(key)}" }
[scenes.hall]
remember = true
vars.door = "front"
timers.bell = 2
spawn = { hero = 1, chest = 2 }
rules.first = { on = "start", do = "log.append('start')" }
rules.again = { on = "enter", do = "log.append(door)" }
[scenes.yard]
vars = { gift = 1, twice = "{gift * 2}", names = ["nobody"], who = "{none(chest)}" }
timers.fuse = 0
[scenes.cave]
remember = "{depth}"
vars.depth = 0
spawn.key = "{depth + 1}"
"""


def after(*steps, more=""):
    game = play(GAME + more)
    for do in steps:
        game.do(do).step()
    return game


def test_given_values_come_before_the_other_vars_and_are_copies():
    game = after("goto(yard, gift=4, names=log, fuse=2)", "log.clear()")
    assert [game[name] for name in ("twice", "names", "fuse")] == [8, ["start", "front"], 1.8]


def test_a_scene_that_is_worked_out_takes_values_too():
    assert after("goto('ya' + 'rd' if level == 0 else 'hall', gift=5)")["gift"] == 5
    assert (
        "no var 'gift'"
        in fault_within(GAME + rule(scene="hall", do="goto('cave' if level == 0 else 'yard', gift=5)"), 1).message
    )


@pytest.mark.parametrize(
    ("do", "words"),
    [
        ("goto(yard, gfit=2)", "did you mean 'gift'?"),
        ("goto(yard, gift='two')", "must be a number"),
        ("goto(yard, level=2)", "on a line of its own"),
        ("push(yard, who=first(hero))", "must be a chest"),
    ],
)
def test_a_value_that_the_scene_cannot_take_is_a_fault(do, words):
    assert words in said(only_error(GAME + rule(scene="hall", do=do)))


def test_check_follows_a_given_value():
    text = "scenes.a.rules.go = { on = 'every(1)', do = \"goto(b, tint='gren')\" }\n"
    [fault] = audit(load(text + "scenes.b = { vars.tint = 'red', background.color = '{tint}' }"))
    assert "'green'" in fault.hint


def test_a_remembered_scene_goes_on_where_it_was_left():
    game = after("destroy(first(chest))", "goto(yard)", "level = 1", "level = 2", "goto(hall, door='back')")
    assert game["log"] == ["start", "front", "back"]
    assert (ids(game), game["bell"], game["time"]) == ([1, 3], 1.8, 0.2)


def test_it_hears_no_events_meanwhile_and_its_matches_wait():
    rules = rule("hear", "hall", on="event(ring)", do="log.append('heard')")
    rules += rule("slow", "hall", on="start", do=["wait(0.5)", "log.append('done')"])
    game = after("goto(yard)", "emit(ring)", more=rules).step(20).do("goto(hall)")
    assert "done" not in game.step(4)["log"]
    assert game.step()["log"] == ["start", "front", "front", "done"]


def test_each_value_has_a_room_of_its_own():
    game = after("goto(cave, depth=2)", "destroy(first(key))", "goto(cave, depth=0)")
    assert game["count(key)"] == 1
    assert game.do("goto(cave, depth=2)")["count(key)"] == 2


def test_a_scene_that_was_pushed_is_remembered_too():
    assert after("push(cave)", "destroy(first(key))", "pop()", "push(cave)")["count(key)"] == 0


def test_forgetting_one_scene_leaves_the_others_and_the_kept():
    game = after("goto(cave)", "destroy(first(key))", "goto(yard)", "forget(hall)", "goto(cave)")
    assert (game["count(key)"], game["count(hero)"]) == (0, 1)
    assert game.do("goto(hall)")["log"].count("start") == 2


def test_forgetting_all_covers_the_open_scene_and_tells_no_rule_of_the_kept():
    mourning = rule("mourn", "hall", on="destroyed(hero)", do="log.append('dead')")
    game = after("first(hero).gold = 5", "log.clear()\nforget()\ngoto(hall)", more=mourning)
    assert (game["log"], game["count(hero)"], game["first(hero).gold"]) == (["start", "front"], 1, 0)


def test_a_kept_entity_takes_its_id_its_values_and_what_is_attached():
    game = after(
        "spawn(sword, attach={to: first(hero)})\nspawn(sword, attach={to: first(sword)})", "first(hero).bag.append(2)"
    )
    game.do("goto(yard)").step().do("goto(hall)")
    assert ids(game) == [1, 2, 3, 4, 5]
    assert (game["first(hero).bag"], game["first(hero).shield"]) == ([1, 2], 2.7)


def test_an_entity_whose_keep_is_off_stays():
    game = after("first(hero).keep = false", "goto(yard)")
    assert game["count(hero)"] == 0
    assert game.do("goto(hall)")["count(hero)"] == 1


@dataclass
class Satchel:
    items: list[str] = field(default_factory=list)


def test_a_kept_entity_takes_its_very_objects():
    game = play(
        GAME + "[prefabs.mule]\nkeep = true\nsatchel = {}", plugins=[lambda app: app.add_component("satchel", Satchel)]
    )
    satchel = game.do("spawn(mule)").world.component(4, Satchel)
    satchel.items.append("map")
    assert game.do("goto(yard)").world.component(4, Satchel) is satchel
    assert game.do("goto(hall)")["first(mule).satchel.items"] == ["map"]


def test_a_pushed_scene_reads_and_changes_an_entity_that_it_was_given():
    talk = rule("take", "yard", do="who.gold -= 1") + "[scenes.yard.ui.tag]\ntext = 'Holds {who.gold}'"
    game = after("push(yard, who=first(chest))", more=talk).step()
    assert (game.text, game["count(chest)"]) == (["Holds 5"], 0)
    assert game.do("pop()")["[c.gold for c in chest]"] == [5, 7]


def test_it_reaches_what_a_game_var_holds_and_what_that_holds_in_turn():
    mourning = rule("mourn", "hall", on="destroyed(key)", do="log.append('used')")
    game = after("chosen = first(chest)\nchosen.key = spawn(key)", "push(yard)", "destroy(chosen.key)", more=mourning)
    assert (game["alive(chosen)"], game["alive(chosen.key)"]) == (True, False)
    assert game.do("pop()").step()["log"][-1] == "used"
    assert game["count(key)"] == 0


STEPS = [
    "goto(cave, depth=1)",
    "destroy(first(key))",
    "goto(hall)",
    "chosen = first(chest)",
    "push(cave, depth=1)",
    "chosen.gold += 1",
    "pop()",
    "goto(yard)",
    "goto(cave, depth=1)",
]


@pytest.mark.parametrize("saved_after", range(len(STEPS)))
def test_a_snapshot_at_any_step_goes_on_alike(saved_after):
    first, second = after(*STEPS[:saved_after]), play(GAME)
    restore(second.game, from_bytes(to_bytes(take(first.game))))
    for do in STEPS[saved_after:]:
        assert first.do(do).step().state["hash"] == second.do(do).step().state["hash"]
    assert second["count(key)"] == 1


def reloaded(game, text):
    return Played(continue_in(game.game, lambda: Game(load(text), enter=False)))


def test_an_edit_reaches_a_remembered_scene_and_a_half_written_file_loses_none():
    game = reloaded(after("destroy(first(chest))", "goto(yard)"), GAME.replace("remember = true", ""))
    game = reloaded(game.step(), GAME.replace("gold = 7", "gold = 9"))
    assert game.do("goto(hall)")["[c.gold for c in chest]"] == [9]


def test_too_many_rooms_are_refused():
    text = GAME + rule(scene="hall", do="goto(cave)") + rule(scene="cave", do="goto(cave, depth=depth + 1)")
    assert "--limit rooms" in fault_within(text, 9, limits=Limits(rooms=5)).hint


def test_a_kept_entity_that_comes_back_does_not_take_up_its_tween():
    game = after("tween(first(hero), position=[100, 0], duration=9)", "goto(yard)", "first(hero).position = [-5, 0]")
    assert game.do("goto(hall)").step(3)["first(hero).position"] == (-5, 0)


def test_a_kept_entity_is_spawned_once():
    game = after("goto(yard)", more=rule(scene="yard", on="spawned(hero)", do="level += 1"))
    assert (game.step()["level"], game.do("spawn(hero)").step(2)["level"]) == (0, 1)
