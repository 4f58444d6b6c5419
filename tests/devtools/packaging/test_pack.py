import json
import shutil
import sys
from pathlib import Path
from unittest.mock import Mock
from zipfile import ZipFile

import pytest
from PIL import Image

from support import ROOT
from support.pages import call
from tomlplay.runtime.load import load_game

PICTURE = ROOT / "assets" / "ui" / "spark.png"
GAME = """
include = ["parts/base.toml"]
vars.n = 1
prefabs.dot.sprite.image = "art/dot-{n}.png"
scenes.play.spawn.dot = 1
scenes.play.rules.r = { on = "tick", do = ["n = 2", "sound('ui/click.wav')"] }
"""


@pytest.fixture(autouse=True)
def _source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"game.toml": GAME, "parts/base.toml": "scenes.other = {}", "notes.txt": "", ".secret": "", "dist/old": ""}
    for name, text in (files | dict.fromkeys(["art/dot-1.png", "art/dot-2.png"])).items():
        Path("source", name).parent.mkdir(parents=True, exist_ok=True)
        Path("source", name).write_bytes(PICTURE.read_bytes() if text is None else text.encode())


def names(path):
    with ZipFile(path) as zipped:
        return {name.partition("/")[2] for name in zipped.namelist()}


def state(*game):
    status, printed = call("run", *game, "--ticks", 3, "--json")
    assert status == 0, printed
    return json.loads(printed)


NEEDED = {"game.toml", "parts/base.toml", "art/dot-1.png", "art/dot-2.png", "ui/click.wav"}


def test_a_folder_is_packed_whole_and_plays_alone():
    before = state("source")
    assert call("pack", "source")[0] == 0
    shutil.rmtree("source")
    assert NEEDED | {"notes.txt"} <= names("source.zip") and not {".secret", "dist/old"} & names("source.zip")
    assert state("source.zip") == before


@pytest.mark.parametrize("game", sorted(path.name for path in (ROOT / "games").iterdir()))
def test_a_bundled_game_is_packed_with_its_assets(game):
    assert call("pack", game)[0] == 0
    packed = load_game(f"{game}.zip")
    assert packed.plan.assets and not any(path.is_relative_to(ROOT) for path in packed.plan.assets.values())


def test_an_installed_plugin_that_players_need_is_named():
    assert "must install" not in call("pack", "source")[1]
    assert "a zip cannot hold: rigid" in call("pack", ROOT / "docs" / "examples" / "slingshot")[1]


def test_a_lone_file_takes_only_what_it_uses():
    Path("source/game.toml").rename("source/lone.toml")
    assert call("pack", "source/lone.toml", "-o", "out/renamed.zip")[0] == 0
    assert {name for name in names("out/renamed.zip") if not name.startswith("ui/")} == NEEDED - {"ui/click.wav"}
    assert load_game("out/renamed.zip").merged.name == "lone"


def test_mods_and_sets_are_built_in():
    Path("big/art").mkdir(parents=True)
    Path("big/mod.toml").write_text(
        "include = 'more.toml'\nmod.game = 'source'\nmod.multiply.scenes.play.spawn.dot = 3"
    )
    Path("big/more.toml").write_text("prefabs.dot.velocity = [5, 0]")
    shutil.copy(ROOT / "assets" / "ui" / "icon.png", "big/art/dot-1.png")
    changes = ["--mod", "big", "--set", "scenes.play.spawn.dot=2", "--set", "game.title=Big one"]
    assert call("pack", "source", *changes)[0] == 0
    assert state("source.zip") == state("source", *changes)
    packed = load_game("source.zip").plan
    assert packed.title == "Big one" and packed.find_asset("art/dot-1.png").read_bytes() != PICTURE.read_bytes()
    assert call("pack", "source.zip", "--set", "vars.n=2", "-o", "again.zip")[0] == 0
    assert len(state("again.zip")["entities"]) == 6


def test_a_packed_plugin_still_needs_consent():
    Path("source/extra.py").write_text("def plugin(app): pass")
    assert call("pack", "source", "--set", "game.plugins=['extra.py']", "--allow-plugins")[0] == 0
    assert "consent" in call("check", "source.zip")[1]
    assert call("check", "source.zip", "--allow-plugins")[0] == 0


def test_only_an_earlier_pack_is_replaced(monkeypatch):
    monkeypatch.chdir("source")
    assert call("pack", ".")[0] == 0
    first = Path("source.zip").read_bytes()
    assert call("pack", ".")[0] == 0 and Path("source.zip").read_bytes() == first
    assert call("pack", ".", "--set", "vars.n=[")[0] == 1 and Path("source.zip").read_bytes() == first
    Path("source.zip").write_text("mine")
    assert call("pack", ".")[0] == 1 and Path("source.zip").read_text() == "mine"


if sys.platform != "win32":

    def test_a_link_that_leads_out_is_left_out(tmp_path):
        Path("private.txt").write_text("")
        Path("source/file.txt").symlink_to(tmp_path / "private.txt")
        Path("source/folder").symlink_to(tmp_path)
        assert call("pack", "source")[0] == 0
        assert not any("file.txt" in name or "folder" in name for name in names("source.zip"))


