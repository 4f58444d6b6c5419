import numpy as np
import pytest

from tomlplay import spatial


@pytest.mark.parametrize("circles", [(False, False), (True, False), (True, True)])
def test_a_glance_never_rules_out_a_contact_and_follows_changes(circles):
    random = np.random.default_rng(1)
    a, b = np.empty((6, 2)), np.empty((6, 9))
    first, second = (spatial.Bodies(*side[:4], circle, *side[4:]) for side, circle in zip((a, b), circles, strict=True))
    glance, outcomes = spatial.Glance(first, second), set()
    for _ in range(500):
        for side in a, b:
            count = side.shape[1]
            side[:2] = random.uniform(0, 500, (2, count))
            side[2:4] = random.uniform(0, random.choice([5, 80]), (2, count))
            side[4:] = random.normal(0, random.choice([1, 1, 100]), (2, count))
        outcomes.add((glance.may_touch(), len(spatial.contacts(first, second, lambda pairs: None)[0]) > 0))
    assert outcomes == {(True, True), (True, False), (False, False)}
