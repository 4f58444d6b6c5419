"""Compiles a `do`: assignments, actions and `if`."""

from __future__ import annotations

import ast
from typing import Any

from numpy import ndarray

from tomlplay.core import kinds
from tomlplay.core.faults import Fault, Reported, suggest
from tomlplay.core.kinds import BOOL, NOTHING, NUMBER, EntityKind
from tomlplay.language import expressions, names, operators
from tomlplay.language.coercion import coerce, mismatch
from tomlplay.language.forms import FORMS, name_of
from tomlplay.language.frames import Frame, Run, scatter
from tomlplay.language.scope import RESERVED, Expr, Local, Scope, constant
from tomlplay.language.syntax import Code, parse_statements
from tomlplay.language.targets import LocalTarget, Target

_REFUSED = {
    ast.For: "there are no loops: use `each` on the rule, or spawn(..., count=n)",
    ast.While: 'there are no loops: a rule with on = "tick" runs again every tick',
}


class _Body:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope.but(actions=True, names=dict(scope.names), operands=None)
        self.locals: dict[str, Local] = {}
        """All of them, also those that only some branches have set. `scope.names` has the ones sure to be set."""
        self.broken: set[str] = set()
        """Locals whose first assignment has a fault."""
        self.failed = False

    def block(self, statements: list[ast.stmt]) -> list[Run]:
        runs = []
        for statement in statements:
            try:
                self.scope.unit.nodes = 0
                runs.append(self.statement(statement))
            except Fault as fault:
                self.failed = True
                self.scope.unit.report.add(fault.at(self.scope.place(statement)))
        return runs

    def statement(self, node: ast.stmt) -> Run:
        scope = self.scope
        for part in (getattr(node, key, None) for key in ("test", "value", "target")):
            for name in ast.walk(part) if part else ():
                if isinstance(name, ast.Name) and name.id not in scope.names:
                    self.check_is_set(name)
        match node:
            case ast.Assign([target], value):
                return self.assignment(target, value)
            case ast.AugAssign(target, op, value):
                return self.target(target).pinned(scope, lambda pinned: self.update(pinned, op, value, node))
            case ast.If():
                return self.conditional(node)
            case ast.Pass():
                return lambda frame: None
            case ast.Expr(value):
                run = expressions.compile_node(scope, value, NOTHING).run
                if _is_action(scope, value):
                    return run
                hint = "to assign, write = in place of ==" if isinstance(value, ast.Compare) else ""
                raise scope.fault(node, f"{scope.source(node)} is worked out, but nothing is done with it", hint)
        raise scope.fault(node, _REFUSED.get(type(node), "a `do` holds only assignments, actions and if/elif/else"))  # type: ignore[call-overload]

    def check_is_set(self, name: ast.Name) -> None:
        if name.id in self.broken:
            raise Reported
        if name.id in self.locals:
            raise self.scope.fault(name, f"'{name.id}' may have no value here", "give it one before the `if`")

    def target(self, node: ast.expr) -> Target:
        scope = self.scope
        found = names.resolve(scope, node) if isinstance(node, ast.Name | ast.Attribute) else None
        if not isinstance(found, Target):
            hint = "only vars, timers, locals and the fields of entities can change"
            raise scope.fault(node, f"{scope.source(node)} cannot be assigned", hint)
        return found

    def assignment(self, target: ast.expr, value: ast.expr) -> Run:
        scope = self.scope
        if isinstance(target, ast.Name) and not self.is_known(target.id):
            return self.new_local(target, value)
        found, label = self.target(target), scope.source(target)
        given = expressions.compile_value(scope, value, found.kind)
        if given.kind is BOOL and found.kind is NUMBER and isinstance(target, ast.Name):
            raise mismatch(NUMBER, BOOL, scope.place(value), f"a value for {label}")
        if isinstance(found, LocalTarget) and isinstance(given.kind, EntityKind):
            _widen(scope, found, given.kind)
        given = coerce(scope, given, found.kind, scope.place(value), f"a value for {label}")
        return found.pinned(scope, lambda pinned: pinned.assign(scope, given))

    def is_known(self, name: str) -> bool:
        scope = self.scope
        return name in (*scope.names, *scope.game.prefabs, *RESERVED, "true", "false") or name in scope.level.names()

    def new_local(self, target: ast.Name, value: ast.expr) -> Run:
        scope, name = self.scope, target.id
        self.broken.add(name)
        given = expressions.compile_value(scope, value)
        kind = given.kind.plain if given.kind in (kinds.TIMER, kinds.SIZE) else given.kind
        local = self.locals.setdefault(name, Local(name, scope.unit.new_slot(), kind, scope.place(target)))
        found = LocalTarget(local, scope.place(target))
        if isinstance(kind, EntityKind):
            _widen(scope, found, kind)
        given = coerce(scope, given, found.kind, scope.place(value), f"a value for {name}")
        self.broken.remove(name)
        scope.names[name] = local
        return found.assign(scope, given)

    def update(self, target: Target, op: ast.operator, value: ast.expr, node: ast.AST) -> Run:
        scope, place = self.scope, self.scope.place(value)
        amount = expressions.compile_value(scope, value)
        if isinstance(op, ast.Add | ast.Sub) and amount.kind.plain in (NUMBER, BOOL):
            if target.kind is NUMBER:
                signed = operators.numeric(scope, amount, place)
                if isinstance(op, ast.Sub):
                    signed = operators.arithmetic(scope, ast.Mult(), constant(NUMBER, -1.0), signed, node)
                if run := target.add(scope, signed):
                    return run
            elif target.kind is kinds.SIZE:
                amount = Expr(kinds.VECTOR, _both_sides(operators.numeric(scope, amount, place).run))
        was_read = isinstance(target, LocalTarget) and target.local.read
        result = operators.arithmetic(scope, op, target.read(scope), amount, node)
        if isinstance(target, LocalTarget):
            target.local.read = was_read
        return target.assign(scope, coerce(scope, result, target.kind, place, "the result"))

    def conditional(self, node: ast.If) -> Run:
        outer, test = self.scope, None
        with outer.unit.report.catching():
            test = expressions.compile_as(outer, node.test, BOOL, "a condition").run
        branches, sure = [], []
        for statements in (node.orelse, node.body):
            self.scope = expressions.deeper(outer, node).but(names=dict(outer.names))
            try:
                branches.append(_sequence(self.block(statements)) if statements else None)
                sure.append(self.scope.names)
            finally:
                self.scope = outer
        outer.names.update({name: local for name, local in sure[0].items() if name in sure[1]})
        if test is None:
            raise Reported
        assigned = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
        return _branching(
            test, branches, [self.locals[name] for name in self.locals if name in assigned and name in outer.names]
        )


