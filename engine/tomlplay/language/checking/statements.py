"""Checks a `do`: the order of its statements, its branches and its loops."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from tomlplay.base.faults import Fault
from tomlplay.language.checking import calls, iteration, narrowing, unpacking
from tomlplay.language.checking.assignments import Assigner
from tomlplay.language.checking.conversions import check_as, referring, stored_type
from tomlplay.language.checking.scope import NO_FACTS, Checked, Local, Scope, loaded
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.syntax.mistakes import TOO_DEEP
from tomlplay.language.syntax.parsing import parse_statements
from tomlplay.language.syntax.recovery import words_in
from tomlplay.language.syntax.source import Code
from tomlplay.schema.collections import Unknown
from tomlplay.schema.types import BOOL, EntityType

_REFUSED: dict[type[ast.stmt], tuple[str, str]] = {
    ast.Assign: ("assign one thing at a time", "for several, write: a, b = 0, 0"),
    ast.AnnAssign: ("types are not written", "write name = value"),
    ast.FunctionDef: ("def is not part of the language", "write an action: [actions.NAME], with `takes` and `do`"),
    ast.ClassDef: ("class is not part of the language", "write a prefab, or a record such as {'name': 'Ash', 'hp': 9}"),
    ast.Import: ("there is nothing to import", "random, shuffle, sqrt, wait and the like are always there"),
    ast.ImportFrom: ("there is nothing to import", "random, shuffle, sqrt, wait and the like are always there"),
    ast.Global: ("global is not needed", "leave it out: any code can change a var"),
    ast.Nonlocal: ("nonlocal is not needed", "leave it out: any code can change a var"),
    ast.Try: ("try is not part of the language", "test first, as with `in`, len(...) or alive(...)"),
    ast.Match: ("match is not part of the language", "write if, elif and else"),
    ast.Assert: ("assert is not part of the language", "write an `expect` in a test, or print(...) under an `if`"),
}
_OTHERWISE = "a `do` holds only assignments, actions, if, for, while and return", ""


def check_actions(scope: Scope, codes: Sequence[Code]) -> ir.Block:
    """Faults go to the scope's report, one for each statement that has any."""
    body, statements, faults_before = _Body(scope), list[ir.Statement](), scope.report.count
    for code in codes:
        with body.checking(code):
            source, lines = parse_statements(code)
            body.scope = body.scope.begin(source)
            statements += body.block(lines)
    body.assigner.report_unread(scope, body.skipped)
    if scope.builder.result is not None and body.is_reached and scope.report.count == faults_before:
        action, hint = scope.builder.callers[-1], "add a `return` with a value at its end"
        scope.report.error(
            f"'{action.name}' gives a value, but can come to its end without one", action.places[0], hint
        )
    return tuple(statements)


