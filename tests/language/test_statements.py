"""What a `do` does, for few matches and for many."""

import pytest

from support.games import column, fault_within, ids, pointed_at, rule, said
from tomlplay.testing import play

GAME = """
vars = { total = 0, trail = "", spot = [0, 0], held_one = "{none(bee)}", kind = "{bee}" }
prefabs.bee = { velocity = [0, 0], collider = { size = 10 }, vars = { n = "{index}", out = 0 }, timers = { rest = 0 } }
prefabs.egg.vars = { n = -1, mother = "{none(bee)}" }
prefabs.grub = { extends = "egg" }
scenes.play.spawn.bee = BEES
"""


@pytest.fixture(params=[5, 60])
def bees(request):
    return request.param


def after(do, bees, **keys):
    game = play(GAME.replace("BEES", str(bees)) + rule(**{"each": "bee", "do": do} | keys))
    game.step()
    return game


def test_each_kind_of_assignment(bees):
    game = after(["bee.out = bee.n", "bee.out += 4", "bee.out *= 3", "bee.out -= 2", "bee.out /= 4"], bees)
    assert column(game, "out") == [((n + 4) * 3 - 2) / 4 for n in range(bees)]


def test_parts_of_vectors_and_components_can_be_assigned(bees):
    game = after(["bee.position.y = bee.n", "bee.position += [1, 1]", "bee.collider.size = 4", "spot.x += 1"], bees)
    assert column(game, "position") == [[1, n + 1] for n in range(bees)]
    assert game["all(b.collider.size == [4, 4] for b in bee)"]
    assert game.state["vars"]["spot"] == [bees, 0]


def test_swapping_the_parts_of_a_vector(bees):
    game = after(["bee.position = [bee.n, 1]", "bee.position = [bee.position.y, bee.position.x]"], bees)
    assert column(game, "position") == [[1, n] for n in range(bees)]


def test_a_local_is_a_copy_that_lasts_through_the_list(bees):
    game = after(["old = bee.n", "bee.n = 0", "old += 1", "bee.out = old"], bees)
    assert column(game, "out") == [n + 1 for n in range(bees)]


def test_if_elif_else_and_locals_set_under_them(bees):
    do = """
    size = 1
    if bee.n % 3 == 0:
        word = 'a'
    elif bee.n % 3 == 1:  # a comment
        word = 'b'
        if bee.n > 1: size = 10
    else:
        word = 'c'
    bee.out = size
    trail += word
    """
    game = after(do, bees)
    assert game["trail"] == ("abc" * 20)[:bees]
    assert column(game, "out") == [10 if n % 3 == 1 and n > 1 else 1 for n in range(bees)]


def test_a_long_elif_chain_is_not_nesting():
    do = "if bee.n == 0: pass\n" + "".join(f"elif bee.n == {n}: bee.out = {-n}\n" for n in range(1, 150))
    assert column(after(do, 150), "out") == [-n for n in range(150)]


def test_an_action_in_a_branch_that_is_not_taken_has_no_effect(bees):
    game = after("destroy(bee) if bee.n > 0 else spawn(egg)", bees)
    assert (ids(game, "bee"), game["count(egg)"]) == ([1], 1)


def test_the_last_match_to_set_a_var_wins_and_sums_keep_their_order(bees):
    game = after(["held_one = bee", "if bee.n == 2: total = 1e16", "total += 1"], bees)
    assert (game["held_one.id"], game["total"]) == (bees, 1e16)


def test_spawn_gives_the_entity(bees):
    game = after(["child = spawn(egg, mother=bee)", "child.n = child.id - bee.id"], bees)
    assert column(game, "mother") == list(range(1, bees + 1))
    assert game[f"all(e.n == {bees} for e in egg)"]


def test_ids_follow_the_order_of_matches_and_not_of_statements(bees):
    game = after(["if bee.n % 2 == 1: spawn(grub, mother=bee)", "spawn(egg, count=2, mother=bee)"], bees)
    assert column(game, "mother") == [n + 1 for n in range(bees) for _ in range(2 + n % 2)]


@pytest.mark.parametrize(("count", "made"), [("2.9", 2), ("1", 1), ("0.99", 0), ("-3", 0), ("true", 1), ("7", 7)])
def test_a_count_is_rounded_down_and_each_one_knows_its_index(count, made, bees):
    game = after(f"spawn(egg, count={count}, n=index)", bees)
    assert column(game, "n")[bees:] == list(range(made)) * bees


def test_a_prefab_can_be_worked_out_and_is_so_for_each_entity(bees):
    game = after(["spawn(grub if index == 1 else egg, count=3)", "spawn(kind)"], bees)
    assert column(game, "prefab")[bees:] == ["egg", "grub", "egg", "bee"] * bees


def test_spawn_can_add_a_component():
    game = after("spawn(egg, velocity=[60, 0], collider={size: 6, shape: 'circle'})", 1)
    assert column(game, "position")[1] == [1, 0]


def test_the_rest_of_a_match_can_read_what_it_destroyed(bees):
    game = after(["destroy(bee)", "destroy(bee)", "total += bee.n + alive(bee)"], bees)
    assert (game["total"], ids(game)) == (sum(range(bees)), [])


def test_a_var_loses_an_entity_that_is_gone(bees):
    text = GAME.replace("BEES", str(bees)) + rule(
        each="bee", do=["held_one = bee", "destroy(bee)", "total = held_one.n"]
    )
    fault = fault_within(text, 1)
    assert pointed_at(fault).startswith("held_one.n")
    assert "gone" in said(fault)


def test_the_fault_shown_is_that_of_the_earliest_match(bees):
    do = ["bee.out = 1 / (bee.n - 4)", "bee.out = sqrt(abs(bee.n - 2) - 1)", "bee.out = 1 // (bee.n - 3)"]
    fault = fault_within(GAME.replace("BEES", str(bees)) + rule(each="bee", do=do), 1)
    assert pointed_at(fault).startswith("sqrt")


def test_a_match_that_is_turned_away_cannot_fault(bees):
    game = after("total += 1 / bee.n", bees, when=["bee.n != 0", "1 / bee.n >= 0.5"])
    assert game["total"] == 1.5
