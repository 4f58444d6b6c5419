"""Starts an exported game. On Windows and macOS it has no console, so a failure is shown in a message box."""

import ctypes
import io
import subprocess
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr

from tomlplay.cli import main

_LINES = 20  # what a message box has room for
_ALERT = ("on run texts", "display alert (item 1 of texts) message (item 2 of texts) as critical", "end run")


def play(title: str, arguments: Sequence[str]) -> int:
    if sys.stderr and (sys.platform != "darwin" or sys.stderr.isatty()):
        return main(["play", *arguments])
    with redirect_stderr(errors := io.StringIO()):
        try:
            status = main(["play", *arguments])
        except SystemExit as ending:  # wrong options
            status = int(bool(ending.code))
    if status and (lines := errors.getvalue().splitlines()):
        _show(title, "\n".join(lines[-_LINES:]))
    return status


def _show(title: str, message: str) -> None:
    if sys.platform == "win32":
        with_error_sign = 0x10
        ctypes.windll.user32.MessageBoxW(None, message, title, with_error_sign)
    elif sys.platform == "darwin":
        script = [word for line in _ALERT for word in ("-e", line)]
        subprocess.run(["/usr/bin/osascript", *script, "--", title, message], check=False)
