import pytest

from support.games import only_error, said


@pytest.mark.parametrize("key", ["scenes.play.size", "scenes.play.view.size", "game.size"])
def test_a_size_that_reads_faulty_data_gives_that_fault_alone(key):
    error = only_error(f'data.sides = [1, {{}}]\nscenes.play.vars = {{}}\n{key} = ["{{sides[0]}}", 100]')
    assert error.place.line == 1 and "the first beside it" in error.message


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("vars = 5", "vars must be a table"),
        ('timers = "nap"', "timers must be a table"),
        ("vars.max-hp = 5", "try 'max_hp'"),
        ("timers.nop = false", "did you mean 'nap'"),
    ],
)
def test_a_slip_in_the_vars_of_a_spawn_is_reported(written, words):
    error = only_error(f"prefabs.cat = {{ vars.max_hp = 9, timers.nap = 1 }}\nscenes.play.spawn.cat.{written}")
    assert error.place.line == 2 and words in said(error)
