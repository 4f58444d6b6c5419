"""Runs, with the menus in data/ that begin, leave, save and continue them."""

from contextlib import closing
from datetime import datetime, timedelta

import pytest

from support import cli
from support.games import only_error, said
from support.stages import Desk
from tomlplay.base.limits import Limits
from tomlplay.hooks import find_button
from tomlplay.persistence.replays.playback import Playback
from tomlplay.runtime.scripts.reading import read_script
from tomlplay.systems.scoring import ranking_of
from tomlplay.testing import faults, load, play

GAME = """
include = ["save-slots.toml"]
game = { start = "title", id = "runs" }
vars = { score = 0, level = "easy" }
input = { left = ["left", "pad-left"], right = ["right", "pad-right"], earn = ["z", "pad-x"], die = ["x"] }
scoring.tables = { easy = {}, hard = { title = "Very hard", headings = { rank = "#", score = "Points" } } }
run = { scenes = ["play", "cave"], table = "{level}", autosave = true, note = "{score} points" }
actions.start_run = ["score = 0", "goto(play)"]

[scenes.title]
extends = "title_menu"
ui.help.text = "{keys_for(left, right)} moves, {key_for(earn)} earns, {popup_key(pause_menu)} pauses"
ui.help.reveal = 900

[scenes.play]
ui.score.text = "Score {score}"
rules.earn = { on = "press(earn)", do = "score += 10" }
rules.die = { on = "press(die)", do = "goto(over)" }
rules.enter = { on = "press(left)", do = "goto(cave)" }
rules.leave = { on = "press(right)", do = "goto(title)" }

[scenes.cave]
extends = "play"

[scenes.over]
ui.back = { text = "Menu", do = "goto(title)", anchor = "center" }
"""
BY_HAND = GAME.replace("autosave = true", "autosave = false")


def use(game, *steps):
    """Tap keys, and click the buttons whose text starts with a capital."""
    for step in steps:
        if step[0].isupper():
            game.click(find_button(game.game.world, step) if isinstance(game, Desk) else step)
        else:
            game.tap(step)
        game.frames() if isinstance(game, Desk) else game.step(2)
    return game


def scores(game, table="easy"):
    world = game.game.world
    return [row["score"] for row in world.store.rows(ranking_of(world.game, table))]


def scenes(game):
    return [world.scene.name for world in game.game.run.scenes]


@pytest.fixture
def path(tmp_path, home):
    (path := tmp_path / "game.toml").write_text(GAME)
    return path


def test_the_menus_need_only_a_run():
    for name in ("run-menus", "save-slots"):
        toml = f"""include = ["{name}.toml"]\ngame.start = "title"\nrun.scenes = ["play"]
        vars.score = 3\nscoring = {{}}\nscenes = {{ title.extends = "title_menu", play = {{}} }}"""
        assert faults(toml) == []
        game = use(use(play(toml), "Play").do("score = 8"), "escape", "Restart", "Yes")
        assert (scenes(game), game["score"], scores(game, "scores")) == (["play"], 3, [8])


def test_restart_asks_and_the_dropped_run_gets_its_row():
    game = use(play(GAME), "Play", "z", "z", "escape", "Restart", "enter")
    assert (scenes(game), game["score"]) == (["play", "pause_menu"], 20)
    use(game, "Restart", "Yes", "z", "x")
    assert (scores(game), game["best_score()"], game["new_best()"]) == ([20, 10], 20, False)


def test_leaving_asks_only_if_something_would_be_lost():
    game = use(play(BY_HAND), "Play", "z", "escape", "Main menu")
    assert "The game in progress will end." in game.text
    use(game, "No", "Save", "Slot 2", "Back", "Main menu")
    assert scenes(game) == ["title"]
    use(game, "Continue", "z", "escape", "Main menu")
    assert "All since your last save will be lost." in game.text
    use(game, "Yes", "Continue")
    assert (scenes(game), game["score"], scores(game)) == (["play"], 10, [20])


