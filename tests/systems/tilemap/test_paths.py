import heapq
import math
import random

import numpy as np
import pytest

from support.maps import as_cells, center, game_text, on_map, open_cells, scattered
from tomlplay import Fault
from tomlplay.base.limits import Limits
from tomlplay.systems.tilemap.search import STRAIGHT, Graph, Search
from tomlplay.testing import faults, play

STEPS = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)]


def steps_from(cell, free, diagonal):
    x, y = cell
    legal = [(a, b) for a, b in STEPS[: 8 if diagonal else 4] if {(x + a, y + b), (x + a, y), (x, y + b)} <= free]
    return [(x + a, y + b) for a, b in legal]


def distances_to(goal, free, diagonal):
    found, heap = {}, [(0, goal)]
    while heap:
        distance, cell = heapq.heappop(heap)
        if cell not in found:
            found[cell] = distance
            for other in steps_from(cell, free, diagonal):
                heapq.heappush(heap, (distance + math.dist(cell, other), other))
    return found


def way(game, start, goal, diagonal=False):
    return as_cells(game[f"path({center(start)}, {center(goal)}, diagonal={str(diagonal).lower()})"])


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_a_path_takes_the_first_step_that_is_on_a_shortest_way(seed, diagonal):
    rows = scattered(seed, 17, 11, 0.3)
    game, free, chance = on_map(rows), set(open_cells(rows)), random.Random(seed)
    goal = chance.choice(sorted(free))
    distances = distances_to(goal, free, diagonal)
    for start in chance.sample(sorted(free), 15):  # each takes up the search where the last left it
        cell, expected = start, []
        while distances.get(cell):
            totals = {to: round(distances[to] + math.dist(cell, to), 6) for to in steps_from(cell, free, diagonal)}
            expected.append(cell := min(totals, key=totals.get))
        assert way(game, start, goal, diagonal) == expected


@pytest.mark.parametrize("diagonal", [False, True])
def test_a_wide_front_gives_the_same_distances(diagonal):
    rows = scattered(3, 110, 110, 0.05)
    free = set(open_cells(rows))
    distances = distances_to((55, 55), free, diagonal)
    search = Search(Graph(np.array([list(row) for row in rows]) != "#", diagonal=diagonal), [55 * 110 + 55])
    cells = np.array([y * 110 + x for x, y in distances])
    onward, left = search.onward(cells, lambda work: None)
    assert left / STRAIGHT == pytest.approx([distances[cell % 110, cell // 110] for cell in onward.tolist()])
    assert np.count_nonzero(onward == cells) == 1


def test_a_diagonal_step_never_cuts_a_corner():
    assert way(on_map([".#", ".."]), (0, 0), (1, 1), diagonal=True) == [(0, 1), (1, 1)]
    assert way(on_map([".#", "#."]), (0, 0), (1, 1), diagonal=True) == []


@pytest.mark.parametrize(
    ("start", "goal", "expected"),
    [((0, 0), (0, 0), []), ((0, 0), (2, 0), []), ((0, 0), (9, 0), []), ((-1, 0), (1, 0), []),
     ((0, 0), (1, 0), [(1, 0)]), ((2, 0), (0, 0), [(1, 0), (0, 0)]), ((3, 0), (0, 0), []), ((4, 0), (0, 0), [])],
)  # fmt: skip
def test_the_ends_of_a_path(start, goal, expected):
    assert way(on_map([".-##."]), start, goal) == expected


def test_a_path_follows_changes_of_tiles():
    game = on_map(["...", "..."])
    assert len(way(game, (0, 0), (2, 0))) == 2
    assert len(way(game.do("set_tile([15, 5], '#')"), (0, 0), (2, 0))) == 4
    assert len(way(game.do("set_tile([15, 15], '#')"), (0, 0), (2, 0))) == 0
    assert len(way(game.do("set_tile([15, 5], '')"), (0, 0), (2, 0))) == 2


@pytest.mark.parametrize(
    "call", ["path([5, 5], [195, 195])", "cells()", "cells_in_sight([5, 5], 99)", "[sees([5, 5], [steps, 95])]"]
)
def test_work_in_a_loop_meets_the_limit(call):
    rule = f'vars.steps = 0\nscenes.play.rules.busy = {{ on = "tick", do = "while true: steps += len({call})" }}'
    with pytest.raises(Fault, match="limit of 50,000"):
        on_map(["." * 20] * 20, rule, limits=Limits(pairs=50_000)).step()


def test_a_path_needs_a_map():
    (fault,) = faults('scenes.play.rules.go = { on = "start", do = "print(len(path([0, 0], [1, 1])))" }')
    assert "path(...) needs a `tilemap`" in fault.message


def test_a_plugin_or_a_formula_can_have_these_names():
    def path(x: float) -> float:
        return x + 1

    text = """vars.n = 0
    formulas.noise = { takes = ["x"], gives = "2 * x" }
    scenes.play.rules.go = { on = "start", do = "n = path(noise(n + 3))" }"""
    plugins = [lambda app: app.add_function("path", path)]
    assert (faults(text, plugins=plugins), play(text, plugins=plugins)["n"]) == ([], 7)


def test_cells_are_placed_and_sized_as_the_map_is():
    game = play(game_text(["..", ".#"]).replace("cell = 10", "cell = [20, 10]\nposition = [100, 200]"))
    assert np.array(game["cells()"]).tolist() == [[110, 205], [130, 205], [110, 215], [130, 215]]
    assert np.array(game["[cell_at([120, 209]), cell_at([99, 220])]"]).tolist() == [[130, 205], [90, 225]]
    assert np.array(game["path([101, 219], [139, 201])"]).tolist() == [[110, 205], [130, 205]]
