import math
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest

from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.spatial import Shapes, contacts, nearest, strips, within


class Tally:
    total = 0

    def __call__(self, count):
        self.total += count
        Limits().check("pairs", self.total, "candidate pairs")


def row(shapes, index):
    """One body, in exact fractions."""
    columns = (shapes.x, shapes.y, shapes.width, shapes.height, shapes.circle, shapes.moved_x, shapes.moved_y)
    values = [float(column[index] if np.ndim(column) else column or 0) for column in columns]
    x, y, width, height, circle, moved_x, moved_y = map(Fraction, values)
    return (x, y), (width, width if circle else height), circle, (moved_x, moved_y)


def time_of_contact(first, second):
    """The rule for one pair, written plainly. None if they do not meet."""
    (at_a, size_a, round_a, moved_a), (at_b, size_b, round_b, moved_b) = first, second
    apart = [at_a[axis] - at_b[axis] for axis in (0, 1)]
    reach = [(size_a[axis] + size_b[axis]) / 2 for axis in (0, 1)]
    if any(move and abs(move) >= size for move, size in zip(moved_a + moved_b, size_a + size_b, strict=True)):
        enter, leave = 0, 1
        for axis in 0, 1:
            move = moved_a[axis] - moved_b[axis]
            if move:
                low, high = sorted((side * reach[axis] - apart[axis] + move) / move for side in (-1, 1))
                enter, leave = max(enter, low), min(leave, high)
            elif abs(apart[axis]) >= reach[axis]:
                return None
        return enter if enter < leave else None
    if abs(apart[0]) >= reach[0] or abs(apart[1]) >= reach[1]:
        return None
    if round_a and round_b:
        return 0 if apart[0] ** 2 + apart[1] ** 2 < reach[0] ** 2 else None
    if round_a or round_b:
        circle, box = (size_a, size_b) if round_a else (size_b, size_a)
        gap = sum(max(abs(apart[axis]) - box[axis] / 2, 0) ** 2 for axis in (0, 1))
        return 0 if gap == 0 or gap < (circle[0] / 2) ** 2 else None
    return 0


def roughly_near(a, b):
    """A table of the pairs that are worth the slow test."""

    def reach(shapes, moved):
        longest = np.maximum(shapes.width, shapes.height) / 2 + (0 if moved is None else abs(moved))
        return np.broadcast_to(longest, shapes.x.shape) * 1.001

    across = abs(a.x[:, None] - b.x) <= reach(a, a.moved_x)[:, None] + reach(b, b.moved_x)
    return across & (abs(a.y[:, None] - b.y) <= reach(a, a.moved_y)[:, None] + reach(b, b.moved_y))


def assert_as_brute_force(a, b):
    other = a if b is None else b
    near = roughly_near(a, other)
    rows_a, rows_b = ([row(side, index) for index in range(len(side.x))] for side in (a, other))
    pairs = np.argwhere(np.triu(near, 1) if b is None else near).tolist()
    expected = {(i, j): time for i, j in pairs if (time := time_of_contact(rows_a[i], rows_b[j])) is not None}
    i, j, time = contacts(a, b, Tally())
    found = list(zip(i.tolist(), j.tolist(), strict=True))
    assert i.dtype == j.dtype == np.intp
    assert sorted(found) == sorted(expected)
    np.testing.assert_allclose(0 * i if time is None else time, [float(expected[pair]) for pair in found], atol=1e-9)


