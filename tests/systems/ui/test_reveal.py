"""Typewriter text."""

import pytest

from tomlplay import Fault, fonts
from tomlplay.graphics.canvas import Text
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.persistence.state import hash_of
from tomlplay.testing import faults, play

TALE = """
vars = { line = "abcdefghijklmnopqrstuvwxyz", open = true, speed = 40 }
scenes.tale.ui.line = { text = "{line}", reveal = "{speed}", when = "open" }
"""


def test_letters_appear_at_their_speed():
    game = play(TALE)
    assert game.text == []
    assert game.step(15).text == ["abcdefghij"]
    assert not game.step(23)["text_revealed()"]
    assert game.step()["text_revealed('line')"]
    assert game.text == [game["line"]]


def test_a_speed_of_zero_shows_all():
    game = play(TALE, sets=["vars.speed=0"])
    assert (game.text, game["text_revealed()"]) == ([game["line"]], True)


def test_it_starts_again_when_the_text_changes_or_comes_back():
    game = play(TALE).step(60).do("line = 'abcdef'")
    assert not game["text_revealed()"]
    assert game.step(3).text == ["ab"]
    assert game.step(60).do("open = false").step().do("open = true").step(3).text == ["ab"]


def test_a_rule_finishes_text_that_it_has_just_set():
    game = play(TALE).do("line = 'new words'\nreveal_text()")
    assert game.step().text == ["new words"]


def test_a_rule_waits_for_it():
    rule = """scenes.tale.rules.next = { on = "start", do = ["wait_until(text_revealed())", "open = false"] }"""
    game = play(TALE + rule)
    assert game.step(39)["open"]
    assert not game.step()["open"]


def line_starts(game):
    texts = [item for item in game.canvas().drawings[-1].on_screen if isinstance(item, Text)]
    return [
        (text.x - text.align * fonts.text_width(line), text.top + number * fonts.line_height(20))
        for text in texts
        for number, line in enumerate(text.lines)
    ]


@pytest.mark.parametrize("align", ["left", "center", "right"])
def test_no_letter_moves_as_more_appear(align):
    label = f'text = "one two extraordinary\\nend", reveal = 60, width = 130, anchor = "center", align = "{align}"'
    game = play(f"scenes.tale.ui.line = {{ {label} }}")
    assert game.step(11).text == ["one two", "ext"]
    early = line_starts(game)
    assert early == [pytest.approx(start) for start in line_starts(game.step(60))]


def test_one_label_follows_another():
    game = play("""
    scenes.tale.ui.all.items.first = { text = "abc", reveal = 60 }
    scenes.tale.ui.all.items.second = { text = "def", reveal = 60, when = "text_revealed('first')" }
    """)
    assert game.step(5).text == ["abc", "de"]


def test_only_the_new_line_of_a_list_is_typed():
    game = play('vars.log = ["hit"]\nscenes.tale.ui.log.items.line = { each = "s in log", text = "{s}", reveal = 60 }')
    assert game.step(5).do("log.append('hit')").step().text == ["hit", "h"]


def test_a_snapshot_carries_on_from_the_same_letter():
    game, restored = play(TALE).step(10), play(TALE)
    restore(restored.game, take(game.game))
    assert restored.step(5).text == ["abcdefghij"]
    assert hash_of(restored.game) == hash_of(game.step(5).game)


def test_mistakes_are_explained():
    assert (
        "did you mean 'line'"
        in faults(TALE + """scenes.tale.rules.a = { on = "tick", do = "reveal_text('lin')" }""")[0].hint
    )
    assert "no use for `reveal`" in faults('scenes.a.ui.b = { text = "a", do = "pass", reveal = 9 }')[0].message
    with pytest.raises(Fault, match="cannot depend on whether it is revealed"):
        play('scenes.a.ui.b = { text = "a", reveal = 9, when = "not text_revealed()" }').step()
