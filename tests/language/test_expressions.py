"""What expressions give. Each is worked out for one match and for many, which take different paths."""

import pytest

from support.games import column, fault_within, pointed_at, rule, said
from tomlplay.testing import play

GAME = """
game = { size = [640, 480], tick_rate = 50 }
vars = { zero = 0, one = 1, yes = true, name = "Ada", spot = [3, 4], nobody = "{none(ant)}" }
input.jump = ["space"]
formulas.twice = "one * 2"
formulas.between = { takes = ["a", "b"], gives = "(a + b) / 2" }
formulas.heavy = "a for a in ant if a.mass > 1"
data.primes = [2, 3, 5, 7]
data.waves = [{ count = 3, title = "dawn" }, { count = 8, title = "dusk" }]
data.prices = { sword = 10, shield = 25 }
prefabs.ant = { position = ["{index * 10}", 0], vars = { mass = "{index + 1}" }, formulas = { load = "self.mass * 5" } }
prefabs.queen = { extends = "ant", collider = { size = 8 }, formulas = { load = "0" } }
prefabs.ghost.vars.mass = 0
formulas.over = { takes = ["least"], gives = "a for a in ant if a.mass > least" }
prefabs.probe.vars = { o = 0, i = 1, shown = "" }
prefabs.probe.formulas.heavier = "a for a in ant if a.mass > self.i"
prefabs.probe.formulas.times = { takes = ["n"], gives = "self.i * n" }
scenes.play.spawn = { ant = 3, queen = 1, probe = PROBES }
"""
FEW_AND_MANY = pytest.mark.parametrize("probes", [1, 40])

