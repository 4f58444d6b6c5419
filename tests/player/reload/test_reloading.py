import gc
import shutil
import zipfile

import pytest
from PIL import Image

from support.stages import BOX, Desk, edit
from tomlplay.persistence.snapshots.data import from_bytes, to_bytes
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.player.reload.reloading import continue_in
from tomlplay.runtime.game import Game
from tomlplay.testing import Played, load, play


def reloaded(desk, main, old, new):
    edit(main, old, new)
    desk.stage.reload()
    desk.frames()


@pytest.fixture
def desk(main):
    """A game with some history, that reloads only when told to."""
    with Desk.playing(main, reload=False) as desk:
        desk.tap("space", "space")
        desk.stage.press("right")
        desk.frames(10)
        desk.stage.release("right")
        yield desk


def test_state_is_kept_and_new_rules_apply(desk, main):
    reloaded(desk, main, "score += 1", "score += 10")
    desk.tap("space")
    assert (desk["score"], desk["first(box).position.x"], desk.game.run.tick) == (12, 110, 14)


def test_an_edited_starting_value_applies_and_the_others_stay(desk, main):
    reloaded(desk, main, "speed = 60", "speed = 120")
    assert (desk["speed"], desk["score"]) == (120, 2)


def test_an_edited_prefab_value_applies_to_what_is_alive(desk, main):
    reloaded(desk, main, '"#ff0000" }\nvars = { hp = 3 }', '"#00ff00" }\nvars = { hp = 7, armor = 2 }')
    assert [desk[f"first(box).{name}"] for name in ("sprite.color", "hp", "armor")] == ["#00ff00", 7, 2]
    assert desk["first(box).position.x"] == 110


def test_values_follow_the_vars_and_formulas_that_they_read(desk, main):
    reloaded(desk, main, "vars = { hp = 3 }", 'vars = { hp = "{twice}" }\n[formulas]\ntwice = "2 * speed"')
    reloaded(desk, main, "speed = 60", "speed = 7")
    assert desk["first(box).hp"] == 14


def test_a_value_given_on_spawning_outlasts_an_edit_of_the_prefab(main):
    edit(main, "box = 1", 'box = 1\nboss = { prefab = "box", vars = { hp = 9 } }')
    with Desk.playing(main, reload=False) as desk:
        reloaded(desk, main, "hp = 3", "hp = 4")
        assert desk["sum(b.hp for b in box)"] == 4 + 9


SPAWNING_PLUGIN = """
def plugin(app):
    app.add_system("started", lambda world: world.spawn("box", hp=3), name="deal")
"""
MAP = """{
"width": 1, "height": 1, "tilewidth": 8, "tileheight": 8, "orientation": "orthogonal", "tilesets": [],
"layers": [{
    "type": "objectgroup", "name": "things", "visible": true, "opacity": 1, "draworder": "index", "x": 0, "y": 0,
    "objects": [{
        "id": 1, "type": "box", "name": "", "visible": true, "x": 0, "y": 0, "width": 0, "height": 0, "rotation": 0,
        "properties": [{"name": "hp", "type": "int", "value": 3}]
    }]
}]}"""


@pytest.mark.parametrize(
    ("more", "code"),
    [
        ('scenes.play.rules.r = { on = "start", do = "spawn(box,\\n hp\\n =\\n 3)" }', "pass"),
        ('scenes.play.ui.b = { text = "More", do = "spawn(box, hp=3)" }', "click"),
        ('vars.kind = "{box}"', "spawn(kind, hp=3)"),
        ('scenes.play.spawn.boss = { prefab = "box", vars.hp = 3 }', "pass"),
        ('game.plugins = ["deal.py"]', "pass"),
        ('scenes.play.tilemap.file = "map.tmj"', "pass"),
        ('scenes.play.tilemap = { rows = "b", legend.b = { spawn = "box", vars.hp = 3 } }', "pass"),
    ],
    ids=["line breaks", "button", "computed prefab", "spawn table", "plugin", "Tiled object", "legend"],
)
def test_only_the_entities_that_were_given_a_value_keep_it(more, code):
    text = "prefabs.box.vars.hp = 3\nscenes.play.spawn.box = 1\n" + more
    files = {"deal.py": SPAWNING_PLUGIN, "map.tmj": MAP}
    played = play(text, files=files)
    (played.click("More") if code == "click" else played.do(code)).step().do("first(box).hp -= 1")
    restore(played.game, from_bytes(to_bytes(take(played.game))))
    edited = load(text.replace("box.vars.hp = 3", "box.vars.hp = 7"), files=files)
    new = Played(continue_in(played.game, lambda: Game(edited, enter=False)))
    assert [each["vars"]["hp"] for each in new.entities()] == [7, 3]


def test_a_word_that_only_looks_like_an_edited_name_changes_nothing(main):
    values = """name = "speed {len('speed')}", top = "{self.speed}", speed = 1, hp = 3"""
    edit(main, "hp = 3", values)
    with Desk.playing(main, reload=False) as desk:
        Played(desk.game).do("first(box).name = 'mine'; first(box).top = 9")
        reloaded(desk, main, "speed = 60", "speed = 7")
        assert (desk["first(box).name"], desk["first(box).top"]) == ("mine", 9)
        reloaded(desk, main, "speed = 1,", "speed = 2,")
        assert (desk["first(box).name"], desk["first(box).top"]) == ("mine", 2)


