"""Checks a `do`: assignments, actions and `if`."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from tomlplay.base.faults import Fault, closest
from tomlplay.language.checking import calls, names, narrowing, operators
from tomlplay.language.checking.conversions import check_as, coerce, local_type, mismatch
from tomlplay.language.checking.scope import NO_FACTS, Checked, Local, Scope, constant, loaded
from tomlplay.language.checking.targets import AxisTarget, LocalTarget, Target
from tomlplay.language.ir import nodes as ir
from tomlplay.language.syntax.mistakes import TOO_DEEP
from tomlplay.language.syntax.parsing import parse_statements
from tomlplay.language.syntax.recovery import words_in
from tomlplay.language.syntax.source import Code, Span
from tomlplay.schema.types import BOOL, NUMBER, EntityType

_REFUSED: dict[type[ast.stmt], str] = {
    ast.For: "there are no loops: use `each` on the rule, or spawn(..., count=n)",
    ast.While: 'there are no loops: a rule with on = "tick" runs again every tick',
    ast.Assign: "assign one thing at a time",
}


def check_actions(scope: Scope, codes: Sequence[Code]) -> ir.Block:
    """Faults go to the scope's report, one for each statement that has any."""
    body, statements = _Body(scope), list[ir.Statement]()
    for code in codes:
        with body.checking(code):
            source, lines = parse_statements(code)
            body.scope = body.scope.begin(source)
            statements += body.block(lines)
    for name, local in body.locals.items():
        if not local.is_read and not closest(name, body.skipped):
            hint = names.spelling_hint(scope, name) or "to keep a value, declare it under `vars`"
            scope.report.error(f"'{name}' is not a var, and as a new local it is never read", local.place, hint)
    return tuple(statements)


