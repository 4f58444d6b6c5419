"""What a `for` goes through, in a statement or in a comprehension."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from tomlplay.base.faults import Fault
from tomlplay.language.checking.collections import odd_one_out
from tomlplay.language.checking.conversions import apply, check_as, coerce, hold, joined, plain
from tomlplay.language.checking.forms import arguments, name_of
from tomlplay.language.checking.groups import group_form
from tomlplay.language.checking.items import from_item
from tomlplay.language.checking.literals import ANY_LIST, new_list
from tomlplay.language.checking.ownership import as_collection, use
from tomlplay.language.checking.queries import check_query
from tomlplay.language.checking.scope import Checked, Scope, constant, loaded
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.building import load, negated, when
from tomlplay.language.library import lists, operators, tables
from tomlplay.language.syntax.source import Span
from tomlplay.schema.collections import ListType, RecordType, TableType, TupleType
from tomlplay.schema.types import BOOL, NUMBER, TEXT, ValueType

Parts = Checked | tuple["Parts", ...]
"""A value, or several that have not been made into one."""

_DEEPEST = 12  # loops inside one another; CPython allows 20 blocks, and generated code has some of its own


@dataclass
class Iteration:
    before: tuple[ir.Assign, ...]
    sources: tuple[ir.Expression | flow.Range, ...]
    variables: tuple[ir.Variable, ...]
    item: Parts
    skips: ir.Block = ()
    """Passes over the members of a group that have been destroyed."""
    reads_turn: bool = False

    def loop(self, span: Span, body: Sequence[ir.Statement], turn: ir.Variable, *, draws: bool) -> ir.Block:
        counted = turn if draws or self.reads_turn else None
        return *self.before, flow.For(span, self.sources, self.variables, (*self.skips, *body), counted)


def enter_loop(scope: Scope, node: ast.expr | ast.stmt) -> Scope:
    if len(scope.turns) == _DEEPEST:
        raise scope.fault(node, f"these loops are nested past the limit of {_DEEPEST}", "move some into an action")
    return scope.deeper(node).but(turns=(*scope.turns, temporary(scope, "turn", NUMBER)), shown=None, guarded=True)


def temporary(scope: Scope, name: str, value_type: ValueType) -> ir.Variable:
    return scope.local_variable(f"({name})", value_type)


def built_in(scope: Scope, node: ast.expr) -> str:
    """The name of a call, unless the game or a plugin has one of that name."""
    name = name_of(node) if isinstance(node, ast.Call) else ""
    return "" if scope.callable_formula(name) or scope.action(name) or name in scope.game.app.functions else name


def check_range(scope: Scope, call: ast.Call) -> list[Checked]:
    """Its start, its stop and its step."""
    if call.keywords or not 1 <= len(call.args) <= 3:
        raise scope.fault(call, "write range(stop), range(start, stop) or range(start, stop, step)")
    given, span = [check_as(scope, each, NUMBER, "each value of range(...)") for each in call.args], scope.span(call)
    zero, one = constant(NUMBER, 0.0, span), constant(NUMBER, 1.0, span)
    return [zero, *given, one] if len(given) == 1 else [*given, one][:3]


def iterate(scope: Scope, node: ast.expr, turn: ir.Variable) -> Iteration:
    span = scope.span(node)
    match node:
        case ast.Call() if built_in(scope, node) == "range":
            return over(scope, flow.Range(span, *(each.node for each in check_range(scope, node))), NUMBER)
        case ast.Call() if built_in(scope, node) == "enumerate":
            return _enumerated(scope, node, turn)
        case ast.Call(args=given) if built_in(scope, node) == "zip":
            if any(isinstance(each, ast.Starred) for each in given):
                hint = "to swap rows and columns, write [[row[x] for row in ROWS] for x in range(len(ROWS[0]))]"
                raise scope.fault(node, "* cannot be used here", hint)
            if node.keywords or len(given) < 2:
                raise scope.fault(node, "zip(...) takes two or more lists")
            return _side_by_side(scope, [as_list(scope, each) for each in given])
        case ast.Call(ast.Attribute(owner, "items"), [], []) if _is_table(scope, owner):
            [table], before = hold([as_collection(scope.value(owner))])
            return _side_by_side(scope, [items_of(scope, table, span), values_of(table, span)], before)
    if group_form(scope, node) != "members":
        items = as_list(scope, node)
        return over(scope, items.node, cast(ListType, items.type).item)
    rows, member = _rows(scope, node)
    variable = temporary(scope, "member", member.type)
    skip = when(negated(ir.Alive(span, BOOL, load(variable, span))), flow.Continue(span))
    return Iteration((), (rows.node,), (variable,), member.carried_by(loaded(variable, span)), (skip,))


def _is_table(scope: Scope, node: ast.expr) -> bool:
    return scope.aside().value(node).type.name == "table"


def _rows(scope: Scope, node: ast.expr) -> tuple[Checked, Checked]:
    """Those of a group, and what stands for a member."""
    query, member = check_query(scope, node)
    return Checked(ir.Reduce(scope.span(node), ListType(item=member.type), "rows", query)), member


def over(scope: Scope, source: ir.Expression | flow.Range, item_type: ValueType) -> Iteration:
    variable = temporary(scope, "item", item_type)
    return Iteration((), (source,), (variable,), from_item(loaded(variable, source.span)))


def _side_by_side(scope: Scope, columns: list[Checked], before: tuple[ir.Assign, ...] = ()) -> Iteration:
    each = [over(scope, column.node, cast(ListType, column.type).item) for column in columns]
    sources, variables = tuple(it.sources[0] for it in each), tuple(it.variables[0] for it in each)
    return Iteration(before, sources, variables, tuple(it.item for it in each))


def _enumerated(scope: Scope, call: ast.Call, turn: ir.Variable) -> Iteration:
    given, span = arguments(scope, call, ["list", "start"], ["start"]), scope.span(call)
    inner, number = iterate(scope, given["list"], turn), loaded(turn, span)
    if "start" in given:
        first = temporary(scope, "start", NUMBER)
        inner.before += (ir.Assign(span, first, check_as(scope, given["start"], NUMBER, "the start").node),)
        number = apply(NUMBER, operators.ADD, [number, loaded(first, span)], span)
    inner.item, inner.reads_turn = (number, inner.item), True
    return inner


def as_list(scope: Scope, node: ast.expr) -> Checked:
    """Whatever can be gone through, as a list. It may be the very one that a var holds."""
    span = scope.span(node)
    if group_form(scope, node) == "members":
        rows, member = _rows(scope, node)
        return use(new_list(scope, member.type, span), lists.IDS, [rows], span)
    return items_of(scope, scope.value(node, ANY_LIST), span)


def items_of(scope: Scope, value: Checked, span: Span) -> Checked:
    """A list as it is, a table's keys, a text's characters or a vector's parts."""
    value = as_collection(value)
    match found := value.type:
        case ListType():
            return value
        case TupleType():
            first, *others = found.parts.values()
            if all(joined(scope, first, other) for other in others):
                return coerce(scope, value, new_list(scope, first, span), span)
        case TableType() | RecordType():
            return use(
                new_list(scope, found.key if isinstance(found, TableType) else TEXT, span), lists.LISTED, [value], span
            )
        case _ if found is TEXT or found.paired:
            item = TEXT if found is TEXT else NUMBER
            return use(new_list(scope, item, span), lists.LISTED, [plain(scope, value, span)], span)
    hints = {
        "number": f"to count up to it, write range({span.excerpt}); for each of a group, VALUE for x in GROUP",
        "entity": "for all of a prefab, name the prefab",
    }
    message = f"a list, a table, a text or a group is needed here, but this is {found}"
    raise Fault(message, span.place, hints.get(found.plain.name, ""))


def sliceable(scope: Scope, value: Checked, span: Span) -> Checked:
    if value.type.name != "list" and not value.type.paired:
        raise Fault(f"only a list or a text can be sliced, and this is {value.type}", span.place)
    return items_of(scope, value, span)


def slice_ends(scope: Scope, ends: ast.Slice) -> list[Checked | None]:
    return [
        check_as(scope, end, NUMBER, "each end of a slice") if end else None
        for end in (ends.lower, ends.upper, ends.step)
    ]


def values_of(table: Checked, span: Span) -> Checked:
    if not isinstance(found := table.type, TableType):
        hint = odd_one_out(found) or "name each by its key"
        raise Fault(f"the values of {found} differ in type, so they make no list", span.place, hint)
    return use(ListType(origin=found.origin, item=found.item), tables.VALUES, [table], span)
