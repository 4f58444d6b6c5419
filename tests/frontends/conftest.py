import pytest

from tomlplay.frontends.desktop.offscreen import Offscreen


@pytest.fixture(scope="session")
def assets(tmp_path_factory):
    return tmp_path_factory.mktemp("assets")


@pytest.fixture(scope="session")
def offscreen(headless_gl, assets):
    """Also settles that pyglet runs without a display in this process."""
    with Offscreen(assets.joinpath) as opened:
        yield opened
