"""A player's folder as a release left it."""

import shutil
from pathlib import Path

import pytest

from support.stages import Desk
from tomlplay.base.limits import Limits
from tomlplay.player.launcher.catalog import read_catalog
from tomlplay.playing import Ranking
from tomlplay.userdata import PlayerSettings

RELEASE = Path(__file__).parent / "0.1.0"
KEEPER = RELEASE / "games" / "keeper"


@pytest.fixture(autouse=True)
def _released_home(home):
    shutil.copytree(RELEASE / "home", home, dirs_exist_ok=True)


def test_settings_open(home):
    settings = PlayerSettings(home)
    assert [settings.volume(channel) for channel in ("master", "music", "effects")] == [0.75, 0.25, 1]
    assert settings.muted and settings.fullscreen and not settings.notices
    assert settings.has_consent(Path("/games/herd/herd.py"), "ab" * 32)
    [entry] = [entry for entry in read_catalog(settings, Limits()) if entry.name == "pixel-run"]
    assert entry.enabled == ["shield", "banana-storm"]


def test_a_bundled_game_has_its_records_keys_and_save():
    assert {entry.name: entry.best for entry in read_catalog(PlayerSettings(), Limits())}["pixel-run"] == 520
    with Desk.playing("pixel-run", reload=False) as desk:
        assert desk["best_time"] == 202 / 60
        assert desk.game.run.input.bindings["left"] == ("j",)
        desk.tap("f9")
        assert (desk.game.world.scene.name, desk.game.run.tick) == ("play", 202)


def test_a_players_own_game_has_its_records_keys_and_saves():
    with Desk.playing(KEEPER, reload=False) as desk:
        stored = [desk[name] for name in ("runs", "player_name", "brave", "home", "camped", "best_score()")]
        assert stored == [3, "Zoë", True, (3, 4.5), True, 60]
        assert desk.game.run.input.bindings["earn"] == ("e", "pad-a")
        assert desk.game.world.store.rows(Ranking("fastest", "duration", highest_first=False)) == [
            {"name": "Zoë", "score": 40, "duration": 47 / 60, "date": "2027-01-02 17:30", "runs": 1},
            {"name": "Zoë", "score": 60, "duration": 69 / 60, "date": "2027-01-02 17:30", "runs": 2},
        ]
        desk.tap("b")
        assert desk["score"] == 50
        desk.tap("f9")
        assert desk["score"] == 60


@pytest.mark.parametrize(("order", "best"), [({"mods": ["rich"]}, 1020), ({"sets": ["vars.score=500"]}, 530)])
def test_so_has_a_changed_game(order, best):
    with Desk.playing(KEEPER, reload=False, **order) as desk:
        assert (desk["runs"], desk["best_score()"]) == (2, best)
        desk.tap("f9")
        assert desk["score"] == best
