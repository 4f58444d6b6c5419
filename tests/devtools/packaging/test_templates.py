import json
import re
import sys
from pathlib import Path

import pytest
import tomli_w

from support.installs import GAMES
from support.pages import call
from support.processes import cli_here
from tomlplay.base.paths import BUNDLED
from tomlplay.runtime.load import load_game


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


ODD_NAMES = ["Ада's café", "{score} }{", "a = 1 # [b]", "true", "snake", "x.toml"]


@pytest.mark.parametrize("name", ODD_NAMES + ['say "hi" \\ \'\'\' """'] * (sys.platform != "win32"))
def test_a_new_game_works_and_its_name_stays_text(name):
    assert call("new", name)[0] == call("check", name, "--strict")[0] == call("test", name)[0] == 0
    assert load_game(name).plan.title == name
    assert call("new", f"mods/{name}", "--mod-of", name)[0] == 0
    loaded = load_game(name, [f"mods/{name}"])
    assert (loaded.merged.mods[0].title, loaded.warnings) == (name, [])


@pytest.mark.parametrize(
    "name", ["", " ", ".", "..", "taken", "taken/notes.txt", "taken/notes.txt/x", "a\nb", "x" * 999]
)
@pytest.mark.parametrize("kind", [[], ["--from", "snake"], ["--mod-of", "snake"], ["--plugin"]], ids=str)
def test_nothing_is_overwritten_or_left_behind(tmp_path, name, kind):
    Path("taken").mkdir()
    Path("taken/notes.txt").write_text("mine")
    status, printed = call("new", name, *kind)
    assert status == 1 and "error: " in printed
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["notes.txt", "taken"]
    assert Path("taken/notes.txt").read_text() == "mine"


def test_an_unknown_game_makes_no_folder(tmp_path):
    status, printed = call("new", "mine", "--from", "snak")
    assert status == 1 and "'snake'" in printed and not any(tmp_path.iterdir())


def test_a_copy_has_its_own_assets_and_working_mods(tmp_path):
    assert call("new", "worm", "--from", "snake")[0] == 0
    mods = sorted(path.stem for path in Path("worm/mods").iterdir())
    assert [mod.game for mod in load_game("worm", mods).merged.mods] == ["worm", "worm"]
    assets = [path for (_, name), path in load_game("worm").plan.assets.items() if name.startswith("snake/")]
    assert assets and all(path.is_relative_to(tmp_path.resolve()) for path in assets)


@pytest.mark.parametrize("game", GAMES)
def test_a_copy_of_each_bundled_game_is_clean(game):
    assert call("new", "mine", "--from", game)[0] == 0
    assert call("check", "mine", "--strict") == (0, "mine: no faults\n")


def test_copying_a_strangers_game_stays_inside_both_folders(tmp_path):
    Path("theirs").mkdir()
    Path("secret.py").touch()
    names = ["../secret.py", "..\\secret.py", str(tmp_path / "secret.py")]
    Path("theirs/lone.toml").write_text(tomli_w.dumps({"game": {"plugins": names, "image": "../assets/ui/icon.png"}}))
    assert call("new", "deep/mine", "--from", "theirs/lone.toml")[0] == 0
    assert sorted(path.name for path in Path("deep").rglob("*")) == [".schema.json", "game.toml", "mine"]


def test_a_new_mod_offers_the_games_own_vars():
    call("new", "game")
    call("new", "fast", "--mod-of", "game")
    mod = Path("fast/mod.toml")
    mod.write_text(mod.read_text().replace("# speed = 260", "speed = 999"))
    assert json.loads(call("run", "game", "--mod", "fast", "--ticks", 0, "--json")[1])["vars"]["speed"] == 999


