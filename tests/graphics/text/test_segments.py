"""Clusters and line breaks. Both take short cuts, which are held to uniseg's plain answers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from uniseg.graphemecluster import grapheme_clusters
from uniseg.linebreak import line_break_breakables

from tomlplay import fonts
from tomlplay.graphics.text.breaks import Breaks


@given(st.text("a\r\n\u0301\u200d\ufe0f👩🏽🇪🇸क्षि\u093c\u0600각각ำ", max_size=12))
def test_letters_are_grapheme_clusters(text):
    assert fonts.letters(text) == list(grapheme_clusters(text))


@given(st.text("ab é1,.-\"'()$%/!?“”«»—\xa0\xad中。「」っーא가", min_size=2, max_size=10))
def test_breaks_are_unicodes(text):
    breaks, expected = Breaks(text, range(len(text) + 1)), list(line_break_breakables(text))
    assert [breaks.allows(place) for place in range(1, len(text))] == expected[1:]


@pytest.mark.parametrize(
    ("text", "ems", "lines"),
    [
        ("一二三四。五", 4, ["一二三", "四。五"]),
        ("一二三「四五」", 4, ["一二三", "「四五」"]),
        ("一二三ちょっと", 4, ["一二三", "ちょっと"]),
        ("一二三Space键", 4, ["一二三", "Space键"]),
        ("一二\u3000三", 2, ["一二", "三"]),
        ("a well-known", 4, ["a well-", "known"]),
        ("got 10\xa0000\xa0g", 4, ["got", "10\xa0000\xa0g"]),
        ("ici oui !", 2.6, ["ici", "oui !"]),
        ("Dampf\xadschiff", 4, ["Dampf\xad", "schiff"]),
        ("👩\u200d👧🇪🇸", 0.5, ["👩\u200d👧", "🇪🇸"]),
        ("มานี\u200bมีตา", 3, ["มานี\u200b", "มีตา"]),
        ("กกเกา", 2.1, ["กก", "เกา"]),
        ("one\u2028two", 99, ["one", "two"]),
    ],
)
def test_wrapping(text, ems, lines):
    assert fonts.wrap(text, ems * 20) == lines


def test_a_soft_hyphen_shows_only_at_the_end_of_a_line():
    assert fonts.text_width("Dampf\xad") == fonts.text_width("Dampf-")
    assert fonts.text_width("Dampf\xadschiff") == fonts.text_width("Dampfschiff")


def test_a_word_that_may_not_be_broken_overflows_alone():
    assert fonts.wrap("a enormous b 一二三", 41, break_words=False) == ["a", "enormous", "b 一", "二三"]
