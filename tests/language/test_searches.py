"""An index changes how many pairs a search tries, and nothing else."""

import gc
from collections import Counter

import pytest

from support import searches
from support.backends import force, force_indexes
from support.comparing import compare_with_naive, history
from support.games import column, fault_within, rule, said
from tomlplay.base.allocator import without_collecting
from tomlplay.base.limits import Limits
from tomlplay.devtools.observers.searches import searches_in
from tomlplay.language.backends.live.index import LiveIndex
from tomlplay.testing import load, play

CROWD = """
formulas.near = { takes = ["p", "q"], gives = "length(p.position - q.position) < 30" }
formulas.steps = { takes = ["way"], gives = "abs(way.x) + abs(way.y)" }
actions.is_near = { takes = ["p", "q"], do = ["if p == q: return false", "return near(p, q)"] }
actions.around = { takes = ["p"], do = "return [x for x in foe if near(x, p)]" }
vars.total = 0
[prefabs.foe]
position = ["{index % 20 * 40}", "{index // 20 * 20}"]
vars = { hp = 2, n = 0, team = "{index % 2}", r = "{25 + index % 3}", pal = "{none(foe)}" }
[scenes.play]
spawn.foe = 600
rules.pair = { on = "start", each = "foe", do = ["foe.pal = foe", "link(foe, nearest(foe, foe.position + [0, 20]))"] }
"""
A_TENTH = Limits(pairs=36_000, steps=36_000)
"""Of all the pairs of the crowd."""


@pytest.mark.parametrize("path", ["array", "long loop", "split loop"])
def test_generated_searches_agree_with_the_naive_interpreter(path, monkeypatch):
    force(monkeypatch, path)
    force_indexes(monkeypatch, used=True)
    seeds = range(first := 100 * len(path), first + 20)
    endings = Counter(compare_with_naive(searches.game(seed, risk=0.2), 400_000, 2) for seed in seeds)
    assert endings["finished"] >= 10 and endings["faulted"] >= 1


def test_generated_searches_give_the_same_hashes_with_no_index():
    for seed in range(12):
        histories = []
        for used in True, False:
            with pytest.MonkeyPatch.context() as monkeypatch:
                force_indexes(monkeypatch, used=used)
                histories.append(history(searches.game(seed, size=40, chance=True), 2))
        assert histories[0] == histories[1]


@pytest.mark.parametrize(
    ("do", "middle"),
    [
        ("me.n = count(x for x in foe if near(x, me))", 3),
        ("me.n = count(x for x in foe if x.r > length(me.position - x.position) and x != me)", 2),
        (
            "me.n = count(x for x in foe if steps(x.position - me.position) < 41)",
            7,
        ),
        ("me.n = count(x for x in foe if x.pal == me)", 1),
        ("me.n = count(x for x in foe if is_near(x, me))", 2),
        ("me.n = len(around(me))", 3),
        ("for i, x in enumerate(foe):\n    if near(x, me) and chance(1): me.n += i", 290 + 310 + 330),
        ("me.n = count(x for x in foe if near(x, me))\nif me.id == 5: spawn(foe, position=[400, 310])", 4),
        ("me.n = nearest(foe, me.position + [9, 0]).id\nif me.id == 5: spawn(foe, position=[410, 300])", 601),
        ("me.n = sum(near(x, me) for x in foe)", 3),
        ("me.n = sum(x.hp if near(x, me) else 0 for x in foe)", 6),
        ("me.n = min((x for x in foe if x != me), key=lambda x: length(x.position - me.position)).id - me.id", -20),
        ("me.n = max((x for x in foe if near(x, me)), key=lambda x: x.position.y).id - me.id", 20),
        ("me.n = len([x for x in (y for y in foe if y.team == 0) if near(x, me)])", 3),
        ("for x in foe:\n    if is_near(x, me): me.n += 10\n    elif near(x, me): me.n += 1", 21),
        ("me.n = count(x for x in foe if x.team != me.team)", 300),
        ("me.n = count(x for x in foe if linked(me, x))", 2),
        ("me.n = count(x for x in foe if x != me)", 599),
        ("me.n = count(x for x in foe if x.team == 1 and x != me)", 300),
        ("me.n = first(x for x in foe if me != x and x.id > 310).id", 312),
        ("me.n = 1 if any(near(me, x) and x != me for x in foe) else 0", 1),
        ("me.n = min(length(x.position - me.position) for x in foe if x != me)", 20),
        ("me.n = nearest((x for x in foe if x.team != me.team), me.position).id - me.id", -1),
        ("me.n += count(x for x in foe if x.n > 0 and near(x, me)) + 1", 2),
        ("for x in foe:\n    if near(x, me):\n        x.n += 1", 3),
        (
            "t = nearest((x for x in foe if x != me and x.hp > 1), me.position)\nt.n += 1\nme.hp += 1",
            1,
        ),
    ],
)
def test_a_search_tries_few_pairs_however_it_is_written(do, middle):
    game = play(CROWD + rule(each="me=foe", do=do), limits=A_TENTH).step()
    assert column(game, "n")[310] == middle


