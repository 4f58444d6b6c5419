import pytest

from tomlplay import Fault, Position
from tomlplay.testing import play


def after(ticks, prefab):
    game = play(f"game.size = [200, 100]\nprefabs.dot = {{ {prefab} }}\nscenes.play.spawn.dot = 1").step(ticks)
    return [(dot["position"], dot.get("velocity")) for dot in game.entities()]


@pytest.mark.parametrize(
    ("prefab", "position", "velocity"),
    [
        ('position = [198, 1], velocity = [300, -180], edges = "wrap"', [3, 98], [300, -180]),
        ('position = [0, 0], velocity = [24060, 0], edges = "wrap"', [1, 0], [24060, 0]),
        ('position = [0, 0], velocity = [-1e-20, 0], edges = "wrap"', [0, 0], [-1e-20, 0]),
        ('position = [6, 94], velocity = [-120, 120], edges = "bounce", collider.size = 10', [5, 95], [120, -120]),
        ('position = [-50, 50], velocity = [60, 0], edges = "bounce", collider.size = 10', [5, 50], [60, 0]),
        ('position = [6, 94], velocity = [-120, 120], edges = "clamp", collider.size = 10', [5, 95], [-120, 120]),
        ('position = [300, 50], velocity = [0, 0], edges = "clamp"', [200, 50], [0, 0]),
        ('position = [0, 0], velocity = [0, 0], edges = "clamp", collider.size = 500', [100, 50], [0, 0]),
    ],
)
def test_one_tick_at_an_edge(prefab, position, velocity):
    assert after(1, prefab) == [(position, velocity)]


@pytest.mark.parametrize(
    ("prefab", "ticks_alive"),
    [
        ("position = [199, 50], velocity = [600, 0], collider.size = 30", 2),
        ("position = [50, -40], velocity = [0, 0]", 0),
        ("position = [50, -40]", 0),
        ("position = [-30, 50], velocity = [6000, 0]", 3),
    ],
)
def test_destroy_waits_until_it_is_wholly_out_and_not_heading_in(prefab, ticks_alive):
    assert after(ticks_alive, prefab + ', edges = "destroy"')
    assert not after(ticks_alive + 1, prefab + ', edges = "destroy"')


def test_modes_can_share_a_table():
    game = play("""
        data.modes = ["wrap", "clamp", "destroy"]
        prefabs.dot = { position = [799, 0], velocity = [120, 0], edges = "{modes[index]}" }
        scenes.play.spawn.dot = 3
    """)
    assert [dot["position"][0] for dot in game.step(2).entities()] == [3, 800]


def test_moving_to_infinity_is_a_fault():
    with pytest.raises(Fault, match="infinity"):
        after(200, "velocity = [1.7e308, 0]")


def test_minus_zero_lies_inside_and_keeps_its_path():
    game = play("prefabs.dot = { velocity = [-0.0, 60], position = [-0.0, 5], edges = 'wrap' }\nscenes.s.spawn.dot = 1")
    assert game.step().world.component(1, Position).moved.y == 1
