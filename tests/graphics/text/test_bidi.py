"""Capitals stand for Hebrew letters. The expected orders are from left to right."""

import pytest

from tomlplay.graphics.text.bidi import levels_of, line_levels, visual_order

TO_HEBREW = str.maketrans("ABCDEF", "אבגדהו")


def displayed(text):
    line = text.translate(TO_HEBREW)
    order = visual_order(line_levels(line, levels_of(line)))
    return "".join(text[index] for index in order if text[index].isprintable())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ABC DEF!", "!FED CBA"),
        ("one ABC DEF two", "one FED CBA two"),
        ("AB 1,234.5 CD", "DC 1,234.5 BA"),
        ("AB 25% CD", "DC 25% BA"),
        ("AB 1-2", "1-2 BA"),
        ("ب 1-2", "2-1 ب"),  # after Arabic letters, a minus does not join numbers
        ("AB book(s)", "book(s) BA"),
        ("AB(CD[&ef]!)gh", "gh)!]ef&[DC(BA"),  # shaping mirrors the brackets
        ("a AB(CD) e", "a )DC(BA e"),
        ("\u2068AB\u2069: 3 points", "BA: 3 points"),
        ("\u200eAB\u200e: 3", "BA: 3"),
        ("a \u202ebcd\u202c e", "a dcb e"),
        ("\u200fone two!", "!one two"),
        ("AB one  ", "  one BA"),
        ("a AB\tCD", "a BADC"),
    ],
)
def test_order(text, expected):
    assert displayed(text) == expected


def test_text_that_runs_one_way_needs_no_levels():
    assert levels_of("Año 1, 中文 (ok)") is None


def test_nesting_stops_at_the_limit():
    assert max(levels_of("\u2067\u2066" * 200 + "a").each) == 126
