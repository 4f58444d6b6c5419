"""Installing what is dropped on the launcher, and opening the player's folder."""

import json
import os
import sys
from zipfile import ZipFile

import pytest

from support.processes import cli_here
from support.stages import BOX, Desk
from tomlplay.player.launcher.screen import Launcher
from tomlplay.player.session.sources import PlayOptions
from tomlplay.userdata import PlayerSettings

FAST = '[mod]\ntitle = "Fast"\ngame = "box"\nversion = "1.2"\nauthor = "Ада {x}"\n[vars]\nspeed = 90'


@pytest.fixture
def desk(home, monkeypatch):
    """With two games of the user's, and no bundled one, since checking those takes time."""
    monkeypatch.setattr("tomlplay.loading.files.folders.BUNDLED", home / "none")
    (home / "games").mkdir()
    (home / "games" / "another.toml").write_text("[scenes.only]")
    (home / "games" / "box.toml").write_text(BOX)
    with Desk(Launcher(PlayOptions(""), PlayerSettings(home))) as desk:
        yield desk


@pytest.fixture
def drop(desk, tmp_path):
    def drop(name, content):
        """A table of files makes a zip."""
        (path := tmp_path / "downloads" / name).parent.mkdir(exist_ok=True)
        if isinstance(content, dict):
            with ZipFile(path, "w") as archive:
                for inner, text in content.items():
                    archive.writestr(inner, text)
        else:
            path.write_text(content, encoding="utf-8")
        desk.stage.drop([path])
        desk.frames()
        return desk.text

    return drop


def installed(home):
    files = (path for name in ("games", "mods", "replaced") for path in (home / name).rglob("*") if path.is_file())
    return {path.relative_to(home).as_posix() for path in files} - {"games/another.toml", "games/box.toml"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("fast.zip", {"mod.toml": FAST}),
        ("fast (1).ZIP", {"mod.toml": FAST, "__MACOSX/._mod.toml": "", ".DS_Store": ""}),
        ("download.zip", {"read me.txt": "", "mods/fast/Mod.toml": FAST}),
        ("download.zip", {"fast.toml": FAST}),
        ("fast.toml", "\ufeff" + FAST),
    ],
)
def test_a_mod_goes_to_its_game_and_is_one_key_from_being_on(desk, drop, home, name, content):
    shown = drop(name, content)
    assert installed(home) == {"mods/box/fast/mod.toml"}
    assert "Installed Fast as mods/box/fast" in shown and "1.2  ·  by Ада {x}" in shown
    desk.tap("enter", "left", "enter")
    assert desk["speed"] == 90


def test_a_game_comes_whole_with_its_mods_and_none_of_its_python_is_run(desk, drop, home):
    game = BOX.replace('title = "Box"', 'title = "Crate"\nplugins = ["own.py"]')
    code = f"open({str(home / 'ran')!r}, 'w').close()\ndef plugin(app): pass"
    drop("both.zip", {"a/mod.toml": FAST.replace("box", "crate"), "crate/game.toml": game, "crate/own.py": code})
    assert installed(home) == {"games/crate/game.toml", "games/crate/own.py", "mods/crate/a/mod.toml"}
    drop("bare.toml", "vars.speed = 1")
    assert "mods/crate/bare/mod.toml" in installed(home)
    desk.tap("left", "enter")
    assert "This game wants to run Python" in desk.text and not (home / "ran").exists()


@pytest.mark.parametrize(
    ("answer", "speeds"),
    [
        ("Cancel", {"mods/box/fast": 90}),
        ("Keep both", {"mods/box/fast": 90, "mods/box/fast-2": 95}),
        ("Replace", {"mods/box/fast": 95, "replaced/*/fast": 90}),
    ],
)
def test_a_name_that_is_taken_is_asked_about_and_nothing_is_lost(desk, drop, home, answer, speeds):
    drop("fast.zip", {"mod.toml": FAST})
    assert "Fast is installed already" in drop("fast (1).zip", {"mod.toml": FAST})
    assert "You already have fast" in drop("fast (2).zip", {"mod.toml": FAST.replace("90", "95")})
    desk.click("Play")
    desk.click(answer)
    assert len(installed(home)) == len(speeds) and "You already have" not in desk.text
    for folder, speed in speeds.items():
        assert next(home.glob(f"{folder}/mod.toml")).read_text("utf-8").endswith(f"speed = {speed}")


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("photo.png", "", "it is not a zip, a folder or a .toml file"),
        ("cut.zip", "PK", "it is damaged, or not a zip"),
        ("photos.zip", {"a.png": ""}, "there is no game.toml or mod.toml in it"),
        ("notepad.zip", {"mod.toml.txt": FAST}, "it has mod.toml.txt"),
        ("out.zip", {"mod.toml": FAST, "../out.txt": ""}, "outside its folder"),
        ("slip.zip", {"mod.toml": "[mod]\ntitle = Fast"}, "slip.zip/mod.toml:2:"),
        ("other.zip", {"mod.toml": FAST.replace("box", "chess")}, "'chess', which you do not have"),
        ("odd.toml", '[mod]\ntitle = ["Odd"]\ngame = "chess"', "odd was not installed"),
        ("last-run.toml", "seed = 1\nsteps = []", "as a mod of another"),
    ],
)
def test_anything_else_is_refused_with_the_cause(drop, home, name, content, words):
    assert "was not installed" in (shown := drop(name, content)) and words in shown
    assert not installed(home)


def test_list_gives_a_mods_version_and_author_and_a_bare_number_is_explained(drop, home):
    drop("fast.toml", FAST)
    assert "Mods: fast (1.2 by Ада {x})" in cli_here("list").stdout
    box = json.loads(cli_here("list", "--json").stdout)[-1]
    assert box["about_mods"] == {"fast": {"title": "Fast", "version": "1.2", "author": "Ада {x}"}}
    (home / "mods/box/fast/mod.toml").write_text("[mod]\nversion = 1.10")
    assert 'write it as version = "1.2"' in cli_here("check", "box", "--mod", "fast").stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a file manager")
def test_the_players_folder_is_opened_or_else_named(desk, home, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.fspath(tmp_path))
    desk.click("Open your folder")
    desk.until_shown("could not be opened: no file manager was found")
    (opener := tmp_path / "xdg-open").write_text('#!/bin/sh\n: > "$1/mods/opened"')
    opener.chmod(0o755)
    desk.stage.press("ctrl")
    desk.tap("o")
    desk.until((home / "mods" / "opened").exists)
