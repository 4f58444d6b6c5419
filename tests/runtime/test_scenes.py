"""The stack of scenes."""

import pytest

from support.games import column, ids, only_error, rule, said
from tomlplay.language.syntax.source import Code
from tomlplay.runtime.outside_code import compile_actions
from tomlplay.testing import play

GAME = """
game.tick_rate = 10
vars.trail = ""
prefabs.snail.velocity = [10, 0]
scenes.play.vars.steps = 0
scenes.play.timers.wait = 5
scenes.play.spawn.snail = 1
scenes.menu.spawn.snail = 1
scenes.end.size = [100, 50]
""" + rule("walk", do="steps += 1")


def asking(*requests, text=GAME):
    game = play(text)
    for request in requests:
        game.game.step(compile_actions(game.game, Code(request, lambda index: game.world.scene.place)))
    return game


@pytest.mark.parametrize(
    ("requests", "scenes"),
    [
        (["push(menu)"], ["play", "menu"]),
        (["push(menu)", "push(menu)"], ["play", "menu", "menu"]),
        (["push(menu)", "pop()"], ["play"]),
        (["push(menu)", "goto(end)"], ["end"]),
        (["push(menu); goto(end)"], ["play", "menu"]),
        (["goto(menu if steps > 9 else end)"], ["end"]),
        (["goto(end); quit()"], ["end"]),
    ],
)
def test_requests_and_the_first_of_a_tick_wins(requests, scenes):
    found = asking(*requests).state
    assert (found["scenes"], found["finished"]) == (scenes, False)


@pytest.mark.parametrize("requests", [["pop()"], ["quit()"], ["push(menu)", "quit()"]])
def test_quitting(requests):
    assert asking(*requests).state["finished"]


def test_start_names_the_first_scene():
    assert play('game.start = "end"\n' + GAME).state["scenes"] == ["end"]


def test_a_request_does_not_stop_the_tick():
    game = play(GAME + rule("ask", before="walk", do=["push(menu)", "trail += 'after'"]))
    game.step()
    assert game.state["vars"] == {"trail": "after", "steps": 1, "wait": 4.9}
    assert column(game, "position") == [[1, 0], [0, 0]]


def test_a_scene_below_is_frozen_and_keeps_its_own_time_and_entities():
    game = asking("push(menu)")
    game.step(20)
    assert (game["time"], game["count(snail)"], column(game, "position")) == (2, 1, [[1, 0], [20, 0]])
    game.do("pop()")
    game.step()
    assert (game["time"], game["steps"], game["wait"], ids(game)) == (0.2, 2, 4.8, [1])


def test_goto_starts_afresh_but_for_the_games_vars_and_the_ids():
    game = asking("trail = 'kept'", "goto(play)")
    assert (game.state["vars"], game["time"], ids(game)) == ({"trail": "kept", "steps": 0, "wait": 5}, 0, [2])


def test_every_starts_afresh_too():
    game = asking("pass", "goto(play)", "pass", "pass", text=GAME + rule("beat", on="every(0.3)", do="trail += 'x'"))
    assert game["trail"] == ""


def test_a_scene_can_have_its_own_field():
    game = asking("goto(end)")
    assert (game["width"], game["height"]) == (100, 50)


def test_entry_sets_vars_then_spawns_then_runs_start():
    text = """
    vars = { base = 2, seen = 0 }
    prefabs.snail.vars.size = "{wanted * 10}"
    scenes.play.vars = { wanted = "{base + 1}", before = "{count(snail)}" }
    scenes.play.spawn.snail = "{wanted}"
    """
    game = play(text + rule(on="start", do="seen = sum(s.size for s in snail)"))
    assert (game["before"], game["seen"]) == (0, 90)


def test_a_request_on_entry_applies_at_once_but_after_the_other_start_rules():
    text = GAME + rule("leave", on="start", do="goto(menu)") + rule("note", on="start", do="trail += 'a'")
    found = play(text + rule("on", scene="menu", on="start", do="push(end)")).state
    assert (found["tick"], found["scenes"], found["vars"]["trail"]) == (0, ["menu", "end"], "a")


LAST_WORDS = (
    rule("hear", on="event(bye)", do="trail += 'e'")
    + rule("mourn", on="destroyed(snail)", do="trail += 'd'")
    + rule("greet", on="spawned(snail)", when="time > 0.1", do="trail += 's'")
)


@pytest.mark.parametrize("leave", ["goto(end)", "pop()", "quit()"])
def test_a_dropped_scene_gets_one_last_turn_for_events_and_the_destroyed(leave):
    do = ["emit(bye)", "destroy(snail)", "spawn(snail)", leave]
    game = play(GAME + LAST_WORDS + rule("leave", each="snail", when="time > 0.1", do=do))
    game.step(2)
    assert game.state["vars"]["trail"] == "ed"


def test_dropping_a_scene_does_not_destroy_its_entities():
    assert asking("goto(end)", text=GAME + rule("mourn", on="destroyed(snail)", do="trail += 'd'"))["trail"] == ""


def test_a_request_in_the_last_turn_comes_too_late():
    text = GAME + rule("hear", on="event(bye)", do="goto(menu)") + rule("leave", do=["emit(bye)", "goto(end)"])
    assert asking("pass", "pass", text=text).state["scenes"] == ["end"]


def test_an_event_waits_while_its_scene_is_frozen():
    text = GAME + rule("hear", on="event(bye)", do="trail += 'e'")
    game = asking("pass", "pass", text=text + rule("leave", when="steps == 1", do=["emit(bye)", "push(menu)"]))
    assert game["trail"] == ""
    game.do("pop()")
    game.step(2)
    assert game["trail"] == "e"


def test_a_contact_outlasts_a_pause():
    text = GAME.replace("velocity = [10, 0]", "collider.size = 9").replace(
        "play.spawn.snail = 1", "play.spawn.snail = 2"
    )
    game = asking(
        "push(menu)", "pop()", "pass", text=text + rule("meet", on="touch(a=snail, b=snail)", do="trail += 't'")
    )
    assert game["trail"] == "t"


def test_an_entity_belongs_to_its_scene():
    game = asking("pet = first(snail); push(menu)", text='vars.pet = "{none(snail)}"\n' + GAME)
    assert (game["alive(pet)"], game["[each.id for each in snail]"]) == (True, [2])
    game.do("pop()")
    game.step()
    assert game["pet.id"] == 1


def test_a_scene_can_extend_another_and_keeps_the_order_of_its_rules():
    text = GAME + rule("a", do="trail += 'a'") + rule("b", do="trail += 'b'")
    text += '[scenes.hard]\nextends = "play"\nvars.steps = 100\nrules.a.do = "trail += \'A\'"\nrules.walk = false'
    game = asking("goto(hard)", "pass", text=text)
    assert (game["trail"], game["steps"]) == ("abAb", 100)


def test_a_scene_cannot_see_the_vars_of_another():
    assert "play" in said(only_error(GAME + rule(scene="menu", do="trail = f'{steps}'")))


def test_two_scenes_may_use_one_name_for_different_things():
    game = asking("goto(menu)", text=GAME.replace("scenes.end", 'scenes.menu.vars.steps = "many"\nscenes.end'))
    assert game["steps"] == "many"
