"""Compiles a `do`: assignments, actions and `if`."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from tomlplay.base.faults import Fault, Place, closest
from tomlplay.language import calls, expressions, names, narrowing, operators
from tomlplay.language.coercion import coerce, mismatch
from tomlplay.language.flow import OneOf
from tomlplay.language.frames import Constant, Frame, Run, scatter
from tomlplay.language.scope import NO_FACTS, Expr, Local, Scope
from tomlplay.language.slips import TOO_DEEP, names_in
from tomlplay.language.syntax import Code, parse_statements
from tomlplay.language.targets import Axis, LocalTarget, Target
from tomlplay.schema import types
from tomlplay.schema.types import BOOL, NUMBER, EntityType

_ALWAYS: Run = Constant(True)
_REFUSED: dict[type, str] = {
    ast.For: "there are no loops: use `each` on the rule, or spawn(..., count=n)",
    ast.While: 'there are no loops: a rule with on = "tick" runs again every tick',
    ast.Assign: "assign one thing at a time",
}


class _Body:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope.but(actions=True, names=dict(scope.names), unset={}, operands=None, assigned={})
        self.locals: dict[str, Local] = {}
        """All of them, also those that only some branches have set. `scope.names` has the ones sure to be set."""
        self.assigned: list[Local] = []
        self.skipped: set[str] = set()
        """Locals, and names that stand for nothing, in code that has a fault."""

    @contextmanager
    def checking(self, part: ast.AST | Code) -> Iterator[None]:
        """Report a fault in the block, and go on to what follows."""
        self.scope.unit.nodes = 0
        try:
            yield
        except (Fault, RecursionError) as error:
            place = part.locate(0) if isinstance(part, Code) else self.scope.place(part)
            self.scope.unit.report.add(error.at(place) if isinstance(error, Fault) else Fault(TOO_DEEP, place))
            self._skip(part)

    def _skip(self, part: ast.AST | Code) -> None:
        """Spare the rest of the code the faults that would follow from leaving this part out."""
        if isinstance(part, Code):
            mentioned = stored = names_in(part.text)
        else:
            nodes = [node for node in ast.walk(part) if isinstance(node, ast.Name)]
            mentioned = {node.id for node in nodes}
            is_effectless = isinstance(part, ast.Expr) and not isinstance(part.value, ast.Call)  # as in `x == 1`
            stored = {node.id for node in nodes if is_effectless or isinstance(node.ctx, ast.Store)}
        self.scope.unit.failed_test |= isinstance(part, ast.expr | Code)
        self.skipped |= {name for name in mentioned if name in self.locals or not self.scope.knows(name)}
        self.scope.unset.update(dict.fromkeys(stored, True))

    def block(self, statements: list[ast.stmt]) -> list[Run]:
        runs = []
        for statement in statements:
            with self.checking(statement):
                runs.append(self.statement(statement))
        return runs

    def statement(self, node: ast.stmt) -> Run:
        scope = self.scope
        parts: list[ast.expr] = getattr(getattr(node, "value", None), "elts", [])
        if any(calls.is_action(scope, part) for part in parts):
            raise scope.fault(parts[-1], "a comma does not separate actions", "give each its own line or string")
        match node:
            case ast.Assign([ast.Name(name) as target], value) if not scope.knows(name):
                return self.new_local(target, value)
            case ast.Assign([target], value):
                return self.assignment(target, value)
            case ast.AugAssign(target, op, value):
                return self.target(target).pinned(scope, lambda pinned: self.update(pinned, op, value, node))
            case ast.If():
                return self.conditional(node)
            case ast.Pass():
                return lambda frame: None
            case ast.Expr(value):
                return expressions.compile_action(scope, value).run
        raise scope.fault(node, _REFUSED.get(type(node), "a `do` holds only assignments, actions and if/elif/else"))

    def target(self, node: ast.expr) -> Target:
        scope = self.scope
        found = names.resolve(scope, node) if isinstance(node, ast.Name | ast.Attribute) else None
        if not isinstance(found, Target):
            hint = "only vars, timers, locals and the fields of entities can change"
            raise scope.fault(node, f"{scope.source(node)} cannot be assigned", hint)
        whole = found.whole if isinstance(found, Axis) else found
        if isinstance(whole, LocalTarget):
            self.assigned.append(whole.local)
        return found

    def assignment(self, target: ast.expr, value: ast.expr) -> Run:
        scope, found = self.scope, self.target(target)
        given = narrowing.narrowed(scope, value, expressions.compile_value(scope, value, found.kind))
        place, what = scope.place(value), f"a value for {scope.source(target)}"
        if given.kind is BOOL and found.kind is NUMBER and isinstance(target, ast.Name):
            raise mismatch(NUMBER, BOOL, place, what)
        if scope.facts:
            changed = narrowing.reference(scope, target)
            scope.facts = {entity: prefabs for entity, prefabs in scope.facts.items() if entity != changed}
        return found.pinned(scope, lambda pinned: _store(scope, pinned, given, place, what))

    def new_local(self, target: ast.Name, value: ast.expr) -> Run:
        scope, name = self.scope, target.id
        given = narrowing.narrowed(scope, value, expressions.compile_value(scope, value))
        kind = given.kind if given.kind in (types.PREFAB, types.COLOR) else given.kind.plain
        local = scope.names[name] = self.locals.setdefault(
            name, Local(name, scope.unit.new_slot(), kind, scope.place(target))
        )
        scope.unset.setdefault(name, False)
        self.assigned.append(local)
        return _store(scope, LocalTarget(local, scope.place(target)), given, scope.place(value), f"a value for {name}")

    def update(self, target: Target, op: ast.operator, value: ast.expr, node: ast.AST) -> Run:
        scope, place = self.scope, self.scope.place(value)
        takes_number = target.kind.plain is NUMBER or isinstance(op, ast.Mult | ast.Div)
        amount = expressions.compile_value(scope, value, NUMBER if takes_number and _is_decimal_comma(value) else None)
        adds_number = (
            isinstance(op, ast.Add | ast.Sub) and target.kind is NUMBER and amount.kind.plain in (NUMBER, BOOL)
        )
        if adds_number and (run := target.add(scope, operators.signed(scope, amount, isinstance(op, ast.Sub), place))):
            return run
        result = operators.arithmetic(scope, op, target.peek(scope), amount, node)
        return _store(scope, target, result, place, "the result")

    def conditional(self, node: ast.If) -> Run:
        first_assigned, arms, ends, untaken = len(self.assigned), [], list[Scope](), self.scope
        rest: list[ast.stmt] = [node]
        while len(rest) == 1 and isinstance(arm := rest[0], ast.If):  # `elif` is parsed as an `if` inside `else`
            test = Expr(BOOL, _ALWAYS)
            with self.checking(arm.test):
                test = expressions.compile_as(untaken, arm.test, BOOL, "a condition")
            arms.append((test.run, self.branch(arm, arm.body, narrowing.assuming(untaken, test, True), ends)))
            rest, untaken = arm.orelse, narrowing.assuming(untaken, test, False)
        otherwise = self.branch(node, rest, untaken, ends)
        known = self.scope.names
        known.update({name: local for name, local in ends[0].names.items() if all(name in end.names for end in ends)})
        changed = [local for local in dict.fromkeys(self.assigned[first_assigned:]) if local.name in known]
        for local in changed:
            self.scope.assigned[local] = _joined([end.assigned.get(local) or Expr(local.kind, _ALWAYS) for end in ends])
        self.scope.facts = narrowing.either([end.facts for end in ends])
        return _branching([*arms, (_ALWAYS, otherwise)] if rest else arms, changed)

    def branch(self, node: ast.If, statements: list[ast.stmt], scope: Scope, ends: list[Scope]) -> Run:
        """Adds to `ends` the scope as the branch leaves it."""
        outer = self.scope
        self.scope = expressions.deeper(scope, node).but(names=dict(outer.names), assigned=dict(outer.assigned))
        ends.append(self.scope)
        run, self.scope = _sequence(self.block(statements)), outer
        return run


def _is_decimal_comma(node: ast.expr) -> bool:
    """As in 1,5: a pair with no brackets and no space."""
    if not (isinstance(node, ast.Tuple) and len(node.elts) == 2):
        return False
    whole, rest = node.elts
    return whole.col_offset == node.col_offset and whole.end_col_offset == rest.col_offset - 1


def _joined(values: list[Expr]) -> Expr:
    """What is known of a local that has one of these values."""
    limits = [value.among for value in values if value.among is not None]
    among = frozenset().union(*limits) if len(limits) == len(values) else None
    return replace(values[0], origin=OneOf(tuple(value.flow for value in values)), facts=NO_FACTS, among=among)


def _store(scope: Scope, target: Target, value: Expr, place: Place, what: str) -> Run:
    if isinstance(target, LocalTarget) and isinstance(target.kind, EntityType) and isinstance(value.kind, EntityType):
        target.kind = target.local.kind = EntityType(family=scope.game.union(target.kind.family, value.family))
    return target.assign(scope, coerce(scope, value, target.kind, place, what))


def _branching(arms: list[tuple[Run, Run]], changed: list[Local]) -> Run:
    """Each lane runs the body of the first arm whose test holds for it. `changed` are the locals that outlive that."""

    def run(frame: Frame) -> None:
        if frame.size is not None:
            _branch_lanes(frame, arms, changed)
            return
        for test, body in arms:
            if test(frame):
                body(frame)
                return

    return run


def _branch_lanes(frame: Frame, arms: list[tuple[Run, Run]], changed: list[Local]) -> None:
    # Every test comes before any body, so that after a fault in a test the statement can be run again.
    chosen, rest = [], frame
    for test, body in arms:
        holds = test(rest)
        if rest is frame and np.all(holds):
            body(frame)
            return
        lanes, holds = (
            (np.arange(frame.size or 0) if rest is frame else rest.lanes),
            np.broadcast_to(holds, rest.size or 0),
        )
        if holds.any():
            chosen.append((lanes[holds], body))
            if holds.all() or body is arms[-1][1]:
                break
            rest = frame.subset(lanes[~holds])
    parts = [frame.subset(lanes) for lanes, _ in chosen]
    for part, (_, body) in zip(parts, chosen, strict=True):
        body(part)
    for local in changed:
        old = frame.values[local.slot]
        pieces: list[tuple[Any, Any]] = [] if old is None else [(slice(None), old)]
        pieces += [(part.lanes, part.values[local.slot]) for part in parts if part.size]
        frame.values[local.slot] = scatter(local.kind, frame.size or 0, pieces)


def _sequence(runs: list[Run]) -> Run:
    def run(frame: Frame) -> None:
        for step in runs:
            if frame.size is None:
                step(frame)
            else:
                run_lanes(frame, step)

    return run


def run_lanes(frame: Frame, step: Run) -> Any:
    """Run a step on an array frame. A fault drops its match and all later ones, and the earlier ones go on."""
    turn = frame.turn
    while True:
        if turn.fault is not None:
            frame.keep_before(turn.fault.rank)
        if not frame.size:
            return None
        try:
            return step(frame)
        except Fault as fault:
            if turn.fault is not None and fault.rank >= turn.fault.rank:
                raise
            turn.fault = fault


def compile_actions(scope: Scope, codes: list[Code]) -> Run:
    """Faults go to the unit's report, one for each statement that has any."""
    body, runs = _Body(scope), []
    for code in codes:
        with body.checking(code):
            body.scope = expressions.begin(body.scope, parse_statements(code))
            runs += body.block(body.scope.parsed.body)
    for name, local in body.locals.items():
        if not local.read and not closest(name, body.skipped):
            hint = names.spelling_hint(scope, name) or "to keep a value, declare it under `vars`"
            scope.unit.report.error(f"'{name}' is not a var, and as a new local it is never read", local.place, hint)
    return _sequence(runs)
