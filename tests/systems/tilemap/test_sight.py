import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from support.maps import as_cells, center, on_map, open_cells, scattered
from tomlplay import Fault
from tomlplay.systems.tilemap.sight import clear_lines
from tomlplay.systems.tilemap.walls import Walls


def is_clear(solid, a, b):
    """Cuts the line at each edge of a cell, exactly, and looks at the cells of the pieces."""
    a, b = ([Fraction(part) for part in point] for point in (a, b))

    def cell(share):
        return tuple(math.floor(low + (high - low) * share) for low, high in zip(a, b, strict=True))

    cuts = {
        (edge - low) / (high - low) for low, high in zip(a, b, strict=True) if low != high for edge in range(-3, 16)
    }
    cuts = sorted({Fraction(0), Fraction(1), *(cut for cut in cuts if 0 < cut < 1)})
    crossed = [cell((low + high) / 2) for low, high in itertools.pairwise(cuts)]
    pinched = any(
        p[0] != q[0] and p[1] != q[1] and {(p[0], q[1]), (q[0], p[1])} <= solid for p, q in itertools.pairwise(crossed)
    )
    return not pinched and not (set(crossed) - {cell(0), cell(1)}) & solid


def in_sight(game, cell, radius):
    return as_cells(game[f"cells_in_sight({center(cell)}, {radius})"])


@pytest.mark.parametrize("seed", range(4))
def test_lines_of_sight_are_exact_and_the_same_both_ways(seed):
    mask = np.array([list(row) for row in scattered(seed, 9, 7, 0.22)]) == "#"
    solid, walls = {(x, y) for y, x in np.argwhere(mask).tolist()}, Walls(mask, lambda work: None)
    a, b = np.random.default_rng(seed).integers(-3, 20, (2, 2, 700)) / 2  # centres, edges and corners
    expected = [is_clear(solid, *line) for line in zip(a.T.tolist(), b.T.tolist(), strict=True)]
    assert clear_lines(walls, a, b).tolist() == clear_lines(walls, b, a).tolist() == expected
    assert [clear_lines(walls, a[:, [n]], b[:, [n]]).item() for n in range(60)] == expected[:60]


@pytest.mark.parametrize(
    ("rows", "a", "b", "expected"),
    [([".#."], [5, 5], [25, 5], False), ([".#."], [5, 5], [15, 5], True), ([".-."], [5, 5], [25, 5], True),
     ([".#", ".."], [5, 5], [15, 15], True), ([".#", "#."], [5, 5], [15, 15], False),
     (["#.", ".#"], [5, 15], [15, 5], False), ([".#."], [-1e300, 5], [1e300, 5], False)],
)  # fmt: skip
def test_what_stops_sight(rows, a, b, expected):
    assert on_map(rows)[f"sees({a}, {b})"] is expected


def test_sight_follows_changes_of_tiles():
    game = on_map(["...."])
    assert (game["sees([5, 5], [35, 5])"], len(in_sight(game, (0, 0), 99))) == (True, 4)
    game.do("set_tile([15, 5], '#')")
    assert (game["sees([5, 5], [35, 5])"], len(in_sight(game, (0, 0), 99))) == (False, 2)


def test_every_wall_of_a_room_is_in_sight_from_anywhere_in_it():
    room = ["#" * 14, *["#" + "." * 12 + "#"] * 3, "#" * 14]
    game = on_map([row + "#." for row in room])
    for cell in open_cells(room):
        assert in_sight(game, cell, 1e300) == [(x, y) for y in range(5) for x in range(14)]


@pytest.mark.parametrize("seed", range(3))
def test_the_open_cells_in_sight_are_those_whose_centres_are_seen(seed):
    rows = scattered(seed, 15, 13, 0.15)
    game, free = on_map(rows), open_cells(rows)
    solid = set(itertools.product(range(15), range(13))) - set(free)
    for eye in free[::40]:
        near = [cell for cell in free if math.dist(cell, eye) <= 5]
        expected = [cell for cell in near if is_clear(solid, np.add(eye, 0.5), np.add(cell, 0.5))]
        assert [cell for cell in in_sight(game, eye, 50) if cell not in solid] == expected


def test_the_edge_cases_of_a_field_of_view():
    game = on_map(["..", ".."])
    assert (in_sight(game, (1, 1), 0), in_sight(game, (2, 1), 99)) == ([(1, 1)], [])
    with pytest.raises(Fault, match="cannot be negative"):
        in_sight(game, (1, 1), -1)
