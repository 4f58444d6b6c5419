"""What a player has earned outlasts a load, a rewind, a fault and the end of the game."""

import pytest

from support.processes import cli_here, final_vars
from support.sample import write_game
from support.stages import Desk, edit
from tomlplay.language.syntax.source import Code
from tomlplay.persistence.saves.earlier import MOST_EARLIER
from tomlplay.runtime.outside_code import compile_actions
from tomlplay.systems.scoring import stored_best
from tomlplay.userdata import Store, game_folder

GAME = """
vars = { coins = 0, score = 0, zero = 0 }
stored.vars = ["coins"]
scoring = {}
input = { earn = ["e"], act = ["a"], menu = ["m"] }
scenes.menu = {}

[game]
start = "play"

[scenes.play.rules]
earn = { on = "press(earn)", do = ["coins += 1", "score += 10"] }
menu = { on = "press(menu)", do = "goto(menu)" }
"""


@pytest.fixture
def playing(tmp_path):
    return lambda more="": Desk.playing(write_game(tmp_path / "quest", GAME + more), reload=False)


def on_act(actions):
    return f'act = {{ on = "press(act)", do = "{actions}" }}\n'


def stored():
    store = Store(game_folder("quest"))
    return store.get("coins", 0), stored_best(store)


def test_loading_takes_the_game_back_but_not_what_is_stored(playing, tmp_path):
    with playing() as desk:
        desk.tap("e", "f5", "e", "e", "f9")
        assert (desk["coins"], desk["score"], desk["best_score()"]) == (3, 10, 30)
    assert stored() == (3, 30)
    assert cli_here("run", tmp_path / "quest", "--script", game_folder("quest") / "last-run.toml").returncode == 0


def test_nor_does_rewinding(playing):
    with playing() as desk:
        desk.tap("e", "e", "e")
        assert desk.stage.running.timeline.rewind(2) == 2
        desk.frames(2)
        assert (desk["coins"], desk["score"]) == (3, 10)
    assert stored() == (3, 30)


def test_pixel_run_keeps_its_best_time_through_a_quick_load():
    with Desk.playing("pixel-run", reload=False) as desk:
        desk.tap("space", "f5")
        desk.frames(58)
        desk.game.act(compile_actions(desk.game, Code.alone("score = goal", "test")))
        desk.frames(2)
        desk.tap("f9")
    assert final_vars("pixel-run")["best_time"] == 1


def test_a_file_given_to_run_leaves_the_players_stored_vars_alone(tmp_path, monkeypatch):
    game = write_game(tmp_path / "quest", GAME + 'tick = { on = "tick", do = "coins += 1" }')
    final_vars(game, "--ticks", 2, "--save", tmp_path / "early.save")
    assert final_vars(game, "--ticks", 5)["coins"] == 7
    assert final_vars(game, "--ticks", 1, "--load", tmp_path / "early.save")["coins"] == 8
    monkeypatch.delenv("TOMLPLAY_HOME")
    assert final_vars(game, "--ticks", 1, "--load", tmp_path / "early.save")["coins"] == 3


