"""Which games share a player's data, and which never do."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.processes import cli_here, final_vars
from support.sample import write_game
from support.stages import Desk
from support.trees import write_files
from tomlplay.testing import load
from tomlplay.userdata import GameIndex, Store, game_folder

COUNTER = """
vars = { runs = 0, speed = 5 }
stored.vars = ["runs"]
input.jump = ["space"]
prefabs = { moth = {}, net = {} }
scenes.play.rules.count = { on = "start", do = "runs += 1" }
"""
UPDATE = 'game.title = "Moths II"\n' + COUNTER.replace("speed = 5", "speed = 6, gems = 0")
OTHER = """
vars = { runs = 0, gold = 1, hand = 2 }
stored.vars = ["runs"]
prefabs = { card = {}, deck = {}, foe = {} }
scenes.table.rules.deal = { on = "start", do = "runs += 1" }
"""


def runs(folder, text=None, *options):
    return final_vars(write_game(folder, text) if text else folder, *options)["runs"]


def test_copies_with_no_id_are_apart_and_each_keeps_its_own(tmp_path):
    first, second = tmp_path / "a" / "shooter", tmp_path / "b" / "shooter"
    assert [runs(folder, COUNTER) for folder in (first, first, second, first, second)] == [1, 2, 1, 3, 2]


def test_lone_files_in_one_folder_are_apart(tmp_path):
    for name in ("one.toml", "two.toml"):
        (tmp_path / name).write_text(COUNTER, "utf-8")
    assert [runs(tmp_path / name) for name in ("one.toml", "two.toml", "one.toml")] == [1, 1, 2]


@pytest.mark.parametrize("place", ["a/moths", "b/moths", "b/renamed"])
@pytest.mark.parametrize("text", [COUNTER, UPDATE, 'game.id = "moths"\n' + UPDATE])
def test_a_game_that_is_moved_renamed_or_updated_keeps_its_data(tmp_path, place, text):
    runs(tmp_path / "a/moths", COUNTER)
    os.renames(tmp_path / "a/moths", tmp_path / place)
    assert [runs(tmp_path / place, text), runs(tmp_path / place)] == [2, 3]


@pytest.mark.parametrize("place", ["a/moths", "b/moths", "b/cards"])
def test_another_game_never_takes_over_from_one_that_has_moved(tmp_path, place):
    runs(tmp_path / "a/moths", COUNTER)
    os.renames(tmp_path / "a/moths", tmp_path / "far/moths")
    assert [runs(tmp_path / place, OTHER), runs(tmp_path / "far/moths"), runs(tmp_path / place)] == [1, 2, 2]


@pytest.mark.parametrize("order", [("game", "kept"), ("kept", "game")])
def test_a_renamed_game_keeps_its_data_from_a_small_one_that_takes_its_place(tmp_path, order):
    runs(tmp_path / "game", COUNTER)
    (tmp_path / "game").rename(tmp_path / "kept")
    write_game(
        tmp_path / "game", 'vars = { runs = 0, fuel = 1 }\nstored.vars = ["runs"]\nprefabs.car = {}\nscenes.play = {}'
    )
    assert {name: runs(tmp_path / name) for name in order} == {"game": 0, "kept": 2}


def test_mods_of_one_name_are_apart_and_each_keeps_its_data_as_it_moves(tmp_path):
    game = write_game(tmp_path / "moths", COUNTER, {"mods/hard.toml": "vars.speed = 7"})
    first, second = (write_files(tmp_path / name, {"hard.toml": "vars.speed = 9"}) / "hard.toml" for name in "ab")
    assert [runs(game, None, "--mod", mod) for mod in (first, first, second, "hard", first)] == [1, 2, 1, 1, 3]
    moved = game.rename(tmp_path / "elsewhere")
    assert [runs(moved, None, "--mod", mod) for mod in (first.parent.rename(tmp_path / "c") / "hard.toml", "hard")] == [
        4,
        2,
    ]


def test_alike_games_that_move_together_each_find_their_own(tmp_path):
    slow = COUNTER.replace("speed = 5", "speed = 1")
    assert [runs(tmp_path / "old" / name / "game", text) for name, text in (("a", COUNTER), *[("b", slow)] * 4)][
        -1
    ] == 4
    (tmp_path / "old").rename(tmp_path / "new")
    assert [runs(tmp_path / "new" / name / "game") for name in "ba"] == [5, 2]


def test_a_copy_that_was_only_listed_takes_over_once_the_original_is_gone(tmp_path, home):
    runs(tmp_path / "moths", COUNTER)
    shutil.copytree(tmp_path / "moths", home / "games" / "moths")
    assert "moths" in cli_here("list").stdout
    shutil.rmtree(tmp_path / "moths")
    assert runs("moths") == 2


def test_an_id_names_the_game_wherever_it_lies(tmp_path):
    games = [("a", "x", COUNTER), ("b", "x", OTHER), ("a", "y", COUNTER), ("c", "x", COUNTER)]
    assert [runs(tmp_path / name, f'game.id = "{key}"\n{text}') for name, key, text in games] == [1, 2, 1, 3]


def test_no_mod_or_set_reaches_the_data_of_another_game(tmp_path):
    runs(tmp_path / "victim", 'game.id = "victim"\n' + COUNTER)
    assert runs(tmp_path / "other", COUNTER, "--set", "game.id=victim") == 1
    assert runs(tmp_path / "victim") == 2


def test_an_id_is_fixed_text(tmp_path):
    assert "cannot depend on" in cli_here("check", write_game(tmp_path, 'game.id = "v{runs}"\n' + COUNTER)).stderr


def test_key_bindings_go_with_the_game(tmp_path):
    first, second = (write_game(tmp_path / name / "shooter", COUNTER) for name in "ab")
    with Desk.playing(first, reload=False) as desk:
        desk.stage.settings.rebind("shooter", "jump", ["j"])
    with Desk.playing(second, reload=False) as desk:
        assert desk.game.run.input.bindings["jump"] == ("space",)
    with Desk.playing(first.rename(tmp_path / "moved"), reload=False) as desk:
        assert desk.game.run.input.bindings["jump"] == ("j",)


@pytest.mark.parametrize("game_id", ["", 'game.id = "moths"\n'])
def test_a_changed_pack_is_apart_from_its_original_and_from_other_packs(tmp_path, game_id):
    game, pack = write_game(tmp_path / "moths", game_id + COUNTER, {"fast.toml": "vars.speed = 9"}), tmp_path / "m.zip"
    assert [runs(game), runs(game)] == [1, 2]
    changes = [["--set", "vars.speed=7"], ["--mod", game / "fast.toml"], ["--set", "vars.speed=7"]]
    assert [cli_here("pack", game, "-o", pack, *change).returncode or runs(pack) for change in changes] == [1, 1, 2]
    assert runs(game) == 3


def test_set_has_data_of_its_own(tmp_path):
    game = write_game(tmp_path, COUNTER)
    assert [runs(game, None, *options) for options in ([], ["--set", "vars.speed=1"], [])] == [1, 1, 2]


def shared_by_name(name, count):
    """Data as release 0.1.0 kept it."""
    with Store(game_folder(name)) as store:
        store.set("runs", count)


def test_games_that_shared_data_in_0_1_0_each_get_all_of_it_and_then_part(tmp_path):
    first, second = (write_game(tmp_path / name / "shooter", COUNTER) for name in "ab")
    shared_by_name("shooter", 10)
    assert [runs(first), runs(first), runs(second), runs(first)] == [11, 12, 11, 13]
    later = write_game(tmp_path / "c" / "shooter", COUNTER)
    for path in later, later / "game.toml":
        os.utime(path, (path.stat().st_mtime + 5,) * 2)
    assert runs(later) == 1


def test_a_namesake_does_not_take_what_a_bundled_game_stored_in_0_1_0(tmp_path):
    own = write_game(tmp_path / "pixel-run", COUNTER)
    with Store(game_folder("pixel-run")) as store:
        store.set("best_time", 33)
        store.set("runs", 10)
    assert [runs(own), runs(own)] == [11, 12]
    assert final_vars("pixel-run")["best_time"] == 33
    assert Store(game_folder("pixel-run")).get("runs", 0) == 10


def test_games_that_start_together_get_keys_of_their_own(tmp_path):
    games = [load(write_game(tmp_path / str(number) / "shooter", COUNTER)).merged.identity for number in range(6)]
    registers = [GameIndex() for _ in games]
    with ThreadPoolExecutor(6) as pool:
        keys = list(pool.map(GameIndex.key_of, registers, games))
    assert len(set(keys)) == 6
    assert [GameIndex().key_of(game) for game in games] == keys


def test_a_damaged_register_is_recovered(tmp_path, home):
    first, second = tmp_path / "a" / "shooter", tmp_path / "b" / "shooter"
    assert [runs(folder, COUNTER) for folder in (first, first, second)] == [1, 2, 1]
    (home / "stored" / "games.toml").write_text("format = 1\n[gam", "utf-8")
    assert [runs(second), runs(first)] == [2, 3]
