"""A plugin learns of each load, rewind, reload and end, as one that wraps a library with state of its own must."""

import pytest

from support.processes import cli_here
from support.stages import Desk, edit
from tomlplay import Fault
from tomlplay.testing import play

PLUGIN = """
from tomlplay import Phase

class Engine:
    def __init__(self):
        self.steps = 0

    def rebuild(self, world):
        print(f"rebuild {self.steps} at {world.tick} with {world.get('speed'):g}")

    def release(self):
        print(f"release {self.steps}")

def step(world):
    world.resource(Engine).steps += 1

def plugin(app):
    app.add_resource(Engine, on_restore=Engine.rebuild, on_close=Engine.release)
    app.add_system(Phase.LATE, step)
    app.add_system(Phase.RESTORE, lambda world: print("RESTORE"))
    app.add_system(Phase.EXIT, lambda world: print("EXIT"))
"""
GAME = """
game.plugins = ["engine.py"]
vars.speed = 1
input = { leave = ["q"], again = ["r"] }
scenes.play.rules.leave = { on = "press(leave)", when = "speed > 0", do = "quit()" }
scenes.play.rules.again = { on = "press(again)", do = "goto(play)" }
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "engine.py").write_text(PLUGIN)
    (tmp_path / "game.toml").write_text(GAME)
    return tmp_path


@pytest.fixture
def desk(folder):
    with Desk.playing(folder, allow_plugins=True) as desk:
        desk.frames(10)
        yield desk


@pytest.fixture
def heard(capsys):
    def lines():
        return capsys.readouterr().out.splitlines()

    return lines


def test_a_load_releases_the_old_resource_and_rebuilds_the_new(desk, heard):
    timeline = desk.stage.running.timeline
    timeline.save("one")
    desk.frames(5)
    assert heard() == []
    timeline.load("one")
    assert heard()[-3:] == ["release 15", "rebuild 10 at 10 with 1", "RESTORE"]


def test_so_does_a_rewind(desk, heard):
    desk.stage.running.timeline.rewind(4)
    assert heard()[-3:] == ["release 10", "rebuild 6 at 6 with 1", "RESTORE"]


def test_a_reload_rebuilds_once_the_edits_are_in(desk, folder, heard):
    edit(folder / "game.toml", "speed = 1", "speed = 7")
    desk.until(lambda: desk["speed"] == 7)
    rebuilt, restored, released = heard()
    steps = released.removeprefix("release ")
    assert rebuilt == f"rebuild {steps} at {steps} with 7" and restored == "RESTORE"


def test_closing_the_window_runs_exit_and_then_releases(folder, heard):
    with Desk.playing(folder, allow_plugins=True) as desk:
        desk.frames(3)
    assert heard() == ["EXIT", "release 3"]


def test_so_does_starting_again(desk, heard):
    desk.tap("f2", "f2")
    assert heard() == ["EXIT", "release 11"]


@pytest.mark.parametrize("key", ["q", "r"])
def test_quitting_and_leaving_a_scene_only_release(desk, heard, key):
    desk.tap(key)
    assert heard() == ["release 11"]


def test_run_releases_at_its_end_and_rebuilds_from_a_save(folder):
    def run(*options):
        done = cli_here("run", folder, "--allow-plugins", *options, one_stream=True)
        assert done.returncode == 0, done.stdout
        return [line for line in done.stdout.splitlines() if line.startswith(("re", "RESTORE", "EXIT"))]

    assert run("--ticks", 5, "--save", folder / "five.save") == ["release 5"]
    assert run("--ticks", 2, "--load", folder / "five.save")[-3:] == ["rebuild 5 at 5 with 1", "RESTORE", "release 7"]


def test_a_replay_that_starts_from_a_snapshot_rebuilds(desk, folder):
    timeline = desk.stage.running.timeline
    timeline.rewind(4)
    desk.frames(2)
    timeline.write(folder / "part.replay")
    done = cli_here("run", folder, "--allow-plugins", "--script", folder / "part.replay", one_stream=True)
    assert done.returncode == 0, done.stdout
    lines = [line for line in done.stdout.splitlines() if line.startswith(("rebuild", "release", "RESTORE"))]
    assert lines[-2:] == ["rebuild 6 at 6 with 1", "release 8"]


def test_a_fault_in_one_release_names_the_plugin_and_stops_no_other():
    released = []

    class Whole: ...

    class Broken: ...

    def leaky(app):
        app.add_resource(Whole, scope="game", on_close=released.append)
        app.add_resource(Broken, on_close=lambda broken: 1 / 0)

    game = play("[scenes.play]", plugins=[leaky])
    whole, _ = game.world.resource(Whole), game.world.resource(Broken)
    with pytest.raises(Fault, match=r"the plugin 'leaky' failed.*ZeroDivisionError"):
        game.close()
    game.close()
    assert released == [whole]


def test_in_a_window_that_fault_is_printed(folder, capsys):
    edit(folder / "engine.py", 'print(f"release {self.steps}")', "1 / 0")
    with Desk.playing(folder, allow_plugins=True) as desk:
        desk.frames()
    assert "the plugin 'engine' failed in release" in capsys.readouterr().err