@pytest.mark.parametrize("leaving", [("escape", "Main menu"), ("right",)])
def test_continue_goes_on_in_the_game_until_the_run_has_ended(leaving):
    game = play(GAME)
    assert "Continue" not in game.text
    use(game, "Play", "z", "left", "z", *leaving, "Continue")
    assert (scenes(game), game["score"]) == (["cave"], 20)
    use(game, "z", "x")
    assert game["[new_best(), new_best('easy'), new_best('hard')]"] == [True] * 3
    assert "Continue" not in use(game, "Menu").text
    assert scores(game) == [30]


def test_a_dialog_of_the_games_own_that_leaves_is_not_saved():
    game = use(play(GAME.replace('["save-slots', '["confirm-dialog.toml", "save-slots')), "Play", "z")
    game.do("push(confirm_dialog)").do("save('1')").step().do("goto(title)")
    assert scenes(use(game, "Continue")) == ["play"]
    assert scenes(game.do("load('1')")) == ["play", "confirm_dialog"]


def test_play_asks_before_it_drops_a_run_that_waits():
    game = use(play(BY_HAND), "Play", "z", "escape", "Save", "Slot 1", "Back", "Main menu", "Play")
    assert scenes(game) == ["title", "confirm_restart"]
    use(game, "Yes", "escape", "Main menu", "Yes")
    assert "Continue" not in game.text
    use(game, "Load", "Slot 1", "escape", "Main menu", "Yes")
    assert "Continue" in game.text


@pytest.mark.parametrize("last", [(), ("escape",), ("escape", "Settings")])
def test_closing_the_window_saves_and_the_run_keeps_one_row(path, last):
    with Desk.playing(path) as desk:
        use(desk, "Play", "z", "z", *last)
    with Desk.playing(path) as desk:
        assert (scores(desk), desk["best_score()"], desk["save_note()"]) == ([20], 20, "20 points")
        use(desk, "Continue")
        assert scenes(desk) == ["play"]
        use(desk, "z", "x")
    with Desk.playing(path) as desk:
        assert (scores(desk), desk["best_score()"], "Continue" in desk.text) == ([30], 30, False)


def test_a_quick_load_or_a_rewind_adds_no_row(path):
    with Desk.playing(path) as desk:
        use(desk, "Play", "z", "f5", "z", "x", "f9", "x")
        assert scores(desk) == [20]
        desk.stage.running.timeline.rewind(2)
        use(desk, "z", "z", "x")
    with Desk.playing(path) as desk:
        assert scores(desk) == [30]


def test_continue_goes_on_from_a_quick_save_and_its_replay_is_exact(path, tmp_path):
    path.write_text(BY_HAND)
    with Desk.playing(path, record=tmp_path / "run.toml", reload=False) as desk:
        use(desk, "Play", "z", "f5", "z", "right")
    with closing(Playback(load(path), read_script(tmp_path / "run.toml", Limits()))) as show:
        show.finish()
        assert (show.failures, show.game.paint().text_lines[0]) == ([], "Continue")
    with Desk.playing(path) as desk:
        assert use(desk, "Continue")["score"] == 10


@pytest.mark.parametrize("leaving", ["right", "x"])
def test_a_quick_save_outside_a_run_is_refused_and_costs_nothing(path, leaving):
    with Desk.playing(path) as desk:
        assert "There is no game in progress to save" in use(desk, "Play", "z", "f5", "z", leaving, "f5").text
        assert (scenes(use(desk, "f9")), desk["score"]) == (["play"], 10)


def test_a_quick_load_gives_the_run_that_it_drops_its_row(path):
    with Desk.playing(path) as desk:
        use(desk, "Play", "z", "f5", "escape", "Restart", "Yes", "z", "z", "z", "f9")
        assert (scores(desk), desk["save_note()"]) == ([30, 10], "10 points")


def test_a_crash_costs_at_most_ten_seconds_of_a_record():
    game = use(play(GAME), "Play", "z").step(600)
    assert (scores(game), game.world.store.best_score, game["new_best() and new_best('easy')"]) == ([10], 10, True)
    assert scores(use(game, "z", "x")) == [20]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_run_that_ends_in_another_window_leaves_this_ones_continue(path, order):
    desks = [use(Desk.playing(path), "Play", "z")]
    desks[0].stage.running.game.run.open_store().flush()
    desks.append(use(Desk.playing(path), "Play", "Yes", "z", "z"))
    for number in order:
        with desks[number] as desk:
            use(desk, *"zz" * (number == 0), *"x" * number)
    with Desk.playing(path) as desk:
        assert (scores(desk), use(desk, "Continue")["score"]) == ([30, 20], 30)


