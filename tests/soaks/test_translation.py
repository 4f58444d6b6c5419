"""Every bundled game, through the whole of its tests, in a pseudo-translation."""

import pytest

from support.sample import BUNDLED_GAMES
from support.translating import missed_in_tests
from tomlplay.runtime.load import load_game


@pytest.mark.parametrize("name", BUNDLED_GAMES)
def test_no_text_is_missed(name):
    assert missed_in_tests(load_game(name), every=10) == set()
