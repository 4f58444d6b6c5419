import random

import numpy as np
import pytest

from support.drawn import sprites
from tomlplay import Fault, Position
from tomlplay.systems.sprites import sprite_outlines
from tomlplay.testing import faults, play

HERO = 'image = "platformer/hero.png", sheet = [6, 3]'


def one(prefab, **options):
    return play(f"scenes.play.spawn.thing = 1\n[prefabs.thing]\n{prefab}", **options)


def frames(game, ticks):
    return [sprites(game.step().canvas())[0]["frame"] for _ in range(ticks)]


def test_every_look_reaches_the_canvas():
    looks = "size = [8, 4], angle = 30, scale = 2, opacity = 0.5, flip_y = true, layer = 3, outline = 1, radius = 2"
    game = one(
        f'position = [5, 6]\nsprite = {{ shape = "circle", color = "red", glow = true, offset = [1, 2], {looks} }}'
    )
    wanted = {"x": 6, "y": 8, "width": 8, "height": 4, "angle": 30, "scale": 2, "opacity": 0.5, "flip_y": True}
    wanted |= {"layer": 3, "outline": 1, "radius": 2, "circle": True, "color": 0xFF0000FF, "additive": True}
    assert wanted.items() <= sprites(game.canvas())[0].items()
    assert sprites(game.do("first(thing).sprite.visible = false").canvas()) == []


@pytest.mark.parametrize(
    ("prefab", "size"),
    [
        (f"sprite = {{ {HERO} }}", (40, 40)),
        ("sprite = {}\ncollider.size = [7, 9]", (7, 9)),
        ("sprite = {}", (32, 32)),
        ("sprite.size = [0, 5]", (0, 5)),
    ],
)
def test_a_size_left_out_is_the_frames_or_the_colliders(prefab, size):
    game = one(prefab)
    (sprite,) = sprites(game.canvas())
    assert (sprite["width"], sprite["height"]) == size
    shapes = sprite_outlines(game.world, game.world.group())
    assert (shapes.width.item(), shapes.height.item()) == size


def test_shapes_are_scaled_and_only_for_what_shows():
    game = play("""
        prefabs = { a.sprite = { size = 10, scale = -2, layer = 4 }, b = {}, c.sprite = { size = 10, visible = false } }
        scenes.play.spawn = { a = 1, b = 1, c = 1 }""")
    shapes = sprite_outlines(game.world, game.world.group())
    assert (shapes.entity.tolist(), shapes.width.tolist()) == ([1], [20])


@pytest.mark.parametrize("seed", range(6))
def test_the_order_is_by_layer_and_then_by_id_whatever_the_tables(seed):
    rng = random.Random(seed)
    game = play(
        """
        [prefabs]
        a = { position = ["{self.id}", 0], sprite.size = 1 }
        b = { extends = "a", velocity = [0, 0] }
        c = { extends = "a", vars.hp = 1, animation = {} }
        [scenes.play.rules.thin]
        on = "tick"
        each = "a"
        when = "chance(0.1)"
        do = "destroy(a)"
        """,
        seed=seed,
    )
    for _ in range(6):
        layer = rng.choice(["0", "1", "random_int(0, 2)"])
        game.do(f"spawn({rng.choice('abc')}, count={rng.choice([3, 1500])}, sprite={{layer: {layer}}})")
        shown = [(sprite["layer"], sprite["x"]) for sprite in sprites(game.step(rng.randrange(2)).canvas())]
        assert shown == sorted(set(shown))
        assert len(shown) == game["count(a)"]


def test_a_large_table_is_drawn_straight_from_its_columns():
    game = play('prefabs.dot = { position = "{random_point()}", sprite.size = 4 }\nscenes.play.spawn.dot = 2000')
    (call,) = game.canvas().drawings[-1].in_field
    assert call.order is None
    assert np.shares_memory(call.values["x"], game.world.query(Position)[0][0].x)


def test_a_frame_between_ticks_lies_along_the_path():
    game = one("velocity = [600, 0]\nsprite = {}").step()
    assert sprites(game.game.paint(0.25))[0]["x"] == 2.5


