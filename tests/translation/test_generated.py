"""Random code that makes texts of texts."""

import random
from contextlib import suppress

from support.games import rule
from support.translating import latin_lines, pseudo_translator
from tomlplay import Fault
from tomlplay.testing import load, play

GAME = """
vars = { a = "One", b = "Two", n = 0, items = ["Item"], table = { key = "Key" } }
scenes.play.ui.a.text = "{a} | {b}"
"""
ATOMS = ["'Red fox: runs, fast'", "'Blue'", "f'{n} eggs'", "'up # down'", "items[n % len(items)]", "table.key"]
WHOLE = ["({x}).upper()", "({x}).lower()", "({x} if n % 2 == 0 else {y})", "' / '.join([{x}, {y}])", "', '.join(items)"]
CUTTING = [
    "({x} + {y})", "({x}).strip()", "({x})[1:]", "({x})[:n]", "({x}).split(': ')[0]", "({x}).replace('#', {y})",
    "({x}).replace('e', 'ee')", "', '.join(({x}).split())", "a", "b",
]  # fmt: skip


def game_of(seed, forms, targets):
    dice = random.Random(seed)

    def text(depth):
        return dice.choice(forms).format(x=text(depth - 1), y=text(depth - 1)) if depth else dice.choice(ATOMS)

    lines = [dice.choice(targets).format(text(dice.randint(0, 3))) for _ in range(5)]
    loaded = load(GAME + rule(do=["n += 1", *lines]))
    game = play(loaded)
    game.game.show_in(pseudo_translator(loaded), for_input=False)
    return game


def test_texts_that_stay_whole_are_all_translated():
    for seed in range(20):
        game = game_of(seed, WHOLE, ["a = {}", "b = {}", "items.append({})", "table.key = {}"])
        assert latin_lines(game.step(2).game) == set(), seed


def test_the_analysis_ends_however_edits_feed_each_other():
    shown = 0
    for seed in range(20):
        game = game_of(seed, WHOLE + CUTTING, ["a = {}", "b = {}", "items.append({})", "table.key = {}"])
        with suppress(Fault):  # a text has grown past its limit
            shown += "|" in " ".join(game.step(2).text)
    assert shown >= 15
