import json
import shutil

import pytest

from support import cli
from support.stages import BOX, Desk, edit
from tomlplay.base.paths import BUNDLED
from tomlplay.player.launcher.screen import Launcher
from tomlplay.player.session.sources import PlayOptions
from tomlplay.userdata import PlayerSettings

MODS = {
    "double": '[mod]\ntitle = "Double"\n[scenes.play.rules.count]\ndo = "score += 2"',
    "triple": '[mod]\ntitle = "Triple"\n[scenes.play.rules.count]\ndo = "score += 3"',
    "wants": '[mod]\ntitle = "Wants"\nneeds = ["triple"]',
}


@pytest.fixture
def main(home, monkeypatch):
    """The last of the user's two games, which has mods. No bundled game is listed, since checking them takes time."""
    monkeypatch.setattr("tomlplay.loading.files.folders.BUNDLED", home / "none")
    for folder in ("games", "mods/box"):
        (home / folder).mkdir(parents=True)
    (home / "games" / "another.toml").write_text("[scenes.only]")
    for name, text in MODS.items():
        (home / "mods" / "box" / f"{name}.toml").write_text(text)
    path = home / "games" / "box.toml"
    path.write_text(BOX.replace("[game]", '[scoring]\n[game]\ndescription = "Push a box."'))
    return path


def launcher(home):
    return Desk(Launcher(PlayOptions(""), PlayerSettings(home)))


@pytest.mark.parametrize(
    ("down", "accept"), [("down", "enter"), ("pad-down", "pad-a"), ("pad-stick-down", "pad-start")]
)
def test_leaving_a_game_comes_back_with_its_best_score(main, home, down, accept):
    with launcher(home) as desk:
        desk.tap(down)
        assert "Push a box." in desk.text
        desk.tap(accept, "space", "space")
        assert desk.stage.title == "Box"
        desk.tap("q")
        desk.frames()
        assert "Push a box." in desk.text and "Best 2" in desk.text
        desk.tap("escape")
        assert desk.stage is None


def test_mods_are_switched_on_ordered_and_remembered_and_keep_their_own_scores(main, home):
    with launcher(home) as desk:
        for text in ("Box", "Double", "Triple", "Play"):
            desk.click(text)
        desk.tap("space", "f4", "f4", "right")
        assert "Best 3" in desk.text
        desk.tap("page-down")
    with launcher(home) as desk:
        desk.tap("enter", "space")
        assert desk["score"] == 2
        desk.tap("f4", "f4", "right", "enter", "down", "enter")
        assert not desk.stage.chosen.enabled and "Best" not in desk.text


def test_a_mod_brings_those_that_it_needs(main, home):
    with launcher(home) as desk:
        desk.click("Box")
        desk.click("Wants")
        assert PlayerSettings(home).mods("box") == ["triple", "wants"]
        desk.until(lambda: desk.stage.chosen.checked)
        assert "fault" not in desk.text


@pytest.mark.parametrize(("good", "bad"), [("score += 1", "scor += 1"), ("[vars]", "[vars")])
def test_a_broken_game_shows_its_fault_and_starts_once_mended(main, home, good, bad):
    edit(main, good, bad)
    with launcher(home) as desk:
        desk.tap("down")
        desk.until_shown("Has a fault")
        assert "box.toml:" in desk.text
        desk.click("Open")
        edit(main, bad, good)
        desk.until_shown("Score: 0")


def test_list_gives_bundled_and_own_games_as_plain_text(main):
    edit(main, 'title = "Box"', r'title = "Box\u001b[2J"')
    listed = cli("list").stdout
    assert "pixel-run" in listed and "Mods: double, triple, wants" in listed and "\x1b" not in listed
    assert json.loads(cli("list", "--json").stdout)[-1]["description"] == "Push a box."


@pytest.mark.parametrize(("count", "listed"), [(10, 10), (12, 12), (20, 12)])
def test_twelve_games_show_at_once_and_more_scroll(main, home, count, listed):
    titles = [f"Game {letter}" for letter in "ABCDEFGHIJKLMNOPQR"[: count - 2]]
    for title in titles:
        (home / "games" / f"{title.replace(' ', '-')}.toml").write_text(f'game.title = "{title}"\n[scenes.only]')
    with launcher(home) as desk:
        assert desk.text.count("No score yet") == listed
        desk.tap(*["wheel-down"] * 9)
        desk.click(titles[-1])
        assert desk.stage.chosen.title == titles[-1]


def add_games(home, count):
    for number in range(count):
        (home / "games" / f"g{number:03}.toml").write_text(f'game.title = "Tale {number}"\n[scenes.only]')


def test_of_many_games_only_those_in_view_are_read_and_all_can_be_reached(main, home):
    add_games(home, 298)
    with launcher(home) as desk:
        assert sum(entry.has_title for entry in desk.stage.entries) == 12
        chosen = []
        for key in ("page-down", "pad-rb", "end", "pad-lb", "home"):
            desk.tap(key)
            chosen.append(desk.stage.chosen.title)
        assert chosen == ["Tale 10", "Tale 22", "Tale 297", "Tale 285", "another"]
        desk.click((350, 360))
        desk.until_shown("Tale 150")


def test_typing_finds_a_game_and_escape_shows_all_again(main, home):
    add_games(home, 30)
    with launcher(home) as desk:
        for letter in "TALE 2?9":
            desk.stage.press({" ": "space"}.get(letter, letter.lower()))
            desk.stage.text(letter)
        desk.frames()
        assert "1 of 32 games" in desk.text and "No game's title or name has “TALE 2?”" in desk.text
        desk.tap("backspace")
        assert len(desk.stage.entries) == 11
        desk.tap("escape", "enter")
        assert desk.stage.title == "Tale 29"


def test_a_copy_is_told_from_its_original(home):
    shutil.copytree(BUNDLED / "games" / "snake", home / "games" / "snake")
    assert cli("new", home / "games" / "worm", "--from", "snake").returncode == 0
    with launcher(home) as desk:
        desk.tap("end")
        assert "games/worm A copy of the bundled Snake, with its own scores" in desk.text
        desk.tap("up")
        assert "its scores and saves, with the bundled Snake" in desk.text
        assert desk.canvas.text_lines.count("Copy") == 2


def test_the_best_score_names_its_table(main, home):
    edit(main, "[scoring]", 'run = { scenes = ["play"], table = "hard" }\nscoring.tables = { easy = {}, hard = {} }')
    with launcher(home) as desk:
        desk.tap("down", "enter", "space", "q")
        desk.frames()
        assert "Best: Hard 1" in desk.text and "Best 1  ·  Hard" in desk.text


def test_a_frame_says_that_the_game_is_loading(main, home):
    with launcher(home) as desk:
        desk.stage.press("enter")
        desk.frames()
        assert "Loading…" in desk.text
        desk.frames()
        assert desk.stage.running


def test_it_opens_on_the_game_that_was_last_chosen(main, home):
    with launcher(home) as desk:
        desk.tap("down", "enter")
    with launcher(home) as desk:
        assert desk.stage.chosen.name == "box"
