"""The games, mods, scripts, plugins and commands of the first release's manual work on this engine."""

import io
import subprocess
import zipfile

import pytest

from support import ROOT
from support.pages import Reader, blocks
from support.processes import cli_here

FIRST_RELEASE = "3a8fabc"


@pytest.fixture
def release(tmp_path, monkeypatch):
    command = ["git", "archive", "--format=zip", FIRST_RELEASE, "README.md", "docs", "games"]
    zipfile.ZipFile(io.BytesIO(subprocess.check_output(command, cwd=ROOT))).extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DISPLAY", raising=False)
    return tmp_path


PAGES = "format graphics-and-sound links-and-grids modding physics playing plugins testing-and-replays widgets"


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in PAGES.split())])
def test_its_snippets_run(release, headless_gl, page):
    reader, failures = Reader(), []
    for block in blocks(release / page):
        try:
            reader.follow(block)
        except AssertionError as failure:
            failures.append(f"{page}:{block.line}: {failure}")
    assert not failures, "\n\n".join(failures)


def test_its_games_and_examples_pass_their_own_tests(release):
    games = [main.parent for main in release.rglob("game.toml")]
    assert len(games) == 11
    for game in games:
        done = cli_here("test" if (game / "tests").is_dir() else "check", game, "--allow-plugins")
        assert done.returncode == 0, done.stderr
        for mod in game.glob("mods/*"):
            done = cli_here("run", game, "--mod", mod, "--ticks", 60, "--allow-plugins")
            assert done.returncode == 0, done.stderr
