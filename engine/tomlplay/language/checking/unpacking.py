"""Gives the parts of a value to several names, in an assignment, a loop or a comprehension."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence

from tomlplay.base.faults import Fault
from tomlplay.language.checking import literals
from tomlplay.language.checking.collections import subscript
from tomlplay.language.checking.conversions import hold, plain
from tomlplay.language.checking.iteration import Parts
from tomlplay.language.checking.ownership import as_collection, use
from tomlplay.language.checking.scope import Checked, Scope, constant
from tomlplay.language.checking.targets import Target
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library import lists
from tomlplay.language.syntax.source import Span
from tomlplay.schema.collections import ListType, TupleType
from tomlplay.schema.types import NUMBER

Bind = Callable[[ast.expr, Checked], Sequence[ir.Statement]]


def as_one(scope: Scope, parts: Parts, span: Span) -> Checked:
    if isinstance(parts, Checked):
        return parts
    return literals.tuple_of(scope, [as_one(scope, part, span) for part in parts], span)


def unpack(scope: Scope, target: ast.expr, parts: Parts, bind: Bind) -> list[ir.Statement]:
    """Give a value to a name, or its parts to several."""
    span = scope.span(target)
    if not isinstance(target, ast.Tuple | ast.List):
        return [*bind(target, as_one(scope, parts, span))]
    before: Sequence[ir.Statement] = ()
    if isinstance(parts, Checked):
        parts, before = _taken_apart(scope, as_collection(parts), len(target.elts), span)
    if len(parts) != len(target.elts):
        raise scope.fault(target, f"there are {len(target.elts)} names here, for {len(parts)} values")
    return [*before, *(each for pair in zip(target.elts, parts, strict=True) for each in unpack(scope, *pair, bind))]


def _taken_apart(scope: Scope, value: Checked, count: int, span: Span) -> tuple[tuple[Checked, ...], ir.Block]:
    """All the parts are read before any is assigned."""
    if isinstance(found := value.type, ListType):
        value = use(found, lists.UNPACK, [value, constant(NUMBER, float(count), span)], span)
    elif isinstance(found, TupleType) or found.paired:
        count = len(found.parts) if isinstance(found, TupleType) else 2
    else:
        hint = "for a table's keys with their values, write .items(); to number the items of a list, enumerate(...)"
        raise Fault(f"there are {count} names here, but the value is {found}, which has no parts", span.place, hint)
    [whole], first = hold([plain(scope, value, span)])
    each = (subscript(scope, whole, constant(NUMBER, float(index), span), span) for index in range(count))
    parts, second = hold([part.read(scope) if isinstance(part, Target) else part for part in each])
    return tuple(parts), first + second


def bind_names(scope: Scope, target: ast.expr, parts: Parts) -> tuple[Scope, list[ir.Statement]]:
    """For a comprehension or a `lambda`, whose names are its own."""
    names = dict(scope.names)

    def bind(node: ast.expr, value: Checked) -> ir.Block:
        if not isinstance(node, ast.Name):
            raise scope.fault(node, "a name is needed here")
        scope.but(names={}).check_new_name(node.id, scope.span(node), hides=node.id)
        [names[node.id]], assignments = hold([value])
        return assignments

    statements = unpack(scope, target, parts, bind)
    return scope.but(names=names), statements
