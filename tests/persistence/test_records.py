"""Resetting a game's records."""

import shutil

from support.processes import cli_here, final_vars
from support.sample import write_game
from support.stages import Desk
from tomlplay.player.launcher.screen import Launcher
from tomlplay.player.session.sources import PlayOptions
from tomlplay.userdata import PlayerSettings, game_folder

GAME = """
game.title = "Snake"
vars = { runs = 0, score = 0, best = 0, has_save = false }
stored.vars = ["runs"]
scoring = {}
scenes.play.rules.look = { on = "start", do = ["runs += 1", "best = best_score()", "has_save = saved()"] }
scenes.play.rules.play = { on = "tick", do = ["score += 5", "save()"] }
"""


def found(game, *options):
    values = final_vars(game, "--ticks", 1, *options)
    return values["runs"], values["best"], values["has_save"]


def test_reset_starts_afresh_with_just_those_mods_and_can_be_undone(tmp_path):
    game = write_game(tmp_path / "quest", GAME, {"mods/easy.toml": ""})
    assert "no scores or saves" in cli_here("reset", game).stdout
    found(game), found(game), found(game, "--mod", "easy")
    aside = cli_here("reset", game).stdout.partition(" are in ")[2].strip()
    assert found(game) == (1, 0, False)
    assert found(game, "--mod", "easy") == (2, 5, True)
    assert aside not in cli_here("reset", game).stdout.split()
    shutil.copytree(aside, game_folder("quest"), dirs_exist_ok=True)
    assert found(game) == (3, 5, True)


def test_the_launcher_shows_a_pack_named_like_a_bundled_game_and_resets_it_when_asked_twice(tmp_path, home):
    cli_here("pack", write_game(tmp_path / "snake", GAME), "-o", home / "games" / "snake.zip")
    found("snake.zip")
    with Desk(Launcher(PlayOptions(""), PlayerSettings(home))) as desk:
        desk.tap("up", "delete")
        assert "again to reset your scores and saves of Snake (snake.zip)" in desk.text
        assert desk.stage.chosen.best == 5
        desk.tap("delete")
        assert desk.stage.chosen.best is None
    assert found("snake.zip") == (1, 0, False)
