import pytest
from hypothesis import given
from hypothesis import strategies as st

from tomlplay.graphics import fonts


@pytest.mark.parametrize("font", fonts.FONTS)
def test_widths_agree_with_pillow(font):
    line = "Score: 1,234 (Zoë)"
    assert fonts.text_width(line, font, 20) == pytest.approx(fonts.face(font, 2000).getlength(line) / 100, abs=0.2)


def test_measure_takes_the_widest_line():
    assert fonts.measure("i\nwide", size=40) == (fonts.text_width("wide", size=40), 2 * fonts.line_height(40))


def test_a_loose_accent_and_control_characters_take_no_room():
    assert fonts.text_width("e\u0301\x1b\u202e") == fonts.text_width("é")


def test_every_font_can_show_greek_and_cyrillic():
    assert all(fonts.font_with(letter, font) for letter in "éßΩλЖя" for font in fonts.FONTS)
    assert fonts.font_with("中", "regular") is None
    assert fonts.text_width("中", size=30) == 30


def test_wrapping_breaks_at_spaces_and_keeps_empty_lines():
    width = fonts.text_width("one two")
    assert fonts.wrap("one two one two\n\none", width) == ["one two", "one two", "", "one"]


@given(st.text("aWi é\n中", max_size=80), st.floats(0, 300))
def test_wrapped_lines_fit_and_lose_no_letter(text, width):
    lines = fonts.wrap(text, width)
    assert "".join("".join(lines).split()) == "".join(text.split())
    assert all(len(line) <= 1 or fonts.text_width(line) <= width + 1e-3 for line in lines)
