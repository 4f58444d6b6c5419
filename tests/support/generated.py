"""Seeded games whose rules are made to tell any wrong order of matches from the right one.

Positions and speeds are whole and ticks are an eighth of a second, so movement and overlap never round.
They need the plugin of support/toys.py.
"""

import json
import random
from contextlib import contextmanager

BODIES = ["red", "blue", "navy", "body"]
PREFABS = [*BODIES, "spark"]
HEAD = """\
game = { tick_rate = 8 }
%(scoring)s
formulas.bonus = "level * 2 + 1"
formulas.strong = "s for s in blue if s.a > 2"
[vars]
level = 3
score = 0
label = ""
spot = [0, 0]
done = false
boss = "{none(blue)}"
%(game_vars)s
[prefabs.base]
position = ["{index * %(across)d %% %(side)d}", "{index * index * 7 %% %(side)d}"]
velocity = ["{index * 13 %% 9 * 8 - 32}", "{index * 5 %% 7 * 8 - 24}"]
worth = 2
timers.fuse = "{index %% 4 / 8}"
formulas.power = "self.a * 2 + level"
[prefabs.base.vars]
a = "{index %% 7}"
b = "{index / 3 + level}"
on = "{index %% 3 == 0}"
aim = ["{index}", 1]
word = "ab"
hits = 0.1
pal = "{none(blue)}"
%(entity_vars)s
[prefabs.body]
extends = "base"
collider.size = 20
[prefabs.red]
extends = "body"
collider.size = 30
[prefabs.blue]
extends = "body"
position = ["{index * 29 %% %(side)d}", "{index * 11 %% %(side)d}"]
[prefabs.navy]
extends = "blue"
worth = 0.7
vars = { a = 5, depth = "{index + 1}" }
formulas.power = "self.depth - self.b"
[prefabs.spark]
extends = "base"
vars.b = "%(spark)s"
[scenes.play]
vars.tally = 0.1
vars.trail = 0
%(scene_vars)s
timers.clock = 0.25
spawn = { %(spawn)s }
[scenes.play.rules]
"""


def game(seed, *, many, chance=False, faulty=False):
    text = opening(dice := random.Random(seed), many=many, chance=chance)
    return text + "".join(Rule(dice, chance, faulty).written(f"r{n}") for n in range(dice.randint(2, 6)))


def opening(dice, *, many, chance, game_vars="", scene_vars="", entity_vars=""):
    """All but the random rules."""
    counts = {
        prefab: dice.randint(14, 40) if many else dice.randint(0, 4) for prefab in ("red", "blue", "navy", "spark")
    }
    text = HEAD % {
        "game_vars": game_vars,
        "scene_vars": scene_vars,
        "entity_vars": entity_vars,
        "scoring": dice.choice(["", "scoring.floor = -3"]),
        "across": dice.choice([17, 23, 37]),
        "side": dice.choice([90, 150, 250]) if many else 50,
        "spark": "{random(0, 9)}" if chance else dice.choice(["{index}", "{index}", "{index}", "{count(spark)}"]),
        "spawn": ", ".join(f"{prefab} = {counts[prefab]}" for prefab in dice.sample(list(counts), len(counts))),
    }
    text += 'pair = { on = "start", each = "base", do = "base.pal = nearest(blue, base.position + [9, 9])" }\n'
    text += 'call = { on = "every(0.25)", each = "navy", do = "emit(ping, n=navy.b, who=navy, at=navy.aim)" }\n'
    text += 'hear = { on = "event(ping)", do = "trail = (trail * 3 + ping.n) % 1009" }\n'
    text += 'join = { on = "touch(p=body, q=body)", when = "p.a > q.a", do = "link(p, q)" }\n'
    if dice.random() < 0.4:  # random rules seldom have waves, sums, spawns and events all at once
        do = ["q.hits += p.b / 7", "p.a = (p.a * 3 + q.id) % 11", "if p.a + q.b < 6: spawn(spark, a=q.id)"]
        do.append("if p.a > 8: emit(ping, n=q.id, who=q, at=q.aim)")
        text += f'volley = {{ on = "overlap(p=red, q=blue)", do = {json.dumps(do)} }}\n'
    return text


