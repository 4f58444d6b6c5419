from typing import get_args

import pytest

from support.drawn import sprites
from tomlplay import Fault
from tomlplay.systems.tweens import Easing
from tomlplay.testing import play

BOX = "prefabs = { box.sprite.size = 10, bare = {} }\nscenes.play.spawn = { box = 1, bare = 1 }\ngame.tick_rate = 4\n"


def scales(game, ticks):
    return [game.step()["first(box).sprite.scale"] for _ in range(ticks)]


def tweened(arguments):
    """The tween starts in tick 1."""
    return play(
        BOX + f'scenes.play.rules.go = {{ on = "tick", when = "time == dt", do = "tween(first(box), {arguments})" }}'
    )


@pytest.mark.parametrize("curve", get_args(Easing))
def test_every_curve_runs_from_0_to_1_without_a_jump(curve):
    game = play("prefabs.step.vars.at = 0\nscenes.play.spawn.step.count = 0")
    game.do(f"spawn(step, count=203, at=ease((index - 1) / 200, '{curve}'))")
    values = [entity["vars"]["at"] for entity in game.entities()]
    assert values[:2] + values[-2:] == pytest.approx([0, 0, 1, 1], abs=1e-12)
    assert max(abs(b - a) for a, b in zip(values, values[1:], strict=False)) < 0.08  # noqa: RUF007


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("end='hold'", [2, 3, 3, 3, 3, 3]),
        ("delay=0.5", [1, 1, 2, 3, 3, 3]),
        ("end='loop'", [2, 1, 2, 1, 2, 1]),
        ("end='yoyo'", [2, 3, 2, 1, 2, 3]),
        ("end='return'", [2, 3, 2, 1, 1, 1]),
    ],
)
def test_how_a_tween_ends(options, expected):
    assert scales(tweened(f"scale=3, duration=0.5, ease='linear', {options}"), 6) == expected


def test_several_properties_at_once_and_then_gone():
    game = tweened(
        "position=[40, 80], size=30, color='black', opacity=0, angle=90, duration=1, ease='linear', end='destroy'"
    )
    wanted = {"x": 20, "y": 40, "moved_x": 10, "width": 20, "color": 0x808080FF, "opacity": 0.5, "angle": 45}
    assert wanted.items() <= sprites(game.step(2).canvas())[0].items()
    assert [game.step()["count(box)"] for _ in range(3)] == [1, 0, 0]


def test_a_finished_move_leaves_the_entity_at_rest():
    game = play(BOX).do("tween(first(box), position=[40, 80], duration=1)").step(6)
    (sprite,) = sprites(game.game.paint(0.5))
    assert (sprite["x"], sprite["y"]) == (40, 80)


def test_a_new_tween_replaces_the_old_and_a_repeated_flash_still_returns():
    game = tweened("scale=3, duration=0.5, end='return'").step()
    assert scales(game.do("tween(first(box), scale=5, duration=0.5, end='return')"), 6)[-1] == 1


def test_a_destroyed_entity_drops_its_tween():
    game = tweened("scale=3, end='yoyo'").step().do("destroy(first(box))").do("spawn(box)")
    assert scales(game, 2) == [1, 1]


@pytest.mark.parametrize(
    ("call", "message"), [("first(box)", "changes nothing"), ("first(bare), scale=2", "with a sprite")]
)
def test_a_tween_that_can_do_nothing_is_a_fault(call, message):
    with pytest.raises(Fault, match=message):
        play(BOX).do(f"tween({call})")
