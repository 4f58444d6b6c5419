"""What the scalar back end takes out of loops, or keeps as ints, changes no result and no fault."""

import random
from collections import Counter

import pytest

from support.comparing import compare_with_naive
from support.games import pointed_at, rule
from tomlplay import Fault
from tomlplay.testing import play

GAME = "vars = { n = 0, wide = 2, log = [], texts = [], nums = [3, 0, 2, 1], big = [1e308, 1e308, 1] }\n"


def after(do):
    return play(GAME + rule(on="start", do=do))


def fault_of(do):
    with pytest.raises(Fault) as caught:
        after(do)
    return caught.value


@pytest.mark.parametrize("ending", ["", "break", "return", "n = nums[99]"])
def test_a_total_that_overflows_is_the_fault_however_its_loop_ends(ending):
    do = f"total = 0\nfor x in big:\n    total += x\n    if x == 1:\n        {ending or 'pass'}\nn = total"
    fault = fault_of(do)
    assert "too large" in fault.message and pointed_at(fault).startswith("total += x")


def test_an_index_that_overflows_is_not_called_a_fraction():
    assert "too large" in fault_of("for x in big:\n    n = nums[x * wide + 1]").message
    assert "whole number, but this is 0.5" in fault_of("for x in nums:\n    n = nums[1 / wide]").message


def test_a_sum_is_worked_out_again_after_its_local_changes():
    do = """
at = nums[1]
for turn in range(2):
    log.append(nums[at + 1])
    for inner in range(2):
        log.append(nums[at + 1])
        if inner == 0:
            at += 1
    log.append(nums[at + 1])
"""
    assert after(do)["log"] == [0, 0, 2, 2, 2, 2, 1, 1]


def test_a_var_is_read_again_in_a_loop_whose_action_changes_it():
    game = GAME + "actions.grow = 'for x in nums:\\n    wide += 1'\n".replace("'", '"')
    game += rule(on="start", do="for x in range(3):\n    log.append(wide)\n    grow()")
    assert play(game)["log"] == [2, 6, 10]


def test_a_loop_keeps_to_what_its_list_held_when_another_name_changes_it():
    do = "mine = [1, 2, 3]\nsame = mine\nfor x in mine:\n    same.append(x)\nlog = mine"
    assert after(do)["log"] == [1, 2, 3, 1, 2, 3]


def test_whole_numbers_that_grow_round_as_all_numbers_do():
    do = "a = 1\nb = 1\nfor turn in range(90):\n    a, b = b, a + b\n    n = nums[b % 4]\nlog = list([a % 1000, n])"
    a = b = 1.0
    for _ in range(90):
        a, b = b, a + b
    assert after(do)["log"] == [a % 1000, [3, 0, 2, 1][int(b % 4)]]


def test_numbers_read_the_same_in_a_loop_as_outside():
    numbers = ["0 * -wide", "-7", "0.25", "1e15", "1e16", "-1e16", "1e300"]
    outside = after("\n".join(f"texts.append(f'{{{each}}}')" for each in numbers))["texts"]
    assert after(f"for x in [{', '.join(numbers)}]:\n    texts.append(f'{{x}}')")["texts"] == outside
    assert outside[:5] == ["0", "-7", "0.25", "1000000000000000", "1e+16"]


def arithmetic(chance):
    """A few locals in nested loops, with sums that recur, and numbers near the ends of what floats hold."""

    def value(depth=2):
        if depth and chance.random() < 0.6:
            sign = chance.choice(["+", "+", "-", "*", "//", "%"])
            return f"({value(depth - 1)} {sign} {chance.choice('237') if sign in '//%' else value(depth - 1)})"
        if chance.random() < 0.15:
            return f"nums[{chance.choice(recurring)} % 4]"
        rare = ["wide", "0.5", "99", "3037000499", "9007199254740991", "1e308"]
        return chance.choice(rare if chance.random() < 0.12 else ["a", "b", "c", "1", "2", *recurring])

    def block(depth):
        for _ in range(chance.randint(2, 4)):
            name = chance.choice("abc")
            if depth and chance.random() < 0.4:
                heads = [
                    f"for {name} in range(3)",
                    f"for {name} in nums",
                    f"for a, {chance.choice('bc')} in enumerate(nums)",
                ]
                yield chance.choice([*heads, f"if {value(1)} > {value(1)}"]) + ":"
                yield from (f"    {line}" for line in block(depth - 1))
                continue
            yield chance.choice(
                [
                    f"{name} = {value()}",
                    f"{name} += {value(1)}",
                    f"total{depth} -= {value()}",
                    f"log.append({value()})",
                    f"nums[{name} % 4] += 1",
                    f"wide = {value(1)} % 5",
                    f"if {value(1)} > 40:\n" + "    " * (4 - depth) + chance.choice(["break", "continue"]),
                ]
            )

    recurring = ["(a + 1)", "(b * 2)", "((a + c) // 2)"]
    start = ["a, b, c = 0, 1, 2", "total0, total1, total2 = 0, 0, 0", "for turn in range(12):"]
    return "\n".join([*start, *(f"    {line}" for line in block(2)), "log += [a, b, c, total0, total1, total2]"])


def test_generated_arithmetic_agrees_with_the_naive_interpreter():
    head = GAME + "game.tick_rate = 60\nprefabs = {}\nformulas = {}\nscenes.play.spawn = {}\n"
    games = (head + rule(do=arithmetic(random.Random(seed))) for seed in range(60))
    assert Counter(compare_with_naive(text, 40_000, 1) for text in games)["finished"] >= 30
