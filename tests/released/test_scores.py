"""The scores that a release stored for each of its bundled games."""

import shutil
from pathlib import Path

import pytest

from support.stages import Desk
from tomlplay.base.limits import Limits
from tomlplay.player.launcher.catalog import list_catalog
from tomlplay.testing import Played
from tomlplay.userdata import PlayerSettings


@pytest.mark.parametrize(
    ("name", "best", "clicks", "shown"),
    [
        ("pixel-run", 510, [], {"Best time 15.0 s", "Earlier best: 510"}),
        ("nexus-defense", 321, [], {"Earlier best: 321"}),
        ("snake", 17, ["All games"], {"Ada", "17"}),
        ("breakout", 870, [], {"870"}),
        ("asteroids", 940, [], {"940"}),
        ("platformer", 650, [], {"650"}),
        ("swarm", 777, ["Earlier"], {"777"}),
    ],
)
def test_the_launcher_and_the_game_still_show_them(name, best, clicks, shown, home):
    shutil.copytree(Path(__file__).parent / "0.1.0" / "scores-home", home, dirs_exist_ok=True)
    [entry] = [entry for entry in list_catalog(PlayerSettings(), Limits()) if entry.name == name]
    entry.read()
    assert entry.best == best
    with Desk.playing(name, reload=False) as desk:
        game = Played(desk.game)
        for label in ["Best scores", *clicks]:
            game.click(label).step(2)
        assert shown <= set(game.text)
