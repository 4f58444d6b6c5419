"""Ends a process before each change that it makes on disk, in turn, and looks at what is left.

Too slow for every run: `python start.py --test tests/soaks` runs it.
"""

import itertools
import os
import shutil
import sys
import traceback

import pytest

from support import ROOT
from support.processes import cli_here
from support.stages import Desk
from tomlplay.base.limits import Limits
from tomlplay.hooks import find_button
from tomlplay.loading.files.folders import installed_games
from tomlplay.persistence.saves.files import read_save
from tomlplay.player.inspector.console import HISTORY_FILE
from tomlplay.player.launcher.installing import install, packages_in
from tomlplay.systems.scoring import ranking_of
from tomlplay.userdata import PlayerSettings

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")

KILLED = 9
CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.link", "os.truncate", "os.chmod"}
GAME = """
include = ["save-slots.toml"]
game = { start = "title", id = "kills", title = "Kills" }
vars = { score = 0, medals = [0] }
stored.vars = ["medals"]
scoring.tables.scores = {}
input = { earn = ["z"], down = ["x"] }
run = { scenes = ["play", "cave"], autosave = true }
actions.start_run = ["score = 0", "goto(play)"]
scenes.title.extends = "title_menu"
scenes.cave.extends = "play"

[scenes.play.rules]
earn = { on = "press(earn)", do = ["score += 10", "medals.append(score)"] }
down = { on = "press(down)", do = ["save('1')", "goto(cave)"] }
"""


def after_each_kill(folder, work):
    """Gives the number of each kill, with `folder` as that left it, and last 0, for the run that was not killed."""
    start = shutil.copytree(folder, folder.with_name(f"{folder.name}-start"))
    for number in itertools.count(1):
        shutil.rmtree(folder)
        shutil.copytree(start, folder)
        if not (child := os.fork()):
            _work_until(number, work)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status == KILLED or (status == 0 and number > 2)
        yield number * (status == KILLED)
        if status == 0:
            return


def _work_until(number, work):
    changes = itertools.count(1)

    def watch(event, arguments):
        is_change = event in CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if is_change and next(changes) == number:
            os._exit(KILLED)

    sys.dont_write_bytecode = True
    sys.addaudithook(watch)
    try:
        work()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def play(path, *steps):
    with Desk.playing(path, reload=False) as desk:
        use(desk, *steps)


def use(desk, *steps):
    for step in steps:
        desk.click(find_button(desk.game.world, step)) if step[0].isupper() else desk.tap(step)
        desk.frames()
    return desk


@pytest.fixture
def game(tmp_path):
    (path := tmp_path / "kills.toml").write_text(GAME)
    return path


def test_a_run_with_its_autosave_slots_row_and_stored_list(game, home, capsys):
    play(game, "Play", "z", "x")
    reached = []
    for _ in after_each_kill(home, lambda: play(game, "Continue", "z", "x", "z", "f5", "f5", "z")):
        saves = [read_save(path, Limits()) for path in home.rglob("*.save")]
        with Desk.playing(game, reload=False) as desk:
            rows = desk.game.world.store.rows(ranking_of(desk.game.plan, "scores"))
            assert len(saves) >= 2 and len(rows) == 1 and desk["saved('1')"]
            assert desk["medals"] == [0, 10, 20, 30, 40][: max(len(desk["medals"]), 2)]
            reached.append(use(desk, "Continue")["score"])
        assert capsys.readouterr().err == ""
    # The store names an autosave just before it is written. A kill there continues from the one before it.
    assert list(dict.fromkeys(reached)) == [10, 20, 30, 40] and min(reached[reached.index(20) :]) == 20


def test_the_first_opening_of_what_the_first_release_stored(home, capsys):
    keeper = ROOT / "tests/released/0.1.0/games/keeper"
    shutil.copytree(keeper.parents[1] / "home", home, dirs_exist_ok=True)

    def work():
        play(keeper)
        (settings := PlayerSettings(home)).language = "es"
        settings.flush()

    for killed in after_each_kill(home, work):
        settings = PlayerSettings(home)
        assert settings.volume("music") == 0.25 and not settings.notices and (killed or settings.language == "es")
        with Desk.playing(keeper, reload=False) as desk:
            assert (desk["player_name"], desk["best_score()"], use(desk, "f9")["score"]) == ("Zoë", 60, 60)
        assert capsys.readouterr().err == ""


def test_the_consoles_history(game, home):
    (home / HISTORY_FILE).write_text("score")

    def work():
        with Desk.playing(game, reload=False) as desk:
            use(desk, "f1", "`").stage.text("medals")
            use(desk, "enter")

    for killed in after_each_kill(home, work):
        assert (home / HISTORY_FILE).read_text() in ["score\nmedals", *["score"] * bool(killed)]


def test_a_reset(game, home):
    play(game, "Play", "z", "x")
    stored = sorted(path.read_bytes() for path in home.rglob("*.*") if path.suffix == ".save" or "score" in path.name)
    for killed in after_each_kill(home, lambda: cli_here("reset", game)):
        assert set(stored) <= {path.read_bytes() for path in home.rglob("*") if path.is_file()}
        with Desk.playing(game, reload=False) as desk:
            if "Continue" in desk.text:
                assert killed and use(desk, "Continue")["score"] == 10


def test_a_game_that_is_dropped_over_another(game, home):
    (old := home / "games" / "kills").mkdir(parents=True)
    (old / "game.toml").write_text(GAME + "# mine")
    [package] = packages_in(game, Limits())
    for killed in after_each_kill(home, lambda: install(package, home / "games", old)):
        assert [path.read_text() for path in home.rglob("game.toml")].count(GAME + "# mine") == 1
        own = [path for path in installed_games().values() if path.is_relative_to(home)]
        assert [path.parent.name for path in own] in [["kills"], *[[]] * bool(killed)]
        assert all(path.read_text().startswith(GAME) for path in own)


def test_a_language_file(tmp_path):
    (folder := tmp_path / "game" / "languages").mkdir(parents=True)
    (folder.parent / "game.toml").write_text('scenes.play.ui = { a.text = "Apple", b.text = "Pear" }')
    (folder / "es.toml").write_text(old := '"Apple" = "Manzana"\n')
    for killed in after_each_kill(folder.parent, lambda: cli_here("translate", folder.parent, "es")):
        text = (folder / "es.toml").read_text()
        assert ("Manzana" in text and "Pear" in text) or (killed and text == old)
        assert cli_here("check", folder.parent).returncode == 0
