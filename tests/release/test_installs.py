"""Too slow for every run: `.ci/release` runs it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support import ROOT, Window
from support.installs import GAMES, build_wheel, install, run, try_every_command, try_every_game

GIT_URL = os.environ.get("TOMLPLAY_GIT_URL", ROOT.as_uri())


def output_of(*command):
    if not shutil.which(command[0]):
        return ""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return "" if done.returncode else done.stdout.strip()


def find_python(version):
    """On the PATH, or else among those of uv, pyenv or the Windows launcher."""
    where = ("-c", "import sys; print(sys.executable)")
    prefix = output_of("pyenv", "prefix", version)
    found = output_of(f"python{version}", *where) or output_of("py", f"-{version}", *where)
    found = found or output_of("uv", "python", "find", version) or (prefix and Path(prefix, "bin", "python"))
    return found or pytest.skip(f"there is no Python {version} here")


@pytest.mark.parametrize("version", ["3.11", "3.14"])
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_every_game_and_command_works(tmp_path, display, headless_gl, source, version):
    requirement = build_wheel(ROOT, tmp_path / "wheels") if source == "wheel" else f"git+{GIT_URL}"
    tomlplay = install(tmp_path / "environment", requirement, python=find_python(version))
    assert run(tomlplay.with_stem("python"), "--version").startswith(f"Python {version}.")
    try_every_game(tomlplay, tmp_path)
    try_every_command(tomlplay, tmp_path, display)
    for game in GAMES:
        with Window(display, "play", game, command=[tomlplay], cwd=tmp_path) as window:
            window.wait_until(lambda: len(window.grab().getcolors(1 << 24)) > 20, f"a picture of {game}")
