import math
import random

import pytest

from tomlplay.spatial.hash_grid import HashGrid


def squared(across, down):
    return across * across + down * down


@pytest.mark.parametrize("cell", [0.5, 8, 500])
def test_it_finds_what_going_through_all_the_points_does_as_they_come_and_go(cell):
    dice, grid, held = random.Random(1), HashGrid(cell), []
    for number in range(300):
        x, y = dice.randint(-20, 20), dice.randint(-20, 20) + dice.choice([0, 0, 900])
        held.append(point := (0.0, number, float(x), float(y), number))
        grid.add(point)
        if number % 3 == 2:
            grid.remove(held.pop(dice.randrange(len(held))))
        x, y = dice.randint(-40, 40), dice.randint(-40, 40)
        by_distance = sorted((squared(it[2] - x, it[3] - y), it[1], it[4]) for it in held)
        assert list(grid.nearest_first(x, y, squared, math.inf)) == by_distance
        inside = [it for it in held if abs(it[2] - x) <= 9 and abs(it[3] - y) <= 9]
        assert grid.within((x - 9, x + 9, y - 9, y + 9), math.inf) == inside


def test_it_gives_up_on_a_crowd_on_one_spot():
    (grid := HashGrid(8)).fill((0.0, number, 1.0, 1.0, number) for number in range(50))
    assert grid.within((0, 2, 0, 2), 10) is None
    assert [row for _, _, row in grid.nearest_first(0, 0, squared, 10)] == [-1]
