"""Languages in a window: choosing one, and what must not depend on it."""

import json

import pytest

from support.processes import cli_here
from support.stages import Desk, edit
from support.translating import language_file

GAME = """
include = ["pause-menu.toml"]
vars = { second = 0, news = "" }
game.start = "play"
scenes.pause_menu.popup.over = ["play"]
[scenes.play.ui]
news = { text = "{news}", anchor = "bottom" }
row.type = "row"
row.items.a = { text = "One", do = "second = 0" }
row.items.b = { text = "Two", do = ["second += 1", "news = f'Pressed {second} times'"] }
"""
SPANISH = {
    "One": "El primero de los dos botones", "Two": "Dos", "Settings": "Ajustes", "Loaded": "Cargada",
    "Pressed {second} times": "Pulsado {second} {'vez' if second == 1 else 'veces'}",
}  # fmt: skip


@pytest.fixture
def game(tmp_path):
    (tmp_path / "two" / "languages").mkdir(parents=True)
    (tmp_path / "two" / "game.toml").write_text(GAME, "utf-8")
    (tmp_path / "two" / "languages" / "es.toml").write_text(language_file(SPANISH), "utf-8")
    return tmp_path / "two"


def final_state(game, script, *options):
    result = cli_here("run", game, "--script", script, "--json", *options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def change_language(desk, settings, name):
    desk.tap("escape")
    desk.click(settings)
    desk.click(name)
    desk.tap("escape", "escape")


def test_the_players_choice_wins_over_the_systems_and_is_kept(game, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "de:es_MX")
    with Desk.playing(game, reload=False) as desk:
        desk.click("Dos")
        assert "Pulsado 1 vez" in desk.text
        change_language(desk, "Ajustes", "Español")
        assert "Pressed 1 times" in desk.text
    with Desk.playing(game, reload=False) as desk:
        assert desk.text == "One Two"


def test_the_row_shows_only_where_there_is_a_choice(game):
    (game / "languages" / "es.toml").unlink()
    with Desk.playing(game, reload=False) as desk:
        desk.tap("escape")
        desk.click("Settings")
        assert "Fullscreen" in desk.text and "Language" not in desk.text


def test_a_replay_plays_in_any_language_even_after_the_file_has_gone(game, tmp_path):
    replay = tmp_path / "replay.toml"
    with Desk.playing(game, reload=False, record=replay) as desk:
        desk.click("Two")
        change_language(desk, "Settings", "English")
        desk.click("Dos")
        desk.click("Dos")
    states = [final_state(game, replay, "--language", code) for code in ("es", "en")]
    (game / "languages" / "es.toml").unlink()
    states.append(final_state(game, replay))
    assert [state["text"][0] for state in states] == ["Pulsado 3 veces", "Pressed 3 times", "Pressed 3 times"]
    assert len({state["hash"] for state in states}) == 1


def test_a_load_and_a_rewind_keep_the_language(game, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "es")
    with Desk.playing(game, reload=False) as desk:
        desk.click("Dos")
        desk.click("Dos")
        desk.frames(3)
        desk.stage.running.timeline.rewind(2)
        desk.tap("f5")
        desk.click("Dos")
        desk.tap("f9")
        assert "Pulsado 2 veces" in desk.text and "Cargada" in desk.text


def test_a_script_has_one_hash_and_takes_either_wording(game, tmp_path):
    def state(button, language):
        steps = f"""{{ tick = 1, click = "{button}" }}, {{ tick = 2, shows = "Pressed 1 times" }},
        {{ tick = 3, tap = "escape" }}, {{ tick = 5, click = "Settings" }}, {{ tick = 7, click = "Back" }}"""
        (tmp_path / "script.toml").write_text(f"steps = [{steps}]", "utf-8")
        return final_state(game, tmp_path / "script.toml", "--language", language)

    states = [state("Two", "en"), state("Two", "es"), state("Dos", "es")]
    (game / "languages" / "es.toml").unlink()
    assert {it["hash"] for it in states} == {state("Two", "en")["hash"]}
    assert "Pulsado 1 vez" in states[1]["text"]


def test_a_script_can_choose_the_language(game, tmp_path):
    steps = '{ tick = 1, tap = "escape" }, { tick = 3, click = "Settings" }, { tick = 5, click = "Language" }'
    (tmp_path / "script.toml").write_text(f"steps = [{steps}]", "utf-8")
    assert {"Ajustes", "Español"} <= set(final_state(game, tmp_path / "script.toml")["text"])


def test_edits_of_a_language_file_show_at_once(game, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "fr:es")
    with Desk.playing(game) as desk:
        desk.frames(2)
        edit(game / "languages" / "es.toml", '"Dos"', '"Segundo"')
        desk.until_shown("Segundo")
        edit(game / "languages" / "es.toml", '"Segundo"', '"Segundo')
        desk.until_shown("es.toml:2:")
        assert "El primero" in desk.text
        (game / "languages" / "fr.toml").write_text('Two = "Deux"', "utf-8")
        desk.until_shown("Deux")


def test_a_broken_file_does_not_keep_a_player_from_playing(game, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "es")
    (game / "languages" / "es.toml").write_text("Two = ", "utf-8")
    with Desk.playing(game, reload=False) as desk:
        desk.frames()
        assert "One Two" in desk.text and "The translation has a fault" in desk.text
