"""Loops inside expressions: comprehensions, and what `sum`, `first` and `key=` go through."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import cast

from tomlplay.language.analysis.ownership import ownership
from tomlplay.language.checking import literals, narrowing
from tomlplay.language.checking.conversions import check_as
from tomlplay.language.checking.items import to_put
from tomlplay.language.checking.iteration import enter_loop, iterate, over, temporary
from tomlplay.language.checking.literals import ANY_LIST, new_list, new_table
from tomlplay.language.checking.ownership import use
from tomlplay.language.checking.scope import Checked, Scope, loaded
from tomlplay.language.checking.unpacking import as_one, bind_names
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.building import when
from tomlplay.language.library import intrinsics
from tomlplay.language.syntax.source import Span
from tomlplay.schema.collections import CollectionType, ListType, TableType
from tomlplay.schema.types import BOOL, NOTHING, ValueType

Step = Callable[[Scope, Checked], Sequence[ir.Statement]]


def comprehend(
    scope: Scope,
    clauses: Sequence[ast.comprehension],
    body: Callable[[Scope], Sequence[ir.Statement]],
    stop: Checked | None,
) -> ir.Block:
    """The loops of a comprehension. They all end once `stop` holds."""
    if not clauses:
        return tuple(body(scope))
    clause, sites = clauses[0], scope.builder.random_sites
    if clause.is_async:
        raise scope.fault(clause.target, "async is not part of the language", "leave it out")
    span, inner = scope.span(clause.iter), enter_loop(scope, clause.iter)
    iteration = iterate(scope.but(shown=None), clause.iter, turn := inner.turns[-1])
    inner, statements = bind_names(inner, clause.target, iteration.item)
    tests = []
    for test in clause.ifs:
        tests.append(check_as(inner, test, BOOL, "a condition"))
        inner = narrowing.assuming(inner, tests[-1], True)
    block = comprehend(inner, clauses[1:], body, stop)
    block += (when(stop.node, flow.Break(span)),) if stop else ()
    for condition in reversed(tests):
        block = (when(condition.node, *block),)
    return iteration.loop(span, [*statements, *block], turn, draws=scope.builder.random_sites > sites)


def for_each(
    scope: Scope, node: ast.expr, step: Step, stop: Checked | None = None, want: ValueType | None = None
) -> ir.Block:
    """`step` for each item of a generator, or of anything else that can be gone through, with no list between."""
    if isinstance(node, ast.GeneratorExp):
        element = node.elt
        return comprehend(scope, node.generators, lambda inner: step(inner, _element(inner, element, want)), stop)
    span, inner = scope.span(node), enter_loop(scope, node)
    iteration = iterate(scope, node, turn := inner.turns[-1])
    body = [*step(inner, as_one(inner, iteration.item, span)), *([when(stop.node, flow.Break(span))] if stop else [])]
    return iteration.loop(span, body, turn, draws=False)


def _element(scope: Scope, node: ast.expr, want: ValueType | None) -> Checked:
    return narrowing.narrowed(scope, node, scope.value(node, want))


class Gatherer:
    """The list or table that a comprehension makes."""

    def __init__(self, scope: Scope, span: Span, want: ValueType | None = None) -> None:
        self._span, self._want = span, None if want is ANY_LIST else want
        self._variable = temporary(scope, "gathered", NOTHING)
        self._ownership = flow.Ownership.OWNED

    def add(self, scope: Scope, value: Checked, key: Checked | None = None) -> ir.Block:
        span, want = self._span, self._want
        made: CollectionType
        if key:
            made = want if isinstance(want, TableType) else new_table(scope, key.type, value.type, span)
        else:
            made = want if isinstance(want, ListType) else new_list(scope, value.type, span)
        parts = [to_put(scope, key, made, "key", "each key")] if key else []
        parts.append(to_put(scope, value, made, "item", f"each {'value' if key else 'item'} of this {made.name}"))
        if ownership(parts[-1].node) is not flow.Ownership.OWNED:
            self._ownership = flow.Ownership.SHARING
        self._variable.type = scope.inference.resolved(made)
        return (ir.Evaluate(span, use(NOTHING, intrinsics.GATHER, [loaded(self._variable, span), *parts], span).node),)

    def result(self, loops: ir.Block) -> Checked:
        span, made = self._span, self._variable.type
        empty = use(made, intrinsics.MAKE_LIST if made.name == "list" else intrinsics.MAKE_TABLE, [], span)
        body = ir.Assign(span, self._variable, empty.node), *loops
        return Checked(flow.Do(span, made, body, loaded(self._variable, span).node, self._ownership))


def gathered(scope: Scope, node: ast.expr, want: ValueType | None = None) -> Checked:
    """A comprehension, or a call that `iterate` knows, as a new list or table."""
    gatherer, hint = Gatherer(scope, scope.span(node), want), literals.wanted_part(want)
    if isinstance(node, ast.DictComp):
        key, value = node.key, node.value

        def add(inner: Scope) -> ir.Block:
            name = inner.value(key)
            return gatherer.add(inner, inner.value(value, hint), name)

        return gatherer.result(comprehend(scope, node.generators, add, None))
    if isinstance(node, ast.ListComp):
        node = ast.copy_location(ast.GeneratorExp(node.elt, node.generators), node)
    return gatherer.result(for_each(scope, node, gatherer.add, want=hint))


def keys_of(scope: Scope, items: Checked, function: ast.expr) -> Checked:
    """A list with what a `key=` gives for each item."""
    span, inner = scope.span(function), enter_loop(scope, function).but(actions=False)
    match function:
        case ast.Lambda(ast.arguments([], [parameter], None, [], [], None, []), body):
            name = ast.copy_location(ast.Name(parameter.arg), parameter)
        case ast.Attribute(table, "get"):
            name = ast.copy_location(ast.Name("(item)"), function)
            body = ast.copy_location(ast.Subscript(table, name, ast.Load()), function)
        case ast.Name() if scope.builder.visitor.is_callable(scope, function.id):
            name = ast.copy_location(ast.Name("(item)"), function)
            body = ast.copy_location(ast.Call(function, [name], []), function)
        case _:
            raise scope.fault(function, "a key says what to go by", "write, for example: key=lambda f: f.hp")
    iteration = over(scope, items.node, cast(ListType, items.type).item)
    gatherer, sites = Gatherer(scope, span), scope.builder.random_sites
    inner, statements = bind_names(inner, name, iteration.item)
    statements += gatherer.add(inner, inner.value(body))
    return gatherer.result(iteration.loop(span, statements, inner.turns[-1], draws=scope.builder.random_sites > sites))
