"""Random code with collections, loops, actions and waits, written with no regard for types."""

# ruff: noqa: SIM905

import json
import random

import pytest

from support.backends import force
from support.games import outcome, rule
from tomlplay.base.limits import Limits
from tomlplay.persistence.snapshots.data import from_bytes, to_bytes
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.persistence.state import hash_of
from tomlplay.testing import load, play

GAME = """
formulas = { f = "xs[:2]", g = "s for s in cat if s.n > 0", h = { takes = ["x"], gives = "x + x" } }
data = { l = [1, 2, 3], d = { a = 1, b = 2 }, r = [{ a = "x", v = [1, 2] }], w = [[1], [], [2, 3, 4]], z = [] }
prefabs.cat.vars = { n = "{index}", xs = [1, 2, 3], e = "{none(cat)}" }
prefabs.cat.actions.poke = { takes = ["x"], do = "return x" }
prefabs.kit = { extends = "cat", actions.poke = { takes = ["x"], do = ["wait(0)", "return x"] } }
prefabs.dog.vars = { n = "woof", xs = ["a"] }
scenes.play.timers.k = 1
scenes.play.spawn = { cat = 2, kit = 1, dog = 1 }
scenes.play.rules.send = { on = "tick", do = ["es = list(cat)", "emit(ev, xs=xs, e=first(cat))"] }
[actions]
same = { takes = ["x"], do = "return x" }
late = { takes = ["x"], do = ["wait(0)", "return x"] }
deep = { takes = ["x", "m"], do = ["if m < 1: return x", "wait(0)", "return deep(x, m - 1)"] }
[vars]
n = 2
t = "a b"
b = true
v = [3, 4]
e = "{none(cat)}"
p = "{cat}"
c = "{rgb(1, 2, 3)}"
xs = [3, 1, 2]
ts = ["a", "b"]
vs = [[1, 2], [3, 4]]
es = []
empty = []
bare = {}
grid = [[1], [2, 3, 4]]
stock = { a = 1, b = 2 }
rec = { a = "x", n = 1, xs = [1] }
"""
ATOMS = """n t b v e p c k f g l d r w z xs xs xs ts vs es empty bare grid stock rec cat kit dog cat.n cat.xs cat.e
    cat.position ev.xs ev.e true 0 1 -1 2 0.5 1e308 '' 'a' [] {} () time""".split()
FIELDS = "a b n xs e x y id v position".split()
CALLS = """list range enumerate zip reversed sorted pick first count sum any all min max len weighted choice alive abs
    nearest same same late late h cat.poke""".split()
METHODS = """append insert extend pop remove clear index count sort reverse copy get keys values items upper strip split
    join replace startswith poke""".split()
OPERATORS = "+ + * * - % == != < >= and in in".split()
LIMITS = Limits(steps=20_000, entities=500)


