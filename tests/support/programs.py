"""Seeded programs that mean the same as a game and as Python. Numbers are whole, and each copy is written out."""

import random
import tomllib

from support.acting import Acting, Action
from support.collecting import COLLECTIONS, VARS, indented
from support.generated import Rule

KINDS = [kind for kind in COLLECTIONS if kind != "crowd"]
_PLAIN = ["number", "bool", "text"]
_VARS = "".join(f"game_{kind} = {VARS[kind]}\nseen_{kind} = []\n" for kind in KINDS)
_HEAD = f"""\
actions.copy = {{ takes = ["it"], do = "return it.copy()" }}
[vars]
total = 0
seen_text = []
{_VARS}"""


def program(seed, *, faulty=False):
    """A game whose first scene runs it on entry, and Python that needs `true`, `false`, `floor` and `copy`."""
    dice, actions, text = random.Random(seed), [], _HEAD
    values = tomllib.loads(_HEAD)["vars"]
    python = [f"{name} = {value[1:-1].strip() if isinstance(value, str) else value}" for name, value in values.items()]

    def function(name, parameters, lines):
        return [f"def {name}({', '.join(parameters)}):", *indented([f"global {', '.join(values)}", *lines])]

    for number in range(dice.randint(0, 3)):
        takes = dice.choices([*_PLAIN, *KINDS], k=dice.randint(0, 2))
        action = Action(f"act{number}", takes, dice.choice([None, "number", "number", "bool", *KINDS[:3]]))
        action.is_recursive = dice.random() < 0.4
        definition = _Portable(dice, faulty, actions).definition(action)
        text, python, actions = (
            text + action.written(*definition),
            python + function(action.name, *definition),
            [*actions, action],
        )
    lines = _Portable(dice, faulty, actions).block(3, dice.randint(3, 8))
    text += '[scenes.play.rules.main]\non = "start"\ndo = """\n' + "\n".join(lines) + '\n"""\n'
    return text, "\n".join([*python, *function("main", [], lines), "main()"])


class _Numbers(Rule):
    """Stands in for the parts of a rule that are about entities."""

    def number(self, depth):
        if not depth or self.dice.random() < 0.3:
            return self.pick("1", "2", "7", "total", *self.names["number"] * 2)
        left, right = self.number(depth - 1), self.number(depth - 1)
        return self.pick(
            f"({left} {self.pick('+', '-')} {right})",
            f"({left} % 9 * {right} % 101)",
            f"({left} {self.pick('//', '%')} {right if self.risky() else self.pick('3', '-4')})",
            self.pick(f"abs({left})", f"min({left}, {right})", f"(-{left})"),
            lambda: f"({left} if {self.bool(depth - 1)} else {right})",
        )

    def bool(self, depth):
        return self.pick(
            *[lambda: f"({self.number(depth)} {self.pick('<', '>=', '!=', '==')} {self.number(0)})"] * 2,
            *self.names["bool"],
            depth and (lambda: f"(0 < {self.number(depth)} <= {self.number(depth)})"),
            depth and (lambda: f"({self.bool(depth - 1)} {self.pick('and', 'or', 'and not')} {self.bool(depth - 1)})"),
        )

    def text(self, depth):
        return self.pick(
            self.pick("'ab'", "'c'", "' A,b a'", "''", "'éß'"),
            *self.names["text"],
            depth and (lambda: f"({self.text(depth - 1)} + {self.text(0)})[:9]"),
            depth and self.names["number"] and (lambda: f"f'<{{{self.pick(*self.names['number'])}}}>'"),
        )

    def statement(self, depth):
        return self.pick(
            lambda: [self.new_local()],
            lambda: [self.changed_local()],
            lambda: [self.reading("number", self.number(2))],
            depth and (lambda: self.conditional(depth)),
        )

    def new_local(self):
        kind, name = self.pick("number", *_PLAIN), self.fresh("n")
        line = f"{name} = {getattr(self, kind)(2)}"
        self.declare(kind, name)
        return line

    def changed_local(self):
        if not (numbers := self.names["number"]):
            return self.reading("text", self.text(1))
        one, other = self.pick(*numbers), self.pick(*numbers)
        return self.pick(
            f"{one} = {self.number(2)} % 101",
            f"{one} {self.pick('+=', '-=')} {self.number(1)} % 9",
            f"{one}, {other} = {other}, ({one} + {other}) % 101",
        )

    def reading(self, kind, name):
        return f"seen_text.append({name})" if kind == "text" else f"total = (total * 3 + {name}) % 1009"


class _Portable(Acting, _Numbers):
    kinds = KINDS

    def __init__(self, dice, faulty, actions):
        super().__init__(dice, False, faulty, actions)
        self.share, self.may_change = 0.6, True

    def member(self, record, name):
        return f"{record}[{name!r}]"

    def kept(self, kind, value):
        return self.copy_of(kind, value) if kind in KINDS else value

    def copy_of(self, kind, value):
        return super().copy_of(kind, value) if kind in ("numbers", "words", "stock") else f"copy({value})"

    def stored(self, kind, depth):
        return f"{self.number(depth)} % 101" if kind == "number" else super().stored(kind, depth)

    def referred(self, kind, depth):
        value = self.value(kind, depth)
        return value if value.isidentifier() or kind in ("numbers", "words", "stock") else self.kept(kind, value)

    def listing(self, items):
        return f"[it for it in {items}]"

    def source(self, kind, depth):
        return f"{self.value(kind, depth)}[:4]"

    def entries(self, table):
        return f"[(key, it) for key, it in {table}]" if table.endswith(".items()") else f"list({table})"

    def comprehension(self, element, depth):
        return super().comprehension(element, depth, may_change=False)
