"""Running the command, and waiting for what another process does."""

import os
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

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


def wait_until(predicate, what="the condition", timeout=PATIENCE):
    """Call `predicate` until it gives something true, and return that."""
    deadline = time.monotonic() + timeout
    while not (result := predicate()):
        assert time.monotonic() < deadline, f"waited {timeout} s for {what}"
        time.sleep(0.03)
    return result