@pytest.mark.parametrize("game", ["platformer", "cards"])
def test_each_value_that_a_new_mod_offers_is_the_games_own(game):
    call("new", "mine", "--mod-of", game)
    mod = Path("mine/mod.toml")
    text, count = re.subn(r"(?m)^# ([\w.]+ = )", r"\1", mod.read_text("utf-8"))
    mod.write_text(text, "utf-8")
    assert count > 20 and call("show", game, "--mod", "mine") == call("show", game)


def test_a_new_mod_lists_what_it_can_replace():
    printed = call("new", "mine", "--mod-of", "platformer")[1]
    listed = ("platformer/hero.png", "platformer/jump.wav", "vars.run_speed = 250", "prefabs.enemy.worth = 100")
    assert all(each in printed for each in listed) and "walker.worth" not in printed and "[0, 0]" not in printed
    assert "#   platformer/hero.png (240 by 120)" in Path("mine/mod.toml").read_text("utf-8")
    Path("mine/platformer").mkdir()
    Path("mine/platformer/hero.png").write_bytes((BUNDLED / "assets/platformer/hero-moves.png").read_bytes())
    assert load_game("platformer", ["mine"]).plan.find_asset("platformer/hero.png").is_relative_to(Path.cwd())


def test_bundled_files_go_by_a_short_path_except_for_programs():
    assert "\n  <bundled>/games/snake/game.toml:" in call("show", "snake", "vars.cell")[1]
    assert "\n  <bundled>/data/" in call("show", "snake", "scenes.pause_menu")[1]
    Path("less.toml").write_text("vars.food_points = false")
    printed = call("check", "snake", "--mod", "less.toml")[1]
    assert "<bundled>/games/snake/game.toml:" in printed and str(BUNDLED) not in printed
    faults = json.loads(cli_here("check", "snake", "--mod", "less.toml", "--json").stdout)["faults"]
    assert Path(faults[0]["path"]).is_file()


@pytest.mark.parametrize("kind", [[], ["--from", "snake"], ["--mod-of", "snake"]], ids=str)
def test_files_point_to_a_schema_that_is_there(kind):
    call("new", "mine", *kind)
    files = [path for path in Path("mine").rglob("*.toml") if {"tests", "languages"}.isdisjoint(path.parts)]
    assert files
    for path in files:
        mark, target = path.read_text("utf-8").splitlines()[0].split()
        assert mark == "#:schema" and "prefabs" in json.loads((path.parent / target).read_text())["properties"]


def test_a_plugin_takes_its_name_everywhere():
    assert call("new", "Wind Tunnel", "--plugin")[0] == 0
    files = [path for path in Path("Wind Tunnel").rglob("*") if path.is_file()]
    everything = "".join(f"{path}{path.read_text('utf-8')}" for path in files)
    assert "wind-tunnel" in everything and "wind_tunnel" in everything
    assert "my_plugin" not in everything and "my-plugin" not in everything


@pytest.mark.parametrize("name", ["3d", "class", "random", "tomlplay", "é", 'a"b'])
def test_a_plugin_needs_a_name_that_python_can_import(name):
    status, printed = call("new", name, "--plugin")
    assert status == 1 and "cannot be a plugin's name" in printed and not Path(name).exists()


GAME_TABLES = [
    "",
    "# Notes.\n\ngame.title = 'A'\n",
    "game = {}\n",
    "game = { title = 'A' }\n",
    "[game]\n",
    "  [ game ] # about\r\ntitle = 'A'\r\n",
    "[game]\nid = 'original'\n",
    "include = 'about.toml'\n",
]


@pytest.mark.parametrize("table", GAME_TABLES)
def test_every_new_game_and_copy_has_an_id_of_its_own(table):
    Path("about.toml").write_text("game.id = 'original'")
    Path("original.toml").write_bytes(f"{table}[scenes.play]".encode())
    assert call("new", "a/x")[0] == call("new", "b/x")[0] == call("new", "c/x", "--from", "original.toml")[0] == 0
    ids = {load_game(f"{folder}/x").merged.identity.id for folder in "abc"}
    assert len(ids - {"", "original"}) == 3