class _Body:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope.but(actions=True, names=dict(scope.names), unset={}, shown=None, assigned={})
        self.locals: dict[str, Local] = {}
        """All of them, also those that only some branches have set. `scope.names` has the ones sure to be set."""
        self.assigned: list[Local] = []
        self.skipped: set[str] = set()
        """Locals, and names that stand for nothing, in code that has a fault."""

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
            nodes = [node for node in ast.walk(part) if isinstance(node, ast.Name)]
            mentioned = {node.id for node in nodes}
            is_effectless = isinstance(part, ast.Expr) and not isinstance(part.value, ast.Call)  # as in `x == 1`
            stored = {node.id for node in nodes if is_effectless or isinstance(node.ctx, ast.Store)}
        self.scope.builder.failed_test |= isinstance(part, ast.expr | Code)
        self.skipped |= {name for name in mentioned if name in self.locals or not self.scope.knows(name)}
        self.scope.unset.update(dict.fromkeys(stored, True))

    def block(self, lines: list[ast.stmt]) -> ir.Block:
        statements: list[ir.Statement] = []
        for line in lines:
            with self.checking(line):
                statements += self._statement(line)
        return tuple(statements)

    def _statement(self, node: ast.stmt) -> ir.Block:
        scope = self.scope
        parts: list[ast.expr] = getattr(getattr(node, "value", None), "elts", [])
        if any(calls.is_action(scope, part) for part in parts):
            raise scope.fault(parts[-1], "a comma does not separate actions", "give each its own line or string")
        match node:
            case ast.Assign([ast.Name(name) as target], value) if not scope.knows(name):
                return (self._new_local(target, value),)
            case ast.Assign([target], value):
                return self._assignment(target, value)
            case ast.AugAssign(target):
                pinned, before = self._target(target).pinned()
                return *before, self._update(pinned, node)
            case ast.If():
                return (self._conditional(node),)
            case ast.Pass():
                return ()
            case ast.Expr(value):
                return (ir.Evaluate(scope.span(node), scope.builder.visitor.action(scope, value).node),)
        raise scope.fault(node, _REFUSED.get(node.__class__, "a `do` holds only assignments, actions and if/elif/else"))

    def _target(self, node: ast.expr) -> Target:
        scope = self.scope
        found = names.resolve(scope, node) if isinstance(node, ast.Name | ast.Attribute) else None
        if not isinstance(found, Target):
            hint = "only vars, timers, locals and the fields of entities can change"
            raise scope.fault(node, f"{scope.excerpt(node)} cannot be assigned", hint)
        whole = found.whole if isinstance(found, AxisTarget) else found
        if isinstance(whole, LocalTarget):
            self.assigned.append(whole.local)
        return found

    def _assignment(self, target: ast.expr, value: ast.expr) -> ir.Block:
        scope, found = self.scope, self._target(target)
        given = narrowing.narrowed(scope, value, scope.value(value, found.type))
        span, what = scope.span(value), f"a value for {scope.excerpt(target)}"
        if given.type is BOOL and found.type is NUMBER and isinstance(target, ast.Name):
            raise mismatch(NUMBER, BOOL, span, what)
        if scope.facts:
            changed = narrowing.identity(scope, target)
            scope.facts = {entity: prefabs for entity, prefabs in scope.facts.items() if entity != changed}
        pinned, before = found.pinned()
        return *before, _store(scope, pinned, given, span, what)

    def _new_local(self, target: ast.Name, value: ast.expr) -> ir.Statement:
        scope, name, span = self.scope, target.id, self.scope.span(target)
        given = narrowing.narrowed(scope, value, scope.value(value))
        new = Local(ir.Variable(name, local_type(given.type), ir.Role.LOCAL), span.place)
        local = scope.names[name] = self.locals.setdefault(name, new)
        scope.unset.setdefault(name, False)
        self.assigned.append(local)
        return _store(scope, LocalTarget(span, local.type, local), given, scope.span(value), f"a value for {name}")

    def _update(self, target: Target, node: ast.AugAssign) -> ir.Statement:
        scope, op, span = self.scope, node.op, self.scope.span(node.value)
        takes_number = target.type.plain is NUMBER or isinstance(op, ast.Mult | ast.Div)
        amount = scope.value(node.value, NUMBER if takes_number and _is_decimal_comma(node.value) else None)
        if isinstance(op, ast.Add | ast.Sub) and target.type is NUMBER and amount.type.plain in (NUMBER, BOOL):
            signed = operators.signed(scope, amount, isinstance(op, ast.Sub), span)
            if addition := target.add(scope, signed):
                return addition
        result = operators.arithmetic(scope, op, target.peek(scope), amount, scope.span(node))
        return _store(scope, target, result, span, "the result")

    def _conditional(self, node: ast.If) -> ir.If:
        first_assigned, arms, ends, untaken = len(self.assigned), [], list[Scope](), self.scope
        rest: list[ast.stmt] = [node]
        while len(rest) == 1 and isinstance(arm := rest[0], ast.If):  # `elif` is parsed as an `if` inside `else`
            span = untaken.span(arm.test)
            test = constant(BOOL, True, span)
            with self.checking(arm.test):
                test = check_as(untaken, arm.test, BOOL, "a condition")
            arms.append(
                ir.Arm(span, test.node, self._branch(arm, arm.body, narrowing.assuming(untaken, test, True), ends))
            )
            rest, untaken = arm.orelse, narrowing.assuming(untaken, test, False)
        otherwise, known, span = self._branch(node, rest, untaken, ends), self.scope.names, self.scope.span(node)
        known.update({name: local for name, local in ends[0].names.items() if all(name in end.names for end in ends)})
        merged = [local for local in dict.fromkeys(self.assigned[first_assigned:]) if local.variable.name in known]
        for local in merged:
            unknown = loaded(local.variable, span)
            self.scope.assigned[local] = _joined([end.assigned.get(local, unknown) for end in ends])
        self.scope.facts = narrowing.either([end.facts for end in ends])
        return ir.If(span, tuple(arms), otherwise, tuple(local.variable for local in merged))

    def _branch(self, node: ast.If, lines: list[ast.stmt], scope: Scope, ends: list[Scope]) -> ir.Block:
        """Adds to `ends` the scope as the branch leaves it."""
        outer = self.scope
        self.scope = scope.deeper(node).but(names=dict(outer.names), assigned=dict(outer.assigned))
        ends.append(self.scope)
        block, self.scope = self.block(lines), outer
        return block


def _is_decimal_comma(node: ast.expr) -> bool:
    """As in 1,5: a pair with no brackets and no space."""
    if not (isinstance(node, ast.Tuple) and len(node.elts) == 2):
        return False
    whole, rest = node.elts
    return whole.col_offset == node.col_offset and whole.end_col_offset == rest.col_offset - 1


def _joined(values: list[Checked]) -> Checked:
    """What is known of a local that has one of these values."""
    limits = [value.among for value in values if value.among is not None]
    among = frozenset().union(*limits) if len(limits) == len(values) else None
    return replace(values[0], facts=NO_FACTS, among=among)


def _store(scope: Scope, target: Target, value: Checked, span: Span, what: str) -> ir.Statement:
    if isinstance(target, LocalTarget) and isinstance(target.type, EntityType) and isinstance(value.type, EntityType):
        target.type = target.local.variable.type = EntityType(family=scope.game.union(target.type.family, value.family))
    return target.assign(scope, coerce(scope, value, target.type, span, what))
