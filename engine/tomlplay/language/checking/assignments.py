"""Checks assignments and `del`, and keeps track of a body's locals."""

import ast
from typing import cast

from tomlplay.base.faults import Fault, Reported, closest
from tomlplay.language.checking import (
    collections,
    iteration,
    methods,
    names,
    narrowing,
    operators,
    unpacking,
)
from tomlplay.language.checking.collections import ItemTarget
from tomlplay.language.checking.conversions import check_as, coerce, local_type, mismatch, referring, stored_type
from tomlplay.language.checking.mentions import Bound, Typed
from tomlplay.language.checking.ownership import owned, referable, use
from tomlplay.language.checking.scope import KEPT, Checked, Local, Scope, loaded
from tomlplay.language.checking.targets import FieldTarget, LocalTarget, Target
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import walk
from tomlplay.language.library import lists
from tomlplay.language.library.data import DataType
from tomlplay.language.syntax.source import Span
from tomlplay.schema.collections import ListType
from tomlplay.schema.types import BOOL, NOTHING, NUMBER, TEXT, EntityType


class Assigner:
    def __init__(self) -> None:
        self.locals: dict[str, Local] = {}
        """All of them, also those that only some branches have set. `scope.names` has the ones sure to be set."""
        self.assigned: list[Local] = []
        self._made: list[Local] = []

    def report_unread(self, scope: Scope, excused: set[str]) -> None:
        for local in self._made:
            if not local.is_read and not closest(name := local.variable.name, excused):
                hint = names.spelling_hint(scope, name) or "to keep a value, declare it under `vars`"
                scope.report.error(f"'{name}' is not a var, and as a new local it is never read", local.place, hint)

    def assignment(self, scope: Scope, target: ast.expr, value: ast.expr) -> ir.Block:
        match target, value:
            case ast.Tuple() | ast.List(), _:
                return self._unpacking(scope, target, value)
            case ast.Subscript(whole, ast.Slice() as ends), _:
                items, span = self._sliced(scope, whole), scope.span(target)
                new = owned(coerce(scope, iteration.as_list(scope, value), items.type, scope.span(value)))
                given_ends = iteration.slice_ends(scope, ends)
                return (ir.Evaluate(span, use(NOTHING, lists.SET_SLICE, [items, new, *given_ends], span).node),)
            case ast.Name(), _ if _is_new(scope, target):
                return self.give(scope, target, narrowing.narrowed(scope, value, scope.value(value)), scope.span(value))
        found = self._target(scope, target)
        given = narrowing.narrowed(scope, value, scope.value(value, found.type))
        return self._stored(scope, target, found, given, scope.span(value))

    def give(self, scope: Scope, target: ast.expr, value: Checked, span: Span, *, unread: bool = False) -> ir.Block:
        """Assign a value that has been checked. A new local may go `unread` if it only stands beside others."""
        if not (isinstance(target, ast.Name) and _is_new(scope, target)):
            return self._stored(scope, target, self._target(scope, target), value, span)
        name, place = target.id, scope.span(target)
        scope.mention(place, Bound(name, is_new=True))
        scope.mention(place, Typed(name, value.type))
        if name not in self.locals:
            self.locals[name] = scope.new_local(name, local_type(value.type), place)
            self._made += [] if unread or name == "_" else [self.locals[name]]
        local = scope.names[name] = self.locals[name]
        scope.unset.setdefault(name, False)
        self.assigned.append(local)
        return (store(scope, LocalTarget(place, local.type, local), value, span, f"a value for {name}"),)

    def _unpacking(self, scope: Scope, target: ast.Tuple | ast.List, value: ast.expr) -> ir.Block:
        span, before = scope.span(value), list[ir.Statement]()
        parts: iteration.Parts
        if is_written_out := isinstance(value, ast.Tuple | ast.List) and len(value.elts) == len(target.elts):
            given = []
            for name, node in zip(target.elts, cast(ast.Tuple, value).elts, strict=True):
                is_known = names.is_path(name) and not (isinstance(name, ast.Name) and _is_new(scope, name))
                part = referable(scope.value(node, names.resolve(scope.aside(), name).type if is_known else None))
                before.append(ir.Assign(span, variable := ir.Variable("", part.type, ir.Role.TEMPORARY), part.node))
                given.append(part.carried_by(loaded(variable, scope.span(node))))
            parts = tuple(given)
        else:
            parts = scope.value(value)
        return *before, *unpacking.unpack(
            scope, target, parts, lambda node, part: self.give(scope, node, part, span, unread=not is_written_out)
        )

    def _target(self, scope: Scope, node: ast.expr) -> Target:
        found = names.resolve(scope, node) if names.is_path(node) else None
        if not isinstance(found, Target):
            raise scope.fault(node, f"{scope.excerpt(node)} cannot be assigned", _hint_for_fixed(found, node))
        whole = found
        while isinstance(inner := getattr(whole, "whole", None), Target):
            whole = inner
        if isinstance(whole, LocalTarget):
            self.assigned.append(whole.local)
        return found

    def _stored(self, scope: Scope, target: ast.expr, found: Target, given: Checked, span: Span) -> ir.Block:
        what = f"a value for {scope.excerpt(target)}"
        if given.type is BOOL and found.type is NUMBER and isinstance(target, ast.Name):
            raise mismatch(NUMBER, BOOL, span, what)
        if scope.facts:
            changed = narrowing.identity(scope, target)
            scope.facts = {entity: prefabs for entity, prefabs in scope.facts.items() if entity != changed}
        pinned, before = (found, ()) if isinstance(found, ItemTarget) else found.pinned()
        if isinstance(pinned, FieldTarget) and pinned.field.naming:
            return *before, *pinned.assign_name(scope, given, span, what)
        return *before, store(scope, pinned, given, span, what)

    def update(self, scope: Scope, node: ast.AugAssign) -> ir.Block:
        (target, before), op, span = self._target(scope, node.target).pinned(), node.op, scope.span(node.value)
        if target.type.name == "list" and isinstance(op, ast.Add | ast.Mult):
            return *before, _grown(scope, collections.changeable(target.read(scope), span), node)
        takes_number = target.type.plain is NUMBER or isinstance(op, ast.Mult | ast.Div)
        amount = scope.value(node.value, NUMBER if takes_number and _is_decimal_comma(node.value) else None)
        is_sum = isinstance(op, ast.Add | ast.Sub) and target.type is NUMBER and amount.type.plain in (NUMBER, BOOL)
        may_change_target = any(isinstance(part, flow.Invoke) for part in walk(amount.node))
        if is_sum and not may_change_target:
            signed = operators.signed(scope, amount, isinstance(op, ast.Sub), span)
            if addition := target.add(scope, signed):
                return *before, addition
        result = operators.arithmetic(scope, op, target.peek(scope), amount, scope.span(node))
        return *before, store(scope, target, result, span, "the result")

    def deletion(self, scope: Scope, target: ast.expr) -> ir.Statement:
        span = scope.span(target)
        if isinstance(target, ast.Subscript) and isinstance(target.slice, ast.Slice):
            given = [self._sliced(scope, target.value), *iteration.slice_ends(scope, target.slice)]
            return ir.Evaluate(span, use(NOTHING, lists.DELETE_SLICE, given, span).node)
        if not isinstance(found := names.resolve(scope, target), ItemTarget):
            hint = "to remove an entity, write destroy(...); to empty a list, .clear()"
            raise scope.fault(target, "`del` takes an item of a list or a key of a table, as in del hand[0]", hint)
        return found.delete(scope)

    def _sliced(self, scope: Scope, node: ast.expr) -> Checked:
        if not isinstance((items := collections.changeable(scope.value(node), scope.span(node))).type, ListType):
            raise scope.fault(node, f"only a slice of a list can change, and this is {items.type}")
        return items


