import numpy as np
import pytest

from tomlplay import sets


@pytest.mark.parametrize("size", [0, 1, 5, 300])
def test_they_agree_with_numpy(size):
    random = np.random.default_rng(size)
    values, others = random.integers(-20, 20, (size, 2)), random.integers(-10, 10, size // 2)
    assert np.array_equal(sets.distinct(values), np.unique(values))
    assert np.array_equal(sets.among(values, others), np.isin(values, others))
    assert np.array_equal(sets.among(values, np.sort(others), in_order=True), np.isin(values, others))


def test_runs_lie_end_to_end():
    assert sets.runs(np.array([5, 9, 2]), np.array([2, 0, 3])).tolist() == [5, 6, 2, 3, 4]
    assert sets.runs(0, np.array([2, 0, 3])).tolist() == [0, 1, 0, 1, 2]