def places(rng, layout, count, side):
    x, y = rng.integers(-side, side, (2, count)).astype(float)
    far = rng.integers(0, 2, count)
    return {
        "field": (x, y),
        "fractions": (x + rng.random(count), y + rng.random(count)),
        "row": (x * 8 + y, 0 * y),
        "column": (0 * x, y * 8 + x),
        "grid": (x // 8 * 8, y // 8 * 8),
        "clumps": (np.where(far & (x % 3 == 0), x % 11, x), np.where(far & (x % 3 == 0), y % 11, y)),
        "clusters": (x + far * 1e12, y - far * 1e12),
        "past precision": (x - far * 2.0**56, y + far * 2.0**56),
        "vast": (np.where(far, x % 9 * -1e290, x), np.where(far, y % 9 * 1e150, y)),
    }[layout]


def scene(rng, layout, count):
    x, y = places(rng, layout, count, 160)
    width, height = {
        0: (8.0, 8.0),
        1: (float(rng.integers(0, 20)), float(rng.integers(0, 20))),
        2: rng.integers(0, 17, (2, count)).astype(float),
        3: rng.choice([0.0, 0.25, 1.0, 200.0], (2, count), p=[0.3, 0.3, 0.36, 0.04]),
        4: rng.choice([6.0, 3e3, 4e12], (2, count), p=[0.994, 0.003, 0.003]),
    }[rng.integers(5)]
    shapes = Shapes(x, y, width, height, [False, True, rng.random(count) < 0.5][rng.integers(3)])
    if rng.random() < 0.5:
        shapes.moved_x, shapes.moved_y = rng.integers(-3, 4, (2, count)) * rng.choice([0.0, 1, 1, 1, 1, 8], count)
    for column in x, y, width, height, shapes.moved_x, shapes.moved_y:
        if isinstance(column, np.ndarray):
            column.flags.writeable = False
    return shapes


LAYOUTS = ["field", "fractions", "row", "column", "grid", "clumps", "clusters", "past precision", "vast"]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("counts", [(0, 5), (1, 40), (60, 1), (70, 30), (200, 260), (1,), (90,), (300,)], ids=str)
def test_contacts_equal_brute_force(layout, counts):
    for seed in range(3):
        rng = np.random.default_rng([seed, LAYOUTS.index(layout), *counts])
        groups = [scene(rng, layout, count) for count in counts]
        assert_as_brute_force(groups[0], groups[1] if len(groups) > 1 else None)


def assert_boxes_as_table(a, b):
    other = a if b is None else b
    table = np.ones((len(a.x), len(other.x)), bool)
    for at_a, at_b, size_a, size_b in (a.x, other.x, a.width, other.width), (a.y, other.y, a.height, other.height):
        table &= abs(at_a[:, None] - at_b) < (np.reshape(size_a, (-1, 1)) + size_b) / 2
    i, j, _ = contacts(a, b, Tally())
    np.testing.assert_array_equal(np.sort(i * len(other.x) + j), np.flatnonzero(table if b else np.triu(table, 1)))


@pytest.mark.parametrize("side", [3, 30, 100, 300, 1000])
@pytest.mark.parametrize("spread", [0, 1, 3, 30])
def test_boxes_of_any_density_and_any_mixture_of_sizes(side, spread):
    rng = np.random.default_rng([side, spread])
    a, b = (Shapes(*rng.uniform(0, side, (2, n)), *8 * rng.lognormal(0, spread, (2, n))) for n in (900, 700))
    assert_boxes_as_table(a, None)
    assert_boxes_as_table(a, b)
    assert_boxes_as_table(b.boxes(np.arange(8)), Shapes(*rng.uniform(0, side, (2, 5000)), 2.0, 2.0))


def test_a_few_in_one_corner_of_many():
    random = np.random.default_rng(1)
    few, many = (
        Shapes(*random.uniform(0, side, (2, count)), *random.uniform(1, 30, (2, count)))
        for side, count in ((150, 20), (1000, 3000))
    )
    assert_as_brute_force(few, many)
    assert_as_brute_force(many, few)


@pytest.mark.parametrize("side", [1, 40, 5000])
def test_boxes_astride_the_end_of_the_circle(side):
    rng = np.random.default_rng(side)
    seam = 2**31 * 8 / strips._STEPS_PER_WIDTH
    a, b = (Shapes(seam + rng.uniform(-side, side, 400), rng.uniform(0, 20, 400), 8.0, 8.0) for _ in "ab")
    a.x[0] = seam - 1
    assert_boxes_as_table(a, None)
    assert_boxes_as_table(a, b)


def one(x, y, size, circle=False, moved=(0, 0)):
    return Shapes(np.array([x], float), np.array([y], float), size, size, circle, *np.array(moved, float)[:, None])


@pytest.mark.parametrize(
    ("a", "b", "times"),
    [
        (one(0, 0, 10), one(10, 0, 10), []),
        (one(0, 0, 5, True), one(3, 4, 5, True), []),
        (one(0, 0, 10), one(8, 9, 10, True), []),
        (one(0, 0, 10), one(8, 8.9, 10, True), [0]),
        (one(0, 0, 10), one(4, 4, 0, True), [0]),
        (one(0, 0, 0), one(0, 0, 0), []),
        (one(100, 0, 2, moved=(100, 0)), one(30, 0, 8), [0.25]),
        (one(100, 0, 2, moved=(100, 0)), one(30, 5, 8), []),
        (one(100, 0, 2, moved=(100, 0)), one(105, 0, 8), []),
        (one(100, 0, 2, moved=(100, 0)), one(130, 0, 8, moved=(100, 0)), []),
        (one(100, 0, 2, moved=(100, 0)), one(30, 7, 8, moved=(0, 7)), [0.25]),
    ],
)
def test_edges_corners_and_paths(a, b, times):
    i, _, time = contacts(a, b, Tally())
    assert ([0] * len(i) if time is None else time.tolist()) == times


def test_there_are_no_times_unless_something_is_fast():
    assert contacts(one(0, 0, 8, moved=(7.9, -7.9)), one(1, 1, 0), Tally())[2] is None


@pytest.mark.parametrize("layout", ["field", "row", "column", "clusters"])
def test_a_sparse_scene_counts_few_candidates(layout):
    count, tally = 100_000, Tally()
    side = 2 * count if layout in ("row", "column") else int(math.sqrt(count * 128))
    i, _, _ = contacts(Shapes(*places(np.random.default_rng(1), layout, count, side), 8.0, 8.0), None, tally)
    assert count / 50 < len(i) <= tally.total < count


def test_a_clump_in_one_group_is_not_searched_against_itself():
    rng, tally = np.random.default_rng(2), Tally()
    clump, others = Shapes(*rng.random((2, 50_000)), 8.0, 8.0), Shapes(*rng.uniform(50, 900, (2, 5000)), 4.0, 4.0)
    others.x[7] = others.y[7] = 0
    i, j, _ = contacts(others, clump, tally)
    assert set(i.tolist()) == {7}
    assert len(j) == tally.total == 50_000


def test_a_pile_is_refused_before_the_memory_is_taken():
    pile = Shapes(np.zeros(100_000), np.zeros(100_000), 8.0, 8.0)
    tracemalloc.start()
    try:
        with pytest.raises(Fault, match="candidate pairs"):
            contacts(pile, None, Tally())
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def distances(x, y, query_x, query_y):
    with np.errstate(over="ignore"):
        return (query_x[:, None] - x) ** 2 + (query_y[:, None] - y) ** 2


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("points", "queries"), [(1, 9), (5, 0), (30, 4000), (3000, 30), (700, 900), (65, 9000)])
def test_nearest_equals_brute_force(layout, points, queries):
    rng = np.random.default_rng([points, queries])
    for point_side, query_side in (60, 60), (2, 50), (60, 10**7), (60, 10**18):
        where = *places(rng, layout, points, point_side), *places(rng, "field", queries, query_side)
        np.testing.assert_array_equal(nearest(*where, Tally()), distances(*where).argmin(axis=1))


