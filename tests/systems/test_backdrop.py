import pytest

from support.drawn import sprites
from tomlplay.testing import play


def test_the_games_background_does_not_cover_the_scene_under_a_pushed_one():
    game = play("""
        background = { color = "#102030", image = "snake/menu.png" }
        scenes = { play = {}, menu = {}, dim.background.color = "#00000080" }""")
    canvas = game.do("push(menu)").do("push(dim)").canvas()
    assert canvas.background == 0x102030FF
    shown = [(sprite["image"], sprite["color"], sprite["width"]) for sprite in sprites(canvas)]
    assert shown == [("snake/menu.png", 0xFFFFFFFF, 800), ("", 0x80, 800)]


@pytest.mark.parametrize(
    ("layer", "left", "top"),
    [
        ("", 0, 0),
        ("parallax = 0", 1000, 2000),
        ("parallax = [0.25, 1], offset = [5, 6]", 755, 6),
        ("align = 'bottom', scale = 2", 0, 2600 - 1024),
        ("scroll = [30, 0]", 30, 0),
        ("tile = 'both'", 512, 1536),
    ],
)
def test_a_layer_lies_where_its_keys_say(layer, left, top):
    game = play(f"""
        [scenes.play]
        size = 5000
        camera.position = [1400, 2300]
        background.layers.ground = {{ {layer + "," if layer else ""} image = "swarm/ground.png" }}""")
    (sprite,) = sprites(game.step(60).canvas())
    width, height = sprite["width"] * sprite["scale"], sprite["height"] * sprite["scale"]
    assert (sprite["x"] - width / 2, sprite["y"] - height / 2) == (left, top)
    assert not sprite["repeat"] or (left + width >= 1800 and top + height >= 2600)
