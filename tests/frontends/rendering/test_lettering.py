"""How a game's own fonts are drawn."""

import numpy as np
import pytest

from support.typefaces import SQUARES, arabic, font
from tomlplay.testing import play

FILES = {"pixel.ttf": font("L", outline=SQUARES), "arabic.ttf": arabic(), "red.ttf": font("★", color=(1, 0, 0, 1))}


def game_with(label, more=""):
    text = f"game.size = [90, 60]\n{more}\nscenes.play.ui.a = {{ {label} }}"
    return play(text, files=FILES)


def colors(image):
    return {color for _, color in image.getcolors(1 << 16)}


@pytest.mark.parametrize("scale", [1, 1.37, 20])
def test_a_pixel_font_has_no_soft_edges(offscreen, scale):
    label = "text = 'LLL', font = 'pixel.ttf', font_size = 16, offset = [0.3, 0.4], color = 'white', outline = 1"
    image = offscreen.render(game_with(label + ", outline_color = 'red'").canvas(), scale)
    assert colors(image) == {image.getpixel((0, 0)), (255, 255, 255), (255, 0, 0)}


def test_each_square_of_a_pixel_font_is_as_large_as_the_others(offscreen):
    image = offscreen.render(game_with("text = 'L', font = 'pixel.ttf', font_size = 16, color = 'white'").canvas())
    assert np.count_nonzero(np.asarray(image)[..., 0] == 255) == 8 * 2 * 2


def test_a_pixel_font_stays_sharp_on_a_sprite_that_turns_and_grows(offscreen):
    sprite = "text = 'L', font = 'pixel.ttf', font_size = 16, color = 'white', size = 200, angle = 20, scale = 1.3"
    game = game_with("text = ''", f"prefabs.card.sprite = {{ {sprite} }}\nscenes.play.spawn.card.position = [45, 30]")
    assert colors(offscreen.render(game.canvas())) == {(0, 0, 0), (255, 255, 255)}


def test_revealed_letters_appear_from_the_right_and_never_change(offscreen):
    game = game_with("text = 'تبت بتب', font = 'arabic.ttf', reveal = 60, anchor = 'center'")
    frames = [np.asarray(offscreen.render(game.step().canvas()))[..., 0].astype(int) for _ in range(7)]
    starts = [np.flatnonzero((frame > 100).any(axis=0))[0] for frame in frames]
    assert starts == sorted(starts, reverse=True) and len(set(starts)) == 6
    assert all((frame <= frames[-1]).all() for frame in frames)


def test_a_glyph_with_colours_keeps_them(offscreen):
    image = offscreen.render(game_with("text = '★', font = 'red.ttf', color = 'blue', font_size = 30").canvas())
    assert (255, 0, 0) in colors(image) and (0, 0, 255) not in colors(image)
