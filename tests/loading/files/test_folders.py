import stat
import unicodedata
from pathlib import Path
from zipfile import ZipInfo

import pytest

from support.trees import link, load, write_files, write_zip
from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.loading.files.folders import find_game, installed_games, installed_mods
from tomlplay.loading.files.sandbox import Folders
from tomlplay.loading.merging.mod_headers import read_mod_info


@pytest.fixture(autouse=True)
def bundled(tmp_path, monkeypatch):
    files = {"games/maze/game.toml": "x = 1", "games/maze/mods/dark.toml": "x = 2", "assets/ui/dot.png": "bundled"}
    folder = write_files(tmp_path / "bundled", files | {"private.png": ""})
    for module in ("folders", "sandbox"):
        monkeypatch.setattr(f"tomlplay.loading.files.{module}.BUNDLED", folder)
    monkeypatch.chdir(tmp_path)
    return folder


def refusal(function, *arguments):
    with pytest.raises(Fault) as caught:
        function(*arguments)
    return str(caught.value)


class TestFinding:
    def test_a_game_by_folder_file_or_name(self, tmp_path, home, bundled):
        write_files(tmp_path, {"café/game.toml": "", "lone.toml": "", "maze/notes.txt": ""})
        write_files(home, {"games/mine/game.toml": "", "games/maze.toml": ""})
        given = ["café", "café/game.toml", "lone.toml", "maze", "MAZE", "mine"]
        assert [load(game).merged.name for game in given] == ["café", "café", "lone", "maze", "maze", "mine"]
        assert installed_games() == {
            "maze": bundled / "games/maze/game.toml",
            "maze.toml": home / "games/maze.toml",
            "mine": home / "games/mine/game.toml",
        }

    def test_a_game_that_is_not_there(self, tmp_path):
        write_files(tmp_path, {"lone.toml": "", "a/game.toml.txt": "", "b/mod.toml": ""})
        assert "did you mean 'maze'?" in refusal(find_game, "mace")
        assert "did you mean 'lone.toml'?" in refusal(find_game, "lome.toml")
        assert "game.toml.txt" in refusal(find_game, "a")
        assert "--mod" in refusal(find_game, "b")
        assert "there is no game" in refusal(find_game, "x" * 5000)
        assert "there is no game" in refusal(find_game, "~a\0b")

    def test_installed_mods(self, home):
        files = {"maze/own/mod.toml": "x = 3", "any.toml": "", "for.toml": 'mod = { game = "maze", title = "For" }'}
        write_files(home / "mods", files | {"not.toml": 'mod.game = "other"', "other/theirs.toml": ""})
        write_zip(home / "mods/packed.zip", {"mod.toml": "x = 4"})
        assert set(installed_mods(find_game("maze"))) == {"dark", "own", "any", "for", "packed"}
        assert [load("maze", [mod])["x"] for mod in ("dark", "own", "packed")] == [2, 3, 4]
        assert read_mod_info("for", find_game("maze"), Limits()).title == "For"
        assert "did you mean 'dark'?" in load("maze", ["drak"]).said

    def test_links_out_of_a_game_are_not_followed(self, tmp_path):
        write_files(tmp_path, {"secret.toml": "x = 1", "a/notes.txt": "", "b/game.toml": 'include = "x.toml"'})
        (tmp_path / "b/mods").mkdir()
        for name in ("a/game.toml", "b/x.toml", "b/mods/x.toml"):
            link(tmp_path / name, tmp_path / "secret.toml")
        assert "leads outside" in load("a").said
        assert "leads outside" in load("b").said
        assert installed_mods(find_game("b")) == {}


