"""Edits by hand: they take effect, replay, and become a mod that gives the edited game."""

import pytest

from support import cli
from support.stages import Desk, edit
from tomlplay import Fault
from tomlplay.base.paths import user_folder
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.persistence.state import hash_of
from tomlplay.player.inspector.values import entity_values, find_entity, game_values
from tomlplay.runtime.game import Game
from tomlplay.runtime.load import load_game
from tomlplay.schema import types
from tomlplay.testing import load, play

EVERYTHING = """
input = { go = ["d"], stop = ["a"] }
vars = { tint = "{rgb(1, 2, 3)}", foe = "{wall}", speed = 60, best = 0 }
stored.vars = ["best"]
[prefabs.runner]
position = [780, 300]
velocity = [90, 0]
edges = "wrap"
collider = { size = 20 }
control = { right = "go", speed = 50 }
acceleration = [0, 1]
drag = 0.5
top_speed = 500
spin = 10
worth = 1
body = {}
facing = [1, 0]
sprite = { shape = "box", sheet = [4, 2], margin = 0, text = "Ada" }
animation = { speed = 1, clips = { run = { row = 1 } } }
vars = { hp = 3, name = "Ada", lit = true, tint = "{rgb(1, 2, 3)}" }
timers.shield = 5
[prefabs.chaser]
position = [10, 10]
steer = { toward = "runner" }
[prefabs.crawler]
position = [100, 100]
grid = { cell = 20, speed = 30, direction = "right" }
trail = { prefab = "tail", length = 2 }
[prefabs.wall]
position = [400, 320]
collider = { size = [800, 10] }
solid = true
one_way = true
[prefabs.hat]
keep = true
attach = { to = "{first(runner)}" }
[prefabs.tail]
[scenes.play]
spawn = { runner = 1, chaser = 1, crawler = 1, wall = 1, hat = 1 }
"""


@pytest.fixture
def main(tmp_path):
    path = tmp_path / "all.toml"
    path.write_text(EVERYTHING, encoding="utf-8")
    return path


def values_in(game):
    found = [value for values in game_values(game).values() for value in values]
    return found + [value for entity in range(1, 6) for value in entity_values(*find_entity(game, entity))]


def others(value, now):
    """What to type into a field, to try each sort of value that it can have."""
    if isinstance(value.value_type, types.Choice):
        return [choice for choice in value.value_type.choices if choice != now]
    texts = {"colour": ["#12345678"], "text": ["run"], "action": ["stop", ""], "prefab": ["wall", ""], "image": []}
    return texts.get(value.value_type.name, ["0", "3"] if not value.value_type.paired else ["0, 0", "3, 3"])


def set_by_hand(desk, path, typed, entity=0):
    inspector = desk.stage.inspector
    (value,) = (each for each in values_in(desk.game) if each.path == path and entity in (0, each.entity))
    inspector.edit(value)
    if inspector.editing:
        inspector.text(typed)
        inspector.press("enter", (), False)
    return value


def test_every_field_of_every_built_in_component_plays_on_as_a_restored_game_would():
    loaded = load(EVERYTHING)
    values = [value for value in values_in(play(loaded).game) if value.editable]
    paths = {".".join(value.path[2:end]) for value in values if value.entity for end in (3, 4)}
    unlisted = {"draggable", "sprite.frame_name", "animation.first_name"}  # code, and names that stand for other fields
    assert paths >= loaded.plan.app.components.keys() - unlisted
    applied = 0
    for value in values:
        now = value.read(play(loaded).game)
        for plain in [not now] if value.value_type is types.BOOL else map(value.parse, others(value, now)):
            edited = play(loaded).press("d").step(3)
            try:
                value.write(edited.game, plain)
            except Fault:
                continue
            with Game(loaded, enter=False) as restored:
                restore(restored, take(edited.game))
                for _ in range(12):
                    restored.step()
                assert hash_of(edited.step(12).game) == hash_of(restored), (value.path, plain)
            applied += 1
    assert applied > 130


def test_a_choice_takes_effect_and_the_recording_replays(main, tmp_path):
    with Desk.playing(main, reload=False, record=tmp_path / "run.toml") as desk:
        desk.tap("f1")
        set_by_hand(desk, ("prefabs", "runner", "edges"), "clamp")
        desk.stage.press("d")
        desk.frames(90)
        assert desk["first(runner).position.x"] == 790
    assert cli("run", main, "--script", tmp_path / "run.toml").returncode == 0