# `p.o` is 0 and `p.i` is 1, but the compiler cannot know that.
VALUES = {
    "7 + p.i * 2 - 3": "6",
    "p.i / 4": "0.25",
    "-7 // (p.i + 1)": "-4",
    "-7 % (p.i + 2)": "2",
    "7.5 % -(p.i + 1)": "-0.5",
    "2 ** (p.i * 10)": "1024",
    "-(p.i + 1) ** 2": "-4",
    "2 ** -p.i": "0.5",
    "p.o ** 0": "1",
    "-p.o": "0",
    "0.1 + 0.2 * p.i": "0.3",
    "0.1 + 0.2 * p.i == 0.30000000000000004": "true",
    "1_000 * p.i + 1e3": "2000",
    "(p.i > 0) + yes + true": "3",
    "-(p.i > 0)": "-1",
    "(p.i > 0) == 1": "true",
    "0 < p.i < 2": "true",
    "0 < p.i < 1": "false",
    "p.i in [0, 1]": "true",
    "p.i not in [0, 1, 2]": "false",
    "p.i in primes": "false",
    "p.i + 4 in primes": "true",
    "name in ['Bo', 'Ada']": "true",
    "not p.i > 0 or p.o == 0 and yes": "true",
    "'a' if p.o > 0 else 'b' if p.i > 0 else 'c'": "b",
    "1 / p.o if p.o != 0 else 9": "9",
    "9 if p.i > 0 else 1 / 0": "9",
    "p.o != 0 and 1 / p.o > 1": "false",
    "p.o == 0 or nobody.mass > 1": "true",
    "1 < p.o < 1 / p.o": "false",
    "name + '!'": "Ada!",
    "name < 'Bo'": "true",
    "len(name)": "3",
    "f'{name} has {p.i / 3:.2f}'": "Ada has 0.33",
    "spot + [p.i, 1] * 2": "[5, 6]",
    "-spot * p.i / 2": "[-1.5, -2]",
    "(spot * p.i).y": "4",
    "spot * [p.i, 2]": "[3, 8]",
    "spot == [3, 4 * p.i]": "true",
    "spot != [3, p.i]": "true",
    "[width, height]": "[640, 480]",
    "[dt, time]": "[0.02, 0.02]",
    "pointer": "[0, 0]",
    "held(jump)": "false",
    "twice + between(p.i, 4)": "4.5",
    "between(b=spot, a=[p.i, 0])": "[2, 2]",
    "[min(3, p.i, 2), max(3, p.i)]": "[1, 3]",
    "[abs(-p.i), sign(-3 * p.i)]": "[1, -1]",
    "sign(p.o)": "0",
    "[floor(-p.i / 2), ceil(-p.i / 2)]": "[-1, 0]",
    "[round(p.i * 2.5), round(p.i * -2.5)]": "[3, -2]",
    "round(p.i * 0.49999999999999994)": "0",
    "round(spot / 2 * p.i)": "[2, 2]",
    "[clamp(p.i, 2, 5), clamp(9 * p.i, 2, 5)]": "[2, 5]",
    "sqrt(p.i * 81)": "9",
    "lerp(10, 20, p.i / 4)": "12.5",
    "[sin(180 * p.i), cos(270 * p.i)]": "[0, 0]",
    "[sin(-90 * p.i), cos(3600 * p.i)]": "[-1, 1]",
    "length(spot * p.i)": "5",
    "unit(spot * p.i)": "[0.6, 0.8]",
    "unit(spot * p.o)": "[0, 0]",
    "[angle([0, p.i]), angle([p.o, 0])]": "[90, 0]",
    "polar(5, 90 * p.i)": "[0, 5]",
    "rotate(spot, 90 * p.i)": "[-4, 3]",
    "dot(spot, [p.i, 2])": "11",
    "rgb(255 * p.i, 0, 128)": "#ff0080",
    "mix('black', 'white', p.i)": "#ffffff",
    "[chance(p.i) * 1, chance(p.o)]": "[1, 0]",
    "[random(p.i, p.i), random_int(p.i, p.i)]": "[1, 1]",
    "choice(p.i)": "1",
    "primes[p.i] + primes[-p.i] + len(primes)": "14",
    "waves[p.i].title": "dusk",
    "prices.sword + prices['shield' if p.i > 0 else 'sword']": "35",
    "[count(ant), count(ghost)]": "[4, 0]",
    "count(a for a in ant if a.mass > p.i)": "2",
    "count(heavy) + count(h for h in heavy if h.mass > 2)": "3",
    "[first(ant).id, first(a for a in ant if a.mass > p.i).id]": "[1, 2]",
    "[count(over(p.i + 1)), sum(a.mass for a in over(1))]": "[1, 5]",
    "[count(p.heavier), first(first(probe).heavier).id]": "[2, 2]",
    "p.times(4) + first(probe).times(n=p.i)": "5",
    "first(queen).collider.size + p.i": "[9, 9]",
    "'d' in name and 'sword' in prices and name not in prices": "true",
    "nearest(ant, [14 * p.i, 50]).id": "2",
    "nearest(ant, [5 * p.i, 0]).id": "1",
    "nearest((a for a in ant if a.mass > p.i), [0, 0]).id": "2",
    "pick(a for a in ant if a.mass > 2 * p.i).id": "3",
    "alive(first(ghost)) or alive(pick(ghost)) or alive(nearest(ghost, spot))": "false",
    "sum(a.mass * p.i for a in ant)": "7",
    "sum(a.load for a in ant)": "30",
    "sum(a.position for a in ant)": "[30, 0]",
    "sum(a.mass > 1 for a in ant)": "2",
    "sum(g.mass for g in ghost)": "0",
    "sum(count(b for b in ant if b.mass > a.mass * p.i) for a in ant)": "5",
    "[min(a.mass - p.i for a in ant), max(a.mass for a in ant if a.id < 3)]": "[0, 2]",
    "any(a.mass > 2 * p.i for a in ant) and not all(a.mass > p.i for a in ant)": "true",
    "all(g.mass > 0 for g in ghost) and not any(g.mass > 0 for g in ghost)": "true",
    "any(1 / (3 - a.mass) > p.o for a in ant)": "true",
    "all(1 / (3 - a.mass) < p.o for a in ant)": "false",
    "is_a(first(queen), ant) and not is_a(first(ant), queen) and not is_a(nobody, ant)": "true",
    "sum(a.collider.size for a in ant if is_a(a, queen))": "[8, 8]",
    "first(queen).collider.shape": "box",
    "nobody == none(ant) and first(ant) != nobody and p == p": "true",
}

