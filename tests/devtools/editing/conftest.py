import pytest

from support.editing import Desk


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)