@pytest.mark.parametrize(
    ("tables", "chosen", "title"),
    [
        ("fast = { by = 'duration' }, easy = {}, hard = {}", "easy", "Easy"),
        ("easy = {}, scores = {}", "scores", "Scores"),
        ("fast = { by = 'duration' }", "scores", "Scores"),
    ],
)
def test_a_run_that_names_no_table_goes_in_the_main_one(tables, chosen, title):
    game = play(f"run.scenes = ['play']\nscoring.tables = {{ {tables} }}\nvars.score = 4\nscenes.play = {{}}")
    assert (scores(game.do("end_run()"), chosen), game["table_title(run_table())"]) == ([4], title)


def test_a_table_can_get_every_run_whether_the_game_or_the_engine_gives_the_row():
    game = use(play(GAME.replace("easy = {}", "easy = {}, all = { every_run = true }")), "Play", "z", "x", "Menu")
    use(game.do("level = 'hard'"), "Play").do("record_score(score=5)")
    assert [scores(use(game, "x"), table) for table in ("easy", "hard", "all")] == [[10], [5], [10, 5]]


def test_slots_show_what_they_hold_and_ask_before_they_are_overwritten():
    game = use(play(BY_HAND), "Play", "z", "pad-start", "pad-down", "pad-a", "pad-down", "pad-a")
    assert game["save_date('2')"] in game.text and "10 points" in game.text and game.text.count("Empty") == 2
    use(game, "pad-b", "pad-b", "z", "escape", "Save", "Slot 2", "enter")
    assert game["save_note('2')"] == "10 points"
    use(game, "Slot 2", "Yes", "Back", "Resume", "z", "escape", "Load", "Slot 2", "Yes")
    assert (scenes(game), game["score"]) == (["play"], 20)


def test_a_load_does_not_move_the_date():
    game = use(play(GAME, sets=["game.tick_rate=1"]), "Play").step(600)
    game.do("save('1')").step(600).do("save('2')")
    date = game["save_date('2')"]
    assert game.do("load('1')").do("save('3')")["save_date('3')"] == date


def test_a_save_after_a_long_wait_has_the_true_date_and_so_has_its_replay(path, tmp_path, monkeypatch):
    class Later(datetime):
        @classmethod
        def now(cls):
            return datetime.now() + timedelta(hours=5)

    with Desk.playing(path, record=tmp_path / "run.toml", reload=False) as desk:
        use(desk, "Play")
        monkeypatch.setattr("tomlplay.player.session.runs.datetime", Later)
        date = use(desk, "right")["save_date()"]
    assert abs(datetime.fromisoformat(date) - Later.now()) < timedelta(minutes=10)
    with closing(Playback(load(path), read_script(tmp_path / "run.toml", Limits()))) as show:
        show.finish()
        assert (show.failures, show.store.get("date of game", "")) == ([], date)


def test_a_replay_of_saving_leaving_and_continuing_is_exact(path, tmp_path):
    record = tmp_path / "run.toml"
    for steps in (
        ("Play", "z", "escape", "Save", "Slot 1", "Slot 1", "Yes", "Back", "Main menu", "Best scores", "pad-b"),
        ("Continue", "z", "escape", "Main menu", "Play", "Yes", "pad-x", "x", "Menu"),
    ):
        with Desk.playing(path, record=record, reload=False) as desk:
            use(desk, *steps)
            text = desk.text
        with closing(Playback(load(path), read_script(record, Limits()))) as show:
            show.finish()
            assert (show.failures, " ".join(show.game.paint().text_lines)) == ([], text)


def test_the_score_screen_has_a_tab_for_each_table_and_keeps_older_scores():
    game = use(play(GAME).do("level = 'hard'"), "Play", "z", "x", "Menu", "Best scores")
    assert "Points" in game.text and "Earlier" not in game.text
    assert "No scores yet" in use(game, "left", "enter").text
    game.world.store.keep_best_score(1500)
    game.world.store.add_row(ranking_of(game.world.game, "scores"), {"score": 77})
    assert {"77", "Earlier best: 1,500"} <= set(use(game, "Earlier").text)


