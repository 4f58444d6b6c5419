"""`tomlplay translate`, and which file serves which player."""

import json
import unicodedata

import pytest
import tomli

from support.processes import cli_here
from tomlplay.translation.codes import best_match

GAME = """
include = ["pause-menu.toml"]
vars.score = 3
[scenes.play.ui]
score.text = "Score: {score}"
cafe.text = "Café"
"""


@pytest.fixture
def game(tmp_path):
    (tmp_path / "pond").mkdir()
    (tmp_path / "pond" / "game.toml").write_text(GAME, "utf-8")
    return tmp_path / "pond"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def done(*arguments):
    result = cli_here(*arguments)
    assert result.returncode == 0, result.stderr
    return result


def shown(*arguments):
    return json.loads(done("run", *arguments, "--json").stdout)["text"]


def test_a_new_file_has_every_text_and_the_shipped_translations(game):
    assert "to translate" in done("translate", game, "ES").stdout
    texts = tomli.loads((game / "languages" / "es.toml").read_text("utf-8"))
    assert [key for key, text in texts.items() if not text] == ["Score: {score}", "Café"]
    assert (texts["(language)"], texts["Resume"], texts["Loaded"]) == ("Español", "Reanudar", "Partida cargada")
    assert done("check", game, "--strict").stdout.endswith("no faults\n")
    assert shown(game, "--language", "es") == ["Score: 3", "Café"]


def test_an_update_keeps_the_translators_work(game):
    own = '\ufeff# Mine\r\n\'Score: { score }\' = "Puntos: {score}"  # short\r\n"Café" = """\r\nBar"""\r\n"Gone" = ""'
    path = write(game / "languages" / "es.toml", own)
    done("translate", game, "es")
    first = path.read_bytes().decode()
    assert first.startswith(own.removesuffix('"Gone" = ""')) and "Gone" not in first
    assert first.count("\n") == first.count("\r\n") and first.count("Score: {") == 1

    write(game / "game.toml", GAME.replace("Café", "Inn"))
    assert "1 new, 1 to translate, 1 kept" in done("translate", game, "es").stdout
    marked = first.replace('"Café"', '# No longer in the game:\r\n"Café"')
    assert path.read_bytes().decode() == marked + '\r\n# game.toml\r\n"Inn" = ""\r\n'
    done("translate", game, "es")
    assert path.read_bytes().decode().count("No longer") == 1

    write(game / "game.toml", GAME)
    done("translate", game, "es")
    assert path.read_bytes().decode().startswith(first)
    assert shown(game, "--language", "es") == ["Puntos: 3", "Bar"]


def test_a_file_that_is_not_toml_is_left_alone(game):
    path = write(game / "languages" / "es.toml", '"Café" = "Bar')
    for command in (["translate", game, "es"], ["run", game, "--language", "es"]):
        result = cli_here(*command)
        assert result.returncode == 1 and "es.toml:1:" in result.stderr
    assert path.read_text("utf-8") == '"Café" = "Bar'
    assert shown(game) == ["Score: 3", "Café"]


def test_accents_match_however_they_are_stored(game):
    write(game / "languages" / "es.toml", unicodedata.normalize("NFD", '"Café" = "Bar"'))
    assert shown(game, "--language", "es")[1] == "Bar"


def test_a_regions_file_and_a_mods_lie_over_the_games(game, tmp_path):
    write(game / "languages" / "es.toml", '"Café" = "Bar"\n"Score: {score}" = "Puntos: {score}"')
    write(game / "languages" / "es_mx.toml", '"Café" = "Cantina"\n"Score: {score}" = ""')
    write(tmp_path / "mod" / "mod.toml", "")
    write(tmp_path / "mod" / "languages" / "es.toml", '"Score: {score}" = "Tantos: {score}"')
    assert shown(game, "--language", "es_AR.UTF-8") == ["Puntos: 3", "Bar"]
    assert shown(game, "--language", "es-MX", "--mod", tmp_path / "mod") == ["Tantos: 3", "Cantina"]

    done("pack", game, "--mod", tmp_path / "mod", "-o", tmp_path / "pond.zip")
    assert shown(tmp_path / "pond.zip", "--language", "es") == ["Tantos: 3", "Bar"]
    assert "--into" in cli_here("translate", tmp_path / "pond.zip", "fr").stderr
    done("new", tmp_path / "copy", "--from", game)
    assert (tmp_path / "copy/languages/es.toml").read_bytes() == (game / "languages/es.toml").read_bytes()


def test_a_lone_file_is_packed_with_its_languages(game, tmp_path):
    lone = (game / "game.toml").rename(game / "lone.toml")
    write(game / "languages" / "es.toml", '"Café" = "Bar"')
    done("pack", lone, "-o", tmp_path / "lone.zip")
    assert shown(tmp_path / "lone.zip", "--language", "es")[1] == "Bar"


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        (["pt_BR"], "pt"), (["de", "es-MX"], "es-MX"), (["es"], "es-MX"), (["C", ""], ""), (["zh-Hant-HK"], "zh-TW"),
        (["zh"], "zh-CN"), (["en-GB", "pt"], "en"),
    ],
)  # fmt: skip
def test_the_nearest_language_serves(wanted, found):
    assert best_match(wanted, ["en", "es-MX", "pt-PT", "pt", "zh-TW", "zh-CN"]) == found


def test_run_pays_no_heed_to_the_system_and_says_what_it_lacks(game, monkeypatch):
    write(game / "languages" / "es.toml", '"Café" = "Bar"')
    monkeypatch.setenv("LANGUAGE", "es")
    assert shown(game)[1] == "Café"
    assert "no translation for 'fr'" in done("run", game, "--language", "fr").stderr
    assert "is not a language's code" in cli_here("run", game, "--language", "../es").stderr


def test_only_a_game_that_has_spanish_gets_the_shared_screens_in_it(game):
    paused = game, "--set", "game.start='pause_menu'"
    assert "Resume" in shown(*paused, "--language", "es")
    assert "Reanudar" in shown(*paused, "--set", "game.language='es'")


@pytest.mark.parametrize(
    ("main", "other_file", "shares"),
    [("", "README.md", True), ("vars.score = 4", "README.md", False), ("", "ui/click.wav", False)],
)
def test_a_mod_that_only_translates_shares_scores_and_saves(game, tmp_path, home, main, other_file, shares):
    write(game / "game.toml", "scoring = {}\n" + GAME)
    done("translate", game, "fr", "--into", mod := tmp_path / "french")
    assert not (game / "languages").exists()
    write(mod / "mod.toml", f"{main}\n{(mod / 'mod.toml').read_text('utf-8')}")
    write(mod / other_file, "")
    done("run", game, "--ticks", "1", "--save", tmp_path / "plain.save")
    done("run", game, "--ticks", "1", "--mod", mod, "--language", "fr")
    assert len(list(home.rglob("scores.toml"))) == (1 if shares else 2)
    if shares:
        done("run", game, "--load", tmp_path / "plain.save", "--mod", mod)
