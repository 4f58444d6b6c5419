"""Which rules and systems have acted, how often, and when last."""

from __future__ import annotations

from collections import deque
from typing import TYPE_CHECKING, NamedTuple, cast

from tomlplay.ecs.plan import GamePlan
from tomlplay.language.rules import Rule

if TYPE_CHECKING:
    pass

_UNDONE_TICKS = 30_000  # two minutes, which is how far rewind reaches, at up to 250 ticks a second


class RuleName(NamedTuple):
    scene: str
    name: str

    def find(self, plan: GamePlan) -> Rule | None:
        rules = plan.scenes[self.scene].rules if self.scene in plan.scenes else []
        return next((cast(Rule, rule) for rule in rules if rule.name == self.name), None)


Author = RuleName | str


class Tally(NamedTuple):
    times: int
    tick: int
    """Of the last."""
    change: str = ""


class Log:
    """How often each author has acted, and when last. The latest entries can be taken back."""

    def __init__(self) -> None:
        self.tallies: dict[Author, Tally] = {}
        """The latest last."""
        self._undo: deque[tuple[int, dict[Author, Tally]]] = deque(maxlen=_UNDONE_TICKS)

    def add(self, author: Author, tick: int, times: int = 1, change: str = "") -> None:
        if not self._undo or self._undo[-1][0] != tick:
            self._undo.append((tick, dict(self.tallies)))
        before = self.tallies.pop(author, None)
        self.tallies[author] = Tally(times + (before.times if before else 0), tick, change)

    def go_back(self, tick: int) -> None:
        while self._undo and self._undo[-1][0] > tick:
            self.tallies = self._undo.pop()[1]


def described(author: Author, plan: GamePlan) -> str:
    if isinstance(author, str):
        return author
    rule = author.find(plan)
    return f"the rule '{author.name}' ({rule.place if rule else 'since removed'})"


def times_text(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")
