import numpy as np

from tomlplay.base.arrays import concat_ranges


def test_ranges_lie_end_to_end():
    assert concat_ranges(np.array([5, 9, 2]), np.array([2, 0, 3])).tolist() == [5, 6, 2, 3, 4]
    assert concat_ranges(0, np.array([2, 0, 3])).tolist() == [0, 1, 0, 1, 2]
