import math

import pytest

from tomlplay.testing import faults, play


def thing(keys):
    return play(f"[prefabs.thing]\n{keys}\n[scenes.play.spawn]\nthing = 1")


def test_acceleration_acts_before_the_move_of_the_same_tick():
    game = thing("acceleration = [0, 3600]").step()
    assert game["first(thing).velocity"] == (0, 60)
    assert game["first(thing).position"] == (0, 1)


def test_drag_leaves_about_a_third_after_a_second_and_works_by_axis():
    x, y = thing("velocity = [100, 100]\ndrag = [1, 0]").step(60)["first(thing).velocity"]
    assert x == pytest.approx(100 / math.e, rel=0.01)
    assert y == 100


def test_the_strongest_drag_never_turns_an_entity_round():
    assert 0 <= thing("velocity = [100, 0]\ndrag = 1e9").step()["first(thing).velocity.x"] < 1e-3


def test_top_speed_keeps_the_direction_and_comes_after_acceleration():
    game = thing("acceleration = [3000, 4000]\ntop_speed = 50").step(30)
    assert game["first(thing).velocity"] == pytest.approx((30, 40))


def test_a_top_speed_of_zero_holds_an_entity_still():
    assert thing("top_speed = 0").step(2)["first(thing).position"] == (0, 0)


def test_spin_turns_the_sprite():
    game = thing('spin = -90\nsprite = { shape = "box", angle = 100 }').step(60)
    assert game["first(thing).sprite.angle"] == pytest.approx(10)


@pytest.mark.parametrize("keys", ["drag = -1", "top_speed = -1"])
def test_negative_amounts_are_refused_on_loading(keys):
    (fault,) = faults(f"[prefabs.thing]\n{keys}\n[scenes.play.spawn]\nthing = 1")
    assert (fault.severity, fault.place.line) == ("error", 2)
