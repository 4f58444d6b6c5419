import os
import shutil
from pathlib import Path

import pytest

from support import cli
from support.stages import BOX, Desk, edit
from tomlplay.base.faults import Fault
from tomlplay.frontends.stage import Sound
from tomlplay.systems.scoring import stored_best
from tomlplay.userdata import PlayerSettings, Store, game_folder

PLUGIN = """
from tomlplay import Phase

def gain(world):
    world.set("score", world.get("score") + 1)

def plugin(app):
    app.add_system(Phase.LATE, gain)
"""


@pytest.fixture
def python(main):
    edit(main, "[game]", '[game]\nplugins = ["gain.py"]')
    main.with_name("gain.py").write_text(PLUGIN)
    return main.with_name("gain.py")


def test_a_fault_in_the_files_is_raised_before_any_window(main):
    edit(main, "score += 1", "scor += 1")
    with pytest.raises(Fault, match="scor"):
        Desk.playing(main)


def test_sounds_music_title_and_printing_get_out(main, capsys):
    edit(main, '"score += 1"', r"""['score += 1', 'sound("ui/click.wav", volume=0.5)', 'print(shout)']""")
    edit(
        main, "[vars]", '[music]\ntrack = "ui/back.wav"\n[window]\ntitle = "At {score}"\n[vars]\nshout = "a\\u001b[2Jb"'
    )
    with Desk.playing(main) as desk:
        desk.tap("space")
        assert desk.sounds == [Sound("ui/click.wav", 0.5)]
        assert (desk.stage.music.name, desk.stage.title) == ("ui/back.wav", "At 1")
    printed = capsys.readouterr().out
    assert "\x1b" not in printed and printed.endswith("[2Jb\n")


def test_a_fault_stops_the_game_with_a_replay_and_mending_the_file_resumes_it(main, tmp_path):
    edit(main, "score += 1", "score += 1 + 0 / (1 - score)")
    with Desk.playing(main) as desk:
        desk.tap("space", "space")
        desk.frames(5)
        assert "zero" in desk.text and desk.game.run.tick == 1
        again = cli("run", main, "--script", game_folder("box") / "last-run.toml")
        assert again.returncode == 1 and "zero" in again.stderr
        edit(main, " + 0 / (1 - score)", "")
        desk.until(lambda: desk.game.run.tick > 1)
        desk.tap("space")
        assert "zero" not in desk.text and desk["score"] == 2


def test_leaving_at_a_fault_fails_and_keeps_the_replay_that_leads_to_it(main, tmp_path):
    edit(main, "score += 1", "score /= score")
    with Desk.playing(main, record=tmp_path / "run.toml") as desk:
        stage = desk.stage
        desk.tap("space", "escape")
    assert desk.stage is None and stage.failed
    with Desk.playing(main, replay=tmp_path / "run.toml") as desk:
        desk.until_shown("zero")
        desk.tap("f1", "f6")
        assert "Inspector" in desk.text and "but not changed" in desk.text


@pytest.mark.parametrize(
    ("good", "bad"), [("{score}", "{1 / score}"), ("hp = 3", 'hp = "{1 / score}"')], ids=["painting", "starting"]
)
def test_a_fault_outside_a_tick_waits_to_be_mended_too(main, good, bad):
    edit(main, good, bad)
    with Desk.playing(main) as desk:
        desk.until_shown("zero")
        edit(main, bad, good)
        desk.until_shown("Score: 0")
        assert "zero" not in desk.text


def test_consent_is_asked_once_and_again_when_the_file_changes(main, python):
    with Desk.playing(main) as desk:
        assert "gain.py" in desk.text and desk.stage.running is None
        desk.click("Run it")
        assert desk["score"] == 1
    with Desk.playing(main) as desk:
        desk.frames()
        assert desk["score"] == 1
        edit(python, "+ 1", "+ 1000")
        desk.until_shown("has changed")
        before = desk["score"]
        desk.tap("right", "enter")
        assert desk["score"] == before + 1000


def test_consent_for_a_zip_is_remembered(main, python, tmp_path):
    archive = Path(shutil.make_archive(tmp_path / "packed", "zip", main.parent))
    with Desk.playing(archive) as desk:
        desk.click("Run it")
    os.utime(archive, (0, 0))  # so that it is unpacked to another place
    with Desk.playing(archive) as desk:
        assert desk.stage.running