def _is_new(scope: Scope, name: ast.Name) -> bool:
    """A local may have the name of a prefab."""
    return name.id not in scope.names and name.id not in KEPT and not scope.is_declared(name.id)


def _hint_for_fixed(found: Checked | None, node: ast.expr) -> str:
    if found and isinstance(found.type, DataType):
        return "`data` never changes: put it under `vars`"
    if found and found.type is TEXT and isinstance(node, ast.Subscript):
        return "a text does not change in place: make a new one, as in t = t[:i] + 'x' + t[i + 1:]"
    return "only vars, timers, locals, the fields of entities and the items of lists and tables can change"


def _grown(scope: Scope, items: Checked, node: ast.AugAssign) -> ir.Statement:
    """`+=` and `*=` change the list itself."""
    span = scope.span(node)
    if not isinstance(items.type, ListType):
        raise scope.fault(node, f"this is {items.type}, whose length is fixed", "for a list, write square brackets")
    if isinstance(node.op, ast.Mult):
        repeated = use(
            items.type, lists.REPEATED, [items, check_as(scope, node.value, NUMBER, "the number of repeats")], span
        )
        return ir.Evaluate(span, use(NOTHING, lists.SET_SLICE, [items, owned(repeated), None, None, None], span).node)
    if (added := scope.aside().value(node.value, items.type).type).name not in ("list", "unknown") and not added.paired:
        raise Fault(
            f"+= adds the items of a list, but this is {added}", span.place, "to add one item, write .append(item)"
        )
    return ir.Evaluate(span, methods.extended(scope, items, node.value, span).node)


def _is_decimal_comma(node: ast.expr) -> bool:
    """As in 1,5: a pair with no brackets and no space."""
    if not (isinstance(node, ast.Tuple) and len(node.elts) == 2):
        return False
    whole, rest = node.elts
    return whole.col_offset == node.col_offset and whole.end_col_offset == rest.col_offset - 1


def store(scope: Scope, target: Target, value: Checked, span: Span, what: str) -> ir.Statement:
    if isinstance(target, ItemTarget):
        return target.assign(scope, value)
    if not isinstance(target, LocalTarget):
        return target.assign(scope, coerce(scope, value, target.type, span, what))
    local = target.local
    if isinstance(target.type, EntityType) and isinstance(value.type, EntityType):
        family = scope.game.union(target.type.family, value.family)
        if scope.turns and family is not target.type.family:  # code above this has read it, and will again
            scope.inference.learn(local.slot, EntityType(family=family))
        target.type = local.variable.type = EntityType(family=family)
    elif isinstance(target.type, DataType) and value.type is not target.type:
        scope.inference.learn(local.slot, stored_type(target.type))
        raise Reported
    return target.assign(scope, referring(scope, value, target.type, span, what))
