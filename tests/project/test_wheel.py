"""The wheel, installed in a clean environment, holds all that the games and the commands need."""

from zipfile import ZipFile

from support import ROOT
from support.installs import build_wheel, install, try_every_command, try_every_game


def test_every_game_and_command_works_from_the_wheel(tmp_path, display, headless_gl):
    wheel = build_wheel(ROOT, tmp_path / "wheels")
    with ZipFile(wheel) as zipped:
        assert {name.partition("/")[0].partition("-")[0] for name in zipped.namelist()} == {
            "tomlplay",
            "tomlplay_rigid",
        }
    tomlplay = install(tmp_path / "environment", wheel)
    try_every_game(tomlplay, tmp_path)
    try_every_command(tomlplay, tmp_path, display)
