import pytest

from tomlplay.base.faults import Place, Source


@pytest.mark.parametrize(("column", "cut"), [(1, False), (100, False), (400, True)])
def test_an_excerpt_keeps_the_start_of_its_line_or_marks_the_cut(column, cut):
    text = "x = 1\n" + "a" * (column - 1) + "!" + "b" * 300
    line, caret = Place(Source("game.toml", text), text.index("!")).excerpt().splitlines()
    assert line.index("!") == caret.index("^")
    assert ("| ..." in line) == cut
    assert (line.count("a") == column - 1) != cut
