"""Installs tomlplay outside the checkout, as a stranger would, and tries everything there."""

import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.processes import ROOT, environment

GAMES = sorted(path.parent.name for path in ROOT.glob("games/*/game.toml"))
COMMANDS = {path.stem for path in ROOT.glob("engine/tomlplay/cli/commands/[!_]*.py")}
_SLOW = 900  # seconds for an install or an export


def run(*command, cwd=None, stdin=b""):
    """Run a program with no display and no way to import the checkout. It must succeed; gives its stdout."""
    changes = {"DISPLAY": None, "WAYLAND_DISPLAY": None, "PYTHONPATH": None, "PYTHONIOENCODING": "utf-8"}
    words = [str(word) for word in command]
    done = subprocess.run(
        words, cwd=cwd, env=environment(changes), input=stdin, capture_output=True, timeout=_SLOW, check=False
    )
    return stdout_of(done)


def stdout_of(done):
    """Of a program that must have succeeded, and printed UTF-8."""
    last = (done.stdout[-3000:] + done.stderr[-3000:]).decode(errors="replace")
    assert done.returncode == 0, f"{done.args}\n{last}"
    return done.stdout.decode().replace("\r\n", "\n")


def require_programs(programs):
    """Install the Debian or Ubuntu package given for each program that is missing, or else skip the test."""
    missing = {name: package for name, package in programs.items() if not shutil.which(name)}
    if missing and not runpy.run_path(str(ROOT / "start.py"))["install_with_apt"](list(missing.values())):
        pytest.skip(f"this needs {', '.join(missing)}: sudo apt-get install {' '.join(missing.values())}")


def build_wheel(project, folder):
    """Build a project whose backend is hatchling, and give the wheel's path."""
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, project)
    return max(Path(folder).glob("*.whl"), key=lambda wheel: wheel.stat().st_mtime_ns)


def install(folder, *requirements, python=sys.executable):
    """Make a clean environment in `folder` with these packages, and give the path of its `tomlplay` command."""
    run(python, "-m", "venv", folder)
    programs = Path(folder, "Scripts" if sys.platform == "win32" else "bin")
    run(programs / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *requirements)
    return programs / "tomlplay"


def try_every_game(tomlplay, folder, run=run):
    from PIL import Image

    for game in GAMES:
        state = run(tomlplay, "run", game, "--ticks", 5, "--json", "--screenshot", f"{game}.png", cwd=folder)
        assert json.loads(state)["tick"] == 5
        with Image.open(folder / f"{game}.png") as picture:
            assert len(picture.getcolors(1 << 24)) > 20, f"{game} shows next to nothing"


def try_every_command(tomlplay, folder, display):
    from support.window import Window

    try_text_commands(tomlplay, folder)
    with Window(display, "play", "mon café.zip", command=[tomlplay], cwd=folder) as window:
        window.wait_until(lambda: "mon café" in window.title, "the game's title")


def try_text_commands(tomlplay, folder, run=run):
    (folder / "keys.toml").write_text("steps = [{ tick = 1, press = 'left' }]", "utf-8")
    calls = [
        (["new", "mon café"], "game.toml"),
        (["new", "copy", "--from", GAMES[0]], "game.toml"),
        (["new", "tweak", "--mod-of", GAMES[0]], "mod.toml"),
        (["new", "wind", "--plugin"], "pytest"),
        (["check", GAMES[0], "--mod", "tweak"], "no faults"),
        (["check", "copy"], "no faults"),
        (["show", "mon café", "vars.speed"], "game.toml:"),
        (["translate", "mon café", "es"], "to translate"),
        (["run", "snake", "--language", "es", "--json"], "Instrucciones"),
        (["pack", "mon café"], ".zip"),
        (["run", "mon café.zip", "--script", "keys.toml", "--json"], '"player"'),
        (["test", "mon café"], "gather"),
        (["why", "mon café", "steer", "--tick", "2"], "steer"),
        (["sim", "mon café", "--ticks", "2", "--runs", "2", "--var", "score"], "score"),
        (["schema"], '"prefabs"'),
        (["list"], GAMES[-1]),
        (["reset", "mon café"], "no scores"),
        (["plugins"], "collision"),
        (["export", "--help"], "PyInstaller"),
    ]
    for arguments, expected in calls:
        assert expected in run(tomlplay, *arguments, cwd=folder), arguments
    assert "completionProvider" in run(tomlplay, "lsp", stdin=_editors_session())
    for command in COMMANDS - {"play", "lsp", *(arguments[0] for arguments, _ in calls)}:
        raise AssertionError(f"the command '{command}' is not tried")


def _editors_session():
    messages = (
        {"id": 1, "method": "initialize", "params": {"processId": None, "rootUri": None, "capabilities": {}}},
        {"id": 2, "method": "shutdown"},
        {"method": "exit"},
    )
    bodies = (json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages)
    return b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