def test_a_run_that_is_cut_short_is_no_best_time():
    game = use(play(GAME.replace("easy = {}", 'easy = { by = "duration", order = "lowest" }')), "Play", "z", "x")
    assert scores(game) == []
    use(game, "Menu", "Play", "z").do("record_score()").do("record_score()")
    assert scores(use(game, "x")) == [10]


def test_instructions_name_the_gamepads_buttons_and_change_no_hash():
    game = play(GAME).step(9)
    assert "Left/Right moves, Z earns, Escape pauses" in game.text
    before, game.world.input.uses_gamepad = game.state["hash"], True
    assert "D-pad moves, X earns, Start pauses" in game.text
    assert (game["key_for(earn)"], game.state["hash"]) == ("Z", before)
    assert [use(game, key).world.input.uses_gamepad for key in ("q", "pad-y")] == [False, True]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('["play", "cave"]', "[]", "needs a scene"),
        ('["play", "cave"]', '["play", "caev"]', "cave"),
        ("autosave = true", 'title = "cave"', "both the title"),
        ('"{level}"', '"esay"', "easy"),
        ('score = "Points"', 'scor = "Points"', "no column 'scor'"),
    ],
)
def test_a_mistake_is_named(old, new, words):
    assert words in said(only_error(GAME.replace(old, new)))


@pytest.mark.parametrize(
    ("old", "new", "words"), [("\nrun =", "\n#", "what a run is"), ('level = "easy"', 'level = "esy"', "'esy'")]
)
def test_check_finds_what_would_stop_a_run(tmp_path, old, new, words):
    (tmp_path / "game.toml").write_text(GAME.replace(old, new))
    done = cli("check", tmp_path)
    assert done.returncode == 1 and words in done.stdout + done.stderr


def test_a_run_can_name_a_table_that_is_declared_below_it():
    game = play(
        'run = { scenes = ["play"], table = "late" }\nscoring.tables.late = {}\nvars.score = 4\nscenes.play = {}'
    )
    assert scores(game.do("end_run()"), "late") == [4]


def test_a_games_own_names_win_over_the_new_built_in_ones():
    game = play('formulas.in_run = "3"\nvars.run_time = 4\nactions.end_run = "run_time += in_run"\nscenes.play = {}')
    assert game.do("end_run()")["run_time"] == 7


@pytest.mark.parametrize("autosave", [True, False])
def test_a_page_that_is_hidden_and_then_killed_has_kept_its_run(path, autosave):
    path.write_text(GAME if autosave else BY_HAND)
    with Desk.playing(path) as hidden:
        use(hidden, "Play", "z", "z", "escape").stage.suspend()
        with Desk.playing(path) as later:
            assert (scores(later), "Continue" in later.text) == ([20], autosave)
            if autosave:
                assert (scenes(use(later, "Continue")), later["score"]) == (["play"], 20)
        assert (scenes(use(hidden, "escape", "z")), hidden["score"]) == (["play"], 30)
    with Desk.playing(path) as desk:
        assert scores(desk) == [30]


def test_the_pause_menu_opens_over_a_scene_of_the_run_that_looks_like_a_menu():
    game = play(GAME.replace('extends = "play"', 'ui.on = { text = "Onward", do = "goto(play)", focus = true }'))
    assert use(game, "Play", "left").world.scene.name == "cave"
    assert use(game, "escape").world.scene.name == "pause_menu"


@pytest.mark.parametrize("over", ["", 'scenes.pause_menu.popup.over = ["play"]\n'])
def test_a_conversation_can_be_paused_left_and_continued(path, over):
    game = over + GAME.replace('["save-slots.toml"]', '["save-slots.toml", "dialogue-box.toml"]')
    path.write_text(game.replace('do = "score += 10"', "do = \"talk('example')\""))
    with Desk.playing(path) as desk:
        assert scenes(use(desk, "Play", "z", "escape")) == ["play", "dialogue_box", "pause_menu"]
        assert scenes(use(desk, "escape")) == ["play", "dialogue_box"]
        assert scenes(use(desk, "escape", "Main menu", "Continue")) == ["play", "dialogue_box"]
