"""What is kept from frame to frame never shows: each frame equals the one that is made with nothing kept."""

import dataclasses
import random
from itertools import product

import numpy as np
import pytest

from support.sample import BUNDLED_GAMES
from support.translating import pseudo_translator
from tomlplay.components import Animation
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.schema.declarations import fields_of
from tomlplay.systems.sprites.painting import _by_size
from tomlplay.systems.ui.state import WidgetState
from tomlplay.testing import load, play

KEYS = ["left", "right", "up", "down", "space"]
STARTS = {"snake": ["game.start='play'"], "nexus-defense": ["game.start='play'"]}
SPRITES = """
[prefabs.walker]
position = [3, 100]
velocity = [-20, 5]
edges = "seamless"
sprite = { image = "adventure/hero.png", sheet = [2, 2], margin = 0, turn = "flip" }
animation = { directions = ["right", "left"] }

[prefabs.block]
position = [50, 50]
collider.size = 20
sprite = {}

[scenes.play]
spawn = { walker = 2, block = 2 }
"""


def plain(value):
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, tuple) else value


def frame(game):
    canvas = game.canvas()
    calls = [call for drawing in canvas.drawings for call in (*drawing.in_field, *drawing.on_screen)]
    moving = [call for call in calls if getattr(call, "keep", None) is None]
    return canvas.text_lines, [[plain(getattr(it, key.name)) for key in dataclasses.fields(it)] for it in moving]


def checked_frame(game):
    kept = frame(game)
    for world in game.game.run.scenes:
        world.internal.storage.derived.values.pop(_by_size, None)
        if world.has_resource(WidgetState) and (tree := world.resource(WidgetState)._tree):
            tree.last_painted.clear()
    assert kept == frame(game)
    return kept


@pytest.mark.parametrize("name", BUNDLED_GAMES)
def test_through_play_with_a_pointer_a_change_of_language_and_of_keys_and_a_load(name):
    loaded, chance = load(name, sets=STARTS.get(name, [])), random.Random(1)
    game, frames = play(loaded, seed=1), []
    for tick in range(90):
        if tick in (10, 20) and name not in STARTS:
            game.tap("enter")
        if tick % 5 == 0:
            game.point((chance.random() * game.world.width, chance.random() * game.world.height))
        for key in KEYS if tick > 20 and tick % 10 == 0 else ():
            (game.press if chance.random() < 0.3 else game.release)(key)
        if tick == 40:
            snapshot = take(game.game)
        elif tick == 55:
            restore(game.game, snapshot)
        elif tick == 65:
            game.world.input.bindings |= dict.fromkeys(game.world.input.bindings, ("k",))
        elif tick == 75 and name in ("snake", "asteroids"):  # tracing the texts of the larger games takes seconds
            game.game.show_in(pseudo_translator(loaded), for_input=True)
        frames.append(checked_frame(game.step()))
    assert frames[0] != frames[-1]


@pytest.mark.parametrize("name", ["asteroids", "swarm"])
def test_what_collision_keeps_changes_no_hash(name):
    loaded = load(name, sets=["game.start='play'"])
    kept, fresh = (play(loaded, seed=1).press("up").press("left") for _ in range(2))
    for tick in range(240):
        fresh.world.internal.storage.derived.clear()
        for game in kept, fresh:
            game.tap("space").step()
            if name == "asteroids" and tick in (100, 140):
                game.do(f"for r in rock: r.edges = '{'wrap' if tick == 100 else 'seamless'}'")
    assert kept.state["hash"] == fresh.state["hash"]
    assert kept["score"] > 0


def test_whichever_column_a_plugin_changes_in_place():
    game, changed = play(SPRITES).step(20), set()
    storage, before = game.world.internal.storage, checked_frame(game)
    for table in storage.tables:
        for field in (field for component in table.components for field in fields_of(component).values()):
            if field.type.dtype not in (np.float64, np.bool_, np.uint32) or field.name in ("margin", "spacing"):
                continue
            for axis in field.type.axes:
                column = storage.read(field, table.span, axis)
                column[0], old = not column[0] if column.dtype == bool else column[0] - 1, column[0]
                changed.update([field.key] * (checked_frame(game) != before))
                column[0] = old
                assert checked_frame(game) == before
    assert {"Sprite.color", "Sprite.size", "Collider.size", "Animation.row", "Sprite.visible"} <= changed


@pytest.mark.parametrize(
    "change",
    [
        "first(block).sprite.image = 'adventure/key.png'",
        "first(block).sprite.shape = 'circle'",
        "first(walker).sprite.turn = 'rotate'",
        "first(walker).sprite.margin = 2",
        "first(walker).edges = 'wrap'",
        "first(walker).animation.end = 'hold'",
        "destroy(first(block))\nspawn(block)",
    ],
)
def test_a_change_between_ticks_as_from_the_inspector(change):
    game = play(SPRITES).step(15)
    assert checked_frame(game) != checked_frame(game.do(change))


def test_a_button_that_is_painted_again_does_not_creep():
    game = play("[scenes.play.ui]\na = { text = 'A', do = 'pass', position = [100, 100], selected = true }")
    frames = [frame(game.point(point).step()) for _, point in product(range(2), [(100, 100), (300, 300)])]
    assert frames[0] != frames[1]
    assert frames[:2] == frames[2:]


def test_texts_have_no_fingerprint():
    with pytest.raises(TypeError, match="no fingerprint"):
        play(SPRITES).world.group("walker").fingerprint(Animation, "play")
