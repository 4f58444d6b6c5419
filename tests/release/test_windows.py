"""Windows Python, under Wine. Too slow for every run: `.ci/release` runs it."""

import io
import json
import shutil
import sys
from pathlib import Path

import pytest
from PIL import Image

from support import ROOT
from support.installs import GAMES, build_wheel, require_programs, run, try_every_game, try_text_commands
from support.processes import TOMLPLAY
from support.wine import PROGRAMS, Wine, windows_path

pytestmark = pytest.mark.xdist_group("wine")
PROBE = Path(__file__).with_name("windows_probe.py")
GAME = """
game = { title = "迷宮", size = [320, 240] }
input.go = "w"
scenes.play.rules.go = { on = "press(go)", do = ["sound('ui/click.wav')", "quit()"] }
"""
# `--jobs 64` would need as many runs, and their processes take gigabytes.
WITH_64_JOBS = (
    "import sys; from tomlplay.cli import main; from tomlplay.devtools.sim import runs; usual = runs.simulate; "
    "runs.simulate = lambda load, runners, seeds, jobs: usual(load, runners, seeds, 64); sys.exit(main())"
)


@pytest.fixture(scope="module")
def wine(tmp_path_factory, display):
    require_programs(PROGRAMS)
    if not shutil.which("micromamba"):
        pytest.skip("this needs micromamba, to fetch a Python for Windows from conda-forge")
    wine = Wine(tmp_path_factory.mktemp("wine"), display)
    try:
        wine.set_up(build_wheel(ROOT, wine.folder / "own"))
        yield wine
    finally:
        wine.stop()


@pytest.fixture(autouse=True)
def _own_home(wine, home):
    wine.variables["TOMLPLAY_HOME"] = windows_path(home / "wine")  # apart, or a run here would be offered its saves


@pytest.fixture
def game(tmp_path):
    (tmp_path / "maze").mkdir()
    (tmp_path / "maze" / "game.toml").write_text(GAME, "utf-8")
    return "maze"


def test_the_code_for_windows_passes_the_type_check():
    run(sys.executable, "-m", "mypy", "--platform", "win32", "--cache-dir", ".mypy_cache/win32", cwd=ROOT)


def test_every_command_works_and_every_game_draws(wine, tmp_path):
    try_text_commands(wine.tomlplay, tmp_path, wine.run)
    try_every_game(wine.tomlplay, tmp_path, wine.run)


@pytest.mark.parametrize("name", GAMES)
def test_a_game_passes_its_tests_and_has_the_state_that_it_has_here(wine, tmp_path, name):
    wine.run(wine.tomlplay, "test", name)
    script = min((ROOT / "games" / name / "tests").glob("*.toml"))
    there = wine.run(wine.tomlplay, "run", name, "--script", windows_path(script), "--json")
    assert json.loads(there)["hash"] == json.loads(run(TOMLPLAY, "run", name, "--script", script, "--json"))["hash"]


def test_piped_output_keeps_names_whole(wine, game, tmp_path):
    assert "迷宮" in wine.run(wine.tomlplay, "show", game, "game.title", cwd=tmp_path)
    assert "迷宮 é" in wine.attempt(wine.tomlplay, "check", "迷宮 é").stderr.decode()


def test_sim_takes_more_jobs_than_windows_allows(wine, game, tmp_path):
    report = wine.run(wine.python, "-c", WITH_64_JOBS, "sim", game, "--runs", 2, "--ticks", 1, "--json", cwd=tmp_path)
    assert json.loads(report)["runs"] == 2


def answers(window, key):
    """What is printed from a key's press to its release."""
    before = len(window.output)
    window.tap(key)
    window.wait_until(lambda: f"release {key.lower()}" in window.output[before:], key)
    return window.output[before:].splitlines()[1:-1]


def test_a_window_waits_for_the_monitor_and_has_keys_by_place_though_a_gamepad_driver_fails(wine):
    assert wine.attempt(wine.python, "-c", "import pyglet.input").returncode == 1  # Wine's XInput lacks a function
    with wine.window(wine.python, PROBE) as window:
        window.wait_until(lambda: window.tap("End") or "release end" in window.output, "the first key")
        assert answers(window, "F1")[-3:] == ["swap interval 1", "size 400 300", "colour 0 0 255"]
        window.tap("F2")
        window.wait_until(lambda: "release f2\npress w\nrelease w\n" in window.output, "a key through an input method")
        for size in ((1920, 1200), (400, 300)):
            window.tap("F11")
            window.wait_until(lambda: window.size == size, "the new size")  # noqa: B023
            window.wait_until(lambda: not window.xdotool("windowfocus", window.id, check=False))
            window.attach()
            assert answers(window, "F1")[:2] == ["swap interval 1", "size {} {}".format(*size)]
        window.tap("F3")
        assert window.wait_for_exit() == 0
        assert window.output.count("closed unasked") == 1 and "Traceback" not in window.output


@pytest.mark.parametrize("version", ["2.1", "3.1"])
def test_old_opengl_is_one_line(wine, version):
    done = wine.attempt(wine.tomlplay, "play", "snake", env={"MESA_GL_VERSION_OVERRIDE": version})
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1) and b"lacks OpenGL 3.3" in done.stderr, done.stderr


def test_an_export_has_its_icon_and_no_console_and_shows_its_failures(wine, game, tmp_path):
    Image.new("RGB", (16, 16), "lime").save(tmp_path / game / "icon.png")
    wine.run(wine.tomlplay, "export", game, cwd=tmp_path)
    program = tmp_path / "dist" / game / f"{game}.exe"
    content = program.read_bytes()
    subsystem = content[int.from_bytes(content[0x3C:0x40], "little") + 92]  # in the PE header; 3 has a console
    assert subsystem == 2
    with Image.open(io.BytesIO(content[content.index(b"\x89PNG") :])) as icon:
        assert icon.convert("RGB").getpixel((1, 1)) == (0, 255, 0)
    alone = {"WINEPATH": None}
    with wine.window(program, env=alone) as window:
        assert window.title == "迷宮"
        window.wait_until(lambda: window.process.poll() is not None or window.tap("w"), "the game's end")
        assert (window.wait_for_exit(), window.output) == (0, "")
    with wine.window("start", "/wait", "/unix", program, "--mod", "missing", env=alone) as box:  # as Explorer does
        assert box.title == "迷宮" and box.size != (320, 240)
        box.tap("Return")
        assert box.wait_for_exit() == 1
