import random
from itertools import pairwise

import pytest

from support.drawn import sprites
from tomlplay.persistence.snapshots.hashing import digest
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.player.reload.reloading import continue_in
from tomlplay.runtime.game import Game
from tomlplay.testing import load, play

GAME = """
prefabs.fox.sprite = {{ image = "platformer/hero.png", sheet = [6, 3] }}
prefabs.fox.animation = {{ {} }}
scenes.play.spawn.fox = 1
"""


def frames(game):
    return [sprite["frame"] for sprite in sprites(game.paint())]


def played(game, ticks):
    shown = []
    for _ in range(ticks):
        game.step()
        shown += frames(game)
    return shown


def test_an_fps_that_eases_down_only_goes_forward():
    rule = """scenes.play.rules.tire.on = "tick"
        scenes.play.rules.tire.do = "first(fox).animation.fps = 12 - 6 * clamp(time - 10, 0, 1)"
        """
    shown = played(play(GAME.format("fps = 12") + rule).step(599).game, 62)
    steps = [(later - earlier) % 6 for earlier, later in pairwise(shown)]
    assert set(steps) == {0, 1} and sum(steps) == 9


def test_an_fps_of_zero_pauses():
    game = play(GAME.format("fps = 30")).step(7)
    assert frames(game.do("first(fox).animation.fps = 0").game) == [3]
    assert played(game.game, 3) == [3, 3, 3]
    assert played(game.do("first(fox).animation.fps = 15").game, 6) == [3, 4, 4, 4, 4, 5]


def test_a_held_animation_stays_at_its_end():
    game = play(GAME.format("fps = 60, end = 'hold'")).step(8)
    assert played(game.do("first(fox).animation.fps = 1").game, 2) == [5, 5]


def test_a_one_shot_that_speeds_up_still_shows_every_frame():
    game = play(GAME.format("fps = 1, end = 'destroy'")).step(60)
    assert played(game.do("first(fox).animation.fps = 60").game, 9) == [2, 3, 4, 5]
    assert "CarriedFrames" not in take(game.game)["scenes"][0]["resources"]


def test_a_new_clip_starts_from_its_first_frame_after_a_change():
    game = play(GAME.format("fps = 60, play = 'a', clips = { a = {}, b.row = 1, c = { row = 2, fps = 30 } }")).step(3)
    assert played(game.do("first(fox).animation.fps = 30").game, 2) == [3, 4]
    assert played(game.do("first(fox).animation.play = 'b'").game, 3) == [6, 6, 7]
    game.do("first(fox).animation.play = 'c'").step(3)
    assert played(game.do("first(fox).animation.fps = 1").game, 2) == [13, 14]


@pytest.mark.parametrize("seed", range(3))
def test_frames_add_up_tick_by_tick_as_entities_come_and_go_and_the_game_is_restored(seed):
    rng, game = random.Random(seed), play(GAME.format("fps = 15"))
    gone, fps = {1: 0}, {1: 15}
    for _ in range(80):
        chosen, deed = rng.choice(list(fps)), rng.choice(["spawn", "change", "change", "destroy", "wait"])
        fox = f"first(f for f in fox if f.id == {chosen})"
        if deed == "spawn":
            fps[game.game.run.next_id] = 15
            game.do("spawn(fox)")
        elif deed == "change":
            fps[chosen] = rng.choice([0, 7.5, 15, 45])
            game.do(f"{fox}.animation.fps = {fps[chosen]}")
        elif deed == "destroy" and len(fps) > 1:
            del fps[chosen]
            game.do(f"destroy({fox})")
        with Game(game.game.loaded, enter=False) as twin:
            restore(twin, take(game.game))
            twin.step()
            game.step()
            assert digest(take(twin)) == digest(take(game.game))
        gone = {entity: gone[entity] + rate / 60 if entity in gone else 0 for entity, rate in fps.items()}
        assert frames(game.game) == [int(count) % 6 for count in gone.values()]


@pytest.mark.parametrize(
    ("before", "after", "top", "shown"),
    [
        ("fps = 10", "fps = 60", "", [4, 5, 0, 1]),
        ("play = 'a', clips.a.fps = 10", "play = 'a', clips.a.fps = 60", "", [4, 5, 0, 1]),
        ("play = 'a', clips.a.row = 0", "play = 'a', clips.a.row = 1", "", [4, 10, 10, 10]),
        ("fps = 10", "fps = 10", "game.tick_rate = 10", [4, 5, 0, 1]),
    ],
)
def test_a_reload_carries_on_from_the_same_frame(before, after, top, shown):
    old = play(GAME.format(before)).step(60).game
    new = continue_in(old, lambda: Game(load(top + GAME.format(after)), enter=False))
    with new:
        assert frames(new) + played(new, 3) == shown


def test_a_reload_at_another_tick_rate_keeps_a_late_starter_in_step():
    old = play(GAME.format("fps = 10")).step(59).do("spawn(fox)").step(13).game
    new = continue_in(old, lambda: Game(load("game.tick_rate = 10" + GAME.format("fps = 10")), enter=False))
    with new:
        assert (frames(old), played(new, 1)) == ([0, 2], [1, 3])


def test_a_looping_clip_replaces_the_end_of_a_one_shot():
    game = play(GAME.format("fps = 60, end = 'destroy', play = 'run', clips.run.frames = 2"))
    assert played(game.game, 8) == [1, 0] * 4
