"""Too slow for every run: `python start.py --test tests/soaks` runs it."""

import pytest

from support.mutations import try_mutant


@pytest.mark.parametrize("first", range(1_000, 3_000, 500))
def test_damaged_games(tmp_path, first):
    ran = [try_mutant(seed, tmp_path) for seed in range(first, first + 500)]
    assert any(ran) and not all(ran)
