import pytest

from support.drawn import sprites
from tomlplay import Canvas
from tomlplay.player.inspector.outlines import entity_at, paint_colliders, paint_selection
from tomlplay.testing import play

GAME = """
[prefabs]
bar = { position = [400, 300], sprite = { size = [200, 20], angle = 90 } }
kite = { position = [600, 100], sprite = { size = 30, offset = [0, 60] }, collider.size = 20 }
rock = { position = [795, 500], collider.size = 100, edges = "seamless" }
marker.position = [400, 250]
[scenes.play]
spawn = { bar = 1, kite = 1, rock = 1, marker = 1 }
"""


@pytest.mark.parametrize(
    ("point", "entity"),
    [
        ((400, 220), 1),
        ((480, 300), 0),
        ((600, 160), 2),
        ((600, 100), 2),
        ((600, 125), 0),
        ((20, 500), 3),
        ((405, 255), 4),
    ],
)
def test_the_smallest_sprite_collider_or_bare_entity_under_the_pointer_is_picked(point, entity):
    assert entity_at(play(GAME).world, point) == entity


def test_tiles_are_outlined_as_they_stop_bodies():
    legend = "{ '#'.solid = true, '-'.one_way = true, u.slope = [0, 1] }"
    game, canvas = (
        play(f"scenes.play.tilemap = {{ cell = [40, 30], rows = 'u.-.##', legend = {legend} }}"),
        Canvas((800, 600)),
    )
    paint_colliders(game.world, canvas)
    lines = {(line["x"], line["y"], line["width"]) for line in sprites(canvas) if line["width"]}
    slope, ledge = {(20, 15, 50), (40, 15, 30), (20, 30, 40)}, {(100, 0, 40)}
    assert lines == slope | ledge | {(160, 15, 30), (240, 15, 30)} | {(x, y, 40) for x in (180, 220) for y in (0, 30)}


def test_an_empty_scene_has_nothing_to_pick():
    assert entity_at(play("[scenes.play]").world, (0, 0)) == 0


def test_the_selection_turns_with_the_sprite():
    game, canvas = play(GAME), Canvas((800, 600))
    paint_selection(game.world, game.world.internal.storage.find_one(1), canvas)
    assert [(rim["width"], rim["angle"]) for rim in sprites(canvas)] == [(212, 90), (209, 90)]
