"""What is hoisted before a match loop and sunk after it, and that neither changes a result."""

import pytest

from support.backends import force
from support.games import code_of, fault_within, pointed_at, rule
from tomlplay.base.limits import Limits
from tomlplay.language.ir.printer import Printer
from tomlplay.testing import play

GAME = """
vars = { gold = 25, score = 0, rate = 2, boss = "{none(foe)}" }
prefabs.foe = { position = ["{index * 4}", 0], collider.size = 9, worth = 3, vars = { hp = "{index}", cost = 2 } }
prefabs.coin.vars.n = 0
scenes.play.spawn.foe = 20
scenes.play.rules.hear = { on = "event(paid)", do = "score += 1" }
"""
PAIRS = {"on": "overlap(a=foe, b=foe)"}


def parts(**keys):
    """Before the loop, in it, and after it."""
    code, printer = (
        code_of(
            GAME + rule(**keys),
        ),
        Printer(),
    )
    split = code.loops.split(0, "each" in keys)
    loop = [*split.hoisted.rule.conditions, *split.hoisted.rule.body]
    return [
        [line.strip() for line in printer.lines(nodes)] for nodes in (split.hoisted.assignments, loop, split.sunk.after)
    ]


def test_only_what_depends_on_the_order_stays_in_the_loop():
    assert parts(each="foe", when="gold > sqrt(foe.hp)", do=["gold -= 1", "foe.hp += gold * rate"]) == [
        ["%hoisted: number = sqrt(%foe.hp)"],
        ["when ($gold > %hoisted)", "$gold += -1.0", "%value: number = $gold", "%reached: bool = true"],
        ["if %reached:", "%foe.hp += (%value * $rate)"],
    ]


def test_what_is_hoisted_twice_is_worked_out_once():
    before, _, _ = parts(each="foe", when="gold > foe.hp * rate", do=["gold -= foe.hp * rate", "gold *= foe.hp * 3"])
    assert before == ["%hoisted: number = (%foe.hp * $rate)", "%hoisted2: number = (%foe.hp * 3.0)"]


def test_an_award_is_a_sum_where_the_rule_reads_the_score():
    assert parts(each="foe", when="score < 30", do="award(foe)") == [
        ["%hoisted: number = award(points=%foe)"],
        ["when ($score < 30.0)", "$score += %hoisted"],
        [],
    ]


def test_a_hoisted_number_can_still_overflow_a_sum():
    fault = fault_within(GAME + rule(each="foe", when="gold > 0", do="gold += foe.cost * 5e307"), 1)
    assert "too large" in fault.message and pointed_at(fault).startswith("gold +=")


@pytest.mark.parametrize("do", ["foe.hp = 0", "if foe.hp > 3:\n  foe.hp = 0"])
def test_a_split_loop_counts_the_matches_that_ran(do):
    world = play(GAME + rule(each="foe", when="gold > 10", do=["gold -= 1", do])).world
    assert world.scene.rules[-1].run(world) == 15


@pytest.mark.parametrize(
    ("keys", "kept"),
    [
        ({"each": "foe", "do": ["foe.hp += 1", "gold *= foe.hp"]}, "%foe.hp += 1.0"),
        ({"each": "foe", "do": ["gold *= sum(f.hp for f in foe)", "foe.hp = 1"]}, "%foe.hp = 1.0"),
        ({"each": "foe", "do": ["gold *= count(f for f in foe if f.hp > 2)", "destroy(foe)"]}, "destroy(%foe)"),
        ({"each": "foe", "do": ["gold *= score", "award(gold)", "print('a')"]}, "print(value='a')"),
        ({"each": "foe", "do": ["emit(paid)", "record_score()"]}, "emit[paid]()"),
        ({**PAIRS, "do": ["gold *= 2", "a.hp = b.cost"]}, "%a.hp = %hoisted"),
    ],
)
def test_a_change_that_something_would_notice_is_not_sunk(keys, kept):
    _, loop, after = parts(**keys)
    assert kept.partition("(")[0] in [line.partition("(")[0] for line in loop] and not after


def test_a_pair_that_is_destroyed_after_the_loop_is_doomed_in_it():
    _, loop, after = parts(**PAIRS, do=["gold *= 2", "destroy(b)"])
    assert "doom(%b)" in loop and "destroy(%b)" in after


def test_a_loop_that_counts_keeps_a_tally_of_what_is_spawned_and_destroyed_after_it():
    _, loop, after = parts(each="foe", when="count(coin) < count(foe)", do=["spawn(coin, count=2)", "destroy(foe)"])
    assert {"tally(coin, 2.0)", "doom(%foe)"} <= set(loop) and "destroy(%foe)" in after


@pytest.mark.parametrize(
    "keys",
    [
        {"each": "foe", "when": "gold > 0", "do": ["gold -= foe.cost", "award(foe)", "emit(paid)", "destroy(foe)"]},
        {"each": "foe", "when": "score < 90", "do": "award(foe)\nif score % 2 == 0:\n  award(score / 4)"},
        {"each": "foe", "when": "score < 90", "do": ["foe.worth = score + 1", "award(foe)"]},
        {"each": "foe", "do": "gold *= 1.5\nif foe.hp != 3:\n  gold += 1 / (foe.hp - 3)"},
        {"each": "foe", "do": ["left = gold % 4", "gold -= 1", "spawn(coin, count=left, n=gold + left + index)"]},
        {"each": "foe", "do": ["foe.cost = foe.hp + gold", "foe.hp = random(0, 9)", "gold += foe.hp"]},
        {"each": "foe", "when": "count(coin) < count(foe)", "do": ["spawn(coin, count=2.5)", "destroy(foe)"]},
        {"each": "foe", "do": ["spawn(coin, n=count(coin))", "gold += count(coin)"]},
        {**PAIRS, "do": ["destroy(b)", "destroy(b)", "gold += count(foe)", "spawn(foe)", "score += count(foe)"]},
        {**PAIRS, "do": "boss = b if alive(boss) else a\ngold += boss.id\nif gold % 3 < 1:\n  destroy(b)"},
    ],
)
def test_a_split_loop_ends_as_a_plain_one_does(keys):
    ends = []
    for path in "scalar", "split loop":
        with pytest.MonkeyPatch.context() as monkeypatch:
            force(monkeypatch, path)
            ends.append(play(GAME + rule(**keys)).step(3).state)
    assert ends[0] == ends[1]


@pytest.mark.parametrize(("late", "place"), [(4, "9 / (foe.hp - 4)"), (5, "9 / (foe.hp - 5)"), (6, "1 / (gold - 19)")])
def test_the_earliest_fault_counts_whether_or_not_it_is_sunk(late, place):
    do = ["gold -= 1", f"foe.cost = 9 / (foe.hp - {late})", "score = 1 / (gold - 19)"]
    assert pointed_at(fault_within(GAME + rule(each="foe", do=do), 1)).startswith(place)


def test_a_long_loop_counts_afresh_after_each_spawn_and_destroy():
    do = "if count(coin) < 5:\n  spawn(coin)\nelif count(foe) > 12:\n  destroy(foe)"
    game = play(GAME + rule(each="foe", do=do)).step()
    assert (game["count(coin)"], game["count(foe)"]) == (5, 12)


def test_spawns_that_make_their_own_room_stay_within_the_limit():
    text = GAME + rule(each="foe", do=["gold *= 1", "spawn(foe)", "destroy(foe)"])
    assert play(text, limits=Limits(entities=21)).step(2)["count(foe)"] == 20
