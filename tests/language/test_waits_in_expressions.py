"""What a waiting match keeps of its collections, with and without a snapshot between its ticks."""

import pytest

from support.games import only_error, pointed_at, rule
from tomlplay.persistence.snapshots.data import from_bytes, to_bytes
from tomlplay.persistence.snapshots.restoring import carry_over, restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.testing import play

GAME = """
vars = { n = 0, hand = [5, 7, 9], grid = [[1], [2]], stock = { gold = 1 }, log = [] }
prefabs.cat.vars.number = "{index}"
scenes.play.spawn.cat = 2
scenes.play.rules.send = { on = "start", do = "emit(parcel, items=[1])" }
scenes.play.rules.grow = { on = "tick", when = "len(grid[1]) == 1", do = "grid[1].append(0)" }
[actions]
ask = { do = ["wait(0)", "return 7"] }
same = { takes = ["x"], do = "return x" }
late = { takes = ["x"], do = ["wait(0)", "return x"] }
both = { takes = ["x", "y"], do = ["wait(0)", "x.append(2)", "log.append(y)"] }
[actions.fill]
takes = ["x", "y", "depth"]
do = '''
if depth > 0: fill(x, y, depth - 1)
wait(0)
x.append(len(y))
'''
[actions.retry]
do = '''
while true:
    wait(0)
    if chance(1): break
return 3
'''
"""


def after(do, restoring, **keys):
    game = play(GAME + rule(**{"on": "start"} | keys, do=do))
    for _ in range(4):
        if restoring:
            restore(game.game, from_bytes(to_bytes(take(game.game))))
        game.step()
    return game.vars


@pytest.mark.parametrize("restoring", [False, True])
@pytest.mark.parametrize(
    ("do", "var", "value"),
    [
        ("hand.remove(ask())", "hand", [5, 9]),
        ("stock['gold'] += ask()", "stock", {"gold": 8}),
        ("for i in range(2): grid[i][0] += ask()", "grid", [[8], [9, 0]]),
        ("grid[0] += late([4])", "grid", [[1, 4], [2, 0]]),
        ("log = grid[1:] + [late([4])]", "log", [[2], [4]]),
        ("log = [same(grid[1]), late([4])]", "log", [[2], [4]]),
        ("mine = [1]; same(mine).append(ask()); log = mine", "log", [1, 7]),
        ("mine = [1]; both(mine, mine)", "log", [[1, 2]]),
        ("mine = [1]; late(mine).append(2); log = mine", "log", [1, 2]),
        ("mine = [0]; fill(mine, mine, 2); log = mine", "log", [0, 1, 2, 3]),
        ("mine = [0]; fill(mine, grid[1], 1); log = mine", "log", [0, 1, 1]),
        ("x = hand; wait(0); x = [1]; y = x; wait(0); x.append(2); log = y", "log", [1, 2]),
        ("n = retry()", "n", 3),
    ],
)
def test_values_across_a_wait(do, var, value, restoring):
    assert after(do, restoring)[var] == value


@pytest.mark.parametrize("restoring", [False, True])
def test_matches_of_one_event_each_keep_their_own_copy_of_its_list(restoring):
    do = "mine = parcel.items; wait(0); mine.append(cat.number); log.append(parcel.items)"
    assert after(do, restoring, on="event(parcel)", each="cat")["log"] == [[1, 0], [1, 1]]


@pytest.mark.parametrize("holder", ["x", "same(hand)", "(hand if n == 0 else x)"])
def test_a_change_that_a_wait_in_its_argument_would_lose_is_refused(holder):
    error = only_error(GAME + rule(do=["x = hand", "n = len(x)", f"{holder}.append(ask())"]))
    assert "only a copy" in error.message and pointed_at(error).startswith(holder)


@pytest.mark.parametrize(("parent", "log"), [("cat", [0, 0, 1]), ("dog", [])])
def test_a_match_ends_if_an_edit_gives_an_entity_in_its_list_another_parent(parent, log):
    def game(parent):
        added = f'prefabs.dog.vars.bones = 50\nprefabs.kit.extends = "{parent}"\nscenes.play.spawn.kit = 1\n'
        return play(added + GAME + rule(on="start", do="x = list(cat); wait(0); log = sorted(c.number for c in x)"))

    carry_over((edited := game(parent)).game, take(game("cat").game))
    assert edited.step().vars["log"] == log


def test_a_snapshot_tells_a_childs_action_from_its_parents():
    game = play("""
        vars.log = []
        scenes.play.spawn = { cat = 1, kit = 1 }
        scenes.play.rules.go = { on = "start", each = "cat", do = "cat.purr(1)" }
        prefabs.kit.extends = "cat"
        [prefabs.cat.actions.purr]
        takes = ["more"]
        do = ["wait(0)", "log.append('a')", "wait(0)", "log.append('b')", "if more > 0: self.purr(0)"]
        [prefabs.kit.actions.purr]
        takes = ["more"]
        do = ["wait(0)", "if more > 0: self.purr(0)", "log.append('kit')"]
    """)
    for _ in range(4):
        restore(game.game, from_bytes(to_bytes(take(game.game))))
        game.step()
    assert game.vars["log"] == ["a", "b", "kit", "kit", "a", "b"]
