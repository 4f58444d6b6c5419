import numpy as np
import pytest

from tomlplay.testing import faults, play

GAME = """
[prefabs.prey]
[prefabs.hunter]
steer = {{ {} }}
[scenes.play.spawn]
near = {{ prefab = "prey", position = [30, 40] }}
far = {{ prefab = "prey", position = [-300, 0] }}
hunter = 1
"""
VELOCITY, POSITION = "first(hunter).velocity", "first(hunter).position"


def hunt(keys):
    return play(GAME.format(keys))


@pytest.mark.parametrize(
    ("keys", "velocity"),
    [
        ('toward = "prey"', (60, 80)),
        ('away = "prey"', (-60, -80)),
        ("point = [0, -500]", (0, -100)),
        ('toward = "prey", target = "{nearest(prey, [-300, 0])}"', (-100, 0)),
        ('toward = "prey", range = 49', (0, 0)),
        ('toward = "prey", enabled = false', (0, 0)),
        ('toward = "prey", acceleration = 300', (3, 4)),
    ],
)
def test_the_first_tick(keys, velocity):
    assert hunt(keys).step()[VELOCITY] == pytest.approx(velocity)


@pytest.mark.parametrize(("stop", "place"), [(0, (30, 40)), (25, (15, 20))])
def test_it_comes_to_rest_without_overshooting(stop, place):
    game = hunt(f'toward = "prey", speed = 1000, stop = {stop}').step(10)
    assert game[POSITION] == pytest.approx(place)
    assert game[VELOCITY] == pytest.approx((0, 0), abs=1e-6)


def test_when_its_target_dies_it_takes_the_nearest_and_with_none_left_it_coasts():
    game = hunt('toward = "prey", target = "{first(prey)}"').do("destroy(first(prey))").step()
    assert game[VELOCITY] == pytest.approx((-100, 0))
    assert game.do("destroy(first(prey))").step(3)[VELOCITY] == pytest.approx((-100, 0))


@pytest.mark.parametrize(("start", "after"), [(0, 15), (100, 85), (-126, -111)])
def test_turn_limits_the_heading_but_not_the_speed(start, after):
    game = hunt("point = [3e6, 4e6], turn_rate = 90").do(f"first(hunter).velocity = polar(10, {start})").step(10)
    assert game[f"angle({VELOCITY})"] == pytest.approx(after)
    assert game[f"length({VELOCITY})"] == pytest.approx(100)


def test_something_right_on_its_threat_still_gets_away():
    game = hunt('away = "prey"').do(f"{POSITION} = [30, 40]").step()
    assert game[f"length({VELOCITY})"] == pytest.approx(100)


@pytest.mark.parametrize("count", [37, 600])
def test_chasing_its_own_kind_it_takes_the_nearest_other(count):
    game = play(f"""
        [prefabs.fish]
        position = "{{random_point()}}"
        steer = {{ toward = "fish", speed = 1 }}
        [scenes.play.spawn]
        fish = {count}""")
    places = np.array([fish["position"] for fish in game.entities()])
    ways = places[None] - places[:, None]
    distances = np.linalg.norm(ways, axis=2) + np.diag([np.inf] * count)
    expected = ways[np.arange(count), distances.argmin(axis=1)] / distances.min(axis=1)[:, None]
    assert np.allclose([fish["velocity"] for fish in game.step().entities()], expected)


@pytest.mark.parametrize("spacing", ["16", '"{random(12, 20)}"'])
def test_spacing_keeps_a_crowd_from_collapsing_to_a_point(spacing):
    def spread(spacing):
        game = play(f"""
            [prefabs.bee]
            position = "{{polar(random(0, 150), random(0, 360))}}"
            steer = {{ point = [0, 0], spacing = {spacing} }}
            [scenes.play.spawn]
            bee = 300""")
        return game.step(150)["sum(length(b.position) for b in bee) / 300"]

    assert spread(0) < 1
    assert 30 < spread(spacing) < 150


def test_toward_and_away_together_are_refused():
    (fault,) = faults(GAME.format('toward = "prey", away = "prey"'))
    assert "not both" in fault.message