PAY = "coins += 5; score += 50"
ENDINGS = {
    "just before quit": on_act(f"{PAY}; quit()"),
    "as the last scene is popped": on_act(f"{PAY}; pop()"),
    "in a start rule that quits": on_act("goto(end)") + f'[scenes.end.rules.pay]\non = "start"\ndo = "{PAY}; quit()"',
    "in a start rule, just before closing": on_act("goto(end)") + f'[scenes.end.rules.pay]\non = "start"\ndo = "{PAY}"',
    "in an event's last turn": f'pay = {{ on = "event(won)", do = "{PAY}" }}\n' + on_act("emit(won); quit()"),
    "in on_close": f'[window]\non_close = "{PAY}"',
    "by an event from on_close": f'pay = {{ on = "event(bye)", do = "{PAY}" }}\n[window]\non_close = "emit(bye)"',
    "before a scene with a fault": on_act(f"{PAY}; goto(end)")
    + '[scenes.end.rules.slip]\non = "start"\ndo = "score /= zero"',
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_what_changes_as_a_game_ends_is_stored(playing, ending):
    with playing(ENDINGS[ending].replace("; ", "\\n")) as desk:
        desk.tap("e", "a")
    assert stored() == (6, 60)


def test_a_scenes_own_score_counts_in_its_last_turn(tmp_path):
    text = """
    scoring = {}
    scenes.play.vars.score = 0
    scenes.play.rules.pay = { on = "event(won)", do = "score += 7" }
    scenes.play.rules.win = { on = "tick", do = ["emit(won)", "goto(end)"] }
    scenes.end = {}
    """
    final_vars(write_game(tmp_path / "quest", text), "--ticks", 1)
    assert stored_best(Store(game_folder("quest"))) == 7


def test_a_faulty_tick_that_is_played_again_earns_once(tmp_path):
    slip = '[scenes.end.rules.slip]\non = "start"\ndo = "score /= zero"'
    game = write_game(
        tmp_path / "quest", GAME + 'go = { on = "every(0.05)", do = ["coins += 5", "goto(end)"] }\n' + slip
    )
    with Desk.playing(game, reload=False) as desk:
        desk.frames(5)
        assert desk.stage.error
        edit(game / "game.toml", "/= zero", "+= zero")
        desk.stage.reload()
        desk.frames(5)
        assert (desk.game.world.scene.name, desk["coins"]) == ("end", 5)


@pytest.mark.parametrize("more", ['[window]\non_close = "save()"', on_act("save()\\nquit()")])
def test_a_save_made_while_leaving_is_there_to_play_on_from(playing, more):
    with playing(more) as desk:
        desk.tap("e", "a")
    with playing('back = { on = "start", when = "saved()", do = "load()" }') as desk:
        desk.tap("e")
        assert (desk["score"], desk.game.run.finished) == (20, False)


def test_saves_on_a_menu_never_push_the_one_made_in_play_out_of_reach(playing):
    with playing() as desk:
        desk.tap("e", "e", "f5", "m", *["f5"] * (MOST_EARLIER + 5))
    with playing() as desk:
        desk.stage.press("shift")
        desk.tap("f9")
        desk.stage.release("shift")
        assert "Your saves" in desk.text and len(desk.stage.running.timeline.slots.files()) == MOST_EARLIER + 1
        tick = desk.game.run.tick
        desk.tap("page-down", "page-down")
        assert desk.game.run.tick == tick
        desk.click("play")
        assert (desk.game.world.scene.name, desk["score"]) == ("play", 20) and "Your saves" not in desk.text


def test_a_run_that_is_edited_by_hand_stays_out_of_the_records(playing):
    with playing(on_act("record_score()\\nsave()")) as desk:
        desk.tap("e", "a", "f5")
        before = {path: path.read_bytes() for path in game_folder("quest").rglob("*.save")}
        desk.game.run.vars["score"] = 9000.0
        desk.stage.running.timeline.edited()
        desk.tap("e", "a", "f5", "e", "f9")
        assert desk["score"] == 9010 and "not kept" in desk.text
        desk.tap("f2", "f2", "f9")
        assert (desk["score"], desk["coins"], desk["best_score()"]) == (10, 1, 10)
    assert stored() == (1, 10)
    assert {path: path.read_bytes() for path in game_folder("quest").rglob("*.save")} == before


HOARDER = """
from tomlplay import Phase

class Hoard:
    thing = None

def hoard(world):
    if world.tick == 40:
        world.resource(Hoard).thing = object()

def plugin(app):
    app.add_resource(Hoard)
    app.add_system(Phase.LATE, hoard)
"""


def test_a_resource_that_cannot_be_saved_stops_the_game_until_it_is_mended(tmp_path):
    text = GAME.replace("[game]", '[game]\nplugins = ["hoard.py"]')
    game = write_game(tmp_path / "quest", text, {"hoard.py": HOARDER})
    with Desk.playing(game, reload=False, allow_plugins=True) as desk:
        desk.frames(45)
        desk.tap("e", "f5")
        assert "cannot be saved" in desk.text and not desk.stage.error
        desk.frames(30)
        assert "Hoard" in desk.stage.error.fault.message
        edit(game / "hoard.py", "object()", "[1]")
        desk.stage.reload()
        desk.frames(90)
        assert not desk.stage.error and desk.game.run.tick > 90
    assert stored() == (1, 10)


UNSTORED = GAME.replace('stored.vars = ["coins"]', "")


def test_a_var_that_an_update_begins_to_store_keeps_its_value_from_an_older_save(playing, tmp_path):
    with Desk.playing(write_game(tmp_path / "quest", UNSTORED), reload=False) as desk:
        desk.tap("e", "e", "f5")
    with playing() as desk:
        desk.tap("x", "f9")
        assert desk["coins"] == 2
    assert stored()[0] == 2


def test_a_slip_in_the_file_does_not_overwrite_a_stored_var(playing, tmp_path):
    with playing() as desk:
        desk.tap("e", "e")
    as_text = GAME.replace("coins = 0", 'coins = "0"').replace('"coins += 1", ', "")
    assert final_vars(write_game(tmp_path / "quest", as_text), "--ticks", 2)["coins"] == "0"
    with Desk.playing(write_game(tmp_path / "quest", UNSTORED), reload=False) as desk:
        write_game(tmp_path / "quest", GAME)
        desk.stage.reload()
        desk.tap("e")
    assert stored()[0] == 3


def test_a_first_value_that_is_left_to_chance_is_stored(tmp_path):
    game = write_game(tmp_path / "quest", GAME.replace("coins = 0", 'coins = "{random(0, 1)}"'))
    assert final_vars(game, "--seed", 1)["coins"] == final_vars(game, "--seed", 2)["coins"] > 0
