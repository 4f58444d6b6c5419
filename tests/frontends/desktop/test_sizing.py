import pytest

from tomlplay.frontends.desktop.sizing import Sizing
from tomlplay.userdata import WindowSize

LAUNCHER, GAME, INSPECTED, MONITOR = (1100, 700), (800, 600), (1200, 600), (1920, 1200)


def sizing(folder=None, shape=LAUNCHER, monitor=MONITOR):
    return Sizing(shape, monitor, 1, WindowSize(folder))


def test_the_players_size_outlasts_games_the_inspector_and_the_program(tmp_path):
    with WindowSize(tmp_path) as stored:
        window = Sizing(LAUNCHER, MONITOR, 1, stored)
        assert window.follow(LAUNCHER, (1300, 750)) == (1300, 750)
        window.take_up(GAME)
        assert window.follow(GAME, (1300, 750)) == (1300, 750)
        assert window.follow(INSPECTED, (1300, 750)) == (1500, 750)
        window.take_up(LAUNCHER)
        assert window.follow(LAUNCHER, (1500, 750)) == (1300, 750)
    assert sizing(tmp_path, GAME).size == (1300, 750)
    assert sizing(tmp_path, monitor=(1024, 600)).size == (1024, 600)


def test_a_window_that_was_never_resized_opens_at_each_games_own_size(tmp_path):
    with WindowSize(tmp_path) as stored:
        window = Sizing(LAUNCHER, MONITOR, 1, stored)
        assert [window.follow(LAUNCHER, size) for size in (LAUNCHER, (0, 0))] == [LAUNCHER, (0, 0)]
    assert [sizing(tmp_path, shape).size for shape in (GAME, (160, 144))] == [GAME, (160, 144)]


def test_a_window_is_kept_from_getting_too_small_unless_the_system_insists():
    window = sizing()
    assert [window.follow(LAUNCHER, (100, 500)) for _ in range(3)] == [(720, 500), (100, 500), (100, 500)]


@pytest.mark.parametrize("text", ["", "format = 1\n[size]\nwidth = -4\nheight = 'tall'\n[end]\n"])
def test_a_damaged_file_gives_the_usual_size(tmp_path, text):
    (tmp_path / "window.toml").write_text(text)
    assert sizing(tmp_path).size == LAUNCHER
