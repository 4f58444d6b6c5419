"""What a `for` goes through, in a statement or in a comprehension."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

from tomlplay.base.faults import Fault
from tomlplay.language.analysis.ownership import ownership
from tomlplay.language.checking import literals, narrowing
from tomlplay.language.checking.collections import subscript
from tomlplay.language.checking.conversions import apply, check_as, coerce, hold, joined, plain
from tomlplay.language.checking.forms import arguments, name_of
from tomlplay.language.checking.groups import group_form
from tomlplay.language.checking.items import from_item, to_put
from tomlplay.language.checking.literals import ANY_LIST, new_list, new_table
from tomlplay.language.checking.ownership import as_collection, use
from tomlplay.language.checking.queries import check_query
from tomlplay.language.checking.scope import Checked, Scope, constant, loaded
from tomlplay.language.checking.targets import Target
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library import intrinsics, lists, operators, tables
from tomlplay.language.syntax.source import Span
from tomlplay.schema.collections import CollectionType, ListType, RecordType, TableType, TupleType
from tomlplay.schema.types import BOOL, NOTHING, NUMBER, TEXT, ValueType

Parts = Checked | tuple["Parts", ...]
"""A value, or several that have not been made into one."""
Bind = Callable[[ast.expr, Checked], Sequence[ir.Statement]]
Step = Callable[[Scope, Checked], Sequence[ir.Statement]]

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
    callers = scope.builder.callers
    return ir.Variable(f"({name})", value_type, ir.Role.LOCAL, action=callers[-1].name if callers else "")


def built_in(scope: Scope, node: ast.expr) -> str:
    """The name of a call, unless the game or a plugin has one of that name."""
    name = name_of(node) if isinstance(node, ast.Call) else ""
    formula = scope.formula(name)
    return "" if (formula and formula.takes) or scope.action(name) or name in scope.game.app.functions else name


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
            return _over(scope, flow.Range(span, *(each.node for each in check_range(scope, node))), NUMBER)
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
        return _over(scope, items.node, cast(ListType, items.type).item)
    rows, member = _rows(scope, node)
    variable = temporary(scope, "member", member.type)
    gone = apply(BOOL, operators.NOT, [Checked(ir.Alive(span, BOOL, loaded(variable, span).node))], span)
    skip = ir.If(span, (ir.Arm(span, gone.node, (flow.Continue(span),)),), ())
    return Iteration((), (rows.node,), (variable,), member.carried_by(loaded(variable, span)), (skip,))


def _is_table(scope: Scope, node: ast.expr) -> bool:
    return scope.aside().value(node).type.name == "table"


def _rows(scope: Scope, node: ast.expr) -> tuple[Checked, Checked]:
    """Those of a group, and what stands for a member."""
    query, member = check_query(scope, node)
    return Checked(ir.Reduce(scope.span(node), ListType(item=member.type), "rows", query)), member


def _over(scope: Scope, source: ir.Expression | flow.Range, item_type: ValueType) -> Iteration:
    variable = temporary(scope, "item", item_type)
    return Iteration((), (source,), (variable,), from_item(loaded(variable, source.span)))


def _side_by_side(scope: Scope, columns: list[Checked], before: tuple[ir.Assign, ...] = ()) -> Iteration:
    each = [_over(scope, column.node, cast(ListType, column.type).item) for column in columns]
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
        raise Fault(f"the values of {found} differ in type, so they make no list", span.place, "name each by its key")
    return use(ListType(origin=found.origin, item=found.item), tables.VALUES, [table], span)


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
    span, inner = scope.span(clause.iter), enter_loop(scope, clause.iter)
    iteration = iterate(scope.but(shown=None), clause.iter, turn := inner.turns[-1])
    inner, statements = bind_names(inner, clause.target, iteration.item)
    tests = []
    for test in clause.ifs:
        tests.append(check_as(inner, test, BOOL, "a condition"))
        inner = narrowing.assuming(inner, tests[-1], True)
    block = comprehend(inner, clauses[1:], body, stop)
    block += (when(stop, flow.Break(span)),) if stop else ()
    for condition in reversed(tests):
        block = (when(condition, *block),)
    return iteration.loop(span, [*statements, *block], turn, draws=scope.builder.random_sites > sites)


def when(condition: Checked, *body: ir.Statement) -> ir.If:
    span = condition.node.span
    return ir.If(span, (ir.Arm(span, condition.node, body),), ())


def for_each(
    scope: Scope, node: ast.expr, step: Step, stop: Checked | None = None, want: ValueType | None = None
) -> ir.Block:
    """`step` for each item of a generator, or of anything else that can be gone through, with no list between."""
    if isinstance(node, ast.GeneratorExp):
        element = node.elt
        return comprehend(scope, node.generators, lambda inner: step(inner, _element(inner, element, want)), stop)
    span, inner = scope.span(node), enter_loop(scope, node)
    iteration = iterate(scope, node, turn := inner.turns[-1])
    body = [*step(inner, as_one(inner, iteration.item, span)), *([when(stop, flow.Break(span))] if stop else [])]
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
    iteration, gatherer, sites = (
        _over(scope, items.node, cast(ListType, items.type).item),
        Gatherer(scope, span),
        scope.builder.random_sites,
    )
    inner, statements = bind_names(inner, name, iteration.item)
    statements += gatherer.add(inner, inner.value(body))
    return gatherer.result(iteration.loop(span, statements, inner.turns[-1], draws=scope.builder.random_sites > sites))
