import json
import shutil

import pytest

from support import ROOT
from support.stages import edit
from support.trees import write_files
from tomlplay.loading.files import sandbox
from tomlplay.player.modding.drafts import rebased


def test_an_edit_reaches_the_running_game_and_leaves_its_files_alone(visit, game):
    visitor, before = visit(), (game / "game.toml").read_text()
    visitor.tap("space")
    assert visitor.status["banner"] == ""
    visitor.replace("speed = 60", "speed = 90")
    assert (visitor["speed"], visitor["score"]) == (90, 1)
    assert visitor.status["banner"] == "Your changes are on, with scores of their own"
    assert (game / "game.toml").read_text() == before


def test_an_edited_run_never_counts_for_the_original(visit):
    visitor = visit()
    visitor.tap("space")
    visitor.replace("total += 1", "total += 100")
    visitor.tap("space")
    visitor.replace("total += 100", "total += 1")
    visitor.tap("space")
    assert visitor["total"] == 102
    visitor.turn_off()
    assert (visitor["total"], visitor.status["banner"]) == (1, "")


def test_edits_are_stored_as_they_are_typed_and_can_be_set_aside(visit):
    visit().replace("speed = 60", "speed = 90")
    visitor = visit()
    assert visitor["speed"] == 90
    visitor.turn_off()
    later = visit()
    assert (visitor["speed"], later["speed"]) == (60, 60)
    assert "speed = 90" in later.files["game.toml"]
    later.editor.apply()
    later.frames()
    assert later["speed"] == 90


def test_a_half_typed_edit_is_kept_and_the_game_still_starts(visit):
    visit().replace("speed = 60", "speed = ")
    visitor = visit()
    assert visitor["speed"] == 60
    assert "speed = \n" in visitor.files["game.toml"]
    visitor.editor.apply()
    assert [problem["line"] for problem in visitor.problems] == [9]


def test_an_edit_that_quits_at_once_can_still_be_mended(visit):
    visit().replace("count =", 'bye = { on = "tick", do = "quit()" }\ncount =')
    (visitor := visit()).frames(3)
    assert visitor.game.run.finished
    assert visitor.stage.successor() is visitor.stage
    visitor.replace('on = "tick", do = "quit()"', 'on = "press(point)", do = "quit()"')
    visitor.editor.restart()
    assert visitor.status["visit"]  # which tells it that the editor is open
    visitor.tap("space")
    assert visitor.stage.successor() is visitor.stage
    visitor.modding.status(False)
    assert visitor.stage.successor() is None


def test_two_tabs_follow_each_other(visit):
    one, other = visit(), visit()
    assert other.files
    seen = other.status["revision"]
    one.replace("speed = 60", "speed = 90")
    assert other.status["revision"] != seen
    other.replace("hp = 3", "hp = 4")
    assert (other["speed"], one.status["edited"]) == (90, True)
    assert "hp = 4" in one.files["game.toml"]


def test_edits_outlast_an_update_of_the_game(visit, game):
    visit().replace("speed = 60", "speed = 90")
    edit(game / "game.toml", "score = 0", "score = 5")
    assert ((visitor := visit())["speed"], visitor["score"]) == (90, 5)


@pytest.mark.parametrize(
    ("edited", "updated", "both"),
    [("aXcd", "abcdN", "aXcdN"), ("aXcd", "aYcZ", "aXcZ"), ("abNcd", "abNcd", "abNcd"), ("acd", "Nabcd", "Nacd")],
)
def test_rebasing(edited, updated, both):
    assert rebased(*map("\n".join, ("abcd", edited, updated))) == "\n".join(both)


def test_a_fault_is_on_its_line_in_utf16_with_its_fix_while_the_game_runs_on(visit):
    visitor = visit()
    visitor.replace('title = "Box"', 'title = "😀😀"')
    visitor.replace("= speed *", "= sped *")
    text, [problem] = visitor.files["game.toml"], visitor.problems
    units = text.encode("utf-16-le")
    assert units[2 * problem["from"] : 2 * problem["to"]].decode("utf-16-le") == "sped"
    assert text.splitlines()[problem["line"] - 1].startswith("steer")
    assert problem["fixes"][0]["edits"] == [{"from": problem["from"], "to": problem["to"], "insert": "speed"}]
    assert (visitor.stage.title, visitor.stage.warning) == ("😀😀", None)


def test_a_fault_of_the_running_game_is_on_its_line_until_it_is_mended(visit):
    visitor = visit()
    visitor.replace("= speed *", "= speed / score *")
    visitor.frames()
    [problem] = visitor.problems
    assert visitor.files["game.toml"].splitlines()[problem["line"] - 1].startswith("steer")
    assert "zero" in problem["message"]
    visitor.replace("/ score", "/ 2")
    assert (visitor.problems, visitor.status["fault"]) == ([], "")


def test_completion_and_hover_count_as_javascript_does(visit):
    visitor = visit()
    visitor.replace('title = "Box"', 'title = "😀"')
    at = visitor.files["game.toml"].index("box.hp > 0") + 1 + len("box.")
    offered = json.loads(visitor.editor.complete("game.toml", at))
    assert offered["from"] == at
    assert {"hp", "velocity"} <= {option["label"] for option in offered["options"]}
    hover = json.loads(visitor.editor.hover("game.toml", at + 1))
    assert (hover["from"], hover["to"], hover["title"]) == (at, at + 2, "hp: number")


def test_a_map_still_reaches_bundled_pictures_by_its_own_paths(visit, tmp_path, monkeypatch):
    for folder in ("games/platformer", "assets/platformer", "assets/ui", "data"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.setattr(sandbox, "BUNDLED", tmp_path)
    visitor = visit(game=tmp_path / "games/platformer", bundled=tmp_path)
    assert '"../../assets/' in visitor.files["tiles.tsx"]
    visitor.editor.check()
    assert visitor.problems == []


def test_the_inspectors_changes_go_into_the_text(visit, game):
    visitor = visit()
    tweaks = "mod.title = 'T'\nvars.speed = 7\nprefabs.box = { position = [1, 2], sprite.layer = 3 }"
    file = write_files(game.parent, {"tweaks.toml": tweaks}) / "tweaks.toml"
    visitor.stage.sources.keep_mod(file, visitor.game.loaded)
    assert "speed = 7\n" in visitor.files["game.toml"]
    assert "position = [1, 2]\nvelocity" in visitor.files["game.toml"]
    assert visitor.files["mod.toml"].startswith("prefabs.box.sprite.layer = 3\n")
    assert not file.exists()


def test_restart_shows_an_edit_to_how_a_scene_begins(visit):
    visitor = visit()
    visitor.replace("box = 1", "box = 3")
    visitor.editor.restart()
    assert visitor["count(box)"] == 3