@pytest.mark.parametrize(
    ("when", "do", "pairs"),
    [
        ("near(a, b)", "pass", 1160),
        ("a.hp > 0 and near(a, b)", "a.hp += 1", 1160),
        ("is_near(a, b)", "pass", 1160),
        ("linked(b, a)", "unlink(a, b)", 580),
        ("a.position.y == b.position.y and a.position.x < b.position.x", "pass", 5700),
    ],
)
def test_each_tries_few_pairs(when, do, pairs):
    game = play(CROWD + rule(each=["a=foe", "b=foe"], when=when, do=["total += 1", do]), limits=A_TENTH).step()
    assert game["total"] == pairs


@pytest.mark.parametrize(
    "keys",
    [
        {"do": "if count(x for x in foe if near(x, me)) > 2: me.position += [9, 3]"},
        {"do": "me.r = 30 - count(x for x in foe if length(x.position - me.position) < x.r)"},
        {"do": "if count(x for x in foe if x.pal == me.pal) < 3: me.pal = pick(foe)"},
        {"do": "me.n = count(x for x in foe if dot(unit(x.position - me.position), [0, 1]) > 0 and near(x, me))"},
        {"do": "me.n = count(x for x in foe if angle(x.position - me.position) > 0 and chance(0.5) and near(x, me))"},
        {"do": "me.pal = pick(x for x in foe if x != me)"},
        {"do": "me.pal = pick(x for x in foe if x.r == me.r and x != me)"},
        {"do": "me.pal = sorted(foe, key=lambda x: length(x.position - me.position))[1]"},
        {"do": "destroy(nearest(foe, me.position - [5000, 5000]))\nspawn(foe, position=me.position)"},
        {"do": "destroy(min(foe, key=lambda x: x.r))\nspawn(foe, r=me.r + 1)"},
        {"do": "m = 99\nfor x in foe:\n    d = steps(x.position - me.position / 2)\n    if d < m: m = d; me.pal = x"},
        {"do": "for x in foe:\n    if x.r < me.r and near(x, me):\n        me.r += 1; destroy(x); spawn(foe, r=99)"},
        {"each": [], "do": "for y in foe:\n    y.n = count(x for x in foe if near(x, y))"},
        {"each": ["a=foe", "b=foe"], "when": "near(a, b)", "do": "a.position += unit(a.position - b.position)"},
    ],
)
def test_a_search_in_a_turn_or_a_sort_tries_few_pairs_and_gives_what_trying_all_does(keys, monkeypatch):
    text = CROWD + rule(**{name: value for name, value in ({"each": "me=foe"} | keys).items() if value})
    indexed = play(text, limits=Limits(pairs=72_000, steps=120_000)).step().state
    force_indexes(monkeypatch, used=False)
    assert indexed == play(text).step().state


@pytest.mark.parametrize(
    "keys",
    [
        {"do": "for a in foe:\n    for b in foe:\n        if linked(a, b): total += 1"},
        {"do": "for a in foe:\n    total += count(b for b in foe if linked(b, a))"},
        {"each": ["a=foe", "b=foe"], "when": "linked(a, b)", "do": "unlink(a, b); link(b, a); total += 1"},
        {"each": "a=foe", "do": "for b in foe:\n    if linked(a, b): unlink(a, b); link(b, a); total += 1"},
    ],
)
def test_links_are_walked_inside_a_loop_and_while_they_change(keys):
    assert play(CROWD + rule(**keys), limits=Limits(pairs=36_000, steps=300_000)).step()["total"] == 1160


def test_a_turn_frees_its_index_when_it_ends():
    game = play(CROWD + rule(each="me=foe", do="me.position.x += count(x for x in foe if near(x, me))")).step()
    gc.collect()
    with without_collecting():
        game.step()
        assert not any(type(each) is LiveIndex for each in gc.get_objects())


def test_the_tests_that_open_a_rule_narrow_its_each():
    do = "gap = length(a.position - b.position)\nif gap < 30: total += gap"
    assert play(CROWD + rule(each=["a=foe", "b=foe"], do=do), limits=A_TENTH).step()["total"] == 1160 * 20