def test_a_var_of_the_game_reads_the_games_size_and_not_the_scenes(desk, main):
    edit(main, "[scenes.play.spawn]", "[scenes.play]\nsize = [3000, 480]\n[scenes.play.spawn]")
    reloaded(desk, main, "speed = 60", 'speed = "{width}"')
    assert desk["speed"] == 640


def test_a_var_of_another_type_starts_afresh(desk, main):
    main.write_text(BOX.replace("score = 0", 'score = "none"').replace("score += 1", "score = 'some'"))
    desk.stage.reload()
    assert desk["score"] == "none"


def test_an_edit_of_the_spawn_table_waits_for_a_new_start(desk, main):
    reloaded(desk, main, "box = 1", "box = 3")
    assert desk["count(box)"] == 1 and "F3" in desk.text
    desk.tap("f2")
    assert desk["score"] == 2 and "F2 again" in desk.text
    desk.tap("f2")
    assert (desk["count(box)"], desk["score"]) == (3, 0)


def test_a_held_key_stays_held(desk, main):
    desk.stage.press("right")
    desk.frames()
    reloaded(desk, main, "speed = 60", "speed = 600")
    assert desk["first(box).position.x"] == 121


def test_an_edit_that_fails_on_the_living_leaves_the_old_game_running(desk, main):
    reloaded(desk, main, "hp = 3", 'hp = "{1 / (score - 2)}"')
    assert "zero" in desk.text
    desk.tap("space")
    assert (desk["score"], desk["first(box).hp"]) == (3, 3)


@pytest.mark.parametrize(
    ("damage", "shown"),
    [
        (lambda path: edit(path, "score += 1", "scor += 1"), "did you mean 'score'"),
        (lambda path: path.write_text(BOX[: BOX.index("#ff0000")]), "game.toml:19"),
        (lambda path: path.write_text(""), "not been applied"),
        (lambda path: path.unlink(), "there is no"),
        (lambda path: shutil.rmtree(path.parent), "there is no"),
    ],
    ids=["broken", "half-written", "empty", "missing", "folder missing"],
)
def test_a_bad_save_leaves_the_old_game_running_until_a_good_one(main, damage, shown):
    with Desk.playing(main) as desk:
        desk.frames()
        damage(main)
        desk.until_shown(shown)
        desk.tap("space")
        assert "Score: 1" in desk.text
        main.parent.mkdir(exist_ok=True)
        main.write_text(BOX.replace("Score:", "Points:"))
        desk.until_shown("Points: 1")
        assert shown not in desk.text


def test_a_save_before_the_watching_starts_is_not_missed(main):
    with Desk.playing(main) as desk:
        edit(main, "Score:", "Points:")
        desk.until_shown("Points: 0")


def test_includes_and_mods_are_watched(main, tmp_path):
    part, mod = main.parent / "parts" / "more.toml", tmp_path / "mod" / "faster.toml"
    for path, text in ((part, "vars.extra = 1"), (mod, "vars.speed = 70")):
        path.parent.mkdir()
        path.write_text(text)
    main.write_text('include = ["parts/more.toml"]\n' + BOX)
    with Desk.playing(main, mods=[mod]) as desk:
        edit(part, "1", "2")
        desk.until(lambda: desk["extra"] == 2)
        edit(mod, "70", "80")
        desk.until(lambda: desk["speed"] == 80)


def test_a_zip_that_is_replaced_is_read_again(tmp_path):
    def pack(text):
        with zipfile.ZipFile(tmp_path / "box.zip", "w") as archive:
            archive.writestr("box/game.toml", text)

    pack(BOX)
    with Desk.playing(tmp_path / "box.zip") as desk:
        pack(BOX.replace("Score:", "Points:"))
        desk.until_shown("Points: 0")


def test_an_image_is_passed_on_only_once_it_is_there_and_whole(main):
    picture = main.parent / "art" / "box.png"
    with Desk.playing(main) as desk:
        edit(main, 'shape = "box", size = 40', 'image = "art/box.png", size = 40')
        desk.until_shown("there is no file")
        picture.parent.mkdir()
        Image.effect_noise((64, 64), 50).save(picture)
        desk.until(lambda: desk["first(box).sprite.image"] == "art/box.png")
        whole = picture.read_bytes()
        picture.write_bytes(whole[: len(whole) // 2])
        desk.until_shown("damaged")
        desk.changed_files.clear()
        desk.frames(3)
        assert not desk.changed_files
        picture.write_bytes(whole)
        desk.until(lambda: picture.resolve() in desk.changed_files)
        assert "damaged" not in desk.text


def test_an_emptied_mod_is_not_taken_for_an_edit(main, tmp_path):
    mod = tmp_path / "faster.toml"
    mod.write_text("vars.speed = 70")
    with Desk.playing(main, mods=[mod]) as desk:
        mod.write_text("")
        desk.until_shown("this file is empty")
        assert desk["speed"] == 70


def test_a_new_warning_is_shown(desk, main):
    reloaded(desk, main, "[vars]", "[vars]\nidle = 1")
    assert "Warning" in desk.text and "'idle'" in desk.text


def test_garbage_is_left_until_an_edit_has_been_shown(main):
    with Desk.playing(main) as desk:
        main.write_text(main.read_text("utf-8") + "\n# edited\n", "utf-8")
        desk.until(lambda: desk.changed_files)
        assert not gc.isenabled()
        desk.frames()
        assert gc.isenabled()
