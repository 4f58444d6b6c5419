"""The order of a tick, input, timers and `every`."""

import pytest

from support.games import column, fault_within, ids, rule, said
from tomlplay.testing import play

KEYS = """
vars.trail = ""
input = { fire = ["space", "z"], duck = ["down"] }
"""
KEYS += rule("fire", on="press(fire)", do="trail += 'F'")
KEYS += rule("duck", on="press(duck)", do="trail += 'D'")
KEYS += rule("rise", on="release(duck)", do="trail += 'u'")
KEYS += rule("beat", do="trail += '.'")


def test_defaults_and_the_first_tick():
    game = play("[scenes.opening]\n[scenes.another]")
    assert [game[name] for name in ("width", "height", "dt", "time")] == [800, 600, 1 / 60, 0]
    game.step()
    assert (game.state["tick"], game.state["scenes"], game["time"]) == (1, ["opening"], 1 / 60)


def test_rules_see_the_world_as_last_drawn_and_movement_uses_what_they_set():
    text = "game.tick_rate = 10\nvars.seen = -1\nprefabs.cart.velocity = [10, 0]\nscenes.play.spawn.cart = 1"
    game = play(text + rule(each="cart", do=["seen = cart.position.x", "cart.velocity.x *= 2"]))
    game.step(2)
    assert (game["seen"], column(game, "position")) == (2, [[6, 0]])


def test_timers_count_down_before_the_rules():
    game = play("game.tick_rate = 4\nvars.seen = 0\nscenes.play.timers.wait = 1" + rule(do="seen = wait"))
    game.step()
    assert game["seen"] == 0.75


def test_collision_is_found_before_the_rules_move_anything():
    text = "vars.hits = 0\nprefabs.puck.collider.size = 10\nscenes.play.spawn.puck = 2"
    text += rule("part", each="puck", do="puck.position.x = puck.id * 100")
    game = play(text + rule("hit", on="overlap(a=puck, b=puck)", do="hits += 1"))
    game.step(3)
    assert game["hits"] == 1


def test_presses_come_one_a_tick_in_order():
    game = play(KEYS)
    for key in ("z", "down", "space", "z"):
        game.tap(key)
    game.step(5)
    assert game["trail"] == "F.Du.F.F.."


def test_each_key_of_an_action_presses_it_and_held_follows_at_once():
    game = play(KEYS)
    game.press("z")
    game.press("space")
    game.press("down")
    assert game["held(duck)"]
    game.release("z")
    game.step(3)
    assert (game["trail"], game["held(fire)"]) == ("F.F.D.", True)


@pytest.mark.parametrize(("seconds", "tick"), [(0.001, 1), (1 / 60, 1), (0.05, 3), (0.051, 4), (2.05, 123), (8.3, 498)])
def test_a_timer_runs_out_once_after_whole_ticks(seconds, tick):
    text = f"vars.rang = 0\nscenes.play.timers.bell = {seconds}"
    game = play(text + rule(on="timeout(bell)", do="rang += round(time * 60)"))
    assert game["bell"] == tick / 60
    game.step(500)
    assert (game["rang"], game["bell"]) == (tick, 0)


@pytest.mark.parametrize(
    ("change", "rang"), [("bell = 1", 15), ("bell += 1", 20), ("bell -= 0.2", 8), ("bell = 0", 0), ("bell = -4", 0)]
)
@pytest.mark.parametrize("own", [False, True])
def test_a_timer_can_be_restarted_extended_and_cancelled(change, rang, own):
    text = "game.tick_rate = 10\nvars.rang = 0\nscenes.play.spawn.cow = 1\n"
    text += "prefabs.cow.timers.bell = 1" if own else "prefabs.cow = {}\nscenes.play.timers.bell = 1"
    owner = "cow." if own else ""
    text += rule("change", each="cow", when="time == 0.5", do=owner + change)
    game = play(text + rule("ring", on=f"timeout({owner}bell)", do="rang += time * 10"))
    game.step(30)
    assert game["rang"] == rang


def test_a_timer_that_restarts_itself_keeps_time():
    text = "vars.rings = 0\nscenes.play.timers.bell = 0.1"
    game = play(text + rule(on="timeout(bell)", do=["rings += 1", "bell = 0.1"]))
    game.step(60)
    assert game["rings"] == 10


def test_a_timer_that_starts_at_zero_never_rings():
    game = play("vars.rings = 0\nscenes.play.timers.bell = 0" + rule(on="timeout(bell)", do="rings += 1"))
    game.step(3)
    assert game["rings"] == 0


def test_each_entity_has_its_own_timer():
    text = 'game.tick_rate = 10\nprefabs.cow.timers.bell = "{(3 - index) / 10}"\nscenes.play.spawn.cow = 3'
    game = play(text + rule(on="timeout(c=cow.bell)", do="destroy(c)"))
    game.step(2)
    assert ids(game) == [1]


@pytest.mark.parametrize(("period", "ticks", "matches"), [(0.5, 29, 0), (0.5, 30, 1), (0.11, 660, 100), (0.004, 6, 25)])
def test_every_neither_drifts_nor_skips(period, ticks, matches):
    game = play("vars.beats = 0" + rule(on=f"every({period})", do="beats += 1"))
    game.step(ticks)
    assert game["beats"] == matches


def test_every_keeps_its_progress_when_the_period_changes():
    text = "game.tick_rate = 10\nvars = { period = 1, at = 0 }" + rule("beat", on="every(period)", do="at = time")
    game = play(text + rule("hurry", when="time == 0.5", do="period = 0.2"))
    game.step(6)
    assert game["at"] == 0.6


def test_every_keeps_counting_while_when_is_false():
    game = play("game.tick_rate = 10\nvars.at = 0" + rule(on="every(1)", when="time > 1.5", do="at += time"))
    game.step(25)
    assert game["at"] == 2


@pytest.mark.parametrize("period", [0, -1])
def test_a_period_must_be_above_zero(period):
    fault = fault_within(f"vars.period = {period}" + rule(on="every(period)", do="period += 0"), 1)
    assert "every" in fault.place.excerpt()
    assert "0" in said(fault) or "zero" in said(fault)