def test_a_mod_of_every_field_loads_and_gives_those_values(main):
    with Desk.playing(main, reload=False) as desk:
        desk.tap("f1", "f7")
        edited, overruled = {}, [("animation", "play"), ("hat", "position")]  # by systems, as the scene starts
        for value in (value for value in values_in(desk.game) if value.path[-2:] not in overruled):
            typed = [""] if value.value_type is types.BOOL else others(value, value.read(desk.game)) * value.editable
            for text in sorted(typed):
                try:
                    edited[set_by_hand(desk, value.path, text)] = value.read(desk.game)
                except Fault:
                    desk.stage.inspector.editing = None
        edited = {value: value.read(desk.game) for value in edited}
        desk.stage.inspector.tweaks.save(desk.game.loaded)
    modded = play(load_game(main, ["tweaks-1"]))
    assert len(edited) > 70 and {value.path: value.read(modded.game) for value in edited} == {
        value.path: plain for value, plain in edited.items()
    }


def test_the_mod_builds_on_the_mods_and_sets_that_were_on(main):
    base = user_folder() / "mods" / "all" / "fast.toml"
    base.parent.mkdir(parents=True)
    base.write_text("vars.extra = 1\nmod.multiply.vars.speed = 4\nmod.multiply.prefabs.runner.velocity = [2, 1]")
    with Desk.playing(main, reload=False, mods=["fast"], sets=["prefabs.runner.vars.name=Bo", "vars.speed=1"]) as desk:
        desk.tap("f1", "f7")
        for path, typed in (
            (("vars", "extra"), "7"),
            (("vars", "speed"), "100"),
            (("prefabs", "runner", "velocity"), "5, 0"),
        ):
            set_by_hand(desk, path, typed)
        desk.frames()
        desk.click("Save 3 changes as a mod")
        assert "--mod fast --mod tweaks-1" in desk.text
    modded = play(main, mods=["fast", "tweaks-1"])
    assert [modded[code] for code in ("extra", "speed", "first(runner).velocity", "first(runner).name")] == [
        7,
        100,
        (5, 0),
        "Bo",
    ]
    assert "needs the mod 'fast'" in cli("check", main, "--mod", "tweaks-1").stderr


def test_a_change_to_what_has_been_edited_away_is_left_out_of_the_mod(main):
    with Desk.playing(main, reload=False) as desk:
        desk.tap("f1")
        set_by_hand(desk, ("prefabs", "crawler", "trail", "length"), "5")
        set_by_hand(desk, ("vars", "speed"), "5")
        edit(main, 'trail = { prefab = "tail", length = 2 }', "")
        desk.stage.reload()
        desk.frames()
        desk.click("Save 2 changes as a mod")
    assert play(main, mods=["tweaks-1"])["speed"] == 5


def test_what_a_file_could_not_say_is_refused(main):
    with Desk.playing(main, reload=False) as desk:
        desk.tap("f1")
        with pytest.raises(Fault, match="a circle has one size"):
            set_by_hand(desk, ("prefabs", "wall", "collider", "shape"), "Circle")
        assert desk["first(wall).collider.shape"] == "box"


def test_an_edit_stays_out_of_the_players_records(main):
    with Desk.playing(main, reload=False) as desk:
        desk.tap("f1")
        set_by_hand(desk, ("vars", "best"), "999")
        desk.frames(3)
        assert desk["best"] == 999
    with Desk.playing(main, reload=False) as desk:
        assert desk["best"] == 0


def test_a_value_that_a_scenes_spawn_gave_is_changed_there(main):
    edit(
        main,
        "hat = 1",
        'hat = 1, a = { prefab = "wall", position = [1, 1] }, b = { prefab = "wall", position = [2, 2] }',
    )
    with Desk.playing(main, reload=False) as desk:
        desk.tap("f1", "f7")
        (value,) = (each for each in entity_values(*find_entity(desk.game, 7)) if each.label == "position")
        desk.stage.inspector.edit(value)
        desk.stage.text("9, 9")
        desk.tap("enter")
        desk.click("Save 1 change as a mod")
    assert [each["position"] for each in play(main, mods=["tweaks-1"]).entities("wall")] == [[400, 320], [1, 1], [9, 9]]
