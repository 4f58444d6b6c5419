"""Writes the code that takes a function's steps from the run's budget."""

from collections.abc import Iterator
from contextlib import contextmanager

from tomlplay.language.backends.scalar.emitter import Term
from tomlplay.language.backends.scalar.fields import Addressing
from tomlplay.language.syntax.source import Span


class Meter:
    def __init__(self, addressing: Addressing) -> None:
        self._addressing, self._emitter = addressing, addressing.emitter
        self.calls: Term | None = self._emitter.parameters.get("calls")
        """In an action, how many are running."""
        self.nesting = 0
        """How many loops are open."""

    @property
    def is_repeated(self) -> bool:
        """Whether the code may run any number of times for one match."""
        return self.nesting > 0 or self.calls is not None

    @property
    def budget(self) -> Term:
        emitter = self._emitter
        return emitter.at_start(
            "budget", lambda: emitter.copy(self._addressing.world.dot("internal").dot("run").dot("budget"), "budget")
        )

    @contextmanager
    def in_loop(self) -> Iterator[None]:
        self.nesting += 1
        yield
        self.nesting -= 1

    def charge(self, steps: Term | int, loop: Span | None = None) -> None:
        """`loop` is the one that is going round."""
        emitter, budget = self._emitter, self.budget
        emitter.set_attribute(budget, "fuel", left := budget.dot("fuel") - steps)
        with emitter.branch(left < 0):
            emitter.call(
                budget.dot("refuel"), *([loop, 0 if self.calls is None else self.calls, self.nesting] if loop else [])
            )

    def weighed(self, held: Term, per_step: int) -> Term:
        """A list or a text that is gone through."""
        is_short = isinstance(held.constant, str) and len(held.constant) <= 2 * per_step
        if self.is_repeated and not is_short:
            with self._emitter.branch(self._emitter.pure_call(len, held) > 2 * per_step):
                self.charge(self._emitter.pure_call(len, held) // per_step)
        return held

    def expect(self, steps: Term) -> None:
        with self._emitter.branch(steps > self.budget.dot("fuel")):
            self._emitter.call(self.budget.dot("expect"), steps)
