"""Compiles a `do`: assignments, actions and `if`."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from tomlplay.core import kinds
from tomlplay.core.faults import Fault, Place
from tomlplay.core.kinds import BOOL, NUMBER, EntityKind
from tomlplay.language import calls, expressions, names, operators
from tomlplay.language.coercion import coerce, mismatch
from tomlplay.language.frames import Constant, Frame, Run, scatter
from tomlplay.language.scope import Expr, Local, Scope
from tomlplay.language.slips import TOO_DEEP
from tomlplay.language.syntax import Code, parse_statements
from tomlplay.language.targets import Axis, LocalTarget, Target

_ALWAYS: Run = Constant(True)
_REFUSED: dict[type, str] = {
    ast.For: "there are no loops: use `each` on the rule, or spawn(..., count=n)",
    ast.While: 'there are no loops: a rule with on = "tick" runs again every tick',
    ast.Assign: "assign one thing at a time",
}


class _Body:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope.but(actions=True, names=dict(scope.names), unset={}, operands=None)
        self.locals: dict[str, Local] = {}
        """All of them, also those that only some branches have set. `scope.names` has the ones sure to be set."""
        self.assigned: list[Local] = []
        self.failed = False

    @contextmanager
    def checking(self, place: Place) -> Iterator[None]:
        """Report a fault in the block, and go on to what follows."""
        self.scope.unit.nodes = 0
        try:
            yield
        except (Fault, RecursionError) as error:
            self.failed = True
            self.scope.unit.report.add(error.at(place) if isinstance(error, Fault) else Fault(TOO_DEEP, place))

    def block(self, statements: list[ast.stmt]) -> list[Run]:
        runs = []
        for statement in statements:
            with self.checking(self.scope.place(statement)):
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
        given = expressions.compile_value(scope, value, found.kind)
        place, what = scope.place(value), f"a value for {scope.source(target)}"
        if given.kind is BOOL and found.kind is NUMBER and isinstance(target, ast.Name):
            raise mismatch(NUMBER, BOOL, place, what)
        return found.pinned(scope, lambda pinned: _store(scope, pinned, given, place, what))

    def new_local(self, target: ast.Name, value: ast.expr) -> Run:
        scope, name = self.scope, target.id
        try:
            given = expressions.compile_value(scope, value)
        except Fault:
            scope.unset[name] = True
            raise
        kind = given.kind if given.kind in (kinds.PREFAB, kinds.COLOR) else given.kind.plain
        local = scope.names[name] = self.locals.setdefault(
            name, Local(name, scope.unit.new_slot(), kind, scope.place(target))
        )
        scope.unset[name] = False
        self.assigned.append(local)
        return _store(scope, LocalTarget(local, scope.place(target)), given, scope.place(value), f"a value for {name}")

    def update(self, target: Target, op: ast.operator, value: ast.expr, node: ast.AST) -> Run:
        scope, place = self.scope, self.scope.place(value)
        takes_number = target.kind.plain is NUMBER or isinstance(op, ast.Mult | ast.Div)
        is_bare_pair = isinstance(value, ast.Tuple) and scope.source(value).replace(",", "", 1).isdecimal()  # as in 1,5
        amount = expressions.compile_value(scope, value, NUMBER if takes_number and is_bare_pair else None)
        adds_number = (
            isinstance(op, ast.Add | ast.Sub) and target.kind is NUMBER and amount.kind.plain in (NUMBER, BOOL)
        )
        if adds_number and (run := target.add(scope, operators.signed(scope, amount, isinstance(op, ast.Sub), place))):
            return run
        result = operators.arithmetic(scope, op, target.peek(scope), amount, node)
        return _store(scope, target, result, place, "the result")

    def conditional(self, node: ast.If) -> Run:
        first_assigned, arms, sure = len(self.assigned), [], list[dict[str, Expr | Local]]()
        rest: list[ast.stmt] = [node]
        while len(rest) == 1 and isinstance(arm := rest[0], ast.If):  # `elif` is parsed as an `if` inside `else`
            test = _ALWAYS
            with self.checking(self.scope.place(arm)):
                test = expressions.compile_as(self.scope, arm.test, BOOL, "a condition").run
            arms.append((test, self.branch(arm, arm.body, sure)))
            rest = arm.orelse
        otherwise = self.branch(node, rest, sure)
        known = self.scope.names
        known.update({name: local for name, local in sure[0].items() if all(name in others for others in sure)})
        changed = [local for local in dict.fromkeys(self.assigned[first_assigned:]) if local.name in known]
        return _branching([*arms, (_ALWAYS, otherwise)] if rest else arms, changed)

    def branch(self, node: ast.If, statements: list[ast.stmt], sure: list[dict[str, Expr | Local]]) -> Run:
        """Adds to `sure` the names that have a value after the branch."""
        outer = self.scope
        self.scope = expressions.deeper(outer, node).but(names=dict(outer.names))
        sure.append(self.scope.names)
        run, self.scope = _sequence(self.block(statements)), outer
        return run


def _store(scope: Scope, target: Target, value: Expr, place: Place, what: str) -> Run:
    if isinstance(target, LocalTarget) and isinstance(target.kind, EntityKind) and isinstance(value.kind, EntityKind):
        target.kind = target.local.kind = EntityKind(family=scope.game.union(target.kind.family, value.family))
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
        with body.checking(code.locate(0)):
            body.scope = expressions.begin(body.scope, parse_statements(code))
            runs += body.block(body.scope.parsed.body)
    mentioned = " ".join(code.text for code in codes)
    for name, local in body.locals.items():
        # After a fault, the statement that reads the local may not have been compiled.
        if not local.read and not (body.failed and mentioned.count(name) > 1):
            hint = names.spelling_hint(scope, name) or "to keep a value, declare it under `vars`"
            scope.unit.report.error(f"'{name}' is not a var, and as a new local it is never read", local.place, hint)
    return _sequence(runs)