class Rule:
    def __init__(self, dice, chance, faulty):
        self.dice, self.chance = dice, chance
        self.wildness = dice.choice([0, 0, 0, 0.05, 0.3])
        """How often it reaches for what other matches share, which mostly forces one match at a time."""
        self.risk = 0.4 if faulty else dice.choice([0] * 9 + [0.3])
        """How often it does something that can fault."""
        self.bound = {}
        """The prefab of each name that is sure to hold an entity."""
        self.names = {"number": [], "bool": [], "vector": [], "text": []}
        self.unread, self.serial, self.event, self.groups = [], 0, False, 0

    def pick(self, *options):
        """One of the options. A callable is called, and what is false is no option."""
        option = self.dice.choice([option for option in options if option])
        return option() if callable(option) else option

    def wild(self):
        return self.dice.random() < self.wildness

    def risky(self):
        return self.dice.random() < self.risk

    def fresh(self, stem):
        self.serial += 1
        return f"{stem}{self.serial}"

    def bind(self, prefabs):
        prefab = self.pick(*prefabs)
        name = self.fresh("e")
        self.bound[name] = prefab
        return f"{name}={prefab}"

    def trigger(self):
        pair = self.pick("touch", "overlap", "overlap", "separate")
        return self.pick(
            "tick",
            "tick",
            lambda: self.pick("every(0.25)", "every(0.05)", "every(0.009)", "timeout(clock)"),
            *[lambda: f"{pair}({self.bind(BODIES)}, {self.bind(BODIES)})"] * 4,
            lambda: f"{self.pick('spawned', 'destroyed', 'destroyed')}({self.bind(PREFABS)})",
            lambda: f"timeout({self.bind(PREFABS)}.fuse)",
            "event(ping)",
        )

    def how_many_each(self):
        return self.dice.choice([[0, 1, 1, 1, 1, 2], [0, 0, 0, 1], [0] * 11 + [1]][len(self.bound)])

    def written(self, name):
        on = self.trigger()
        self.event = on == "event(ping)"
        extra = self.how_many_each()
        each = [self.bind(["red", "navy", "spark", "blue"]) for _ in range(extra if on == "tick" else min(extra, 1))]
        when = [self.bool(2) for _ in range(self.dice.choice([0, 0, 1, 1, 2]))]
        lines = self.body(on)
        head = f'[scenes.play.rules.{name}]\non = "{on}"\n'
        head += "".join(f"{key} = {json.dumps(value)}\n" for key, value in (("each", each), ("when", when)) if value)
        return head + 'do = """\n' + "\n".join(lines) + '\n"""\n'

    def body(self, on):
        return self.block(2, self.dice.randint(1, 5))

    @contextmanager
    def nested(self):
        names, bound = {kind: list(found) for kind, found in self.names.items()}, dict(self.bound)
        yield
        self.names, self.bound = names, bound

    def block(self, depth, length):
        outer, self.unread = self.unread, []
        with self.nested():
            lines = [line for _ in range(length) for line in self.statement(depth)]
            lines += [self.reading(kind, name) for kind, name in self.unread]
        self.unread = outer
        return lines

    def reading(self, kind, name):
        """A statement that makes a local's value matter."""
        uses = {"number": name, "bool": name, "vector": f"{name}.y", "text": f"({name} == 'ab')"}
        return f"{self.total()} += {uses[kind]}"

    def statement(self, depth):
        found = self.pick(
            *[self.bound and self.own_change] * 5,
            *[self.shared_change] * 2,
            *[depth and (lambda: self.conditional(depth))] * 3,
            self.new_local,
            self.new_local,
            self.changed_local,
            self.spawns,
            self.emit,
            *[self.call] * 2,
            self.bound and self.destruction,
            *[len(self.bound) > 1 and self.link] * 2,
            *[self.wild() and self.far_change] * 8,
        )
        return [found] if isinstance(found, str) else found

    def conditional(self, depth):
        lines = []
        shared = self.dice.random() < 0.3 and self.fresh("n")
        heads = [
            "if",
            *["elif"] * self.dice.choice([0, 0, 1, 2]),
            *["else"] * (bool(shared) or self.dice.random() < 0.4),
        ]
        for head in heads:
            lines.append("else:" if head == "else" else f"{head} {self.bool(2)}:")
            body = self.block(depth - 1, self.dice.randint(1, 2)) + [f"{shared} = {self.number(1)}"] * bool(shared)
            lines += [f"    {line}" for line in body]
        if shared:
            self.declare("number", shared)
        return lines

    def declare(self, kind, name):
        self.names[kind].append(name)
        self.unread.append((kind, name))

    def new_local(self):
        kind, name = self.pick("number", "number", "bool", "vector", "text"), self.fresh("n")
        line = f"{name} = {getattr(self, kind)(2)}"
        self.declare(kind, name)
        return line

    def changed_local(self):
        known = [(kind, name) for kind, names in self.names.items() for name in names]
        if not known:
            return self.new_local()
        kind, name = self.dice.choice(known)
        return self.pick(
            f"{name} = {getattr(self, kind)(1)}",
            kind == "number" and f"{name} -= {self.number(1)}",
            kind == "vector" and f"{name}.x = {self.number(1)}",
        )

    def total(self):
        return self.pick("score", "tally", *[self.bound and f"{self.entity()}.{self.pick('b', 'hits', 'hits')}"] * 2)

    def shared_change(self):
        return self.pick(
            lambda: f"{self.pick('score', 'tally')} {self.pick('+=', '+=', '-=', '=')} {self.number(2)}",
            lambda: f"{self.total()} += {self.number(1)} / 7",
            lambda: self.pick(f"label = {self.text(1)}", f"spot = {self.vector(1)}", f"done = {self.bool(1)}"),
            lambda: self.pick(f"boss = {self.friend()}", f"clock = {self.number(0)} % 3 / 8"),
        )

    def own_change(self, owner=None):
        owner = owner or self.entity()
        return self.pick(
            lambda: f"{owner}.a = ({owner}.a * 3 + {self.number(2)}) % 11",
            lambda: f"{owner}.{self.pick('a', 'b')} = {self.number(2)} % 13",
            lambda: f"{owner}.b {self.pick('+=', '-=')} {self.number(1)} % 5 / 3",
            lambda: f"{owner}.{self.pick('b', 'aim.x')} += {self.pick('0.1', '1', 'level / 7')}",
            lambda: self.pick(f"{owner}.on = {self.bool(1)}", f"{owner}.word = {self.text(1)}"),
            lambda: self.pick(f"{owner}.aim = {self.vector(1)} % 50", f"{owner}.aim *= 0.5"),
            lambda: f"{owner}.fuse {self.pick('=', '+=')} {self.number(1)} % 4 / 8",
            lambda: f"{owner}.pal = {self.friend()}",
            lambda: self.pick(
                f"{owner}.position.x += floor({self.number(1)} % 9) - 4",
                f"{owner}.velocity.y = floor({self.number(1)} % 9) * 8 - 32",
            ),
        )

    def far_change(self):
        name = self.fresh("f")
        guarded = self.pick("boss", self.bound and f"{self.entity()}.pal")
        return self.pick(
            lambda: f"trail = (trail * 3 + {self.number(1)}) % 1009",
            lambda: self.pick("level = level % 4 + 1", "spot.x += 1", "clock += 0.125", "score *= 0.5"),
            lambda: [f"if alive({guarded}):", f"    {self.own_change(guarded)}"],
            lambda: [f"if alive({guarded}):", f"    {guarded}.b += 0.1"],
            lambda: [f"{name} = {self.friend()}", f"if alive({name}):", f"    {self.own_change(name)}"],
            lambda: [f"if {self.rarely()}:", f"    {name} = spawn(spark)", f"    {self.own_change(name)}"],
            lambda: [f"if {self.rarely()}:", f"    destroy({self.friend()})"],
        )

    def call(self):
        """An action of a built-in system or of the plugin."""
        bulk = self.pick("_all", " ").strip()
        return self.pick(
            lambda: f"award({self.pick(self.bound and self.entity(), f'{self.number(1)} % 9 - 5')})",
            lambda: f"note{bulk}({self.number(1)})",
            self.bound and (lambda: f"nudge{bulk}({self.entity()}, {self.number(1)})"),
            *[self.wild() and (lambda: f"stir{bulk}({self.number(1)})")] * 4,
        )

    def rarely(self):
        return f"{self.pick(self.bound and f'{self.entity()}.id', self.number(1))} % {self.pick('5', '7', '11')} < 1"

    def destruction(self):
        return [f"if {self.rarely()}:", f"    destroy({self.entity()})"]

    def link(self):
        return f"{self.pick('link', 'link', 'unlink')}({', '.join(self.dice.sample(list(self.bound), 2))})"

    def emit(self):
        call = f"emit(ping, n={self.number(1)} % 17, who={self.friend()}, at={self.vector(0)})"
        return [f"if {self.rarely()}:", f"    {call}"] if self.event or len(self.bound) > 1 else call

    def spawns(self):
        return [line for _ in range(self.dice.randint(1, 2)) for line in self.spawn()]

    def spawn(self):
        given = [
            self.pick("spark", "spark", "red", "navy"),
            *self.dice.sample(
                [
                    f"count={self.number(1)} % {self.pick('3', '6')} - 0.5",
                    f"a={self.number(1)} % 5 + index",
                    f"position=[floor({self.number(0)} % 90), index * 9]",
                    f"pal={self.friend()}",
                    f"word={self.text(0)}",
                ],
                self.dice.randint(0, 3),
            ),
        ]
        return [f"if {self.rarely()}:", f"    spawn({', '.join(given)})"]

    def entity(self):
        return self.pick(*self.bound)

    def friend(self):
        """A blue, or none."""
        return self.pick(
            *[name for name, prefab in self.bound.items() if prefab in ("blue", "navy")] * 3,
            "none(blue)",
            self.event and "ping.who",
            self.bound and f"{self.entity()}.pal",
            lambda: f"{self.pick('first', self.chance and 'pick')}({self.group(['blue', 'navy'])})",
            lambda: f"nearest({self.group(['blue', 'navy'])}, {self.vector(0)})",
            self.wild() and "boss",
        )

    def group(self, prefabs, element=None, *, extremes=False):
        source = self.pick(*prefabs, "strong")
        if self.bound and "red" in prefabs and not extremes and self.dice.random() < 0.4:
            source = f"neighbors({self.entity()})"
        if element is None and (self.groups or self.dice.random() < 0.5):
            return source
        name = self.fresh("s")
        with self.nested():
            self.groups += 1
            if self.dice.random() < 0.5:  # then it is the same for every match
                self.bound, self.names = {}, {kind: [] for kind in self.names}
            self.bound = {**self.bound, name: source}
            test = f" if {self.bool(1)}" if not extremes and self.dice.random() < 0.6 else ""
            value = f"{name}.{element}" if element else name
            self.groups -= 1
        return f"({value} for {name} in {source}{test})"

    def aggregate(self):
        prefab = self.pick(*PREFABS)
        extreme = f"{self.pick('min', 'max')}({self.fresh('m')}.b for m{self.serial} in {prefab})"
        return self.pick(
            lambda: f"count({self.group(PREFABS)})",
            lambda: f"sum({self.group(PREFABS, self.pick('a', 'b', 'power', 'on', 'id'))})",
            extreme if self.risky() else f"({extreme} if count({prefab}) > 0 else 0)",
        )

    def number(self, depth):
        if depth and self.dice.random() < 0.8:
            return self.compound_number(depth - 1)
        return self.pick(
            lambda: self.pick("1", "2", "0.3", "5", "level", "time", "bonus"),
            *[self.bound and (lambda: f"{self.entity()}.{self.pick('a', 'a', 'b', 'id', 'power')}")] * 4,
            self.bound and (lambda: f"{self.entity()}.{self.pick('fuse', 'aim.x', 'position.y', 'velocity.x')}"),
            *self.names["number"] * 2,
            *[self.event and self.pick("ping.n", "ping.at.x")] * 3,
            self.bound and self.dice.random() < 0.5 and f"links({self.entity()})",
            *[self.chance and self.pick("random(0, 9)", "random_int(0, 6)", "random_point().x")] * 2,
            *[self.wild() and self.pick("score", "tally", "trail", "clock", "spot.x", "peek()")] * 5,
            self.bound and self.dice.random() < 0.3 and f"pace({self.entity()})",
        )

    def compound_number(self, depth):
        left, right = self.number(depth), self.number(depth)
        owner = self.bound and self.entity()
        return self.pick(
            *[f"({left} {sign} {right})" for sign in "+-"],
            f"({left} % 9 * {right})",
            f"({left} {self.pick('/', '//', '%')} {right} if abs({right}) > 0.01 else -{left})",
            f"{self.pick('min', 'max')}({left}, {right})",
            f"{self.pick('abs', 'floor', 'ceil', 'round', 'sign', 'halve')}({left})",
            lambda: self.pick(f"clamp({left}, -2, 6)", f"sqrt(abs({left}))", f"length({self.vector(0)})"),
            lambda: f"({left} if {self.bool(depth)} else {right})",
            lambda: f"({self.bool(depth)} * {left})",
            not self.groups and self.dice.random() < 0.6 and self.aggregate,
            owner and self.dice.random() < 0.3 and f"({owner}.pal.a if alive({owner}.pal) else {left})",
            self.chance and f"choice({left}, {right}, 4)",
            *[self.risky() and self.pick(f"({left} / {right})", f"sqrt({left})", owner and f"{owner}.pal.b")] * 9,
        )

    def bool(self, depth):
        owner = self.bound and self.entity()
        if not depth:
            return self.pick(
                f"({self.number(0)} > 2)",
                owner and self.pick(f"{owner}.on", f"is_a({owner}, navy)", f"alive({owner}.pal)", f"alive({owner})"),
                len(self.bound) > 1 and f"linked({', '.join(self.dice.sample(list(self.bound), 2))})",
                *self.names["bool"],
                self.chance and "chance(0.6)",
                self.wild() and "done",
            )
        depth -= 1
        return self.pick(
            *[lambda: f"({self.number(depth)} {self.pick('<', '>=', '!=', '>')} {self.number(depth)})"] * 3,
            lambda: f"(1 <= {self.number(depth)} < {self.number(depth)})",
            lambda: f"({self.number(depth)} in [0, 1, {self.pick('3', 'level')}])",
            lambda: f"({self.bool(depth)} {self.pick('and', 'or')} {self.bool(depth)})",
            lambda: f"(not {self.bool(depth)})",
            lambda: self.bool(0),
            lambda: self.pick(f"({self.text(0)} == {self.text(0)})", f"({self.vector(0)} != {self.vector(0)})"),
            not self.groups and (lambda: f"{self.pick('any', 'all')}({self.group(PREFABS, 'on')})"),
            owner and not self.groups and (lambda: f"({owner}.pal == {self.friend()})"),
        )

    def vector(self, depth):
        return self.pick(
            lambda: f"[{self.number(0)}, {self.pick('2', self.number(0))}]",
            self.bound and f"{self.entity()}.{self.pick('aim', 'position')}",
            *self.names["vector"],
            depth and (lambda: f"({self.vector(0)} {self.pick('+', '-')} {self.vector(depth - 1)} * 0.3)"),
            depth and (lambda: f"({self.vector(0)} if {self.bool(0)} else {self.vector(0)})"),
        )

    def text(self, depth):
        return self.pick(
            self.pick("'ab'", "'cd'"),
            self.bound and f"{self.entity()}.word",
            *self.names["text"],
            depth and (lambda: f"f'<{{{self.number(0)}}}>'"),
            depth and (lambda: f"({self.text(0)} if {self.bool(0)} else 'ab' + 'c')"),
        )
