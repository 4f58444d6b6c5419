"""A compiled rule. Its meaning is "one match at a time"; where that cannot be told apart, it runs as arrays."""

from __future__ import annotations

import ast
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from tomlplay.base.faults import Fault, Place
from tomlplay.base.limits import out_of_memory
from tomlplay.ecs.world import World
from tomlplay.language import expressions, matching
from tomlplay.language.effects import Access
from tomlplay.language.frames import Frame, Run, Turn, items, narrow, rows_of
from tomlplay.language.numbers import hidden_difference
from tomlplay.language.scope import Expr, Scope
from tomlplay.language.statements import run_lanes
from tomlplay.language.syntax import Code, parse_expression
from tomlplay.language.text import value_text
from tomlplay.language.triggers import ONCE, Bindings, Find
from tomlplay.schema.types import BOOL, NUMBER, TEXT

ARRAYS_FROM = 12
"""Fewer matches than this are quicker one at a time."""
_NARROWEST_WAVE = 1 / 256  # of the matches left; a narrower wave costs more to find than it saves


@dataclass(eq=False)
class Condition:
    text: str
    place: Place
    value: Expr
    operands: list[tuple[str, Expr]]
    reads: list[Access]

    def __post_init__(self) -> None:
        self.run = self.value.run

    def explain(self, frame: Frame) -> list[str]:
        """The value of each operand in one match, as `name = value`."""
        lines = []
        for text, operand in dict(self.operands).items():
            try:
                shown = value_text(operand.kind, value := operand.run(frame), frame.world)
            except Fault:  # it is in a branch that was not taken
                continue
            shown += hidden_difference(value) if operand.kind is NUMBER else ""
            lines.append(f"{text} = {shown!r}" if operand.kind.plain is TEXT else f"{text} = {shown}")
        return lines


def compile_condition(scope: Scope, code: Code) -> Condition:
    first_access, operands = len(scope.unit.accesses), list[tuple[str, Expr]]()
    scope = expressions.begin(scope.but(operands=operands), parse_expression(code))
    value = expressions.compile_as(scope, scope.parsed.body, BOOL, "a condition")
    place = code.locate(len(code.text) - len(code.text.lstrip()))
    if value.constant and not value.value and not _is_plain_false(scope.parsed.body):
        scope.level.usage.never.append(place)
    return Condition(" ".join(code.text.split()), place, value, operands, scope.unit.accesses[first_access:])


def _is_plain_false(node: ast.expr) -> bool:
    """That is how a rule is switched off on purpose."""
    return (isinstance(node, ast.Name) and node.id == "false") or isinstance(node, ast.Constant)


Trace = Callable[[Frame, Condition | None], None]
"""Told of each match before it runs (None) or is turned away (the condition that was false)."""


