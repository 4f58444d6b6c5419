import pytest

from support.backends import force
from tomlplay import Fault, Position
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.persistence.state import hash_of
from tomlplay.systems.grid import trails
from tomlplay.testing import play

BOARD = """
game.size = [100, 100]
vars = {{ steps = 0, bumps = 0 }}
prefabs.part = {{}}
prefabs.rock.position = [85, 55]
scenes.play.spawn = {{ worm = {count}, rock = 1 }}
scenes.play.rules.count = {{ on = "step(worm)", do = "steps += 1" }}
scenes.play.rules.bump = {{ on = "blocked(worm)", do = "bumps += 1" }}
[prefabs.worm]
position = [55, "{{55 + 10 * index}}"]
grid = {{ cell = 10, speed = {speed}, direction = "right"{grid} }}
trail = {{ prefab = "part", length = {length} }}
"""


def board(speed=60, length=0, grid="", count=1):
    return play(BOARD.format(speed=speed, length=length, grid=grid, count=count))


def cells(game, prefab="worm"):
    x, y = game.world.group(prefab).by_id().view(Position).value
    return list(zip((x // 10).tolist(), (y // 10).tolist(), strict=True))


def path(game, ticks):
    visited = []
    for _ in range(ticks):
        game.step()
        visited += cells(game)
    return visited


def turn(game, *directions):
    for direction in directions:
        game.do(f"turn(first(worm), '{direction}')")


def test_steps_come_on_time_and_never_drift():
    game = board(speed=6, grid=", wrap = true")
    assert path(game, 10) == [(5, 5)] * 9 + [(6, 5)]
    game.step(991)
    assert game["steps"] == 100


def test_no_speed_skips_a_cell_or_saves_steps_up():
    game = board(speed=1000, grid=", wrap = true")
    assert path(game, 6) == [(6, 5), (7, 5), (8, 5), (9, 5), (0, 5), (1, 5)]
    game.do("first(worm).grid.speed = 0")
    assert path(game, 2) == [(1, 5)] * 2


def test_turns_are_taken_one_a_step_and_repeats_and_overflow_are_dropped():
    game = board()
    turn(game, "right", "up", "up", "left", "down", "right")
    assert path(game, 4) == [(5, 4), (4, 4), (4, 5), (4, 6)]


def test_none_stops_it():
    game = board()
    turn(game, "up", "none")
    assert path(game, 3) == [(5, 4)] * 3
    assert (game["steps"], game["bumps"]) == (1, 0)


@pytest.mark.parametrize(("length", "expected"), [(0, (5, 5)), (1, (7, 5))])
def test_it_reverses_only_with_no_trail(length, expected):
    game = board(length=length)
    game.step()
    turn(game, "left")
    assert path(game, 1) == [expected]


def test_stopping_first_is_no_way_into_the_trail():
    game = board(length=1)
    game.step()
    turn(game, "none", "left")
    assert path(game, 3) == [(6, 5)] * 3


def test_a_queued_reversal_is_dropped_if_a_trail_has_grown_meanwhile():
    game = board()
    game.step()
    turn(game, "left")
    game.do("grow(first(worm))")
    assert path(game, 1) == [(7, 5)]


@pytest.mark.parametrize(("grid", "last"), [("", (9, 5)), (', walls = "rock"', (7, 5))])
def test_edges_and_walls_block(grid, last):
    game = board(length=1, grid=grid)
    assert path(game, 7)[-2:] == [last, last]
    assert cells(game, "part") == [(last[0] - 1, 5)]
    assert (game["steps"], game["bumps"]) == (last[0] - 5, 11 - last[0])


def test_a_trail_unrolls_and_follows_round_corners():
    game = board(length=3)
    game.step(2)
    assert cells(game, "part") == [(6, 5), (5, 5)]
    turn(game, "up", "left")
    game.step(3)
    assert cells(game) + cells(game, "part") == [(5, 4), (6, 4), (7, 4), (7, 5)]


def test_growing_fills_the_cell_just_left_at_once_and_shrinking_takes_from_the_end():
    game = board(length=1)
    game.step(2)
    game.do("grow(first(worm), 2)")
    assert cells(game, "part") == [(6, 5), (5, 5)]
    game.step()
    assert cells(game, "part") == [(7, 5), (6, 5), (5, 5)]
    game.do("grow(first(worm), -2)")
    assert cells(game, "part") == [(7, 5)]


def test_each_trail_follows_its_own_leader_and_goes_with_it():
    game = board(length=2, count=3)
    game.step(3)
    assert sorted(cells(game, "part")) == [(x, y) for x in (6, 7) for y in (5, 6, 7)]
    game.do("destroy(first(worm))")
    game.step()
    assert sorted(cells(game, "part")) == [(x, y) for x in (7, 8) for y in (6, 7)]


def test_a_destroyed_part_grows_back_and_a_stray_one_stays_put():
    game = board(length=2, grid=", wrap = true")
    game.step(2)
    game.do("destroy(first(part))\nspawn(part, position=[5, 5])")
    game.step(2)
    assert sorted(cells(game, "part")) == [(0, 0), (7, 5), (8, 5)]


@pytest.mark.parametrize(("code", "words"), [("turn(first(rock), 'up')", "no grid"), ("grow(first(rock))", "no trail")])
def test_asking_an_entity_without_the_component_is_a_fault(code, words):
    with pytest.raises(Fault, match=words):
        board().do(code)


def test_a_snapshot_holds_trails_and_waiting_turns():
    game = board(speed=25, length=3, grid=", wrap = true").step(9)
    turn(game, "up", "left")
    snapshot = take(game.game)
    first_time = game.step(20).state
    restore(game.game, snapshot)
    assert game.step(20).state == first_time


WORMS = """
vars.n = 0
prefabs.part.vars = {{ luck = "{{random(0, 1)}}", place = "{{index}}", seen = "{{{seen}}}" }}
prefabs.scale.extends = "part"
scenes.play.spawn.worm = 30
scenes.play.rules.grow = {{ on = "{on}", {rule} }}
[prefabs.worm]
position = "{{random_point()}}"
grid = {{ cell = 10, speed = 60, direction = "right", wrap = true }}
trail = {{ prefab = "{{{prefab}}}", length = "{{index % 3}}" }}
"""


@pytest.mark.parametrize(
    ("changes", "calls"),
    [
        ({}, 4),
        ({"rule": "each = 'w=worm', when = 'w.id < 22', do = 'grow(w, w.id % 3 / 2)'", "on": "tick"}, 4),
        ({"rule": "do = 'grow(worm, 1 - worm.id % 3)'"}, 0),
        ({"rule": "do = ['grow(worm)', 'n += 1']"}, 0),
        ({"rule": "when = 'count(part) < 70', do = 'grow(worm)'"}, 0),
        ({"seen": "count(part) + sum(w.trail.length for w in worm)"}, 0),
        ({"prefab": "part if index % 2 == 0 else scale"}, 0),
    ],
)
def test_trails_that_grow_together_come_out_as_one_at_a_time(changes, calls, monkeypatch):
    text = WORMS.format(**{"seen": "n", "on": "step(worm)", "rule": "do = 'grow(worm)'", "prefab": "part"} | changes)
    together, results = trails.grow_together, []
    monkeypatch.setattr(trails, "grow_together", lambda *given: results.append(together(*given)) or results[-1])
    at_once = play(text).step(5).game
    assert sum(results) >= calls
    force(monkeypatch, "scalar")
    assert hash_of(play(text).step(5).game) == hash_of(at_once)


def test_a_trail_counts_the_parts_that_came_and_went_earlier_in_the_rule():
    game = board(speed=60, length=3, grid=", wrap = true").step(9)
    _, *others = [part["id"] for part in game.entities("part")]
    game.do("w = first(worm)\ndestroy(first(part))\ngrow(w, 0)\ngrow(w, -1)")
    assert [part["id"] for part in game.entities("part")] == others
    snapshot = take(game.game)
    first_time = game.step(3).state
    restore(game.game, snapshot)
    assert game.step(3).state == first_time
