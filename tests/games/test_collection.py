"""What a player finds in every bundled game: its menus, score tables, Continue, instructions and music."""

import re
from typing import NamedTuple

import pytest

from support.sample import BUNDLED_GAMES, bundled
from support.stages import Desk
from tomlplay.base.limits import Limits
from tomlplay.ecs.hooks import wanted_music
from tomlplay.player.launcher.catalog import list_catalog
from tomlplay.systems.scoring import ranking_of, stored_best
from tomlplay.testing import Played, play
from tomlplay.userdata import PlayerSettings, Store


class Facts(NamedTuple):
    tables: list[str]
    """Those that a run goes in."""
    ending: str
    """Code that soon ends a run."""
    actions: list[str]
    """Those whose keys the instructions name."""
    is_long: bool = False
    start: tuple[str, ...] = ("Play",)
    leave: tuple[str, ...] = ("Main menu",)
    quit: str = "Quit"


GAMES = {
    "adventure": Facts(["journeys"], "gain('flame')\ntravel('harbour')", ["up", "act", "satchel"], is_long=True),
    "asteroids": Facts(["scores"], "lives, respawn = 0, dt", ["turn_left", "thrust", "fire"], is_long=True),
    "breakout": Facts(["scores"], "lives, next_serve = 0, dt", ["left", "launch"], is_long=True),
    "cards": Facts(["dives"], "hero.hp = 0", ["left", "choose", "finish", "see_deck"], is_long=True),
    "falling-blocks": Facts(["marathon"], "over = true", ["left", "turn_left", "drop", "hold"], is_long=True),
    "nexus-defense": Facts(["easy"], "life = 0", [], start=("Easy",), leave=("Main menu", "Yes"), quit="Quit Game"),
    "pixel-run": Facts(["scores"], "goal = score", ["up", "start", "back"], leave=("Title screen", "Yes")),
    "platformer": Facts(["scores"], "goto(game_over)", ["left", "jump"], is_long=True),
    "snake": Facts(
        ["easy", "history"],
        "ending = 'bitten'",
        ["up", "switch_wall", "give_up"],
        start=("1  Play", "OK"),
        leave=("Give up", "Menu"),
        quit="5  Quit",
    ),
    "swarm": Facts(["night"], "life = 0", ["up"], is_long=True),
}
every_game = pytest.mark.parametrize("name", BUNDLED_GAMES)
long_games = pytest.mark.parametrize("name", [name for name, facts in GAMES.items() if facts.is_long])


def clicked(game, *labels):
    for label in labels:
        game.click(label).step(3)
    return game


def stepped_until(game, is_done):
    """Turns the pages of any talk on the way."""
    for _ in range(200):
        if is_done(game):
            return game
        game.tap("space").step(2) if "dialogue_box" in game.scenes else game.step(10)
    raise AssertionError(game.text)


def titled(name):
    return play(bundled(name), store=Store()).step()


def scoring(game, name, score=12):
    return clicked(game, *GAMES[name].start).do(f"score = {score}").step()


def paused(game):
    assert game.tap("escape").step(2).scenes[-1] == "pause_menu"
    return game


def ended(game, name):
    return stepped_until(game.do(GAMES[name].ending), lambda game: "Best scores" in game.text or "Menu" in game.text)


def stored(game):
    """The scores in each table that has any."""
    rows = {table: game.world.store.rows(ranking_of(game.world.game, table)) for table in game["score_tables()"]}
    return {table: [row["score"] for row in each] for table, each in rows.items() if each}


@every_game
def test_the_title_has_music_scores_settings_and_a_way_out(name):
    game = titled(name)
    assert wanted_music(game.world)[0] == f"{name}/music.ogg"  # test_music_and_colours.py measures it
    assert "Continue" not in game.text
    assert clicked(game, "Best scores").scenes[-1] == "score_table"
    assert clicked(game, "Back", "Settings").scenes[-1] == "settings_menu"
    assert clicked(game, "Back").click(GAMES[name].quit).step().finished


@every_game
def test_restart_asks_and_each_run_gets_one_row(name):
    game = clicked(paused(scoring(titled(name), name)), "Restart", "No")
    assert (game.scenes[-1], game["score"]) == ("pause_menu", 12)
    assert clicked(game, "Restart", "Yes")["score == 0 and in_run() and run_time() < 0.1"]
    clicked(paused(game.do("score = 15").step()), *GAMES[name].leave)
    assert game.scenes == [game.world.game.start]
    assert (stored(game), stored_best(game.world.store)) == ({table: [15, 12] for table in GAMES[name].tables}, 15)


@every_game
def test_closing_the_window_keeps_the_run_and_the_launcher_agrees(name):
    with Desk.playing(name, reload=False) as desk:
        game = paused(scoring(Played(desk.game), name))
    assert stored(game) == {table: [12] for table in GAMES[name].tables}
    [entry] = [entry for entry in list_catalog(PlayerSettings(), Limits()) if entry.name == name]
    entry.read()
    named = {"nexus-defense": "Easy", "snake": "Easy", "swarm": "Whole night"}
    assert (entry.best, entry.best_table) == (12, named.get(name, ""))


@every_game
def test_a_run_that_ends_has_one_row_and_cannot_be_continued(name):
    game = scoring(titled(name), name)
    if name == "adventure":
        stepped_until(game, lambda game: "dialogue_box" not in game.scenes and not game["scripted"])
    score = ended(game, name)["score"]
    assert not game["in_run() or can_continue()"]
    tables = GAMES[name].tables + ["fastest"] * (name == "pixel-run")
    assert (stored(game), stored_best(game.world.store)) == ({table: [score] for table in tables}, score)


@long_games
def test_a_long_run_is_continued_in_the_game_and_play_asks_before_it_drops_it(name):
    game = scoring(titled(name), name)
    scenes = game.scenes
    clicked(paused(game), "Main menu", "Play", "No", "Continue")
    assert (game.scenes, game["score"]) == (scenes, 12)
    clicked(paused(game.do("score = 15").step()), "Main menu", "Play", "Yes")
    assert (game.scenes, game["score"], stored(game)) == (scenes, 0, {GAMES[name].tables[0]: [15]})


@pytest.mark.parametrize(
    ("name", "clicks", "tables"),
    [
        ("nexus-defense", ["Medium"], ["medium"]),
        ("nexus-defense", ["Hard"], ["hard"]),
        ("nexus-defense", ["Insane"], ["insane"]),
        ("snake", ["2  Level", "2  Difficult", "4  Back", "1  Play", "OK"], ["difficult", "history"]),
        ("swarm", ["Skip to the horde"], ["horde"]),
    ],
)
def test_each_mode_has_its_own_table(name, clicks, tables):
    game = ended(clicked(titled(name), *clicks).do("score = 12"), name)
    assert stored(game) == {table: [12] for table in tables}


@every_game
def test_instructions_follow_the_players_keys(name):
    game, actions = titled(name), GAMES[name].actions
    keys = dict(zip(actions, "jklm", strict=False))
    for action, key in keys.items():
        game.world.input.bindings[action] = (key,)
    seen = list(game.text)
    if name == "snake":
        seen += clicked(game, "4  Instructions").text
    else:
        clicked(game, *GAMES[name].start).step(40)
        if name == "adventure":
            stepped_until(game, lambda game: "dialogue_box" not in game.scenes and not game["scripted"])
        seen += game.text
    words = set(re.findall(r"\w+", " ".join(seen)))
    assert {key.upper() for key in keys.values()} <= words
    assert not {"Arrows", "arrows", "WASD", "Esc"} & words