class Rule:
    def __init__(
        self,
        name: str,
        place: Place,
        trigger: str,
        find: Find,
        bindings: Bindings,
        conditions: list[Condition],
        body: Run,
    ) -> None:
        self.name, self.place, self.trigger = name, place, trigger
        self.find, self.bindings, self.conditions, self.body = find, bindings, conditions, body
        self.unit = bindings.scope.unit
        accesses = self.unit.finish(len(bindings.entities))
        self.strategy = self.unit.strategy
        self._tests = [condition.run for condition in conditions]
        changeable = (not accesses.leave_alone(condition.reads) for condition in conditions)
        self._steady = next((number for number, found in enumerate(changeable) if found), len(conditions))
        """How many of the first conditions no match can affect. They are tested for all matches at once."""
        self._inputs = 1 + len(bindings.entities) + len(bindings.values)
        self._lone = bindings.each[0] if len(bindings.each) == 1 and self._inputs == 2 else None

    def run(self, world: World, trace: Trace | None = None) -> int:
        """Take a turn, and give the number of matches that ran."""
        try:
            matches = self.find(world)
            if matches is None or not matches.count:
                return 0
            turn = Turn()
            if matches is ONCE and self._inputs == 1 and trace is None:  # the commonest case by far
                frame = Frame(world, turn, [0] * self.unit.size)
                for test in self._tests:
                    if not test(frame):
                        return 0
                self.body(frame)
                return 1
            if matches is ONCE and self._lone and len(members := world.storage.members(self._lone)) < ARRAYS_FROM:
                ordered = world.storage.members(self._lone, by_id=True) if len(members) > 1 else members
                return self._one_by_one(world, turn, [(0, (0, slot)) for slot in ordered.tolist()], 0, trace)
            each_once = matches.count == 1 and self._lone is not None
            ran = 0
            for frame in matching.frames(world, turn, self.bindings, matches, self.unit.size):
                ran += self._run_frame(frame, each_once, trace)
            return ran
        except Fault as fault:
            raise fault.at(self.place) from None
        except MemoryError:
            raise out_of_memory().at(self.place) from None

    def _run_frame(self, frame: Frame, each_once: bool, trace: Trace | None) -> int:
        tested, turn = 0, frame.turn
        if (frame.size or 0) >= ARRAYS_FROM and trace is None:
            frame = frame if each_once else matching.living(frame, self.bindings.guarded)
            with suppress(Fault):  # the match that has it may never get its turn
                frame, tested = narrow(frame, self._tests[: self._steady]), self._steady
        if (frame.size or 0) < ARRAYS_FROM or self.strategy.one_by_one or trace:
            return self._in_order(frame, tested, trace)
        turn.log = {}
        try:
            ran = self._wave(frame, tested) if each_once or not self.strategy.conflicts else self._waves(frame, tested)
        finally:
            turn.commit(frame.world)
        if turn.fault is not None:
            raise turn.fault
        return ran

    def _wave(self, frame: Frame, tested: int) -> int:
        """Run matches that cannot affect each other."""
        if tests := self._tests[tested:]:
            frame = run_lanes(frame, lambda lanes: narrow(lanes, tests)) or frame
        ran = frame.size or 0
        if ran:
            self.body(frame)
        return ran

    def _waves(self, frame: Frame, tested: int) -> int:
        """Again and again, run every match that is the first one left for all the entities that it conflicts on."""
        ran, turn = 0, frame.turn
        first = np.empty(len(frame.world.storage.alive), np.int64)
        while frame.size:
            columns = [frame.values[slot] for slot in self.strategy.conflicts]
            for slots in columns:
                first[slots] = frame.rank
            for slots in columns:
                np.minimum.at(first, slots, frame.rank)
            ready = first[columns[0]] == frame.rank
            for slots in columns[1:]:
                ready &= first[slots] == frame.rank
            wave = ready.nonzero()[0]
            if len(wave) == frame.size >= ARRAYS_FROM:
                return ran + self._wave(frame, tested)
            if len(wave) < max(ARRAYS_FROM, frame.size * _NARROWEST_WAVE):
                return ran + self._in_order(frame, tested, None)
            ran += self._wave(frame.subset(wave), tested)
            frame = matching.living(frame.subset((~ready).nonzero()[0]), self.bindings.guarded)
            if turn.fault is not None:
                frame.keep_before(turn.fault.rank)
        return ran

    def _in_order(self, frame: Frame, tested: int, trace: Trace | None) -> int:
        if len(self.bindings.entities) == len(self.bindings.each) == 1:  # such frames may be in storage order
            frame = frame.subset(frame.rank.argsort())
        rows = zip(
            items(frame.rank, frame.size or 0), rows_of(frame.values[: self._inputs], frame.size or 0), strict=True
        )
        return self._one_by_one(frame.world, frame.turn, rows, tested, trace)

    def _one_by_one(self, world: World, turn: Turn, rows: Any, tested: int, trace: Trace | None) -> int:
        """Each row is a match's rank, and the first values of its frame."""
        values: list[Any] = [None] * self.unit.size
        frame, storage, body, inputs = Frame(world, turn, values), world.storage, self.body, self._inputs
        guarded, conditions, ran = self.bindings.guarded, self.conditions[tested:], 0
        for frame.rank, values[:inputs] in rows:
            for slot in guarded:
                if not storage.alive.item(values[slot]):
                    break
            else:
                for condition in conditions:
                    if not condition.run(frame):
                        if trace:
                            trace(frame, condition)
                        break
                else:
                    if trace:
                        trace(frame, None)
                    body(frame)
                    ran += 1
        return ran
