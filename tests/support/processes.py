"""Running the command, and waiting for what another process does."""

import io
import json
import os
import subprocess
import sys
import sysconfig
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from tomlplay.cli import main

ROOT = Path(__file__).resolve().parents[2]
TOMLPLAY = Path(sysconfig.get_path("scripts")) / ("tomlplay.exe" if sys.platform == "win32" else "tomlplay")
PATIENCE = 90  # seconds; only a failing test waits this long, so it can suit the busiest machine


def environment(changes=None):
    """This process's environment with `changes`, in which None removes a variable."""
    return {name: str(value) for name, value in {**os.environ, **(changes or {})}.items() if value is not None}


def cli(*args, cwd=None, env=None, input="", timeout=PATIENCE):
    """Run `tomlplay ARGS` with no display, and give its `returncode`, `stdout` and `stderr`."""
    return subprocess.run(
        [TOMLPLAY, *map(str, args)],
        cwd=cwd,
        env=environment({"DISPLAY": None, "WAYLAND_DISPLAY": None, "PYTHONIOENCODING": "utf-8", **(env or {})}),
        input=input,
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
        check=False,
    )


def cli_here(*args, one_stream=False):
    """Like `cli`, but in this process, which is many times quicker."""
    stdout, stderr = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="", write_through=True) for _ in range(2))
    with redirect_stdout(stdout), redirect_stderr(stdout if one_stream else stderr):
        try:
            status = main([*map(str, args)])
        except SystemExit as stop:
            status = stop.code
    return subprocess.CompletedProcess(
        args, status or 0, *(each.buffer.getvalue().decode() for each in (stdout, stderr))
    )


def final_vars(game, *args):
    """The vars at the end of `tomlplay run GAME ARGS`."""
    done = cli_here("run", game, "--json", *args)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["vars"]


def wait_until(predicate, what="the condition", timeout=PATIENCE):
    """Call `predicate` until it gives something true, and return that."""
    deadline = time.monotonic() + timeout
    while not (result := predicate()):
        assert time.monotonic() < deadline, f"waited {timeout} s for {what}"
        time.sleep(0.03)
    return result