def test_a_search_keeps_its_index_when_a_branch_that_is_not_taken_would_fault():
    do = "if total < 0: me.n = 1 / me.team\nfor x in foe:\n    if near(x, me): total += 1"
    assert play(CROWD + rule(each="me=foe", do=do), limits=A_TENTH).step()["total"] == 1760


@pytest.mark.parametrize("change", ["pass", "me.pal.hp += 1\ntotal = total + me.pal.hp"])
def test_the_least_length_goes_to_the_oldest_though_its_square_is_greater(change):
    places = (
        "spawn.a = { prefab = 'foe', position = [-99, 1.1e-8] }\nspawn.b = { prefab = 'foe', position = [-99, 0] }\n"
    )
    do = "me.pal = min(foe, key=lambda x: length(x.position - [me.team - 100 - me.team, 0]))\nme.n = me.pal.id\n"
    game = play(CROWD + places + rule(each="me=foe", do=do + change)).step()
    assert set(column(game, "n")) == {601}


def test_a_fault_of_a_pair_that_an_index_would_skip_still_stops_the_game():
    do = "me.n = count(x for x in foe if 1 / (x.position.x - me.position.x - 400) != 0 and near(x, me))"
    assert "division by zero" in said(fault_within(CROWD + rule(each="me=foe", do=do), 1))


def test_a_crowd_on_one_spot_is_counted_where_all_its_pairs_are_within_the_limit():
    do = "me.n = count(x for x in foe if length((x.position - me.position) / 1000) < 5)"
    assert set(column(play(CROWD + rule(each="me=foe", do=do), limits=Limits(pairs=361_000)).step(), "n")) == {600}


@pytest.mark.parametrize(
    ("keys", "ending"),
    [
        ({"do": "me.n = count(x for x in foe if near(x, me))"}, "uses an index, by distance"),
        ({"do": "me.n = count(x for x in foe if x.pal == me)"}, "uses an index, by equal values"),
        ({"do": "destroy(nearest(foe, me.position))"}, "uses an index, by distance"),
        ({"do": "me.pal = pick(x for x in foe if x != me)"}, "uses an index, by its own tests"),
        ({"do": "me.n = count(x for x in foe if x.r > me.r)"}, "an == between the two, or linked(...)"),
        ({"do": "me.position.x += count(x for x in foe if near(x, me))"}, "uses an index, by distance"),
        ({"do": "me.n = count(x for x in foe if sin(x.r - me.r) > 0 and near(x, me))"}, "uses an index, by distance"),
        ({"do": ["destroy(min(foe, key=lambda x: x.r))", "spawn(foe)"]}, "uses an index, by order"),
        ({"do": "wait(1)\nme.n = count(x for x in foe if near(x, me))"}, "uses an index, by distance"),
        ({"do": "me.n = count(x for x in foe if length(x.position - me.position) < x.r + me.r)"}, "by distance"),
        (
            {"do": "me.n = count(x for x in foe if 1 / (x.r - me.r) > 0 and near(x, me))"},
            "put 1 / (x.r - me.r) > 0 after the tests of distance, == or linked(...)",
        ),
        (
            {"do": "me.n += count(x for x in foe if x.pal.n == me.n)"},
            "tries every pair; the rule changes x.pal.n; make that change in a later rule",
        ),
        ({"each": ["me=foe", "b=foe"], "when": "linked(me, b)", "do": "me.n += 1"}, "uses an index, by links"),
    ],
)
def test_the_profile_says_what_serves_a_search_or_what_to_change(keys, ending):
    plan = load(CROWD + rule(**{"each": "me=foe"} | keys)).plan
    [line] = searches_in(plan.scenes["play"].rules[-1].program)
    assert line.endswith(ending)


def test_all_pairs_count_for_more_when_they_run_one_at_a_time():
    pairs, limits = {"each": ["a=foe", "b=foe"]}, Limits(pairs=800_000)
    assert play(CROWD + rule(**pairs, do="total += 1"), limits=limits).step()["total"] == 600 * 599
    assert "combinations" in fault_within(CROWD + rule(**pairs, do="total = total % 7 + 1"), 1, limits=limits).message


def test_pairs_that_a_rule_moves_are_refused_at_once_if_all_of_them_are_near():
    keys = {"when": "length(a.position - b.position) < 5000", "do": "a.position += [1, 0]"}
    fault = fault_within(CROWD + rule(each=["a=foe", "b=foe"], **keys), 1, limits=Limits(pairs=800_000))
    assert "combinations" in fault.message