@pytest.mark.parametrize(("point_side", "query_side"), [(1000, 1000), (1000, 10**9), (1, 1000)])
def test_nearest_looks_at_few_points(point_side, query_side):
    rng, tally = np.random.default_rng(3), Tally()
    nearest(*places(rng, "field", 10_000, point_side), *places(rng, "field", 10_000, query_side), tally)
    assert tally.total < 100_000


@pytest.mark.parametrize("layout", LAYOUTS[:-1])
@pytest.mark.parametrize("radius", [0.0, 5.0, 25.0, np.arange(400) % 14.0], ids=["0", "5", "25", "each"])
def test_within_equals_brute_force(layout, radius):
    rng = np.random.default_rng(4)
    points, queries = places(rng, layout, 500, 90), places(rng, layout, 400, 90)
    i, j = within(*points, *queries, radius, Tally())
    expected = np.sqrt(distances(*points, *queries)) < np.reshape(radius, (-1, 1))
    np.testing.assert_array_equal(np.sort(i * 500 + j), np.flatnonzero(expected))
    if np.ndim(radius) == 0:
        i, j = within(*points, None, None, radius, Tally())
        expected = np.triu(np.sqrt(distances(*points, *points)) < radius, 1)
        np.testing.assert_array_equal(np.sort(i * 500 + j), np.flatnonzero(expected))