FAULTS = {
    "1 + 2 / p.o": ("2 / p.o", "zero"),
    "1 + 2 // p.o": ("2 // p.o", "zero"),
    "1 + 2 % p.o": ("2 % p.o", "zero"),
    "1 + 2 / 0": ("2 / 0", "zero"),
    "spot / p.o": ("spot", "zero"),
    "1 + p.o ** -1": ("p.o **", "zero"),
    "1 + sqrt(-p.i)": ("sqrt", "NaN"),
    "1 + (-p.i) ** 0.5": ("(-p.i)", "NaN"),
    "min(1, 1e308 * (p.i + 9))": ("1e308", "infinity"),
    "1 + 9 ** 9 ** (9 * p.i)": ("9 ** 9", "infinity"),
    "1 + sum(1e308 * p.i for a in ant)": ("sum", "infinity"),
    "1 + nobody.mass": ("nobody", "none"),
    "1 + first(ghost).id": ("first", "none"),
    "1 + nobody.load": ("nobody", "none"),
    "1 + max(g.mass * p.i for g in ghost)": ("max", "empty"),
    "1 + primes[4 * p.i]": ("primes", "index 4 is past the end of this list of 4"),
    "1 + primes[p.i / 2]": ("primes", "whole"),
    "1 + prices[name]": ("prices", "Ada"),
    "1 + random_int(p.i, 0)": ("random_int", "range"),
}


def showing(code, probes):
    return GAME.replace("PROBES", str(probes)) + rule(each="p=probe", do=[f"v = {code}", "p.shown = f'{v}'"])


@FEW_AND_MANY
@pytest.mark.parametrize(("code", "expected"), VALUES.items())
def test_value(code, expected, probes):
    game = play(showing(code, probes))
    game.step()
    assert column(game, "shown") == [expected] * probes


@FEW_AND_MANY
@pytest.mark.parametrize("code", FAULTS)
def test_a_fault_points_at_the_part_where_it_arises(code, probes):
    part, word = FAULTS[code]
    fault = fault_within(showing(code, probes), 1)
    assert pointed_at(fault).startswith(part)
    assert word in said(fault)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("{one}", 1),
        ("{spot}", [3, 4]),
        ("{yes}", True),
        ("{ one + 1 }", 2),
        (" {one}", " 1"),
        ("{one}{one}", "11"),
        ("one", "one"),
        ("{{one}} {{{one}}}", "{one} {1}"),
        ("{one / 3:.2f}", "0.33"),
        ("{-one / 3:.0f}", "0"),
        ("{one * 7:03}", "007"),
        ("{one * 7:03d}", "007"),
        ("{one * 1234567:,}", "1,234,567"),
        ("{one / 4:.0%}", "25%"),
        ("{name:>5}|{name:.2}", "  Ada|Ad"),
        ("{spot:.1f}", "[3.0, 4.0]"),
        ("{one * 1e15} {one * 1e22} {one / 1e7}", "1000000000000000 1e+22 0.0000001"),
        ("{'}' if yes else ':'}!", "}!"),
        ("{yes} {not yes}", "true false"),
        ("żółć {name} 🐜 {one}", "żółć Ada 🐜 1"),
    ],
)
def test_braces_in_a_value(written, expected):
    game = play(GAME.replace("PROBES", "0") + f'scenes.play.vars.result = "{written}"')
    found = game["result"]
    assert (list(found) if isinstance(found, tuple) else found) == expected