def test_export_leaves_a_folder_of_other_files_alone():
    status, printed = call("export", "source", "-o", "source")
    assert status == 1 and "no export made" in printed and Path("source/game.toml").exists()


def test_export_without_pyinstaller_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "PyInstaller", None)
    status, printed = call("export", "source")
    assert status == 1 and "pip install pyinstaller" in printed


def test_editors_backups_are_left_out_unless_the_game_names_them():
    backups = ["game.toml~", "game.toml.bak", "#game.toml#", "art/dot-1.png.orig", "art/Thumbs.db", "art.old/dot.png"]
    for name in [*backups, "parts/kept.old"]:
        Path("source", name).parent.mkdir(exist_ok=True)
        Path("source", name).write_text("")
    Path("source/game.toml").write_text(GAME.replace('"parts/base.toml"', '"parts/base.toml", "parts/kept.old"'))
    assert call("pack", "source")[0] == 0
    assert names("source.zip") == NEEDED | {"notes.txt", "parts/kept.old"}


def test_a_pack_is_never_packed_over_itself():
    call("pack", "source")
    first = Path("source.zip").read_bytes()
    assert call("pack", "source.zip", "--set", "vars.n=2")[0] == 1 and Path("source.zip").read_bytes() == first


@pytest.mark.parametrize("failure", [PermissionError(13, "Permission denied"), KeyboardInterrupt()], ids=repr)
def test_an_export_that_fails_at_its_last_step_leaves_the_earlier_one(monkeypatch, failure):
    def freeze(loaded, program, work, output):
        (output / program / "_internal/tomlplay/_bundled").mkdir(parents=True)
        (output / program / program).write_text(str(loaded.merged.sets))

    def rename(path, target, genuine=Path.rename):
        if path.parent.name.startswith(".export-"):
            raise failure
        return genuine(path, target)

    monkeypatch.setattr("tomlplay.devtools.packaging.export._freeze", freeze)
    assert call("export", "source")[0] == call("export", "source", "--set", "vars.n=2")[0] == 0
    monkeypatch.setattr(Path, "rename", rename)
    assert call("export", "source")[0] != 0
    assert Path("dist/source/source").read_text() == "['vars.n=2']" and len(list(Path("dist").iterdir())) == 1


def test_a_full_disk_is_named_as_the_cause_and_leaves_nothing_behind(monkeypatch):
    before = set(Path().iterdir())
    monkeypatch.setattr(ZipFile, "writestr", Mock(side_effect=OSError(28, "No space left on device")))
    status, printed = call("pack", "source")
    assert status == 1 and printed.endswith("cannot make 'source.zip': no space left on device\n")
    assert set(Path().iterdir()) == before


def test_new_takes_a_folder_that_a_file_manager_has_only_looked_at():
    Path("fresh").mkdir()
    Path("fresh/.DS_Store").write_bytes(b"")
    assert call("new", "fresh")[0] == 0 and Path("fresh/game.toml").is_file()


def test_it_takes_the_maps_that_data_names_and_refuses_a_missing_one():
    game = 'vars.n = 0\ndata.maps = ["a.txt", "b.txt"]\nscenes.play.tilemap.file = "{maps[n]}"'
    for name, text in {"lone.toml": game, "a.txt": "."}.items():
        Path(name).write_text(text)
    status, printed = call("pack", "lone.toml")
    assert status == 1 and "there is no file 'b.txt'" in printed and not Path("lone.zip").exists()
    Path("b.txt").write_text(".")
    assert call("pack", "lone.toml")[0] == 0 and names("lone.zip") == {"game.toml", "a.txt", "b.txt"}


@pytest.mark.parametrize(("system", "made"), [("win32", "source.exe"), ("darwin", "source.app"), ("linux", "source")])
def test_an_export_has_the_games_icon_and_no_console_and_replaces_one_that_was_looked_at(monkeypatch, system, made):
    def pyinstaller(command, input, cwd, **_):
        assert len(" ".join(command)) < 32_767  # the most that Windows takes
        arguments = json.loads(input)
        output = Path(next(word for word in arguments if word.startswith("--distpath=")).partition("=")[2])
        for data in ("source/_internal", "source.app/Contents/Resources"):
            (output / data / "tomlplay/_bundled").mkdir(parents=True)
        (output / "source" / made.removesuffix(".app")).write_text("")
        assert ({"--windowed", "--icon=icon.png"} <= set(arguments)) == (system != "linux")
        with Image.open(cwd / "icon.png") as icon:
            assert [icon.getpixel((512, y)) for y in (0, 512)] == [(0, 0, 0, 0), (255, 0, 0, 255)]
        return Mock(returncode=0)

    Image.new("RGB", (16, 8), "red").save("source/icon.png")
    monkeypatch.setattr(
        "tomlplay.devtools.packaging.export.sys", Mock(platform=system, modules={}, executable="python")
    )
    monkeypatch.setattr("tomlplay.devtools.packaging.export.subprocess", Mock(run=pyinstaller))
    for _ in range(2):
        status, printed = call("export", "source")
        assert status == 0 and f"Made {Path('dist/source', made)}." in printed and Path("dist/source", made).exists()
        for name in (".DS_Store", "Thumbs.db"):
            Path("dist/source", name).write_text("")
    Path("dist/source/notes.bak").write_text("")
    assert call("export", "source")[0] == 1
