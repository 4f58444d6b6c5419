import math

import pytest

from support.drawn import sprites
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.systems.particles import MOST_PARTICLES
from tomlplay.systems.rising_labels import MOST_LABELS
from tomlplay.testing import faults, play

CROWD = """
particles.dust = { duration = 1 }
prefabs.dot = { position = "{random_point()}", vars.luck = 0 }
[scenes.play]
spawn.dot = 300
rules.draw = { on = "tick", each = "dot", do = "dot.luck = random(0, 1)" }
"""


def test_a_burst_flies_falls_fades_and_ends():
    game = play("""
        particles.dust = { count = 40, speed = 100, duration = 1, gravity = [0, 80], end_color = "black" }
        [scenes.play]""")
    shown = sprites(game.do("burst('dust', [300, 200], color='red')").step(30).canvas())
    assert [math.dist((each["x"], each["y"]), (300, 210)) for each in shown] == pytest.approx([50] * 40, abs=1e-3)
    assert len({each["x"] for each in shown}) == 40
    assert all(0 < each["opacity"] < 1 and each["color"] in (0x800000FF, 0x7F0000FF) for each in shown)
    assert sprites(game.step(31).canvas()) == []


def test_an_emitter_keeps_its_rate_and_aim_for_each_entity_while_its_condition_holds():
    game = play("""
        particles.dust = { duration = 5, spread = 0 }
        prefabs.jet.position = ["{100 * index}", 0]
        [scenes.play]
        spawn.jet = 3
        emitters.trail = { each = "jet", when = "jet.id > 1", particles = "dust", position = "{jet.position}", rate = 25, angle = 90 }
        emitters.idle = { when = "time > 5", particles = "dust", position = [0, 0] }
        """)  # noqa: E501
    shown = sprites(game.step(60).canvas())
    assert sorted(round(each["x"]) for each in shown) == [100] * 25 + [200] * 25
    assert max(each["y"] for each in shown) > 50


def test_effects_leave_the_hash_alone_and_stay_within_bounds():
    effects = """
        [scenes.play]
        rules.draw.do = ["dot.luck = random(0, 1)", "burst('dust', dot.position, count=random(0, 50))", "rise('+1', dot.position)", "shake(3)"]
        emitters.trail = { each = "dot", particles = "dust", position = "{random_point()}" }
        """  # noqa: E501
    plain, showy = play(CROWD).step(20), play(CROWD, mods=[effects]).step(20)
    assert MOST_PARTICLES / 2 < len(sprites(showy.canvas())) <= MOST_PARTICLES
    assert showy.text == ["+1"] * MOST_LABELS
    assert showy.step().state["hash"] == plain.step().state["hash"]


def test_a_restored_game_shows_the_same_effects_and_ends_its_tweens_alike():
    game = play(CROWD).do("burst('dust', [9, 9])").do("rise('Hi', [9, 9])").do("tween(first(dot), position=[5, 5])")
    saved = take(game.step(3).game)
    later = sprites(game.step(5).canvas()), game.text, game.state["hash"]
    restore(game.step(90).game, saved)
    assert (sprites(game.step(5).canvas()), game.text, game.state["hash"]) == later


def test_a_label_rises_and_goes():
    game = play("[scenes.play]").do("rise(f'+{2 * 10}', [50, 300], duration=0.5)")
    tops = [game.step(10).canvas().drawings[-1].in_field[0].top for _ in range(2)]
    assert (game.text, tops[1] < tops[0]) == (["+20"], True)
    assert game.step(10).text == []


def test_an_unknown_kind_is_found_on_loading():
    fault = faults(CROWD + """rules.puff = { on = "start", do = "burst('dsut', [0, 0])" }""")[0]
    assert "dust" in fault.hint


def test_each_entity_of_an_emitter_can_choose_its_kind():
    game = play("""
        particles = { fire = { speed = 0, color = "red" }, ice = { speed = 0, color = "blue" } }
        prefabs.jet.position = ["{100 * index}", 0]
        [scenes.play]
        spawn.jet = 3
        [scenes.play.emitters.trail]
        each = "jet"
        particles = "{'ice' if jet.id == 2 else 'fire'}"
        position = "{jet.position}"
        rate = "{60 * jet.id}"
        """)
    shown = sorted((each["x"], each["color"]) for each in sprites(game.step().canvas()))
    assert shown == [(0, 0xFF0000FF)] + [(100, 0x0000FFFF)] * 2 + [(200, 0xFF0000FF)] * 3