class Fuzzer:
    """It keeps the expressions that have worked, so that more and more of its code gets past loading."""

    def __init__(self, seed):
        self.dice, self.atoms, self.locals = random.Random(seed), list(ATOMS), []

    def pick(self, *options):
        option = self.dice.choice(options)
        return option() if callable(option) else option

    def atom(self):
        return self.dice.choice(self.pick(ATOMS, self.atoms, self.locals or self.atoms))

    def expression(self, depth=1):
        def part():
            return self.expression(depth - 1) if depth > 1 and self.dice.random() < 0.5 else self.atom()

        def parts(*counts):
            return ", ".join(part() for _ in range(self.pick(*counts)))

        def clause():
            return (
                f"for {self.pick('s', 's', 's', 's, u')} in {part()}{self.pick('', '', lambda: f' if s != {part()}')}"
            )

        def item():
            return self.pick("s", "s", "[s]", "(s, s)", "late(s)", f"s.{self.pick(*FIELDS)}", part)

        def keyword():
            return self.pick(f"key=lambda s: {item()}", f"default={part()}", f"reverse={part()}", "key=same")

        return self.pick(
            *[lambda: f"({part()} {self.pick(*OPERATORS)} {part()})"] * 2,
            *[lambda: f"{self.pick(*CALLS)}({parts(1, 1, 1, 2)})"] * 4,
            *[lambda: f"({part()}).{self.pick(*METHODS)}({parts(0, 1, 1, 2)})"] * 3,
            lambda: f"{self.pick('sorted', 'min', 'max', 'first')}({part()}, {keyword()})",
            lambda: self.pick(f"{part()}[{self.pick('0', repr('a'), part)}]", f"({part()}).{self.pick(*FIELDS)}"),
            lambda: f"{part()}[{self.pick('', part)}:{self.pick('', part)}{self.pick('', '', ':-1')}]",
            lambda: self.pick("[{}]", "({},)").format(parts(1, 2, 2, 3)),
            lambda: self.pick(
                f"{{{part()}: {part()}}}", f"{{'a': {part()}, 'b': {part()}}}", f"{{s: {item()} {clause()}}}"
            ),
            lambda: self.pick("[{}]", "[{}]", "({})", f"{self.pick(*CALLS)}({{}})").format(f"{item()} {clause()}"),
            lambda: f"({part()} if cat.n > 0 else {part()})",
            lambda: self.pick(
                f'f"{{ {part()} }}"', f"deep({part()}, 2)", f"spawn(cat, count={self.pick(1, 5)}, xs={part()})"
            ),
        )

    def value(self):
        return self.pick(self.atom, self.atom, self.atom, self.expression)

    def statements(self, depth):
        def block():
            return [f"    {line}" for line in self.statements(depth - 1)]

        def bound(pattern, *names):
            line = pattern.format(", ".join(names), self.value())
            self.locals += names
            return line

        name, place = f"y{len(self.locals)}", self.pick(self.atom, lambda: f"{self.atom()}[{self.value()}]")
        jump = self.pick("break", "continue", "return", "wait(0)")
        options = [
            *[lambda: [bound("{} = {}", name), *self.statements(depth - 1), self.use(name)]] * 3,
            lambda: [bound("{} = {}", name, f"{name}b"), *self.statements(depth - 1), self.use(name)],
            *[lambda: [bound("for {} in {}:", name), *block(), f"    if cat.n > 1: {jump}", f"    {self.use(name)}"]]
            * 2,
            lambda: [self.pick("while n < 4:", "while true:", "if cat.n > 0:"), "    n += 1", *block()],
        ] * (depth > 0) + [
            lambda: [f"{place} {self.pick('=', '=', '+=', '*=')} {self.value()}"],
            lambda: [
                self.pick(f"del {place}", f"shuffle({place})", f"{place}.append({self.value()})", self.expression)
            ],
            *[
                lambda: [
                    self.pick("wait(0)", "wait(0)", f"wait({self.value()})", f"wait_until({self.value()} != {place})")
                ]
            ]
            * 2,
            lambda: [self.use(self.value())],
        ]
        return self.pick(*options)

    def use(self, value):
        return self.pick(
            "empty.append({0})", "bare['a'] = {0}", "emit(out, y={0})", "b = {0} == {0}", "t = f'{{ {0} }}'"
        ).format(value)

    def rule(self):
        self.locals = []
        if self.dice.random() < 0.6:
            code = self.expression(self.pick(1, 1, 2))
            between = self.pick([], ["wait(0)"])
            return code, rule("fuzzed", on="event(ev)", each="cat", do=[f"y = {code}", *between, self.use("y")])
        keys = {"on": "event(ev)", "each": "cat"}
        return None, self.pick(
            *[lambda: rule("fuzzed", **keys, do="\n".join(self.statements(self.pick(1, 2))))] * 6,
            lambda: rule("fuzzed", **keys, when="{0} == {0}".format(self.value()), do="n += 1"),
            lambda: f"y = {json.dumps(f'{{ {self.value()} }}')}\n",
            lambda: f"[scenes.play.ui.label]\neach = 'cat'\ntext = {json.dumps(f'{{ {self.value()} }}')}\n",
            lambda: (
                f"[prefabs.cat.vars.y]\nz = {json.dumps(f'{{ {self.value()} }}')}\n".replace(
                    "prefabs.cat", "prefabs.pup"
                )
                + rule("fuzzed", do="spawn(pup, count=5)")
            ),
        )


def run_and_restore(text):
    loaded = load(text, limits=LIMITS)
    game = play(loaded).step(2)
    restore((other := play(loaded)).game, from_bytes(to_bytes(take(game.game))))
    assert hash_of(game.step(2).game) == hash_of(other.step(2).game)
    json.dumps(game.state)


def try_code(fuzzer):
    """Gives how one more piece of code ended. Anything that it raises is a bug in the engine."""
    code, added = fuzzer.rule()
    with pytest.MonkeyPatch.context() as monkeypatch:
        force(monkeypatch, fuzzer.pick("array", "scalar", "split loop"))
        ending = outcome(lambda: run_and_restore(GAME + added))
    fuzzer.atoms += [code] * (ending == "ran" and code is not None and len(code) < 70)
    return ending
