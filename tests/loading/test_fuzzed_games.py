"""Any damage to a game gives a game or a fault with a place. tests/soaks tries many more."""

import pytest

from support.mutations import try_mutant


@pytest.mark.parametrize("first", [0, 20])
def test_damaged_games(tmp_path, first):
    ran = [try_mutant(seed, tmp_path) for seed in range(first, first + 20)]
    assert not all(ran), "the damage should be noticed"
