"""The Spanish that comes with tomlplay."""

import pytest
import tomli

from support import ROOT
from support.stages import Desk
from support.translating import language_file
from tomlplay.base.paths import user_folder
from tomlplay.player.game_stage import GameStage
from tomlplay.player.launcher.screen import Launcher
from tomlplay.player.session.sources import PlayOptions
from tomlplay.runtime.audit import texts_of
from tomlplay.testing import load
from tomlplay.translation.messages import OUTSIDE_GAMES
from tomlplay.userdata import PlayerSettings

SHIPPED = ROOT / "data" / "languages" / "es.toml"
EVERY_SCREEN = f"""
include = {[path.name for path in sorted(ROOT.glob("data/*.toml"))]}
vars.score = 0
run.scenes = ["play"]
actions.start_run = "goto(play)"
scenes.title.extends = "title_menu"
scenes.play = {{}}
"""


def translated(path):
    return {key for key, text in tomli.loads(path.read_text("utf-8")).items() if text} - {"(language)"}


def keys_of(loaded):
    return {text.key for text in texts_of(loaded).values() if text.has_words}


def test_it_has_just_the_texts_of_the_shared_screens_and_the_engine():
    assert translated(SHIPPED) == keys_of(load(EVERY_SCREEN)) | set(OUTSIDE_GAMES.own_texts)


@pytest.mark.parametrize(("name", "mods"), [("snake", []), ("adventure", ["smugglers-cove"])])
def test_the_translated_games_are_up_to_date(name, mods):
    assert translated(ROOT / "games" / name / "languages" / "es.toml") == keys_of(load(name, mods=mods))


@pytest.fixture
def _spanish(monkeypatch):
    monkeypatch.setenv("LANGUAGE", "es_ES")


@pytest.mark.usefixtures("_spanish")
@pytest.mark.parametrize(("game", "saved"), [("snake", "Partida guardada. F9"), ("asteroids", "Saved. F9")])
def test_messages_are_in_the_games_language(game, saved):
    with Desk.playing(game, reload=False) as desk:
        desk.tap("f9", *"1" * (game == "snake"), "enter", "f5", "f2")
        assert saved in desk.text
        if game == "snake":
            assert "llamada «quick»" in desk.text and "Pulsa F2 otra vez" in desk.text
            desk.stage.press("shift")
            desk.tap("f9")
            assert "Tus partidas" in desk.text and "Intro Cargar Esc Volver" in desk.text


@pytest.mark.usefixtures("_spanish")
def test_the_launcher():
    with Desk(Launcher(PlayOptions(ROOT / "games/snake/game.toml"), PlayerSettings(user_folder()))) as desk:
        desk.tap("delete")
        for words in "Tus juegos y mods", "Sin puntuación", "Come manzanas", "Intro Jugar", "Al jugar:", "que borrar":
            assert words in desk.text
        desk.stage.text("Play")
        desk.frames()
        assert "«Play»" in desk.text


@pytest.mark.usefixtures("_spanish")
def test_no_game_can_reword_the_question_about_its_python(tmp_path):
    (tmp_path / "languages").mkdir()
    (tmp_path / "languages" / "es.toml").write_text(language_file({"Run it": "No", "Don't run it": "Sí"}), "utf-8")
    (tmp_path / "game.toml").write_text("[scenes.play]", "utf-8")
    (tmp_path / "own.py").write_text("def plugin(app): pass", "utf-8")
    with Desk(stage := GameStage(PlayOptions(tmp_path, reload=False), PlayerSettings(user_folder()))) as desk:
        (tmp_path / "game.toml").write_text("game.plugins = ['own.py']\n[scenes.play]", "utf-8")
        stage.reload()
        desk.frames()
        assert desk.text.endswith("No ejecutarlo Ejecutarlo")
