"""Seeded games that add collections, loops, actions and waits to those of support/generated.py."""

import random
from dataclasses import replace

from support.acting import Acting, Action
from support.collecting import COLLECTIONS, VARS, indented
from support.generated import BODIES, PREFABS, opening

_PARCEL = ["numbers", "grid", "crowd"]
"""The fields of an event, each named for its kind."""


def game(seed, *, many, chance=False, faulty=False):
    """With `many` entities, most games have no collections, so that their rules can run as arrays."""
    dice, actions = random.Random(seed), []

    spread = dice.sample(COLLECTIONS, 2)

    def declared(prefix, kinds):
        return "".join(f"{prefix}_{kind} = {VARS[kind]}\n" for kind in kinds)

    logs = "".join(f"seen_{kind} = []\n" for kind in COLLECTIONS)
    text = opening(
        dice,
        many=many,
        chance=chance,
        game_vars=declared("game", COLLECTIONS) + logs,
        scene_vars=declared("vars.scene", spread),
        entity_vars=declared("own", spread),
    )
    fill = "game_crowd = list(blue)[:5]"
    text += f'fill = {{ on = "start", do = "{fill}; emit(parcel, numbers=[1], grid=game_grid, crowd=game_crowd)" }}\n'
    if "crowd" in spread:
        text += 'more = { on = "start", do = "scene_crowd += list(navy)[:3]" }\n'
        text += 'know = { on = "start", each = "base", do = "base.own_crowd.append(base.pal)" }\n'
    is_plain = dice.random() < (0.8 if many else 0.2)

    def code():
        sort = _Crowded if many and is_plain else _Procedure
        return sort(dice, chance, faulty, list(actions), spread, is_plain=is_plain or dice.random() < 0.1)

    for number in range(dice.randint(1, 4)):
        action = _action(dice, f"act{number}", spread, is_plain)
        overrides = dice.sample(["red", "blue", "navy"], dice.randint(0, 2)) if action.owner == "prefabs.base" else []
        for each in [action, *(replace(action, owner=f"prefabs.{prefab}") for prefab in overrides)]:
            text += each.written(*code().definition(each))
        actions.append(action)
    return text + "".join(code().written(f"r{n}") for n in range(dice.randint(1, 4)))


def _action(dice, name, spread, is_plain):
    kinds = ["number", "number", "bool", "text", "vector", "friend", *([] if is_plain else COLLECTIONS)]
    sort = dice.choice(["pure", "waits", "waits", "changes", "changes"])
    gives = dice.choice(["number", "bool", *([] if sort == "pure" else [None, None, dice.choice(kinds)])])
    return Action(
        name,
        dice.choices([*kinds, "entity", "entity", *spread * 3 * (not is_plain)], k=dice.randint(0, 2)),
        gives,
        is_pure=sort == "pure",
        waits=sort == "waits",
        changes_parameters=sort == "waits" and dice.random() < 0.5,
        is_recursive=dice.random() < (0.1 if is_plain else 0.35),
        owner=dice.choice(["", "scenes.play", "prefabs.base"]),
    )


