"""Explanations show numbers as games do."""

from support import cli

GAME = """
vars = { a = 0.1, fuel = 0.5 }
scenes.play.rules.add = { on = "start", do = ["a += 0.2", "fuel = 2 / 3"] }
scenes.play.rules.never = { on = "tick", when = "a == 0.3 or fuel > 1", do = "fuel = 0" }
"""


def test_why_rounds_and_says_where_that_hides_a_difference(tmp_path):
    (game := tmp_path / "game.toml").write_text(GAME)
    assert "a = 0.3 (just over), fuel = 0.666666667\n" in cli("why", game, "never", "--tick", 1).stdout
    assert "0.5 -> 0.666666667," in cli("why", game, "fuel", "--tick", 1).stdout
