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


def test_labels_on_entities_keep_no_texts_of_earlier_frames():
    game = play("""
    prefabs.bat = { position = "{random_point()}", vars.hp = "{random(0, 1000)}" }
    [scenes.play]
    spawn.bat = 200
    rules.heal = { on = "tick", each = "bat", do = "bat.hp += 1" }
    ui.health = { each = "bat", text = "hp {bat.hp}", position = "{bat.position}" }
    """)
    held = []
    for _ in range(30):
        game.step().canvas()
        held.append(sum(map(len, game.game.run.memory._working.values())))
    assert max(held) <= 2 * 200
