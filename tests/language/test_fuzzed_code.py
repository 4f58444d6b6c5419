"""Any code gives a game or an error that points into it, and a game that loads runs or has a fault."""

# ruff: noqa: SIM905

import json
import random
from functools import partial

import pytest

from support.games import outcome, rule, said
from tomlplay import Fault
from tomlplay.testing import play

GAME = """
vars = { n = 2, big = 1e308, t = "ab", b = true, v = [3, 4], e = "{none(cat)}", p = "{cat}", c = "{rgb(1, 2, 3)}" }
input.jump = ["space"]
formulas = { f = "n + 1", g = "s for s in cat if s.n > 0", h = { takes = ["x"], gives = "x + x" } }
data = { l = [1, 2, 3], d = { a = 1, b = 2 }, r = [{ a = "x", v = [1, 2] }], w = [[1], [], [2, 3, 4]], z = [] }
prefabs.dog = { vars = { n = "woof" }, formulas = { m = "self.id" } }
prefabs.kit = { extends = "cat", velocity = [1, 1], formulas = { m = "1 / self.n" } }
scenes.play.timers.k = 1
scenes.play.spawn = { cat = 13, kit = 2, dog = 1 }
scenes.play.rules.send = { on = "tick", do = "emit(ev, n=1, e=first(cat))" }
[prefabs.cat]
collider.size = 4
timers.k = 1
formulas.m = "self.n * 2"
vars = { n = "{index}", t = "{index}!", e = "{none(cat)}", v = [1, "{index}"], p = "{kit}" }
"""
ATOMS = """n big t b v e p c f g l d r w z k cat cat cat kit dog true time pointer index jump play ev.n ev.e 0 1 -1 0.5
    1e308 1e-320 '' 'a' 'red' 'box' cat.n cat.n cat.n cat.t cat.e cat.v cat.p cat.k cat.m cat.collider.size
    cat.collider.shape cat.position r[0] s s.n""".split()
FIELDS = "n t e v p k m x y id a position velocity collider size shape".split()
CALLS = """abs sign floor ceil round clamp lerp sqrt sin cos length unit angle polar rotate dot rgb rgba mix random
    random_int chance choice random_point weighted len none alive is_a count first pick nearest sum min max any all held
    links linked neighbors h spawn destroy emit link goto""".split()
OPERATORS = "+ + - * * / // % ** == != < >= and or in".split()
DEBRIS = [
    *"()[]{}'\"\\#:;,.=!*@~\n\t\r\f\0\x1b\u00a0\u2028\u202e\ufeff\u0301é𝐧１²🐜",
    "'''",
    "f'{",
    " if ",
    " for ",
    "\\N{",
    "0x",
]


def expression(dice, depth, atoms=ATOMS):
    if depth <= 0:
        return dice.choice(atoms)

    def part():
        return expression(dice, depth - dice.randint(1, 2), atoms)

    return dice.choice(
        [
            *[lambda: f"({part()} {dice.choice(OPERATORS)} {part()})"] * 2,
            *[lambda: f"{dice.choice(CALLS)}({', '.join(part() for _ in range(dice.choice([1, 1, 2, 2, 3])))})"] * 4,
            lambda: f"{dice.choice(['-', 'not ', '+'])}{part()}",
            lambda: f"({part()}).{dice.choice(FIELDS)}",
            lambda: dice.choice([f"{part()}[{part()}]", f"[{part()}, {part()}]"]),
            lambda: f"({part()} if cat.n > 3 else {part()})",
            lambda: f"({dice.choice(['s', part()])} for s in {dice.choice(['cat', 'g', 'dog', part()])} if s.id > 2)",
            lambda: f'f"{{{part()}{dice.choice(["", ":.2f", ":>9", ":d", ":,", ":s", ":%"])}}}"',
            lambda: f"spawn({dice.choice(['cat', 'p', part()])}, {dice.choice([*FIELDS, 'count'])}={part()})",
        ]
    )()


def mangled(dice, code):
    for _ in range(dice.choice([0, 0, 0, 0, 1, 3])):
        at = dice.randint(0, len(code))
        code = code[:at] + dice.choice(DEBRIS) + code[at + dice.randint(0, 2) :]
    return code


