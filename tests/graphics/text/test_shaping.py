"""Text in a game's own fonts. At a size of 1000, widths are in the fonts' own units."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.typefaces import arabic, font, hebrew
from tomlplay import fonts
from tomlplay.graphics.text import system
from tomlplay.graphics.text.lines import whole_and_levels
from tomlplay.testing import load

FILES = {
    "arabic.ttf": arabic(),
    "hebrew.ttf": hebrew(),
    "hindi.otf": font("कताब", 600, marks="\u093f\u094d", cff=True),
    "light.ttf": font("一二", 900),
    "heavy.ttf": font("一二", 950, weight=700),
}
LATIN = font(
    "AVfi()1",
    forms=(("fi", 700),),
    features="feature kern {pos u0041 u0056 -80;} kern; feature liga {sub u0066 u0069 by fi;} liga;",
)
GAME = "theme.heading_font = 'latin.ttf'\n[scenes.play]\n[game.fallback_fonts]\n" + "\n".join(
    f"{name.split('.')[0]} = '{name}'" for name in FILES
)


@pytest.fixture(scope="module", autouse=True)
def font_set():
    plan = load(GAME, files=FILES | {"latin.ttf": LATIN}).plan
    with plan.fonts.in_use():
        yield plan.fonts


def width(line, name="regular"):
    return fonts.text_width(line, name, 1000)


def order(font_set, line):
    """The characters of a line's glyphs, from left to right."""
    return "".join(line[glyph.start] for glyph in font_set["regular"].glyphs(*whole_and_levels(line)))


def test_a_shipped_font_is_kerned_and_has_its_ligatures():
    assert [width(line, "latin.ttf") for line in ("VA", "AV", "fi")] == [1000, 920, 700]


def test_arabic_letters_join_across_their_marks_but_not_across_a_non_joiner():
    assert [width(line) for line in ("ب", "ببب", "بَب", "ب\u200cب")] == [500, 600, 400, 1000]


def test_a_hindi_vowel_goes_before_its_consonant(font_set):
    face = font_set.typeface("hindi.otf")
    assert [glyph.id for glyph in font_set["regular"].glyphs("कि", None)] == [face.glyph_of(each) for each in "िक"]


def test_brackets_are_mirrored_in_right_to_left_text(font_set):
    line = "א(ב)"
    assert font_set["regular"].glyphs(*whole_and_levels(line))[0].id == font_set["regular"].main.glyph_of("(")


def test_a_wrapped_line_keeps_the_direction_of_its_paragraph(font_set):
    lines = fonts.wrap("אבגדהו אב one גד!", 5000, size=1000)
    assert lines == ["אבגדהו אב", "one גד!"]
    assert order(font_set, lines[1]) == "!דג one" and fonts.is_right_to_left(lines[1])
    assert order(font_set, "one גד!") == "one דג!"


def test_a_word_goes_whole_to_the_font_that_has_all_of_it():
    assert width("AVE", "latin.ttf") == width("AVE")
    assert width("VA AVE", "latin.ttf") == 1500 + width("AVE")


def test_a_word_that_no_one_font_has_is_shared_out():
    assert width("Aאب", "latin.ttf") == 1500


def test_a_font_of_emoji_sets_keycaps_and_what_asks_for_it_but_no_digits_or_spaces():
    files = {"emoji.ttf": font("1©\u20e3", 2000, color=(1, 0, 0, 1)), "own.ttf": font("a©")}
    text = "theme.font = 'own.ttf'\ngame.fallback_fonts.emoji = 'emoji.ttf'\n[scenes.play]"
    digit = width("1")
    with load(text, files=files).plan.fonts.in_use():
        lines = "1", "©", "©\ufe0f", "1\ufe0f\u20e3 a"
        assert [width(line, "own.ttf") for line in lines] == [digit, 500, 2000, 5000]
        assert width("1", "emoji.ttf") == digit


def test_bold_text_takes_a_bold_fallback():
    assert [width("一", name) for name in ("regular", "bold", "display")] == [900, 950, 950]


def test_carets_run_leftward_in_hebrew_and_divide_a_ligature():
    assert fonts.carets("אָב", size=1000) == ({0: 1000, 2: 500, 3: 0}, 1000)
    assert fonts.carets("fi", "latin.ttf", 1000) == ({0: 0, 1: 350, 2: 700}, 700)
    assert fonts.carets("Aאב", "latin.ttf", 1000) == ({0: 0, 1: 500, 2: 1000, 3: 500}, 1500)


def test_the_first_letters_are_whole_and_keep_the_width_of_their_line():
    assert [fonts.first_letters("किताब", length) for length in range(4)] == ["", "", "कि", "कि"]
    assert width(fonts.first_letters("ببب", 1)) == 600


def test_a_font_of_the_system_draws_but_takes_no_part_in_layout(font_set, monkeypatch):
    wide = load("theme.font = 'a.ttf'\n[scenes.play]", files={"a.ttf": font("ก", 1332)}).plan.fonts.typeface("a.ttf")
    monkeypatch.setattr(system, "face_for", lambda text: wide)
    (glyph,) = font_set["regular"].glyphs("ก", None, as_drawn=True)
    assert (width("ก"), glyph.face, glyph.scale) == (666, wide, 0.5)


@given(
    st.text("AVfi بَتאב1(一。कि्\u200d\xad\t", max_size=40), st.floats(0, 4000), st.sampled_from(["regular", "latin.ttf"])
)
def test_shaped_lines_fit_and_lose_no_letter(text, room, name):
    lines = fonts.wrap(text, room, name, 1000)
    assert "".join("".join(lines).split()) == "".join(text.split())
    assert all(len(fonts.letters(line.lstrip())) <= 1 or width(line, name) <= room + 1e-3 for line in lines)