def test_refused_python_never_runs(main, python, capsys):
    python.write_text(f"open({str(main.with_name('ran'))!r}, 'w')")
    with Desk.playing(main) as desk:
        stage = desk.stage
        desk.tap("enter")
    assert desk.stage is None and stage.failed and not main.with_name("ran").exists()
    assert "--allow-plugins" in capsys.readouterr().err


def test_an_exception_in_a_plugin_stops_the_game_until_it_is_mended(main, python):
    with Desk.playing(main, allow_plugins=True) as desk:
        desk.frames(3)
        edit(python, "+ 1", "+ typo")
        desk.until_shown("typo")
        stopped_at = desk["score"]
        assert "gain" in desk.text
        edit(python, "+ typo", "+ 1000")
        desk.until(lambda: desk["score"] > stopped_at)
        assert desk["score"] == stopped_at + 1000


def test_a_quick_save_outlasts_the_run(main):
    with Desk.playing(main) as desk:
        desk.tap("f9")
        assert "no save" in desk.text
        desk.tap("space", "f5", "space")
    with Desk.playing(main) as desk:
        desk.tap("f9")
        assert desk["score"] == 1


def test_a_game_keeps_a_tools_key_that_it_uses_and_ctrl_reaches_the_tool(main):
    edit(main, '["space"]', '["f1"]')
    with Desk.playing(main) as desk:
        desk.tap("f1")
        assert desk["score"] == 1 and "Inspector" not in desk.text
        desk.stage.press("ctrl")
        desk.tap("f1")
        assert desk["score"] == 1 and "Inspector" in desk.text


def test_changed_runs_keep_their_own_scores(main):
    main.write_text(BOX + "[scoring]\n")
    for presses, sets in ((1, []), (3, ["vars.speed=1"])):
        with Desk.playing(main, sets=sets) as desk:
            desk.tap(*["space"] * presses, "q")
    assert stored_best(Store(game_folder("box"))) == 1


def test_a_damaged_score_file_is_told_of(main):
    game_folder("box").mkdir(parents=True)
    (game_folder("box") / "scores.toml").write_text("format = 1\n[val")
    with Desk.playing(main) as desk:
        desk.frames()
        assert "was damaged" in desk.text


def test_stored_bindings_apply(main, home):
    PlayerSettings(home).rebind("box", "point", ["x"])
    with Desk.playing(main) as desk:
        desk.tap("space", "x", "x")
        assert desk["score"] == 2


def test_the_recording_starts_again_at_a_reload_and_plays_back_in_the_stage(main, tmp_path):
    with Desk.playing(main, record=tmp_path / "run.toml", reload=False) as desk:
        desk.tap("space")
        edit(main, "score += 1", "score += 10")
        desk.stage.reload()
        desk.tap("space")
    with Desk.playing(main, replay=tmp_path / "run.toml") as desk:
        desk.tap("space", "space", "space")
        assert "Score: 11" in desk.text and "has ended" in desk.text
    assert not desk.stage.failed
    edit(main, "score += 10", "score += 5")
    with Desk.playing(main, replay=tmp_path / "run.toml") as desk:
        desk.until_shown("differs")
    assert desk.stage.failed


def test_the_game_waits_for_a_player_who_is_away_but_not_for_one_who_edits_it(main):
    with Desk.playing(main) as desk:
        desk.stage.focus(False)
        desk.frames(3)
        assert desk.game.run.tick == 0 and "Paused" in desk.text
        desk.stage.focus(True)
        desk.frames(3)
        assert desk.game.run.tick == 3
        desk.stage.focus(False)
        edit(main, "Score:", "Points:")
        desk.until(lambda: desk.game.run.tick > 3)


def test_widgets_show_the_keys_of_the_players_keyboard_and_rules_do_not(tmp_path):
    (tmp_path / "game.toml").write_text("""
        input = { left = "a", right = "d", up = "w", down = "s", dig = "q" }
        vars.seen = ""
        scenes.play.ui.help.text = "{keys_for(left, right, up, down)} moves, {key_for(dig)} digs"
        scenes.play.ui.keys = { type = "keys", anchor = "bottom", without = ["left", "right", "down", "dig"] }
        scenes.play.rules.look = { on = "tick", do = "seen = key_for(dig)" }
    """)
    with Desk.playing(tmp_path / "game.toml") as desk:
        desk.frames()
        assert "WASD moves, Q digs" in desk.text
        desk.stage.settings.layout = {"w": "z", "a": "q", "q": "a"}
        desk.frames(2)
        assert "ZQSD moves, A digs" in desk.text and "Z" in desk.text.split() and desk["seen"] == "Q"
