import pytest

from support.games import only_error


@pytest.mark.parametrize("key", ["scenes.play.size", "scenes.play.view.size", "game.size"])
def test_a_size_that_reads_faulty_data_gives_that_fault_alone(key):
    error = only_error(f'data.sides = [1, {{}}]\nscenes.play.vars = {{}}\n{key} = ["{{sides[0]}}", 100]')
    assert error.place.line == 1 and "the first beside it" in error.message
