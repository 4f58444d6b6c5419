"""What code becomes, as the printer shows it."""

import pytest

from support.games import code_of, rule
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.printer import Printer
from tomlplay.language.ir.traversal import walk
from tomlplay.language.ir.units import Global, Member, Named
from tomlplay.testing import load

GAME = """
vars = { gold = 5, note = "", boss = "{none(foe)}", spot = [1, 2] }
data.prices = [1, 2, 3]
formulas.near = { takes = ["a", "p"], gives = "length(a.position - p) < 9" }
formulas.weak = "f for f in foe if f.hp < gold"
prefabs.foe = { vars.hp = 3, timers.cool = 1, formulas.power = "self.hp * 2", edges = "wrap" }
prefabs.bat = { extends = "foe", formulas.power = "1" }
"""


def body(do):
    return "\n".join(Printer().lines(code_of(GAME + rule(each="foe", do=do)).node.body))


@pytest.mark.parametrize(
    ("do", "printed"),
    [
        ("gold = 2 * 3 + gold", "$gold = (6.0 + $gold)"),
        ("gold -= foe.hp > 1", "$gold += negative(number((%foe.hp > 1.0)))"),
        ("foe.cool += 1", "%foe.cool = as_timer((from_timer(%foe.cool) + 1.0))"),
        ("foe.position.x = prices[gold]", "%foe.position.x = item(prices, $gold)"),
        ("spot.y = dt", "$spot = with_y(dt, $spot)"),
        ("foe.edges = 'bounce'", "%foe.edges = choice('bounce')"),
        ("boss = foe", "$boss = id(%foe)"),
        ("boss.hp += 1", "%1: entity[foe] = find($boss)\npresent(%1).hp += 1.0"),
        ("note = f'{gold:.1f} for {foe}'", "$note = join(show[.1f]($gold), ' for ', show(%foe))"),
        ("gold = random(0, 1)", "$gold = random(fraction(random_key[1](%key, %foe)), 0.0, 1.0)"),
        ("gold = foe.power", "$gold = switch(branch_for_prefab(prefab(%foe)), 1.0, (%foe.hp * 2.0))"),
        (
            "gold = 1 if 0 < gold < 9 else 2",
            "$gold = (1.0 if (let %1: number = $gold in ((0.0 < %1) and (%1 < 9.0))) else 2.0)",
        ),
        ("emit(hit, who=foe)", "emit[hit](who=id(%foe))"),
        ("award(foe)", "award(points=%foe)"),
        (
            "spawn(bat, count=2, hp=index)",
            "spawn(2.0, random_key[1](%key, %foe), for %birth, %index: make[bat](hp=%index))",
        ),
        (
            "if alive(boss):\n  n = 1\nelif is_a(foe, bat):\n  n = 2\nelse:\n  destroy(foe)\n  n = 3\ngold = n",
            (
                "if alive(find($boss)):\n    %n: number = 1.0\nelif is_a(%foe, bat):\n    %n: number = 2.0\n"
                "else:\n    destroy(%foe)\n    %n: number = 3.0\n$gold = %n"
            ),
        ),
    ],
)
def test_names_are_resolved_and_conversions_are_explicit(do, printed):
    assert body(do) == printed


def test_a_group_is_one_flat_query_through_formulas():
    assert body("gold = count(w for w in weak if near(w, spot))") == (
        "$gold = count(%member for %member in foe if (%member.hp < $gold) "
        "if (let %1: vector = $spot in (length((%member.position - %1)) < 9.0)))"
    )


def test_a_rule_shows_what_each_match_is_given():
    text = GAME + rule("send", do="emit(hit, n=1)") + rule(on="event(hit)", each="bat", when="hit.n > 0", do="pass")
    assert Printer().lines([code_of(text).node]) == [
        "for each match(%bat: entity[bat], %n: number):",
        "    when (%n > 0.0)",
    ]


def test_each_node_has_the_span_of_its_text():
    nodes = walk(*code_of(GAME + rule(each="foe", do="gold = abs(foe.hp) + count(weak)")).node.body)
    quotes = [node.span.quote for node in nodes if isinstance(node, ir.Apply | ir.ReadField)]
    assert quotes == ["foe.hp", "abs(foe.hp)", "f.hp", "f.hp < gold", "abs(foe.hp) + count(weak)"]
    assert all(node.span.place.source.text.startswith(node.span.quote, node.span.place.offset) for node in nodes)


def test_each_name_refers_to_what_it_stands_for():
    usage = load(GAME + rule(each="bat", do=["gold = prices[0] + bat.hp", "spawn(foe)"])).usage
    [unit] = [unit for unit in usage.scenes_of if unit.path == "rules.rule"]
    found = {span.quote: (referent.__class__, referent[:2]) for span, referent in unit.references}
    assert (
        found.items()
        >= {
            "gold": (Global, ("gold", "var")),
            "prices": (Global, ("prices", "data")),
            "hp": (Member, ("hp", frozenset(["bat"]))),
            "foe": (Named, ("prefab", "foe")),
        }.items()
    )
