"""Plays or tests tomlplay from a fresh clone. It needs only Python 3.11 or later, and sets up the rest in .venv.

python start.py [ARGUMENTS]           run tomlplay; with no arguments, open the launcher
python start.py --test [ARGUMENTS]    run the tests; the arguments go to pytest
"""

from __future__ import annotations  # so that an older Python gets as far as being told so

import ctypes
import hashlib
import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PROJECT = ROOT / "pyproject.toml"
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = PROGRAMS / ("python.exe" if sys.platform == "win32" else "python")

# What the tests need on Linux: a program or shared library, and the Debian or Ubuntu package that has it.
SYSTEM_PACKAGES = {
    "Xvfb": "xvfb",
    "xdotool": "xdotool",
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libXrender.so.1": "libxrender1",
    "libopenal.so.1": "libopenal1",
}
SOFTWARE_GL = "libgl1-mesa-dri"
BROWSERS = (os.environ.get("TOMLPLAY_BROWSER", ""), "chromium", "chromium-browser", "google-chrome")


def say(message: str) -> None:
    print("start.py: " + message, file=sys.stderr, flush=True)  # stdout is the game's, and may be JSON


def succeeds(*command: object, quiet: bool = False) -> bool:
    output = subprocess.DEVNULL if quiet else sys.stderr
    try:
        words = [str(word) for word in command]
        return subprocess.call(words, stdin=subprocess.DEVNULL, stdout=output, stderr=output) == 0
    except OSError:
        return False


def set_up_python(for_tests: bool) -> None:
    """Install tomlplay in .venv, unless that was done for this folder and this pyproject.toml."""
    digest = hashlib.sha256(os.fsencode(ROOT) + PROJECT.read_bytes()).hexdigest()
    stamps = [VENV / "ready-to-play", VENV / "ready-to-test"][: 1 + for_tests]
    if PYTHON.exists() and all(stamp.is_file() and stamp.read_text("ascii") == digest for stamp in stamps):
        return
    say("setting up in .venv; this takes a minute, and is done only once")
    if not succeeds(PYTHON, "-c", "", quiet=True):
        venv.create(VENV, clear=(VENV / "pyvenv.cfg").exists(), symlinks=sys.platform != "win32")
    requirements = development_requirements() if for_tests else []
    if not succeeds(*find_installer(), "--quiet", "--editable", ROOT, *requirements):
        sys.exit("start.py: could not install the packages (see above); check the network, then run this again")
    for stamp in stamps:
        stamp.write_text(digest, "ascii")


def development_requirements() -> list[str]:
    import tomllib

    return list(tomllib.loads(PROJECT.read_text("utf-8"))["dependency-groups"]["dev"])


def find_installer() -> list[object]:
    """The start of a command that installs packages in .venv."""
    pip: list[object] = [PYTHON, "-m", "pip", "--disable-pip-version-check"]
    if succeeds(*pip, "--version", quiet=True) or succeeds(PYTHON, "-m", "ensurepip", quiet=True):
        return [*pip, "install"]
    outer_pip: list[object] = [sys.executable, *pip[1:], "--python", PYTHON]
    if succeeds(*outer_pip, "--version", quiet=True):
        return [*outer_pip, "install"]
    if shutil.which("uv"):
        return ["uv", "pip", "install", "--python", PYTHON]
    package = "python{}.{}-venv".format(*sys.version_info)
    if install_with_apt([package]) and succeeds(PYTHON, "-m", "ensurepip", quiet=True):
        return [*pip, "install"]
    sys.exit("start.py: this Python has no pip; on Debian or Ubuntu, run: sudo apt-get install " + package)


def is_present(name: str) -> bool:
    if ".so" not in name:
        return shutil.which(name) is not None
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True


def missing_packages() -> list[str]:
    return [package for name, package in SYSTEM_PACKAGES.items() if not is_present(name)]


def install_with_apt(packages: list[str]) -> bool:
    """Install system packages if that needs no password."""
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return False
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if not succeeds(*sudo, "true", quiet=True):
        return False
    say("installing with apt-get: " + " ".join(packages))
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120"]
    succeeds(*apt, "update")  # one unreachable source fails this, though the others may serve
    return succeeds(*apt, "install", "--yes", "--no-install-recommends", *packages)


def set_up_window_tests() -> str:
    """Bring what the tests of windows, pictures and sound need, and say what could not be brought."""
    if sys.platform != "linux":
        return "the real-window tests are skipped: they need Xvfb and xdotool, on Linux"
    if missing_packages():
        install_with_apt([*missing_packages(), SOFTWARE_GL])
    missing = missing_packages()
    if not missing:
        return ""
    return (
        "tests that need these system packages are skipped, since they could not be installed: {0}\n"
        "To run them on Debian or Ubuntu, first run: sudo apt-get install {0} {1}"
    ).format(" ".join(missing), SOFTWARE_GL)


def set_up_browser_tests() -> str:
    """Bring a browser for the tests of web pages, or say that there is none."""
    if not any(map(is_present, BROWSERS)):
        install_with_apt(["chromium"])
    if any(map(is_present, BROWSERS)):
        return ""
    return "the browser tests are skipped: they need Chromium or Chrome, on the PATH or named in TOMLPLAY_BROWSER"


def hand_over(*command: object, folder: Path | None = None) -> int:
    """Run a program to its end, leaving Ctrl+C to it."""
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call([str(word) for word in command], cwd=folder)


def test(arguments: list[str]) -> int:
    set_up_python(for_tests=True)
    shortfalls = set_up_window_tests(), set_up_browser_tests()
    status = hand_over(PYTHON, "-m", "pytest", "--numprocesses=2", *arguments, folder=ROOT)
    for shortfall in filter(None, shortfalls):
        say(shortfall)
    return status


def play(arguments: list[str]) -> int:
    set_up_python(for_tests=False)
    program = str(PROGRAMS / "tomlplay")
    if sys.platform != "win32":
        os.execv(program, [program, *arguments])  # so that stopping this process stops the game
    return hand_over(program, *arguments)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("start.py: tomlplay needs Python 3.11 or later, and this is {}.{}".format(*sys.version_info))
    try:
        return test(arguments[1:]) if arguments[:1] == ["--test"] else play(arguments)
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        sys.exit(f"start.py: {error}; if .venv is broken, delete it and run this again")


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
