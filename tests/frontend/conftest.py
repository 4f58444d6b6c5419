import pytest

from tomlplay.core.faults import Fault
from tomlplay.frontend import Offscreen


@pytest.fixture(scope="session")
def assets(tmp_path_factory):
    return tmp_path_factory.mktemp("assets")


@pytest.fixture(scope="session")
def offscreen(assets):
    """Also settles that pyglet runs without a display in this process."""
    try:
        opened = Offscreen(assets.joinpath)
    except Fault as fault:
        pytest.skip(fault.message)
    with opened:
        yield opened
