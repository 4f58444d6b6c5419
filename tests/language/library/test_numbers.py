"""Numbers show as people write them, with halves going up as in `round`."""

import random
from decimal import ROUND_FLOOR, Decimal

import pytest

from support.games import rule
from tomlplay.drawing import number_text
from tomlplay.language.library.maths import FUNCTIONS
from tomlplay.testing import play


@pytest.mark.parametrize(
    ("number", "shown"),
    [
        (0.1 + 0.2, "0.3"),
        (1 / 3, "0.333333333"),
        (-2 / 3, "-0.666666667"),
        (0.9999999999, "1"),
        (99.9999999999, "100"),
        (1234567.891, "1234567.891"),
        (12345678.1 + 0.2, "12345678.3"),
        (1e14 + 0.5, "100000000000001"),
        (1e-7, "0.0000001"),
        (5e-10, "0.000000001"),
        (-5e-10, "0"),
        (-1e-300, "0"),
        (-0.0, "0"),
        (1e15, "1000000000000000"),
        (1e22, "1e+22"),
        (-(2.0**100), "-1.2676506e+30"),
        (float("inf"), "inf"),
        (7, "7"),
    ],
)
def test_with_no_format(number, shown):
    assert number_text(number) == shown


@pytest.mark.parametrize(
    ("number", "spec", "shown"),
    [
        (2.5, ".0f", "3"),
        (-2.5, ".0f", "-2"),
        (-0.5, ".0f", "0"),
        (0.25, ".1f", "0.3"),
        (0.125, ".2f", "0.13"),
        (1.005, ".2f", "1.01"),
        (-1.005, ".2f", "-1.00"),
        (-0.375, ".2f", "-0.37"),
        (0.0000005, "f", "0.000001"),
        (2.5, "03d", "003"),
        (-0.4, "d", "0"),
        (1234.5, ",d", "1,235"),
        (0.125, ".0%", "13%"),
        (0.145, ".0%", "15%"),
        (-0.005, ".0%", "0%"),
        (1250, ".1e", "1.3e+03"),
        (0.125, ".2g", "0.13"),
        (0.125, ".2", "0.13"),
        (1000.1 + 0.2, ",", "1,000.3"),
        (1e20, ",", "100,000,000,000,000,000,000"),
        (0.1 + 0.2, "*>+6", "**+0.3"),
        (-1e-12, "04", "0000"),
        (1e-7, "<10", "0.0000001 "),
    ],
)
def test_in_a_format(number, spec, shown):
    assert number_text(number, spec) == shown


def test_every_precision_rounds_the_written_decimal_half_up():
    draw = random.Random(1)
    for _ in range(3000):
        written, decimals = Decimal(draw.randint(-(10**7), 10**7) * 5).scaleb(-draw.randint(1, 6)), draw.randint(0, 5)
        step = Decimal(1).scaleb(-decimals)
        assert Decimal(number_text(float(written), f".{decimals}f")) == (written + step / 2).quantize(step, ROUND_FLOOR)


@pytest.mark.parametrize("number", [0.49999999999999994, 1.4999999999999998, -1.5000000000000002, 1e15 + 0.5, -7.5])
def test_a_whole_format_agrees_with_round(number):
    assert (
        float(number_text(number, ".0f")) == float(number_text(number, "d")) == FUNCTIONS["round"].operation.run(number)
    )


def test_a_game_shows_numbers_in_one_way_and_keeps_them_exact():
    game = play(
        """
        vars = { a = "{0.1 + 0.2}", half = 0.125, said = "" }
        prefabs.dot = { position = [50, 50], vars.n = "{a * (index + 1)}" }
        scenes.play.spawn.dot = 2
        [scenes.play.ui]
        note.text = "{a} {[a, -a / 1e12]} {[half, -half]:.2f}"
        tag = { each = "dot", text = "{dot.n}" }
        share = { type = "slider", var = "half", min = 0, max = 1 }
        amount = { type = "slider", var = "half", min = 0, max = 2 }
        """
        + rule(do=["said = f'{a} {a:>4}'", "print(a, [a, 1])", "rise(f'+{a}', [9, 9])"])
    ).step()
    assert sorted(game.state["text"]) == ["+0.3", "0.13", "0.3", "0.3 [0.3, 0] [0.13, -0.12]", "0.6", "13%"]
    assert (game["said"], game.outputs) == ("0.3  0.3", [("print", "0.3 [0.3, 1]")])
    assert game.state["vars"]["a"] == 0.1 + 0.2
