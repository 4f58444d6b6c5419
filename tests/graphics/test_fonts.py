from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageFont

from tomlplay.graphics import fonts
from tomlplay.graphics.text.typefaces import BUILT_IN


@pytest.mark.parametrize("font", fonts.FONTS)
def test_widths_agree_with_pillow(font):
    line = "Score: 1,234 (Zoë)"
    package, file = BUILT_IN[font]
    face = ImageFont.truetype(Path(import_module(package).font_directory, file), 1000)
    assert fonts.text_width(line, font, 1000) == sum(map(face.getlength, line))


def test_measure_takes_the_widest_line():
    assert fonts.measure("i\nwide", size=40) == (fonts.text_width("wide", size=40), 2 * fonts.line_height(40))


def test_a_loose_accent_and_control_characters_take_no_room():
    assert fonts.text_width("e\u0301\x1b\u202e") == fonts.text_width("é")


def test_a_word_that_the_display_font_cannot_write_is_bold_throughout():
    assert fonts.text_width("Dvořák", "display") == fonts.text_width("Dvořák", "bold")
    parts = fonts.text_width("Play ", "display") + fonts.text_width("Привет", "bold")
    assert fonts.text_width("Play Привет", "display") == pytest.approx(parts)


def test_a_letter_that_no_font_has_takes_the_same_room_on_every_machine():
    assert [fonts.text_width(text, size=1000) for text in ("中", "ب", "بَ")] == [1000, 666, 666]


def test_wrapping_breaks_at_spaces_and_keeps_empty_lines():
    width = fonts.text_width("one two")
    assert fonts.wrap("one two one two\n\none", width) == ["one two", "one two", "", "one"]


@given(st.text("aWi é\n中", max_size=80), st.floats(0, 300))
def test_wrapped_lines_fit_and_lose_no_letter(text, width):
    lines = fonts.wrap(text, width)
    assert "".join("".join(lines).split()) == "".join(text.split())
    assert all(len(line) <= 1 or fonts.text_width(line) <= width + 1e-3 for line in lines)
