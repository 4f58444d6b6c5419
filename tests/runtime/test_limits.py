"""A game may reach each limit, and gets a fault that names the place when it passes one."""

import pytest

from support.games import fault_within, only_error, rule, said
from tomlplay.base.limits import Limits
from tomlplay.testing import faults, play

CELLS = "vars = { n = 0, word = 'ab' }\nprefabs.cell.collider.size = 5\n"


@pytest.mark.parametrize(
    ("text", "line", "limit"),
    [
        (rule(do="spawn(cell, count=1e300)"), "spawn(", "2,000,000"),
        ("scenes.play.spawn.cell = 3000" + rule(each="cell", do="spawn(cell, count=1000)"), "spawn(", "2,000,000"),
        ("scenes.play.spawn.cell = '{2000001}'", "spawn.cell", "2,000,000"),
        ("scenes.play.spawn.cell = 300" + rule(each=["a=cell", "b=cell", "c=cell"], do="n += 1"), "", "20,000,000"),
        ("scenes.play.spawn.cell = 9000" + rule(on="touch(a=cell, b=cell)", do="n += 1"), "", "20,000,000"),
        (
            "scenes.play.spawn.cell = 5000"
            + rule(do="n = sum(count(b for b in cell if b.id * a.id > 3) for a in cell)"),
            "count(",
            "20,000,000",
        ),
        (rule(on="every(dt / 1001)", do="n += 1"), "every(", "1,000"),
        (rule(on="every(1e-320)", do="n += 1"), "every(", "1,000"),
        (rule(do="push(play)"), "push(", "32"),
        (rule(on="start", do="goto(play)"), "goto(", "32"),
        (rule(do="word += word"), "word +=", "10,000"),
        (rule(do="word = f'{word}{word}'"), "word =", "10,000"),
    ],
)
def test_passing_a_limit_while_running(text, line, limit):
    fault = fault_within(CELLS + text, 40)
    assert f"limit of {limit}" in said(fault)
    assert line in fault.place.excerpt()


def test_waiting_events_have_a_limit():
    text = rule("go", on="start", do="emit(split)") + rule(on="event(split)", do=["emit(split)", "emit(split)"])
    fault = fault_within(CELLS + text, 30)
    assert "limit of 2,000,000" in said(fault)
    assert "emit(split)" in fault.place.excerpt()


def test_a_game_may_reach_a_limit():
    game = play(CELLS + rule("a", on="every(dt / 1000)", do="n += 1") + rule("b", do="push(play)"))
    game.step(31)
    assert (game["n"], len(game.scenes)) == (31_000, 32)


def test_destroyed_entities_make_room_at_once():
    text = CELLS + "scenes.play.spawn.cell = 50" + rule(each="cell", do=["destroy(cell)", "spawn(cell)"])
    game = play(text, limits=Limits(entities=50))
    game.step(2)
    assert game["count(cell)"] == 50


def chain(length):
    return "".join(f'formulas.f{n} = "f{n + 1}"\n' for n in range(length - 1)) + f'formulas.f{length - 1} = "1"\n'


@pytest.mark.parametrize(
    ("within", "past", "limit"),
    [
        (chain(32) + rule(do="n = f0"), chain(33) + rule(do="n = f0"), "32"),
        (rule(do="n = " + "-" * 99 + "n"), rule(do="n = " + "-" * 101 + "n"), "100"),
        (rule(do=f"n = {'abs(' * 99}n{')' * 99}"), rule(do=f"n = {'abs(' * 101}n{')' * 101}"), "100"),
        (rule(do=f"n = max({'n, ' * 9990})"), rule(do=f"n = max({'n, ' * 10_001})"), "10,000"),
        (rule(do=f"word = '{'a' * 10_000}'"), rule(do=f"word = '{'a' * 10_001}'"), "10,000"),
        (rule(do="word = f'{n:100}'"), rule(do="word = f'{n:101}'"), "100"),
    ],
    ids=["formulas", "signs", "calls", "parts", "text", "format"],
)
def test_limits_on_loading(within, past, limit):
    play(CELLS + within).step()
    assert {f"limit of {limit}" in said(fault) for fault in faults(CELLS + past) if fault.severity == "error"} == {True}


def test_rules_that_heirs_multiply_past_the_limit_are_refused_before_any_is_compiled():
    rules = "".join(f"scenes.base.rules.r{n} = {{ on = 'tick', do = 'nonsense' }}\n" for n in range(3000))
    heirs = "".join(f"scenes.heir{n}.extends = 'base'\n" for n in range(3000))
    assert "with all that is inherited" in said(only_error("game.start = 'base'\n" + rules + heirs))


def test_formulas_cannot_form_a_cycle():
    error = only_error('formulas = { hen = "egg + 1", egg = "hen + 1" }\nscenes.play = {}')
    assert "hen" in said(error)
    assert "egg" in said(error)
