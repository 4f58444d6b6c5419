"""Random actions, and code that calls them."""

import json
from dataclasses import dataclass

from support.collecting import COLLECTIONS, Collecting, indented


@dataclass
class Action:
    name: str
    takes: list
    """The kinds of its parameters."""
    gives: str | None
    is_pure: bool = False
    waits: bool = False
    changes_parameters: bool = False
    """It may do so after a wait, so it is given nothing that is in a var."""
    is_recursive: bool = False
    """Its first parameter is how much deeper it may go."""
    owner: str = ""
    """The table that it is under."""

    def written(self, parameters, lines):
        head = f"[{self.owner}{'.' * bool(self.owner)}actions.{self.name}]\ntakes = {json.dumps(parameters)}\n"
        return head + 'do = """\n' + "\n".join(lines) + '\n"""\n'


class Acting(Collecting):
    def __init__(self, dice, chance, faulty, actions):
        super().__init__(dice, chance, faulty)
        self.actions, self.inside = actions, None
        self.may_wait = False

    def callable_actions(self, gives):
        """Those that give a kind, or with None, all."""
        return [
            action
            for action in self.actions
            if gives in (None, action.gives)
            and (self.may_change or (action.is_pure and gives))
            and (self.may_wait or not action.waits)
        ]

    def called(self, action, deeper=None):
        given = [deeper or self.pick("1", "2")] * action.is_recursive
        return f"{action.name}({', '.join(given + [self.argument(action, kind) for kind in action.takes])})"

    def argument(self, action, kind):
        with self.having(share=self.share / 2):
            return self.referred(kind, self.dice.choice([0, 0, 1]))

    def call_for(self, kind):
        """Now and then, a call that gives a kind."""
        actions = self.dice.random() < (0.6 if self.may_wait else 0.25) and self.callable_actions(kind)
        return actions and self.called(self.dice.choice(actions))

    def number(self, depth):
        return (depth and self.call_for("number")) or super().number(depth)

    def bool(self, depth):
        return (depth and self.call_for("bool")) or super().bool(depth)

    def value(self, kind, depth):
        return (depth and kind in COLLECTIONS and self.call_for(kind)) or super().value(kind, depth)

    def statement(self, depth):
        actions = [action for action in self.callable_actions(None) if not action.is_pure]
        if actions and self.dice.random() < 0.2:
            return [self.called(self.dice.choice(actions))]
        if self.dice.random() < 0.06:
            return [f"if {self.bool(1)} and {self.bool(0)}:", f"    {self.leaving()}"]
        return super().statement(depth)

    def leaving(self):
        gives = self.inside and self.inside.gives
        return f"return {self.result(gives)}" if gives else "return"

    def result(self, kind):
        return f"{self.number(1)} % 97" if kind == "number" else self.referred(kind, 1)

    def parameter(self, kind, name):
        self.names[kind] += [name] * 2

    def definition(self, action):
        """The names of its parameters, and its lines."""
        self.inside, self.may_change = action, not action.is_pure
        parameters = [f"p{number}" for number in range(len(action.takes))]
        for kind, name in zip(action.takes, parameters, strict=True):
            self.parameter(kind, name)
        lines = self.block(self.dice.choice([0, 1, 2]), self.dice.randint(1, 3))
        if action.is_recursive:
            lines += ["if deeper > 0:", *indented(self.recursion(action))]
            lines += self.block(0, 1)
        return ["deeper"] * action.is_recursive + parameters, [*lines, self.leaving()]

    def recursion(self, action):
        call = self.called(action, "deeper - 1")
        return [self.reading(action.gives, call) if action.gives else call]