class _Body:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope.but(actions=True, names=dict(scope.names), unset={}, shown=None, assigned={})
        self.assigner = Assigner()
        self.is_reached = True
        """False after a jump."""
        self.skipped: set[str] = set()
        """Locals, and names that stand for nothing, in code that has a fault."""
        self._breaks: list[list[Scope]] = []
        """For each loop around the code, the scope at each of its breaks."""

    @contextmanager
    def checking(self, part: ast.stmt | ast.expr | Code) -> Iterator[None]:
        """Report a fault in the block, and go on to what follows."""
        self.scope.builder.size = 0
        try:
            yield
        except (Fault, RecursionError) as error:
            place = (part.span if isinstance(part, Code) else self.scope.span(part)).place
            self.scope.report.add(error.at(place) if isinstance(error, Fault) else Fault(TOO_DEEP, place))
            self._skip(part)

    def _skip(self, part: ast.AST | Code) -> None:
        """Spare the rest of the code the faults that would follow from leaving this part out."""
        if isinstance(part, Code):
            mentioned = stored = words_in(part.text)
        else:
            mentioned = {node.id for node in ast.walk(part) if isinstance(node, ast.Name)}
            is_effectless = isinstance(part, ast.Expr) and not isinstance(part.value, ast.Call)  # as in `x == 1`
            stored = mentioned if is_effectless else _assigned_in(part)
        self.scope.builder.failed_test |= isinstance(part, ast.expr | Code)
        self.skipped |= {name for name in mentioned if name in self.assigner.locals or not self.scope.knows(name)}
        self.scope.unset.update(dict.fromkeys(stored, True))

    def block(self, lines: list[ast.stmt]) -> ir.Block:
        statements: list[ir.Statement] = []
        for line in lines:
            with self.checking(line):
                is_reached, checked = self.is_reached, self._statement(line)
                statements += checked if is_reached else ()
                self.is_reached &= is_reached
        return tuple(statements)

    def _statement(self, node: ast.stmt) -> ir.Block:
        scope, span = self.scope, self.scope.span(node)
        scope.reach(node)
        match node:
            case (
                ast.Expr(ast.Tuple(parts))
                | ast.AugAssign(value=ast.Tuple(parts))
                | ast.Assign([ast.Name() | ast.Attribute()], ast.Tuple(parts))
            ):
                if any(calls.is_action(scope, part) for part in parts):
                    raise scope.fault(
                        parts[-1], "a comma does not separate actions", "give each its own line or string"
                    )
        match node:
            case ast.Assign([target], value):
                return self.assigner.assignment(scope, target, value)
            case ast.AugAssign():
                return self.assigner.update(scope, node)
            case ast.Delete(targets):
                return tuple(self.assigner.deletion(scope, target) for target in targets)
            case ast.If():
                return (self._conditional(node),)
            case ast.For(orelse=[first, *_]) | ast.While(orelse=[first, *_]):
                raise scope.fault(
                    first, "a loop has no `else`", "set a local before the loop, change it there, and test it"
                )
            case ast.For():
                return self._for(node)
            case ast.While():
                return (self._while(node),)
            case ast.Break() | ast.Continue():
                if not self._breaks:
                    raise scope.fault(
                        node, f"{span.excerpt} is for loops, and this is in none", "to stop here, write return"
                    )
                if self.is_reached and isinstance(node, ast.Break):
                    self._breaks[-1].append(scope.but(names=dict(scope.names)))
                self.is_reached = False
                return (flow.Break(span) if isinstance(node, ast.Break) else flow.Continue(span),)
            case ast.Return():
                self.is_reached = False
                return (flow.Return(span, self._result(node)),)
            case ast.Pass():
                return ()
            case ast.Expr(value):
                return (ir.Evaluate(span, scope.builder.visitor.action(scope, value).node),)
        raise scope.fault(node, *_REFUSED.get(node.__class__, _OTHERWISE))

    def _result(self, node: ast.Return) -> ir.Expression | None:
        scope, slot = self.scope, self.scope.builder.result
        if node.value is None and slot is not None:
            raise scope.fault(node, "this action gives a value elsewhere, so it must give one here too")
        if node.value is None:
            return None
        if slot is None:
            raise scope.fault(node.value, "only an action can give a value", "to stop here, write just: return")
        known = scope.inference.so_far(slot)
        value = scope.value(node.value, known)
        if isinstance(known, EntityType) and isinstance(value.type, EntityType):
            known = EntityType(family=scope.game.union(known.family, value.family))
        scope.inference.learn(slot, known := stored_type(value.type) if isinstance(known, Unknown | None) else known)
        return referring(scope, value, known, scope.span(node.value), "what this gives, as at its other returns,").node

    def _conditional(self, node: ast.If) -> ir.If:
        first_assigned, arms, ends, untaken = len(self.assigner.assigned), [], list[Scope](), self.scope
        rest: list[ast.stmt] = [node]
        while len(rest) == 1 and isinstance(arm := rest[0], ast.If):  # `elif` is parsed as an `if` inside `else`
            test = self._test(untaken, arm.test)
            body = self._branch(arm, arm.body, narrowing.assuming(untaken, test, True), ends)
            arms.append(ir.Arm(untaken.span(arm.test), test.node, body))
            rest, untaken = arm.orelse, narrowing.assuming(untaken, test, False)
        otherwise, span = self._branch(node, rest, untaken, ends), self.scope.span(node)
        known = self._join(ends)
        merged = [
            local for local in dict.fromkeys(self.assigner.assigned[first_assigned:]) if local.variable.name in known
        ]
        for local in merged if ends else ():
            unknown = loaded(local.variable, span)
            self.scope.assigned[local] = _joined([end.assigned.get(local, unknown) for end in ends])
        self.scope.facts = narrowing.either([end.facts for end in ends or [self.scope]])
        return ir.If(span, tuple(arms), otherwise, tuple(local.variable for local in merged))

    def _test(self, scope: Scope, node: ast.expr) -> Checked:
        with self.checking(node):
            return check_as(scope, node, BOOL, "a condition")
        return loaded(ir.Variable("", BOOL, ir.Role.TEMPORARY), scope.span(node))

    def _branch(self, node: ast.stmt, lines: list[ast.stmt], scope: Scope, ends: list[Scope]) -> ir.Block:
        """Adds to `ends` the scope as the branch leaves it, if it comes to its end."""
        outer, self.is_reached = self.scope, True
        self.scope = inner = scope.deeper(node).but(names=dict(scope.names), assigned=dict(outer.assigned))
        block, self.scope = self.block(lines), outer
        ends += [inner] * self.is_reached
        return block

    def _join(self, ends: list[Scope]) -> dict[str, Checked | Local]:
        """Go on from whichever of these is reached, with the names that they all have."""
        known, self.is_reached = self.scope.names, bool(ends)
        for name, local in ends[0].names.items() if ends else ():
            if all(name in end.names for end in ends):
                known[name] = local
        return known

    @contextmanager
    def _loop(self, node: ast.For | ast.While) -> Iterator[tuple[Scope, list[Scope]]]:
        """What was known of the values that it assigns holds only in its first turn."""
        outer, changed, before = self.scope, _assigned_in(node), set(self.assigner.locals)
        outer.assigned = {local: value for local, value in outer.assigned.items() if local.variable.name not in changed}
        outer.facts = {
            entity: prefabs
            for entity, prefabs in outer.facts.items()
            if (entity.variable.name if isinstance(entity, Local) else entity) not in changed
        }
        inner = iteration.enter_loop(outer, node).but(names=dict(outer.names), assigned=dict(outer.assigned))
        self._breaks.append(breaks := list[Scope]())
        try:
            yield inner, breaks
        finally:
            self._breaks.pop()
            # Another loop may use these names afresh.
            for name in self.assigner.locals.keys() - before - outer.names.keys():
                del self.assigner.locals[name]

    def _for(self, node: ast.For) -> ir.Block:
        scope, span = self.scope, self.scope.span(node)
        with self._loop(node) as (inner, _):
            found, sites = iteration.iterate(scope, node.iter, inner.turns[-1]), scope.builder.random_sites

            def bind(target: ast.expr, value: Checked) -> ir.Block:
                if not isinstance(target, ast.Name):
                    raise scope.fault(target, "a name is needed here")
                inner.check_new_name(target.id, scope.span(target), hides=target.id)
                return self.assigner.give(inner, target, value, scope.span(target), unread=True)

            body = [*unpacking.unpack(inner, node.target, found.item, bind), *self._branch(node, node.body, inner, [])]
        self.is_reached = True
        return found.loop(span, body, inner.turns[-1], draws=scope.builder.random_sites > sites)

    def _while(self, node: ast.While) -> flow.While:
        scope, sites = self.scope, self.scope.builder.random_sites
        with self._loop(node) as (inner, breaks):
            test = self._test(inner, node.test)
            body = self._branch(node, node.body, narrowing.assuming(inner, test, True), [])
            self._join(breaks if test.is_constant and test.value else [scope])
        return flow.While(
            scope.span(node), test.node, body, inner.turns[-1] if scope.builder.random_sites > sites else None
        )


def _assigned_in(part: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(part) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}


def _joined(values: list[Checked]) -> Checked:
    """What is known of a local that has one of these values."""
    limits = [value.among for value in values if value.among is not None]
    among = frozenset().union(*limits) if len(limits) == len(values) else None
    return replace(values[0], facts=NO_FACTS, among=among)
