"""The decisions of start.py, with its commands recorded rather than run, and the lock file."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest

from support import ROOT


@pytest.fixture
def start(tmp_path, monkeypatch):
    """start.py in a fresh clone. `start.commands` lists what it ran; those that hold a word of `start.failing` fail."""
    for name in ("start.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    spec = importlib.util.spec_from_file_location("start", tmp_path / "start.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.commands, module.failing = [], set()

    def record(*command, **_):
        module.commands.append(list(map(str, command)))
        return module.failing.isdisjoint(command) and (command[0] != module.PYTHON or module.PYTHON.exists())

    monkeypatch.setattr(module, "succeeds", record)
    monkeypatch.setattr(module, "hand_over", lambda *command, **_: record(*command) and 5)
    return module


def installs(start):
    return [command for command in start.commands if "--editable" in command]


def test_set_up_repeats_only_for_the_test_tools_or_a_changed_project(start):
    for for_tests in (False, False, True, True, False):
        start.set_up_python(for_tests)
    assert ["pytest" in " ".join(command[command.index("--editable") + 2 :]) for command in installs(start)] == [
        False,
        True,
    ]
    with start.PROJECT.open("a") as project:
        project.write("# changed\n")
    start.set_up_python(for_tests=False)
    assert len(installs(start)) == 3


def test_a_failed_install_is_tried_again(start):
    start.failing = {"--editable"}
    for _ in range(2):
        with pytest.raises(SystemExit, match="could not install"):
            start.set_up_python(for_tests=False)
    assert len(installs(start)) == 2


@pytest.mark.parametrize(
    ("user", "failing", "runs_apt"), [(0, set(), True), (1000, set(), True), (1000, {"sudo"}, False)]
)
def test_missing_system_packages_are_installed_or_named(start, monkeypatch, capsys, user, failing, runs_apt):
    start.set_up_python(for_tests=True)
    start.failing = failing
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(os, "geteuid", lambda: user, raising=False)
    monkeypatch.setattr(shutil, "which", lambda name: name)
    monkeypatch.setattr(start, "is_present", lambda name: name != "Xvfb" or any("xvfb" in c for c in start.commands))
    assert start.main(["--test", "-k", "word"]) == 5
    assert start.commands[-1][-2:] == ["-k", "word"]
    assert [command[0] == "sudo" for command in start.commands if "xvfb" in command] == [user != 0] * runs_apt
    assert ("sudo apt-get install xvfb" in capsys.readouterr().err) != runs_apt


@pytest.mark.parametrize("installs_it", [True, False])
def test_a_missing_browser_is_installed_or_its_tests_are_said_to_be_skipped(start, monkeypatch, capsys, installs_it):
    start.set_up_python(for_tests=True)
    wanted = []
    monkeypatch.setattr(start, "install_with_apt", wanted.extend)
    monkeypatch.setattr(
        start, "is_present", lambda name: name not in start.BROWSERS or (installs_it and name in wanted)
    )
    start.main(["--test"])
    assert wanted == ["chromium"]
    assert ("the browser tests are skipped" in capsys.readouterr().err) != installs_it


def test_no_skips_fails_a_skipped_test_and_a_skipped_module(tmp_path):
    shutil.copy(ROOT / "tests" / "conftest.py", tmp_path)
    shutil.copytree(ROOT / "tests" / "support", tmp_path / "support")
    (tmp_path / "test_one.py").write_text("import pytest\n@pytest.mark.skip(reason='not today')\ndef test_it(): pass\n")
    (tmp_path / "test_two.py").write_text("import pytest\npytest.skip('nor this', allow_module_level=True)\n")
    command = [sys.executable, "-m", "pytest", "--no-skips", "--continue-on-collection-errors"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "2 errors" in done.stdout and "not today" in done.stdout and "nor this" in done.stdout


def test_the_lock_file_covers_the_dependencies():
    packages = tomllib.loads((ROOT / "uv.lock").read_text("utf-8"))["package"]
    [own] = [package for package in packages if package["name"] == "tomlplay"]
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    locked = {dependency["name"] for dependency in own["dependencies"]}
    assert locked == {re.match(r"[\w-]+", requirement)[0] for requirement in declared}, "run `uv lock`"