@pytest.mark.parametrize(
    ("edges", "position", "places"),
    [
        ("seamless", [2, 300], {(2, 300), (802, 300)}),
        ("seamless", [798, 2], {(798, 2), (-2, 2), (798, 602), (-2, 602)}),
        ("seamless", [400, 300], {(400, 300)}),
        ("wrap", [2, 300], {(2, 300)}),
    ],
)
def test_a_seamless_sprite_shows_on_both_sides_in_its_own_turn(edges, position, places):
    game = one(f'position = {position}\nedges = "{edges}"\nsprite.size = 10')
    game.do("spawn(thing, position=[100, 100])")
    *copies, newer = [(sprite["x"], sprite["y"]) for sprite in sprites(game.canvas())]
    assert (sorted(copies), newer) == (sorted(places), (100, 100))


def test_turning_follows_the_velocity_and_facing_remembers_it():
    game = one('velocity = [0, 50]\nfacing = [1, 0]\nsprite = { turn = "rotate", angle = 10 }').step()
    assert sprites(game.do("first(thing).velocity = [0, 0]").step().canvas())[0]["angle"] == 100


def test_a_flipped_sprite_keeps_its_side_going_straight_up():
    game, sides = one('facing = [-1, 0]\nsprite.turn = "flip"'), []
    for velocity in ([0, 0], [0, -5], [5, 0], [0, 5], [-5, 5], [0, 0]):
        sides += [sprites(game.do(f"first(thing).velocity = {velocity}").step().canvas())[0]["flip_x"]]
    assert sides == [True, True, False, False, True, True]


@pytest.mark.parametrize(
    ("animation", "shown"),
    [
        ("fps = 30", [0, 1, 1, 2, 2, 3, 3, 4]),
        ("fps = 60, row = 1, first = 3", [10, 11, 9, 10, 11, 9, 10, 11]),
        ("fps = 60, first = 4, frames = 4, end = 'hold'", [5, 6, 7, 7, 7, 7, 7, 7]),
        ("fps = 60, row = 2, moving = true", [12] * 8),
    ],
)
def test_frames_run_along_a_row(animation, shown):
    assert frames(one(f"sprite = {{ {HERO} }}\nanimation = {{ {animation} }}"), 8) == shown


def test_a_clip_restarts_only_when_it_changes():
    clips = "{ idle = { fps = 60 }, run = { row = 1, frames = 3 } }"
    game = one(f"sprite = {{ {HERO} }}\nanimation = {{ fps = 30, play = 'idle', clips = {clips} }}")
    assert frames(game, 2) == [1, 2]
    assert frames(game.do("first(thing).animation.play = 'run'"), 3) == [6, 6, 7]
    assert frames(game.do("first(thing).animation.play = 'run'"), 4) == [7, 8, 8, 6]
    with pytest.raises(Fault, match="no clip called 'rn'"):
        game.do("first(thing).animation.play = 'rn'").step()


def test_a_one_shot_shows_each_frame_and_then_removes_its_entity():
    game = play(
        f"prefabs.puff = {{ sprite = {{ {HERO} }}, animation = {{ fps = 60, end = 'destroy' }} }}\n[scenes.play]"
    )
    assert frames(game.step(9).do("spawn(puff)"), 6) == [0, 1, 2, 3, 4, 5]
    assert game.step()["count(puff)"] == 0


def test_a_rule_can_make_a_loop_end():
    game = one(f"sprite = {{ {HERO} }}\nanimation.fps = 60").step(20)
    assert game.do("first(thing).animation.end = 'destroy'").step()["count(thing)"] == 0


@pytest.mark.parametrize(
    ("prefab", "message"),
    [
        ("sprite.sheet = [2.5, 1]", "two whole numbers"),
        ("sprite.sheet = [4]", "two whole numbers"),
        ("sprite.offset = [1, 2, 3]", "two numbers"),
        ("sprite.image = 'missing.png'", "no file 'missing.png'"),
        ("animation = { play = 'wlak', clips = { walk = {} } }", "no clip called 'wlak'"),
        ("animation.clips.walk.rwo = 1", "rwo"),
        ("animation.directions = ['north']", "north"),
    ],
)
def test_mistakes_are_found_on_loading(prefab, message):
    assert message in faults(f"scenes.play.spawn.thing = 1\n[prefabs.thing]\n{prefab}")[0].message
