import pytest

from tomlplay import Fault
from tomlplay.base.limits import Limits
from tomlplay.testing import play


def test_the_bars_of_one_picture_have_a_limit():
    bars = "".join(f'scenes.play.ui.bar{n} = {{ each = "dot", value = 1, max = 2 }}\n' for n in range(3))
    text = f"prefabs.dot = {{}}\nscenes.play.spawn.dot = 100\n{bars}"
    game = play(text, limits=Limits(pairs=300)).game
    for _ in range(2):  # each picture counts afresh
        game.paint()
    with pytest.raises(Fault, match="300 combinations") as caught:
        play(text, limits=Limits(pairs=299)).game.paint()
    assert "bar2" in caught.value.place.excerpt()
