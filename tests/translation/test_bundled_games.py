"""tests/soaks/test_translation.py also plays each game to its end."""

from contextlib import suppress

import pytest

from support.sample import BUNDLED_GAMES, bundled
from support.translating import latin_lines, pseudo_translator
from tomlplay import Fault
from tomlplay.testing import play


@pytest.mark.parametrize("name", BUNDLED_GAMES)
def test_no_text_of_any_scene_is_missed(name):
    translator = pseudo_translator(loaded := bundled(name))
    scenes, missed, seen = [name for name, it in loaded.plan.scenes.items() if not it.abstract], set(), 0
    for scene in scenes:
        game = play(loaded)
        game.game.show_in(translator, for_input=False)
        with suppress(Fault):  # a scene may need what only play leads up to
            missed |= latin_lines(game.do(f"push({scene})").step(2).game)
            seen += 1
    assert missed == set()
    assert seen >= 0.7 * len(scenes)