def fuzzed(dice):
    """The TOML of one more rule or value, on one line."""
    value, target = expression(dice, dice.choice([0, 1, 1, 1, 2, 2, 3])), dice.choice(ATOMS)
    key, code = dice.choice(
        [
            *[("do", f"y = {value}\nt = f'{{y}}'")] * 3,
            *[("do", f"{target} {dice.choice(['=', '=', '+=', '*=', '/='])} {value}")] * 2,
            ("do", f"y = {value}\nif cat.n > 4: y = {target}\nemit(out, y=y)"),
            ("do", value),
            ("when", value),
            ("on", f"{dice.choice(['every', 'timeout', 'press', 'event', 'spawned'])}({value})"),
            ("each", value),
            ("value", f"{{{value}}}"),
        ]
    )
    code = mangled(dice, code)
    if key == "value":
        return f"[prefabs.pup]\nvars.y = {json.dumps(code, ensure_ascii=False)}\n"
    keys = {"on": "event(ev)", "each": "cat", "do": "n += 1"} | {key: code}
    return rule("fuzzed", **keys)


def test_random_rules_and_values():
    dice = random.Random(1)
    endings = [outcome(lambda: play(GAME + fuzzed(dice)).step(2).state) for _ in range(150)]
    assert {"refused", "ran"} <= set(endings)


def test_expressions_grown_from_those_that_work():
    dice, game, atoms, endings = random.Random(1), play(GAME), list(ATOMS), set()
    for _ in range(4000):
        code = expression(dice, 1, atoms)
        endings.add(ending := outcome(partial(game.__getitem__, f"count(cat for cat in cat if {code} == {code})")))
        atoms += [code] * (ending == "ran" and len(code) < 80)
    assert endings == {"refused", "faulted", "ran"}
    assert len(atoms) > len(ATOMS) + 100


def bomb(levels):
    doubling = "".join(f'f{n} = "f{n + 1} + f{n + 1}"\n' for n in range(levels))
    return f'[scenes.play.formulas]\n{doubling}f{levels} = "n"\n'


@pytest.mark.parametrize(
    ("added", "words"),
    [
        (bomb(30) + rule(do=["n = f0"] * 2000), "limit of 10,000"),
        (bomb(30), "limit of 10,000"),
        (rule(do="n = " + "(" * 5000 + "1" + ")" * 5000), "limit"),
        (rule(do="n = " + "-" * 50_000 + "1"), "limit"),
        (rule(do="n = 1" + "+1" * 50_000), "limit"),
        (rule(do="n = e" + ".e" * 50_000), "limit"),
        (rule(do="b = 1" + "<1" * 50_000), "limit"),
        (rule(do="n = max(" + "'é' == t, " * 15_000 + ")"), "limit"),
        (rule(do="n = 1 " + "?" * 150_000), "not part of the language"),
        (rule(do="n = 1 " + "#" * 3_000_000), "limit"),
        (rule(do="".join(f"{' ' * n}if b:\n" for n in range(200)) + " " * 200 + "n = 1"), "limit"),
        (rule(do="if b: pass\n" + "elif b: pass\n" * 10_000), "limit"),
        (rule(do="spawn(p, e=" * 30 + "e" + ")" * 30), "spawn"),
        (rule(do="t = " + "h(" * 40 + "'ab'" + ")" * 40), "limit of 10,000"),
        (rule(do="t = f'{n:.999999999999f}'"), "limit of 100"),
        (rule(do="n = 9 ** 9 ** 9 ** 9"), "too large"),
        (rule(do="n = 0x" + "f" * 100_000), "too large"),
        (rule(each=[f"c{n}=cat" for n in range(300)], do="n = 1"), "limit"),
        (f'[scenes.play.vars]\nq = "{"{(}" * 60_000}"', "never closed"),
        (f'[scenes.play.vars]\nq = "{"{n}" * 600_000}"', "limit"),
        (rule(do="t = t * 1e9"), "limit"),
    ],
    ids=range(21),
)
def test_bombs_are_defused(added, words):
    with pytest.raises(Fault) as caught:
        play(GAME + added).step()
    assert words in said(caught.value)
    assert caught.value.place.offset >= GAME.index("formulas")