class _Procedure(Acting):
    waiting_share = 0.6

    def __init__(self, dice, chance, faulty, actions, spread, *, is_plain):
        super().__init__(dice, chance, faulty, actions)
        self.share *= not is_plain
        self.spread = spread
        """The kinds that the scene and the entities have a var of, as the game has of all."""
        self.waits, self.has_parcel, self.policy = False, False, ""
        self.loose = []
        """The names in `bound` whose entities a waiting match can outlive."""
        self.own = set()
        """Of the names of collections, those that refer into no var."""

    @property
    def is_pure(self):
        return self.inside and self.inside.is_pure

    @property
    def is_wary(self):
        """Whether it may change only what is its own through a local."""
        return self.waits or self.is_pure

    # Rules and actions

    def trigger(self):
        return self.pick(*[super().trigger] * 7, "start", "tick", self.share and "event(parcel)")

    def written(self, name):
        return super().written(name) + self.policy

    def body(self, on):
        self.may_change, self.waits, self.has_parcel = (
            True,
            self.dice.random() < self.waiting_share,
            on == "event(parcel)",
        )
        if not self.waits:
            return self.block(3, self.dice.randint(1, 4))
        self.policy = self.pick(" ", *(f'while_waiting = "{each}"\n' for each in ("also", "skip", "restart"))).lstrip()
        lines = self.block(1, 1)
        if on.startswith("destroyed"):  # its entity cannot be used after a wait
            with self.having(waits=False):
                lines = self.block(1, 1)
            del self.bound[next(iter(self.bound))]
        with self.nested():
            return lines + self.block(self.dice.randint(1, 3), self.dice.randint(1, 4)) + self.wait() + self.block(0, 1)

    def definition(self, action):
        self.waits = action.waits
        if action.owner.startswith("prefabs"):
            self.parameter("entity", "self")
        parameters, lines = super().definition(action)
        return parameters, [*["tied = 0"] * action.is_pure, *(self.wait() if action.waits else []), *lines]

    def parameter(self, kind, name):
        if kind in COLLECTIONS and self.inside and self.inside.changes_parameters:
            self.names[kind] += [name] * 2
            self.own.add(name)
        elif kind == "entity":
            self.bound[name] = "base"
            self.loose.append(name)
        else:
            super().parameter(kind, name)
            self.fixed |= {name} if self.is_wary else set()

    def callable_actions(self, gives):
        def needs_entity(action):
            return "entity" in action.takes or action.owner.startswith("prefabs")

        return [action for action in super().callable_actions(gives) if self.bound or not needs_entity(action)]

    def called(self, action, deeper=None):
        owner = f"{self.entity()}." if action.owner.startswith("prefabs") else ""
        return owner + super().called(action, deeper)

    def argument(self, action, kind):
        if kind in COLLECTIONS and action.changes_parameters:
            return self.pick(lambda: self.made(kind, 0), *[name for name in self.names[kind] if name in self.own] * 3)
        return self.entity() if kind == "entity" else super().argument(action, kind)

    def recursion(self, action):
        if not action.gives:
            return [self.called(action, "deeper - 1"), *self.unless_gone()]
        name = self.fresh("r")
        return [f"{name} = {self.called(action, 'deeper - 1')}", *self.unless_gone(), self.reading(action.gives, name)]

    def result(self, kind):
        if self.is_pure:
            return f"(tied + {self.number(1)}) % 97" if kind == "number" else f"(tied > 2) == {self.bool(1)}"
        return super().result(kind)

    def total(self):
        return "tied" if self.is_pure else super().total()

    def reading(self, kind, name):
        if kind == "friend":
            return f"{self.total()} += {name}.id if alive({name}) else 0.5"
        return f"tied += len({name})" if self.is_pure and kind in COLLECTIONS else super().reading(kind, name)

    # Collections

    def kind(self, *among):
        return self.pick(*[super().kind(*among)] * 2, *(kind for kind in self.spread if kind in (among or self.kinds)))

    def vars_of(self, kind):
        others = [f"scene_{kind}", *[f"{name}.own_{kind}" for name in self.bound] * 2]
        return super().vars_of(kind) + others * (kind in self.spread)

    def path(self, kind):
        return (
            f"parcel.{kind}" if self.has_parcel and kind in _PARCEL and self.dice.random() < 0.5 else super().path(kind)
        )

    def changeable(self, kind):
        if not self.is_pure:
            return super().changeable(kind)
        return self.dice.choice([name for name in self.names[kind] if name in self.own] or [None])

    def add_item(self, kind, name):
        super().add_item(kind, name)
        self.fixed |= {name} if self.is_wary else set()

    def new_collection(self):
        if not self.is_wary:
            return super().new_collection()
        kind, name = self.kind(), self.fresh("c")
        mine = [each for each in self.names[kind] if each in self.own]
        if self.dice.random() < 0.4:
            line = f"{name} = {self.pick(*self.vars_of(kind))}"
            self.fixed.add(name)
        else:
            line = f"{name} = {self.pick(lambda: self.made(kind, 1), *mine)}"
            self.own.add(name)
        self.declare(kind, name)
        return line

    def reassigned(self):
        return self.new_collection() if self.is_wary else super().reassigned()

    def loop_head(self):
        if self.dice.random() < 0.7:
            return super().loop_head()
        name, prefab = self.fresh("m"), self.pick(*PREFABS)
        source = self.group([prefab])
        self.bound[name], self.loose = "base", [*self.loose, name]
        return f"{name} in {source}"

    def loop(self, depth):
        with self.having(loose=self.loose):
            return super().loop(depth)

    def emit(self):
        if not self.turn_of_collections():
            return super().emit()
        fields = ", ".join(f"{kind}={self.stored(kind, 1)}" for kind in _PARCEL)
        return [f"if {self.rarely()}:", f"    emit(parcel, {fields})"]

    def spawn(self):
        if not self.turn_of_collections():
            with self.having(may_wait=False):
                return super().spawn()
        kind = self.pick(*self.spread)
        with self.having(may_change=False):
            call = f"spawn({self.pick('spark', 'navy')}, count={self.small(0, 6)}, own_{kind}={self.value(kind, 1)})"
        return [f"if {self.rarely()}:", f"    {call}"]

    # Statements

    def statement(self, depth):
        if self.waits and self.dice.random() < 0.25:
            return self.wait()
        if self.waits and not self.may_wait and (self.chance or not self.share) and self.dice.random() < 0.4:
            with self.having(may_wait=True):  # the naive interpreter does not copy the parts of an expression
                return super().statement(0) + self.unless_gone()
        if self.waits and depth and not self.share and self.dice.random() < 0.15:
            return self.waiting_loop(depth)
        return super().statement(depth)

    def other_statement(self, depth):
        if not self.is_pure:
            return super().other_statement(depth)
        found = self.pick(self.new_local, self.changed_local, depth and (lambda: self.conditional(depth)))
        return [found] if isinstance(found, str) else found

    def waiting_loop(self, depth):
        """One in which every turn waits, as arrays can run it."""
        name = self.fresh("v")
        with self.having(loops=self.loops + 1):
            head = self.pick(
                f"for {name} in {self.pick(self.range(), '[3, 0.5, 1]')}:",
                lambda: f"while {self.bool(1)}:",
                "while true:",
            )
            self.names["number"] += [name] * head.startswith("for")
            first = [*self.block(depth - 1, 1), f"wait({self.small(0, 3)} / 8)", *self.unless_gone()]
            last = self.jump() if head == "while true:" else []
            return [head, *indented([*first, *last, *self.block(depth - 1, 1)])]

    def wait(self):
        with self.having(may_wait=True, may_change=True):
            actions = [action for action in self.callable_actions(None) if action.waits]
        with self.having(may_change=False):
            line = self.pick(
                *[lambda: f"wait({self.pick('0', '0.125', '0.2', f'{self.number(1)} % 3 / 8')})"] * 3,
                lambda: f"wait_until({self.bool(1)} or time * 8 % 3 == 0)",
                *[actions and (lambda: self.waiting_call(self.dice.choice(actions)))] * 4,
            )
        return [line, *self.unless_gone()]

    def waiting_call(self, action):
        call = self.called(action)
        if action.gives == "bool":
            return self.pick(
                f"if {self.bool(0)} or {call}: tally += 1",
                f"done = {call} and {self.bool(0) if not self.loose else 'true'}",
            )
        if action.gives == "number":
            return self.pick(
                f"trail = ({self.number(1)} + {call}) % 1009",
                f"tally += {call} if {self.bool(0)} else 1",
                self.share and f"game_numbers.append({call})",
                self.share and self.chance and self.pick(f"game_record.hp += {call}", f"game_stock.pop('ab', {call})"),
                self.share
                and not self.loose
                and f"game_numbers = [{call} + {self.fresh('v')} for v{self.serial} in range(2)]",
            )
        return f"seen_{action.gives}.append({call})" if action.gives in COLLECTIONS else call

    def unless_gone(self):
        if not (self.loose and self.waits):
            return []
        gives, alive = self.inside and self.inside.gives, " and ".join(f"alive({name})" for name in self.loose)
        with self.having(bound={}, share=0, may_change=False, names={kind: [] for kind in self.names}):
            return [f"if not ({alive}): return {self.result(gives) if gives else ''}"]


class _Crowded(_Procedure):
    """Its rules have a match for each entity or for each pair that touches, and nearly all wait."""

    waiting_share = 0.9

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.wildness = 0

    def trigger(self):
        pairs = f"{self.pick('touch', 'overlap')}({{}}, {{}})"
        return self.pick(
            "start", "tick", "tick", "every(0.1)", lambda: pairs.format(self.bind(BODIES), self.bind(BODIES))
        )

    def how_many_each(self):
        return 0 if self.bound else 1
