"""What a plugin's painter gives the canvas is either refused at its own line, or drawn."""

import inspect

import pytest

from support.stages import Desk, edit
from tomlplay import Fault
from tomlplay.graphics.canvas import Canvas
from tomlplay.graphics.checked_canvas import CheckedCanvas
from tomlplay.testing import play

PLUGIN = """
import numpy as np
from tomlplay.drawing import *

xs = np.arange(5.0)

def paint(world, canvas):
    {}

def plugin(app):
    app.add_painter(paint)
"""


def painted(line):
    return play('game.plugins = ["mine.py"]\n[scenes.play]', files={"mine.py": PLUGIN.format(line)}).canvas()


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("canvas.sprites(xs, xs, color='khakki')", "did you mean 'khaki'?"),
        ("canvas.sprites(xs[:3], 0, color=(255, 200, 0))", "0xRRGGBBAA"),
        ("canvas.sprites(xs, xs[:3])", "'x' has 5, 'y' has 3"),
        ("canvas.sprites(np.zeros((2, 2)), 0)", ".ravel()"),
        ("canvas.sprites(0, 0, image=np.zeros((4, 4, 4)))", "for a picture canvas.pixels"),
        ("canvas.sprites(xs, 0, image=xs.astype(int), names=['a.png'])", "there are 1, but go from 0 to 4"),
        ("canvas.sprites(xs, 0, order=xs > 1)", "np.flatnonzero(mask)"),
        ("canvas.sprites(0, 0, colour=1)", "unexpected keyword argument 'colour'"),
        ("canvas.sprites(0, 0, x=1)", "multiple values for argument 'x'"),
        ("canvas.text(5, 0, 0)", "'text' of canvas.text: it takes a str"),
        ("canvas.text('a', xs, 0)", "make a call for each"),
        ("canvas.text('a', 0, 0, align='centre')", "did you mean 'center'?"),
        ("canvas.pixels(xs, 0, 0, 8, 8)", "rows of colours"),
        ("with canvas.clip(0, 0, np.nan, 5): pass", "cannot be NaN"),
        ("with canvas.following(xs, xs, xs): canvas.text('a', 0, 0)", "arrays of 5"),
        ("canvas.background = (0, 0, 0)", "takes a colour"),
        ("canvas.backround = 0", "did you mean 'background'?"),
        ("canvas.view = View((0, 0, 5, 5))", "takes a Rect"),
    ],
)
def test_a_bad_argument_is_a_fault_at_the_painters_line(line, said):
    with pytest.raises(Fault, match="the plugin 'mine' failed in its painter 'paint'") as caught:
        painted(line)
    assert said in str(caught.value)
    assert line in caught.value.place.excerpt()


def test_a_bad_argument_pauses_a_window_until_it_is_mended(tmp_path):
    (tmp_path / "game.toml").write_text('game.plugins = ["mine.py"]\n[scenes.play]')
    (tmp_path / "mine.py").write_text(PLUGIN.format("canvas.text('Hello', 0, 0, color=(1, 2, 3))"))
    with Desk.playing(tmp_path, allow_plugins=True) as desk:
        desk.frames(2)
        assert "The game has stopped at a fault" in desk.text and desk["time"] == 0
        edit(tmp_path / "mine.py", "(1, 2, 3)", "'khaki'")
        desk.until(lambda: desk.text.startswith("Hello") and desk["time"] > 0)


def test_colours_are_spelt_as_in_toml_and_lists_serve_as_arrays():
    canvas = painted(
        "canvas.lines([0, 2], 0, [4, 6], 0, color=['khaki', 0xFF0000FF]); canvas.background = 'Dark Red'; "
        "canvas.sprites(xs[:2], 0, color=np.where(xs[:2], '#f80', 'red')); canvas.text('a', 0, 0, color='#0f08'); "
        "canvas.sprites(xs[:1], 0, color=np.int32([255]) << 24 | 255)"
    )
    lines, named, text, shifted = canvas.drawings[-1].in_field
    assert lines.values["x"].tolist() == [2, 4]
    assert [each.values["color"].tolist() for each in (lines, named, shifted)] == [
        [0xF0E68CFF, 0xFF0000FF],
        [0xFF0000FF, 0xFF8800FF],
        [0xFF0000FF],
    ]
    assert (text.color, canvas.background) == (0x00FF0088, 0x8B0000FF)


def test_every_public_method_is_checked():
    public = {name for name, member in vars(Canvas).items() if inspect.isfunction(member) and name[0] != "_"}
    assert public - vars(CheckedCanvas).keys() == {"begin_scene", "record"}  # the engine's own, and one that only calls
