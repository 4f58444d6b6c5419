"""A save outlives the version of the game that made it."""

import json
import tomllib
from contextlib import closing
from copy import deepcopy
from pathlib import Path

import pytest
import tomli_w

from support.processes import cli_here, final_vars
from support.sample import play_randomly, write_game
from support.stages import Desk
from tomlplay import Fault
from tomlplay.base.limits import Limits
from tomlplay.persistence.saves.files import Save, read_save, save_bytes
from tomlplay.runtime.game import Game
from tomlplay.testing import load
from tomlplay.userdata import game_folder

RELEASE = Path(__file__).parents[2] / "released" / "0.1.0"
OLD = """
vars = { gold = 0, relics = 3, has_save = false }
input = { keep = ["k"], back = ["b"] }
prefabs.rat = { position = [10, 10], velocity = [60, 0], vars.hp = 3 }
prefabs.ghost = {}
[scenes.play]
spawn = { rat = 1, ghost = 1 }
rules.earn = { on = "tick", do = ["gold += 1", "has_save = saved()"] }
rules.keep = { on = "press(keep)", do = "save()" }
rules.back = { on = "press(back)", do = "load()" }
"""
NEW = (
    OLD.replace("relics = 3", "gems = 7")
    .replace("vars.hp = 3", 'vars = { hp = 5, armor = "{self.hp * 2}" }, drag = 0')
    .replace("ghost", "bat")
)


def test_new_things_get_their_starting_values_and_removed_ones_are_dropped(tmp_path):
    save = tmp_path / "camp.save"
    final_vars(write_game(tmp_path / "quest", OLD), "--ticks", 30, "--save", save)
    old = save.read_bytes()
    done = cli_here("run", write_game(tmp_path / "quest", NEW), "--json", "--ticks", 1, "--load", save, "--save", save)
    state = json.loads(done.stdout)
    assert state["vars"] == {"gold": 31, "gems": 7, "has_save": False}
    assert [(each["position"], each["vars"]) for each in state["entities"]] == [([41, 10], {"armor": 6, "hp": 3})]
    [kept] = tmp_path.glob("camp.kept-*.save")
    assert kept.read_bytes() == old and str(kept) in done.stderr and "no longer a var 'relics'" in done.stderr


def test_a_slot_loads_after_a_mod_has_grown_and_the_old_file_outlasts_later_saves(tmp_path):
    game = write_game(tmp_path / "quest", OLD, {"more.toml": "vars.keys = 1"})
    with Desk.playing(game, mods=[game / "more.toml"], reload=False) as desk:
        desk.tap("x", "k")
    [old] = [path.read_bytes() for path in game_folder("quest").rglob("*.save")]
    write_game(game, OLD, {"more.toml": "vars.maps = 2\nprefabs.rat.vars.fleas = 4"})
    with Desk.playing(game, mods=[game / "more.toml"], reload=False) as desk:
        assert desk["saved()"]
        desk.tap("b")
        assert (desk["gold"], desk["maps"], desk["first(rat).fleas"]) == (2, 2, 4)
        desk.tap(*"k" * 20)
    assert old in [path.read_bytes() for path in game_folder("quest").rglob("*.save")]


@pytest.mark.parametrize("harm", ["delete", "cut", "newer", "unrelated"])
def test_saved_is_false_for_what_will_not_load(tmp_path, harm):
    game = write_game(tmp_path / "quest", 'game.id = "quest"\n' + OLD)
    with Desk.playing(game, reload=False) as desk:
        desk.tap("k")
    [path] = game_folder("quest").rglob("*.save")
    whole = path.read_bytes()
    if harm == "delete":
        path.unlink()
    elif harm == "unrelated":
        write_game(game, 'game.id = "quest"\nvars.found = true\nscenes.a.rules.a = {on="start", do="found = saved()"}')
    else:
        path.write_bytes(whole[:-1] if harm == "cut" else whole.replace(b"format = 2", b"format = 99"))
    with Desk.playing(game, reload=False) as desk:
        assert not desk["saved()"]
    path.write_bytes(whole)
    assert final_vars(write_game(game, 'game.id = "quest"\n' + OLD), "--ticks", 1)["has_save"]


def test_a_save_from_a_newer_version_is_kept_when_its_slot_is_used(tmp_path):
    with Desk.playing(write_game(tmp_path / "quest", OLD), reload=False) as desk:
        desk.tap("k")
        [path] = game_folder("quest").rglob("*.save")
        path.write_bytes(newer := path.read_bytes().replace(b"format = 2", b"format = 99"))
        desk.tap(*"k" * 20)
    assert newer in [path.read_bytes() for path in game_folder("quest").rglob("*.save")]


@pytest.mark.parametrize("earlier", [False, True])
def test_after_a_failed_write_saved_tells_of_the_earlier_save(tmp_path, earlier):
    game = write_game(tmp_path / "quest", OLD)
    with Desk.playing(game, reload=False) as desk:
        desk.tap("k" if earlier else "x")
        game_folder("quest").mkdir(exist_ok=True)
        (game_folder("quest") / ("saves/earlier" if earlier else "saves")).write_text("in the way", "utf-8")
        desk.tap("k", "x")
        assert desk["has_save"] is earlier and "could not be written" in desk.text
    assert final_vars(game, "--ticks", 1)["has_save"] is earlier
    assert cli_here("run", game, "--script", game_folder("quest") / "last-run.toml").returncode == 0


def _parts(table, path=(), depth=3):
    for key, value in table.items():
        yield (*path, key)
        if isinstance(value, dict) and depth > 1 and key not in ("rules", "ui"):
            yield from _parts(value, (*path, key), depth - 1)


def _without(tree, path):
    """The game with a part removed and, if that is a prefab, with all the spawns and rules that name it."""
    tree = table = deepcopy(tree)
    for key in path[:-1]:
        table = table[key]
    del table[path[-1]]
    for scene in tree.get("scenes", {}).values() if path[0] == "prefabs" else ():
        for key in scene.keys() & {"spawn", "rules"}:
            scene[key] = {name: each for name, each in scene[key].items() if path[-1] not in f"{name} {each}"}
    return tree


@pytest.mark.parametrize("name", ["fair", "ledges", "moths", "web"])
def test_a_save_plays_on_after_any_part_of_a_game_is_removed_or_added(name):
    tree = tomllib.loads((RELEASE / "games" / name / "game.toml").read_text("utf-8"))
    whole, save, tried = load(RELEASE / "games" / name), read_save(RELEASE / "runs" / f"{name}.save", Limits()), 0
    for path in _parts(tree):
        if path[-1] == "trail":  # `grow` would have a fault of its own
            continue
        try:
            smaller = Game(load(tomli_w.dumps(_without(tree, path))))
            play_randomly(25, smaller)
        except Fault:
            continue
        with closing(smaller), Game(whole) as larger:
            early = Save(save_bytes(smaller), "early", Limits())
            for made, game in (early, larger), (save, smaller):
                made.resume(game)
                play_randomly(25, game)
                game.paint()
        tried += 1
    assert tried > 10
