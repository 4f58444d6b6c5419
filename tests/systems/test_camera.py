import math

import pytest

from tomlplay.playing import InputEvent
from tomlplay.testing import faults, play


def following(camera="", position="[1000, 1000]", size=2000):
    return play(f"""
        prefabs.hero = {{ position = {position}, velocity = [0, 0] }}
        [scenes.play]
        size = {size}
        spawn.hero = 1
        [scenes.play.camera]
        follow = "hero"
        {camera}""")


@pytest.mark.parametrize(
    ("options", "center"),
    [
        ({}, (1000, 1000)),
        ({"camera": "offset = [50, 0]\nsmoothing = 1"}, (1050, 1000)),
        ({"position": "[0, 1990]"}, (400, 1700)),
        ({"position": "[0, 1990]", "camera": "zoom = 2"}, (200, 1850)),
        ({"position": "[0, 1990]", "camera": "bounded = false"}, (0, 1990)),
        ({"camera": "zoom = 0.1", "position": "[5, 5]"}, (1000, 1000)),
    ],
)
def test_it_starts_on_its_target_within_the_field(options, center):
    assert following(**options)["view_center()"] == center


def test_it_has_no_lag_of_its_own_and_is_drawn_between_ticks():
    game = following().do("first(hero).velocity = [600, 0]").step()
    assert game["view_center()"] == game["first(hero).position"] == (1010, 1000)
    assert game.game.paint(0.5).view.corner == (605, 700)


def test_a_jump_is_not_smeared_over_a_frame():
    game = following().do("first(hero).position = [500, 1000]").step()
    assert game.game.paint(0.5).view.corner == (100, 700)


def test_smoothing_a_dead_zone_and_a_lost_target():
    game = following("smoothing = 0.5\ndead_zone = 100").do("first(hero).position = [1150, 1040]").step(30)
    assert game["view_center()"] == pytest.approx((1100 - 100 / math.e, 1000))
    center = game["view_center()"]
    assert game.do("destroy(first(hero))").step(5)["view_center()"] == center


def test_the_pointer_and_in_view_follow_the_camera():
    game = following("zoom = 2").send(InputEvent("point", point=(500, 300), on_screen=True)).step()
    assert game["pointer"] == (1050, 1000)
    assert [game[f"in_view({point})"] for point in ("[1199, 851]", "[1201, 1000]", "[1201, 1000], 2")] == [
        True,
        False,
        True,
    ]


def test_a_shake_moves_only_the_picture_and_dies_away():
    calm, shaken = following().step(2), following().do("shake(20, duration=0.5)").step(2)
    assert 0 < math.dist(shaken.canvas().view.corner, calm.canvas().view.corner) < 30
    assert shaken.state["hash"] == calm.state["hash"]
    assert shaken.step(30).canvas().view == calm.canvas().view


def test_the_first_frame_shows_a_target_that_a_start_rule_moved():
    start = '[scenes.play.rules.place]\non = "start"\ndo = "first(hero).position = [600, 700]"'
    game = following("smoothing = 1\n" + start)
    assert game.game.paint(0.5).view.corner == (200, 400)


def test_it_takes_one_target():
    text = "prefabs.a = {}\nscenes.play = { spawn.a = 1, camera = { follow = 'a', position = [0, 0] } }"
    assert "not both" in faults(text)[0].message