class TestAssets:
    @pytest.fixture
    def folders(self, tmp_path):
        files = {"game/art/a.png": "game", "game/art/b.png": "game", "m1/art/a.png": "m1", "m2/art/a.png": "m2"}
        write_files(tmp_path, files | {"secret.png": "", unicodedata.normalize("NFD", "game/é.png"): "accent"})
        return Folders(Path("game"), [Path("m1"), Path("m2")])

    @pytest.mark.parametrize(
        ("name", "content"),
        [
            ("art/a.png", "m2"),
            ("art\\b.png", "game"),
            ("./art/../art//b.png", "game"),
            ("ui/dot.png", "bundled"),
            ("é.png", "accent"),
        ],
    )
    def test_later_mods_then_the_game_then_the_bundled(self, folders, name, content):
        assert folders.find_asset(name).read_text() == content

    @pytest.mark.parametrize(
        ("name", "words"),
        [
            ("Art/B.PNG", "letter case\n  hint: did you mean 'art/b.png'?"),
            ("b.png", "did you mean 'art/b.png'?"),
            ("art/b.jpg", "did you mean 'art/b.png'?"),
            ("ui/dott.png", "did you mean 'ui/dot.png'?"),
            ("art", "there is no file"),
            ("../secret.png", "outside"),
            ("..\\secret.png", "outside"),
            ("../private.png", "outside"),
            ("/secret.png", "absolute"),
            ("C:\\secret.png", "absolute"),
            ("art\tile.png", "control character"),
            ("", "empty"),
        ],
    )
    def test_refusals(self, folders, name, words):
        assert words in refusal(folders.find_asset, name)

    def test_links_may_stay_inside(self, folders, tmp_path):
        link(tmp_path / "game/in.png", tmp_path / "game/art/b.png")
        link(tmp_path / "game/out", tmp_path)
        link(tmp_path / "game/loop.png", tmp_path / "game/loop.png")
        assert folders.find_asset("in.png").read_text() == "game"
        assert "leads outside" in refusal(folders.find_asset, "out/secret.png")
        assert "there is no file" in refusal(folders.find_asset, "loop.png")


class TestZips:
    @pytest.mark.parametrize(("top", "name"), [("", "pack"), ("inner/", "inner"), ("inner\\", "inner")])
    def test_with_or_without_a_top_folder(self, tmp_path, top, name):
        files = {f"{top}game.toml": 'include = "é.toml"', f"{top}é.toml": "x = 1", f"{top}a.png": "picture"}
        result = load(write_zip(tmp_path / "pack.zip", files | {"__MACOSX/._game.toml": ""}))
        assert (result["x"], result.merged.name) == (1, name)
        assert result.merged.folders.find_asset("a.png").read_text() == "picture"

    def test_a_mod_brings_assets_and_faults_name_the_zip(self):
        write_zip("m.zip", {"mod.toml": 'include = "sub/b.toml"', "sub/b.toml": "x =", "ui/dot.png": "mod"})
        result = load("maze", ["m.zip"])
        assert result.said.startswith(f"{Path('m.zip/sub/b.toml')}:1:4: error:")
        assert result.merged.folders.find_asset("ui/dot.png").read_text() == "mod"

    def test_one_file_of_any_name(self):
        write_zip("m.zip", {"harder.toml": "x = 9"})
        assert load("maze", ["m.zip"])["x"] == 9

    def test_a_changed_zip_is_read_again(self):
        assert load(write_zip("g.zip", {"game.toml": "x = 1"}))["x"] == 1
        assert load(write_zip("g.zip", {"game.toml": "x = 123456"}))["x"] == 123456

    @pytest.mark.parametrize("name", ["../x", "a/../../x", "..\\x", "/x", "C:/x", ".. /x"])
    def test_paths_cannot_escape(self, name):
        assert "outside its folder" in load(write_zip("g.zip", {"game.toml": "", name: ""})).said

    def test_links_are_refused(self):
        member = ZipInfo("x.toml")
        member.external_attr = (stat.S_IFLNK | 0o777) << 16
        assert "is a link" in load(write_zip("g.zip", {"game.toml": "", member: "../x"})).said

    def test_bombs_are_refused(self):
        write_zip("g.zip", {"game.toml": "#" * 2000, "a.png": "0" * 50_000})
        assert "limit of 1,000" in load("g.zip", total_bytes=1000).said
        assert "limit of 9,000" in load("g.zip", asset_bytes=9000).said

    def test_what_is_not_a_zipped_game(self, tmp_path):
        write_files(tmp_path, {"text.zip": "x = 1"})
        assert "not a zip" in load("text.zip").said
        assert "no game.toml in 'empty.zip'" in load(write_zip("empty.zip", {})).said
        assert "cannot be unpacked" in load(write_zip("clash.zip", {"a": "", "a/b": ""})).said
