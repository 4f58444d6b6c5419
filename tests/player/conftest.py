import pytest

from support.stages import BOX


@pytest.fixture
def main(tmp_path):
    """The main file of a small game."""
    (tmp_path / "box").mkdir()
    path = tmp_path / "box" / "game.toml"
    path.write_text(BOX, encoding="utf-8")
    return path