def _both_sides(run: Run) -> Run:
    return lambda frame: (run(frame),) * 2


def _widen(scope: Scope, target: LocalTarget, given: EntityKind) -> None:
    if isinstance(target.kind, EntityKind):
        target.kind = target.local.kind = EntityKind(family=scope.game.union(target.kind.family, given.family))


def _is_action(scope: Scope, node: ast.expr) -> bool:
    if isinstance(node, ast.IfExp):
        return _is_action(scope, node.body) and _is_action(scope, node.orelse)
    found = isinstance(node, ast.Call) and (FORMS.get(name_of(node)) or scope.game.app.functions.get(name_of(node)))
    return bool(found and found.action)


def _branching(test: Run, branches: list[Run | None], changed: list[Local]) -> Run:
    def run(frame: Frame) -> None:
        holds = test(frame)
        if type(holds) is not ndarray:
            if branch := branches[holds]:
                branch(frame)
            return
        parts = []
        for branch, lanes in ((branches[1], holds), (branches[0], ~holds)):
            if branch and len(chosen := lanes.nonzero()[0]):
                parts.append(frame.subset(chosen))
                branch(parts[-1])
        for local in changed:
            old = frame.values[local.slot]
            pieces: list[tuple[Any, Any]] = [] if old is None else [(slice(None), old)]
            pieces += [(part.lanes, part.values[local.slot]) for part in parts if part.size]
            frame.values[local.slot] = scatter(local.kind, len(holds), pieces)

    return run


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
        try:
            parsed = parse_statements(code)
        except Fault as fault:
            body.failed = True
            scope.unit.report.add(fault)
            continue
        body.scope = expressions.begin(body.scope, parsed)
        runs += body.block(parsed.body)
    mentioned = " ".join(code.text for code in codes)
    for name, local in body.locals.items():
        # After a fault, the statement that reads the local may not have been compiled.
        if not local.read and not (body.failed and mentioned.count(name) > 1):
            near = names.unknown_name(body.scope.but(names=scope.names), ast.Name(name, lineno=1, col_offset=0)).hint
            hint = near if not near.startswith("if it is") else suggest(name, scope.level.names())
            scope.unit.report.error(f"'{name}' is not a var, and as a new local it is never read", local.place, hint)
    return _sequence(runs)
